#include "table/read/merge.h"

#include "table/read/sections.h"

typedef struct {
    silt_iter *run;
    int32_t level;
    silt_keys keys; /* borrowed from the merger's sources */
    uint32_t source, row, rows;
} cursor;

struct silt_merger {
    const silt_shape *shape;
    SILT_VEC(cursor) cursors;
    SILT_VEC(cursor *) heap; /* of those with rows left, the least key first */
    bool started;
    /* Every batch that the groups may point into: the cursors' and, until the next call, those
     * that they have just finished. */
    SILT_VEC(const silt_batch *) batches;
    SILT_VEC(silt_keys) keys;
    SILT_VEC(int32_t) levels;
    size_t finished_bytes;
    SILT_VEC(silt_row_ref) rows;
    SILT_VEC(uint32_t) ends;
};

silt_merger *silt_merger_new(const silt_shape *shape) {
    silt_merger *merger = SILT_NEW(silt_merger);
    merger->shape = shape;
    return merger;
}

static void release_source(silt_merger *merger, size_t source) {
    silt_batch_free((silt_batch *)merger->batches.items[source]);
    silt_keys_clear(&merger->keys.items[source]);
}

void silt_merger_free(silt_merger *merger) {
    if (!merger) return;
    SILT_EACH(at, &merger->cursors) silt_iter_free(at->run);
    for (size_t i = 0; i < merger->batches.count; i++) release_source(merger, i);
    free(merger->cursors.items);
    free(merger->heap.items);
    free(merger->batches.items);
    free(merger->keys.items);
    free(merger->levels.items);
    free(merger->rows.items);
    free(merger->ends.items);
    free(merger);
}

void silt_merger_add(silt_merger *merger, silt_iter *run, int32_t level) {
    SILT_ASSERT(!merger->started);
    SILT_PUSH(&merger->cursors, (cursor){.run = run, .level = level});
}

void silt_merger_add_files(silt_merger *merger, const silt_files *files) {
    SILT_LOCAL(silt_file_groups) runs = {0};
    silt_split_into_runs(files, &runs);
    SILT_EACH(run, &runs) {
        silt_merger_add(merger,
                        silt_rows_open(merger->shape, run->items, run->count, (silt_row_range){0}),
                        run->items[0]->level);
    }
}

/* Leaves `rows` at 0 when the run has ended. */
static silt_status load(silt_merger *merger, cursor *at, silt_error *err) {
    silt_batch *batch = NULL;
    at->row = at->rows = 0;
    SILT_TRY(silt_iter_next(at->run, &batch, err));
    if (!batch) return SILT_OK;
    silt_keys_build(batch, merger->shape->key.items, merger->shape->key.count, &at->keys);
    at->rows = (uint32_t)batch->rows;
    at->source = (uint32_t)merger->batches.count;
    SILT_PUSH(&merger->batches, batch);
    SILT_PUSH(&merger->keys, at->keys);
    SILT_PUSH(&merger->levels, at->level);
    return SILT_OK;
}

static inline bool precedes(const cursor *a, const cursor *b) {
    return silt_keys_compare(&a->keys, a->row, &b->keys, b->row) < 0;
}

static inline void sift_down(cursor **heap, size_t count, size_t at) {
    cursor *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(heap[child + 1], heap[child])) child++;
        if (!precedes(heap[child], moving)) break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static silt_status start(silt_merger *merger, silt_error *err) {
    merger->started = true;
    SILT_EACH(at, &merger->cursors) {
        SILT_TRY(load(merger, at, err));
        if (at->rows) SILT_PUSH(&merger->heap, at);
    }
    for (size_t i = merger->heap.count / 2; i-- > 0;)
        sift_down(merger->heap.items, merger->heap.count, i);
    SILT_RESERVE(&merger->ends, SILT_BATCH_ROWS);
    SILT_RESERVE(&merger->rows, SILT_BATCH_ROWS);
    return SILT_OK;
}

static void release_finished(silt_merger *merger) {
    SILT_AUTO_FREE cursor **users = SILT_NEW_ARRAY(cursor *, merger->batches.count);
    SILT_EACH(at, &merger->heap) users[(*at)->source] = *at;
    uint32_t kept = 0;
    for (size_t i = 0; i < merger->batches.count; i++) {
        if (!users[i]) {
            release_source(merger, i);
            continue;
        }
        merger->batches.items[kept] = merger->batches.items[i];
        merger->keys.items[kept] = merger->keys.items[i];
        merger->levels.items[kept] = merger->levels.items[i];
        users[i]->source = kept++;
    }
    merger->batches.count = merger->keys.count = merger->levels.count = kept;
    merger->finished_bytes = 0;
}

/* Moves the least cursor on by one row. */
static inline silt_status advance(silt_merger *merger, silt_error *err) {
    cursor **heap = merger->heap.items, *top = heap[0];
    if (++top->row == top->rows) {
        merger->finished_bytes += silt_batch_memory(merger->batches.items[top->source]);
        SILT_TRY(load(merger, top, err));
        if (!top->rows) heap[0] = heap[--merger->heap.count];
    }
    sift_down(heap, merger->heap.count, 0);
    return SILT_OK;
}

static silt_status take_group(silt_merger *merger, silt_error *err) {
    const cursor *top = merger->heap.items[0];
    silt_keys keys = top->keys;
    uint32_t row = top->row;
    do {
        SILT_PUSH(&merger->rows, (silt_row_ref){top->source, top->row});
        SILT_TRY(advance(merger, err));
        top = merger->heap.items[0];
    } while (merger->heap.count && silt_keys_compare(&keys, row, &top->keys, top->row) == 0);
    merger->ends.items[merger->ends.count++] = (uint32_t)merger->rows.count;
    return SILT_OK;
}

silt_status silt_merger_next(silt_merger *merger, silt_groups *out, silt_error *err) {
    if (!merger->started) SILT_TRY(start(merger, err));
    release_finished(merger);
    merger->rows.count = merger->ends.count = 0;
    while (merger->heap.count && merger->ends.count < SILT_BATCH_ROWS &&
           merger->finished_bytes < SILT_BATCH_BYTES) {
        SILT_TRY(take_group(merger, err));
    }
    *out = (silt_groups){merger->batches.items,
                         merger->levels.items,
                         merger->batches.count,
                         merger->rows.items,
                         merger->ends.items,
                         merger->ends.count,
                         false};
    return SILT_OK;
}

typedef struct {
    silt_iter iter;
    silt_merger *merger;
    silt_merge_goal goal;
} merged_iter;

static silt_status merged_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    merged_iter *self = (merged_iter *)iter;
    while (!*out) {
        silt_groups groups;
        SILT_TRY(silt_merger_next(self->merger, &groups, err));
        if (groups.count == 0) break;
        SILT_TRY(silt_combine(self->merger->shape, &groups, self->goal, out, err));
        if ((*out)->rows == 0) silt_batch_free(SILT_TAKE(*out));
    }
    return SILT_OK;
}

static void merged_destroy(silt_iter *iter) {
    silt_merger_free(((merged_iter *)iter)->merger);
    free(iter);
}

silt_iter *silt_merge_files(const silt_shape *shape, const silt_files *files,
                            silt_merge_goal goal) {
    merged_iter *self = SILT_NEW(merged_iter);
    *self = (merged_iter){{merged_next, merged_destroy}, silt_merger_new(shape), goal};
    silt_merger_add_files(self->merger, files);
    return &self->iter;
}
