/* CREATE VIEW and ALTER VIEW. */
#include "sql/statement/definitions.h"

static silt_status define(silt_execution *x, silt_table_path path, silt_definition *view,
                          silt_error *err) {
    const silt_statement *statement = x->statement;
    *view = (silt_definition){.comment = statement->comment,
                              .query = statement->query_text.text,
                              .query_at = statement->query_text.at,
                              .tree = statement->query,
                              .catalog = x->session->catalog,
                              .database = x->session->database};
    SILT_EACH(name, &statement->insert_columns) {
        if (silt_definition_column(view, name->text)) {
            x->at = name->at;
            return silt_fail(err, SILT_EINVALID, "the column `%s` is declared twice", name->text);
        }
        SILT_ARENA_PUSH(x->arena, &view->columns, (silt_ast_column){.name = *name});
    }
    return silt_execution_resolve(x, path, view, err);
}

silt_status silt_run_create_view(silt_execution *x, silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_table_path path = silt_environment_path(&x->environment, &statement->name);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    if (!statement->is_temporary && !silt_named_catalog_is_in_memory(catalog)) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "write CREATE TEMPORARY VIEW",
                              "the catalog `%s` cannot store a view, so it must be TEMPORARY",
                              path.catalog);
    }
    const silt_object *former = silt_session_object_of(x->session, path, statement->is_temporary);
    if (former && statement->if_not_exists) return SILT_OK;
    if (former && !(statement->replaces && silt_definition_is_view(&former->definition))) {
        return silt_object_fail_exists(former, err);
    }
    silt_definition view;
    SILT_TRY(define(x, path, &view, err));
    silt_session_put_object(x->session, path, statement->is_temporary, &view);
    return SILT_OK;
}

silt_status silt_run_alter_view(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    silt_object *object = NULL;
    SILT_TRY(silt_session_find_view(x->session, path, &object, err));
    if (!x->statement->query) return silt_execution_rename_object(x, object, err);
    silt_definition view;
    SILT_TRY(define(x, path, &view, err));
    view.comment = object->definition.comment;
    silt_session_put_object(x->session, path, object->is_temporary, &view);
    return SILT_OK;
}

silt_status silt_session_find_view(silt_session *session, silt_table_path path, silt_object **out,
                                   silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(session, path.catalog, path.database, &catalog, err));
    *out = silt_session_object(session, path);
    if (*out && silt_definition_is_view(&(*out)->definition)) return SILT_OK;
    silt_catalog *paimon = NULL;
    if (*out || silt_session_find_table(session, path, &paimon, err) == SILT_OK) {
        return silt_fail(err, SILT_ENOTFOUND, "`%s` is a table, not a view", path.table);
    }
    SILT_LOCAL(silt_strings) names = {0};
    silt_session_object_names(session, path, true, &names);
    silt_suggestion near = {.typed = path.table};
    SILT_EACH(name, &names) silt_suggestion_offer(&near, *name);
    silt_error_format(err, SILT_ENOTFOUND, "there is no view `%s` in `%s`.`%s`", path.table,
                      path.catalog, path.database);
    if (near.best) silt_error_cure(err, "did you mean `%s`?", near.best);
    return SILT_ENOTFOUND;
}
