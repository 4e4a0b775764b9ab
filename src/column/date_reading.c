/* Reads a text by one of Java's date patterns. */
#include <ctype.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "column/date_pattern.h"

typedef struct {
    const char *at, *end;
    bool is_legacy, failed, has_offset, is_afternoon, has_half_day;
    int64_t year, month, day, day_of_year, hour, minute, second, nanos;
    int32_t offset;
} reader;

static bool is_numeric(char letter, size_t width) {
    return strchr("yuYdDHkKhmsS", letter) || (strchr("ML", letter) && width < 3);
}

static size_t run_length(silt_slice pattern, size_t start) {
    size_t end = start;
    while (end < pattern.size && pattern.data[end] == pattern.data[start]) end++;
    return end - start;
}

/* How many digits the numbers that directly follow in the pattern take. */
static size_t adjacent_digits(silt_slice pattern, size_t start) {
    size_t end = start;
    while (end < pattern.size && isalpha((unsigned char)pattern.data[end]) &&
           is_numeric(pattern.data[end], run_length(pattern, end))) {
        end += run_length(pattern, end);
    }
    return end - start;
}

static size_t digits_ahead(const reader *r) {
    const char *end = r->at;
    while (end < r->end && isdigit((unsigned char)*end)) end++;
    return (size_t)(end - r->at);
}

static int64_t take_digits(reader *r, size_t count) {
    r->failed |= count == 0 || count > 9 || count > digits_ahead(r);
    int64_t value = 0;
    while (!r->failed && count--) value = value * 10 + (*r->at++ - '0');
    return value;
}

static bool take(reader *r, const char *text, size_t size) {
    if ((size_t)(r->end - r->at) < size) return false;
    bool found = (r->is_legacy && size > 1 ? strncasecmp : strncmp)(r->at, text, size) == 0;
    r->at += found ? size : 0;
    return found;
}

static int64_t take_name(reader *r, const char *const *names, size_t count, size_t width) {
    for (size_t i = 0; i < count; i++) {
        if (((r->is_legacy || width > 3) && take(r, names[i], strlen(names[i]))) ||
            ((r->is_legacy || width <= 3) && take(r, names[i], SILT_MIN(3, strlen(names[i]))))) {
            return (int64_t)i;
        }
    }
    r->failed = true;
    return 0;
}

static void take_offset(reader *r, char letter, size_t width) {
    r->has_offset = true;
    if (letter == 'X' && take(r, "Z", 1)) return;
    bool is_named = r->is_legacy && letter != 'X' && (take(r, "GMT", 3) || take(r, "UTC", 3));
    bool negative = take(r, "-", 1);
    if (!negative && !take(r, "+", 1)) {
        r->failed |= !is_named;
        return;
    }
    int64_t hours = take_digits(r, 2), minutes = 0;
    if (is_named || (strchr("Xx", letter) && width == 3)) r->failed |= !take(r, ":", 1);
    bool may_end = strchr("Xx", letter) && width == 1 && (r->is_legacy || digits_ahead(r) < 2);
    if (!may_end) minutes = take_digits(r, 2);
    r->failed |= hours > 23 || minutes > 59;
    r->offset = (int32_t)((negative ? -60 : 60) * (hours * 60 + minutes));
}

/* The legacy way puts a year of two digits within 80 years before now and 20 after. */
static int64_t full_year(const reader *r, int64_t two_digits) {
    if (!r->is_legacy) return 2000 + two_digits;
    int64_t first = silt_date_of_days(silt_wall_ms() / 1000 / SILT_DAY_SECONDS).year - 80;
    return first + silt_floor_mod(two_digits - first, 100);
}

static void take_number(reader *r, char letter, size_t width, size_t reserved) {
    size_t ahead = digits_ahead(r), count = ahead - SILT_MIN(ahead, reserved);
    if (r->is_legacy ? reserved > 0 : width > 1 || letter == 'S') count = width;
    if (r->is_legacy) count = SILT_MIN(count, ahead);
    int64_t value = take_digits(r, count);
    if (r->failed) return;
    switch (letter) {
    case 'M':
    case 'L': r->month = value; break;
    case 'd': r->day = value; break;
    case 'D': r->day_of_year = value; break;
    case 'm': r->minute = value; break;
    case 's': r->second = value; break;
    case 'S': r->nanos = value * (int64_t)silt_pow10(r->is_legacy ? 6 : 9 - (int)count); break;
    case 'H': r->hour = value; break;
    case 'k': r->hour = value == 24 ? 0 : value; break;
    case 'h':
    case 'K':
        r->has_half_day = true;
        r->failed |= !r->is_legacy && value > (letter == 'h' ? 12 : 11);
        r->hour = letter == 'h' && value == 12 ? 0 : value;
        break;
    default:
        if (letter == 'u' && r->is_legacy) break; /* there it is the day of the week */
        r->year =
            count == 2 && (r->is_legacy ? width <= 2 : width == 2) ? full_year(r, value) : value;
    }
}

/* False for a letter that is not known. */
static bool take_field(reader *r, char letter, size_t width, size_t reserved) {
    while (r->is_legacy && (take(r, " ", 1) || take(r, "\t", 1))) continue;
    if (is_numeric(letter, width)) {
        take_number(r, letter, width, reserved);
    } else if (letter == 'M' || letter == 'L') {
        r->month = take_name(r, silt_month_names, SILT_COUNT(silt_month_names), width) + 1;
    } else if (letter == 'E') {
        take_name(r, silt_weekday_names, SILT_COUNT(silt_weekday_names), width);
    } else if (letter == 'a') {
        r->is_afternoon = take_name(r, (const char *[]){"AM", "PM"}, 2, width);
    } else if (strchr(r->is_legacy ? "XZ" : "XxZ", letter) && width <= 3) {
        take_offset(r, letter, width);
    } else {
        return false;
    }
    return true;
}

static void resolve(reader *r, silt_date_reading *out) {
    if (r->has_half_day && r->is_afternoon) r->hour += 12;
    int64_t second = r->hour * 3600 + r->minute * 60 + r->second + r->nanos / SILT_SECOND_NANOS;
    if (!r->is_legacy) {
        r->failed |= r->at < r->end || r->month < 1 || r->month > 12 || r->day < 1 || r->day > 31 ||
                     r->minute > 59 || r->second > 59 || r->day_of_year > 366 ||
                     second + (r->nanos > 0) > SILT_DAY_SECONDS;
        r->day = SILT_MIN(r->day, silt_days_in_month(r->year, (int)r->month));
    }
    if (r->day_of_year) {
        r->month = 1;
        r->day = r->day_of_year;
    }
    silt_date first = {r->year + silt_floor_div(r->month - 1, 12),
                       (int)silt_floor_mod(r->month - 1, 12) + 1, 1};
    second += (silt_date_to_days(first) + r->day - 1) * SILT_DAY_SECONDS;
    *out = (silt_date_reading){
        !r->failed, {second, (int32_t)(r->nanos % SILT_SECOND_NANOS)}, r->has_offset, r->offset};
}

silt_status silt_date_pattern_read(silt_slice pattern, bool is_legacy, silt_slice text,
                                   silt_date_reading *out, silt_error *err) {
    if (!text.size) text.data = "";
    reader r = {text.data, text.data + text.size, is_legacy, .year = 1970, .month = 1, .day = 1};
    SILT_AUTO_VEC SILT_VEC(reader) before_options = {0};
    bool quoted = false;
    for (size_t i = 0, width = 1; i < pattern.size; i += width, width = 1) {
        char c = pattern.data[i];
        bool is_syntax = !quoted && !is_legacy;
        if (c == '\'' && (i + 1 == pattern.size || pattern.data[i + 1] != c)) {
            quoted = !quoted;
        } else if (is_syntax && c == '[') {
            SILT_PUSH(&before_options, r);
        } else if (is_syntax && c == ']' && before_options.count) {
            before_options.count--;
            if (r.failed) r = before_options.items[before_options.count];
        } else if (quoted || !isalpha((unsigned char)c)) {
            r.failed |= !take(&r, &c, 1);
            width += c == '\'';
        } else {
            width = run_length(pattern, i);
            if (take_field(&r, c, width, adjacent_digits(pattern, i + width))) continue;
            return silt_fail_cure(err, SILT_EUNSUPPORTED,
                                  "use the letters yMdDEaHkKhmsSXZ as in Java, and put others in "
                                  "quotes",
                                  "%.*s is not supported in a format for reading dates",
                                  (int)SILT_MIN(width, 20), pattern.data + i);
        }
    }
    if (quoted) return silt_fail(err, SILT_EINVALID, "a date format has an open quote");
    resolve(&r, out);
    return SILT_OK;
}
