/* Reads Parquet's hybrid of repeated and bit-packed runs, which holds levels and dictionary ids. */
#pragma once

#include "base/buf.h"

typedef struct {
    silt_slice rest; /* the runs after this one, with 8 more bytes that may be read */
    size_t width;    /* of a number in bits, up to 32 */
    size_t left;     /* in this run */
    uint32_t repeated;
    const char *packed; /* NULL if the run repeats */
    size_t bit;
} silt_runs;

/* False if the runs are damaged or end too soon. */
SILT_CHECKED bool silt_runs_read(silt_runs *runs, uint32_t *out, size_t count);

/* Passes over the next numbers if one run repeats for all of them, and leaves it in `repeated`. */
bool silt_runs_skip_same(silt_runs *runs, size_t count);
