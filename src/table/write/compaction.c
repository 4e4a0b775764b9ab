#include "table/write/compaction.h"

#include "table/read/merge.h"
#include "table/read/sections.h"

void silt_compaction_free(silt_compaction *compaction) {
    if (!compaction) return;
    SILT_EACH(file, &compaction->after) {
        if (silt_files_has_name(&compaction->before, (*file)->name)) continue;
        silt_file_discard(compaction->to.layout, *file);
    }
    silt_files_clear(&compaction->before);
    silt_files_clear(&compaction->after);
    free(compaction);
}

/* A large file that overlaps nothing changes level without being read. */
static bool can_move(const silt_compaction *compaction, const silt_files *section) {
    const silt_file *file = section->items[0];
    return section->count == 1 &&
           file->size >= compaction->to.layout->config.target_file_bytes / 10 * 7 &&
           (file->retractions == 0 || !compaction->drops_retractions);
}

static silt_status rewrite(silt_compaction *compaction, const silt_shape *shape,
                           const silt_files *section, silt_run_writer *writer, silt_error *err) {
    SILT_AUTO(silt_iter) rows = silt_merge_files(
        shape, section,
        compaction->drops_retractions ? SILT_DROP_RETRACTIONS : SILT_KEEP_RETRACTIONS);
    while (!atomic_load(&compaction->cancelled)) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) return SILT_OK;
        SILT_TRY(silt_run_writer_add(writer, batch, err));
    }
    return silt_fail(err, SILT_ECANCELLED, "the compaction was cancelled");
}

silt_status silt_compaction_run(void *argument, silt_error *err) {
    silt_compaction *compaction = argument;
    silt_destination to = compaction->to;
    /* Someone else may have written columns that this writer's schema lacks. */
    SILT_EACH(file, &compaction->before) {
        if ((*file)->schema_id <= to.layout->schema->id) continue;
        SILT_TRY(silt_table_layout_at(to.layout->table, (*file)->schema_id, &to.layout, err));
    }
    SILT_LOCAL(silt_shape) shape;
    silt_shape_of_table(&shape, to.layout);
    SILT_AUTO(silt_run_writer) writer = silt_run_writer_new(to);
    SILT_LOCAL(silt_file_groups) sections = {0};
    silt_split_into_sections(&compaction->before, &sections);
    SILT_EACH(section, &sections) {
        if (can_move(compaction, section)) {
            SILT_TRY(silt_run_writer_finish(writer, &compaction->after, err));
            SILT_PUSH(&compaction->after, silt_file_at_level(section->items[0], to.level));
        } else {
            SILT_TRY(rewrite(compaction, &shape, section, writer, err));
        }
    }
    return silt_run_writer_finish(writer, &compaction->after, err);
}
