/* How a job takes a table, keeps it and lets it go. */
#include "table/write/internal.h"

void silt_ownership_clear(silt_ownership *ownership) {
    free(ownership->state);
    *ownership = (silt_ownership){0};
}

static void describe(const silt_version *version, const silt_claim *claim, silt_ownership *out) {
    *out =
        (silt_ownership){.state = silt_strdup(claim->state), .snapshot_id = version->snapshot.id};
    SILT_EACH(bucket, &version->buckets.entries)
        out->has_rows |= ((silt_files *)bucket->value)->count > 0;
}

silt_status silt_table_ownership(silt_table *table, silt_ownership *out, silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    SILT_LOCAL(silt_version) version = {0};
    SILT_LOCAL(silt_claim) claim = {0};
    SILT_TRY(silt_version_load_latest(layout, &version, NULL, err));
    SILT_TRY(silt_claim_read(layout, &version.snapshot, &claim, err));
    describe(&version, &claim, out);
    return SILT_OK;
}

void silt_writer_keep_going(silt_writer *writer) {
    writer->keeps_going = true;
}

silt_status silt_writer_claim(silt_writer *writer, silt_ownership *out, silt_error *err) {
    return silt_writer_claim_slot(writer, "", out, err);
}

static silt_status read_last_claim(silt_writer *writer, silt_claim *out, silt_error *err) {
    const silt_snapshot *latest = &writer->version.snapshot;
    memcpy(out->slot, writer->claim.slot, SILT_SLOT_SIZE);
    SILT_TRY(silt_writer_catch_up(writer, err));
    SILT_TRY(silt_claim_read(writer->layout, latest, out, err));
    return out->state ? silt_writer_look_for_loss(writer, out->snapshot_id, latest, err) : SILT_OK;
}

/* Two runs that start together could each end up with some of the tables, and both would stop. So
 * the first table decides: a run that has lost it takes no other from its rival. */
static silt_status check_first_claim(const silt_writer *writer, silt_error *err) {
    SILT_EACH(other, &writer->group->writers) {
        if (!(*other)->claim.epoch || (*other)->table == writer->table) continue;
        return silt_writer_blame_newer_run(*other, err) ? SILT_EFENCED : SILT_OK;
    }
    return SILT_OK;
}

static silt_status settle_in(silt_writer *writer, silt_ownership *out, silt_error *err) {
    SILT_TRY(silt_writer_save_claim(writer, true, err));
    SILT_TRY(silt_writer_keep_up(writer, false, err));
    SILT_TRY(silt_writer_adopt_backlog(writer, err));
    describe(&writer->version, &writer->claim, out);
    silt_writer_tell_files(writer);
    return SILT_OK;
}

silt_status silt_writer_claim_slot(silt_writer *writer, const char *slot, silt_ownership *out,
                                   silt_error *err) {
    SILT_ASSERT(!writer->claim.epoch && !writer->has_rows && strlen(slot) < SILT_SLOT_SIZE);
    memcpy(writer->claim.slot, slot, strlen(slot) + 1);
    writer->keeps_going = true;
    for (int64_t tries = 0; !writer->claim.epoch; tries++) {
        if (tries) SILT_TRY(silt_writer_back_off(writer, tries - 1, err));
        SILT_LOCAL(silt_claim) last = {0};
        SILT_TRY(read_last_claim(writer, &last, err));
        if (last.highest_epoch) SILT_TRY(check_first_claim(writer, err));
        SILT_TRY(silt_writer_try_claim(writer, last.highest_epoch + 1, last.state, err));
    }
    return settle_in(writer, out, err);
}

silt_status silt_writer_reclaim(silt_writer *writer, int64_t epoch, silt_ownership *out,
                                silt_error *err) {
    SILT_ASSERT(!writer->claim.epoch && !writer->has_rows && epoch);
    writer->keeps_going = true;
    SILT_LOCAL(silt_claim) last = {0};
    SILT_TRY(read_last_claim(writer, &last, err));
    SILT_SWAP(writer->claim, last);
    writer->claim.epoch = epoch;
    SILT_TRY(silt_writer_verify_claim(writer, &writer->version.snapshot, err));
    return settle_in(writer, out, err);
}

int64_t silt_writer_epoch(const silt_writer *writer) {
    return writer->claim.epoch;
}

silt_status silt_writer_check_claim(silt_writer *writer, silt_error *err) {
    SILT_LOCAL(silt_snapshot) latest = {0};
    SILT_TRY(silt_snapshot_read_latest(writer->layout, &latest, err));
    if (!writer->claim.epoch || silt_snapshot_same(&latest, &writer->version.snapshot))
        return SILT_OK;
    SILT_TRY(silt_writer_verify_claim(writer, &latest, err));
    return silt_writer_look_for_loss(writer, writer->version.snapshot.id, &latest, err);
}

bool silt_writer_blame_newer_run(silt_writer *writer, silt_error *err) {
    SILT_LOCAL(silt_snapshot) latest = {0};
    silt_error cause;
    bool is_fenced = silt_snapshot_read_latest(writer->layout, &latest, &cause) == SILT_OK &&
                     silt_writer_verify_claim(writer, &latest, &cause) == SILT_EFENCED;
    if (is_fenced) *err = cause;
    return is_fenced;
}

silt_status silt_writer_release(silt_writer *writer, silt_error *err) {
    silt_writer_await_expiry(writer);
    if (writer->claim.epoch) SILT_TRY(silt_writer_check_claim(writer, err));
    if (writer->expiry.is_owed) {
        silt_status status = silt_writer_expire(writer, &writer->version, true, err);
        silt_writer_warn_unless_done(writer, "expire snapshots", status, err);
    }
    return writer->claim.epoch ? silt_writer_save_claim(writer, false, err) : SILT_OK;
}
