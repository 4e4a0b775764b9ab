/* The jobs that there are, and what users ask of them. What is asked is stored before it is done.
 *
 * A record has "id", "name", "kind" (sql or sync), "script", "interval_ms", "min_pause_ms",
 * "created_ms", "targets" and "catalogs", and:
 *
 *     "wanted"      running, stopped or finished
 *     "fresh"       its next start drops its state
 *     "state_name"  its 'pipeline.name' */
#include "base/clock.h"
#include "server/service/internal.h"

enum { TRIAL_LOOK_EVERY_MS = 10 };

silt_hosted_job *silt_service_job(silt_service *service, const char *id) {
    SILT_EACH(job, &service->jobs) {
        if (strcmp((*job)->id, id) == 0) return *job;
    }
    return NULL;
}

static silt_hosted_job *add_job(silt_service *service, const json_t *record) {
    silt_hosted_job *job = SILT_NEW(silt_hosted_job);
    bool has_finished = strcmp(silt_json_text(record, "wanted"), "finished") == 0;
    *job = (silt_hosted_job){.service = service,
                             .meter = silt_meter_new(),
                             .state = has_finished ? SILT_HOSTED_FINISHED : SILT_HOSTED_STOPPED};
    memcpy(job->id, silt_json_text(record, "id"), sizeof job->id);
    SILT_PUSH(&service->jobs, job);
    return job;
}

static void job_free(silt_hosted_job *job) {
    if (job->has_thread) pthread_join(job->thread, NULL);
    silt_meter_free(job->meter);
    SILT_VEC_CLEAR(&job->samples);
    free(job->failure);
    free(job);
}

void silt_service_load_jobs(silt_service *service) {
    SILT_AUTO(json_t) records = silt_shelf_all(service->records);
    SILT_LOCK(&service->lock);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        silt_hosted_job *job = add_job(service, record);
        if (strcmp(silt_json_text(record, "wanted"), "running") == 0) silt_runner_start(job);
    }
}

static bool stop_all(silt_service *service) {
    SILT_LOCK(&service->lock);
    service->is_closed = true;
    bool have_ended = true;
    SILT_EACH(job, &service->jobs) {
        silt_runner_stop(*job);
        have_ended &= !silt_hosted_job_is_active(*job);
    }
    return have_ended;
}

void silt_service_close(silt_service *service) {
    while (!stop_all(service)) silt_sleep_ms(TRIAL_LOOK_EVERY_MS);
}

void silt_service_free_jobs(silt_service *service) {
    SILT_EACH(job, &service->jobs) job_free(*job);
    SILT_VEC_CLEAR(&service->jobs);
}

/* Changes, with `changing` held. A job that is not active stays so meanwhile. */

static silt_status find(silt_service *service, const char *id, json_t **out, silt_error *err) {
    SILT_AUTO(json_t) record = silt_shelf_get(service->records, id);
    if (!record) return silt_fail(err, SILT_ENOTFOUND, "there is no job '%.100s'", id);
    *out = json_deep_copy(record);
    return SILT_OK;
}

static bool is_active(silt_service *service, const json_t *record) {
    SILT_LOCK(&service->lock);
    return silt_hosted_job_is_active(silt_service_job(service, silt_json_text(record, "id")));
}

static silt_status refuse_active(const json_t *record, silt_error *err) {
    silt_error_format(err, SILT_ECONFLICT, "the job '%s' is running",
                      silt_json_text(record, "name"));
    silt_error_cure(err, "stop it first: STOP JOB '%s'", silt_json_text(record, "id"));
    return SILT_ECONFLICT;
}

/* Once the service is closed, a job that should run does so in the next. */
static silt_status store_and_apply(silt_service *service, const json_t *record, bool is_on_trial,
                                   silt_error *err) {
    SILT_TRY(silt_shelf_put(service->records, record, err));
    SILT_LOCK(&service->lock);
    silt_hosted_job *job = silt_service_job(service, silt_json_text(record, "id"));
    if (!job) job = add_job(service, record);
    if (strcmp(silt_json_text(record, "wanted"), "running") == 0) {
        job->is_on_trial = is_on_trial;
        if (!service->is_closed) silt_runner_start(job);
    } else if (silt_hosted_job_is_active(job)) {
        silt_runner_stop(job);
    } else {
        job->state = SILT_HOSTED_STOPPED;
        job->is_failing = false;
    }
    return SILT_OK;
}

static silt_status discard(silt_service *service, const char *id, silt_error *err) {
    SILT_TRY(silt_shelf_remove(service->records, id, err));
    SILT_LOCK(&service->lock);
    SILT_EACH(job, &service->jobs) {
        if (strcmp((*job)->id, id) != 0) continue;
        job_free(*job);
        *job = service->jobs.items[--service->jobs.count];
        break;
    }
    return SILT_OK;
}

silt_status silt_service_start_job(silt_service *service, const char *id, bool resumes,
                                   silt_error *err) {
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(find(service, id, &record, err));
    if (is_active(service, record)) return refuse_active(record, err);
    json_object_update_new(record, json_pack("{ss sb}", "wanted", "running", "fresh", !resumes));
    return store_and_apply(service, record, false, err);
}

silt_status silt_service_stop_job(silt_service *service, const char *id, silt_error *err) {
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(find(service, id, &record, err));
    if (strcmp(silt_json_text(record, "wanted"), "running") != 0) return SILT_OK;
    json_object_set_new(record, "wanted", json_string("stopped"));
    return store_and_apply(service, record, false, err);
}

static void restart(silt_service *service, const char *id) {
    SILT_LOCK(&service->lock);
    silt_service_job(service, id)->must_restart = true;
}

silt_status silt_service_amend_job(silt_service *service, const char *id, json_t *members,
                                   bool restarts, silt_error *err) {
    SILT_AUTO(json_t) owned = members;
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(find(service, id, &record, err));
    json_object_update(record, owned);
    SILT_TRY(silt_shelf_put(service->records, record, err));
    if (restarts) restart(service, id);
    return SILT_OK;
}

silt_status silt_service_delete_job(silt_service *service, const char *id, silt_error *err) {
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(find(service, id, &record, err));
    return is_active(service, record) ? refuse_active(record, err) : discard(service, id, err);
}

/* Submissions */

static char *free_name(silt_service *service, const char *stem) {
    for (int number = 1;; number++) {
        SILT_AUTO_FREE char *name =
            number > 1 ? silt_sprintf("%s (%d)", stem, number) : silt_strdup(stem);
        SILT_AUTO(json_t) taken = silt_shelf_named(service->records, name);
        if (!taken) return SILT_TAKE(name);
    }
}

/* A query without a name is a new job each time, as in Flink. A sync's state is its tables'. */
static silt_status describe(silt_service *service, const silt_submission *given, const char *name,
                            json_t **old, json_t **out, silt_error *err) {
    if (given->name) name = given->name;
    if (name) SILT_TRY(silt_record_check_name(name, err));
    bool is_named = name || given->is_sync;
    SILT_AUTO_FREE char *shown = is_named ? silt_strdup(name ? name : given->default_name)
                                          : free_name(service, given->default_name);
    *old = silt_shelf_named(service->records, shown);
    char id[SILT_RECORD_ID_SIZE];
    silt_record_new_id(id);
    if (*old) memcpy(id, silt_json_text(*old, "id"), sizeof id);
    SILT_LOCAL(silt_buf) script = {0};
    silt_deposit deposit = {service->vault, shown, NULL};
    SILT_TRY(silt_sql_remove_passwords(silt_slice_of(given->script), silt_deposit_keeper(&deposit),
                                       &script, err));
    *out = json_pack(
        "{ss ss ss ss sI sI sI so so sb ss}", "id", id, "name", shown, "kind",
        given->is_sync ? "sync" : "sql", "script", silt_buf_text(&script), "interval_ms",
        (json_int_t)given->interval_ms, "min_pause_ms", (json_int_t)given->min_pause_ms,
        "created_ms", (json_int_t)silt_json_int(*old, "created_ms", silt_wall_ms()), "targets",
        silt_json_of_strings(given->targets), "catalogs", silt_json_of_strings(given->catalogs),
        "fresh", !given->resumes, "state_name", name ? name : id);
    return *out ? SILT_OK : silt_fail(err, SILT_EINVALID, "the job's statement is not UTF-8");
}

static bool is_same_job(const json_t *old, const json_t *record) {
    static const char *const keys[] = {"script", "interval_ms", "min_pause_ms"};
    bool is_same = !json_is_true(json_object_get(record, "fresh")) &&
                   strcmp(silt_json_text(old, "wanted"), "running") == 0;
    for (size_t i = 0; i < SILT_COUNT(keys); i++)
        is_same &= json_equal(json_object_get(old, keys[i]), json_object_get(record, keys[i]));
    return is_same;
}

/* `old` is the record that it replaces. A job that runs already, just so, is left to run. */
static silt_status enter(silt_service *service, const silt_submission *given, const char *name,
                         bool *starts, json_t **old, char id[SILT_JOB_ID_SIZE], silt_error *err) {
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(describe(service, given, name, old, &record, err));
    memcpy(id, silt_json_text(record, "id"), SILT_JOB_ID_SIZE);
    if (*old && is_active(service, *old)) {
        *starts = false;
        return is_same_job(*old, record) ? SILT_OK : refuse_active(*old, err);
    }
    json_object_set_new(record, "wanted", json_string(*starts ? "running" : "stopped"));
    return store_and_apply(service, record, true, err);
}

/* False while it lasts. `err` is set if the job did not start. */
static bool trial_has_ended(silt_service *service, const char *id, silt_error *err) {
    SILT_LOCK(&service->lock);
    const silt_hosted_job *job = silt_service_job(service, id);
    if (!job || !job->is_on_trial) return true;
    if (silt_hosted_job_is_active(job)) return false;
    if (job->is_failing) {
        *err = *job->failure;
    } else {
        silt_error_format(err, SILT_ECANCELLED, "the job was stopped before it had started");
    }
    return true;
}

static silt_status take_back(silt_service *service, const char *id, const json_t *old,
                             silt_error *err) {
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = NULL;
    if (find(service, id, &record, err) != SILT_OK || is_active(service, record)) return SILT_OK;
    if (!old) return discard(service, id, err);
    SILT_AUTO(json_t) stopped = json_deep_copy(old);
    json_object_set_new(stopped, "wanted", json_string("stopped"));
    return store_and_apply(service, stopped, false, err);
}

silt_status silt_service_submit(silt_service *service, const silt_submission *submission,
                                const char *name, bool starts, char id[SILT_JOB_ID_SIZE],
                                silt_error *err) {
    SILT_AUTO(json_t) old = NULL;
    SILT_TRY(enter(service, submission, name, &starts, &old, id, err));
    silt_error failure = {0};
    while (starts && !trial_has_ended(service, id, &failure)) {
        if (*submission->is_cancelled) SILT_TRY(silt_service_stop_job(service, id, err));
        silt_sleep_ms(TRIAL_LOOK_EVERY_MS);
    }
    if (failure.status == SILT_OK) return SILT_OK;
    SILT_TRY(take_back(service, id, old, err));
    return silt_error_copy(err, &failure);
}
