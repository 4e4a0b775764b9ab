#include "column/extremes.h"

#include <math.h>

void silt_extremes_clear(silt_extremes *extremes) {
    silt_column_free(extremes->ends);
    *extremes = (silt_extremes){0};
}

/* Of rows: those to search, or those of the least and the greatest value. */
typedef struct {
    size_t first, last;
} row_pair;

#define FIND_NUMBERS(type)                                                                         \
    do {                                                                                           \
        const type *values = column->values;                                                       \
        type low = values[rows.first], high = low;                                                 \
        for (size_t i = rows.first; i <= rows.last; i++) {                                         \
            type value = column->validity && silt_column_is_null(column, i) ? low : values[i];     \
            low = value < low ? value : low;                                                       \
            high = value > high ? value : high;                                                    \
        }                                                                                          \
        SILT_APPEND(type, ends, low);                                                              \
        SILT_APPEND(type, ends, high);                                                             \
    } while (0)

/* Orders like the value's first 8 bytes. */
static inline uint64_t head_of(const silt_column *column, silt_slice value) {
    uint64_t word = 0;
    if (column->bytes.data + column->bytes.size - value.data >= 8) {
        memcpy(&word, value.data, 8);
        word &= value.size < 8 ? (1UL << value.size * 8) - 1 : UINT64_MAX;
    } else {
        memcpy(&word, value.data, value.size);
    }
    return __builtin_bswap64(word);
}

static void find_texts(const silt_column *column, row_pair rows, silt_column *ends) {
    silt_slice low = silt_column_bytes(column, rows.first), high = low;
    uint64_t low_head = head_of(column, low), high_head = low_head;
    for (size_t i = rows.first + 1; i <= rows.last; i++) {
        silt_slice value = silt_column_bytes(column, i);
        uint64_t head = head_of(column, value);
        if ((head > low_head && head < high_head) || silt_column_is_null(column, i)) continue;
        if (head > high_head || (head == high_head && silt_slice_compare(value, high) > 0)) {
            high = value;
            high_head = head;
        } else if (head < low_head || (head == low_head && silt_slice_compare(value, low) < 0)) {
            low = value;
            low_head = head;
        }
    }
    silt_column_add_bytes(ends, low);
    silt_column_add_bytes(ends, high);
}

/* The first of the rows holds a value. */
static silt_column *find_ends(const silt_column *column, row_pair rows) {
    silt_column *ends = silt_column_new(column->type, 2);
    switch (column->type->storage) {
    case SILT_I8: FIND_NUMBERS(int8_t); break;
    case SILT_I16: FIND_NUMBERS(int16_t); break;
    case SILT_I32: FIND_NUMBERS(int32_t); break;
    case SILT_I64: FIND_NUMBERS(int64_t); break;
    case SILT_I128: FIND_NUMBERS(silt_i128); break;
    case SILT_F32: FIND_NUMBERS(float); break;
    case SILT_F64: FIND_NUMBERS(double); break;
    default: find_texts(column, rows, ends);
    }
    return ends;
}

static bool has_nan(const silt_column *column, row_pair rows) {
    bool found = false;
    if (column->type->storage == SILT_F32) {
        for (size_t i = rows.first; i <= rows.last; i++)
            found |= isnan(SILT_VALUES(float, column)[i]);
    } else if (column->type->storage == SILT_F64) {
        for (size_t i = rows.first; i <= rows.last; i++)
            found |= isnan(SILT_VALUES(double, column)[i]);
    }
    return found;
}

static void take_ends(silt_extremes *extremes, const silt_column *ends) {
    SILT_AUTO(silt_column) old = extremes->ends;
    bool lower = !old || silt_column_compare(ends, 0, old, 0) < 0;
    bool higher = !old || silt_column_compare(ends, 1, old, 1) > 0;
    if (lower == higher) {
        extremes->ends = silt_column_ref(lower ? ends : old);
        return;
    }
    extremes->ends = silt_column_new(old->type, 2);
    silt_column_add_range(extremes->ends, lower ? ends : old, 0, 1);
    silt_column_add_range(extremes->ends, higher ? ends : old, 1, 1);
}

void silt_extremes_widen(silt_extremes *extremes, const silt_column *column, size_t start,
                         size_t count) {
    size_t end = start + count;
    while (start < end && silt_column_is_null(column, start)) start++;
    if (start == end || silt_type_is_nested(column->type)) return;
    row_pair rows = {start, end - 1};
    extremes->is_unbounded |= has_nan(column, rows);
    SILT_AUTO(silt_column) ends = find_ends(column, rows);
    take_ends(extremes, ends);
}

void silt_extremes_merge(silt_extremes *extremes, const silt_extremes *other) {
    extremes->nulls = extremes->nulls < 0 || other->nulls < 0 ? -1 : extremes->nulls + other->nulls;
    extremes->is_unbounded |= other->is_unbounded;
    if (other->ends) take_ends(extremes, other->ends);
}

void silt_extremes_add(silt_extremes *extremes, const silt_column *column) {
    silt_extremes_merge(extremes, &(silt_extremes){.nulls = (int64_t)column->null_count});
    silt_extremes_widen(extremes, column, 0, column->length);
}
