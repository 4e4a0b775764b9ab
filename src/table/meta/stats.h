/* The column statistics that manifests hold. A bound is either true or unknown: readers
 * skip files by them. */
#pragma once

#include "column/extremes.h"
#include "table/meta/file.h"

/* `lengths` has a stats length for each field; with NULL, all have `usual_length`. */
silt_stats silt_stats_of(const silt_type *row, const silt_extremes *columns, const int32_t *lengths,
                         int32_t usual_length, silt_arena *arena);

/* With bounds of full length. */
silt_stats silt_stats_of_rows(const silt_batch *batch, silt_arena *arena);
