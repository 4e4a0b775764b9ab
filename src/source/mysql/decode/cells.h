/* The values of rows that are held as the server sent them, and where each one lies. */
#pragma once

#include "base/buf.h"

/* So many bytes can be read past the last value. A load of a fixed size spares a loop or a call. */
#define SILT_CELL_SLACK ((size_t)128)

typedef struct {
    uint32_t offset, size;
} silt_cell;

#define SILT_NULL_CELL UINT32_MAX /* as a size */

/* Those of one column. */
typedef struct {
    const char *bytes;
    const silt_cell *first;
    size_t stride, count;
} silt_cells;

/* These read 8 bytes, whatever the size, which is from 1 to 8. */

static inline uint64_t silt_cell_word(const char *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint64_t silt_cell_unsigned(const char *bytes, size_t size) {
    return silt_cell_word(bytes) << (64 - 8 * size) >> (64 - 8 * size);
}

static inline int64_t silt_cell_signed(const char *bytes, size_t size) {
    return (int64_t)(silt_cell_word(bytes) << (64 - 8 * size)) >> (64 - 8 * size);
}

static inline uint64_t silt_cell_big_endian(const char *bytes, size_t size) {
    return __builtin_bswap64(silt_cell_word(bytes)) >> (64 - 8 * size);
}
