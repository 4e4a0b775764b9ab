/* SHOW and DESCRIBE, with Flink's columns. */
#include <ctype.h>

#include "base/utf8.h"
#include "sql/statement/statement.h"

silt_batch *silt_text_batch(const char *const *names) {
    SILT_AUTO_VEC silt_fields fields = {0};
    for (; *names; names++) {
        SILT_PUSH(&fields, (silt_field){.name = *names, .type = silt_type_of(SILT_VARCHAR)});
    }
    return silt_batch_new(silt_type_row(fields.items, fields.count), 16);
}

void silt_execution_give(silt_execution *x, silt_batch *rows) {
    x->result->kind = SILT_RESULT_ROWS;
    x->result->schema = rows->schema;
    if (!rows->rows) silt_batch_free(SILT_TAKE(rows));
    x->result->rows = silt_iter_of_batch(rows);
}

static void add_text(silt_column *column, const char *text) {
    if (text) {
        silt_column_add_bytes(column, silt_slice_of(text));
    } else {
        silt_column_add_null(column);
    }
}

void silt_execution_give_text(silt_execution *x, const char *text) {
    silt_batch *rows = silt_text_batch((const char *[]){"result", NULL});
    add_text(rows->columns[0], text);
    silt_batch_end_row(rows, SILT_INSERT);
    silt_execution_give(x, rows);
    x->result->is_text = true;
}

/* On a mismatch only the latest % needs to take one more character. */
static bool is_like(const char *name, const char *pattern, bool ignores_case) {
    silt_slice text = silt_slice_of(name);
    const char *after_percent = NULL;
    for (size_t at = 0, resume = 0; at < text.size;) {
        int wanted = (unsigned char)*pattern, found = (unsigned char)name[at];
        if (wanted == '%') {
            after_percent = ++pattern;
            resume = at;
        } else if (wanted == '_') {
            pattern++;
            silt_utf8_next(text, &at);
        } else if (ignores_case ? tolower(wanted) == tolower(found) : wanted == found) {
            pattern++;
            at++;
        } else if (after_percent) {
            pattern = after_percent;
            silt_utf8_next(text, &resume);
            at = resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "%")];
}

static bool is_shown(const silt_statement *statement, const char *name) {
    return !statement->like.pattern ||
           is_like(name, statement->like.pattern, statement->like.ignores_case) !=
               statement->like.negated;
}

static silt_status give_texts(silt_execution *x, const char *title, const silt_strings *texts) {
    silt_batch *rows = silt_text_batch((const char *[]){title, NULL});
    SILT_EACH(text, texts) {
        if (!is_shown(x->statement, *text)) continue;
        add_text(rows->columns[0], *text);
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
    return SILT_OK;
}

silt_status silt_run_show_catalogs(silt_execution *x, silt_error *err) {
    (void)err;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_EACH(catalog, &x->session->catalogs) silt_strings_add(&names, catalog->name);
    silt_strings_sort(&names);
    return give_texts(x, "catalog name", &names);
}

silt_status silt_run_show_databases(silt_execution *x, silt_error *err) {
    const silt_names *name = &x->statement->name;
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_catalog(
        x->session, name->count ? name->items[0].text : x->session->catalog, &catalog, err));
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_named_catalog_databases(catalog, &names, err));
    return give_texts(x, "database name", &names);
}

silt_status silt_run_show_tables(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_named_catalog_tables(catalog, path.database, &names, err));
    silt_session_object_names(x->session, path, false, &names);
    return give_texts(x, "table name", &names);
}

silt_status silt_run_show_current(silt_execution *x, silt_error *err) {
    (void)err;
    bool of_catalog = x->statement->kind == SILT_SQL_SHOW_CURRENT_CATALOG;
    silt_strings name = {of_catalog ? &x->session->catalog : &x->session->database, 1, 1};
    return give_texts(x, of_catalog ? "current catalog name" : "current database name", &name);
}

static const silt_type *description_schema(const silt_type *row) {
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
    for (size_t i = 0; i < row->field_count; i++) has_comment |= row->fields[i].description != NULL;
    return silt_type_row(fields, SILT_COUNT(fields) - !has_comment);
}

/* A system table has the columns that a query finds in it, and no key. */
static silt_status find_schema(silt_execution *x, silt_schema *out, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    if (!strchr(path.table, '$')) {
        SILT_AUTO(silt_table) table = NULL;
        SILT_TRY(silt_session_open_table(x->session, path, &table, err));
        silt_schema_copy(out, silt_table_schema(table));
        return SILT_OK;
    }
    silt_ast_from from = {.kind = SILT_FROM_TABLE, .at = x->at, .table = x->statement->name};
    silt_ast_item all = {.expr = &(silt_ast_expr){.kind = SILT_AST_STAR, .at = x->at}};
    silt_ast_query query = {.at = x->at, .items = {&all, 1, 1}, .from = &from, .limit = -1};
    SILT_AUTO(silt_plan) plan = NULL;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_plan_query(&x->environment, &query, NULL, &plan, err));
    out->row = plan->schema;
    return SILT_OK;
}

silt_status silt_run_describe(silt_execution *x, silt_error *err) {
    SILT_LOCAL(silt_schema) found = {0};
    SILT_TRY(find_schema(x, &found, err));
    const silt_schema *schema = &found;
    SILT_LOCAL(silt_buf) key = {0};
    silt_buf_add_text(&key, "PRI(");
    silt_strings_join(&schema->primary_keys, ", ", &key);
    silt_buf_add_char(&key, ')');
    silt_batch *rows = silt_batch_new(description_schema(schema->row), schema->row->field_count);
    for (size_t i = 0; i < schema->row->field_count; i++) {
        const silt_field *field = &schema->row->fields[i];
        if (!is_shown(x->statement, field->name)) continue;
        bool in_key = silt_strings_find(&schema->primary_keys, field->name) >= 0;
        add_text(rows->columns[0], field->name);
        add_text(rows->columns[1],
                 silt_sql_type_name(x->arena, silt_type_with_nullable(field->type, true)));
        silt_column_add_int(rows->columns[2], field->type->nullable);
        add_text(rows->columns[3], in_key ? silt_buf_text(&key) : NULL);
        add_text(rows->columns[4], NULL);
        add_text(rows->columns[5], NULL);
        if (rows->schema->field_count > 6) add_text(rows->columns[6], field->description);
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
    return SILT_OK;
}

static void print_names(const char *before, const silt_strings *names, const char *after,
                        silt_buf *out) {
    SILT_EACH(name, names) {
        silt_buf_add_text(out, name == names->items ? before : ", ");
        silt_sql_print_name(*name, out);
    }
    if (names->count) silt_buf_add_text(out, after);
}

static void print_string(const char *before, const char *text, silt_buf *out) {
    if (!text) return;
    silt_buf_add_text(out, before);
    silt_sql_print_string(silt_slice_of(text), out);
}

silt_status silt_run_show_create_table(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_session_open_table(x->session, path, &table, err));
    const silt_schema *schema = silt_table_schema(table);
    SILT_LOCAL(silt_buf) sql = {0};
    const char *parts[] = {path.catalog, path.database, path.table};
    for (size_t i = 0; i < SILT_COUNT(parts); i++) {
        silt_buf_add_text(&sql, i ? "." : "CREATE TABLE ");
        silt_sql_print_name(parts[i], &sql);
    }
    for (size_t i = 0; i < schema->row->field_count; i++) {
        const silt_field *field = &schema->row->fields[i];
        silt_buf_add_text(&sql, i ? ",\n  " : " (\n  ");
        silt_sql_print_name(field->name, &sql);
        silt_buf_printf(&sql, " %s", silt_sql_type_name(x->arena, field->type));
        print_string(" COMMENT ", field->description, &sql);
    }
    print_names(",\n  PRIMARY KEY (", &schema->primary_keys, ") NOT ENFORCED", &sql);
    silt_buf_add_text(&sql, "\n)");
    print_string("\nCOMMENT ", schema->comment && *schema->comment ? schema->comment : NULL, &sql);
    print_names("\nPARTITIONED BY (", &schema->partition_keys, ")", &sql);
    SILT_EACH(option, &schema->options) {
        print_string(option == schema->options.items ? "\nWITH (\n  " : ",\n  ", option->key, &sql);
        print_string(" = ", option->value, &sql);
    }
    if (schema->options.count) silt_buf_add_text(&sql, "\n)");
    silt_batch *rows = silt_text_batch((const char *[]){"result", NULL});
    add_text(rows->columns[0], silt_buf_text(&sql));
    silt_batch_end_row(rows, SILT_INSERT);
    silt_execution_give(x, rows);
    return SILT_OK;
}
