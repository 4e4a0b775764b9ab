/* Finds the snapshot that an operation is about, and takes snapshots away safely. */
#include "base/calendar.h"
#include "table/history/internal.h"
#include "table/meta/dating.h"

silt_status silt_history_layout(silt_table *table, const silt_layout **out, silt_error *err) {
    *out = silt_table_layout(table);
    SILT_TRY_CTX(silt_layout_check(*out, SILT_FOR_READING, err), err, "table %s",
                 silt_table_name(table));
    return SILT_OK;
}

silt_status silt_history_check_name(const char *kind, const char *name, silt_error *err) {
    if (silt_slice_trim(silt_slice_of(name)).size && !strchr(name, '/')) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "use a name that is not blank and has no '/'",
                          "'%s' cannot be the name of a %s", name, kind);
}

int64_t silt_clock_reading_ms(const silt_zone *zone, int64_t instant_ms) {
    int64_t reading = 0;
    int32_t offset_ms = silt_zone_offset(zone, silt_floor_div(instant_ms, 1000)) * 1000;
    return __builtin_add_overflow(instant_ms, offset_ms, &reading) ? instant_ms : reading;
}

silt_status silt_snapshot_stands(const silt_layout *layout, const silt_snapshot *snapshot,
                                 bool *out, silt_error *err) {
    SILT_LOCAL(silt_snapshot) stored = {0};
    silt_status status = silt_snapshot_read(layout, snapshot->id, &stored, err);
    *out = status == SILT_OK && silt_snapshot_same(&stored, snapshot);
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

silt_status silt_snapshot_retire(const silt_layout *layout, int64_t id, const silt_snapshot *kept,
                                 bool *stands, silt_error *err) {
    silt_store *store = layout->store;
    SILT_TRY(silt_snapshot_stands(layout, kept, stands, err));
    if (!*stands) return SILT_OK;
    SILT_AUTO_FREE char *path = silt_snapshot_path(layout, id);
    SILT_LOCAL(silt_buf) contents = {0};
    silt_status status = silt_store_read(store, path, &contents, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    SILT_TRY(store->ops->remove(store, path, err));
    SILT_TRY(silt_snapshot_stands(layout, kept, stands, err));
    if (*stands) return SILT_OK;
    int64_t latest = 0;
    SILT_TRY(silt_snapshot_latest_id(layout, &latest, err));
    if (latest >= id) return SILT_OK;
    return silt_store_put(store, path, silt_buf_slice(&contents), SILT_PUT_NEW, err);
}

static silt_status none_found(silt_table *table, const char *which, int64_t number,
                              silt_error *err) {
    return silt_fail_cure(err, SILT_ENOTFOUND,
                          "its system tables $snapshots and $tags list what there is",
                          "%s has no snapshot %s%ld", silt_table_name(table), which, number);
}

silt_status silt_history_snapshot(silt_table *table, int64_t id, silt_snapshot *out,
                                  silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    if (id == 0) {
        SILT_TRY(silt_snapshot_read_latest(layout, out, err));
        if (out->id) return SILT_OK;
        return silt_fail_cure(err, SILT_ENOTFOUND, "write to the table first",
                              "%s has no snapshot yet", silt_table_name(table));
    }
    silt_status status = silt_snapshot_read(layout, id, out, err);
    if (status != SILT_ENOTFOUND) return status;
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_EACH(tag, &tags) {
        if (tag->snapshot.id != id) continue;
        silt_snapshot_copy(out, &tag->snapshot);
        return SILT_OK;
    }
    return none_found(table, "", id, err);
}

/* The snapshots on either side of a time, by bisection. One that does not exist has the id 0. */
static silt_status find_around(const silt_layout *layout, int64_t time_ms, bool equal_is_before,
                               silt_snapshot *before, silt_snapshot *after, silt_error *err) {
    int64_t low = 0, high = 0;
    SILT_TRY(silt_snapshot_earliest_id(layout, &low, err));
    SILT_TRY(silt_snapshot_latest_id(layout, &high, err));
    while (low && low <= high) {
        int64_t middle = low + (high - low) / 2;
        SILT_LOCAL(silt_snapshot) probe = {0};
        silt_status status = silt_snapshot_read(layout, middle, &probe, err);
        if (status != SILT_ENOTFOUND) SILT_TRY(status); /* otherwise it has just expired */
        int64_t probe_ms = 0;
        SILT_TRY(silt_snapshot_date(layout, &probe, &probe_ms, err));
        if (!probe.id || probe_ms < time_ms || (equal_is_before && probe_ms == time_ms)) {
            silt_snapshot_copy(before, &probe);
            low = middle + 1;
        } else {
            silt_snapshot_copy(after, &probe);
            high = middle - 1;
        }
    }
    return SILT_OK;
}

silt_status silt_history_first_since(silt_table *table, int64_t time_ms, silt_snapshot *out,
                                     silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    SILT_LOCAL(silt_snapshot) before = {0};
    SILT_LOCAL(silt_tags) tags = {0};
    silt_snapshot_clear(out);
    SILT_TRY(find_around(layout, time_ms, false, &before, out, err));
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_EACH(tag, &tags) {
        if (tag->snapshot.time_ms >= time_ms && (!out->id || tag->snapshot.id < out->id))
            silt_snapshot_copy(out, &tag->snapshot);
    }
    return out->id ? SILT_OK : none_found(table, "that was committed at or after ", time_ms, err);
}

silt_status silt_history_last_until(silt_table *table, int64_t time_ms, silt_snapshot *out,
                                    silt_error *err) {
    SILT_LOCAL(silt_snapshot) after = {0};
    silt_snapshot_clear(out);
    SILT_TRY(find_around(silt_table_layout(table), time_ms, true, out, &after, err));
    return out->id ? SILT_OK : none_found(table, "that was committed at or before ", time_ms, err);
}
