/* Where a table's key is not the query's, one key can have several rows at once. Taking one of them
 * away must not delete the key, but bring back the newest of the others. */
#include "job/keyed/sequence.h"
#include "sql/stream/operator/operators.h"

typedef struct {
    silt_operator op;
    silt_keyed *table;
    silt_places key;
    size_t stable;
    silt_emitter out;
    silt_buf bytes, scratch;
} materializing;

static void emit_member(materializing *self, const silt_sequence *rows, const silt_member *member,
                        silt_change change) {
    const char *encoded = silt_sequence_value(rows, member).data;
    silt_emit(&self->out, silt_emitter_decode(&self->out, encoded), change);
}

static void retract(materializing *self, const silt_sequence *rows, silt_change change) {
    silt_member *gone = silt_sequence_find(rows, silt_buf_slice(&self->bytes));
    if (!gone) return;
    bool is_shown = gone == silt_sequence_last(rows), is_only = gone == silt_sequence_first(rows);
    if (is_shown) emit_member(self, rows, gone, is_only ? change : SILT_UPDATE_BEFORE);
    silt_sequence_remove(rows, gone);
    if (is_shown && is_only) {
        silt_keyed_remove(self->table, rows->group);
    } else if (is_shown) {
        emit_member(self, rows, silt_sequence_last(rows), SILT_UPDATE_AFTER);
    }
}

static silt_status push(silt_operator *op, size_t side, const silt_batch *batch, silt_error *err) {
    (void)side;
    materializing *self = (materializing *)op;
    SILT_LOCAL(silt_key_reader) keys = {.rows = batch, .columns = &self->key, .table = self->table};
    for (uint32_t row = 0; row < batch->rows; row++) {
        silt_group *group = silt_keyed_edit(self->table, silt_key_reader_at(&keys, row), 0);
        silt_sequence rows = {self->table, group, {"", 0}, true, &self->scratch};
        self->bytes.size = 0;
        silt_change change = silt_batch_change(batch, row);
        size_t width = silt_change_retracts(change) ? self->stable : op->row->field_count;
        for (size_t i = 0; i < width; i++) {
            silt_encode_value(batch->columns[i], row, false, &self->bytes);
        }
        const silt_member *shown = silt_sequence_last(&rows);
        if (shown && silt_change_retracts(change)) {
            retract(self, &rows, change);
            continue;
        }
        if (shown) emit_member(self, &rows, shown, SILT_UPDATE_BEFORE);
        silt_emit(&self->out, (silt_row_ref){1, row}, shown ? SILT_UPDATE_AFTER : change);
        if (silt_change_retracts(change)) {
            silt_keyed_remove(self->table, group);
        } else {
            silt_sequence_add(&rows, silt_buf_slice(&self->bytes));
        }
    }
    return silt_emitter_flush(&self->out, op, batch, err);
}

static void clear(silt_operator *op) {
    materializing *self = (materializing *)op;
    silt_emitter_clear(&self->out);
    SILT_VEC_CLEAR(&self->key);
    silt_buf_clear(&self->bytes);
    silt_buf_clear(&self->scratch);
}

silt_operator *silt_materialize_new(const silt_type *row, silt_state *state, silt_places key,
                                    size_t stable_columns) {
    materializing *self = SILT_NEW(materializing);
    self->op = (silt_operator){.push = push, .clear = clear, .row = row};
    self->table = silt_state_add_table(state, SILT_GROUPS_EXPIRE);
    self->key = key;
    self->stable = stable_columns;
    self->out.schema = row;
    return &self->op;
}
