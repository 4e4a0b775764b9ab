#include "api/library/values.h"

#include <inttypes.h>
#include <math.h>

#include "base/calendar.h"
#include "base/utf8.h"
#include "column/cast.h"

static silt_status fail_fit(const silt_column *column, silt_buf *value, silt_error *err) {
    return silt_fail(err, SILT_EINVALID, "%s does not fit the type %s", silt_buf_text(value),
                     silt_type_name(silt_type_with_nullable(column->type, true)));
}

silt_status silt_put_exact(silt_column *column, silt_i128 unscaled, int32_t scale,
                           silt_error *err) {
    const silt_type *type = column->type;
    if (silt_type_is_integer(type) && scale && unscaled % silt_pow10(scale) == 0) {
        unscaled /= silt_pow10(scale);
        scale = 0;
    }
    int32_t shift = type->scale - scale;
    bool widens =
        shift > 0 && unscaled < silt_pow10(38 - shift) && unscaled > -silt_pow10(38 - shift);
    silt_i128 scaled = widens ? unscaled * silt_pow10(shift) : unscaled;
    if (!silt_type_is_float(type) && (widens || shift == 0) && silt_type_holds(type, scaled)) {
        silt_column_add_int(column, scaled);
        return SILT_OK;
    }
    SILT_LOCAL(silt_buf) text = {0};
    silt_print_decimal(unscaled, scale, &text);
    if (!silt_type_is_integer(type) &&
        silt_value_parse(column, silt_buf_slice(&text), NULL, err) == SILT_OK) {
        return SILT_OK;
    }
    return fail_fit(column, &text, err);
}

silt_status silt_put_real(silt_column *column, double value, silt_error *err) {
    const silt_type *type = column->type;
    bool overflows = type->kind == SILT_FLOAT && isinf((float)value) && !isinf(value);
    if (silt_type_is_float(type) && !overflows) {
        silt_column_add_float(column, value);
        return SILT_OK;
    }
    if (silt_type_is_integer(type) && value == trunc(value) && fabs(value) < 1e30) {
        return silt_put_exact(column, (silt_i128)value, 0, err);
    }
    if (type->kind == SILT_DECIMAL && silt_add_double_as_decimal(column, value)) return SILT_OK;
    SILT_LOCAL(silt_buf) text = {0};
    silt_print_double(value, &text);
    return fail_fit(column, &text, err);
}

silt_status silt_put_moment(silt_column *column, silt_moment moment, silt_error *err) {
    const silt_type *type = column->type;
    int64_t day = silt_floor_div(moment.seconds, SILT_DAY_SECONDS);
    bool fits = type->kind == SILT_TIME ? day == 0
                                        : day >= silt_date_to_days((silt_date){0, 1, 1}) &&
                                              day <= silt_date_to_days((silt_date){9999, 12, 31});
    if (!fits || moment.nanos < 0 || moment.nanos >= SILT_SECOND_NANOS) {
        SILT_LOCAL(silt_buf) text = {0};
        silt_buf_printf(&text, "the time of %" PRId64 " s and %" PRId32 " ns", moment.seconds,
                        moment.nanos);
        return fail_fit(column, &text, err);
    }
    if (type->kind == SILT_DATE) {
        silt_column_add_int(column, day);
    } else if (type->kind == SILT_TIME) {
        silt_i128 nanos = moment.nanos - moment.nanos % silt_pow10(9 - type->precision);
        silt_column_add_int(column, (silt_i128)moment.seconds * 1000 + nanos / 1000000);
    } else {
        silt_column_add_moment(column, moment);
    }
    return SILT_OK;
}

silt_status silt_put_spelt(silt_column *column, silt_slice text, const silt_zone *zone,
                           silt_error *err) {
    /* A cast would drop the fraction. */
    const char *c = silt_type_is_integer(column->type) ? memchr(text.data, '.', text.size) : NULL;
    for (; c && c < text.data + text.size; c++) {
        if (*c < '1' || *c > '9') continue;
        SILT_LOCAL(silt_buf) value = {0};
        silt_buf_add_slice(&value, text);
        return fail_fit(column, &value, err);
    }
    return silt_value_parse(column, text, zone, err);
}

silt_status silt_put_bytes(silt_column *column, silt_slice bytes, silt_error *err) {
    if (bytes.size > INT32_MAX) {
        return silt_fail(err, SILT_EINVALID, "a value is longer than the limit of 2 GiB");
    }
    if (silt_type_is_text(column->type) && !silt_utf8_is_valid(bytes)) {
        return silt_fail(err, SILT_EINVALID, "the text is not valid UTF-8");
    }
    silt_column_add_bytes(column, bytes);
    return SILT_OK;
}
