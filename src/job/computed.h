/* The computed columns of Paimon's actions, NAME=FUNCTION(ARGUMENTS), with Java's results. */
#pragma once

#include "column/column.h"

typedef struct silt_computed_function silt_computed_function;

/* As it was written. */
typedef struct {
    char *name;
    const silt_computed_function *function;
    char *input; /* the column that it is computed from, or NULL */
    silt_strings literals;
    char *text; /* all of it, in one spelling */
} silt_formula;

typedef SILT_VEC(silt_formula) silt_formulas;

void silt_formulas_clear(silt_formulas *formulas);

/* Each formula comes out after the one whose column it uses. */
SILT_CHECKED silt_status silt_formulas_parse(const silt_strings *texts, silt_formulas *out,
                                             silt_error *err);

bool silt_formula_reads_clock(const silt_formula *formula);

/* A formula for one type of input. It borrows the formula. */
typedef struct {
    const silt_formula *formula;
    const silt_type *type;
    int64_t first, second; /* its literals as numbers; -1 for one that is left out */
} silt_computation;

/* `input` is NULL if the formula has none. */
SILT_CHECKED silt_status silt_computation_make(const silt_formula *formula, const silt_type *input,
                                               silt_computation *out, silt_error *err);
SILT_CHECKED silt_status silt_computation_apply(const silt_computation *computation,
                                                const silt_column *input, size_t rows,
                                                silt_column **out, silt_error *err);
