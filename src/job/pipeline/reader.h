/* A pipeline's changes as a stream to pull. The pipeline runs on a thread of its own and waits
 * while the reader has no use for rows, so one change that causes millions takes no more memory. A
 * supply is acknowledged only once the reader has come back for what follows. */
#pragma once

#include <stdatomic.h>

#include "job/pipeline/pipeline.h"

/* Takes the pipeline, whose one branch is to end in `outlet`. Once `is_cancelled` is set, pulling
 * fails with SILT_ECANCELLED. */
SILT_FRESH silt_iter *silt_pipeline_reader_new(silt_pipeline *pipeline, const silt_type *schema,
                                               const atomic_bool *is_cancelled,
                                               silt_outlet **outlet);

/* For a pipeline that has been started. `release` is called last of all. */
void silt_pipeline_reader_run(silt_iter *reader, void (*release)(void *context), void *context);
