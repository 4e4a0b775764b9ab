/* Expressions, computed over one batch after another. Columns, constants, casts and Silt's kernels
 * are computed directly. The others make one DuckDB query that is prepared once, so both modes give
 * the same values. */
#pragma once

#include "sql/plan/plan.h"

typedef struct silt_program silt_program;

/* The batches will have the columns `input`, which are all that the expressions use. Those and the
 * zone outlive the program. */
SILT_FRESH silt_program *silt_program_new(const silt_plan_columns *input, const silt_exprs *exprs,
                                          const silt_zone *zone);
void silt_program_free(silt_program *program);
SILT_DEFINE_AUTO(silt_program);

/* Puts a column for each expression into `out`, which starts as NULLs and is the caller's to free
 * even after an error. */
SILT_CHECKED silt_status silt_program_run(silt_program *program, const silt_batch *rows,
                                          silt_column **out, silt_error *err);

/* For one expression. */
SILT_CHECKED silt_status silt_program_value(silt_program *program, const silt_batch *rows,
                                            silt_column **out, silt_error *err);

static inline bool silt_is_true(const silt_column *condition, size_t row) {
    return SILT_VALUES(int8_t, condition)[row] && !silt_column_is_null(condition, row);
}
