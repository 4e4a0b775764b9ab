/* A plan that only picks columns of a table needs no DuckDB: the scan's batches are its result. */
#pragma once

#include "sql/duck/query.h"

/* Takes the plan if it is such a one, and otherwise gives NULL. */
silt_iter *silt_query_bypass(silt_plan *plan, silt_query_settings settings);
