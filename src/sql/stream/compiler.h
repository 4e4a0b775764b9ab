/* What the parts of the compiler share. It goes down a plan with what is wanted of each node, and
 * comes back with the operators that give it; so state holds no column that nobody uses. */
#pragma once

#include "sql/plan/binder.h"
#include "sql/stream/compile.h"
#include "sql/stream/operator/operators.h"

typedef SILT_VEC(uint32_t) silt_id_set; /* of columns */

/* A column that tells time. */
typedef struct {
    uint32_t id;
    enum { SILT_ROW_TIME, SILT_WINDOW_END, SILT_WINDOW_TIME } role;
    bool is_clock;   /* or else it follows a watermark */
    bool is_instant; /* the row time is a TIMESTAMP_LTZ */
} silt_time_column;

/* An operator's output, and what is known of it. Its lists are in the arena. */
typedef struct {
    silt_operator *op;
    silt_plan_columns columns; /* with distinct names */
    bool only_appends;
    SILT_VEC(silt_id_set) keys; /* at no moment do two rows agree in one of these */
    SILT_VEC(silt_time_column) times;
} silt_flow;

typedef enum {
    SILT_EXACT,        /* every retraction matches a row that came */
    SILT_DELETES_PASS, /* only keys count, and one may be deleted that never came */
    SILT_AS_STORED,
} silt_exactness;

typedef struct {
    silt_id_set columns;   /* more may come */
    silt_exprs conditions; /* for the node's rows to meet */
    silt_exactness exactness;
    bool is_looked_up;
} silt_demand;

typedef struct {
    const silt_window *window;
    int64_t limit;
} silt_rank_limit;

typedef struct {
    silt_binder b; /* to make expressions, and for the first error */
    silt_branch *branch;
    silt_state *state;
    bool combines;
    size_t at, operators;
    SILT_VEC(silt_rank_limit) limits; /* that filters have set for ROW_NUMBERs further down */

    /* What SILT_DELETES_PASS has left inexact. */
    silt_id_set unstable;   /* columns that a retraction may not repeat */
    silt_operator *lenient; /* a normalizer that may pass on deletions of unknown keys; or NULL */
    bool sees_all_rows;     /* that one does, and forgets none */
} silt_compiler;

/* "WHAT is not supported in streaming mode" */
SILT_CHECKED silt_status silt_compile_refuse(silt_compiler *c, size_t at, const char *what);

SILT_CHECKED silt_status silt_compile_node(silt_compiler *c, const silt_node *node,
                                           silt_demand demand, silt_flow *out);

typedef silt_status silt_compile_fn(silt_compiler *c, const silt_node *node, silt_demand demand,
                                    silt_flow *out);

/* Only a join sees to the demand's conditions. */
silt_compile_fn silt_compile_scan, silt_compile_values, silt_compile_aggregate, silt_compile_join,
    silt_compile_sort, silt_compile_set;

/* The wanted columns of a node, from those in the same places of one of its inputs. */
SILT_CHECKED silt_status silt_compile_renamed(silt_compiler *c, const silt_node *node,
                                              const silt_node *input, silt_demand demand,
                                              silt_flow *out);

silt_flow silt_flow_unite(silt_compiler *c, const silt_flow *flows,
                          size_t count); /* of the same columns */
SILT_CHECKED silt_status silt_flow_distinct(silt_compiler *c, silt_flow *flow,
                                            const silt_plan_columns *columns);

/* flow.c: sets of columns */

bool silt_ids_have(const silt_id_set *ids, uint32_t id);
void silt_ids_add(silt_compiler *c, silt_id_set *ids, uint32_t id);
silt_id_set silt_ids_copy(silt_compiler *c, const silt_id_set *ids);
silt_id_set silt_ids_of(silt_compiler *c, const silt_plan_columns *columns);
bool silt_ids_within(const silt_id_set *ids, const silt_id_set *others);
void silt_ids_add_used(silt_compiler *c, silt_id_set *ids, const silt_expr *expr);
silt_id_set silt_ids_with_used(silt_compiler *c, const silt_id_set *ids, const silt_exprs *exprs);

bool silt_is_random(const silt_expr *expr); /* or tells the time */
bool silt_has_subquery(const silt_exprs *exprs);
void silt_add_conjuncts(silt_compiler *c, silt_exprs *out, silt_expr *condition);
silt_expr *silt_all_of(silt_compiler *c, const silt_exprs *conditions);

/* flow.c: building */

/* Columns to compute. */
typedef struct {
    silt_plan_columns columns;
    silt_exprs exprs;
} silt_selected;

void silt_select_as(silt_compiler *c, silt_selected *selected, silt_plan_column column,
                    silt_expr *expr);
size_t silt_select_new(silt_compiler *c, silt_selected *selected, silt_expr *expr); /* its place */
size_t silt_select(silt_compiler *c, silt_selected *selected, silt_expr *expr); /* unless there */
void silt_select_wanted(silt_compiler *c, silt_selected *selected, const silt_flow *flow,
                        const silt_id_set *wanted);

/* Puts an operator, which gives `flow->columns`, after the flow's. */
void silt_flow_add(silt_compiler *c, silt_flow *flow, silt_operator *op, const char *format, ...)
    SILT_PRINTF(4, 5);

/* Sets the flow's columns, and forgets what it knew of those that are gone. */
void silt_flow_set_columns(silt_compiler *c, silt_flow *flow, const silt_plan_columns *columns);

/* Fails if the expressions use what the flow lacks, a subquery or OVER. */
SILT_CHECKED silt_status silt_flow_check(silt_compiler *c, const silt_plan_columns *columns,
                                         const silt_exprs *exprs);
SILT_CHECKED silt_status silt_flow_select(silt_compiler *c, silt_flow *flow,
                                          const silt_selected *selected, silt_exactness exactness);
SILT_CHECKED silt_status silt_flow_filter(silt_compiler *c, silt_flow *flow,
                                          const silt_exprs *conditions);

const silt_time_column *silt_flow_time(const silt_flow *flow, uint32_t id); /* or NULL */
bool silt_flow_time_of(const silt_flow *flow, const silt_expr *expr, silt_time_column *out);
bool silt_flow_is_unique(const silt_flow *flow, const silt_id_set *ids);

/* These texts are in the arena. */
const char *silt_flow_describe(silt_compiler *c, const silt_flow *flow, const silt_expr *expr);
const char *silt_flow_names(silt_compiler *c, const silt_flow *flow, const silt_places *places);

/* compile_rank.c */

bool silt_uses_window(const silt_exprs *exprs, const silt_window *window); /* with NULL, any */

/* Notes the limits that the conditions set on a ROW_NUMBER under the node. Gives those that are
 * still to be tested. */
silt_exprs silt_take_rank_limits(silt_compiler *c, const silt_node *node,
                                 const silt_exprs *conditions);

/* The input of a projection. If that has a limited ROW_NUMBER, this ranks it, and replaces the call
 * in `selected`. */
SILT_CHECKED silt_status silt_compile_projected(silt_compiler *c, const silt_node *node,
                                                silt_demand demand, silt_selected *selected,
                                                silt_flow *out);

/* compile_subquery.c */

/* Keeps the rows whose `columns` are, or are not, a row of the node. NULL equals NULL here. */
SILT_CHECKED silt_status silt_flow_match(silt_compiler *c, silt_flow *flow,
                                         const silt_plan_columns *columns, const silt_node *node,
                                         bool keeps_matched);

/* Joins the flow with each subquery that the expressions use as a value, and gives expressions that
 * use its column. */
SILT_CHECKED silt_status silt_flow_add_values(silt_compiler *c, silt_flow *flow,
                                              const silt_exprs *exprs, silt_exprs *out);

/* IN and EXISTS */

bool silt_is_subquery_test(const silt_expr *condition);
SILT_CHECKED silt_status silt_flow_test_subquery(silt_compiler *c, silt_flow *flow,
                                                 const silt_expr *condition);
