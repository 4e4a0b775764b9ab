/* Frees files in three steps: gather those that may have become garbage, take away the snapshots or
 * tags that held them, and only then mark what the remaining ones need. Whatever is made meanwhile
 * is thus either seen by the marking, or finds that its source has gone. */
#pragma once

#include "table/meta/version.h"

typedef struct {
    const silt_layout *layout;
    silt_map garbage; /* paths in the store */
    silt_map needed;  /* bare names, which are unique */
    silt_map visited; /* the names of delta lists and manifests whose contents are marked */
} silt_sweep;

void silt_sweep_clear(silt_sweep *sweep);

/* sweep.c: gathering and removing */

/* A snapshot's lists with their manifests; its index files and statistics; and both. */
SILT_CHECKED silt_status silt_sweep_add_lists(silt_sweep *sweep, const silt_snapshot *snapshot,
                                              silt_error *err);
SILT_CHECKED silt_status silt_sweep_add_index(silt_sweep *sweep, const silt_snapshot *snapshot,
                                              silt_error *err);
SILT_CHECKED silt_status silt_sweep_add_metadata(silt_sweep *sweep, const silt_snapshot *snapshot,
                                                 silt_error *err);

/* All that a tag holds: those, and the live data files. */
SILT_CHECKED silt_status silt_sweep_add_contents(silt_sweep *sweep, const silt_snapshot *snapshot,
                                                 silt_error *err);

/* A list of changes, with its manifests and the files that it adds. It may be missing. */
SILT_CHECKED silt_status silt_sweep_add_changes(silt_sweep *sweep, silt_list_ref list,
                                                silt_error *err);

/* The data files that a commit took out of the table, or only those that a compaction had written.
 * Call it in the order of the commits. */
SILT_CHECKED silt_status silt_sweep_add_removed(silt_sweep *sweep, const silt_snapshot *snapshot,
                                                bool only_compacted, silt_error *err);

bool silt_sweep_is_needed(const silt_sweep *sweep, const char *path);

/* Sees to it that no power cut brings back a snapshot, changelog or tag that was found gone. */
SILT_CHECKED silt_status silt_sweep_secure(const silt_sweep *sweep, silt_error *err);

/* Does that, and removes the garbage that is not needed. */
SILT_CHECKED silt_status silt_sweep_finish(const silt_sweep *sweep, silt_error *err);

/* Spares all that anything holds, and finishes. If that fails, or `status` says that gathering has,
 * it warns of the orphans that are left. */
void silt_sweep_try_finish(silt_sweep *sweep, silt_status status, silt_error *err);

/* Removes a directory if it is empty, and says whether it did. */
bool silt_remove_empty_directory(silt_store *store, const char *path);

/* mark.c */

SILT_CHECKED silt_status silt_sweep_spare_lists(silt_sweep *sweep, const silt_snapshot *snapshot,
                                                silt_error *err);
SILT_CHECKED silt_status silt_sweep_spare_metadata(silt_sweep *sweep, const silt_snapshot *snapshot,
                                                   silt_error *err);
SILT_CHECKED silt_status silt_sweep_spare_contents(silt_sweep *sweep, const silt_snapshot *snapshot,
                                                   silt_error *err);
void silt_sweep_spare_file(silt_sweep *sweep, const silt_file *file);
SILT_CHECKED silt_status silt_sweep_spare_branches(silt_sweep *sweep, silt_error *err);

/* Every snapshot, tag and long-lived changelog, in the table and its branches. */
SILT_CHECKED silt_status silt_sweep_spare_all(silt_sweep *sweep, silt_error *err);

/* These add the paths, inside the table, of those two parts of a snapshot's metadata. */
typedef silt_status silt_paths_fn(const silt_layout *layout, const silt_snapshot *snapshot,
                                  silt_strings *out, silt_error *err);
silt_paths_fn silt_list_paths, silt_index_paths;
