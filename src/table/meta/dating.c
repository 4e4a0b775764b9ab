#include "table/meta/dating.h"

#include "base/clock.h"

#define MAX_SKEW_MS (3600 * INT64_C(1000))

int64_t silt_snapshot_time_after(const silt_snapshot *parent) {
    int64_t now_ms = silt_wall_ms();
    return parent->time_ms > now_ms + MAX_SKEW_MS ? now_ms : SILT_MAX(now_ms, parent->time_ms);
}

static silt_status read_either(const silt_layout *layout, int64_t id, silt_snapshot *out,
                               silt_error *err) {
    silt_status status = silt_snapshot_read(layout, id, out, err);
    if (status != SILT_ENOTFOUND) return status;
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "changelog/changelog-%ld", id);
    return silt_snapshot_file_read(layout, path, out, err);
}

/* Where wrong dates come in several runs, the bisection may find the end of a later one. That makes
 * the snapshot seem younger, which is the safe side. */
silt_status silt_snapshot_date(const silt_layout *layout, const silt_snapshot *snapshot,
                               int64_t *out_ms, silt_error *err) {
    int64_t plausible_ms = silt_wall_ms() + MAX_SKEW_MS, low = snapshot->id + 1, high = 0;
    *out_ms = snapshot->time_ms;
    if (*out_ms > plausible_ms) SILT_TRY(silt_snapshot_latest_id(layout, &high, err));
    while (low <= high) {
        int64_t middle = low + (high - low) / 2;
        SILT_LOCAL(silt_snapshot) later = {0};
        silt_status status = read_either(layout, middle, &later, err);
        if (status != SILT_ENOTFOUND) SILT_TRY(status);
        if (status == SILT_OK && later.time_ms <= plausible_ms) {
            *out_ms = later.time_ms;
            high = middle - 1;
        } else {
            low = middle + 1;
        }
    }
    return SILT_OK;
}
