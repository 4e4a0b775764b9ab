/* How a warehouse's tables and jobs are doing, as the JSON that docs/verify.md describes. */
#pragma once

#include "base/json.h"
#include "catalog/catalog.h"

/* Writes nothing. A table that cannot be read is listed with that error. Rows are counted where
 * that is quick, or with `counts_all` everywhere. */
SILT_CHECKED silt_status silt_warehouse_status(silt_catalog *catalog, bool counts_all, json_t **out,
                                               silt_error *err);
