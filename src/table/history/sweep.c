#include "table/history/sweep.h"

#include "base/log.h"

void silt_sweep_clear(silt_sweep *sweep) {
    silt_map_clear(&sweep->garbage);
    silt_map_clear(&sweep->needed);
    silt_map_clear(&sweep->visited);
}

static void add_inside(silt_sweep *sweep, const char *directory, const char *name) {
    SILT_AUTO_FREE char *path = silt_layout_path(sweep->layout, "%s%s", directory, name);
    silt_map_mark(&sweep->garbage, path);
}

/* Makes a data file and its sidecars garbage, or takes that back. */
static silt_status set_garbage(silt_sweep *sweep, const silt_file *file, bool is_garbage,
                               silt_error *err) {
    if (file->external_path) {
        if (is_garbage)
            silt_log(SILT_LOG_WARN, "%s is outside the table, and stays", file->external_path);
        return SILT_OK;
    }
    SILT_AUTO_FREE char *directory = NULL;
    SILT_TRY(
        silt_layout_bucket_path(sweep->layout, file->partition, file->bucket, &directory, err));
    for (size_t i = 0; i <= file->extra_files.count; i++) {
        SILT_AUTO_FREE char *path =
            silt_sprintf("%s/%s", directory, i ? file->extra_files.items[i - 1] : file->name);
        silt_map_put(&sweep->garbage, silt_slice_of(path), is_garbage ? sweep : NULL);
    }
    return SILT_OK;
}

static silt_status add_paths(silt_sweep *sweep, silt_paths_fn *list, const silt_snapshot *snapshot,
                             silt_error *err) {
    SILT_LOCAL(silt_strings) paths = {0};
    silt_status status = list(sweep->layout, snapshot, &paths, err);
    SILT_EACH(path, &paths) add_inside(sweep, "", *path);
    return status;
}

silt_status silt_sweep_add_lists(silt_sweep *sweep, const silt_snapshot *snapshot,
                                 silt_error *err) {
    return add_paths(sweep, silt_list_paths, snapshot, err);
}

silt_status silt_sweep_add_index(silt_sweep *sweep, const silt_snapshot *snapshot,
                                 silt_error *err) {
    return add_paths(sweep, silt_index_paths, snapshot, err);
}

silt_status silt_sweep_add_metadata(silt_sweep *sweep, const silt_snapshot *snapshot,
                                    silt_error *err) {
    SILT_TRY(silt_sweep_add_lists(sweep, snapshot, err));
    return silt_sweep_add_index(sweep, snapshot, err);
}

silt_status silt_sweep_add_contents(silt_sweep *sweep, const silt_snapshot *snapshot,
                                    silt_error *err) {
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(silt_version_load(sweep->layout, snapshot, &version, err));
    SILT_EACH(bucket, &version.buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) SILT_TRY(set_garbage(sweep, *file, true, err));
    }
    return silt_sweep_add_metadata(sweep, snapshot, err);
}

silt_status silt_sweep_add_changes(silt_sweep *sweep, silt_list_ref list, silt_error *err) {
    if (!list.name) return SILT_OK;
    SILT_LOCAL(silt_manifests) manifests = {0};
    silt_status status = silt_manifest_list_read(sweep->layout, list, &manifests, err);
    if (status != SILT_ENOTFOUND) SILT_TRY(status);
    add_inside(sweep, "manifest/", list.name);
    SILT_EACH(manifest, &manifests) {
        SILT_LOCAL(silt_entries) entries = {0};
        status = silt_manifest_read(sweep->layout, manifest, &entries, err);
        if (status != SILT_ENOTFOUND) SILT_TRY(status);
        add_inside(sweep, "manifest/", manifest->name);
        SILT_EACH(entry, &entries) {
            if (!entry->is_removal) SILT_TRY(set_garbage(sweep, entry->file, true, err));
        }
    }
    return SILT_OK;
}

/* A file that is added again has changed level, or an overwrite has brought it back. */
silt_status silt_sweep_add_removed(silt_sweep *sweep, const silt_snapshot *snapshot,
                                   bool only_compacted, silt_error *err) {
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_TRY(silt_manifest_list_read(sweep->layout, snapshot->delta, &manifests, err));
    int64_t removals = 0;
    SILT_EACH(manifest, &manifests) removals += manifest->removals;
    if (removals == 0 && snapshot->kind != SILT_OVERWRITE_COMMIT) return SILT_OK;
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_EACH(manifest, &manifests)
        SILT_TRY(silt_manifest_read(sweep->layout, manifest, &entries, err));
    SILT_EACH(entry, &entries) {
        if (only_compacted && entry->file->origin != SILT_FROM_COMPACTION) continue;
        if (entry->is_removal) SILT_TRY(set_garbage(sweep, entry->file, true, err));
    }
    SILT_EACH(entry, &entries) {
        if (!entry->is_removal) SILT_TRY(set_garbage(sweep, entry->file, false, err));
    }
    return SILT_OK;
}

bool silt_sweep_is_needed(const silt_sweep *sweep, const char *path) {
    return silt_map_has(&sweep->needed, strrchr(path, '/') + 1);
}

bool silt_remove_empty_directory(silt_store *store, const char *path) {
    /* Removing alone would also take away a link to a directory that is not empty. */
    SILT_LOCAL(silt_listing) listing = {0};
    silt_error ignored;
    return store->ops->list(store, path, &listing, &ignored) == SILT_OK && listing.count == 0 &&
           store->ops->remove(store, path, &ignored) == SILT_OK;
}

/* A bucket's directory and then its partition's, as far up as they are empty. */
static void remove_emptied(const silt_layout *layout, const char *directory) {
    if (!silt_starts_with(strrchr(directory, '/'), "/bucket-")) return;
    SILT_AUTO_FREE char *path = silt_strdup(directory);
    for (size_t up = 0; up <= layout->partition.count; up++) {
        if (!silt_remove_empty_directory(layout->store, path)) return;
        *strrchr(path, '/') = '\0';
    }
}

silt_status silt_sweep_secure(const silt_sweep *sweep, silt_error *err) {
    SILT_TRY(silt_metadata_sync(sweep->layout, "snapshot", err));
    SILT_TRY(silt_metadata_sync(sweep->layout, "changelog", err));
    return silt_metadata_sync(sweep->layout, "tag", err);
}

silt_status silt_sweep_finish(const silt_sweep *sweep, silt_error *err) {
    SILT_TRY(silt_sweep_secure(sweep, err));
    SILT_LOCAL(silt_map) directories = {0};
    SILT_EACH(entry, &sweep->garbage.entries) {
        const char *path = entry->key.data;
        if (!entry->value || silt_sweep_is_needed(sweep, path)) continue;
        silt_store_discard(sweep->layout->store, path);
        silt_map_put(&directories, (silt_slice){path, (size_t)(strrchr(path, '/') - path)}, NULL);
    }
    if (!sweep->layout->config.cleans_directories) return SILT_OK;
    SILT_EACH(entry, &directories.entries) remove_emptied(sweep->layout, entry->key.data);
    return SILT_OK;
}

void silt_sweep_try_finish(silt_sweep *sweep, silt_status status, silt_error *err) {
    if (status == SILT_OK && !sweep->garbage.entries.count) return;
    if (status == SILT_OK) status = silt_sweep_spare_all(sweep, err);
    if (status == SILT_OK) status = silt_sweep_finish(sweep, err);
    if (status != SILT_OK) {
        silt_log(SILT_LOG_WARN, "files of %s are left for sys.remove_orphan_files: %s",
                 silt_table_name(sweep->layout->table), err->message);
    }
}
