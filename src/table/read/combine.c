/* The merge engine: turns the versions of each key into one row. */
#include "table/read/merge.h"

static silt_row_ref newest_of(const silt_groups *groups, size_t group) {
    size_t start = silt_group_start(groups, group);
    silt_row_ref newest = groups->rows[start];
    for (size_t i = start + 1; i < groups->ends[group]; i++) {
        silt_row_ref row = groups->rows[i];
        if (silt_sequences(groups->batches[row.source])[row.row] >
            silt_sequences(groups->batches[newest.source])[newest.row]) {
            newest = row;
        }
    }
    return newest;
}

static silt_batch *gather_visible(const silt_shape *shape, const silt_groups *groups,
                                  const silt_row_ref *rows, size_t count) {
    silt_batch *batch = silt_batch_new(silt_type_row(shape->type->fields, shape->wanted), count);
    batch->rows = count;
    SILT_AUTO_FREE const silt_column **sources =
        SILT_NEW_ARRAY(const silt_column *, groups->batch_count);
    for (size_t column = 0; column < shape->wanted; column++) {
        for (size_t i = 0; i < groups->batch_count; i++)
            sources[i] = groups->batches[i]->columns[column];
        silt_column_gather(batch->columns[column], sources, groups->batch_count, rows, count);
    }
    return batch;
}

silt_status silt_combine(const silt_shape *shape, const silt_groups *groups, silt_merge_goal goal,
                         silt_batch **out, silt_error *err) {
    (void)err;
    SILT_AUTO_FREE silt_row_ref *winners = silt_realloc(NULL, groups->count, sizeof *winners);
    size_t count = 0;
    for (size_t group = 0; group < groups->count; group++) {
        silt_row_ref row = winners[count] = newest_of(groups, group);
        count +=
            goal == SILT_KEEP_RETRACTIONS ||
            !silt_change_retracts((int)silt_batch_change(groups->batches[row.source], row.row));
    }
    *out = goal == SILT_VISIBLE_ROWS
               ? gather_visible(shape, groups, winners, count)
               : silt_batch_gather(groups->batches, groups->batch_count, winners, count);
    return SILT_OK;
}
