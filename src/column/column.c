#include "column/column.h"

#include <math.h>

static bool has_offsets(const silt_column *column) {
    return column->type->storage == SILT_BYTES || column->type->storage == SILT_LIST;
}

/* Whole 64-bit words, which DuckDB and word-wise loops may read. */
static size_t validity_size(size_t rows) {
    return (rows / 64 + 1) * 8;
}

static size_t values_size(const silt_column *column) {
    return (column->capacity + has_offsets(column)) * silt_storage_width(column->type->storage);
}

size_t silt_column_child_count(const silt_column *column) {
    return column->type->storage == SILT_LIST ? 1 : column->type->field_count;
}

silt_column *silt_column_new(const silt_type *type, size_t capacity) {
    silt_column *column = SILT_NEW(silt_column);
    column->type = type;
    column->references = 1;
    column->capacity = capacity;
    column->values = silt_realloc(NULL, values_size(column), 1);
    if (has_offsets(column)) column->offsets[0] = 0;
    if (type->storage == SILT_BYTES) silt_buf_reserve(&column->bytes, 0);
    size_t children = silt_column_child_count(column);
    if (children) column->children = SILT_NEW_ARRAY(silt_column *, children);
    for (size_t i = 0; i < children; i++) {
        column->children[i] = type->element ? silt_column_new(type->element, 0)
                                            : silt_column_new(type->fields[i].type, capacity);
    }
    return column;
}

silt_column *silt_column_nulls(const silt_type *type, size_t length) {
    silt_column *column = silt_column_new(type, length);
    memset(column->values, 0, values_size(column));
    column->length = column->null_count = length;
    for (size_t i = 0; i < type->field_count; i++) {
        silt_column_free(column->children[i]);
        column->children[i] = silt_column_nulls(type->fields[i].type, length);
    }
    if (length == 0) return column;
    column->validity = silt_alloc(validity_size(length), 1);
    memset(column->validity + length / 8, 0xff, validity_size(length) - length / 8);
    column->validity[length / 8] = (uint8_t)(0xff << (length % 8));
    return column;
}

silt_column *silt_column_ref(const silt_column *column) {
    silt_column *shared = (silt_column *)column;
    if (shared) __atomic_fetch_add(&shared->references, 1, __ATOMIC_RELAXED);
    return shared;
}

void silt_column_free(silt_column *column) {
    if (!column || __atomic_sub_fetch(&column->references, 1, __ATOMIC_ACQ_REL) > 0) return;
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        silt_column_free(column->children[i]);
    }
    free(column->children);
    free(column->validity);
    free(column->values);
    free(column->bytes.data);
    free(column);
}

size_t silt_column_memory(const silt_column *column) {
    size_t size = sizeof *column + values_size(column) + column->bytes.capacity;
    if (column->validity) size += validity_size(column->capacity);
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        size += silt_column_memory(column->children[i]);
    }
    return size;
}

silt_i128 silt_column_int(const silt_column *column, size_t row) {
    switch (column->type->storage) {
    case SILT_I8: return SILT_VALUES(int8_t, column)[row];
    case SILT_I16: return SILT_VALUES(int16_t, column)[row];
    case SILT_I32: return SILT_VALUES(int32_t, column)[row];
    case SILT_I64: return SILT_VALUES(int64_t, column)[row];
    case SILT_I128: return SILT_VALUES(silt_i128, column)[row];
    default: silt_panic(__FILE__, __LINE__, "not an integer storage");
    }
}

double silt_column_float(const silt_column *column, size_t row) {
    if (column->type->storage == SILT_F32) return SILT_VALUES(float, column)[row];
    if (column->type->storage == SILT_F64) return SILT_VALUES(double, column)[row];
    return (double)silt_column_int(column, row);
}

static int compare_floats(double a, double b) {
    if (isnan(a) || isnan(b)) return !!isnan(a) - !!isnan(b);
    return a == b ? !signbit(a) - !signbit(b) : SILT_ORDER(a, b);
}

static int compare_lists(const silt_column *a, size_t a_row, const silt_column *b, size_t b_row) {
    int64_t i = a->offsets[a_row], j = b->offsets[b_row];
    for (; i < a->offsets[a_row + 1] && j < b->offsets[b_row + 1]; i++, j++) {
        int order = silt_column_compare(a->children[0], (size_t)i, b->children[0], (size_t)j);
        if (order) return order;
    }
    return (i < a->offsets[a_row + 1]) - (j < b->offsets[b_row + 1]);
}

int silt_column_compare(const silt_column *a, size_t a_row, const silt_column *b, size_t b_row) {
    bool a_null = silt_column_is_null(a, a_row), b_null = silt_column_is_null(b, b_row);
    if (a_null || b_null) return b_null - a_null;
    switch (a->type->storage) {
    case SILT_F32:
    case SILT_F64: return compare_floats(silt_column_float(a, a_row), silt_column_float(b, b_row));
    case SILT_BYTES:
        return silt_slice_compare(silt_column_bytes(a, a_row), silt_column_bytes(b, b_row));
    case SILT_LIST: return compare_lists(a, a_row, b, b_row);
    case SILT_STRUCT:
        for (size_t i = 0; i < a->type->field_count; i++) {
            int order = silt_column_compare(a->children[i], a_row, b->children[i], b_row);
            if (order) return order;
        }
        return 0;
    default: {
        silt_i128 x = silt_column_int(a, a_row), y = silt_column_int(b, b_row);
        return SILT_ORDER(x, y);
    }
    }
}

static void grow_validity(silt_column *column, size_t old_size) {
    size_t size = validity_size(column->capacity);
    column->validity = silt_realloc(column->validity, size, 1);
    memset(column->validity + old_size, 0xff, size - old_size);
}

void silt_column_grow(silt_column *column, size_t extra) {
    size_t old_capacity = column->capacity;
    column->capacity = SILT_MAX(column->length + extra, old_capacity * 2 + 8);
    column->values = silt_realloc(column->values, values_size(column), 1);
    if (column->validity) grow_validity(column, validity_size(old_capacity));
}

void silt_column_set_null(silt_column *column, size_t row) {
    if (!column->validity) grow_validity(column, 0);
    column->null_count += !silt_column_is_null(column, row);
    column->validity[row / 8] &= (uint8_t)~(1U << (row % 8));
}

void silt_column_add_null(silt_column *column) {
    for (size_t i = 0; i < column->type->field_count; i++) {
        silt_column_add_null(column->children[i]);
    }
    silt_column_end_value(column);
    if (!has_offsets(column)) {
        size_t width = silt_storage_width(column->type->storage);
        memset((char *)column->values + (column->length - 1) * width, 0, width);
    }
    silt_column_set_null(column, column->length - 1);
}

void silt_column_add_int(silt_column *column, silt_i128 value) {
    switch (column->type->storage) {
    case SILT_I8: SILT_APPEND(int8_t, column, (int8_t)value); break;
    case SILT_I16: SILT_APPEND(int16_t, column, (int16_t)value); break;
    case SILT_I32: SILT_APPEND(int32_t, column, (int32_t)value); break;
    case SILT_I64: SILT_APPEND(int64_t, column, (int64_t)value); break;
    case SILT_I128: SILT_APPEND(silt_i128, column, value); break;
    default: silt_panic(__FILE__, __LINE__, "not an integer storage");
    }
}

void silt_column_add_float(silt_column *column, double value) {
    if (column->type->storage == SILT_F32) {
        SILT_APPEND(float, column, (float)value);
    } else {
        SILT_APPEND(double, column, value);
    }
}

void silt_column_truncate(silt_column *column, size_t length) {
    SILT_ASSERT(length <= column->length);
    for (size_t row = length; column->validity && row < column->length; row++) {
        column->null_count -= silt_column_is_null(column, row);
        column->validity[row / 8] |= (uint8_t)(1U << (row % 8));
    }
    if (column->null_count == 0) free(SILT_TAKE(column->validity));
    column->length = length;
    size_t inner_length = has_offsets(column) ? (size_t)column->offsets[length] : length;
    if (column->type->storage == SILT_BYTES) column->bytes.size = inner_length;
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        silt_column_truncate(column->children[i], inner_length);
    }
}
