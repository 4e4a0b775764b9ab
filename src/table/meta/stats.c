#include "table/meta/stats.h"

#include <math.h>

#include "base/utf8.h"
#include "format/binary_row.h"

typedef struct {
    int32_t length;
    int64_t nulls;
    bool unbounded;      /* a NaN was seen, which no bound covers for every reader */
    silt_column *bounds; /* empty, or the least and the greatest value */
} column_stats;

struct silt_stats_builder {
    const silt_type *row;
    column_stats columns[];
};

silt_stats_builder *silt_stats_builder_new(const silt_type *row, const int32_t *lengths,
                                           int32_t usual_length) {
    silt_stats_builder *builder =
        silt_alloc(1, sizeof *builder + row->field_count * sizeof(column_stats));
    builder->row = row;
    for (size_t i = 0; i < row->field_count; i++) {
        column_stats *stats = &builder->columns[i];
        stats->length = lengths ? lengths[i] : usual_length;
        if (silt_type_is_nested(row->fields[i].type)) {
            stats->length = SILT_MIN(stats->length, SILT_STATS_COUNTS);
        }
        stats->bounds = silt_column_new(row->fields[i].type, 0);
    }
    return builder;
}

void silt_stats_builder_free(silt_stats_builder *builder) {
    if (!builder) return;
    for (size_t i = 0; i < builder->row->field_count; i++)
        silt_column_free(builder->columns[i].bounds);
    free(builder);
}

/* Rows of the least and the greatest value, both starting at the first that is not NULL. */
typedef struct {
    size_t least, greatest;
} extremes;

#define FIND_EXTREMES(type)                                                                        \
    do {                                                                                           \
        const type *values = column->values;                                                       \
        type low = values[at.least], high = low;                                                   \
        for (size_t i = at.least; i < column->length; i++) {                                       \
            if (values[i] < low && !silt_column_is_null(column, i)) low = values[at.least = i];    \
            if (values[i] > high && !silt_column_is_null(column, i))                               \
                high = values[at.greatest = i];                                                    \
        }                                                                                          \
    } while (0)

static extremes find_text_extremes(const silt_column *column, extremes at) {
    silt_slice low = silt_column_bytes(column, at.least), high = low;
    for (size_t i = at.least; i < column->length; i++) {
        silt_slice value = silt_column_bytes(column, i);
        /* The first byte settles most values. */
        if (value.size && low.size && (uint8_t)*value.data > (uint8_t)*low.data &&
            (uint8_t)*value.data < (uint8_t)*high.data) {
            continue;
        }
        if (silt_column_is_null(column, i)) continue;
        if (silt_slice_compare(value, high) > 0) {
            high = value;
            at.greatest = i;
        } else if (silt_slice_compare(value, low) < 0) {
            low = value;
            at.least = i;
        }
    }
    return at;
}

static extremes find_extremes(const silt_column *column) {
    extremes at = {0, 0};
    while (silt_column_is_null(column, at.least)) at.greatest = ++at.least;
    switch (column->type->storage) {
    case SILT_I8: FIND_EXTREMES(int8_t); break;
    case SILT_I16: FIND_EXTREMES(int16_t); break;
    case SILT_I32: FIND_EXTREMES(int32_t); break;
    case SILT_I64: FIND_EXTREMES(int64_t); break;
    case SILT_I128: FIND_EXTREMES(silt_i128); break;
    case SILT_F32: FIND_EXTREMES(float); break;
    case SILT_F64: FIND_EXTREMES(double); break;
    default: return find_text_extremes(column, at);
    }
    return at;
}

static bool has_nan(const silt_column *column) {
    bool found = false;
    if (column->type->storage == SILT_F32) {
        for (size_t i = 0; i < column->length; i++) found |= isnan(SILT_VALUES(float, column)[i]);
    } else if (column->type->storage == SILT_F64) {
        for (size_t i = 0; i < column->length; i++) found |= isnan(SILT_VALUES(double, column)[i]);
    }
    return found;
}

static void add_column(column_stats *stats, const silt_column *column) {
    stats->nulls += (int64_t)column->null_count;
    if (stats->length <= SILT_STATS_COUNTS || column->null_count == column->length) return;
    stats->unbounded |= has_nan(column);
    extremes at = find_extremes(column);
    SILT_AUTO(silt_column) old = stats->bounds;
    bool lower = !old->length || silt_column_compare(column, at.least, old, 0) < 0;
    bool higher = !old->length || silt_column_compare(column, at.greatest, old, 1) > 0;
    stats->bounds = silt_column_new(old->type, 2);
    silt_column_add_range(stats->bounds, lower ? column : old, lower ? at.least : 0, 1);
    silt_column_add_range(stats->bounds, higher ? column : old, higher ? at.greatest : 1, 1);
}

void silt_stats_add(silt_stats_builder *builder, const silt_batch *batch, const size_t *columns) {
    for (size_t i = 0; i < builder->row->field_count; i++) {
        add_column(&builder->columns[i], batch->columns[columns ? columns[i] : i]);
    }
}

/* Adds something short that is greater than every value starting with `prefix`, if there is. */
static bool add_successor(silt_slice prefix, bool is_text, silt_buf *out) {
    while (prefix.size) {
        size_t start = prefix.size - 1;
        while (is_text && start && ((uint8_t)prefix.data[start] & 0xc0) == 0x80) start--;
        size_t end = start;
        int32_t last = is_text ? silt_utf8_next(prefix, &end) : (uint8_t)prefix.data[start];
        prefix.size = start;
        if (last < 0 || last == (is_text ? 0x10ffff : 0xff)) continue;
        silt_buf_add_slice(out, prefix);
        if (is_text) {
            silt_utf8_add(out, last == 0xd7ff ? 0xe000 : (uint32_t)last + 1);
        } else {
            silt_buf_add_char(out, (char)(last + 1));
        }
        return true;
    }
    return false;
}

static silt_slice cut(silt_slice value, bool is_text, size_t length) {
    return is_text ? silt_utf8_prefix(value, length)
                   : (silt_slice){value.data, SILT_MIN(value.size, length)};
}

static bool add_cut_bounds(const column_stats *stats, silt_column *out) {
    bool is_text = silt_type_is_text(out->type);
    silt_slice greatest = silt_column_bytes(stats->bounds, 1);
    silt_slice prefix = cut(greatest, is_text, (size_t)stats->length);
    SILT_LOCAL(silt_buf) successor = {0};
    if (prefix.size < greatest.size) {
        if (!add_successor(prefix, is_text, &successor)) return false;
        greatest = silt_buf_slice(&successor);
    }
    silt_column_add_bytes(out,
                          cut(silt_column_bytes(stats->bounds, 0), is_text, (size_t)stats->length));
    silt_column_add_bytes(out, greatest);
    return true;
}

static bool add_bounds(const column_stats *stats, silt_column *out) {
    if (stats->unbounded || stats->bounds->length == 0) return false;
    if (out->type->storage == SILT_BYTES) return add_cut_bounds(stats, out);
    if (silt_type_is_float(out->type)) { /* either zero stands for both */
        double least = silt_column_float(stats->bounds, 0),
               greatest = silt_column_float(stats->bounds, 1);
        silt_column_add_float(out, least == 0 ? -0.0 : least);
        silt_column_add_float(out, greatest == 0 ? 0.0 : greatest);
    } else {
        silt_column_add_range(out, stats->bounds, 0, 2);
    }
    return true;
}

void silt_stats_finish(const silt_stats_builder *builder, silt_arena *arena, silt_stats *out) {
    out->count = builder->row->field_count;
    out->null_counts = SILT_ARENA_NEW(arena, int64_t, out->count);
    SILT_AUTO(silt_batch) bounds = silt_batch_new(builder->row, 2);
    for (size_t i = 0; i < out->count; i++) {
        const column_stats *stats = &builder->columns[i];
        out->null_counts[i] = stats->length == SILT_STATS_NONE ? -1 : stats->nulls;
        if (add_bounds(stats, bounds->columns[i])) continue;
        silt_column_add_null(bounds->columns[i]);
        silt_column_add_null(bounds->columns[i]);
    }
    silt_slice *targets[] = {&out->min, &out->max};
    for (size_t row = 0; row < 2; row++) {
        SILT_LOCAL(silt_buf) bytes = {0};
        silt_binary_row_serialize(bounds, NULL, out->count, row, &bytes);
        *targets[row] = (silt_slice){silt_arena_copy(arena, bytes.data, bytes.size), bytes.size};
    }
}
