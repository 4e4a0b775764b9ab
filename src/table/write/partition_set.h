/* A set of a table's partitions, as writer.h describes it. The zero value has all. */
#pragma once

#include "base/map.h"
#include "table/layout.h"

typedef struct {
    silt_columns columns; /* among the partition's */
    silt_map values;      /* serialized rows of those columns */
    bool is_narrowed;
} silt_partition_set;

SILT_CHECKED silt_status silt_partition_set_of(const silt_layout *layout, const silt_batch *rows,
                                               silt_partition_set *out, silt_error *err);
void silt_partition_set_clear(silt_partition_set *set);

SILT_CHECKED silt_status silt_partition_set_has(const silt_partition_set *set,
                                                const silt_layout *layout, silt_slice partition,
                                                bool *out, silt_error *err);
