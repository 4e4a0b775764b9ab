/* A sink writes one table, and has an inlet for each stream that goes into it.
 *
 * Invariant: every commit holds each stream's rows up to a checkpoint together with that
 * checkpoint, or else says that the stream has to be read again. A table's schema changes outside
 * of commits, though. If its columns are not those of the last commit, the job was killed in
 * between or someone else altered it, and it is read again. */
#pragma once

#include "job/projection.h"
#include "job/report.h"
#include "source/feed.h"
#include "table/writer.h"

typedef struct silt_sink silt_sink;
typedef struct silt_inlet silt_inlet;

/* What these point to outlives the sinks. */
typedef struct {
    const silt_target *target;
    const char *job;
    silt_write_group *group;
    silt_meter *meter;     /* or NULL */
    silt_feed *feed;       /* of the current run of the source */
    int64_t save_every_ms; /* how often a copy is saved */
} silt_sink_context;

/* Neither opening a sink nor attaching a stream writes anything. They make every check they can. */
SILT_CHECKED silt_status silt_sink_open(const silt_sink_context *context, const char *database,
                                        const char *table, silt_sink **out, silt_error *err);
void silt_sink_free(silt_sink *sink);
SILT_DEFINE_AUTO(silt_sink);

/* Fails if the stream's table exists and its types or key do not fit, or if it lacks a column and
 * no sync has written it yet. */
SILT_CHECKED silt_status silt_sink_check_compatible(const silt_target *target,
                                                    const silt_stream *stream, silt_error *err);

/* The inlet is the sink's. */
SILT_CHECKED silt_status silt_sink_attach(silt_sink *sink, size_t stream, const silt_stream *shape,
                                          silt_inlet **out, silt_error *err);

/* Creates the table, unless it exists. */
SILT_CHECKED silt_status silt_sink_create(silt_sink *sink, silt_error *err);

/* Creates the table if need be, and takes it from any earlier run. Again, it does nothing. */
SILT_CHECKED silt_status silt_sink_claim(silt_sink *sink, silt_error *err);

/* Goes back to the last commit, with no inlets. */
SILT_CHECKED silt_status silt_sink_reset(silt_sink *sink, silt_error *err);

/* After any error: forgets all but its claim. Once it is reopened, silt_sink_claim takes that up
 * again with what is stored, unless a newer run has come. */
void silt_sink_close(silt_sink *sink);
SILT_CHECKED silt_status silt_sink_reopen(silt_sink *sink, silt_error *err);
bool silt_sink_was_claimed(const silt_sink *sink); /* before it was closed */

/* These tell the cause of an error. The second makes that the error. */
bool silt_sink_is_outdated(const silt_sink *sink); /* another writer has changed its columns */
bool silt_sink_blame_newer_run(silt_sink *sink, silt_error *err);

const char *silt_sink_name(const silt_sink *sink);
const silt_table_state *silt_sink_state(const silt_sink *sink);
bool silt_sink_is_claimed(const silt_sink *sink);

#define SILT_TRY_ON(sink, call, err)                                                               \
    SILT_TRY_CTX((call), (err), "cannot write the lake's %s", silt_sink_name(sink))

typedef SILT_VEC(silt_sink *) silt_sinks;

/* After the marks of a checkpoint: each commits, unless only positions are new. */
SILT_CHECKED silt_status silt_sinks_checkpoint(const silt_sinks *sinks, silt_error *err);

/* Between checkpoints: notices a newer run, and commits compactions that have finished. Each round
 * looks for that run in a few tables only, so that idle tables cost next to nothing. */
SILT_CHECKED silt_status silt_sinks_tend(const silt_sinks *sinks, size_t round, silt_error *err);

/* For a table whose source has ended: says whether it has asked too late for a re-read,
 * and if so commits that, for another run of the source to do. */
SILT_CHECKED silt_status silt_sink_defer_rereads(silt_sink *sink, bool *out_has_any,
                                                 silt_error *err);

/* Of a mirror that merges: commits the deletion of the rows of a stream that is gone. */
SILT_CHECKED silt_status silt_sink_remove_rows(silt_sink *sink, const char *stream,
                                               silt_error *err);

/* At a clean end. Rows past the last checkpoint are left out. */
SILT_CHECKED silt_status silt_sink_finish(silt_sink *sink, bool finish_compaction, silt_error *err);

/* Adds each of its streams, those that this run lacks too. */
void silt_sink_report(const silt_sink *sink, silt_report *report);

void silt_sink_tell_progress(const silt_sink *sink); /* to the meter */

silt_sink *silt_inlet_sink(const silt_inlet *inlet);
const silt_stream_state *silt_inlet_state(const silt_inlet *inlet);
const silt_projection *silt_inlet_projection(const silt_inlet *inlet);
silt_stream_report silt_inlet_report(const silt_inlet *inlet);
int64_t silt_inlet_copy_ms(const silt_inlet *inlet); /* since this run began to copy it */
bool silt_inlet_needs_before_images(const silt_inlet *inlet);
bool silt_inlet_appends(const silt_inlet *inlet);    /* its table has no key */
bool silt_inlet_keeps_rows(const silt_inlet *inlet); /* a copy of it only adds and updates */

/* How many copies of it have begun, and how many of those had begun at the last commit. */
int64_t silt_inlet_copies(const silt_inlet *inlet, bool committed);

/* After the claim. Gives the mark to resume from, or NULL. `report` is that of the state's job. */
SILT_CHECKED silt_status silt_inlet_resume(silt_inlet *inlet, const silt_report *report,
                                           const silt_stream_mark **out, silt_error *err);

/* After that: has its table read again, if the lake has a copy. */
void silt_inlet_start_anew(silt_inlet *inlet);

/* For any event of its stream. */
SILT_CHECKED silt_status silt_inlet_take(silt_inlet *inlet, const silt_event *event,
                                         silt_error *err);
SILT_CHECKED silt_status silt_inlet_mark(silt_inlet *inlet, const silt_event *checkpoint,
                                         const silt_stream_mark *mark, silt_error *err);
