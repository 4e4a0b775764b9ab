/* A stream as its table is to have it: without the excluded columns, and with computed ones,
 * metadata and Silt's own. */
#pragma once

#include "job/target.h"

/* A computed column, or without a formula, one of metadata. */
typedef struct {
    silt_computation computation;
    ssize_t input; /* an earlier column of the projection, or -1 */
    silt_metadata_kind metadata;
    const char *value; /* of a name */
} silt_added_column;

typedef struct {
    silt_stream shape;    /* without names; its key is the one that a new table gets */
    silt_strings own_key; /* what tells the stream's rows apart; each is in that key, by default */
    silt_strings source_key; /* `own_key` by the source's names: see silt_projection_adopt_key */
    silt_strings partition_keys;
    silt_strings excluded; /* the columns that were left out */
    bool is_keyless;       /* it has SILT_ROW_COLUMN, which is left for the caller to fill */
    SILT_VEC(size_t) kept; /* of the stream's columns; the added ones follow */
    SILT_VEC(silt_added_column) added;
    silt_strings formulas;                  /* those that it computes, as text */
    SILT_VEC(const silt_formula *) omitted; /* those whose input it lacks */
    /* The keys that were asked for, if they apply to it. */
    silt_strings asked_key, asked_partition_keys;
    silt_arena arena;
    char *source; /* the value of SILT_SOURCE_COLUMN, or NULL */
} silt_projection;

/* A column stays excluded when it is renamed: `excluded` are those of the stream's last shape.
 * `partition_keys` are the table's, or NULL if there is no table yet. */
SILT_CHECKED silt_status silt_projection_make(const silt_target *target, const silt_stream *stream,
                                              const silt_strings *excluded,
                                              const silt_strings *partition_keys,
                                              silt_projection *out, silt_error *err);
void silt_projection_clear(silt_projection *projection);

/* Merged shards rename a key column one by one, and the table can have only one name for it. So a
 * key column that the table lacks takes the name of the table's in its place, if that is free. */
void silt_projection_adopt_key(silt_projection *projection, const silt_schema *schema);
void silt_projection_rename_key(silt_projection *projection, size_t part, const char *name);

/* `times` are those of silt_event. */
SILT_CHECKED silt_status silt_projection_apply(const silt_projection *projection,
                                               const silt_batch *rows, const silt_column *times,
                                               silt_batch **out, silt_error *err);

/* What makes the column with this name, or NULL if the source does. */
const silt_added_column *silt_projection_find_added(const silt_projection *projection,
                                                    const char *name);

/* The first of these columns that tells when a row changed, or NULL. With one in its key, a change
 * cannot find the row that it replaces. */
const char *silt_projection_find_clock(const silt_projection *projection,
                                       const silt_strings *names);
