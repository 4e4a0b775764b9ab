/* A writer's commits: the APPEND snapshot with the new rows, the
 * COMPACT snapshot after it, and the upkeep that follows. */
#include "base/clock.h"
#include "table/write/internal.h"

static silt_status check_present(const silt_layout *layout, const silt_entries *entries,
                                 silt_error *err) {
    SILT_EACH(entry, entries) {
        if (entry->is_removal) continue;
        SILT_AUTO_FREE char *path = NULL;
        silt_file_info info;
        SILT_TRY(silt_file_path(layout, entry->file, &path, err));
        SILT_TRY_CTX(layout->store->ops->stat(layout->store, path, &info, err), err,
                     "a file was removed before its commit");
    }
    return SILT_OK;
}

static bool writes_alike(const silt_config *a, const silt_config *b) {
    return a->engine == b->engine && a->producer == b->producer &&
           a->deletion_vectors == b->deletion_vectors;
}

/* Whether the table is still one that these files fit, and they are still there. */
static silt_status check_commit(const silt_writer *writer, silt_commit *commit, silt_error *err) {
    const silt_layout *layout = writer->layout, *newest = NULL;
    SILT_TRY(silt_table_newest_layout(writer->table, &newest, err));
    SILT_TRY(silt_layout_check(newest, SILT_FOR_WRITING, err));
    if (newest->config.buckets != layout->config.buckets) {
        return silt_writer_conflict(writer, "changed the number of buckets of", err);
    }
    if (!silt_layout_has_same_key(newest, layout) && commit->entries.count) {
        return silt_writer_conflict(writer, "changed the primary key of", err);
    }
    if (!writes_alike(&newest->config, &layout->config) && commit->entries.count) {
        return silt_writer_conflict(writer, "changed the merge engine or the changelog of", err);
    }
    commit->schema_id = newest->schema->id;
    SILT_TRY(check_present(layout, &commit->changelog, err));
    return check_present(layout, &commit->entries, err);
}

static void note_outcome(silt_writer *writer, silt_commit_kind kind, silt_commit_outcome outcome) {
    if (outcome == SILT_NOT_COMMITTED) return;
    silt_index_clear(&writer->unpublished_index);
    SILT_EACH(bucket, &writer->buckets) {
        if (outcome == SILT_COMMITTED) {
            silt_bucket_committed(*bucket, kind);
        } else {
            silt_bucket_disown(*bucket);
        }
    }
    SILT_EACH(entry, &writer->partitions.entries) {
        const silt_partition *partition = entry->value;
        if (partition->assigner && outcome == SILT_COMMITTED)
            silt_assigner_committed(partition->assigner);
    }
}

/* Files of deletion vectors are written for one try, since the next may have other files to mark.
 */
typedef struct {
    const silt_layout *layout;
    silt_index files;
} trial_vectors;

static void trial_vectors_clear(trial_vectors *self) {
    SILT_EACH(file, &self->files) silt_index_file_discard(self->layout, file);
    silt_index_clear(&self->files);
}

static silt_status prepare(silt_writer *writer, silt_commit *commit, silt_index *vectors,
                           silt_error *err) {
    SILT_TRY(silt_writer_prepare_removals(writer, commit, err));
    SILT_EACH(bucket, &writer->buckets) {
        SILT_TRY(silt_bucket_prepare(*bucket, writer->layout, commit, vectors, err));
    }
    SILT_EACH(entry, &writer->partitions.entries) {
        silt_assigner *assigner = ((silt_partition *)entry->value)->assigner;
        if (assigner) SILT_TRY(silt_assigner_store(assigner, &writer->unpublished_index, err));
    }
    SILT_EACH(file, &writer->unpublished_index) silt_index_add(&commit->index_updates, file);
    SILT_EACH(file, vectors) silt_index_add(&commit->index_updates, file);
    return SILT_OK;
}

/* One try at one snapshot. `done` says that it is committed, or that there is nothing to commit. */
static silt_status try_snapshot(silt_writer *writer, silt_commit_kind kind, int64_t epoch,
                                const char *state, bool *done, silt_error *err) {
    SILT_AUTO(json_t) properties =
        epoch ? silt_claim_properties(writer->claim.slot, epoch, state) : NULL;
    if (epoch && !properties) return silt_fail(err, SILT_EINVALID, "the job's state is not UTF-8");
    SILT_LOCAL(silt_commit) commit = {.kind = kind,
                                      .user = writer->user,
                                      .identifier = writer->commits,
                                      .properties = properties};
    SILT_LOCAL(trial_vectors) vectors = {.layout = writer->layout};
    SILT_TRY(prepare(writer, &commit, &vectors.files, err));
    *done = commit.entries.count == 0 && commit.index_updates.count == 0 &&
            commit.changelog.count == 0 && epoch == writer->claim.epoch &&
            silt_same_text(state, writer->claim.state) &&
            !(kind == SILT_APPEND_COMMIT && silt_writer_owes_tag(writer));
    if (*done) {
        note_outcome(writer, kind, SILT_COMMITTED);
        return SILT_OK;
    }
    SILT_TRY(check_commit(writer, &commit, err));
    silt_commit_outcome outcome = SILT_NOT_COMMITTED;
    silt_status status = silt_commit_try(writer->layout, &commit, &writer->version, &outcome, err);
    if (outcome != SILT_NOT_COMMITTED) silt_index_clear(&vectors.files);
    note_outcome(writer, kind, outcome);
    *done = outcome == SILT_COMMITTED;
    if (*done) {
        char *copy = silt_strdup(state);
        free(writer->claim.state);
        writer->claim.state = copy;
        writer->claim.epoch = writer->claim.highest_epoch = epoch;
    }
    return status;
}

silt_status silt_writer_back_off(const silt_writer *writer, int64_t tries, silt_error *err) {
    if (tries >= writer->layout->config.commit_retries) {
        return silt_writer_conflict(writer, "won every race to commit to", err);
    }
    silt_sleep_ms((int64_t)(silt_random() % (2U << SILT_MIN(tries, 8))));
    return SILT_OK;
}

/* A compaction that found a file gone is tried again on the latest snapshot, where it is an error
 * if the file is still wanted. */
static bool must_compact_again(silt_writer *writer) {
    bool found = false;
    SILT_EACH(bucket, &writer->buckets) {
        if (!(*bucket)->demand || (*bucket)->missing_file != SILT_MISSING_UNTIL_COMMIT) continue;
        (*bucket)->missing_file = SILT_MISSING_FOR_GOOD;
        found = true;
    }
    return found;
}

/* The version must be fresh. Catching up may undo compactions, so each try sees to them. */
static silt_status commit_snapshot(silt_writer *writer, silt_commit_kind kind, const char *state,
                                   silt_error *err) {
    for (int64_t tries = 0;; tries++) {
        bool done = false;
        if (kind != SILT_APPEND_COMMIT) SILT_TRY(silt_writer_meet_demands(writer, err));
        if (kind == SILT_APPEND_COMMIT || !must_compact_again(writer)) {
            SILT_TRY(try_snapshot(writer, kind, writer->claim.epoch, state, &done, err));
        }
        if (done) return SILT_OK;
        SILT_TRY(silt_writer_back_off(writer, tries, err));
        SILT_TRY(silt_writer_catch_up(writer, err));
    }
}

static silt_status commit_rows(silt_writer *writer, silt_commit_request request, silt_error *err) {
    SILT_TRY(silt_writer_flush(writer, err));
    SILT_TRY(silt_writer_catch_up(writer, err));
    bool overwrites = writer->mode == SILT_OVERWRITING ||
                      (writer->mode == SILT_REVISING && !writer->layout->has_key);
    /* No changelog follows an overwrite, so its rows are compacted as far as readers need first. */
    if (overwrites) SILT_TRY(silt_writer_demand_compactions(writer, true, err));
    SILT_TRY(commit_snapshot(writer, overwrites ? SILT_OVERWRITE_COMMIT : SILT_APPEND_COMMIT,
                             request.state ? request.state : writer->claim.state, err));
    /* A statement that is run again finds its rows changed, while readers wait for a compaction. */
    if (writer->mode == SILT_REVISING && silt_layout_has_lookups(writer->layout))
        SILT_TRY(silt_writer_adopt_backlog(writer, err));
    writer->mode = SILT_ADDING;
    writer->has_rows = false;
    if (!overwrites) return SILT_OK;
    silt_writer_drop_buckets(writer);
    return silt_writer_inspect(writer, err);
}

static silt_status commit_compactions(silt_writer *writer, silt_commit_request request,
                                      silt_error *err) {
    SILT_TRY(silt_writer_demand_compactions(writer, request.finish_compaction, err));
    SILT_TRY(commit_snapshot(writer, SILT_COMPACT_COMMIT, writer->claim.state, err));
    bool has_files_in_flight = false;
    SILT_EACH(bucket, &writer->buckets) {
        (*bucket)->demand = SILT_NO_DEMAND;
        has_files_in_flight |= (*bucket)->compaction || (*bucket)->is_compacted;
    }
    if (!has_files_in_flight) silt_notice_free(SILT_TAKE(writer->notice));
    return SILT_OK;
}

void silt_writer_tell_files(const silt_writer *writer) {
    if (!writer->group->meter) return;
    int64_t files = 0;
    SILT_EACH(bucket, &writer->version.buckets.entries)
        files += (int64_t)((silt_files *)bucket->value)->count;
    silt_meter_set_files(writer->group->meter, silt_table_name(writer->table), files);
}

silt_status silt_writer_commit(silt_writer *writer, silt_commit_request request, silt_error *err) {
    SILT_ASSERT(!request.state || writer->claim.epoch);
    const char *name = silt_table_name(writer->table);
    int64_t before = writer->version.snapshot.id, start_ms = silt_steady_ms();
    writer->commits++;
    bool had_rows = writer->has_rows;
    SILT_TRY(commit_rows(writer, request, err));
    silt_status status = commit_compactions(writer, request, err);
    if (status != SILT_OK && status != SILT_EFENCED && had_rows) {
        silt_error_wrap(err, "the rows are committed to %s, but their compaction is not", name);
    }
    SILT_TRY(status);
    silt_writer_shed_partitions(writer);
    if (writer->version.snapshot.id != before) {
        silt_meter_add_commit(writer->group->meter, name, silt_steady_ms() - start_ms);
        silt_writer_tell_files(writer);
        status = silt_writer_keep_up(writer, request.finish_compaction, err);
    } else if (silt_writer_expiry_is_due(writer)) {
        status = silt_writer_expire(writer, &writer->version, request.finish_compaction, err);
    }
    silt_writer_warn_unless_done(writer, "expire snapshots", status, err);
    return SILT_OK;
}

silt_status silt_writer_try_claim(silt_writer *writer, int64_t epoch, const char *state,
                                  silt_error *err) {
    bool done = false;
    return try_snapshot(writer, SILT_APPEND_COMMIT, epoch, state, &done, err);
}
