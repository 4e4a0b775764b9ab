/* The partitions that hold files, with Paimon's figures for each. */
#pragma once

#include "table/meta/version.h"

typedef struct {
    int64_t rows, bytes, files;
    int64_t newest;        /* the latest creation time, or SILT_ABSENT */
    int32_t total_buckets; /* of the file that has it */
} silt_file_totals;

void silt_file_totals_add(silt_file_totals *totals, const silt_files *files);

/* "day=2024-01-01/hour=7", for people: it is not the directory. */
SILT_FRESH char *silt_partition_label(const silt_layout *layout, const silt_batch *values,
                                      bool blank_is_null);

typedef struct {
    char *name;         /* its label, with blank values as they are */
    silt_batch *values; /* one row */
    silt_file_totals totals;
    int64_t deleted_rows; /* by deletion vectors; SILT_ABSENT if one does not say */
} silt_partition;

typedef SILT_VEC(silt_partition) silt_partitions;

void silt_partitions_clear(silt_partitions *partitions);

/* Sorted by name. A table without partition columns has one, with an empty name. */
SILT_CHECKED silt_status silt_partitions_list(const silt_layout *layout,
                                              const silt_version *version, silt_partitions *out,
                                              silt_error *err);

/* Whether it equals the first row of `chosen`, whose columns are some of the partition columns. */
bool silt_partition_matches(const silt_partition *partition, const silt_batch *chosen);
