/* CALL: finds the procedure and runs it. */
#include <strings.h>

#include "sql/procedure/procedure.h"
#include "sql/statement/definitions.h"

static const silt_procedure *const procedures[] = {
    &silt_compact_procedure,
    &silt_create_tag_procedure,
    &silt_create_tag_from_timestamp_procedure,
    &silt_delete_tag_procedure,
    &silt_expire_partitions_procedure,
    &silt_expire_snapshots_procedure,
    &silt_expire_tags_procedure,
    &silt_remove_orphan_files_procedure,
    &silt_reset_consumer_procedure,
    &silt_rollback_to_procedure,
    &silt_rollback_to_timestamp_procedure,
};

static silt_status find_procedure(const char *name, const silt_procedure **out, silt_error *err) {
    SILT_LOCAL(silt_buf) names = {0};
    for (size_t i = 0; i < SILT_COUNT(procedures); i++) {
        *out = procedures[i];
        if (strcasecmp(procedures[i]->name, name) == 0) return SILT_OK;
        silt_buf_printf(&names, "%s%s", i ? ", " : "", procedures[i]->name);
    }
    silt_error_format(err, SILT_EUNSUPPORTED, "the procedure sys.%s is not supported", name);
    silt_error_cure(err, "use one of %s", silt_buf_text(&names));
    return SILT_EUNSUPPORTED;
}

silt_status silt_run_call(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    if (strcmp(path.database, "sys") != 0) {
        silt_error_format(err, SILT_ENOTFOUND, "there are no procedures in `%s`", path.database);
        silt_error_cure(err, "write sys.%s", path.table);
        return SILT_ENOTFOUND;
    }
    silt_invocation call = {.x = x, .catalog = path.catalog};
    SILT_TRY(find_procedure(path.table, &call.procedure, err));
    SILT_TRY(silt_invocation_bind(&call, err));
    if (silt_session_is_dry(x->session)) {
        SILT_AUTO(silt_table) table = NULL;
        bool is_every_table = strcmp(silt_invocation_table_path(&call).table, "*") == 0;
        return is_every_table ? SILT_OK : silt_invocation_open(&call, NULL, &table, err);
    }
    return call.procedure->run(&call, err);
}

silt_status silt_run_show_procedures(silt_execution *x, silt_error *err) {
    (void)err;
    SILT_LOCAL(silt_strings) names = {0};
    for (size_t i = 0; i < SILT_COUNT(procedures); i++)
        silt_strings_add(&names, procedures[i]->name);
    silt_execution_give_list(x, "procedure name", &names);
    return SILT_OK;
}
