#include "table/write/difference.h"

#include "table/read/merge.h"

enum { NEW_SIDE, OLD_SIDE };

static bool same_values(const silt_shape *shape, const silt_groups *groups, silt_row_ref a,
                        silt_row_ref b) {
    const silt_batch *left = groups->batches[a.source], *right = groups->batches[b.source];
    for (size_t i = 0; i < shape->columns.count; i++) {
        if (silt_column_compare(left->columns[i], a.row, right->columns[i], b.row)) return false;
    }
    return true;
}

static silt_batch *differences(const silt_shape *shape, const silt_groups *groups,
                               int64_t *next_sequence) {
    SILT_AUTO_FREE silt_row_ref *rows = SILT_NEW_ARRAY(silt_row_ref, groups->count);
    SILT_AUTO_FREE int8_t *changes = SILT_NEW_ARRAY(int8_t, groups->count);
    size_t count = 0;
    for (size_t group = 0; group < groups->count; group++) {
        size_t start = silt_group_start(groups, group), end = groups->ends[group];
        silt_row_ref first = groups->rows[start], last = groups->rows[end - 1];
        bool first_is_new = groups->levels[first.source] == NEW_SIDE, on_both = end - start > 1;
        if (on_both && same_values(shape, groups, first, last)) continue;
        rows[count] = first_is_new ? first : last;
        changes[count++] = on_both ? SILT_UPDATE_AFTER : first_is_new ? SILT_INSERT : SILT_DELETE;
    }
    silt_batch *batch = silt_batch_gather(groups->batches, groups->batch_count, rows, count);
    silt_batch_track_changes(batch);
    memcpy(batch->changes->values, changes, count);
    int64_t *sequences = batch->columns[shape->columns.count]->values;
    for (size_t i = 0; i < count; i++) sequences[i] = (*next_sequence)++;
    return batch;
}

silt_status silt_write_difference(silt_destination to, const silt_files *old, const silt_files *new,
                                  int64_t *next_sequence, silt_files *out, silt_error *err) {
    SILT_LOCAL(silt_shape) shape;
    silt_shape_of_table(&shape, to.layout);
    SILT_AUTO(silt_merger) merger = silt_merger_new(&shape);
    silt_merger_add(merger, silt_merge_files(&shape, old, SILT_DROP_RETRACTIONS), OLD_SIDE);
    silt_merger_add(merger, silt_merge_files(&shape, new, SILT_DROP_RETRACTIONS), NEW_SIDE);
    SILT_AUTO(silt_run_writer) writer = silt_run_writer_new(to);
    for (;;) {
        silt_groups groups;
        SILT_TRY(silt_merger_next(merger, &groups, err));
        if (groups.count == 0) return silt_run_writer_finish(writer, out, err);
        SILT_AUTO(silt_batch) batch = differences(&shape, &groups, next_sequence);
        SILT_TRY(silt_run_writer_add(writer, batch, err));
    }
}
