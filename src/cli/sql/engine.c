#include "cli/sql/engine.h"

#include "cli/cli.h"

static silt_status inform(void *engine, silt_script *script, silt_result *out, silt_error *err) {
    return ((silt_engine *)engine)->execute(engine, script, out, err);
}

silt_informant silt_engine_informant(silt_engine *engine) {
    return (silt_informant){inform, engine, engine->is_flink};
}

size_t silt_engine_count_jobs(silt_engine *engine, silt_job_phase phase) {
    size_t count = 0;
    silt_job_info job;
    for (size_t i = 0; engine->describe_job(engine, i, &job); i++) count += job.phase == phase;
    return count;
}

typedef struct {
    silt_engine engine;
    silt_session *session;
} local;

static silt_session *session_of(silt_engine *self) {
    return ((local *)self)->session;
}

static silt_background *jobs_of(silt_engine *self) {
    return silt_session_jobs(session_of(self));
}

static silt_status execute(silt_engine *self, silt_script *script, silt_result *out,
                           silt_error *err) {
    return silt_session_execute(session_of(self), script, out, err);
}

static void cancel(silt_engine *self) {
    silt_session_cancel(session_of(self));
}

static silt_status check_finished(silt_engine *self, silt_error *err) {
    return silt_session_check_finished(session_of(self), err);
}

static bool describe_job(silt_engine *self, size_t index, silt_job_info *out) {
    return silt_background_describe(jobs_of(self), index, out);
}

static bool take_ended_job(silt_engine *self, silt_job_info *out) {
    return silt_background_take_ended(jobs_of(self), out);
}

static bool wait_for_jobs(silt_engine *self, int64_t timeout_ms) {
    return silt_background_wait(jobs_of(self), NULL, timeout_ms);
}

static void leave_jobs(silt_engine *self) {
    size_t stopped_before = silt_engine_count_jobs(self, SILT_JOB_STOPPED);
    silt_background_stop(jobs_of(self), NULL);
    wait_for_jobs(self, -1);
    size_t stopped = silt_engine_count_jobs(self, SILT_JOB_STOPPED) - stopped_before;
    if (stopped) {
        silt_cli_say("[INFO] Committed and stopped %zu job%s.\n", stopped, stopped == 1 ? "" : "s");
    }
}

static void destroy(silt_engine *self) {
    silt_session_free(session_of(self));
    free(self);
}

silt_status silt_local_engine_open(const char *warehouse, const silt_options *options,
                                   silt_printer printer, silt_engine **out, silt_error *err) {
    silt_session *session = NULL;
    SILT_TRY(silt_session_open(warehouse, options, &session, err));
    silt_session_set_printer(session, printer);
    local *self = SILT_NEW(local);
    self->session = session;
    self->engine = (silt_engine){.execute = execute,
                                 .cancel = cancel,
                                 .check_finished = check_finished,
                                 .describe_job = describe_job,
                                 .take_ended_job = take_ended_job,
                                 .wait_for_jobs = wait_for_jobs,
                                 .leave_jobs = leave_jobs,
                                 .destroy = destroy};
    *out = &self->engine;
    return SILT_OK;
}
