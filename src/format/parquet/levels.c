#include "format/parquet/levels.h"

#include "format/parquet/encodings.h"

typedef SILT_VEC(uint32_t) row_list;

void silt_levels_start(silt_levels *levels, const silt_type *type, const silt_level_step *path,
                       size_t steps) {
    *levels = (silt_levels){0};
    for (const silt_level_step *step = path; step < path + steps; step++) {
        SILT_PUSH(&levels->path, *step);
        bool is_list = type->storage == SILT_LIST;
        levels->most_defined += (uint16_t)(step->is_optional + is_list);
        levels->most_repeated += is_list;
        if (is_list) {
            type = type->element;
        } else if (type->storage == SILT_STRUCT) {
            type = type->fields[step->child].type;
        }
    }
    levels->leaf = type;
}

void silt_levels_clear(silt_levels *levels) {
    free(levels->path.items);
    free(levels->definition.items);
    free(levels->repetition.items);
}

typedef struct {
    uint16_t defined, repeated, list_depth;
} place;

static bool add_place(silt_levels *levels, place at) {
    if (levels->most_defined) SILT_PUSH(&levels->definition, at.defined);
    if (levels->most_repeated) SILT_PUSH(&levels->repetition, at.repeated);
    levels->count++;
    return true;
}

static bool shred(silt_levels *levels, const silt_level_step *step, const silt_column *column,
                  size_t row, place at, row_list *rows) {
    if (silt_column_is_null(column, row)) return step->is_optional && add_place(levels, at);
    at.defined += step->is_optional;
    if (column->type->storage == SILT_STRUCT) {
        return shred(levels, step + 1, column->children[step->child], row, at, rows);
    }
    if (column->type->storage != SILT_LIST) {
        SILT_PUSH(rows, (uint32_t)row);
        return add_place(levels, at);
    }
    int64_t first = column->offsets[row], end = column->offsets[row + 1];
    if (first == end) return add_place(levels, at);
    at.defined++;
    at.list_depth++;
    for (int64_t i = first; i < end; i++, at.repeated = at.list_depth) {
        if (!shred(levels, step + 1, column->children[0], (size_t)i, at, rows)) return false;
    }
    return true;
}

/* The usual case, a column that is not nested. With NULLs, it lists the other rows. */
static void add_flat(silt_levels *levels, const silt_column *column, size_t start, size_t count,
                     row_list *rows) {
    levels->count += count;
    if (!levels->most_defined) return;
    SILT_RESERVE(&levels->definition, levels->count);
    uint16_t *defined = levels->definition.items + levels->definition.count;
    levels->definition.count = levels->count;
    if (!column->null_count) {
        for (size_t i = 0; i < count; i++) defined[i] = 1;
        return;
    }
    SILT_RESERVE(rows, count);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        rows->items[found] = (uint32_t)(start + i);
        found += defined[i] = !silt_column_is_null(column, start + i);
    }
    rows->count = found;
}

bool silt_levels_add(silt_levels *levels, const silt_column *column, size_t start, size_t count,
                     silt_leaf_values *out) {
    SILT_AUTO_VEC row_list rows = {0};
    if (levels->path.count == 1) {
        if (column->null_count && !levels->most_defined) return false;
        add_flat(levels, column, start, count, &rows);
        if (!column->null_count) {
            *out = (silt_leaf_values){silt_column_ref(column), start, count};
            return true;
        }
    } else {
        for (size_t row = start; row < start + count; row++) {
            if (!shred(levels, levels->path.items, column, row, (place){0}, &rows)) return false;
        }
        for (size_t i = 0; i + 1 < levels->path.count; i++) {
            column = column->children[levels->path.items[i].child];
        }
    }
    *out = (silt_leaf_values){silt_column_new(column->type, rows.count), 0, rows.count};
    silt_column_add_rows(out->column, column, rows.items, rows.count);
    return true;
}

static void move_list(silt_level_list *list, uint16_t most, silt_buf *out) {
    if (!most) return;
    size_t start = out->size;
    silt_buf_extend(out, 4);
    silt_parquet_add_hybrid(list->items, list->count, silt_parquet_bit_width(most), out);
    memcpy(out->data + start, &(uint32_t){(uint32_t)(out->size - start - 4)}, 4);
    list->count = 0;
}

void silt_levels_end_page(silt_levels *levels, silt_buf *out) {
    move_list(&levels->repetition, levels->most_repeated, out);
    move_list(&levels->definition, levels->most_defined, out);
    levels->count = 0;
}
