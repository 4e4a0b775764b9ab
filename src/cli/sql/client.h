/* What scripts and the interactive shell share: a session, and the showing of what it does. */
#pragma once

#include <stdatomic.h>

#include "api/render/render.h"
#include "base/thread.h"
#include "cli/sql/input.h"

typedef struct {
    silt_session *session;
    silt_renderer *render;
    atomic_bool is_interactive; /* then a job's failure is news, not the end */
    bool has_exited;
    silt_queue *closing; /* closed to end the watcher */
    pthread_t watcher;
} silt_client;

SILT_CHECKED silt_status silt_client_open(const char *warehouse, silt_renderer *render,
                                          silt_client **out, silt_error *err);
void silt_client_free(silt_client *client);
SILT_DEFINE_AUTO(silt_client);

/* Runs the script's next statement and shows its result. A signal cancels it, which for a stream
 * is no error. */
SILT_CHECKED silt_status silt_client_step(silt_client *client, silt_script *script,
                                          silt_result_kind *out, silt_error *err);

/* Whether a script must go no further: after a signal, a job's failure or the loss of its output.
 */
bool silt_client_must_end(silt_client *client);
size_t silt_client_running_jobs(silt_client *client);

/* Stops the jobs, waits for their last commits and says so. Fails if any job has failed
 * unannounced.
 */
SILT_CHECKED silt_status silt_client_stop_jobs(silt_client *client, silt_error *err);

/* Runs a script to its end, its first error or EXIT. The jobs that it starts go on. */
SILT_CHECKED silt_status silt_client_run_script(silt_client *client, silt_sql_input *input,
                                                silt_error *err);
