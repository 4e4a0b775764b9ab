#include "base/map.h"
#include "sql/statement/statement.h"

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

static silt_status read_columns(silt_execution *x, const silt_type **out, silt_error *err) {
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_LOCAL(silt_map) seen = {0};
    SILT_EACH(column, &x->statement->columns) {
        const char *name = column->name.text;
        if (silt_map_has(&seen, name)) {
            x->at = column->name.at;
            return silt_fail(err, SILT_EINVALID, "the column `%s` is declared twice", name);
        }
        silt_map_mark(&seen, name);
        SILT_PUSH(&fields,
                  (silt_field){.name = name, .type = column->type, .description = column->comment});
    }
    *out = silt_type_row(fields.items, fields.count);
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

static silt_status read_definition(silt_execution *x, silt_schema *out, silt_error *err) {
    const silt_statement *statement = x->statement;
    SILT_TRY(read_columns(x, &out->row, err));
    SILT_TRY(read_keys(x, out->row, &statement->primary_key, &out->primary_keys, err));
    SILT_TRY(read_keys(x, out->row, &statement->partition_keys, &out->partition_keys, err));
    out->comment = silt_strdup(statement->comment);
    return silt_execution_options(x, &out->options, err);
}

silt_status silt_run_create_table(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    SILT_LOCAL(silt_schema) definition = {0};
    SILT_TRY(read_definition(x, &definition, err));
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
    return silt_catalog_create_table(catalog->paimon, path.database, path.table, &definition,
                                     x->statement->if_not_exists, err);
}
