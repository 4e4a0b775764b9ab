#include "table/meta/snapshot.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"

static const char *const kind_names[] = {"APPEND", "COMPACT", "OVERWRITE", "ANALYZE"};

const char *silt_commit_kind_name(silt_commit_kind kind) {
    return kind_names[kind];
}

bool silt_is_plain_name(const char *name) {
    return *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

silt_status silt_json_file_read(const silt_layout *layout, const char *path, json_t **out,
                                silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    SILT_TRY(silt_store_read(layout->store, path, &text, err));
    SILT_TRY_CTX(silt_json_parse(silt_buf_slice(&text), out, err), err, "%s/%s",
                 layout->store->root, path);
    return SILT_OK;
}

silt_status silt_json_file_put(const silt_layout *layout, const char *path, const json_t *json,
                               silt_put_mode mode, silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(json, JSON_INDENT(2), &text);
    return silt_store_put(layout->store, path, silt_buf_slice(&text), mode, err);
}

void silt_snapshot_clear(silt_snapshot *snapshot) {
    json_decref(snapshot->json);
    *snapshot = (silt_snapshot){0};
}

void silt_snapshot_copy(silt_snapshot *to, const silt_snapshot *from) {
    json_incref(from->json);
    silt_snapshot_clear(to);
    *to = *from;
}

bool silt_snapshot_same(const silt_snapshot *a, const silt_snapshot *b) {
    return a->id == b->id && (a->id == 0 || strcmp(a->delta.name, b->delta.name) == 0);
}

const char *silt_snapshot_property(const silt_snapshot *snapshot, const char *key) {
    return silt_json_text(json_object_get(snapshot->json, "properties"), key);
}

static silt_list_ref list_ref(const json_t *json, const char *key, const char *size_key) {
    return (silt_list_ref){silt_json_text(json, key), silt_json_int(json, size_key, -1)};
}

silt_status silt_snapshot_of_json(json_t *json, silt_snapshot *out, silt_error *err) {
    int64_t version = silt_json_int(json, "version", 1);
    if (version < 1 || version > 3) {
        return silt_fail(err, SILT_EUNSUPPORTED, "snapshot version %ld is not supported", version);
    }
    silt_snapshot parsed = {
        .id = silt_json_int(json, "id", 0),
        .schema_id = silt_json_int(json, "schemaId", -1),
        .base = list_ref(json, "baseManifestList", "baseManifestListSize"),
        .delta = list_ref(json, "deltaManifestList", "deltaManifestListSize"),
        .changelog = list_ref(json, "changelogManifestList", "changelogManifestListSize"),
        .index_manifest = silt_json_text(json, "indexManifest"),
        .statistics = silt_json_text(json, "statistics"),
        .user = silt_json_text(json, "commitUser"),
        .identifier = silt_json_int(json, "commitIdentifier", 0),
        .time_ms = silt_json_int(json, "timeMillis", 0),
        .total_rows = silt_json_int(json, "totalRecordCount", -1),
        .delta_rows = silt_json_int(json, "deltaRecordCount", 0),
        .changelog_rows = silt_json_int(json, "changelogRecordCount", 0),
        .json = json,
    };
    const char *kind = silt_json_text(json, "commitKind");
    if (parsed.id < 1 || parsed.schema_id < 0 || !parsed.base.name || !parsed.delta.name ||
        !parsed.user || !kind) {
        return silt_fail(err, SILT_ECORRUPT, "a field that every snapshot has is missing");
    }
    while (strcmp(kind, kind_names[parsed.kind]) != 0) {
        if (parsed.kind == SILT_ANALYZE_COMMIT) {
            return silt_fail(err, SILT_EUNSUPPORTED, "the commit kind %s is not supported", kind);
        }
        parsed.kind++;
    }
    const char *names[] = {parsed.base.name, parsed.delta.name, parsed.changelog.name,
                           parsed.index_manifest, parsed.statistics};
    for (size_t i = 0; i < SILT_COUNT(names); i++) {
        if (!names[i] || silt_is_plain_name(names[i])) continue;
        return silt_fail(err, SILT_ECORRUPT, "'%s' is not a file name", names[i]);
    }
    silt_snapshot_copy(out, &parsed);
    return SILT_OK;
}

silt_status silt_snapshot_file_read(const silt_layout *layout, const char *path, silt_snapshot *out,
                                    silt_error *err) {
    SILT_AUTO(json_t) json = NULL;
    SILT_TRY(silt_json_file_read(layout, path, &json, err));
    SILT_TRY_CTX(silt_snapshot_of_json(json, out, err), err, "%s/%s", layout->store->root, path);
    return SILT_OK;
}

char *silt_snapshot_path(const silt_layout *layout, int64_t id) {
    return silt_layout_path(layout, "snapshot/snapshot-%ld", id);
}

silt_status silt_snapshot_read(const silt_layout *layout, int64_t id, silt_snapshot *out,
                               silt_error *err) {
    SILT_AUTO_FREE char *path = silt_snapshot_path(layout, id);
    SILT_TRY(silt_snapshot_file_read(layout, path, out, err));
    if (out->id == id) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s/%s holds snapshot %ld", layout->store->root, path,
                     out->id);
}

silt_status silt_snapshot_exists(const silt_layout *layout, int64_t id, bool *out,
                                 silt_error *err) {
    SILT_AUTO_FREE char *path = silt_snapshot_path(layout, id);
    return silt_store_exists(layout->store, path, out, err);
}

static silt_status series_has(const silt_layout *layout, const char *kind, int64_t id, bool *out,
                              silt_error *err) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s/%s-%ld", kind, kind, id);
    return silt_store_exists(layout->store, path, out, err);
}

/* 0 if the hint is missing or is no file's number. */
static int64_t read_hint(const silt_layout *layout, const char *kind, const char *hint) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s/%s", kind, hint);
    SILT_LOCAL(silt_buf) text = {0};
    silt_error ignored;
    int64_t id = 0;
    bool is_number = silt_store_read(layout->store, path, &text, &ignored) == SILT_OK &&
                     silt_parse_int(silt_buf_text(&text), &id, &ignored) == SILT_OK;
    return is_number && id > 0 && id < INT64_MAX ? id : 0;
}

/* A hint counts only if its file exists and the one beyond it does not. */
static silt_status find_end(const silt_layout *layout, const char *kind, int64_t hint, int beyond,
                            int64_t *out, silt_error *err) {
    *out = hint;
    if (hint) {
        /* In this order, so that an expiry passing by cannot make an old hint look right. */
        bool goes_on = false, exists = false;
        SILT_TRY(series_has(layout, kind, *out + beyond, &goes_on, err));
        SILT_TRY(series_has(layout, kind, *out, &exists, err));
        if (exists && !goes_on) return SILT_OK;
    }
    SILT_AUTO_FREE char *directory = silt_layout_path(layout, "%s", kind);
    SILT_AUTO_FREE char *prefix = silt_sprintf("%s-", kind);
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(silt_store_list_ids(layout->store, directory, prefix, &ids, err));
    *out = ids.count ? ids.items[beyond > 0 ? ids.count - 1 : 0] : 0;
    return SILT_OK;
}

silt_status silt_series_end(const silt_layout *layout, const char *kind, const char *hint,
                            int64_t *out, silt_error *err) {
    int beyond = strcmp(hint, "LATEST") == 0 ? 1 : -1;
    return find_end(layout, kind, read_hint(layout, kind, hint), beyond, out, err);
}

/* LATEST is written after its snapshot, and removed before a rollback. So one that stays ahead
 * tells of lost commits. */
silt_status silt_snapshot_latest_id(const silt_layout *layout, int64_t *out, silt_error *err) {
    int64_t hint = 0;
    for (int tries = 0; tries < 3; tries++) {
        hint = read_hint(layout, "snapshot", "LATEST");
        SILT_TRY(find_end(layout, "snapshot", hint, 1, out, err));
        if (*out >= hint) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ECORRUPT,
                          "restore it, or remove LATEST to go on from the snapshots that are left",
                          "%s/%s/snapshot/LATEST names snapshot-%ld, which is missing",
                          layout->store->root, layout->path, hint);
}

silt_status silt_snapshot_earliest_id(const silt_layout *layout, int64_t *out, silt_error *err) {
    return silt_series_end(layout, "snapshot", "EARLIEST", out, err);
}

silt_status silt_snapshot_read_latest(const silt_layout *layout, silt_snapshot *out,
                                      silt_error *err) {
    /* As in find_end, but reading the file shows that it exists. */
    int64_t hint = read_hint(layout, "snapshot", "LATEST");
    bool goes_on = true;
    if (hint) SILT_TRY(silt_snapshot_exists(layout, hint + 1, &goes_on, err));
    silt_snapshot_clear(out);
    silt_status status = goes_on ? SILT_ENOTFOUND : silt_snapshot_read(layout, hint, out, err);
    for (int tries = 0; status == SILT_ENOTFOUND && tries < 5;
         tries++) { /* it may just have expired */
        int64_t id = 0;
        SILT_TRY(silt_snapshot_latest_id(layout, &id, err));
        silt_snapshot_clear(out);
        status = id ? silt_snapshot_read(layout, id, out, err) : SILT_OK;
    }
    return status;
}

void silt_series_write_hint(const silt_layout *layout, const char *kind, const char *hint,
                            int64_t id) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s/%s", kind, hint);
    SILT_AUTO_FREE char *text = silt_sprintf("%ld", id);
    silt_error err;
    if (silt_store_put(layout->store, path, silt_slice_of(text), SILT_PUT_HINT, &err) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "%s", err.message);
    }
}

char *silt_holder_path(const silt_layout *layout, const char *kind, const char *name) {
    return silt_layout_path(layout, "%s/%s-%s", kind, kind, name);
}

silt_status silt_holder_names(const silt_layout *layout, const char *kind, silt_strings *out,
                              silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_layout_path(layout, "%s", kind);
    SILT_AUTO_FREE char *prefix = silt_sprintf("%s-", kind);
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(layout->store->ops->list(layout->store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        if (entry->is_directory || !silt_starts_with(entry->name, prefix)) continue;
        silt_strings_add(out, entry->name + strlen(prefix));
    }
    silt_strings_sort(out);
    return SILT_OK;
}

json_t *silt_snapshot_plain_json(const silt_snapshot *snapshot) {
    json_t *json = json_copy(snapshot->json);
    json_object_del(json, SILT_TAG_CREATED);
    json_object_del(json, SILT_TAG_RETAINED);
    return json;
}

void silt_tags_clear(silt_tags *tags) {
    SILT_EACH(tag, tags) {
        free(tag->name);
        silt_snapshot_clear(&tag->snapshot);
    }
    SILT_VEC_CLEAR(tags);
}

static int compare_tags(const void *left, const void *right) {
    const silt_tag *a = left, *b = right;
    int order = SILT_ORDER(a->snapshot.id, b->snapshot.id);
    return order ? order : strcmp(a->name, b->name);
}

silt_status silt_tags_read(const silt_layout *layout, silt_tags *out, silt_error *err) {
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_holder_names(layout, "tag", &names, err));
    SILT_EACH(name, &names) {
        SILT_AUTO_FREE char *path = silt_holder_path(layout, "tag", *name);
        silt_snapshot snapshot = {0};
        silt_status status = silt_snapshot_file_read(layout, path, &snapshot, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        SILT_PUSH(out, (silt_tag){silt_strdup(*name), snapshot});
    }
    SILT_SORT(out, compare_tags);
    return SILT_OK;
}

void silt_consumers_clear(silt_consumers *consumers) {
    SILT_EACH(consumer, consumers) free(consumer->name);
    SILT_VEC_CLEAR(consumers);
}

/* On a local disk Java rewrites a consumer in place, so for a moment it is empty. */
static silt_status read_consumer(const silt_layout *layout, const char *path, json_t **out,
                                 silt_error *err) {
    for (int tries = 1;; tries++) {
        silt_status status = silt_json_file_read(layout, path, out, err);
        if (status != SILT_ECORRUPT || tries == 10) return status;
        silt_sleep_ms(20);
    }
}

silt_status silt_consumers_read(const silt_layout *layout, silt_consumers *out, silt_error *err) {
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_holder_names(layout, "consumer", &names, err));
    SILT_EACH(name, &names) {
        SILT_AUTO_FREE char *path = silt_holder_path(layout, "consumer", *name);
        SILT_AUTO(json_t) json = NULL;
        silt_status status = read_consumer(layout, path, &json, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        SILT_PUSH(out, (silt_consumer){silt_strdup(*name), silt_json_int(json, "nextSnapshot", 0)});
    }
    return SILT_OK;
}

silt_status silt_consumer_write(const silt_layout *layout, const char *name, int64_t next_snapshot,
                                silt_error *err) {
    SILT_AUTO_FREE char *path = silt_holder_path(layout, "consumer", name);
    SILT_AUTO(json_t) json = json_pack("{sI}", "nextSnapshot", (json_int_t)next_snapshot);
    return silt_json_file_put(layout, path, json, SILT_PUT_REPLACE, err);
}

silt_status silt_consumer_remove(const silt_layout *layout, const char *name, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_holder_path(layout, "consumer", name);
    SILT_TRY(layout->store->ops->remove(layout->store, path, err));
    return silt_metadata_sync(layout, "consumer", err);
}

silt_status silt_metadata_sync(const silt_layout *layout, const char *directory, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s", directory);
    silt_status status = layout->store->ops->sync(layout->store, path, err);
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}
