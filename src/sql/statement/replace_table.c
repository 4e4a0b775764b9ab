/* [CREATE OR] REPLACE TABLE AS. The old table goes only once the new one is filled or its job has
 * started, so a statement that fails changes nothing. */
#include "base/clock.h"
#include "sql/statement/definitions.h"

static silt_status create_as(silt_execution *x, const char *name, silt_error *err) {
    silt_statement create = *x->statement;
    create.replaces = create.must_exist = false;
    create.name = (silt_names){0};
    SILT_EACH(part, &x->statement->name) SILT_ARENA_PUSH(x->arena, &create.name, *part);
    if (create.name.count) create.name.items[create.name.count - 1].text = name;
    return silt_execution_run_as(x, &create, silt_run_create_table, err);
}

static silt_status replace_object(silt_execution *x, silt_table_path path, silt_object *former,
                                  silt_error *err) {
    if (silt_definition_is_view(&former->definition)) return silt_object_fail_exists(former, err);
    silt_definition kept = silt_definition_copy(x->arena, &former->definition);
    silt_session_drop_object(x->session, former);
    silt_status status = create_as(x, path.table, err);
    if (status != SILT_OK) {
        silt_session_put_object(x->session, path, x->statement->is_temporary, &kept);
    }
    return status;
}

static silt_status rename_table(silt_catalog *catalog, const char *database, const char *from,
                                const char *to, silt_error *err) {
    SILT_TRY_CTX(silt_catalog_rename_table(catalog, database, from, database, to, err), err,
                 "the table is left as `%s`", from);
    return SILT_OK;
}

/* The new table is filled under a spare name, so its query may read the old one. */
static silt_status replace_at_once(silt_execution *x, silt_catalog *catalog, silt_table_path path,
                                   const char *spare, silt_error *err) {
    SILT_TRY(create_as(x, spare, err));
    SILT_TRY_CTX(silt_catalog_drop_table(catalog, path.database, path.table, err), err,
                 "the new table is left as `%s`", spare);
    return rename_table(catalog, path.database, spare, path.table, err);
}

/* A job's table cannot be renamed under it, so it is the old one that takes the spare name. */
static silt_status replace_by_job(silt_execution *x, silt_catalog *catalog, silt_table_path path,
                                  const char *spare, silt_error *err) {
    SILT_TRY(rename_table(catalog, path.database, path.table, spare, err));
    silt_status status = create_as(x, path.table, err);
    if (status == SILT_OK) return silt_catalog_drop_table(catalog, path.database, spare, err);
    SILT_TRY(rename_table(catalog, path.database, spare, path.table, err));
    if (status == SILT_ENOTFOUND) {
        silt_error_cure(err, "check the name; only in batch mode can the query read `%s` itself",
                        path.table);
    }
    return status;
}

silt_status silt_execution_replace_table(silt_execution *x, silt_table_path path, silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_object *former = silt_session_object_of(x->session, path, statement->is_temporary);
    if (former) return replace_object(x, path, former, err);
    silt_catalog *paimon = NULL;
    silt_status status = statement->is_temporary
                             ? SILT_ENOTFOUND
                             : silt_session_find_table(x->session, path, &paimon, err);
    if (status == SILT_ENOTFOUND && !statement->must_exist) return create_as(x, path.table, err);
    SILT_TRY(status);
    SILT_TRY(silt_session_check_unwritten(x->session, paimon, path, err));
    const char *spare =
        silt_arena_printf(x->arena, "_replacing_%ld_%s", silt_wall_ms(), path.table);
    return x->session->settings.streaming ? replace_by_job(x, paimon, path, spare, err)
                                          : replace_at_once(x, paimon, path, spare, err);
}
