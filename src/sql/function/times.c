/* Arithmetic on dates and times. */
#include "sql/function/times.h"

#include <inttypes.h>

#define DAY_MILLIS (SILT_DAY_SECONDS * 1000)
#define DAY_NANOS (SILT_DAY_SECONDS * SILT_SECOND_NANOS)

const silt_time_unit_facts silt_time_units[] = {
    [SILT_UNIT_MILLENNIUM] = {"MILLENNIUM", .months = 12000},
    [SILT_UNIT_CENTURY] = {"CENTURY", .months = 1200},
    [SILT_UNIT_DECADE] = {"DECADE", .months = 120},
    [SILT_UNIT_YEAR] = {"YEAR", .months = 12},
    [SILT_UNIT_QUARTER] = {"QUARTER", .months = 3},
    [SILT_UNIT_MONTH] = {"MONTH", .months = 1},
    [SILT_UNIT_WEEK] = {"WEEK", .nanos = 7 * DAY_NANOS},
    [SILT_UNIT_DAY] = {"DAY", .nanos = DAY_NANOS},
    [SILT_UNIT_HOUR] = {"HOUR", .nanos = 3600 * SILT_SECOND_NANOS},
    [SILT_UNIT_MINUTE] = {"MINUTE", .nanos = 60 * SILT_SECOND_NANOS},
    [SILT_UNIT_SECOND] = {"SECOND", .nanos = SILT_SECOND_NANOS},
    [SILT_UNIT_MILLISECOND] = {"MILLISECOND", .nanos = 1000000},
    [SILT_UNIT_MICROSECOND] = {"MICROSECOND", .nanos = 1000},
    [SILT_UNIT_NANOSECOND] = {"NANOSECOND", .nanos = 1},
    [SILT_UNIT_ISOYEAR] = {.name = "ISOYEAR"},
    [SILT_UNIT_DOY] = {.name = "DOY"},
    [SILT_UNIT_DOW] = {.name = "DOW"},
    [SILT_UNIT_ISODOW] = {.name = "ISODOW"},
    [SILT_UNIT_EPOCH] = {.name = "EPOCH"},
};

silt_time_unit silt_time_unit_find(const char *name) {
    size_t unit = 0;
    while (unit < SILT_COUNT(silt_time_units) && strcmp(silt_time_units[unit].name, name) != 0) {
        unit++;
    }
    SILT_ASSERT(unit < SILT_COUNT(silt_time_units));
    return (silt_time_unit)unit;
}

silt_status silt_time_out_of_range(silt_error *err) {
    return silt_fail(err, SILT_EINVALID, "a date or time is out of range");
}

silt_moment silt_moment_of(const silt_column *column, size_t row) {
    if (silt_type_is_timestamp(column->type)) return silt_column_moment(column, row);
    int32_t value = SILT_VALUES(int32_t, column)[row];
    if (column->type->kind == SILT_DATE) return (silt_moment){value * SILT_DAY_SECONDS, 0};
    return (silt_moment){value / 1000, value % 1000 * 1000000};
}

silt_status silt_give_moment(silt_column *out, silt_moment moment, silt_error *err) {
    if (out->type->kind == SILT_TIME) {
        int64_t millis = moment.nanos / 1000000;
        millis -= millis % (int64_t)silt_pow10(3 - SILT_MIN(out->type->precision, 3));
        return silt_give_int(out, silt_floor_mod(moment.seconds, SILT_DAY_SECONDS) * 1000 + millis);
    }
    if (llabs(moment.seconds) > SILT_MAX_SECONDS) return silt_time_out_of_range(err);
    if (out->type->kind == SILT_DATE) {
        return silt_give_int(out, silt_floor_div(moment.seconds, SILT_DAY_SECONDS));
    }
    silt_column_add_moment(out, moment);
    return SILT_OK;
}

static int64_t day_of(silt_moment moment) {
    return silt_floor_div(moment.seconds, SILT_DAY_SECONDS);
}

static int64_t month_of(silt_moment moment) {
    silt_date date = silt_date_of_days(day_of(moment));
    return date.year * 12 + date.month - 1;
}

static silt_date first_of_month(int64_t month) {
    return (silt_date){silt_floor_div(month, 12), (int)silt_floor_mod(month, 12) + 1, 1};
}

/* The day is kept, or becomes the month's last. */
static silt_moment plus_months(silt_moment moment, int64_t months) {
    silt_date date = first_of_month(month_of(moment) + months);
    int day = silt_date_of_days(day_of(moment)).day,
        last = silt_days_in_month(date.year, date.month);
    date.day = SILT_MIN(day, last);
    moment.seconds += (silt_date_to_days(date) - day_of(moment)) * SILT_DAY_SECONDS;
    return moment;
}

static silt_moment plus_nanos(silt_moment moment, int64_t nanos) {
    nanos += moment.nanos;
    return (silt_moment){moment.seconds + silt_floor_div(nanos, SILT_SECOND_NANOS),
                         (int32_t)silt_floor_mod(nanos, SILT_SECOND_NANOS)};
}

/* As in Flink, an instant moves on UTC's calendar. */
SILT_KERNEL(add_months) {
    int64_t months = silt_call_int(call, 1, row);
    if (months < -12 * SILT_MAX_YEARS || months > 12 * SILT_MAX_YEARS) {
        return silt_time_out_of_range(err);
    }
    return silt_give_moment(out, plus_months(silt_moment_of(call->args[0], row), months), err);
}

/* A date moves by the whole days of the interval. */
SILT_KERNEL(add_millis) {
    int64_t millis = silt_call_int(call, 1, row);
    if (out->type->kind == SILT_DATE) millis -= millis % DAY_MILLIS;
    silt_moment moment = silt_moment_of(call->args[0], row);
    moment.seconds += millis / 1000;
    return silt_give_moment(out, plus_nanos(moment, millis % 1000 * 1000000), err);
}

static silt_moment wall_clock(const silt_call *call, size_t row) {
    silt_moment moment = silt_moment_of(call->args[0], row);
    if (call->args[0]->type->kind == SILT_TIMESTAMP_LTZ) {
        moment.seconds += silt_zone_offset(call->zone, moment.seconds);
    }
    return moment;
}

static int64_t extract(silt_moment moment, silt_time_unit unit) {
    int64_t days = day_of(moment), weekday = silt_floor_mod(days + 3, 7);
    /* An ISO week belongs to the year of its Thursday. */
    if (unit == SILT_UNIT_WEEK || unit == SILT_UNIT_ISOYEAR) days += 3 - weekday;
    silt_date date = silt_date_of_days(days);
    int64_t day_of_year = days - silt_date_to_days((silt_date){date.year, 1, 1});
    int64_t years = silt_time_units[unit].months / 12;
    switch (unit) {
    case SILT_UNIT_MILLENNIUM:
    case SILT_UNIT_CENTURY: return (date.year + (date.year > 0 ? years - 1 : 1 - years)) / years;
    case SILT_UNIT_DECADE: return date.year / 10;
    case SILT_UNIT_YEAR:
    case SILT_UNIT_ISOYEAR: return date.year;
    case SILT_UNIT_QUARTER: return (date.month + 2) / 3;
    case SILT_UNIT_MONTH: return date.month;
    case SILT_UNIT_WEEK: return day_of_year / 7 + 1;
    case SILT_UNIT_DAY: return date.day;
    case SILT_UNIT_DOY: return day_of_year + 1;
    case SILT_UNIT_DOW: return (weekday + 1) % 7 + 1;
    case SILT_UNIT_ISODOW: return weekday + 1;
    case SILT_UNIT_HOUR: return silt_floor_mod(moment.seconds, SILT_DAY_SECONDS) / 3600;
    case SILT_UNIT_MINUTE: return silt_floor_mod(moment.seconds, 3600) / 60;
    case SILT_UNIT_SECOND: return silt_floor_mod(moment.seconds, 60);
    case SILT_UNIT_EPOCH: return moment.seconds + (moment.seconds < 0 && moment.nanos >= 1000000);
    default: return moment.nanos / silt_time_units[unit].nanos;
    }
}

SILT_KERNEL(extract) {
    silt_time_unit unit = (silt_time_unit)silt_call_int(call, 1, row);
    return silt_give_int(out, extract(wall_clock(call, row), unit));
}

/* The start of the unit that holds the moment, or of the next. Weeks start on Sunday, and centuries
 * in the year 1. */
static silt_moment start_of_unit(silt_moment moment, silt_time_unit unit, bool next) {
    int64_t months = silt_time_units[unit].months, nanos = silt_time_units[unit].nanos;
    if (months) {
        int64_t month = month_of(moment), origin = unit <= SILT_UNIT_CENTURY ? 12 : 0;
        month += next * months - silt_floor_mod(month - origin, months);
        return (silt_moment){silt_date_to_days(first_of_month(month)) * SILT_DAY_SECONDS, 0};
    }
    int64_t into_week = silt_floor_mod(moment.seconds + 4 * SILT_DAY_SECONDS, 7 * SILT_DAY_SECONDS);
    return plus_nanos(moment,
                      next * nanos - (into_week * SILT_SECOND_NANOS + moment.nanos) % nanos);
}

/* The variant is whether to round up. */
SILT_KERNEL(floor_time) {
    silt_time_unit unit = (silt_time_unit)silt_call_int(call, 1, row);
    silt_moment moment = wall_clock(call, row), start = start_of_unit(moment, unit, false);
    if (call->function->variant &&
        (start.seconds != moment.seconds || start.nanos != moment.nanos)) {
        start = start_of_unit(moment, unit, true);
    }
    if (out->type->kind == SILT_TIMESTAMP_LTZ) {
        /* An hour that occurs twice keeps its offset. */
        int64_t offset = moment.seconds - silt_moment_of(call->args[0], row).seconds;
        start.seconds = unit > SILT_UNIT_DAY ? start.seconds - offset
                                             : silt_zone_instant(call->zone, start.seconds);
    }
    return silt_give_moment(out, start, err);
}

static silt_i128 millis_of(silt_moment moment) {
    return (silt_i128)moment.seconds * 1000 + moment.nanos / 1000000;
}

static int64_t months_between(silt_moment start, silt_moment end) {
    if (millis_of(end) < millis_of(start)) return -months_between(end, start);
    int64_t months = month_of(end) - month_of(start);
    return months - (millis_of(plus_months(start, months)) > millis_of(end));
}

/* The whole units from the first argument to the second. */
SILT_KERNEL(time_between) {
    silt_moment start = silt_moment_of(call->args[0], row),
                end = silt_moment_of(call->args[1], row);
    const silt_time_unit_facts *unit = &silt_time_units[silt_call_int(call, 2, row)];
    silt_i128 count = unit->months ? months_between(start, end) / unit->months
                                   : (millis_of(end) - millis_of(start)) / (unit->nanos / 1000000);
    if (out->type->kind == SILT_INT && (count < INT32_MIN || count > INT32_MAX)) {
        return silt_fail_cure(err, SILT_EINVALID, "use a larger unit",
                              "the result of TIMESTAMPDIFF is out of range for INT");
    }
    return silt_give_int(out, count);
}

/* The variant is whether the interval is in months, or else in milliseconds. */
SILT_KERNEL(interval_text) {
    int64_t value = silt_call_int(call, 0, row);
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    silt_buf_add_char(&out->bytes, value < 0 ? '-' : '+');
    if (call->function->variant) {
        silt_buf_printf(&out->bytes, "%" PRIu64 "-%02" PRIu64, size / 12, size % 12);
    } else {
        silt_buf_printf(&out->bytes, "%" PRIu64 " ", size / (uint64_t)DAY_MILLIS);
        silt_print_time((int64_t)(size % DAY_MILLIS) * 1000000, 3, &out->bytes);
    }
    return silt_give_written(out);
}

/* As in Flink, only a float keeps a fraction of a second. */
SILT_KERNEL(from_epoch) {
    int64_t precision = silt_call_int_or(call, 1, row, 3);
    if (precision != 0 && precision != 3) {
        return silt_fail(err, SILT_EINVALID, "TO_TIMESTAMP_LTZ takes a precision of 0 or 3");
    }
    const silt_column *epoch = call->args[0];
    double millis =
        silt_type_is_float(epoch->type)
            ? silt_column_float(epoch, row)
            : (double)(silt_i128)(silt_column_int(epoch, row) / silt_pow10(epoch->type->scale));
    if (!precision) millis *= 1000;
    int64_t year_0 = silt_date_to_days((silt_date){0, 1, 1}) * DAY_MILLIS;
    int64_t year_10000 = silt_date_to_days((silt_date){10000, 1, 1}) * DAY_MILLIS;
    if (!(millis >= (double)year_0 && millis < (double)year_10000)) return silt_give_null(out);
    return silt_give_int(out, (silt_i128)(int64_t)millis * 1000);
}
