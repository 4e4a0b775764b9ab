/* The functions of arrays. To them a NULL element equals another. */
#include <math.h>

#include "sql/function/kernels.h"

typedef struct {
    const silt_column *elements;
    size_t start, end;
} array;

static array array_arg(const silt_call *call, size_t arg, size_t row) {
    const silt_column *lists = call->args[arg];
    return (array){lists->children[0], (size_t)lists->offsets[row],
                   (size_t)lists->offsets[row + 1]};
}

static void add_range(silt_column *out, array a) {
    silt_column_add_range(out->children[0], a.elements, a.start, a.end - a.start);
}

static void add_one(silt_column *out, const silt_column *elements, size_t i) {
    silt_column_add_range(out->children[0], elements, i, 1);
}

SILT_KERNEL(element) {
    array a = array_arg(call, 0, row);
    if (a.start == a.end) return silt_give_null(out);
    if (a.end - a.start > 1) {
        return silt_fail_cure(err, SILT_EINVALID, "use [1] for the first element",
                              "ELEMENT takes an array of one element, not %zu", a.end - a.start);
    }
    silt_column_add_range(out, a.elements, a.start, 1);
    return SILT_OK;
}

/* The variant is whether the element goes first. */
SILT_KERNEL(array_add) {
    if (silt_column_is_null(call->args[0], row)) return silt_give_null(out);
    if (call->function->variant) add_one(out, call->args[1], row);
    add_range(out, array_arg(call, 0, row));
    if (!call->function->variant) add_one(out, call->args[1], row);
    return silt_give_written(out);
}

SILT_KERNEL(array_concat) {
    for (size_t i = 0; i < call->arg_count; i++) add_range(out, array_arg(call, i, row));
    return silt_give_written(out);
}

SILT_KERNEL(array_position) {
    array a = array_arg(call, 0, row);
    for (size_t i = a.start; i < a.end; i++) {
        if (silt_column_compare(a.elements, i, call->args[1], row) != 0) continue;
        return silt_give_int(out, i - a.start + 1);
    }
    return silt_give_int(out, 0);
}

SILT_KERNEL(array_remove) {
    if (silt_column_is_null(call->args[0], row)) return silt_give_null(out);
    array a = array_arg(call, 0, row);
    for (size_t i = a.start; i < a.end; i++) {
        if (silt_column_compare(a.elements, i, call->args[1], row) != 0)
            add_one(out, a.elements, i);
    }
    return silt_give_written(out);
}

/* Both ends are included. A negative one counts from the last element, and 0 is the first. */
SILT_KERNEL(array_slice) {
    array a = array_arg(call, 0, row);
    int64_t size = (int64_t)(a.end - a.start);
    int64_t first = silt_call_int(call, 1, row), last = silt_call_int_or(call, 2, row, size);
    if (first < 0) first += size + 1;
    if (last < 0) last += size + 1;
    first = SILT_MAX(first, 1);
    last = SILT_MIN(last ? last : 1, size);
    if (first <= last) {
        add_range(out, (array){a.elements, a.start + (size_t)first - 1, a.start + (size_t)last});
    }
    return silt_give_written(out);
}

typedef struct {
    const silt_column *elements;
    bool descending, nulls_last;
} ordering;

static int compare_places(const void *a, const void *b, void *context) {
    const ordering *by = context;
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    int order = silt_column_compare(by->elements, x, by->elements, y);
    bool has_null = silt_column_is_null(by->elements, x) || silt_column_is_null(by->elements, y);
    if (order == 0) return SILT_ORDER(x, y);
    return (has_null ? by->nulls_last : by->descending) ? -order : order;
}

/* The places of the elements in their order, and equal ones in the order of their places. */
static size_t *sorted(array a, bool descending, bool nulls_last) {
    size_t count = a.end - a.start, *places = SILT_NEW_ARRAY(size_t, count + 1);
    for (size_t i = 0; i < count; i++) places[i] = a.start + i;
    qsort_r(places, count, sizeof *places, compare_places,
            &(ordering){a.elements, descending, nulls_last});
    return places;
}

SILT_KERNEL(array_sort) {
    array a = array_arg(call, 0, row);
    bool descending = call->arg_count > 1 && !silt_column_int(call->args[1], row);
    bool nulls_last = call->arg_count > 2 ? !silt_column_int(call->args[2], row) : descending;
    SILT_AUTO_FREE size_t *places = sorted(a, descending, nulls_last);
    for (size_t i = 0; i < a.end - a.start; i++) add_one(out, a.elements, places[i]);
    return silt_give_written(out);
}

/* The elements of all the arguments, one array after the other. */
static silt_column *joined(const silt_call *call, size_t row) {
    silt_column *all = silt_column_new(call->args[0]->children[0]->type, 0);
    for (size_t i = 0; i < call->arg_count; i++) {
        array a = array_arg(call, i, row);
        silt_column_add_range(all, a.elements, a.start, a.end - a.start);
    }
    return all;
}

/* For the first of each set of equal elements, the place of the last plus one; else 0. */
static size_t *find_repeats(const silt_column *all) {
    SILT_AUTO_FREE size_t *places = sorted((array){all, 0, all->length}, false, false);
    size_t *ends = SILT_NEW_ARRAY(size_t, all->length + 1);
    for (size_t i = 0, first = 0; i < all->length; i++) {
        if (silt_column_compare(all, places[first], all, places[i]) != 0) first = i;
        ends[places[first]] = places[i] + 1;
    }
    return ends;
}

SILT_KERNEL(array_union) {
    SILT_AUTO(silt_column) all = joined(call, row);
    SILT_AUTO_FREE size_t *ends = find_repeats(all);
    for (size_t i = 0; i < all->length; i++) {
        if (ends[i]) add_one(out, all, i);
    }
    return silt_give_written(out);
}

/* The variant is whether to keep the elements that the second array has, or those that it lacks. */
SILT_KERNEL(array_filter) {
    SILT_AUTO(silt_column) all = joined(call, row);
    SILT_AUTO_FREE size_t *ends = find_repeats(all);
    array first = array_arg(call, 0, row);
    for (size_t i = 0, count = first.end - first.start; i < count; i++) {
        if (ends[i] && (ends[i] > count) == call->function->variant) add_one(out, all, i);
    }
    return silt_give_written(out);
}

/* The variant is 1 for the greatest and -1 for the least. */
SILT_KERNEL(array_extreme) {
    array a = array_arg(call, 0, row);
    size_t best = a.end;
    for (size_t i = a.start; i < a.end; i++) {
        if (silt_column_is_null(a.elements, i)) continue;
        if (best == a.end ||
            silt_column_compare(a.elements, i, a.elements, best) * call->function->variant > 0) {
            best = i;
        }
    }
    if (best == a.end) return silt_give_null(out);
    silt_column_add_range(out, a.elements, best, 1);
    return SILT_OK;
}

SILT_KERNEL(array_join) {
    array a = array_arg(call, 0, row);
    silt_slice separator = {"", 0};
    for (size_t i = a.start; i < a.end; i++) {
        bool is_null = silt_column_is_null(a.elements, i);
        if (is_null && call->arg_count < 3) continue;
        silt_buf_add_slice(&out->bytes, separator);
        silt_buf_add_slice(&out->bytes, is_null ? silt_call_text(call, 2, row)
                                                : silt_column_bytes(a.elements, i));
        SILT_TRY(silt_call_check_size(call, out, err));
        separator = silt_call_text(call, 1, row);
    }
    return silt_give_written(out);
}

/* Of samples in order, the one at a rank that counts from 1. */
static double value_at(const silt_column *samples, const size_t *places, double rank) {
    for (double seen = 0;; places++) {
        seen += (double)SILT_VALUES(int64_t, samples->children[1])[*places];
        if (seen >= rank) return SILT_VALUES(double, samples->children[0])[*places];
    }
}

/* From an array of rows, each a DOUBLE and its positive frequency, and a fraction or an array of
 * fractions. */
SILT_KERNEL(percentile) {
    array a = array_arg(call, 0, row);
    bool is_list = out->type->kind == SILT_ARRAY;
    array fractions = is_list ? array_arg(call, 1, row) : (array){call->args[1], row, row + 1};
    SILT_AUTO_FREE size_t *places = sorted(a, false, false);
    double total = 0;
    for (size_t i = 0; i < a.end - a.start; i++) {
        total += (double)SILT_VALUES(int64_t, a.elements->children[1])[places[i]];
    }
    if (total == 0) return silt_give_null(out);
    for (size_t i = fractions.start; i < fractions.end; i++) {
        double fraction = SILT_VALUES(double, fractions.elements)[i];
        if (silt_column_is_null(fractions.elements, i) || !(fraction >= 0 && fraction <= 1)) {
            return silt_fail(err, SILT_EINVALID, "PERCENTILE takes fractions from 0 to 1");
        }
        double rank = fmin(fraction * (total - 1) + 1, total);
        double low = value_at(a.elements, places, floor(rank));
        double high = value_at(a.elements, places, ceil(rank));
        silt_column_add_float(
            is_list ? out->children[0] : out,
            low == high ? low : (ceil(rank) - rank) * low + (rank - floor(rank)) * high);
    }
    return is_list ? silt_give_written(out) : SILT_OK;
}
