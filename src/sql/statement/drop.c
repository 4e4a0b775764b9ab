/* DROP, and ALTER TABLE ... RENAME TO. */
#include "sql/statement/statement.h"

silt_status silt_run_drop_table(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    silt_object *object = silt_session_object(x->session, path);
    if (object && !object->is_temporary) {
        silt_session_drop_object(x->session, object);
        return SILT_OK;
    }
    silt_catalog *catalog = NULL;
    silt_status status = silt_session_find_table(x->session, path, &catalog, err);
    if (status == SILT_OK)
        status = silt_catalog_drop_table(catalog, path.database, path.table, err);
    return silt_execution_excuse(x, status);
}

/* A new name without a database stays in the table's own. */
silt_status silt_run_rename_table(silt_execution *x, silt_error *err) {
    silt_table_path from = silt_environment_path(&x->environment, &x->statement->name);
    silt_catalog *catalog = NULL;
    silt_status status = silt_session_find_table(x->session, from, &catalog, err);
    if (status != SILT_OK) return silt_execution_excuse(x, status);
    silt_environment beside = {.catalog = from.catalog, .database = from.database};
    silt_table_path to = silt_environment_path(&beside, &x->statement->new_name);
    x->at = x->statement->new_name.items[0].at;
    if (strcmp(from.catalog, to.catalog) != 0) {
        return silt_fail_cure(err, SILT_EINVALID, "copy it with CREATE TABLE ... AS SELECT",
                              "a table cannot move to another catalog");
    }
    const silt_named_catalog *named = NULL;
    SILT_TRY(silt_session_find_database(x->session, to.catalog, to.database, &named, err));
    if (strcmp(to.database, named->default_database) == 0) {
        SILT_TRY(silt_catalog_create_database(catalog, to.database, true, err));
    }
    return silt_catalog_rename_table(catalog, from.database, from.table, to.database, to.table,
                                     err);
}

silt_status silt_run_drop_database(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    silt_status status =
        silt_session_find_database(x->session, path.catalog, path.database, &catalog, err);
    if (status != SILT_OK) return silt_execution_excuse(x, status);
    if (!catalog->paimon) {
        return silt_fail(err, SILT_EUNSUPPORTED, "DROP DATABASE is not supported in `%s`",
                         catalog->name);
    }
    if (strcmp(path.catalog, x->session->catalog) == 0 &&
        strcmp(path.database, x->session->database) == 0) {
        return silt_fail_cure(err, SILT_EINVALID, "USE another database first",
                              "the database `%s` is in use", path.database);
    }
    return silt_execution_excuse(
        x, silt_catalog_drop_database(catalog->paimon, path.database, x->statement->cascade, err));
}

silt_status silt_run_drop_catalog(silt_execution *x, silt_error *err) {
    silt_session *session = x->session;
    const char *name = x->statement->name.items[0].text;
    const silt_named_catalog *catalog = NULL;
    silt_status status = silt_session_find_catalog(session, name, &catalog, err);
    if (status != SILT_OK) return silt_execution_excuse(x, status);
    if (strcmp(name, session->catalog) == 0) {
        return silt_fail_cure(err, SILT_EINVALID, "USE CATALOG another first",
                              "the catalog `%s` is in use", name);
    }
    silt_named_catalog *place = &session->catalogs.items[catalog - session->catalogs.items];
    silt_session_retire_catalog(session, place);
    *place = session->catalogs.items[--session->catalogs.count];
    return SILT_OK;
}
