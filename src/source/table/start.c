/* Where a streaming read starts, by Paimon's rules. */
#include "base/log.h"
#include "source/table/cursor.h"
#include "table/history/internal.h"
#include "table/meta/dating.h"
#include "table/read/travel.h"
#include "table/write/claim.h"

/* `first` counts long-lived changelogs. Without any snapshot, the range is from 1 to 0. */
typedef struct {
    int64_t first, first_snapshot, latest;
} history;

static silt_status read_history(const silt_layout *layout, history *out, silt_error *err) {
    SILT_TRY(silt_series_end(layout, "changelog", "EARLIEST", &out->first, err));
    SILT_TRY(silt_snapshot_earliest_id(layout, &out->first_snapshot, err));
    SILT_TRY(silt_snapshot_latest_id(layout, &out->latest, err));
    out->first_snapshot = SILT_MAX(out->first_snapshot, 1);
    if (!out->first || out->first > out->first_snapshot) out->first = out->first_snapshot;
    return SILT_OK;
}

/* Leaves `out` at 0 if the read has no consumer to start from. */
static silt_status read_consumer(const silt_layout *layout, int64_t *out, silt_error *err) {
    const char *name = layout->config.consumer;
    if (!name || layout->config.consumer_starts_anew) return SILT_OK;
    SILT_LOCAL(silt_consumers) consumers = {0};
    SILT_TRY(silt_consumers_read(layout, &consumers, err));
    SILT_EACH(consumer, &consumers) {
        if (strcmp(consumer->name, name) == 0) *out = SILT_MAX(consumer->next_snapshot, 1);
    }
    return SILT_OK;
}

static int64_t at_least(const silt_layout *layout, int64_t id, int64_t first) {
    if (id >= first) return id;
    silt_log(SILT_LOG_WARN, "snapshot %ld of %s has expired, so the read starts at snapshot %ld",
             id, silt_table_name(layout->table), first);
    return first;
}

static silt_status from_id(silt_cursor *cursor, history kept, int64_t id, const char *cure,
                           silt_error *err) {
    if (id <= kept.latest + 1) {
        return silt_cursor_place(cursor, at_least(cursor->layout, id, kept.first), err);
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, cure,
                          "a read cannot start at snapshot %ld: the next one will be %ld", id,
                          kept.latest + 1);
}

/* The first snapshot that was committed at or after the time. */
static silt_status from_time(silt_cursor *cursor, history kept, int64_t time_ms, silt_error *err) {
    int64_t low = kept.first, high = kept.latest + 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        SILT_LOCAL(silt_snapshot) snapshot = {0};
        silt_status status = silt_cursor_read(cursor, middle, &snapshot, err);
        if (status != SILT_ENOTFOUND) SILT_TRY(status);
        int64_t snapshot_ms = 0;
        SILT_TRY(silt_snapshot_date(cursor->layout, &snapshot, &snapshot_ms, err));
        if (status == SILT_OK && snapshot_ms >= time_ms) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return silt_cursor_place(cursor, low, err);
}

static silt_status select_whole(const silt_layout *layout, history kept, silt_snapshot *out,
                                silt_error *err) {
    int64_t id = layout->config.scan_snapshot;
    if (id == 1 && !kept.latest) return SILT_OK;
    if (id) return silt_select_by_id(layout, at_least(layout, id, kept.first_snapshot), out, err);
    SILT_LOCAL(silt_selection) selection = {0};
    SILT_TRY(silt_select_snapshots(layout, &selection, err));
    SILT_SWAP(*out, selection.last);
    if (out->id + 1 >= kept.first) return SILT_OK;
    return silt_fail_cure(err, SILT_ENOTFOUND, "choose a later tag, or read this one in batch mode",
                          "the changes after snapshot %ld have expired", out->id);
}

silt_status silt_cursor_check_options(const silt_layout *layout, silt_error *err) {
    silt_scan_mode mode = SILT_SCAN_DEFAULT;
    int64_t time_ms = 0;
    SILT_TRY(silt_select_mode(&layout->config, &mode, &time_ms, err));
    if (mode == SILT_SCAN_INCREMENTAL) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                              "an incremental read is not supported in streaming mode");
    }
    const char *name = layout->config.consumer;
    if (!name) return SILT_OK;
    SILT_TRY(silt_history_check_name("consumer", name, err));
    if (silt_claim_slot_of(name)) {
        return silt_fail_cure(err, SILT_EINVALID, "choose another 'consumer-id'",
                              "the consumer '%s' guards a job's position", name);
    }
    return SILT_OK;
}

silt_status silt_cursor_settle(silt_cursor *cursor, silt_snapshot *whole, silt_error *err) {
    const silt_layout *layout = cursor->layout;
    silt_scan_mode mode = SILT_SCAN_DEFAULT;
    int64_t time_ms = 0, consumed = 0, id = layout->config.scan_snapshot;
    history kept;
    SILT_TRY(silt_select_mode(&layout->config, &mode, &time_ms, err));
    SILT_TRY(read_consumer(layout, &consumed, err));
    SILT_TRY(read_history(layout, &kept, err));
    if (consumed) {
        return from_id(cursor, kept, consumed,
                       "the consumer is ahead of the table: set 'consumer.ignore-progress'", err);
    }
    if (mode == SILT_SCAN_FROM_SNAPSHOT && id) {
        return from_id(cursor, kept, id, "its system table $snapshots lists what there is", err);
    }
    if (mode == SILT_SCAN_LATEST) return silt_cursor_place(cursor, kept.latest + 1, err);
    if (mode == SILT_SCAN_FROM_TIMESTAMP) return from_time(cursor, kept, time_ms, err);
    SILT_TRY(select_whole(layout, kept, whole, err));
    SILT_TRY(silt_cursor_place(cursor, whole->id + 1, err));
    if (whole->id) silt_cursor_pass(cursor, whole);
    return SILT_OK;
}
