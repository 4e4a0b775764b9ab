/* Each chunk is one short statement that reads on from the last key of the chunk before. That key
 * goes back to the server as it came, so only the server ever orders keys, by their collation. */
#include "source/mysql/capture/copy.h"

#include <inttypes.h>
#include <mysqld_error.h>

#include "base/log.h"
#include "column/text.h"
#include "source/mysql/client/select.h"
#include "source/mysql/decode/temporal.h"
#include "source/mysql/schema/describe.h"

typedef struct {
    silt_capture *capture;
    silt_tracked *table;
    silt_decoder *decoder;
    int64_t chunk_rows; /* 0 to read the table in one statement */
    silt_buf after;     /* the condition for the rows that are left; empty at first */
} table_copy;

/* For other types MySQL compares differently than it sorts, or cannot use the index for it. */
static bool can_bound_chunks(const silt_mysql_column *column) {
    switch (column->kind) {
    case SILT_MYSQL_FLOAT:
    case SILT_MYSQL_DOUBLE:
    case SILT_MYSQL_BIT:
    case SILT_MYSQL_YEAR:
    case SILT_MYSQL_ENUM:
    case SILT_MYSQL_SET: return false;
    default: return true;
    }
}

static bool can_chunk(const silt_ddl_description *description) {
    const silt_mysql_table *definition = description->table;
    SILT_EACH(part, &definition->key) {
        if (!can_bound_chunks(&definition->columns.items[*part])) return false;
    }
    return definition->key.count && description->key_is_ordered;
}

static void add_integer(const silt_mysql_column *column, silt_slice value, silt_buf *sql) {
    silt_i128 number = silt_little_endian(value.data, value.size);
    bool is_negative = !column->is_unsigned && value.data[value.size - 1] & 0x80;
    silt_print_decimal(is_negative ? number - ((silt_i128)1 << (8 * value.size)) : number, 0, sql);
}

static void add_literal(const silt_mysql_column *column, silt_slice value, silt_buf *sql) {
    if (silt_mysql_is_string(column)) {
        silt_mysql_add_string(sql, column->charset, value);
    } else if (column->kind == SILT_MYSQL_INTEGER) {
        add_integer(column, value, sql);
    } else if (column->kind == SILT_MYSQL_DECIMAL) {
        silt_buf_add_slice(sql, value);
    } else if (column->kind == SILT_MYSQL_TIME) {
        silt_buf_add_text(sql, "TIME '");
        silt_mysql_print_time(silt_mysql_selected_time(value), 6, sql);
        silt_buf_add_char(sql, '\'');
    } else {
        silt_buf_add_char(sql, '\'');
        silt_mysql_print_datetime(silt_mysql_selected_datetime(value), sql);
        silt_buf_add_char(sql, '\'');
    }
}

/* a > 1 OR a = 1 AND b > 2: unlike (a, b) > (1, 2), this is read as a range of the index. */
static void continue_after_last_row(table_copy *copy) {
    const silt_mysql_table *definition = copy->table->definition;
    copy->after.size = 0;
    for (size_t last = 0; last < definition->key.count; last++) {
        for (size_t i = 0; i <= last; i++) {
            size_t index = definition->key.items[i];
            const silt_mysql_column *column = &definition->columns.items[index];
            silt_buf_add_text(&copy->after, i ? " AND " : last ? " OR " : " WHERE ");
            silt_mysql_add_name(&copy->after, column->name);
            silt_buf_add_text(&copy->after, i == last ? " > " : " = ");
            add_literal(column, silt_decoder_last_value(copy->decoder, index), &copy->after);
        }
    }
}

static void write_select(const table_copy *copy, silt_buf *sql) {
    const silt_mysql_table *definition = copy->table->definition;
    SILT_EACH(column, &definition->columns) {
        silt_buf_add_text(sql, sql->size ? ", " : "SELECT ");
        if (silt_mysql_has_labels(column)) silt_buf_add_text(sql, "CAST(");
        silt_mysql_add_name(sql, column->name);
        if (silt_mysql_has_labels(column)) silt_buf_add_text(sql, " AS UNSIGNED)");
    }
    silt_buf_add_text(sql, " FROM ");
    silt_mysql_add_table(sql, copy->table->database, copy->table->table);
    if (!copy->chunk_rows) return;
    silt_buf_add_text(sql, " FORCE INDEX (");
    silt_mysql_add_name(sql, definition->key_name);
    silt_buf_add_char(sql, ')');
    silt_buf_add_slice(sql, silt_buf_slice(&copy->after));
    SILT_EACH(part, &definition->key) {
        silt_buf_add_text(sql, part == definition->key.items ? " ORDER BY " : ", ");
        silt_mysql_add_name(sql, definition->columns.items[*part].name);
    }
    silt_buf_printf(sql, " LIMIT %" PRId64, copy->chunk_rows);
}

static silt_status read_chunk(table_copy *copy, bool *out_is_last, silt_error *err) {
    silt_capture *capture = copy->capture;
    SILT_LOCAL(silt_buf) sql = {0};
    write_select(copy, &sql);
    SILT_LOCAL(silt_mysql_select) select = {0};
    SILT_TRY(silt_mysql_select_start(capture->connection, silt_buf_slice(&sql), &select, err));
    SILT_TRY(silt_decoder_expect(copy->decoder, silt_buf_slice(&select.types), err));
    *out_is_last = true;
    for (int64_t count = 1;; count++) {
        silt_slice row = {0};
        SILT_TRY(silt_mysql_select_next(&select, &row, err));
        if (!row.size) return SILT_OK;
        SILT_TRY(silt_decoder_add_selected(copy->decoder, row, err));
        if (count == copy->chunk_rows) {
            continue_after_last_row(copy);
            *out_is_last = false;
        }
        if (!silt_decoder_is_full(copy->decoder)) continue;
        SILT_TRY(silt_capture_deliver(capture, copy->table, copy->decoder, err));
        if (silt_feed_wants_stop(capture->feed)) return silt_fail(err, SILT_ECANCELLED, "stopped");
    }
}

static silt_status read_chunks(table_copy *copy, silt_error *err) {
    SILT_TRY(silt_capture_new_decoder(copy->capture, copy->table, false, &copy->decoder, err));
    for (bool is_last = false; !is_last;) SILT_TRY(read_chunk(copy, &is_last, err));
    return silt_capture_deliver(copy->capture, copy->table, copy->decoder, err);
}

static silt_status read_table(silt_capture *capture, silt_tracked *table,
                              silt_ddl_description *description, silt_stream *stream,
                              silt_error *err) {
    SILT_TRY(silt_mysql_confirm_labels(capture->connection, table->database, table->table,
                                       description->table, err));
    table_copy copy = {
        capture, table, NULL, can_chunk(description) ? capture->config->chunk_rows : 0, {0}};
    silt_capture_define(capture, table, SILT_TAKE(description->table));
    SILT_TRY(silt_capture_new_decoder(capture, table, true, &table->decoder, err));

    silt_event *restart = silt_event_new(SILT_EVENT_RESTART, table->stream);
    restart->shape = *stream;
    *stream = (silt_stream){0};
    table->is_announced = true;
    SILT_TRY(silt_feed_put(capture->feed, restart, err));

    silt_status status = read_chunks(&copy, err);
    silt_decoder_free(copy.decoder);
    silt_buf_clear(&copy.after);
    SILT_TRY(status);
    SILT_TRY(silt_mysql_binlog_end(capture->connection, &table->publish_at, err));
    silt_capture_set_phase(capture, table, SILT_CATCHING_UP);
    return silt_feed_put(capture->feed, silt_event_new(SILT_EVENT_COPIED, table->stream), err);
}

static bool was_overtaken_by_ddl(const silt_mysql_connection *connection) {
    unsigned code = silt_mysql_error_code(connection);
    return code == ER_BAD_FIELD_ERROR || code == ER_NO_SUCH_TABLE || code == ER_BAD_DB_ERROR ||
           code == ER_TABLE_DEF_CHANGED || code == ER_KEY_DOES_NOT_EXISTS ||
           code == ER_NEED_REPREPARE;
}

static silt_status pass_over(silt_capture *capture, silt_tracked *table, silt_status status,
                             silt_error *err) {
    if (status == SILT_ENOTFOUND) {
        if (table->definition) {
            silt_log(SILT_LOG_WARN, "%s is gone from MySQL; its copy stays in the lake",
                     table->name);
        }
        silt_capture_define(capture, table, NULL);
        silt_capture_set_phase(capture, table, SILT_ABSENT);
        return SILT_OK;
    }
    if (status != SILT_EUNSUPPORTED || table->is_announced) {
        return silt_capture_repair(capture, table, status, err);
    }
    silt_log(SILT_LOG_WARN, "the new table %s is not synced: %s", table->name, err->message);
    silt_capture_set_phase(capture, table, SILT_SKIPPED);
    return SILT_OK;
}

silt_status silt_capture_copy(silt_capture *capture, silt_tracked *table, silt_error *err) {
    SILT_TRY(silt_mysql_connect(capture->connection, err));
    SILT_TRY(silt_mysql_committed_end(capture->connection, &table->from, err));
    SILT_LOCAL(silt_ddl_description) description = {0};
    SILT_LOCAL(silt_stream) stream = {0};
    silt_status status = silt_capture_describe(capture, table, &description, &stream, err);
    if (status != SILT_OK) return pass_over(capture, table, status, err);
    if (table->stale_because && table->is_announced) {
        silt_log(SILT_LOG_WARN, "reading %s again: %s", table->name, table->stale_because);
    }
    status = read_table(capture, table, &description, &stream, err);
    if (status == SILT_OK) return SILT_OK;

    bool was_overtaken = was_overtaken_by_ddl(capture->connection);
    silt_mysql_disconnect(capture->connection); /* it may be in the middle of a result */
    if (!was_overtaken) return silt_capture_repair(capture, table, status, err);
    silt_capture_invalidate(capture, table, "it was altered while it was being read");
    return SILT_OK;
}
