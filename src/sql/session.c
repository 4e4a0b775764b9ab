#include "base/log.h"
#include "sql/statement/jobs.h"
#include "store/retry.h"

silt_status silt_session_open(const char *warehouse, const silt_options *options,
                              silt_session **out, silt_error *err) {
    SILT_AUTO(silt_session) session = SILT_NEW(silt_session);
    pthread_mutex_init(&session->interrupter.lock, NULL);
    session->jobs = silt_background_new();
    session->definitions = silt_session_definitions(session);
    silt_session_add_built_in_catalog(session);
    if (warehouse) SILT_TRY(silt_session_add_catalog(session, "paimon", warehouse, options, err));
    const silt_named_catalog *current = &session->catalogs.items[session->catalogs.count - 1];
    session->catalog = silt_strdup(current->name);
    session->database = silt_strdup(current->default_database);
    silt_options_set(&session->initial, "execution.runtime-mode",
                     warehouse ? "batch" : "streaming");
    silt_options_set_all(&session->options, &session->initial);
    SILT_TRY(silt_settings_read(&session->options, &session->settings, err));
    *out = SILT_TAKE(session);
    return SILT_OK;
}

silt_session *silt_session_new_hosted(silt_host *host) {
    silt_session *session = NULL;
    silt_error err;
    silt_status status = silt_session_open(NULL, NULL, &session, &err);
    SILT_ASSERT(status == SILT_OK);
    session->host = host;
    return session;
}

void silt_session_free(silt_session *session) {
    if (!session) return;
    silt_background_free(session->jobs);
    SILT_EACH(job, &session->writers) silt_job_targets_clear(job);
    SILT_VEC_CLEAR(&session->writers);
    if (session->is_in_set) {
        silt_log(SILT_LOG_WARN, "BEGIN STATEMENT SET had no END, so its statements did not run");
    }
    silt_session_discard_set(session);
    while (session->objects.count) silt_session_drop_object(session, session->objects.items[0]);
    SILT_VEC_CLEAR(&session->objects);
    SILT_EACH(lease, &session->leases) lease->release(lease->context);
    SILT_VEC_CLEAR(&session->leases);
    silt_strings_clear(&session->secrets);
    silt_strings_clear(&session->warned);
    silt_strings_clear(&session->used_catalogs);
    SILT_EACH(catalog, &session->catalogs) silt_named_catalog_clear(catalog);
    SILT_VEC_CLEAR(&session->catalogs);
    free(session->catalog);
    free(session->database);
    silt_options_clear(&session->initial);
    silt_options_clear(&session->options);
    silt_duck_database_free(session->spare_database);
    pthread_mutex_destroy(&session->interrupter.lock);
    free(session);
}

silt_background *silt_session_jobs(silt_session *session) {
    return session->jobs;
}

void silt_session_set_printer(silt_session *session, silt_printer printer) {
    session->printer = printer;
}

void silt_session_cancel(silt_session *session) {
    silt_interrupt(&session->interrupter);
}

void silt_result_clear(silt_result *result) {
    silt_iter_free(result->rows);
    *result = (silt_result){0};
}

static silt_status run_exit(silt_execution *x, silt_error *err) {
    (void)err;
    x->result->kind = SILT_RESULT_EXIT;
    return SILT_OK;
}

static silt_statement_fn *const runners[] = {
    [SILT_SQL_QUERY] = silt_run_select,
    [SILT_SQL_INSERT] = silt_run_insert,
    [SILT_SQL_UPDATE] = silt_run_update,
    [SILT_SQL_DELETE] = silt_run_delete,
    [SILT_SQL_CALL] = silt_run_call,
    [SILT_SQL_CREATE_CATALOG] = silt_run_create_catalog,
    [SILT_SQL_CREATE_DATABASE] = silt_run_create_database,
    [SILT_SQL_CREATE_TABLE] = silt_run_create_table,
    [SILT_SQL_DROP_CATALOG] = silt_run_drop_catalog,
    [SILT_SQL_DROP_DATABASE] = silt_run_drop_database,
    [SILT_SQL_DROP_TABLE] = silt_run_drop_table,
    [SILT_SQL_TRUNCATE] = silt_run_truncate,
    [SILT_SQL_ADD_COLUMNS] = silt_run_alter_table,
    [SILT_SQL_MODIFY_COLUMNS] = silt_run_alter_table,
    [SILT_SQL_DROP_COLUMNS] = silt_run_alter_table,
    [SILT_SQL_RENAME_COLUMN] = silt_run_alter_table,
    [SILT_SQL_SET_OPTIONS] = silt_run_alter_table,
    [SILT_SQL_RESET_OPTIONS] = silt_run_alter_table,
    [SILT_SQL_RENAME_TABLE] = silt_run_rename_table,
    [SILT_SQL_DROP_PARTITIONS] = silt_run_drop_partitions,
    [SILT_SQL_SHOW_PARTITIONS] = silt_run_show_partitions,
    [SILT_SQL_USE_CATALOG] = silt_run_use_catalog,
    [SILT_SQL_USE_DATABASE] = silt_run_use_database,
    [SILT_SQL_SHOW_CATALOGS] = silt_run_show_catalogs,
    [SILT_SQL_SHOW_DATABASES] = silt_run_show_databases,
    [SILT_SQL_SHOW_TABLES] = silt_run_show_tables,
    [SILT_SQL_SHOW_CURRENT_CATALOG] = silt_run_show_current,
    [SILT_SQL_SHOW_CURRENT_DATABASE] = silt_run_show_current,
    [SILT_SQL_SHOW_CREATE_TABLE] = silt_run_show_create_table,
    [SILT_SQL_DESCRIBE] = silt_run_describe,
    [SILT_SQL_SET] = silt_run_set,
    [SILT_SQL_RESET] = silt_run_reset,
    [SILT_SQL_EXIT] = run_exit,
    [SILT_SQL_SHOW_JOBS] = silt_run_show_jobs,
    [SILT_SQL_DESCRIBE_JOB] = silt_run_describe_job,
    [SILT_SQL_STOP_JOB] = silt_run_stop_job,
    [SILT_SQL_STATEMENT_SET] = silt_run_statement_set,
    [SILT_SQL_SYNC_TABLE] = silt_run_sync_table,
    [SILT_SQL_SYNC_DATABASE] = silt_run_copy_database,
    [SILT_SQL_BEGIN_SET] = silt_run_begin_set,
    [SILT_SQL_END_SET] = silt_run_end_set,
    [SILT_SQL_EXPLAIN] = silt_run_explain,
    [SILT_SQL_CREATE_VIEW] = silt_run_create_view,
    [SILT_SQL_ALTER_VIEW] = silt_run_alter_view,
    [SILT_SQL_DROP_VIEW] = silt_run_drop_table,
    [SILT_SQL_ALTER_DATABASE] = silt_run_alter_database,
    [SILT_SQL_SHOW_VIEWS] = silt_run_show_views,
    [SILT_SQL_SHOW_CREATE_VIEW] = silt_run_show_create_view,
    [SILT_SQL_SHOW_CREATE_CATALOG] = silt_run_show_create_catalog,
    [SILT_SQL_DESCRIBE_CATALOG] = silt_run_describe_catalog,
    [SILT_SQL_DESCRIBE_DATABASE] = silt_run_describe_database,
    [SILT_SQL_SHOW_FUNCTIONS] = silt_run_show_functions,
    [SILT_SQL_SHOW_USER_FUNCTIONS] = silt_run_show_extensions,
    [SILT_SQL_SHOW_PROCEDURES] = silt_run_show_procedures,
    [SILT_SQL_SHOW_MODULES] = silt_run_show_extensions,
    [SILT_SQL_SHOW_JARS] = silt_run_show_extensions,
};

static silt_environment environment_of(silt_session *session, silt_slice script) {
    return (silt_environment){.script = script,
                              .catalog = session->catalog,
                              .database = session->database,
                              .zone = session->settings.zone,
                              .open_table = silt_session_open_hinted,
                              .context = session,
                              .definitions = &session->definitions};
}

silt_status silt_session_open_named(silt_session *session, const char *name, silt_table **out,
                                    silt_error *err) {
    SILT_LOCAL(silt_arena) arena = {0};
    silt_names parts = {0};
    SILT_TRY_CTX(silt_sql_parse_name(silt_slice_of(name), &arena, &parts, err), err,
                 "the table's name");
    silt_environment environment = environment_of(session, silt_slice_of(name));
    return silt_session_open_hinted(session, silt_environment_path(&environment, &parts),
                                    &(silt_options){0}, out, err);
}

silt_status silt_session_add_view(silt_session *session, const char *name, const silt_type *row,
                                  const silt_strings *key, const silt_connector *connector,
                                  void *context, void (*release)(void *context), silt_error *err) {
    silt_table_path path = {session->catalog, session->database, name};
    if (!*name) return silt_fail(err, SILT_EINVALID, "a view needs a name");
    if (silt_session_object_of(session, path, true)) {
        return silt_fail(err, SILT_EEXISTS, "a temporary table or view `%s` exists already", name);
    }
    if (!row->field_count) return silt_fail(err, SILT_EINVALID, "a view needs a column");
    SILT_LOCAL(silt_arena) arena = {0};
    silt_definition view = {.connector = connector, .context = context};
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (silt_definition_column(&view, field->name)) {
            return silt_fail(err, SILT_EINVALID, "the column `%s` is declared twice", field->name);
        }
        SILT_ARENA_PUSH(&arena, &view.columns,
                        (silt_ast_column){.name.text = field->name, .type = field->type});
    }
    for (size_t i = 0; key && i < key->count; i++) {
        size_t index = 0;
        SILT_TRY(silt_schema_find_column(row, key->items[i], &index, err));
        SILT_ARENA_PUSH(&arena, &view.primary_key, (silt_name){.text = key->items[i]});
    }
    silt_session_put_object(session, path, true, &view);
    if (release) SILT_PUSH(&session->leases, (silt_lease){release, context});
    return SILT_OK;
}

silt_status silt_session_execute(silt_session *session, silt_script *script, silt_result *out,
                                 silt_error *err) {
    *out = (silt_result){SILT_RESULT_END};
    atomic_store(&session->interrupter.requested, false);
    SILT_WAIT_UNLESS(&session->interrupter.requested);
    SILT_LOCAL(silt_arena) arena = {0};
    silt_statement *statement = NULL;
    SILT_TRY(silt_sql_parse(script, &arena, &statement, err));
    if (!statement) return SILT_OK;
    silt_session_borrow_catalogs(session);
    silt_strings_clear(&session->used_catalogs);
    session->uses_before = session->uses;
    if (session->host && session->host->hosting == SILT_FOR_A_JOB) {
        /* What it creates or replaces was made when it was submitted. */
        statement->if_not_exists = true;
        statement->replaces = statement->must_exist = false;
    }
    *out = (silt_result){.kind = SILT_RESULT_DONE,
                         .at = statement->at,
                         .zone = session->settings.zone,
                         .max_column_width = session->settings.max_column_width};
    silt_execution x = {
        .session = session,
        .statement = statement,
        .text = {script->text.data + statement->at, script->offset - statement->at},
        .arena = &arena,
        .environment = environment_of(session, script->text),
        .result = out,
        .at = statement->name.count ? statement->name.items[0].at : statement->at,
    };
    bool collects = session->is_in_set && statement->kind != SILT_SQL_END_SET &&
                    statement->kind != SILT_SQL_EXIT;
    silt_status status = collects ? silt_execution_collect(&x, script->offset, err)
                                  : runners[statement->kind](&x, err);
    silt_session_settle_targets(session, out->job_id);
    if (status != SILT_OK) silt_session_hide_secrets(session, err);
    if (status != SILT_OK && x.at != SILT_LOCATED) silt_error_locate(err, script->text, x.at);
    return status;
}
