#include "table/read/sections.h"

void silt_file_groups_clear(silt_file_groups *groups) {
    SILT_EACH(group, groups) silt_files_clear(group);
    SILT_VEC_CLEAR(groups);
}

static int compare_ranges(const void *left, const void *right) {
    const silt_file *a = *(silt_file *const *)left, *b = *(silt_file *const *)right;
    int order = silt_slice_compare(a->first, b->first);
    return order ? order : silt_slice_compare(a->last, b->last);
}

static silt_files in_key_order(const silt_files *files) {
    silt_files sorted = {0};
    silt_files_add_all(&sorted, files);
    SILT_SORT(&sorted, compare_ranges);
    return sorted;
}

void silt_split_into_sections(const silt_files *files, silt_file_groups *out) {
    SILT_LOCAL(silt_files) sorted = in_key_order(files);
    silt_slice end = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        const silt_file *file = sorted.items[i];
        if (i == 0 || silt_slice_compare(file->first, end) > 0) SILT_PUSH(out, (silt_files){0});
        if (i == 0 || silt_slice_compare(file->last, end) > 0) end = file->last;
        silt_files_add(&out->items[out->count - 1], file);
    }
}

static bool can_follow(const silt_files *run, const silt_file *file) {
    const silt_file *last = run->items[run->count - 1];
    return last->level == file->level && silt_slice_compare(last->last, file->first) < 0;
}

void silt_split_into_runs(const silt_files *files, silt_file_groups *out) {
    SILT_LOCAL(silt_files) sorted = in_key_order(files);
    SILT_EACH(file, &sorted) {
        size_t run = 0;
        while (run < out->count && !can_follow(&out->items[run], *file)) run++;
        if (run == out->count) SILT_PUSH(out, (silt_files){0});
        silt_files_add(&out->items[run], *file);
    }
}
