/* Catches a writer up with what others have committed. Two writers never interleave: the rows of
 * the one that commits later are written again if need be, so that they come after the other's. */
#include "table/write/internal.h"

silt_status silt_writer_verify_claim(const silt_writer *writer, const silt_snapshot *latest,
                                     silt_error *err) {
    if (!writer->claim.epoch) return SILT_OK;
    SILT_LOCAL(silt_claim) stored = {0};
    memcpy(stored.slot, writer->claim.slot, SILT_SLOT_SIZE);
    SILT_TRY(silt_claim_read(writer->layout, latest, &stored, err));
    const char *name = silt_table_name(writer->table);
    if (stored.highest_epoch > writer->claim.epoch) {
        return silt_fail_cure(err, SILT_EFENCED, "run one job for each table",
                              "a newer run has taken over %s", name);
    }
    /* The job itself knows whether it has committed since its checkpoint. */
    const char *own = writer->claim.state, *doubted = silt_claim_doubted_state(stored.state);
    bool is_same = silt_same_text(stored.state, own) || silt_same_text(doubted, own ? own : "");
    if (stored.epoch == writer->claim.epoch && is_same) return SILT_OK;
    return silt_fail_cure(
        err, SILT_ECONFLICT, "start the job again",
        "%s was rolled back or dropped while the job was writing it, or another writer "
        "has replaced its last commit",
        name);
}

silt_status silt_writer_conflict(const silt_writer *writer, const char *what, silt_error *err) {
    return silt_fail_cure(err, SILT_ECONFLICT, "nothing was committed; run it again",
                          "another writer has %s %s", what, silt_table_name(writer->table));
}

static void forget_assigner(silt_writer *writer, silt_partition *partition) {
    silt_assigner_free(SILT_TAKE(partition->assigner));
    silt_index *files = &writer->unpublished_index;
    size_t kept = 0;
    SILT_EACH(file, files) {
        if (silt_slice_equal(file->partition, partition->bytes)) {
            silt_index_file_discard(writer->layout, file);
        } else {
            files->items[kept++] = *file;
        }
    }
    files->count = kept;
}

static silt_status rebase_partition(silt_writer *writer, silt_partition *partition,
                                    silt_files *displaced, silt_error *err) {
    bool keys_may_move =
        partition->assigner && !silt_assigner_matches(partition->assigner, &writer->version.index);
    if (keys_may_move) forget_assigner(writer, partition);
    SILT_EACH(entry, &partition->buckets.entries) {
        silt_bucket *bucket = entry->value;
        if (bucket->added.count && silt_map_get(&writer->rescaled, partition->bytes)) {
            return silt_writer_conflict(writer, "changed the number of buckets of", err);
        }
        SILT_LOCAL(silt_files) files = {0};
        SILT_TRY(silt_writer_files(writer, bucket->partition, bucket->number, &files, err));
        silt_bucket_rebase(bucket, writer->layout, &files, keys_may_move, displaced);
    }
    return SILT_OK;
}

static silt_status write_again(silt_writer *writer, const silt_files *files, silt_error *err) {
    if (files->count == 0) return SILT_OK;
    SILT_AUTO(silt_iter) rows =
        silt_rows_open(&writer->shape, files->items, files->count, (silt_row_range){0});
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) return silt_writer_flush(writer, err);
        SILT_TRY(silt_writer_take(writer, batch, err));
    }
}

silt_status silt_writer_catch_up(silt_writer *writer, silt_error *err) {
    bool changed = false;
    int64_t before = writer->version.snapshot.id;
    SILT_TRY(silt_version_load_latest(writer->layout, &writer->version, &changed, err));
    if (!changed) return SILT_OK;
    SILT_TRY(silt_writer_verify_claim(writer, &writer->version.snapshot, err));
    if (writer->claim.epoch)
        SILT_TRY(silt_writer_look_for_loss(writer, before, &writer->version.snapshot, err));
    SILT_TRY(silt_writer_inspect(writer, err));
    if (writer->mode == SILT_OVERWRITING) return SILT_OK; /* its buckets build on nothing */
    SILT_LOCAL(silt_files) displaced = {0};
    silt_status status = SILT_OK;
    SILT_EACH(entry, &writer->partitions.entries) {
        if (status == SILT_OK) status = rebase_partition(writer, entry->value, &displaced, err);
    }
    if (status == SILT_OK) status = write_again(writer, &displaced, err);
    silt_files_discard(writer->layout, &displaced);
    return status;
}
