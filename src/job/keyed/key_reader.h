/* The keys of a batch's rows, for lookups in order. A lookup in large state mostly waits for
 * memory, so this encodes some rows ahead and has what they will need fetched meanwhile. */
#pragma once

#include "job/keyed/keyed.h"
#include "job/keyed/row.h"

/* The caller sets the first four members, and the rest is zero. */
typedef struct {
    const silt_batch *rows;
    const silt_places *columns; /* NULL for all */
    silt_slice prefix;
    const silt_keyed *table;

    size_t first, count;
    silt_slice keys[SILT_KEYS_AHEAD];
    silt_buf bytes;
} silt_key_reader;

/* Lent until the next call. */
silt_slice silt_key_reader_at(silt_key_reader *reader, size_t row);

static inline void silt_key_reader_clear(silt_key_reader *reader) {
    silt_buf_clear(&reader->bytes);
}
