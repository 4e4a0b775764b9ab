#pragma once

#include "table/layout.h"

/* Which columns a stream carries. To be merged, it needs the key columns too, and then has the
 * sequence number as one more column at the end. */
typedef struct {
    const silt_layout *layout;
    silt_columns columns; /* of the table: first those asked for, then those that merging needs */
    size_t wanted;        /* how many were asked for */
    bool for_merging;
    silt_columns key, order; /* where the key and the sequence fields are among `columns` */
    const silt_type *type;
} silt_shape;

void silt_shape_of_columns(silt_shape *shape, const silt_layout *layout, const size_t *columns,
                           size_t count, bool for_merging);
void silt_shape_of_table(silt_shape *shape, const silt_layout *layout); /* all, for merging */
void silt_shape_clear(silt_shape *shape);

static inline const int64_t *silt_sequences(const silt_batch *batch) {
    return SILT_VALUES(int64_t, batch->columns[batch->schema->field_count - 1]);
}

static inline silt_field silt_system_field(const char *name, silt_kind kind) {
    return (silt_field){.name = name, .type = silt_type_not_null(silt_type_of(kind))};
}
