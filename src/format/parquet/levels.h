/* Parquet's account of NULLs and nesting: each place of a leaf has a definition level, which counts
 * the optional and repeated nodes that are present above it, and a repetition level, which is the
 * depth of the list that it continues. */
#pragma once

#include "column/column.h"

/* A node on the way from a table's column down to one leaf. */
typedef struct {
    bool is_optional;
    size_t child; /* 0 in a list */
} silt_level_step;

typedef SILT_VEC(uint16_t) silt_level_list;

typedef struct {
    SILT_VEC(silt_level_step) path;
    const silt_type *leaf;
    uint16_t most_defined, most_repeated;
    /* Since the last page. A list is left empty if its level can only be 0. */
    size_t count;
    silt_level_list definition, repetition;
} silt_levels;

void silt_levels_start(silt_levels *levels, const silt_type *type, const silt_level_step *path,
                       size_t steps);
void silt_levels_clear(silt_levels *levels);

/* Values without NULLs: some rows of a column, to which this holds a reference. */
typedef struct {
    silt_column *column;
    size_t start, count;
} silt_leaf_values;

/* Adds the levels of some rows, and gives their values. False for a NULL that is not allowed. */
SILT_CHECKED bool silt_levels_add(silt_levels *levels, const silt_column *column, size_t start,
                                  size_t count, silt_leaf_values *out);

/* Moves the levels to the start of a page. */
void silt_levels_end_page(silt_levels *levels, silt_buf *out);
