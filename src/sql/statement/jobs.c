/* Starting, listing and stopping jobs: the session's own, or those of its host. */
#include "sql/statement/jobs.h"

#include "base/clock.h"
#include "sql/statement/definitions.h"

void silt_job_list_clear(silt_job_list *jobs) {
    SILT_EACH(job, jobs) {
        free(job->name);
        free(job->failure);
        silt_strings_clear(&job->targets);
    }
    SILT_VEC_CLEAR(jobs);
}

static bool has_own_jobs(const silt_session *session) {
    return !session->host || session->host->hosting == SILT_FOR_A_JOB;
}

static void list_jobs(silt_session *session, silt_job_list *out) {
    if (!has_own_jobs(session)) {
        session->host->list_jobs(session->host, out);
        return;
    }
    /* Flink calls a job that was stopped with a savepoint FINISHED, and one without CANCELED. */
    static const char *const phases[] = {"RUNNING", "FINISHED", "CANCELED", "FAILED"};
    silt_job_info info;
    for (size_t i = 0; silt_background_describe(session->jobs, i, &info); i++) {
        silt_listed_job job = {.name = silt_strdup(info.name),
                               .start_ms = info.start_ms,
                               .status = phases[info.phase],
                               .is_active = info.phase == SILT_JOB_RUNNING};
        memcpy(job.id, info.id, sizeof job.id);
        if (info.phase == SILT_JOB_FAILED) *(job.failure = SILT_NEW(silt_error)) = info.error;
        SILT_PUSH(out, job);
    }
}

/* Lends it from `all`, which it fills. */
static silt_status find_job(silt_session *session, const char *id, silt_job_list *all,
                            const silt_listed_job **out, silt_error *err) {
    list_jobs(session, all);
    SILT_EACH(job, all) {
        *out = job;
        if (strcmp(job->id, id) == 0) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ENOTFOUND,
                          session->host ? "SHOW JOBS lists them"
                                        : "SHOW JOBS lists those of this session",
                          "there is no job '%s'", id);
}

static silt_status ask_to_stop(silt_session *session, const char *id, silt_error *err) {
    if (!has_own_jobs(session)) return session->host->stop_job(session->host, id, err);
    silt_background_stop(session->jobs, id);
    return SILT_OK;
}

silt_status silt_execution_await_job(silt_execution *x, const char *id, bool stops,
                                     silt_error *err) {
    silt_session *session = x->session;
    for (int64_t pause_ms = 0;;) {
        SILT_LOCAL(silt_job_list) all = {0};
        const silt_listed_job *job = NULL;
        SILT_TRY(find_job(session, id, &all, &job, err));
        if (!job->is_active) return job->failure ? silt_error_copy(err, job->failure) : SILT_OK;
        if (job->failure && stops) {
            silt_error_copy(err, job->failure);
            silt_error_wrap(err, "the job '%s' has failed, and restarts by itself", id);
            return silt_error_status(err);
        }
        pause_ms = silt_next_pause_ms(pause_ms);
        if (has_own_jobs(session)) {
            silt_background_wait(session->jobs, id, pause_ms);
        } else {
            silt_sleep_ms(pause_ms);
        }
        if (silt_interrupter_check(&session->interrupter, err) == SILT_OK) continue;
        if (!stops) return SILT_ECANCELLED;
        if (!has_own_jobs(session)) { /* a session's end must not be its jobs' */
            return silt_fail_cure(err, SILT_ECANCELLED, "STOP JOB ends it",
                                  "the wait was cancelled, and the job '%s' runs on", id);
        }
        SILT_TRY(ask_to_stop(session, id, err));
    }
}

silt_status silt_execution_start_job(silt_execution *x, const char *name, silt_job_work work,
                                     silt_error *err) {
    silt_host *host = x->session->host;
    silt_job_settings settings;
    silt_status status = silt_job_settings_read(&x->session->options, &settings, err);
    if (status == SILT_OK && host) status = host->is_starting(host, err);
    if (status != SILT_OK) {
        work.destroy(work.context);
        return status;
    }
    x->result->kind = SILT_RESULT_JOB;
    silt_background_start(x->session->jobs, settings.name ? settings.name : name, work,
                          x->result->job_id);
    return settings.waits ? silt_execution_await_job(x, x->result->job_id, true, err) : SILT_OK;
}

static void give_jobs(silt_execution *x, const silt_listed_job *jobs, size_t count) {
    const silt_type *text = silt_type_of(SILT_VARCHAR);
    const silt_field fields[] = {
        {.name = "job id", .type = text},
        {.name = "job name", .type = text},
        {.name = "status", .type = text},
        {.name = "start time", .type = silt_type_sized(SILT_TIMESTAMP_LTZ, 3)},
    };
    silt_batch *rows = silt_batch_new(silt_type_row(fields, SILT_COUNT(fields)), 0);
    for (size_t i = 0; i < count; i++) {
        silt_column_add_text(rows->columns[0], jobs[i].id);
        silt_column_add_text(rows->columns[1], jobs[i].name);
        silt_column_add_text(rows->columns[2], jobs[i].status);
        silt_column_add_int(rows->columns[3], (silt_i128)jobs[i].start_ms * 1000);
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
}

silt_status silt_run_show_jobs(silt_execution *x, silt_error *err) {
    (void)err;
    SILT_LOCAL(silt_job_list) all = {0};
    list_jobs(x->session, &all);
    give_jobs(x, all.items, all.count);
    return SILT_OK;
}

silt_status silt_run_describe_job(silt_execution *x, silt_error *err) {
    SILT_LOCAL(silt_job_list) all = {0};
    const silt_listed_job *job = NULL;
    SILT_TRY(find_job(x->session, x->statement->name.items[0].text, &all, &job, err));
    give_jobs(x, job, 1);
    return SILT_OK;
}

silt_status silt_run_stop_job(silt_execution *x, silt_error *err) {
    const char *id = x->statement->name.items[0].text;
    SILT_LOCAL(silt_job_list) all = {0};
    const silt_listed_job *job = NULL;
    SILT_TRY(find_job(x->session, id, &all, &job, err));
    if (!job->is_active) {
        return silt_fail(err, SILT_EINVALID, "the job '%s' has %s already", id,
                         job->failure ? "failed" : "ended");
    }
    if (silt_session_is_dry(x->session)) return SILT_OK;
    SILT_TRY(ask_to_stop(x->session, id, err));
    return silt_execution_await_job(x, id, false, err);
}
