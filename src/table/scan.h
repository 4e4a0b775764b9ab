/* Reads one snapshot of a table. A scan is a list of splits that hold disjoint rows; any number of
 * them may be read at once, from different threads. The table must outlive the scan, and the scan
 * its streams. */
#pragma once

#include "column/batch.h"
#include "table/filter.h"
#include "table/meta/file.h"
#include "table/table.h"

typedef struct silt_scan silt_scan;

/* Plans a read of the latest snapshot. A table that Silt could misread is refused by name. */
SILT_CHECKED silt_status silt_scan_open(silt_table *table, silt_scan **out, silt_error *err);
void silt_scan_free(silt_scan *scan);
SILT_DEFINE_AUTO(silt_scan);

/* For a statement that changes the rows it reads: the latest snapshot, with committed rows that
 * other readers do not see before their compaction. */
SILT_CHECKED silt_status silt_scan_open_for_update(silt_table *table, silt_scan **out,
                                                   silt_error *err);

int64_t silt_scan_snapshot_id(const silt_scan *scan); /* 0 before the first commit */

/* Adds the files that its splits read, with their deletion vectors. */
void silt_scan_list_files(const silt_scan *scan, silt_files *out);

const silt_type *silt_scan_row_type(const silt_scan *scan);
int64_t silt_scan_row_estimate(const silt_scan *scan); /* an upper bound */
size_t silt_scan_split_count(const silt_scan *scan);

/* Streams the chosen columns of a split. With no columns, batches only count rows. */
SILT_CHECKED silt_status silt_scan_read(const silt_scan *scan, size_t split, const size_t *columns,
                                        size_t column_count, silt_iter **out, silt_error *err);
