/* The filter is multiplied out into alternatives, each of which fixes some of the columns. */
#include "table/read/points.h"

#include "column/cast.h"

/* A part of an AND that would multiply to more alternatives is left out, which only widens it. */
#define MAX_PRODUCT 65536

typedef struct {
    const silt_column *values; /* NULL if the column is free */
    size_t row;
} cell;

/* For each alternative, a cell for each column. */
typedef SILT_VEC(cell) alternatives;

typedef struct {
    const silt_type *key;
    SILT_VEC(silt_column *) converted;
} search;

static cell *add_alternative(const search *s, alternatives *out) {
    for (size_t i = 0; i < s->key->field_count; i++) SILT_PUSH(out, (cell){0});
    return out->items + out->count - s->key->field_count;
}

/* A value that the type cannot hold equals none of the column's. One that is rounded does no harm.
 */
static const silt_column *convert(search *s, const silt_column *values, const silt_type *type) {
    if (silt_type_stores_alike(values->type, type)) return values;
    silt_column *converted = silt_column_new(type, values->length);
    SILT_PUSH(&s->converted, converted);
    for (size_t row = 0; row < values->length; row++) {
        SILT_AUTO(silt_column) value = silt_column_new(values->type, 1);
        SILT_AUTO(silt_column) cast = NULL;
        silt_error ignored;
        silt_column_add_range(value, values, row, 1);
        if (silt_column_cast(value, type, NULL, &cast, &ignored) != SILT_OK) continue;
        silt_column_add_range(converted, cast, 0, 1);
    }
    return converted;
}

/* These return false, whatever they added to `out`, if the filter fixes nothing. */
static bool expand(search *s, const silt_filter *filter, alternatives *out);

static bool expand_test(search *s, const silt_filter *test, alternatives *out) {
    ssize_t at = silt_type_find_field_id(s->key, test->field);
    if (test->kind != SILT_FILTER_IN || at < 0) return false;
    const silt_type *type = s->key->fields[at].type;
    /* -0 equals 0, but has other bytes. */
    if (silt_type_is_float(type) || !silt_cast_keeps_values(type, test->values->type)) return false;
    const silt_column *values = convert(s, test->values, type);
    for (size_t row = 0; row < values->length; row++) {
        add_alternative(s, out)[at] = (cell){values, row};
    }
    return true;
}

static void add_both(const search *s, const cell *a, const cell *b, alternatives *out) {
    size_t width = s->key->field_count;
    for (size_t i = 0; i < width; i++) {
        if (a[i].values && b[i].values &&
            silt_column_compare(a[i].values, a[i].row, b[i].values, b[i].row) != 0) {
            return;
        }
    }
    cell *both = add_alternative(s, out);
    for (size_t i = 0; i < width; i++) both[i] = a[i].values ? a[i] : b[i];
}

static bool expand_and(search *s, const silt_filter *filter, alternatives *out) {
    size_t width = s->key->field_count;
    SILT_AUTO_VEC alternatives all = {0};
    add_alternative(s, &all);
    bool fixes = false;
    for (size_t i = 0; i < filter->part_count; i++) {
        SILT_AUTO_VEC alternatives part = {0};
        if (!expand(s, filter->parts[i], &part)) continue;
        size_t left = all.count / width, right = part.count / width;
        if (left > 1 && right > 1 && left * right > MAX_PRODUCT) continue;
        SILT_AUTO_VEC alternatives product = {0};
        for (size_t a = 0; a < all.count; a += width) {
            for (size_t b = 0; b < part.count; b += width) {
                add_both(s, all.items + a, part.items + b, &product);
            }
        }
        SILT_SWAP(all, product);
        fixes = true;
    }
    SILT_EACH(fixed, &all) SILT_PUSH(out, *fixed);
    return fixes;
}

static bool expand(search *s, const silt_filter *filter, alternatives *out) {
    if (silt_filter_is_test(filter)) return expand_test(s, filter, out);
    if (filter->kind == SILT_FILTER_AND) return expand_and(s, filter, out);
    for (size_t i = 0; i < filter->part_count; i++) {
        if (!expand(s, filter->parts[i], out)) return false;
    }
    return true;
}

static silt_batch *collect(const silt_type *key, const alternatives *found) {
    size_t width = key->field_count;
    SILT_AUTO(silt_batch) points = silt_batch_new(key, found->count / width);
    points->rows = found->count / width;
    for (size_t i = 0; i < found->count; i++) {
        cell fixed = found->items[i];
        if (!fixed.values) return NULL;
        silt_column_add_range(points->columns[i % width], fixed.values, fixed.row, 1);
    }
    return SILT_TAKE(points);
}

silt_batch *silt_filter_points(const silt_filter *filter, const silt_type *row,
                               const silt_columns *columns) {
    if (!filter || !columns->count) return NULL;
    search s = {.key = silt_type_project(row, columns->items, columns->count)};
    SILT_AUTO_VEC alternatives found = {0};
    silt_batch *points = expand(&s, filter, &found) ? collect(s.key, &found) : NULL;
    SILT_EACH(column, &s.converted) silt_column_free(*column);
    free(s.converted.items);
    return points;
}
