/* SHOW CREATE: statements that make the same again, but for passwords. */
#include "base/utf8.h"
#include "sql/statement/definitions.h"
#include "sql/syntax/lexer.h"

static void print_names(const char *before, const silt_names *names, const char *after,
                        silt_buf *out) {
    SILT_EACH(name, names) {
        silt_buf_add_text(out, name == names->items ? before : ", ");
        silt_sql_print_name(name->text, out);
    }
    if (names->count) silt_buf_add_text(out, after);
}

static void print_name(const char *before, const char *name, silt_buf *out) {
    silt_buf_add_text(out, before);
    silt_sql_print_name(name, out);
}

static void print_string(const char *before, const char *text, silt_buf *out) {
    if (!text) return;
    silt_buf_add_text(out, before);
    silt_sql_print_string(silt_slice_of(text), out);
}

static void print_comment(const char *comment, silt_buf *out) {
    if (comment && *comment) print_string("\nCOMMENT ", comment, out);
}

static void print_option(bool is_first, const char *key, const char *value, bool hides,
                         silt_buf *out) {
    print_string(is_first ? "\nWITH (\n  " : ",\n  ", key, out);
    print_string(" = ", hides ? silt_option_shown(key, value) : value, out);
}

static void print_head(bool is_temporary, const char *kind, silt_table_path path, silt_buf *out) {
    silt_buf_printf(out, "CREATE %s%s", is_temporary ? "TEMPORARY " : "", kind);
    print_name(" ", path.catalog, out);
    print_name(".", path.database, out);
    print_name(".", path.table, out);
}

void silt_print_column_extras(const silt_ast_column *column, silt_buf *out) {
    if (column->formula.text) silt_buf_printf(out, " AS %s", column->formula.text);
    if (!column->metadata) return;
    silt_buf_add_text(out, " METADATA");
    if (strcmp(column->metadata, column->name.text) != 0) {
        print_string(" FROM ", column->metadata, out);
    }
    if (column->is_virtual) silt_buf_add_text(out, " VIRTUAL");
}

static void print_elements(silt_arena *arena, const silt_definition *table, silt_buf *out) {
    SILT_EACH(column, &table->columns) {
        print_name(column == table->columns.items ? " (\n  " : ",\n  ", column->name.text, out);
        if (!column->formula.text) {
            silt_buf_printf(out, " %s", silt_sql_type_name(arena, column->type));
        }
        silt_print_column_extras(column, out);
        print_string(" COMMENT ", column->comment, out);
    }
    if (table->watermark.column.text) {
        print_name(",\n  WATERMARK FOR ", table->watermark.column.text, out);
        silt_buf_printf(out, " AS %s", table->watermark.formula.text);
    }
    if (table->key_name) print_name(",\n  CONSTRAINT ", table->key_name, out);
    print_names(table->key_name ? " PRIMARY KEY (" : ",\n  PRIMARY KEY (", &table->primary_key,
                ") NOT ENFORCED", out);
    silt_buf_add_text(out, "\n)");
}

static void print_table(silt_arena *arena, const silt_definition *table, bool hides,
                        silt_buf *out) {
    print_elements(arena, table, out);
    print_comment(table->comment, out);
    print_names("\nPARTITIONED BY (", &table->partition_keys, ")", out);
    SILT_EACH(option, &table->options) {
        print_option(option == table->options.items, option->key, option->value, hides, out);
    }
    if (table->options.count) silt_buf_add_text(out, "\n)");
}

silt_status silt_run_show_create_table(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    silt_definition table = {0};
    SILT_TRY(silt_execution_definition(x, path, &table, err));
    if (silt_definition_is_view(&table)) {
        return silt_fail_cure(err, SILT_EINVALID, "use SHOW CREATE VIEW",
                              "`%s` is a view, not a table", path.table);
    }
    SILT_LOCAL(silt_buf) sql = {0};
    print_head(silt_session_object_of(x->session, path, true) != NULL, "TABLE", path, &sql);
    print_table(x->arena, &table, true, &sql);
    silt_execution_give_text(x, silt_buf_text(&sql));
    return SILT_OK;
}

static bool is_symbol(const silt_token *token, const char *symbol) {
    return token->kind == SILT_TOKEN_SYMBOL && silt_slice_is_word(token->text, symbol);
}

/* A comment may be in any encoding, and a result may not. */
static const char *as_utf8(silt_arena *arena, const char *query) {
    silt_slice text = silt_slice_of(query);
    SILT_LOCAL(silt_buf) valid = {0};
    for (size_t at = 0; at < text.size;) {
        int32_t c = silt_utf8_next(text, &at);
        silt_utf8_add(&valid, c < 0 ? 0xFFFD : (uint32_t)c);
    }
    return silt_arena_text(arena, silt_buf_text(&valid));
}

/* Its hints may hold passwords. */
static silt_status print_query(silt_arena *arena, const char *query, silt_buf *out,
                               silt_error *err) {
    SILT_AUTO_VEC silt_tokens tokens = {0};
    SILT_TRY(silt_sql_lex(&(silt_script){silt_slice_of(query), 0}, arena, &tokens, err));
    size_t done = 0;
    bool in_hint = false;
    for (size_t i = 0; i + 3 < tokens.count; i++) {
        const silt_token *key = &tokens.items[i], *value = key + 2;
        in_hint = is_symbol(key, "/*+") || (in_hint && !is_symbol(key, "*/"));
        if (!in_hint || !is_symbol(key + 1, "=") || value->kind != SILT_TOKEN_STRING) continue;
        const char *shown = silt_option_shown(
            silt_arena_copy(arena, key->text.data, key->text.size), value->text.data);
        if (shown == value->text.data) continue;
        silt_buf_add(out, query + done, value->at - done);
        print_string("", shown, out);
        done = value[1].at;
    }
    silt_buf_add_text(out, query + done);
    return SILT_OK;
}

/* A view that is made again keeps the columns that a `*` stood for, whatever its tables have now.
 */
static void print_frozen_query(silt_arena *arena, const silt_definition *view, silt_buf *out) {
    bool chooses = strchr(view->query, '*') && silt_query_ignores_new_columns(view->query);
    SILT_EACH(name, &view->outputs)
        chooses &= silt_names_find(&view->outputs, name->text) == name - view->outputs.items;
    if (chooses) print_names("SELECT ", &view->outputs, " FROM (\n", out);
    silt_buf_add_text(out, as_utf8(arena, view->query));
    if (chooses) silt_buf_add_text(out, "\n)");
}

silt_status silt_print_object(silt_arena *arena, const silt_object *object, bool hides,
                              silt_buf *out, silt_error *err) {
    const silt_definition *view = &object->definition;
    if (view->connector) {
        return silt_fail(err, SILT_EINVALID, "the view `%s` has no query: a program supplies it",
                         object->path.table);
    }
    print_head(object->is_temporary, view->query ? "VIEW" : "TABLE", object->path, out);
    if (!view->query) {
        print_table(arena, &object->definition, hides, out);
        return SILT_OK;
    }
    SILT_EACH(column, &view->columns) {
        print_name(column == view->columns.items ? " (\n  " : ",\n  ", column->name.text, out);
    }
    silt_buf_add_text(out, "\n)");
    print_comment(view->comment, out);
    silt_buf_add_text(out, "\nAS ");
    if (hides) return print_query(arena, as_utf8(arena, view->query), out, err);
    print_frozen_query(arena, view, out);
    return SILT_OK;
}

silt_status silt_run_show_create_view(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    silt_object *object = NULL;
    SILT_TRY(silt_session_find_view(x->session, path, &object, err));
    SILT_LOCAL(silt_buf) sql = {0};
    SILT_TRY(silt_print_object(x->arena, object, true, &sql, err));
    silt_execution_give_text(x, silt_buf_text(&sql));
    return SILT_OK;
}

void silt_print_catalog(const silt_named_catalog *catalog, bool hides, silt_buf *out) {
    print_name("CREATE CATALOG ", catalog->name, out);
    print_comment(catalog->comment, out);
    SILT_EACH(option, &catalog->options) {
        print_option(option == catalog->options.items, option->key, option->value, hides, out);
    }
    silt_buf_add_text(out, "\n)");
}

silt_status silt_run_show_create_catalog(silt_execution *x, silt_error *err) {
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(
        silt_session_find_catalog(x->session, x->statement->name.items[0].text, &catalog, err));
    SILT_LOCAL(silt_buf) sql = {0};
    silt_print_catalog(catalog, true, &sql);
    silt_execution_give_text(x, silt_buf_text(&sql));
    return SILT_OK;
}
