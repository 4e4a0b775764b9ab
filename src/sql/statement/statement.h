/* The inside of a session, and the statements that act on it. */
#pragma once

#include "base/suggest.h"
#include "catalog/catalog.h"
#include "sql/duck/query.h"
#include "sql/host.h"
#include "sql/plan/named.h"
#include "table/config.h"

#define SILT_BUILT_IN_CATALOG "default_catalog"
#define SILT_BUILT_IN_DATABASE "default_database"

typedef struct {
    char *name, *comment;
    silt_options options;
} silt_memory_database;

void silt_memory_database_clear(silt_memory_database *database);

typedef struct {
    char *name;
    char *default_database; /* which counts as existing even before it is first written to */
    silt_catalog *paimon;   /* NULL for a catalog in memory, and for one of MySQL */
    bool is_mysql;
    bool is_hosted;   /* the host keeps it */
    silt_error *flaw; /* or NULL; why such a catalog could not be opened */
    char *comment;
    silt_options options;                     /* as they were written */
    SILT_VEC(silt_memory_database) databases; /* of a catalog in memory */
} silt_named_catalog;

static inline bool silt_named_catalog_is_in_memory(const silt_named_catalog *catalog) {
    return !catalog->paimon && !catalog->is_mysql && !catalog->is_hosted;
}

void silt_named_catalog_clear(silt_named_catalog *catalog);

/* What the honoured settings come to. */
typedef struct {
    bool streaming;
    const silt_zone *zone;
    size_t threads, max_column_width;
    int64_t memory_bytes;
} silt_settings;

/* A view or a table that the session keeps in memory. */
typedef struct {
    silt_table_path path;
    bool is_temporary;
    silt_definition definition;
    silt_arena arena;  /* which holds those */
    silt_store *store; /* of a Paimon table with a 'path', once opened; the session owns it */
    int64_t used_at;   /* by the session's count of uses */
} silt_object;

/* An INSERT after BEGIN STATEMENT SET, with its offset in the script that it came from. */
typedef struct {
    char *text;
    size_t at;
} silt_pending_insert;

typedef struct {
    void (*release)(void *context);
    void *context;
} silt_lease;

/* The directories of the Paimon tables, or of the database, that a job writes. */
typedef struct {
    char id[SILT_JOB_ID_SIZE];
    silt_strings locations;
} silt_job_targets;

struct silt_session {
    SILT_VEC(silt_named_catalog) catalogs;
    char *catalog, *database;
    silt_options initial, options; /* as the session started, and as they are */
    silt_settings settings;
    silt_interrupter interrupter;
    silt_spare_database spare_database;
    silt_background *jobs; /* which use the catalogs, so one that is dropped stays open */
    SILT_VEC(silt_job_targets) writers;
    silt_strings targets; /* the same, of the statement that is running */
    silt_printer printer;
    SILT_VEC(silt_object *) objects;
    silt_definitions definitions;
    SILT_VEC(silt_lease) leases; /* what jobs may use, and so is released only after them */
    silt_strings secrets;        /* the values that have been used, to keep them out of errors */
    silt_strings warned;         /* the settings that are known to have no effect */
    bool is_in_set;
    SILT_VEC(silt_pending_insert) pending;

    silt_host *host; /* or NULL */
    int64_t edition; /* of its catalogs */
    /* What the running statement has looked up. */
    int64_t uses, uses_before;
    silt_strings used_catalogs;
};

static inline bool silt_session_is_dry(const silt_session *session) {
    return session->host && session->host->hosting == SILT_FOR_VALIDATING;
}

/* Whether its jobs and catalogs go to its host. */
static inline bool silt_session_submits(const silt_session *session) {
    return session->host && session->host->hosting <= SILT_FOR_DEPLOYING;
}

/* One statement's run. */
typedef struct {
    silt_session *session;
    const silt_statement *statement;
    silt_slice text;   /* as it was written */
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

/* catalogs.c, create_catalog.c */

silt_statement_fn silt_run_create_catalog, silt_run_create_database, silt_run_use_catalog,
    silt_run_use_database, silt_run_copy_database;

static inline silt_named_catalog *silt_session_own_catalog(silt_session *session,
                                                           const silt_named_catalog *catalog) {
    return &session->catalogs.items[catalog - session->catalogs.items];
}

/* NULL unless the catalog is in memory and has it. */
silt_memory_database *silt_named_catalog_database(const silt_named_catalog *catalog,
                                                  const char *name);
SILT_CHECKED silt_status silt_named_catalog_check_writable(const silt_named_catalog *catalog,
                                                           silt_error *err);

void silt_session_add_built_in_catalog(silt_session *session);
SILT_CHECKED silt_status silt_session_add_catalog(silt_session *session, const char *name,
                                                  const char *warehouse,
                                                  const silt_options *options, silt_error *err);

void silt_session_add_hosted_catalog(silt_session *session,
                                     const silt_catalog_definition *definition);
void silt_session_note_catalog(silt_session *session, const char *name); /* as used */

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

/* The options, with secrets filled in, of a catalog of the type 'mysql', but for 'type' and
 * 'default-database'. `out` stays empty for any other. */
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

/* Keeps a catalog that is dropped open for the jobs, and clears the rest. */
void silt_session_retire_catalog(silt_session *session, silt_named_catalog *catalog);

/* objects.c */

/* What hides any Paimon table of this name: a temporary object before a permanent one, or NULL. */
silt_object *silt_session_object(silt_session *session, silt_table_path path);
silt_object *silt_session_object_of(const silt_session *session, silt_table_path path,
                                    bool is_temporary);

/* Copies the definition, in place of one that is there. */
void silt_session_put_object(silt_session *session, silt_table_path path, bool is_temporary,
                             const silt_definition *definition);
void silt_session_drop_object(silt_session *session, silt_object *object);

const char *silt_object_kind(const silt_object *object); /* such as "temporary view" */
SILT_CHECKED silt_status silt_object_fail_exists(const silt_object *object, silt_error *err);

/* Adds the names in a database, and sorts the list. */
void silt_session_object_names(const silt_session *session, silt_table_path database,
                               bool only_views, silt_strings *out);

/* lookup.c */

/* The table with a connector that a path names, with `hints` (or NULL) over its options. Gives NULL
 * if the path names anything else, or is in a catalog of MySQL. */
SILT_CHECKED silt_status silt_session_open_endpoint(silt_session *session, silt_table_path path,
                                                    const silt_options *hints, silt_purpose purpose,
                                                    silt_endpoint **out, silt_error *err);

silt_definitions silt_session_definitions(silt_session *session);

/* The definition of any table or view, in the statement's arena. */
SILT_CHECKED silt_status silt_execution_definition(silt_execution *x, silt_table_path path,
                                                   silt_definition *out, silt_error *err);

/* secrets.c */

/* Adds the options to `out`, with each ${secret_values.NAME} filled in. */
SILT_CHECKED silt_status silt_session_fill_secrets(silt_session *session,
                                                   const silt_options *written, silt_options *out,
                                                   silt_error *err);

/* For an option that would be stored in a Paimon table's schema. */
SILT_CHECKED silt_status silt_option_check_storable(const char *key, const char *value,
                                                    silt_error *err);

SILT_CHECKED silt_status silt_execution_check_storable(silt_execution *x,
                                                       const silt_ast_options *options,
                                                       silt_error *err);

const char *silt_option_shown(const char *key, const char *value); /* stars for a password */

/* writers.c */

void silt_job_targets_clear(silt_job_targets *job);
void silt_session_note_target(silt_session *session, const char *location);

/* After a statement: its targets are those of its job, unless `job_id` is empty. */
void silt_session_settle_targets(silt_session *session, const char *job_id);

/* For these two, a path without a table stands for all of its database. */
SILT_CHECKED silt_status silt_session_check_unwritten(silt_session *session, silt_catalog *catalog,
                                                      silt_table_path path, silt_error *err);
/* Fails, and stops none, if one of them writes elsewhere too. */
SILT_CHECKED silt_status silt_session_stop_writers(silt_session *session, silt_catalog *catalog,
                                                   silt_table_path path, silt_error *err);

/* hosted.c */

/* Before a statement: takes the host's catalogs, if they have changed. */
void silt_session_borrow_catalogs(silt_session *session);

/* In place of starting its job, which has passed its checks. */
SILT_CHECKED silt_status silt_execution_submit(silt_execution *x, const char *name, bool is_sync,
                                               silt_error *err);

/* Connects to each source of a plan, and reads nothing. */
SILT_CHECKED silt_status silt_execution_check_sources(silt_execution *x, const silt_plan *plan,
                                                      silt_error *err);

/* statement_set.c */

silt_statement_fn silt_run_begin_set, silt_run_end_set, silt_run_explain;

/* Takes a statement between BEGIN STATEMENT SET and END, whose text stops at `end`. */
SILT_CHECKED silt_status silt_execution_collect(silt_execution *x, size_t end, silt_error *err);
void silt_session_discard_set(silt_session *session);

/* views.c */

silt_statement_fn silt_run_create_view, silt_run_alter_view;

/* alter_table.c, drop.c */

silt_statement_fn silt_run_alter_table, silt_run_rename_table, silt_run_drop_table,
    silt_run_drop_database, silt_run_drop_catalog, silt_run_alter_database;

/* partitions.c */

silt_statement_fn silt_run_truncate, silt_run_drop_partitions, silt_run_show_partitions;

/* One row of the columns that a PARTITION clause gives values for; NULL if there are none. */
SILT_CHECKED silt_status silt_execution_partition(silt_execution *x, const silt_table *table,
                                                  const silt_ast_items *clause, silt_batch **out,
                                                  silt_error *err);

/* create_table.c, declaration.c */

silt_statement_fn silt_run_create_table;

/* Runs another statement in the place of the current one. */
SILT_CHECKED silt_status silt_execution_run_as(silt_execution *x, const silt_statement *statement,
                                               silt_statement_fn *run, silt_error *err);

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

silt_statement_fn silt_run_update, silt_run_delete, silt_run_call, silt_run_show_procedures;

/* settings.c */

silt_statement_fn silt_run_set, silt_run_reset;

SILT_CHECKED silt_status silt_settings_read(const silt_options *options, silt_settings *out,
                                            silt_error *err);

bool silt_setting_matters(const char *key);

/* Adds the table options that SET has given for all tables, then those for this one. */
void silt_session_table_options(const silt_session *session, silt_table_path path,
                                silt_options *out);

/* show.c, show_create.c, describe.c */

silt_statement_fn silt_run_show_catalogs, silt_run_show_databases, silt_run_show_tables,
    silt_run_show_current, silt_run_show_views, silt_run_show_functions, silt_run_show_extensions,
    silt_run_show_create_table, silt_run_show_create_view, silt_run_show_create_catalog,
    silt_run_describe, silt_run_describe_catalog, silt_run_describe_database, silt_run_describe_job;

/* The statements that make these again, with stars for passwords if it `hides` them. */
void silt_print_catalog(const silt_named_catalog *catalog, bool hides, silt_buf *out);
SILT_CHECKED silt_status silt_print_object(silt_arena *arena, const silt_object *object, bool hides,
                                           silt_buf *out, silt_error *err);

/* Makes the result these rows, which it takes. */
void silt_execution_give(silt_execution *x, silt_batch *rows);

/* Makes the result one value of several lines, named `result`. */
void silt_execution_give_text(silt_execution *x, const char *text);

/* An empty batch of STRING columns, whose names end with NULL. */
SILT_FRESH silt_batch *silt_text_batch(const char *const *names);
