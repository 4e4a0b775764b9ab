/* Statements for `silt serve`. They go as they were written, with their references to secrets, and
 * its pages say all that a local session's result would. */
#include "base/utf8.h"
#include "cli/gateway/remote.h"
#include "cli/gateway/settings.h"
#include "sql/syntax/ast.h"
#include "sql/syntax/lexer.h"

enum { CHECK_EVERY_MS = 20 };

/* A write may have committed before the request to cancel it came, and then its result stands. */
static silt_status cancel(silt_remote *r, silt_operation *operation, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf("%s/cancel", operation->path);
    SILT_TRY(silt_gateway_call(r->gateway, "POST", path, NULL, NULL, err));
    while (!operation->page.is_ready) {
        silt_status status = silt_operation_poll(operation, err);
        if (status == SILT_EINVALID) status = err->status = SILT_ECANCELLED;
        SILT_TRY(status);
    }
    if (!operation->page.is_query) return SILT_OK;
    return silt_fail(err, SILT_ECANCELLED, "the statement was cancelled");
}

static silt_status submit(silt_remote *r, const char *sql, silt_result *out, silt_error *err) {
    SILT_AUTO(silt_operation) operation = NULL;
    silt_status status =
        silt_operation_start(r->channel, sql, NULL, &r->is_cancelled, &operation, err);
    if (status == SILT_EUNAVAILABLE)
        silt_error_cure(err, "check whether the statement took effect before you run it again");
    SILT_TRY(status);
    status = silt_operation_await(operation, err);
    SILT_TRY(status == SILT_ECANCELLED ? cancel(r, operation, err) : status);
    const silt_wire_page *page = &operation->page;
    const silt_options *settings = silt_channel_settings(r->channel);
    out->kind = page->count_kind;
    out->changed_rows = page->changed_rows;
    if (*page->job_id) {
        out->kind = SILT_RESULT_JOB;
        memcpy(out->job_id, page->job_id, SILT_JOB_ID_SIZE);
        if (!silt_remote_setting_is(settings, "table.dml-sync", "true"))
            silt_remote_jobs_add(r->jobs, page->job_id, settings);
    } else if (page->has_content) {
        out->kind = SILT_RESULT_ROWS;
        out->schema = operation->schema.row;
        out->max_column_width = silt_remote_column_width(settings);
        out->is_stream = page->is_stream;
        out->is_text = page->is_text && silt_type_is_text(out->schema->fields[0].type);
        out->rows = &SILT_TAKE(operation)->rows;
    }
    return SILT_OK;
}

/* The job's end is to be known here before the next statement. */
static silt_status stop_job(silt_remote *r, const char *sql, const char *id, silt_result *out,
                            silt_error *err) {
    bool is_followed = silt_remote_jobs_expect_stop(r->jobs, id, true);
    SILT_TRY(submit(r, sql, out, err));
    while (is_followed && !atomic_load(&r->is_cancelled)) {
        if (silt_remote_jobs_wait(r->jobs, id, CHECK_EVERY_MS)) break;
    }
    return SILT_OK;
}

static silt_status run(silt_remote *r, const silt_statement *statement, silt_slice text,
                       silt_result *out, silt_error *err) {
    if (memchr(text.data, 0, text.size) || !silt_utf8_is_valid(text))
        return silt_fail(err, SILT_EINVALID, "a statement for a gateway is UTF-8, without a NUL");
    SILT_AUTO_FREE char *sql = silt_strndup(text.data, text.size);
    switch (statement ? statement->kind : SILT_SQL_QUERY) {
    case SILT_SQL_EXIT: out->kind = SILT_RESULT_EXIT; return SILT_OK;
    case SILT_SQL_STOP_JOB: return stop_job(r, sql, statement->name.items[0].text, out, err);
    case SILT_SQL_SET:
    case SILT_SQL_RESET:
        SILT_TRY(submit(r, sql, out, err));
        return silt_channel_read_settings(r->channel, err);
    case SILT_SQL_BEGIN_SET: r->is_in_set = true; break;
    case SILT_SQL_END_SET: r->is_in_set = false; break;
    default: break;
    }
    return submit(r, sql, out, err);
}

/* The service has counted from the statement's start. */
static void locate(silt_slice script, size_t at, silt_error *err) {
    silt_error start = {0};
    silt_error_locate(&start, script, at);
    int line = start.line + SILT_MAX(err->line, 1) - 1;
    int column = err->line > 1 ? err->column : start.column + (err->line ? err->column - 1 : 0);
    silt_error_wrap(err, "line %d, column %d", line, column);
    err->line = line;
    err->column = column;
}

/* What cannot be parsed here is sent all the same, since the service may be of a later release. */
silt_status silt_served_execute(silt_engine *self, silt_script *script, silt_result *out,
                                silt_error *err) {
    silt_remote *r = (silt_remote *)self;
    *out = (silt_result){SILT_RESULT_END};
    atomic_store(&r->is_cancelled, false);
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    SILT_TRY(silt_sql_lex(script, &arena, &tokens, err));
    if (tokens.count == 1) return SILT_OK;
    size_t at = tokens.items[0].at;
    silt_script own = {{script->text.data + at, script->offset - at}, 0};
    silt_statement *statement = NULL;
    if (silt_sql_parse(&own, &arena, &statement, &(silt_error){0}) != SILT_OK) statement = NULL;
    *out = (silt_result){.kind = SILT_RESULT_DONE, .at = at};
    silt_status status = run(r, statement, own.text, out, err);
    if (status != SILT_OK) locate(script->text, at, err);
    return status;
}

static char *spell_plainly(const char *warehouse) {
    if (silt_starts_with(warehouse, "file:")) warehouse += strlen("file:");
    char *real = strstr(warehouse, "://") ? NULL : realpath(warehouse, NULL);
    size_t size = strlen(warehouse);
    while (size && warehouse[size - 1] == '/') size--;
    return real ? real : silt_strndup(warehouse, size);
}

/* A catalog that was created here would last, for every session. */
silt_status silt_served_use_warehouse(silt_remote *r, const silt_remote_setup *setup,
                                      silt_error *err) {
    if (setup->catalog_options->count) {
        return silt_fail_cure(err, SILT_EUSAGE, "give --catalog-conf to silt serve",
                              "the service's warehouse has its options already");
    }
    SILT_AUTO(json_t) service = NULL;
    SILT_TRY(silt_gateway_call(r->gateway, "GET", "/api/v1/service", NULL, &service, err));
    const char *served = silt_json_text(service, "warehouse");
    if (!served) return silt_fail(err, SILT_ECORRUPT, "the service names no warehouse");
    SILT_AUTO_FREE char *one = spell_plainly(served);
    SILT_AUTO_FREE char *other = spell_plainly(setup->warehouse);
    if (strcmp(one, other) != 0) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "name that one, or use CREATE CATALOG for another",
                              "the service's warehouse is %s", served);
    }
    return silt_operation_run(r->channel, "USE CATALOG paimon", NULL, &r->is_cancelled, NULL, err);
}
