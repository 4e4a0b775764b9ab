/* Normalised keys: the chosen columns of each row as bytes that sort like the values, so that
 * sorting and merging compare integers and never look at types. The order is that of
 * silt_column_compare, column by column. */
#pragma once

#include "column/batch.h"

typedef struct {
    uint64_t *heads;    /* the first 8 bytes of each key, big-endian, padded with zeros */
    silt_column *whole; /* NULL when the heads say everything */
} silt_keys;

/* Keys compare with each other when their columns have the same types. The columns hold no NULL
 * and are not nested. NULL for `columns` means the first `count`. */
void silt_keys_build(const silt_batch *batch, const size_t *columns, size_t count, silt_keys *out);
void silt_keys_clear(silt_keys *keys);

static inline int silt_keys_compare(const silt_keys *a, size_t a_row, const silt_keys *b,
                                    size_t b_row) {
    uint64_t x = a->heads[a_row], y = b->heads[b_row];
    if (x != y || !a->whole) return SILT_ORDER(x, y);
    return silt_slice_compare(silt_column_bytes(a->whole, a_row),
                              silt_column_bytes(b->whole, b_row));
}

/* Adds the whole key of one row to `out`. */
void silt_keys_copy(const silt_keys *keys, size_t row, silt_buf *out);

/* A key and the row that it belongs to; the unit of sorting. */
typedef struct {
    uint64_t head;
    silt_row_ref at;
} silt_sort_entry;

/* Sorts by key, keeping the order of equal keys. `keys` is indexed by `at.source`. Entries that
 * are in order already cost one pass. */
void silt_sort_by_key(silt_sort_entry *entries, size_t count, const silt_keys *keys);
