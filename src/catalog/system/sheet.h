/* What the system tables share: how one is defined, and the batch that it fills cell by cell. */
#pragma once

#include "table/meta/version.h"

typedef struct {
    silt_batch *batch;
    size_t column; /* of the next cell; a row ends with its last one */
} silt_sheet;

/* The column to append the next cell to. */
silt_column *silt_sheet_next(silt_sheet *sheet);

/* SILT_ABSENT and NULL make a NULL cell. */
void silt_sheet_int(silt_sheet *sheet, int64_t value);
void silt_sheet_text(silt_sheet *sheet, const char *text);
void silt_sheet_wall_time(silt_sheet *sheet, int64_t ms);
void silt_sheet_instant(silt_sheet *sheet, int64_t ms); /* in the system's zone, as in Java */

typedef struct {
    const char *name, *type;
} silt_system_column;

/* It has one of the two functions: the second describes the snapshot that a scan would read. */
typedef struct {
    const char *name;
    const silt_system_column *columns; /* up to one without a name */
    silt_status (*of_table)(const silt_layout *, silt_sheet *, silt_error *);
    silt_status (*of_version)(const silt_layout *, const silt_version *, silt_sheet *,
                              silt_error *);
} silt_system_table;

/* history.c */
extern const silt_system_table silt_snapshots_table, silt_schemas_table, silt_options_table,
    silt_tags_table, silt_consumers_table;

/* contents.c */
extern const silt_system_table silt_files_table, silt_partitions_table, silt_buckets_table,
    silt_manifests_table;
