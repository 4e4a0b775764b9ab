#include "cli/gateway/jobs.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/gateway/operation.h"

enum { LEAST_PAUSE_MS = 200, MOST_PAUSE_MS = 5000, PATIENCE_MS = 60000, WAKE_MS = 20 };

typedef struct {
    silt_job_info info;
    silt_options settings;
    int64_t seen_ms;
    bool is_failing; /* and the user has been told */
    bool is_named, is_stopping, is_taken;
} job;

struct silt_remote_jobs {
    silt_gateway *gateway;
    pthread_mutex_t lock;
    SILT_VEC(job *) all;
    silt_arena names;
    atomic_int_least64_t stirred_ms; /* polls are frequent after a start or a stop */
    atomic_bool is_closing;
    pthread_t follower;
};

typedef struct {
    silt_slice name, state;
} listing;

/* In the rows of SHOW JOBS; `state` is empty if it is not among them. */
static listing find(const silt_batch *rows, const char *id) {
    size_t texts = 0;
    while (texts < rows->schema->field_count && silt_type_is_text(rows->columns[texts]->type))
        texts++;
    for (size_t row = 0; texts >= 3 && row < rows->rows; row++) {
        if (!silt_slice_is_word(silt_column_bytes(rows->columns[0], row), id)) continue;
        return (listing){silt_column_bytes(rows->columns[1], row),
                         silt_column_bytes(rows->columns[2], row)};
    }
    return (listing){0};
}

silt_slice silt_listed_job_state(const silt_batch *rows, const char *id) {
    return find(rows, id).state;
}

static bool same_settings(const silt_options *a, const silt_options *b) {
    SILT_EACH(option, a) {
        if (!silt_same_text(silt_options_get(b, option->key), option->value)) return false;
    }
    return a->count == b->count;
}

static void note_listing(silt_remote_jobs *jobs, job *j, listing found) {
    if (!j->is_named) {
        j->is_named = true;
        SILT_LOCAL(silt_buf) name = {0};
        silt_veil_hide(silt_gateway_veil(jobs->gateway), found.name, &name);
        j->info.name = silt_arena_copy(&jobs->names, silt_buf_text(&name), name.size);
    }
    j->seen_ms = silt_steady_ms();
    bool is_cancelled = silt_slice_is_word(found.state, "CANCELED");
    if (silt_slice_is_word(found.state, "FINISHED") || (is_cancelled && j->is_stopping)) {
        j->info.phase = j->is_stopping ? SILT_JOB_STOPPED : SILT_JOB_FINISHED;
    } else if (is_cancelled) {
        j->info.phase = SILT_JOB_FAILED;
        silt_error_format(&j->info.error, SILT_EIO, "it was cancelled on the cluster");
    } else if (silt_slice_is_word(found.state, "FAILED")) {
        j->info.phase = SILT_JOB_FAILED;
        silt_error_format(&j->info.error, SILT_EIO, "the gateway does not say why");
        silt_error_cure(&j->info.error, "see the job's exceptions in Flink's web UI, or run it "
                                        "after SET 'table.dml-sync' = 'true'");
    }
}

/* A cluster may be out of reach for a while, as when another JobManager takes over. */
static void note_absence(job *j, const char *reason) {
    if (silt_steady_ms() - j->seen_ms < PATIENCE_MS) return;
    j->info.phase = SILT_JOB_FAILED;
    silt_error_format(&j->info.error, SILT_EUNAVAILABLE, "%s", reason);
    silt_error_cure(&j->info.error, "it may still run: see SHOW JOBS, or the web UI");
}

static void poll_cluster(silt_remote_jobs *jobs, silt_channel **channel, job *const *group,
                         size_t count) {
    SILT_AUTO(silt_batch) rows = NULL;
    silt_error err;
    silt_status status =
        *channel ? SILT_OK : silt_channel_open(jobs->gateway, &(silt_options){0}, channel, &err);
    if (status == SILT_OK) {
        status = silt_operation_run(*channel, "SHOW JOBS", &group[0]->settings, &jobs->is_closing,
                                    &rows, &err);
    }
    if (status == SILT_ECANCELLED) return;
    if (status == SILT_ENOTFOUND) silt_channel_free(SILT_TAKE(*channel));
    SILT_LOCK(&jobs->lock);
    for (size_t i = 0; i < count; i++) {
        listing found = rows ? find(rows, group[i]->info.id) : (listing){0};
        if (found.state.size) {
            note_listing(jobs, group[i], found);
        } else {
            note_absence(group[i], rows ? "the cluster no longer lists it" : err.message);
        }
    }
}

static void note_record(silt_remote_jobs *jobs, job *j, const json_t *record) {
    const char *name = silt_json_text(record, "name"), *state = silt_json_text(record, "state");
    const json_t *failure = json_object_get(record, "failure");
    const char *reason = silt_json_text(failure, "message"), *cure = silt_json_text(failure, "fix");
    if (!j->is_named && name) j->info.name = silt_arena_copy(&jobs->names, name, strlen(name));
    j->is_named = true;
    j->seen_ms = silt_steady_ms();
    bool is_stopped = silt_same_text(state, "stopped");
    bool is_failing = reason && json_is_true(json_object_get(failure, "current"));
    if (silt_same_text(state, "finished") || (is_stopped && j->is_stopping)) {
        j->info.phase = is_stopped ? SILT_JOB_STOPPED : SILT_JOB_FINISHED;
    } else if (is_stopped || silt_same_text(state, "failed")) {
        j->info.phase = SILT_JOB_FAILED;
        silt_error_format(&j->info.error, SILT_EIO, "%s",
                          is_stopped || !reason ? "someone else has stopped it, or the service"
                                                : reason);
        if (cure && !is_stopped) silt_error_cure(&j->info.error, "%s", cure);
    } else if (is_failing && !j->is_failing) {
        silt_log(SILT_LOG_WARN, "job %s (%s) has failed, and restarts by itself: %s%s%s",
                 j->info.id, j->info.name, reason, cure ? "; fix: " : "", cure ? cure : "");
    }
    j->is_failing = is_failing;
}

/* Unlike SHOW JOBS, the service's own route says why a job has failed. */
static void poll_service(silt_remote_jobs *jobs, job *const *group, size_t count) {
    SILT_AUTO(json_t) answer = NULL;
    silt_error err;
    silt_status status =
        silt_gateway_call(jobs->gateway, "GET", "/api/v1/jobs", NULL, &answer, &err);
    const json_t *all = json_object_get(answer, "jobs");
    SILT_LOCK(&jobs->lock);
    for (size_t i = 0; i < count; i++) {
        const json_t *record = NULL;
        for (size_t at = 0; (record = json_array_get(all, at)); at++) {
            if (silt_same_text(silt_json_text(record, "id"), group[i]->info.id)) break;
        }
        if (record) {
            note_record(jobs, group[i], record);
        } else if (status == SILT_OK) {
            group[i]->info.phase = SILT_JOB_FAILED;
            silt_error_format(&group[i]->info.error, SILT_EIO, "someone else has deleted it");
        } else {
            note_absence(group[i], err.message);
        }
    }
}

/* Jobs that were started with the same settings are asked about together. */
static void poll_all(silt_remote_jobs *jobs, silt_channel **channel) {
    SILT_AUTO_VEC SILT_VEC(job *) running = {0};
    {
        SILT_LOCK(&jobs->lock);
        SILT_EACH(j, &jobs->all) {
            if ((*j)->info.phase == SILT_JOB_RUNNING) SILT_PUSH(&running, *j);
        }
    }
    if (silt_gateway_is_silt(jobs->gateway)) {
        if (running.count) poll_service(jobs, running.items, running.count);
        return;
    }
    for (size_t start = 0, end = 0; start < running.count; start = end) {
        while (end < running.count &&
               same_settings(&running.items[start]->settings, &running.items[end]->settings)) {
            end++;
        }
        poll_cluster(jobs, channel, running.items + start, end - start);
    }
    if (!running.count) silt_channel_free(SILT_TAKE(*channel));
}

static void *follow(void *argument) {
    silt_remote_jobs *jobs = argument;
    SILT_AUTO(silt_channel) channel = NULL;
    for (int64_t polled_ms = 0; !atomic_load(&jobs->is_closing); silt_sleep_ms(WAKE_MS)) {
        int64_t now_ms = silt_steady_ms();
        int64_t pause_ms = SILT_MIN((now_ms - atomic_load(&jobs->stirred_ms)) / 4, MOST_PAUSE_MS);
        if (now_ms - polled_ms < SILT_MAX(pause_ms, LEAST_PAUSE_MS)) continue;
        poll_all(jobs, &channel);
        polled_ms = silt_steady_ms();
    }
    return NULL;
}

silt_remote_jobs *silt_remote_jobs_new(silt_gateway *gateway) {
    silt_remote_jobs *jobs = SILT_NEW(silt_remote_jobs);
    jobs->gateway = gateway;
    pthread_mutex_init(&jobs->lock, NULL);
    jobs->follower = silt_thread_start("sql-jobs", follow, jobs);
    return jobs;
}

void silt_remote_jobs_free(silt_remote_jobs *jobs) {
    if (!jobs) return;
    atomic_store(&jobs->is_closing, true);
    pthread_join(jobs->follower, NULL);
    SILT_EACH(j, &jobs->all) {
        silt_options_clear(&(*j)->settings);
        free(*j);
    }
    SILT_VEC_CLEAR(&jobs->all);
    silt_arena_clear(&jobs->names);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}

void silt_remote_jobs_add(silt_remote_jobs *jobs, const char *id, const silt_options *settings) {
    job *j = SILT_NEW(job);
    j->info = (silt_job_info){.name = "unnamed", .start_ms = silt_wall_ms()};
    j->seen_ms = silt_steady_ms();
    snprintf(j->info.id, sizeof j->info.id, "%s", id);
    silt_options_set_all(&j->settings, settings);
    atomic_store(&jobs->stirred_ms, silt_steady_ms());
    SILT_LOCK(&jobs->lock);
    SILT_PUSH(&jobs->all, j);
}

bool silt_remote_jobs_expect_stop(silt_remote_jobs *jobs, const char *id, bool is_expected) {
    atomic_store(&jobs->stirred_ms, silt_steady_ms());
    SILT_LOCK(&jobs->lock);
    SILT_EACH(j, &jobs->all) {
        if (strcasecmp((*j)->info.id, id) != 0) continue;
        (*j)->is_stopping = is_expected;
        return true;
    }
    return false;
}

bool silt_remote_jobs_describe(silt_remote_jobs *jobs, size_t index, silt_job_info *out) {
    SILT_LOCK(&jobs->lock);
    if (index < jobs->all.count) *out = jobs->all.items[index]->info;
    return index < jobs->all.count;
}

bool silt_remote_jobs_take_ended(silt_remote_jobs *jobs, silt_job_info *out) {
    SILT_LOCK(&jobs->lock);
    SILT_EACH(j, &jobs->all) {
        if ((*j)->info.phase == SILT_JOB_RUNNING || (*j)->is_taken) continue;
        (*j)->is_taken = true;
        *out = (*j)->info;
        return true;
    }
    return false;
}

bool silt_remote_jobs_wait(silt_remote_jobs *jobs, const char *id, int64_t timeout_ms) {
    silt_job_info info;
    for (size_t i = 0; silt_remote_jobs_describe(jobs, i, &info); i++) {
        if (info.phase != SILT_JOB_RUNNING || (id && strcasecmp(info.id, id) != 0)) continue;
        silt_sleep_ms(timeout_ms);
        return false;
    }
    return true;
}
