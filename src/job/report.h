/* A job's report, _silt/jobs/NAME: how it is doing, and where its quiet streams are.
 *
 * A table that has no changes needs no commit, yet its position must move on, or it would fall
 * behind what the source retains. So the report says for such commits: nothing changed from there
 * up to this position. That stays true whoever wrote it and whenever, so the file needs no fencing,
 * and losing it costs only time. */
#pragma once

#include "job/state.h"
#include "store/store.h"

#define SILT_REPORTS_DIRECTORY "_silt/jobs"

enum { SILT_REPORT_EVERY_MS = 10000 }; /* at the least, while a job runs */

typedef enum {
    SILT_STREAM_STARTING,
    SILT_STREAM_COPYING,
    SILT_STREAM_CATCHING_UP,
    SILT_STREAM_FOLLOWING,
    SILT_STREAM_WAITING,
    SILT_STREAM_GONE,
} silt_stream_phase;

const char *silt_stream_phase_name(silt_stream_phase phase);
int silt_stream_urgency(silt_stream_phase phase); /* how much it needs attention */

typedef struct {
    const char *source;           /* see silt_stream_name */
    const char *database, *table; /* in the lake */
    silt_stream_phase phase;
    const char *reason; /* why it is read again or has to be; or NULL */
    int64_t copied_rows, row_estimate;
    const char *commit; /* see silt_table_state */
    json_t *position;   /* or NULL */
} silt_stream_report;

/* Its texts and positions are borrowed, from `stored` once it has been read. */
typedef struct {
    int64_t time_ms, lag_ms;
    double
        commit_ms; /* the mean of the checkpoints since the report before; 0 if there were none */
    int64_t started_ms; /* when its process gave notice, by the clock as it was then */
    bool is_running, has_failed;
    const char *host; /* and the process there; silt_report_write puts its own */
    int64_t pid;
    bool gives_notice; /* see roster.h */
    const char *error; /* the last, or NULL */
    int64_t error_time_ms;
    bool is_reconnecting;
    SILT_VEC(silt_stream_report) streams;
    json_t *stored;
} silt_report;

void silt_report_clear(silt_report *report);

void silt_job_name(const char *identity, char name[SILT_JOB_NAME_SIZE]);

enum { SILT_HOST_NAME_SIZE = 256 };
void silt_host_name(char name[SILT_HOST_NAME_SIZE]);

/* A file that is missing or unreadable gives an empty report. */
SILT_CHECKED silt_status silt_report_read(silt_store *store, const char *job, silt_report *out,
                                          silt_error *err);
SILT_CHECKED silt_status silt_report_write(silt_store *store, const char *job,
                                           const silt_report *report, silt_error *err);

/* The stream's position: the report's if that follows from this commit, else the state's. */
json_t *silt_report_position(const silt_report *report, const silt_table_state *table,
                             const silt_stream_state *stream);
