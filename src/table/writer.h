/* Writes change batches to a table and commits them.
 *
 * Nothing is visible before a commit; a commit is atomic and durable. Rows are sorted, encoded and
 * compacted on background threads. After any error a writer can only be freed. */
#pragma once

#include "base/meter.h"
#include "column/batch.h"
#include "table/scan.h"

/* The memory and threads that all writers of a job share. A group and its writers are used from
 * one thread, and the group outlives them. */
typedef struct silt_write_group silt_write_group;

#define SILT_DEFAULT_WRITE_MEMORY (192 * SILT_MIB)

SILT_FRESH silt_write_group *silt_write_group_new(size_t memory_bytes);
void silt_write_group_set_meter(silt_write_group *group, silt_meter *meter); /* for its commits */
void silt_write_group_free(silt_write_group *group);
SILT_DEFINE_AUTO(silt_write_group);

typedef struct silt_writer silt_writer;

/* Writes nothing yet. A table that Silt could damage is refused by name. The table outlives the
 * writer. */
SILT_CHECKED silt_status silt_writer_open(silt_table *table, silt_write_group *group,
                                          silt_writer **out, silt_error *err);

/* Discards what is not committed, with its files. */
void silt_writer_free(silt_writer *writer);
SILT_DEFINE_AUTO(silt_writer);

/* The batch has the columns of silt_table_schema, in order, each of the same storage and scale;
 * the writer shares them. The table's merge engine combines the rows of one key. Retractions carry
 * all NOT NULL columns too. Waits while the group's memory is full. */
SILT_CHECKED silt_status silt_writer_write(silt_writer *writer, const silt_batch *batch,
                                           silt_error *err);

/* Changes the schema at once. Rows written before keep their meaning and stay uncommitted. */
SILT_CHECKED silt_status silt_writer_alter(silt_writer *writer, const silt_alteration *alterations,
                                           size_t count, silt_error *err);

/* Forgets the rows that are not committed. */
void silt_writer_discard(silt_writer *writer);

/* Partitions are chosen by a batch whose columns are named like some of the partition columns, and
 * have their types: those that equal one of its rows, NULL equalling NULL. NULL chooses all. */

/* Before any rows: makes the next commit an OVERWRITE, which removes the chosen partitions or, with
 * `only_written`, those that get rows. The rows must lie in the chosen partitions. With no rows,
 * this truncates. With rows, it is SILT_ECONFLICT if another writer has changed those partitions
 * since this one was opened. Paimon's streaming readers skip an overwrite. */
SILT_CHECKED silt_status silt_writer_overwrite(silt_writer *writer, const silt_batch *partitions,
                                               bool only_written, silt_error *err);

/* Before any rows: they are derived from this scan, of silt_scan_open_for_update, so the next
 * commit is SILT_ECONFLICT if another writer has changed rows in the same buckets since. A table
 * without a key loses the scan's files in that commit, an OVERWRITE: write again the rows that are
 * to stay. */
SILT_CHECKED silt_status silt_writer_revise(silt_writer *writer, const silt_scan *scan,
                                            silt_error *err);

/* Has the next commit compact the chosen partitions: each bucket into one run, or without `fully`,
 * as far as is due. It does so in a 'write-only' table too. */
SILT_CHECKED silt_status silt_writer_request_compaction(silt_writer *writer,
                                                        const silt_batch *partitions, bool fully,
                                                        silt_error *err);

/* Whether a commit would do anything: store rows, an overwrite, a finished compaction or the
 * snapshot for a job's automatic tag, or begin an expiry that was put off. */
bool silt_writer_has_changes(silt_writer *writer);

typedef struct {
    /* The job's state, stored with the rows; only after silt_writer_claim. NULL keeps the last.
     * A state that differs from the last one makes a snapshot even without rows. */
    const char *state;
    /* The input ends here: wait for the compactions that are due, and commit them too. */
    bool finish_compaction;
} silt_commit_request;

/* Of two writers that overlap, the rows of the one that commits later win.
 * SILT_ECONFLICT: the table changed in a way that these rows do not fit, and nothing was committed.
 * SILT_EFENCED: a newer run has claimed the table. */
SILT_CHECKED silt_status silt_writer_commit(silt_writer *writer, silt_commit_request request,
                                            silt_error *err);

typedef struct {
    silt_writer *writer;
    silt_commit_request request;
    silt_status status; /* its outcome */
} silt_joint_commit;

/* Commits to different tables, several at a time. `err` is of the first in order that failed. */
SILT_CHECKED silt_status silt_write_group_commit(silt_write_group *group,
                                                 silt_joint_commit *commits, size_t count,
                                                 silt_error *err);

/* Exactly once. A job owns a table and keeps its state, an opaque UTF-8 text, in the table's
 * snapshots. It survives expiry and other writers' commits, and a rollback rolls it back. */

typedef struct {
    char *state;         /* NULL if no job has committed one */
    bool has_rows;       /* the latest snapshot has data files */
    int64_t snapshot_id; /* the latest; 0 if there is none */
} silt_ownership;

void silt_ownership_clear(silt_ownership *ownership);

/* Looks without writing, for checks that come before anything is written. */
SILT_CHECKED silt_status silt_table_ownership(silt_table *table, silt_ownership *out,
                                              silt_error *err);

/* Takes the table from any earlier run, by a commit with a higher epoch, and gives the state to
 * resume from. Call it before writing. */
SILT_CHECKED silt_status silt_writer_claim(silt_writer *writer, silt_ownership *out,
                                           silt_error *err);

/* The same for a SQL job, of which a table may have several: see write/claim.h for `slot`. */
SILT_CHECKED silt_status silt_writer_claim_slot(silt_writer *writer, const char *slot,
                                                silt_ownership *out, silt_error *err);

/* For a sync that goes on with a new writer after an error: takes up its claim of this epoch, with
 * the state that was committed. It takes nothing from a newer run, but fails with SILT_EFENCED. */
SILT_CHECKED silt_status silt_writer_reclaim(silt_writer *writer, int64_t epoch,
                                             silt_ownership *out, silt_error *err);
int64_t silt_writer_epoch(const silt_writer *writer); /* 0 without a claim */

/* For a job without a claim: small files are compacted, and periods tagged, as it goes. */
void silt_writer_keep_going(silt_writer *writer);

/* For a job with nothing to commit: SILT_EFENCED if a newer run has claimed the table. Cheap. */
SILT_CHECKED silt_status silt_writer_check_claim(silt_writer *writer, silt_error *err);

/* After any error, since a newer run removes files that the older needs: if one has claimed the
 * table, that becomes the error. */
bool silt_writer_blame_newer_run(silt_writer *writer, silt_error *err);

typedef struct {
    int64_t snapshot_id; /* 0 if there is none */
    int64_t schema_id;
} silt_loss;

/* For a sync: another writer's compaction that wrote with an outdated schema, and so lost values,
 * if claims, commits and checks have come across one since the last call. */
silt_loss silt_writer_take_loss(silt_writer *writer);

/* At a job's clean stop: ends its expiry, saves the committed state outside the snapshots, and lets
 * them expire. */
SILT_CHECKED silt_status silt_writer_release(silt_writer *writer, silt_error *err);
