/* A sink's parts: open.c checks and claims the table, inlet.c follows a stream through its phases,
 * rows.c writes, reshape.c alters the table, rewrite.c changes its stored rows, commit.c commits,
 * loss.c answers another writer's lossy compaction, action.c has what only Paimon's actions need,
 * and declared.c what only SQL's tables do. */
#pragma once

#include "base/tally.h"
#include "job/evolve.h"
#include "job/sink.h"
#include "table/draft.h"

struct silt_sink {
    const silt_sink_context *context;
    const silt_target *target;
    char *database, *table_name;
    char *name;             /* both */
    silt_table *table;      /* NULL until it exists */
    silt_writer *writer;    /* NULL until it is claimed */
    silt_table_state state; /* as committed, but for later positions */
    char *committed_state;
    SILT_VEC(silt_inlet *) inlets;
    SILT_VEC(silt_draft *) ended_drafts; /* whose saved files the committed state may still need */
    int64_t held_epoch;                  /* of the claim that it had before it was closed, or 0 */
    bool is_outdated;
    bool has_rows;
    bool must_commit;
    bool has_warned_of_shards;
    silt_loss loss; /* the last */
};

struct silt_inlet {
    silt_sink *sink;
    size_t stream;
    silt_stream_state *state;
    silt_projection projection;
    const silt_type *source_row, *declared_row; /* of the stream, and as it is projected */
    SILT_VEC(ssize_t)
    sources; /* for each field of the table or draft, its projected column or -1 */

    silt_draft *draft;   /* from a RESTART to the first checkpoint that shows the whole table */
    bool is_void;        /* it awaits a RESTART, and takes nothing until then */
    bool is_pending;     /* something has happened since its last checkpoint */
    bool has_loose_rows; /* in the sink's writer, past its last checkpoint */
    silt_stream_mark held_mark; /* from this checkpoint, if its draft waits for other shards' */
    silt_tally occurrences;
    bool has_occurrences;

    silt_stream_phase phase;
    char *reason;
    bool is_routine;
    int64_t copied_rows, row_estimate, copy_started_ms, saved_at_ms;
    int64_t copies, committed_copies;
};

void silt_inlet_free(silt_inlet *inlet);

/* Replaces the inlet's projection. */
SILT_CHECKED silt_status silt_inlet_project(silt_inlet *inlet, const silt_stream *stream,
                                            silt_error *err);

/* The stream's rows in the table. It cannot tell them from others' if that is SILT_NO_ROWS. */
silt_scope silt_inlet_scope(const silt_inlet *inlet);

/* At a checkpoint: publishes the drafts that have waited for each other, if all are ready. */
SILT_CHECKED silt_status silt_sink_publish_jointly(silt_sink *sink, silt_error *err);

/* Has the source read the table again. The reason is static. */
void silt_inlet_give_up(silt_inlet *inlet, const char *reason, bool is_approved);
void silt_inlet_end_draft(silt_inlet *inlet);
void silt_inlet_match_columns(silt_inlet *inlet);

/* Fits the table to the inlet's projection. With `restarts`, also opens the draft. */
SILT_CHECKED silt_status silt_inlet_reshape(silt_inlet *inlet, bool restarts, silt_error *err);
SILT_CHECKED silt_status silt_inlet_write(silt_inlet *inlet, const silt_event *event,
                                          silt_error *err);

/* Tags the latest snapshot, before something in it is destroyed. */
SILT_CHECKED silt_status silt_sink_tag(silt_sink *sink, silt_error *err);
SILT_CHECKED silt_status silt_sink_alter(silt_sink *sink, const silt_evolution *plan,
                                         silt_error *err);
SILT_CHECKED silt_status silt_sink_commit(silt_sink *sink, silt_error *err);
SILT_CHECKED silt_status silt_sink_apply(silt_sink *sink, silt_draft *draft, silt_scope scope,
                                         silt_error *err);

/* If another writer's compaction has lost values, commits that the table has to be read again. */
SILT_CHECKED silt_status silt_sink_repair_loss(silt_sink *sink, silt_error *err);
int64_t silt_sink_hash_columns(const silt_sink *sink);

/* Calls `take` with the committed rows in scope. With a `column`, batches have only that one. */
typedef silt_status silt_rows_fn(void *context, const silt_batch *rows, silt_error *err);
SILT_CHECKED silt_status silt_sink_read(silt_sink *sink, silt_scope scope, const char *column,
                                        silt_rows_fn *take, void *context, silt_error *err);

/* After a change of columns: gives the stream's stored rows the values that they have now, if
 * they lack them. `before` is the table's row as it was. */
SILT_CHECKED silt_status silt_inlet_rewrite(silt_inlet *inlet, const silt_type *before,
                                            silt_error *err);

/* Gives the table another key, from its own rows. */
SILT_CHECKED silt_status silt_sink_rekey(silt_sink *sink, const silt_schema *definition,
                                         silt_error *err);

/* As a column of the table. */
SILT_CHECKED silt_status silt_sink_fit(const silt_column *column, const silt_type *type,
                                       silt_column **out, silt_error *err);

/* For a stream that has just been attached to a table that is no mirror. */
SILT_CHECKED silt_status silt_inlet_check_action(const silt_inlet *inlet, const silt_stream *stream,
                                                 silt_error *err);
const silt_type *silt_sink_united_row(const silt_sink *sink); /* of all its streams */

/* The stream's rows among those of other shards, if one column of metadata in the key tells. */
silt_scope silt_inlet_shard_scope(const silt_inlet *inlet);

/* The stream with the names and types that were declared. The result borrows from it, but for its
 * key and fills, which silt_declared_stream_clear frees. */
typedef silt_stream silt_declared_stream;
void silt_declared_stream_clear(silt_declared_stream *stream);
SILT_CHECKED silt_status silt_inlet_declare(silt_inlet *inlet, const silt_stream *stream,
                                            silt_declared_stream *out, silt_error *err);
SILT_CHECKED silt_status silt_inlet_convert(const silt_inlet *inlet, const silt_batch *rows,
                                            silt_batch **out, silt_error *err);

/* Nothing tells one shard's rows from another's in a declared table. So if one has to be read
 * again they all are, and their drafts replace the table together. */
bool silt_inlet_rereads_jointly(const silt_inlet *inlet);

/* What a table without a key takes of these changes. */
SILT_FRESH silt_batch *silt_sink_appended_rows(const silt_batch *changes);
