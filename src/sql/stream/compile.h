/* Turns plans that were bound in streaming mode into a branch of a pipeline. */
#pragma once

#include "job/pipeline/pipeline.h"
#include "sql/plan/plan.h"

/* A query, and which column of the target each of its columns is. */
typedef struct {
    silt_plan *plan; /* outlives the pipeline */
    const silt_places *places;
    const silt_batch *others; /* one row: the values of the other columns. It outlives it too. */
} silt_stream_query;

typedef struct {
    const char *name; /* NULL for a query's reader */
    const silt_type *row;
    silt_outlet *outlet; /* which is taken, even on failure; NULL to describe only */
    bool takes_retractions;
    bool shows_changes; /* as they are stored, to someone who reads them */
    bool combines;      /* aggregates may hold changes back until a checkpoint */

    /* If it keeps the last row written for each of these keys. */
    bool keeps_last, always_materializes;
    const silt_places *key;
} silt_stream_target;

/* Several queries make a UNION ALL. SILT_EUNSUPPORTED names what has no streaming form. Errors have
 * their position in the script, by default `at`. */
SILT_CHECKED silt_status silt_stream_compile(silt_pipeline *pipeline,
                                             const silt_stream_query *queries, size_t count,
                                             silt_stream_target target, silt_slice script,
                                             size_t at, silt_error *err);
