/* A tag is a copy of a snapshot's file. With a retention it also holds that, and the time of its
 * making on the maker's local clock. */
#include "base/calendar.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/suggest.h"
#include "table/history/internal.h"

silt_status silt_history_tag(silt_table *table, const char *name, silt_snapshot *out,
                             silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    SILT_TRY(silt_history_check_name("tag", name, err));
    SILT_AUTO_FREE char *path = silt_holder_path(layout, "tag", name);
    silt_status status = silt_snapshot_file_read(layout, path, out, err);
    if (status != SILT_ENOTFOUND) return status;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_holder_names(layout, "tag", &names, err));
    silt_suggestion near = {.typed = name};
    SILT_EACH(other, &names) silt_suggestion_offer(&near, *other);
    silt_error_format(err, SILT_ENOTFOUND, "%s has no tag '%s'", silt_table_name(table), name);
    if (near.best) silt_error_cure(err, "did you mean '%s'?", near.best);
    return SILT_ENOTFOUND;
}

static json_t *tag_json(const silt_snapshot *snapshot, int64_t retention_ms) {
    json_t *json = silt_snapshot_plain_json(snapshot);
    if (retention_ms == SILT_UNSET) return json;
    int64_t now_ms = silt_clock_reading_ms(silt_zone_local(), silt_wall_ms());
    silt_date date = silt_date_of_days(silt_floor_div(now_ms / 1000, SILT_DAY_SECONDS));
    int second = (int)silt_floor_mod(now_ms / 1000, SILT_DAY_SECONDS);
    json_object_set_new(json, SILT_TAG_CREATED,
                        json_pack("[iiiiiii]", (int)date.year, date.month, date.day, second / 3600,
                                  second / 60 % 60, second % 60, (int)(now_ms % 1000) * 1000000));
    json_object_set_new(json, SILT_TAG_RETAINED, json_real((double)retention_ms / 1000));
    return json;
}

/* Whether the snapshot, or a tag of another name, has held the files until now. */
static silt_status is_held(const silt_layout *layout, const char *name,
                           const silt_snapshot *snapshot, bool *out, silt_error *err) {
    SILT_TRY(silt_snapshot_stands(layout, snapshot, out, err));
    if (*out) return SILT_OK;
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_EACH(tag, &tags) {
        *out |= strcmp(tag->name, name) != 0 && silt_snapshot_same(&tag->snapshot, snapshot);
    }
    return SILT_OK;
}

/* After the tags have gone for good. Expiry sees to those whose snapshots are still there. */
static silt_status gather_untagged(silt_sweep *sweep, const silt_tags *gone, silt_error *err) {
    SILT_EACH(tag, gone) {
        bool stands = false;
        SILT_TRY(silt_snapshot_stands(sweep->layout, &tag->snapshot, &stands, err));
        if (!stands) SILT_TRY(silt_sweep_add_contents(sweep, &tag->snapshot, err));
    }
    return SILT_OK;
}

static void free_files(const silt_layout *layout, const silt_tags *gone) {
    SILT_LOCAL(silt_sweep) sweep = {.layout = layout};
    silt_error err;
    silt_sweep_try_finish(&sweep, gather_untagged(&sweep, gone, &err), &err);
}

/* Notes a tag that is about to go. One that is damaged can go too, and leaves orphans. */
static silt_status note_tag(const silt_layout *layout, const char *path, silt_tags *gone,
                            silt_error *err) {
    silt_tag tag = {0};
    silt_status status = silt_snapshot_file_read(layout, path, &tag.snapshot, err);
    if (status == SILT_OK) SILT_PUSH(gone, tag);
    return status == SILT_ECORRUPT ? SILT_OK : status;
}

silt_status silt_tag_put(const silt_layout *layout, const char *name, const silt_snapshot *snapshot,
                         int64_t retention_ms, silt_put_mode mode, silt_error *err) {
    SILT_TRY(silt_history_check_name("tag", name, err));
    SILT_AUTO_FREE char *path = silt_holder_path(layout, "tag", name);
    SILT_LOCAL(silt_tags) replaced = {0};
    silt_status status = mode == SILT_PUT_NEW ? SILT_OK : note_tag(layout, path, &replaced, err);
    if (status != SILT_ENOTFOUND) SILT_TRY(status);
    SILT_AUTO(json_t) json = tag_json(snapshot, retention_ms);
    SILT_TRY(silt_metadata_sync(layout, "snapshot", err));
    status = silt_json_file_put(layout, path, json, mode, err);
    if (status == SILT_EEXISTS) {
        return silt_fail_cure(err, SILT_EEXISTS, "choose another name, or delete that tag first",
                              "%s already has a tag '%s'", silt_table_name(layout->table), name);
    }
    SILT_TRY(status);
    bool held = false;
    status = is_held(layout, name, snapshot, &held, err);
    if (status != SILT_OK || !held) silt_store_discard(layout->store, path);
    SILT_TRY(status);
    if (!held) {
        return silt_fail_cure(err, SILT_ECONFLICT, "tag a later snapshot",
                              "snapshot %ld of %s went away while it was being tagged",
                              snapshot->id, silt_table_name(layout->table));
    }
    free_files(layout, &replaced);
    return SILT_OK;
}

/* Paimon's writers fail on a snapshot that has the tags of two periods. */
static silt_status check_period(const silt_layout *layout, const char *name,
                                const silt_snapshot *snapshot, silt_error *err) {
    if (!silt_tag_names_a_period(&layout->config, name)) return SILT_OK;
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_EACH(tag, &tags) {
        if (tag->snapshot.id != snapshot->id || strcmp(tag->name, name) == 0) continue;
        if (!silt_tag_names_a_period(&layout->config, tag->name)) continue;
        return silt_fail_cure(err, SILT_EINVALID, "choose a name that does not spell a period",
                              "snapshot %ld already has the automatic tag '%s'", snapshot->id,
                              tag->name);
    }
    return SILT_OK;
}

silt_status silt_history_create_tag(silt_table *table, const char *name,
                                    const silt_snapshot *snapshot, int64_t retention_ms,
                                    silt_error *err) {
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    SILT_TRY(check_period(layout, name, snapshot, err));
    return silt_tag_put(layout, name, snapshot, retention_ms, SILT_PUT_NEW, err);
}

silt_status silt_history_delete_tags(silt_table *table, const silt_strings *names,
                                     silt_error *err) {
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    SILT_EACH(name, names) SILT_TRY(silt_history_check_name("tag", *name, err));
    SILT_LOCAL(silt_tags) gone = {0};
    SILT_EACH(name, names) {
        SILT_AUTO_FREE char *path = silt_holder_path(layout, "tag", *name);
        silt_status status = note_tag(layout, path, &gone, err);
        if (status == SILT_ENOTFOUND) {
            silt_log(SILT_LOG_WARN, "%s has no tag '%s'", silt_table_name(table), *name);
            continue;
        }
        SILT_TRY(status);
        SILT_TRY(layout->store->ops->remove(layout->store, path, err));
    }
    if (gone.count == 0) return SILT_OK;
    SILT_TRY(silt_metadata_sync(layout, "tag", err));
    free_files(layout, &gone);
    return SILT_OK;
}

/* From the year to the nanosecond, without the last two if they are zero. */
static int64_t creation_time_ms(const silt_snapshot *tag) {
    static const int64_t highest[] = {9999, 12, 31, 23, 59, 59, 999999999};
    const json_t *parts = json_object_get(tag->json, SILT_TAG_CREATED);
    int64_t at[SILT_COUNT(highest)];
    for (size_t i = 0; i < SILT_COUNT(at); i++) {
        at[i] = json_integer_value(json_array_get(parts, i));
        if (at[i] < (i < 3) || at[i] > highest[i]) return SILT_UNSET;
    }
    int64_t days = silt_date_to_days((silt_date){at[0], (int)at[1], (int)at[2]});
    int64_t seconds = days * SILT_DAY_SECONDS + at[3] * 3600 + at[4] * 60 + at[5];
    return silt_zone_instant(silt_zone_local(), seconds) * 1000 + at[6] / 1000000;
}

static silt_status is_expired(const silt_layout *layout, const silt_tag *tag, int64_t older_than_ms,
                              bool *out, silt_error *err) {
    int64_t created_ms = creation_time_ms(&tag->snapshot);
    const json_t *seconds = json_object_get(tag->snapshot.json, SILT_TAG_RETAINED);
    if (created_ms != SILT_UNSET && json_is_number(seconds)) {
        *out = created_ms < older_than_ms ||
               (double)(silt_wall_ms() - created_ms) > json_number_value(seconds) * 1000;
        return SILT_OK;
    }
    *out = false;
    if (older_than_ms == SILT_UNSET) return SILT_OK;
    SILT_AUTO_FREE char *path = silt_holder_path(layout, "tag", tag->name);
    silt_file_info info;
    silt_status status = layout->store->ops->stat(layout->store, path, &info, err);
    *out = status == SILT_OK && info.modified_ms < older_than_ms;
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

silt_status silt_history_expire_tags(silt_table *table, int64_t older_than_ms,
                                     silt_strings *expired, silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_EACH(tag, &tags) {
        bool is_over = false;
        SILT_TRY(is_expired(layout, tag, older_than_ms, &is_over, err));
        if (is_over) silt_strings_add(expired, tag->name);
    }
    return expired->count ? silt_history_delete_tags(table, expired, err) : SILT_OK;
}
