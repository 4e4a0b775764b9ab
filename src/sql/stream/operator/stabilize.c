/* A value such as NOW() differs when a row is taken away from what it was when the row came. This
 * remembers such values, which are the last columns, under the other columns, and puts them back.
 */
#include "job/keyed/sequence.h"
#include "sql/stream/operator/operators.h"

typedef struct {
    silt_operator op;
    silt_keyed *table;
    size_t stable;
    silt_emitter out;
    silt_buf row, scratch;
} stabilizing;

static silt_status push(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    (void)side;
    stabilizing *self = (stabilizing *)op;
    for (uint32_t row = 0; row < rows->rows; row++) {
        size_t key_size = self->row.size = 0;
        for (size_t i = 0; i < op->row->field_count; i++) {
            if (i == self->stable) key_size = self->row.size;
            silt_encode_value(rows->columns[i], row, false, &self->row);
        }
        silt_group *group = silt_keyed_edit(self->table, (silt_slice){self->row.data, key_size}, 0);
        silt_sequence values = {self->table, group, {"", 0}, false, &self->scratch};
        silt_change change = silt_batch_change(rows, row);
        silt_member *oldest = silt_change_retracts(change) ? silt_sequence_first(&values) : NULL;
        silt_row_ref given = {1, row};
        if (oldest) {
            self->row.size = key_size;
            silt_buf_add_slice(&self->row, silt_sequence_value(&values, oldest));
            given = silt_emitter_decode(&self->out, self->row.data);
            silt_sequence_remove(&values, oldest);
        } else if (!silt_change_retracts(change)) {
            silt_sequence_add(&values,
                              (silt_slice){self->row.data + key_size, self->row.size - key_size});
        }
        silt_emit(&self->out, given, change);
        if (!group->members) silt_keyed_remove(self->table, group);
    }
    return silt_emitter_flush(&self->out, op, rows, err);
}

static void clear(silt_operator *op) {
    stabilizing *self = (stabilizing *)op;
    silt_emitter_clear(&self->out);
    silt_buf_clear(&self->row);
    silt_buf_clear(&self->scratch);
}

silt_operator *silt_stabilize_new(const silt_type *row, silt_state *state, size_t stable_columns) {
    stabilizing *self = SILT_NEW(stabilizing);
    self->op = (silt_operator){.push = push, .clear = clear, .row = row};
    self->table = silt_state_add_table(state, SILT_GROUPS_EXPIRE);
    self->stable = stable_columns;
    self->out.schema = row;
    return &self->op;
}
