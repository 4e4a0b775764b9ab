/* The syntax tree of an expression. */
#pragma once

#include "column/type.h"
#include "sql/syntax/source.h"

typedef struct {
    const char *text; /* NULL if the name is optional and absent */
    size_t at;
} silt_name;

typedef SILT_VEC(silt_name) silt_names;

typedef struct {
    const char *key, *value;
    size_t at;
} silt_ast_option;

typedef SILT_VEC(silt_ast_option) silt_ast_options;

typedef struct silt_ast_expr silt_ast_expr;
typedef struct silt_ast_query silt_ast_query;
typedef struct silt_ast_from silt_ast_from;
typedef SILT_VEC(silt_ast_expr *) silt_ast_exprs;

typedef struct {
    silt_ast_expr *expr;
    bool descending, nulls_first;
} silt_ast_order;

typedef SILT_VEC(silt_ast_order) silt_ast_orders;

typedef enum {
    SILT_UNBOUNDED_PRECEDING,
    SILT_PRECEDING,
    SILT_CURRENT_ROW,
    SILT_FOLLOWING,
    SILT_UNBOUNDED_FOLLOWING,
} silt_frame_edge;

typedef enum { SILT_FRAME_DEFAULT, SILT_FRAME_ROWS, SILT_FRAME_RANGE } silt_frame_unit;

typedef struct {
    silt_name name; /* in a WINDOW clause */
    silt_name base; /* the named window that this one adds to */
    silt_ast_exprs partition;
    silt_ast_orders order;
    silt_frame_unit frame;
    silt_frame_edge edges[2];
    silt_ast_expr *offsets[2];
} silt_ast_window;

typedef enum {
    SILT_AST_NULL,
    SILT_AST_NUMBER,   /* text, with its sign */
    SILT_AST_LITERAL,  /* text, and a type whose kind counts: 'a', x'61', TRUE, DATE '...' */
    SILT_AST_INTERVAL, /* text, unit, and in `name` the unit after TO or NULL */
    SILT_AST_NAME,     /* path */
    SILT_AST_STAR,     /* path, which may be empty */
    SILT_AST_FIELD,    /* args[0].name */
    SILT_AST_CALL,     /* name in upper case, args; operators too, such as "+" and "IS NULL" */
    SILT_AST_CAST,     /* args[0], type; name is CAST or TRY_CAST */
    SILT_AST_SUBQUERY, /* query */
    SILT_AST_EXISTS,   /* query */
    SILT_AST_ANY,      /* args[0] compared by the operator `name` with some row of query */
} silt_ast_kind;

struct silt_ast_expr {
    silt_ast_kind kind;
    int height;
    size_t at;
    silt_slice text;
    const char *name;
    const char *unit; /* of time, in upper case: EXTRACT(unit FROM ...), FLOOR(... TO unit) */
    const silt_type *type;
    silt_names path;
    silt_ast_exprs args;
    silt_ast_query *query;
    bool distinct;
    const char *nulls; /* "IGNORE NULLS", "RESPECT NULLS" or NULL */
    silt_ast_expr *filter;
    silt_ast_window *over;
};
