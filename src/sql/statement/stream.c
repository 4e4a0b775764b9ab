/* Streaming mode: queries and inserts as pipelines. */
#include "job/pipeline/reader.h"
#include "job/table_outlet.h"
#include "sql/plan/describe.h"
#include "sql/plan/endpoint.h"
#include "sql/statement/insertion.h"
#include "sql/stream/compile.h"

enum { SHOW_EVERY_MS = 10 };

bool silt_plan_is_bounded(const silt_plan *plan) {
    SILT_EACH(relation, &plan->relations) {
        silt_error ignored;
        if (relation->constants) continue;
        if (!relation->endpoint || silt_endpoint_check(relation->endpoint, false, &ignored)) {
            return false;
        }
    }
    return true;
}

static silt_pipeline_options options_of(const silt_job_settings *settings) {
    return (silt_pipeline_options){.name = settings->name,
                                   .resumes = settings->resumes,
                                   .interval_ms = settings->interval_ms,
                                   .min_pause_ms = settings->min_pause_ms,
                                   .state_ttl_ms = settings->state_ttl_ms,
                                   .state_bytes = settings->state_bytes,
                                   .idle_after_ms = settings->idle_after_ms};
}

static silt_status compile(silt_execution *x, silt_pipeline *pipeline,
                           const silt_stream_query *queries, size_t count,
                           silt_stream_target target, silt_error *err) {
    size_t at = x->at;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_stream_compile(pipeline, queries, count, target, x->environment.script, at, err));
    x->at = at;
    return SILT_OK;
}

static void explain_plan(const silt_plan *plan, silt_buf *out) {
    silt_buf_add_text(out, "== Abstract Syntax Tree ==\n");
    silt_plan_describe(plan, out);
    silt_buf_add_char(out, '\n');
}

static void explain_pipeline(const silt_pipeline *pipeline, silt_buf *out) {
    silt_buf_add_text(out, "== Optimized Execution Plan ==\n");
    silt_pipeline_describe(pipeline, out);
}

/* Queries */

static void release_plan(void *plan) {
    silt_plan_free(plan);
}

silt_status silt_stream_select(silt_execution *x, silt_plan **plan, silt_buf *explanation,
                               silt_error *err) {
    silt_job_settings settings;
    SILT_TRY(silt_job_settings_read(&x->session->options, &settings, err));
    settings.name = NULL;
    settings.interval_ms = SHOW_EVERY_MS;
    settings.min_pause_ms = 0;
    silt_pipeline *pipeline = silt_pipeline_new(options_of(&settings));
    silt_stream_target target = {.row = (*plan)->schema,
                                 .takes_retractions = true,
                                 .shows_changes = true,
                                 .combines = settings.combines == SILT_ALWAYS};
    SILT_AUTO(silt_iter) rows = silt_pipeline_reader_new(
        pipeline, target.row, &x->session->interrupter.requested, &target.outlet);
    SILT_TRY(compile(x, pipeline, &(silt_stream_query){.plan = *plan}, 1, target, err));
    if (explanation) {
        explain_plan(*plan, explanation);
        explain_pipeline(pipeline, explanation);
        return SILT_OK;
    }
    SILT_TRY(silt_pipeline_start(pipeline, err));
    silt_pipeline_reader_run(rows, release_plan, SILT_TAKE(*plan));
    x->result->rows = SILT_TAKE(rows);
    return SILT_OK;
}

/* Jobs */

typedef struct {
    silt_inserts inserts;
    silt_write_group *group;
    silt_pipeline *pipeline;
} job;

static void job_free(job *self) {
    if (!self) return;
    silt_pipeline_free(self->pipeline);
    silt_write_group_free(self->group);
    silt_inserts_clear(&self->inserts);
    free(self);
}
SILT_DEFINE_AUTO(job);

static void destroy_job(void *context) {
    job_free(context);
}

static silt_status run_job(void *context, silt_running_job *running, silt_error *err) {
    job *self = context;
    for (bool has_ended = false; !has_ended;) {
        silt_status status =
            silt_pipeline_step(self->pipeline, silt_job_must_stop(running), &has_ended, err);
        SILT_TRY(silt_pipeline_explain(self->pipeline, status, err));
        SILT_TRY(silt_pipeline_acknowledge(self->pipeline, err));
    }
    return SILT_OK;
}

static bool is_first_for_target(const silt_inserts *inserts, const silt_insert *insert) {
    const silt_insert *first = inserts->items;
    while (strcmp(first->name, insert->name) != 0) first++;
    return first == insert;
}

/* All the inserts into one table make one branch. */
static silt_status add_branch(silt_execution *x, job *self, const silt_inserts *inserts,
                              const silt_insert *first, const silt_job_settings *settings,
                              silt_error *err) {
    SILT_AUTO_VEC SILT_VEC(silt_stream_query) queries = {0};
    SILT_EACH(insert, inserts) {
        if (strcmp(insert->name, first->name) != 0) continue;
        SILT_PUSH(&queries, (silt_stream_query){insert->plan, &insert->queried, insert->fixed});
    }
    SILT_AUTO_VEC silt_places key = {0};
    const silt_strings *names = first->table ? &silt_table_schema(first->table)->primary_keys
                                             : &first->endpoint->primary_key;
    SILT_EACH(name, names) SILT_PUSH(&key, (size_t)silt_type_find_field(first->row, *name));
    silt_outlet *outlet = NULL;
    x->at = first->statement->name.items[0].at;
    SILT_TRY(silt_insert_open_outlet(first, true, self->group, &outlet, err));
    bool is_forced = key.count && settings->materializes == SILT_ALWAYS;
    bool keeps_last = is_forced || (first->table && silt_table_takes_upserts(first->table));
    silt_stream_target target = {.name = strchr(first->name, '.') + 1,
                                 .row = first->row,
                                 .outlet = outlet,
                                 .takes_retractions = outlet->takes_retractions,
                                 .shows_changes = outlet->shows_every_change,
                                 .combines = settings->combines == SILT_AS_NEEDED
                                                 ? !outlet->shows_every_change
                                                 : settings->combines == SILT_ALWAYS,
                                 .keeps_last = keeps_last && settings->materializes != SILT_NEVER,
                                 .always_materializes = is_forced,
                                 .key = &key};
    return compile(x, self->pipeline, queries.items, queries.count, target, err);
}

static silt_status start(job *self, const silt_inserts *inserts, const silt_job_settings *settings,
                         silt_error *err) {
    char fingerprint[SILT_FINGERPRINT_SIZE];
    silt_pipeline_fingerprint(self->pipeline, fingerprint);
    SILT_EACH(insert, inserts) {
        if (!settings->name || !insert->table || !settings->resumes) continue;
        SILT_TRY(silt_job_name_check(insert->table, settings->name, fingerprint, err));
    }
    SILT_TRY(silt_pipeline_explain(self->pipeline, silt_pipeline_start(self->pipeline, err), err));
    SILT_EACH(insert, inserts) {
        if (!settings->name || !insert->table) continue;
        SILT_TRY(silt_job_name_record(insert->table, settings->name, fingerprint, err));
    }
    return SILT_OK;
}

silt_status silt_stream_insert(silt_execution *x, silt_inserts *inserts, silt_buf *explanation,
                               silt_error *err) {
    silt_job_settings settings;
    SILT_TRY(silt_job_settings_read(&x->session->options, &settings, err));
    SILT_AUTO(job) self = SILT_NEW(job);
    silt_pipeline_options options = options_of(&settings);
    options.meter = x->session->host ? x->session->host->meter : NULL;
    self->group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    silt_write_group_set_meter(self->group, options.meter);
    self->pipeline = silt_pipeline_new(options);
    SILT_LOCAL(silt_buf) name = {0};
    SILT_EACH(insert, inserts) {
        if (!is_first_for_target(inserts, insert)) continue;
        silt_buf_printf(&name, "%s%s", name.size ? "," : "insert-into_", insert->name);
        SILT_TRY(add_branch(x, self, inserts, insert, &settings, err));
    }
    x->at = x->statement->at;
    if (explanation) {
        SILT_EACH(insert, inserts) explain_plan(insert->plan, explanation);
        explain_pipeline(self->pipeline, explanation);
        return SILT_OK;
    }
    if (silt_session_submits(x->session)) {
        job_free(SILT_TAKE(self)); /* with its connections */
        return silt_execution_submit(x, silt_buf_text(&name), false, err);
    }
    SILT_TRY(start(self, inserts, &settings, err));
    SILT_SWAP(self->inserts, *inserts);
    return silt_execution_start_job(x, silt_buf_text(&name),
                                    (silt_job_work){run_job, destroy_job, SILT_TAKE(self)}, err);
}
