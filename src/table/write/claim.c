#include "table/write/claim.h"

#define VERSION "1"
#define VERSION_KEY "silt.version"
#define EPOCH_KEY "silt.epoch"
#define STATE_KEY "silt.state"
#define SLOT_KEY "silt.slot"
#define SLOT_PREFIX "job-"
#define COMMIT_KEY "silt.commit"   /* in a checkpoint: the delta list of its snapshot */
#define RUNNING_KEY "silt.running" /* in a checkpoint: the job may have committed since */
#define DOUBT_MARK "doubted:"

const char *silt_claim_doubted_state(const char *state) {
    return state && silt_starts_with(state, DOUBT_MARK) ? state + strlen(DOUBT_MARK) : NULL;
}

/* In the state itself, so that it stays until the job has committed another. */
static void cast_doubt(silt_claim *claim) {
    if (silt_claim_doubted_state(claim->state)) return;
    SILT_AUTO_FREE char *state = claim->state;
    claim->state = silt_sprintf(DOUBT_MARK "%s", state ? state : "");
}

void silt_claim_clear(silt_claim *claim) {
    free(claim->state);
    *claim = (silt_claim){0};
}

char *silt_claim_directory(const silt_layout *layout, const char *slot) {
    return silt_layout_path(layout, "silt%s%s", *slot ? "/" SLOT_PREFIX : "", slot);
}

static const char *slot_after(const char *name, const char *prefix) {
    if (!silt_starts_with(name, prefix)) return NULL;
    const char *slot = name + strlen(prefix);
    size_t digits = strspn(slot, "0123456789abcdef");
    return digits == SILT_SLOT_SIZE - 1 && !slot[digits] ? slot : NULL;
}

const char *silt_claim_slot_of(const char *consumer) {
    return strcmp(consumer, SILT_CLAIM_CONSUMER) == 0
               ? ""
               : slot_after(consumer, SILT_CLAIM_CONSUMER "-");
}

silt_status silt_claim_slots(const silt_layout *layout, silt_strings *out, silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_claim_directory(layout, "");
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(layout->store->ops->list(layout->store, directory, &listing, err));
    silt_strings_add(out, "");
    SILT_EACH(entry, &listing) {
        const char *slot = slot_after(entry->name, SLOT_PREFIX);
        if (slot) silt_strings_add(out, slot);
    }
    return SILT_OK;
}

static silt_status set_pin(const silt_layout *layout, const char *slot, int64_t snapshot,
                           silt_error *err) {
    SILT_AUTO_FREE char *name = silt_sprintf(SILT_CLAIM_CONSUMER "%s%s", *slot ? "-" : "", slot);
    return snapshot ? silt_consumer_write(layout, name, snapshot, err)
                    : silt_consumer_remove(layout, name, err);
}

static bool is_of_slot(const silt_snapshot *snapshot, const char *slot) {
    const char *own = silt_snapshot_property(snapshot, SLOT_KEY);
    return silt_snapshot_property(snapshot, VERSION_KEY) && strcmp(own ? own : "", slot) == 0;
}

json_t *silt_claim_properties(const char *slot, int64_t epoch, const char *state) {
    SILT_AUTO_FREE char *digits = silt_sprintf("%ld", epoch);
    SILT_AUTO(json_t) properties = json_pack("{ss ss}", VERSION_KEY, VERSION, EPOCH_KEY, digits);
    if (*slot) json_object_set_new(properties, SLOT_KEY, json_string(slot));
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

static silt_status list_checkpoints(const silt_layout *layout, const char *slot, silt_ids *out,
                                    silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_claim_directory(layout, slot);
    return silt_store_list_ids(layout->store, directory, "checkpoint-", out, err);
}

static char *checkpoint_path(const silt_layout *layout, const char *slot, int64_t id) {
    SILT_AUTO_FREE char *directory = silt_claim_directory(layout, slot);
    return silt_sprintf("%s/checkpoint-%ld", directory, id);
}

/* Whether the checkpoint of snapshot `id` belongs to the history that runs from `oldest` to
 * `latest`, and not to a future that Paimon has rolled back. */
static silt_status is_in_history(const silt_layout *layout, int64_t id, const json_t *checkpoint,
                                 int64_t oldest, const silt_snapshot *latest, bool *out,
                                 silt_error *err) {
    *out = id < oldest;
    if (*out || id > latest->id) return SILT_OK;
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    silt_snapshot_copy(&snapshot, latest);
    silt_status status =
        id == latest->id ? SILT_OK : silt_snapshot_read(layout, id, &snapshot, err);
    *out = status == SILT_ENOTFOUND ||
           silt_same_text(snapshot.delta.name, silt_json_text(checkpoint, COMMIT_KEY));
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

/* The newest. `json` stays NULL if there is none. */
static silt_status read_checkpoint(const silt_layout *layout, int64_t *id, json_t **json,
                                   silt_claim *out, silt_error *err) {
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < 5;
         tries++) { /* a newer may replace it */
        SILT_AUTO_VEC silt_ids ids = {0};
        SILT_TRY(list_checkpoints(layout, out->slot, &ids, err));
        if (ids.count == 0) return SILT_OK;
        *id = ids.items[ids.count - 1];
        SILT_AUTO_FREE char *path = checkpoint_path(layout, out->slot, *id);
        status = silt_json_file_read(layout, path, json, err);
        if (status == SILT_OK)
            SILT_TRY_CTX(parse(*json, out, err), err, "%s/%s", layout->store->root, path);
    }
    return status;
}

silt_status silt_claim_read(const silt_layout *layout, const silt_snapshot *latest, silt_claim *out,
                            silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    silt_snapshot_copy(&snapshot, latest);
    while (snapshot.id > 1 && !is_of_slot(&snapshot, out->slot)) {
        silt_status status = silt_snapshot_read(layout, snapshot.id - 1, &snapshot, err);
        if (status == SILT_ENOTFOUND) break;
        SILT_TRY(status);
    }
    SILT_LOCAL(silt_claim) saved = {0};
    memcpy(saved.slot, out->slot, SILT_SLOT_SIZE);
    SILT_AUTO(json_t) checkpoint = NULL;
    SILT_TRY(read_checkpoint(layout, &saved.snapshot_id, &checkpoint, &saved, err));
    int64_t saved_epoch = saved.epoch;
    if (is_of_slot(&snapshot, out->slot)) {
        SILT_TRY_CTX(parse(json_object_get(snapshot.json, "properties"), out, err), err,
                     "snapshot %ld of %s", snapshot.id, silt_table_name(layout->table));
        out->snapshot_id = snapshot.id;
    } else if (checkpoint) {
        bool counts = false;
        SILT_TRY(is_in_history(layout, saved.snapshot_id, checkpoint, snapshot.id, latest, &counts,
                               err));
        if (json_object_get(checkpoint, RUNNING_KEY) && saved.snapshot_id + 1 < snapshot.id)
            cast_doubt(&saved);
        if (counts) SILT_SWAP(*out, saved);
    }
    out->highest_epoch = SILT_MAX(out->epoch, saved_epoch);
    return SILT_OK;
}

/* Other checkpoints go, except later ones up to `latest`: those are a newer run's. With 0, that is
 * the table's latest snapshot. */
static silt_status save(const silt_layout *layout, const silt_claim *claim, int64_t epoch,
                        const silt_snapshot *snapshot, int64_t latest, bool pin, silt_error *err) {
    SILT_AUTO(json_t) json = silt_claim_properties(claim->slot, epoch, claim->state);
    json_object_set_new(json, COMMIT_KEY, json_string(snapshot->delta.name));
    if (pin) json_object_set_new(json, RUNNING_KEY, json_string("true"));
    SILT_AUTO_FREE char *path = checkpoint_path(layout, claim->slot, snapshot->id);
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_checkpoints(layout, claim->slot, &ids, err));
    if (!latest) SILT_TRY(silt_snapshot_latest_id(layout, &latest, err));
    SILT_TRY(silt_json_file_put(layout, path, json, SILT_PUT_REPLACE, err));
    SILT_EACH(id, &ids) {
        if (*id == snapshot->id || (*id > snapshot->id && *id <= latest)) continue;
        SILT_AUTO_FREE char *outdated = checkpoint_path(layout, claim->slot, *id);
        SILT_TRY(layout->store->ops->remove(layout->store, outdated, err));
    }
    return set_pin(layout, claim->slot, pin ? snapshot->id : 0, err);
}

silt_status silt_claim_save(const silt_layout *layout, const silt_claim *claim,
                            const silt_snapshot *snapshot, bool pin, silt_error *err) {
    return save(layout, claim, claim->epoch, snapshot, 0, pin, err);
}

silt_status silt_claim_roll_back(const silt_layout *layout, const silt_claim *claim,
                                 const silt_snapshot *target, bool pin, silt_error *err) {
    if (!claim->highest_epoch) return SILT_OK;
    SILT_TRY(save(layout, claim, claim->highest_epoch, target, target->id, pin, err));
    SILT_AUTO_FREE char *directory = silt_claim_directory(layout, claim->slot);
    return layout->store->ops->sync(layout->store, directory, err);
}

silt_status silt_claim_unpin(const silt_layout *layout, const char *slot, silt_error *err) {
    SILT_LOCAL(silt_snapshot) latest = {0};
    SILT_LOCAL(silt_claim) claim = {0};
    memcpy(claim.slot, slot, strlen(slot));
    SILT_TRY(silt_snapshot_read_latest(layout, &latest, err));
    SILT_TRY(silt_claim_read(layout, &latest, &claim, err));
    if (!claim.epoch) return set_pin(layout, slot, 0, err);
    return save(layout, &claim, claim.highest_epoch, &latest, 0, false, err);
}
