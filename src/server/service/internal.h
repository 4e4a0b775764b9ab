/* The service's parts. A job's record says what it is and whether it should run; how it is doing
 * is known only in memory. */
#pragma once

#include "base/log.h"
#include "base/thread.h"
#include "catalog/catalog.h"
#include "server/service/service.h"
#include "server/service/shelf.h"
#include "server/service/vault.h"

typedef struct silt_hosted_job silt_hosted_job;

typedef struct {
    silt_host host;
    silt_service *service;
    silt_hosted_job *job; /* whose session it is, or NULL */
    /* For deploying: the name for jobs that have none, and the ids of all so far. */
    const char *name;
    silt_strings deployed;
    size_t job_count; /* of the whole script */
} silt_session_host;

struct silt_service {
    silt_catalog *warehouse;
    silt_options options; /* of its catalog */
    silt_notice *notice;  /* that it is served */
    silt_vault *vault;
    silt_shelf *catalogs, *drafts, *records;
    atomic_int_least64_t edition; /* grows when a catalog or a secret changes */
    silt_session_host users;

    /* Held to decide on a change and store it. Nobody waits for a job meanwhile. */
    pthread_mutex_t changing;
    pthread_mutex_t lock; /* of what follows, and of each job; held briefly */
    SILT_VEC(silt_hosted_job *) jobs;
    bool is_closed;
};

/* host.c */

silt_session_host silt_session_host_of(silt_service *service, silt_hosting hosting);

/* catalogs.c */

bool silt_service_list_catalogs(silt_service *service, int64_t *edition,
                                silt_catalog_definitions *out);
SILT_CHECKED silt_status silt_service_keep_catalog(silt_service *service,
                                                   const silt_catalog_definition *catalog,
                                                   silt_error *err);
SILT_CHECKED silt_status silt_service_drop_catalog(silt_service *service, const char *name,
                                                   silt_error *err);

/* runner.c */

typedef enum {
    SILT_HOSTED_STARTING,
    SILT_HOSTED_RUNNING,
    SILT_HOSTED_RESTARTING, /* it has failed, and waits to try again */
    SILT_HOSTED_STOPPING,
    SILT_HOSTED_STOPPED,
    SILT_HOSTED_FINISHED,
    SILT_HOSTED_FAILED, /* for good: another run has its tables, or its last commit failed */
} silt_hosted_state;

enum { SILT_SAMPLE_EVERY_MS = 2000, SILT_SAMPLES_KEPT = 900 };

typedef struct {
    int64_t time_ms, lag_ms;
    double rows_per_second;
} silt_sample;

struct silt_hosted_job {
    silt_service *service;
    char id[SILT_JOB_ID_SIZE];
    silt_meter *meter;

    silt_hosted_state state;
    bool must_stop, must_restart;
    bool is_on_trial; /* someone waits for its start, and it is not tried again if that fails */
    int64_t start_ms, restarts, retry_at_ms;
    silt_error *failure; /* the last, or NULL */
    int64_t failure_ms;
    bool is_failing; /* it has not run since */
    SILT_VEC(silt_sample) samples;
    silt_session *session; /* while it has one */
    pthread_t thread;
    bool has_thread; /* which may have ended */
};

static inline bool silt_hosted_job_is_active(const silt_hosted_job *job) {
    return job->state <= SILT_HOSTED_STOPPING;
}

/* These two with the lock held. */
void silt_runner_start(silt_hosted_job *job);
void silt_runner_stop(silt_hosted_job *job);

/* jobs.c */

silt_hosted_job *silt_service_job(silt_service *service, const char *id); /* with the lock held */
void silt_service_load_jobs(silt_service *service);
void silt_service_free_jobs(silt_service *service);

/* Stores a job, in place of one of the same name that is not active. `name` is for one that the
 * session has not named, or NULL. With `starts`, the job has started when this returns. */
SILT_CHECKED silt_status silt_service_submit(silt_service *service,
                                             const silt_submission *submission, const char *name,
                                             bool starts, char id[SILT_JOB_ID_SIZE],
                                             silt_error *err);

/* These only ask for it. */
SILT_CHECKED silt_status silt_service_start_job(silt_service *service, const char *id, bool resumes,
                                                silt_error *err);
SILT_CHECKED silt_status silt_service_stop_job(silt_service *service, const char *id,
                                               silt_error *err);

/* Stores members of the record, which it takes. With `restarts`, a running job takes them up. */
SILT_CHECKED silt_status silt_service_amend_job(silt_service *service, const char *id,
                                                json_t *members, bool restarts, silt_error *err);
SILT_CHECKED silt_status silt_service_delete_job(silt_service *service, const char *id,
                                                 silt_error *err);

/* describe.c */

void silt_service_list_jobs(silt_service *service, silt_job_list *out);
json_t *silt_service_describe_jobs(silt_service *service);

/* With its script, tables, news and samples. */
SILT_CHECKED silt_status silt_service_describe_job(silt_service *service, const char *id,
                                                   json_t **out, silt_error *err);

/* scripts.c */

typedef struct {
    const char *text;
    const char *catalog, *database; /* where it starts; either may be NULL */
    silt_options settings;
    bool keeps_catalogs_private; /* those that it creates are its jobs', and not the service's */
} silt_service_script;

typedef struct {
    size_t statements, jobs;
    silt_figures figures; /* the warnings, and the tables of its syncs */
    silt_strings ids;     /* of the jobs that were deployed */
} silt_script_outcome;

void silt_script_outcome_clear(silt_script_outcome *outcome);

/* Changes nothing. With `for_deploying`, it must start a job and hold no query. */
SILT_CHECKED silt_status silt_service_validate(silt_service *service,
                                               const silt_service_script *script,
                                               bool for_deploying, silt_script_outcome *out,
                                               silt_error *err);

/* Validates it, then runs its other statements once and stores its jobs, not yet started. */
SILT_CHECKED silt_status silt_service_deploy(silt_service *service,
                                             const silt_service_script *script, const char *name,
                                             silt_script_outcome *out, silt_error *err);

/* sync_form.c */

/* The script of a sync that a form describes. */
SILT_CHECKED silt_status silt_sync_form_script(const json_t *form, silt_buf *out, silt_error *err);
