#include "table/write/expiry.h"

#include "base/clock.h"
#include "table/meta/version.h"

silt_retention silt_retention_of(const silt_config *config) {
    return (silt_retention){config->min_snapshots, config->max_snapshots,
                            silt_wall_ms() - config->snapshot_retention_ms, config->expire_limit};
}

/* Such changelogs outlive their snapshots, which Silt cannot arrange. */
static bool keeps_changelog_longer(const silt_layout *layout) {
    SILT_EACH(option, &layout->options) {
        if (silt_starts_with(option->key, "changelog.") && strstr(option->key, "-retained"))
            return true;
    }
    return false;
}

silt_status silt_expiry_plan(const silt_layout *layout, silt_retention retention, int64_t latest,
                             silt_snapshot_range *out, silt_error *err) {
    *out = (silt_snapshot_range){0};
    if (latest <= retention.min_count || keeps_changelog_longer(layout)) return SILT_OK;
    SILT_TRY(silt_snapshot_earliest_id(layout, &out->first, err));
    int64_t most =
        SILT_MIN(latest - retention.min_count + 1, out->first + SILT_MIN(retention.limit, latest));
    out->end = SILT_MAX(SILT_MIN(latest - retention.max_count + 1, most), out->first);
    for (; out->end < most; out->end++) {
        SILT_LOCAL(silt_snapshot) successor = {0};
        silt_status status = silt_snapshot_read(layout, out->end + 1, &successor, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        if (successor.time_ms >= retention.before_ms) break;
    }
    return SILT_OK;
}

/* The names of all that a snapshot refers to but data files, each with its directory. */
static silt_status mark_metadata(const silt_layout *layout, const silt_snapshot *snapshot,
                                 silt_map *paths, silt_error *err) {
    SILT_LOCAL(silt_strings) found = {0};
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_LOCAL(silt_index) index = {0};
    silt_list_ref lists[] = {snapshot->base, snapshot->delta};
    for (size_t i = 0; i < SILT_COUNT(lists); i++) {
        SILT_TRY(silt_manifest_list_read(layout, lists[i], &manifests, err));
        SILT_PUSH(&found, silt_sprintf("manifest/%s", lists[i].name));
    }
    SILT_EACH(manifest, &manifests) SILT_PUSH(&found, silt_sprintf("manifest/%s", manifest->name));
    SILT_TRY(silt_index_read(layout, snapshot->index_manifest, &index, err));
    SILT_EACH(file, &index) SILT_PUSH(&found, silt_sprintf("index/%s", file->name));
    if (snapshot->index_manifest)
        SILT_PUSH(&found, silt_sprintf("manifest/%s", snapshot->index_manifest));
    if (snapshot->statistics)
        SILT_PUSH(&found, silt_sprintf("statistics/%s", snapshot->statistics));
    SILT_EACH(path, &found) silt_map_mark(paths, *path);
    return SILT_OK;
}

/* What the expiring snapshots refer to, gathered while they are still there. */
typedef struct {
    silt_map metadata, still_needed;
    silt_files data;
} garbage;

static void garbage_clear(garbage *self) {
    silt_map_clear(&self->metadata);
    silt_map_clear(&self->still_needed);
    silt_files_clear(&self->data);
}

static silt_status gather_changelog(const silt_layout *layout, silt_list_ref list, garbage *out,
                                    silt_error *err) {
    if (!list.name) return SILT_OK;
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_TRY(silt_manifest_list_read(layout, list, &manifests, err));
    SILT_EACH(manifest, &manifests) {
        SILT_TRY(silt_manifest_read(layout, manifest, &entries, err));
        SILT_AUTO_FREE char *path = silt_sprintf("manifest/%s", manifest->name);
        silt_map_mark(&out->metadata, path);
    }
    SILT_AUTO_FREE char *path = silt_sprintf("manifest/%s", list.name);
    silt_map_mark(&out->metadata, path);
    SILT_EACH(entry, &entries) silt_files_add(&out->data, entry->file);
    return SILT_OK;
}

/* The files that a commit took out of the table. One that it adds again has only changed level. */
static silt_status gather_removed(const silt_layout *layout, const silt_snapshot *snapshot,
                                  garbage *out, silt_error *err) {
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_TRY(silt_manifest_list_read(layout, snapshot->delta, &manifests, err));
    int64_t removals = 0;
    SILT_EACH(manifest, &manifests) removals += manifest->removals;
    if (removals == 0) return SILT_OK;
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_LOCAL(silt_map) added = {0};
    SILT_EACH(manifest, &manifests) SILT_TRY(silt_manifest_read(layout, manifest, &entries, err));
    SILT_EACH(entry, &entries) {
        if (!entry->is_removal) silt_map_mark(&added, entry->file->name);
    }
    SILT_EACH(entry, &entries) {
        if (!silt_map_has(&added, entry->file->name)) silt_files_add(&out->data, entry->file);
    }
    return SILT_OK;
}

static silt_status gather(const silt_layout *layout, silt_snapshot_range range, garbage *out,
                          silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    for (int64_t id = range.first; id <= range.end; id++) {
        silt_status status = silt_snapshot_read(layout, id, &snapshot, err);
        if (status == SILT_OK && id > range.first)
            status = gather_removed(layout, &snapshot, out, err);
        if (status == SILT_OK && id == range.end)
            return mark_metadata(layout, &snapshot, &out->still_needed, err);
        if (status == SILT_OK) status = gather_changelog(layout, snapshot.changelog, out, err);
        if (status == SILT_OK) status = mark_metadata(layout, &snapshot, &out->metadata, err);
        /* Someone else has been expiring too, and may have been cut short. */
        if (status != SILT_ENOTFOUND || id == range.end) SILT_TRY(status);
    }
    return SILT_OK;
}

/* A file lives through consecutive snapshots, so of the tags before the range only the last can
 * hold one that the range lets go. */
static silt_status spare_tagged(const silt_layout *layout, silt_snapshot_range range,
                                garbage *found, silt_error *err) {
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    for (size_t i = 0; i < tags.count && tags.items[i].snapshot.id < range.end; i++) {
        if (i + 1 < tags.count && tags.items[i + 1].snapshot.id <= range.first) continue;
        const silt_snapshot *tagged = &tags.items[i].snapshot;
        SILT_TRY(mark_metadata(layout, tagged, &found->still_needed, err));
        if (found->data.count == 0) continue;
        SILT_LOCAL(silt_version) version = {0};
        SILT_TRY(silt_version_load(layout, tagged, &version, err));
        SILT_EACH(bucket, &version.buckets.entries) {
            SILT_EACH(file, (silt_files *)bucket->value)
                silt_map_mark(&found->still_needed, (*file)->name);
        }
    }
    return SILT_OK;
}

static silt_status remove_snapshots(const silt_layout *layout, silt_snapshot_range range,
                                    silt_error *err) {
    silt_store *store = layout->store;
    for (int64_t id = range.first; id < range.end; id++) {
        SILT_AUTO_FREE char *path = silt_snapshot_path(layout, id);
        SILT_TRY(store->ops->remove(store, path, err));
    }
    silt_snapshot_write_hint(layout, "EARLIEST", range.end);
    SILT_AUTO_FREE char *directory = silt_layout_path(layout, "snapshot");
    return store->ops->sync(store, directory, err);
}

silt_status silt_expiry_run(const silt_layout *layout, silt_snapshot_range *range,
                            silt_error *err) {
    if (range->end <= range->first) return SILT_OK;
    SILT_LOCAL(silt_consumers) consumers = {0};
    SILT_TRY(silt_consumers_read(layout, &consumers, err));
    SILT_EACH(consumer, &consumers) {
        range->end = SILT_MAX(SILT_MIN(range->end, consumer->next_snapshot), range->first);
    }
    if (range->end == range->first) return SILT_OK;

    SILT_LOCAL(garbage) found = {0};
    silt_status status = gather(layout, *range, &found, err);
    if (status == SILT_ENOTFOUND) { /* someone else has expired further */
        range->end = range->first;
        return SILT_OK;
    }
    SILT_TRY(status);
    SILT_TRY(remove_snapshots(layout, *range, err));
    /* Only now: a tag made any later finds that its snapshot is gone. */
    SILT_TRY(spare_tagged(layout, *range, &found, err));
    SILT_EACH(file, &found.data) {
        if (!silt_map_has(&found.still_needed, (*file)->name)) silt_file_discard(layout, *file);
    }
    SILT_EACH(entry, &found.metadata.entries) {
        if (silt_map_has(&found.still_needed, entry->key.data)) continue;
        SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s", entry->key.data);
        silt_store_discard(layout->store, path);
    }
    return SILT_OK;
}
