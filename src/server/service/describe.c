/* How the jobs are doing: for SQL, for the routes and for monitoring. */
#include "server/service/internal.h"

static const struct {
    const char *own, *flinks;
} states[] = {
    {"starting", "INITIALIZING"}, {"running", "RUNNING"},  {"restarting", "RESTARTING"},
    {"stopping", "CANCELLING"},   {"stopped", "CANCELED"}, {"finished", "FINISHED"},
    {"failed", "FAILED"},
};

typedef void visitor(const json_t *record, const silt_hosted_job *job, void *out);

/* By name. A job that is just being added or deleted is left out. */
static void visit_jobs(silt_service *service, visitor *visit, void *out) {
    SILT_AUTO(json_t) records = silt_shelf_all(service->records);
    SILT_LOCK(&service->lock);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const silt_hosted_job *job = silt_service_job(service, silt_json_text(record, "id"));
        if (job) visit(record, job, out);
    }
}

static void add_listed(const json_t *record, const silt_hosted_job *job, void *out) {
    silt_listed_job listed = {.name = silt_strdup(silt_json_text(record, "name")),
                              .start_ms = job->start_ms ? job->start_ms
                                                        : silt_json_int(record, "created_ms", 0),
                              .status = states[job->state].flinks,
                              .is_active = silt_hosted_job_is_active(job)};
    memcpy(listed.id, job->id, sizeof listed.id);
    if (job->is_failing) *(listed.failure = SILT_NEW(silt_error)) = *job->failure;
    silt_error ignored;
    (void)!silt_json_to_strings(json_object_get(record, "targets"), &listed.targets, &ignored);
    SILT_PUSH((silt_job_list *)out, listed);
}

void silt_service_list_jobs(silt_service *service, silt_job_list *out) {
    visit_jobs(service, add_listed, out);
}

typedef struct {
    silt_meter_depth depth;
    silt_watched_jobs *jobs;
} watching;

static void add_watched(const json_t *record, const silt_hosted_job *job, void *out) {
    const watching *all = out;
    silt_watched_job watched = {.name = silt_strdup(silt_json_text(record, "name")),
                                .is_running = job->state == SILT_HOSTED_RUNNING,
                                .is_failing = job->is_failing};
    silt_meter_read(job->meter, all->depth, &watched.figures);
    SILT_PUSH(all->jobs, watched);
}

static void watch(void *service, silt_meter_depth depth, silt_watched_jobs *out) {
    visit_jobs(service, add_watched, &(watching){depth, out});
}

silt_monitor silt_service_monitor(silt_service *service) {
    return (silt_monitor){watch, service};
}

/* JSON */

static json_t *number_if(bool is_known, int64_t number) {
    return is_known ? json_integer(number) : json_null();
}

static bool is_copying(const silt_table_progress *progress) {
    return silt_same_text(progress->phase, "copying") ||
           silt_same_text(progress->phase, "catching up");
}

static json_t *copy_to_json(const silt_table_figures *tables, size_t count) {
    json_int_t rows = 0, estimate = 0, copying = 0;
    for (size_t i = 0; i < count; i++) {
        rows += tables[i].progress.copied_rows;
        estimate += tables[i].progress.row_estimate;
        copying += is_copying(&tables[i].progress);
    }
    if (!copying) return json_null();
    return json_pack("{sI sI sI}", "rows", rows, "estimate", estimate, "tables", copying);
}

static json_t *failure_to_json(const silt_hosted_job *job) {
    if (!job->failure) return json_null();
    json_t *failure = silt_error_to_json(job->failure);
    json_object_update_new(failure, json_pack("{sI sb}", "time_ms", (json_int_t)job->failure_ms,
                                              "current", job->is_failing));
    return failure;
}

static json_t *summarize(const json_t *record, const silt_hosted_job *job,
                         const silt_figures *figures) {
    static const char *const kept[] = {"id",          "name",         "kind",
                                       "interval_ms", "min_pause_ms", "created_ms"};
    json_t *out = json_object();
    for (size_t i = 0; i < SILT_COUNT(kept); i++)
        json_object_set(out, kept[i], json_object_get(record, kept[i]));
    bool is_running = job->state == SILT_HOSTED_RUNNING;
    double rate = is_running && job->samples.count
                      ? job->samples.items[job->samples.count - 1].rows_per_second
                      : 0;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"state", json_string(states[job->state].own)},
        {"waiting", json_boolean(figures->is_waiting)},
        {"started_ms", number_if(job->start_ms, job->start_ms)},
        {"retry_ms", number_if(job->state == SILT_HOSTED_RESTARTING, job->retry_at_ms)},
        {"restarts", json_integer(job->restarts)},
        {"failure", failure_to_json(job)},
        {"warnings", json_integer(figures->warnings)},
        {"lag_ms", number_if(figures->lag_ms >= 0, figures->lag_ms)},
        {"rows", json_integer(figures->rows)},
        {"rows_per_second", json_real(rate)},
        {"copy", copy_to_json(figures->tables.items, is_running ? figures->tables.count : 0)},
    };
    for (size_t i = 0; i < SILT_COUNT(members); i++)
        json_object_set_new(out, members[i].key, members[i].value);
    return out;
}

static void add_summary(const json_t *record, const silt_hosted_job *job, void *out) {
    SILT_LOCAL(silt_figures) figures = {0};
    silt_meter_read(job->meter, SILT_READ_TABLES, &figures);
    json_array_append_new(out, summarize(record, job, &figures));
}

json_t *silt_service_describe_jobs(silt_service *service) {
    json_t *all = json_array();
    visit_jobs(service, add_summary, all);
    return all;
}

static json_t *tables_to_json(const silt_figures *figures, bool is_running) {
    json_t *all = json_array();
    SILT_EACH(table, &figures->tables) {
        json_t *commit_ms = table->commits
                                ? json_real((double)table->commits_ms / (double)table->commits)
                                : json_null();
        json_array_append_new(
            all,
            json_pack("{so ss? so sI sI so so so}", "name", silt_json_of_text(table->name), "phase",
                      is_running ? table->progress.phase : NULL, "copy",
                      copy_to_json(table, is_running), "rows", (json_int_t)table->rows, "commits",
                      (json_int_t)table->commits, "commit_ms", commit_ms, "last_commit_ms",
                      number_if(table->last_commit_ms, table->last_commit_ms), "files",
                      number_if(table->files >= 0, table->files)));
    }
    return all;
}

static json_t *news_to_json(const silt_figures *figures) {
    static const char *const kinds[] = {"info", "schema", "warning", "error"};
    json_t *all = json_array();
    SILT_EACH(news, &figures->news) {
        json_array_append_new(all,
                              json_pack("{sI ss so}", "time_ms", (json_int_t)news->time_ms, "kind",
                                        kinds[news->kind], "text", silt_json_of_text(news->text)));
    }
    return all;
}

static json_t *samples_to_json(const silt_hosted_job *job) {
    json_t *all = json_array();
    SILT_EACH(sample, &job->samples) {
        json_array_append_new(all,
                              json_pack("{sI so sf}", "time_ms", (json_int_t)sample->time_ms,
                                        "lag_ms", number_if(sample->lag_ms >= 0, sample->lag_ms),
                                        "rows_per_second", sample->rows_per_second));
    }
    return all;
}

silt_status silt_service_describe_job(silt_service *service, const char *id, json_t **out,
                                      silt_error *err) {
    SILT_AUTO(json_t) record = silt_shelf_get(service->records, id);
    SILT_LOCK(&service->lock);
    const silt_hosted_job *job = silt_service_job(service, id);
    if (!record || !job) return silt_fail(err, SILT_ENOTFOUND, "there is no job '%.100s'", id);
    SILT_LOCAL(silt_figures) figures = {0};
    silt_meter_read(job->meter, SILT_READ_NEWS_TOO, &figures);
    *out = summarize(record, job, &figures);
    json_object_update_new(
        *out, json_pack("{sO so so so}", "script", json_object_get(record, "script"), "tables",
                        tables_to_json(&figures, job->state == SILT_HOSTED_RUNNING), "events",
                        news_to_json(&figures), "samples", samples_to_json(job)));
    return SILT_OK;
}
