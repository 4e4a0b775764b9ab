/* A look at a table from outside its job: its latest snapshot, and the job's state as of that. */
#pragma once

#include "catalog/catalog.h"
#include "job/state.h"
#include "table/scan.h"

typedef struct {
    silt_table *table;
    silt_scan *scan; /* of every committed row; not planned yet */
    silt_snapshot snapshot;
    silt_table_state state;
    bool is_claimed; /* by a sync, which may not have committed a state yet */
} silt_look;

void silt_look_clear(silt_look *look);

/* Replaces what `out` holds. If there is no such table, it is left empty. Writes nothing. */
SILT_CHECKED silt_status silt_look_at(silt_catalog *catalog, const char *database,
                                      const char *table, silt_look *out, silt_error *err);

/* Plans the scan, and calls `take` with all of its rows: their first `column_count` columns. */
typedef silt_status silt_look_fn(void *context, const silt_batch *rows, silt_error *err);
SILT_CHECKED silt_status silt_look_read(silt_look *look, size_t column_count, silt_look_fn *take,
                                        void *context, silt_error *err);
