/* A job moves a source's streams into tables, exactly once. The source reads and decodes on its own
 * thread; the calling thread routes, writes and commits. */
#pragma once

#include "base/meter.h"
#include "job/target.h"
#include "source/source.h"

typedef struct {
    size_t tables;
    size_t tables_ready; /* those that hold a state that the source had */
    const char *copying; /* the largest table that is being read whole, or NULL */
    int64_t copy_rows, copy_row_estimate, copy_ms;
    int64_t changes; /* rows since the start, other than copied ones */
    int64_t lag_ms;
    bool is_reconnecting;
} silt_job_progress;

typedef struct {
    int64_t interval_ms;  /* between the starts of commits */
    int64_t min_pause_ms; /* from the end of one to the next; no more than the interval */
    bool once;            /* end when the tables hold what the source held when it was opened */
    bool rereads_wait;    /* a table that has to be read again waits for a request */
    bool rereads_all;     /* every table is read again at the start, whatever its state */
    size_t write_memory;  /* 0 for the default */
    silt_meter *meter;    /* or NULL */

    /* The job opens its source anew whenever that has been unavailable. */
    silt_status (*open_source)(void *config, silt_source **out, silt_error *err);
    void *source_config;

    /* Called several times a second and at the end. Giving false makes the job commit and end. */
    bool (*observe)(void *context, const silt_job_progress *progress);
    void *context;
} silt_job_options;

/* Writes nothing unless every table passes its checks. SILT_EFENCED: a newer run took over. */
SILT_CHECKED silt_status silt_job_run(const silt_target *target, const silt_job_options *options,
                                      silt_error *err);

/* Connects, makes every check, and creates the tables that are missing. It claims none. */
SILT_CHECKED silt_status silt_job_prepare(const silt_target *target,
                                          const silt_job_options *options, silt_error *err);

/* The same as silt_job_run in two steps, which may be on different threads. The first connects, and
 * creates and claims the tables. The target and the options outlive the job. */
typedef struct silt_job silt_job;

SILT_CHECKED silt_status silt_job_open(const silt_target *target, const silt_job_options *options,
                                       silt_job **out, silt_error *err);
SILT_CHECKED silt_status silt_job_follow(silt_job *self, silt_error *err);
void silt_job_free(silt_job *self);
SILT_DEFINE_AUTO(silt_job);
