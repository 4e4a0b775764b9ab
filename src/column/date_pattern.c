#include "column/date_pattern.h"

#include <ctype.h>

#include "base/calendar.h"

enum { MAX_WIDTH = 19, SHORT_NAME = 3, FULL_NAME = 4, NARROW_NAME = 5 };

typedef struct {
    silt_date date;
    int64_t days, second, nanos;
    bool is_legacy;
    int32_t offset;
} reading;

const char *const silt_month_names[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};
const char *const silt_weekday_names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                          "Thursday", "Friday", "Saturday"};

static bool add_number(int64_t number, int width, int most_width, silt_buf *out) {
    if (width > most_width) return false;
    if (number < 0) silt_buf_add_char(out, '-');
    char digits[MAX_WIDTH], *end = digits + sizeof digits, *at = end;
    for (number = llabs(number); number || end - at < width; number /= 10)
        *--at = (char)('0' + number % 10);
    silt_buf_add(out, at, (size_t)(end - at));
    return true;
}

static bool add_name(const char *name, int width, silt_buf *out) {
    silt_buf_add(out, name, width == FULL_NAME ? strlen(name) : width == NARROW_NAME ? 1 : 3);
    return width <= NARROW_NAME;
}

static bool add_year(int64_t year, int width, silt_buf *out) {
    if (width > 3 && year >= silt_pow10(width)) silt_buf_add_char(out, '+');
    return add_number(width == 2 ? llabs(year) % 100 : year, width, MAX_WIDTH, out);
}

static bool add_date_field(char letter, int width, const reading *at, silt_buf *out) {
    silt_date date = at->date;
    /* A week starts on Sunday, and belongs to the year in which it ends. */
    int64_t weekday = silt_floor_mod(at->days + 4, 7), saturday = at->days + 6 - weekday;
    int64_t year = strchr("Yw", letter) ? silt_date_of_days(saturday).year : date.year;
    int64_t new_year = silt_date_to_days((silt_date){year, 1, 1});
    switch (letter) {
    case 'G': silt_buf_add_text(out, year > 0 ? "AD" : "BC"); return width <= SHORT_NAME;
    case 'y': return add_year(year > 0 ? year : 1 - year, width, out);
    case 'u':
    case 'Y': return add_year(year, width, out);
    case 'Q':
    case 'q':
        if (width == FULL_NAME) {
            silt_buf_printf(out, "%.3s quarter", &"1st2nd3rd4th"[(size_t)(date.month - 1) / 3 * 3]);
            return true;
        }
        if (width == SHORT_NAME) silt_buf_add_char(out, 'Q');
        return add_number((date.month + 2) / 3, width == SHORT_NAME ? 1 : width, 2, out);
    case 'M':
    case 'L':
        if (width >= SHORT_NAME) return add_name(silt_month_names[date.month - 1], width, out);
        return add_number(date.month, width, 2, out);
    case 'w': return add_number((saturday - new_year) / 7 + 1, width, 2, out);
    case 'W': return add_number((date.day + 12 - weekday) / 7, width, 1, out);
    case 'd': return add_number(date.day, width, 2, out);
    case 'D': return add_number(at->days - new_year + 1, width, 3, out);
    default:
        if (letter == 'E' || width >= SHORT_NAME)
            return add_name(silt_weekday_names[weekday], width, out);
        return add_number(weekday + 1, width, letter == 'e' ? 2 : 1, out);
    }
}

static bool add_field(char letter, int width, const reading *at, silt_buf *out) {
    int64_t hour = at->second / 3600, nanos_of_day = at->second * SILT_SECOND_NANOS + at->nanos;
    switch (letter) {
    case 'a': silt_buf_add_text(out, hour < 12 ? "AM" : "PM"); return width == 1;
    case 'H': return add_number(hour, width, 2, out);
    case 'k': return add_number(hour ? hour : 24, width, 2, out);
    case 'K': return add_number(hour % 12, width, 2, out);
    case 'h': return add_number((hour + 11) % 12 + 1, width, 2, out);
    case 'm': return add_number(at->second / 60 % 60, width, 2, out);
    case 's': return add_number(at->second % 60, width, 2, out);
    case 'S':
        return width <= 9 && add_number(at->nanos / (int64_t)silt_pow10(9 - width), width, 9, out);
    case 'A': return add_number(nanos_of_day / 1000000, width, MAX_WIDTH, out);
    case 'n': return add_number(at->nanos, width, MAX_WIDTH, out);
    case 'N': return add_number(nanos_of_day, width, MAX_WIDTH, out);
    default: return add_date_field(letter, width, at, out);
    }
}

static bool add_offset(char letter, int width, int32_t offset, silt_buf *out) {
    if (letter == 'X' && !offset) {
        silt_buf_add_char(out, 'Z');
        return width <= 3;
    }
    silt_buf_printf(out, "%c%02d", offset < 0 ? '-' : '+', abs(offset) / 3600);
    if (letter == 'Z' || width > 1) {
        silt_buf_printf(out, "%s%02d", letter == 'X' && width == 3 ? ":" : "",
                        abs(offset) / 60 % 60);
    }
    return letter == 'Z' || width <= 3;
}

/* SimpleDateFormat pads a number to any width, and has no narrow names. */
static bool add_legacy_field(char letter, int width, const reading *at, silt_buf *out) {
    if (letter == 'Z' || letter == 'X') return add_offset(letter, width, at->offset, out);
    if (letter == 'a' || letter == 'G') return add_field(letter, 1, at, out);
    if (letter == 'E' || (strchr("ML", letter) && width >= SHORT_NAME)) {
        return add_field(letter, SILT_MIN(width, FULL_NAME), at, out);
    }
    if (strchr("yY", letter) && width == 2) return add_field(letter, width, at, out);
    SILT_LOCAL(silt_buf) digits = {0};
    int64_t number = letter == 'S'   ? at->nanos / 1000000
                     : letter == 'u' ? silt_floor_mod(at->days + 3, 7) + 1
                     : letter == 'F' ? (at->date.day + 6) / 7
                                     : -1;
    if (number < 0 && add_field(letter, 1, at, &digits)) {
        number = strtoll(silt_buf_text(&digits), NULL, 10);
    }
    return add_number(number, width, MAX_WIDTH, out);
}

static reading read_moment(silt_moment moment) {
    int64_t days = silt_floor_div(moment.seconds, SILT_DAY_SECONDS);
    return (reading){.date = silt_date_of_days(days),
                     .days = days,
                     .second = moment.seconds - days * SILT_DAY_SECONDS,
                     .nanos = moment.nanos};
}

static silt_status print(silt_slice pattern, const char *letters, const reading *at, silt_buf *out,
                         silt_error *err) {
    bool quoted = false;
    for (size_t i = 0, width = 1; i < pattern.size; i += width, width = 1) {
        char c = pattern.data[i];
        if (c == '\'' && (i + 1 == pattern.size || pattern.data[i + 1] != c)) {
            quoted = !quoted;
        } else if (quoted || !isalpha((unsigned char)c)) {
            /* Brackets mark what is optional, and a reading has every field. */
            if (quoted || at->is_legacy || (c != '[' && c != ']')) silt_buf_add_char(out, c);
            width += c == '\'';
        } else {
            while (width <= MAX_WIDTH && i + width < pattern.size && pattern.data[i + width] == c)
                width++;
            if (strchr(letters, c) && width <= MAX_WIDTH &&
                (at->is_legacy ? add_legacy_field : add_field)(c, (int)width, at, out)) {
                continue;
            }
            silt_error_format(err, SILT_EUNSUPPORTED, "%.*s is not supported in a date format",
                              (int)width, pattern.data + i);
            silt_error_cure(err, "use the letters %s as in Java, and put others in quotes",
                            letters);
            return SILT_EUNSUPPORTED;
        }
    }
    return quoted ? silt_fail(err, SILT_EINVALID, "a date format has an open quote") : SILT_OK;
}

silt_status silt_date_pattern_print(silt_slice pattern, const char *letters, silt_moment moment,
                                    silt_buf *out, silt_error *err) {
    reading at = read_moment(moment);
    return print(pattern, letters, &at, out, err);
}

silt_status silt_date_pattern_print_legacy(silt_slice pattern, silt_moment instant,
                                           const silt_zone *zone, silt_buf *out, silt_error *err) {
    int32_t offset = silt_zone_offset(zone, instant.seconds);
    reading at = read_moment((silt_moment){instant.seconds + offset, instant.nanos});
    at.is_legacy = true;
    at.offset = offset;
    return print(pattern, "GyYMLwWDdFEuaHkKhmsSZX", &at, out, err);
}
