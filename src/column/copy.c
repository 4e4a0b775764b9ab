/* Copies rows between columns: the inner loops of sorting, merging and filtering. */
#include "column/column.h"

/* For a row that was just added. Scattered NULLs would defeat the prediction of a branch. */
static inline void copy_null(silt_column *column, size_t row, bool is_null) {
    if (column->validity) {
        column->validity[row / 8] &= (uint8_t)~(is_null << row % 8);
        column->null_count += is_null;
    } else if (is_null) {
        silt_column_set_null(column, row);
    }
}

void silt_column_add_range(silt_column *column, const silt_column *from, size_t start,
                           size_t count) {
    silt_storage storage = column->type->storage;
    SILT_ASSERT(from->type->storage == storage && start + count <= from->length);
    silt_column_reserve(column, count);
    size_t base = column->length;
    if (storage == SILT_BYTES || storage == SILT_LIST) {
        size_t first = (size_t)from->offsets[start];
        size_t size = (size_t)from->offsets[start + count] - first;
        int64_t shift = column->offsets[base] - (int64_t)first;
        for (size_t i = 1; i <= count; i++) {
            column->offsets[base + i] = from->offsets[start + i] + shift;
        }
        if (storage == SILT_BYTES) {
            silt_buf_add(&column->bytes, from->bytes.data + first, size);
        } else {
            silt_column_add_range(column->children[0], from->children[0], first, size);
        }
    } else {
        size_t width = silt_storage_width(storage);
        memcpy((char *)column->values + base * width, (const char *)from->values + start * width,
               count * width);
    }
    for (size_t i = 0; i < column->type->field_count; i++) {
        silt_column_add_range(column->children[i], from->children[i], start, count);
    }
    column->length += count;
    for (size_t i = 0; from->validity && i < count; i++) {
        copy_null(column, base + i, silt_column_is_null(from, start + i));
    }
}

/* How far ahead of a random read its cache line is asked for. */
enum { PREFETCH_ROWS = 16 };

/* Rows are copied as ranges if these have so many on average. */
enum { RANGE_ROWS = 24 };

/* The rows to copy: of several columns, or of the first. */
typedef struct {
    const silt_column *const *sources;
    size_t source_count;
    const silt_row_ref *refs;
    const uint32_t *rows;
    size_t count;
} choice;

/* What takes a choice is inlined, so that it tests for neither form in its loops. */
SILT_INLINED silt_row_ref chosen(choice c, size_t i) {
    return c.refs ? c.refs[i] : (silt_row_ref){0, c.rows[i]};
}

SILT_INLINED void gather_fixed(silt_column *column, choice c, size_t width) {
    char *out = (char *)column->values + column->length * width;
    const char *first = c.sources[0]->values;
    for (size_t i = 0; i < c.count; i++) {
        silt_row_ref at = chosen(c, i);
        const char *values = c.refs ? c.sources[at.source]->values : first;
        memcpy(out + i * width, values + at.row * width, width);
    }
}

SILT_INLINED void gather_bytes(silt_column *column, choice c) {
    SILT_AUTO_FREE const char **starts = silt_realloc(NULL, c.count, sizeof *starts);
    int64_t *offsets = column->offsets + column->length, end = offsets[0];
    for (size_t i = 0; i < c.count; i++) {
        silt_row_ref at = chosen(c, i);
        silt_slice value = silt_column_bytes(c.sources[at.source], at.row);
        starts[i] = value.data;
        offsets[i + 1] = end += (int64_t)value.size;
    }
    bool has_slack = true;
    for (size_t i = 0; i < c.source_count; i++) {
        has_slack &= c.sources[i]->bytes.capacity >= c.sources[i]->bytes.size + SILT_SLACK;
    }
    silt_buf_reserve(&column->bytes, (size_t)(end - offsets[0]) + SILT_SLACK);
    column->bytes.size = (size_t)end;
    char *out = column->bytes.data;
    for (size_t i = 0; i < c.count; i++) {
        if (c.refs && i + PREFETCH_ROWS < c.count) __builtin_prefetch(starts[i + PREFETCH_ROWS]);
        size_t size = (size_t)(offsets[i + 1] - offsets[i]);
        if (has_slack) {
            silt_copy_loosely(out + offsets[i], starts[i], size);
        } else {
            memcpy(out + offsets[i], starts[i], size);
        }
    }
}

SILT_INLINED void gather_lists(silt_column *column, choice c) {
    for (size_t i = 0; i < c.count; i++) {
        silt_row_ref at = chosen(c, i);
        const silt_column *from = c.sources[at.source];
        const int64_t *range = from->offsets + at.row;
        silt_column_add_range(column->children[0], from->children[0], (size_t)range[0],
                              (size_t)(range[1] - range[0]));
        column->offsets[column->length + i + 1] = (int64_t)column->children[0]->length;
    }
}

static void gather_fields(silt_column *column, choice c) {
    SILT_AUTO_FREE const silt_column **fields = SILT_NEW_ARRAY(const silt_column *, c.source_count);
    for (size_t field = 0; field < column->type->field_count; field++) {
        for (size_t i = 0; i < c.source_count; i++) fields[i] = c.sources[i]->children[field];
        if (c.refs) {
            silt_column_gather(column->children[field], fields, c.source_count, c.refs, c.count);
        } else {
            silt_column_add_rows(column->children[field], fields[0], c.rows, c.count);
        }
    }
}

SILT_INLINED void gather_nulls(silt_column *column, size_t base, choice c) {
    for (size_t i = 0; i < c.count; i++) {
        silt_row_ref at = chosen(c, i);
        copy_null(column, base + i, silt_column_is_null(c.sources[at.source], at.row));
    }
}

SILT_INLINED bool follows(choice c, size_t i) {
    silt_row_ref at = chosen(c, i), before = chosen(c, i - 1);
    return (at.source == before.source) & (at.row == before.row + 1);
}

SILT_INLINED bool has_long_ranges(choice c) {
    size_t allowed = c.count / RANGE_ROWS;
    for (size_t i = 1; i < c.count && allowed; i++) allowed -= !follows(c, i);
    return allowed > 0;
}

SILT_INLINED void gather_ranges(silt_column *column, choice c) {
    if (column->type->storage == SILT_BYTES) {
        size_t size = SILT_SLACK;
        for (size_t i = 0; i < c.count; i++) {
            size += silt_column_bytes(c.sources[chosen(c, i).source], chosen(c, i).row).size;
        }
        silt_buf_reserve(&column->bytes, size);
    }
    for (size_t start = 0, end = 1; start < c.count; start = end++) {
        while (end < c.count && follows(c, end)) end++;
        silt_row_ref at = chosen(c, start);
        silt_column_add_range(column, c.sources[at.source], at.row, end - start);
    }
}

SILT_INLINED void gather(silt_column *column, choice c) {
    bool has_nulls = false;
    for (size_t i = 0; i < c.source_count; i++) {
        SILT_ASSERT(c.sources[i]->type->storage == column->type->storage);
        has_nulls |= c.sources[i]->validity != NULL;
    }
    silt_column_reserve(column, c.count);
    /* Single numbers are copied as fast as ranges are found. */
    if (column->type->storage >= SILT_BYTES && has_long_ranges(c)) {
        gather_ranges(column, c);
        return;
    }
    switch (column->type->storage) {
    case SILT_I8: gather_fixed(column, c, 1); break;
    case SILT_I16: gather_fixed(column, c, 2); break;
    case SILT_I32:
    case SILT_F32: gather_fixed(column, c, 4); break;
    case SILT_I64:
    case SILT_F64: gather_fixed(column, c, 8); break;
    case SILT_I128: gather_fixed(column, c, 16); break;
    case SILT_BYTES: gather_bytes(column, c); break;
    case SILT_LIST: gather_lists(column, c); break;
    case SILT_STRUCT: gather_fields(column, c); break;
    }
    column->length += c.count;
    if (has_nulls) gather_nulls(column, column->length - c.count, c);
}

void silt_column_gather(silt_column *column, const silt_column *const *sources, size_t source_count,
                        const silt_row_ref *rows, size_t count) {
    if (count && rows) gather(column, (choice){sources, source_count, rows, NULL, count});
}

void silt_column_add_rows(silt_column *column, const silt_column *from, const uint32_t *rows,
                          size_t count) {
    if (count) gather(column, (choice){&from, 1, NULL, rows, count});
}
