/* Validating and deploying a script, each in a session of its own. */
#include "server/service/internal.h"
#include "sql/syntax/ast.h"

void silt_script_outcome_clear(silt_script_outcome *outcome) {
    silt_figures_clear(&outcome->figures);
    silt_strings_clear(&outcome->ids);
}

/* Nobody would read a query's rows. */
static silt_status check_deployable(const char *text, silt_error *err) {
    for (silt_script script = {silt_slice_of(text), 0};;) {
        SILT_LOCAL(silt_arena) arena = {0};
        silt_statement *statement = NULL;
        SILT_TRY(silt_sql_parse(&script, &arena, &statement, err));
        if (!statement || statement->kind == SILT_SQL_EXIT) return SILT_OK;
        if (statement->kind == SILT_SQL_QUERY) {
            silt_error_format(err, SILT_EINVALID, "a query cannot be deployed");
            silt_error_cure(err, "run it, or put INSERT INTO and a table before it");
            silt_error_locate(err, script.text, statement->at);
            return SILT_EINVALID;
        }
    }
}

static void print_nowhere(void *context, silt_slice line, bool is_error_stream) {
    (void)context, (void)line, (void)is_error_stream;
}

static silt_status execute_all(silt_session_host *host, const silt_service_script *given,
                               silt_script_outcome *out, silt_error *err) {
    SILT_AUTO(silt_session) session = silt_session_new_hosted(&host->host);
    silt_session_set_printer(session, (silt_printer){print_nowhere, NULL});
    SILT_TRY(silt_session_configure(session, &given->settings, err));
    if (given->catalog) SILT_TRY(silt_session_use(session, given->catalog, given->database, err));
    for (silt_script script = {silt_slice_of(given->text), 0};; out->statements++) {
        SILT_LOCAL(silt_result) result = {0};
        SILT_TRY(silt_session_execute(session, &script, &result, err));
        if (result.kind == SILT_RESULT_END || result.kind == SILT_RESULT_EXIT)
            return silt_session_check_finished(session, err);
        out->jobs += result.kind == SILT_RESULT_JOB;
    }
}

static silt_status run(silt_session_host *host, const silt_service_script *script,
                       silt_script_outcome *out, silt_error *err) {
    SILT_AUTO(silt_meter) meter = silt_meter_new();
    host->host.meter = meter;
    if (script->keeps_catalogs_private) host->host.keep_catalog = NULL;
    const silt_log_listener *before =
        silt_log_listen(&(silt_log_listener){silt_meter_hear, meter, NULL, true});
    silt_status status = execute_all(host, script, out, err);
    silt_log_listen(before);
    silt_meter_read(meter, SILT_READ_NEWS_TOO, &out->figures);
    out->ids = host->deployed;
    return status;
}

silt_status silt_service_validate(silt_service *service, const silt_service_script *script,
                                  bool for_deploying, silt_script_outcome *out, silt_error *err) {
    if (for_deploying) SILT_TRY(check_deployable(script->text, err));
    silt_session_host host = silt_session_host_of(service, SILT_FOR_VALIDATING);
    SILT_TRY(run(&host, script, out, err));
    if (!for_deploying || out->jobs) return SILT_OK;
    return silt_fail_cure(
        err, SILT_EINVALID,
        "add an INSERT in streaming mode or CREATE TABLE ... AS TABLE, or just run it",
        "the script starts no job");
}

silt_status silt_service_deploy(silt_service *service, const silt_service_script *script,
                                const char *name, silt_script_outcome *out, silt_error *err) {
    SILT_TRY(silt_record_check_name(name, err));
    SILT_LOCAL(silt_script_outcome) trial = {0};
    SILT_TRY(silt_service_validate(service, script, true, &trial, err));
    silt_session_host host = silt_session_host_of(service, SILT_FOR_DEPLOYING);
    host.name = name;
    host.job_count = trial.jobs;
    return run(&host, script, out, err);
}
