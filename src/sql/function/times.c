/* Adding intervals to dates and times, and formatting them by Java's patterns. */
#include <ctype.h>
#include <inttypes.h>

#include "base/calendar.h"
#include "column/text.h"
#include "sql/function/kernels.h"

#define DAY_MILLIS (SILT_DAY_SECONDS * 1000)
#define MAX_YEARS                                                                                  \
    200000LL /* either side of 1970; microseconds in 64 bits reach a little further                \
              */
#define MAX_SECONDS (MAX_YEARS * 365 * SILT_DAY_SECONDS)

static silt_status out_of_range(silt_error *err) {
    return silt_fail(err, SILT_EINVALID, "a date or time is out of range");
}

static silt_moment read_moment(const silt_column *column, size_t row) {
    if (column->type->kind != SILT_DATE) return silt_column_moment(column, row);
    return (silt_moment){SILT_VALUES(int32_t, column)[row] * SILT_DAY_SECONDS, 0};
}

static silt_status add_moment(silt_column *out, silt_moment moment, silt_error *err) {
    if (llabs(moment.seconds) > MAX_SECONDS) return out_of_range(err);
    if (out->type->kind == SILT_DATE) {
        silt_column_add_int(out, silt_floor_div(moment.seconds, SILT_DAY_SECONDS));
    } else {
        silt_column_add_moment(out, moment);
    }
    return SILT_OK;
}

/* The day is kept, or becomes the month's last. As in Flink, an instant moves on UTC's calendar. */
silt_status silt_kernel_add_months(const silt_call *call, size_t row, silt_column *out,
                                   silt_error *err) {
    silt_moment moment = read_moment(call->args[0], row);
    int64_t months = silt_call_int(call, 1, row);
    if (months < -12 * MAX_YEARS || months > 12 * MAX_YEARS) return out_of_range(err);
    int64_t days = silt_floor_div(moment.seconds, SILT_DAY_SECONDS);
    silt_date date = silt_date_of_days(days);
    months += date.year * 12 + date.month - 1;
    date.year = silt_floor_div(months, 12);
    date.month = (int)silt_floor_mod(months, 12) + 1;
    date.day = SILT_MIN(date.day, silt_days_in_month(date.year, date.month));
    moment.seconds += (silt_date_to_days(date) - days) * SILT_DAY_SECONDS;
    return add_moment(out, moment, err);
}

silt_status silt_kernel_add_millis(const silt_call *call, size_t row, silt_column *out,
                                   silt_error *err) {
    int64_t millis = silt_call_int(call, 1, row);
    if (out->type->kind == SILT_TIME) {
        int64_t time = SILT_VALUES(int32_t, call->args[0])[row];
        silt_column_add_int(out, silt_floor_mod(time + millis % DAY_MILLIS, DAY_MILLIS));
        return SILT_OK;
    }
    silt_moment moment = read_moment(call->args[0], row);
    int64_t nanos = moment.nanos + silt_floor_mod(millis, 1000) * 1000000;
    moment.seconds += silt_floor_div(millis, 1000) + nanos / SILT_SECOND_NANOS;
    moment.nanos = (int32_t)(nanos % SILT_SECOND_NANOS);
    return add_moment(out, moment, err);
}

silt_status silt_kernel_to_timestamp_ltz(const silt_call *call, size_t row, silt_column *out,
                                         silt_error *err) {
    int64_t epoch = silt_call_int(call, 0, row), precision = silt_call_int(call, 1, row);
    if (precision != 0 && precision != 3) {
        return silt_fail(err, SILT_EINVALID, "TO_TIMESTAMP_LTZ takes a precision of 0 or 3");
    }
    int64_t unit = precision ? 1000 : 1;
    silt_moment moment = {silt_floor_div(epoch, unit),
                          (int32_t)(silt_floor_mod(epoch, unit) * 1000000)};
    int64_t year_0 = silt_date_to_days((silt_date){0, 1, 1}) * SILT_DAY_SECONDS;
    int64_t year_10000 = silt_date_to_days((silt_date){10000, 1, 1}) * SILT_DAY_SECONDS;
    if (moment.seconds >= year_0 && moment.seconds < year_10000) {
        return add_moment(out, moment, err);
    }
    silt_column_add_null(out);
    return SILT_OK;
}

/* A run of `width` equal letters. False if it is not supported. */
static bool format_field(char letter, int width, silt_moment moment, silt_buf *out) {
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
    static const char *const weekdays[] = {"Thursday", "Friday",  "Saturday", "Sunday",
                                           "Monday",   "Tuesday", "Wednesday"};
    int64_t days = silt_floor_div(moment.seconds, SILT_DAY_SECONDS);
    int64_t second = moment.seconds - days * SILT_DAY_SECONDS, number = 0;
    silt_date date = silt_date_of_days(days);
    const char *name = NULL;
    switch (letter) {
    case 'y': number = width == 2 ? date.year % 100 : date.year; break;
    case 'M':
        number = date.month;
        if (width > 2) name = months[date.month - 1];
        break;
    case 'd': number = date.day; break;
    case 'D': number = days - silt_date_to_days((silt_date){date.year, 1, 1}) + 1; break;
    case 'H': number = second / 3600; break;
    case 'h': number = (second / 3600 + 11) % 12 + 1; break;
    case 'm': number = second / 60 % 60; break;
    case 's': number = second % 60; break;
    case 'S':
        if (width > 6) return false;
        number = moment.nanos / (int64_t)silt_pow10(9 - width);
        break;
    case 'E': name = weekdays[silt_floor_mod(days, 7)]; break;
    case 'a': name = second < SILT_DAY_SECONDS / 2 ? "AM" : "PM"; break;
    default: return false;
    }
    if (name) {
        silt_buf_printf(out, "%.*s", width == 4 ? 9 : 3, name);
    } else {
        silt_buf_printf(out, "%0*" PRId64, width, number);
    }
    return !name || width <= 4;
}

static silt_status format(silt_moment moment, silt_slice pattern, silt_column *out,
                          silt_error *err) {
    bool quoted = false;
    for (size_t i = 0, width = 1; i < pattern.size; i += width, width = 1) {
        char c = pattern.data[i];
        if (c == '\'' && (i + 1 == pattern.size || pattern.data[i + 1] != c)) {
            quoted = !quoted;
        } else if (quoted || !isalpha((unsigned char)c)) {
            silt_buf_add_char(&out->bytes, c);
            width += c == '\'';
        } else {
            while (width < 20 && i + width < pattern.size && pattern.data[i + width] == c) width++;
            if (format_field(c, (int)width, moment, &out->bytes)) continue;
            return silt_fail_cure(err, SILT_EUNSUPPORTED,
                                  "use y, M, d, D, E, H, h, a, m, s and up to six S, and put other "
                                  "letters in quotes",
                                  "%.*s is not supported in a date format", (int)width,
                                  pattern.data + i);
        }
    }
    silt_column_end_value(out);
    return SILT_OK;
}

silt_status silt_kernel_date_format(const silt_call *call, size_t row, silt_column *out,
                                    silt_error *err) {
    return format(silt_column_moment(call->args[0], row), silt_call_text(call, 1, row), out, err);
}

silt_status silt_kernel_from_unixtime(const silt_call *call, size_t row, silt_column *out,
                                      silt_error *err) {
    int64_t seconds = silt_call_int(call, 0, row);
    if (seconds < -MAX_SECONDS || seconds > MAX_SECONDS) return out_of_range(err);
    silt_slice pattern =
        call->arg_count > 1 ? silt_call_text(call, 1, row) : silt_slice_of("yyyy-MM-dd HH:mm:ss");
    seconds += silt_zone_offset(call->zone, seconds);
    return format((silt_moment){seconds, 0}, pattern, out, err);
}
