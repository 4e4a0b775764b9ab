#include "source/mysql/audit/audit.h"

#include <ctype.h>

#include "source/mysql/audit/rows.h"
#include "source/mysql/capture/capture.h"
#include "source/mysql/schema/describe.h"
#include "source/mysql/schema/mapping.h"
#include "source/mysql/source.h"

struct silt_audit {
    silt_capture capture; /* for its connection and its patterns; it never runs */
    SILT_VEC(silt_stream) tables;
    silt_mysql_position opened_at;
};

void silt_audit_free(silt_audit *audit) {
    if (!audit) return;
    SILT_EACH(table, &audit->tables) silt_stream_clear(table);
    free(audit->tables.items);
    silt_capture_clear(&audit->capture);
    free(audit);
}

silt_status silt_audit_open(const silt_mysql_config *config, silt_audit **out, silt_error *err) {
    SILT_AUTO(silt_audit) audit = SILT_NEW(silt_audit);
    SILT_TRY(silt_capture_open(&audit->capture, config, err));
    SILT_TRY(silt_mysql_binlog_end(audit->capture.connection, &audit->opened_at, err));
    SILT_AUTO(silt_source) source = NULL;
    SILT_TRY(silt_mysql_source_open(config, &source, err));
    SILT_EACH(stream, &source->streams) SILT_PUSH(&audit->tables, *stream);
    source->streams.count = 0;
    *out = SILT_TAKE(audit);
    return SILT_OK;
}

const silt_stream *silt_audit_tables(const silt_audit *audit, size_t *out_count) {
    *out_count = audit->tables.count;
    return audit->tables.items;
}

/* Either name may hold dots, so each dot is tried. */
bool silt_audit_covers(const silt_audit *audit, const char *name, silt_stream *out) {
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        SILT_AUTO_FREE char *database = silt_strndup(name, (size_t)(dot - name));
        if (!silt_capture_covers(&audit->capture, database, dot + 1)) continue;
        out->database = SILT_TAKE(database);
        out->table = silt_strdup(dot + 1);
        return true;
    }
    return false;
}

silt_status silt_audit_await_commits(silt_audit *audit, silt_error *err) {
    silt_mysql_position end;
    SILT_TRY(silt_mysql_connect(audit->capture.connection, err));
    return silt_mysql_committed_end(audit->capture.connection, &end, err);
}

bool silt_audit_is_passed(const silt_audit *audit, const json_t *position) {
    const char *file = silt_json_text(position, "file");
    uint64_t offset = (uint64_t)silt_json_int(position, "offset", 0);
    silt_mysql_position at;
    silt_error ignored;
    return file && silt_same_text(silt_json_text(position, "server"), audit->capture.server.name) &&
           silt_mysql_position_at(silt_slice_of(file), offset, &at, &ignored) == SILT_OK &&
           !silt_mysql_is_before(&at, &audit->opened_at);
}

bool silt_audit_maps_alike(const silt_audit *audit, const json_t *detail) {
    return silt_json_int(json_object_get(detail, "mapping"), "flags", -1) ==
           audit->capture.mapping.flags;
}

void silt_audited_clear(silt_audited *table) {
    silt_stream_clear(&table->shape);
    silt_ddl_description_clear(&table->description);
}

silt_status silt_audit_describe(silt_audit *audit, const char *database, const char *table,
                                silt_audited *out, silt_error *err) {
    silt_mysql_connection *connection = audit->capture.connection;
    SILT_TRY(silt_mysql_describe(connection, database, table, &out->description, err));
    const silt_mysql_table *definition = out->description.table;
    silt_stream *shape = &out->shape;
    out->hides_negative_zero = silt_mysql_is_mariadb(connection);
    shape->database = silt_strdup(database);
    shape->table = silt_strdup(table);
    shape->row = silt_mysql_row_type(definition, &audit->capture.mapping);
    SILT_EACH(part, &definition->key)
        silt_strings_add(&shape->key, definition->columns.items[*part].name);
    return silt_mysql_estimate_size(connection, database, table, &shape->row_estimate,
                                    &shape->byte_estimate, err);
}

bool silt_audited_is_spatial(const silt_audited *table, size_t column) {
    return table->description.table->columns.items[column].kind == SILT_MYSQL_GEOMETRY;
}

silt_status silt_audit_read(silt_audit *audit, const silt_audited *table, const size_t *columns,
                            size_t column_count, silt_audit_fn *take, void *context,
                            silt_error *err) {
    silt_spelled_read read = {
        audit->capture.connection, table, columns, column_count, take, context};
    SILT_TRY(silt_mysql_connect(read.connection, err));
    return silt_read_spelled(&read, err);
}

void silt_mysql_select_tables(const silt_mysql_config *config, const char *database,
                              const silt_strings *tables, silt_mysql_selection *out) {
    silt_buf pattern = {0};
    SILT_EACH(table, tables) {
        if (pattern.size) silt_buf_add_char(&pattern, '|');
        for (const char *c = *table; *c; c++) {
            if (isascii(*c) && !isalnum(*c)) silt_buf_add_char(&pattern, '\\');
            silt_buf_add_char(&pattern, *c);
        }
    }
    out->config = *config;
    out->config.database = silt_strdup(database);
    out->config.tables = silt_buf_take(&pattern);
    out->config.database_is_pattern = out->config.skips_shadow_tables = false;
}

void silt_mysql_selection_clear(silt_mysql_selection *selection) {
    free(selection->config.database);
    free(selection->config.tables);
}
