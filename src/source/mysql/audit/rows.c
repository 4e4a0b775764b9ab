#include "source/mysql/audit/rows.h"

#include <mysqld_error.h>

#include "base/utf8.h"
#include "column/text.h"
#include "source/mysql/capture/chunks.h"
#include "source/mysql/wire.h"

#define CHUNK_BYTES (4 * (int64_t)SILT_MIB)

enum { COMMAND_QUERY = 3, NULL_MARK = 0xfb, MAX_CHUNK_ROWS = 50000 };

/* UCS-2 may hold surrogates, which each server converts in its own way and none to UTF-8. */
static bool is_ucs2(const silt_mysql_column *column) {
    return silt_mysql_is_string(column) && strcmp(column->charset, "ucs2") == 0;
}

/* Each # stands for the column. Arithmetic drops ZEROFILL's padding, and makes a FLOAT a DOUBLE,
 * which is printed with every digit; a product keeps the sign of -0. */
static const char *spelling_of(const silt_mysql_column *column) {
    switch (column->kind) {
    case SILT_MYSQL_FLOAT:
    case SILT_MYSQL_DOUBLE: return "# * 1e0";
    case SILT_MYSQL_DECIMAL: return "# + 0";
    case SILT_MYSQL_BIT:
    case SILT_MYSQL_YEAR: return "CAST(# AS UNSIGNED)";
    case SILT_MYSQL_GEOMETRY:
        return "IF(LENGTH(#) = 0, '', JSON_SET(ST_AsGeoJSON(#), '$.srid', ST_SRID(#)))";
    default:
        return column->charset && strcmp(column->charset, "binary") != 0 && !is_ucs2(column)
                   ? "CONVERT(# USING utf8mb4)"
                   : "#";
    }
}

static const silt_mysql_column *chosen(const silt_spelled_read *read, size_t index) {
    return &read->table->description.table->columns.items[read->columns[index]];
}

static void write_columns(const silt_spelled_read *read, silt_buf *sql) {
    silt_buf_add_text(sql, "SELECT 1");
    for (size_t i = 0; i < read->column_count; i++) {
        silt_buf_add_text(sql, ", ");
        for (const char *c = spelling_of(chosen(read, i)); *c; c++) {
            if (*c == '#') {
                silt_mysql_add_name(sql, chosen(read, i)->name);
            } else {
                silt_buf_add_char(sql, *c);
            }
        }
    }
}

/* The lake has U+FFFD for the UTF-16 surrogates that MySQL 5.7 lets into UTF-8. */
static void add_text(silt_column *out, silt_slice text) {
    for (const char *lead; (lead = memchr(text.data, 0xed, text.size));) {
        size_t before = (size_t)(lead - text.data);
        bool is_surrogate = text.size - before >= 3 && (uint8_t)lead[1] >= 0xa0;
        size_t taken = before + (is_surrogate ? 3 : 1);
        silt_buf_add(&out->bytes, text.data, is_surrogate ? before : taken);
        if (is_surrogate) silt_buf_add_text(&out->bytes, "\xef\xbf\xbd");
        text = (silt_slice){text.data + taken, text.size - taken};
    }
    silt_column_add_bytes(out, text);
}

/* In the lake a pair of surrogates is its character, and one alone is ?. */
static void add_ucs2(silt_column *out, silt_slice text) {
    for (size_t at = 0; at + 2 <= text.size; at += 2) {
        uint32_t unit = (uint32_t)silt_big_endian(text.data + at, 2);
        uint32_t next = at + 4 <= text.size ? (uint32_t)silt_big_endian(text.data + at + 2, 2) : 0;
        if (unit >= 0xd800 && unit < 0xdc00 && next >= 0xdc00 && next < 0xe000) {
            unit = 0x10000 + (unit - 0xd800) * 0x400 + (next - 0xdc00);
            at += 2;
        }
        silt_utf8_add(&out->bytes, unit >= 0xd800 && unit < 0xe000 ? '?' : unit);
    }
    silt_column_end_value(out);
}

static void add_vector(silt_column *out, silt_slice floats) {
    for (size_t at = 0; at + sizeof(float) <= floats.size; at += sizeof(float)) {
        float element = 0;
        memcpy(&element, floats.data + at, sizeof element);
        SILT_APPEND(float, out->children[0], element);
    }
    silt_column_end_value(out);
}

static silt_status add_value(const silt_mysql_column *column, silt_column *out, silt_slice text,
                             silt_error *err) {
    const silt_type *type = out->type;
    if (is_ucs2(column)) {
        add_ucs2(out, text);
    } else if (silt_type_is_text(type)) {
        add_text(out, text);
    } else if (type->kind == SILT_ARRAY) {
        add_vector(out, text);
    } else if (silt_value_parse(out, text, NULL, err) != SILT_OK) {
        if (type->kind != SILT_DATE && !silt_type_is_timestamp(type))
            return err->status = SILT_ECONFLICT;
        silt_column_add_null(out); /* it is not on the calendar */
    }
    return SILT_OK;
}

static silt_status add_row(const silt_spelled_read *read, silt_slice packet, silt_batch *batch,
                           silt_error *err) {
    silt_wire row = silt_wire_of(packet);
    silt_wire_string(&row);
    for (size_t column = 0, next = 0; column < batch->schema->field_count; column++) {
        bool is_chosen = next < read->column_count && read->columns[next] == column;
        bool is_null = is_chosen && row.at < row.end && (uint8_t)*row.at == NULL_MARK;
        next += is_chosen;
        row.at += is_null;
        if (is_null || !is_chosen) {
            silt_column_add_null(batch->columns[column]);
            continue;
        }
        SILT_TRY_CTX(
            add_value(chosen(read, next - 1), batch->columns[column], silt_wire_string(&row), err),
            err, "the column '%s'", batch->schema->fields[column].name);
    }
    silt_batch_end_row(batch, SILT_INSERT);
    return row.failed ? silt_fail(err, SILT_ECORRUPT, "MySQL sent a truncated row") : SILT_OK;
}

static silt_status read_chunk(const silt_spelled_read *read, silt_slice sql, silt_error *err) {
    silt_slice packet = {0};
    SILT_TRY(silt_mysql_send(read->connection, COMMAND_QUERY, sql, err));
    do { /* the columns' count and definitions */
        SILT_TRY(silt_mysql_receive(read->connection, &packet, err));
    } while (!silt_mysql_is_eof(packet));
    for (;;) {
        SILT_AUTO(silt_batch) batch = silt_batch_new(read->table->shape.row, 0);
        bool has_ended = false;
        for (size_t bytes = 0;
             !has_ended && batch->rows < SILT_BATCH_ROWS && bytes < SILT_BATCH_BYTES;
             bytes += packet.size) {
            SILT_TRY(silt_mysql_receive(read->connection, &packet, err));
            has_ended = silt_mysql_is_eof(packet);
            if (!has_ended) SILT_TRY(add_row(read, packet, batch, err));
        }
        if (batch->rows) SILT_TRY(read->take(read->context, batch, err));
        if (has_ended) return SILT_OK;
    }
}

static silt_status read_chunks(const silt_spelled_read *read, silt_error *err) {
    const silt_stream *shape = &read->table->shape;
    const silt_ddl_description *description = &read->table->description;
    int64_t row_bytes = SILT_MAX(shape->byte_estimate / SILT_MAX(shape->row_estimate, 1), 1);
    silt_chunks chunks = {.database = shape->database,
                          .table = shape->table,
                          .definition = description->table,
                          .key_has_prefix = description->key_has_prefix,
                          .descending_key = description->descending_key,
                          .rows = SILT_MAX(SILT_MIN(MAX_CHUNK_ROWS, CHUNK_BYTES / row_bytes), 1),
                          .row_estimate = shape->row_estimate};
    SILT_LOCAL(silt_strings) after = {0};
    do {
        SILT_LOCAL(silt_strings) last = {0};
        SILT_LOCAL(silt_buf) sql = {0};
        if (shape->key.count)
            SILT_TRY(silt_chunks_next(&chunks, read->connection, &after, &last, err));
        write_columns(read, &sql);
        silt_chunks_write_range(&chunks, &after, &last, &sql);
        SILT_TRY(read_chunk(read, silt_buf_slice(&sql), err));
        SILT_SWAP(after, last);
    } while (after.count);
    return SILT_OK;
}

silt_status silt_read_spelled(const silt_spelled_read *read, silt_error *err) {
    silt_status status = read_chunks(read, err);
    if (status == SILT_OK) return SILT_OK;
    unsigned code = silt_mysql_error_code(read->connection);
    silt_mysql_disconnect(read->connection); /* it may be in the middle of a result */
    if (code == ER_BAD_FIELD_ERROR || code == ER_NO_SUCH_TABLE || code == ER_BAD_DB_ERROR ||
        code == ER_TABLE_DEF_CHANGED || code == ER_KEY_DOES_NOT_EXISTS) {
        return silt_fail(err, SILT_ECONFLICT, "it was altered while it was being read");
    }
    return status;
}
