/* A session within a service, which lends it catalogs and secrets and runs its jobs.
 *
 * Such a job outlives the session and the process, so it is handed over as a script: the statement,
 * after the settings and the temporary tables and views that it uses. Running that script again
 * resumes the job, and repeats nothing else that the session did. */
#pragma once

#include <stdatomic.h>

#include "base/meter.h"
#include "sql/session.h"

typedef struct {
    char *name, *comment;
    silt_options options; /* as they were written */
} silt_catalog_definition;

typedef SILT_VEC(silt_catalog_definition) silt_catalog_definitions;
void silt_catalog_definitions_clear(silt_catalog_definitions *definitions);

/* All of it is lent. */
typedef struct {
    const char *script;
    const char *name;         /* 'pipeline.name', or NULL */
    const char *default_name; /* which tells its targets */
    bool is_sync, resumes;
    int64_t interval_ms, min_pause_ms;
    const silt_strings *targets;  /* the directories of the tables, or of the database */
    const silt_strings *catalogs; /* those of the host's that it uses */
    const atomic_bool *is_cancelled;
} silt_submission;

typedef struct {
    char id[SILT_JOB_ID_SIZE];
    char *name;
    int64_t start_ms;
    const char *status;  /* Flink's word; static */
    bool is_active;      /* it runs, or will again by itself */
    silt_error *failure; /* the last, if it has not run since; or NULL */
    silt_strings targets;
} silt_listed_job;

typedef SILT_VEC(silt_listed_job) silt_job_list;
void silt_job_list_clear(silt_job_list *jobs);

typedef enum {
    SILT_FOR_A_USER,     /* jobs and catalogs go to the host */
    SILT_FOR_DEPLOYING,  /* the same, but jobs are not to start yet: their tables are made here */
    SILT_FOR_VALIDATING, /* nothing is run, and what definitions change stays in memory */
    SILT_FOR_A_JOB,      /* it runs the script of a submission */
} silt_hosting;

typedef struct silt_host silt_host;

/* It outlives the session. */
struct silt_host {
    silt_hosting hosting;
    char *(*find_secret)(silt_host *self, const char *name); /* fresh, or NULL */

    /* Unless `*edition` is current: updates it, gives the catalogs, and returns true. */
    bool (*list_catalogs)(silt_host *self, int64_t *edition, silt_catalog_definitions *out);
    /* If this is NULL, a new catalog is the session's and its jobs' alone. */
    silt_status (*keep_catalog)(silt_host *self, const silt_catalog_definition *, silt_error *err);
    silt_status (*drop_catalog)(silt_host *self, const char *name, silt_error *err);

    silt_status (*submit)(silt_host *self, const silt_submission *, char id[SILT_JOB_ID_SIZE],
                          silt_error *err);
    void (*list_jobs)(silt_host *self, silt_job_list *out);
    silt_status (*stop_job)(silt_host *self, const char *id, silt_error *err); /* only asks */

    /* For a job: it has claimed its tables, and commits no row before this returns. */
    silt_status (*is_starting)(silt_host *self, silt_error *err);
    silt_meter *meter;
};

/* It starts as Flink's does: in streaming mode, in `default_catalog`. */
SILT_FRESH silt_session *silt_session_new_hosted(silt_host *host);

/* As SET does, and RESET goes back to them. Settings that have no effect get no warning. */
SILT_CHECKED silt_status silt_session_configure(silt_session *session, const silt_options *settings,
                                                silt_error *err);
const silt_options *silt_session_options(const silt_session *session);

/* As SET does, until the options from `before` are restored. */
SILT_CHECKED silt_status silt_session_override(silt_session *session, const silt_options *settings,
                                               silt_options *before, silt_error *err);
void silt_session_restore(silt_session *session, const silt_options *before);

/* As USE does. `database` may be NULL. */
SILT_CHECKED silt_status silt_session_use(silt_session *session, const char *catalog,
                                          const char *database, silt_error *err);

/* For an error of one of its jobs, or of reading rows. */
void silt_session_hide_secrets(const silt_session *session, silt_error *err);
