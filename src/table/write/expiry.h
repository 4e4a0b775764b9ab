/* Snapshot expiry. A snapshot goes before the files that only it needed, so that every snapshot
 * that exists is whole; a crash in between leaves orphans. Tags and consumers are respected. */
#pragma once

#include "table/meta/snapshot.h"

typedef struct {
    int64_t min_count, max_count;
    int64_t before_ms; /* a snapshot is old once its successor was committed before this */
    int64_t limit;     /* of snapshots in one go */
} silt_retention;

silt_retention silt_retention_of(const silt_config *config);

/* The snapshots from `first` up to `end`. */
typedef struct {
    int64_t first, end;
} silt_snapshot_range;

/* What the retention lets go, consumers aside. */
SILT_CHECKED silt_status silt_expiry_plan(const silt_layout *layout, silt_retention retention,
                                          int64_t latest, silt_snapshot_range *out,
                                          silt_error *err);

/* Shortens the range to what no consumer needs, and expires that. */
SILT_CHECKED silt_status silt_expiry_run(const silt_layout *layout, silt_snapshot_range *range,
                                         silt_error *err);
