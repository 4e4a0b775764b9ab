/* Streams the rows of data files in the table's current types, whichever schema wrote them. */
#pragma once

#include "format/data_file.h"
#include "table/meta/file.h"

/* Which columns a stream carries. To be merged, it needs the key columns too, and then has the
 * sequence number as one more column at the end. */
typedef struct {
    const silt_layout *layout;
    silt_columns columns; /* of the table: first those asked for, then those that merging needs */
    size_t wanted;        /* how many were asked for */
    bool for_merging;
    silt_columns key; /* where the key is among `columns` */
    const silt_type *type;
} silt_shape;

void silt_shape_of_columns(silt_shape *shape, const silt_layout *layout, const size_t *columns,
                           size_t count, bool for_merging);
void silt_shape_of_table(silt_shape *shape, const silt_layout *layout); /* all, for merging */
void silt_shape_clear(silt_shape *shape);

static inline const int64_t *silt_sequences(const silt_batch *batch) {
    return SILT_VALUES(int64_t, batch->columns[batch->schema->field_count - 1]);
}

/* Of a file, the blocks that start in this range; zero is all of it. */
typedef struct {
    int64_t first, end;
} silt_row_range;

/* The files' rows, one file after the other, with their kinds of change. A file is opened when its
 * turn comes. The shape must outlive the stream. */
SILT_FRESH silt_iter *silt_rows_open(const silt_shape *shape, silt_file *const *files, size_t count,
                                     silt_row_range range);
