/* Long-lived changelogs. When a table keeps changes for longer than snapshots, an expiring snapshot
 * leaves a copy of its file in changelog/, which streaming readers follow instead. That holds the
 * changelog files or, without a producer, the lists of manifests and the appended data files. */
#include "base/clock.h"
#include "table/history/internal.h"
#include "table/meta/dating.h"

bool silt_changelogs_outlive(const silt_config *config) {
    return config->min_changelogs > config->min_snapshots ||
           config->max_changelogs > config->max_snapshots ||
           config->changelog_retention_ms > config->snapshot_retention_ms;
}

static char *changelog_path(const silt_layout *layout, int64_t id) {
    return silt_layout_path(layout, "changelog/changelog-%ld", id);
}

static silt_status read_changelog(const silt_layout *layout, int64_t id, silt_snapshot *out,
                                  silt_error *err) {
    SILT_AUTO_FREE char *path = changelog_path(layout, id);
    return silt_snapshot_file_read(layout, path, out, err);
}

silt_status silt_changelog_keep(const silt_layout *layout, int64_t id, silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    silt_status status = silt_snapshot_read(layout, id, &snapshot, err);
    if (status == SILT_OK && snapshot.changelog.name) { /* one restored from a tag has lost it */
        SILT_AUTO_FREE char *list =
            silt_layout_path(layout, "manifest/%s", snapshot.changelog.name);
        silt_file_info info;
        status = layout->store->ops->stat(layout->store, list, &info, err);
    }
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    SILT_AUTO_FREE char *path = changelog_path(layout, id);
    SILT_TRY(silt_json_file_put(layout, path, snapshot.json, SILT_PUT_REPLACE, err));
    silt_series_write_hint(layout, "changelog", "LATEST", id);
    return SILT_OK;
}

/* The counts include the snapshots. The newest stays, as Paimon expects. */
static silt_status plan(const silt_layout *layout, int64_t latest, silt_snapshot_range *out,
                        silt_error *err) {
    const silt_config *config = &layout->config;
    int64_t most = 0;
    SILT_TRY(silt_series_end(layout, "changelog", "EARLIEST", &out->first, err));
    SILT_TRY(silt_series_end(layout, "changelog", "LATEST", &most, err));
    most = SILT_MIN(most, latest - config->min_changelogs + 1);
    most = SILT_MIN(most, out->first + SILT_MIN(config->expire_limit, latest));
    SILT_TRY(silt_consumers_hold_back(layout, &most, err));
    int64_t before_ms = silt_wall_ms() - config->changelog_retention_ms;
    out->end = SILT_MAX(SILT_MIN(latest - config->max_changelogs + 1, most), out->first);
    for (; out->end < most; out->end++) {
        SILT_LOCAL(silt_snapshot) changelog = {0};
        silt_status status = read_changelog(layout, out->end, &changelog, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        int64_t time_ms = 0;
        SILT_TRY(silt_snapshot_date(layout, &changelog, &time_ms, err));
        if (time_ms >= before_ms) break;
    }
    return SILT_OK;
}

static silt_status gather(silt_sweep *sweep, int64_t id, silt_error *err) {
    SILT_LOCAL(silt_snapshot) changelog = {0};
    SILT_TRY(read_changelog(sweep->layout, id, &changelog, err));
    if (changelog.changelog.name) return silt_sweep_add_changes(sweep, changelog.changelog, err);
    SILT_TRY(silt_sweep_add_removed(sweep, &changelog, false, err));
    return silt_sweep_add_lists(sweep, &changelog, err);
}

/* A manifest lives through consecutive commits, so the next one that has its lists is enough. */
static silt_status spare_successors(silt_sweep *sweep, int64_t first_id, silt_error *err) {
    SILT_LOCAL(silt_snapshot) next = {0};
    int64_t earliest = 0;
    SILT_TRY(silt_snapshot_earliest_id(sweep->layout, &earliest, err));
    SILT_TRY(silt_snapshot_read(sweep->layout, earliest, &next, err));
    SILT_TRY(silt_sweep_spare_metadata(sweep, &next, err));
    if (sweep->layout->config.producer != SILT_NO_CHANGELOG) return SILT_OK;
    for (int64_t id = first_id; id < earliest; id++) {
        silt_status status = read_changelog(sweep->layout, id, &next, err);
        if (status == SILT_OK) status = silt_sweep_spare_lists(sweep, &next, err);
        if (status != SILT_ENOTFOUND) return status;
    }
    return SILT_OK;
}

silt_status silt_changelogs_expire(const silt_layout *layout, const silt_version *latest,
                                   silt_error *err) {
    if (!silt_changelogs_outlive(&layout->config)) return SILT_OK;
    silt_snapshot_range range = {0};
    int64_t earliest = 0;
    SILT_TRY(plan(layout, latest->snapshot.id, &range, err));
    SILT_TRY(silt_snapshot_earliest_id(layout, &earliest, err));
    range.end = SILT_MIN(range.end, earliest);
    if (range.end <= range.first) return SILT_OK;

    SILT_LOCAL(silt_sweep) sweep = {.layout = layout};
    for (int64_t id = range.first; id < range.end; id++) {
        silt_status status = gather(&sweep, id, err);
        if (status != SILT_ENOTFOUND) SILT_TRY(status);
    }
    bool stands = false;
    SILT_TRY(spare_successors(&sweep, range.end, err));
    SILT_TRY(silt_snapshot_stands(layout, &latest->snapshot, &stands, err));
    if (!stands) return SILT_OK;
    for (int64_t id = range.first; id < range.end; id++) {
        SILT_AUTO_FREE char *path = changelog_path(layout, id);
        SILT_TRY(silt_metadata_sync(layout, "changelog", err)); /* as for snapshots */
        SILT_TRY(layout->store->ops->remove(layout->store, path, err));
    }
    silt_series_write_hint(layout, "changelog", "EARLIEST", range.end);
    /* The files that a commit removed were last in the snapshot before it. */
    range.first--;
    return silt_expiry_finish(&sweep, range, latest, err);
}
