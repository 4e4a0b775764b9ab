/* The jobs of a warehouse, and which of them are running.
 *
 * A job that is killed leaves a report which says that it runs. So a job also holds the store's
 * notice on _silt/running/NAME, which ends with its process. Where that cannot be seen, on another
 * machine or in a store without notices, a job counts as running while its report is fresh. */
#pragma once

#include "job/report.h"

typedef enum {
    SILT_JOB_STARTING, /* its report, if it has one, is an earlier run's */
    SILT_JOB_RUNNING,
    SILT_JOB_RECONNECTING,
    SILT_JOB_SILENT, /* its process is there, but its report is overdue */
    SILT_JOB_STOPPED,
    SILT_JOB_FAILED,
    SILT_JOB_KILLED, /* it ended without a last report */
} silt_job_state;

const char *silt_job_state_name(silt_job_state state);

typedef struct {
    char name[SILT_JOB_NAME_SIZE];
    silt_job_state state;
    silt_report report;
} silt_known_job;

static inline bool silt_job_is_alive(const silt_known_job *job) {
    return job && job->state <= SILT_JOB_SILENT;
}

typedef SILT_VEC(silt_known_job) silt_roster;

void silt_roster_clear(silt_roster *roster);

/* For a job, before it claims a table. NULL if the store cannot give notice. */
silt_notice *silt_roster_enter(silt_store *store, const char *job);

/* Replaces what `out` holds. Writes nothing. */
SILT_CHECKED silt_status silt_roster_read(silt_store *store, silt_roster *out, silt_error *err);

/* Each of these gives NULL if there is none. */

const silt_known_job *silt_roster_find(const silt_roster *roster, const char *name);

/* The job that has a table of the lake, or had it last. */
const silt_known_job *silt_roster_owner(const silt_roster *roster, const char *database,
                                        const char *table, const silt_table_state *state);

/* What a job, which may be NULL, says of a table's stream, or without a `source` of its first. */
const silt_stream_report *silt_job_stream(const silt_known_job *job, const char *database,
                                          const char *table, const char *source);

/* The position that a stream's committed rows are known to be good for. */
json_t *silt_roster_position(const silt_roster *roster, const silt_table_state *table,
                             const silt_stream_state *stream);
