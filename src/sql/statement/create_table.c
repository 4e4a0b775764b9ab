/* CREATE TABLE: in memory or in a Paimon catalog, empty or filled by a query. */
#include "base/log.h"
#include "sql/statement/definitions.h"
#include "sql/statement/jobs.h"
#include "table/meta/snapshot.h"

/* Takes back a table that could not be filled, unless something has been committed to it. */
static silt_status drop_if_unused(silt_catalog *catalog, silt_table_path path, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    int64_t latest = 0;
    SILT_TRY(silt_catalog_open_table(catalog, path.database, path.table, NULL, &table, err));
    SILT_TRY(silt_snapshot_latest_id(silt_table_layout(table), &latest, err));
    return latest ? SILT_OK : silt_catalog_drop_table(catalog, path.database, path.table, err);
}

static silt_status fill(silt_execution *x, silt_names queried, bool is_new, silt_error *err) {
    const silt_statement *create = x->statement;
    silt_statement insert = {.kind = SILT_SQL_INSERT,
                             .at = create->at,
                             .name = create->name,
                             .query = create->query,
                             .if_not_exists = !is_new,
                             .insert_columns = queried};
    return silt_execution_run_as(x, &insert, silt_run_insert, err);
}

/* IF NOT EXISTS has found the table. A script that is run again resumes its named job. */
static silt_status pass_over(silt_execution *x, const char *table, silt_names queried,
                             silt_error *err) {
    if (!x->statement->query || !x->session->settings.streaming) return SILT_OK;
    silt_job_settings settings;
    SILT_TRY(silt_job_settings_read(&x->session->options, &settings, err));
    const silt_host *host = x->session->host; /* which names the jobs of a script that it deploys */
    if (settings.name || (host && host->hosting != SILT_FOR_A_USER))
        return fill(x, queried, false, err);
    silt_log(SILT_LOG_WARN,
             "`%s` exists, so no job starts; with a 'pipeline.name' its job would resume", table);
    return SILT_OK;
}

static silt_status create_in_memory(silt_execution *x, silt_table_path path,
                                    const silt_definition *table, silt_names queried,
                                    silt_error *err) {
    const silt_statement *statement = x->statement;
    const silt_object *former = silt_session_object_of(x->session, path, statement->is_temporary);
    if (former)
        return statement->if_not_exists ? pass_over(x, path.table, queried, err)
                                        : silt_object_fail_exists(former, err);
    const char *name = silt_definition_foreign_connector(table);
    const silt_connector *connector = NULL;
    if (name && !statement->query && silt_connector_find(name, &connector, err) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "`%s` can be neither read nor written: %s", path.table,
                 err->message);
    }
    silt_session_put_object(x->session, path, statement->is_temporary, table);
    silt_status status = statement->query ? fill(x, queried, true, err) : SILT_OK;
    if (status != SILT_OK) {
        silt_session_drop_object(x->session,
                                 silt_session_object_of(x->session, path, statement->is_temporary));
    }
    return status;
}

silt_status silt_execution_check_paimon(silt_execution *x, const silt_definition *table,
                                        silt_error *err) {
    const char *connector = silt_definition_foreign_connector(table);
    if (connector) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED,
            x->statement->model.table.count
                ? "write CREATE TEMPORARY TABLE, or add (EXCLUDING OPTIONS) for a Paimon table"
                : "write CREATE TEMPORARY TABLE",
            "a Paimon catalog holds only Paimon tables, so one with the connector '%s' must be "
            "TEMPORARY",
            connector);
    }
    SILT_EACH(column, &table->columns) {
        if (!column->metadata) continue;
        if (column->name.at) x->at = column->name.at;
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED,
            column->name.at ? "declare it without METADATA" : "add (EXCLUDING METADATA)",
            "a Paimon table has no METADATA for the column `%s`", column->name.text);
    }
    return silt_execution_check_storable(x, &table->options, err);
}

static silt_status create_in_paimon(silt_execution *x, const silt_named_catalog *catalog,
                                    silt_table_path path, const silt_definition *table,
                                    silt_names queried, silt_error *err) {
    SILT_TRY(silt_execution_check_paimon(x, table, err));
    SILT_LOCAL(silt_schema) schema = {0};
    silt_definition_to_schema(table, &schema);
    if (strcmp(path.database, catalog->default_database) == 0) {
        SILT_TRY(silt_catalog_create_database(catalog->paimon, path.database, true, err));
    }
    silt_status status =
        silt_catalog_create_table(catalog->paimon, path.database, path.table, &schema, false, err);
    if (status == SILT_EEXISTS && x->statement->if_not_exists)
        return pass_over(x, path.table, queried, err);
    if (status != SILT_OK || !x->statement->query) return status;
    status = fill(x, queried, true, err);
    silt_error cause;
    if (status != SILT_OK && drop_if_unused(catalog->paimon, path, &cause) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "the empty table `%s` remains: %s", path.table, cause.message);
    }
    return status;
}

static bool copies_mysql(const silt_execution *x) {
    if (!x->statement->origin.name.count) return false;
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->origin.name);
    const silt_object *object = silt_session_object(x->session, path);
    silt_error ignored;
    if (object) {
        const char *name = silt_definition_foreign_connector(&object->definition);
        const silt_connector *connector = NULL;
        return name && silt_connector_find(name, &connector, &ignored) == SILT_OK &&
               connector == &silt_mysql_connector;
    }
    const silt_named_catalog *catalog = NULL;
    return silt_session_find_catalog(x->session, path.catalog, &catalog, &ignored) == SILT_OK &&
           catalog->is_mysql;
}

static silt_status sync_table(silt_execution *x, silt_error *err) {
    silt_statement sync = *x->statement;
    if (sync.columns.count || sync.watermark.column.text || sync.replaces) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use AS SELECT",
                              "a table that follows MySQL's columns cannot %s",
                              sync.replaces ? "be replaced" : "declare its own or a watermark");
    }
    SILT_TRY(silt_execution_check_paimon(x, &(silt_definition){.options = sync.options}, err));
    sync.kind = SILT_SQL_SYNC_TABLE;
    return silt_execution_run_as(x, &sync, silt_run_sync_table, err);
}

silt_status silt_run_create_table(silt_execution *x, silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_table_path path = silt_environment_path(&x->environment, &statement->name);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    if (!statement->is_temporary) SILT_TRY(silt_named_catalog_check_writable(catalog, err));
    if (statement->query && !statement->is_temporary &&
        silt_session_object_of(x->session, path, true)) {
        return silt_fail_cure(err, SILT_EEXISTS, "drop that first, or choose another name",
                              "a temporary table or view hides the name `%s`", path.table);
    }
    bool is_stored = catalog->paimon && !statement->is_temporary;
    if (copies_mysql(x) && (is_stored || !statement->options.count)) {
        if (is_stored) return sync_table(x, err);
        return silt_fail_cure(err, SILT_EINVALID, "USE CATALOG one, and leave out TEMPORARY",
                              "a table that follows MySQL must be in a Paimon catalog");
    }
    if (statement->replaces) return silt_execution_replace_table(x, path, err);
    silt_definition table = {0};
    silt_names queried = {0};
    SILT_TRY(silt_execution_declaration(x, &table, &queried, err));
    return is_stored ? create_in_paimon(x, catalog, path, &table, queried, err)
                     : create_in_memory(x, path, &table, queried, err);
}
