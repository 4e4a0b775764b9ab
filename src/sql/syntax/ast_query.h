/* The syntax tree of a query. */
#pragma once

#include "sql/syntax/ast_expr.h"

typedef enum { SILT_JOIN_INNER, SILT_JOIN_LEFT, SILT_JOIN_RIGHT, SILT_JOIN_FULL } silt_join_kind;
typedef enum { SILT_UNION, SILT_INTERSECT, SILT_EXCEPT } silt_set_operator;
typedef enum {
    SILT_FROM_TABLE,
    SILT_FROM_QUERY,
    SILT_FROM_UNNEST,
    SILT_FROM_JOIN,
    SILT_FROM_WINDOW
} silt_from_kind;

struct silt_ast_from {
    silt_from_kind kind;
    size_t at;
    silt_name alias;
    silt_names column_aliases;

    silt_names table;
    silt_ast_options hints; /* OPTIONS(...) */
    silt_ast_expr *as_of;   /* FOR SYSTEM_TIME AS OF */

    silt_ast_query *query;
    bool lateral;

    silt_ast_expr *collection;
    bool with_ordinality;

    silt_join_kind join;
    silt_ast_from *left, *right;
    silt_ast_expr *on;
    silt_names using;
    bool natural;

    const char *window; /* TUMBLE, HOP or CUMULATE, of the rows of `left` */
    silt_ast_expr *time;
    silt_ast_exprs spans; /* [slide or step,] size [, offset] */
};

typedef struct {
    silt_ast_expr *expr;
    silt_name alias;
} silt_ast_item;

typedef SILT_VEC(silt_ast_item) silt_ast_items;

/* An element of GROUP BY. */
typedef struct silt_ast_group silt_ast_group;
typedef SILT_VEC(silt_ast_group) silt_ast_groups;

struct silt_ast_group {
    enum { SILT_GROUP_KEYS, SILT_GROUP_ROLLUP, SILT_GROUP_CUBE, SILT_GROUP_SETS } kind;
    size_t at;
    silt_ast_exprs keys;
    silt_ast_groups parts;
};

typedef struct {
    silt_name name;
    silt_names columns;
    silt_ast_query *query;
} silt_ast_cte;

typedef enum {
    SILT_QUERY_SELECT,
    SILT_QUERY_VALUES,
    SILT_QUERY_SET,    /* of all its operands, from the left */
    SILT_QUERY_NESTED, /* one operand, which has a WITH, ORDER BY or LIMIT of its own */
} silt_query_kind;

struct silt_ast_query {
    silt_query_kind kind;
    size_t at;
    uint64_t spelling; /* a hash of its tokens, but for hints */
    SILT_VEC(silt_ast_cte) with;

    silt_names hints; /* the names of those after SELECT */
    bool distinct;
    silt_ast_items items;
    silt_ast_from *from;
    silt_ast_expr *where, *having, *qualify;
    silt_ast_groups groups;
    SILT_VEC(silt_ast_window *) windows;

    silt_ast_exprs rows; /* each a call of ROW */

    silt_set_operator operator;
    bool all;
    SILT_VEC(silt_ast_query *) operands;

    silt_ast_orders order;
    int64_t limit, offset; /* the limit is -1 if there is none */
};
