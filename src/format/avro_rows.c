#include "format/avro_rows.h"

#include "column/text.h"
#include "format/avro.h"
#include "format/binary_row.h"

#define MAX_HEADER_SIZE (16 * SILT_MIB)

typedef struct {
    int64_t offset, size, first_row;
} block;

typedef struct {
    silt_file_iter file;
    silt_input *input;
    silt_avro_reader *avro;
    const silt_type *schema;
    size_t *places; /* of the columns, among a record's fields */
    SILT_VEC(block) blocks;
    size_t next_block;
    silt_buf bytes;
    silt_batch *batch;
} avro_rows;

static bool add_value(const silt_avro_value *value, silt_column *column);

static bool add_integer(int64_t stored, silt_column *column) {
    const silt_type *type = column->type;
    silt_i128 value = stored;
    if (silt_type_is_timestamp(type) && type->precision <= 3) value *= 1000;
    if (type->storage > SILT_I64 || type->kind == SILT_DECIMAL) return false;
    silt_i128 bound = (silt_i128)1 << (8 * silt_storage_width(type->storage) - 1);
    if (value < -bound || value >= bound) return false;
    silt_column_add_int(column, value);
    return true;
}

static bool add_bytes(silt_slice bytes, silt_column *column) {
    const silt_type *type = column->type;
    if (type->storage == SILT_BYTES) {
        silt_column_add_bytes(column, bytes);
        return true;
    }
    if (silt_type_is_float(type) && bytes.size == silt_storage_width(type->storage)) {
        silt_column_reserve(column, 1);
        memcpy((char *)column->values + column->length++ * bytes.size, bytes.data, bytes.size);
        return true;
    }
    if (type->kind != SILT_DECIMAL || bytes.size < 1 || bytes.size > 16) return false;
    silt_i128 value = silt_i128_from_bytes((const uint8_t *)bytes.data, bytes.size);
    if (value <= -silt_pow10(type->precision) || value >= silt_pow10(type->precision)) return false;
    silt_column_add_int(column, value);
    return true;
}

static bool add_parts(const silt_avro_value *value, silt_column *column) {
    bool is_list = value->kind == SILT_AVRO_ARRAY;
    if (column->type->storage != (is_list ? SILT_LIST : SILT_STRUCT)) return false;
    if (!is_list && value->count != column->type->field_count) return false;
    for (size_t i = 0; i < value->count; i++) {
        if (!add_value(&value->items[i], column->children[is_list ? 0 : i])) return false;
    }
    silt_column_end_value(column);
    return true;
}

static bool add_value(const silt_avro_value *value, silt_column *column) {
    switch (value->kind) {
    case SILT_AVRO_NULL: silt_column_add_null(column); return true;
    case SILT_AVRO_INTEGER: return add_integer(value->integer, column);
    case SILT_AVRO_BYTES: return add_bytes(value->bytes, column);
    default: return add_parts(value, column);
    }
}

static silt_status add_record(void *context, const silt_avro_value *record, silt_error *err) {
    avro_rows *self = context;
    for (size_t i = 0; i < self->schema->field_count; i++) {
        if (record->kind == SILT_AVRO_RECORD && self->places[i] < record->count &&
            add_value(&record->items[self->places[i]], self->batch->columns[i])) {
            continue;
        }
        const silt_field *field = &self->schema->fields[i];
        return silt_fail(err, SILT_ECORRUPT, "the column '%s' does not hold the type %s",
                         field->name, silt_type_name(field->type));
    }
    silt_batch_end_row(self->batch, SILT_INSERT);
    return SILT_OK;
}

/* Up to `size` bytes, which live until the next call. */
static silt_status fetch(avro_rows *self, int64_t offset, int64_t size, silt_slice *out,
                         silt_error *err) {
    self->bytes.size = 0;
    silt_buf_extend(&self->bytes, (size_t)SILT_MIN(size, self->input->size - offset));
    *out = silt_buf_slice(&self->bytes);
    return self->input->read(self->input, offset, self->bytes.data, self->bytes.size, err);
}

static silt_status rows_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    avro_rows *self = (avro_rows *)iter;
    if (self->next_block == self->blocks.count) return SILT_OK;
    const block *next = &self->blocks.items[self->next_block++];
    silt_slice bytes;
    SILT_TRY(fetch(self, next->offset, next->size, &bytes, err));
    SILT_AUTO(silt_batch) batch = silt_batch_new(self->schema, 0);
    self->batch = batch;
    SILT_TRY_CTX(silt_avro_read_block(self->avro, &bytes, add_record, self, err), err,
                 "cannot read %s", self->input->location);
    self->file.position = next->first_row;
    *out = SILT_TAKE(batch);
    return SILT_OK;
}

static void rows_destroy(silt_iter *iter) {
    avro_rows *self = (avro_rows *)iter;
    silt_avro_reader_free(self->avro);
    silt_input_free(self->input);
    silt_buf_clear(&self->bytes);
    free(self->blocks.items);
    free(self->places);
    free(self);
}

/* Nothing says how long the header is. */
static silt_status read_header(avro_rows *self, int64_t *size, silt_error *err) {
    for (size_t guess = 16 * SILT_KIB;; guess *= 4) {
        silt_slice bytes;
        SILT_TRY(fetch(self, 0, (int64_t)guess, &bytes, err));
        silt_status status = silt_avro_open(&bytes, &self->avro, err);
        *size = (int64_t)(self->bytes.size - bytes.size);
        if (status != SILT_ECORRUPT || self->bytes.size < guess || guess >= MAX_HEADER_SIZE) {
            return status;
        }
    }
}

static silt_status find_columns(avro_rows *self, const silt_file_request *request,
                                silt_error *err) {
    for (size_t i = 0; i < self->schema->field_count; i++) {
        const char *name = self->schema->fields[i].name;
        const char *other = request->other_names ? request->other_names[i] : NULL;
        ssize_t place = silt_avro_find_field(self->avro, name);
        if (place < 0 && other) place = silt_avro_find_field(self->avro, other);
        if (place < 0) return silt_fail(err, SILT_ECORRUPT, "it has no column '%s'", name);
        self->places[i] = (size_t)place;
    }
    return SILT_OK;
}

static silt_status open_rows(avro_rows *self, const silt_file_request *request, silt_error *err) {
    block next = {0};
    SILT_TRY(read_header(self, &next.offset, err));
    SILT_TRY(find_columns(self, request, err));
    for (; next.offset < self->input->size; next.offset += next.size) {
        silt_slice start;
        int64_t rows = 0;
        next.first_row = self->file.file_rows;
        SILT_TRY(fetch(self, next.offset, SILT_AVRO_BLOCK_START, &start, err));
        if (!silt_avro_measure_block(start, &rows, &next.size) ||
            next.size > self->input->size - next.offset) {
            return silt_fail(err, SILT_ECORRUPT, "an Avro block is damaged or cut short");
        }
        self->file.file_rows += rows;
        if (rows && next.first_row >= request->first_row &&
            (!request->end_row || next.first_row < request->end_row)) {
            SILT_PUSH(&self->blocks, next);
        }
    }
    return SILT_OK;
}

silt_status silt_avro_rows_read(silt_input *input, const silt_file_request *request,
                                silt_file_iter **out, silt_error *err) {
    avro_rows *self = SILT_NEW(avro_rows);
    self->file.iter = (silt_iter){rows_next, rows_destroy};
    self->input = input;
    self->schema = request->schema;
    self->places = SILT_NEW_ARRAY(size_t, self->schema->field_count);
    SILT_AUTO(silt_iter) owner = &self->file.iter;
    SILT_TRY_CTX(open_rows(self, request, err), err, "cannot read %s", input->location);
    *out = (silt_file_iter *)SILT_TAKE(owner);
    return SILT_OK;
}
