/* The jobs that a client has started on a cluster. A thread follows them, in a session of its own:
 * the user's may be busy, or in a statement set. */
#pragma once

#include "cli/gateway/endpoint.h"
#include "column/batch.h"
#include "job/background.h"

typedef struct silt_remote_jobs silt_remote_jobs;

SILT_FRESH silt_remote_jobs *silt_remote_jobs_new(silt_gateway *gateway);
void silt_remote_jobs_free(silt_remote_jobs *jobs); /* they run on */

/* `settings` are the session's, which say where the cluster is. */
void silt_remote_jobs_add(silt_remote_jobs *jobs, const char *id, const silt_options *settings);

/* The job's end will then be no failure. False if it is none of these. */
bool silt_remote_jobs_expect_stop(silt_remote_jobs *jobs, const char *id, bool is_expected);

/* As those of silt_background. A job that cannot be followed has failed with SILT_EUNAVAILABLE. */
bool silt_remote_jobs_describe(silt_remote_jobs *jobs, size_t index, silt_job_info *out);
bool silt_remote_jobs_take_ended(silt_remote_jobs *jobs, silt_job_info *out);
bool silt_remote_jobs_wait(silt_remote_jobs *jobs, const char *id, int64_t timeout_ms);

/* The state in which SHOW JOBS lists a job, such as "RUNNING"; empty if it does not. */
silt_slice silt_listed_job_state(const silt_batch *rows, const char *id);
