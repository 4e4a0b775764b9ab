/* Finding things in the session's catalogs, and choosing the current one. */
#include "base/log.h"
#include "sql/statement/definitions.h"
#include "table/layout.h"

static silt_status missing(silt_suggestion near, const char *otherwise, silt_error *err) {
    if (near.best) {
        silt_error_cure(err, "did you mean `%s`?", near.best);
    } else {
        silt_error_cure(err, "%s", otherwise);
    }
    return SILT_ENOTFOUND;
}

static silt_suggestion nearest(const char *typed, const silt_strings *names) {
    silt_suggestion near = {.typed = typed};
    SILT_EACH(name, names) silt_suggestion_offer(&near, *name);
    return near;
}

void silt_session_note_catalog(silt_session *session, const char *name) {
    if (silt_strings_find(&session->used_catalogs, name) < 0)
        silt_strings_add(&session->used_catalogs, name);
}

silt_status silt_session_find_catalog(silt_session *session, const char *name,
                                      const silt_named_catalog **out, silt_error *err) {
    silt_suggestion near = {.typed = name};
    SILT_EACH(catalog, &session->catalogs) {
        *out = catalog;
        if (strcmp(catalog->name, name) == 0) {
            silt_session_note_catalog(session, name);
            return catalog->flaw ? silt_error_copy(err, catalog->flaw) : SILT_OK;
        }
        silt_suggestion_offer(&near, catalog->name);
    }
    *out = NULL;
    silt_error_format(err, SILT_ENOTFOUND, "there is no catalog `%s`", name);
    if (session->host) return missing(near, "SHOW CATALOGS lists those that exist", err);
    return missing(near, "a catalog lasts for one session: CREATE CATALOG it first", err);
}

silt_status silt_named_catalog_databases(const silt_named_catalog *catalog, silt_strings *out,
                                         silt_error *err) {
    if (catalog->paimon) SILT_TRY(silt_catalog_list_databases(catalog->paimon, out, err));
    SILT_EACH(database, &catalog->databases) silt_strings_add(out, database->name);
    if (silt_strings_find(out, catalog->default_database) < 0) {
        silt_strings_add(out, catalog->default_database);
    }
    silt_strings_sort(out);
    return SILT_OK;
}

silt_status silt_named_catalog_tables(const silt_named_catalog *catalog, const char *database,
                                      silt_strings *out, silt_error *err) {
    bool exists = false;
    if (catalog->paimon)
        SILT_TRY(silt_catalog_has_database(catalog->paimon, database, &exists, err));
    return exists ? silt_catalog_list_tables(catalog->paimon, database, out, err) : SILT_OK;
}

/* Gives a better cure if the warehouse is empty, or has `table` (or NULL) in another database. */
static silt_status look_elsewhere(silt_catalog *catalog, const char *table, silt_error *err) {
    SILT_LOCAL(silt_strings) databases = {0};
    silt_error ignored;
    if (!catalog || silt_catalog_list_databases(catalog, &databases, &ignored) != SILT_OK) {
        return SILT_ENOTFOUND;
    }
    if (!databases.count) {
        silt_error_cure(err, "check the warehouse's path: %s holds no NAME.db directory",
                        silt_catalog_store(catalog)->root);
    }
    bool found = false;
    for (size_t i = 0; table && !found && i < databases.count; i++) {
        const char *database = databases.items[i];
        if (silt_catalog_has_table(catalog, database, table, &found, &ignored) == SILT_OK &&
            found) {
            silt_error_cure(err, "did you mean `%s`.`%s`?", database, table);
        }
    }
    return SILT_ENOTFOUND;
}

silt_status silt_session_find_database(silt_session *session, const char *catalog,
                                       const char *database, const silt_named_catalog **out,
                                       silt_error *err) {
    SILT_TRY(silt_session_find_catalog(session, catalog, out, err));
    if ((*out)->is_mysql) return SILT_OK;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_named_catalog_databases(*out, &names, err));
    if (silt_strings_find(&names, database) >= 0) return SILT_OK;
    silt_error_format(err, SILT_ENOTFOUND, "there is no database `%s` in the catalog `%s`",
                      database, catalog);
    missing(nearest(database, &names), "SHOW DATABASES lists those that exist", err);
    return look_elsewhere((*out)->paimon, NULL, err);
}

static silt_status refuse_object(const silt_object *object, silt_error *err) {
    if (silt_definition_is_view(&object->definition)) {
        return silt_fail(err, SILT_EINVALID, "`%s` is a view, which can only be queried",
                         object->path.table);
    }
    return silt_fail(err, SILT_EINVALID, "this needs a table of a Paimon catalog, and `%s` is %s",
                     object->path.table, object->is_temporary ? "temporary" : "in memory");
}

silt_status silt_session_find_table(silt_session *session, silt_table_path path, silt_catalog **out,
                                    silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(session, path.catalog, path.database, &catalog, err));
    const silt_object *object = silt_session_object(session, path);
    if (object) return refuse_object(object, err);
    SILT_TRY(silt_named_catalog_check_writable(catalog, err));
    if (strchr(path.table, '$')) {
        return silt_fail(err, SILT_EINVALID, "`%s` names a system table, which can only be read",
                         path.table);
    }
    bool exists = false;
    *out = catalog->paimon;
    if (*out) SILT_TRY(silt_catalog_has_table(*out, path.database, path.table, &exists, err));
    if (exists) return SILT_OK;
    SILT_AUTO(silt_table) remains = NULL; /* of a table that has lost its schemas */
    if (*out && silt_catalog_open_table(*out, path.database, path.table, NULL, &remains, err) ==
                    SILT_ECORRUPT) {
        return SILT_ECORRUPT;
    }
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_named_catalog_tables(catalog, path.database, &names, err));
    silt_session_object_names(session, path, false, &names);
    silt_error_format(err, SILT_ENOTFOUND, "there is no table `%s` in `%s`.`%s`", path.table,
                      path.catalog, path.database);
    missing(nearest(path.table, &names),
            catalog->paimon || names.count
                ? "SHOW TABLES and SHOW DATABASES list what exists"
                : "start with --warehouse, or CREATE CATALOG and USE CATALOG",
            err);
    return look_elsewhere(catalog->paimon, path.table, err);
}

silt_status silt_session_open_table(silt_session *session, silt_table_path path, silt_table **out,
                                    silt_error *err) {
    silt_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_table(session, path, &catalog, err));
    return silt_catalog_open_table(catalog, path.database, path.table, NULL, out, err);
}

/* Here, because a lookup join goes on without the hints, and would give rows that they exclude. */
static silt_status check_hints(const silt_options *hints, silt_error *err) {
    if (silt_options_get(hints, "lookup.dynamic-partition")) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "choose the partition in the join's ON",
                              "the option 'lookup.dynamic-partition' is not supported");
    }
    return silt_options_check_support(hints, SILT_FOR_READING, err);
}

silt_status silt_session_open_hinted(void *session, silt_table_path path, const silt_options *hints,
                                     silt_table **out, silt_error *err) {
    silt_catalog *catalog = NULL;
    silt_object *object = silt_session_object(session, path);
    bool is_located = object && silt_definition_option(&object->definition, "connector") &&
                      !silt_definition_foreign_connector(&object->definition);
    if (!is_located) SILT_TRY(silt_session_find_table(session, path, &catalog, err));
    SILT_LOCAL(silt_options) options = {0};
    silt_session_table_options(session, path, &options);
    SILT_EACH(hint, hints) {
        const char *set = silt_options_get(&options, hint->key);
        if (!set) {
            silt_options_set(&options, hint->key, hint->value);
        } else if (strcmp(set, hint->value) != 0) {
            silt_log(SILT_LOG_WARN, "%s.%s takes '%s' = '%s' from SET, not the statement's '%s'",
                     path.database, path.table, hint->key, set, hint->value);
        }
    }
    SILT_TRY_CTX(check_hints(&options, err), err, "table %s.%s", path.database, path.table);
    SILT_LOCAL(silt_options) filled = {0};
    SILT_TRY(silt_session_fill_secrets(session, &options, &filled, err));
    if (is_located) return silt_session_open_located(session, object, &filled, out, err);
    return silt_catalog_open_table(catalog, path.database, path.table, &filled, out, err);
}

silt_status silt_execution_open_target(silt_execution *x, const silt_options *hints,
                                       silt_table **out, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    SILT_TRY(hints ? silt_session_open_hinted(x->session, path, hints, out, err)
                   : silt_session_open_table(x->session, path, out, err));
    const silt_layout *layout = silt_table_layout(*out);
    SILT_AUTO_FREE char *location = silt_store_location(layout->store, layout->path);
    silt_session_note_target(x->session, location);
    return SILT_OK;
}

silt_table_path silt_execution_database(const silt_execution *x) {
    const silt_names *name = &x->statement->name;
    return (silt_table_path){name->count > 1 ? name->items[0].text : x->session->catalog,
                             name->count ? name->items[name->count - 1].text : x->session->database,
                             NULL};
}

silt_status silt_execution_options(silt_execution *x, silt_options *out, silt_error *err) {
    SILT_EACH(option, &x->statement->options) {
        if (silt_options_get(out, option->key)) {
            x->at = option->at;
            return silt_fail(err, SILT_EINVALID, "the option '%s' is given twice", option->key);
        }
        silt_options_set(out, option->key, option->value);
    }
    return SILT_OK;
}

static void use(silt_session *session, const silt_named_catalog *catalog, const char *database) {
    free(session->catalog);
    free(session->database);
    session->catalog = silt_strdup(catalog->name);
    session->database = silt_strdup(database);
}

silt_status silt_run_use_catalog(silt_execution *x, silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(
        silt_session_find_catalog(x->session, x->statement->name.items[0].text, &catalog, err));
    if (strcmp(catalog->name, x->session->catalog) != 0) {
        use(x->session, catalog, catalog->default_database);
    }
    return SILT_OK;
}

silt_status silt_run_use_database(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    if (catalog->is_mysql) {
        SILT_LOCAL(silt_strings) tables = {0};
        SILT_TRY(silt_session_list_mysql(x->session, catalog->name, path.database, &tables, err));
    }
    use(x->session, catalog, path.database);
    return SILT_OK;
}

silt_status silt_session_use(silt_session *session, const char *name, const char *database,
                             silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    silt_session_borrow_catalogs(session);
    SILT_TRY(database ? silt_session_find_database(session, name, database, &catalog, err)
                      : silt_session_find_catalog(session, name, &catalog, err));
    use(session, catalog, database ? database : catalog->default_database);
    return SILT_OK;
}
