/* Merging, in two steps that never copy a value twice. First the keys alone decide which rows are
 * versions of one another; then the table's merge engine gathers each column of the result. */
#pragma once

#include "column/key.h"
#include "table/read/rows.h"

/* Rows of several batches, grouped by key in key order. */
typedef struct {
    const silt_batch *const *batches;
    const int32_t *levels; /* where each batch comes from; NULL if all are new */
    size_t batch_count;
    silt_row_ref *rows;
    const uint32_t *ends; /* group g is the rows from ends[g - 1], or 0, up to ends[g] */
    size_t count;
    bool are_complete; /* older versions have been looked up, and are among them */
} silt_groups;

static inline size_t silt_group_start(const silt_groups *groups, size_t group) {
    return group ? groups->ends[group - 1] : 0;
}

static inline silt_change silt_groups_change(const silt_groups *groups, silt_row_ref at) {
    return silt_batch_change(groups->batches[at.source], at.row);
}

static inline int64_t silt_groups_sequence(const silt_groups *groups, silt_row_ref at) {
    return silt_sequences(groups->batches[at.source])[at.row];
}

/* Of a group's rows above level 0, the newest; or NULL. */
const silt_row_ref *silt_group_compacted_row(const silt_groups *groups, size_t group);

typedef struct silt_merger silt_merger;

/* The shape must be one for merging, and outlive the merger. */
SILT_FRESH silt_merger *silt_merger_new(const silt_shape *shape);
void silt_merger_free(silt_merger *merger);
SILT_DEFINE_AUTO(silt_merger);

/* Takes a stream whose keys ascend and do not repeat. */
void silt_merger_add(silt_merger *merger, silt_iter *run, int32_t level);
void silt_merger_add_files(silt_merger *merger, const silt_files *files);

/* Lends the next groups until the next call; there are none at the end. */
SILT_CHECKED silt_status silt_merger_next(silt_merger *merger, silt_groups *out, silt_error *err);

typedef enum {
    SILT_KEEP_RETRACTIONS, /* older versions may lie elsewhere */
    SILT_DROP_RETRACTIONS,
    SILT_VISIBLE_ROWS, /* no retractions, no kinds of change, and only the columns asked for */
} silt_merge_goal;

/* One row for each group, or none if it is dropped. */
SILT_CHECKED silt_status silt_combine(const silt_shape *shape, const silt_groups *groups,
                                      silt_merge_goal goal, silt_batch **out, silt_error *err);

/* Both steps, over the files of one bucket. */
SILT_FRESH silt_iter *silt_merge_files(const silt_shape *shape, const silt_files *files,
                                       silt_merge_goal goal);
