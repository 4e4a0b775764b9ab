/* Writes one stream to its table.
 *
 * Invariant: every commit holds the rows up to a checkpoint together with that checkpoint. A
 * table's schema changes outside of commits, though. If its columns are not those of the last
 * commit, the job was killed in between or someone else altered it, and it is read again. */
#pragma once

#include "job/state.h"
#include "job/target.h"
#include "source/source.h"
#include "table/writer.h"

typedef struct silt_sink silt_sink;

/* Makes every check that it can, and writes nothing. `target` and `job` outlive the sink. */
SILT_CHECKED silt_status silt_sink_open(const silt_target *target, const char *job,
                                        const silt_stream *stream, silt_sink **out,
                                        silt_error *err);
void silt_sink_free(silt_sink *sink);
SILT_DEFINE_AUTO(silt_sink);

/* Creates the table if need be, and takes it from any earlier run. */
SILT_CHECKED silt_status silt_sink_claim(silt_sink *sink, const silt_stream *stream,
                                         silt_write_group *group, silt_error *err);

const char *silt_sink_name(const silt_sink *sink);

/* As of the last open, claim or commit. */
const silt_table_state *silt_sink_state(const silt_sink *sink);
bool silt_sink_can_resume(const silt_sink *sink);

bool silt_sink_needs_before_images(const silt_sink *sink, const silt_stream *stream);

/* For a SHAPE event, or a RESTART. */
SILT_CHECKED silt_status silt_sink_reshape(silt_sink *sink, const silt_stream *stream,
                                           bool restarts, silt_error *err);
SILT_CHECKED silt_status silt_sink_write(silt_sink *sink, const silt_batch *rows, silt_error *err);

/* Commits, unless only the position is new: then `out_committed` is false. */
SILT_CHECKED silt_status silt_sink_checkpoint(silt_sink *sink, json_t *position, json_t *detail,
                                              bool *out_committed, silt_error *err);

/* Between checkpoints: notices a newer run, and commits a compaction that has finished. */
SILT_CHECKED silt_status silt_sink_tend(silt_sink *sink, silt_error *err);

/* At a clean end. Rows past the last checkpoint are left out. */
SILT_CHECKED silt_status silt_sink_finish(silt_sink *sink, bool finish_compaction, silt_error *err);
