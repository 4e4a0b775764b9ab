/* Manifests record files being added and removed; a manifest list names manifests. Replaying a
 * snapshot's base list and then its delta list gives its live files. */
#pragma once

#include "table/meta/file.h"
#include "table/meta/snapshot.h"
#include "table/meta/staging.h"

typedef struct {
    bool is_removal;
    silt_file *file; /* one reference */
} silt_entry;

typedef SILT_VEC(silt_entry) silt_entries;

void silt_entries_add(silt_entries *entries, bool is_removal, const silt_files *files);
void silt_entries_clear(silt_entries *entries);

/* Cancels each addition against its later removal. A removal of a file that was added elsewhere
 * stays. Adding a live file again is SILT_ECORRUPT. */
SILT_CHECKED silt_status silt_entries_merge(silt_entries *entries, silt_error *err);

typedef struct {
    const char *name;
    int64_t size, additions, removals, schema_id;
    silt_stats partition_stats;
    int64_t min_bucket, max_bucket, min_level, max_level, min_row_id, max_row_id; /* optional */
} silt_manifest;

typedef struct {
    silt_manifest *items;
    size_t count, capacity;
    silt_arena arena;
} silt_manifests;

void silt_manifests_add(silt_manifests *manifests, const silt_manifest *manifest); /* copies */
void silt_manifests_clear(silt_manifests *manifests);

/* Reading adds to `out`. An absent list is empty. */
SILT_CHECKED silt_status silt_manifest_list_read(const silt_layout *layout, silt_list_ref list,
                                                 silt_manifests *out, silt_error *err);
SILT_CHECKED silt_status silt_manifest_read(const silt_layout *layout,
                                            const silt_manifest *manifest, silt_entries *out,
                                            silt_error *err);

/* The entries of every manifest in a list, as they stand. */
SILT_CHECKED silt_status silt_list_entries_read(const silt_layout *layout, silt_list_ref list,
                                                silt_entries *out, silt_error *err);

/* Writes as many manifests as the target size asks for, and adds them to `out`. */
SILT_CHECKED silt_status silt_manifests_write(const silt_layout *layout,
                                              const silt_entries *entries, silt_staging *written,
                                              silt_manifests *out, silt_error *err);
SILT_CHECKED silt_status silt_manifest_list_write(const silt_layout *layout,
                                                  const silt_manifests *manifests,
                                                  silt_staging *written, silt_list_ref *out,
                                                  silt_error *err);
