/* A stream as its table is to have it: without the excluded columns, and with Silt's own. */
#pragma once

#include "job/target.h"

typedef struct {
    silt_stream shape;    /* without names; its key is the one that a new table gets */
    silt_strings own_key; /* what tells the stream's rows apart; each is in that key, by default */
    silt_strings partition_keys;
    silt_strings excluded; /* the columns that were left out */
    bool is_keyless;       /* it has SILT_ROW_COLUMN, which is left for the caller to fill */
    SILT_VEC(size_t) kept; /* of the stream's columns; the added ones follow */
    char *source;          /* the value of SILT_SOURCE_COLUMN, or NULL */
} silt_projection;

/* A column stays excluded when it is renamed: `excluded` are those of the stream's last shape.
 * `partition_keys` are the table's, or NULL if there is no table yet. */
SILT_CHECKED silt_status silt_projection_make(const silt_target *target, const silt_stream *stream,
                                              const silt_strings *excluded,
                                              const silt_strings *partition_keys,
                                              silt_projection *out, silt_error *err);
void silt_projection_clear(silt_projection *projection);

SILT_CHECKED silt_status silt_projection_apply(const silt_projection *projection,
                                               const silt_batch *rows, silt_batch **out,
                                               silt_error *err);

/* One row's value, `count` times. */
SILT_FRESH silt_column *silt_column_repeat(const silt_column *column, size_t row, size_t count);
