/* What scripts and the interactive shell share: an engine, and the showing of what it does. */
#pragma once

#include <stdatomic.h>

#include "api/render/render.h"
#include "base/thread.h"
#include "cli/sql/engine.h"
#include "cli/sql/input.h"

typedef struct {
    silt_engine *engine;
    silt_renderer *render;
    atomic_bool is_interactive; /* then a job's failure is news, not the end */
    bool has_exited;
    pthread_mutex_t lock; /* held by the watcher while it acts */
    bool announces;
    char blamed_job[SILT_JOB_ID_SIZE]; /* whose failure was its statement's, and is no news */
    silt_queue *closing;               /* closed to end the watcher */
    pthread_t watcher;
} silt_client;

/* For the `print` connector of a local engine. */
void silt_client_print_line(void *context, silt_slice line, bool is_error_stream);

SILT_FRESH silt_client *silt_client_new(silt_engine *engine, silt_renderer *render); /* takes it */
void silt_client_free(silt_client *client);
SILT_DEFINE_AUTO(silt_client);

/* Runs the script's next statement and shows its result. A signal cancels it, which for a stream
 * is no error. */
SILT_CHECKED silt_status silt_client_step(silt_client *client, silt_script *script,
                                          silt_result_kind *out, silt_error *err);

/* Whether a script must go no further: after a signal, a job's failure or the loss of its output.
 */
bool silt_client_must_end(silt_client *client);

/* Whether Ctrl-C has been pressed since the last call. It cancels no later statement. */
bool silt_client_take_interrupt(silt_client *client);

/* Whether the shell says so now when a job ends, or keeps the news for later. */
void silt_client_announce(silt_client *client, bool is_now);

/* Commits and stops the jobs, or leaves them to their cluster. Fails if any has failed unannounced.
 */
SILT_CHECKED silt_status silt_client_leave_jobs(silt_client *client, silt_error *err);

/* Runs a script to its end, its first error or EXIT. The jobs that it starts go on. */
SILT_CHECKED silt_status silt_client_run_script(silt_client *client, silt_sql_input *input,
                                                silt_error *err);
