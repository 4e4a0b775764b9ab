#include "job/sink.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/log.h"
#include "column/cast.h"
#include "job/evolve.h"
#include "table/layout.h"

#define SOURCE_BYTES_PER_BUCKET (1024 * (int64_t)SILT_MIB)
#define MIRROR_MAX_SNAPSHOTS "1000"

enum { MAX_BUCKETS = 1024 };

struct silt_sink {
    const silt_target *target;
    const char *job;
    char *database, *table_name;
    char *name; /* both */
    silt_table *table;
    silt_writer *writer;
    silt_table_state state;
    bool has_rows;             /* committed or not */
    bool is_pending;           /* something has happened since the last commit */
    SILT_VEC(ssize_t) sources; /* for each field of the table, its column in the stream, or -1 */
};

void silt_sink_free(silt_sink *sink) {
    if (!sink) return;
    silt_writer_free(sink->writer);
    silt_table_free(sink->table);
    silt_table_state_clear(&sink->state);
    SILT_VEC_CLEAR(&sink->sources);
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

/* Starting */

/* A dynamic-bucket index would grow with the keys, so a mirror's buckets are fixed. */
static void define_table(const silt_target *target, const silt_stream *stream, silt_schema *out) {
    out->row = stream->row;
    silt_strings_add_all(&out->primary_keys,
                         target->primary_keys.count ? &target->primary_keys : &stream->key);
    silt_strings_add_all(&out->partition_keys, &target->partition_keys);
    if (target->mirrors) {
        int buckets = 1;
        while (buckets < MAX_BUCKETS && buckets * SOURCE_BYTES_PER_BUCKET < stream->byte_estimate) {
            buckets *= 2;
        }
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

/* The options that were asked for and that the table does not have yet. Its buckets are set. */
static void plan_options(const silt_sink *sink, silt_evolution *plan) {
    const silt_options *stored = &silt_table_schema(sink->table)->options;
    SILT_EACH(option, &sink->target->options) {
        const char *value = silt_options_get(stored, option->key);
        if (strcmp(option->key, "bucket") == 0 || (value && strcmp(value, option->value) == 0))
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

static silt_status check_alterations(const silt_sink *sink, const silt_stream *stream,
                                     silt_error *err) {
    const silt_schema *schema = silt_table_schema(sink->table);
    SILT_LOCAL(silt_evolution) plan = {0};
    /* A table that resumes reaches the stream's present shape by steps that are not known yet. */
    if (!sink->state.position) {
        SILT_TRY(silt_evolution_plan(sink->target, schema, stream, true, &plan, err));
    }
    plan_options(sink, &plan);
    const char *asked = silt_options_get(&sink->target->options, "bucket");
    const char *stored = silt_options_get(&schema->options, "bucket");
    if (asked && strcmp(asked, stored ? stored : "-1") != 0) {
        silt_log(SILT_LOG_WARN, "%s exists, so it keeps bucket=%s", sink->name,
                 stored ? stored : "-1");
    }
    SILT_LOCAL(silt_schema) next = {0};
    SILT_TRY(
        silt_schema_next(schema, plan.steps.items, plan.steps.count, sink->has_rows, &next, err));
    return check_definition(sink, &next, err);
}

static silt_status adopt(silt_sink *sink, const silt_ownership *ownership, silt_error *err) {
    SILT_TRY(silt_table_state_parse(ownership->state, &sink->state, err));
    sink->has_rows = ownership->has_rows;
    if (!sink->has_rows) sink->state.owns_rows = true;
    if (sink->state.owns_rows || !sink->target->mirrors) return SILT_OK;
    return silt_fail_cure(
        err, SILT_EEXISTS, "sync into another warehouse, leave this table out, or remove it",
        "it holds rows that this sync did not write, and a mirror would delete them");
}

static silt_status check_table(silt_sink *sink, const silt_stream *stream, silt_error *err) {
    const silt_target *target = sink->target;
    SILT_TRY(silt_catalog_check_writable(target->catalog, sink->database, sink->table_name, err));
    silt_status status = silt_catalog_open_table(target->catalog, sink->database, sink->table_name,
                                                 NULL, &sink->table, err);
    if (status == SILT_ENOTFOUND) {
        SILT_LOCAL(silt_schema) definition = {0};
        define_table(target, stream, &definition);
        return check_definition(sink, &definition, err);
    }
    SILT_TRY(status);
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_TRY(silt_table_ownership(sink->table, &ownership, err));
    SILT_TRY(adopt(sink, &ownership, err));
    const silt_schema *schema = silt_table_schema(sink->table);
    if (!schema->primary_keys.count) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "sync into a new table",
                              "it has no primary key, so it cannot take updates and deletes");
    }
    SILT_TRY(check_keys("primary keys", &target->primary_keys, &schema->primary_keys, err));
    SILT_TRY(check_keys("partition keys", &target->partition_keys, &schema->partition_keys, err));
    return check_alterations(sink, stream, err);
}

silt_status silt_sink_open(const silt_target *target, const char *job, const silt_stream *stream,
                           silt_sink **out, silt_error *err) {
    SILT_AUTO(silt_sink) sink = SILT_NEW(silt_sink);
    sink->target = target;
    sink->job = job;
    sink->database = silt_strdup(target->database ? target->database : stream->database);
    sink->table_name = silt_strdup(target->table ? target->table : stream->table);
    sink->name = silt_sprintf("%s.%s", sink->database, sink->table_name);
    SILT_TRY_CTX(check_table(sink, stream, err), err, "cannot write the lake's %s", sink->name);
    *out = SILT_TAKE(sink);
    return SILT_OK;
}

static silt_status create_table(silt_sink *sink, const silt_stream *stream, silt_error *err) {
    silt_catalog *catalog = sink->target->catalog;
    SILT_LOCAL(silt_schema) definition = {0};
    define_table(sink->target, stream, &definition);
    SILT_TRY(silt_catalog_create_database(catalog, SILT_DEFAULT_DATABASE, true, err));
    SILT_TRY(silt_catalog_create_database(catalog, sink->database, true, err));
    SILT_TRY(silt_catalog_create_table(catalog, sink->database, sink->table_name, &definition, true,
                                       err));
    return silt_catalog_open_table(catalog, sink->database, sink->table_name, NULL, &sink->table,
                                   err);
}

silt_status silt_sink_claim(silt_sink *sink, const silt_stream *stream, silt_write_group *group,
                            silt_error *err) {
    SILT_TRY(sink->table ? silt_table_refresh(sink->table, err) : create_table(sink, stream, err));
    SILT_LOCAL(silt_evolution) plan = {0};
    plan_options(sink, &plan);
    if (plan.steps.count)
        SILT_TRY(silt_table_alter(sink->table, plan.steps.items, plan.steps.count, err));
    SILT_TRY(silt_writer_open(sink->table, group, &sink->writer, err));
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_TRY(silt_writer_claim(sink->writer, &ownership, err));
    return adopt(sink, &ownership, err);
}

static int64_t hash_columns(const silt_sink *sink) {
    const silt_type *row = silt_table_schema(sink->table)->row;
    SILT_LOCAL(silt_buf) text = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        silt_buf_printf(&text, "%d %s %s\n", field->id, field->name,
                        silt_type_name(silt_type_with_nullable(field->type, true)));
    }
    return silt_murmur3(silt_buf_slice(&text), 0);
}

bool silt_sink_can_resume(const silt_sink *sink) {
    return sink->state.position && sink->state.columns == hash_columns(sink);
}

bool silt_sink_needs_before_images(const silt_sink *sink, const silt_stream *stream) {
    const silt_schema *schema = silt_table_schema(sink->table);
    const char *producer = silt_options_get(&schema->options, "changelog-producer");
    if (producer && strcasecmp(producer, "input") == 0) return true;
    return !sink->target->mirrors && !same_names(&schema->primary_keys, &stream->key);
}

/* Following */

static void log_step(const silt_sink *sink, const silt_alteration *step) {
    if (step->kind == SILT_ADD_COLUMN || step->kind == SILT_RETYPE_COLUMN) {
        silt_log(SILT_LOG_INFO, "%s: the column '%s' is %s %s", sink->name, step->name,
                 step->kind == SILT_ADD_COLUMN ? "added, as" : "now", silt_type_name(step->type));
    } else if (step->kind == SILT_RENAME_COLUMN) {
        silt_log(SILT_LOG_INFO, "%s: the column '%s' is now '%s'", sink->name, step->name,
                 step->text);
    } else if (step->kind == SILT_DROP_COLUMN) {
        silt_log(SILT_LOG_INFO, "%s: the column '%s' is dropped", sink->name, step->name);
    }
}

static silt_status alter(silt_sink *sink, const silt_evolution *plan, silt_error *err) {
    if (!plan->steps.count) return SILT_OK;
    SILT_TRY(silt_writer_check_claim(sink->writer, err));
    SILT_TRY(silt_writer_alter(sink->writer, plan->steps.items, plan->steps.count, err));
    SILT_EACH(step, &plan->steps) log_step(sink, step);
    sink->is_pending = true;
    return SILT_OK;
}

static void match_columns(silt_sink *sink, const silt_stream *stream) {
    const silt_type *row = silt_table_schema(sink->table)->row;
    for (size_t i = 0; i < row->field_count; i++) {
        ssize_t source = silt_evolution_find(stream->row, row->fields[i].name);
        bool is_known = i < sink->sources.count;
        if (source < 0 && (!is_known || sink->sources.items[i] >= 0)) {
            silt_log(SILT_LOG_WARN,
                     "%s: the source has no column '%s'; it stays, and is NULL in rows that change",
                     sink->name, row->fields[i].name);
        }
        if (!is_known) SILT_PUSH(&sink->sources, source);
        sink->sources.items[i] = source;
    }
    sink->sources.count = row->field_count;
}

/* Where columns are matched by name, a name that passes to another column keeps its old values. */
static void warn_of_reused_names(const silt_sink *sink, const silt_stream *stream) {
    const silt_type *row = silt_table_schema(sink->table)->row;
    for (size_t i = 0; !sink->target->mirrors && i < stream->former_names.count; i++) {
        const char *name = stream->row->fields[i].name;
        if (strcasecmp(name, stream->former_names.items[i]) == 0 ||
            silt_evolution_find(row, name) < 0)
            continue;
        silt_log(SILT_LOG_WARN,
                 "%s: the source has given the name '%s' to another column; rows keep the earlier "
                 "column's values there until they change",
                 sink->name, name);
    }
}

static silt_status restart(silt_sink *sink, silt_error *err) {
    sink->is_pending = true;
    if (!sink->has_rows) return SILT_OK;
    bool can_mirror = silt_layout_can_mirror(silt_table_layout(sink->table));
    if (sink->state.owns_rows && can_mirror) return silt_writer_replace(sink->writer, err);
    silt_log(SILT_LOG_WARN,
             "%s %s, so the copy only adds and updates: rows that the source no longer has stay",
             sink->name, can_mirror ? "had rows before this sync" : "merges rows by its own rules");
    return SILT_OK;
}

silt_status silt_sink_reshape(silt_sink *sink, const silt_stream *stream, bool restarts,
                              silt_error *err) {
    SILT_LOCAL(silt_evolution) plan = {0};
    SILT_TRY(silt_evolution_plan(sink->target, silt_table_schema(sink->table), stream, restarts,
                                 &plan, err));
    warn_of_reused_names(sink, stream);
    SILT_TRY(alter(sink, &plan, err));
    match_columns(sink, stream);
    sink->state.before_images = silt_sink_needs_before_images(sink, stream);
    return restarts ? restart(sink, err) : SILT_OK;
}

/* A source can have values that only NULL stands for, such as MySQL's zero dates. */
static silt_status admit_nulls(silt_sink *sink, const silt_batch *rows, silt_error *err) {
    const silt_schema *schema = silt_table_schema(sink->table);
    SILT_LOCAL(silt_evolution) plan = {0};
    for (size_t i = 0; i < sink->sources.count; i++) {
        const silt_field *field = &schema->row->fields[i];
        ssize_t source = sink->sources.items[i];
        if (field->type->nullable || !rows->columns[source]->null_count) continue;
        if (silt_strings_find(&schema->primary_keys, field->name) >= 0) {
            return silt_fail_cure(
                err, SILT_EINVALID,
                "correct that row in the source, then remove the table from the "
                "warehouse to copy it anew",
                "a row has NULL, or a date that is not on the calendar, in the key "
                "column '%s'",
                field->name);
        }
        SILT_PUSH(&plan.steps,
                  (silt_alteration){SILT_RETYPE_COLUMN, field->name,
                                    .type = silt_type_with_nullable(field->type, true)});
    }
    return alter(sink, &plan, err);
}

silt_status silt_sink_write(silt_sink *sink, const silt_batch *rows, silt_error *err) {
    SILT_TRY(admit_nulls(sink, rows, err));
    const silt_type *row = silt_table_schema(sink->table)->row;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(row, rows->rows);
    if (rows->changes) batch->changes = silt_column_ref(rows->changes);
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_type *type = row->fields[i].type;
        ssize_t source = sink->sources.items[i];
        if (source < 0) {
            batch->columns[i] = silt_column_nulls(type, rows->rows);
        } else if (type->storage == SILT_BYTES) {
            /* The values fit, and a cast to a longer CHAR or BINARY would pad them. */
            batch->columns[i] = silt_column_ref(rows->columns[source]);
        } else {
            SILT_TRY(silt_column_cast(rows->columns[source], type, NULL, &batch->columns[i], err));
        }
    }
    sink->has_rows = sink->is_pending = true;
    return silt_writer_write(sink->writer, batch, err);
}

/* Committing */

silt_status silt_sink_checkpoint(silt_sink *sink, json_t *position, json_t *detail,
                                 bool *out_committed, silt_error *err) {
    silt_table_state *state = &sink->state;
    bool same_detail = detail == state->detail || json_equal(detail, state->detail);
    *out_committed = sink->is_pending || !same_detail || strcmp(state->job, sink->job) != 0;
    json_incref(detail); /* also when it is equal, so that the next comparison is of pointers */
    json_decref(state->detail);
    state->detail = detail;
    if (!*out_committed) return SILT_OK;

    json_decref(state->position);
    state->position = json_incref(position);
    state->columns = hash_columns(sink);
    silt_uuid(state->commit);
    snprintf(state->job, sizeof state->job, "%s", sink->job);
    SILT_LOCAL(silt_buf) text = {0};
    silt_table_state_print(state, &text);
    sink->is_pending = false;
    return silt_writer_commit(sink->writer, (silt_commit_request){.state = silt_buf_text(&text)},
                              err);
}

silt_status silt_sink_tend(silt_sink *sink, silt_error *err) {
    SILT_TRY(silt_writer_check_claim(sink->writer, err));
    if (sink->is_pending || !silt_writer_has_changes(sink->writer)) return SILT_OK;
    return silt_writer_commit(sink->writer, (silt_commit_request){0}, err);
}

silt_status silt_sink_finish(silt_sink *sink, bool finish_compaction, silt_error *err) {
    if (!sink->is_pending) {
        silt_commit_request request = {.finish_compaction = finish_compaction};
        SILT_TRY(silt_writer_commit(sink->writer, request, err));
    }
    return silt_writer_release(sink->writer, err);
}
