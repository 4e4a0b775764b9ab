#include "column/java_text.h"

#include "base/calendar.h"
#include "base/utf8.h"

/* LocalDateTime.toString: the seconds and the fraction only as far as they are not zero. */
static void print_local_date_time(silt_moment moment, silt_buf *out) {
    int64_t second = silt_floor_mod(moment.seconds, SILT_DAY_SECONDS);
    int32_t digits = !moment.nanos ? 0 : moment.nanos % 1000 ? 9 : moment.nanos % 1000000 ? 6 : 3;
    silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
    silt_buf_add_char(out, 'T');
    silt_print_time(second * SILT_SECOND_NANOS + moment.nanos, digits, out);
    if (!digits && second % 60 == 0) out->size -= strlen(":00");
}

static void print_nested(const silt_column *column, size_t row, silt_buf *out) {
    silt_kind kind = column->type->kind;
    size_t first = kind == SILT_ROW ? 0 : (size_t)column->offsets[row];
    size_t end = kind == SILT_ROW ? column->type->field_count : (size_t)column->offsets[row + 1];
    silt_buf_add_char(out, kind == SILT_ARRAY ? '[' : '{');
    for (size_t i = first; i < end; i++) {
        if (i > first) silt_buf_add_text(out, ", ");
        if (kind == SILT_ROW) {
            silt_value_print_java(column->children[i], row, SILT_JAVA_CAST, out);
        } else if (kind == SILT_ARRAY) {
            silt_value_print_java(column->children[0], i, SILT_JAVA_CAST, out);
        } else {
            silt_value_print_java(column->children[0]->children[0], i, SILT_JAVA_CAST, out);
            silt_buf_add_text(out, " -> ");
            silt_value_print_java(column->children[0]->children[1], i, SILT_JAVA_CAST, out);
        }
    }
    silt_buf_add_char(out, kind == SILT_ARRAY ? ']' : '}');
}

void silt_value_print_java(const silt_column *column, size_t row, silt_java_spelling spelling,
                           silt_buf *out) {
    const silt_type *type = column->type;
    bool internal = spelling == SILT_JAVA_INTERNAL;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "null");
    } else if (silt_type_is_nested(type)) {
        print_nested(column, row, out);
    } else if (type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(out, silt_column_int(column, row) ? "true" : "false");
    } else if (internal && (type->kind == SILT_DATE || type->kind == SILT_TIME)) {
        silt_print_decimal(silt_column_int(column, row), 0, out);
    } else if (internal && silt_type_is_timestamp(type)) {
        print_local_date_time(silt_column_moment(column, row), out);
    } else {
        silt_value_print(column, row, silt_zone_local(), out);
        if (type->kind != SILT_TIME || type->precision == 0) return;
        while (out->data[out->size - 1] == '0' && out->data[out->size - 2] != '.') out->size--;
    }
}

bool silt_java_is_blank(silt_slice text) {
    for (size_t at = 0; at < text.size;) {
        int32_t c = silt_utf8_next(text, &at);
        bool is_space = (c >= 0x09 && c <= 0x0d) || (c >= 0x1c && c <= 0x20) || c == 0x1680 ||
                        (c >= 0x2000 && c <= 0x200a && c != 0x2007) || c == 0x2028 || c == 0x2029 ||
                        c == 0x205f || c == 0x3000;
        if (!is_space) return false;
    }
    return true;
}
