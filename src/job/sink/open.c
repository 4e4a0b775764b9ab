#include "base/log.h"
#include "job/sink/internal.h"
#include "table/layout.h"
#include "table/write/claim.h"

#define SOURCE_BYTES_PER_BUCKET (1024 * (int64_t)SILT_MIB)
#define MIRROR_MAX_SNAPSHOTS "1000"

enum { MAX_BUCKETS = 1024 };

static void drop_inlets(silt_sink *sink) {
    SILT_EACH(inlet, &sink->inlets) silt_inlet_free(*inlet);
    SILT_EACH(draft, &sink->ended_drafts) silt_draft_free(*draft);
    SILT_VEC_CLEAR(&sink->inlets);
    SILT_VEC_CLEAR(&sink->ended_drafts);
}

void silt_sink_close(silt_sink *sink) {
    drop_inlets(sink);
    if (sink->writer)
        sink->held_epoch = SILT_MAX(sink->held_epoch, silt_writer_epoch(sink->writer));
    silt_writer_free(SILT_TAKE(sink->writer));
    silt_table_free(SILT_TAKE(sink->table));
    silt_table_state_clear(&sink->state);
    free(SILT_TAKE(sink->committed_state));
    sink->has_rows = sink->must_commit = sink->is_outdated = false;
}

void silt_sink_free(silt_sink *sink) {
    if (!sink) return;
    silt_sink_close(sink);
    free(sink->database);
    free(sink->table_name);
    free(sink->name);
    free(sink);
}

const char *silt_sink_name(const silt_sink *sink) {
    return sink->name;
}

const silt_table_state *silt_sink_state(const silt_sink *sink) {
    return &sink->state;
}

bool silt_sink_is_claimed(const silt_sink *sink) {
    return sink->writer != NULL;
}

bool silt_sink_was_claimed(const silt_sink *sink) {
    return sink->held_epoch != 0;
}

bool silt_sink_is_outdated(const silt_sink *sink) {
    return sink->is_outdated;
}

bool silt_sink_blame_newer_run(silt_sink *sink, silt_error *err) {
    return sink->writer && silt_writer_blame_newer_run(sink->writer, err);
}

/* A dynamic-bucket index would grow with the keys, so a mirror's buckets are fixed. */
static void define_table(const silt_sink *sink, silt_schema *out) {
    const silt_target *target = sink->target;
    const silt_projection *first = &sink->inlets.items[0]->projection;
    out->row = target->mirrors        ? first->shape.row
               : target->declared.row ? target->declared.row
                                      : silt_sink_united_row(sink);
    out->comment = silt_strdup(target->comment ? target->comment : first->shape.comment);
    silt_strings_add_all(&out->primary_keys, &first->shape.key);
    silt_strings_add_all(&out->partition_keys, &first->partition_keys);
    if (target->mirrors) {
        int64_t bytes = 0;
        SILT_EACH(inlet, &sink->inlets) bytes += (*inlet)->projection.shape.byte_estimate;
        int buckets = 1;
        while (buckets < MAX_BUCKETS && buckets * SOURCE_BYTES_PER_BUCKET < bytes) buckets *= 2;
        SILT_AUTO_FREE char *count = silt_sprintf("%d", buckets);
        silt_options_set(&out->options, "bucket", count);
        if (!silt_options_get(&target->options, "snapshot.num-retained.min")) {
            silt_options_set(&out->options, "snapshot.num-retained.max", MIRROR_MAX_SNAPSHOTS);
        }
    }
    silt_options_set_all(&out->options, &target->options);
}

static bool same_names(const silt_strings *a, const silt_strings *b) {
    SILT_EACH(name, a) {
        if (silt_strings_find(b, *name) < 0) return false;
    }
    return a->count == b->count;
}

static silt_status check_keys(const char *what, const silt_strings *asked,
                              const silt_strings *stored, silt_error *err) {
    if (!asked->count || same_names(asked, stored)) return SILT_OK;
    SILT_LOCAL(silt_buf) names = {0};
    silt_strings_join(stored, ", ", &names);
    return silt_fail_cure(err, SILT_EINVALID, "ask for those, or sync into a new table",
                          "it exists, and its %s are (%s)", what, silt_buf_text(&names));
}

/* As in Paimon's actions. */
static bool keeps_option(const silt_sink *sink, const char *key) {
    return strcmp(key, "bucket") == 0 || (!sink->target->mirrors && silt_option_is_immutable(key));
}

/* The options that were asked for and that the table does not have yet. Its buckets are set. */
static void plan_options(const silt_sink *sink, silt_evolution *plan) {
    const silt_options *stored = &silt_table_schema(sink->table)->options;
    SILT_EACH(option, &sink->target->options) {
        const char *value = silt_options_get(stored, option->key);
        if (keeps_option(sink, option->key) || (value && strcmp(value, option->value) == 0))
            continue;
        SILT_PUSH(&plan->steps,
                  (silt_alteration){SILT_SET_OPTION, option->key, .text = option->value});
    }
}

/* The changes made during a copy are applied on top of it, so a row may come twice. */
static silt_status check_definition(const silt_sink *sink, const silt_schema *definition,
                                    silt_error *err) {
    SILT_TRY(silt_table_check_definition(definition, err));
    SILT_LOCAL(silt_schema) schema = {0};
    SILT_LOCAL(silt_layout) layout = {0};
    SILT_TRY(silt_schema_first(definition, &schema, err));
    SILT_TRY(silt_layout_derive(&layout, &schema, &schema.options, err));
    if (sink->target->mirrors && !silt_layout_can_mirror(&layout)) {
        return silt_fail_cure(err, SILT_EINVALID, "leave those out, or use mysql_sync_table",
                              "with another 'merge-engine' than deduplicate, 'sequence.field' or "
                              "'ignore-delete' it would not equal its source");
    }
    for (size_t i = 0; i < schema.row->field_count; i++) {
        silt_fold fold = layout.rules.columns[i].fold;
        if (fold != SILT_FOLD_SUM && fold != SILT_FOLD_PRODUCT && fold != SILT_FOLD_LISTAGG)
            continue;
        return silt_fail_cure(err, SILT_EINVALID, "sync into a plain table, and aggregate that",
                              "its %s of '%s' would count twice a row that changes during a copy",
                              layout.rules.columns[i].function, schema.row->fields[i].name);
    }
    return SILT_OK;
}

/* A stream that resumes reaches its present shape by steps that are not known yet. */
static silt_status check_alterations(const silt_inlet *inlet, const silt_schema *schema,
                                     silt_error *err) {
    const silt_sink *sink = inlet->sink;
    SILT_LOCAL(silt_evolution) plan = {0};
    if (!inlet->state->mark.position) {
        SILT_TRY(silt_evolution_plan(sink->target, schema, &inlet->projection, true, &plan, err));
    }
    if (sink->table) plan_options(sink, &plan);
    SILT_LOCAL(silt_schema) next = {0};
    SILT_TRY(
        silt_schema_next(schema, plan.steps.items, plan.steps.count, sink->has_rows, &next, err));
    return check_definition(sink, &next, err);
}

static silt_status check_stream(const silt_inlet *inlet, silt_error *err) {
    const silt_sink *sink = inlet->sink;
    if (!sink->table) {
        SILT_LOCAL(silt_schema) definition = {0};
        SILT_LOCAL(silt_schema) schema = {0};
        define_table(sink, &definition);
        SILT_TRY(silt_schema_first(&definition, &schema, err));
        return check_alterations(inlet, &schema, err);
    }
    const silt_schema *schema = silt_table_schema(sink->table);
    if (!schema->primary_keys.count && sink->target->mirrors) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "sync into a new table",
                              "it has no primary key, so it cannot take updates and deletes");
    }
    SILT_LOCAL(silt_strings) asked = {0};
    SILT_EACH(name, &inlet->projection.asked_partition_keys) {
        ssize_t column = silt_row_find(schema->row, *name);
        if (column >= 0 || !sink->target->mirrors)
            silt_strings_add(&asked, column < 0 ? *name : schema->row->fields[column].name);
    }
    SILT_TRY(check_keys("primary keys", &inlet->projection.asked_key, &schema->primary_keys, err));
    SILT_TRY(check_keys("partition keys", &asked, &schema->partition_keys, err));
    return check_alterations(inlet, schema, err);
}

static silt_status find_state(silt_inlet *inlet, const char *name, silt_error *err) {
    silt_table_state *state = &inlet->sink->state;
    inlet->state = silt_table_state_find(state, name);
    if (inlet->state) return SILT_OK;
    const silt_sink *sink = inlet->sink;
    if (sink->inlets.count && sink->inlets.items[0] != inlet && !sink->target->merges) {
        return silt_fail_cure(err, SILT_EINVALID, "merge them with --into, or leave one out",
                              "both %s and %s would go there", sink->inlets.items[0]->state->name,
                              name);
    }
    if (state->streams.count && !sink->target->merges) {
        return silt_fail_cure(
            err, SILT_EINVALID,
            "sync into another table or warehouse, or remove this table to start anew",
            "it is a copy of %s, not of %s", state->streams.items[0]->name, name);
    }
    inlet->state = silt_table_state_add(state, name);
    return SILT_OK;
}

static silt_status check_merging(const silt_sink *sink, silt_error *err) {
    const silt_target *target = sink->target;
    bool is_merged =
        silt_strings_find(&silt_table_schema(sink->table)->primary_keys, SILT_SOURCE_COLUMN) >= 0;
    if (!target->mirrors || !sink->state.streams.count || is_merged == target->merges)
        return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "sync into another table, or remove this one to start anew",
                          "it was synced %s --into", is_merged ? "with" : "without");
}

static silt_status adopt(silt_sink *sink, const char *state, bool has_rows, silt_error *err) {
    char *copy = silt_strdup(state);
    free(sink->committed_state);
    sink->committed_state = copy;
    SILT_LOCAL(silt_table_state) former = {0};
    SILT_SWAP(former, sink->state);
    SILT_TRY(silt_table_state_parse(copy, &sink->state, err));
    SILT_TRY(check_merging(sink, err));
    SILT_EACH(inlet, &sink->inlets) SILT_TRY(find_state(*inlet, (*inlet)->state->name, err));
    sink->has_rows = has_rows;
    if (!has_rows) sink->state.owns_rows = true;
    if (sink->state.owns_rows || !sink->target->mirrors) return SILT_OK;
    if (sink->target->takes_over) {
        sink->state.owns_rows = true;
        SILT_EACH(stream, &sink->state.streams) silt_stream_state_void(*stream);
        return SILT_OK;
    }
    return silt_fail_cure(
        err, SILT_EEXISTS,
        sink->target->merges ? "choose another name, or remove it"
                             : "sync into another warehouse, leave this table out, or have them "
                               "replaced with --take-over",
        "it holds rows that this sync did not write, and a mirror would delete them");
}

/* A mirror would take away rows that the job's saved state counts on. */
static silt_status refuse_sql_jobs(const silt_sink *sink, silt_error *err) {
    SILT_LOCAL(silt_strings) slots = {0};
    SILT_TRY(silt_claim_slots(silt_table_layout(sink->table), &slots, err));
    SILT_EACH(slot, &slots) {
        if (!**slot) continue;
        return silt_fail_cure(err, SILT_EEXISTS, "sync into another table, or drop this one",
                              "it is written by a SQL job, and holds that job's saved state");
    }
    return SILT_OK;
}

static silt_status open_table(silt_sink *sink, silt_error *err) {
    const silt_target *target = sink->target;
    SILT_TRY(silt_catalog_check_writable(target->catalog, sink->database, sink->table_name, err));
    silt_status status = silt_catalog_open_table(target->catalog, sink->database, sink->table_name,
                                                 NULL, &sink->table, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    const char *asked = silt_options_get(&target->options, "bucket");
    const char *stored = silt_options_get(&silt_table_schema(sink->table)->options, "bucket");
    if (asked && strcmp(asked, stored ? stored : "-1") != 0) {
        silt_log(SILT_LOG_WARN, "%s exists, so it keeps bucket=%s", sink->name,
                 stored ? stored : "-1");
    }
    SILT_EACH(option, &target->options) {
        const char *value = silt_options_get(&silt_table_schema(sink->table)->options, option->key);
        if (option->value == asked || !keeps_option(sink, option->key) ||
            silt_same_text(value, option->value))
            continue;
        silt_log(SILT_LOG_WARN, "%s exists, so it keeps its %s", sink->name, option->key);
    }
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_TRY(silt_table_ownership(sink->table, &ownership, err));
    if (target->mirrors && !ownership.state) SILT_TRY(refuse_sql_jobs(sink, err));
    return adopt(sink, ownership.state, ownership.has_rows, err);
}

silt_status silt_sink_open(const silt_sink_context *context, const char *database,
                           const char *table, silt_sink **out, silt_error *err) {
    SILT_AUTO(silt_sink) sink = SILT_NEW(silt_sink);
    sink->context = context;
    sink->target = context->target;
    sink->database = silt_strdup(database);
    sink->table_name = silt_strdup(table);
    sink->name = silt_sprintf("%s.%s", database, table);
    SILT_TRY_CTX(open_table(sink, err), err, "cannot write the lake's %s", sink->name);
    *out = SILT_TAKE(sink);
    return SILT_OK;
}

silt_status silt_sink_reopen(silt_sink *sink, silt_error *err) {
    SILT_TRY(open_table(sink, err));
    if (sink->table || !sink->held_epoch) return SILT_OK;
    return silt_fail_cure(err, SILT_ECONFLICT, "start the job again", "it has been dropped");
}

silt_status silt_sink_attach(silt_sink *sink, size_t stream, const silt_stream *shape,
                             silt_inlet **out, silt_error *err) {
    silt_inlet *inlet = SILT_NEW(silt_inlet);
    inlet->sink = sink;
    inlet->stream = stream;
    SILT_AUTO_FREE char *name = silt_stream_name(shape);
    silt_status status = find_state(inlet, name, err);
    if (status == SILT_OK) status = silt_inlet_project(inlet, shape, err);
    SILT_PUSH(&sink->inlets, inlet);
    if (status == SILT_OK && !sink->target->mirrors)
        status = silt_inlet_check_action(inlet, shape, err);
    if (status == SILT_OK) status = check_stream(inlet, err);
    if (status == SILT_OK) {
        *out = inlet;
        return SILT_OK;
    }
    sink->inlets.count--;
    silt_inlet_free(inlet);
    if (sink->target->merges) silt_error_wrap(err, "from %s", name);
    return status;
}

silt_status silt_sink_create(silt_sink *sink, silt_error *err) {
    if (sink->table) return SILT_OK;
    silt_catalog *catalog = sink->target->catalog;
    SILT_LOCAL(silt_schema) definition = {0};
    define_table(sink, &definition);
    SILT_TRY(silt_catalog_create_database(catalog, SILT_DEFAULT_DATABASE, true, err));
    SILT_TRY(silt_catalog_create_database(catalog, sink->database, true, err));
    SILT_TRY(silt_catalog_create_table(catalog, sink->database, sink->table_name, &definition, true,
                                       err));
    return silt_catalog_open_table(catalog, sink->database, sink->table_name, NULL, &sink->table,
                                   err);
}

silt_status silt_sink_claim(silt_sink *sink, silt_error *err) {
    if (sink->writer) return SILT_OK;
    SILT_TRY(sink->table ? silt_table_refresh(sink->table, err) : silt_sink_create(sink, err));
    SILT_LOCAL(silt_evolution) plan = {0};
    plan_options(sink, &plan);
    if (plan.steps.count)
        SILT_TRY(silt_table_alter(sink->table, plan.steps.items, plan.steps.count, err));
    SILT_TRY(silt_writer_open(sink->table, sink->context->group, &sink->writer, err));
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_TRY(sink->held_epoch ? silt_writer_reclaim(sink->writer, sink->held_epoch, &ownership, err)
                              : silt_writer_claim(sink->writer, &ownership, err));
    SILT_TRY(adopt(sink, ownership.state, ownership.has_rows, err));
    return silt_sink_repair_loss(sink, err);
}

silt_status silt_sink_reset(silt_sink *sink, silt_error *err) {
    drop_inlets(sink);
    sink->must_commit = false;
    if (sink->writer) silt_writer_discard(sink->writer);
    if (sink->table) return adopt(sink, sink->committed_state, sink->has_rows, err);
    silt_table_state_clear(&sink->state);
    return SILT_OK;
}

void silt_sink_tell_progress(const silt_sink *sink) {
    silt_table_progress progress = {0};
    silt_stream_phase phase = SILT_STREAM_GONE;
    SILT_EACH(each, &sink->inlets) {
        const silt_inlet *inlet = *each;
        if (silt_stream_urgency(inlet->phase) > silt_stream_urgency(phase)) phase = inlet->phase;
        if (inlet->phase != SILT_STREAM_COPYING && inlet->phase != SILT_STREAM_CATCHING_UP)
            continue;
        progress.copied_rows += inlet->copied_rows;
        progress.row_estimate += inlet->row_estimate;
    }
    progress.phase = silt_stream_phase_name(phase);
    silt_meter_set_progress(sink->context->meter, sink->name, progress);
}
