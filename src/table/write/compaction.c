#include "table/write/compaction.h"

#include "table/read/sections.h"
#include "table/write/rewrite.h"

void silt_compaction_free(silt_compaction *compaction) {
    if (!compaction) return;
    SILT_EACH(file, &compaction->after) {
        if (silt_files_has_name(&compaction->before, (*file)->name)) continue;
        silt_file_discard(compaction->to.layout, *file);
    }
    silt_files_discard(compaction->to.layout, &compaction->changelog);
    silt_files_clear(&compaction->before);
    silt_files_clear(&compaction->older);
    silt_files_clear(&compaction->after);
    silt_files_clear(&compaction->marked);
    free(compaction);
}

static silt_status check_wanted(silt_compaction *compaction, silt_error *err) {
    if (!atomic_load(&compaction->cancelled)) return SILT_OK;
    return silt_fail(err, SILT_ECANCELLED, "the compaction was cancelled");
}

static silt_status add_numbered(silt_compaction *compaction, const silt_layout *layout,
                                silt_file *file, silt_run_writer *writer, int64_t *sequence,
                                silt_error *err) {
    size_t columns = layout->schema->row->field_count;
    SILT_LOCAL(silt_shape) stored;
    SILT_LOCAL(silt_shape) numbered;
    silt_shape_of_columns(&stored, layout, NULL, columns, false);
    silt_shape_of_table(&numbered, layout);
    SILT_AUTO(silt_iter) rows = silt_rows_open(&stored, &file, 1, (silt_row_range){0});
    for (;;) {
        SILT_AUTO(silt_batch) read = NULL;
        SILT_TRY(check_wanted(compaction, err));
        SILT_TRY(silt_iter_next(rows, &read, err));
        if (!read) return SILT_OK;
        SILT_AUTO(silt_batch) batch = silt_batch_shell(numbered.type, read->rows);
        for (size_t i = 0; i < columns; i++) batch->columns[i] = silt_column_ref(read->columns[i]);
        batch->columns[columns] = silt_column_new(numbered.type->fields[columns].type, read->rows);
        for (size_t i = 0; i < read->rows; i++)
            SILT_APPEND(int64_t, batch->columns[columns], (*sequence)++);
        SILT_TRY(silt_run_writer_add(writer, batch, err));
    }
}

/* The rows keep their order, and take the sequence numbers of the files that they leave. */
static silt_status concatenate(silt_compaction *compaction, silt_destination to, silt_error *err) {
    SILT_AUTO(silt_run_writer) writer = silt_run_writer_new(to);
    int64_t sequence = compaction->before.items[0]->min_sequence;
    SILT_EACH(file, &compaction->before) {
        bool is_copied = false;
        SILT_TRY(check_wanted(compaction, err));
        SILT_TRY(silt_run_writer_copy(writer, *file, sequence, &is_copied, err));
        if (is_copied) {
            sequence += (*file)->rows;
        } else {
            SILT_TRY(add_numbered(compaction, to.layout, *file, writer, &sequence, err));
        }
    }
    return silt_run_writer_finish(writer, &compaction->after, err);
}

/* A file that overlaps nothing keeps its rows, unless older ones that are looked up would alter
 * them. */
static bool keeps_its_rows(const silt_compaction *compaction, const silt_files *section) {
    const silt_layout *layout = compaction->to.layout;
    const silt_file *file = section->items[0];
    bool may_alter =
        file->level == 0 && silt_layout_has_lookups(layout) && !silt_layout_last_write_wins(layout);
    return section->count == 1 && (file->retractions == 0 || !compaction->drops_retractions) &&
           !file->deleted_rows && !may_alter;
}

static silt_status merge_section(silt_rewriter *rewriter, const silt_files *section,
                                 silt_run_writer *writer, silt_error *err) {
    SILT_AUTO(silt_merger) merger = silt_merger_new(&rewriter->shape);
    silt_merger_add_files(merger, section);
    for (;;) {
        silt_groups groups;
        SILT_TRY(check_wanted(rewriter->compaction, err));
        SILT_TRY(silt_merger_next(merger, &groups, err));
        if (groups.count == 0) return SILT_OK;
        SILT_AUTO(silt_batch) rows = NULL;
        SILT_TRY(silt_rewriter_combine(rewriter, &groups, &rows, err));
        if (writer) SILT_TRY(silt_run_writer_add(writer, rows, err));
    }
}

static silt_status merge(silt_compaction *compaction, silt_destination to, silt_error *err) {
    SILT_LOCAL(silt_rewriter) rewriter;
    silt_rewriter_start(&rewriter, compaction, to);
    SILT_AUTO(silt_run_writer) writer = silt_run_writer_new(to);
    SILT_LOCAL(silt_file_groups) sections = {0};
    silt_split_into_sections(&compaction->before, &sections);
    SILT_EACH(section, &sections) {
        const silt_file *file = section->items[0];
        bool is_kept = keeps_its_rows(compaction, section), is_copied = false;
        bool is_large = file->size >= to.layout->config.target_file_bytes / 10 * 7;
        bool moves = compaction->only_moves || (is_kept && is_large);
        SILT_TRY(check_wanted(compaction, err));
        if (is_kept && !moves) SILT_TRY(silt_run_writer_copy(writer, file, 0, &is_copied, err));
        bool is_done = moves || is_copied;
        if (!is_done || silt_rewriter_must_see(&rewriter, file->level)) {
            SILT_TRY(merge_section(&rewriter, section, is_done ? NULL : writer, err));
        }
        if (!moves) continue;
        SILT_TRY(silt_run_writer_finish(writer, &compaction->after, err));
        SILT_PUSH(&compaction->after, silt_file_at_level(file, to.level));
    }
    SILT_TRY(silt_rewriter_finish(&rewriter, err));
    return silt_run_writer_finish(writer, &compaction->after, err);
}

/* Someone else may have written columns that this writer's schema lacks. */
static silt_status widen_layout(const silt_files *files, const silt_layout **layout,
                                silt_error *err) {
    SILT_EACH(file, files) {
        if ((*file)->schema_id <= (*layout)->schema->id) continue;
        SILT_TRY(silt_table_layout_at((*layout)->table, (*file)->schema_id, layout, err));
    }
    return SILT_OK;
}

silt_status silt_compaction_run(void *argument, silt_error *err) {
    silt_compaction *compaction = argument;
    silt_destination to = compaction->to;
    SILT_TRY(widen_layout(&compaction->before, &to.layout, err));
    SILT_TRY(widen_layout(&compaction->older, &to.layout, err));
    SILT_TRY(silt_layout_check(to.layout, SILT_FOR_WRITING, err));
    return to.layout->has_key ? merge(compaction, to, err) : concatenate(compaction, to, err);
}
