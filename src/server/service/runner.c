/* A job's thread. Each run has a session of its own and starts from what is committed, so a
 * failure, a change of settings and a new process all come to the same. */
#include <inttypes.h>

#include "base/clock.h"
#include "server/service/internal.h"
#include "sql/syntax/source.h"

enum {
    LOOK_EVERY_MS = 100,
    FIRST_BACK_OFF_MS = 1000,
    MAX_BACK_OFF_MS = 60000, /* a run that lasts as long counts as a recovery */
};

typedef struct {
    silt_hosted_job *job;
    int64_t sampled_at_ms, sampled_rows;
} runner;

static bool must_end(const silt_hosted_job *job) {
    SILT_LOCK(&job->service->lock);
    return job->must_stop || job->must_restart;
}

static void set_session(silt_hosted_job *job, silt_session *session) {
    SILT_LOCK(&job->service->lock);
    job->session = session;
}

static void note_running(silt_hosted_job *job) {
    SILT_LOCK(&job->service->lock);
    if (!job->must_stop) job->state = SILT_HOSTED_RUNNING;
    job->is_on_trial = job->is_failing = false;
}

static void sample(runner *self) {
    silt_hosted_job *job = self->job;
    int64_t now_ms = silt_steady_ms(), span_ms = now_ms - self->sampled_at_ms;
    if (span_ms < SILT_SAMPLE_EVERY_MS) return;
    SILT_LOCAL(silt_figures) figures = {0};
    silt_meter_read(job->meter, SILT_READ_TOTALS, &figures);
    double rate = (double)(figures.rows - self->sampled_rows) * 1000 / (double)span_ms;
    self->sampled_at_ms = now_ms;
    self->sampled_rows = figures.rows;
    SILT_LOCK(&job->service->lock);
    if (job->samples.count == SILT_SAMPLES_KEPT)
        memmove(job->samples.items, job->samples.items + 1,
                --job->samples.count * sizeof(silt_sample));
    SILT_PUSH(&job->samples, (silt_sample){silt_wall_ms(), figures.lag_ms, rate});
}

static bool has_read_all(silt_meter *meter) {
    SILT_LOCAL(silt_figures) figures = {0};
    silt_meter_read(meter, SILT_READ_TABLES, &figures);
    SILT_EACH(table, &figures.tables) {
        const char *phase = table->progress.phase;
        if (!silt_same_text(phase, "following") && !silt_same_text(phase, "gone")) return false;
    }
    return true;
}

static silt_status configure(silt_session *session, const json_t *record, silt_error *err) {
    SILT_LOCAL(silt_options) settings = {0};
    SILT_AUTO_FREE char *interval =
        silt_sprintf("%" PRId64, silt_json_int(record, "interval_ms", 0));
    SILT_AUTO_FREE char *pause = silt_sprintf("%" PRId64, silt_json_int(record, "min_pause_ms", 0));
    silt_options_set(&settings, "pipeline.name", silt_json_text(record, "state_name"));
    silt_options_set(&settings, "pipeline.resume",
                     json_is_true(json_object_get(record, "fresh")) ? "false" : "true");
    silt_options_set(&settings, "execution.checkpointing.interval", interval);
    silt_options_set(&settings, "execution.checkpointing.min-pause", pause);
    return silt_session_configure(session, &settings, err);
}

static silt_status launch(silt_hosted_job *job, silt_session *session, const json_t *record,
                          silt_error *err) {
    SILT_TRY(configure(session, record, err));
    silt_script script = {silt_slice_of(silt_json_text(record, "script")), 0};
    for (;;) {
        if (must_end(job)) return silt_fail(err, SILT_ECANCELLED, "it was stopped");
        SILT_LOCAL(silt_result) result = {0};
        silt_status status = silt_session_execute(session, &script, &result, err);
        if (status != SILT_OK) silt_error_unlocate(err);
        if (status != SILT_OK || result.kind == SILT_RESULT_JOB) return status;
        if (result.kind == SILT_RESULT_END)
            return silt_fail(err, SILT_EINVALID, "its script starts no job");
    }
}

static silt_status follow(runner *self, silt_session *session, const json_t *record,
                          bool *has_finished, silt_error *err) {
    silt_hosted_job *job = self->job;
    silt_background *running = silt_session_jobs(session);
    bool reads_anew = json_is_true(json_object_get(record, "fresh")) &&
                      strcmp(silt_json_text(record, "kind"), "sync") == 0;
    while (!silt_background_wait(running, NULL, LOOK_EVERY_MS)) {
        sample(self);
        if (must_end(job)) {
            silt_background_stop(running, NULL);
        } else if (reads_anew && has_read_all(job->meter)) {
            reads_anew = false;
            SILT_TRY(silt_service_amend_job(job->service, job->id,
                                            json_pack("{sb}", "fresh", false), false, err));
        }
    }
    silt_job_info end;
    silt_background_describe(running, 0, &end);
    *has_finished = end.phase == SILT_JOB_FINISHED;
    if (end.phase != SILT_JOB_FAILED) return SILT_OK;
    silt_session_hide_secrets(session, &end.error);
    return silt_error_copy(err, &end.error);
}

static void print_to_log(void *context, silt_slice line, bool is_error_stream) {
    (void)context, (void)is_error_stream;
    silt_log(SILT_LOG_INFO, "%.*s", SILT_SLICE_ARGS(line));
}

static silt_status run_once(runner *self, bool *has_finished, silt_error *err) {
    silt_hosted_job *job = self->job;
    SILT_AUTO(json_t) record = silt_shelf_get(job->service->records, job->id);
    silt_session_host host = silt_session_host_of(job->service, SILT_FOR_A_JOB);
    host.job = job;
    host.host.meter = job->meter;
    SILT_AUTO(silt_session) session = silt_session_new_hosted(&host.host);
    silt_session_set_printer(session, (silt_printer){print_to_log, NULL});
    set_session(job, session);
    silt_status status = launch(job, session, record, err);
    set_session(job, NULL);
    if (status != SILT_OK) return must_end(job) ? SILT_OK : status;
    note_running(job);
    SILT_TRY(follow(self, session, record, has_finished, err));
    if (!*has_finished) return SILT_OK;
    return silt_service_amend_job(job->service, job->id,
                                  json_pack("{ss sb}", "wanted", "finished", "fresh", false), false,
                                  err);
}

static void tell_failure(silt_hosted_job *job, const silt_error *err) {
    silt_meter_count_error(job->meter);
    silt_meter_add_news(job->meter, SILT_NEWS_ERROR, err->message);
    const silt_log_listener *listener = silt_log_listen(NULL);
    silt_log(SILT_LOG_WARN, "%s: it has failed: %s%s%s", listener->label, err->message,
             err->cure[0] ? "; " : "", err->cure);
    silt_log_listen(listener);
}

/* Whether there is to be another run. If not, the job is no longer this thread's. A job that has
 * lost its tables to another run must not take them back, or the two would take turns for ever. */
static bool conclude(silt_hosted_job *job, const silt_error *failure, bool has_finished,
                     int64_t back_off_ms) {
    silt_meter_set_lag(job->meter, -1);
    silt_meter_set_waiting(job->meter, false);
    SILT_LOCK(&job->service->lock);
    job->is_failing = failure != NULL;
    if (failure) {
        if (!job->failure) job->failure = SILT_NEW(silt_error);
        *job->failure = *failure;
        job->failure_ms = silt_wall_ms();
        job->retry_at_ms = job->failure_ms + back_off_ms;
        bool is_final = job->must_stop || job->is_on_trial || failure->status == SILT_EFENCED;
        job->state = is_final ? SILT_HOSTED_FAILED : SILT_HOSTED_RESTARTING;
    } else if (has_finished || job->must_stop) {
        job->state = has_finished ? SILT_HOSTED_FINISHED : SILT_HOSTED_STOPPED;
    }
    return silt_hosted_job_is_active(job);
}

static void begin_again(silt_hosted_job *job) {
    SILT_LOCK(&job->service->lock);
    job->restarts += job->state == SILT_HOSTED_RESTARTING;
    job->must_restart = false;
    if (!job->must_stop) job->state = SILT_HOSTED_STARTING;
}

static void *run(void *argument) {
    silt_hosted_job *job = argument;
    SILT_AUTO(json_t) record = silt_shelf_get(job->service->records, job->id);
    SILT_AUTO_FREE char *label = silt_sprintf("job '%s'", silt_json_text(record, "name"));
    silt_log_listener listener = {silt_meter_hear, job->meter, label, false};
    silt_log_listen(&listener);
    SILT_LOCAL(silt_figures) before = {0};
    silt_meter_read(job->meter, SILT_READ_TOTALS, &before);
    runner self = {job, silt_steady_ms(), before.rows};
    for (int64_t back_off_ms = 0;; begin_again(job)) {
        int64_t start_ms = silt_steady_ms();
        bool has_finished = false;
        silt_error err = {0};
        bool has_failed = run_once(&self, &has_finished, &err) != SILT_OK;
        if (has_failed) tell_failure(job, &err);
        if (!has_failed || silt_steady_ms() - start_ms >= MAX_BACK_OFF_MS) back_off_ms = 0;
        if (has_failed)
            back_off_ms = SILT_MIN(SILT_MAX(2 * back_off_ms, FIRST_BACK_OFF_MS), MAX_BACK_OFF_MS);
        if (!conclude(job, has_failed ? &err : NULL, has_finished, back_off_ms)) break;
        for (int64_t until_ms = silt_steady_ms() + back_off_ms;
             silt_steady_ms() < until_ms && !must_end(job); silt_sleep_ms(LOOK_EVERY_MS)) {
            sample(&self);
        }
    }
    silt_log_listen(NULL);
    return NULL;
}

void silt_runner_start(silt_hosted_job *job) {
    if (job->has_thread) pthread_join(job->thread, NULL);
    job->state = SILT_HOSTED_STARTING;
    job->must_stop = job->must_restart = job->is_failing = false;
    free(SILT_TAKE(job->failure));
    job->start_ms = silt_wall_ms();
    job->has_thread = true;
    job->thread = silt_thread_start("silt-runner", run, job);
}

void silt_runner_stop(silt_hosted_job *job) {
    if (!silt_hosted_job_is_active(job)) return;
    job->must_stop = true;
    job->state = SILT_HOSTED_STOPPING;
    if (job->session) silt_session_cancel(job->session);
}
