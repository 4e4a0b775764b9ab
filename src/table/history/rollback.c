/* Rollback. Later tags go first, then snapshots from the newest down, and files last; so the table
 * is at some snapshot of its own history all along. A writer notices that its parent has gone. */
#include "base/log.h"
#include "table/history/internal.h"
#include "table/write/claim.h"

enum { MAX_PASSES = 20 };

typedef struct {
    const silt_layout *layout;
    const silt_snapshot *target;
    silt_sweep sweep;
    /* Damage to what is being removed must not stop a rollback, which may be its cure. */
    silt_status gathered;
    silt_error problem;
} rollback;

static void rollback_clear(rollback *self) {
    silt_sweep_clear(&self->sweep);
}

/* The ids after the target's among the files KIND/KIND-ID, ascending. */
static silt_status list_later(const rollback *self, const char *kind, silt_ids *out,
                              silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_layout_path(self->layout, "%s", kind);
    SILT_AUTO_FREE char *prefix = silt_sprintf("%s-", kind);
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(silt_store_list_ids(self->layout->store, directory, prefix, &ids, err));
    SILT_EACH(id, &ids) {
        if (*id > self->target->id) SILT_PUSH(out, *id);
    }
    return SILT_OK;
}

static silt_status remove_tags(rollback *self, silt_error *err) {
    const silt_layout *layout = self->layout;
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_EACH(tag, &tags) {
        if (tag->snapshot.id <= self->target->id) continue;
        if (self->gathered == SILT_OK)
            self->gathered = silt_sweep_add_contents(&self->sweep, &tag->snapshot, &self->problem);
        SILT_AUTO_FREE char *path = silt_holder_path(layout, "tag", tag->name);
        SILT_TRY(layout->store->ops->remove(layout->store, path, err));
    }
    return tags.count ? silt_metadata_sync(layout, "tag", err) : SILT_OK;
}

static silt_status gather_snapshot(silt_sweep *sweep, int64_t id, bool is_oldest, silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_TRY(silt_snapshot_read(sweep->layout, id, &snapshot, err));
    SILT_TRY(
        (is_oldest ? silt_sweep_add_contents : silt_sweep_add_metadata)(sweep, &snapshot, err));
    SILT_TRY(silt_sweep_add_changes(sweep, snapshot.delta, err));
    return silt_sweep_add_changes(sweep, snapshot.changelog, err);
}

static silt_status remove_snapshot(rollback *self, int64_t id, bool is_oldest, bool must_restore,
                                   silt_error *err) {
    const silt_layout *layout = self->layout;
    if (self->gathered == SILT_OK)
        self->gathered = gather_snapshot(&self->sweep, id, is_oldest, &self->problem);
    if (must_restore && is_oldest) { /* as late as can be, since it leaves a gap meanwhile */
        SILT_AUTO_FREE char *path = silt_snapshot_path(layout, self->target->id);
        SILT_AUTO(json_t) json = silt_snapshot_plain_json(self->target);
        SILT_TRY(silt_json_file_put(layout, path, json, SILT_PUT_REPLACE, err));
    }
    bool stands = true;
    if (must_restore) {
        SILT_AUTO_FREE char *path = silt_snapshot_path(layout, id);
        SILT_TRY(layout->store->ops->remove(layout->store, path, err));
    } else {
        SILT_TRY(silt_snapshot_retire(layout, id, self->target, &stands, err));
    }
    if (!stands) {
        return silt_fail_cure(err, SILT_ECONFLICT, "roll back to a later snapshot, or to a tag",
                              "snapshot %ld expired during the rollback, which stopped at %ld",
                              self->target->id, id);
    }
    /* One by one, so that a power cut leaves no gap. */
    return silt_metadata_sync(layout, "snapshot", err);
}

static silt_status remove_hint(const silt_layout *layout, const char *kind, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s/LATEST", kind);
    SILT_TRY(layout->store->ops->remove(layout->store, path, err));
    return silt_metadata_sync(layout, kind, err);
}

/* A commit that slips in on top of one of them is found by the next pass. Meanwhile no LATEST would
 * be right throughout, so readers list the snapshots. */
static silt_status remove_snapshots(rollback *self, bool must_restore, silt_error *err) {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        SILT_AUTO_VEC silt_ids ids = {0};
        SILT_TRY(list_later(self, "snapshot", &ids, err));
        if (ids.count == 0) {
            silt_series_write_hint(self->layout, "snapshot", "LATEST", self->target->id);
            return silt_metadata_sync(self->layout, "snapshot", err);
        }
        SILT_TRY(remove_hint(self->layout, "snapshot", err));
        for (size_t i = ids.count; i-- > 0;)
            SILT_TRY(remove_snapshot(self, ids.items[i], i == 0, must_restore, err));
        if (must_restore)
            silt_series_write_hint(self->layout, "snapshot", "EARLIEST", self->target->id);
        must_restore = false;
    }
    return silt_fail_cure(err, SILT_ECONFLICT, "stop the writer, and roll back again",
                          "another writer keeps committing to %s",
                          silt_table_name(self->layout->table));
}

/* Those that Paimon has kept of expired snapshots. Their files become orphans. */
static silt_status remove_changelogs(const rollback *self, silt_error *err) {
    const silt_layout *layout = self->layout;
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_later(self, "changelog", &ids, err));
    if (ids.count == 0) return SILT_OK;
    SILT_TRY(remove_hint(layout, "changelog", err));
    for (size_t i = ids.count; i-- > 0;) {
        SILT_AUTO_FREE char *path =
            silt_layout_path(layout, "changelog/changelog-%ld", ids.items[i]);
        SILT_TRY(layout->store->ops->remove(layout->store, path, err));
        SILT_TRY(silt_metadata_sync(layout, "changelog", err));
    }
    return SILT_OK;
}

/* The jobs' claims as they were at the target, and the slots of those that have a consumer. */
typedef struct {
    SILT_VEC(silt_claim) all;
    silt_strings pinned;
} claims;

static void claims_clear(claims *self) {
    SILT_EACH(claim, &self->all) silt_claim_clear(claim);
    SILT_VEC_CLEAR(&self->all);
    silt_strings_clear(&self->pinned);
}

static silt_status read_claims(const rollback *self, claims *out, silt_error *err) {
    SILT_LOCAL(silt_strings) slots = {0};
    SILT_TRY(silt_claim_slots(self->layout, &slots, err));
    SILT_EACH(slot, &slots) {
        SILT_PUSH(&out->all, (silt_claim){0});
        silt_claim *claim = &out->all.items[out->all.count - 1];
        memcpy(claim->slot, *slot, strlen(*slot));
        SILT_TRY(silt_claim_read(self->layout, self->target, claim, err));
    }
    return SILT_OK;
}

static silt_status roll_claims_back(const rollback *self, const claims *jobs, bool pins_all,
                                    silt_error *err) {
    SILT_EACH(claim, &jobs->all) {
        bool pins = pins_all || silt_strings_find(&jobs->pinned, claim->slot) >= 0;
        SILT_TRY(silt_claim_roll_back(self->layout, claim, self->target, pins, err));
    }
    return SILT_OK;
}

/* Notes the jobs' consumers, and warns of the readers that are ahead. */
static silt_status review_consumers(const rollback *self, claims *jobs, silt_error *err) {
    SILT_LOCAL(silt_consumers) consumers = {0};
    SILT_TRY(silt_consumers_read(self->layout, &consumers, err));
    SILT_EACH(consumer, &consumers) {
        const char *slot = silt_claim_slot_of(consumer->name);
        if (slot) {
            silt_strings_add(&jobs->pinned, slot);
        } else if (consumer->next_snapshot - 1 > self->target->id) {
            silt_log(SILT_LOG_WARN,
                     "the consumer '%s' has read beyond snapshot %ld, and will miss new changes "
                     "unless sys.reset_consumer moves it",
                     consumer->name, self->target->id);
        }
    }
    return SILT_OK;
}

/* Never gives up good snapshots for one that cannot be read. */
static silt_status check_target(const silt_layout *layout, const silt_snapshot *target,
                                int64_t latest, bool *stands, silt_error *err) {
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(silt_version_load(layout, target, &version, err));
    SILT_EACH(bucket, &version.buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) {
            if ((*file)->external_path) continue;
            SILT_AUTO_FREE char *path = NULL;
            silt_file_info info;
            SILT_TRY(silt_file_path(layout, *file, &path, err));
            SILT_TRY(layout->store->ops->stat(layout->store, path, &info, err));
        }
    }
    int64_t earliest = 0;
    SILT_TRY(silt_snapshot_stands(layout, target, stands, err));
    SILT_TRY(silt_snapshot_earliest_id(layout, &earliest, err));
    if (*stands || (target->id < earliest && latest)) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "it is not part of the table's history");
}

silt_status silt_history_roll_back(silt_table *table, const silt_snapshot *target,
                                   int64_t *previous_id, silt_error *err) {
    const silt_layout *layout = NULL;
    bool stands = false;
    SILT_TRY(silt_history_layout(table, &layout, err));
    SILT_TRY(silt_snapshot_latest_id(layout, previous_id, err));
    SILT_TRY_CTX(check_target(layout, target, *previous_id, &stands, err), err,
                 "cannot roll %s back to snapshot %ld", silt_table_name(table), target->id);
    SILT_LOCAL(rollback) self = {layout, target, .sweep = {.layout = layout}};
    SILT_LOCAL(claims) jobs = {0};
    SILT_TRY(read_claims(&self, &jobs, err));
    SILT_TRY(review_consumers(&self, &jobs, err));

    /* Pinned, so that if this is cut short the job's later snapshots still overrule it. */
    SILT_TRY(roll_claims_back(&self, &jobs, true, err));
    SILT_TRY(remove_tags(&self, err));
    SILT_TRY(remove_snapshots(&self, !stands, err));
    SILT_TRY(remove_changelogs(&self, err));
    /* Both again, for what a running writer has added meanwhile. */
    SILT_TRY(remove_tags(&self, err));
    SILT_TRY(roll_claims_back(&self, &jobs, false, err));
    silt_sweep_try_finish(&self.sweep, self.gathered, &self.problem);
    return SILT_OK;
}
