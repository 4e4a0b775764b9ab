/* What subqueries use of joins. */
#pragma once

#include "sql/stream/compiler.h"

/* A join's conditions, sorted. */
typedef struct {
    silt_id_set columns[2];
    silt_exprs keys[2];
    silt_exprs rest;
} silt_join_tests;

bool silt_uses_only(silt_compiler *c, const silt_expr *expr, const silt_id_set *columns);
void silt_join_on(silt_compiler *c, silt_join_tests *on, silt_expr *test);

/* `passed` are the columns that each side keeps. */
SILT_CHECKED silt_status silt_join_flows(silt_compiler *c, silt_flow *sides,
                                         const silt_join_tests *on, const silt_id_set *passed,
                                         silt_joining how, bool is_lookup, silt_flow *out);
