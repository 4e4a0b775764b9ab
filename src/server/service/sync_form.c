/* A sync is a job like any other, whose script mirrors a catalog of MySQL that only it has. */
#include <ctype.h>

#include "server/service/internal.h"
#include "sql/syntax/source.h"

#define SOURCE "`_source`"

typedef struct {
    const char *hostname, *port, *username, *password, *database;
    const char *tables, *excluded_tables, *into, *catalog, *target_database, *interval;
    silt_options mysql_options, table_options;
} form;

static void form_clear(form *self) {
    silt_options_clear(&self->mysql_options);
    silt_options_clear(&self->table_options);
}

/* A field that was left empty counts as absent. */
static silt_status read_optional(const json_t *json, const char *key, const char **out,
                                 silt_error *err) {
    const char *text = "";
    SILT_TRY(silt_member_text(json, key, &text, err));
    if (*text) *out = text;
    return SILT_OK;
}

static silt_status read_options(const json_t *json, const char *key, silt_options *out,
                                silt_error *err) {
    if (silt_json_to_options(json_object_get(json, key), out, err) == SILT_OK) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "'%s' must be an object of strings", key);
}

static silt_status read_form(const json_t *json, form *out, silt_error *err) {
    SILT_TRY(silt_member_required(json, "hostname", &out->hostname, err));
    SILT_TRY(silt_member_required(json, "username", &out->username, err));
    SILT_TRY(silt_member_required(json, "database", &out->database, err));
    out->port = "3306";
    out->password = "";
    out->catalog = SILT_SERVICE_CATALOG;
    out->target_database = out->database;
    const struct {
        const char *key, **out;
    } fields[] = {{"port", &out->port},         {"password", &out->password},
                  {"tables", &out->tables},     {"exclude_tables", &out->excluded_tables},
                  {"into", &out->into},         {"catalog", &out->catalog},
                  {"interval", &out->interval}, {"target_database", &out->target_database}};
    for (size_t i = 0; i < SILT_COUNT(fields); i++)
        SILT_TRY(read_optional(json, fields[i].key, fields[i].out, err));
    if (out->into && out->excluded_tables) {
        return silt_fail_cure(err, SILT_EINVALID, "narrow the pattern of 'tables' instead",
                              "tables that are merged cannot have 'exclude_tables'");
    }
    SILT_TRY(read_options(json, "mysql_options", &out->mysql_options, err));
    return read_options(json, "table_options", &out->table_options, err);
}

static void print_name(const char *before, const char *name, silt_buf *out) {
    silt_buf_add_text(out, before);
    silt_sql_print_name(name, out);
}

static void print_text(const char *before, const char *text, silt_buf *out) {
    silt_buf_add_text(out, before);
    silt_sql_print_string(silt_slice_of(text), out);
}

static void print_options(const silt_options *options, silt_buf *out) {
    SILT_EACH(option, options) {
        print_text(option == options->items ? " WITH (" : ", ", option->key, out);
        print_text(" = ", option->value, out);
    }
    if (options->count) silt_buf_add_char(out, ')');
}

/* There its name is a pattern. */
static void print_source(const char *before, const char *database, silt_buf *out) {
    SILT_LOCAL(silt_buf) pattern = {0};
    for (const char *c = database; *c; c++) {
        if (ispunct((unsigned char)*c) && *c != '_') silt_buf_add_char(&pattern, '\\');
        silt_buf_add_char(&pattern, *c);
    }
    silt_buf_add_text(out, before);
    print_name(SOURCE ".", silt_buf_text(&pattern), out);
}

static void print_catalog(const form *given, silt_buf *out) {
    SILT_LOCAL(silt_options) options = {0};
    silt_options_set(&options, "type", "mysql");
    silt_options_set(&options, "hostname", given->hostname);
    silt_options_set(&options, "port", given->port);
    silt_options_set(&options, "username", given->username);
    silt_options_set(&options, "password", given->password);
    SILT_EACH(option, &given->mysql_options) {
        if (!silt_options_get(&options, option->key))
            silt_options_set(&options, option->key, option->value);
    }
    silt_buf_add_text(out, "CREATE CATALOG " SOURCE);
    print_options(&options, out);
    silt_buf_add_text(out, ";\n");
}

silt_status silt_sync_form_script(const json_t *json, silt_buf *out, silt_error *err) {
    SILT_LOCAL(form) given = {0};
    SILT_TRY(read_form(json, &given, err));
    if (given.interval) {
        print_text("SET 'execution.checkpointing.interval' = ", given.interval, out);
        silt_buf_add_text(out, ";\n");
    }
    print_catalog(&given, out);
    print_name("CREATE DATABASE IF NOT EXISTS ", given.catalog, out);
    print_name(".", given.target_database, out);
    if (given.into) {
        print_name(";\nCREATE TABLE IF NOT EXISTS ", given.catalog, out);
        print_name(".", given.target_database, out);
        print_name(".", given.into, out);
    }
    print_options(&given.table_options, out);
    print_source(given.into ? "\nAS TABLE " : "\nAS DATABASE ", given.database, out);
    if (given.into) {
        print_name(".", given.tables ? given.tables : ".*", out);
    } else if (given.tables) {
        print_text(" INCLUDING TABLE ", given.tables, out);
    } else {
        silt_buf_add_text(out, " INCLUDING ALL TABLES");
    }
    if (given.excluded_tables) print_text(" EXCLUDING TABLE ", given.excluded_tables, out);
    silt_buf_add_text(out, ";\n");
    return SILT_OK;
}
