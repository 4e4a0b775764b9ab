/* Kernels that choose among values of any type. */
#include "sql/function/kernels.h"

static void add_extreme(const silt_call *call, size_t row, int sign, silt_column *out) {
    const silt_column *best = call->args[0];
    for (size_t i = 1; i < call->arg_count; i++) {
        if (silt_column_compare(call->args[i], row, best, row) * sign > 0) best = call->args[i];
    }
    silt_column_add_range(out, best, row, 1);
}

silt_status silt_kernel_greatest(const silt_call *call, size_t row, silt_column *out,
                                 silt_error *err) {
    (void)err;
    add_extreme(call, row, 1, out);
    return SILT_OK;
}

silt_status silt_kernel_least(const silt_call *call, size_t row, silt_column *out,
                              silt_error *err) {
    (void)err;
    add_extreme(call, row, -1, out);
    return SILT_OK;
}

/* Where the last entry of a map with this key is, or -1. */
static int64_t find_entry(const silt_column *maps, size_t row, const silt_column *key,
                          size_t key_row) {
    const silt_column *keys = maps->children[0]->children[0];
    for (int64_t i = maps->offsets[row + 1] - 1; i >= maps->offsets[row]; i--) {
        if (silt_column_compare(keys, (size_t)i, key, key_row) == 0) return i;
    }
    return -1;
}

/* From an array of entries. Of those with one key, the last counts. */
silt_status silt_kernel_map(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    (void)err;
    const silt_column *lists = call->args[0], *entries = lists->children[0];
    for (int64_t i = lists->offsets[row]; i < lists->offsets[row + 1]; i++) {
        if (find_entry(lists, row, entries->children[0], (size_t)i) != i) continue;
        silt_column_add_range(out->children[0], entries, (size_t)i, 1);
    }
    silt_column_end_value(out);
    return SILT_OK;
}

silt_status silt_kernel_map_get(const silt_call *call, size_t row, silt_column *out,
                                silt_error *err) {
    (void)err;
    int64_t entry = find_entry(call->args[0], row, call->args[1], row);
    if (entry < 0) {
        silt_column_add_null(out);
    } else {
        silt_column_add_range(out, call->args[0]->children[0]->children[1], (size_t)entry, 1);
    }
    return SILT_OK;
}
