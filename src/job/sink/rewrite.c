/* Changes that follow from the rows in the lake are made there, and leave the source alone. */
#include "base/log.h"
#include "job/sink/internal.h"
#include "source/occurrences.h"
#include "table/layout.h"

static silt_batch *rows_with_value(const silt_batch *batch, size_t column, silt_slice value) {
    SILT_AUTO_VEC SILT_VEC(uint32_t) rows = {0};
    for (uint32_t row = 0; row < batch->rows; row++) {
        if (silt_slice_equal(silt_column_bytes(batch->columns[column], row), value))
            SILT_PUSH(&rows, row);
    }
    return silt_batch_take(batch, rows.items, rows.count);
}

silt_status silt_sink_read(silt_sink *sink, silt_scope scope, const char *column,
                           silt_rows_fn *take, void *context, silt_error *err) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO(silt_column) value = NULL;
    SILT_AUTO(silt_scan) scan = NULL;
    SILT_TRY(silt_scan_prepare(sink->table, SILT_VIEW_FOR_UPDATE, &scan, err));
    const silt_type *row = silt_scan_row_type(scan);
    SILT_AUTO_VEC SILT_VEC(size_t) columns = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        if (!column || strcmp(row->fields[i].name, column) == 0) SILT_PUSH(&columns, i);
    }
    size_t tested = 0;
    const silt_filter *filter = NULL;
    if (scope.column) {
        size_t at = (size_t)silt_type_find_field(row, scope.column);
        tested = column ? columns.count : at;
        if (column) SILT_PUSH(&columns, at);
        value = silt_column_new(row->fields[at].type, 1);
        silt_column_add_bytes(value, silt_slice_of(scope.value));
        filter = silt_filter_test(&arena, SILT_FILTER_IN, row->fields[at].id, value);
    }
    SILT_TRY(silt_scan_plan(scan, filter, err));
    for (size_t split = 0; split < silt_scan_split_count(scan); split++) {
        SILT_AUTO(silt_iter) rows = NULL;
        SILT_TRY(silt_scan_read(scan, split, columns.items, columns.count, &rows, err));
        for (;;) {
            SILT_AUTO(silt_batch) batch = NULL;
            SILT_TRY(silt_iter_next(rows, &batch, err));
            if (!batch) break;
            SILT_AUTO(silt_batch) kept =
                value ? rows_with_value(batch, tested, silt_slice_of(scope.value)) : NULL;
            SILT_TRY(take(context, kept ? kept : batch, err));
        }
    }
    return SILT_OK;
}

/* Where a column's values come from: a stored column, else one value, else NULL. */
typedef struct {
    ssize_t stored;
    const silt_column *fill;
} origin;

typedef struct {
    silt_draft *draft;
    SILT_VEC(origin) origins;
    silt_tally *occurrences; /* or NULL */
} rewriting;

static void rewriting_clear(rewriting *self) {
    silt_draft_free(self->draft);
    free(self->origins.items);
}

static silt_status rewrite_rows(void *context, const silt_batch *rows, silt_error *err) {
    rewriting *self = context;
    const silt_type *type = silt_draft_schema(self->draft)->row;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(type, rows->rows);
    for (size_t i = 0; i < type->field_count; i++) {
        origin from = self->origins.items[i];
        SILT_AUTO(silt_column) column =
            from.stored >= 0 ? silt_column_ref(rows->columns[from.stored])
            : from.fill      ? silt_column_repeat(from.fill, 0, rows->rows)
                             : silt_column_nulls(type->fields[i].type, rows->rows);
        SILT_TRY(silt_sink_fit(column, type->fields[i].type, &batch->columns[i], err));
    }
    if (self->occurrences) SILT_TRY(silt_occurrences_number(self->occurrences, batch, err));
    return silt_draft_write(self->draft, batch, err);
}

silt_status silt_sink_rekey(silt_sink *sink, const silt_schema *definition, silt_error *err) {
    SILT_LOCAL(rewriting) self = {0};
    silt_scope everything = {.kind = SILT_ALL_ROWS};
    SILT_TRY(silt_draft_open(sink->writer, definition, &self.draft, err));
    for (size_t i = 0; i < definition->row->field_count; i++)
        SILT_PUSH(&self.origins, (origin){(ssize_t)i, NULL});
    SILT_TRY(silt_sink_read(sink, everything, NULL, rewrite_rows, &self, err));
    return silt_sink_apply(sink, SILT_TAKE(self.draft), everything, err);
}

static bool was_given(const silt_inlet *inlet, const char *name) {
    SILT_EACH(column, &inlet->state->columns) {
        if (strcasecmp(*column, name) == 0) return true;
    }
    return false;
}

/* In a table of merged shards, columns keep their names, and one shard's values move. */
static origin find_origin(const silt_inlet *inlet, const silt_type *row, size_t field) {
    const silt_stream *shape = &inlet->projection.shape;
    ssize_t column = silt_row_find(shape->row, row->fields[field].name);
    bool moves = inlet->projection.source != NULL;
    origin same = {(ssize_t)field, NULL};
    if (column < 0)
        return moves && was_given(inlet, row->fields[field].name) ? (origin){-1, NULL} : same;
    if (!shape->former_names.count) return same;
    const char *former = shape->former_names.items[column];
    bool is_key = silt_strings_find(&inlet->projection.own_key, row->fields[field].name) >= 0;
    if (*former && is_key && silt_row_find(row, former) < 0) return same;
    if (*former) return moves ? (origin){silt_row_find(row, former), NULL} : same;
    if (shape->fills && !silt_column_is_null(shape->fills->columns[column], 0))
        return (origin){-1, shape->fills->columns[column]};
    return moves && was_given(inlet, row->fields[field].name) ? (origin){-1, NULL} : same;
}

static bool keeps_hashes(const silt_type *before, const silt_type *after) {
    for (size_t i = 0; i < before->field_count; i++) {
        ssize_t at = silt_type_find_field_id(after, before->fields[i].id);
        if (at < 0) return false;
        const silt_type *old = before->fields[i].type, *new = after->fields[at].type;
        bool prints_alike = silt_type_same_values(old, new) ||
                            (silt_type_is_integer(old) && silt_type_is_integer(new)) ||
                            (old->storage == SILT_BYTES && new->storage == SILT_BYTES);
        if (!prints_alike) return false;
    }
    return true;
}

static bool has_renamed(const silt_inlet *inlet) {
    const silt_stream *shape = &inlet->projection.shape;
    for (size_t i = 0; i < shape->former_names.count; i++) {
        const char *former = shape->former_names.items[i];
        if (*former && strcasecmp(former, shape->row->fields[i].name) != 0) return true;
    }
    return false;
}

silt_status silt_inlet_rewrite(silt_inlet *inlet, const silt_type *before, silt_error *err) {
    silt_sink *sink = inlet->sink;
    const silt_type *row = silt_table_schema(sink->table)->row;
    SILT_LOCAL(rewriting) self = {0};
    bool is_needed = inlet->projection.is_keyless && !keeps_hashes(before, row),
         loses_values = false;
    for (size_t i = 0; i < row->field_count; i++) {
        SILT_PUSH(&self.origins, find_origin(inlet, row, i));
        is_needed |= self.origins.items[i].stored != (ssize_t)i;
        loses_values |=
            self.origins.items[i].stored != (ssize_t)i && was_given(inlet, row->fields[i].name);
    }
    if (!sink->has_rows || silt_inlet_appends(inlet)) return SILT_OK;
    silt_scope scope = silt_inlet_scope(inlet);
    bool is_joint = silt_inlet_rereads_jointly(inlet);
    if (sink->target->declared.row && has_renamed(inlet) &&
        (is_joint || scope.kind != SILT_NO_ROWS)) {
        silt_inlet_give_up(inlet, "a column has a new name", true);
        return SILT_OK;
    }
    if (!is_needed) return SILT_OK;
    /* This deletes nothing, so it is safe for the rows of a table that was taken over. */
    if (scope.kind == SILT_NO_ROWS && sink->state.streams.count == 1 &&
        silt_layout_can_mirror(silt_table_layout(sink->table)))
        scope.kind = SILT_ALL_ROWS;
    /* A copy could not delete here, so it would lose the deletes that it skips. */
    if (scope.kind == SILT_NO_ROWS && sink->state.streams.count > 1 && !is_joint) {
        silt_log(SILT_LOG_WARN,
                 "%s: the earlier rows of %s lack the default of its new column until they change, "
                 "or you have it read again with 'silt reread'",
                 sink->name, inlet->state->name);
        return SILT_OK;
    }
    if (scope.kind == SILT_NO_ROWS) {
        silt_inlet_give_up(inlet, "a new column has a value in the existing rows", false);
        return SILT_OK;
    }
    if (loses_values && inlet->projection.source) SILT_TRY(silt_sink_tag(sink, err));
    silt_log(SILT_LOG_INFO, "%s: rewriting the rows of %s for their new columns", sink->name,
             inlet->state->name);
    if (inlet->projection.is_keyless) self.occurrences = &inlet->occurrences;
    silt_tally_clear(&inlet->occurrences);
    inlet->has_occurrences = inlet->is_pending = inlet->has_loose_rows = true;
    SILT_TRY(silt_draft_open(sink->writer, NULL, &self.draft, err));
    SILT_TRY(silt_sink_read(sink, scope, NULL, rewrite_rows, &self, err));
    return silt_sink_apply(sink, SILT_TAKE(self.draft), scope, err);
}

silt_status silt_sink_remove_rows(silt_sink *sink, const char *stream, silt_error *err) {
    silt_stream_state *state = silt_table_state_find(&sink->state, stream);
    if (!sink->writer || !state || !state->has_rows) return SILT_OK;
    silt_log(SILT_LOG_INFO, "%s: %s was renamed, so its rows under that name are removed",
             sink->name, stream);
    SILT_TRY(silt_sink_tag(sink, err));
    silt_draft *empty = NULL;
    SILT_TRY(silt_draft_open(sink->writer, NULL, &empty, err));
    SILT_TRY(silt_sink_apply(sink, empty,
                             (silt_scope){SILT_ROWS_WITH_VALUE, SILT_SOURCE_COLUMN, stream}, err));
    silt_stream_state_void(state);
    state->has_rows = false;
    return silt_sink_commit(sink, err);
}
