/* Starting, listing and stopping the session's jobs. */
#include "sql/statement/jobs.h"

#include "base/clock.h"
#include "column/text.h"

/* A cancelled statement stops waiting, and with `stops` it stops the job first. */
static silt_status await(silt_execution *x, const char *id, bool stops, silt_error *err) {
    silt_background *jobs = x->session->jobs;
    for (int64_t pause_ms = 0;;) {
        pause_ms = silt_next_pause_ms(pause_ms);
        if (silt_background_wait(jobs, id, pause_ms)) break;
        if (silt_interrupter_check(&x->session->interrupter, err) == SILT_OK) continue;
        if (!stops) return SILT_ECANCELLED;
        silt_background_stop(jobs, id);
    }
    silt_job_info info;
    SILT_TRY(silt_background_find(jobs, id, &info, err));
    return info.phase == SILT_JOB_FAILED ? silt_error_copy(err, &info.error) : SILT_OK;
}

silt_status silt_execution_start_job(silt_execution *x, const char *name, silt_job_work work,
                                     silt_error *err) {
    silt_job_settings settings;
    silt_status status = silt_job_settings_read(&x->session->options, &settings, err);
    if (status != SILT_OK) {
        work.destroy(work.context);
        return status;
    }
    x->result->kind = SILT_RESULT_JOB;
    silt_background_start(x->session->jobs, settings.name ? settings.name : name, work,
                          x->result->job_id);
    return settings.waits ? await(x, x->result->job_id, true, err) : SILT_OK;
}

silt_status silt_run_show_jobs(silt_execution *x, silt_error *err) {
    (void)err;
    /* Flink calls a job that was stopped with a savepoint FINISHED, and one without CANCELED. */
    static const char *const phases[] = {"RUNNING", "FINISHED", "CANCELED", "FAILED"};
    const silt_type *text = silt_type_of(SILT_VARCHAR);
    const silt_field fields[] = {
        {.name = "job id", .type = text},
        {.name = "job name", .type = text},
        {.name = "status", .type = text},
        {.name = "start time", .type = silt_type_sized(SILT_TIMESTAMP_LTZ, 3)},
    };
    silt_batch *rows = silt_batch_new(silt_type_row(fields, SILT_COUNT(fields)), 0);
    silt_job_info job;
    for (size_t i = 0; silt_background_describe(x->session->jobs, i, &job); i++) {
        silt_column_add_bytes(rows->columns[0], silt_slice_of(job.id));
        silt_column_add_bytes(rows->columns[1], silt_slice_of(job.name));
        silt_column_add_bytes(rows->columns[2], silt_slice_of(phases[job.phase]));
        silt_column_add_int(rows->columns[3], (silt_i128)job.start_ms * 1000);
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
    return SILT_OK;
}

silt_status silt_run_stop_job(silt_execution *x, silt_error *err) {
    const char *id = x->statement->name.items[0].text;
    silt_job_info job;
    SILT_TRY(silt_background_find(x->session->jobs, id, &job, err));
    if (job.phase != SILT_JOB_RUNNING) {
        return silt_fail(err, SILT_EINVALID, "the job '%s' has %s already", id,
                         job.phase == SILT_JOB_FAILED ? "failed" : "ended");
    }
    silt_background_stop(x->session->jobs, id);
    return await(x, id, false, err);
}
