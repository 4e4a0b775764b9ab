#include "job/background.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/thread.h"

struct silt_running_job {
    silt_background *owner;
    silt_job_work work;
    pthread_t thread;
    atomic_bool must_stop;
    bool saw_stop; /* only its own thread uses this */
    char *name;
    silt_job_info info; /* this and the next are under the owner's lock */
    bool was_taken;
};

struct silt_background {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    SILT_VEC(silt_running_job *) jobs;
};

silt_background *silt_background_new(void) {
    silt_background *jobs = SILT_NEW(silt_background);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->ended, &steady);
    pthread_condattr_destroy(&steady);
    return jobs;
}

void silt_background_free(silt_background *jobs) {
    if (!jobs) return;
    silt_background_stop(jobs, NULL);
    SILT_EACH(job, &jobs->jobs) {
        pthread_join((*job)->thread, NULL);
        free((*job)->name);
        free(*job);
    }
    SILT_VEC_CLEAR(&jobs->jobs);
    pthread_cond_destroy(&jobs->ended);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}

bool silt_job_must_stop(silt_running_job *job) {
    job->saw_stop = atomic_load(&job->must_stop);
    return job->saw_stop;
}

static void *run(void *argument) {
    silt_running_job *job = argument;
    silt_error err = {0};
    silt_status status = job->work.run(job->work.context, job, &err);
    job->work.destroy(job->work.context);
    SILT_LOCK(&job->owner->lock);
    job->info.phase = status != SILT_OK ? SILT_JOB_FAILED
                      : job->saw_stop   ? SILT_JOB_STOPPED
                                        : SILT_JOB_FINISHED;
    if (status != SILT_OK) job->info.error = err;
    pthread_cond_broadcast(&job->owner->ended);
    return NULL;
}

void silt_background_start(silt_background *jobs, const char *name, silt_job_work work,
                           char id[SILT_JOB_ID_SIZE]) {
    silt_running_job *job = SILT_NEW(silt_running_job);
    job->owner = jobs;
    job->work = work;
    job->info.name = job->name = silt_strdup(name);
    job->info.start_ms = silt_wall_ms();
    snprintf(id, SILT_JOB_ID_SIZE, "%016" PRIx64 "%016" PRIx64, silt_random(), silt_random());
    memcpy(job->info.id, id, SILT_JOB_ID_SIZE);
    SILT_LOCK(&jobs->lock);
    SILT_PUSH(&jobs->jobs, job);
    job->thread = silt_thread_start("job", run, job);
}

bool silt_background_describe(silt_background *jobs, size_t index, silt_job_info *out) {
    SILT_LOCK(&jobs->lock);
    if (index >= jobs->jobs.count) return false;
    *out = jobs->jobs.items[index]->info;
    return true;
}

static bool is_chosen(const silt_running_job *job, const char *id) {
    return !id || strcmp(job->info.id, id) == 0;
}

silt_status silt_background_find(silt_background *jobs, const char *id, silt_job_info *out,
                                 silt_error *err) {
    SILT_LOCK(&jobs->lock);
    SILT_EACH(job, &jobs->jobs) {
        if (!is_chosen(*job, id)) continue;
        *out = (*job)->info;
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, "SHOW JOBS lists those of this session",
                          "there is no job '%s'", id);
}

void silt_background_stop(silt_background *jobs, const char *id) {
    SILT_LOCK(&jobs->lock);
    SILT_EACH(job, &jobs->jobs) {
        if (is_chosen(*job, id)) atomic_store(&(*job)->must_stop, true);
    }
}

static bool any_runs(const silt_background *jobs, const char *id) {
    SILT_EACH(job, &jobs->jobs) {
        if (is_chosen(*job, id) && (*job)->info.phase == SILT_JOB_RUNNING) return true;
    }
    return false;
}

bool silt_background_wait(silt_background *jobs, const char *id, int64_t timeout_ms) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t nanos = until.tv_nsec + timeout_ms % 1000 * 1000000;
    until.tv_sec += timeout_ms / 1000 + nanos / 1000000000;
    until.tv_nsec = nanos % 1000000000;
    SILT_LOCK(&jobs->lock);
    while (any_runs(jobs, id)) {
        int outcome = timeout_ms < 0 ? pthread_cond_wait(&jobs->ended, &jobs->lock)
                                     : pthread_cond_timedwait(&jobs->ended, &jobs->lock, &until);
        if (outcome) return !any_runs(jobs, id);
    }
    return true;
}

bool silt_background_take_ended(silt_background *jobs, silt_job_info *out) {
    SILT_LOCK(&jobs->lock);
    SILT_EACH(job, &jobs->jobs) {
        if ((*job)->was_taken || (*job)->info.phase == SILT_JOB_RUNNING) continue;
        (*job)->was_taken = true;
        *out = (*job)->info;
        return true;
    }
    return false;
}
