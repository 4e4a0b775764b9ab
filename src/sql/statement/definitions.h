/* What the statements that define, alter and show things share. */
#pragma once

#include "sql/statement/statement.h"

/* views.c */

SILT_CHECKED silt_status silt_session_find_view(silt_session *session, silt_table_path path,
                                                silt_object **out, silt_error *err);

/* mysql_catalog.c */

/* The tables of a database, or with NULL, the databases. */
SILT_CHECKED silt_status silt_session_list_mysql(silt_session *session, const char *catalog,
                                                 const char *database, silt_strings *out,
                                                 silt_error *err);

/* One of its tables as it is now, declared with the connector 'mysql-cdc'. */
SILT_CHECKED silt_status silt_session_describe_mysql(silt_session *session,
                                                     const silt_named_catalog *catalog,
                                                     silt_table_path path, silt_arena *arena,
                                                     silt_definition *out, silt_error *err);

/* located_table.c */

/* Opens a table that is declared WITH ('connector' = 'paimon', 'path' = ...). */
SILT_CHECKED silt_status silt_session_open_located(silt_session *session, silt_object *object,
                                                   const silt_options *hints, silt_table **out,
                                                   silt_error *err);

/* alter_definition.c */

/* Applies ADD, MODIFY, DROP or RENAME to a definition, and resolves it. `stored` gets the
 * statement's physical columns, each placed by another of those. */
SILT_CHECKED silt_status silt_execution_alter_columns(silt_execution *x, silt_table_path path,
                                                      silt_definition *table,
                                                      silt_ast_columns *stored, silt_error *err);
SILT_CHECKED silt_status silt_execution_alter_object(silt_execution *x, silt_object *object,
                                                     silt_error *err);

/* alter_table.c, drop.c */

SILT_CHECKED silt_status silt_execution_rename_object(silt_execution *x, silt_object *object,
                                                      silt_error *err);
void silt_warn_if_unset(const silt_options *options, const char *key);

/* create_table.c, replace_table.c, declaration.c */

/* [CREATE OR] REPLACE TABLE AS, which creates by way of silt_run_create_table. */
SILT_CHECKED silt_status silt_execution_replace_table(silt_execution *x, silt_table_path path,
                                                      silt_error *err);

/* What CREATE TABLE declares, resolved. `queried` gets the columns that its query fills. */
SILT_CHECKED silt_status silt_execution_declaration(silt_execution *x, silt_definition *out,
                                                    silt_names *queried, silt_error *err);

/* Checks the keys, makes their columns NOT NULL, and resolves what is computed. */
SILT_CHECKED silt_status silt_execution_resolve(silt_execution *x, silt_table_path path,
                                                silt_definition *definition, silt_error *err);

/* Refuses what a Paimon table cannot be or store. */
SILT_CHECKED silt_status silt_execution_check_paimon(silt_execution *x,
                                                     const silt_definition *table, silt_error *err);

SILT_CHECKED silt_status silt_execution_find_declared(silt_execution *x,
                                                      const silt_definition *table, silt_name name,
                                                      silt_ast_column **out, silt_error *err);

/* show.c, show_create.c */

bool silt_statement_shows(const silt_statement *statement, const char *name); /* by its LIKE */
void silt_column_add_text(silt_column *column, const char *text);             /* or NULL */

/* Makes the result one column, of the texts that the statement's LIKE lets through. */
void silt_execution_give_list(silt_execution *x, const char *title, const silt_strings *texts);

/* What follows a column's type, or stands in its place: AS ..., or METADATA ... */
void silt_print_column_extras(const silt_ast_column *column, silt_buf *out);
