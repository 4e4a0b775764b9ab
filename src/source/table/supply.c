#include "source/table/supply.h"

#include "base/clock.h"
#include "base/log.h"
#include "source/table/changes.h"
#include "source/table/cursor.h"
#include "table/read/travel.h"

/* Until its first read is acknowledged, a consumer must not exist: whoever found it would go on
 * without those rows. Another one, named with this, keeps the snapshot meanwhile. */
#define PIN_SUFFIX "-silt-first-read"

typedef enum { BEGINNING, READING, MARKING, WAITING, ENDED } phase;

typedef struct {
    silt_supply supply;
    silt_stream_shape shape;
    silt_columns key;          /* of the table */
    silt_columns asked;        /* of the supply's row */
    silt_columns key_places;   /* among the shape's columns; none if steps have no keys */
    const silt_type *step_row; /* the columns asked for */
    silt_cursor cursor;
    silt_changes changes;
    phase phase;
    char *pin;        /* or NULL */
    int64_t consumed; /* what was last written to the consumer */
} table_supply;

/* The consumer */

static silt_status unpin(table_supply *self, silt_error *err) {
    SILT_AUTO_FREE char *pin = SILT_TAKE(self->pin);
    return pin ? silt_consumer_remove(self->shape.layout, pin, err) : SILT_OK;
}

static silt_status move_consumer(table_supply *self, int64_t next, silt_error *err) {
    const silt_layout *layout = self->shape.layout;
    if (!layout->config.consumer || next == self->consumed) return SILT_OK;
    SILT_TRY(silt_cursor_check_table(&self->cursor, err));
    SILT_TRY(silt_consumer_write(layout, layout->config.consumer, next, err));
    self->consumed = next;
    return unpin(self, err);
}

static silt_status hold_snapshots(table_supply *self, silt_error *err) {
    const silt_layout *layout = self->shape.layout;
    if (!layout->config.consumer) return SILT_OK;
    self->pin = silt_sprintf("%s" PIN_SUFFIX, layout->config.consumer);
    int64_t whole = self->changes.snapshot.id;
    return whole ? silt_consumer_write(layout, self->pin, whole, err)
                 : move_consumer(self, self->cursor.next, err);
}

static silt_status acknowledge(silt_supply *supply, const json_t *position, silt_error *err) {
    table_supply *self = (table_supply *)supply;
    return move_consumer(self, silt_position_next_snapshot(position), err);
}

/* Starting */

static size_t include(silt_columns *columns, size_t column) {
    if (silt_columns_find(columns, column) < 0) SILT_PUSH(columns, column);
    return (size_t)silt_columns_find(columns, column);
}

static bool is_past_bound(const table_supply *self, const silt_snapshot *snapshot) {
    return self->supply.is_bounded && silt_json_int(snapshot->json, "watermark", INT64_MIN) >
                                          self->shape.layout->config.bounding_watermark;
}

static silt_status take_place(table_supply *self, const json_t *position, silt_error *err) {
    SILT_TRY(position ? silt_cursor_restore(&self->cursor, position, err)
                      : silt_cursor_settle(&self->cursor, &self->changes.snapshot, err));
    self->changes.is_whole = self->changes.snapshot.id > 0;
    self->phase = self->changes.is_whole ? BEGINNING : MARKING;
    return hold_snapshots(self, err);
}

static silt_status start(silt_supply *supply, const size_t *columns, size_t column_count,
                         const json_t *position, silt_error *err) {
    table_supply *self = (table_supply *)supply;
    for (size_t i = 0; i < column_count; i++) {
        size_t column = columns ? columns[i] : i;
        SILT_PUSH(&self->asked, column);
        if (column >= self->shape.is_audit_log)
            include(&self->shape.columns, column - self->shape.is_audit_log);
    }
    self->step_row = silt_type_project(supply->row, self->asked.items, self->asked.count);
    if (supply->mode == SILT_UPSERTS || supply->may_omit_retractions) {
        SILT_EACH(column, &self->key) {
            SILT_PUSH(&self->key_places, include(&self->shape.columns, *column));
        }
    }
    return take_place(self, position, err);
}

/* Polling */

static void give_rows(const table_supply *self, const silt_batch *batch, silt_step *out) {
    out->kind = SILT_STEP_ROWS;
    out->rows = silt_batch_shell(self->step_row, batch->rows);
    if (!self->shape.is_audit_log) out->rows->changes = silt_column_ref(batch->changes);
    for (size_t i = 0; i < self->asked.count; i++) {
        size_t column = self->asked.items[i];
        if (column < self->shape.is_audit_log) {
            out->rows->columns[i] = silt_audit_log_kinds(batch, self->step_row->fields[i].type);
        } else {
            ssize_t at = silt_columns_find(&self->shape.columns, column - self->shape.is_audit_log);
            out->rows->columns[i] = silt_column_ref(batch->columns[at]);
        }
    }
    if (!self->key_places.count) return;
    out->keys = silt_batch_project(batch, self->key_places.items, self->key_places.count);
    silt_column_free(SILT_TAKE(out->keys->changes));
}

static void give_mark(table_supply *self, bool is_last, silt_step *out) {
    out->kind = is_last ? SILT_STEP_END : SILT_STEP_MARK;
    out->position = silt_cursor_position(&self->cursor);
    self->phase = is_last ? ENDED : WAITING;
}

static silt_status look(table_supply *self, silt_step *out, silt_error *err) {
    SILT_LOCAL(silt_snapshot) next = {0};
    SILT_TRY(silt_cursor_peek(&self->cursor, &next, err));
    if (!next.id) return SILT_OK;
    if (is_past_bound(self, &next)) {
        give_mark(self, true, out);
        return SILT_OK;
    }
    silt_cursor_pass(&self->cursor, &next);
    SILT_SWAP(self->changes.snapshot, next);
    self->phase = BEGINNING;
    return SILT_OK;
}

static silt_status begin(table_supply *self, silt_step *out, silt_error *err) {
    SILT_TRY(silt_changes_plan(&self->changes, &self->shape, err));
    if (self->changes.is_whole) out->kind = SILT_STEP_COPY;
    self->phase = READING;
    return SILT_OK;
}

static silt_status read_on(table_supply *self, silt_step *out, silt_error *err) {
    SILT_AUTO(silt_batch) batch = NULL;
    SILT_TRY(silt_changes_next(&self->changes, &self->shape, &batch, err));
    if (batch) {
        give_rows(self, batch, out);
        return SILT_OK;
    }
    if (self->changes.is_whole) out->kind = SILT_STEP_COPIED;
    self->phase = MARKING;
    return SILT_OK;
}

static silt_status advance(table_supply *self, silt_step *out, silt_error *err) {
    if (self->phase == WAITING) SILT_TRY(look(self, out, err));
    if (self->phase == BEGINNING) SILT_TRY(begin(self, out, err));
    if (self->phase == READING && !out->kind) SILT_TRY(read_on(self, out, err));
    if ((self->phase == MARKING || self->phase == ENDED) && !out->kind) {
        give_mark(self, self->phase == ENDED || is_past_bound(self, &self->changes.snapshot), out);
        silt_changes_clear(&self->changes);
    }
    return SILT_OK;
}

static int64_t lag_ms(const silt_supply *supply) {
    const silt_changes *changes = &((const table_supply *)supply)->changes;
    if (!changes->snapshot.id || changes->is_whole) return 0;
    return SILT_MAX(silt_wall_ms() - changes->snapshot.time_ms, 0);
}

static silt_status poll_table(silt_supply *supply, silt_step *out, silt_error *err) {
    table_supply *self = (table_supply *)supply;
    silt_status status = advance(self, out, err);
    if (status == SILT_OK) return SILT_OK;
    if (status == SILT_ENOTFOUND && self->changes.snapshot.id) {
        silt_cursor_explain(&self->cursor, &self->changes.snapshot, err);
    }
    return silt_error_status(err);
}

/* Opening */

static void destroy(silt_supply *supply) {
    table_supply *self = (table_supply *)supply;
    silt_error err;
    if (unpin(self, &err) != SILT_OK) silt_log(SILT_LOG_WARN, "%s", err.message);
    silt_changes_clear(&self->changes);
    silt_cursor_clear(&self->cursor);
    silt_map_clear(&self->shape.dropped);
    free(self->shape.columns.items);
    free(self->key.items);
    free(self->asked.items);
    free(self->key_places.items);
    free(self);
}

/* An 'input' changelog holds what was written, which only deduplication leaves as it is. */
static void choose_mode(table_supply *self) {
    const silt_layout *layout = self->shape.layout;
    const silt_config *config = &layout->config;
    if (!layout->has_key) return;
    bool is_input = config->producer == SILT_INPUT_CHANGELOG;
    self->shape.reads_changelog =
        config->producer != SILT_NO_CHANGELOG &&
        (!is_input || self->shape.is_audit_log || silt_layout_can_mirror(layout));
    if (self->shape.is_audit_log) return;
    self->supply.mode = self->shape.reads_changelog ? SILT_RETRACTS : SILT_UPSERTS;
    self->shape.mode = self->supply.mode;
    self->supply.may_omit_retractions =
        self->shape.reads_changelog && (is_input || config->fields_ignored_by_changelog);
    /* A key that moves to another partition is in both until the snapshot's end. */
    SILT_EACH(name, &layout->schema->primary_keys) {
        include(&self->key, (size_t)silt_type_find_field(layout->schema->row, *name));
    }
    SILT_EACH(column, &layout->partition) include(&self->key, *column);
    SILT_EACH(column, &self->key) SILT_PUSH(&self->supply.key, *column);
}

static silt_status check_readable(const silt_layout *layout, silt_view view, silt_error *err) {
    const char *batch_mode = "SET 'execution.runtime-mode' = 'batch';";
    SILT_TRY(silt_layout_check(layout, SILT_FOR_READING, err));
    if (view == SILT_VIEW_READ_OPTIMIZED && layout->has_key) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, batch_mode,
                              "$ro of a key table cannot be read in streaming mode");
    }
    if (layout->config.buckets == SILT_POSTPONED_BUCKETS) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, batch_mode,
                              "a table with 'bucket' = '-2' cannot be read in streaming mode");
    }
    if (silt_options_get(&layout->options, "record-level.expire-time")) {
        silt_log(SILT_LOG_WARN, "a streaming read of %s does not see its rows expire",
                 silt_table_name(layout->table));
    }
    return silt_cursor_check_options(layout, err);
}

static bool starts_whole(const silt_config *config) {
    silt_scan_mode mode = SILT_SCAN_DEFAULT;
    int64_t time_ms = 0;
    silt_error ignored;
    return !config->consumer && silt_select_mode(config, &mode, &time_ms, &ignored) == SILT_OK &&
           mode != SILT_SCAN_LATEST && mode != SILT_SCAN_FROM_SNAPSHOT &&
           mode != SILT_SCAN_FROM_TIMESTAMP;
}

const silt_type *silt_table_supply_row(const silt_table *table, silt_view view) {
    const silt_type *row = silt_table_schema(table)->row;
    return view == SILT_VIEW_AUDIT_LOG ? silt_audit_log_type(row) : row;
}

silt_status silt_table_supply_open(silt_table *table, silt_view view, silt_supply **out,
                                   silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    SILT_TRY_CTX(check_readable(layout, view, err), err, "table %s", silt_table_name(table));
    table_supply *self = SILT_NEW(table_supply);
    *self = (table_supply){.supply = {.start = start,
                                      .poll = poll_table,
                                      .lag_ms = lag_ms,
                                      .acknowledge = acknowledge,
                                      .destroy = destroy,
                                      .row = silt_table_supply_row(table, view),
                                      .is_bounded = layout->config.bounding_watermark != SILT_UNSET,
                                      .starts_whole = starts_whole(&layout->config),
                                      .is_unordered = true},
                           .shape = {.layout = layout, .is_audit_log = view == SILT_VIEW_AUDIT_LOG},
                           .cursor = {.layout = layout}};
    choose_mode(self);
    *out = &self->supply;
    return SILT_OK;
}
