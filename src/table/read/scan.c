#include "table/scan.h"

#include "table/meta/vectors.h"
#include "table/meta/version.h"
#include "table/read/merge.h"
#include "table/read/sections.h"

/* A file that needs no merge is read in parts of about this many rows, for the cores to share. */
#define SPLIT_ROWS (512 * 1024)

typedef struct {
    silt_files files; /* one, or several that overlap */
    silt_row_range range;
} scan_split;

struct silt_scan {
    const silt_layout *layout;
    SILT_VEC(scan_split) splits;
    int64_t rows, snapshot_id;
};

static void add_file(silt_scan *scan, const silt_file *file) {
    /* Bounded by the size too, so that a damaged row count cannot ask for endless splits. */
    int64_t parts = SILT_MIN((file->rows - 1) / SPLIT_ROWS, file->size / 65536) + 1;
    for (int64_t part = 0; part < parts; part++) {
        scan_split split = {
            .range = {part * SPLIT_ROWS, part + 1 < parts ? (part + 1) * SPLIT_ROWS : 0}};
        silt_files_add(&split.files, file);
        SILT_PUSH(&scan->splits, split);
    }
}

static void add_bucket(silt_scan *scan, silt_files *files) {
    SILT_EACH(file, files) scan->rows += SILT_MIN((*file)->rows, INT64_MAX - scan->rows);
    if (!scan->layout->has_key) {
        silt_files_sort_by_sequence(files);
        SILT_EACH(file, files) add_file(scan, *file);
        return;
    }
    SILT_LOCAL(silt_file_groups) sections = {0};
    silt_split_into_sections(files, &sections);
    SILT_EACH(section, &sections) {
        if (section->count == 1 && section->items[0]->retractions == 0) {
            add_file(scan, section->items[0]);
        } else {
            SILT_PUSH(&scan->splits, (scan_split){.files = *section});
            *section = (silt_files){0};
        }
    }
}

static silt_status open_scan(silt_table *table, bool for_update, silt_scan **out, silt_error *err) {
    SILT_AUTO(silt_scan) scan = SILT_NEW(silt_scan);
    scan->layout = silt_table_layout(table);
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY_CTX(silt_layout_check(scan->layout, SILT_FOR_READING, err), err, "table %s",
                 silt_table_name(table));
    SILT_TRY(silt_version_load_latest(scan->layout, &version, NULL, err));
    scan->snapshot_id = version.snapshot.id;
    if (version.snapshot.schema_id > scan->layout->schema->id) {
        SILT_TRY(silt_table_layout_at(table, version.snapshot.schema_id, &scan->layout, err));
        SILT_TRY(silt_layout_check(scan->layout, SILT_FOR_READING, err));
    }
    const silt_config *config = &scan->layout->config;
    bool skips_level_zero = silt_layout_has_disjoint_levels(scan->layout) && !for_update &&
                            !(config->deletion_vectors && config->merges_on_read);
    SILT_EACH(bucket, &version.buckets.entries) {
        SILT_LOCAL(silt_files) files = {0};
        SILT_EACH(file, (silt_files *)bucket->value) {
            if ((*file)->bucket >= 0 && ((*file)->level || !skips_level_zero))
                silt_files_add(&files, *file);
        }
        SILT_TRY(silt_vectors_attach(scan->layout, &version.index, &files, err));
        add_bucket(scan, &files);
    }
    *out = SILT_TAKE(scan);
    return SILT_OK;
}

silt_status silt_scan_open(silt_table *table, silt_scan **out, silt_error *err) {
    return open_scan(table, false, out, err);
}

silt_status silt_scan_open_for_update(silt_table *table, silt_scan **out, silt_error *err) {
    return open_scan(table, true, out, err);
}

int64_t silt_scan_snapshot_id(const silt_scan *scan) {
    return scan->snapshot_id;
}

void silt_scan_list_files(const silt_scan *scan, silt_files *out) {
    SILT_EACH(split, &scan->splits) {
        if (split->range.first == 0) silt_files_add_all(out, &split->files);
    }
}

void silt_scan_free(silt_scan *scan) {
    if (!scan) return;
    SILT_EACH(split, &scan->splits) silt_files_clear(&split->files);
    free(scan->splits.items);
    free(scan);
}

const silt_type *silt_scan_row_type(const silt_scan *scan) {
    return scan->layout->schema->row;
}

int64_t silt_scan_row_estimate(const silt_scan *scan) {
    return scan->rows;
}

size_t silt_scan_split_count(const silt_scan *scan) {
    return scan->splits.count;
}

typedef struct {
    silt_iter iter;
    silt_shape shape;
    silt_iter *rows;
} split_iter;

static silt_status split_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    return silt_iter_next(((split_iter *)iter)->rows, out, err);
}

static void split_destroy(silt_iter *iter) {
    split_iter *self = (split_iter *)iter;
    silt_iter_free(self->rows);
    silt_shape_clear(&self->shape);
    free(self);
}

silt_status silt_scan_read(const silt_scan *scan, size_t split, const size_t *columns,
                           size_t column_count, silt_iter **out, silt_error *err) {
    (void)err;
    const silt_files *files = &scan->splits.items[split].files;
    bool merges = scan->layout->has_key && (files->count > 1 || files->items[0]->retractions != 0);
    split_iter *self = SILT_NEW(split_iter);
    self->iter = (silt_iter){split_next, split_destroy};
    silt_shape_of_columns(&self->shape, scan->layout, columns, column_count, merges);
    self->rows =
        merges ? silt_merge_files(&self->shape, files, SILT_VISIBLE_ROWS)
               : silt_rows_open(&self->shape, files->items, 1, scan->splits.items[split].range);
    *out = &self->iter;
    return SILT_OK;
}
