/* DROP, and ALTER TABLE ... RENAME TO. */
#include "sql/statement/definitions.h"

/* As in Flink, each form of DROP removes only its own kind, and nothing that is hidden. */
static silt_status drop_object(silt_execution *x, silt_object *object, silt_error *err) {
    bool is_view = silt_definition_is_view(&object->definition);
    bool wants_temporary = x->statement->is_temporary;
    if (object->is_temporary == wants_temporary &&
        is_view == (x->statement->kind == SILT_SQL_DROP_VIEW)) {
        silt_session_drop_object(x->session, object);
        return SILT_OK;
    }
    bool hides = object->is_temporary && !wants_temporary;
    silt_error_format(err, hides ? SILT_EINVALID : SILT_ENOTFOUND, "`%s` is a %s%s",
                      object->path.table, object->is_temporary ? "" : "permanent ",
                      silt_object_kind(object));
    silt_error_cure(err, "use DROP %s%s", object->is_temporary ? "TEMPORARY " : "",
                    is_view ? "VIEW" : "TABLE");
    return silt_error_status(err);
}

static silt_status drop_table(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    silt_object *object = silt_session_object(x->session, path);
    if (object) return drop_object(x, object, err);
    if (x->statement->kind == SILT_SQL_DROP_VIEW) {
        return silt_session_find_view(x->session, path, &object, err);
    }
    silt_catalog *catalog = NULL;
    silt_status status = silt_session_find_table(x->session, path, &catalog, err);
    if (status == SILT_ENOTFOUND && catalog && !x->statement->is_temporary) {
        bool is_done = false;
        silt_error cause;
        status = silt_catalog_resume_drop(catalog, path.database, path.table, &is_done, &cause);
        if (status != SILT_OK) return silt_error_copy(err, &cause);
        return is_done ? SILT_OK : SILT_ENOTFOUND;
    }
    SILT_TRY(status);
    if (x->statement->is_temporary) {
        return silt_fail_cure(err, SILT_ENOTFOUND, "DROP TABLE removes it, with all its rows",
                              "`%s` is a permanent table", path.table);
    }
    SILT_TRY(silt_session_stop_writers(x->session, catalog, path, err));
    return silt_catalog_drop_table(catalog, path.database, path.table, err);
}

silt_status silt_run_drop_table(silt_execution *x, silt_error *err) {
    return silt_execution_excuse(x, drop_table(x, err));
}

/* A new name without a database stays in the table's own. */
static silt_status find_new_path(silt_execution *x, silt_table_path from, silt_table_path *to,
                                 const silt_named_catalog **catalog, silt_error *err) {
    silt_environment beside = {.catalog = from.catalog, .database = from.database};
    *to = silt_environment_path(&beside, &x->statement->new_name);
    x->at = x->statement->new_name.items[0].at;
    if (strcmp(from.catalog, to->catalog) != 0) {
        return silt_fail_cure(err, SILT_EINVALID, "copy it with CREATE TABLE ... AS SELECT",
                              "a table cannot move to another catalog");
    }
    return silt_session_find_database(x->session, to->catalog, to->database, catalog, err);
}

silt_status silt_execution_rename_object(silt_execution *x, silt_object *object, silt_error *err) {
    silt_table_path to;
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(find_new_path(x, object->path, &to, &catalog, err));
    const silt_object *other = silt_session_object_of(x->session, to, object->is_temporary);
    if (other) return silt_object_fail_exists(other, err);
    silt_session_put_object(x->session, to, object->is_temporary, &object->definition);
    silt_session_drop_object(x->session, object);
    return SILT_OK;
}

/* Leaves `err` as it is, and gives SILT_ENOTFOUND, unless this rename was cut short. */
static silt_status resume_rename(silt_execution *x, silt_catalog *catalog, silt_table_path from,
                                 silt_error *err) {
    silt_environment beside = {.catalog = from.catalog, .database = from.database};
    silt_table_path to = silt_environment_path(&beside, &x->statement->new_name);
    if (!catalog || strcmp(from.catalog, to.catalog) != 0) return SILT_ENOTFOUND;
    bool is_done = false;
    silt_error cause;
    silt_status status = silt_catalog_resume_rename(catalog, from.database, from.table, to.database,
                                                    to.table, &is_done, &cause);
    if (status != SILT_OK) return silt_error_copy(err, &cause);
    return is_done ? SILT_OK : SILT_ENOTFOUND;
}

silt_status silt_run_rename_table(silt_execution *x, silt_error *err) {
    silt_table_path from = silt_environment_path(&x->environment, &x->statement->name), to;
    silt_object *object = silt_session_object(x->session, from);
    if (object) return silt_execution_alter_object(x, object, err);
    silt_catalog *catalog = NULL;
    silt_status status = silt_session_find_table(x->session, from, &catalog, err);
    if (status == SILT_ENOTFOUND) {
        return silt_execution_excuse(x, resume_rename(x, catalog, from, err));
    }
    SILT_TRY(status);
    const silt_named_catalog *named = NULL;
    SILT_TRY(find_new_path(x, from, &to, &named, err));
    SILT_TRY(silt_session_check_unwritten(x->session, catalog, from, err));
    if (strcmp(to.database, named->default_database) == 0) {
        SILT_TRY(silt_catalog_create_database(catalog, to.database, true, err));
    }
    return silt_catalog_rename_table(catalog, from.database, from.table, to.database, to.table,
                                     err);
}

/* Those of one database, or with NULL, of the whole catalog. */
static void drop_objects(silt_session *session, const char *catalog, const char *database) {
    for (size_t i = session->objects.count; i-- > 0;) {
        silt_object *object = session->objects.items[i];
        if (strcmp(object->path.catalog, catalog) == 0 &&
            (!database || strcmp(object->path.database, database) == 0)) {
            silt_session_drop_object(session, object);
        }
    }
}

static silt_status drop_memory_database(silt_execution *x, silt_named_catalog *catalog,
                                        silt_table_path path, silt_error *err) {
    silt_memory_database *database = silt_named_catalog_database(catalog, path.database);
    if (strcmp(path.database, catalog->default_database) == 0) {
        return silt_fail(err, SILT_EINVALID, "`%s` is the default database of its catalog",
                         path.database);
    }
    SILT_LOCAL(silt_strings) names = {0};
    silt_session_object_names(x->session, path, false, &names);
    if (names.count && !x->statement->cascade) {
        return silt_fail_cure(err, SILT_EINVALID, "add CASCADE to drop what it holds",
                              "the database `%s` is not empty", path.database);
    }
    silt_memory_database_clear(database);
    *database = catalog->databases.items[--catalog->databases.count];
    return SILT_OK;
}

silt_status silt_run_drop_database(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    silt_status status =
        silt_session_find_database(x->session, path.catalog, path.database, &catalog, err);
    if (status != SILT_OK) return silt_execution_excuse(x, status);
    SILT_TRY(silt_named_catalog_check_writable(catalog, err));
    if (strcmp(path.catalog, x->session->catalog) == 0 &&
        strcmp(path.database, x->session->database) == 0) {
        return silt_fail_cure(err, SILT_EINVALID, "USE another database first",
                              "the database `%s` is in use", path.database);
    }
    if (catalog->paimon) {
        SILT_TRY(x->statement->cascade
                     ? silt_session_stop_writers(x->session, catalog->paimon, path, err)
                     : silt_session_check_unwritten(x->session, catalog->paimon, path, err));
    }
    status =
        catalog->paimon
            ? silt_catalog_drop_database(catalog->paimon, path.database, x->statement->cascade, err)
            : drop_memory_database(x, silt_session_own_catalog(x->session, catalog), path, err);
    if (status == SILT_OK) drop_objects(x->session, path.catalog, path.database);
    return silt_execution_excuse(x, status);
}

silt_status silt_run_drop_catalog(silt_execution *x, silt_error *err) {
    silt_session *session = x->session;
    const char *name = x->statement->name.items[0].text;
    const silt_named_catalog *catalog = NULL;
    silt_status status = silt_session_find_catalog(session, name, &catalog, err);
    if (!catalog) return silt_execution_excuse(x, status); /* one with a flaw can be dropped */
    if (strcmp(name, session->catalog) == 0) {
        return silt_fail_cure(err, SILT_EINVALID, "USE CATALOG another first",
                              "the catalog `%s` is in use", name);
    }
    if (catalog->is_hosted && silt_session_submits(session))
        SILT_TRY(session->host->drop_catalog(session->host, name, err));
    silt_named_catalog *place = silt_session_own_catalog(session, catalog);
    drop_objects(session, name, NULL);
    silt_session_retire_catalog(session, place);
    *place = session->catalogs.items[--session->catalogs.count];
    return SILT_OK;
}
