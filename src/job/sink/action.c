/* What only the targets of Paimon's actions need: shards that are told apart by metadata or not at
 * all, tables that only append, and keys and formulas that a table may lack the columns for. */
#include "base/log.h"
#include "job/sink/internal.h"

static const silt_strings *key_of(const silt_inlet *inlet) {
    const silt_sink *sink = inlet->sink;
    return sink->table ? &silt_table_schema(sink->table)->primary_keys
                       : &sink->inlets.items[0]->projection.shape.key;
}

bool silt_inlet_appends(const silt_inlet *inlet) {
    return !inlet->sink->target->mirrors && !key_of(inlet)->count;
}

silt_batch *silt_sink_appended_rows(const silt_batch *changes) {
    silt_batch *rows = silt_batch_without(changes, SILT_RETRACTIONS);
    silt_column_free(SILT_TAKE(rows->changes));
    return rows;
}

const silt_type *silt_sink_united_row(const silt_sink *sink) {
    const silt_projection *first = &sink->inlets.items[0]->projection;
    const silt_type *row = first->shape.row, *last = row;
    SILT_EACH(inlet, &sink->inlets) {
        const silt_type *own = (*inlet)->projection.shape.row;
        if (own != last) row = silt_evolution_unite(row, own);
        last = own;
    }
    if (row == first->shape.row) return row;
    /* The added columns stay last. */
    SILT_AUTO_VEC silt_fields fields = {0};
    for (int added = 0; added < 2; added++) {
        for (size_t i = 0; i < row->field_count; i++) {
            if ((silt_projection_find_added(first, row->fields[i].name) != NULL) == added)
                SILT_PUSH(&fields, row->fields[i]);
        }
    }
    return silt_type_row(fields.items, fields.count);
}

/* Whether a column of metadata has another value in the stream with this name. */
static bool sets_apart(const silt_added_column *added, const char *stream) {
    if (!added || !added->value) return false;
    SILT_AUTO_FREE char *part = added->metadata == SILT_TABLE_NAME
                                    ? silt_sprintf(".%s", added->value)
                                    : silt_sprintf("%s.", added->value);
    return !(added->metadata == SILT_TABLE_NAME ? silt_ends_with : silt_starts_with)(stream, part);
}

silt_scope silt_inlet_shard_scope(const silt_inlet *inlet) {
    SILT_EACH(name, key_of(inlet)) {
        const silt_added_column *added = silt_projection_find_added(&inlet->projection, *name);
        bool is_own = added && added->value;
        SILT_EACH(stream, &inlet->sink->state.streams) {
            is_own = is_own && (*stream == inlet->state || sets_apart(added, (*stream)->name));
        }
        if (is_own) return (silt_scope){SILT_ROWS_WITH_VALUE, *name, added->value};
    }
    return (silt_scope){.kind = SILT_NO_ROWS};
}

bool silt_inlet_keeps_rows(const silt_inlet *inlet) {
    const silt_sink *sink = inlet->sink;
    if (sink->target->mirrors || silt_inlet_rereads_jointly(inlet)) return false;
    if (sink->table) return silt_inlet_scope(inlet).kind == SILT_NO_ROWS;
    return sink->inlets.count > 1 && silt_inlet_shard_scope(inlet).kind == SILT_NO_ROWS;
}

static void warn_of_shared_keys(const silt_inlet *inlet) {
    silt_sink *sink = inlet->sink;
    SILT_EACH(other, &sink->inlets) {
        bool is_apart = *other == inlet || sink->has_warned_of_shards;
        SILT_EACH(name, key_of(inlet)) {
            is_apart = is_apart || sets_apart(silt_projection_find_added(&inlet->projection, *name),
                                              (*other)->state->name);
        }
        if (is_apart) continue;
        sink->has_warned_of_shards = true;
        SILT_LOCAL(silt_buf) key = {0};
        silt_strings_join(key_of(inlet), ",", &key);
        SILT_AUTO_FREE char *cure =
            sink->target->declared.row
                ? silt_strdup(
                      "declare a column with METADATA FROM 'table_name', and write CREATE TABLE "
                      "NAME (PRIMARY KEY (that column, ...) NOT ENFORCED) AS TABLE")
                : silt_sprintf("sync into a new table with --metadata_column database_name,"
                               "table_name --primary_keys database_name,table_name,%s",
                               silt_buf_text(&key));
        silt_log(SILT_LOG_WARN,
                 "%s merges %s and %s, and rows of theirs that share (%s) replace and delete each "
                 "other; if they can, %s",
                 sink->name, (*other)->state->name, inlet->state->name, silt_buf_text(&key), cure);
    }
}

/* One that the table has already is NULL from here on, as when its input was dropped. */
static silt_status check_formulas(const silt_inlet *inlet, silt_error *err) {
    const silt_sink *sink = inlet->sink;
    const silt_type *stored = sink->table ? silt_table_schema(sink->table)->row : NULL;
    SILT_EACH(formula, &inlet->projection.omitted) {
        if (stored && silt_row_find(stored, (*formula)->name) >= 0) {
            silt_log(SILT_LOG_WARN, "%s has no column '%s', so its '%s' is NULL",
                     inlet->state->name, (*formula)->input, (*formula)->name);
        } else if (sink->target->takes_what_fits) {
            silt_log(SILT_LOG_INFO, "%s has no column '%s', and does without %s",
                     inlet->state->name, (*formula)->input, (*formula)->text);
        } else {
            size_t column = 0;
            SILT_TRY_CTX(silt_schema_find_column(inlet->projection.shape.row, (*formula)->input,
                                                 &column, err),
                         err, "the computed column %s", (*formula)->text);
        }
    }
    return SILT_OK;
}

static void tell_of_unmet(const silt_inlet *inlet, const char *what, bool was_asked,
                          const silt_strings *met) {
    if (!was_asked || met->count || inlet->sink->table) return;
    silt_log(SILT_LOG_INFO,
             "%s lacks a column of the %s that were asked for, and does without them",
             inlet->state->name, what);
}

silt_status silt_inlet_check_action(const silt_inlet *inlet, const silt_stream *stream,
                                    silt_error *err) {
    const silt_sink *sink = inlet->sink;
    const silt_target *target = sink->target;
    const silt_projection *projection = &inlet->projection;
    SILT_TRY(check_formulas(inlet, err));
    tell_of_unmet(inlet, "primary keys", target->primary_keys.count, &projection->asked_key);
    tell_of_unmet(inlet, "partition keys",
                  target->partition_keys.count ||
                      silt_options_get(&target->partition_keys_by_table, stream->table),
                  &projection->asked_partition_keys);
    const char *clock = silt_projection_find_clock(projection, key_of(inlet));
    if (clock && sink->inlets.count == 1) {
        silt_log(SILT_LOG_WARN,
                 "%s has '%s' in its key, which tells when a row changed, so updates and deletes "
                 "leave the earlier rows there",
                 sink->name, clock);
    }
    if (!silt_inlet_appends(inlet)) {
        warn_of_shared_keys(inlet);
    } else if (sink->inlets.count == 1) {
        silt_log(SILT_LOG_INFO,
                 "%s has no primary key: inserts and updates add rows, and deletes are passed over",
                 sink->name);
    }
    return SILT_OK;
}

silt_status silt_sink_check_compatible(const silt_target *target, const silt_stream *stream,
                                       silt_error *err) {
    SILT_AUTO_FREE char *database = NULL;
    SILT_AUTO_FREE char *name = NULL;
    silt_target_locate(target, stream, &database, &name);
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_LOCAL(silt_projection) projection = {0};
    /* Any other fault is for opening the sink to report. */
    if (silt_catalog_open_table(target->catalog, database, name, NULL, &table, err) != SILT_OK ||
        silt_table_ownership(table, &ownership, err) != SILT_OK)
        return SILT_OK;
    const silt_schema *schema = silt_table_schema(table);
    if (silt_projection_make(target, stream, &(silt_strings){0}, &schema->partition_keys,
                             &projection, err) != SILT_OK)
        return SILT_OK;
    SILT_LOCAL(silt_evolution) plan = {0};
    SILT_TRY_CTX(silt_evolution_plan(target, schema, &projection, true, &plan, err), err,
                 "the lake's %s.%s", database, name);
    SILT_EACH(step, &plan.steps) {
        if (step->kind != SILT_ADD_COLUMN || ownership.state) continue;
        return silt_fail(err, SILT_EUNSUPPORTED, "the lake's %s.%s has no column '%s'", database,
                         name, step->name);
    }
    return SILT_OK;
}
