#include "table/read/shape.h"

static size_t include(silt_columns *columns, size_t column) {
    ssize_t at = silt_columns_find(columns, column);
    if (at >= 0) return (size_t)at;
    SILT_PUSH(columns, column);
    return columns->count - 1;
}

void silt_shape_of_columns(silt_shape *shape, const silt_layout *layout, const size_t *columns,
                           size_t count, bool for_merging) {
    *shape = (silt_shape){.layout = layout, .wanted = count, .for_merging = for_merging};
    for (size_t i = 0; i < count; i++) SILT_PUSH(&shape->columns, columns ? columns[i] : i);
    if (for_merging) {
        SILT_EACH(column, &layout->key) SILT_PUSH(&shape->key, include(&shape->columns, *column));
        SILT_EACH(column, &layout->rules.sequence) {
            SILT_PUSH(&shape->order, include(&shape->columns, *column));
        }
        SILT_EACH(group, &layout->rules.groups) {
            SILT_EACH(column, &group->sequence) include(&shape->columns, *column);
        }
    }
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &shape->columns) SILT_PUSH(&fields, layout->schema->row->fields[*column]);
    if (for_merging) SILT_PUSH(&fields, silt_system_field(SILT_SEQUENCE_COLUMN, SILT_BIGINT));
    shape->type = silt_type_row(fields.items, fields.count);
}

void silt_shape_of_table(silt_shape *shape, const silt_layout *layout) {
    silt_shape_of_columns(shape, layout, NULL, layout->schema->row->field_count, true);
}

void silt_shape_clear(silt_shape *shape) {
    free(shape->columns.items);
    free(shape->key.items);
    free(shape->order.items);
}
