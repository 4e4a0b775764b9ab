/* What one snapshot adds to a stream, in the columns that the stream began with. */
#pragma once

#include "base/map.h"
#include "source/supply.h"
#include "table/meta/snapshot.h"
#include "table/read/split.h"

/* What holds for a whole stream. */
typedef struct {
    const silt_layout *layout; /* at its start */
    silt_change_mode mode;
    bool is_audit_log; /* rows come as they are stored, retractions too */
    bool reads_changelog;
    silt_columns columns; /* of `layout` */
    silt_map dropped;     /* the names of the columns that were warned of */
} silt_stream_shape;

typedef struct {
    silt_snapshot snapshot; /* zero between snapshots */
    bool is_whole;          /* all of its rows, not its changes */
    const silt_layout *layout;
    silt_columns stored; /* those of the stream's columns that `layout` has */
    silt_splits splits;
    size_t next_split;
    silt_iter *rows;
} silt_changes;

void silt_changes_clear(silt_changes *changes);

/* `changes` is zero but for `snapshot` and `is_whole`. It may find that it must be whole. */
SILT_CHECKED silt_status silt_changes_plan(silt_changes *changes, silt_stream_shape *shape,
                                           silt_error *err);

/* NULL at the end. */
SILT_CHECKED silt_status silt_changes_next(silt_changes *changes, const silt_stream_shape *shape,
                                           silt_batch **out, silt_error *err);
