/* One bucket as a writer sees it: its merge tree, with the flush and the compaction under way.
 * Only the writer's thread touches this; tasks work on their own structures. */
#pragma once

#include "base/thread.h"
#include "table/write/commit.h"
#include "table/write/compaction.h"
#include "table/write/flush.h"

typedef enum {
    SILT_NO_DEMAND,
    SILT_COMPACT_WHAT_IS_DUE,
    SILT_COMPACT_FULLY
} silt_compaction_demand;

typedef struct {
    silt_slice partition;
    int32_t number;
    int64_t next_sequence;

    silt_files committed; /* in the writer's version */
    silt_files added;     /* the new rows, for the next APPEND */
    silt_files live;      /* both, after the compactions that have finished */
    silt_files owned;     /* written and never committed, so ours to remove */
    silt_files removed;   /* those of `committed` that the next OVERWRITE takes away */
    silt_files input_log,
        computed_log;  /* changelog, ours too: of `added`, and of the compactions */
    bool is_compacted; /* `live` holds the result of a compaction that is not committed */
    bool is_replacing; /* `live` holds the bucket's next contents instead, and nothing is added */
    enum { SILT_NONE_MISSING, SILT_MISSING_UNTIL_COMMIT, SILT_MISSING_FOR_GOOD } missing_file;

    silt_compaction_demand demand; /* until the end of the next commit */
    silt_lookups lookups;
    silt_sort_entries buffered;
    silt_flush flush;
    silt_task *flush_task;
    silt_compaction *compaction;
    silt_task *compaction_task;
} silt_bucket;

/* The partition's bytes must outlive the bucket. */
SILT_FRESH silt_bucket *silt_bucket_new(silt_slice partition, int32_t number,
                                        const silt_files *committed);
void silt_bucket_free(silt_bucket *bucket, const silt_layout *layout);

/* Hands the buffered rows to a task. `buffer` and `shape` must stay until the flush has ended. */
void silt_bucket_start_flush(silt_bucket *bucket, const silt_shape *shape,
                             const silt_buffer *buffer, silt_flush_end end, silt_pool *pool);
SILT_CHECKED silt_status silt_bucket_end_flush(silt_bucket *bucket, silt_error *err);

/* Takes in a compaction that has finished, and starts the next. Unless it `waits` for all that are
 * due, it waits only while there are too many runs. */
SILT_CHECKED silt_status silt_bucket_compact(silt_bucket *bucket, const silt_layout *layout,
                                             bool fully, bool waits, silt_pool *pool,
                                             silt_error *err);
void silt_bucket_cancel_compaction(silt_bucket *bucket);
void silt_bucket_forget_compactions(silt_bucket *bucket, const silt_layout *layout);

/* Makes the contents of a bucket that `is_replacing`, and is at rest, the new rows of another. */
void silt_bucket_hand_over(silt_bucket *from, silt_bucket *to);

/* Moves on to what other writers have committed. No rows may be buffered. New files whose rows
 * would not come after theirs, or may belong in another bucket now, go to `displaced`, oldest
 * first, for the caller to write again and remove. */
void silt_bucket_rebase(silt_bucket *bucket, const silt_layout *layout, const silt_files *committed,
                        bool keys_may_move, silt_files *displaced);

/* Whether the files in `removed` are still committed as they were. */
bool silt_bucket_has_removed_files(const silt_bucket *bucket);

/* Adds the bucket's part of a commit, and takes note of its success. A new file of deletion vectors
 * goes to `vectors`. */
SILT_CHECKED silt_status silt_bucket_prepare(const silt_bucket *bucket, const silt_layout *layout,
                                             silt_commit *commit, silt_index *vectors,
                                             silt_error *err);
void silt_bucket_committed(silt_bucket *bucket, silt_commit_kind kind);

/* After a commit whose outcome is unknown: a snapshot may name its files, so none is removed. */
void silt_bucket_disown(silt_bucket *bucket);
