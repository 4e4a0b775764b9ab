/* The plan of a query: relational operators over typed expressions, with Flink's semantics made
 * explicit. Every name is resolved, every conversion is a cast, and every column has a number that
 * is unique in the plan, so a correlated reference is a column like any other. Nothing here is
 * particular to the engine that runs it. */
#pragma once

#include "sql/connector/connector.h"
#include "sql/function/function.h"
#include "sql/syntax/ast.h"
#include "table/scan.h"

typedef struct silt_expr silt_expr;
typedef struct silt_node silt_node;
typedef SILT_VEC(silt_expr *) silt_exprs;

typedef struct {
    uint32_t id;
    const char *name;
    const silt_type *type;
} silt_plan_column;

typedef SILT_VEC(silt_plan_column) silt_plan_columns;

ssize_t silt_plan_columns_find(const silt_plan_columns *columns, uint32_t id); /* -1 if absent */
const silt_type *silt_plan_columns_row(const silt_plan_columns *columns);

typedef struct {
    silt_expr *expr;
    bool descending, nulls_first;
} silt_sort_key;

typedef SILT_VEC(silt_sort_key) silt_sort_keys;

typedef struct {
    silt_exprs partition;
    silt_sort_keys order;
    silt_frame_unit frame;
    silt_frame_edge edges[2];
    silt_expr *offsets[2]; /* constants */
    bool offsets_are_millis;
} silt_window;

extern const silt_function silt_clock_function; /* PROCTIME() in streaming mode */

/* The kernels that give the ends of a time's windows, and a window's last moment from its end. */
bool silt_function_ends_windows(const silt_function *function);
extern const silt_function silt_window_time_function;

typedef enum {
    SILT_EXPR_CONSTANT, /* value: one row, either NULL or not nested */
    SILT_EXPR_COLUMN,   /* column */
    SILT_EXPR_CALL,     /* function, args, unit; distinct, filter, window */
    SILT_EXPR_CAST,     /* args[0], mode */
    SILT_EXPR_CASE,     /* args: pairs of condition and result, then the ELSE */
    SILT_EXPR_ROW,      /* args */
    SILT_EXPR_FIELD,    /* args[0], and the field's position in `column` */
    SILT_EXPR_SUBQUERY, /* query */
    SILT_EXPR_EXISTS,   /* query */
    SILT_EXPR_ANY,      /* args compared with the columns of some row of query, by function */
} silt_expr_kind;

struct silt_expr {
    silt_expr_kind kind;
    const silt_type *type;
    size_t at;
    size_t size; /* in nodes, counting a shared one each time */
    silt_exprs args;
    silt_column *value;
    uint32_t column;
    const char *name; /* a column's, for messages */
    silt_cast_mode mode;
    const silt_function *function;
    const char *unit;
    bool distinct;
    silt_expr *filter;
    silt_window *window;
    silt_node *query;
    silt_exprs captured; /* the columns of the enclosing query that `query` uses */
};

static inline bool silt_expr_is_call(const silt_expr *expr, const char *name) {
    return expr->kind == SILT_EXPR_CALL && strcmp(expr->function->name, name) == 0;
}

/* Where rows come from: a table, a connector, or constants. */
typedef struct {
    const char *name; /* CATALOG.DATABASE.TABLE; NULL for VALUES */
    const silt_type *row;
    silt_table *table; /* NULL if the plan does not own one for it */
    silt_view view;
    silt_scan *scan; /* NULL in streaming mode */
    bool is_planned;
    silt_endpoint *endpoint;
    silt_batch *constants;
} silt_relation;

size_t silt_relation_split_count(const silt_relation *relation);
int64_t silt_relation_row_estimate(const silt_relation *relation);
SILT_CHECKED silt_status silt_relation_read(const silt_relation *relation, size_t split,
                                            const size_t *columns, size_t column_count,
                                            silt_iter **out, silt_error *err);

typedef enum {
    SILT_NODE_SCAN,      /* all columns of plan->relations[index] */
    SILT_NODE_SHARED,    /* all columns of inputs[0], a WITH query that others may read too */
    SILT_NODE_WITH,      /* the last input, under which the others are shared */
    SILT_NODE_VALUES,    /* exprs, row by row; with no columns, one row */
    SILT_NODE_UNNEST,    /* exprs[0]: its elements or their fields, then maybe their positions */
    SILT_NODE_FILTER,    /* exprs[0] */
    SILT_NODE_PROJECT,   /* exprs, one for each column; only these may have windows */
    SILT_NODE_AGGREGATE, /* `key_count` columns of the input, then exprs */
    SILT_NODE_JOIN,      /* on exprs[0], if any; the right input may use the left's columns */
    SILT_NODE_SET,
    SILT_NODE_SORT, /* some columns of the input, in order and limited */
    /* In streaming mode: the input, whose column `index` is its time, and exprs[0] the watermark.
     */
    SILT_NODE_WATERMARK,
} silt_node_kind;

struct silt_node {
    silt_node_kind kind;
    silt_plan_columns columns;
    SILT_VEC(silt_node *) inputs;
    silt_exprs exprs;
    size_t index;
    bool flattens, with_ordinality;
    size_t key_count;
    SILT_VEC(silt_exprs) grouping_sets; /* of keys; none if all keys make the only set */
    silt_join_kind join;
    bool is_lookup; /* of a join: FOR SYSTEM_TIME AS OF the clock */
    silt_set_operator operator;
    bool all;
    silt_sort_keys order;
    int64_t limit, offset;

    /* For pruning */
    size_t at;                 /* of a scan's table */
    silt_expr *wanted;         /* of a scan: it may pass over whole files with no such row */
    const silt_filter *filter; /* of a scan, once it is reached */
    bool is_reached;
    size_t visits; /* to a subquery or a WITH query */
};

/* The expression that computes a column of a node, or NULL if it is read or aggregated. Without
 * `through_joins`, each row of the node is a row of the projection that has the expression. */
const silt_expr *silt_node_trace(const silt_node *node, uint32_t column, bool through_joins);

typedef struct {
    silt_node *root;
    const silt_type *schema;
    const silt_zone *zone;
    SILT_VEC(silt_relation) relations;
    const silt_scan *changed; /* of the table of an UPDATE or DELETE */
    /* If its WHERE only equates partition columns with constants, one row of those. */
    silt_batch *changed_partitions;
    SILT_VEC(silt_column *) constants;
    uint64_t
        spelling; /* a hash of the query as written, and of the views and formulas that it uses */
    uint32_t last_id; /* of its columns */
    bool has_windows; /* of time */
    silt_arena arena;
} silt_plan;

void silt_plan_free(silt_plan *plan);
SILT_DEFINE_AUTO(silt_plan);

typedef struct {
    const char *catalog, *database, *table;
} silt_table_path;

/* What a query is planned against. */
typedef struct {
    silt_slice script; /* that the tree came from */
    const char *catalog, *database;
    const silt_zone *zone;
    silt_status (*open_table)(void *context, silt_table_path path, const silt_options *hints,
                              silt_table **out, silt_error *);
    void *context;
    bool is_streaming; /* tables are followed, and the clock is read for each row */
    /* What a path names, if that is a view or has a connector: see sql/plan/named.h. */
    const struct silt_definitions *definitions;
} silt_environment;

silt_table_path silt_environment_path(const silt_environment *environment, const silt_names *name);

/* With a `target` (or NULL), the result is cast to that row type, column by column. The plan does
 * not need the tree afterwards, except for the names of its columns. */
SILT_CHECKED silt_status silt_plan_query(const silt_environment *environment,
                                         const silt_ast_query *query, const silt_type *target,
                                         silt_plan **out, silt_error *err);

typedef struct {
    const silt_statement *statement; /* UPDATE or DELETE */
    silt_table *table;               /* which outlives the plan */
    const size_t *assigned;          /* for each assignment, its column */
    bool keeps_others; /* gives the rows that WHERE rejects too, if their files are read */
} silt_change_query;

/* Gives the table's columns; with `keeps_others` and a WHERE, whether that chooses the row; and
 * then for each assignment the column's new value. */
SILT_CHECKED silt_status silt_plan_change(const silt_environment *environment,
                                          const silt_change_query *change, silt_plan **out,
                                          silt_error *err);
