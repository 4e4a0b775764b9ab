/* CREATE VIEW. */
#include "sql/statement/statement.h"

static silt_status define(silt_execution *x, silt_table_path path, silt_definition *view,
                          silt_error *err) {
    const silt_statement *statement = x->statement;
    *view = (silt_definition){.comment = statement->comment,
                              .query = statement->query_text,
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
