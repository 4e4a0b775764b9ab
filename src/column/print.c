#include <math.h>
#include <stdio.h>

#include "base/calendar.h"
#include "base/utf8.h"
#include "column/text.h"

static void print_digits(silt_u128 value, size_t least_digits, silt_buf *out) {
    char digits[48];
    size_t start = sizeof digits;
    for (; value > UINT64_MAX; value /= 10) digits[--start] = (char)('0' + (int)(value % 10));
    for (uint64_t rest = (uint64_t)value; rest || sizeof digits - start < least_digits;
         rest /= 10) {
        digits[--start] = (char)('0' + rest % 10);
    }
    silt_buf_add(out, digits + start, sizeof digits - start);
}

void silt_print_decimal(silt_i128 unscaled, int32_t scale, silt_buf *out) {
    if (unscaled < 0) silt_buf_add_char(out, '-');
    print_digits(unscaled < 0 ? -(silt_u128)unscaled : (silt_u128)unscaled, (size_t)scale + 1, out);
    if (scale == 0) return;
    char *fraction = silt_buf_extend(out, 1) - scale;
    memmove(fraction + 1, fraction, (size_t)scale);
    *fraction = '.';
}

/* Lays out digits d.ddd × 10^exponent as Java does. */
static void print_scientific(const char *digits, int count, int exponent, silt_buf *out) {
    while (count > 1 && digits[count - 1] == '0') count--;
    bool plain = exponent >= -3 && exponent < 7;
    int point = plain ? exponent + 1 : 1;
    for (int i = SILT_MIN(point - 1, 0); i < SILT_MAX(count, point + 1); i++) {
        if (i == point) silt_buf_add_char(out, '.');
        silt_buf_add(out, i >= 0 && i < count ? &digits[i] : "0", 1);
    }
    if (!plain) silt_buf_printf(out, "E%d", exponent);
}

static void print_real(double value, bool is_float, silt_buf *out) {
    if (signbit(value) && !isnan(value)) silt_buf_add_char(out, '-');
    value = fabs(value);
    if (!isfinite(value)) {
        silt_buf_add_text(out, isnan(value) ? "NaN" : "Infinity");
        return;
    }
    /* Up to 6 or 15 digits always survive the round trip, so a shorter spelling shows as zeros.
     * That fails for subnormal numbers, where Java takes at least two digits. */
    bool subnormal = is_float ? !isnormal((float)value) : !isnormal(value);
    int count = subnormal ? 2 : is_float ? 6 : 15;
    char text[40];
    for (;; count++) {
        snprintf(text, sizeof text, "%.*e", count - 1, value);
        if (is_float ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value) break;
    }
    text[1] = text[0];
    print_scientific(text + 1, count, (int)strtol(text + count + 2, NULL, 10), out);
}

void silt_print_double(double value, silt_buf *out) {
    print_real(value, false, out);
}

void silt_print_float(float value, silt_buf *out) {
    print_real(value, true, out);
}

void silt_print_date(int64_t days, silt_buf *out) {
    silt_date date = silt_date_of_days(days);
    if (date.year < 0) silt_buf_add_char(out, '-');
    print_digits((silt_u128)llabs(date.year), 4, out);
    silt_buf_add_char(out, '-');
    print_digits((silt_u128)date.month, 2, out);
    silt_buf_add_char(out, '-');
    print_digits((silt_u128)date.day, 2, out);
}

void silt_print_time(int64_t nanos_of_day, int32_t precision, silt_buf *out) {
    uint64_t nanos = (uint64_t)silt_floor_mod(nanos_of_day, SILT_DAY_SECONDS * SILT_SECOND_NANOS);
    uint64_t seconds = nanos / SILT_SECOND_NANOS;
    print_digits(seconds / 3600, 2, out);
    silt_buf_add_char(out, ':');
    print_digits(seconds / 60 % 60, 2, out);
    silt_buf_add_char(out, ':');
    print_digits(seconds % 60, 2, out);
    if (precision == 0) return;
    silt_buf_add_char(out, '.');
    print_digits(nanos % SILT_SECOND_NANOS, 9, out);
    out->size -= (size_t)(9 - precision);
}

silt_moment silt_column_moment(const silt_column *column, size_t row) {
    if (column->type->storage == SILT_I64) {
        int64_t micros = SILT_VALUES(int64_t, column)[row];
        return (silt_moment){silt_floor_div(micros, SILT_SECOND_MICROS),
                             (int32_t)silt_floor_mod(micros, SILT_SECOND_MICROS) * 1000};
    }
    silt_i128 nanos = SILT_VALUES(silt_i128, column)[row];
    int64_t rest = (int64_t)(nanos % SILT_SECOND_NANOS);
    return (silt_moment){(int64_t)(nanos / SILT_SECOND_NANOS) - (rest < 0),
                         (int32_t)silt_floor_mod(rest, SILT_SECOND_NANOS)};
}

void silt_column_add_moment(silt_column *column, silt_moment moment) {
    int32_t nanos = moment.nanos - moment.nanos % (int32_t)silt_pow10(9 - column->type->precision);
    if (column->type->storage == SILT_I64) {
        silt_column_add_int(column, (silt_i128)moment.seconds * SILT_SECOND_MICROS + nanos / 1000);
    } else {
        silt_column_add_int(column, (silt_i128)moment.seconds * SILT_SECOND_NANOS + nanos);
    }
}

static void print_timestamp(const silt_column *column, size_t row, const silt_zone *zone,
                            silt_buf *out) {
    silt_moment moment = silt_column_moment(column, row);
    if (column->type->kind == SILT_TIMESTAMP_LTZ) {
        moment.seconds += silt_zone_offset(zone, moment.seconds);
    }
    silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
    silt_buf_add_char(out, ' ');
    int64_t second_of_day = silt_floor_mod(moment.seconds, SILT_DAY_SECONDS);
    silt_print_time(second_of_day * SILT_SECOND_NANOS + moment.nanos, column->type->precision, out);
}

static void print_list(const silt_column *column, size_t row, const silt_zone *zone,
                       silt_buf *out) {
    bool is_array = column->type->kind == SILT_ARRAY;
    const silt_column *items = column->children[0];
    silt_buf_add_char(out, is_array ? '[' : '{');
    for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
        if (i > column->offsets[row]) silt_buf_add_text(out, ", ");
        silt_value_print(is_array ? items : items->children[0], (size_t)i, zone, out);
        if (is_array) continue;
        silt_buf_add_char(out, '=');
        silt_value_print(items->children[1], (size_t)i, zone, out);
    }
    silt_buf_add_char(out, is_array ? ']' : '}');
}

void silt_value_print(const silt_column *column, size_t row, const silt_zone *zone, silt_buf *out) {
    const silt_type *type = column->type;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "NULL");
        return;
    }
    switch (type->kind) {
    case SILT_BOOLEAN:
        silt_buf_add_text(out, silt_column_int(column, row) ? "TRUE" : "FALSE");
        break;
    case SILT_TINYINT:
    case SILT_SMALLINT:
    case SILT_INT:
    case SILT_BIGINT:
    case SILT_DECIMAL: silt_print_decimal(silt_column_int(column, row), type->scale, out); break;
    case SILT_FLOAT: silt_print_float(SILT_VALUES(float, column)[row], out); break;
    case SILT_DOUBLE: silt_print_double(SILT_VALUES(double, column)[row], out); break;
    case SILT_CHAR:
    case SILT_VARCHAR:
    case SILT_BINARY:
    case SILT_VARBINARY: silt_buf_add_slice(out, silt_column_bytes(column, row)); break;
    case SILT_DATE: silt_print_date(SILT_VALUES(int32_t, column)[row], out); break;
    case SILT_TIME:
        silt_print_time(SILT_VALUES(int32_t, column)[row] * 1000000LL, type->precision, out);
        break;
    case SILT_TIMESTAMP:
    case SILT_TIMESTAMP_LTZ: print_timestamp(column, row, zone, out); break;
    case SILT_ARRAY:
    case SILT_MAP:
    case SILT_MULTISET: print_list(column, row, zone, out); break;
    case SILT_ROW:
        silt_buf_add_char(out, '(');
        for (size_t i = 0; i < type->field_count; i++) {
            if (i) silt_buf_add_text(out, ", ");
            silt_value_print(column->children[i], row, zone, out);
        }
        silt_buf_add_char(out, ')');
        break;
    }
}

void silt_print_json_string(silt_slice text, silt_buf *out) {
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    silt_buf_add_char(out, '"');
    size_t plain_from = 0;
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        int32_t point = (uint8_t)text.data[at] < 0x80 ? text.data[at++] : silt_utf8_next(text, &at);
        if (point >= 0x20 && point != '"' && point != '\\') continue;
        silt_buf_add(out, text.data + plain_from, start - plain_from);
        plain_from = at;
        const char *known = point > 0 ? strchr(escaped, point) : NULL;
        if (known) {
            silt_buf_printf(out, "\\%c", letters[known - escaped]);
        } else {
            silt_buf_printf(out, "\\u%04x", point < 0 ? 0xfffd : point);
        }
    }
    silt_buf_add(out, text.data + plain_from, text.size - plain_from);
    silt_buf_add_char(out, '"');
}

static void print_json_row(const silt_column *column, size_t row, bool with_names,
                           const silt_zone *zone, silt_buf *out) {
    silt_buf_add_char(out, with_names ? '{' : '[');
    for (size_t i = 0; i < column->type->field_count; i++) {
        if (i) silt_buf_add_char(out, ',');
        if (with_names) {
            silt_print_json_string(silt_slice_of(column->type->fields[i].name), out);
            silt_buf_add_char(out, ':');
        }
        silt_value_print_json(column->children[i], row, zone, out);
    }
    silt_buf_add_char(out, with_names ? '}' : ']');
}

static void print_json_list(const silt_column *column, size_t row, const silt_zone *zone,
                            silt_buf *out) {
    silt_buf_add_char(out, '[');
    for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
        if (i > column->offsets[row]) silt_buf_add_char(out, ',');
        if (column->type->kind == SILT_ARRAY) {
            silt_value_print_json(column->children[0], (size_t)i, zone, out);
        } else {
            print_json_row(column->children[0], (size_t)i, false, zone, out);
        }
    }
    silt_buf_add_char(out, ']');
}

void silt_value_print_json(const silt_column *column, size_t row, const silt_zone *zone,
                           silt_buf *out) {
    const silt_type *type = column->type;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "null");
    } else if (type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(out, silt_column_int(column, row) ? "true" : "false");
    } else if (silt_type_is_integer(type) ||
               (silt_type_is_float(type) && isfinite(silt_column_float(column, row)))) {
        silt_value_print(column, row, zone, out);
    } else if (silt_type_is_text(type)) {
        silt_print_json_string(silt_column_bytes(column, row), out);
    } else if (type->storage == SILT_LIST) {
        print_json_list(column, row, zone, out);
    } else if (type->storage == SILT_STRUCT) {
        print_json_row(column, row, true, zone, out);
    } else {
        silt_buf_add_char(out, '"');
        if (silt_type_is_binary(type)) {
            silt_buf_add_hex(out, silt_column_bytes(column, row));
        } else {
            silt_value_print(column, row, zone, out);
        }
        silt_buf_add_char(out, '"');
    }
}
