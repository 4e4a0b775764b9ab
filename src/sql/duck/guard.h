/* Keeps `y <> 0 AND x / y > 1` from dividing by zero.
 *
 * Flink evaluates AND and OR from the left and stops once the answer is settled. DuckDB evaluates
 * their operands in any order, and takes a function registered through its C API for one that
 * cannot fail. So a partial kernel, one that fails on ordinary data, is written in two special
 * ways. Its argument is NULL wherever an earlier operand, a guard, has settled the answer. And it
 * is wrapped in list_extract, which DuckDB knows can fail, and so does not move ahead of a filter.
 */
#pragma once

#include "sql/plan/plan.h"

#define SILT_MAX_GUARDS 8

typedef struct {
    struct {
        const silt_expr *condition;
        bool settles_if;
    } items[SILT_MAX_GUARDS];
    size_t count;
    const silt_expr *operand; /* the one that is being written */
} silt_guards;

/* A division by a variable, a cast that reads text, or a function that says so. */
bool silt_expr_is_partial(const silt_expr *expr);

/* Adds a condition if it is cheap and safe to evaluate again. The latest ones are kept. */
void silt_guards_add(silt_guards *guards, const silt_expr *condition, bool settles_if);
bool silt_guard_applies(const silt_guards *guards, size_t index, const silt_expr *kernel);

bool silt_expr_may_join(const silt_expr *test); /* whether it is an equality that may be a key */
