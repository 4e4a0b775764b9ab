/* The writer's parts: writer.c takes rows in, group.c shares memory, schedule.c has buckets
 * compacted, overwrite.c takes rows away, rebase.c follows other writers, publish.c commits, and
 * upkeep.c and retention.c tidy after that. */
#pragma once

#include "base/random.h"
#include "table/write/assigner.h"
#include "table/write/bucket.h"
#include "table/write/claim.h"
#include "table/write/partition_set.h"
#include "table/writer.h"

struct silt_write_group {
    size_t memory;                    /* for rows that are arriving and those being flushed */
    silt_pool *flushes, *compactions; /* apart, so that a commit never queues behind a compaction */
    silt_pool *expiries;
    silt_meter *meter; /* or NULL */
    SILT_VEC(silt_writer *) writers;
    bool is_committing; /* on several threads, so no writer may touch another */
};

typedef struct {
    silt_slice bytes;
    silt_map buckets;                /* from the number's bytes to silt_bucket */
    SILT_VEC(silt_bucket *) nearest; /* the same for low numbers, or NULL */
    silt_assigner *assigner;         /* loaded when needed */
    int64_t used_at;                 /* by the writer's count of commits */
} silt_partition;

struct silt_writer {
    silt_table *table;
    silt_write_group *group;
    const silt_layout *layout;
    silt_shape shape;
    silt_version version;
    silt_map rescaled;   /* partitions whose files have another number of buckets */
    silt_map partitions; /* from serialized values to silt_partition */
    SILT_VEC(silt_bucket *) buckets;
    silt_buffer filling, flushing;
    bool has_rows;

    /* What the next commit does with the rows that are there. */
    enum { SILT_ADDING, SILT_OVERWRITING, SILT_REVISING, SILT_DRAFTING } mode;
    silt_partition_set overwritten;
    bool overwrites_only_written;
    int64_t seen_snapshot; /* when overwriting or revising: later rows would be lost */

    char user[SILT_UUID_SIZE];
    int64_t commits;
    silt_index unpublished_index; /* written and never committed */
    silt_claim claim;             /* as committed */
    bool keeps_going;             /* it is a job's, not a batch's */
    silt_notice *notice;          /* while it may have files that are not committed */
    int64_t saved_snapshot, saved_at_ms;
    silt_loss loss;
    int64_t inspected_snapshot; /* for a loss */
    int64_t tag_due_ms; /* when a period ends that a job must tag, rows or not; 0 is never */
    int64_t partitions_checked_ms; /* for expiry; by the wall clock, from the writer's start */
    struct {
        silt_task *task;  /* or NULL */
        int64_t snapshot; /* the latest when it began */
        int64_t next_ms;
        bool is_owed; /* there has been a commit since */
    } expiry;
};

/* Without a version. */
SILT_CHECKED silt_status silt_writer_new(silt_table *table, silt_write_group *group,
                                         silt_writer **out, silt_error *err);

/* Follows the table handle's schema. No rows may be buffered. */
SILT_CHECKED silt_status silt_writer_adopt_layout(silt_writer *writer, silt_error *err);

/* With its assigner, if buckets are dynamic. `out` is NULL, or holds the partition entered last. */
SILT_CHECKED silt_status silt_writer_enter_partition(silt_writer *writer, silt_slice bytes,
                                                     silt_partition **out, silt_error *err);
SILT_CHECKED silt_status silt_writer_bucket(silt_writer *writer, silt_slice partition,
                                            int32_t number, silt_bucket **out, silt_error *err);

/* Buffers rows that need no checks. Columns beyond the table's are ignored. */
SILT_CHECKED silt_status silt_writer_take(silt_writer *writer, const silt_batch *batch,
                                          silt_error *err);

/* Brings every row into a finished file. */
SILT_CHECKED silt_status silt_writer_flush(silt_writer *writer, silt_error *err);

/* Waits for the last flush and starts the next. */
SILT_CHECKED silt_status silt_writer_start_flush(silt_writer *writer, silt_flush_end end,
                                                 silt_error *err);
SILT_CHECKED silt_status silt_writer_end_flush(silt_writer *writer, silt_error *err);

void silt_writer_tell_files(const silt_writer *writer); /* to the meter */

/* Forgets every bucket, with whatever of it is not committed. */
void silt_writer_drop_buckets(silt_writer *writer);

/* After a commit: forgets the buckets of partitions that have long been left alone. */
void silt_writer_shed_partitions(silt_writer *writer);

/* A bucket's files in the writer's version, with their deletion vectors. */
SILT_CHECKED silt_status silt_writer_files(const silt_writer *writer, silt_slice partition,
                                           int32_t bucket, silt_files *out, silt_error *err);

/* Takes in the compactions that have finished, and starts those that are due. */
SILT_CHECKED silt_status silt_writer_compact(silt_writer *writer, silt_error *err);

/* Adds what the table's options demand of a commit to what was requested. */
SILT_CHECKED silt_status silt_writer_demand_compactions(silt_writer *writer, bool input_ends,
                                                        silt_error *err);

/* Waits until every bucket's demand is met. */
SILT_CHECKED silt_status silt_writer_meet_demands(silt_writer *writer, silt_error *err);

/* Loads the buckets that an earlier run left between its rows and their compaction. */
SILT_CHECKED silt_status silt_writer_adopt_backlog(silt_writer *writer, silt_error *err);

/* Checks that a commit loses no other writer's rows, and adds what it overwrites. */
SILT_CHECKED silt_status silt_writer_prepare_removals(silt_writer *writer, silt_commit *commit,
                                                      silt_error *err);

/* Checks a newly loaded version for what Silt cannot write next to. */
SILT_CHECKED silt_status silt_writer_inspect(silt_writer *writer, silt_error *err);

/* Flushes whatever must go after `writer` has taken in more rows. */
SILT_CHECKED silt_status silt_write_group_balance(silt_writer *writer, silt_error *err);

/* Waits a little after a lost race, or fails once `tries` are too many. */
SILT_CHECKED silt_status silt_writer_back_off(const silt_writer *writer, int64_t tries,
                                              silt_error *err);

/* One try at a commit without rows. If it wins the race, the writer has that claim. */
SILT_CHECKED silt_status silt_writer_try_claim(silt_writer *writer, int64_t epoch,
                                               const char *state, silt_error *err);

/* Moves on to the latest snapshot. No rows may be buffered, and none are afterwards. */
SILT_CHECKED silt_status silt_writer_catch_up(silt_writer *writer, silt_error *err);
SILT_CHECKED silt_status silt_writer_verify_claim(const silt_writer *writer,
                                                  const silt_snapshot *latest, silt_error *err);

/* In the snapshots from `after`, exclusive, to `latest`. */
SILT_CHECKED silt_status silt_writer_look_for_loss(silt_writer *writer, int64_t after,
                                                   const silt_snapshot *latest, silt_error *err);

/* Fails with "another writer has WHAT TABLE". */
SILT_CHECKED silt_status silt_writer_conflict(const silt_writer *writer, const char *what,
                                              silt_error *err);

/* With `pin`, also keeps the snapshots from here on from expiring. */
SILT_CHECKED silt_status silt_writer_save_claim(silt_writer *writer, bool pin, silt_error *err);

/* Does so if the last time was long ago, or the pin would keep snapshots before `needed_from`. */
SILT_CHECKED silt_status silt_writer_keep_up_claim(silt_writer *writer, int64_t needed_from,
                                                   silt_error *err);

bool silt_writer_owes_tag(const silt_writer *writer);

/* After a commit, when nothing is buffered or uncommitted. */
SILT_CHECKED silt_status silt_writer_keep_up(silt_writer *writer, bool input_ends, silt_error *err);

/* Expires what the retention lets go. Unless `at_once`, a job does that in the background, and may
 * put it off until silt_writer_expiry_is_due. */
SILT_CHECKED silt_status silt_writer_expire(silt_writer *writer, const silt_version *latest,
                                            bool at_once, silt_error *err);
bool silt_writer_expiry_is_due(const silt_writer *writer);
void silt_writer_await_expiry(silt_writer *writer);

/* A failure of upkeep leaves the commit as it is, so it is only logged. */
void silt_writer_warn_unless_done(const silt_writer *writer, const char *chore, silt_status status,
                                  const silt_error *err);
