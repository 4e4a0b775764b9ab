#include "table/read/split.h"

#include "table/read/merge.h"
#include "table/read/sections.h"
#include "table/write/changelog.h"

void silt_split_clear(silt_split *split) {
    silt_files_clear(&split->files);
    silt_files_clear(&split->before);
    silt_buf_clear(&split->from.key);
    silt_buf_clear(&split->to.key);
}

void silt_splits_clear(silt_splits *splits) {
    SILT_EACH(split, splits) silt_split_clear(split);
    SILT_VEC_CLEAR(splits);
}

/* The rows of a run that lie between a split's cuts. */
typedef struct {
    silt_iter iter;
    const silt_shape *shape;
    const silt_split *split;
    silt_iter *run; /* NULL once it has passed the second cut */
} clipped_iter;

static size_t rows_before(const silt_keys *keys, size_t rows, const silt_cut *cut) {
    SILT_LOCAL(silt_buf) key = {0};
    size_t low = 0, high = rows;
    while (low < high) {
        size_t middle = (low + high) / 2;
        key.size = 0;
        silt_keys_copy(keys, middle, &key);
        if (silt_slice_compare(silt_buf_slice(&key), silt_buf_slice(&cut->key)) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static silt_status clipped_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    clipped_iter *self = (clipped_iter *)iter;
    const silt_split *split = self->split;
    while (self->run && !*out) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(self->run, &batch, err));
        if (!batch) break;
        SILT_LOCAL(silt_keys) keys = {0};
        silt_keys_build(batch, self->shape->key.items, self->shape->key.count, &keys);
        size_t start = rows_before(&keys, batch->rows, &split->from);
        size_t end = split->to.file ? rows_before(&keys, batch->rows, &split->to) : batch->rows;
        if (end < batch->rows) silt_iter_free(SILT_TAKE(self->run));
        if (end - start == batch->rows) {
            *out = SILT_TAKE(batch);
        } else if (start < end) {
            *out = silt_batch_new(batch->schema, end - start);
            silt_batch_add_range(*out, batch, start, end - start);
        }
    }
    return SILT_OK;
}

static void clipped_destroy(silt_iter *iter) {
    silt_iter_free(((clipped_iter *)iter)->run);
    free(iter);
}

enum { BEFORE, AFTER };

typedef struct {
    silt_iter iter;
    const silt_split *split;
    bool with_changes;
    silt_shape shape;
    silt_columns places; /* of the columns asked for, in the shape */
    const silt_type *type;
    silt_iter *stored;
    silt_merger *merger;
} split_iter;

static void add_clipped(split_iter *self, silt_file *const *files, size_t count, int64_t row) {
    clipped_iter *clipped = SILT_NEW(clipped_iter);
    *clipped = (clipped_iter){{clipped_next, clipped_destroy},
                              &self->shape,
                              self->split,
                              silt_rows_open(&self->shape, files, count, (silt_row_range){row, 0})};
    silt_merger_add(self->merger, &clipped->iter, files[0]->level);
}

static void add_runs(split_iter *self) {
    const silt_split *split = self->split;
    if (!split->from.file && !split->to.file) {
        silt_merger_add_files(self->merger, &split->files);
        return;
    }
    SILT_LOCAL(silt_files) whole = {0};
    SILT_EACH(file, &split->files) {
        if (*file == split->from.file) {
            add_clipped(self, file, 1, split->from.row);
        } else {
            silt_files_add(&whole, *file);
        }
    }
    SILT_LOCAL(silt_file_groups) runs = {0};
    silt_split_into_runs(&whole, &runs);
    SILT_EACH(run, &runs) add_clipped(self, run->items, run->count, 0);
}

static bool retracts(const silt_groups *groups, silt_row_ref row) {
    return silt_change_retracts((int)silt_batch_change(groups->batches[row.source], row.row));
}

static bool same_rows(const silt_shape *shape, const silt_groups *groups, silt_row_ref a,
                      silt_row_ref b) {
    const silt_batch *left = groups->batches[a.source], *right = groups->batches[b.source];
    for (size_t i = 0; i < shape->wanted; i++) {
        if (silt_column_compare(left->columns[i], a.row, right->columns[i], b.row)) return false;
    }
    return retracts(groups, a) == retracts(groups, b);
}

/* A row that is new or has changed keeps its stored kind, and one that is gone becomes -D. */
static silt_batch *compare_sides(const silt_shape *shape, const silt_groups *groups) {
    SILT_AUTO_FREE silt_row_ref *rows = SILT_NEW_ARRAY(silt_row_ref, groups->count);
    size_t count = 0;
    for (size_t group = 0; group < groups->count; group++) {
        size_t start = silt_group_start(groups, group), end = groups->ends[group];
        silt_row_ref row = groups->rows[start], other = groups->rows[end - 1];
        if (groups->levels[row.source] == BEFORE) SILT_SWAP(row, other);
        bool is_quiet = end - start > 1
                            ? same_rows(shape, groups, row, other)
                            : groups->levels[row.source] == BEFORE && retracts(groups, row);
        if (!is_quiet) rows[count++] = row;
    }
    silt_batch *batch = silt_batch_gather(groups->batches, groups->batch_count, rows, count);
    silt_batch_track_changes(batch);
    for (size_t i = 0; i < count; i++) {
        if (groups->levels[rows[i].source] == AFTER) continue;
        SILT_VALUES(int8_t, batch->changes)[i] = SILT_DELETE;
    }
    return batch;
}

/* A group's row on one side, or NULL. */
static const silt_row_ref *side_of(const silt_groups *groups, size_t group, int32_t side) {
    for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
        if (groups->levels[groups->rows[i].source] == side) return &groups->rows[i];
    }
    return NULL;
}

static silt_batch *pair_sides(const silt_shape *shape, const silt_groups *groups) {
    SILT_LOCAL(silt_changelog) changelog = {.shape = shape,
                                            .batches = groups->batches,
                                            .batch_count = groups->batch_count,
                                            .is_exact = true};
    for (size_t group = 0; group < groups->count; group++) {
        silt_changelog_add(&changelog, side_of(groups, group, BEFORE),
                           side_of(groups, group, AFTER));
    }
    return silt_changelog_gather(&changelog);
}

/* Where one version wins, a key has changed only if the new version is the winner. */
static silt_batch *keep_touched(const silt_shape *shape, const silt_groups *groups) {
    bool folds = silt_engine_folds(shape->layout->config.engine);
    SILT_AUTO_FREE silt_row_ref *rows = SILT_NEW_ARRAY(silt_row_ref, groups->count);
    size_t count = 0;
    for (size_t group = 0; group < groups->count; group++) {
        const silt_row_ref *news = side_of(groups, group, BEFORE);
        const silt_row_ref *merged = side_of(groups, group, AFTER);
        if (!news || !merged) continue;
        if (folds || silt_groups_sequence(groups, *news) == silt_groups_sequence(groups, *merged)) {
            rows[count++] = *merged;
        }
    }
    return silt_batch_gather(groups->batches, groups->batch_count, rows, count);
}

/* The batch may be empty. */
static silt_status pull(split_iter *self, silt_batch **out, silt_error *err) {
    if (self->stored) return silt_iter_next(self->stored, out, err);
    silt_groups groups;
    SILT_TRY(silt_merger_next(self->merger, &groups, err));
    if (groups.count == 0) return SILT_OK;
    if (self->split->kind == SILT_SPLIT_MERGED) {
        silt_merge_goal goal = self->with_changes ? SILT_KEEP_RETRACTIONS : SILT_VISIBLE_ROWS;
        return silt_combine(&self->shape, &groups, goal, out, err);
    }
    *out = self->split->kind == SILT_SPLIT_COMPARED ? compare_sides(&self->shape, &groups)
           : self->split->kind == SILT_SPLIT_PAIRED ? pair_sides(&self->shape, &groups)
                                                    : keep_touched(&self->shape, &groups);
    return SILT_OK;
}

static silt_batch *without_retractions(const silt_batch *batch, const silt_column *changes) {
    SILT_AUTO_FREE uint32_t *rows = SILT_NEW_ARRAY(uint32_t, batch->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        rows[count] = row;
        count += !silt_change_retracts(SILT_VALUES(int8_t, changes)[row]);
    }
    return silt_batch_take(batch, rows, count);
}

static silt_status split_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    split_iter *self = (split_iter *)iter;
    while (!*out) {
        SILT_AUTO(silt_batch) pulled = NULL;
        SILT_TRY(pull(self, &pulled, err));
        if (!pulled) break;
        SILT_AUTO(silt_batch) batch = silt_batch_shell(self->type, pulled->rows);
        for (size_t i = 0; i < self->places.count; i++) {
            batch->columns[i] = silt_column_ref(pulled->columns[self->places.items[i]]);
        }
        if (self->with_changes) batch->changes = SILT_TAKE(pulled->changes);
        *out = pulled->changes ? without_retractions(batch, pulled->changes) : SILT_TAKE(batch);
        if ((*out)->rows == 0) silt_batch_free(SILT_TAKE(*out));
    }
    return SILT_OK;
}

static void split_destroy(silt_iter *iter) {
    split_iter *self = (split_iter *)iter;
    silt_iter_free(self->stored);
    silt_merger_free(self->merger);
    silt_shape_clear(&self->shape);
    free(self->places.items);
    free(self);
}

silt_iter *silt_split_read(const silt_layout *layout, const silt_split *split,
                           const silt_columns *columns, bool with_changes) {
    split_iter *self = SILT_NEW(split_iter);
    *self = (split_iter){
        .iter = {split_next, split_destroy},
        .split = split,
        .with_changes = with_changes,
        .type = silt_type_project(layout->schema->row, columns->items, columns->count)};
    silt_shape *shape = &self->shape;
    bool compares = split->kind >= SILT_SPLIT_COMPARED;
    for (size_t i = 0; i < columns->count; i++) {
        SILT_PUSH(&self->places, compares ? columns->items[i] : i);
    }
    if (compares) {
        silt_shape_of_table(shape, layout);
        self->merger = silt_merger_new(shape);
        silt_merger_add(self->merger,
                        silt_merge_files(shape, &split->before, SILT_KEEP_RETRACTIONS), BEFORE);
        silt_merger_add(self->merger, silt_merge_files(shape, &split->files, SILT_KEEP_RETRACTIONS),
                        AFTER);
    } else if (split->kind == SILT_SPLIT_MERGED) {
        silt_shape_of_columns(shape, layout, columns->items, columns->count, true);
        self->merger = silt_merger_new(shape);
        add_runs(self);
    } else {
        /* Only a shape for merging always tells +U from +I. */
        silt_shape_of_columns(shape, layout, columns->items, columns->count,
                              with_changes && layout->has_key);
        self->stored = silt_rows_open(shape, split->files.items, split->files.count, split->range);
    }
    return &self->iter;
}
