/* What CREATE TABLE declares, with what LIKE or AS add to it. */
#include "base/map.h"
#include "column/type_limits.h"
#include "sql/statement/definitions.h"

static silt_status fail_no_column(silt_execution *x, silt_name name, silt_suggestion near,
                                  silt_error *err) {
    if (name.at) x->at = name.at;
    silt_error_format(err, SILT_EINVALID, "the table has no column `%s`", name.text);
    if (near.best) silt_error_cure(err, "did you mean `%s`?", near.best);
    return SILT_EINVALID;
}

silt_status silt_execution_find_column(silt_execution *x, const silt_type *row, silt_name name,
                                       size_t *out, silt_error *err) {
    ssize_t index = silt_type_find_field(row, name.text);
    if (index >= 0) {
        *out = (size_t)index;
        return SILT_OK;
    }
    silt_definition table = {0};
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    const silt_ast_column *column = silt_execution_definition(x, path, &table, err) == SILT_OK
                                        ? silt_definition_column(&table, name.text)
                                        : NULL;
    if (column && !silt_ast_column_is_physical(column)) {
        x->at = name.at;
        return silt_fail(err, SILT_EINVALID, "the column `%s` is %s, so it takes no value",
                         name.text, column->metadata ? "VIRTUAL" : "computed");
    }
    silt_suggestion near = {.typed = name.text};
    for (size_t i = 0; i < row->field_count; i++) silt_suggestion_offer(&near, row->fields[i].name);
    return fail_no_column(x, name, near, err);
}

silt_status silt_execution_find_declared(silt_execution *x, const silt_definition *table,
                                         silt_name name, silt_ast_column **out, silt_error *err) {
    *out = silt_definition_column(table, name.text);
    if (*out) return SILT_OK;
    silt_suggestion near = {.typed = name.text};
    SILT_EACH(column, &table->columns) silt_suggestion_offer(&near, column->name.text);
    return fail_no_column(x, name, near, err);
}

static silt_status check_key(silt_execution *x, silt_definition *table, const silt_names *key,
                             silt_error *err) {
    bool is_primary = key == &table->primary_key;
    SILT_EACH(name, key) {
        silt_ast_column *column = NULL;
        SILT_TRY(silt_execution_find_declared(x, table, *name, &column, err));
        bool repeats = silt_names_find(key, name->text) != name - key->items;
        if (repeats || !silt_ast_column_is_physical(column)) {
            if (name->at) x->at = name->at;
            return silt_fail(err, SILT_EINVALID, "the %s names `%s`%s",
                             is_primary ? "primary key" : "partitioning", name->text,
                             repeats ? " twice" : ", which is not a physical column");
        }
        if (is_primary) column->type = silt_type_not_null(column->type);
    }
    return SILT_OK;
}

static silt_status check_metadata(silt_execution *x, const silt_definition *table,
                                  silt_error *err) {
    SILT_EACH(column, &table->columns) {
        for (const silt_ast_column *other = table->columns.items;
             column->metadata && other < column; other++) {
            if (!silt_same_text(other->metadata, column->metadata)) continue;
            if (column->name.at) x->at = column->name.at;
            return silt_fail_cure(err, SILT_EINVALID, "compute one from the other with AS",
                                  "the columns `%s` and `%s` are both the metadata '%s'",
                                  other->name.text, column->name.text, column->metadata);
        }
    }
    return SILT_OK;
}

silt_status silt_execution_resolve(silt_execution *x, silt_table_path path,
                                   silt_definition *definition, silt_error *err) {
    SILT_TRY(check_key(x, definition, &definition->primary_key, err));
    SILT_TRY(check_key(x, definition, &definition->partition_keys, err));
    SILT_TRY(check_metadata(x, definition, err));
    silt_environment environment = x->environment;
    environment.is_streaming = x->session->settings.streaming;
    silt_status status =
        silt_definition_resolve(&environment, path, x->at, x->arena, definition, err);
    if (status != SILT_OK) x->at = SILT_LOCATED;
    return status;
}

static silt_status clash(const char *what, const char *cure, const char *part, silt_error *err) {
    silt_error_format(err, SILT_EINVALID, "both this table and the one after LIKE have %s", what);
    silt_error_cure(err, "add (%s %s)", cure, part);
    return SILT_EINVALID;
}

static silt_status adopt_keys(const silt_names *keys, silt_like_rule rule, const char *part,
                              silt_names *own, silt_error *err) {
    if (rule == SILT_LIKE_EXCLUDING || !keys->count) return SILT_OK;
    if (own->count) return clash(part, "EXCLUDING", part, err);
    *own = *keys;
    return SILT_OK;
}

static silt_status adopt_options(silt_execution *x, const silt_definition *model,
                                 silt_definition *out, silt_error *err) {
    silt_like_rule rule = x->statement->model.options;
    bool is_paimon = !silt_definition_option(model, "connector");
    SILT_EACH(option, &model->options) {
        if (rule == SILT_LIKE_EXCLUDING || (is_paimon && !strcmp(option->key, "path"))) continue;
        if (!silt_definition_option(out, option->key)) {
            SILT_ARENA_PUSH(x->arena, &out->options, *option);
        } else if (rule == SILT_LIKE_INCLUDING) {
            return clash(silt_arena_printf(x->arena, "the option '%s'", option->key), "OVERWRITING",
                         "OPTIONS", err);
        }
    }
    return SILT_OK;
}

static silt_like_rule rule_for(const silt_ast_model *rules, const silt_ast_column *column) {
    if (column->formula.text) return rules->generated;
    return column->metadata ? rules->metadata : SILT_LIKE_INCLUDING;
}

static silt_status adopt_model(silt_execution *x, silt_definition *out, silt_error *err) {
    const silt_ast_model *rules = &x->statement->model;
    size_t at = x->at;
    x->at = rules->table.items[0].at;
    silt_table_path path = silt_environment_path(&x->environment, &rules->table);
    silt_definition model = {0};
    SILT_TRY(silt_execution_definition(x, path, &model, err));
    if (silt_definition_is_view(&model)) {
        return silt_fail_cure(err, SILT_EINVALID, "use CREATE TABLE ... AS SELECT",
                              "LIKE needs a table, and `%s` is a view", path.table);
    }
    x->at = at;
    SILT_EACH(column, &model.columns) {
        if (rule_for(rules, column) == SILT_LIKE_EXCLUDING) continue;
        SILT_ARENA_PUSH(x->arena, &out->columns, *column);
    }
    if (model.watermark.column.text && rules->watermarks != SILT_LIKE_EXCLUDING) {
        if (!out->watermark.column.text) {
            out->watermark = model.watermark;
        } else if (rules->watermarks == SILT_LIKE_INCLUDING) {
            return clash("a watermark", "OVERWRITING", "WATERMARKS", err);
        }
    }
    SILT_TRY(
        adopt_keys(&model.primary_key, rules->constraints, "CONSTRAINTS", &out->primary_key, err));
    SILT_TRY(adopt_keys(&model.partition_keys, rules->partitions, "PARTITIONS",
                        &out->partition_keys, err));
    return adopt_options(x, &model, out, err);
}

/* Adds to the columns that LIKE has brought. */
static silt_status add_columns(silt_execution *x, silt_definition *out, silt_error *err) {
    SILT_LOCAL(silt_map) names = {0};
    SILT_EACH(column, &out->columns) silt_map_mark(&names, column->name.text);
    SILT_EACH(column, &x->statement->columns) {
        const char *name = column->name.text;
        silt_ast_column *former =
            silt_map_has(&names, name) ? silt_definition_column(out, name) : NULL;
        if (!former) {
            silt_map_mark(&names, name);
            SILT_ARENA_PUSH(x->arena, &out->columns, *column);
            continue;
        }
        bool can_overwrite = !former->name.at && !silt_ast_column_is_physical(column) &&
                             !former->formula.text == !column->formula.text &&
                             !former->metadata == !column->metadata;
        if (can_overwrite && rule_for(&x->statement->model, column) == SILT_LIKE_OVERWRITING) {
            *former = *column;
            continue;
        }
        x->at = column->name.at;
        if (!can_overwrite) {
            return silt_fail(err, SILT_EINVALID, "the column `%s` is declared twice",
                             column->name.text);
        }
        return clash(silt_arena_printf(x->arena, "the column `%s`", column->name.text),
                     "OVERWRITING", column->metadata ? "METADATA" : "GENERATED", err);
    }
    return SILT_OK;
}

/* As in Flink, the query's columns come after the other declared ones, and a declaration of the
 * same name gives one its type. */
static silt_status add_query_columns(silt_execution *x, silt_definition *out, silt_names *queried,
                                     silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_definition result = {
        .tree = statement->query, .catalog = x->session->catalog, .database = x->session->database};
    SILT_TRY(silt_execution_resolve(x, (silt_table_path){"", "", ""}, &result, err));
    silt_definition declared = *out;
    out->columns = (silt_ast_columns){0};
    SILT_EACH(column, &declared.columns) {
        if (silt_definition_column(&result, column->name.text)) continue;
        SILT_ARENA_PUSH(x->arena, &out->columns, *column);
    }
    SILT_EACH(column, &result.columns) {
        const silt_ast_column *own = silt_definition_column(&declared, column->name.text);
        if (own && (own->formula.text || own->is_virtual)) {
            x->at = own->name.at;
            return silt_fail(err, SILT_EINVALID,
                             "the query gives `%s`, but that column cannot be written",
                             own->name.text);
        }
        SILT_ARENA_PUSH(x->arena, &out->columns, own ? *own : *column);
        SILT_ARENA_PUSH(x->arena, queried, (silt_name){column->name.text, x->at});
    }
    return SILT_OK;
}

/* A copy of a whole table keeps its key, unless it is partitioned by other columns. */
static silt_status adopt_origin_key(silt_execution *x, silt_definition *out, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->origin.name);
    bool has_key = out->primary_key.count || silt_definition_option(out, "primary-key");
    if (has_key || strchr(path.table, '$')) return SILT_OK;
    silt_definition origin = {0};
    SILT_TRY(silt_execution_definition(x, path, &origin, err));
    SILT_EACH(name, &out->partition_keys) {
        if (silt_names_find(&origin.primary_key, name->text) < 0) return SILT_OK;
    }
    out->primary_key = origin.primary_key;
    return SILT_OK;
}

silt_status silt_execution_declaration(silt_execution *x, silt_definition *out, silt_names *queried,
                                       silt_error *err) {
    const silt_statement *statement = x->statement;
    SILT_LOCAL(silt_options) distinct = {0};
    SILT_TRY(silt_execution_options(x, &distinct, err));
    *out = (silt_definition){.watermark = statement->watermark,
                             .primary_key = statement->primary_key,
                             .partition_keys = statement->partition_keys,
                             .key_name = statement->key_name,
                             .comment = statement->comment};
    SILT_EACH(option, &statement->options) SILT_ARENA_PUSH(x->arena, &out->options, *option);
    SILT_TRY(silt_check_column_count(statement->columns.count, err));
    if (statement->model.table.count) SILT_TRY(adopt_model(x, out, err));
    SILT_TRY(add_columns(x, out, err));
    if (statement->query) SILT_TRY(add_query_columns(x, out, queried, err));
    if (statement->origin.name.count) SILT_TRY(adopt_origin_key(x, out, err));
    return silt_execution_resolve(x, silt_environment_path(&x->environment, &statement->name), out,
                                  err);
}
