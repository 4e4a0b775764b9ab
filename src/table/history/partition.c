/* Partition expiry: one OVERWRITE commit that removes the files of the partitions that are too old.
 * The files themselves go when the snapshots that hold them expire. */
#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "format/binary_row.h"
#include "table/history/internal.h"
#include "table/history/time_pattern.h"
#include "table/write/commit.h"

typedef struct {
    silt_slice bytes;   /* lent by the version */
    int64_t written_ms; /* its newest file's time, on the writer's clock; INT64_MAX if unknown */
    char *order, *name; /* only once it is found to be expired */
} partition;

typedef SILT_VEC(partition) partitions;

static void partitions_clear(partitions *all) {
    SILT_EACH(one, all) {
        free(one->order);
        free(one->name);
    }
    SILT_VEC_CLEAR(all);
}

static void list_partitions(const silt_version *version, partitions *out) {
    SILT_LOCAL(silt_map) known = {0};
    SILT_RESERVE(out, version->buckets.entries.count); /* so that items stay where they are */
    SILT_EACH(bucket, &version->buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) {
            silt_map_entry *entry = silt_map_entry_for(&known, (*file)->partition);
            if (!entry->value) {
                SILT_PUSH(out, (partition){.bytes = (*file)->partition, .written_ms = INT64_MIN});
                entry->value = &out->items[out->count - 1];
            }
            partition *found = entry->value;
            int64_t time_ms = (*file)->creation_time;
            found->written_ms =
                SILT_MAX(found->written_ms, time_ms == SILT_ABSENT ? INT64_MAX : time_ms);
        }
    }
}

static int64_t local_clock_ago(int64_t duration_ms) {
    return silt_clock_reading_ms(silt_zone_local(), silt_wall_ms()) - duration_ms;
}

silt_status silt_history_partitions(silt_table *table, int64_t idle_ms, silt_batch **out,
                                    silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    SILT_LOCAL(silt_version) version = {0};
    SILT_LOCAL(partitions) all = {0};
    SILT_TRY(silt_version_load_latest(layout, &version, NULL, err));
    list_partitions(&version, &all);
    int64_t until_ms = idle_ms == SILT_UNSET ? INT64_MAX : local_clock_ago(idle_ms);
    SILT_AUTO(silt_batch) values = silt_batch_new(layout->partition_type, all.count);
    SILT_EACH(one, &all) {
        if (one->written_ms <= until_ms) SILT_TRY(silt_binary_row_decode(one->bytes, values, err));
    }
    *out = SILT_TAKE(values);
    return SILT_OK;
}

/* Paimon reads times from the values as its legacy directory names spell them, unescaped. */
static silt_status spell_values(const silt_layout *layout, silt_slice bytes, silt_strings *out,
                                silt_error *err) {
    silt_layout legacy = *layout;
    legacy.config.legacy_partition_names = true;
    SILT_LOCAL(silt_buf) path = {0};
    SILT_TRY(silt_layout_partition_name(&legacy, bytes, &path, err));
    for (const char *at = silt_buf_text(&path); (at = strchr(at, '='));) {
        silt_buf value = {0};
        for (at++; *at != '/'; at += *at == '%' ? 3 : 1) {
            char c = *at;
            if (c == '%') c = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
            silt_buf_add_char(&value, c);
        }
        SILT_PUSH(out, silt_buf_take(&value));
    }
    return SILT_OK;
}

static char *substitute(const char *text, const char *column, const char *value) {
    SILT_AUTO_FREE char *variable = silt_sprintf("$%s", column);
    silt_buf out = {0};
    for (const char *found; (found = strstr(text, variable)); text = found + strlen(variable))
        silt_buf_printf(&out, "%.*s%s", (int)(found - text), text, value);
    silt_buf_add_text(&out, text);
    return silt_buf_take(&out);
}

static bool time_in_values(const silt_layout *layout, const silt_strings *values, int64_t *out_ms) {
    const silt_config *config = &layout->config;
    const char *pattern = config->partition_time_pattern;
    SILT_AUTO_FREE char *text = silt_strdup(pattern ? pattern : values->items[0]);
    for (size_t i = 0; pattern && i < values->count; i++) {
        if (strcmp(values->items[i], config->default_partition) == 0) return false;
        SILT_AUTO_FREE char *before = text;
        text = substitute(before, layout->partition_type->fields[i].name, values->items[i]);
    }
    return silt_time_pattern_parse(config->partition_time_format, text, out_ms);
}

static char *name_of(const silt_layout *layout, const silt_strings *values) {
    silt_buf name = {0};
    for (size_t i = 0; i < values->count; i++) {
        silt_buf_printf(&name, "%s%s=%s", i ? ", " : "", layout->partition_type->fields[i].name,
                        values->items[i]);
    }
    return silt_buf_take(&name);
}

static int compare_partitions(const void *a, const void *b) {
    return strcmp(((const partition *)a)->order, ((const partition *)b)->order);
}

/* In the order of their values as text. */
static silt_status find_expired(const silt_layout *layout, const silt_version *version,
                                partitions *out, silt_error *err) {
    int64_t before_ms = local_clock_ago(layout->config.partition_retention_ms);
    SILT_LOCAL(partitions) all = {0};
    SILT_AUTO_FREE char *undated = NULL;
    size_t undated_count = 0;
    list_partitions(version, &all);
    SILT_EACH(one, &all) {
        SILT_LOCAL(silt_strings) values = {0};
        SILT_TRY(spell_values(layout, one->bytes, &values, err));
        int64_t time_ms = one->written_ms;
        if (layout->config.partition_age == SILT_BY_VALUES_TIME &&
            !time_in_values(layout, &values, &time_ms)) {
            if (undated_count++ == 0) undated = name_of(layout, &values);
        } else if (time_ms < before_ms) {
            silt_buf order = {0};
            silt_strings_join(&values, ",", &order);
            SILT_PUSH(out, (partition){one->bytes, time_ms, silt_buf_take(&order),
                                       name_of(layout, &values)});
        }
    }
    if (undated) {
        silt_log(SILT_LOG_WARN,
                 "%s has partitions that never expire, since their values spell no time (%zu, such "
                 "as %s); see 'partition.timestamp-formatter' and 'partition.expiration-strategy'",
                 silt_table_name(layout->table), undated_count, undated);
    }
    SILT_SORT(out, compare_partitions);
    return SILT_OK;
}

static void add_removals(const silt_version *version, const silt_map *dropped,
                         silt_commit *commit) {
    SILT_EACH(bucket, &version->buckets.entries) {
        const silt_files *files = bucket->value;
        if (files->count && silt_map_get(dropped, files->items[0]->partition))
            silt_entries_add(&commit->entries, true, files);
    }
    SILT_EACH(file, &version->index) {
        if (!silt_map_get(dropped, file->partition)) continue;
        silt_index_add(&commit->index_updates, &(silt_index_file){.partition = file->partition,
                                                                  .bucket = file->bucket,
                                                                  .type = file->type,
                                                                  .name = ""});
    }
}

static silt_status check_writable(const silt_layout *layout, const silt_version *version,
                                  int64_t *schema_id, silt_error *err) {
    const silt_layout *newest = NULL;
    SILT_TRY(silt_table_newest_layout(layout->table, &newest, err));
    SILT_TRY(silt_layout_check(newest, SILT_FOR_WRITING, err));
    *schema_id = newest->schema->id;
    SILT_EACH(file, &version->index) {
        if (!file->is_foreign) continue;
        return silt_fail(err, SILT_EUNSUPPORTED, "Silt cannot carry over the %s index file %s",
                         file->type, file->name);
    }
    return SILT_OK;
}

/* `done` says that the removal is committed, or that there is nothing to remove. */
static silt_status try_once(const silt_layout *layout, const silt_committer *committer,
                            silt_version *version, silt_strings *expired, bool *done,
                            silt_error *err) {
    SILT_LOCAL(partitions) found = {0};
    SILT_TRY(silt_version_load_latest(layout, version, NULL, err));
    SILT_TRY(find_expired(layout, version, &found, err));
    *done = found.count == 0;
    if (*done) return SILT_OK;
    size_t count = SILT_MIN(found.count, (size_t)layout->config.partition_expire_limit);
    SILT_LOCAL(silt_map) dropped = {0};
    for (size_t i = 0; i < count; i++) silt_map_put(&dropped, found.items[i].bytes, &dropped);
    SILT_LOCAL(silt_commit) commit = {.kind = SILT_OVERWRITE_COMMIT,
                                      .user = committer->user,
                                      .identifier = committer->identifier,
                                      .properties = committer->properties};
    add_removals(version, &dropped, &commit);
    SILT_TRY(check_writable(layout, version, &commit.schema_id, err));
    if (committer->check) SILT_TRY(committer->check(committer->context, &version->snapshot, err));
    silt_commit_outcome outcome = SILT_NOT_COMMITTED;
    SILT_TRY(silt_commit_try(layout, &commit, version, &outcome, err));
    *done = outcome == SILT_COMMITTED;
    for (size_t i = 0; *done && i < count; i++) silt_strings_add(expired, found.items[i].name);
    return SILT_OK;
}

silt_status silt_partitions_expire(const silt_layout *layout, const silt_committer *committer,
                                   silt_version *version, silt_strings *expired, silt_error *err) {
    const silt_config *config = &layout->config;
    if (config->partition_age == SILT_BY_VALUES_TIME && config->partition_time_format) {
        SILT_TRY_CTX(silt_time_pattern_check(config->partition_time_format, err), err,
                     "option 'partition.timestamp-formatter'");
    }
    for (int64_t tries = 0; tries <= config->commit_retries; tries++) {
        bool done = false;
        SILT_TRY(try_once(layout, committer, version, expired, &done, err));
        if (done) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ECONFLICT, "nothing was committed; run it again",
                          "another writer has won every race to commit to %s",
                          silt_table_name(layout->table));
}

silt_status silt_history_expire_partitions(silt_table *table, silt_strings *expired,
                                           silt_error *err) {
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    if (layout->partition.count == 0)
        return silt_fail(err, SILT_EINVALID, "%s is not partitioned", silt_table_name(table));
    if (layout->config.partition_retention_ms == SILT_UNSET) {
        return silt_fail_cure(err, SILT_EINVALID, "give expiration_time, or set that option",
                              "%s has no 'partition.expiration-time'", silt_table_name(table));
    }
    char user[SILT_UUID_SIZE];
    silt_uuid(user);
    SILT_LOCAL(silt_version) version = {0};
    return silt_partitions_expire(layout, &(silt_committer){.user = user, .identifier = INT64_MAX},
                                  &version, expired, err);
}
