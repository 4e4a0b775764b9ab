/* Maintains a table's history: tags, consumers, rollback, expiry and orphan files. All of it is
 * safe next to running writers, and a crash leaves every snapshot and tag that exists whole.
 *
 * Times are milliseconds since the epoch. Durations and times that are not given are SILT_UNSET. */
#pragma once

#include "table/meta/snapshot.h"

/* Finding a snapshot. One that is not there is SILT_ENOTFOUND. */

/* 0 is the latest. A tag stands in for a snapshot that has expired. */
SILT_CHECKED silt_status silt_history_snapshot(silt_table *table, int64_t id, silt_snapshot *out,
                                               silt_error *err);
SILT_CHECKED silt_status silt_history_tag(silt_table *table, const char *name, silt_snapshot *out,
                                          silt_error *err);

/* The first that was committed at or after the time, counting tags. */
SILT_CHECKED silt_status silt_history_first_since(silt_table *table, int64_t time_ms,
                                                  silt_snapshot *out, silt_error *err);

/* The last that was committed at or before the time. */
SILT_CHECKED silt_status silt_history_last_until(silt_table *table, int64_t time_ms,
                                                 silt_snapshot *out, silt_error *err);

/* Tags */

/* SILT_EEXISTS if the name is taken, and SILT_ECONFLICT if the snapshot has gone meanwhile. */
SILT_CHECKED silt_status silt_history_create_tag(silt_table *table, const char *name,
                                                 const silt_snapshot *snapshot,
                                                 int64_t retention_ms, silt_error *err);

/* Also removes the files that only these tags needed. A name that is no tag's gets a warning. */
SILT_CHECKED silt_status silt_history_delete_tags(silt_table *table, const silt_strings *names,
                                                  silt_error *err);

/* Deletes the tags whose retention is over, and any made before `older_than_ms`. */
SILT_CHECKED silt_status silt_history_expire_tags(silt_table *table, int64_t older_than_ms,
                                                  silt_strings *expired, silt_error *err);

/* Consumers */

SILT_CHECKED silt_status silt_history_move_consumer(silt_table *table, const char *name,
                                                    int64_t next_snapshot, silt_error *err);
SILT_CHECKED silt_status silt_history_delete_consumer(silt_table *table, const char *name,
                                                      silt_error *err);

/* Rollback */

/* Removes the later snapshots and tags, with their files, and takes a job's state back too. If it
 * is cut short, the table is at a snapshot in between, and it can be run again. */
SILT_CHECKED silt_status silt_history_roll_back(silt_table *table, const silt_snapshot *target,
                                                int64_t *previous_id, silt_error *err);

/* Expiry */

typedef struct {
    int64_t min_count, max_count;
    int64_t before_ms; /* a snapshot is old once its successor was committed before this */
    int64_t limit;     /* of snapshots in one go */
} silt_retention;

silt_retention silt_retention_of(silt_table *table); /* by its options */

/* Spares what a consumer has yet to read, and the files of tags and branches. */
SILT_CHECKED silt_status silt_history_expire_snapshots(silt_table *table, silt_retention retention,
                                                       int64_t *count, silt_error *err);

/* Drops partitions by the table's options, and names each as "dt=2024-02-29, hour=12". */
SILT_CHECKED silt_status silt_history_expire_partitions(silt_table *table, silt_strings *expired,
                                                        silt_error *err);

/* The values of the partitions that have files, but none that is newer than `idle_ms`. */
SILT_CHECKED silt_status silt_history_partitions(silt_table *table, int64_t idle_ms,
                                                 silt_batch **out, silt_error *err);

/* Orphans */

typedef struct {
    int64_t files, bytes;
} silt_orphan_count;

/* Removes the files, last changed before `older_than_ms`, that nothing refers to, and adds them to
 * `count`. It spares what running Silt writers have given notice of, and removes none unless it can
 * read all metadata. */
SILT_CHECKED silt_status silt_history_remove_orphans(silt_table *table, int64_t older_than_ms,
                                                     bool dry_run, silt_orphan_count *count,
                                                     silt_error *err);
