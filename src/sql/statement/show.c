/* The lists of SHOW, with Flink's columns. */
#include <ctype.h>

#include "base/utf8.h"
#include "sql/plan/function_names.h"
#include "sql/statement/definitions.h"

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

void silt_column_add_text(silt_column *column, const char *text) {
    if (text) {
        silt_column_add_bytes(column, silt_slice_of(text));
    } else {
        silt_column_add_null(column);
    }
}

void silt_execution_give_text(silt_execution *x, const char *text) {
    silt_batch *rows = silt_text_batch((const char *[]){"result", NULL});
    silt_column_add_text(rows->columns[0], text);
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

bool silt_statement_shows(const silt_statement *statement, const char *name) {
    return !statement->like.pattern ||
           is_like(name, statement->like.pattern, statement->like.ignores_case) !=
               statement->like.negated;
}

void silt_execution_give_list(silt_execution *x, const char *title, const silt_strings *texts) {
    silt_batch *rows = silt_text_batch((const char *[]){title, NULL});
    SILT_EACH(text, texts) {
        if (!silt_statement_shows(x->statement, *text)) continue;
        silt_column_add_text(rows->columns[0], *text);
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
}

silt_status silt_run_show_catalogs(silt_execution *x, silt_error *err) {
    (void)err;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_EACH(catalog, &x->session->catalogs) silt_strings_add(&names, catalog->name);
    silt_strings_sort(&names);
    silt_execution_give_list(x, "catalog name", &names);
    return SILT_OK;
}

silt_status silt_run_show_databases(silt_execution *x, silt_error *err) {
    const silt_names *name = &x->statement->name;
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_catalog(
        x->session, name->count ? name->items[0].text : x->session->catalog, &catalog, err));
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(catalog->is_mysql
                 ? silt_session_list_mysql(x->session, catalog->name, NULL, &names, err)
                 : silt_named_catalog_databases(catalog, &names, err));
    silt_execution_give_list(x, "database name", &names);
    return SILT_OK;
}

silt_status silt_run_show_tables(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(catalog->is_mysql
                 ? silt_session_list_mysql(x->session, catalog->name, path.database, &names, err)
                 : silt_named_catalog_tables(catalog, path.database, &names, err));
    silt_session_object_names(x->session, path, false, &names);
    silt_execution_give_list(x, "table name", &names);
    return SILT_OK;
}

silt_status silt_run_show_current(silt_execution *x, silt_error *err) {
    (void)err;
    bool of_catalog = x->statement->kind == SILT_SQL_SHOW_CURRENT_CATALOG;
    silt_strings name = {of_catalog ? &x->session->catalog : &x->session->database, 1, 1};
    silt_execution_give_list(x, of_catalog ? "current catalog name" : "current database name",
                             &name);
    return SILT_OK;
}

silt_status silt_run_show_views(silt_execution *x, silt_error *err) {
    silt_table_path path = silt_execution_database(x);
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_database(x->session, path.catalog, path.database, &catalog, err));
    SILT_LOCAL(silt_strings) names = {0};
    silt_session_object_names(x->session, path, true, &names);
    silt_execution_give_list(x, "view name", &names);
    return SILT_OK;
}

silt_status silt_run_show_functions(silt_execution *x, silt_error *err) {
    (void)err;
    SILT_LOCAL(silt_strings) names = {0};
    for (size_t i = 0; silt_function_name(i); i++) {
        const char *name = silt_function_name(i);
        bool is_word = !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
        if (is_word && silt_strings_find(&names, name) < 0) silt_strings_add(&names, name);
    }
    silt_strings_sort(&names);
    silt_execution_give_list(x, "function name", &names);
    return SILT_OK;
}

/* Nothing can be added to Silt, so these are Flink's answers before anything has been. */
silt_status silt_run_show_extensions(silt_execution *x, silt_error *err) {
    (void)err;
    SILT_LOCAL(silt_strings) names = {0};
    silt_statement_kind kind = x->statement->kind;
    if (kind == SILT_SQL_SHOW_MODULES) silt_strings_add(&names, "core");
    silt_execution_give_list(x,
                             kind == SILT_SQL_SHOW_MODULES ? "module name"
                             : kind == SILT_SQL_SHOW_JARS  ? "jars"
                                                           : "function name",
                             &names);
    return SILT_OK;
}
