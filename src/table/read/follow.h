/* Plans the reads of a stream: one snapshot whole, and then what each later one changes. All add to
 * `out` splits that are to be read in order, with their kinds of change. */
#pragma once

#include "table/meta/snapshot.h"
#include "table/read/split.h"

/* The rows that a stream has given once it has passed the snapshot. A computed changelog tells of
 * rows only when they are compacted, so until then they are left out. */
SILT_CHECKED silt_status silt_follow_whole(const silt_layout *layout, const silt_snapshot *snapshot,
                                           silt_splits *out, silt_error *err);

/* The changes between those rows of two snapshots of a key table. */
SILT_CHECKED silt_status silt_follow_difference(const silt_layout *layout,
                                                const silt_snapshot *before,
                                                const silt_snapshot *after, silt_splits *out,
                                                silt_error *err);

/* The rows of the files that a list adds, as they are stored. */
SILT_CHECKED silt_status silt_follow_stored(const silt_layout *layout, silt_list_ref list,
                                            silt_splits *out, silt_error *err);

/* For each key that an APPEND has changed, its row as of that snapshot, or a retraction. */
SILT_CHECKED silt_status silt_follow_upserts(const silt_layout *layout,
                                             const silt_snapshot *snapshot, silt_splits *out,
                                             silt_error *err);
