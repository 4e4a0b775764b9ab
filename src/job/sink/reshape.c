#include "base/log.h"
#include "job/sink/internal.h"
#include "table/guard.h"
#include "table/layout.h"

static void log_step(const silt_sink *sink, const silt_alteration *step) {
    SILT_LOCAL(silt_buf) line = {0};
    silt_buf_printf(&line, "%s: the column '%s' is ", sink->name, step->name ? step->name : "");
    if (step->kind == SILT_ADD_COLUMN || step->kind == SILT_RETYPE_COLUMN) {
        silt_buf_printf(&line, "%s %s", step->kind == SILT_ADD_COLUMN ? "added, as" : "now",
                        silt_type_name(step->type));
    } else if (step->kind == SILT_RENAME_COLUMN) {
        silt_buf_printf(&line, "now '%s'", step->text);
    } else if (step->kind == SILT_DROP_COLUMN) {
        silt_buf_add_text(&line, "dropped");
    } else {
        return;
    }
    silt_log(SILT_LOG_INFO, "%s", silt_buf_text(&line));
    silt_meter_add_news(sink->context->meter, SILT_NEWS_SCHEMA, silt_buf_text(&line));
}

typedef struct {
    silt_sink *sink;
    const silt_type *row; /* that the plan was made for */
} premise;

/* A run that was paused, or the one that has replaced it, could make the same change again. */
static silt_status check_premise(void *context, silt_error *err) {
    const premise *planned = context;
    silt_sink *sink = planned->sink;
    SILT_TRY(silt_writer_check_claim(sink->writer, err));
    sink->is_outdated =
        sink->target->mirrors && silt_table_schema(sink->table)->row != planned->row;
    if (!sink->is_outdated) return SILT_OK;
    return silt_fail_cure(err, SILT_ECONFLICT, "run the command again",
                          "another writer has changed its columns");
}

silt_status silt_sink_alter(silt_sink *sink, const silt_evolution *plan, silt_error *err) {
    if (!plan->steps.count) return SILT_OK;
    bool drops = false;
    SILT_EACH(step, &plan->steps) drops |= step->kind == SILT_DROP_COLUMN;
    if (drops) SILT_TRY(silt_sink_tag(sink, err));
    premise planned = {sink, silt_table_schema(sink->table)->row};
    SILT_TRY(silt_writer_alter_if(sink->writer, plan->steps.items, plan->steps.count,
                                  (silt_guard){check_premise, &planned}, err));
    SILT_EACH(step, &plan->steps) log_step(sink, step);
    SILT_EACH(inlet, &sink->inlets) {
        (*inlet)->is_pending = true;
        if ((*inlet)->draft) SILT_TRY(silt_draft_refresh((*inlet)->draft, err));
        silt_inlet_match_columns(*inlet);
    }
    return SILT_OK;
}

static bool has_name(const silt_strings *names, const char *name) {
    SILT_EACH(other, names) {
        if (strcasecmp(*other, name) == 0) return true;
    }
    return false;
}

/* Where columns are matched by name alone, some keep values that the source no longer has. */
static void warn_of_leftovers(const silt_inlet *inlet) {
    const silt_sink *sink = inlet->sink;
    const silt_stream *shape = &inlet->projection.shape;
    const silt_type *row = silt_table_schema(sink->table)->row;
    for (size_t i = 0; i < shape->former_names.count; i++) {
        const char *name = shape->row->fields[i].name;
        if (strcasecmp(name, shape->former_names.items[i]) == 0 || silt_row_find(row, name) < 0 ||
            sink->state.streams.count > 1)
            continue;
        silt_log(SILT_LOG_WARN,
                 "%s: the source has given the name '%s' to another column; rows keep the earlier "
                 "column's values there until they change",
                 sink->name, name);
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const char *name = row->fields[i].name;
        bool is_news = inlet->state->columns.count ? has_name(&inlet->state->columns, name)
                                                   : sink->state.streams.count == 1;
        if (!is_news || silt_row_find(shape->row, name) >= 0) continue;
        silt_log(SILT_LOG_WARN,
                 "%s: the source has no column '%s'; it stays, and is NULL in rows that change",
                 sink->name, name);
    }
}

/* Of merged shards, a column goes with the last one that has it. */
static silt_status drop_unused_columns(silt_sink *sink, silt_error *err) {
    const silt_type *row = silt_table_schema(sink->table)->row;
    SILT_LOCAL(silt_evolution) plan = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        bool is_used = false;
        SILT_EACH(stream, &sink->state.streams) {
            is_used = is_used || !(*stream)->columns.count ||
                      has_name(&(*stream)->columns, row->fields[i].name);
        }
        if (!is_used)
            SILT_PUSH(&plan.steps,
                      (silt_alteration){SILT_DROP_COLUMN, .name = row->fields[i].name});
    }
    return silt_sink_alter(sink, &plan, err);
}

static bool has_key_part(const silt_strings *key, size_t part, const char *name) {
    return part < key->count && strcmp(key->items[part], name) == 0;
}

/* Of merged shards, a key column gets its new name with the last one. */
static silt_status rename_key(silt_inlet *inlet, size_t part, silt_error *err) {
    silt_sink *sink = inlet->sink;
    const char *name = inlet->projection.source_key.items[part];
    SILT_AUTO_FREE char *old = silt_strdup(inlet->projection.own_key.items[part]);
    if (strcmp(old, name) == 0) return SILT_OK;
    SILT_EACH(other, &sink->inlets) {
        if ((*other)->phase == SILT_STREAM_GONE ||
            has_key_part(&(*other)->projection.source_key, part, name))
            continue;
        silt_log(SILT_LOG_WARN, "%s: the key column '%s' of %s is '%s' until all shards agree",
                 sink->name, name, inlet->state->name, old);
        return SILT_OK;
    }
    SILT_EACH(other, &sink->inlets) {
        if (has_key_part(&(*other)->projection.own_key, part, old))
            silt_projection_rename_key(&(*other)->projection, part, name);
    }
    SILT_EACH(stream, &sink->state.streams) {
        ssize_t at = silt_strings_find(&(*stream)->columns, old);
        if (at < 0) continue;
        free((*stream)->columns.items[at]);
        (*stream)->columns.items[at] = silt_strdup(name);
    }
    SILT_LOCAL(silt_evolution) plan = {0};
    SILT_PUSH(&plan.steps, (silt_alteration){SILT_RENAME_COLUMN, old, .text = name});
    return silt_sink_alter(sink, &plan, err);
}

static bool lacks_values(const silt_inlet *inlet) {
    const silt_stream *shape = &inlet->projection.shape;
    for (size_t i = 0; !shape->former_names.count && i < shape->row->field_count; i++) {
        if (!has_name(&inlet->state->columns, shape->row->fields[i].name) &&
            inlet->state->columns.count)
            return true;
    }
    SILT_EACH(formula, &inlet->projection.formulas) {
        if (!shape->former_names.count && inlet->state->columns.count &&
            silt_strings_find(&inlet->state->formulas, *formula) < 0)
            return true;
    }
    return false;
}

static void note_columns(silt_inlet *inlet) {
    const silt_type *row = inlet->projection.shape.row;
    silt_strings_clear(&inlet->state->columns);
    for (size_t i = 0; i < row->field_count; i++)
        silt_strings_add(&inlet->state->columns, row->fields[i].name);
    silt_strings_clear(&inlet->state->formulas);
    silt_strings_add_all(&inlet->state->formulas, &inlet->projection.formulas);
    inlet->state->before_images = silt_inlet_needs_before_images(inlet);
    silt_inlet_match_columns(inlet);
}

static void log_key(const silt_sink *sink, const silt_strings *key) {
    SILT_LOCAL(silt_buf) names = {0};
    silt_strings_join(key, ", ", &names);
    silt_log(SILT_LOG_WARN,
             "%s is rebuilt with the primary key (%s): its key or a type cannot change otherwise",
             sink->name, silt_buf_text(&names));
    SILT_AUTO_FREE char *news =
        silt_sprintf("%s: the primary key is now (%s)", sink->name, silt_buf_text(&names));
    silt_meter_add_news(sink->context->meter, SILT_NEWS_SCHEMA, news);
}

static silt_status draft_with_new_key(silt_inlet *inlet, silt_error *err) {
    const silt_stream *shape = &inlet->projection.shape;
    silt_schema definition = {.row = shape->row, .primary_keys = shape->key};
    log_key(inlet->sink, &shape->key);
    SILT_TRY(silt_draft_open(inlet->sink->writer, &definition, &inlet->draft, err));
    note_columns(inlet);
    return SILT_OK;
}

static silt_status rekey(silt_inlet *inlet, const silt_schema *definition, silt_error *err) {
    silt_sink *sink = inlet->sink;
    log_key(sink, &definition->primary_keys);
    silt_stream_state_void(inlet->state);
    SILT_EACH(other, &sink->inlets) {
        if ((*other)->draft)
            silt_inlet_give_up(*other, "the lake's table got a new key during its copy", true);
    }
    SILT_TRY(silt_sink_tag(sink, err));
    SILT_TRY(silt_sink_commit(sink, err));
    SILT_TRY(silt_sink_rekey(sink, definition, err));
    SILT_EACH(other, &sink->inlets) silt_inlet_match_columns(*other);
    return silt_sink_commit(sink, err);
}

static silt_status fit_table(silt_inlet *inlet, bool restarts, silt_error *err) {
    silt_sink *sink = inlet->sink;
    SILT_LOCAL(silt_evolution) plan = {0};
    SILT_TRY(silt_evolution_plan(sink->target, silt_table_schema(sink->table), &inlet->projection,
                                 restarts, &plan, err));
    if (!plan.changes_key) return silt_sink_alter(sink, &plan, err);
    if (restarts && !sink->target->merges) return draft_with_new_key(inlet, err);
    if (!plan.rekeyed.row) {
        silt_inlet_give_up(inlet, "its key is not the lake's", false);
        return SILT_OK;
    }
    SILT_TRY(rekey(inlet, &plan.rekeyed, err));
    return inlet->is_void ? SILT_OK : fit_table(inlet, restarts, err);
}

/* A re-read also undoes what someone else has done to a mirror's columns, in all of its shards. */
static silt_status notice_alterations(silt_inlet *inlet, silt_error *err) {
    silt_sink *sink = inlet->sink;
    const silt_layout *newest = NULL;
    SILT_TRY(silt_table_newest_layout(sink->table, &newest, err));
    if (newest->schema->row == silt_table_schema(sink->table)->row) return SILT_OK;
    SILT_TRY(silt_writer_check_claim(sink->writer, err));
    SILT_EACH(other, &sink->inlets) {
        if (*other != inlet && (*other)->phase != SILT_STREAM_GONE)
            silt_inlet_give_up(*other, "the lake's columns were altered", (*other)->draft != NULL);
    }
    return silt_writer_alter(sink->writer, NULL, 0, err);
}

silt_status silt_inlet_reshape(silt_inlet *inlet, bool restarts, silt_error *err) {
    silt_sink *sink = inlet->sink;
    const silt_target *target = sink->target;
    if (!restarts && !silt_inlet_appends(inlet) && lacks_values(inlet)) {
        silt_inlet_give_up(inlet, "the command asks for a column that the last run left out",
                           false);
        return SILT_OK;
    }
    if (!target->mirrors) warn_of_leftovers(inlet);
    if (target->mirrors && restarts) SILT_TRY(notice_alterations(inlet, err));
    const silt_type *before = silt_table_schema(sink->table)->row;
    SILT_TRY(fit_table(inlet, restarts, err));
    if (inlet->is_void || (inlet->draft && silt_draft_rebuilds(inlet->draft))) return SILT_OK;
    if (restarts) SILT_TRY(silt_draft_open(sink->writer, NULL, &inlet->draft, err));
    if (!inlet->draft) SILT_TRY(silt_inlet_rewrite(inlet, before, err));
    if (inlet->is_void) return SILT_OK;
    note_columns(inlet);
    if (!target->mirrors || !target->merges) return SILT_OK;
    for (size_t part = 0; part < inlet->projection.own_key.count; part++)
        SILT_TRY(rename_key(inlet, part, err));
    return drop_unused_columns(sink, err);
}
