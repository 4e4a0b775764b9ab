/* Snapshot expiry. A snapshot goes before the files that only it needed, so that every snapshot
 * that exists is whole; a crash in between leaves orphans. */
#include "base/clock.h"
#include "table/history/internal.h"
#include "table/meta/dating.h"

silt_retention silt_retention_of(silt_table *table) {
    const silt_config *config = &silt_table_layout(table)->config;
    return (silt_retention){config->min_snapshots, config->max_snapshots,
                            silt_wall_ms() - config->snapshot_retention_ms, config->expire_limit};
}

silt_status silt_expiry_plan(const silt_layout *layout, silt_retention retention, int64_t latest,
                             silt_snapshot_range *out, silt_error *err) {
    *out = (silt_snapshot_range){0};
    if (latest <= retention.min_count) return SILT_OK;
    SILT_TRY(silt_snapshot_earliest_id(layout, &out->first, err));
    int64_t most =
        SILT_MIN(latest - retention.min_count + 1, out->first + SILT_MIN(retention.limit, latest));
    out->end = SILT_MAX(SILT_MIN(latest - retention.max_count + 1, most), out->first);
    for (; out->end < most; out->end++) {
        SILT_LOCAL(silt_snapshot) successor = {0};
        silt_status status = silt_snapshot_read(layout, out->end + 1, &successor, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        int64_t time_ms = 0;
        SILT_TRY(silt_snapshot_date(layout, &successor, &time_ms, err));
        if (time_ms >= retention.before_ms) break;
    }
    return SILT_OK;
}

/* Whether appended data files, and the lists that name them, pass to long-lived changelogs. */
static bool keeps_appended(const silt_config *config) {
    return silt_changelogs_outlive(config) && config->producer == SILT_NO_CHANGELOG;
}

static silt_status gather_one(silt_sweep *sweep, int64_t id, bool is_first, silt_error *err) {
    const silt_config *config = &sweep->layout->config;
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_TRY(silt_snapshot_read(sweep->layout, id, &snapshot, err));
    if (!is_first) SILT_TRY(silt_sweep_add_removed(sweep, &snapshot, keeps_appended(config), err));
    if (!silt_changelogs_outlive(config))
        SILT_TRY(silt_sweep_add_changes(sweep, snapshot.changelog, err));
    if (!keeps_appended(config)) SILT_TRY(silt_sweep_add_lists(sweep, &snapshot, err));
    return silt_sweep_add_index(sweep, &snapshot, err);
}

/* What the expiring snapshots refer to, while they are still there. */
static silt_status gather(silt_sweep *sweep, silt_snapshot_range range, silt_error *err) {
    for (int64_t id = range.first; id < range.end; id++) {
        silt_status status = gather_one(sweep, id, id == range.first, err);
        /* Someone else has been expiring too, and may have been cut short. */
        if (status != SILT_ENOTFOUND) SILT_TRY(status);
    }
    return SILT_OK;
}

static silt_status meet_survivor(silt_sweep *sweep, int64_t id, silt_snapshot *out,
                                 silt_error *err) {
    SILT_TRY(silt_snapshot_read(sweep->layout, id, out, err));
    SILT_TRY(silt_sweep_add_removed(sweep, out, keeps_appended(&sweep->layout->config), err));
    return silt_sweep_spare_metadata(sweep, out, err);
}

static bool has_data_files(const silt_sweep *sweep) {
    SILT_EACH(entry, &sweep->garbage.entries) {
        if (entry->value && strstr(entry->key.data + strlen(sweep->layout->path), "/bucket-"))
            return true;
    }
    return false;
}

/* A file lives through consecutive snapshots, so of the tags before the range only the last can
 * hold one that the range lets go. */
static silt_status spare_tagged(silt_sweep *sweep, silt_snapshot_range range, silt_error *err) {
    bool has_data = has_data_files(sweep);
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(sweep->layout, &tags, err));
    for (size_t i = 0; i < tags.count && tags.items[i].snapshot.id < range.end; i++) {
        if (i + 1 < tags.count && tags.items[i + 1].snapshot.id <= range.first) continue;
        SILT_TRY((has_data ? silt_sweep_spare_contents
                           : silt_sweep_spare_metadata)(sweep, &tags.items[i].snapshot, err));
    }
    return SILT_OK;
}

/* Except that Paimon can commit an old snapshot's files again, as the latest. */
static void spare_latest(silt_sweep *sweep, const silt_version *latest) {
    const silt_snapshot *snapshot = &latest->snapshot;
    if (snapshot->index_manifest) silt_map_mark(&sweep->needed, snapshot->index_manifest);
    if (snapshot->statistics) silt_map_mark(&sweep->needed, snapshot->statistics);
    SILT_EACH(file, &latest->index) silt_map_mark(&sweep->needed, file->name);
    if (!has_data_files(sweep)) return;
    SILT_EACH(bucket, &latest->buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) silt_sweep_spare_file(sweep, *file);
    }
}

silt_status silt_expiry_finish(silt_sweep *sweep, silt_snapshot_range range,
                               const silt_version *latest, silt_error *err) {
    SILT_TRY(spare_tagged(sweep, range, err));
    SILT_TRY(silt_sweep_spare_branches(sweep, err));
    spare_latest(sweep, latest);
    return silt_sweep_finish(sweep, err);
}

silt_status silt_expiry_run(const silt_layout *layout, const silt_version *latest,
                            silt_snapshot_range *range, silt_error *err) {
    if (range->end <= range->first) return SILT_OK;
    silt_snapshot_range wanted = *range;
    SILT_TRY(silt_consumers_hold_back(layout, &wanted.end, err));
    range->end = range->first;
    if (wanted.end <= wanted.first) return SILT_OK;

    SILT_LOCAL(silt_sweep) sweep = {.layout = layout};
    SILT_LOCAL(silt_snapshot) survivor = {0};
    SILT_TRY(gather(&sweep, wanted, err));
    silt_status status = meet_survivor(&sweep, wanted.end, &survivor, err);
    if (status == SILT_ENOTFOUND) return SILT_OK; /* someone else has expired further */
    SILT_TRY(status);
    /* If the latest stands, no rollback has mixed two histories in what was gathered. */
    bool stands = false;
    SILT_TRY(silt_snapshot_stands(layout, &latest->snapshot, &stands, err));
    SILT_TRY(silt_metadata_sync(layout, "consumer", err));
    while (stands && range->end < wanted.end) {
        /* One by one, so that a power cut leaves no gap. */
        SILT_TRY(silt_metadata_sync(layout, "snapshot", err));
        if (silt_changelogs_outlive(&layout->config))
            SILT_TRY(silt_changelog_keep(layout, range->end, err));
        SILT_TRY(silt_snapshot_retire(layout, range->end, &survivor, &stands, err));
        range->end += stands;
    }
    if (!stands) return SILT_OK;
    silt_series_write_hint(layout, "snapshot", "EARLIEST", wanted.end);
    return silt_expiry_finish(&sweep, wanted, latest, err);
}

silt_status silt_history_expire_snapshots(silt_table *table, silt_retention retention,
                                          int64_t *count, silt_error *err) {
    SILT_ASSERT(retention.min_count >= 1 && retention.max_count >= retention.min_count);
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    SILT_LOCAL(silt_version) latest = {0};
    silt_snapshot_range range = {0};
    SILT_TRY(silt_version_load_latest(layout, &latest, NULL, err));
    SILT_TRY(silt_expiry_plan(layout, retention, latest.snapshot.id, &range, err));
    SILT_TRY(silt_expiry_run(layout, &latest, &range, err));
    *count = range.end - range.first;
    return silt_changelogs_expire(layout, &latest, err);
}
