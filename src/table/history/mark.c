/* Works out which files are still needed. Anything that cannot be read is an error, unless what
 * referred to it has gone too. */
#include "table/history/sweep.h"

enum { MAX_PASSES = 20 };

silt_status silt_list_paths(const silt_layout *layout, const silt_snapshot *snapshot,
                            silt_strings *out, silt_error *err) {
    silt_list_ref lists[] = {snapshot->base, snapshot->delta};
    for (size_t i = 0; i < SILT_COUNT(lists); i++) {
        SILT_LOCAL(silt_manifests) manifests = {0};
        SILT_TRY(silt_manifest_list_read(layout, lists[i], &manifests, err));
        SILT_PUSH(out, silt_sprintf("manifest/%s", lists[i].name));
        SILT_EACH(manifest, &manifests) SILT_PUSH(out, silt_sprintf("manifest/%s", manifest->name));
    }
    return SILT_OK;
}

silt_status silt_index_paths(const silt_layout *layout, const silt_snapshot *snapshot,
                             silt_strings *out, silt_error *err) {
    if (snapshot->statistics) SILT_PUSH(out, silt_sprintf("statistics/%s", snapshot->statistics));
    if (!snapshot->index_manifest) return SILT_OK;
    SILT_LOCAL(silt_index) index = {0};
    SILT_TRY(silt_index_read(layout, snapshot->index_manifest, &index, err));
    SILT_PUSH(out, silt_sprintf("manifest/%s", snapshot->index_manifest));
    SILT_EACH(file, &index) SILT_PUSH(out, silt_sprintf("index/%s", file->name));
    return SILT_OK;
}

static silt_status spare_paths(silt_sweep *sweep, silt_paths_fn *list,
                               const silt_snapshot *snapshot, silt_error *err) {
    SILT_LOCAL(silt_strings) paths = {0};
    silt_status status = list(sweep->layout, snapshot, &paths, err);
    SILT_EACH(path, &paths) silt_map_mark(&sweep->needed, strchr(*path, '/') + 1);
    return status;
}

silt_status silt_sweep_spare_lists(silt_sweep *sweep, const silt_snapshot *snapshot,
                                   silt_error *err) {
    return spare_paths(sweep, silt_list_paths, snapshot, err);
}

silt_status silt_sweep_spare_metadata(silt_sweep *sweep, const silt_snapshot *snapshot,
                                      silt_error *err) {
    SILT_TRY(silt_sweep_spare_lists(sweep, snapshot, err));
    return spare_paths(sweep, silt_index_paths, snapshot, err);
}

void silt_sweep_spare_file(silt_sweep *sweep, const silt_file *file) {
    silt_map_mark(&sweep->needed, file->name);
    SILT_EACH(extra, &file->extra_files) silt_map_mark(&sweep->needed, *extra);
}

silt_status silt_sweep_spare_contents(silt_sweep *sweep, const silt_snapshot *snapshot,
                                      silt_error *err) {
    if (silt_map_has(&sweep->visited, snapshot->delta.name)) return SILT_OK;
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(silt_version_load(sweep->layout, snapshot, &version, err));
    SILT_EACH(bucket, &version.buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) silt_sweep_spare_file(sweep, *file);
    }
    SILT_TRY(silt_sweep_spare_metadata(sweep, snapshot, err));
    SILT_EACH(manifest, &version.manifests) silt_map_mark(&sweep->visited, manifest->name);
    silt_map_mark(&sweep->visited, snapshot->delta.name);
    return SILT_OK;
}

/* A list, its manifests, and the files that those add which have not been visited before. */
static silt_status spare_list(silt_sweep *sweep, silt_list_ref list, bool *may_be_cut_short,
                              silt_error *err) {
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_TRY(silt_manifest_list_read(sweep->layout, list, &manifests, err));
    *may_be_cut_short |= manifests.count == 0 && list.size < 0;
    silt_map_mark(&sweep->needed, list.name);
    SILT_EACH(manifest, &manifests) {
        silt_map_mark(&sweep->needed, manifest->name);
        if (silt_map_has(&sweep->visited, manifest->name)) continue;
        SILT_LOCAL(silt_entries) entries = {0};
        SILT_TRY(silt_manifest_read(sweep->layout, manifest, &entries, err));
        SILT_EACH(entry, &entries) {
            if (!entry->is_removal) silt_sweep_spare_file(sweep, entry->file);
        }
        silt_map_mark(&sweep->visited, manifest->name);
    }
    return SILT_OK;
}

/* For a snapshot whose parent's contents are marked, which saves replaying all its manifests. */
static silt_status spare_successor(silt_sweep *sweep, const silt_snapshot *snapshot,
                                   silt_error *err) {
    bool is_in_doubt = false;
    SILT_TRY(spare_list(sweep, snapshot->base, &is_in_doubt, err));
    SILT_TRY(spare_list(sweep, snapshot->delta, &is_in_doubt, err));
    if (is_in_doubt) return silt_sweep_spare_contents(sweep, snapshot, err);
    SILT_TRY(silt_sweep_spare_metadata(sweep, snapshot, err));
    silt_map_mark(&sweep->visited, snapshot->delta.name);
    return SILT_OK;
}

static silt_status spare_changelog(silt_sweep *sweep, const silt_snapshot *snapshot,
                                   silt_error *err) {
    if (!snapshot->changelog.name) return SILT_OK;
    bool is_in_doubt = false;
    SILT_TRY(spare_list(sweep, snapshot->changelog, &is_in_doubt, err));
    if (!is_in_doubt || snapshot->changelog_rows <= 0) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s/%s/manifest/%s is cut short",
                     sweep->layout->store->root, sweep->layout->path, snapshot->changelog.name);
}

static silt_status unless_missing(silt_status status) {
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

/* `follows` says that the one with the id before has just been marked. */
typedef silt_status holder_fn(silt_sweep *sweep, const silt_snapshot *snapshot, bool follows,
                              silt_error *err);

static silt_status spare_snapshot(silt_sweep *sweep, const silt_snapshot *snapshot, bool follows,
                                  silt_error *err) {
    SILT_TRY((follows ? spare_successor : silt_sweep_spare_contents)(sweep, snapshot, err));
    silt_status status = spare_changelog(sweep, snapshot, err);
    /* The first may have been restored from a tag, which holds no changelog. */
    return follows ? status : unless_missing(status);
}

static silt_status spare_tag(silt_sweep *sweep, const silt_snapshot *snapshot, bool follows,
                             silt_error *err) {
    (void)follows;
    return silt_sweep_spare_contents(sweep, snapshot, err);
}

/* Of the rest of an expired snapshot, Paimon keeps the lists only if there is no producer. */
static silt_status spare_long_lived(silt_sweep *sweep, const silt_snapshot *snapshot, bool follows,
                                    silt_error *err) {
    (void)follows;
    if (snapshot->changelog.name) return spare_changelog(sweep, snapshot, err);
    bool is_in_doubt = false;
    SILT_TRY(unless_missing(spare_list(sweep, snapshot->delta, &is_in_doubt, err)));
    return unless_missing(silt_sweep_spare_lists(sweep, snapshot, err));
}

static int compare_naturally(const void *a, const void *b) {
    return strverscmp(((const silt_dirent *)a)->name, ((const silt_dirent *)b)->name);
}

/* The files ROOT/KIND/KIND-*. If one goes meanwhile, a newer one may hold its files: look again. */
static silt_status spare_holders(silt_sweep *sweep, const char *root, const char *kind,
                                 holder_fn *spare, silt_error *err) {
    silt_store *store = sweep->layout->store;
    SILT_AUTO_FREE char *directory = silt_sprintf("%s/%s", root, kind);
    SILT_AUTO_FREE char *prefix = silt_sprintf("%s-", kind);
    SILT_LOCAL(silt_map) done = {0};
    int64_t last_id = -1;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        bool is_complete = true;
        SILT_LOCAL(silt_listing) listing = {0};
        SILT_TRY(store->ops->list(store, directory, &listing, err));
        SILT_SORT(&listing, compare_naturally);
        SILT_EACH(entry, &listing) {
            if (entry->is_directory || !silt_starts_with(entry->name, prefix)) continue;
            if (silt_map_has(&done, entry->name)) continue;
            SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, entry->name);
            SILT_LOCAL(silt_snapshot) holder = {0};
            silt_status status = silt_snapshot_file_read(sweep->layout, path, &holder, err);
            if (status == SILT_OK) status = spare(sweep, &holder, holder.id - 1 == last_id, err);
            if (status == SILT_OK) {
                silt_map_mark(&done, entry->name);
                last_id = holder.id;
                continue;
            }
            bool exists = true;
            silt_error ignored;
            if (status != SILT_ENOTFOUND ||
                silt_store_exists(store, path, &exists, &ignored) != SILT_OK || exists) {
                return status;
            }
            is_complete = false;
        }
        if (is_complete) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ECONFLICT, "run it again",
                          "%s/%s keeps changing while it is read", store->root, directory);
}

/* In this order, since a snapshot's files pass to a tag or a changelog before it goes. */
static silt_status spare_branch(silt_sweep *sweep, const char *root, silt_error *err) {
    SILT_TRY(spare_holders(sweep, root, "snapshot", spare_snapshot, err));
    SILT_TRY(spare_holders(sweep, root, "tag", spare_tag, err));
    return spare_holders(sweep, root, "changelog", spare_long_lived, err);
}

silt_status silt_sweep_spare_branches(silt_sweep *sweep, silt_error *err) {
    silt_store *store = sweep->layout->store;
    SILT_AUTO_FREE char *directory = silt_layout_path(sweep->layout, "branch");
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(store->ops->list(store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        SILT_AUTO_FREE char *root = silt_sprintf("%s/%s", directory, entry->name);
        if (entry->is_directory) SILT_TRY(spare_branch(sweep, root, err));
    }
    return SILT_OK;
}

silt_status silt_sweep_spare_all(silt_sweep *sweep, silt_error *err) {
    SILT_TRY(spare_branch(sweep, sweep->layout->path, err));
    return silt_sweep_spare_branches(sweep, err);
}
