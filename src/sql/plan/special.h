/* The binders of the calls that no row of the table of functions can describe. The table in
 * bind_special.c names them, and checks the number of arguments first. */
#pragma once

#include "sql/plan/binder.h"
#include "sql/plan/function_names.h"

typedef silt_expr *silt_call_binder(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);

/* bind_comparison.c */
silt_call_binder silt_bind_comparison, silt_bind_not, silt_bind_like, silt_bind_case,
    silt_bind_nullif;

/* bind_temporal.c */
silt_call_binder silt_bind_clock, silt_bind_extract, silt_bind_floor_time, silt_bind_timestampadd,
    silt_bind_timestampdiff, silt_bind_overlaps, silt_bind_interval_cast;

/* (end - start) unit */
silt_interval silt_bind_time_difference(silt_binder *b, silt_scope *scope,
                                        const silt_ast_expr *ast);

/* bind_json.c */
silt_call_binder silt_bind_json_lookup, silt_bind_json_string, silt_bind_json_array,
    silt_bind_json_object;

/* A value as JSON, and a key with one, for the lists that these two make an array or object of. */
silt_expr *silt_json_part(silt_binder *b, silt_expr *value);
silt_expr *silt_json_pair(silt_binder *b, silt_expr *key, silt_expr *value);

/* bind_aggregate.c */
silt_call_binder silt_bind_aggregate;
bool silt_is_aggregate_name(const char *name);
const char *silt_derived_aggregate_name(size_t index); /* NULL past the last */

/* nullability.c: the type as Flink infers it, NOT NULL included. Plans do not rely on that. */
const silt_type *silt_expr_inferred_type(silt_binder *b, const silt_expr *expr);

bool silt_ast_is_interval(const silt_ast_expr *ast);

/* Casts every `step`th expression, from `first`, to their common type. */
const silt_type *silt_bind_unify(silt_binder *b, silt_exprs exprs, size_t first, size_t step,
                                 const char *what);

silt_expr *silt_expr_text(silt_binder *b, const char *text, size_t at);

static inline silt_expr *silt_bind_arg(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast,
                                       size_t i) {
    return silt_bind_expr(b, scope, ast->args.items[i]);
}
