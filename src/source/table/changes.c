#include "source/table/changes.h"

#include "base/log.h"
#include "source/fit.h"
#include "table/read/follow.h"

#define CURE_READ_AGAIN "start the read anew, so that it has the table as it is now"
#define NO_KEY "without a primary key, rows cannot be taken back"

void silt_changes_clear(silt_changes *changes) {
    silt_iter_free(changes->rows);
    silt_splits_clear(&changes->splits);
    silt_snapshot_clear(&changes->snapshot);
    free(changes->stored.items);
    *changes = (silt_changes){0};
}

static const char *name_of(const silt_stream_shape *shape) {
    return silt_table_name(shape->layout->table);
}

static bool computes_changelog(const silt_layout *layout) {
    return layout->has_key && layout->config.producer >= SILT_LOOKUP_CHANGELOG;
}

/* A later schema may order or merge rows by columns that the first one lacks. */
static silt_status choose_layout(silt_changes *self, const silt_stream_shape *shape,
                                 silt_error *err) {
    const silt_layout *first = shape->layout, *own = NULL;
    SILT_TRY(silt_table_layout_at(first->table, self->snapshot.schema_id, &own, err));
    if (!silt_layout_has_same_key(first, own)) {
        return silt_fail_cure(err, SILT_ECONFLICT, CURE_READ_AGAIN,
                              "its primary key is another in snapshot %ld", self->snapshot.id);
    }
    bool is_later = own->schema->id > first->schema->id;
    if (computes_changelog(first) && own->config.producer != first->config.producer &&
        (is_later || !self->is_whole)) {
        return silt_fail_cure(err, SILT_ECONFLICT, CURE_READ_AGAIN,
                              "its 'changelog-producer' is another in snapshot %ld",
                              self->snapshot.id);
    }
    self->layout = is_later ? own : first;
    return silt_layout_check(self->layout, SILT_FOR_READING, err);
}

/* A retraction must repeat its row, so there a column that has gone cannot become NULL. */
static silt_status choose_columns(silt_changes *self, silt_stream_shape *shape, silt_error *err) {
    SILT_EACH(column, &shape->columns) {
        const silt_field *field = &shape->layout->schema->row->fields[*column];
        ssize_t at = silt_type_find_field_id(self->layout->schema->row, field->id);
        if (at >= 0) {
            SILT_PUSH(&self->stored, (size_t)at);
        } else if (shape->mode == SILT_RETRACTS || !field->type->nullable) {
            return silt_fail_cure(err, SILT_ECONFLICT, CURE_READ_AGAIN,
                                  "its column '%s' has been dropped", field->name);
        } else if (!silt_map_has(&shape->dropped, field->name)) {
            silt_map_mark(&shape->dropped, field->name);
            silt_log(SILT_LOG_WARN, "the column '%s' of %s has been dropped, and now reads NULL",
                     field->name, name_of(shape));
        }
    }
    return SILT_OK;
}

/* `out` stays zero before the first snapshot, and `found` is false if it has expired. */
static silt_status read_previous(const silt_changes *self, silt_snapshot *out, bool *found,
                                 silt_error *err) {
    int64_t id = self->snapshot.id - 1;
    silt_status status = id ? silt_snapshot_read(self->layout, id, out, err) : SILT_OK;
    *found = status == SILT_OK;
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

static void warn_skipped(const silt_changes *self, const silt_stream_shape *shape, const char *what,
                         const char *why) {
    silt_log(SILT_LOG_WARN,
             "a streaming read of %s skips %s in snapshot %ld, and may now differ from "
             "the table: %s",
             name_of(shape), what, self->snapshot.id, why);
}

static silt_status plan_difference(silt_changes *self, const silt_stream_shape *shape,
                                   silt_error *err) {
    SILT_LOCAL(silt_snapshot) previous = {0};
    bool found = false;
    SILT_TRY(read_previous(self, &previous, &found, err));
    if (found) {
        return silt_follow_difference(self->layout, &previous, &self->snapshot, &self->splits, err);
    }
    self->is_whole = shape->mode == SILT_UPSERTS;
    if (self->is_whole) return silt_follow_whole(self->layout, &self->snapshot, &self->splits, err);
    warn_skipped(self, shape, "the overwrite", "the snapshot before it has expired");
    return SILT_OK;
}

/* Spark has deleted rows by a deletion vector in an APPEND, and by rewriting in a COMPACT. */
static silt_status warn_of_deletions(const silt_changes *self, const silt_stream_shape *shape,
                                     silt_error *err) {
    const silt_snapshot *snapshot = &self->snapshot;
    bool has_vectors = self->layout->config.deletion_vectors;
    bool deletes =
        !has_vectors && snapshot->kind == SILT_COMPACT_COMMIT && snapshot->delta_rows < 0;
    if (has_vectors && snapshot->kind == SILT_APPEND_COMMIT) {
        SILT_LOCAL(silt_snapshot) previous = {0};
        SILT_TRY(read_previous(self, &previous, &deletes, err));
        deletes &= !silt_same_text(previous.index_manifest, snapshot->index_manifest);
    }
    if (deletes) warn_skipped(self, shape, "the deletions", NO_KEY);
    return SILT_OK;
}

static silt_status plan_appends(silt_changes *self, const silt_stream_shape *shape,
                                silt_error *err) {
    const silt_snapshot *snapshot = &self->snapshot;
    SILT_TRY(warn_of_deletions(self, shape, err));
    if (snapshot->kind == SILT_OVERWRITE_COMMIT) {
        if (snapshot->id > 1 && !shape->layout->config.streams_append_overwrites) {
            warn_skipped(self, shape, "the overwrite", NO_KEY);
            return SILT_OK;
        }
    } else if (snapshot->kind != SILT_APPEND_COMMIT) {
        return SILT_OK;
    }
    return silt_follow_stored(self->layout, snapshot->delta, &self->splits, err);
}

/* An overwrite stores no changelog, nor does the compaction that is committed with it. */
static silt_status is_overwrite(const silt_changes *self, bool *out, silt_error *err) {
    const silt_snapshot *snapshot = &self->snapshot;
    *out = snapshot->kind == SILT_OVERWRITE_COMMIT;
    if (snapshot->kind != SILT_COMPACT_COMMIT || snapshot->changelog.name ||
        !computes_changelog(self->layout)) {
        return SILT_OK;
    }
    SILT_LOCAL(silt_snapshot) previous = {0};
    SILT_TRY(read_previous(self, &previous, out, err));
    *out = previous.id && previous.kind == SILT_OVERWRITE_COMMIT;
    return SILT_OK;
}

static silt_status plan_keyed(silt_changes *self, const silt_stream_shape *shape, silt_error *err) {
    const silt_snapshot *snapshot = &self->snapshot;
    bool overwrites = false;
    SILT_TRY(is_overwrite(self, &overwrites, err));
    if (overwrites) {
        if (shape->layout->config.streams_overwrites) return plan_difference(self, shape, err);
        warn_skipped(self, shape, "the overwrite", "'streaming-read-overwrite' is false");
        return SILT_OK;
    }
    if (shape->reads_changelog && snapshot->changelog.name) {
        return silt_follow_stored(self->layout, snapshot->changelog, &self->splits, err);
    }
    if (snapshot->kind != SILT_APPEND_COMMIT || computes_changelog(shape->layout)) return SILT_OK;
    if (shape->is_audit_log) {
        return silt_follow_stored(self->layout, snapshot->delta, &self->splits, err);
    }
    return silt_follow_upserts(self->layout, snapshot, &self->splits, err);
}

silt_status silt_changes_plan(silt_changes *changes, silt_stream_shape *shape, silt_error *err) {
    SILT_TRY(choose_layout(changes, shape, err));
    SILT_TRY(choose_columns(changes, shape, err));
    if (changes->is_whole) {
        return silt_follow_whole(changes->layout, &changes->snapshot, &changes->splits, err);
    }
    return shape->layout->has_key ? plan_keyed(changes, shape, err)
                                  : plan_appends(changes, shape, err);
}

static silt_status reshape(const silt_stream_shape *shape, const silt_batch *stored,
                           silt_batch **out, silt_error *err) {
    const silt_type *row =
        silt_type_project(shape->layout->schema->row, shape->columns.items, shape->columns.count);
    SILT_AUTO(silt_batch) batch = silt_batch_shell(row, stored->rows);
    batch->changes = silt_column_ref(stored->changes);
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        ssize_t at = silt_type_find_field_id(stored->schema, field->id);
        if (at < 0) {
            batch->columns[i] = silt_column_nulls(field->type, stored->rows);
        } else if (stored->schema->fields[at].type == field->type) {
            batch->columns[i] = silt_column_ref(stored->columns[at]);
        } else if (silt_column_fit(stored->columns[at], field->type, silt_zone_local(),
                                   &batch->columns[i], err) != SILT_OK) {
            silt_error_wrap(err, "the type of its column '%s' has changed", field->name);
            silt_error_cure(err, CURE_READ_AGAIN);
            return silt_error_status(err);
        }
    }
    *out = SILT_TAKE(batch);
    return SILT_OK;
}

/* The kinds of change that a split's rows are given without. */
static unsigned left_out(const silt_changes *self, const silt_stream_shape *shape) {
    if (shape->is_audit_log) return 0;
    if (self->is_whole) return SILT_RETRACTIONS;
    bool is_paired = self->splits.items[self->next_split - 1].kind == SILT_SPLIT_PAIRED;
    return is_paired && shape->mode == SILT_UPSERTS ? 1U << SILT_UPDATE_BEFORE : 0;
}

silt_status silt_changes_next(silt_changes *changes, const silt_stream_shape *shape,
                              silt_batch **out, silt_error *err) {
    bool has_kinds = !changes->is_whole || shape->mode == SILT_RETRACTS || shape->is_audit_log;
    while (changes->rows || changes->next_split < changes->splits.count) {
        if (!changes->rows) {
            const silt_split *split = &changes->splits.items[changes->next_split++];
            changes->rows = silt_split_read(changes->layout, split, &changes->stored, has_kinds);
        }
        SILT_AUTO(silt_batch) stored = NULL;
        SILT_TRY(silt_iter_next(changes->rows, &stored, err));
        if (!stored) {
            silt_iter_free(SILT_TAKE(changes->rows));
            continue;
        }
        SILT_AUTO(silt_batch) kept = silt_batch_without(stored, left_out(changes, shape));
        if (kept->rows) return reshape(shape, kept, out, err);
    }
    return SILT_OK;
}
