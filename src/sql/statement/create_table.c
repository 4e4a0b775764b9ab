#include "base/log.h"
#include "base/map.h"
#include "sql/statement/statement.h"
#include "table/meta/snapshot.h"

silt_status silt_execution_find_column(silt_execution *x, const silt_type *row, silt_name name,
                                       size_t *out, silt_error *err) {
    ssize_t index = silt_type_find_field(row, name.text);
    if (index >= 0) {
        *out = (size_t)index;
        return SILT_OK;
    }
    silt_suggestion near = {.typed = name.text};
    for (size_t i = 0; i < row->field_count; i++) silt_suggestion_offer(&near, row->fields[i].name);
    x->at = name.at;
    silt_error_format(err, SILT_EINVALID, "the table has no column `%s`", name.text);
    if (near.best) silt_error_cure(err, "did you mean `%s`?", near.best);
    return SILT_EINVALID;
}

static ssize_t find_field(const silt_fields *fields, const char *name) {
    SILT_EACH(field, fields) {
        if (strcmp(field->name, name) == 0) return field - fields->items;
    }
    return -1;
}

/* Adds to the columns that LIKE has brought. */
static silt_status read_columns(silt_execution *x, silt_fields *fields, silt_error *err) {
    SILT_LOCAL(silt_map) seen = {0};
    SILT_EACH(field, fields) silt_map_mark(&seen, field->name);
    SILT_EACH(column, &x->statement->columns) {
        const char *name = column->name.text;
        if (silt_map_has(&seen, name)) {
            x->at = column->name.at;
            return silt_fail(err, SILT_EINVALID, "the column `%s` is declared twice", name);
        }
        silt_map_mark(&seen, name);
        SILT_PUSH(fields,
                  (silt_field){.name = name, .type = column->type, .description = column->comment});
    }
    return SILT_OK;
}

/* As in Flink, the query's columns come after the other declared ones, and a declaration of the
 * same name gives one its type. */
static silt_status add_query_columns(silt_execution *x, silt_fields *fields, silt_names *queried,
                                     silt_error *err) {
    SILT_AUTO(silt_plan) plan = NULL;
    size_t at = x->at;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_plan_query(&x->environment, x->statement->query, NULL, &plan, err));
    x->at = at;
    const silt_type *row = plan->schema;
    SILT_AUTO_VEC silt_fields declared = *fields;
    *fields = (silt_fields){0};
    SILT_EACH(field, &declared) {
        if (silt_type_find_field(row, field->name) < 0) SILT_PUSH(fields, *field);
    }
    for (size_t i = 0; i < row->field_count; i++) {
        silt_field field = {.name = row->fields[i].name, .type = row->fields[i].type};
        ssize_t own = find_field(&declared, field.name);
        SILT_PUSH(fields, own < 0 ? field : declared.items[own]);
        SILT_ARENA_PUSH(x->arena, queried, (silt_name){field.name, at});
    }
    return SILT_OK;
}

static silt_status read_keys(silt_execution *x, const silt_type *row, const silt_names *names,
                             silt_strings *out, silt_error *err) {
    SILT_EACH(name, names) {
        size_t index = 0;
        SILT_TRY(silt_execution_find_column(x, row, *name, &index, err));
        silt_strings_add(out, name->text);
    }
    return SILT_OK;
}

static silt_status adopt_keys(const silt_strings *keys, silt_like_rule rule, const char *part,
                              silt_strings *own, silt_error *err) {
    if (rule == SILT_LIKE_EXCLUDING || !keys->count) return SILT_OK;
    if (!own->count) {
        silt_strings_add_all(own, keys);
        return SILT_OK;
    }
    silt_error_format(err, SILT_EINVALID, "both this table and the one after LIKE have %s", part);
    silt_error_cure(err, "add (EXCLUDING %s)", part);
    return SILT_EINVALID;
}

static silt_status adopt_model(const silt_ast_model *rules, const silt_schema *model,
                               silt_schema *out, silt_error *err) {
    SILT_TRY(adopt_keys(&model->primary_keys, rules->constraints, "CONSTRAINTS", &out->primary_keys,
                        err));
    SILT_TRY(adopt_keys(&model->partition_keys, rules->partitions, "PARTITIONS",
                        &out->partition_keys, err));
    if (rules->options == SILT_LIKE_EXCLUDING) return SILT_OK;
    SILT_EACH(option, &model->options) {
        if (strcmp(option->key, "path") == 0) continue;
        if (!silt_options_get(&out->options, option->key)) {
            silt_options_set(&out->options, option->key, option->value);
        } else if (rules->options == SILT_LIKE_INCLUDING) {
            return silt_fail_cure(err, SILT_EINVALID, "use OVERWRITING OPTIONS",
                                  "both this table and the one after LIKE have the option '%s'",
                                  option->key);
        }
    }
    return SILT_OK;
}

static silt_status read_definition(silt_execution *x, silt_schema *out, silt_names *queried,
                                   silt_error *err) {
    const silt_statement *statement = x->statement;
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_AUTO(silt_table) model = NULL;
    if (statement->model.table.count) {
        size_t at = x->at;
        x->at = statement->model.table.items[0].at;
        silt_table_path path = silt_environment_path(&x->environment, &statement->model.table);
        silt_catalog *catalog = NULL;
        SILT_TRY(silt_session_find_table(x->session, path, &catalog, err));
        SILT_TRY(silt_catalog_open_table(catalog, path.database, path.table, NULL, &model, err));
        x->at = at;
        const silt_type *row = silt_table_schema(model)->row;
        for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    }
    SILT_TRY(read_columns(x, &fields, err));
    if (statement->query) SILT_TRY(add_query_columns(x, &fields, queried, err));
    out->row = silt_type_row(fields.items, fields.count);
    SILT_TRY(read_keys(x, out->row, &statement->primary_key, &out->primary_keys, err));
    SILT_TRY(read_keys(x, out->row, &statement->partition_keys, &out->partition_keys, err));
    out->comment = silt_strdup(statement->comment);
    SILT_TRY(silt_execution_options(x, &out->options, err));
    return model ? adopt_model(&statement->model, silt_table_schema(model), out, err) : SILT_OK;
}

/* Takes back a table that could not be filled, unless something has been committed to it. */
static silt_status drop_if_unused(silt_catalog *catalog, silt_table_path path, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    int64_t latest = 0;
    SILT_TRY(silt_catalog_open_table(catalog, path.database, path.table, NULL, &table, err));
    SILT_TRY(silt_snapshot_latest_id(silt_table_layout(table), &latest, err));
    return latest ? SILT_OK : silt_catalog_drop_table(catalog, path.database, path.table, err);
}

static silt_status fill(silt_execution *x, silt_catalog *catalog, silt_table_path path,
                        silt_names queried, silt_error *err) {
    const silt_statement *create = x->statement;
    silt_execution insertion = *x;
    insertion.statement = &(silt_statement){.kind = SILT_SQL_INSERT,
                                            .at = create->at,
                                            .name = create->name,
                                            .query = create->query,
                                            .insert_columns = queried};
    silt_status status = silt_run_insert(&insertion, err);
    x->at = insertion.at;
    silt_error cause;
    if (status != SILT_OK && drop_if_unused(catalog, path, &cause) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "the empty table `%s` remains: %s", path.table, cause.message);
    }
    return status;
}

silt_status silt_run_create_table(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    SILT_LOCAL(silt_schema) definition = {0};
    silt_names queried = {0};
    SILT_TRY(read_definition(x, &definition, &queried, err));
    const char *connector = silt_options_get(&definition.options, "connector");
    if (connector && !silt_slice_is_word(silt_slice_of(connector), "paimon")) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "a Paimon catalog holds only Paimon tables, and TEMPORARY tables are "
                              "not supported; 'silt sync' copies from MySQL",
                              "the connector '%s' is not supported", connector);
    }
    if (!catalog->paimon) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "start with --warehouse, or CREATE CATALOG and USE CATALOG",
                              "CREATE TABLE is not supported in `%s`", catalog->name);
    }
    silt_options_remove(&definition.options, "connector");
    if (strcmp(path.database, catalog->default_database) == 0) {
        SILT_TRY(silt_catalog_create_database(catalog->paimon, path.database, true, err));
    }
    silt_status status = silt_catalog_create_table(catalog->paimon, path.database, path.table,
                                                   &definition, false, err);
    if (status == SILT_EEXISTS && x->statement->if_not_exists) return SILT_OK;
    SILT_TRY(status);
    return x->statement->query ? fill(x, catalog->paimon, path, queried, err) : SILT_OK;
}
