#include "table/write/claim.h"

#define VERSION "1"
#define VERSION_KEY "silt.version"
#define EPOCH_KEY "silt.epoch"
#define STATE_KEY "silt.state"
#define CONSUMER "silt-checkpoint"

void silt_claim_clear(silt_claim *claim) {
    free(claim->state);
    *claim = (silt_claim){0};
}

json_t *silt_claim_properties(int64_t epoch, const char *state) {
    SILT_AUTO_FREE char *digits = silt_sprintf("%ld", epoch);
    SILT_AUTO(json_t) properties = json_pack("{ss ss}", VERSION_KEY, VERSION, EPOCH_KEY, digits);
    if (state && json_object_set_new(properties, STATE_KEY, json_string(state)) != 0) return NULL;
    return SILT_TAKE(properties);
}

static silt_status parse(const json_t *properties, silt_claim *out, silt_error *err) {
    const char *version = silt_json_text(properties, VERSION_KEY);
    const char *epoch = silt_json_text(properties, EPOCH_KEY);
    if (!version || !epoch) return silt_fail(err, SILT_ECORRUPT, "the job's record is incomplete");
    if (strcmp(version, VERSION) != 0) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "upgrade Silt",
                              "the job's record has version %s, and this Silt reads " VERSION,
                              version);
    }
    out->state = silt_strdup(silt_json_text(properties, STATE_KEY));
    return silt_parse_int(epoch, &out->epoch, err);
}

static silt_status list_checkpoints(const silt_layout *layout, silt_ids *out, silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_layout_path(layout, "silt");
    return silt_store_list_ids(layout->store, directory, "checkpoint-", out, err);
}

static char *checkpoint_path(const silt_layout *layout, int64_t id) {
    return silt_layout_path(layout, "silt/checkpoint-%ld", id);
}

static silt_status read_checkpoint(const silt_layout *layout, int64_t *id, silt_claim *out,
                                   silt_error *err) {
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < 5;
         tries++) { /* a newer may replace it */
        SILT_AUTO_VEC silt_ids ids = {0};
        SILT_TRY(list_checkpoints(layout, &ids, err));
        *id = ids.count ? ids.items[ids.count - 1] : 0;
        if (*id == 0) return SILT_OK;
        SILT_AUTO_FREE char *path = checkpoint_path(layout, *id);
        SILT_AUTO(json_t) json = NULL;
        status = silt_json_file_read(layout, path, &json, err);
        if (status == SILT_OK)
            SILT_TRY_CTX(parse(json, out, err), err, "%s/%s", layout->store->root, path);
    }
    return status;
}

silt_status silt_claim_read(const silt_layout *layout, const silt_snapshot *latest, silt_claim *out,
                            silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    silt_snapshot_copy(&snapshot, latest);
    while (snapshot.id > 1 && !silt_snapshot_property(&snapshot, VERSION_KEY)) {
        silt_status status = silt_snapshot_read(layout, snapshot.id - 1, &snapshot, err);
        if (status == SILT_ENOTFOUND) break;
        SILT_TRY(status);
    }
    SILT_LOCAL(silt_claim) saved = {0};
    int64_t saved_id = 0;
    SILT_TRY(read_checkpoint(layout, &saved_id, &saved, err));
    int64_t saved_epoch = saved.epoch;
    if (silt_snapshot_property(&snapshot, VERSION_KEY)) {
        SILT_TRY_CTX(parse(json_object_get(snapshot.json, "properties"), out, err), err,
                     "snapshot %ld of %s", snapshot.id, silt_table_name(layout->table));
    } else if (saved_id < snapshot.id) { /* otherwise it is from a future that was rolled back */
        SILT_SWAP(*out, saved);
    }
    out->highest_epoch = SILT_MAX(out->epoch, saved_epoch);
    return SILT_OK;
}

silt_status silt_claim_save(const silt_layout *layout, const silt_claim *claim, int64_t snapshot_id,
                            bool pin, silt_error *err) {
    SILT_AUTO(json_t) json = silt_claim_properties(claim->epoch, claim->state);
    SILT_AUTO_FREE char *path = checkpoint_path(layout, snapshot_id);
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_checkpoints(layout, &ids, err));
    int64_t latest = 0;
    SILT_TRY(silt_snapshot_latest_id(layout, &latest, err));
    SILT_TRY(silt_json_file_put(layout, path, json, SILT_PUT_REPLACE, err));
    SILT_EACH(id, &ids) {
        if (*id >= snapshot_id && *id <= latest) continue; /* this one, or a newer run's */
        SILT_AUTO_FREE char *outdated = checkpoint_path(layout, *id);
        SILT_TRY(layout->store->ops->remove(layout->store, outdated, err));
    }
    return pin ? silt_consumer_write(layout, CONSUMER, snapshot_id, err)
               : silt_consumer_remove(layout, CONSUMER, err);
}
