/* Copies rows between columns: the inner loops of sorting, merging and filtering. */
#include "column/column.h"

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
        if (silt_column_is_null(from, start + i)) silt_column_set_null(column, base + i);
    }
}

/* How far ahead of a random read its cache line is asked for. */
enum { PREFETCH_ROWS = 16 };

static inline const void *locate(const silt_column *const *sources, silt_row_ref at, size_t width) {
    return (const char *)sources[at.source]->values + at.row * width;
}

/* Inlined with a constant width, so that each copy is one move. */
__attribute__((always_inline)) static inline void gather_fixed(silt_column *column,
                                                               const silt_column *const *sources,
                                                               const silt_row_ref *rows,
                                                               size_t count, size_t width) {
    char *out = (char *)column->values + column->length * width;
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * width, locate(sources, rows[i], width), width);
    }
}

static void gather_bytes(silt_column *column, const silt_column *const *sources,
                         const silt_row_ref *rows, size_t count) {
    SILT_AUTO_FREE const char **starts = silt_realloc(NULL, count, sizeof *starts);
    int64_t *offsets = column->offsets + column->length;
    for (size_t i = 0; i < count; i++) {
        silt_slice value = silt_column_bytes(sources[rows[i].source], rows[i].row);
        starts[i] = value.data;
        offsets[i + 1] = offsets[i] + (int64_t)value.size;
    }
    silt_buf_extend(&column->bytes, (size_t)(offsets[count] - offsets[0]));
    char *out = column->bytes.data;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_ROWS < count) __builtin_prefetch(starts[i + PREFETCH_ROWS]);
        memcpy(out + offsets[i], starts[i], (size_t)(offsets[i + 1] - offsets[i]));
    }
}

static void gather_lists(silt_column *column, const silt_column *const *sources,
                         const silt_row_ref *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const silt_column *from = sources[rows[i].source];
        const int64_t *range = from->offsets + rows[i].row;
        silt_column_add_range(column->children[0], from->children[0], (size_t)range[0],
                              (size_t)(range[1] - range[0]));
        column->offsets[column->length + i + 1] = (int64_t)column->children[0]->length;
    }
}

static void gather_fields(silt_column *column, const silt_column *const *sources,
                          size_t source_count, const silt_row_ref *rows, size_t count) {
    SILT_AUTO_FREE const silt_column **fields = SILT_NEW_ARRAY(const silt_column *, source_count);
    for (size_t field = 0; field < column->type->field_count; field++) {
        for (size_t i = 0; i < source_count; i++) fields[i] = sources[i]->children[field];
        silt_column_gather(column->children[field], fields, source_count, rows, count);
    }
}

void silt_column_gather(silt_column *column, const silt_column *const *sources, size_t source_count,
                        const silt_row_ref *rows, size_t count) {
    bool has_nulls = false;
    for (size_t i = 0; i < source_count; i++) {
        SILT_ASSERT(sources[i]->type->storage == column->type->storage);
        has_nulls |= sources[i]->validity != NULL;
    }
    silt_column_reserve(column, count);
    switch (column->type->storage) {
    case SILT_I8: gather_fixed(column, sources, rows, count, 1); break;
    case SILT_I16: gather_fixed(column, sources, rows, count, 2); break;
    case SILT_I32:
    case SILT_F32: gather_fixed(column, sources, rows, count, 4); break;
    case SILT_I64:
    case SILT_F64: gather_fixed(column, sources, rows, count, 8); break;
    case SILT_I128: gather_fixed(column, sources, rows, count, 16); break;
    case SILT_BYTES: gather_bytes(column, sources, rows, count); break;
    case SILT_LIST: gather_lists(column, sources, rows, count); break;
    case SILT_STRUCT: gather_fields(column, sources, source_count, rows, count); break;
    }
    size_t base = column->length;
    column->length += count;
    for (size_t i = 0; has_nulls && i < count; i++) {
        if (silt_column_is_null(sources[rows[i].source], rows[i].row)) {
            silt_column_set_null(column, base + i);
        }
    }
}

void silt_column_add_rows(silt_column *column, const silt_column *from, const uint32_t *rows,
                          size_t count) {
    SILT_AUTO_FREE silt_row_ref *refs = silt_realloc(NULL, count, sizeof *refs);
    for (size_t i = 0; i < count; i++) refs[i] = (silt_row_ref){0, rows[i]};
    silt_column_gather(column, &from, 1, refs, count);
}
