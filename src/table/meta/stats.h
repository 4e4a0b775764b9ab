/* Collects the column statistics that manifests hold. A bound is either true or unknown: readers
 * skip files by them. */
#pragma once

#include "table/meta/file.h"

typedef struct silt_stats_builder silt_stats_builder;

/* `lengths` has a stats length for each field; with NULL, all have `usual_length`. */
SILT_FRESH silt_stats_builder *silt_stats_builder_new(const silt_type *row, const int32_t *lengths,
                                                      int32_t usual_length);
void silt_stats_builder_free(silt_stats_builder *builder);
SILT_DEFINE_AUTO(silt_stats_builder);

/* Field i is columns[i] of the batch; with NULL, column i. */
void silt_stats_add(silt_stats_builder *builder, const silt_batch *batch, const size_t *columns);
void silt_stats_finish(const silt_stats_builder *builder, silt_arena *arena, silt_stats *out);
