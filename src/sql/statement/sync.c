/* CREATE TABLE AS TABLE and CREATE DATABASE AS DATABASE. */
#include "base/log.h"
#include "source/mysql/supply.h"
#include "sql/statement/sync_job.h"

static const char *keep(silt_sync_job *sync, const char *text) {
    return text ? silt_arena_copy(&sync->arena, text, strlen(text)) : NULL;
}

static void read_hints(const silt_execution *x, silt_options *out) {
    SILT_EACH(hint, &x->statement->origin.hints) silt_options_set(out, hint->key, hint->value);
}

static silt_status aim(silt_execution *x, silt_table_path path, silt_sync_job *sync,
                       silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_catalog(x->session, path.catalog, &catalog, err));
    if (!catalog->paimon) {
        return silt_fail_cure(err, SILT_EINVALID, "USE CATALOG one",
                              "what follows MySQL must be in a Paimon catalog");
    }
    bool exists = false;
    SILT_TRY(path.table
                 ? silt_catalog_has_table(catalog->paimon, path.database, path.table, &exists, err)
                 : silt_catalog_has_database(catalog->paimon, path.database, &exists, err));
    if (exists && !x->statement->if_not_exists) {
        return silt_fail_cure(err, SILT_EEXISTS, "write IF NOT EXISTS to go on with it",
                              "the %s `%s` exists already", path.table ? "table" : "database",
                              path.table ? path.table : path.database);
    }
    SILT_AUTO_FREE char *location =
        silt_catalog_location(catalog->paimon, path.database, path.table);
    silt_session_note_target(x->session, location);
    silt_target *target = &sync->target;
    target->catalog = catalog->paimon;
    target->database = keep(sync, path.database);
    target->table = keep(sync, path.table);
    SILT_TRY(silt_execution_options(x, &target->options, err));
    silt_options_remove(&target->options, "connector");
    return SILT_OK;
}

/* Names in a catalog of MySQL are patterns. Where one may match several, shards are merged. */
static silt_status mirror(silt_execution *x, silt_table_path origin, silt_sync_job *sync,
                          silt_error *err) {
    SILT_LOCAL(silt_options) options = {0};
    SILT_LOCAL(silt_options) hints = {0};
    SILT_TRY(silt_session_mysql_catalog(x->session, origin.catalog, &options, err));
    if (!options.count) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED, "CREATE CATALOG NAME WITH ('type' = 'mysql', 'hostname' = ...)",
            "`%s` is no catalog of MySQL, and only those can be followed", origin.catalog);
    }
    read_hints(x, &hints);
    SILT_TRY(silt_session_fill_secrets(x->session, &hints, &options, err));
    silt_options_set(&options, "database-name", origin.database);
    if (origin.table) silt_options_set(&options, "table-name", origin.table);
    sync->target.mirrors = true;
    sync->target.merges =
        !silt_mysql_is_one_name(origin.database) ||
        (x->statement->kind == SILT_SQL_SYNC_TABLE && !silt_mysql_is_one_name(origin.table));
    SILT_TRY(silt_mysql_lease_take(&options, NULL, &sync->mysql, err));
    if (sync->mysql.config.startup.mode < SILT_START_LATEST) return SILT_OK;
    return silt_fail_cure(err, SILT_EUNSUPPORTED,
                          "leave that out, or declare a table with 'connector' = 'mysql-cdc'",
                          "a copy from a catalog of MySQL starts with all rows, so it cannot have "
                          "this 'scan.startup.mode'");
}

static silt_status add_metadata(silt_target *target, silt_error *err) {
    const silt_declaration *declared = &target->declared;
    SILT_TRY(silt_declaration_check(declared, err));
    for (size_t i = 0; i < declared->row->field_count; i++) {
        const silt_field *field = &declared->row->fields[i];
        silt_metadata_kind kind = silt_declared_metadata(declared, i);
        if (kind == SILT_NO_METADATA) continue;
        if (kind == SILT_CHANGE_KIND) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED, "leave it out, or use AS SELECT",
                                  "a table that follows MySQL cannot have the metadata 'row_kind'");
        }
        if (!silt_stream_type_grows_to(silt_metadata_type(kind), field->type)) {
            return silt_fail(err, SILT_EINVALID, "the metadata column `%s` must be %s here",
                             field->name, silt_type_name(silt_metadata_type(kind)));
        }
        SILT_PUSH(&target->metadata, (silt_metadata_column){silt_strdup(field->name), kind});
    }
    return SILT_OK;
}

static silt_status declare(silt_execution *x, silt_table_path origin, silt_sync_job *sync,
                           silt_error *err) {
    const silt_endpoint *endpoint = sync->endpoint;
    silt_target *target = &sync->target;
    const silt_definition *definition = &silt_session_object(x->session, origin)->definition;
    SILT_EACH(column, &definition->columns) {
        if (!column->formula.text) continue;
        silt_log(SILT_LOG_WARN, "the computed column `%s` is left out of `%s`; AS SELECT stores it",
                 column->name.text, target->table);
    }
    target->declared = silt_endpoint_declaration(endpoint);
    target->merges = true;
    if (!target->comment) target->comment = keep(sync, definition->comment);
    if (!target->primary_keys.count)
        silt_strings_add_all(&target->primary_keys, &endpoint->primary_key);
    if (!target->partition_keys.count)
        silt_strings_add_all(&target->partition_keys, &endpoint->partition_keys);
    target->declared.key = &target->primary_keys;
    SILT_TRY(add_metadata(target, err));
    return silt_mysql_lease_take(&endpoint->options, &target->declared, &sync->mysql, err);
}

silt_status silt_run_sync_table(silt_execution *x, silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_table_path path = silt_environment_path(&x->environment, &statement->name);
    silt_table_path origin = silt_environment_path(&x->environment, &statement->origin.name);
    SILT_AUTO(silt_sync_job) sync = SILT_NEW(silt_sync_job);
    SILT_LOCAL(silt_options) hints = {0};
    SILT_TRY(aim(x, path, sync, err));
    sync->target.comment = keep(sync, statement->comment);
    silt_names_to_strings(&statement->primary_key, &sync->target.primary_keys);
    silt_names_to_strings(&statement->partition_keys, &sync->target.partition_keys);
    read_hints(x, &hints);
    SILT_TRY(silt_session_open_endpoint(x->session, origin, &hints, SILT_FOR_READING,
                                        &sync->endpoint, err));
    if (!sync->endpoint && statement->primary_key.count) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "leave out PRIMARY KEY",
                              "a copy from a catalog of MySQL has MySQL's primary key");
    }
    SILT_TRY((sync->endpoint ? declare : mirror)(x, origin, sync, err));
    SILT_AUTO_FREE char *name =
        silt_sprintf("create-table_%s.%s.%s", path.catalog, path.database, path.table);
    return silt_sync_job_start(x, SILT_TAKE(sync), name, err);
}

silt_status silt_run_sync_database(silt_execution *x, silt_error *err) {
    const silt_ast_origin *from = &x->statement->origin;
    silt_table_path path = silt_execution_database(x);
    silt_table_path origin = {from->name.count > 1 ? from->name.items[0].text : x->session->catalog,
                              from->name.items[from->name.count - 1].text, from->included};
    SILT_AUTO(silt_sync_job) sync = SILT_NEW(silt_sync_job);
    SILT_TRY(aim(x, path, sync, err));
    SILT_TRY(mirror(x, origin, sync, err));
    silt_mysql_config *config = &sync->mysql.config;
    config->excluded_tables = silt_strdup(from->excluded);
    config->skips_shadow_tables = !config->tables;
    if (x->statement->comment)
        silt_log(SILT_LOG_WARN, "a filesystem catalog keeps no comment for a database");
    SILT_AUTO_FREE char *name = silt_sprintf("create-database_%s.%s", path.catalog, path.database);
    return silt_sync_job_start(x, SILT_TAKE(sync), name, err);
}
