/* Divides splits for the cores to share. A file is divided by its blocks. A merge is divided by
 * keys, at which files or blocks of its largest run start; each part passes over the earlier rows
 * of the other runs' files, so a merge is only divided when cores would be idle otherwise. */
#include "column/key.h"
#include "table/read/sections.h"
#include "table/read/split.h"

/* A part has about this many rows at least. */
#define FILE_PART_ROWS (512 * 1024)
#define MERGE_PART_ROWS (64 * 1024)

/* Bounded by the size too, so that a damaged row count cannot ask for endless splits. */
static int64_t file_parts(const silt_file *file) {
    return SILT_MAX(SILT_MIN((file->rows - 1) / FILE_PART_ROWS, file->size / 65536), 0) + 1;
}

static void divide_file(const silt_file *file, silt_splits *out) {
    int64_t parts = file_parts(file);
    for (int64_t part = 0; part < parts; part++) {
        silt_split split = {
            .range = {part * FILE_PART_ROWS, part + 1 < parts ? (part + 1) * FILE_PART_ROWS : 0}};
        silt_files_add(&split.files, file);
        SILT_PUSH(out, split);
    }
}

static double count_rows(const silt_files *files) {
    double rows = 0;
    SILT_EACH(file, files) rows += (double)(*file)->rows;
    return rows;
}

/* Leaves the cut without a key if no block starts at or after its row. */
static silt_status read_key(const silt_layout *layout, silt_cut *cut, silt_error *err) {
    if (cut->row == 0) {
        silt_buf_add_slice(&cut->key, cut->file->first);
        return SILT_OK;
    }
    SILT_LOCAL(silt_shape) shape;
    silt_shape_of_columns(&shape, layout, NULL, 0, true);
    silt_file *file = (silt_file *)cut->file;
    SILT_AUTO(silt_iter) rows = silt_rows_open(&shape, &file, 1, (silt_row_range){cut->row, 0});
    SILT_AUTO(silt_batch) batch = NULL;
    SILT_TRY(silt_iter_next(rows, &batch, err));
    if (!batch) return SILT_OK;
    SILT_LOCAL(silt_keys) keys = {0};
    silt_keys_build(batch, shape.key.items, shape.key.count, &keys);
    silt_keys_copy(&keys, 0, &cut->key);
    return SILT_OK;
}

/* The first place from this row of the run on where reading can start; zero if there is none. */
static silt_status find_cut(const silt_layout *layout, const silt_files *run, double row,
                            silt_cut *out, silt_error *err) {
    SILT_EACH(file, run) {
        if (row < (double)(*file)->rows) {
            *out = (silt_cut){.file = *file, .row = row > 0 ? (int64_t)row : 0};
            SILT_TRY(read_key(layout, out, err));
            if (out->key.size) return SILT_OK;
        }
        row -= (double)(*file)->rows;
    }
    *out = (silt_cut){0};
    return SILT_OK;
}

/* Takes the part, which has its cuts, and gives it the files that reach between them. */
static void add_part(const silt_files *files, silt_split part, silt_splits *out) {
    SILT_EACH(file, files) {
        if (silt_slice_compare((*file)->last, silt_buf_slice(&part.from.key)) < 0) continue;
        if (part.to.file && silt_slice_compare((*file)->first, silt_buf_slice(&part.to.key)) >= 0)
            continue;
        silt_files_add(&part.files, *file);
    }
    SILT_PUSH(out, part);
}

static silt_status divide_merge(const silt_layout *layout, const silt_files *files, size_t parts,
                                silt_splits *out, silt_error *err) {
    SILT_LOCAL(silt_file_groups) runs = {0};
    silt_split_into_runs(files, &runs);
    const silt_files *largest = runs.items;
    SILT_ASSERT(largest);
    SILT_EACH(run, &runs) {
        if (count_rows(run) > count_rows(largest)) largest = run;
    }
    double step = count_rows(largest) / (double)parts;
    SILT_LOCAL(silt_split) part = {.kind = SILT_SPLIT_MERGED};
    for (size_t i = 1; i < parts; i++) {
        SILT_TRY(find_cut(layout, largest, step * (double)i, &part.to, err));
        silt_slice key = silt_buf_slice(&part.to.key);
        if (silt_slice_compare(key, silt_buf_slice(&part.from.key)) > 0) {
            silt_cut next = {.file = part.to.file, .row = part.to.row};
            silt_buf_add_slice(&next.key, key);
            add_part(files, part, out);
            part = (silt_split){.kind = SILT_SPLIT_MERGED, .from = next};
        }
        silt_buf_clear(&part.to.key);
        part.to = (silt_cut){0};
    }
    add_part(files, part, out);
    part = (silt_split){0};
    return SILT_OK;
}

silt_status silt_splits_divide(const silt_layout *layout, size_t cores, silt_splits *splits,
                               silt_error *err) {
    double all_rows = 0;
    SILT_EACH(split, splits) all_rows += count_rows(&split->files);
    double part_rows = SILT_MAX(all_rows / (double)cores, MERGE_PART_ROWS);
    SILT_LOCAL(silt_splits) divided = {0};
    SILT_EACH(split, splits) {
        double parts = SILT_MIN(count_rows(&split->files) / part_rows + 0.5, (double)cores);
        if (split->kind == SILT_SPLIT_STORED && split->files.count == 1) {
            divide_file(split->files.items[0], &divided);
        } else if (split->kind == SILT_SPLIT_MERGED && parts >= 2) {
            SILT_TRY(divide_merge(layout, &split->files, (size_t)parts, &divided, err));
        } else {
            SILT_PUSH(&divided, *split);
            *split = (silt_split){0};
        }
    }
    SILT_SWAP(*splits, divided);
    return SILT_OK;
}
