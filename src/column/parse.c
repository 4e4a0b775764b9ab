#include <ctype.h>

#include "base/calendar.h"
#include "base/thread.h"
#include "base/utf8.h"
#include "column/cast.h"
#include "column/text.h"

static bool skip(silt_slice *text, char c) {
    if (!text->size || text->data[0] != c) return false;
    text->data++;
    text->size--;
    return true;
}

static silt_slice take_digits(silt_slice *text) {
    silt_slice digits = {text->data, 0};
    while (digits.size < text->size && isdigit((unsigned char)text->data[digits.size])) {
        digits.size++;
    }
    *text = (silt_slice){text->data + digits.size, text->size - digits.size};
    return digits;
}

static bool take_number(silt_slice *text, size_t most_digits, int *out) {
    silt_slice digits = take_digits(text);
    if (digits.size == 0 || digits.size > most_digits) return false;
    *out = 0;
    for (size_t i = 0; i < digits.size; i++) *out = *out * 10 + (digits.data[i] - '0');
    return true;
}

static int take_sign(silt_slice *text) {
    if (skip(text, '-')) return -1;
    skip(text, '+');
    return 1;
}

static bool parse_decimal(silt_slice text, int32_t scale, bool round, silt_i128 *out) {
    int sign = take_sign(&text), exponent = 0;
    silt_slice whole = take_digits(&text), fraction = {text.data, 0};
    if (skip(&text, '.')) fraction = take_digits(&text);
    if (round && (skip(&text, 'e') || skip(&text, 'E'))) {
        int exponent_sign = take_sign(&text);
        if (!take_number(&text, 4, &exponent)) return false;
        exponent *= exponent_sign;
    }
    if (text.size || whole.size + fraction.size == 0) return false;

    /* The digits before position `kept` make the unscaled value; the next one rounds it. */
    int64_t kept = (int64_t)whole.size + exponent + scale;
    silt_i128 value = 0;
    for (int64_t i = 0; i <= kept; i++) {
        size_t at = (size_t)i;
        int digit = at < whole.size                   ? whole.data[at] - '0'
                    : at - whole.size < fraction.size ? fraction.data[at - whole.size] - '0'
                                                      : 0;
        if (i < kept && value >= silt_pow10(37)) return false;
        value = i < kept ? value * 10 + digit : value + (round && digit >= 5);
    }
    *out = sign * value;
    return true;
}

static bool parse_float(silt_column *column, silt_slice text) {
    SILT_AUTO_FREE char *copy = silt_strndup(text.data, text.size);
    char *end = NULL;
    locale_t plain = silt_plain_locale(); /* DuckDB's threads have the program's */
    double value = column->type->kind == SILT_FLOAT ? strtof_l(copy, &end, plain)
                                                    : strtod_l(copy, &end, plain);
    if (end == copy || end != copy + text.size) return false;
    silt_column_add_float(column, value);
    return true;
}

static bool parse_boolean(silt_column *column, silt_slice text) {
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    for (size_t i = 0; i < SILT_COUNT(words); i++) {
        if (!silt_slice_is_word(text, words[i])) continue;
        silt_column_add_int(column, i % 2);
        return true;
    }
    return false;
}

static bool take_date(silt_slice *text, int64_t *days) {
    int year = 0, month = 0, day = 0;
    if (!take_number(text, 4, &year) || !skip(text, '-') || !take_number(text, 2, &month) ||
        !skip(text, '-') || !take_number(text, 2, &day)) {
        return false;
    }
    silt_date date = {year, month, day};
    *days = silt_date_to_days(date);
    return silt_date_is_valid(date);
}

static bool take_time(silt_slice *text, silt_moment *time) {
    int hour = 0, minute = 0, second = 0;
    if (!take_number(text, 2, &hour) || !skip(text, ':') || !take_number(text, 2, &minute) ||
        (skip(text, ':') && !take_number(text, 2, &second))) {
        return false;
    }
    silt_slice fraction = skip(text, '.') ? take_digits(text) : (silt_slice){"", 0};
    *time = (silt_moment){hour * 3600 + minute * 60 + second, 0};
    for (size_t i = 0; i < 9; i++) {
        time->nanos = time->nanos * 10 + (i < fraction.size ? fraction.data[i] - '0' : 0);
    }
    return hour < 24 && minute < 60 && second < 60;
}

static bool parse_temporal(silt_column *column, silt_slice text, const silt_zone *zone) {
    const silt_type *type = column->type;
    int64_t days = 0;
    silt_moment time = {0};
    bool valid = type->kind == SILT_TIME
                     ? take_time(&text, &time)
                     : take_date(&text, &days) &&
                           (!(skip(&text, ' ') || skip(&text, 'T')) || take_time(&text, &time));
    if (!valid || text.size) return false;
    if (type->kind == SILT_DATE) {
        silt_column_add_int(column, days);
    } else if (type->kind == SILT_TIME) {
        int32_t nanos = time.nanos - time.nanos % (int32_t)silt_pow10(9 - type->precision);
        silt_column_add_int(column, time.seconds * 1000 + nanos / 1000000);
    } else {
        time.seconds += days * SILT_DAY_SECONDS;
        if (type->kind == SILT_TIMESTAMP_LTZ) time.seconds = silt_zone_instant(zone, time.seconds);
        silt_column_add_moment(column, time);
    }
    return true;
}

static bool parse(silt_column *column, silt_slice text, const silt_zone *zone) {
    const silt_type *type = column->type;
    if (silt_type_is_nested(type)) return false;
    if (type->storage == SILT_BYTES) {
        silt_column_add_bytes(column, text);
        return true;
    }
    text = silt_slice_trim(text);
    if (type->kind == SILT_BOOLEAN) return parse_boolean(column, text);
    if (silt_type_is_float(type)) return parse_float(column, text);
    if (type->kind >= SILT_DATE) return parse_temporal(column, text, zone);
    silt_i128 value = 0;
    if (!parse_decimal(text, type->scale, type->kind == SILT_DECIMAL, &value) ||
        !silt_type_holds(type, value)) {
        return false;
    }
    silt_column_add_int(column, value);
    return true;
}

silt_status silt_value_parse(silt_column *column, silt_slice text, const silt_zone *zone,
                             silt_error *err) {
    if (parse(column, text, zone)) return SILT_OK;
    silt_slice shown = silt_utf8_prefix(text, 100);
    return silt_fail(err, SILT_EINVALID, "'%.*s' is not a value of the type %s",
                     SILT_SLICE_ARGS(shown),
                     silt_type_name(silt_type_with_nullable(column->type, true)));
}
