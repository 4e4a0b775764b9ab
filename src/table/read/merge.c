#include "table/read/merge.h"

#include "table/read/sections.h"

/* So few cursors are looked through for each key. Unlike a heap, that takes no branch on the keys.
 */
enum { FEW = 8 };

/* After so many keys, one of few cursors is checked for having as many before any other's. */
enum { STRETCH = 32 };

typedef struct {
    silt_iter *run;
    int32_t level;
    silt_keys keys; /* borrowed from the merger's sources */
    uint32_t source, row, rows;
} cursor;

struct silt_merger {
    const silt_shape *shape;
    SILT_VEC(cursor) cursors;
    SILT_VEC(cursor *) heap; /* of those with rows left; the least key first, unless they are few */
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

/* Gives a cursor that has finished its batch the next one, or its place to the last cursor. */
static silt_status reload(silt_merger *merger, size_t place, silt_error *err) {
    cursor **heap = merger->heap.items, *at = heap[place];
    merger->finished_bytes += silt_batch_memory(merger->batches.items[at->source]);
    SILT_TRY(load(merger, at, err));
    if (!at->rows) heap[place] = heap[--merger->heap.count];
    return SILT_OK;
}

/* Moves the least cursor on by one row. */
static inline silt_status advance(silt_merger *merger, silt_error *err) {
    cursor *top = merger->heap.items[0];
    if (++top->row == top->rows) SILT_TRY(reload(merger, 0, err));
    sift_down(merger->heap.items, merger->heap.count, 0);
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

/* Takes the rows of the least cursor that come before every other's, if they are many. */
static bool take_stretch(silt_merger *merger) {
    cursor *least = merger->heap.items[0], *second = NULL;
    for (size_t i = 1; i < merger->heap.count; i++) {
        cursor *at = merger->heap.items[i];
        if (precedes(at, least)) SILT_SWAP(at, least);
        if (!second || precedes(at, second)) second = at;
    }
    size_t start = least->row, end = start;
    size_t limit = SILT_MIN(least->rows, start + SILT_BATCH_ROWS - merger->ends.count);
    while (end < limit) {
        size_t next = SILT_MIN(end + STRETCH, limit);
        if (second && silt_keys_compare(&least->keys, next - 1, &second->keys, second->row) >= 0)
            break;
        end = next;
    }
    silt_row_ref *rows = merger->rows.items + merger->rows.count;
    uint32_t *ends = merger->ends.items + merger->ends.count, base = (uint32_t)merger->rows.count;
    for (uint32_t i = 0, source = least->source; i < end - start; i++) {
        rows[i] = (silt_row_ref){source, (uint32_t)start + i};
        ends[i] = base + i + 1;
    }
    merger->rows.count += end - start;
    merger->ends.count += end - start;
    least->row = (uint32_t)end;
    return end > start;
}

/* Of the cursors in a set, whose heads are equal, those with the least key. */
static unsigned break_tie(cursor *const *cursors, const uint32_t *rows, unsigned set) {
    int least = __builtin_ctz(set);
    unsigned chosen = 1U << least;
    while (set &= set - 1) {
        int i = __builtin_ctz(set);
        int order =
            silt_keys_compare(&cursors[i]->keys, rows[i], &cursors[least]->keys, rows[least]);
        if (order < 0) least = i;
        if (order <= 0) chosen = (order ? 0 : chosen) | 1U << i;
    }
    return chosen;
}

/* Takes some groups, and stops when a cursor has finished its batch. Inlined with a constant count,
 * so that its loops are unrolled. */
SILT_INLINED void take_groups_of(silt_merger *merger, size_t count) {
    cursor **cursors = merger->heap.items;
    const uint64_t *heads[FEW];
    uint32_t rows[FEW];
    for (size_t i = 0; i < count; i++) {
        heads[i] = cursors[i]->keys.heads;
        rows[i] = cursors[i]->row;
    }
    bool has_whole = cursors[0]->keys.whole != NULL, has_finished = false;
    silt_row_ref *out = merger->rows.items;
    size_t taken = merger->rows.count, group = merger->ends.count;
    for (size_t end = SILT_MIN(group + STRETCH, SILT_BATCH_ROWS); group < end && !has_finished;) {
        uint64_t least = UINT64_MAX;
        unsigned set = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) least = SILT_MIN(least, heads[i][rows[i]]);
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) set |= (unsigned)(heads[i][rows[i]] == least) << i;
        if (has_whole && (set & (set - 1))) set = break_tie(cursors, rows, set);
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) {
            out[taken] = (silt_row_ref){cursors[i]->source, rows[i]};
            taken += set >> i & 1;
            rows[i] += set >> i & 1;
            has_finished |= rows[i] == cursors[i]->rows;
        }
        merger->ends.items[group++] = (uint32_t)taken;
    }
    for (size_t i = 0; i < count; i++) cursors[i]->row = rows[i];
    merger->rows.count = taken;
    merger->ends.count = group;
}

static silt_status take_from_few(silt_merger *merger, silt_error *err) {
    SILT_RESERVE(&merger->rows, merger->rows.count + SILT_BATCH_ROWS);
    if (!take_stretch(merger)) {
        switch (merger->heap.count) {
        case 2: take_groups_of(merger, 2); break;
        case 3: take_groups_of(merger, 3); break;
        case 4: take_groups_of(merger, 4); break;
        case 5: take_groups_of(merger, 5); break;
        default: take_groups_of(merger, merger->heap.count);
        }
    }
    for (size_t i = merger->heap.count; i-- > 0;) {
        const cursor *at = merger->heap.items[i];
        if (at->row == at->rows) SILT_TRY(reload(merger, i, err));
    }
    return SILT_OK;
}

silt_status silt_merger_next(silt_merger *merger, silt_groups *out, silt_error *err) {
    if (!merger->started) SILT_TRY(start(merger, err));
    release_finished(merger);
    merger->rows.count = merger->ends.count = 0;
    while (merger->heap.count && merger->ends.count < SILT_BATCH_ROWS &&
           merger->finished_bytes < SILT_BATCH_BYTES) {
        SILT_TRY(merger->heap.count > FEW ? take_group(merger, err) : take_from_few(merger, err));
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
