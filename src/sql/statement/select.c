#include "sql/statement/statement.h"

silt_status silt_execution_run(silt_execution *x, silt_plan *plan, silt_iter **rows,
                               silt_error *err) {
    const silt_settings *settings = &x->session->settings;
    silt_query_settings limits = {settings->threads, settings->memory_bytes,
                                  &x->session->interrupter};
    return silt_query_run(plan, limits, rows, err);
}

silt_status silt_execution_query(silt_execution *x, const silt_ast_query *query,
                                 const silt_type *target, const silt_type **schema,
                                 silt_iter **rows, silt_error *err) {
    SILT_AUTO(silt_plan) plan = NULL;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_plan_query(&x->environment, query, target, &plan, err));
    x->at = x->statement->at;
    /* An INSERT of VALUES ends by itself, and leaves the same table in either mode. */
    if (x->session->settings.streaming && (!target || silt_plan_reads_tables(plan))) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                              "queries in streaming mode are not supported");
    }
    *schema = plan->schema;
    return silt_execution_run(x, SILT_TAKE(plan), rows, err);
}

silt_status silt_run_select(silt_execution *x, silt_error *err) {
    silt_result *result = x->result;
    result->kind = SILT_RESULT_ROWS;
    return silt_execution_query(x, x->statement->query, NULL, &result->schema, &result->rows, err);
}
