#include "table/write/difference.h"

#include "table/write/changelog.h"

enum { NEW_SIDE, OLD_SIDE };

static silt_batch *differences(const silt_shape *shape, const silt_groups *groups,
                               int64_t *next_sequence) {
    SILT_LOCAL(silt_changelog) changelog = {.shape = shape,
                                            .batches = groups->batches,
                                            .batch_count = groups->batch_count,
                                            .is_exact = true};
    for (size_t group = 0; group < groups->count; group++) {
        const silt_row_ref *sides[2] = {0};
        for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
            sides[groups->levels[groups->rows[i].source]] = &groups->rows[i];
        }
        silt_changelog_add(&changelog, sides[OLD_SIDE], sides[NEW_SIDE]);
    }
    silt_batch *batch = silt_changelog_gather(&changelog);
    int64_t *sequences = batch->columns[shape->columns.count]->values;
    for (size_t i = 0; i < batch->rows; i++) sequences[i] = (*next_sequence)++;
    return batch;
}

silt_status silt_write_difference(silt_destination to, const silt_files *old, const silt_files *new,
                                  int64_t *next_sequence, silt_files *out, silt_files *changelog,
                                  silt_error *err) {
    SILT_LOCAL(silt_shape) shape;
    silt_shape_of_table(&shape, to.layout);
    SILT_AUTO(silt_merger) merger = silt_merger_new(&shape);
    silt_merger_add(merger, silt_merge_files(&shape, old, SILT_DROP_RETRACTIONS), OLD_SIDE);
    silt_merger_add(merger, silt_merge_files(&shape, new, SILT_DROP_RETRACTIONS), NEW_SIDE);
    SILT_AUTO(silt_run_writer) writer = silt_run_writer_new(to);
    to.is_changelog = true;
    SILT_AUTO(silt_run_writer) log = silt_run_writer_new(to);
    for (;;) {
        silt_groups groups;
        SILT_TRY(silt_merger_next(merger, &groups, err));
        if (groups.count == 0) break;
        SILT_AUTO(silt_batch) changes = differences(&shape, &groups, next_sequence);
        SILT_AUTO(silt_batch) rows = silt_batch_without(changes, 1U << SILT_UPDATE_BEFORE);
        SILT_TRY(silt_run_writer_add(writer, rows, err));
        if (to.layout->config.producer == SILT_INPUT_CHANGELOG) {
            SILT_TRY(silt_run_writer_add(log, changes, err));
        }
    }
    SILT_TRY(silt_run_writer_finish(log, changelog, err));
    return silt_run_writer_finish(writer, out, err);
}
