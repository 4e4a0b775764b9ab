/* Snapshot files, and the tags and consumers that hold on to them. */
#pragma once

#include "base/json.h"
#include "table/layout.h"

typedef enum {
    SILT_APPEND_COMMIT,
    SILT_COMPACT_COMMIT,
    SILT_OVERWRITE_COMMIT,
    SILT_ANALYZE_COMMIT
} silt_commit_kind;

const char *silt_commit_kind_name(silt_commit_kind kind);

typedef struct {
    const char *name; /* NULL if there is no such list */
    int64_t size;     /* -1 if unknown */
} silt_list_ref;

/* The zero value, with id 0, is the empty table before the first commit. */
typedef struct {
    int64_t id, schema_id;
    silt_list_ref base, delta, changelog;
    const char *index_manifest, *statistics; /* or NULL */
    const char *user;
    int64_t identifier, time_ms;
    silt_commit_kind kind;
    int64_t total_rows, delta_rows, changelog_rows;
    json_t *json; /* the whole file, which owns the texts */
} silt_snapshot;

void silt_snapshot_clear(silt_snapshot *snapshot);
void silt_snapshot_copy(silt_snapshot *to, const silt_snapshot *from);

/* The same commit, and not merely the same id, which a rollback frees for another. */
bool silt_snapshot_same(const silt_snapshot *a, const silt_snapshot *b);
const char *silt_snapshot_property(const silt_snapshot *snapshot, const char *key); /* or NULL */

/* These replace what `out` holds. A snapshot or tag that is not there is SILT_ENOTFOUND. */
SILT_CHECKED silt_status silt_snapshot_of_json(json_t *json, silt_snapshot *out, silt_error *err);
SILT_CHECKED silt_status silt_snapshot_read(const silt_layout *layout, int64_t id,
                                            silt_snapshot *out, silt_error *err);
SILT_CHECKED silt_status silt_snapshot_file_read(const silt_layout *layout, const char *path,
                                                 silt_snapshot *out, silt_error *err);
SILT_CHECKED silt_status silt_snapshot_read_latest(const silt_layout *layout, silt_snapshot *out,
                                                   silt_error *err);

/* 0 if there is none. */
SILT_CHECKED silt_status silt_snapshot_latest_id(const silt_layout *layout, int64_t *out,
                                                 silt_error *err);
SILT_CHECKED silt_status silt_snapshot_earliest_id(const silt_layout *layout, int64_t *out,
                                                   silt_error *err);
SILT_CHECKED silt_status silt_snapshot_exists(const silt_layout *layout, int64_t id, bool *out,
                                              silt_error *err);
SILT_FRESH char *silt_snapshot_path(const silt_layout *layout, int64_t id);

/* Snapshots and long-lived changelogs are a series of files KIND/KIND-ID, with the hints "EARLIEST"
 * and "LATEST". An empty one ends at 0. Readers check hints, so failing to write one is only
 * logged. */
SILT_CHECKED silt_status silt_series_end(const silt_layout *layout, const char *kind,
                                         const char *hint, int64_t *out, silt_error *err);
void silt_series_write_hint(const silt_layout *layout, const char *kind, const char *hint,
                            int64_t id);

/* Tags and consumers are the files KIND/KIND-NAME. Their names come sorted. */
SILT_FRESH char *silt_holder_path(const silt_layout *layout, const char *kind, const char *name);
SILT_CHECKED silt_status silt_holder_names(const silt_layout *layout, const char *kind,
                                           silt_strings *out, silt_error *err);

/* What a tag's file may hold beyond a snapshot's, and a copy without that. */
#define SILT_TAG_CREATED "tagCreateTime"
#define SILT_TAG_RETAINED "tagTimeRetained"
json_t *silt_snapshot_plain_json(const silt_snapshot *snapshot);

typedef struct {
    char *name;
    silt_snapshot snapshot;
} silt_tag;

typedef SILT_VEC(silt_tag) silt_tags;

void silt_tags_clear(silt_tags *tags);
SILT_CHECKED silt_status silt_tags_read(const silt_layout *layout, silt_tags *out,
                                        silt_error *err); /* by snapshot id */

typedef struct {
    char *name;
    int64_t next_snapshot;
} silt_consumer;

typedef SILT_VEC(silt_consumer) silt_consumers;

void silt_consumers_clear(silt_consumers *consumers);
SILT_CHECKED silt_status silt_consumers_read(const silt_layout *layout, silt_consumers *out,
                                             silt_error *err);
SILT_CHECKED silt_status silt_consumer_write(const silt_layout *layout, const char *name,
                                             int64_t next_snapshot, silt_error *err);
SILT_CHECKED silt_status silt_consumer_remove(const silt_layout *layout, const char *name,
                                              silt_error *err);

/* Small JSON files inside the table. Errors name the file. */
SILT_CHECKED silt_status silt_json_file_read(const silt_layout *layout, const char *path,
                                             json_t **out, silt_error *err);
SILT_CHECKED silt_status silt_json_file_put(const silt_layout *layout, const char *path,
                                            const json_t *json, silt_put_mode mode,
                                            silt_error *err);

/* Whether a name from stored metadata stays inside the directory that it is joined to. */
bool silt_is_plain_name(const char *name);

/* Makes what one of the table's directories holds durable, if it is there. That is also due before
 * building on another process's work, since that process may have died short of its own sync. */
SILT_CHECKED silt_status silt_metadata_sync(const silt_layout *layout, const char *directory,
                                            silt_error *err);
