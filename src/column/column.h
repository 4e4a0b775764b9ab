/* A column of values in Arrow's layout (64-bit offsets, a byte per boolean).
 *
 * A column is appended to by its one owner, and is immutable from the moment it is shared with
 * silt_column_ref. The slot of a NULL holds zero, an empty string or an empty list, and the
 * fields of a NULL row are NULL. */
#pragma once

#include "column/type.h"

typedef struct silt_column silt_column;

struct silt_column {
    const silt_type *type;
    size_t length, capacity;
    uint8_t *validity; /* a set bit is a value; NULL when there is no NULL. Spare bits are set. */
    size_t null_count;
    union {
        void *values;
        int64_t *offsets; /* length + 1 of them, from 0, into `bytes` or children[0] */
    };
    silt_buf bytes;
    silt_column **children; /* a list's elements, or a row's fields */
    int references;
};

SILT_FRESH silt_column *silt_column_new(const silt_type *type, size_t capacity);
SILT_FRESH silt_column *silt_column_nulls(const silt_type *type, size_t length);
silt_column *silt_column_ref(const silt_column *column);
void silt_column_free(silt_column *column); /* drops one reference */
SILT_DEFINE_AUTO(silt_column);

size_t silt_column_memory(const silt_column *column);
size_t silt_column_child_count(const silt_column *column);

/* Reading */

#define SILT_VALUES(type, column) ((type *)(column)->values)

static inline bool silt_column_is_null(const silt_column *column, size_t row) {
    return column->validity && !(column->validity[row / 8] >> (row % 8) & 1);
}

static inline silt_slice silt_column_bytes(const silt_column *column, size_t row) {
    int64_t start = column->offsets[row];
    return (silt_slice){column->bytes.data + start, (size_t)(column->offsets[row + 1] - start)};
}

/* One value of any integer or float storage. Loops over many rows use SILT_VALUES instead. */
silt_i128 silt_column_int(const silt_column *column, size_t row);
double silt_column_float(const silt_column *column, size_t row);

/* Orders two values of one storage. NULL is least; -0 comes before +0, and NaN last. */
int silt_column_compare(const silt_column *a, size_t a_row, const silt_column *b, size_t b_row);

/* Appending */

void silt_column_grow(silt_column *column, size_t extra);

static inline void silt_column_reserve(silt_column *column, size_t extra) {
    if (column->capacity - column->length < extra) silt_column_grow(column, extra);
}

/* Appends a value of the column's own C type:  SILT_APPEND(int32_t, column, 7); */
#define SILT_APPEND(type, column, value)                                                           \
    (silt_column_reserve((column), 1),                                                             \
     (void)(SILT_VALUES(type, column)[(column)->length++] = (value)))

/* Ends a value that was written to `bytes`, to children[0], or to each field of a row. */
static inline void silt_column_end_value(silt_column *column) {
    silt_column_reserve(column, 1);
    column->length++;
    if (column->type->storage == SILT_BYTES) {
        column->offsets[column->length] = (int64_t)column->bytes.size;
    } else if (column->type->storage == SILT_LIST) {
        column->offsets[column->length] = (int64_t)column->children[0]->length;
    }
}

static inline void silt_column_add_bytes(silt_column *column, silt_slice value) {
    silt_buf_add_slice(&column->bytes, value);
    silt_column_reserve(column, 1);
    column->offsets[++column->length] = (int64_t)column->bytes.size;
}

void silt_column_add_null(silt_column *column);
void silt_column_add_int(silt_column *column, silt_i128 value); /* it must fit the storage */
void silt_column_add_float(silt_column *column, double value);

/* Marks a row that is already there, and holds zero or nothing, as NULL. */
void silt_column_set_null(silt_column *column, size_t row);
void silt_column_truncate(silt_column *column, size_t length);

/* Copies in whole blocks, which is faster for short values. It may read and write up to SILT_SLACK
 * bytes more. */
#define SILT_SLACK ((size_t)64)

static inline void silt_copy_loosely(char *to, const char *from, size_t size) {
    if (size <= 16) {
        memcpy(to, from, 16);
    } else if (size <= 2 * SILT_SLACK) {
        size_t last = size > SILT_SLACK ? size - SILT_SLACK : 0;
        memcpy(to, from, SILT_SLACK);
        memcpy(to + last, from + last, SILT_SLACK);
    } else {
        memcpy(to, from, size);
    }
}

/* Copying from columns of the same storage */

void silt_column_add_range(silt_column *column, const silt_column *from, size_t start,
                           size_t count);
void silt_column_add_rows(silt_column *column, const silt_column *from, const uint32_t *rows,
                          size_t count);

/* A row of one among several columns or batches. */
typedef struct {
    uint32_t source, row;
} silt_row_ref;

void silt_column_gather(silt_column *column, const silt_column *const *sources, size_t source_count,
                        const silt_row_ref *rows, size_t count);
