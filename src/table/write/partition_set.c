#include "table/write/partition_set.h"

#include "format/binary_row.h"

void silt_partition_set_clear(silt_partition_set *set) {
    free(set->columns.items);
    silt_map_clear(&set->values);
    *set = (silt_partition_set){0};
}

silt_status silt_partition_set_of(const silt_layout *layout, const silt_batch *rows,
                                  silt_partition_set *out, silt_error *err) {
    silt_partition_set_clear(out);
    if (!rows) return SILT_OK;
    out->is_narrowed = true;
    for (size_t i = 0; i < rows->schema->field_count; i++) {
        const char *name = rows->schema->fields[i].name;
        ssize_t column = silt_type_find_field(layout->partition_type, name);
        if (column < 0) {
            return silt_fail(err, SILT_EINVALID, "'%s' is not a partition column of %s", name,
                             silt_table_name(layout->table));
        }
        SILT_PUSH(&out->columns, (size_t)column);
    }
    SILT_LOCAL(silt_buf) bytes = {0};
    for (size_t row = 0; row < rows->rows; row++) {
        bytes.size = 0;
        silt_binary_row_serialize(rows, NULL, out->columns.count, row, &bytes);
        silt_map_put(&out->values, silt_buf_slice(&bytes), out);
    }
    return SILT_OK;
}

silt_status silt_partition_set_has(const silt_partition_set *set, const silt_layout *layout,
                                   silt_slice partition, bool *out, silt_error *err) {
    *out = true;
    if (!set->is_narrowed) return SILT_OK;
    SILT_AUTO(silt_batch) values = silt_batch_new(layout->partition_type, 1);
    SILT_TRY(silt_binary_row_decode(partition, values, err));
    SILT_LOCAL(silt_buf) bytes = {0};
    silt_binary_row_serialize(values, set->columns.items, set->columns.count, 0, &bytes);
    *out = silt_map_get(&set->values, silt_buf_slice(&bytes)) != NULL;
    return SILT_OK;
}
