#include "cli/gateway/session.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/random.h"
#include "cli/cli.h"
#include "cli/gateway/cancel.h"
#include "cli/gateway/remote.h"
#include "cli/gateway/settings.h"
#include "cli/gateway/statement.h"

#define DML_SYNC "table.dml-sync"
#define JOB_ID "$internal.pipeline.job-id"
#define has silt_remote_statement_has

enum { CHECK_EVERY_MS = 20 };

typedef silt_remote remote;

static bool setting_is(const remote *r, const char *key, const char *word) {
    return silt_remote_setting_is(silt_channel_settings(r->channel), key, word);
}

static bool is_batch(const remote *r) {
    return setting_is(r, "execution.runtime-mode", "batch");
}

static bool changes_rows(const silt_remote_statement *s) {
    size_t object = silt_remote_statement_object(s);
    if (object) return !has(s, 0, "ALTER") && has(s, object, "TABLE");
    return has(s, 0, "INSERT UPSERT UPDATE DELETE EXECUTE END") ||
           (has(s, 0, "COMPILE") && has(s, 1, "AND"));
}

/* As in a local session, the next statement sees what a batch or an INSERT of constants wrote. */
static bool must_wait(const remote *r, const silt_remote_statement *s) {
    if (silt_options_get(silt_channel_settings(r->channel), DML_SYNC)) return false;
    if (is_batch(r)) return changes_rows(s) || has(s, 0, "CALL");
    if (has(s, 0, "END")) return !r->set_reads_tables;
    return has(s, 0, "INSERT EXECUTE") && silt_remote_statement_mentions(s, "INSERT") &&
           !silt_remote_statement_mentions(s, "FROM TABLE");
}

static void choose_settings(const remote *r, const silt_remote_statement *s, silt_options *out) {
    if (must_wait(r, s)) silt_options_set(out, DML_SYNC, "true");
    if (!changes_rows(s) && !has(s, 0, "SELECT WITH VALUES TABLE (")) return;
    const silt_options *settings = silt_channel_settings(r->channel);
    if (!silt_options_get(settings, JOB_ID)) {
        SILT_AUTO_FREE char *id =
            silt_sprintf("%016" PRIx64 "%016" PRIx64, silt_random(), silt_random());
        silt_options_set(out, JOB_ID, id);
    }
    /* Flink would name the job by its text, for all on the cluster to see. */
    if (s->has_secrets && !changes_rows(s) && !silt_options_get(settings, "pipeline.name")) {
        silt_options_set(out, "pipeline.name", "collect");
    }
}

/* RESET gives the gateway's defaults, not those that the session began with. */
static silt_status follow_settings(remote *r, const silt_remote_statement *s, silt_error *err) {
    static const atomic_bool never = false;
    const char *key = silt_remote_statement_string(s, 1);
    SILT_EACH(option, &r->initial) {
        if (!has(s, 0, "RESET") || (key && strcmp(key, option->key) != 0)) continue;
        SILT_LOCAL(silt_buf) sql = {0};
        silt_buf_printf(&sql, "SET '%s' = ", option->key);
        silt_sql_print_string(silt_slice_of(option->value), &sql);
        SILT_TRY(silt_operation_run(r->channel, silt_buf_text(&sql), NULL, &never, NULL, err));
    }
    SILT_TRY(silt_channel_read_settings(r->channel, err));
    silt_gateway_log_traces(r->gateway, setting_is(r, "sql-client.verbose", "true"));
    return SILT_OK;
}

/* The lists of names, and a query's rows, are data. */
static bool may_repeat_options(const silt_remote_statement *s) {
    return has(s, 0, "SET EXPLAIN") || (has(s, 0, "SHOW") && has(s, 1, "CREATE JOBS")) ||
           (has(s, 0, "DESC DESCRIBE") && has(s, 1, "CATALOG DATABASE JOB"));
}

static void give_rows(const remote *r, const silt_remote_statement *s, silt_operation *operation,
                      silt_result *out) {
    const silt_type *row = operation->schema.row;
    operation->hides_secrets = may_repeat_options(s);
    out->kind = SILT_RESULT_ROWS;
    out->schema = row;
    out->rows = &operation->rows;
    out->max_column_width = silt_remote_column_width(silt_channel_settings(r->channel));
    out->is_stream = operation->page.is_query && !is_batch(r);
    out->is_text = (has(s, 0, "EXPLAIN") || (has(s, 0, "SHOW") && has(s, 1, "CREATE"))) &&
                   row->field_count == 1 && silt_type_is_text(row->fields[0].type);
    if (operation->schema.flattened && r->shows_structure) {
        silt_log(SILT_LOG_WARN,
                 "nested values with strings, as in `%s`, are given as text: the gateway has no "
                 "JSON for a result with a VARIANT, a RAW, or a map whose keys are no strings",
                 operation->schema.flattened);
    }
}

static silt_status submit(remote *r, silt_remote_statement *s, silt_result *out, silt_error *err) {
    SILT_LOCAL(silt_options) own = {0};
    choose_settings(r, s, &own);
    const silt_options *settings = silt_channel_settings(r->channel);
    SILT_AUTO(silt_operation) operation = NULL;
    silt_status status = silt_operation_start(r->channel, silt_buf_text(&s->text), &own,
                                              &r->is_cancelled, &operation, err);
    if (status == SILT_EUNAVAILABLE) {
        silt_error_cure(err, "check whether the statement took effect before you run it again");
    }
    SILT_TRY(status);
    status = silt_operation_await(operation, err);
    if (status == SILT_ECANCELLED) {
        status = silt_operation_cancel(&operation, silt_options_get(&own, JOB_ID), settings, err);
    }
    SILT_TRY(status);
    const silt_wire_page *page = &operation->page;
    bool is_submission = !page->is_query && *page->job_id && !has(s, 0, "CALL");
    if (is_submission && !silt_options_get(&own, DML_SYNC)) {
        out->kind = SILT_RESULT_JOB;
        memcpy(out->job_id, page->job_id, SILT_JOB_ID_SIZE);
        if (!setting_is(r, DML_SYNC, "true")) silt_remote_jobs_add(r->jobs, page->job_id, settings);
    } else if (page->has_content && !is_submission && !changes_rows(s)) {
        give_rows(r, s, SILT_TAKE(operation), out);
    }
    return SILT_OK;
}

/* Flink's STOP JOB returns while the job is still ending. */
static silt_status stop_job(remote *r, silt_remote_statement *s, const char *id, silt_result *out,
                            silt_error *err) {
    bool is_followed = silt_remote_jobs_expect_stop(r->jobs, id, true);
    silt_status status = submit(r, s, out, err);
    if (status != SILT_OK) silt_remote_jobs_expect_stop(r->jobs, id, false);
    while (status == SILT_OK && is_followed && !atomic_load(&r->is_cancelled)) {
        if (silt_remote_jobs_wait(r->jobs, id, CHECK_EVERY_MS)) break;
    }
    return status;
}

static silt_status run(remote *r, silt_remote_statement *s, silt_result *out, silt_error *err) {
    const char *key = silt_remote_statement_string(s, 1);
    const char *value = silt_remote_statement_string(s, 3),
               *id = silt_remote_statement_string(s, 2);
    if (s->tokens.count == 2 && has(s, 0, "EXIT QUIT")) {
        out->kind = SILT_RESULT_EXIT;
        return SILT_OK;
    }
    if (s->tokens.count == 2 && has(s, 0, "HELP CLEAR")) {
        return silt_fail(err, SILT_EINVALID, "this is a command of the client");
    }
    if (has(s, 0, "STOP") && has(s, 1, "JOB") && id) return stop_job(r, s, id, out, err);
    if (has(s, 0, "SET") && key && value) SILT_TRY(silt_remote_check_setting(key, value, err));
    if (s->tokens.count == 2 && has(s, 0, "END")) r->is_in_set = false;
    SILT_TRY(submit(r, s, out, err));
    if (has(s, 0, "BEGIN")) {
        r->is_in_set = true;
        r->set_reads_tables = false;
    }
    r->set_reads_tables |= r->is_in_set && silt_remote_statement_mentions(s, "FROM TABLE");
    return has(s, 0, "SET RESET") && !out->rows ? follow_settings(r, s, err) : SILT_OK;
}

static silt_status execute(silt_engine *self, silt_script *script, silt_result *out,
                           silt_error *err) {
    remote *r = (remote *)self;
    *out = (silt_result){SILT_RESULT_END};
    atomic_store(&r->is_cancelled, false);
    SILT_LOCAL(silt_remote_statement) s = {0};
    SILT_TRY(silt_remote_statement_read(script, silt_gateway_veil(r->gateway), &s, err));
    if (s.tokens.count == 1) return SILT_OK;
    *out = (silt_result){.kind = SILT_RESULT_DONE, .at = s.tokens.items[0].at};
    silt_status status = run(r, &s, out, err);
    if (status != SILT_OK) silt_remote_statement_locate(&s, err);
    return status;
}

static void cancel(silt_engine *self) {
    atomic_store(&((remote *)self)->is_cancelled, true);
}

static silt_status check_finished(silt_engine *self, silt_error *err) {
    if (!((remote *)self)->is_in_set) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "add END;",
                          "BEGIN STATEMENT SET has no END, so its statements did not run");
}

static bool describe_job(silt_engine *self, size_t index, silt_job_info *out) {
    return silt_remote_jobs_describe(((remote *)self)->jobs, index, out);
}

static bool take_ended_job(silt_engine *self, silt_job_info *out) {
    return silt_remote_jobs_take_ended(((remote *)self)->jobs, out);
}

static bool wait_for_jobs(silt_engine *self, int64_t timeout_ms) {
    return silt_remote_jobs_wait(((remote *)self)->jobs, NULL, timeout_ms);
}

static void leave_jobs(silt_engine *self) {
    silt_job_info job;
    for (size_t i = 0; describe_job(self, i, &job); i++) {
        if (job.phase != SILT_JOB_RUNNING) continue;
        silt_cli_say("[INFO] Job %s runs on in the %s. STOP JOB ends it.\n", job.id,
                     self->is_flink ? "cluster" : "service");
    }
}

static void destroy(silt_engine *self) {
    remote *r = (remote *)self;
    silt_remote_jobs_free(r->jobs);
    silt_channel_free(r->channel);
    silt_gateway_free(r->gateway);
    silt_options_clear(&r->initial);
    free(r);
}

static silt_status use_warehouse(remote *r, const silt_remote_setup *setup, silt_error *err) {
    SILT_AUTO_FREE char *sql = NULL;
    SILT_TRY(silt_remote_catalog(setup->warehouse, setup->catalog_options, &sql, err));
    SILT_LOCAL(silt_remote_statement) s = {0};
    SILT_TRY(silt_remote_statement_read(&(silt_script){silt_slice_of(sql), 0},
                                        silt_gateway_veil(r->gateway), &s, err));
    silt_status status =
        silt_operation_run(r->channel, silt_buf_text(&s.text), NULL, &r->is_cancelled, NULL, err);
    if (status != SILT_OK && strstr(err->message, "factory for identifier 'paimon'")) {
        silt_error_cure(err, "put Paimon's connector into lib/ of the gateway and the cluster");
    }
    SILT_TRY(status);
    return silt_operation_run(r->channel, "USE CATALOG paimon", NULL, &r->is_cancelled, NULL, err);
}

silt_status silt_remote_engine_open(const silt_remote_setup *setup, silt_engine **out,
                                    silt_error *err) {
    remote *r = SILT_NEW(remote);
    r->engine = (silt_engine){.execute = execute,
                              .cancel = cancel,
                              .check_finished = check_finished,
                              .describe_job = describe_job,
                              .take_ended_job = take_ended_job,
                              .wait_for_jobs = wait_for_jobs,
                              .leave_jobs = leave_jobs,
                              .destroy = destroy};
    SILT_AUTO(silt_engine) engine = &r->engine;
    r->shows_structure = setup->shows_structure;
    silt_remote_initial_settings(setup->warehouse != NULL, &r->initial);
    SILT_TRY(silt_gateway_connect(setup->url, &r->gateway, err));
    engine->gateway = silt_gateway_name(r->gateway);
    engine->is_flink = !silt_gateway_is_silt(r->gateway);
    if (!engine->is_flink) engine->execute = silt_served_execute;
    SILT_TRY(silt_channel_open(r->gateway, &r->initial, &r->channel, err));
    r->jobs = silt_remote_jobs_new(r->gateway);
    if (setup->warehouse) {
        SILT_TRY_CTX((engine->is_flink ? use_warehouse : silt_served_use_warehouse)(r, setup, err),
                     err, "--warehouse");
    }
    *out = SILT_TAKE(engine);
    return SILT_OK;
}
