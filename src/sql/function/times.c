/* Adding intervals to dates and times, and formatting them by Java's patterns. */
#include "base/calendar.h"
#include "column/date_pattern.h"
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

/* The letters that mean the same to both of the formatters that Flink uses. */
static silt_status format(silt_moment moment, silt_slice pattern, silt_column *out,
                          silt_error *err) {
    if (memmem(pattern.data, pattern.size, "SSSSSSS", 7)) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use up to six S",
                              "digits past microseconds are not supported in a date format");
    }
    SILT_TRY(silt_date_pattern_print(pattern, "yMdDEHhamsS", moment, &out->bytes, err));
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
