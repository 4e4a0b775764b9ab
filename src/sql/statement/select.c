/* Queries, and EXPLAIN. */
#include "sql/plan/describe.h"
#include "sql/statement/insertion.h"

silt_status silt_execution_run(silt_execution *x, silt_plan *plan, silt_iter **rows,
                               silt_error *err) {
    const silt_settings *settings = &x->session->settings;
    silt_query_settings limits = {settings->threads, settings->memory_bytes,
                                  &x->session->interrupter, &x->session->spare_database};
    return silt_query_run(plan, limits, rows, err);
}

silt_status silt_execution_plan(silt_execution *x, const silt_ast_query *query,
                                const silt_type *target, bool is_streaming, silt_plan **out,
                                silt_error *err) {
    silt_environment environment = x->environment;
    environment.is_streaming = is_streaming;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_plan_query(&environment, query, target, out, err));
    x->at = x->statement->at;
    return SILT_OK;
}

silt_status silt_execution_query(silt_execution *x, const silt_ast_query *query,
                                 const silt_type *target, const silt_type **schema,
                                 silt_iter **rows, silt_error *err) {
    silt_plan *plan = NULL;
    SILT_TRY(silt_execution_plan(x, query, target, false, &plan, err));
    *schema = plan->schema;
    return silt_execution_run(x, plan, rows, err);
}

silt_status silt_execution_evaluate(silt_execution *x, silt_ast_expr *expr, const silt_field *field,
                                    silt_column **out, silt_error *err) {
    silt_ast_expr *row = &(silt_ast_expr){.at = expr->at, .args = {&expr, 1, 1}};
    silt_ast_query values = {
        .kind = SILT_QUERY_VALUES, .at = expr->at, .rows = {&row, 1, 1}, .limit = -1};
    const silt_type *schema = NULL;
    SILT_AUTO(silt_iter) rows = NULL;
    SILT_AUTO(silt_batch) batch = NULL;
    SILT_TRY(silt_execution_query(x, &values, silt_type_row(field, 1), &schema, &rows, err));
    SILT_TRY(silt_iter_next(rows, &batch, err));
    *out = silt_column_ref(batch->columns[0]);
    return SILT_OK;
}

/* What has no streaming form is still run if its input ends: its rows are the stream. */
silt_status silt_execution_select(silt_execution *x, silt_buf *explanation, silt_error *err) {
    const silt_ast_query *query = x->statement->query;
    bool is_streaming = x->session->settings.streaming;
    SILT_AUTO(silt_plan) plan = NULL;
    SILT_TRY(silt_execution_plan(x, query, NULL, is_streaming, &plan, err));
    if (silt_session_is_dry(x->session)) SILT_TRY(silt_execution_check_sources(x, plan, err));
    if (!explanation) {
        x->result->kind = SILT_RESULT_ROWS;
        x->result->is_stream = is_streaming;
        x->result->schema = plan->schema;
    }
    if (is_streaming) {
        silt_status status = silt_stream_select(x, &plan, explanation, err);
        if (status != SILT_EUNSUPPORTED || !silt_plan_is_bounded(plan)) return status;
        silt_plan_free(SILT_TAKE(plan));
        SILT_TRY(silt_execution_plan(x, query, NULL, false, &plan, err));
    }
    if (!explanation) return silt_execution_run(x, SILT_TAKE(plan), &x->result->rows, err);
    silt_buf_add_text(explanation, "== Batch Plan ==\n");
    silt_plan_describe(plan, explanation);
    return SILT_OK;
}

silt_status silt_run_select(silt_execution *x, silt_error *err) {
    SILT_LOCAL(silt_buf) unread = {0};
    return silt_execution_select(x, silt_session_is_dry(x->session) ? &unread : NULL, err);
}

silt_status silt_execution_explain(silt_execution *x, silt_buf *out, silt_error *err) {
    return x->statement->kind == SILT_SQL_QUERY ? silt_execution_select(x, out, err)
                                                : silt_execution_insert(x, out, err);
}
