/* Kernels that choose among values of any type, and those of maps. */
#include "sql/function/kernels.h"

/* The variant is 1 for the greatest and -1 for the least. */
SILT_KERNEL(extreme) {
    const silt_column *best = call->args[0];
    for (size_t i = 1; i < call->arg_count; i++) {
        int order = silt_column_compare(call->args[i], row, best, row);
        if (order * call->function->variant > 0) best = call->args[i];
    }
    silt_column_add_range(out, best, row, 1);
    return SILT_OK;
}

/* A NULL index is 0 here. */
SILT_KERNEL(elt) {
    int64_t index = silt_call_int(call, 0, row);
    if (index < 1 || (size_t)index >= call->arg_count) return silt_give_null(out);
    silt_column_add_range(out, call->args[index], row, 1);
    return SILT_OK;
}

/* Where the last of a range of keys that equals this one is, or -1. */
static int64_t find_key(const silt_column *keys, int64_t start, int64_t end, const silt_column *key,
                        size_t key_row) {
    while (end-- > start) {
        if (silt_column_compare(keys, (size_t)end, key, key_row) == 0) return end;
    }
    return -1;
}

/* A key that repeats keeps its first place and gets its last value. */
static void add_entries(const silt_column *keys, int64_t start, int64_t end,
                        const silt_column *values, int64_t first_value, silt_column *entries) {
    for (int64_t i = start; i < end; i++) {
        if (find_key(keys, start, i, keys, (size_t)i) >= 0) continue;
        int64_t last = find_key(keys, i, end, keys, (size_t)i);
        silt_column_add_range(entries->children[0], keys, (size_t)i, 1);
        silt_column_add_range(entries->children[1], values, (size_t)(last - start + first_value),
                              1);
        silt_column_end_value(entries);
    }
}

/* From an array of entries. */
SILT_KERNEL(map) {
    const int64_t *offsets = call->args[0]->offsets + row;
    silt_column *const *pair = call->args[0]->children[0]->children;
    add_entries(pair[0], offsets[0], offsets[1], pair[1], offsets[0], out->children[0]);
    return silt_give_written(out);
}

SILT_KERNEL(map_from_arrays) {
    const int64_t *keys = call->args[0]->offsets + row, *values = call->args[1]->offsets + row;
    if (keys[1] - keys[0] != values[1] - values[0]) {
        return silt_fail(err, SILT_EINVALID, "MAP_FROM_ARRAYS is given %zu keys and %zu values",
                         (size_t)(keys[1] - keys[0]), (size_t)(values[1] - values[0]));
    }
    add_entries(call->args[0]->children[0], keys[0], keys[1], call->args[1]->children[0], values[0],
                out->children[0]);
    return silt_give_written(out);
}

/* The entries of a later map win, and come first. */
SILT_KERNEL(map_union) {
    silt_column *merged = out->children[0];
    for (size_t arg = call->arg_count; arg--;) {
        const silt_column *maps = call->args[arg], *entries = maps->children[0];
        int64_t start = out->offsets[out->length], end = (int64_t)merged->length;
        for (size_t i = (size_t)maps->offsets[row]; i < (size_t)maps->offsets[row + 1]; i++) {
            if (find_key(merged->children[0], start, end, entries->children[0], i) >= 0) continue;
            silt_column_add_range(merged, entries, i, 1);
        }
    }
    return silt_give_written(out);
}

SILT_KERNEL(map_get) {
    const int64_t *offsets = call->args[0]->offsets + row;
    silt_column *const *pair = call->args[0]->children[0]->children;
    int64_t entry = find_key(pair[0], offsets[0], offsets[1], call->args[1], row);
    if (entry < 0) return silt_give_null(out);
    silt_column_add_range(out, pair[1], (size_t)entry, 1);
    return SILT_OK;
}
