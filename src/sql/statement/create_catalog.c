/* Adding catalogs and databases to the session. */
#include "base/log.h"
#include "sql/statement/jobs.h"

static const char example[] = "write WITH ('type' = 'paimon', 'warehouse' = 'PATH')";

void silt_memory_database_clear(silt_memory_database *database) {
    free(database->name);
    free(database->comment);
    silt_options_clear(&database->options);
}

void silt_named_catalog_clear(silt_named_catalog *catalog) {
    free(catalog->name);
    free(catalog->default_database);
    free(catalog->comment);
    free(catalog->flaw);
    silt_catalog_free(catalog->paimon);
    silt_options_clear(&catalog->options);
    SILT_EACH(database, &catalog->databases) silt_memory_database_clear(database);
    SILT_VEC_CLEAR(&catalog->databases);
}

static void release_catalog(void *catalog) {
    silt_catalog_free(catalog);
}

void silt_session_retire_catalog(silt_session *session, silt_named_catalog *catalog) {
    SILT_PUSH(&session->leases, (silt_lease){release_catalog, SILT_TAKE(catalog->paimon)});
    silt_named_catalog_clear(catalog);
}

/* Takes the catalog's parts. */
static void add(silt_session *session, const char *name, const char *database,
                silt_named_catalog *catalog) {
    catalog->name = silt_strdup(name);
    catalog->default_database = silt_strdup(database);
    if (silt_named_catalog_is_in_memory(catalog)) {
        SILT_PUSH(&catalog->databases, (silt_memory_database){.name = silt_strdup(database)});
    }
    SILT_PUSH(&session->catalogs, *catalog);
    *catalog = (silt_named_catalog){0};
}

void silt_session_add_built_in_catalog(silt_session *session) {
    silt_named_catalog catalog = {0};
    silt_options_set(&catalog.options, "type", "generic_in_memory");
    add(session, SILT_BUILT_IN_CATALOG, SILT_BUILT_IN_DATABASE, &catalog);
}

silt_status silt_session_add_catalog(silt_session *session, const char *name, const char *warehouse,
                                     const silt_options *options, silt_error *err) {
    silt_named_catalog catalog = {0};
    SILT_TRY(silt_catalog_open(warehouse, options, &catalog.paimon, err));
    silt_options_set(&catalog.options, "type", "paimon");
    silt_options_set(&catalog.options, "warehouse", warehouse);
    if (options) silt_options_set_all(&catalog.options, options);
    add(session, name, SILT_DEFAULT_DATABASE, &catalog);
    return SILT_OK;
}

/* Asks nothing of its store. */
static silt_status open_paimon(silt_session *session, silt_named_catalog *catalog,
                               silt_error *err) {
    SILT_EACH(option, &catalog->options) {
        if (!silt_starts_with(option->key, "table-default.")) continue;
        SILT_TRY(silt_option_check_storable(option->key, option->value, err));
    }
    SILT_LOCAL(silt_options) options = {0};
    SILT_TRY(silt_session_fill_secrets(session, &catalog->options, &options, err));
    SILT_AUTO_FREE char *warehouse = silt_strdup(silt_options_get(&options, "warehouse"));
    if (!warehouse) {
        return silt_fail_cure(err, SILT_EINVALID, example,
                              "the catalog needs the option 'warehouse'");
    }
    silt_options_remove(&options, "type");
    silt_options_remove(&options, "warehouse");
    silt_options_remove(&options, "default-database");
    SILT_TRY(silt_catalog_open(warehouse, &options, &catalog->paimon, err));
    if (silt_session_is_dry(session)) silt_catalog_shield(catalog->paimon);
    return SILT_OK;
}

static silt_status make_default_database(const silt_named_catalog *catalog, const char *database,
                                         silt_error *err) {
    bool exists = false;
    SILT_TRY(silt_catalog_has_database(catalog->paimon, database, &exists, err));
    if (exists) return SILT_OK;
    silt_status status = silt_catalog_create_database(catalog->paimon, database, true, err);
    if (status != SILT_EIO || !silt_catalog_store(catalog->paimon)->is_remote) return status;
    silt_log(SILT_LOG_WARN, "%s", err->message); /* the user may have the right only to read */
    return SILT_OK;
}

static silt_status open_catalog(silt_session *session, silt_named_catalog *catalog,
                                silt_error *err) {
    const char *type = silt_options_get(&catalog->options, "type");
    if (!type) {
        return silt_fail_cure(err, SILT_EINVALID, example, "the catalog needs the option 'type'");
    }
    if (silt_slice_is_word(silt_slice_of(type), "paimon")) {
        return open_paimon(session, catalog, err);
    }
    catalog->is_mysql = silt_slice_is_word(silt_slice_of(type), "mysql");
    if (catalog->is_mysql) {
        if (silt_options_get(&catalog->options, "hostname")) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "the catalog needs the option 'hostname'");
    }
    if (!silt_slice_is_word(silt_slice_of(type), "generic_in_memory")) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, example,
                              "a catalog of type '%s' is not supported", type);
    }
    SILT_EACH(option, &catalog->options) {
        if (!strcmp(option->key, "type") || !strcmp(option->key, "default-database")) continue;
        silt_log(SILT_LOG_WARN, "the catalog option '%s' has no effect in Silt", option->key);
    }
    return SILT_OK;
}

static const char *default_database_of(const silt_named_catalog *catalog) {
    const char *database = silt_options_get(&catalog->options, "default-database");
    return database ? database : SILT_DEFAULT_DATABASE;
}

void silt_session_add_hosted_catalog(silt_session *session,
                                     const silt_catalog_definition *definition) {
    SILT_EACH(own, &session->catalogs) {
        if (strcmp(own->name, definition->name) == 0) return;
    }
    silt_named_catalog catalog = {.comment = silt_strdup(definition->comment), .is_hosted = true};
    silt_options_set_all(&catalog.options, &definition->options);
    silt_error flaw;
    if (open_catalog(session, &catalog, &flaw) != SILT_OK) {
        silt_error_wrap(&flaw, "the catalog `%s`", definition->name);
        *(catalog.flaw = SILT_NEW(silt_error)) = flaw;
    }
    add(session, definition->name, default_database_of(&catalog), &catalog);
}

/* A host's catalog lasts, so a script that creates it has to work a second time. */
static silt_status check_same(silt_session *session, const silt_named_catalog *old,
                              const silt_options *written, silt_error *err) {
    SILT_LOCAL(silt_options) ours = {0};
    SILT_LOCAL(silt_options) theirs = {0};
    if (!old->is_hosted)
        return silt_fail(err, SILT_EEXISTS, "the catalog `%s` exists already", old->name);
    SILT_TRY(silt_session_fill_secrets(session, written, &ours, err));
    SILT_TRY(silt_session_fill_secrets(session, &old->options, &theirs, err));
    bool is_same = ours.count == theirs.count;
    SILT_EACH(option, &ours)
        is_same &= silt_same_text(silt_options_get(&theirs, option->key), option->value);
    if (is_same) return SILT_OK;
    return silt_fail_cure(err, SILT_EEXISTS, "choose another name, or DROP CATALOG that one",
                          "the catalog `%s` exists already, with other options", old->name);
}

/* A job's own catalog hides one of the host's, which may have come later and lead elsewhere. */
static void make_way(silt_session *session, const char *name) {
    const silt_host *host = session->host;
    if (!host || (host->keep_catalog && host->hosting != SILT_FOR_A_JOB)) return;
    SILT_EACH(catalog, &session->catalogs) {
        if (!catalog->is_hosted || strcmp(catalog->name, name) != 0) continue;
        silt_session_retire_catalog(session, catalog);
        *catalog = session->catalogs.items[--session->catalogs.count];
        return;
    }
}

silt_status silt_run_create_catalog(silt_execution *x, silt_error *err) {
    silt_session *session = x->session;
    const char *name = x->statement->name.items[0].text;
    const silt_named_catalog *existing = NULL;
    make_way(session, name);
    (void)!silt_session_find_catalog(session, name, &existing, err);
    if (existing && x->statement->if_not_exists) return SILT_OK;
    SILT_LOCAL(silt_named_catalog) catalog = {.comment = silt_strdup(x->statement->comment)};
    SILT_TRY(silt_execution_options(x, &catalog.options, err));
    if (existing) return check_same(session, existing, &catalog.options, err);
    const char *database = default_database_of(&catalog);
    SILT_TRY(open_catalog(session, &catalog, err));
    if (catalog.paimon) SILT_TRY(make_default_database(&catalog, database, err));
    if (silt_session_submits(session) && session->host->keep_catalog &&
        !silt_named_catalog_is_in_memory(&catalog)) {
        silt_catalog_definition kept = {(char *)name, catalog.comment, catalog.options};
        return session->host->keep_catalog(session->host, &kept, err);
    }
    add(session, name, database, &catalog);
    return SILT_OK;
}

silt_status silt_session_mysql_catalog(silt_session *session, const char *name, silt_options *out,
                                       silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_catalog(session, name, &catalog, err));
    if (!catalog->is_mysql) return SILT_OK;
    SILT_TRY(silt_session_fill_secrets(session, &catalog->options, out, err));
    silt_options_remove(out, "type");
    silt_options_remove(out, "default-database");
    return SILT_OK;
}

silt_memory_database *silt_named_catalog_database(const silt_named_catalog *catalog,
                                                  const char *name) {
    SILT_EACH(database, &catalog->databases) {
        if (strcmp(database->name, name) == 0) return database;
    }
    return NULL;
}

silt_status silt_named_catalog_check_writable(const silt_named_catalog *catalog, silt_error *err) {
    if (!catalog->is_mysql) return SILT_OK;
    return silt_fail(err, SILT_EUNSUPPORTED, "`%s` is a catalog of MySQL, which Silt only reads",
                     catalog->name);
}

silt_status silt_run_create_database(silt_execution *x, silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_catalog(x->session, path.catalog, &catalog, err));
    SILT_TRY(silt_named_catalog_check_writable(catalog, err));
    if (catalog->paimon) {
        if (statement->comment || statement->options.count) {
            silt_log(SILT_LOG_WARN,
                     "a filesystem catalog keeps no comment or options for a database");
        }
        return silt_catalog_create_database(catalog->paimon, path.database,
                                            statement->if_not_exists, err);
    }
    if (silt_named_catalog_database(catalog, path.database)) {
        if (statement->if_not_exists) return SILT_OK;
        return silt_fail(err, SILT_EEXISTS, "the database `%s` exists already", path.database);
    }
    SILT_LOCAL(silt_memory_database) database = {.name = silt_strdup(path.database),
                                                 .comment = silt_strdup(statement->comment)};
    SILT_TRY(silt_execution_options(x, &database.options, err));
    SILT_PUSH(&silt_session_own_catalog(x->session, catalog)->databases, database);
    database = (silt_memory_database){0};
    return SILT_OK;
}

silt_status silt_run_alter_database(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    silt_memory_database *database = silt_named_catalog_database(catalog, path.database);
    if (!database) {
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "ALTER DATABASE is not supported in `%s`, which keeps no options for one",
                         catalog->name);
    }
    SILT_LOCAL(silt_options) options = {0};
    SILT_TRY(silt_execution_options(x, &options, err));
    silt_options_set_all(&database->options, &options);
    return SILT_OK;
}

silt_status silt_run_copy_database(silt_execution *x, silt_error *err) {
    SILT_TRY(silt_execution_check_storable(x, &x->statement->options, err));
    return silt_run_sync_database(x, err);
}
