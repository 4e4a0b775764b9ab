/* Reads a table: one snapshot, or the changes between two. A scan is a list of splits that hold
 * disjoint rows; any number of them may be read at once, from different threads. The table must
 * outlive the scan, and the scan its streams. */
#pragma once

#include "column/batch.h"
#include "table/filter.h"
#include "table/meta/file.h"
#include "table/meta/snapshot.h"
#include "table/table.h"

typedef struct silt_scan silt_scan;

typedef enum {
    SILT_VIEW_ROWS,
    SILT_VIEW_AUDIT_LOG,      /* retractions too, and each row's kind as a first column */
    SILT_VIEW_READ_OPTIMIZED, /* of a key table, only the top level */
    /* For a statement that changes the rows it reads: the latest snapshot whatever the options say,
     * with committed rows that other readers do not see before their compaction. */
    SILT_VIEW_FOR_UPDATE,
} silt_view;

/* The row of SILT_VIEW_AUDIT_LOG, and its first column for a batch of changes. */
const silt_type *silt_audit_log_type(const silt_type *row);
SILT_FRESH silt_column *silt_audit_log_kinds(const silt_batch *batch, const silt_type *type);

/* Settles what the table's 'scan.*' and 'incremental-*' options select, by default the latest
 * snapshot, and with that the row type. A table that Silt could misread is refused by name. */
SILT_CHECKED silt_status silt_scan_prepare(silt_table *table, silt_view view, silt_scan **out,
                                           silt_error *err);

/* Another scan of the same snapshots, not planned yet. */
SILT_FRESH silt_scan *silt_scan_copy(const silt_scan *scan);

/* Makes the splits, once. SILT_ENOTFOUND may mean that the snapshot has expired since it was
 * selected: prepare another scan, up to SILT_SCAN_TRIES in all. */
#define SILT_SCAN_TRIES 5
SILT_CHECKED silt_status silt_scan_plan(silt_scan *scan, const silt_filter *filter,
                                        silt_error *err);
void silt_scan_free(silt_scan *scan);
SILT_DEFINE_AUTO(silt_scan);

/* Both steps, with no filter. */
SILT_CHECKED silt_status silt_scan_open(silt_table *table, silt_scan **out, silt_error *err);
SILT_CHECKED silt_status silt_scan_open_for_update(silt_table *table, silt_scan **out,
                                                   silt_error *err);

typedef enum { SILT_DELTA_FILES, SILT_CHANGELOG_FILES } silt_change_source;

/* Plans a read of the files that one snapshot adds, whatever its kind of commit. Each split is one
 * bucket, whose rows come unmerged and in order, in batches with their kinds of change. In a key
 * table the filter prunes by key and partition alone, so a key keeps all its changes or none. */
SILT_CHECKED silt_status silt_scan_open_changes(silt_table *table, const silt_snapshot *snapshot,
                                                silt_change_source source,
                                                const silt_filter *filter, silt_scan **out,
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
