#include "table/meta/stats.h"

#include "base/utf8.h"
#include "format/binary_row.h"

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

static bool add_cut_bounds(const silt_column *ends, size_t length, silt_column *out) {
    bool is_text = silt_type_is_text(out->type);
    silt_slice greatest = silt_column_bytes(ends, 1);
    silt_slice prefix = cut(greatest, is_text, length);
    SILT_LOCAL(silt_buf) successor = {0};
    if (prefix.size < greatest.size) {
        if (!add_successor(prefix, is_text, &successor)) return false;
        greatest = silt_buf_slice(&successor);
    }
    silt_column_add_bytes(out, cut(silt_column_bytes(ends, 0), is_text, length));
    silt_column_add_bytes(out, greatest);
    return true;
}

/* No bound covers a NaN for every reader. */
static bool add_bounds(const silt_extremes *extremes, int32_t length, silt_column *out) {
    const silt_column *ends = extremes->ends;
    if (length <= SILT_STATS_COUNTS || extremes->is_unbounded || !ends) return false;
    if (out->type->storage == SILT_BYTES) return add_cut_bounds(ends, (size_t)length, out);
    if (silt_type_is_float(out->type)) { /* either zero stands for both */
        double least = silt_column_float(ends, 0), greatest = silt_column_float(ends, 1);
        silt_column_add_float(out, least == 0 ? -0.0 : least);
        silt_column_add_float(out, greatest == 0 ? 0.0 : greatest);
    } else {
        silt_column_add_range(out, ends, 0, 2);
    }
    return true;
}

silt_stats silt_stats_of(const silt_type *row, const silt_extremes *columns, const int32_t *lengths,
                         int32_t usual_length, silt_arena *arena) {
    silt_stats stats = {.null_counts = SILT_ARENA_NEW(arena, int64_t, row->field_count),
                        .count = row->field_count};
    SILT_AUTO(silt_batch) bounds = silt_batch_new(row, 2);
    for (size_t i = 0; i < stats.count; i++) {
        int32_t length = lengths ? lengths[i] : usual_length;
        stats.null_counts[i] = length == SILT_STATS_NONE ? -1 : columns[i].nulls;
        if (add_bounds(&columns[i], length, bounds->columns[i])) continue;
        silt_column_add_null(bounds->columns[i]);
        silt_column_add_null(bounds->columns[i]);
    }
    silt_slice *targets[] = {&stats.min, &stats.max};
    for (size_t end = 0; end < 2; end++) {
        SILT_LOCAL(silt_buf) bytes = {0};
        silt_binary_row_serialize(bounds, NULL, stats.count, end, &bytes);
        *targets[end] = (silt_slice){silt_arena_copy(arena, bytes.data, bytes.size), bytes.size};
    }
    return stats;
}

silt_stats silt_stats_of_rows(const silt_batch *batch, silt_arena *arena) {
    size_t count = batch->schema->field_count;
    SILT_AUTO_FREE silt_extremes *columns = SILT_NEW_ARRAY(silt_extremes, count);
    for (size_t i = 0; i < count; i++) silt_extremes_add(&columns[i], batch->columns[i]);
    silt_stats stats = silt_stats_of(batch->schema, columns, NULL, SILT_STATS_FULL, arena);
    for (size_t i = 0; i < count; i++) silt_extremes_clear(&columns[i]);
    return stats;
}
