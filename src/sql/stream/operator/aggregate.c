/* GROUP BY. A group that changes is pinned, and its old result noted; at a flush its new result is
 * compared with that. Flushing after each row gives Flink's changelog, and flushing at checkpoints
 * gives one change for each group however many rows came.
 *
 * With a window nothing is given before its end. A second table then has one group, whose value is
 * the time up to which windows have closed, and whose members are END KEY of the open ones. */
#include "base/calendar.h"
#include "base/clock.h"
#include "base/log.h"
#include "sql/stream/operator/accumulator.h"

enum { MAX_PINNED = 1 << 18, ROW_COUNT_BYTES = 16, LONGEST_SHIFT_SECONDS = 3600 };

typedef struct {
    silt_group *group;
    silt_row_ref old;
    bool was_given;
} pinned_group;

typedef struct {
    silt_operator op;
    silt_aggregation how;
    silt_keyed *groups, *timers;
    SILT_VEC(silt_accumulator) accumulators;
    size_t value_size;
    SILT_VEC(pinned_group) pinned;
    silt_emitter out;
    silt_buf timer;
    int64_t late_rows, next_warning;
} aggregating;

static const silt_slice no_key = {"", 0};

static int64_t *row_count(silt_group *group) {
    return (int64_t *)group->value;
}

static silt_status add_result(aggregating *self, silt_group *group, silt_row_ref *out,
                              silt_error *err) {
    silt_column **columns = silt_emitter_columns(&self->out);
    silt_decode_values(silt_group_key(group).data, columns, self->how.key.count);
    columns += self->how.key.count;
    SILT_EACH(each, &self->accumulators) {
        SILT_TRY(silt_accumulator_result(each, group, *columns++, err));
    }
    *out = silt_emitter_end_row(&self->out);
    return SILT_OK;
}

static bool same_results(const aggregating *self, silt_row_ref a, silt_row_ref b) {
    for (size_t i = self->how.key.count; i < self->op.row->field_count; i++) {
        const silt_column *column = self->out.made->columns[i];
        if (silt_column_compare(column, a.row, column, b.row) != 0) return false;
    }
    return true;
}

/* Without keys there is always one row, as in batch mode. */
static silt_status emit_pinned(aggregating *self, silt_error *err) {
    SILT_EACH(each, &self->pinned) {
        size_t ahead = (size_t)(each - self->pinned.items) + 16;
        if (ahead < self->pinned.count) __builtin_prefetch(self->pinned.items[ahead].group);
        silt_heap_touch(self->groups->state->heap);
        each->group->pin = 0;
        if (!*row_count(each->group) && self->how.key.count) {
            if (each->was_given) silt_emit(&self->out, each->old, SILT_DELETE);
            silt_keyed_remove(self->groups, each->group);
            continue;
        }
        silt_row_ref new;
        SILT_TRY(add_result(self, each->group, &new, err));
        if (each->was_given && same_results(self, each->old, new)) continue;
        if (each->was_given) silt_emit(&self->out, each->old, SILT_UPDATE_BEFORE);
        silt_emit(&self->out, new, each->was_given ? SILT_UPDATE_AFTER : SILT_INSERT);
    }
    self->pinned.count = 0;
    return SILT_OK;
}

static silt_status pin(aggregating *self, silt_group *group, bool is_new, silt_error *err) {
    pinned_group entry = {.group = group, .was_given = !is_new};
    if (!is_new) SILT_TRY(add_result(self, group, &entry.old, err));
    group->pin = 1;
    SILT_PUSH(&self->pinned, entry);
    return SILT_OK;
}

static silt_group *open_windows(aggregating *self) {
    silt_group *group = silt_keyed_find(self->timers, no_key);
    if (group) return group;
    group = silt_keyed_edit(self->timers, no_key, sizeof(int64_t));
    *(int64_t *)group->value = SILT_NO_WATERMARK;
    return group;
}

static int64_t end_of(const aggregating *self, const silt_batch *rows, size_t row) {
    return silt_floor_div(SILT_VALUES(int64_t, rows->columns[self->how.window_end])[row], 1000);
}

static void add_timer(aggregating *self, int64_t end_ms, silt_slice key) {
    self->timer.size = 0;
    silt_encode_number(end_ms, &self->timer);
    silt_buf_add_slice(&self->timer, key);
    silt_keyed_insert(self->timers, open_windows(self), silt_buf_slice(&self->timer), 1, 0);
}

/* When clocks go back, a window of the hour that comes twice closes the second time. */
static int64_t closing_time(const aggregating *self) {
    int64_t time_ms = self->op.watermark;
    if (self->how.window == SILT_CLOCK_WINDOW && !self->op.is_done) time_ms = silt_wall_ms() - 1;
    const silt_zone *zone = self->how.window_zone;
    if (!zone || time_ms == SILT_NO_WATERMARK || time_ms == SILT_END_OF_TIME) return time_ms;
    int64_t seconds = silt_floor_div(time_ms + 1, 1000);
    return time_ms + 1000LL * SILT_MIN(silt_zone_offset(zone, seconds),
                                       silt_zone_offset(zone, seconds + LONGEST_SHIFT_SECONDS));
}

/* After the clock was far ahead, every row would be late until that time came. */
static bool is_late(aggregating *self, int64_t end_ms) {
    enum { LONGEST_WAIT_MS = 60000 };
    silt_group *open = open_windows(self);
    int64_t *closed_ms = (int64_t *)open->value;
    if (end_ms - 1 > *closed_ms) return false;
    if (self->how.window != SILT_CLOCK_WINDOW || *closed_ms - LONGEST_WAIT_MS <= closing_time(self))
        return true;
    silt_log(SILT_LOG_WARN, "the clock has gone back, so windows that have closed may come again");
    *closed_ms = SILT_NO_WATERMARK;
    silt_keyed_touch(self->timers, open);
    return false;
}

/* Gives NULL for a row that is left out: one that is late, or takes away what never came. */
static silt_status find_group(aggregating *self, const silt_batch *rows, size_t row, silt_slice key,
                              silt_group **out, silt_error *err) {
    *out = NULL;
    if (self->timers && is_late(self, end_of(self, rows, row))) {
        self->late_rows++;
        return SILT_OK;
    }
    silt_group *group = silt_keyed_find(self->groups, key);
    bool is_new = !group, takes = silt_change_retracts(silt_batch_change(rows, row));
    if (takes && (is_new || !*row_count(group))) return SILT_OK;
    if (is_new) group = silt_keyed_edit(self->groups, key, self->value_size);
    silt_keyed_touch(self->groups, group);
    if (self->timers && is_new) add_timer(self, end_of(self, rows, row), key);
    if (!self->timers && !group->pin) SILT_TRY(pin(self, group, is_new, err));
    *row_count(group) += takes ? -1 : 1;
    *out = group;
    return SILT_OK;
}

static void warn_of_late_rows(aggregating *self) {
    if (self->late_rows <= self->next_warning) return;
    silt_log(SILT_LOG_WARN,
             "%ld row%s so far came after a window had closed, and %s left out of it; a WATERMARK "
             "with a longer delay waits for such rows",
             self->late_rows, self->late_rows == 1 ? "" : "s", self->late_rows == 1 ? "is" : "are");
    self->next_warning = 10 * self->late_rows;
}

/* Without keys, a result for no rows must not show between the halves of an update: nothing ever
 * had that result, and a division by its count would fail. */
static size_t end_of_step(aggregating *self, const silt_batch *rows, size_t row) {
    if (self->how.key.count || row + 1 == rows->rows ||
        silt_batch_change(rows, row) != SILT_UPDATE_BEFORE) {
        return row + 1;
    }
    silt_group *group = silt_keyed_find(self->groups, no_key);
    return row + 1 + (group && *row_count(group) == 1);
}

static silt_status push(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    (void)side;
    aggregating *self = (aggregating *)op;
    bool holds = self->how.combines || self->timers;
    SILT_AUTO_FREE silt_group **groups = SILT_NEW_ARRAY(silt_group *, rows->rows);
    SILT_LOCAL(silt_key_reader) keys = {
        .rows = rows, .columns = &self->how.key, .table = self->groups};
    for (size_t start = 0, end = 0; start < rows->rows; start = end) {
        end = holds ? rows->rows : end_of_step(self, rows, start);
        for (size_t row = start; row < end; row++) {
            SILT_TRY(
                find_group(self, rows, row, silt_key_reader_at(&keys, row), &groups[row], err));
        }
        SILT_EACH(each, &self->accumulators) silt_accumulate(each, groups, rows, start, end);
        if (!holds) SILT_TRY(emit_pinned(self, err));
    }
    warn_of_late_rows(self);
    if (holds && self->pinned.count < MAX_PINNED) return SILT_OK;
    SILT_TRY(emit_pinned(self, err));
    return silt_emitter_flush(&self->out, op, NULL, err);
}

static silt_status close_windows(aggregating *self, silt_error *err) {
    silt_group *open = open_windows(self);
    int64_t until_ms = closing_time(self), *closed_ms = (int64_t *)open->value;
    for (silt_member *timer; (timer = silt_tree_at(open->members, 0));) {
        int64_t last_ms = silt_decode_number(timer->key) - 1;
        if (last_ms > until_ms) break;
        silt_group *group =
            silt_keyed_find(self->groups, (silt_slice){timer->key + 8, timer->size - 8});
        if (*row_count(group)) {
            silt_row_ref result;
            SILT_TRY(add_result(self, group, &result, err));
            silt_emit(&self->out, result, SILT_INSERT);
        }
        silt_keyed_remove(self->groups, group);
        silt_keyed_update(self->timers, open, timer, 0, 0);
        silt_keyed_touch(self->timers, open);
        *closed_ms = SILT_MAX(*closed_ms, last_ms);
        if (silt_emitter_is_full(&self->out)) {
            SILT_TRY(silt_emitter_flush(&self->out, &self->op, NULL, err));
        }
    }
    /* The end of the input is not saved: a later run may find more. */
    if (self->how.window == SILT_EVENT_WINDOW && until_ms != SILT_END_OF_TIME &&
        until_ms > *closed_ms) {
        *closed_ms = until_ms;
        silt_keyed_touch(self->timers, open);
    }
    return silt_emitter_flush(&self->out, &self->op, NULL, err);
}

static silt_status settle(silt_operator *op, bool flushes, silt_error *err) {
    aggregating *self = (aggregating *)op;
    if (self->timers) return close_windows(self, err);
    if (!flushes && !op->is_done) return SILT_OK;
    if (!self->how.key.count && !self->groups->count) {
        SILT_TRY(pin(self, silt_keyed_edit(self->groups, no_key, self->value_size), true, err));
    }
    SILT_TRY(emit_pinned(self, err));
    return silt_emitter_flush(&self->out, op, NULL, err);
}

static void clear(silt_operator *op) {
    aggregating *self = (aggregating *)op;
    SILT_EACH(each, &self->accumulators) silt_accumulator_clear(each);
    SILT_VEC_CLEAR(&self->accumulators);
    SILT_VEC_CLEAR(&self->how.key);
    SILT_VEC_CLEAR(&self->how.calls);
    SILT_VEC_CLEAR(&self->pinned);
    silt_emitter_clear(&self->out);
    silt_buf_clear(&self->timer);
}

silt_operator *silt_aggregate_new(const silt_type *row, silt_state *state, silt_aggregation how) {
    aggregating *self = SILT_NEW(aggregating);
    self->op = (silt_operator){.push = push, .settle = settle, .clear = clear, .row = row};
    self->how = how;
    self->out.schema = row;
    bool has_window = how.window != SILT_NO_WINDOW;
    self->groups = silt_state_add_table(state, has_window || !how.key.count ? SILT_KEEPS_ALL
                                                                            : SILT_GROUPS_EXPIRE);
    if (has_window) self->timers = silt_state_add_table(state, SILT_KEEPS_ALL);
    self->value_size = ROW_COUNT_BYTES;
    SILT_EACH(call, &how.calls) {
        silt_accumulator accumulator = {.call = *call,
                                        .table = self->groups,
                                        .only_appends = how.only_appends,
                                        .number = (uint16_t)self->accumulators.count,
                                        .offset = self->value_size};
        self->value_size += silt_accumulator_size(&accumulator);
        SILT_PUSH(&self->accumulators, accumulator);
    }
    return &self->op;
}
