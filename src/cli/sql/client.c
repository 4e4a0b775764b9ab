#include "cli/sql/client.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "cli/sql/help.h"

static atomic_int output_error; /* the errno value with which a job's printing has failed */

static silt_status fail_output(int code, silt_error *err) {
    if (code != EPIPE) return silt_fail_errno(err, code, "cannot write to standard output");
    raise(SIGPIPE); /* which is blocked until the session has cleaned up */
    return silt_fail(err, SILT_EIO, "standard output was closed");
}

static silt_status write_result(void *context, silt_slice text, silt_error *err) {
    (void)context;
    return silt_cli_write(stdout, text) ? SILT_OK : fail_output(errno, err);
}

void silt_client_print_line(void *context, silt_slice line, bool is_error_stream) {
    (void)context;
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_slice(&text, line);
    silt_buf_add_char(&text, '\n');
    bool is_written = silt_cli_write(is_error_stream ? stderr : stdout, silt_buf_slice(&text));
    if (!is_written && !is_error_stream) atomic_store(&output_error, errno);
}

bool silt_client_must_end(silt_client *client) {
    return silt_cli_stop_requested() ||
           (atomic_load(&client->is_interactive)
                ? silt_cli_interrupted()
                : atomic_load(&output_error) ||
                      silt_engine_count_jobs(client->engine, SILT_JOB_FAILED));
}

bool silt_client_take_interrupt(silt_client *client) {
    SILT_LOCK(&client->lock);
    return silt_cli_take_interrupt();
}

static bool has_failed_unseen(const silt_client *client, const silt_job_info *job) {
    return job->phase == SILT_JOB_FAILED && strcmp(job->id, client->blamed_job) != 0;
}

static bool is_out_of_sight(const silt_client *client, const silt_job_info *job) {
    return client->engine->gateway && job->error.status == SILT_EUNAVAILABLE;
}

static void announce_jobs(silt_client *client) {
    silt_engine *engine = client->engine;
    for (silt_job_info job; client->announces && engine->take_ended_job(engine, &job);) {
        if (job.phase == SILT_JOB_FINISHED) {
            silt_cli_say("[INFO] Job %s (%s) has finished.\n", job.id, job.name);
        } else if (has_failed_unseen(client, &job)) {
            bool has_cure = job.error.cure[0];
            silt_cli_say("[ERROR] Job %s (%s) %s. Reason:\n%s%s%s\n", job.id, job.name,
                         is_out_of_sight(client, &job) ? "cannot be followed" : "has failed",
                         job.error.message, has_cure ? "\n  fix: " : "", job.error.cure);
        }
    }
}

void silt_client_announce(silt_client *client, bool is_now) {
    SILT_LOCK(&client->lock);
    client->announces = is_now && atomic_load(&client->is_interactive);
    announce_jobs(client);
}

/* A signal handler cannot take the session's lock, so a thread passes the request on. */
static void *watch(void *argument) {
    silt_client *client = argument;
    for (int64_t pause_ms = 0; !silt_queue_drained(client->closing);) {
        pause_ms = silt_next_pause_ms(pause_ms);
        silt_queue_pop(client->closing, pause_ms);
        SILT_LOCK(&client->lock);
        if (silt_client_must_end(client)) client->engine->cancel(client->engine);
        announce_jobs(client);
    }
    return NULL;
}

silt_client *silt_client_new(silt_engine *engine, silt_renderer *render) {
    silt_client *client = SILT_NEW(silt_client);
    client->engine = engine;
    client->render = render;
    pthread_mutex_init(&client->lock, NULL);
    client->closing = silt_queue_new(1, free);
    client->watcher = silt_thread_start("sql-watch", watch, client);
    return client;
}

void silt_client_free(silt_client *client) {
    if (!client) return;
    silt_queue_close(client->closing);
    pthread_join(client->watcher, NULL);
    silt_queue_free(client->closing);
    silt_engine_free(client->engine);
    pthread_mutex_destroy(&client->lock);
    free(client);
}

static silt_status show(silt_client *client, const silt_result *result, silt_error *err) {
    if (result->kind == SILT_RESULT_ROWS) {
        return client->render(result, (silt_text_sink){write_result, NULL}, err);
    }
    bool is_interactive = atomic_load(&client->is_interactive);
    SILT_AUTO_FREE char *count = silt_render_count(result);
    if (count && (is_interactive || client->render == silt_render_tableau)) {
        silt_cli_say("%s%s\n", is_interactive ? "[INFO] " : "", count);
    } else if (result->kind == SILT_RESULT_JOB) {
        silt_cli_say("[INFO] SQL update statement has been successfully submitted:\nJob ID: %s\n",
                     result->job_id);
    }
    client->has_exited = result->kind == SILT_RESULT_EXIT;
    return SILT_OK;
}

/* HELP and CLEAR are the client's own, so the engine has refused them. */
static bool run_command(const silt_client *client, silt_script script) {
    if (silt_statement_is_word(script.text, script.offset, "HELP")) {
        silt_sql_print_help(client->engine);
        return true;
    }
    if (!silt_statement_is_word(script.text, script.offset, "CLEAR")) return false;
    if (silt_cli_has_terminal()) silt_cli_write(stderr, silt_slice_of("\033[H\033[2J"));
    return true;
}

silt_status silt_client_step(silt_client *client, silt_script *script, silt_result_kind *out,
                             silt_error *err) {
    SILT_LOCAL(silt_result) result = {0};
    silt_script before = *script;
    silt_status status = client->engine->execute(client->engine, script, &result, err);
    *out = status == SILT_OK ? result.kind : SILT_RESULT_ROWS;
    if (status != SILT_OK) {
        memcpy(client->blamed_job, result.job_id, SILT_JOB_ID_SIZE);
        return run_command(client, before) ? SILT_OK : status;
    }
    silt_client_announce(client, result.is_stream);
    status = show(client, &result, err);
    silt_client_announce(client, false);
    if (status == SILT_ECANCELLED && result.is_stream) {
        script->offset = script->text.size;
        return SILT_OK;
    }
    if (status != SILT_OK) silt_error_locate(err, script->text, result.at);
    return status;
}

silt_status silt_client_leave_jobs(silt_client *client, silt_error *err) {
    silt_engine *engine = client->engine;
    engine->leave_jobs(engine);
    silt_status status = SILT_OK;
    for (silt_job_info job; engine->take_ended_job(engine, &job);) {
        if (!has_failed_unseen(client, &job)) continue;
        if (status != SILT_OK) silt_cli_print_error(err);
        status = silt_error_copy(err, &job.error);
        silt_error_wrap(err, "job %s (%s) %s", job.id, job.name,
                        is_out_of_sight(client, &job) ? "cannot be followed" : "failed");
        err->line = 0;
    }
    int code = atomic_load(&output_error);
    return status == SILT_OK && code ? fail_output(code, err) : status;
}

static silt_status run_statements(silt_client *client, silt_sql_input *input, silt_error *err) {
    silt_script rest = {0};
    while (!client->has_exited) {
        rest.text = silt_buf_slice(&input->text);
        if (silt_client_must_end(client)) {
            bool is_cut_short = silt_holds_statement(rest.text, rest.offset);
            bool has_jobs = silt_engine_count_jobs(client->engine, SILT_JOB_RUNNING) ||
                            silt_engine_count_jobs(client->engine, SILT_JOB_STOPPED);
            if (!is_cut_short || has_jobs) break;
            return silt_fail(err, SILT_ECANCELLED, "stopped before the end of the script");
        }
        silt_result_kind kind = SILT_RESULT_END;
        SILT_TRY(silt_client_step(client, &rest, &kind, err));
        if (kind != SILT_RESULT_END) continue;
        if (!input->is_open) break;
        SILT_TRY(silt_sql_input_poll(input, err));
    }
    return SILT_OK;
}

silt_status silt_client_run_script(silt_client *client, silt_sql_input *input, silt_error *err) {
    silt_status status = run_statements(client, input, err);
    if (status != SILT_OK && input->file) silt_error_wrap(err, "%s", input->file);
    return status;
}
