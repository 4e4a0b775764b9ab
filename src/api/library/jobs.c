#include "api/library/env.h"

static silt_status find_job(silt_env *env, const char *job_id, silt_job_info *out,
                            silt_error *err) {
    SILT_API_NEEDS(env);
    SILT_API_NEEDS(job_id);
    return silt_background_find(silt_session_jobs(env->session), job_id, out, err);
}

static silt_status get_status(silt_env *env, const char *job_id, silt_job_status *out,
                              silt_error *err) {
    static const silt_job_status statuses[] = {[SILT_JOB_RUNNING] = SILT_STATE_RUNNING,
                                               [SILT_JOB_FINISHED] = SILT_STATE_FINISHED,
                                               [SILT_JOB_STOPPED] = SILT_STATE_STOPPED,
                                               [SILT_JOB_FAILED] = SILT_STATE_FAILED};
    SILT_API_NEEDS(out);
    silt_job_info job;
    SILT_TRY(find_job(env, job_id, &job, err));
    *out = statuses[job.phase];
    return SILT_OK;
}

silt_code silt_env_job_status(silt_env *env, const char *job_id, silt_job_status *out,
                              silt_failure *failure) {
    SILT_API_RETURN(get_status(env, job_id, out, err));
}

/* For one job, or with NULL for all. */
static silt_code await(silt_env *env, const char *id, bool stops, int64_t timeout_ms,
                       silt_failure *failure) {
    if (!env) return silt_api_refuse(SILT_ERR_MISUSE, "the argument 'env' is NULL", failure);
    silt_background *jobs = silt_session_jobs(env->session);
    if (stops) silt_background_stop(jobs, id);
    bool has_ended = silt_background_wait(jobs, id, timeout_ms);
    silt_job_info job;
    for (size_t i = 0; silt_background_describe(jobs, i, &job); i++) {
        if (job.phase != SILT_JOB_FAILED || (id && strcmp(id, job.id) != 0)) continue;
        silt_error_wrap(&job.error, "job %s (%s) failed", job.id, job.name);
        return silt_api_report(silt_error_status(&job.error), &job.error, failure);
    }
    return has_ended ? SILT_SUCCESS
                     : silt_api_refuse(SILT_ERR_TIMEOUT, "a job is still running", failure);
}

static silt_code check_job(silt_env *env, const char *job_id, silt_failure *failure) {
    silt_job_info job;
    SILT_API_RETURN(find_job(env, job_id, &job, err));
}

silt_code silt_env_wait_job(silt_env *env, const char *job_id, int64_t timeout_ms,
                            silt_failure *failure) {
    silt_code code = check_job(env, job_id, failure);
    return code ? code : await(env, job_id, false, timeout_ms, failure);
}

silt_code silt_env_stop_job(silt_env *env, const char *job_id, silt_failure *failure) {
    silt_code code = check_job(env, job_id, failure);
    return code ? code : await(env, job_id, true, SILT_FOREVER, failure);
}

silt_code silt_env_wait_all(silt_env *env, int64_t timeout_ms, silt_failure *failure) {
    return await(env, NULL, false, timeout_ms, failure);
}

silt_code silt_env_stop_all(silt_env *env, silt_failure *failure) {
    return await(env, NULL, true, SILT_FOREVER, failure);
}
