/* Upserts as whole changes. It keeps each key's row, after the number of the copy that it was last
 * seen in; so when a part has been read again, the rows with older numbers are those that it lost.
 */
#include "sql/stream/operator/operators.h"

typedef struct {
    uint32_t number; /* which its keys start with */
    uint32_t copies; /* that have begun */
} part_record;

typedef struct {
    silt_operator op;
    silt_keyed *rows, *parts;
    bool passes_unknown;
    silt_emitter out;
    silt_buf value;
} normalizing;

enum { COPY_BYTES = sizeof(uint32_t) };

static part_record *find_part(normalizing *self, const char *name, bool to_change) {
    silt_slice key = silt_slice_of(name ? name : "");
    silt_group *group = silt_keyed_find(self->parts, key);
    if (group && !to_change) return (part_record *)group->value;
    part_record *part = (part_record *)silt_keyed_edit(self->parts, key, sizeof *part)->value;
    if (!group) part->number = (uint32_t)self->parts->count;
    return part;
}

static silt_slice prefix_of(const part_record *part) {
    return (silt_slice){(const char *)&part->number, sizeof part->number};
}

static void emit_stored(normalizing *self, const silt_group *group, silt_change change) {
    silt_emit(&self->out, silt_emitter_decode(&self->out, group->value + COPY_BYTES), change);
}

static bool is_replaced_next(const silt_step *step, size_t row) {
    if (silt_batch_change(step->rows, row) != SILT_UPDATE_BEFORE || row + 1 == step->rows->rows ||
        silt_batch_change(step->rows, row + 1) != SILT_UPDATE_AFTER) {
        return false;
    }
    for (size_t i = 0; i < step->keys->schema->field_count; i++) {
        const silt_column *column = step->keys->columns[i];
        if (silt_column_compare(column, row, column, row + 1) != 0) return false;
    }
    return true;
}

static void put(normalizing *self, const part_record *part, silt_slice key, const silt_group *old,
                const silt_batch *rows, uint32_t row) {
    silt_buf *value = &self->value;
    value->size = 0;
    silt_buf_add(value, &part->copies, COPY_BYTES);
    silt_encode_row(rows, row, value);
    if (!old) {
        silt_emit(&self->out, (silt_row_ref){1, row}, SILT_INSERT);
    } else if (old->value_size != value->size ||
               memcmp(old->value + COPY_BYTES, value->data + COPY_BYTES,
                      value->size - COPY_BYTES) != 0) {
        emit_stored(self, old, SILT_UPDATE_BEFORE);
        silt_emit(&self->out, (silt_row_ref){1, row}, SILT_UPDATE_AFTER);
    }
    memcpy(silt_keyed_edit(self->rows, key, value->size)->value, value->data, value->size);
}

static silt_status take_rows(normalizing *self, const silt_step *step, silt_error *err) {
    const part_record *part = find_part(self, step->part, false);
    SILT_LOCAL(silt_key_reader) keys = {
        .rows = step->keys, .prefix = prefix_of(part), .table = self->rows};
    for (uint32_t row = 0; row < step->rows->rows; row++) {
        if (is_replaced_next(step, row)) continue;
        silt_slice key = silt_key_reader_at(&keys, row);
        silt_group *old = silt_keyed_find(self->rows, key);
        if (!silt_change_retracts(silt_batch_change(step->rows, row))) {
            put(self, part, key, old, step->rows, row);
        } else if (old) {
            emit_stored(self, old, SILT_DELETE);
            silt_keyed_remove(self->rows, old);
        } else if (self->passes_unknown) {
            silt_emit(&self->out, (silt_row_ref){1, row}, SILT_DELETE);
        }
    }
    return silt_emitter_flush(&self->out, &self->op, step->rows, err);
}

static silt_status remove_lost(normalizing *self, const part_record *part, silt_error *err) {
    silt_slice prefix = prefix_of(part);
    size_t cursor = 0;
    for (silt_group *group; (group = silt_keyed_next(self->rows, &cursor));) {
        if (memcmp(group->value, &part->copies, COPY_BYTES) == 0 ||
            memcmp(silt_group_key(group).data, prefix.data, prefix.size) != 0) {
            continue;
        }
        emit_stored(self, group, SILT_DELETE);
        silt_keyed_remove(self->rows, group);
        cursor--;
        if (silt_emitter_is_full(&self->out)) {
            SILT_TRY(silt_emitter_flush(&self->out, &self->op, NULL, err));
        }
    }
    return silt_emitter_flush(&self->out, &self->op, NULL, err);
}

static silt_status receive(silt_operator *op, const silt_step *step, silt_error *err) {
    normalizing *self = (normalizing *)op;
    if (step->kind == SILT_STEP_ROWS) return take_rows(self, step, err);
    bool is_new = !silt_keyed_find(self->parts, silt_slice_of(step->part ? step->part : ""));
    part_record *part = find_part(self, step->part, true);
    if (step->kind == SILT_STEP_COPY) {
        part->copies += !is_new;
        return SILT_OK;
    }
    return part->copies ? remove_lost(self, part, err) : SILT_OK;
}

static void clear(silt_operator *op) {
    normalizing *self = (normalizing *)op;
    silt_emitter_clear(&self->out);
    silt_buf_clear(&self->value);
}

void silt_normalize_pass_unknown(silt_operator *op) {
    ((normalizing *)op)->passes_unknown = true;
}

silt_operator *silt_normalize_new(const silt_type *row, silt_state *state) {
    normalizing *self = SILT_NEW(normalizing);
    self->op = (silt_operator){.receive = receive, .clear = clear, .row = row};
    self->rows = silt_state_add_table(state, SILT_GROUPS_EXPIRE);
    self->parts = silt_state_add_table(state, SILT_KEEPS_ALL);
    self->out.schema = row;
    return &self->op;
}
