#include "column/pack.h"

static size_t values_size(const silt_column *column) {
    silt_storage storage = column->type->storage;
    return (column->length + (storage == SILT_BYTES || storage == SILT_LIST)) *
           silt_storage_width(storage);
}

static void pack_column(const silt_column *column, silt_buf *out) {
    silt_buf_add(out, (size_t[]){column->length, column->null_count}, 2 * sizeof(size_t));
    if (column->null_count) silt_buf_add(out, column->validity, (column->length + 7) / 8);
    silt_buf_add(out, column->values, values_size(column));
    if (column->type->storage == SILT_BYTES) {
        silt_buf_add(out, column->bytes.data, (size_t)column->offsets[column->length]);
    }
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        pack_column(column->children[i], out);
    }
}

void silt_batch_pack(const silt_batch *batch, silt_buf *out) {
    silt_buf_add(out, (size_t[]){batch->rows, batch->changes != NULL}, 2 * sizeof(size_t));
    if (batch->changes) pack_column(batch->changes, out);
    for (size_t i = 0; i < batch->schema->field_count; i++) pack_column(batch->columns[i], out);
}

static const char *take(const char **at, size_t size) {
    *at += size;
    return *at - size;
}

static void unpack_column(const char **at, silt_column *column) {
    size_t counts[2];
    memcpy(counts, take(at, sizeof counts), sizeof counts);
    silt_column_reserve(column, counts[0]);
    column->length = counts[0];
    const char *validity = counts[1] ? take(at, (column->length + 7) / 8) : NULL;
    memcpy(column->values, take(at, values_size(column)), values_size(column));
    if (column->type->storage == SILT_BYTES) {
        size_t size = (size_t)column->offsets[column->length];
        silt_buf_add(&column->bytes, take(at, size), size);
    }
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        unpack_column(at, column->children[i]);
    }
    for (size_t row = 0; validity && row < column->length; row++) {
        if (!(validity[row / 8] >> (row % 8) & 1)) silt_column_set_null(column, row);
    }
}

silt_batch *silt_batch_unpack(const silt_type *schema, const char *packed) {
    size_t head[2];
    memcpy(head, take(&packed, sizeof head), sizeof head);
    silt_batch *batch = silt_batch_new(schema, head[0]);
    if (head[1]) {
        batch->changes = silt_column_new(silt_type_of(SILT_TINYINT), head[0]);
        unpack_column(&packed, batch->changes);
    }
    batch->rows = head[0];
    for (size_t i = 0; i < schema->field_count; i++) unpack_column(&packed, batch->columns[i]);
    return batch;
}
