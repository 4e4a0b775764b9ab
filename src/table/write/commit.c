#include "table/write/commit.h"

#include "table/meta/dating.h"

void silt_commit_clear(silt_commit *commit) {
    silt_entries_clear(&commit->entries);
    silt_entries_clear(&commit->changelog);
    silt_index_clear(&commit->index_updates);
}

/* The next snapshot while it is being written. */
typedef struct {
    const silt_layout *layout;
    silt_staging written;
    silt_manifests manifests;
    silt_index index;
    silt_snapshot snapshot;
} next_snapshot;

static void next_snapshot_clear(next_snapshot *self) {
    silt_staging_clear(&self->written);
    silt_manifests_clear(&self->manifests);
    silt_index_clear(&self->index);
    silt_snapshot_clear(&self->snapshot);
}

static int64_t count_entries(const silt_manifest *manifest) {
    return manifest->additions + manifest->removals;
}

/* Of the small manifests, the older ones stay while each has more entries than all after it. So an
 * entry is written again only when its manifest doubles, however many files the table has. */
static size_t first_outweighed(const silt_manifests *manifests, size_t first, size_t most_kept) {
    int64_t entries = 0;
    for (size_t i = first; i < manifests->count; i++)
        entries += count_entries(&manifests->items[i]);
    for (; most_kept && 2 * count_entries(&manifests->items[first]) > entries; most_kept--)
        entries -= count_entries(&manifests->items[first++]);
    return first;
}

/* The first manifest to merge, with all after it. Usually that is in the tail of small ones; once
 * removals have piled up it is everything, so that they cancel against the large ones. */
static size_t first_to_merge(const silt_config *config, const silt_manifests *manifests) {
    int64_t untidy_bytes = 0;
    size_t small_from = 0;
    for (size_t i = 0; i < manifests->count; i++) {
        const silt_manifest *manifest = &manifests->items[i];
        bool is_small = manifest->size < config->manifest_target_bytes;
        if (!is_small) small_from = i + 1;
        if (is_small || manifest->removals) untidy_bytes += manifest->size;
    }
    if (untidy_bytes > config->manifest_full_merge_bytes) return 0;
    size_t enough = (size_t)config->manifest_merge_count;
    if (manifests->count - small_from < enough) return manifests->count;
    return first_outweighed(manifests, small_from, enough / 3);
}

static silt_status write_base(next_snapshot *self, const silt_version *version, silt_list_ref *out,
                              silt_error *err) {
    const silt_manifests *previous = &version->manifests;
    /* A table that has been emptied sheds all its entries, which may be of another primary key. */
    size_t first =
        version->snapshot.total_rows == 0 ? 0 : first_to_merge(&self->layout->config, previous);
    SILT_LOCAL(silt_entries) entries = {0};
    for (size_t i = 0; i < previous->count; i++) {
        if (i < first) {
            silt_manifests_add(&self->manifests, &previous->items[i]);
        } else {
            SILT_TRY(silt_manifest_read(self->layout, &previous->items[i], &entries, err));
        }
    }
    SILT_TRY(silt_entries_merge(&entries, err));
    SILT_TRY(silt_manifests_write(self->layout, &entries, &self->written, &self->manifests, err));
    return silt_manifest_list_write(self->layout, &self->manifests, &self->written, out, err);
}

static silt_status write_delta(next_snapshot *self, const silt_entries *entries, silt_list_ref *out,
                               silt_error *err) {
    SILT_LOCAL(silt_manifests) delta = {0};
    SILT_TRY(silt_manifests_write(self->layout, entries, &self->written, &delta, err));
    SILT_EACH(manifest, &delta) silt_manifests_add(&self->manifests, manifest);
    return silt_manifest_list_write(self->layout, &delta, &self->written, out, err);
}

static silt_status write_changelog(next_snapshot *self, const silt_entries *entries,
                                   silt_list_ref *out, silt_error *err) {
    if (entries->count == 0) return SILT_OK;
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_TRY(silt_manifests_write(self->layout, entries, &self->written, &manifests, err));
    return silt_manifest_list_write(self->layout, &manifests, &self->written, out, err);
}

static silt_slice index_slot(const silt_index_file *file, silt_buf *out) {
    silt_bucket_id(file->partition, file->bucket, out);
    silt_buf_add_text(out, file->type);
    return silt_buf_slice(out);
}

static silt_status write_index(next_snapshot *self, const silt_index *previous,
                               const silt_index *updates, const char **name, silt_error *err) {
    SILT_LOCAL(silt_map) replaced = {0};
    SILT_LOCAL(silt_buf) slot = {0};
    SILT_EACH(file, updates) silt_map_put(&replaced, index_slot(file, &slot), file);
    SILT_EACH(file, previous) {
        if (!silt_map_get(&replaced, index_slot(file, &slot))) silt_index_add(&self->index, file);
    }
    SILT_EACH(file, updates) {
        if (*file->name) silt_index_add(&self->index, file);
    }
    SILT_AUTO_FREE char *directory = silt_layout_path(self->layout, "index");
    SILT_TRY(self->layout->store->ops->sync(self->layout->store, directory, err));
    return silt_index_write(self->layout, &self->index, &self->written, name, err);
}

static int64_t rows_gained(const silt_entries *entries) {
    int64_t rows = 0;
    SILT_EACH(entry, entries) rows += entry->is_removal ? -entry->file->rows : entry->file->rows;
    return rows;
}

static int64_t total_rows(const silt_version *version) {
    if (version->snapshot.total_rows >= 0) return version->snapshot.total_rows;
    int64_t rows = 0;
    SILT_EACH(bucket, &version->buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) rows += (*file)->rows;
    }
    return rows;
}

static void inherit(json_t *json, const silt_snapshot *parent, const char *key) {
    json_t *value = json_object_get(parent->json, key);
    if (value && !json_is_null(value)) json_object_set(json, key, value);
}

static silt_status write_next(next_snapshot *self, const silt_commit *commit,
                              const silt_version *version, silt_error *err) {
    const silt_snapshot *parent = &version->snapshot;
    silt_list_ref base = {0}, delta = {0}, changelog = {0};
    const char *index = parent->index_manifest;
    SILT_TRY(write_base(self, version, &base, err));
    SILT_TRY(write_delta(self, &commit->entries, &delta, err));
    SILT_TRY(write_changelog(self, &commit->changelog, &changelog, err));
    if (commit->index_updates.count) {
        SILT_TRY(write_index(self, &version->index, &commit->index_updates, &index, err));
    }
    SILT_TRY(silt_staging_finish(&self->written, self->layout, err));

    json_int_t gained = rows_gained(&commit->entries);
    SILT_AUTO(json_t) json =
        json_pack("{si sI sI ss sI ss sI ss? ss* ss sI ss sI s{} sI sI sI sO*}", "version", 3, "id",
                  (json_int_t)parent->id + 1, "schemaId", (json_int_t)commit->schema_id,
                  "baseManifestList", base.name, "baseManifestListSize", (json_int_t)base.size,
                  "deltaManifestList", delta.name, "deltaManifestListSize", (json_int_t)delta.size,
                  "changelogManifestList", changelog.name, "indexManifest", index, "commitUser",
                  commit->user, "commitIdentifier", (json_int_t)commit->identifier, "commitKind",
                  silt_commit_kind_name(commit->kind), "timeMillis",
                  (json_int_t)silt_snapshot_time_after(parent), "logOffsets", "totalRecordCount",
                  total_rows(version) + gained, "deltaRecordCount", gained, "changelogRecordCount",
                  (json_int_t)rows_gained(&commit->changelog), "properties", commit->properties);
    SILT_ASSERT(json);
    if (changelog.name) {
        json_object_set_new(json, "changelogManifestListSize", json_integer(changelog.size));
    }
    if (self->layout->schema->version < SILT_SCHEMA_VERSION) {
        /* The release that made the table fails on a key that it does not know. */
        json_object_del(json, "baseManifestListSize");
        json_object_del(json, "deltaManifestListSize");
        json_object_del(json, "changelogManifestListSize");
    }
    inherit(json, parent, "watermark");
    inherit(json, parent, "nextRowId");
    if (parent->schema_id == commit->schema_id) inherit(json, parent, "statistics");
    return silt_snapshot_of_json(json, &self->snapshot, err);
}

/* Whether the snapshot that the next builds on is still there and is still the same. */
static silt_status parent_stands(const silt_layout *layout, const silt_snapshot *parent, bool *out,
                                 silt_error *err) {
    if (parent->id == 0) { /* unless the table has since gone on, and expired its first snapshot */
        int64_t latest = 0;
        SILT_AUTO_FREE char *directory = silt_layout_path(layout, "snapshot");
        SILT_AUTO_VEC silt_ids ids = {0};
        SILT_TRY(silt_store_list_ids(layout->store, directory, "snapshot-", &ids, err));
        SILT_EACH(id, &ids) latest = *id;
        *out = latest == (int64_t)ids.count;
        return SILT_OK;
    }
    SILT_LOCAL(silt_snapshot) stored = {0};
    silt_status status = silt_snapshot_read(layout, parent->id, &stored, err);
    *out = status == SILT_OK && silt_snapshot_same(&stored, parent);
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

/* Whether the next snapshot was built on this one: it then starts from the same rows. */
static silt_status has_successor(const next_snapshot *self, bool *out, silt_error *err) {
    SILT_LOCAL(silt_snapshot) next = {0};
    SILT_LOCAL(silt_manifests) base = {0};
    silt_status status = silt_snapshot_read(self->layout, self->snapshot.id + 1, &next, err);
    if (status == SILT_OK) status = silt_manifest_list_read(self->layout, next.base, &base, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    SILT_EACH(manifest, &base) *out |= silt_strings_find(&self->written.names, manifest->name) >= 0;
    return SILT_OK;
}

/* A snapshot must not outlast its parent or its schema in a power cut. The parent's schema was seen
 * to when the parent was committed. */
static silt_status secure_ground(const silt_layout *layout, const silt_commit *commit,
                                 const silt_version *version, silt_error *err) {
    const silt_snapshot *parent = &version->snapshot;
    if (parent->id && !version->is_durable) SILT_TRY(silt_metadata_sync(layout, "snapshot", err));
    if (parent->id && parent->schema_id == commit->schema_id) return SILT_OK;
    return silt_metadata_sync(layout, "schema", err);
}

/* Creating the file does not fence by itself: a writer that was paused can create a snapshot whose
 * id has been used and has expired since. Its parent is gone then, so look before and after. */
static silt_status publish(const next_snapshot *self, const silt_snapshot *parent,
                           silt_commit_outcome *outcome, silt_error *err) {
    const silt_layout *layout = self->layout;
    bool stands = false;
    SILT_TRY(silt_table_check_identity(layout, err));
    SILT_TRY(parent_stands(layout, parent, &stands, err));
    if (!stands) return SILT_OK;
    SILT_AUTO_FREE char *path = silt_snapshot_path(layout, self->snapshot.id);
    silt_status status = silt_json_file_put(layout, path, self->snapshot.json, SILT_PUT_NEW, err);
    if (status == SILT_EEXISTS) return SILT_OK;
    *outcome = SILT_MAYBE_COMMITTED;
    SILT_TRY(status);
    SILT_TRY(parent_stands(layout, parent, &stands, err));
    if (!stands) SILT_TRY(has_successor(self, &stands, err));
    if (!stands) {
        int64_t latest = 0;
        SILT_TRY(silt_snapshot_latest_id(layout, &latest, err));
        if (latest != self->snapshot.id) silt_store_discard(layout->store, path);
        return silt_fail_cure(err, SILT_EIO, "look at the table before you write the rows again",
                              "snapshot %ld expired while the next was being committed, so whether "
                              "the commit counts is unknown",
                              parent->id);
    }
    *outcome = SILT_COMMITTED;
    silt_series_write_hint(layout, "snapshot", "LATEST", self->snapshot.id);
    if (parent->id == 0) silt_series_write_hint(layout, "snapshot", "EARLIEST", 1);
    return SILT_OK;
}

silt_status silt_commit_try(const silt_layout *layout, const silt_commit *commit,
                            silt_version *version, silt_commit_outcome *outcome, silt_error *err) {
    *outcome = SILT_NOT_COMMITTED;
    SILT_AUTO(silt_notice) notice = silt_store_give_notice(layout->store, layout->path);
    SILT_LOCAL(next_snapshot) next = {.layout = layout};
    silt_status status = write_next(&next, commit, version, err);
    if (status == SILT_OK) status = secure_ground(layout, commit, version, err);
    if (status == SILT_OK) status = publish(&next, &version->snapshot, outcome, err);
    if (*outcome == SILT_NOT_COMMITTED) {
        SILT_EACH(name, &next.written.names) {
            SILT_AUTO_FREE char *path = silt_layout_path(layout, "manifest/%s", *name);
            silt_store_discard(layout->store, path);
        }
    } else if (*outcome == SILT_COMMITTED) {
        silt_version_apply(version, &commit->entries);
        version->is_durable = true;
        SILT_SWAP(version->snapshot, next.snapshot);
        SILT_SWAP(version->manifests, next.manifests);
        if (commit->index_updates.count) SILT_SWAP(version->index, next.index);
    }
    return status;
}
