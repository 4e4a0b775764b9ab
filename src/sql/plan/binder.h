/* What the parts of the binder share. It turns a syntax tree into a plan.
 *
 * After the first error an expression comes out as a NULL and a query as a node with no columns,
 * so callers carry on without checking, and the plan is thrown away. */
#pragma once

#include "base/map.h"
#include "base/suggest.h"
#include "sql/plan/plan.h"

#define SILT_SQL_MAX_COLUMNS 20000 /* the widest table, with its system columns and some more */
#define SILT_SQL_MAX_GROUPING_SETS 4096

typedef struct {
    silt_table_path owner; /* for an alias, only `table` is set; for no name, nothing */
    silt_plan_column column;
    bool merged; /* by USING, so that only a qualified name finds it */
} silt_scope_column;

/* The names that an expression can use. */
typedef struct silt_scope silt_scope;

struct silt_scope {
    silt_scope *outer;
    SILT_VEC(silt_scope_column) columns;
    silt_exprs captured;          /* the references that subqueries made to these columns */
    const silt_ast_query *select; /* for its named windows */
    /* In ORDER BY and QUALIFY: the select list, whose names come first. */
    const silt_plan_columns *outputs;
    const silt_exprs *output_exprs;
    const char *no_aggregates, *no_windows; /* the place that forbids them, or NULL */
    bool has_aggregates;
};

typedef struct silt_cte silt_cte;

struct silt_cte {
    const silt_cte *previous;
    const char *name;
    silt_node *node;
};

typedef struct {
    const silt_environment *environment;
    silt_plan *plan;
    silt_arena *arena;
    silt_report report;
    uint32_t last_id;
    int64_t now_ms;       /* one reading for the whole statement; 0 until it is needed */
    bool looks_up;        /* the table that is being bound */
    int value_subqueries; /* around what is being bound */
    const silt_cte *ctes;
    silt_map relations;          /* see bind_table.c */
    SILT_VEC(silt_node *) scans; /* of tables, to be planned once their filters are known */
} silt_binder;

#define SILT_BIND_FAIL(b, at, ...) silt_report_at(&(b)->report, (at), SILT_EINVALID, __VA_ARGS__)
#define SILT_BIND_CURE(b, ...) silt_error_cure((b)->report.err, __VA_ARGS__)

/* A list of expressions that lasts for the enclosing block. */
#define SILT_EXPRS(...)                                                                            \
    ((silt_exprs){(silt_expr *[]){__VA_ARGS__}, SILT_COUNT(((silt_expr *[]){__VA_ARGS__})), 0})

/* expr.c: making expressions */

silt_expr *silt_expr_new(silt_binder *b, silt_expr_kind kind, const silt_type *type, size_t at,
                         silt_exprs args);                                    /* copies the list */
silt_expr *silt_expr_constant(silt_binder *b, silt_column *value, size_t at); /* takes it */
void silt_check_width(silt_binder *b, size_t at, size_t count, const char *what); /* columns */
silt_expr *silt_expr_null(silt_binder *b, size_t at);
silt_expr *silt_expr_bigint(silt_binder *b, int64_t value, size_t at);
silt_expr *silt_expr_column(silt_binder *b, silt_plan_column column, size_t at);
silt_expr *silt_expr_row(silt_binder *b, silt_exprs fields, size_t at);
silt_expr *silt_expr_call(silt_binder *b, const char *name, const silt_type *type, size_t at,
                          silt_exprs args); /* with no check of the arguments */
silt_expr *silt_expr_cast(silt_binder *b, silt_expr *expr, const silt_type *to, silt_cast_mode);
silt_expr *silt_expr_coerce(silt_binder *b, silt_expr *expr, const silt_type *to);
bool silt_expr_equal(const silt_expr *x, const silt_expr *y);

/* The value of a constant expression, which the plan keeps; NULL if it takes the engine. */
const silt_column *silt_expr_fold(silt_binder *b, const silt_expr *expr);

/* types.c: Flink's rules */

static inline bool silt_type_is_number(const silt_type *type) {
    return type->kind >= SILT_TINYINT && type->kind <= SILT_DECIMAL;
}

static inline bool silt_type_is_temporal(const silt_type *type) {
    return type->kind >= SILT_DATE && type->kind <= SILT_TIMESTAMP_LTZ;
}

const silt_type *silt_type_as_decimal(const silt_type *exact);
const silt_type *silt_type_common(const silt_type *x, const silt_type *y); /* NULL if none */
const silt_type *silt_type_for_comparing(const silt_type *x, const silt_type *y);
const char *silt_type_in_message(const silt_type *type);

/* The common type, or an error that says that `what` has none. */
const silt_type *silt_bind_common(silt_binder *b, const silt_type *x, const silt_type *y, size_t at,
                                  const char *what);

/* Binding expressions */

silt_expr *silt_bind_expr(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);
silt_expr *silt_bind_condition(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);
silt_exprs silt_bind_exprs(silt_binder *b, silt_scope *scope, const silt_ast_exprs *asts);
silt_expr *silt_bind_literal(silt_binder *b, const silt_ast_expr *ast);
silt_expr *silt_bind_name(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);
silt_expr *silt_bind_field(silt_binder *b, silt_expr *row, const char *name, size_t at);
bool silt_scope_column_is_under(const silt_scope_column *column, const silt_name *path,
                                size_t count);
silt_expr *silt_bind_call(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);

/* Finds the overload that takes these arguments, and converts them. */
silt_expr *silt_bind_apply(silt_binder *b, const char *name, size_t at, silt_exprs args);
silt_expr *silt_bind_mismatch(silt_binder *b, const char *name, size_t at, silt_exprs args);

/* The calls that no row of the table of functions can describe. NULL for all others. */
silt_expr *silt_bind_special(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);

/* `symbol` is one of + - * / % */
silt_expr *silt_bind_arithmetic(silt_binder *b, char symbol, size_t at, silt_expr *x, silt_expr *y);

/* An interval is no value of its own: it is a BIGINT that its operator knows the unit of. */
typedef struct {
    silt_expr *amount; /* NULL if the expression is no interval */
    bool in_months;    /* or else milliseconds */
    bool whole_days;
} silt_interval;

silt_interval silt_bind_interval(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);
silt_interval silt_interval_of(silt_binder *b, silt_expr *count, const char *unit_name);
silt_expr *silt_bind_shift(silt_binder *b, size_t at, silt_expr *time, silt_interval interval);

/* Binding queries */

silt_node *silt_node_new(silt_binder *b, silt_node_kind kind, silt_node *input); /* or NULL */
silt_plan_column silt_node_add_column(silt_binder *b, silt_node *node, const char *name,
                                      const silt_type *type);
silt_node *silt_node_filter(silt_binder *b, silt_node *input, silt_expr *condition);

/* A projection of all the input's columns, to which silt_node_compute adds. */
silt_node *silt_node_extend(silt_binder *b, silt_node *input);
silt_plan_column silt_node_compute(silt_binder *b, silt_node *project, const char *name,
                                   silt_expr *expr);

/* Casts column i to types[i]. */
silt_node *silt_node_coerce(silt_binder *b, silt_node *node, const silt_type *const *types,
                            size_t at);

silt_node *silt_bind_query(silt_binder *b, const silt_ast_query *query, silt_scope *outer,
                           const silt_type *target);
silt_node *silt_bind_select(silt_binder *b, const silt_ast_query *query, silt_scope *outer);

silt_node *silt_bind_change(silt_binder *b, const silt_change_query *change);
void silt_check_assignable(silt_binder *b, size_t at, const silt_type *type,
                           const silt_field *field);

/* Whatever a name in FROM stands for, other than a WITH query. */
silt_node *silt_bind_named(silt_binder *b, const silt_ast_from *from, silt_table_path path);

/* Adds the options of a table's hint. */
void silt_bind_hints(silt_binder *b, const silt_ast_from *from, silt_options *out);

/* Scans of the stored columns of a Paimon table, and of an endpoint, which the plan takes. */
silt_node *silt_bind_table(silt_binder *b, const silt_ast_from *from, silt_table_path path);
silt_node *silt_bind_endpoint(silt_binder *b, const silt_ast_from *from, silt_endpoint *endpoint);

/* Time */

/* As a TIMESTAMP_LTZ(3). Batch mode reads the clock once, and streaming mode for each row. */
silt_expr *silt_bind_now(silt_binder *b, size_t at);

/* Checks a WATERMARK clause, which batch mode then does without. */
silt_node *silt_node_watermark(silt_binder *b, silt_node *input, size_t column,
                               silt_expr *watermark);

/* Whether a table FOR SYSTEM_TIME AS OF this is looked up, row by row. `scope` is of `left`. */
bool silt_bind_lookup(silt_binder *b, const silt_ast_expr *as_of, silt_scope *scope,
                      const silt_node *left);

silt_node *silt_bind_window_table(silt_binder *b, const silt_ast_from *from, silt_scope *outer);

/* Gives a key of GROUP BY as it is, unless it is a HOP: then each row of `input` comes once for
 * each of its windows. */
silt_expr *silt_bind_window_key(silt_binder *b, silt_expr *key, silt_node **input);

/* TUMBLE_START and the other calls of a GROUP BY window. NULL for all others. */
silt_expr *silt_bind_window_call(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast);

/* The table of an UPDATE or DELETE. Subqueries that name it see the same rows. */
silt_node *silt_bind_changed_table(silt_binder *b, silt_table *table, silt_table_path path,
                                   size_t at);

/* Adds the columns to `scope`, which starts empty. */
silt_node *silt_bind_from(silt_binder *b, const silt_ast_from *from, silt_scope *scope);
void silt_bind_column_names(silt_binder *b, silt_plan_columns *columns, const silt_names *names);

/* Groups the input, and rewrites `exprs`, which were bound against it, to use the groups. */
silt_node *silt_bind_grouping(silt_binder *b, const silt_ast_query *query, silt_scope *scope,
                              silt_node *input, silt_exprs *exprs);

/* Pruning. In these filters a field is a column's number in the plan. */

/* A filter that holds wherever the condition is TRUE. */
const silt_filter *silt_filter_of(silt_binder *b, const silt_expr *condition);

/* A test of a column, or of its cast; NULL for any other operand. */
const silt_filter *silt_filter_on(silt_binder *b, const silt_expr *operand, silt_filter_kind kind,
                                  const silt_column *values);

/* Once the plan is whole: pushes its conditions down, and plans each scan. */
void silt_plan_scans(silt_binder *b);
