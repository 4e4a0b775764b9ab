/* The inside of a session, and the statements that act on it. */
#pragma once

#include "base/suggest.h"
#include "catalog/catalog.h"
#include "sql/duck/query.h"
#include "sql/session.h"
#include "table/config.h"

#define SILT_BUILT_IN_CATALOG "default_catalog"
#define SILT_BUILT_IN_DATABASE "default_database"

typedef struct {
    char *name;
    char *default_database; /* which counts as existing even before it is first written to */
    silt_catalog *paimon;   /* NULL for the built-in catalog, which holds no tables */
} silt_named_catalog;

void silt_named_catalog_clear(silt_named_catalog *catalog);

/* What the honoured settings come to. */
typedef struct {
    bool streaming;
    const silt_zone *zone;
    size_t threads, max_column_width;
    int64_t memory_bytes;
} silt_settings;

struct silt_session {
    SILT_VEC(silt_named_catalog) catalogs;
    char *catalog, *database;
    silt_options initial, options; /* as the session started, and as they are */
    silt_settings settings;
    silt_interrupter interrupter;
    silt_background *jobs; /* which use the catalogs, so one that is dropped stays open */
    silt_printer printer;
};

/* One statement's run. */
typedef struct {
    silt_session *session;
    const silt_statement *statement;
    silt_arena *arena; /* the statement's tree is in it */
    silt_environment environment;
    silt_result *result;
    /* Where an error is said to be, by default the statement's name; or SILT_LOCATED. */
    size_t at;
} silt_execution;

#define SILT_LOCATED SIZE_MAX /* the error has its position already */

typedef silt_status silt_statement_fn(silt_execution *x, silt_error *err);

/* Applies IF EXISTS to the status of looking for what the statement names. */
static inline silt_status silt_execution_excuse(const silt_execution *x, silt_status status) {
    return status == SILT_ENOTFOUND && x->statement->if_exists ? SILT_OK : status;
}

/* catalogs.c */

silt_statement_fn silt_run_create_catalog, silt_run_create_database, silt_run_use_catalog,
    silt_run_use_database;

SILT_CHECKED silt_status silt_session_add_catalog(silt_session *session, const char *name,
                                                  const char *warehouse, silt_error *err);

/* These say what is missing, and suggest a near name. */
SILT_CHECKED silt_status silt_session_find_catalog(silt_session *session, const char *name,
                                                   const silt_named_catalog **out, silt_error *err);
SILT_CHECKED silt_status silt_session_find_database(silt_session *session, const char *catalog,
                                                    const char *database,
                                                    const silt_named_catalog **out,
                                                    silt_error *err);
/* For a statement that changes a table, so a system table is refused. */
SILT_CHECKED silt_status silt_session_find_table(silt_session *session, silt_table_path path,
                                                 silt_catalog **out, silt_error *err);
SILT_CHECKED silt_status silt_session_open_table(silt_session *session, silt_table_path path,
                                                 silt_table **out, silt_error *err);
/* To read or write rows: with the session's table options, which as in Flink win over `hints`. */
SILT_CHECKED silt_status silt_session_open_hinted(void *session, silt_table_path path,
                                                  const silt_options *hints, silt_table **out,
                                                  silt_error *err);
SILT_CHECKED silt_status silt_named_catalog_databases(const silt_named_catalog *catalog,
                                                      silt_strings *out, silt_error *err);
SILT_CHECKED silt_status silt_named_catalog_tables(const silt_named_catalog *catalog,
                                                   const char *database, silt_strings *out,
                                                   silt_error *err);

/* The table with a connector that a path names, with `hints` (or NULL) over its options. Gives NULL
 * if the path names anything else. */
SILT_CHECKED silt_status silt_session_open_endpoint(silt_session *session, silt_table_path path,
                                                    const silt_options *hints, silt_purpose purpose,
                                                    silt_endpoint **out, silt_error *err);

/* The options, with secrets filled in, of a catalog of the type 'mysql'. `out` stays empty for any
 * other. */
SILT_CHECKED silt_status silt_session_mysql_catalog(silt_session *session, const char *name,
                                                    silt_options *out, silt_error *err);

/* The database that a statement names, or the current one. */
silt_table_path silt_execution_database(const silt_execution *x);

/* The statement's options. A key that is given twice is an error. */
SILT_CHECKED silt_status silt_execution_options(silt_execution *x, silt_options *out,
                                                silt_error *err);

/* Opens the table that the statement changes, with `hints` and the session's table options, or with
 * neither if `hints` is NULL. */
SILT_CHECKED silt_status silt_execution_open_target(silt_execution *x, const silt_options *hints,
                                                    silt_table **out, silt_error *err);

/* alter_table.c, drop.c */

silt_statement_fn silt_run_alter_table, silt_run_rename_table, silt_run_drop_table,
    silt_run_drop_database, silt_run_drop_catalog;

/* partitions.c */

silt_statement_fn silt_run_truncate, silt_run_drop_partitions, silt_run_show_partitions;

/* One row of the columns that a PARTITION clause gives values for; NULL if there are none. */
SILT_CHECKED silt_status silt_execution_partition(silt_execution *x, const silt_table *table,
                                                  const silt_ast_items *clause, silt_batch **out,
                                                  silt_error *err);

/* create_table.c */

silt_statement_fn silt_run_create_table;

/* A column's index, or an error at its name that suggests a near one. */
SILT_CHECKED silt_status silt_execution_find_column(silt_execution *x, const silt_type *row,
                                                    silt_name name, size_t *out, silt_error *err);

/* select.c, insert.c */

silt_statement_fn silt_run_select, silt_run_insert;

/* Starts a plan, which it takes, within the session's limits. */
SILT_CHECKED silt_status silt_execution_run(silt_execution *x, silt_plan *plan, silt_iter **rows,
                                            silt_error *err);

/* Plans a query, with its result cast to `target` unless that is NULL, and starts it. */
SILT_CHECKED silt_status silt_execution_query(silt_execution *x, const silt_ast_query *query,
                                              const silt_type *target, const silt_type **schema,
                                              silt_iter **rows, silt_error *err);

/* Gives the value of an expression without columns, as one row of the field's type. */
SILT_CHECKED silt_status silt_execution_evaluate(silt_execution *x, silt_ast_expr *expr,
                                                 const silt_field *field, silt_column **out,
                                                 silt_error *err);

/* Fails if a value, or a part of one, is NULL where the field's type forbids that. */
SILT_CHECKED silt_status silt_check_not_null(const silt_column *column, const silt_field *field,
                                             silt_error *err);

/* update.c, call.c */

silt_statement_fn silt_run_update, silt_run_delete, silt_run_call;

/* settings.c */

silt_statement_fn silt_run_set, silt_run_reset;

SILT_CHECKED silt_status silt_settings_read(const silt_options *options, silt_settings *out,
                                            silt_error *err);

/* Adds the table options that SET has given for all tables, then those for this one. */
void silt_session_table_options(const silt_session *session, silt_table_path path,
                                silt_options *out);

/* show.c */

silt_statement_fn silt_run_show_catalogs, silt_run_show_databases, silt_run_show_tables,
    silt_run_show_current, silt_run_show_create_table, silt_run_describe;

/* Makes the result these rows, which it takes. */
void silt_execution_give(silt_execution *x, silt_batch *rows);

/* An empty batch of STRING columns, whose names end with NULL. */
SILT_FRESH silt_batch *silt_text_batch(const char *const *names);
