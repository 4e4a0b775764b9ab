/* Jobs that run on threads of their own, for one owner. Every call is safe from any thread, except
 * that nothing else may be under way when the set is freed. */
#pragma once

#include "base/vec.h"

enum { SILT_JOB_ID_SIZE = 33 }; /* 32 hexadecimal digits, as in Flink */

typedef enum {
    SILT_JOB_RUNNING,
    SILT_JOB_FINISHED, /* its input ended */
    SILT_JOB_STOPPED,  /* on request, after a last commit */
    SILT_JOB_FAILED,
} silt_job_phase;

typedef struct {
    char id[SILT_JOB_ID_SIZE];
    const char *name; /* lent by the set */
    int64_t start_ms;
    silt_job_phase phase;
    silt_error error; /* if it has failed */
} silt_job_info;

typedef struct silt_background silt_background;
typedef struct silt_running_job silt_running_job;

typedef struct {
    /* On the job's thread. It asks silt_job_must_stop several times a second. */
    silt_status (*run)(void *context, silt_running_job *job, silt_error *err);
    void (*destroy)(void *context); /* as soon as `run` has returned */
    void *context;
} silt_job_work;

bool silt_job_must_stop(silt_running_job *job);

SILT_FRESH silt_background *silt_background_new(void);
void silt_background_free(silt_background *jobs); /* stops them all, and waits */

void silt_background_start(silt_background *jobs, const char *name, silt_job_work work,
                           char id[SILT_JOB_ID_SIZE]);

/* In the order of their starts; false past the last. */
bool silt_background_describe(silt_background *jobs, size_t index, silt_job_info *out);
SILT_CHECKED silt_status silt_background_find(silt_background *jobs, const char *id,
                                              silt_job_info *out, silt_error *err);

/* For these two, a NULL `id` stands for all jobs. A stop is only asked for: wait for it. */
void silt_background_stop(silt_background *jobs, const char *id);

/* Whether none of them is running, after at most `timeout_ms` (negative: no limit). */
bool silt_background_wait(silt_background *jobs, const char *id, int64_t timeout_ms);

/* Gives each job once, after it has ended. False if there is no such news. */
bool silt_background_take_ended(silt_background *jobs, silt_job_info *out);
