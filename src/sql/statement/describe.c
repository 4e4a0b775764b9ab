/* DESCRIBE and SHOW COLUMNS, with Flink's columns. */
#include "sql/statement/definitions.h"

static const silt_type *description_schema(const silt_definition *table) {
    const silt_type *text = silt_type_of(SILT_VARCHAR);
    const silt_field fields[] = {
        {.name = "name", .type = text},
        {.name = "type", .type = text},
        {.name = "null", .type = silt_type_of(SILT_BOOLEAN)},
        {.name = "key", .type = text},
        {.name = "extras", .type = text},
        {.name = "watermark", .type = text},
        {.name = "comment", .type = text},
    };
    bool has_comment = false;
    SILT_EACH(column, &table->columns) has_comment |= column->comment != NULL;
    return silt_type_row(fields, SILT_COUNT(fields) - !has_comment);
}

/* A system table has the columns that a query finds in it, and a view the types of today. */
static silt_status find_definition(silt_execution *x, silt_definition *out, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    if (!strchr(path.table, '$') || silt_session_object(x->session, path)) {
        SILT_TRY(silt_execution_definition(x, path, out, err));
        return out->query ? silt_execution_resolve(x, path, out, err) : SILT_OK;
    }
    silt_ast_from from = {.kind = SILT_FROM_TABLE, .at = x->at, .table = x->statement->name};
    silt_ast_item all = {.expr = &(silt_ast_expr){.kind = SILT_AST_STAR, .at = x->at}};
    silt_ast_query query = {.at = x->at, .items = {&all, 1, 1}, .from = &from, .limit = -1};
    SILT_AUTO(silt_plan) plan = NULL;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_plan_query(&x->environment, &query, NULL, &plan, err));
    *out = silt_definition_of_schema(x->arena, &(silt_schema){0}, plan->schema);
    return SILT_OK;
}

static void add_type(silt_execution *x, const silt_ast_column *column, bool is_rowtime,
                     silt_batch *rows) {
    if (!column->type) { /* stored by Flink, and unknown to Silt */
        silt_column_add_null(rows->columns[1]);
        silt_column_add_null(rows->columns[2]);
        return;
    }
    bool is_proctime = silt_same_text(column->formula.text, "PROCTIME()");
    const char *name = silt_sql_type_name(x->arena, silt_type_with_nullable(column->type, true));
    const char *role = is_rowtime ? " *ROWTIME*" : is_proctime ? " *PROCTIME*" : "";
    silt_column_add_text(rows->columns[1], silt_arena_printf(x->arena, "%s%s", name, role));
    silt_column_add_int(rows->columns[2], column->type->nullable && !is_proctime);
}

silt_status silt_run_describe(silt_execution *x, silt_error *err) {
    silt_definition table = {0};
    SILT_TRY(find_definition(x, &table, err));
    SILT_LOCAL(silt_buf) key = {0};
    SILT_EACH(name, &table.primary_key) {
        silt_buf_printf(&key, "%s%s", key.size ? ", " : "PRI(", name->text);
    }
    silt_buf_add_char(&key, ')');
    silt_batch *rows = silt_batch_new(description_schema(&table), table.columns.count);
    SILT_EACH(column, &table.columns) {
        const char *name = column->name.text;
        if (!silt_statement_shows(x->statement, name)) continue;
        bool in_key = silt_names_find(&table.primary_key, name) >= 0;
        bool is_rowtime = silt_same_text(table.watermark.column.text, name);
        SILT_LOCAL(silt_buf) extras = {0};
        silt_print_column_extras(column, &extras);
        silt_column_add_text(rows->columns[0], name);
        add_type(x, column, is_rowtime, rows);
        silt_column_add_text(rows->columns[3], in_key ? silt_buf_text(&key) : NULL);
        silt_column_add_text(rows->columns[4], extras.size ? silt_buf_text(&extras) + 1 : NULL);
        silt_column_add_text(rows->columns[5], is_rowtime ? table.watermark.formula.text : NULL);
        if (rows->schema->field_count > 6) silt_column_add_text(rows->columns[6], column->comment);
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
    return SILT_OK;
}

static void add_info(silt_batch *rows, const char *name, const char *value) {
    silt_column_add_text(rows->columns[0], name);
    silt_column_add_text(rows->columns[1], value);
    silt_batch_end_row(rows, SILT_INSERT);
}

/* A catalog's 'type' is shown always, and other options when EXTENDED. */
static void give_info(silt_execution *x, const char *name, const char *type, const char *comment,
                      const silt_options *options) {
    silt_batch *rows = silt_text_batch((const char *[]){"info name", "info value", NULL});
    add_info(rows, "name", name);
    if (type) add_info(rows, "type", type);
    add_info(rows, "comment", comment);
    SILT_EACH(option, options) {
        if (!x->statement->is_extended || (type && strcmp(option->key, "type") == 0)) continue;
        add_info(rows, silt_arena_printf(x->arena, "option:%s", option->key),
                 silt_option_shown(option->key, option->value));
    }
    silt_execution_give(x, rows);
}

silt_status silt_run_describe_catalog(silt_execution *x, silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(
        silt_session_find_catalog(x->session, x->statement->name.items[0].text, &catalog, err));
    give_info(x, catalog->name, silt_options_get(&catalog->options, "type"), catalog->comment,
              &catalog->options);
    return SILT_OK;
}

silt_status silt_run_describe_database(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    const silt_memory_database plain = {0};
    const silt_memory_database *database = silt_named_catalog_database(catalog, path.database);
    if (!database) database = &plain;
    give_info(x, path.database, NULL, database->comment, &database->options);
    return SILT_OK;
}
