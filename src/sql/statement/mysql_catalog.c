/* A catalog of the type 'mysql'. Nothing is kept: each use asks the server. */
#include <ctype.h>

#include "source/mysql/schema/describe.h"
#include "source/mysql/schema/mapping.h"
#include "sql/statement/definitions.h"

typedef struct {
    silt_mysql_config config;
    silt_mysql_connection *connection;
} visit;

static void visit_clear(visit *v) {
    silt_mysql_connection_free(v->connection);
    silt_mysql_config_clear(&v->config);
}

static silt_status start(silt_session *session, const char *catalog, visit *v, silt_error *err) {
    SILT_LOCAL(silt_options) options = {0};
    SILT_TRY(silt_session_mysql_catalog(session, catalog, &options, err));
    silt_options_set(&options, "database-name", ".*");
    if (silt_mysql_config_of_options(&options, &v->config, err) != SILT_OK) {
        return err->status = SILT_EINVALID;
    }
    v->connection = silt_mysql_connection_new(&v->config.login, false);
    return silt_mysql_connect(v->connection, err);
}

silt_status silt_session_list_mysql(silt_session *session, const char *catalog,
                                    const char *database, silt_strings *out, silt_error *err) {
    SILT_LOCAL(visit) v = {0};
    SILT_TRY(start(session, catalog, &v, err));
    SILT_LOCAL(silt_buf) sql = {0};
    silt_buf_add_text(&sql, database ? "SHOW FULL TABLES FROM " : "SHOW DATABASES");
    if (database) silt_mysql_add_name(&sql, database);
    SILT_LOCAL(silt_mysql_result) result = {0};
    SILT_TRY(silt_mysql_query(v.connection, silt_buf_text(&sql), &result, err));
    for (size_t row = 0; row < result.rows; row++) {
        if (strstr(silt_mysql_text(&result, row, 1), "VIEW")) continue;
        silt_strings_add(out, silt_mysql_text(&result, row, 0));
    }
    silt_strings_sort(out);
    return SILT_OK;
}

/* The pattern that matches only this name. */
static void set_name(silt_options *options, const char *key, const char *name) {
    SILT_LOCAL(silt_buf) pattern = {0};
    for (; *name; name++) {
        if (ispunct((unsigned char)*name) && *name != '_') silt_buf_add_char(&pattern, '\\');
        silt_buf_add_char(&pattern, *name);
    }
    silt_options_set(options, key, silt_buf_text(&pattern));
}

silt_status silt_session_describe_mysql(silt_session *session, const silt_named_catalog *catalog,
                                        silt_table_path path, silt_arena *arena,
                                        silt_definition *out, silt_error *err) {
    SILT_LOCAL(visit) v = {0};
    SILT_TRY(start(session, catalog->name, &v, err));
    SILT_LOCAL(silt_ddl_description) description = {0};
    SILT_TRY(silt_mysql_describe(v.connection, path.database, path.table, &description, err));
    const silt_mysql_table *table = description.table;
    SILT_LOCAL(silt_schema) schema = {
        .row = silt_mysql_row_type(table, &(silt_mysql_mapping){.flags = SILT_MAP_LOSSLESS})};
    SILT_EACH(part, &table->key) {
        silt_strings_add(&schema.primary_keys, table->columns.items[*part].name);
    }
    silt_options_set(&schema.options, "connector", "mysql-cdc");
    silt_options_set_all(&schema.options, &catalog->options);
    silt_options_remove(&schema.options, "type");
    silt_options_remove(&schema.options, "default-database");
    set_name(&schema.options, "database-name", path.database);
    set_name(&schema.options, "table-name", path.table);
    *out = silt_definition_of_schema(arena, &schema, schema.row);
    return SILT_OK;
}
