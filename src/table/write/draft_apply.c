#include "table/read/prune.h"
#include "table/write/changelog.h"
#include "table/write/draft_internal.h"

enum { NEW_SIDE, OLD_SIDE };

/* One bucket's files on both sides. */
typedef struct {
    silt_files sides[2];
} comparison;

typedef silt_map comparisons; /* by silt_bucket_id */

static void comparisons_clear(comparisons *all) {
    SILT_EACH(entry, &all->entries) {
        comparison *each = entry->value;
        silt_files_clear(&each->sides[NEW_SIDE]);
        silt_files_clear(&each->sides[OLD_SIDE]);
        free(each);
    }
    silt_map_clear(all);
}

static void add_side(comparisons *all, int side, const silt_files *files) {
    if (files->count == 0) return;
    SILT_LOCAL(silt_buf) id = {0};
    const silt_file *file = files->items[0];
    silt_map_entry *entry =
        silt_map_entry_for(all, silt_bucket_id(file->partition, file->bucket, &id));
    if (!entry->value) entry->value = SILT_NEW(comparison);
    silt_files_add_all(&((comparison *)entry->value)->sides[side], files);
}

static silt_status add_old_files(silt_writer *owner, silt_scope scope, comparisons *out,
                                 silt_error *err) {
    if (scope.kind == SILT_NO_ROWS) return SILT_OK;
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO(silt_column) value = NULL;
    SILT_AUTO(silt_pruner) pruner = NULL;
    if (scope.kind == SILT_ROWS_WITH_VALUE) {
        const silt_type *row = owner->layout->schema->row;
        const silt_field *field = &row->fields[silt_type_find_field(row, scope.column)];
        value = silt_column_new(field->type, 1);
        silt_column_add_bytes(value, silt_slice_of(scope.value));
        pruner = silt_pruner_new(owner->layout,
                                 silt_filter_test(&arena, SILT_FILTER_IN, field->id, value));
    }
    SILT_EACH(entry, &owner->version.buckets.entries) {
        const silt_files *stored = entry->value;
        if (stored->count == 0) continue;
        SILT_LOCAL(silt_files) files = {0};
        silt_bucket *checked = NULL;
        const silt_file *file = stored->items[0];
        SILT_TRY(silt_writer_bucket(owner, file->partition, file->bucket, &checked, err));
        SILT_TRY(silt_writer_files(owner, file->partition, file->bucket, &files, err));
        if (pruner) SILT_TRY(silt_prune_by_key(pruner, NULL, &files, err));
        add_side(out, OLD_SIDE, &files);
    }
    return SILT_OK;
}

static silt_batch *differences(const silt_shape *shape, const silt_groups *groups,
                               silt_scope scope) {
    ssize_t column = scope.column ? silt_type_find_field(shape->type, scope.column) : -1;
    silt_slice value = silt_slice_of(scope.column ? scope.value : "");
    SILT_LOCAL(silt_changelog) changelog = {.shape = shape,
                                            .batches = groups->batches,
                                            .batch_count = groups->batch_count,
                                            .is_exact = true};
    for (size_t group = 0; group < groups->count; group++) {
        const silt_row_ref *sides[2] = {0};
        for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
            sides[groups->levels[groups->rows[i].source]] = &groups->rows[i];
        }
        const silt_row_ref *old = sides[OLD_SIDE];
        if (old && column >= 0) {
            const silt_column *values = groups->batches[old->source]->columns[column];
            if (!silt_slice_equal(silt_column_bytes(values, old->row), value)) continue;
        }
        silt_changelog_add(&changelog, old, sides[NEW_SIDE]);
    }
    return silt_changelog_gather(&changelog);
}

/* `left_out` is a set of kinds of change, as for silt_batch_without. */
static silt_status write_difference(silt_writer *owner, const comparison *bucket, silt_scope scope,
                                    unsigned left_out, silt_error *err) {
    const silt_shape *shape = &owner->shape;
    if (owner->layout->config.producer != SILT_INPUT_CHANGELOG)
        left_out |= 1U << SILT_UPDATE_BEFORE;
    SILT_AUTO(silt_merger) merger = silt_merger_new(shape);
    for (int side = NEW_SIDE; side <= OLD_SIDE; side++) {
        silt_merger_add(merger,
                        silt_merge_files(shape, &bucket->sides[side], SILT_DROP_RETRACTIONS), side);
    }
    for (;;) {
        silt_groups groups;
        SILT_TRY(silt_merger_next(merger, &groups, err));
        if (groups.count == 0) return SILT_OK;
        SILT_AUTO(silt_batch) changes = differences(shape, &groups, scope);
        SILT_AUTO(silt_batch) kept = silt_batch_without(changes, left_out);
        if (kept->rows) SILT_TRY(silt_writer_take(owner, kept, err));
    }
}

static silt_status write_differences(silt_writer *owner, const comparisons *all, silt_scope scope,
                                     silt_error *err) {
    /* Another writer may have given a key another dynamic bucket than the draft has. It then seems
     * deleted from the one and inserted in the other, which is right in that order. */
    unsigned deletes = 1U << SILT_DELETE;
    bool deletes_first = silt_layout_has_dynamic_buckets(owner->layout);
    SILT_EACH(entry, &all->entries) {
        const comparison *bucket = entry->value;
        if (!deletes_first || bucket->sides[OLD_SIDE].count == 0) continue;
        SILT_TRY(write_difference(owner, bucket, scope, ~deletes, err));
    }
    SILT_EACH(entry, &all->entries) {
        SILT_TRY(write_difference(owner, entry->value, scope, deletes_first ? deletes : 0, err));
    }
    return SILT_OK;
}

static bool is_empty(const silt_writer *writer) {
    SILT_EACH(entry, &writer->version.buckets.entries) {
        if (((const silt_files *)entry->value)->count) return false;
    }
    return !writer->has_rows && writer->version.index.count == 0;
}

/* Whether the draft's files are the difference, as they stand. */
static bool can_hand_over(const silt_draft *draft) {
    const silt_layout *layout = draft->owner->layout;
    if (!layout->has_key) return true;
    return layout->config.producer == SILT_NO_CHANGELOG && !silt_layout_has_lookups(layout) &&
           is_empty(draft->owner) && draft->writer->version.index.count == 0;
}

static silt_status hand_over(silt_draft *draft, silt_error *err) {
    silt_writer *owner = draft->owner;
    if (owner->layout->has_key) silt_writer_drop_buckets(owner);
    SILT_LOCAL(silt_files) left = {0};
    SILT_LOCAL(silt_map) handed = {0};
    SILT_EACH(at, &draft->writer->buckets) {
        silt_bucket *bucket = NULL;
        SILT_TRY(silt_writer_bucket(owner, (*at)->partition, (*at)->number, &bucket, err));
        SILT_EACH(file, &(*at)->live) silt_map_mark(&handed, (*file)->name);
        owner->has_rows |= (*at)->live.count > 0;
        silt_bucket_hand_over(*at, bucket);
    }
    SILT_EACH(entry, &draft->writer->partitions.entries) {
        silt_partition *from = entry->value, *to = silt_map_get(&owner->partitions, entry->key);
        if (!from->assigner || !to) continue;
        to->assigner = SILT_TAKE(from->assigner);
        silt_assigner_move(to->assigner, owner->layout, to->bytes);
    }
    SILT_EACH(file, &draft->saved) {
        if (!silt_map_has(&handed, (*file)->name)) silt_files_add(&left, *file);
    }
    SILT_SWAP(draft->saved, left);
    if (!owner->notice) owner->notice = SILT_TAKE(draft->writer->notice);
    return SILT_OK;
}

/* A file's keys must be those of the table's schema, so the old files go before that changes. The
 * deletes come first for streaming readers, who pass over an overwrite. */
static silt_status rebuild(silt_draft *draft, const char *state, silt_error *err) {
    silt_writer *owner = draft->owner;
    silt_scope everything = {.kind = SILT_ALL_ROWS};
    SILT_LOCAL(comparisons) all = {0};
    SILT_TRY(add_old_files(owner, everything, &all, err));
    SILT_TRY(write_differences(owner, &all, everything, err));
    silt_commit_request request = {.state = state, .finish_compaction = true};
    SILT_TRY(silt_writer_commit(owner, request, err));
    SILT_TRY(silt_writer_overwrite(owner, NULL, false, err));
    SILT_TRY(silt_writer_commit(owner, request, err));
    SILT_TRY(silt_table_rebuild(owner->table, silt_draft_schema(draft), err));
    SILT_TRY(silt_writer_adopt_layout(owner, err));
    SILT_TRY(silt_writer_catch_up(owner, err));
    return is_empty(owner)
               ? SILT_OK
               : silt_writer_conflict(owner, "added rows while the key changed in", err);
}

silt_status silt_draft_apply(silt_draft *draft, silt_scope scope, const char *interim_state,
                             silt_error *err) {
    silt_writer *owner = draft->owner;
    SILT_ASSERT(scope.kind == SILT_NO_ROWS || silt_layout_can_mirror(owner->layout));
    SILT_TRY(silt_draft_settle(draft, err));
    SILT_TRY(silt_writer_flush(owner, err));
    SILT_TRY(silt_writer_catch_up(owner, err));
    if (draft->rebuilds) SILT_TRY(rebuild(draft, interim_state, err));
    if (can_hand_over(draft)) {
        SILT_TRY(hand_over(draft, err));
    } else {
        SILT_LOCAL(comparisons) all = {0};
        SILT_TRY(add_old_files(owner, scope, &all, err));
        SILT_EACH(bucket, &draft->writer->buckets) add_side(&all, NEW_SIDE, &(*bucket)->live);
        SILT_TRY(write_differences(owner, &all, scope, err));
    }
    silt_draft_abandon(draft);
    return SILT_OK;
}
