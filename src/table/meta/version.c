#include "table/meta/version.h"

enum { MAX_PREFETCHED_FILE = 1 << 20, MAX_PREFETCHED = 12 << 20 };

void silt_version_clear(silt_version *version) {
    silt_snapshot_clear(&version->snapshot);
    silt_manifests_clear(&version->manifests);
    SILT_EACH(bucket, &version->buckets.entries) {
        silt_files_clear(bucket->value);
        free(bucket->value);
    }
    silt_map_clear(&version->buckets);
    silt_index_clear(&version->index);
}

void silt_version_copy(silt_version *to, const silt_version *from) {
    silt_snapshot_copy(&to->snapshot, &from->snapshot);
    SILT_EACH(manifest, &from->manifests) silt_manifests_add(&to->manifests, manifest);
    SILT_EACH(bucket, &from->buckets.entries) {
        silt_files *files = SILT_NEW(silt_files);
        silt_files_add_all(files, bucket->value);
        silt_map_put(&to->buckets, bucket->key, files);
    }
    SILT_EACH(file, &from->index) silt_index_add(&to->index, file);
}

void silt_version_apply(silt_version *version, const silt_entries *entries) {
    SILT_LOCAL(silt_buf) id = {0};
    SILT_EACH(entry, entries) {
        const silt_file *file = entry->file;
        silt_map_entry *bucket = silt_map_entry_for(
            &version->buckets, silt_bucket_id(file->partition, file->bucket, &id));
        if (!bucket->value) bucket->value = SILT_NEW(silt_files);
        if (entry->is_removal) {
            bool was_live = silt_files_remove(bucket->value, file);
            SILT_ASSERT(was_live);
        } else {
            silt_files_add(bucket->value, file);
        }
    }
}

/* Before Paimon 1.1 a list has no recorded size, so only this shows that it lost its records. */
static silt_status read_list(const silt_layout *layout, silt_list_ref list, bool holds_rows,
                             silt_manifests *out, silt_error *err) {
    size_t before = out->count;
    SILT_TRY(silt_manifest_list_read(layout, list, out, err));
    if (out->count > before || !holds_rows || list.size >= 0) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s/%s/manifest/%s is cut short", layout->store->root,
                     layout->path, list.name);
}

/* As many of the first as the store's cache is sure to hold. */
static void prefetch(const silt_layout *layout, const silt_manifests *manifests,
                     silt_partition_choice choice) {
    SILT_LOCAL(silt_strings) paths = {0};
    int64_t bytes = 0;
    SILT_EACH(manifest, manifests) {
        if (manifest->size < 0 || manifest->size > MAX_PREFETCHED_FILE) continue;
        if (choice.wants_manifest && !choice.wants_manifest(choice.context, manifest)) continue;
        bytes += manifest->size;
        if (bytes > MAX_PREFETCHED) break;
        SILT_PUSH(&paths, silt_layout_path(layout, "manifest/%s", manifest->name));
    }
    silt_store_prefetch(layout->store, &paths);
}

silt_status silt_manifests_read_part(const silt_layout *layout, const silt_manifests *manifests,
                                     silt_partition_choice choice, silt_entries *out,
                                     silt_error *err) {
    if (layout->store->is_remote) prefetch(layout, manifests, choice);
    SILT_EACH(manifest, manifests) {
        if (choice.wants_manifest && !choice.wants_manifest(choice.context, manifest)) continue;
        size_t kept = out->count;
        SILT_TRY(silt_manifest_read(layout, manifest, out, err));
        if (!choice.wants_partition) continue;
        for (size_t i = kept; i < out->count; i++) {
            if (choice.wants_partition(choice.context, out->items[i].file->partition)) {
                out->items[kept++] = out->items[i];
            } else {
                silt_file_free(out->items[i].file);
            }
        }
        out->count = kept;
    }
    return SILT_OK;
}

silt_status silt_version_load(const silt_layout *layout, const silt_snapshot *snapshot,
                              silt_version *out, silt_error *err) {
    return silt_version_load_part(layout, snapshot, (silt_partition_choice){0}, out, err);
}

silt_status silt_version_load_part(const silt_layout *layout, const silt_snapshot *snapshot,
                                   silt_partition_choice choice, silt_version *out,
                                   silt_error *err) {
    SILT_LOCAL(silt_version) version = {0};
    silt_snapshot_copy(&version.snapshot, snapshot);
    SILT_TRY(read_list(layout, snapshot->base,
                       snapshot->total_rows > SILT_MAX(snapshot->delta_rows, 0), &version.manifests,
                       err));
    SILT_TRY(
        read_list(layout, snapshot->delta, snapshot->delta_rows != 0, &version.manifests, err));
    SILT_TRY(silt_index_read(layout, snapshot->index_manifest, &version.index, err));
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_TRY(silt_manifests_read_part(layout, &version.manifests, choice, &entries, err));
    SILT_TRY(silt_entries_merge(&entries, err));
    SILT_EACH(entry, &entries) {
        if (!entry->is_removal) continue;
        return silt_fail(
            err, SILT_ECORRUPT,
            "the manifests of %s/%s/snapshot/snapshot-%ld remove the file %s, which they never add",
            layout->store->root, layout->path, snapshot->id, entry->file->name);
    }
    silt_version_apply(&version, &entries);
    silt_version_clear(out);
    *out = version;
    version = (silt_version){0};
    return SILT_OK;
}

silt_status silt_version_load_latest(const silt_layout *layout, silt_version *out, bool *changed,
                                     silt_error *err) {
    SILT_LOCAL(silt_snapshot) latest = {0};
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < 5;
         tries++) { /* it may expire meanwhile */
        SILT_TRY(silt_snapshot_read_latest(layout, &latest, err));
        bool same = silt_snapshot_same(&latest, &out->snapshot);
        if (changed) *changed = !same;
        status = same ? SILT_OK : silt_version_load(layout, &latest, out, err);
    }
    return status;
}

const silt_files *silt_version_files(const silt_version *version, silt_slice partition,
                                     int32_t bucket) {
    static const silt_files none = {0};
    SILT_LOCAL(silt_buf) id = {0};
    const silt_files *files =
        silt_map_get(&version->buckets, silt_bucket_id(partition, bucket, &id));
    return files ? files : &none;
}
