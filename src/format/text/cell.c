#include "format/text/cell.h"

#include <math.h>
#include <openssl/evp.h>

#include "base/calendar.h"
#include "base/utf8.h"
#include "column/cast.h"

typedef struct {
    const char *at, *end;
} cursor;

static bool take(cursor *c, char expected) {
    if (c->at == c->end || *c->at != expected) return false;
    c->at++;
    return true;
}

/* Adds digits to `value`, which wraps around after 19 of them, and counts them. */
static inline size_t take_digits(cursor *c, uint64_t *value) {
    const char *start = c->at, *p = start;
    uint64_t sum = *value;
    for (; p < c->end && (uint8_t)(*p - '0') < 10; p++) sum = sum * 10 + (uint8_t)(*p - '0');
    *value = sum;
    c->at = p;
    return (size_t)(p - start);
}

static bool take_minus(cursor *c) {
    return !take(c, '+') && take(c, '-');
}

/* [sign] digits [. digits] [e [sign] digits] */
typedef struct {
    uint64_t digits;
    size_t whole_count, fraction_count;
    bool is_negative, has_exponent;
} numeral;

SILT_INLINED bool read_numeral(silt_slice text, numeral *n) {
    cursor c = {text.data, text.data + text.size};
    *n = (numeral){.is_negative = take_minus(&c)};
    n->whole_count = take_digits(&c, &n->digits);
    if (take(&c, '.')) n->fraction_count = take_digits(&c, &n->digits);
    if (take(&c, 'e') || take(&c, 'E')) {
        uint64_t exponent = 0;
        n->has_exponent = true;
        take_minus(&c);
        if (!take_digits(&c, &exponent)) return false;
    }
    return c.at == c.end && n->whole_count + n->fraction_count > 0;
}

static bool is_short(const numeral *n, size_t most_digits) {
    return !n->has_exponent && n->whole_count + n->fraction_count <= most_digits;
}

/* 12.0 is 12. But 12.000 may be twelve thousand, and 1.2E+15 a number that a spreadsheet cut. */
static bool parse_integer(silt_column *column, silt_slice text) {
    numeral n;
    if (!read_numeral(text, &n) || n.has_exponent || n.fraction_count == 3) return false;
    silt_i128 value = n.digits;
    if (n.fraction_count || !is_short(&n, 19)) {
        size_t at = text.data[0] == '-' || text.data[0] == '+', point = at + n.whole_count;
        for (value = 0; at < point && value <= INT64_MAX; at++) {
            value = value * 10 + (text.data[at] - '0');
        }
        for (at += at == point; at < text.size; at++) {
            if (at < point || text.data[at] != '0') return false;
        }
    }
    if (n.is_negative) value = -value;
    if (column->type->storage == SILT_I64 && value == (int64_t)value) {
        SILT_APPEND(int64_t, column, (int64_t)value);
    } else if (column->type->storage == SILT_I32 && value == (int32_t)value) {
        SILT_APPEND(int32_t, column, (int32_t)value);
    } else {
        if (!silt_type_holds(column->type, value)) return false;
        silt_column_add_int(column, value);
    }
    return true;
}

static bool parse_decimal(silt_column *column, silt_slice text) {
    const silt_type *type = column->type;
    numeral n;
    if (!read_numeral(text, &n)) return false;
    if (is_short(&n, 19) && n.fraction_count <= (size_t)type->scale &&
        n.whole_count <= (size_t)(type->precision - type->scale)) {
        silt_i128 value = n.digits * silt_pow10(type->scale - (int32_t)n.fraction_count);
        silt_column_add_int(column, n.is_negative ? -value : value);
        return true;
    }
    silt_error ignored;
    return silt_value_parse(column, text, NULL, &ignored) == SILT_OK;
}

static bool parse_special_real(silt_column *column, silt_slice text) {
    cursor c = {text.data, text.data + text.size};
    double infinity = take_minus(&c) ? -INFINITY : INFINITY;
    silt_slice word = {c.at, (size_t)(c.end - c.at)};
    bool is_nan = silt_slice_is_word(word, "NaN");
    if (!is_nan && !silt_slice_is_word(word, "Infinity") && !silt_slice_is_word(word, "inf")) {
        return false;
    }
    silt_column_add_float(column, is_nan ? NAN : infinity);
    return true;
}

static bool parse_real(silt_column *column, silt_slice text) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    numeral n;
    if (!read_numeral(text, &n)) return parse_special_real(column, text);
    /* Where both operands are exact, the one division rounds correctly. */
    if (column->type->kind == SILT_DOUBLE && is_short(&n, 15)) {
        double value = (double)n.digits / tens[n.fraction_count];
        SILT_APPEND(double, column, n.is_negative ? -value : value);
    } else if (column->type->kind == SILT_FLOAT && is_short(&n, 7)) {
        float value = (float)n.digits / (float)tens[n.fraction_count];
        SILT_APPEND(float, column, n.is_negative ? -value : value);
    } else {
        silt_error ignored;
        return silt_value_parse(column, text, NULL, &ignored) == SILT_OK;
    }
    return true;
}

static bool parse_boolean(silt_column *column, silt_slice text) {
    static const char *const words[] = {"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y"};
    for (size_t i = 0; i < SILT_COUNT(words); i++) {
        if ((text.data[0] | 0x20) != words[i][0] || !silt_slice_is_word(text, words[i])) continue;
        SILT_APPEND(int8_t, column, (int8_t)(i % 2));
        return true;
    }
    return false;
}

static inline bool take_part(cursor *c, size_t least_digits, size_t most_digits, int *out) {
    uint64_t value = 0;
    size_t count = take_digits(c, &value);
    *out = (int)value;
    return count >= least_digits && count <= most_digits;
}

/* The year comes first, so nothing is open to doubt. */
static bool take_date(cursor *c, int64_t *days) {
    int year = 0, month = 0, day = 0;
    if (!take_part(c, 4, 4, &year) || c->at == c->end) return false;
    char separator = *c->at++;
    if ((separator != '-' && separator != '/' && separator != '.') || !take_part(c, 1, 2, &month) ||
        !take(c, separator) || !take_part(c, 1, 2, &day)) {
        return false;
    }
    silt_date date = {year, month, day};
    *days = silt_date_to_days(date);
    return silt_date_is_valid(date);
}

static bool take_time(cursor *c, silt_moment *time) {
    int hour = 0, minute = 0, second = 0, fraction = 0;
    if (!take_part(c, 1, 2, &hour) || !take(c, ':') || !take_part(c, 2, 2, &minute)) return false;
    if (take(c, ':')) {
        if (!take_part(c, 2, 2, &second)) return false;
        if (take(c, '.')) {
            const char *start = c->at;
            if (!take_part(c, 1, 9, &fraction)) return false;
            for (ptrdiff_t count = c->at - start; count < 9; count++) fraction *= 10;
        }
    }
    *time = (silt_moment){hour * 3600 + minute * 60 + second, fraction};
    return hour < 24 && minute < 60 && second < 60;
}

/* Z, UTC, +08, +08:00 or +0800 */
static bool take_offset(cursor *c, int *seconds) {
    take(c, ' ');
    silt_slice rest = {c->at, (size_t)(c->end - c->at)};
    *seconds = 0;
    if (silt_slice_is_word(rest, "Z") || silt_slice_is_word(rest, "UTC")) return true;
    int sign = take(c, '+') ? 1 : take(c, '-') ? -1 : 0, hours = 0, minutes = 0;
    if (!sign || !take_part(c, 2, 4, &hours)) return false;
    if (c->at - rest.data == 5) {
        minutes = hours % 100;
        hours /= 100;
    } else if (c->at - rest.data != 3 || (take(c, ':') && !take_part(c, 2, 2, &minutes))) {
        return false;
    }
    *seconds = sign * (hours * 3600 + minutes * 60);
    return hours <= 18 && minutes < 60 && c->at == c->end;
}

static bool parse_temporal(silt_column *column, silt_slice text, const silt_zone *zone) {
    const silt_type *type = column->type;
    cursor c = {text.data, text.data + text.size};
    silt_moment time = {0};
    if (type->kind == SILT_TIME) {
        if (!take_time(&c, &time) || c.at != c.end) return false;
        int32_t nanos = time.nanos - time.nanos % (int32_t)silt_pow10(9 - type->precision);
        SILT_APPEND(int32_t, column, (int32_t)time.seconds * 1000 + nanos / 1000000);
        return true;
    }
    int64_t days = 0;
    if (!take_date(&c, &days)) return false;
    bool has_time = take(&c, ' ') || take(&c, 'T');
    if (has_time && !take_time(&c, &time)) return false;
    if (type->kind == SILT_DATE) {
        if (c.at != c.end || time.seconds || time.nanos) return false;
        SILT_APPEND(int32_t, column, (int32_t)days);
        return true;
    }
    time.seconds += days * SILT_DAY_SECONDS;
    if (c.at != c.end) {
        int offset = 0;
        if (type->kind != SILT_TIMESTAMP_LTZ || !has_time || !take_offset(&c, &offset))
            return false;
        time.seconds -= offset;
    } else if (type->kind == SILT_TIMESTAMP_LTZ) {
        time.seconds = silt_zone_instant(zone, time.seconds);
    }
    silt_column_add_moment(column, time);
    return true;
}

static bool parse_base64(silt_column *column, silt_slice text) {
    size_t padding = 0;
    while (padding < SILT_MIN(text.size, 2) && text.data[text.size - 1 - padding] == '=') padding++;
    if (text.size % 4 || memchr(text.data, '=', text.size - padding)) return false;
    int size = EVP_DecodeBlock((unsigned char *)silt_buf_reserve(&column->bytes, text.size),
                               (const unsigned char *)text.data, (int)text.size);
    if (size != (int)(text.size / 4 * 3)) return false;
    column->bytes.size += (size_t)size - padding;
    silt_column_end_value(column);
    return true;
}

static bool parse_text(silt_column *column, silt_slice text) {
    uint64_t bits = 0, word = 0;
    for (size_t i = 0; i < text.size && text.size < sizeof word; i++) bits |= (uint8_t)text.data[i];
    for (size_t i = 0; i < text.size && text.size >= sizeof word; i += sizeof word) {
        memcpy(&word, text.data + SILT_MIN(i, text.size - sizeof word), sizeof word);
        bits |= word;
    }
    if (bits & 0x8080808080808080U && !silt_utf8_is_valid(text)) return false;
    silt_column_add_bytes(column, text);
    return true;
}

bool silt_cell_parse(silt_column *column, silt_slice text, const silt_zone *zone) {
    const silt_type *type = column->type;
    if (silt_type_is_text(type)) return parse_text(column, text);
    if (text.size && (text.data[0] <= ' ' || text.data[text.size - 1] <= ' ')) {
        text = silt_slice_trim(text);
    }
    if (silt_type_is_binary(type)) return parse_base64(column, text);
    if (!text.size) return false;
    if (silt_type_is_integer(type)) return parse_integer(column, text);
    if (silt_type_is_float(type)) return parse_real(column, text);
    if (type->kind == SILT_DECIMAL) return parse_decimal(column, text);
    if (type->kind == SILT_BOOLEAN) return parse_boolean(column, text);
    return parse_temporal(column, text, zone);
}

char *silt_cell_excerpt(silt_slice text) {
    silt_buf out = {0};
    silt_buf_add_char(&out, '\'');
    size_t at = 0;
    while (at < text.size && out.size < 80) {
        size_t start = at;
        int32_t point = silt_utf8_next(text, &at);
        if (point < ' ' || (point >= 0x7f && point <= 0xa0)) {
            silt_buf_printf(&out, "\\x%02X", point < 0 ? (uint8_t)text.data[start] : point);
        } else {
            silt_buf_add(&out, text.data + start, at - start);
        }
    }
    silt_buf_add_text(&out, at < text.size ? "...'" : "'");
    return silt_buf_take(&out);
}

static const char *cure_for(const silt_type *type, silt_slice text) {
    numeral n;
    bool is_number = read_numeral(silt_slice_trim(text), &n);
    if (silt_type_is_binary(type)) return "write binary values in base64";
    if (type->kind == SILT_BOOLEAN) return "write true or false";
    if (type->kind == SILT_TIME) return "write times as 23:59:59, or declare the column as STRING";
    if (type->kind == SILT_DATE) {
        return "write dates as 2024-01-31, or declare the column as STRING and compute the date "
               "with TO_DATE(column, 'dd/MM/yyyy')";
    }
    if (silt_type_is_timestamp(type)) {
        SILT_AUTO(silt_column) instant = silt_column_new(silt_type_of(SILT_TIMESTAMP_LTZ), 1);
        if (silt_cell_parse(instant, text, NULL)) {
            return "the value names a time zone, so declare the column as TIMESTAMP_LTZ";
        }
        return is_number
                   ? "declare the column as BIGINT, and compute the time with "
                     "TO_TIMESTAMP_LTZ(column, 3)"
                   : "write times as 2024-01-31 23:59:59, or declare the column as STRING and "
                     "compute the time with TO_TIMESTAMP(column, 'dd/MM/yyyy HH:mm')";
    }
    if (is_number) return "declare the column with a type that holds the value, such as DOUBLE";
    return "write numbers as 1234.5, with no thousands separator, decimal comma or unit, or "
           "declare the column as STRING";
}

silt_status silt_cell_refuse(const silt_type *type, silt_slice text, silt_error *err) {
    SILT_AUTO_FREE char *shown = silt_cell_excerpt(text);
    if (!silt_utf8_is_valid(text)) {
        return silt_fail_cure(err, SILT_EINVALID, "save the file as UTF-8", "%s is not UTF-8",
                              shown);
    }
    return silt_fail_cure(err, SILT_EINVALID, cure_for(type, text),
                          "%s is not a value of the type %s", shown,
                          silt_type_name(silt_type_with_nullable(type, true)));
}
