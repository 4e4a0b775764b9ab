#include "table/write/bucket.h"

#include "table/meta/vectors.h"

silt_bucket *silt_bucket_new(silt_slice partition, int32_t number, const silt_files *committed) {
    silt_bucket *bucket = SILT_NEW(silt_bucket);
    bucket->partition = partition;
    bucket->number = number;
    bucket->next_sequence = silt_files_next_sequence(committed);
    silt_files_add_all(&bucket->committed, committed);
    silt_files_add_all(&bucket->live, committed);
    return bucket;
}

static silt_destination level_zero(const silt_bucket *bucket, const silt_layout *layout) {
    return (silt_destination){layout, bucket->partition, bucket->number, 0, SILT_FROM_WRITE, false};
}

/* Keeps the files whose names are in one of the lists, or with `wanted` false, the others. */
static void keep_named(silt_files *files, const silt_files *a, const silt_files *b, bool wanted,
                       silt_files *rest) {
    size_t kept = 0;
    SILT_EACH(file, files) {
        bool named =
            silt_files_has_name(a, (*file)->name) || (b && silt_files_has_name(b, (*file)->name));
        if (named == wanted) {
            files->items[kept++] = *file;
        } else {
            SILT_PUSH(rest, *file);
        }
    }
    files->count = kept;
}

static void move_files(silt_files *to, silt_files *from) {
    silt_files_add_all(to, from);
    silt_files_clear(from);
}

static void discard_unused(silt_bucket *bucket, const silt_layout *layout) {
    SILT_LOCAL(silt_files) unused = {0};
    keep_named(&bucket->owned, &bucket->live, &bucket->added, true, &unused);
    SILT_EACH(file, &unused) silt_file_discard(layout, *file);
}

void silt_bucket_cancel_compaction(silt_bucket *bucket) {
    if (!bucket->compaction) return;
    atomic_store(&bucket->compaction->cancelled, true);
    silt_error ignored;
    (void)!silt_task_wait(SILT_TAKE(bucket->compaction_task), &ignored);
    silt_compaction_free(SILT_TAKE(bucket->compaction));
}

static void drop_uncommitted(silt_bucket *bucket, const silt_layout *layout) {
    silt_error ignored;
    if (bucket->flush_task) (void)!silt_task_wait(SILT_TAKE(bucket->flush_task), &ignored);
    silt_flush_clear(&bucket->flush);
    silt_bucket_cancel_compaction(bucket);
    SILT_VEC_CLEAR(&bucket->buffered);
    silt_files_clear(&bucket->added);
    silt_files_clear(&bucket->live);
    silt_files_clear(&bucket->removed);
    silt_files_discard(layout, &bucket->input_log);
    silt_files_discard(layout, &bucket->computed_log);
    discard_unused(bucket, layout);
    bucket->is_compacted = false;
}

void silt_bucket_free(silt_bucket *bucket, const silt_layout *layout) {
    drop_uncommitted(bucket, layout);
    silt_files_clear(&bucket->committed);
    silt_files_clear(&bucket->owned);
    silt_lookups_clear(&bucket->lookups);
    free(bucket);
}

void silt_bucket_start_flush(silt_bucket *bucket, const silt_shape *shape,
                             const silt_buffer *buffer, silt_flush_end end, silt_pool *pool) {
    silt_flush *flush = &bucket->flush;
    if (bucket->buffered.count == 0 && !flush->open) return;
    flush->shape = shape;
    flush->buffer = buffer;
    flush->to = level_zero(bucket, shape->layout);
    flush->end = end;
    flush->makes_changelog =
        shape->layout->config.producer == SILT_INPUT_CHANGELOG && !bucket->is_replacing;
    SILT_SWAP(flush->entries, bucket->buffered);
    bucket->flush_task = silt_pool_submit(pool, silt_flush_run, flush);
}

silt_status silt_bucket_end_flush(silt_bucket *bucket, silt_error *err) {
    if (!bucket->flush_task) return SILT_OK;
    SILT_TRY(silt_task_wait(SILT_TAKE(bucket->flush_task), err));
    silt_files *files = &bucket->flush.files;
    silt_files_add_all(&bucket->owned, files);
    silt_files_add_all(&bucket->live, files);
    if (!bucket->is_replacing) silt_files_add_all(&bucket->added, files);
    silt_files_clear(files);
    move_files(&bucket->input_log, &bucket->flush.changelog);
    return SILT_OK;
}

static silt_status take_result(silt_bucket *bucket, const silt_layout *layout,
                               silt_compaction *done, silt_status status, silt_error *err) {
    /* Another writer may have compacted these files and expired them. The next commit catches up,
     * and if nothing has changed, the next try reports the missing file. */
    if (status == SILT_ENOTFOUND && bucket->missing_file == SILT_NONE_MISSING) {
        bucket->missing_file = SILT_MISSING_UNTIL_COMMIT;
        return SILT_OK;
    }
    SILT_TRY_CTX(status, err, "compact %s", silt_table_name(layout->table));
    SILT_EACH(file, &done->before) silt_files_remove(&bucket->live, *file);
    SILT_EACH(file, &done->after) {
        silt_files_add(&bucket->live, *file);
        if (!silt_files_has_name(&done->before, (*file)->name))
            silt_files_add(&bucket->owned, *file);
    }
    silt_files_clear(&done->after);
    SILT_EACH(file, &done->marked) {
        silt_files_remove(&bucket->live, *file);
        silt_files_add(&bucket->live, *file);
    }
    move_files(&bucket->computed_log, &done->changelog);
    bucket->is_compacted = true;
    discard_unused(bucket, layout);
    return SILT_OK;
}

static silt_status end_compaction(silt_bucket *bucket, const silt_layout *layout, silt_error *err) {
    silt_status status = silt_task_wait(SILT_TAKE(bucket->compaction_task), err);
    SILT_AUTO(silt_compaction) done = SILT_TAKE(bucket->compaction);
    return take_result(bucket, layout, done, status, err);
}

/* Frequent commits would crowd a bucket long before a large compaction ends. So their small runs
 * are merged on this thread, and the one run that they make may be beyond the limit. */
static silt_status make_room(silt_bucket *bucket, const silt_layout *layout, bool *has_room,
                             silt_error *err) {
    size_t most = (size_t)layout->config.stop_trigger;
    *has_room = !layout->has_key || silt_count_runs(&bucket->live) <= most;
    if (*has_room) return SILT_OK;
    SILT_AUTO(silt_compaction) small =
        silt_compaction_pick_beside(bucket->compaction, &bucket->live);
    if (!small) return SILT_OK;
    small->lookups = &bucket->lookups;
    if (small->before.count > 1)
        SILT_TRY(take_result(bucket, layout, small, silt_compaction_run(small, err), err));
    *has_room = silt_count_runs(&bucket->live) - 1 <= most;
    return SILT_OK;
}

static bool start_compaction(silt_bucket *bucket, const silt_layout *layout, bool fully,
                             silt_pool *pool) {
    bucket->compaction = silt_compaction_pick(level_zero(bucket, layout), &bucket->live, fully);
    if (!bucket->compaction) return false;
    bucket->compaction->lookups = &bucket->lookups;
    if (bucket->is_replacing) bucket->compaction->makes_changelog = false;
    bucket->compaction_task = silt_pool_submit(pool, silt_compaction_run, bucket->compaction);
    return true;
}

silt_status silt_bucket_compact(silt_bucket *bucket, const silt_layout *layout, bool fully,
                                bool waits, silt_pool *pool, silt_error *err) {
    while (bucket->missing_file != SILT_MISSING_UNTIL_COMMIT) {
        if (!bucket->compaction && !start_compaction(bucket, layout, fully, pool)) break;
        bool goes_on = !waits && !silt_task_done(bucket->compaction_task);
        if (goes_on) SILT_TRY(make_room(bucket, layout, &goes_on, err));
        if (goes_on) break;
        SILT_TRY(end_compaction(bucket, layout, err));
    }
    return SILT_OK;
}

void silt_bucket_forget_compactions(silt_bucket *bucket, const silt_layout *layout) {
    silt_bucket_cancel_compaction(bucket);
    silt_files_clear(&bucket->live);
    silt_files_add_all(&bucket->live, &bucket->committed);
    silt_files_add_all(&bucket->live, &bucket->added);
    bucket->is_compacted = false;
    bucket->missing_file = SILT_NONE_MISSING;
    silt_files_discard(layout, &bucket->computed_log);
    discard_unused(bucket, layout);
}

void silt_bucket_hand_over(silt_bucket *from, silt_bucket *to) {
    silt_files_sort_by_sequence(&from->live);
    silt_files_add_all(&to->added, &from->live);
    move_files(&to->live, &from->live);
    move_files(&to->owned, &from->owned);
    to->next_sequence = SILT_MAX(to->next_sequence, from->next_sequence);
}

/* Looks from `next` on first, and moves that past the match. Lists of a bucket's files are mostly
 * in the same order, so comparing two takes one pass. */
static const silt_file *find(const silt_files *files, const silt_file *file, size_t *next) {
    for (size_t i = 0; i < files->count; i++) {
        size_t at = (*next + i) % files->count;
        if (!silt_file_same(files->items[at], file)) continue;
        *next = at + 1;
        return files->items[at];
    }
    return NULL;
}

/* Adds an entry for each file of `files` that `others` lacks. */
static void add_missing(const silt_files *files, const silt_files *others, bool is_removal,
                        silt_entries *out) {
    size_t next = 0;
    SILT_EACH(file, files) {
        if (find(others, *file, &next)) continue;
        SILT_PUSH(out, (silt_entry){is_removal, silt_file_ref(*file)});
    }
}

/* Whether `others` has each of the files, or of those with a deletion vector, with the same one.
 * Vectors only grow, so their sizes tell. */
static bool covers(const silt_files *others, const silt_files *files, bool only_marked) {
    size_t next = 0;
    SILT_EACH(file, files) {
        if (only_marked && !(*file)->deleted_rows) continue;
        const silt_file *other = find(others, *file, &next);
        if (!other || other->deleted_rows != (*file)->deleted_rows) return false;
    }
    return true;
}

bool silt_bucket_has_removed_files(const silt_bucket *bucket) {
    return covers(&bucket->committed, &bucket->removed, false);
}

void silt_bucket_rebase(silt_bucket *bucket, const silt_layout *layout, const silt_files *committed,
                        bool keys_may_move, silt_files *displaced) {
    if (!keys_may_move && bucket->committed.count == committed->count &&
        covers(&bucket->committed, committed, false)) {
        return;
    }
    silt_files_clear(&bucket->committed);
    silt_files_add_all(&bucket->committed, committed);
    int64_t after_theirs = silt_files_next_sequence(committed);
    bool interleaves = keys_may_move;
    SILT_EACH(file, &bucket->added) {
        interleaves |= (*file)->min_sequence < after_theirs || (*file)->level > 0;
    }
    if (interleaves && bucket->input_log.count) { /* it has the rows before they were merged */
        move_files(displaced, &bucket->input_log);
        silt_files_clear(&bucket->added);
    } else if (interleaves && layout->has_key) {
        SILT_LOCAL(silt_files) handed_over = {0};
        keep_named(&bucket->owned, &bucket->added, NULL, false, &handed_over);
        move_files(displaced, &bucket->added);
    }
    bucket->next_sequence = SILT_MAX(bucket->next_sequence, after_theirs);
    silt_bucket_forget_compactions(bucket, layout);
}

static silt_status prepare_vectors(const silt_bucket *bucket, const silt_layout *layout,
                                   const silt_files *next, silt_index *vectors, silt_error *err) {
    if (covers(next, &bucket->committed, true) && covers(&bucket->committed, next, true)) {
        return SILT_OK;
    }
    return silt_vectors_store(layout, bucket->partition, bucket->number, next, vectors, err);
}

silt_status silt_bucket_prepare(const silt_bucket *bucket, const silt_layout *layout,
                                silt_commit *commit, silt_index *vectors, silt_error *err) {
    if (commit->kind == SILT_COMPACT_COMMIT || bucket->is_replacing) {
        if (!bucket->is_compacted && !bucket->is_replacing) return SILT_OK;
        add_missing(&bucket->committed, &bucket->live, true, &commit->entries);
        add_missing(&bucket->live, &bucket->committed, false, &commit->entries);
        silt_entries_add(&commit->changelog, false, &bucket->computed_log);
        return prepare_vectors(bucket, layout, &bucket->live, vectors, err);
    }
    silt_entries_add(&commit->entries, true, &bucket->removed);
    silt_entries_add(&commit->entries, false, &bucket->added);
    silt_entries_add(&commit->changelog, false, &bucket->input_log);
    if (bucket->removed.count == 0) return SILT_OK;
    SILT_LOCAL(silt_files) left = {0};
    silt_files_add_all(&left, &bucket->committed);
    SILT_EACH(file, &bucket->removed) silt_files_remove(&left, *file);
    return prepare_vectors(bucket, layout, &left, vectors, err);
}

void silt_bucket_disown(silt_bucket *bucket) {
    silt_files_clear(&bucket->owned);
    silt_files_clear(&bucket->input_log);
    silt_files_clear(&bucket->computed_log);
}

void silt_bucket_committed(silt_bucket *bucket, silt_commit_kind kind) {
    SILT_LOCAL(silt_files) published = {0};
    if (kind == SILT_OVERWRITE_COMMIT) { /* the writer starts afresh */
        silt_bucket_disown(bucket);
    } else if (kind == SILT_APPEND_COMMIT) {
        silt_files_clear(&bucket->input_log);
        keep_named(&bucket->owned, &bucket->added, NULL, false, &published);
        silt_files_add_all(&bucket->committed, &bucket->added);
        silt_files_clear(&bucket->added);
        if (bucket->missing_file) bucket->missing_file = SILT_MISSING_FOR_GOOD;
    } else if (bucket->is_compacted) {
        silt_bucket_disown(bucket);
        silt_files_clear(&bucket->committed);
        silt_files_add_all(&bucket->committed, &bucket->live);
        bucket->is_compacted = false;
    }
}
