/* Plans and expressions as text, for EXPLAIN. */
#pragma once

#include "sql/plan/plan.h"

/* Columns have their names in `names`, or else their own and their numbers. */
void silt_expr_describe(const silt_expr *expr, const silt_plan_columns *names, silt_buf *out);
void silt_plan_describe(const silt_plan *plan, silt_buf *out);
