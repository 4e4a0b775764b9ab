/* One snapshot, resolved: its live files by bucket, its manifests and its index. */
#pragma once

#include "base/map.h"
#include "table/meta/index.h"
#include "table/meta/manifest.h"

typedef struct {
    silt_snapshot snapshot;
    silt_manifests manifests; /* the base, then the delta */
    silt_map buckets;         /* from silt_bucket_id to silt_files, which may be empty */
    silt_index index;
    bool is_durable; /* known to be, since this process has committed it */
} silt_version;

void silt_version_clear(silt_version *version);
void silt_version_copy(silt_version *to, const silt_version *from); /* `to` is empty */

/* These replace what `out` holds. */
SILT_CHECKED silt_status silt_version_load(const silt_layout *layout, const silt_snapshot *snapshot,
                                           silt_version *out, silt_error *err);

/* Some partitions; the zero value is all. A manifest is wanted if it may name a wanted one. */
typedef struct {
    bool (*wants_manifest)(void *context, const silt_manifest *manifest);
    bool (*wants_partition)(void *context, silt_slice partition);
    void *context;
} silt_partition_choice;

/* With the files of the chosen partitions alone, so only for reading. */
SILT_CHECKED silt_status silt_version_load_part(const silt_layout *layout,
                                                const silt_snapshot *snapshot,
                                                silt_partition_choice choice, silt_version *out,
                                                silt_error *err);

/* Adds the entries of the chosen partitions, as they stand. */
SILT_CHECKED silt_status silt_manifests_read_part(const silt_layout *layout,
                                                  const silt_manifests *manifests,
                                                  silt_partition_choice choice, silt_entries *out,
                                                  silt_error *err);

/* Keeps `out` if it is the latest already, and says so in `changed` (or NULL). */
SILT_CHECKED silt_status silt_version_load_latest(const silt_layout *layout, silt_version *out,
                                                  bool *changed, silt_error *err);

/* Never NULL. */
const silt_files *silt_version_files(const silt_version *version, silt_slice partition,
                                     int32_t bucket);

/* Follows a commit. */
void silt_version_apply(silt_version *version, const silt_entries *entries);
