#include "source/mysql/capture/chunks.h"

#include <inttypes.h>

#include "column/text.h"
#include "source/mysql/wire.h"

enum { MAX_KEYS_PER_ROW = 4 };

static const silt_mysql_column *key_part(const silt_chunks *chunks, size_t part) {
    return &chunks->definition->columns.items[chunks->definition->key.items[part]];
}

static bool descends(const silt_chunks *chunks, size_t part) {
    return chunks->descending_key >> part % 64 & 1;
}

static void add_name_within(silt_buf *sql, const char *before, const char *name,
                            const char *after) {
    silt_buf_add_text(sql, before);
    silt_mysql_add_name(sql, name);
    silt_buf_add_text(sql, after);
}

/* MySQL compares some types differently than it sorts them. Their numbers it does not, but it then
 * cannot use that part of the index. */
static void add_comparable(const silt_mysql_column *column, bool is_shown, silt_buf *sql) {
    bool is_float = column->kind == SILT_MYSQL_FLOAT || column->kind == SILT_MYSQL_DOUBLE;
    if (column->kind == SILT_MYSQL_BIT || column->kind == SILT_MYSQL_YEAR ||
        silt_mysql_has_labels(column)) {
        add_name_within(sql, "CAST(", column->name, " AS UNSIGNED)");
    } else {
        add_name_within(sql, "", column->name,
                        is_float && (is_shown || column->size) ? " + 0e0" : "");
    }
}

static void decode(const char *hex, silt_buf *out) {
    for (; hex[0] && hex[1]; hex += 2) {
        silt_buf_add_char(out, (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    }
}

static void add_value(silt_bound *bound, silt_slice text) {
    silt_buf hex = {0};
    silt_buf_add_hex(&hex, text);
    SILT_PUSH(bound, silt_buf_take(&hex));
}

static silt_i128 integer_of(const char *text) {
    return *text == '-' ? (silt_i128)strtoll(text, NULL, 10) : (silt_i128)strtoull(text, NULL, 10);
}

/* Of a bound whose first part is an integer. */
static silt_i128 number_of(const silt_bound *bound) {
    SILT_LOCAL(silt_buf) text = {0};
    decode(bound->items[0], &text);
    return integer_of(silt_buf_text(&text));
}

static void add_number(silt_bound *bound, silt_i128 number) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_print_decimal(number, 0, &text);
    add_value(bound, silt_buf_slice(&text));
}

void silt_chunks_add_part(const silt_chunks *chunks, silt_slice value, silt_bound *bound) {
    const silt_mysql_column *column = key_part(chunks, bound->count);
    if (column->kind != SILT_MYSQL_INTEGER) {
        add_value(bound, value);
        return;
    }
    silt_i128 number = silt_little_endian(value.data, value.size);
    bool is_negative = !column->is_unsigned && (uint8_t)value.data[value.size - 1] >> 7;
    add_number(bound, number - ((silt_i128)is_negative << 8 * value.size));
}

static bool is_temporal(const silt_mysql_column *column) {
    return column->kind >= SILT_MYSQL_DATE && column->kind <= SILT_MYSQL_TIMESTAMP;
}

bool silt_chunks_accept(const silt_chunks *chunks, const silt_bound *bound) {
    if (bound->count && bound->count != chunks->definition->key.count) return false;
    for (size_t i = 0; i < bound->count; i++) {
        const silt_mysql_column *column = key_part(chunks, i);
        SILT_LOCAL(silt_buf) text = {0};
        decode(bound->items[i], &text);
        const char *allowed = is_temporal(column) ? "0123456789-:. " : "0123456789-+.e";
        if (!silt_mysql_is_string(column) && !silt_mysql_is_identifier(column) &&
            strspn(silt_buf_text(&text), allowed) != text.size)
            return false;
    }
    return true;
}

static void add_literal(const silt_mysql_column *column, const char *hex, silt_buf *sql) {
    SILT_LOCAL(silt_buf) text = {0};
    decode(hex, &text);
    if (silt_mysql_is_string(column)) {
        silt_mysql_add_string(sql, column->charset, silt_buf_slice(&text));
    } else if (silt_mysql_is_identifier(column)) {
        silt_mysql_add_string(sql, "ascii", silt_buf_slice(&text));
    } else if (is_temporal(column)) {
        silt_buf_printf(sql, "%s'%s'", column->kind == SILT_MYSQL_TIME ? "TIME " : "",
                        silt_buf_text(&text));
    } else {
        silt_buf_add_text(sql, silt_buf_text(&text));
        bool is_float = column->kind == SILT_MYSQL_FLOAT || column->kind == SILT_MYSQL_DOUBLE;
        if (is_float && !strchr(text.data, 'e')) silt_buf_add_text(sql, "e0");
    }
}

/* a > 1 OR a = 1 AND b > 2: unlike (a, b) > (1, 2), this is read as a range of the index. */
static void add_condition(const silt_chunks *chunks, const silt_bound *bound, bool is_past,
                          silt_buf *sql) {
    for (size_t last = 0; last < bound->count; last++) {
        for (size_t i = 0; i <= last; i++) {
            silt_buf_add_text(sql, i ? " AND " : last ? " OR " : " AND (");
            add_comparable(key_part(chunks, i), false, sql);
            if (i == last) silt_buf_add_text(sql, is_past != descends(chunks, i) ? " >" : " <");
            silt_buf_add_text(sql, i < last                               ? " = "
                                   : !is_past && last + 1 == bound->count ? "= "
                                                                          : " ");
            add_literal(key_part(chunks, i), bound->items[i], sql);
        }
    }
    if (bound->count) silt_buf_add_char(sql, ')');
}

/* The server tests each row once more against the condition, and this one is its cheapest. It is
 * kept to numbers that mean the same with a sign and without. */
static bool add_between(const silt_chunks *chunks, const silt_bound *after, const silt_bound *last,
                        silt_buf *sql) {
    if (!chunks->is_dense || !after->count || !last->count) return false;
    silt_i128 low = number_of(after) + 1, high = number_of(last);
    if (low < 0 || high < low || high > INT64_MAX) return false;
    add_name_within(sql, " AND ", key_part(chunks, 0)->name, " BETWEEN ");
    silt_buf_printf(sql, "%" PRId64 " AND %" PRId64, (int64_t)low, (int64_t)high);
    return true;
}

void silt_chunks_write_range(const silt_chunks *chunks, const silt_bound *after,
                             const silt_bound *last, silt_buf *sql) {
    const silt_mysql_table *definition = chunks->definition;
    silt_buf_add_text(sql, " FROM ");
    silt_mysql_add_table(sql, chunks->database, chunks->table);
    if (!definition->key.count) return;
    add_name_within(sql, " FORCE INDEX (", definition->key_name, ") WHERE TRUE");
    if (!add_between(chunks, after, last, sql)) {
        add_condition(chunks, after, true, sql);
        add_condition(chunks, last, false, sql);
    }
    /* An index of prefixes cannot sort, and is read in nearly that order anyway. */
    for (size_t i = 0; !chunks->key_has_prefix && i < definition->key.count; i++) {
        add_name_within(sql, i ? ", " : " ORDER BY ", key_part(chunks, i)->name,
                        descends(chunks, i) ? " DESC" : "");
    }
}

void silt_chunks_write_select(const silt_chunks *chunks, const silt_bound *after,
                              const silt_bound *last, silt_buf *sql) {
    SILT_EACH(column, &chunks->definition->columns) {
        bool has_labels = silt_mysql_has_labels(column);
        silt_buf_add_text(sql, column == chunks->definition->columns.items ? "SELECT " : ", ");
        add_name_within(sql, has_labels ? "CAST(" : "", column->name,
                        has_labels ? " AS UNSIGNED)" : "");
    }
    silt_chunks_write_range(chunks, after, last, sql);
}

static silt_status measure_density(silt_chunks *chunks, silt_mysql_connection *connection,
                                   silt_error *err) {
    const silt_mysql_column *column = key_part(chunks, 0);
    if (chunks->definition->key.count > 1 || column->kind != SILT_MYSQL_INTEGER ||
        descends(chunks, 0) || chunks->row_estimate < chunks->rows) {
        return SILT_OK;
    }
    SILT_LOCAL(silt_buf) sql = {0};
    SILT_LOCAL(silt_mysql_result) ends = {0};
    add_name_within(&sql, "SELECT MIN(", column->name, "), ");
    add_name_within(&sql, "MAX(", column->name, ") FROM ");
    silt_mysql_add_table(&sql, chunks->database, chunks->table);
    SILT_TRY(silt_mysql_query(connection, silt_buf_text(&sql), &ends, err));
    chunks->least = integer_of(silt_mysql_text(&ends, 0, 0));
    chunks->greatest = integer_of(silt_mysql_text(&ends, 0, 1));
    chunks->is_dense =
        (chunks->greatest - chunks->least) / MAX_KEYS_PER_ROW <= chunks->row_estimate;
    return SILT_OK;
}

silt_status silt_chunks_survey(silt_chunks *chunks, silt_mysql_connection *connection,
                               silt_error *err) {
    if (chunks->is_surveyed) return SILT_OK;
    chunks->is_surveyed = true;
    SILT_TRY(measure_density(chunks, connection, err));
    chunks->is_paged = chunks->prefers_pages && !chunks->is_dense && !chunks->key_has_prefix;
    for (size_t i = 0; i < chunks->definition->key.count; i++) {
        const silt_mysql_column *column = key_part(chunks, i);
        chunks->is_paged &= column->kind == SILT_MYSQL_INTEGER || silt_mysql_is_string(column);
    }
    return SILT_OK;
}

static bool calculate_next(const silt_chunks *chunks, const silt_bound *after, silt_bound *out) {
    silt_i128 start = after->count ? number_of(after) : chunks->least - 1;
    silt_i128 next = SILT_MAX(start, chunks->least - 1) + chunks->rows;
    if (next > chunks->greatest) return false;
    add_number(out, next);
    return true;
}

bool silt_chunks_move_on(const silt_bound *after, const silt_bound *last) {
    for (size_t i = 0; i < after->count && i < last->count; i++) {
        if (strcmp(last->items[i], after->items[i]) != 0) return true;
    }
    return !after->count || !last->count;
}

silt_status silt_chunks_next(silt_chunks *chunks, silt_mysql_connection *connection,
                             const silt_bound *after, silt_bound *out, silt_error *err) {
    size_t parts = chunks->definition->key.count;
    SILT_TRY(silt_chunks_survey(chunks, connection, err));
    if (chunks->is_dense && calculate_next(chunks, after, out)) return SILT_OK;
    SILT_LOCAL(silt_buf) sql = {0};
    for (size_t i = 0; i < parts; i++) {
        silt_buf_add_text(&sql, i ? ", " : "SELECT ");
        add_comparable(key_part(chunks, i), true, &sql);
    }
    silt_chunks_write_range(chunks, after, &(silt_bound){0}, &sql);
    silt_buf_printf(&sql, " LIMIT 1 OFFSET %" PRId64, chunks->rows - 1);
    SILT_LOCAL(silt_mysql_result) found = {0};
    SILT_TRY(silt_mysql_query(connection, silt_buf_text(&sql), &found, err));
    for (size_t i = 0; found.rows && i < parts; i++) add_value(out, silt_mysql_cell(&found, 0, i));
    if (!silt_chunks_move_on(after, out) || !silt_chunks_accept(chunks, out))
        silt_strings_clear(out);
    return SILT_OK;
}
