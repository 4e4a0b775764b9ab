#include "job/status.h"

#include "base/clock.h"
#include "job/look.h"
#include "job/request.h"
#include "job/roster.h"
#include "table/meta/version.h"
#include "table/read/sections.h"

enum {
    STATUS_VERSION = 1,
    /* What counting may cost, in records. Opening a file is as much work as reading this many. */
    FILE_COST = 2000,
    MAX_TABLE_COST = 2000000,
    MAX_TOTAL_COST = 20000000,
};

typedef struct {
    silt_catalog *catalog;
    silt_roster roster;
    silt_requests requests;
    silt_map owners; /* the names of the jobs that have a table */
    bool counts_all;
    int64_t cost;
} survey;

static void survey_clear(survey *self) {
    silt_roster_clear(&self->roster);
    silt_requests_clear(&self->requests);
    silt_map_clear(&self->owners);
}

static json_t *number_if(bool is_known, int64_t number) {
    return is_known ? json_integer(number) : json_null();
}

/* Rows and files */

typedef struct {
    int64_t files, bytes, records;
    int64_t rows; /* at most, unless it is exact */
    bool is_exact;
} contents;

/* A file's records are rows if no other file can hold their keys. */
static void add_bucket(const silt_layout *layout, const silt_files *files, contents *out) {
    SILT_EACH(each, files) {
        const silt_file *file = *each;
        int64_t retractions = file->retractions == SILT_ABSENT ? 0 : file->retractions;
        out->files++;
        out->bytes += file->size;
        out->records += file->rows;
        out->rows += file->rows - SILT_MAX(retractions, file->deleted_rows);
        out->is_exact &= !layout->has_key || file->retractions == 0;
    }
    if (!layout->has_key || !out->is_exact) return;
    SILT_LOCAL(silt_file_groups) sections = {0};
    silt_split_into_sections(files, &sections);
    out->is_exact = sections.count == files->count;
}

static silt_status add_rows(void *count, const silt_batch *rows, silt_error *err) {
    (void)err;
    *(int64_t *)count += (int64_t)rows->rows;
    return SILT_OK;
}

static silt_status measure(survey *self, silt_look *look, contents *out, silt_error *err) {
    const silt_layout *layout = silt_table_layout(look->table);
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(silt_version_load(layout, &look->snapshot, &version, err));
    *out = (contents){.is_exact = !layout->config.deletion_vectors};
    SILT_EACH(bucket, &version.buckets.entries) add_bucket(layout, bucket->value, out);
    int64_t cost = out->records + out->files * FILE_COST;
    bool is_cheap = cost <= MAX_TABLE_COST && self->cost + cost <= MAX_TOTAL_COST;
    if (out->is_exact || !(is_cheap || self->counts_all)) return SILT_OK;
    self->cost += cost;
    out->rows = 0;
    out->is_exact = true;
    return silt_look_read(look, 0, add_rows, &out->rows, err);
}

static silt_status inspect(survey *self, const char *database, const char *table, silt_look *look,
                           contents *out, silt_error *err) {
    silt_status status = SILT_ENOTFOUND; /* the snapshot may expire */
    for (int tries = 0; status == SILT_ENOTFOUND && tries < SILT_SCAN_TRIES; tries++) {
        SILT_TRY(silt_look_at(self->catalog, database, table, look, err));
        status = look->table ? measure(self, look, out, err) : SILT_OK;
    }
    return status;
}

/* Sources */

typedef struct {
    const char *database, *table;
    const silt_table_state *state;
    const silt_known_job *job; /* or NULL */
    json_t *sources;
    silt_stream_report whole; /* of the source that most needs attention; the counts of all */
} summary;

static bool is_copying(silt_stream_phase phase) {
    return phase == SILT_STREAM_COPYING || phase == SILT_STREAM_CATCHING_UP;
}

/* A table that waits or is gone stays so whether or not its job runs. */
static const char *phase_name(const summary *self, silt_stream_phase phase) {
    if (phase == SILT_STREAM_WAITING || phase == SILT_STREAM_GONE)
        return silt_stream_phase_name(phase);
    if (!self->job) return silt_job_state_name(SILT_JOB_STOPPED);
    return self->job->state == SILT_JOB_RUNNING ? silt_stream_phase_name(phase)
                                                : silt_job_state_name(self->job->state);
}

static void describe_stream(const summary *self, const silt_stream_report *stream, json_t *out) {
    json_t *copy = is_copying(stream->phase)
                       ? json_pack("{sI sI}", "rows", (json_int_t)stream->copied_rows, "estimate",
                                   (json_int_t)stream->row_estimate)
                       : json_null();
    json_object_update_new(out,
                           json_pack("{ss so so sO?}", "phase", phase_name(self, stream->phase),
                                     "reason", silt_json_of_text(stream->reason), "copy", copy,
                                     "position", stream->position));
}

/* The position is the lake's, which the commits know better than a report may. */
static void add_source(const survey *all, summary *self, const char *name) {
    const silt_stream_report *told = silt_job_stream(self->job, self->database, self->table, name);
    const silt_stream_state *state = silt_table_state_find(self->state, name);
    silt_stream_report stream = told ? *told : (silt_stream_report){0};
    bool has_position = state && !state->mark.progress;
    stream.position = has_position ? silt_roster_position(&all->roster, self->state, state) : NULL;
    json_t *json = json_pack("{ss}", "source", name);
    describe_stream(self, &stream, json);
    silt_stream_report *whole = &self->whole;
    bool is_first = json_array_size(self->sources) == 0;
    json_array_append_new(self->sources, json);
    int order =
        is_first ? 1
                 : SILT_ORDER(silt_stream_urgency(stream.phase), silt_stream_urgency(whole->phase));
    if (order > 0 || (order == 0 && stream.reason && !whole->reason)) {
        whole->phase = stream.phase;
        whole->reason = stream.reason;
        whole->position = stream.position;
    }
    if (!is_copying(stream.phase)) return;
    whole->copied_rows += stream.copied_rows;
    whole->row_estimate += stream.row_estimate;
}

static void add_sources(const survey *all, summary *self) {
    SILT_EACH(stream, &self->state->streams) add_source(all, self, (*stream)->name);
    if (!self->job) return;
    SILT_EACH(stream, &self->job->report.streams) {
        if (strcmp(stream->table, self->table) == 0 &&
            strcmp(stream->database, self->database) == 0 &&
            !silt_table_state_find(self->state, stream->source))
            add_source(all, self, stream->source);
    }
}

/* Tables and jobs */

static json_t *describe_error(const char *message, int64_t time_ms) {
    if (!message) return json_null();
    return json_pack("{so sI}", "message", silt_json_of_text(message), "time_ms",
                     (json_int_t)time_ms);
}

static json_t *error_of(const silt_known_job *job) {
    return job ? describe_error(job->report.error, job->report.error_time_ms) : json_null();
}

static json_t *lag_of(const silt_known_job *job) {
    return job && job->state == SILT_JOB_RUNNING ? json_integer(job->report.lag_ms) : json_null();
}

static bool is_requested(const survey *self, const char *database, const char *table) {
    SILT_EACH(request, &self->requests) {
        if (silt_same_text(request->database, database) && silt_same_text(request->table, table))
            return true;
    }
    return false;
}

/* NULL if the table has just been dropped. */
static json_t *describe_table(survey *self, const char *database, const char *table) {
    SILT_LOCAL(silt_look) look = {0};
    contents has = {0};
    silt_error flaw = {0};
    bool is_readable = inspect(self, database, table, &look, &has, &flaw) == SILT_OK;
    if (is_readable && !look.table) return NULL;
    summary about = {database,     table,
                     &look.state,  silt_roster_owner(&self->roster, database, table, &look.state),
                     json_array(), {0}};
    add_sources(self, &about);
    if (about.job) silt_map_mark(&self->owners, about.job->name);

    json_t *json = json_pack("{so so}", "database", silt_json_of_text(database), "table",
                             silt_json_of_text(table));
    describe_stream(&about, &about.whole, json);
    if (!is_readable || !json_array_size(about.sources)) {
        json_object_set_new(json, "phase", json_string(is_readable ? "not synced" : "unreadable"));
    }
    json_t *commit = look.snapshot.id
                         ? json_pack("{sI sI}", "snapshot", (json_int_t)look.snapshot.id, "time_ms",
                                     (json_int_t)look.snapshot.time_ms)
                         : json_null();
    json_object_update_new(
        json,
        json_pack("{so so sb so so so so sb so so}", "lag_ms",
                  lag_of(about.whole.phase == SILT_STREAM_FOLLOWING ? about.job : NULL), "rows",
                  number_if(is_readable, has.rows), "rows_exact", is_readable && has.is_exact,
                  "files", number_if(is_readable, has.files), "bytes",
                  number_if(is_readable, has.bytes), "last_commit", commit, "last_error",
                  is_readable ? error_of(about.job) : describe_error(flaw.message, silt_wall_ms()),
                  "reread_requested", is_requested(self, database, table), "job",
                  silt_json_of_text(about.job ? about.job->name : NULL), "sources", about.sources));
    return json;
}

static json_t *describe_job(const silt_known_job *job) {
    const silt_report *report = &job->report;
    bool is_its_own = job->state != SILT_JOB_STARTING;
    return json_pack(
        "{ss ss so so so so so so}", "name", job->name, "state", silt_job_state_name(job->state),
        "host", silt_json_of_text(is_its_own ? report->host : NULL), "pid",
        number_if(is_its_own && report->pid, report->pid), "reported_ms",
        number_if(report->time_ms, report->time_ms), "lag_ms", lag_of(job), "commit_ms",
        report->commit_ms > 0 ? json_real(report->commit_ms) : json_null(), "last_error",
        error_of(job));
}

silt_status silt_warehouse_status(silt_catalog *catalog, bool counts_all, json_t **out,
                                  silt_error *err) {
    silt_store *store = silt_catalog_store(catalog);
    SILT_LOCAL(survey) self = {.catalog = catalog, .counts_all = counts_all};
    SILT_LOCAL(silt_strings) databases = {0};
    SILT_TRY(silt_catalog_list_databases(catalog, &databases, err));
    bool exists = databases.count > 0;
    if (!exists) SILT_TRY(silt_store_exists(store, "", &exists, err));
    if (!exists) {
        return silt_fail_cure(err, SILT_ENOTFOUND, "give the path that 'silt sync' was given",
                              "there is no warehouse at %s", store->root);
    }
    SILT_TRY(silt_roster_read(store, &self.roster, err));
    SILT_TRY(silt_requests_list(store, &self.requests, err));
    SILT_AUTO(json_t) tables = json_array();
    SILT_EACH(database, &databases) {
        SILT_LOCAL(silt_strings) names = {0};
        SILT_TRY(silt_catalog_list_tables(catalog, *database, &names, err));
        SILT_EACH(name, &names) {
            json_t *table = describe_table(&self, *database, *name);
            if (table) json_array_append_new(tables, table);
        }
    }
    json_t *jobs = json_array();
    SILT_EACH(job, &self.roster) {
        if (silt_job_is_alive(job) || silt_map_has(&self.owners, job->name))
            json_array_append_new(jobs, describe_job(job));
    }
    *out = json_pack("{si sI so sO}", "version", STATUS_VERSION, "time_ms",
                     (json_int_t)silt_wall_ms(), "jobs", jobs, "tables", tables);
    return SILT_OK;
}
