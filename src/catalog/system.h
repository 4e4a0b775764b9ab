/* The system tables that describe a table's metadata: `t$snapshots` and its like. */
#pragma once

#include "column/batch.h"
#include "table/table.h"

/* All rows of one, with Paimon's columns. `name` is what follows the `$`, in any letter case. An
 * unknown name is SILT_ENOTFOUND. */
SILT_CHECKED silt_status silt_system_table_read(silt_table *table, const char *name,
                                                silt_batch **out, silt_error *err);
