#include "column/batch.h"

const char *silt_change_name(silt_change change) {
    static const char *const names[] = {"+I", "-U", "+U", "-D"};
    return names[change];
}

silt_batch *silt_batch_shell(const silt_type *schema, size_t rows) {
    silt_batch *batch = silt_alloc(1, sizeof *batch + schema->field_count * sizeof(silt_column *));
    batch->schema = schema;
    batch->rows = rows;
    return batch;
}

silt_batch *silt_batch_new(const silt_type *schema, size_t capacity) {
    silt_batch *batch = silt_batch_shell(schema, 0);
    for (size_t i = 0; i < schema->field_count; i++) {
        batch->columns[i] = silt_column_new(schema->fields[i].type, capacity);
    }
    return batch;
}

silt_batch *silt_batch_share(const silt_batch *batch) {
    silt_batch *shared = silt_batch_shell(batch->schema, batch->rows);
    shared->changes = silt_column_ref(batch->changes);
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        shared->columns[i] = silt_column_ref(batch->columns[i]);
    }
    return shared;
}

silt_batch *silt_batch_project(const silt_batch *batch, const size_t *columns, size_t count) {
    silt_batch *shared =
        silt_batch_shell(silt_type_project(batch->schema, columns, count), batch->rows);
    shared->changes = silt_column_ref(batch->changes);
    for (size_t i = 0; i < count; i++) {
        shared->columns[i] = silt_column_ref(batch->columns[columns[i]]);
    }
    return shared;
}

void silt_batch_free(silt_batch *batch) {
    if (!batch) return;
    for (size_t i = 0; i < batch->schema->field_count; i++) silt_column_free(batch->columns[i]);
    silt_column_free(batch->changes);
    free(batch);
}

size_t silt_batch_memory(const silt_batch *batch) {
    size_t size = sizeof *batch + (batch->changes ? silt_column_memory(batch->changes) : 0);
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        size += sizeof(silt_column *) + silt_column_memory(batch->columns[i]);
    }
    return size;
}

static void add_inserts(silt_column *changes, size_t count) {
    silt_column_reserve(changes, count);
    memset(SILT_VALUES(int8_t, changes) + changes->length, SILT_INSERT, count);
    changes->length += count;
}

static silt_column *new_changes(size_t capacity) {
    return silt_column_new(silt_type_not_null(silt_type_of(SILT_TINYINT)), capacity);
}

void silt_batch_track_changes(silt_batch *batch) {
    if (batch->changes) return;
    batch->changes = new_changes(batch->rows);
    add_inserts(batch->changes, batch->rows);
}

void silt_batch_add_range(silt_batch *batch, const silt_batch *from, size_t start, size_t count) {
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        silt_column_add_range(batch->columns[i], from->columns[i], start, count);
    }
    if (from->changes) {
        silt_batch_track_changes(batch);
        silt_column_add_range(batch->changes, from->changes, start, count);
    } else if (batch->changes) {
        add_inserts(batch->changes, count);
    }
    batch->rows += count;
}

silt_batch *silt_batch_take(const silt_batch *from, const uint32_t *rows, size_t count) {
    SILT_AUTO_FREE silt_row_ref *refs = silt_realloc(NULL, count, sizeof *refs);
    for (size_t i = 0; i < count; i++) refs[i] = (silt_row_ref){0, rows[i]};
    return silt_batch_gather(&from, 1, refs, count);
}

silt_batch *silt_batch_without(const silt_batch *from, unsigned changes) {
    SILT_AUTO_FREE uint32_t *rows = silt_realloc(NULL, from->rows, sizeof *rows);
    size_t count = 0;
    for (uint32_t row = 0; row < from->rows; row++) {
        rows[count] = row;
        count += !(changes >> silt_batch_change(from, row) & 1);
    }
    return count == from->rows ? silt_batch_share(from) : silt_batch_take(from, rows, count);
}

silt_batch *silt_batch_gather(const silt_batch *const *sources, size_t source_count,
                              const silt_row_ref *rows, size_t count) {
    silt_batch *batch = silt_batch_new(sources[0]->schema, count);
    batch->rows = count;
    SILT_AUTO_FREE const silt_column **columns = SILT_NEW_ARRAY(const silt_column *, source_count);
    for (size_t field = 0; field < batch->schema->field_count; field++) {
        for (size_t i = 0; i < source_count; i++) columns[i] = sources[i]->columns[field];
        silt_column_gather(batch->columns[field], columns, source_count, rows, count);
    }
    for (size_t i = 0; i < source_count && !batch->changes; i++) {
        if (sources[i]->changes) silt_batch_track_changes(batch);
    }
    for (size_t i = 0; batch->changes && i < count; i++) {
        SILT_VALUES(int8_t, batch->changes)
        [i] = (int8_t)silt_batch_change(sources[rows[i].source], rows[i].row);
    }
    return batch;
}

typedef struct {
    silt_iter iter;
    silt_batch *batch;
} single_iter;

static silt_status single_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    (void)err;
    single_iter *self = (single_iter *)iter;
    if (self->batch && self->batch->rows) *out = SILT_TAKE(self->batch);
    return SILT_OK;
}

static void single_destroy(silt_iter *iter) {
    silt_batch_free(((single_iter *)iter)->batch);
    free(iter);
}

silt_iter *silt_iter_of_batch(silt_batch *batch) {
    single_iter *self = SILT_NEW(single_iter);
    *self = (single_iter){{single_next, single_destroy}, batch};
    return &self->iter;
}
