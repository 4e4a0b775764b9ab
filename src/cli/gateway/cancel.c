/* Closing an operation interrupts its thread, but a job that is on its way to the cluster starts
 * all the same, and then nobody ends it. So the client chooses a job's id, lets the submission
 * pass, and stops the job by that id. */
#include "cli/gateway/cancel.h"

#include "base/clock.h"
#include "base/log.h"
#include "cli/gateway/jobs.h"

enum { GRACE_MS = 1000, JOB_GRACE_MS = 10000, PAUSE_MS = 50 };

typedef struct {
    silt_channel *channel; /* another session, since the operation holds up its own */
    silt_operation *listing;
    const silt_options *settings;
    atomic_bool is_cancelled; /* never */
    bool is_stopped;
} stopper;

static void stopper_clear(stopper *s) {
    silt_operation_free(s->listing);
    silt_channel_free(s->channel);
}

/* Takes one step, without waiting for a cluster that may be out of reach. */
static silt_status stop_if_listed(stopper *s, silt_gateway *gateway, const char *id,
                                  silt_error *err) {
    if (!s->channel) SILT_TRY(silt_channel_open(gateway, &(silt_options){0}, &s->channel, err));
    if (!s->listing) {
        return silt_operation_start(s->channel, "SHOW JOBS", s->settings, &s->is_cancelled,
                                    &s->listing, err);
    }
    SILT_TRY(silt_operation_poll(s->listing, err));
    if (!s->listing->page.is_ready) return SILT_OK;
    SILT_AUTO(silt_batch) rows = NULL;
    SILT_TRY(silt_iter_next(&s->listing->rows, &rows, err));
    silt_operation_free(SILT_TAKE(s->listing));
    if (!rows || !silt_listed_job_state(rows, id).size) return SILT_OK;
    SILT_AUTO_FREE char *sql = silt_sprintf("STOP JOB '%s'", id);
    SILT_TRY(silt_operation_run(s->channel, sql, s->settings, &s->is_cancelled, NULL, err));
    s->is_stopped = true;
    return SILT_OK;
}

silt_status silt_operation_cancel(silt_operation **operation, const char *job_id,
                                  const silt_options *settings, silt_error *err) {
    SILT_LOCAL(stopper) s = {.settings = settings};
    int64_t deadline_ms = silt_steady_ms() + (job_id ? JOB_GRACE_MS : GRACE_MS);
    silt_status of_stop = SILT_OK, status = SILT_OK;
    while ((status = silt_operation_poll(*operation, err)) == SILT_OK &&
           !(*operation)->page.is_ready && silt_steady_ms() < deadline_ms) {
        if (job_id && !s.is_stopped && of_stop == SILT_OK) {
            of_stop = stop_if_listed(&s, (*operation)->gateway, job_id, err);
        }
        silt_sleep_ms(PAUSE_MS);
    }
    bool is_ready = status == SILT_OK && (*operation)->page.is_ready;
    if (is_ready && !(*operation)->page.is_query && !s.is_stopped) return SILT_OK;
    silt_operation_free(SILT_TAKE(*operation));
    if (!is_ready && !s.is_stopped && status != SILT_EINVALID) {
        silt_log(SILT_LOG_WARN, "the statement may still take effect%s%s",
                 job_id ? ", as the job " : "", job_id ? job_id : "");
    }
    return silt_fail(err, SILT_ECANCELLED, "the statement was cancelled");
}
