/* The watermark is the greatest that any row has suggested. It advances only at its supply's marks,
 * so the rows of one snapshot, which come in no order of time, cannot make each other late. */
#include "base/calendar.h"
#include "sql/stream/operator/operators.h"

typedef struct {
    silt_operator op;
    silt_keyed *table; /* one group: the greatest */
    size_t time_column;
    int64_t given;
} marking;

static const silt_slice only_key = {"", 0};

static int64_t greatest(marking *self) {
    const silt_group *group = silt_keyed_find(self->table, only_key);
    return group ? *(const int64_t *)group->value : SILT_NO_WATERMARK;
}

static silt_status push(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    (void)side;
    marking *self = (marking *)op;
    size_t width = op->row->field_count;
    if (rows->columns[self->time_column]->null_count) {
        return silt_fail_cure(
            err, SILT_EINVALID, "put the WATERMARK on a computed column that uses COALESCE",
            "a row has no time: its `%s` is NULL", op->row->fields[self->time_column].name);
    }
    const silt_column *marks = rows->columns[width];
    int64_t mark = greatest(self);
    for (size_t row = 0; row < rows->rows; row++) {
        if (silt_column_is_null(marks, row)) continue;
        mark = SILT_MAX(mark, silt_floor_div(SILT_VALUES(int64_t, marks)[row], 1000));
    }
    *(int64_t *)silt_keyed_edit(self->table, only_key, sizeof mark)->value = mark;
    SILT_AUTO(silt_batch) out = silt_batch_shell(op->row, rows->rows);
    out->changes = silt_column_ref(rows->changes);
    for (size_t i = 0; i < width; i++) out->columns[i] = silt_column_ref(rows->columns[i]);
    return silt_operator_give(op, out, err);
}

static silt_status settle(silt_operator *op, bool flushes, silt_error *err) {
    (void)flushes, (void)err;
    marking *self = (marking *)op;
    if (op->is_steady) self->given = greatest(self);
    op->watermark = op->is_done ? SILT_END_OF_TIME : self->given;
    return SILT_OK;
}

silt_operator *silt_watermark_new(const silt_type *row, silt_state *state, size_t time_column) {
    marking *self = SILT_NEW(marking);
    *self = (marking){{.push = push, .settle = settle, .row = row},
                      silt_state_add_table(state, SILT_KEEPS_ALL),
                      time_column,
                      SILT_NO_WATERMARK};
    return &self->op;
}
