/* The syntax tree of a statement in Flink's dialect: what was written, with no name resolved.
 * All of it lives in one arena. Every `at` is an offset in the script, for messages. */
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

/* Expressions */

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
    silt_ast_expr *filter;
    silt_ast_window *over;
};

/* Queries */

typedef enum { SILT_JOIN_INNER, SILT_JOIN_LEFT, SILT_JOIN_RIGHT, SILT_JOIN_FULL } silt_join_kind;
typedef enum { SILT_UNION, SILT_INTERSECT, SILT_EXCEPT } silt_set_operator;
typedef enum { SILT_FROM_TABLE, SILT_FROM_QUERY, SILT_FROM_UNNEST, SILT_FROM_JOIN } silt_from_kind;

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

/* Statements */

typedef enum {
    SILT_SQL_QUERY,
    SILT_SQL_INSERT,
    SILT_SQL_UPDATE,
    SILT_SQL_DELETE,
    SILT_SQL_CALL,
    SILT_SQL_CREATE_CATALOG,
    SILT_SQL_CREATE_DATABASE,
    SILT_SQL_CREATE_TABLE,
    SILT_SQL_DROP_CATALOG,
    SILT_SQL_DROP_DATABASE,
    SILT_SQL_DROP_TABLE,
    SILT_SQL_TRUNCATE,
    SILT_SQL_ADD_COLUMNS, /* from here to SILT_SQL_DROP_PARTITIONS, the forms of ALTER TABLE */
    SILT_SQL_MODIFY_COLUMNS,
    SILT_SQL_DROP_COLUMNS,
    SILT_SQL_RENAME_COLUMN,
    SILT_SQL_SET_OPTIONS,
    SILT_SQL_RESET_OPTIONS,
    SILT_SQL_RENAME_TABLE,
    SILT_SQL_DROP_PARTITIONS,
    SILT_SQL_USE_CATALOG,
    SILT_SQL_USE_DATABASE,
    SILT_SQL_SHOW_CATALOGS,
    SILT_SQL_SHOW_DATABASES,
    SILT_SQL_SHOW_TABLES,
    SILT_SQL_SHOW_PARTITIONS,
    SILT_SQL_SHOW_CURRENT_CATALOG,
    SILT_SQL_SHOW_CURRENT_DATABASE,
    SILT_SQL_SHOW_CREATE_TABLE,
    SILT_SQL_DESCRIBE, /* and SHOW COLUMNS */
    SILT_SQL_SET,
    SILT_SQL_RESET,
    SILT_SQL_EXIT,
} silt_statement_kind;

typedef struct {
    silt_name name;
    const silt_type *type;
    const char *comment;
    bool first; /* the position that ALTER TABLE gives it, if any */
    silt_name after;
} silt_ast_column;

/* What CREATE TABLE LIKE does with a part of the other table. */
typedef enum { SILT_LIKE_OVERWRITING, SILT_LIKE_INCLUDING, SILT_LIKE_EXCLUDING } silt_like_rule;

typedef struct {
    silt_names table; /* empty without LIKE */
    silt_like_rule constraints, partitions, options;
} silt_ast_model;

typedef struct {
    silt_statement_kind kind;
    size_t at;
    silt_names name;          /* what the statement is about; empty if it names nothing */
    silt_ast_options options; /* WITH (...), a written table's hints, or a setting */
    bool if_not_exists, if_exists, cascade, overwrite;
    const char *comment;

    SILT_VEC(silt_ast_column) columns;
    silt_names primary_key, partition_keys;
    silt_ast_model model;
    silt_names new_name; /* RENAME ... TO */
    SILT_VEC(silt_ast_items) dropped_partitions;
    bool if_partition_exists;

    silt_ast_query *query;
    silt_names insert_columns;
    silt_ast_items partition; /* PARTITION (alias = expr); expr may be NULL */

    silt_ast_from *target;      /* of UPDATE and DELETE: the table, with its hints and alias */
    silt_ast_items assignments; /* SET alias = expr */
    silt_ast_expr *where;       /* or NULL */
    silt_ast_items arguments;   /* of CALL: all are `alias => expr`, or none has an alias */

    struct {
        const char *pattern; /* or NULL */
        bool negated, ignores_case;
    } like;
} silt_statement;

/* Parses the script's next statement and moves past it. Gives NULL at the end of the script. */
SILT_CHECKED silt_status silt_sql_parse(silt_script *script, silt_arena *arena,
                                        silt_statement **out, silt_error *err);

/* A text that is one expression. Positions count from its start. */
SILT_CHECKED silt_status silt_sql_parse_expression(silt_slice text, silt_arena *arena,
                                                   silt_ast_expr **out, silt_error *err);

/* A type as Flink spells it, which the parser reads back. */
const char *silt_sql_type_name(silt_arena *arena, const silt_type *type);
