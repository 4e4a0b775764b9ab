/* Streams the rows of data files in the table's current types, whichever schema wrote them. */
#pragma once

#include "format/data_file.h"
#include "table/meta/file.h"
#include "table/read/shape.h"

/* Of a file, the blocks that start in this range; zero is all of it. */
typedef struct {
    int64_t first, end;
} silt_row_range;

/* The files' rows, one file after the other, with their kinds of change. A file is opened when its
 * turn comes. The shape must outlive the stream. */
SILT_FRESH silt_iter *silt_rows_open(const silt_shape *shape, silt_file *const *files, size_t count,
                                     silt_row_range range);
