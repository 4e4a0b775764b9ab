/* Runs an operation's statement, and gives its result the shape that Flink's has. */
#include "api/complete/complete.h"
#include "base/clock.h"
#include "server/gateway/internal.h"
#include "sql/syntax/ast.h"
#include "sql/syntax/lexer.h"

static silt_status fail_cancelled(silt_error *err) {
    return silt_fail(err, SILT_ECANCELLED, "the statement was cancelled");
}

/* Flink's client sends a statement set at each semicolon, until this word is not in the error. */
static void mark_if_unfinished(const char *text, silt_error *err) {
    SILT_AUTO_FREE char *ended = silt_sprintf("%s\n;", text);
    if (silt_sql_is_complete(silt_slice_of(ended))) return;
    silt_error_cure(err, "finish the statement (Encountered \"<EOF>\")");
}

static silt_status read_kind(const char *text, silt_statement_kind *out, silt_error *err) {
    SILT_LOCAL(silt_arena) arena = {0};
    silt_script script = {silt_slice_of(text), 0};
    silt_statement *statement = NULL;
    silt_status status = silt_sql_parse(&script, &arena, &statement, err);
    if (status != SILT_OK) mark_if_unfinished(text, err);
    SILT_TRY(status);
    if (!statement) return silt_fail(err, SILT_EINVALID, "the text holds no statement");
    *out = statement->kind;
    SILT_AUTO_VEC silt_tokens rest = {0};
    SILT_TRY(silt_sql_lex(&script, &arena, &rest, err));
    if (rest.count > 1) {
        silt_error_format(err, SILT_EINVALID, "an operation takes a single statement");
        silt_error_cure(err, "send them one by one");
        silt_error_locate(err, script.text, rest.items[0].at);
        return SILT_EINVALID;
    }
    if (*out != SILT_SQL_EXIT) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "this is a command of the client");
}

static silt_status check_configures(silt_statement_kind kind, silt_error *err) {
    switch (kind) {
    case SILT_SQL_QUERY:
    case SILT_SQL_INSERT:
    case SILT_SQL_UPDATE:
    case SILT_SQL_DELETE:
    case SILT_SQL_TRUNCATE:
    case SILT_SQL_CALL:
    case SILT_SQL_STATEMENT_SET:
    case SILT_SQL_BEGIN_SET:
    case SILT_SQL_END_SET:
    case SILT_SQL_SYNC_TABLE:
    case SILT_SQL_SYNC_DATABASE:
    case SILT_SQL_STOP_JOB:
        return silt_fail_cure(err, SILT_EINVALID, "execute it as a statement",
                              "a session is configured by SET, RESET, USE, CREATE, ALTER and DROP, "
                              "and not by queries, writes or jobs");
    default: return SILT_OK;
    }
}

static void publish(silt_seat *seat, silt_order *order, const silt_heading *heading,
                    silt_batch *first) {
    SILT_LOCK(&seat->lock);
    order->heading = *heading;
    order->fetched_ms = silt_steady_ms();
    if (first) SILT_PUSH(&order->pages, first);
    pthread_cond_broadcast(&seat->changed);
}

static silt_batch *one_word(const char *name, const char *word) {
    const silt_field field = {.name = name, .type = silt_type_of(SILT_VARCHAR)};
    silt_batch *row = silt_batch_new(silt_type_row(&field, 1), 1);
    silt_column_add_bytes(row->columns[0], silt_slice_of(word));
    silt_batch_end_row(row, SILT_INSERT);
    return row;
}

static silt_status pass_rows(silt_seat *seat, silt_order *order, silt_iter *rows, silt_error *err) {
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) break;
        if (!silt_order_add_rows(seat, order, batch)) return fail_cancelled(err);
    }
    SILT_LOCK(&seat->lock); /* cancelling has dropped rows, so their end must not look whole */
    return order->is_cancelled && order->heading.is_query ? fail_cancelled(err) : SILT_OK;
}

static silt_status execute(silt_seat *seat, silt_order *order, silt_statement_kind kind,
                           silt_error *err) {
    silt_script script = {silt_slice_of(order->text), 0};
    SILT_LOCAL(silt_result) result = {0};
    SILT_TRY(silt_session_execute(seat->session, &script, &result, err));
    if (kind == SILT_SQL_SET || kind == SILT_SQL_RESET) {
        SILT_LOCK(&seat->lock);
        silt_seat_show_settings(seat);
    }
    silt_heading heading = {.kind = result.kind,
                            .schema = result.schema,
                            .zone = result.zone,
                            .changed_rows = result.changed_rows,
                            .is_query = kind == SILT_SQL_QUERY,
                            .is_stream = result.is_stream,
                            .is_text = result.is_text};
    if (result.kind != SILT_RESULT_ROWS) {
        bool is_job = result.kind == SILT_RESULT_JOB;
        if (is_job) memcpy(heading.job_id, result.job_id, SILT_JOB_ID_SIZE);
        silt_batch *row = is_job ? one_word("job id", result.job_id) : one_word("result", "OK");
        heading.schema = row->schema;
        publish(seat, order, &heading, row);
        return SILT_OK;
    }
    if (order->errand == SILT_TO_CONFIGURE) return SILT_OK;
    publish(seat, order, &heading, NULL);
    silt_status status = pass_rows(seat, order, result.rows, err);
    if (status == SILT_OK) return SILT_OK;
    silt_session_hide_secrets(seat->session, err);
    silt_error_locate(err, script.text, result.at);
    return status;
}

static silt_status inform(void *session, silt_script *script, silt_result *out, silt_error *err) {
    return silt_session_execute(session, script, out, err);
}

static silt_status complete(silt_seat *seat, silt_order *order) {
    SILT_LOCAL(silt_completion) found = {0};
    silt_complete((silt_informant){inform, seat->session, false}, silt_slice_of(order->text),
                  order->cursor, &found);
    SILT_SWAP(order->choices, found.choices);
    return SILT_OK;
}

silt_status silt_order_run(silt_seat *seat, silt_order *order, silt_error *err) {
    if (order->errand == SILT_TO_COMPLETE) return complete(seat, order);
    silt_statement_kind kind = SILT_SQL_EXIT;
    SILT_TRY(read_kind(order->text, &kind, err));
    if (order->errand == SILT_TO_CONFIGURE) SILT_TRY(check_configures(kind, err));
    if (!order->settings.count || kind == SILT_SQL_SET || kind == SILT_SQL_RESET)
        return execute(seat, order, kind, err);
    SILT_LOCAL(silt_options) before = {0};
    SILT_TRY_CTX(silt_session_override(seat->session, &order->settings, &before, err), err,
                 "executionConfig");
    silt_status status = execute(seat, order, kind, err);
    silt_session_restore(seat->session, &before);
    return status;
}
