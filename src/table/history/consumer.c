/* Consumers: streaming readers' positions, which keep snapshots from expiring. */
#include "base/clock.h"
#include "table/history/internal.h"
#include "table/write/claim.h"

static silt_status remove_consumer(const silt_layout *layout, const char *name, silt_error *err) {
    const char *slot = silt_claim_slot_of(name);
    return slot ? silt_claim_unpin(layout, slot, err) : silt_consumer_remove(layout, name, err);
}

silt_status silt_history_delete_consumer(silt_table *table, const char *name, silt_error *err) {
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    SILT_TRY(silt_history_check_name("consumer", name, err));
    return remove_consumer(layout, name, err);
}

silt_status silt_history_move_consumer(silt_table *table, const char *name, int64_t next_snapshot,
                                       silt_error *err) {
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    SILT_TRY(silt_history_check_name("consumer", name, err));
    if (silt_claim_slot_of(name)) {
        return silt_fail_cure(err, SILT_EINVALID, "leave out next_snapshot_id to delete it",
                              "the consumer '%s' guards a job's position, and cannot be moved",
                              name);
    }
    bool exists = false;
    SILT_TRY(silt_snapshot_exists(layout, next_snapshot, &exists, err));
    if (!exists) {
        return silt_fail_cure(err, SILT_ENOTFOUND,
                              "its system table $snapshots lists what there is",
                              "%s has no snapshot %ld", silt_table_name(table), next_snapshot);
    }
    return silt_consumer_write(layout, name, next_snapshot, err);
}

silt_status silt_consumers_hold_back(const silt_layout *layout, int64_t *end, silt_error *err) {
    SILT_LOCAL(silt_consumers) consumers = {0};
    SILT_TRY(silt_consumers_read(layout, &consumers, err));
    SILT_EACH(consumer, &consumers) *end = SILT_MIN(*end, consumer->next_snapshot);
    return SILT_OK;
}

silt_status silt_consumers_expire(const silt_layout *layout, silt_error *err) {
    if (layout->config.consumer_retention_ms == SILT_UNSET) return SILT_OK;
    int64_t before_ms = silt_wall_ms() - layout->config.consumer_retention_ms;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_holder_names(layout, "consumer", &names, err));
    SILT_EACH(name, &names) {
        SILT_AUTO_FREE char *path = silt_holder_path(layout, "consumer", *name);
        silt_file_info info;
        silt_status status = layout->store->ops->stat(layout->store, path, &info, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        if (info.modified_ms < before_ms) SILT_TRY(remove_consumer(layout, *name, err));
    }
    return SILT_OK;
}
