#include "table/read/bounds.h"

#include <math.h>

#include "column/cast.h"
#include "format/binary_row.h"

enum { LEAST, GREATEST };

void silt_bounds_clear(silt_bounds *bounds) {
    silt_column_free(bounds->ends);
    silt_column_free(bounds->cast);
    *bounds = (silt_bounds){0};
}

/* Unlike silt_column_compare, this takes -0 for 0. */
static int compare(const silt_column *a, size_t a_row, const silt_column *b, size_t b_row) {
    if (!silt_type_is_float(a->type)) return silt_column_compare(a, a_row, b, b_row);
    double x = silt_column_float(a, a_row), y = silt_column_float(b, b_row);
    return SILT_ORDER(x, y);
}

static bool is_usable(const silt_column *ends) {
    if (ends->null_count) return false;
    if (silt_type_is_float(ends->type) &&
        (isnan(silt_column_float(ends, LEAST)) || isnan(silt_column_float(ends, GREATEST)))) {
        return false;
    }
    return compare(ends, LEAST, ends, GREATEST) <= 0;
}

static silt_column *decode_ends(silt_slice least, silt_slice greatest, size_t field,
                                const silt_type *type) {
    SILT_AUTO(silt_column) ends = silt_column_new(type, 2);
    silt_error ignored;
    bool decoded = silt_binary_row_decode_field(least, field, ends, &ignored) == SILT_OK &&
                   silt_binary_row_decode_field(greatest, field, ends, &ignored) == SILT_OK;
    return decoded ? SILT_TAKE(ends) : NULL;
}

silt_bounds silt_bounds_of_rows(silt_slice least, silt_slice greatest, size_t field,
                                const silt_type *type) {
    SILT_AUTO(silt_column) ends = decode_ends(least, greatest, field, type);
    if (!ends) return (silt_bounds){0};
    silt_bounds bounds = {.lacks_nulls = !ends->null_count, .lacks_values = ends->null_count == 2};
    if (is_usable(ends)) bounds.ends = SILT_TAKE(ends);
    return bounds;
}

static bool has_width(silt_slice serialized, size_t width) {
    uint32_t big_endian = __builtin_bswap32((uint32_t)width);
    return serialized.size >= 4 && memcmp(serialized.data, &big_endian, 4) == 0;
}

silt_bounds silt_bounds_of_stats(const silt_stats *stats, size_t width, size_t field,
                                 const silt_type *type, int64_t rows) {
    silt_bounds bounds = {0};
    if (silt_type_is_nested(type)) return bounds;
    if (has_width(stats->min, width) && has_width(stats->max, width)) {
        bounds.ends = silt_bounds_of_rows(stats->min, stats->max, field, type).ends;
    }
    if (stats->null_counts && stats->count == width) {
        bounds.lacks_nulls = stats->null_counts[field] == 0;
        bounds.lacks_values = stats->null_counts[field] == rows && !bounds.ends;
    }
    return bounds;
}

void silt_bounds_evolve(silt_bounds *bounds, const silt_type *from, const silt_type *to) {
    if (!bounds->ends || silt_type_same_values(from, to)) return;
    SILT_AUTO(silt_column) stored = SILT_TAKE(bounds->ends);
    bool pads = to->kind == SILT_CHAR || to->kind == SILT_BINARY;
    if (pads || !silt_cast_keeps_order(from, to)) return;
    silt_column *ends = NULL;
    silt_error ignored;
    if (silt_column_evolve(stored, from, to, NULL, &ends, &ignored) == SILT_OK) bounds->ends = ends;
}

static const silt_column *ends_as(silt_bounds *bounds, const silt_type *type) {
    if (!bounds->ends || !silt_cast_keeps_order(bounds->ends->type, type)) return NULL;
    if (silt_type_stores_alike(bounds->ends->type, type)) return bounds->ends;
    if (bounds->cast && silt_type_same_values(bounds->cast->type, type)) return bounds->cast;
    silt_column *cast = NULL;
    silt_error ignored;
    if (silt_column_cast(bounds->ends, type, NULL, &cast, &ignored) != SILT_OK) return NULL;
    silt_column_free(bounds->cast);
    return bounds->cast = cast;
}

static bool has_value_between(const silt_column *values, const silt_column *ends) {
    size_t low = 0, high = values->length;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare(values, middle, ends, LEAST) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < values->length && compare(values, low, ends, GREATEST) <= 0;
}

static bool may_pass(const silt_filter *test, silt_bounds *bounds) {
    if (test->kind == SILT_FILTER_IS_NULL) return !bounds->lacks_nulls;
    if (bounds->lacks_values) return false;
    const silt_column *values = test->values, *ends = values ? ends_as(bounds, values->type) : NULL;
    if (!ends) return true;
    /* Some writers leave NaN out of the bounds, and it lies above them. */
    bool may_be_nan = silt_type_is_float(bounds->ends->type);
    switch (test->kind) {
    case SILT_FILTER_IN: return has_value_between(values, ends);
    case SILT_FILTER_LESS: return compare(ends, LEAST, values, 0) < 0;
    case SILT_FILTER_AT_MOST: return compare(ends, LEAST, values, 0) <= 0;
    case SILT_FILTER_GREATER: return may_be_nan || compare(ends, GREATEST, values, 0) > 0;
    case SILT_FILTER_AT_LEAST: return may_be_nan || compare(ends, GREATEST, values, 0) >= 0;
    default:
        return may_be_nan || compare(ends, LEAST, ends, GREATEST) != 0 ||
               !has_value_between(values, ends);
    }
}

bool silt_filter_may_hold(const silt_filter *filter, silt_bounds_finder *find, void *context) {
    if (!filter) return true;
    if (silt_filter_is_test(filter)) {
        silt_bounds *bounds = find(context, filter->field);
        return !bounds || may_pass(filter, bounds);
    }
    bool is_or = filter->kind == SILT_FILTER_OR;
    for (size_t i = 0; i < filter->part_count; i++) {
        if (silt_filter_may_hold(filter->parts[i], find, context) == is_or) return is_or;
    }
    return !is_or;
}

const silt_type *silt_file_row_type(const silt_layout *layout, const silt_file *file) {
    const silt_schema *schema = NULL;
    silt_error ignored;
    silt_status status = silt_table_schema_at(layout->table, file->schema_id, &schema, &ignored);
    return status == SILT_OK ? schema->row : NULL;
}

static bool is_orc(const silt_file *file) {
    return silt_ends_with(file->name, ".orc");
}

bool silt_file_alters(const silt_file *file, const silt_type *type) {
    return (type->kind == SILT_CHAR || silt_type_is_timestamp(type)) && is_orc(file);
}

/* A key column lies between the file's first and last key if those agree on the columns before. */
static silt_bounds key_bounds(const silt_layout *layout, const silt_file *file, size_t place) {
    for (size_t i = 0; i <= place; i++) {
        const silt_type *type = layout->key_type->fields[i].type;
        SILT_LOCAL(silt_bounds) bounds = silt_bounds_of_rows(file->min_key, file->max_key, i, type);
        if (!bounds.ends || silt_type_is_float(type) || silt_file_alters(file, type)) break;
        if (i == place) return (silt_bounds){.lacks_nulls = true, .ends = SILT_TAKE(bounds.ends)};
        if (compare(bounds.ends, LEAST, bounds.ends, GREATEST) != 0) break;
    }
    return (silt_bounds){0};
}

/* Dense statistics name the columns that they have. */
static silt_bounds value_bounds(const silt_file *file, const silt_type *stored_row, size_t at) {
    const silt_field *field = &stored_row->fields[at];
    const silt_name_list *names = &file->stats_columns;
    size_t width = names->items ? names->count : stored_row->field_count;
    if (names->items) {
        for (at = 0; at < width && strcmp(names->items[at], field->name) != 0;) at++;
        if (at == width) return (silt_bounds){0};
    }
    return silt_bounds_of_stats(&file->value_stats, width, at, field->type, file->rows);
}

silt_bounds silt_bounds_in_file(const silt_layout *layout, const silt_file *file, size_t column) {
    ssize_t in_key = silt_columns_find(&layout->key, column);
    silt_bounds bounds = in_key < 0 ? (silt_bounds){0} : key_bounds(layout, file, (size_t)in_key);
    const silt_type *stored_row = silt_file_row_type(layout, file);
    if (bounds.ends || !stored_row || file->written_columns.items) return bounds;
    const silt_field *field = &layout->schema->row->fields[column];
    ssize_t at = silt_type_find_field_id(stored_row, field->id);
    if (at < 0) return (silt_bounds){.lacks_values = true};
    const silt_type *stored = stored_row->fields[at].type;
    bounds = in_key < 0 ? value_bounds(file, stored_row, (size_t)at)
                        : silt_bounds_of_stats(&file->key_stats, layout->key.count, (size_t)in_key,
                                               stored, file->rows);
    /* Java takes these from ORC's own statistics, by way of the Julian calendar. */
    bool is_shifted = is_orc(file) && stored->kind == SILT_DATE;
    if (is_shifted || silt_file_alters(file, stored)) silt_column_free(SILT_TAKE(bounds.ends));
    silt_bounds_evolve(&bounds, stored, field->type);
    return bounds;
}
