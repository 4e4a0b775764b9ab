#include "source/mysql/schema/describe.h"

#include <mysqld_error.h>

#include "source/mysql/client/server.h"

static silt_status explain(silt_mysql_connection *connection, const char *database,
                           silt_error *err) {
    unsigned code = silt_mysql_error_code(connection);
    if (code == ER_NO_SUCH_TABLE || code == ER_BAD_DB_ERROR) return err->status = SILT_ENOTFOUND;
    if (code == ER_TABLEACCESS_DENIED_ERROR || code == ER_COLUMNACCESS_DENIED_ERROR) {
        silt_error_format(err, SILT_EUNSUPPORTED,
                          "the MySQL account lacks the SELECT privilege on all of its columns");
        silt_mysql_advise_grant(connection, "SELECT", database, err);
    }
    return silt_error_status(err);
}

silt_status silt_mysql_describe(silt_mysql_connection *connection, const char *database,
                                const char *table, silt_ddl_description *out, silt_error *err) {
    SILT_LOCAL(silt_buf) name = {0};
    silt_mysql_add_table(&name, database, table);
    SILT_AUTO_FREE char *probe = silt_sprintf("SELECT * FROM %s LIMIT 0", silt_buf_text(&name));
    SILT_AUTO_FREE char *show = silt_sprintf("SHOW CREATE TABLE %s", silt_buf_text(&name));
    SILT_LOCAL(silt_mysql_result) shown = {0};
    if (silt_mysql_query(connection, probe, NULL, err) != SILT_OK ||
        silt_mysql_query(connection, show, &shown, err) != SILT_OK) {
        return explain(connection, database, err);
    }
    if (shown.columns != 2) return silt_fail(err, SILT_ENOTFOUND, "it is a view");
    return silt_ddl_parse_create(silt_mysql_cell(&shown, 0, 1),
                                 silt_mysql_is_mariadb(connection) ? SILT_MODE_MARIADB : 0, out,
                                 err);
}

static silt_status find_label(silt_mysql_connection *connection, const char *table_sql,
                              const silt_mysql_column *column, size_t label, silt_mysql_result *out,
                              silt_error *err) {
    SILT_LOCAL(silt_buf) name = {0};
    silt_mysql_add_name(&name, column->name);
    const char *quoted = silt_buf_text(&name);
    SILT_AUTO_FREE char *sql =
        column->kind == SILT_MYSQL_ENUM
            ? silt_sprintf("SELECT CONVERT(%s USING utf8mb4) FROM %s WHERE %s + 0 = %zu LIMIT 1",
                           quoted, table_sql, quoted, label + 1)
            : silt_sprintf("SELECT SUBSTRING_INDEX(SUBSTRING_INDEX(CONVERT(%s USING utf8mb4), ',', "
                           "BIT_COUNT(CAST(%s AS UNSIGNED) << %zu)), ',', -1) FROM %s "
                           "WHERE CAST(%s AS UNSIGNED) >> %zu & 1 LIMIT 1",
                           quoted, quoted, 63 - label, table_sql, quoted, label);
    return silt_mysql_query(connection, sql, out, err);
}

static bool exceeds_three_byte_utf8(const char *charset) {
    return strcmp(charset, "utf8mb4") == 0 || strcmp(charset, "gb18030") == 0 ||
           silt_starts_with(charset, "utf16") || strcmp(charset, "utf32") == 0 ||
           strcmp(charset, "binary") == 0;
}

silt_status silt_mysql_confirm_labels(silt_mysql_connection *connection, const char *database,
                                      const char *table, silt_mysql_table *definition,
                                      silt_error *err) {
    SILT_LOCAL(silt_buf) name = {0};
    SILT_LOCAL(silt_mysql_result) found = {0};
    silt_mysql_add_table(&name, database, table);
    SILT_EACH(column, &definition->columns) {
        for (size_t i = 0; i < column->label_count; i++) {
            if (!strchr(column->labels[i], '?') || !exceeds_three_byte_utf8(column->charset))
                continue;
            SILT_TRY(find_label(connection, silt_buf_text(&name), column, i, &found, err));
            const char *label = found.rows ? silt_mysql_text(&found, 0, 0) : NULL;
            column->labels[i] = silt_mysql_table_keep(definition, label);
        }
    }
    return SILT_OK;
}

silt_status silt_mysql_estimate_size(silt_mysql_connection *connection, const char *database,
                                     const char *table, int64_t *out_rows, int64_t *out_bytes,
                                     silt_error *err) {
    SILT_LOCAL(silt_buf) sql = {0};
    silt_buf_add_text(&sql, "SELECT TABLE_ROWS, DATA_LENGTH FROM information_schema.TABLES "
                            "WHERE TABLE_SCHEMA = ");
    silt_mysql_add_string(&sql, "utf8", silt_slice_of(database));
    silt_buf_add_text(&sql, " AND TABLE_NAME = ");
    silt_mysql_add_string(&sql, "utf8", silt_slice_of(table));
    SILT_LOCAL(silt_mysql_result) size = {0};
    SILT_TRY(silt_mysql_query(connection, silt_buf_text(&sql), &size, err));
    *out_rows = silt_mysql_int(&size, 0, 0);
    *out_bytes = silt_mysql_int(&size, 0, 1);
    return SILT_OK;
}
