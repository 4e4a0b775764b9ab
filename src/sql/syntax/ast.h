/* The syntax tree of a statement in Flink's dialect: what was written, with no name resolved.
 * All of it lives in one arena. Every `at` is an offset in the script, for messages. */
#pragma once

#include "sql/syntax/ast_query.h"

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
    SILT_SQL_SHOW_JOBS,
    SILT_SQL_STOP_JOB,     /* `name` is its id */
    SILT_SQL_DESCRIBE_JOB, /* likewise */
    SILT_SQL_STATEMENT_SET,
    SILT_SQL_SYNC_TABLE,    /* CREATE TABLE AS TABLE, of a MySQL table */
    SILT_SQL_SYNC_DATABASE, /* CREATE DATABASE AS DATABASE */
    SILT_SQL_BEGIN_SET,     /* BEGIN STATEMENT SET; the session collects its parts */
    SILT_SQL_END_SET,
    SILT_SQL_EXPLAIN, /* of its one part */
    SILT_SQL_CREATE_VIEW,
    SILT_SQL_ALTER_VIEW, /* with a query or a new name */
    SILT_SQL_DROP_VIEW,
    SILT_SQL_ALTER_DATABASE,
    SILT_SQL_SHOW_VIEWS,
    SILT_SQL_SHOW_CREATE_VIEW,
    SILT_SQL_SHOW_CREATE_CATALOG,
    SILT_SQL_DESCRIBE_CATALOG,
    SILT_SQL_DESCRIBE_DATABASE,
    SILT_SQL_SHOW_FUNCTIONS,
    SILT_SQL_SHOW_USER_FUNCTIONS,
    SILT_SQL_SHOW_PROCEDURES,
    SILT_SQL_SHOW_MODULES,
    SILT_SQL_SHOW_JARS,
} silt_statement_kind;

/* An expression that a table's definition keeps. */
typedef struct {
    const char *text;          /* in Flink's spelling; NULL if there is no expression */
    const silt_ast_expr *tree; /* only in the statement that declares it */
} silt_ast_formula;

typedef struct {
    silt_name name;
    const silt_type *type; /* NULL for a computed column, until that is resolved */
    const char *comment;
    silt_ast_formula formula;
    const char *metadata; /* its key, or NULL */
    bool is_virtual;
    bool first; /* the position that ALTER TABLE gives it, if any */
    silt_name after;
} silt_ast_column;

typedef SILT_VEC(silt_ast_column) silt_ast_columns;

typedef struct {
    silt_name column; /* without text if there is no watermark */
    silt_ast_formula formula;
    const silt_type *type; /* once it is resolved */
} silt_ast_watermark;

/* What CREATE TABLE LIKE does with a part of the other table. */
typedef enum { SILT_LIKE_INCLUDING, SILT_LIKE_OVERWRITING, SILT_LIKE_EXCLUDING } silt_like_rule;

typedef struct {
    silt_names table; /* empty without LIKE */
    silt_like_rule constraints, partitions, options, generated, metadata, watermarks;
} silt_ast_model;

/* What follows AS TABLE or AS DATABASE. */
typedef struct {
    silt_names name;
    silt_ast_options hints;
    const char *included, *excluded; /* patterns for a database's tables, or NULL */
} silt_ast_origin;

typedef struct silt_statement silt_statement;

struct silt_statement {
    silt_statement_kind kind;
    size_t at;
    silt_names name;          /* what the statement is about; empty if it names nothing */
    silt_ast_options options; /* WITH (...), a written table's hints, or a setting */
    bool if_not_exists, if_exists, cascade, overwrite, is_temporary;
    bool replaces, must_exist; /* [CREATE OR] REPLACE; the latter without CREATE OR */
    bool is_extended, drops_watermark, drops_key;
    const char *comment;

    silt_ast_columns columns;
    silt_ast_watermark watermark;
    const char *key_name; /* after CONSTRAINT, or NULL */
    silt_names primary_key, partition_keys;
    silt_ast_model model;
    silt_names new_name; /* RENAME ... TO */
    SILT_VEC(silt_ast_items) dropped_partitions;
    bool if_partition_exists;

    silt_ast_query *query;
    silt_name query_text;      /* of a view */
    silt_names insert_columns; /* or a view's */
    silt_ast_items partition;  /* PARTITION (alias = expr); expr may be NULL */

    silt_ast_from *target;      /* of UPDATE and DELETE: the table, with its hints and alias */
    silt_ast_items assignments; /* SET alias = expr */
    silt_ast_expr *where;       /* or NULL */
    silt_ast_items arguments;   /* of CALL: all are `alias => expr`, or none has an alias */

    struct {
        const char *pattern; /* or NULL */
        bool negated, ignores_case;
    } like;

    silt_ast_origin origin;
    SILT_VEC(silt_statement *) parts; /* of a statement set */
};

/* Parses the script's next statement and moves past it. Gives NULL at the end of the script. */
SILT_CHECKED silt_status silt_sql_parse(silt_script *script, silt_arena *arena,
                                        silt_statement **out, silt_error *err);

/* A text that is one expression. Positions count from its start. */
SILT_CHECKED silt_status silt_sql_parse_expression(silt_slice text, silt_arena *arena,
                                                   silt_ast_expr **out, silt_error *err);

/* A text that is a table's name, of up to three parts. */
SILT_CHECKED silt_status silt_sql_parse_name(silt_slice text, silt_arena *arena, silt_names *out,
                                             silt_error *err);

/* A text that was parsed before and kept, and is now used by a statement of another script. */
typedef struct {
    const char *text;
    size_t at; /* the place of that use, which every node and error gets */
    int depth; /* the nesting around it; afterwards, the deepest inside it */
} silt_kept_text;

/* These copy the text into the arena. They give NULL if, and only if, `report` has failed. */
silt_statement *silt_sql_reparse(silt_kept_text *kept, silt_arena *arena, silt_report *report);
silt_ast_expr *silt_sql_reparse_expression(silt_kept_text *kept, silt_arena *arena,
                                           silt_report *report);

/* A type as Flink spells it, which the parser reads back. */
const char *silt_sql_type_name(silt_arena *arena, const silt_type *type);

/* The longer spelling that Flink stores: VARCHAR(2147483647). */
const char *silt_sql_stored_type_name(silt_arena *arena, const silt_type *type);
