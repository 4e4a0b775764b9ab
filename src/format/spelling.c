#include "format/spelling.h"

#include "base/calendar.h"

void silt_spell_big_decimal(silt_i128 unscaled, int32_t scale, silt_buf *out) {
    silt_i128 size = unscaled < 0 ? -unscaled : unscaled;
    int32_t digits = 1;
    while (digits < 38 && size >= silt_pow10(digits)) digits++;
    int32_t exponent = digits - 1 - scale;
    bool is_plain = scale >= 0 && exponent >= -6;
    silt_print_decimal(unscaled, is_plain ? scale : digits - 1, out);
    if (!is_plain) silt_buf_printf(out, "E%+d", exponent);
}

/* The fraction in groups of three digits, and the seconds only if `has_seconds` or not zero. */
static void spell_clock(int64_t second, int32_t nanos, bool has_seconds, silt_buf *out) {
    int32_t digits = !nanos ? 0 : nanos % 1000 ? 9 : nanos % 1000000 ? 6 : 3;
    silt_print_time(second * SILT_SECOND_NANOS + nanos, digits, out);
    if (!has_seconds && !digits && second % 60 == 0) out->size -= strlen(":00");
}

void silt_spell_as_java_object(const silt_column *column, size_t row, silt_buf *out) {
    const silt_type *type = column->type;
    if (type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(out, silt_column_int(column, row) ? "true" : "false");
    } else if (type->kind == SILT_DECIMAL) {
        silt_spell_big_decimal(silt_column_int(column, row), type->scale, out);
    } else if (type->kind == SILT_TIME) {
        int32_t millis = SILT_VALUES(int32_t, column)[row];
        spell_clock(millis / 1000, millis % 1000 * 1000000, false, out);
    } else if (silt_type_is_timestamp(type)) {
        silt_moment moment = silt_column_moment(column, row);
        bool is_instant = type->kind == SILT_TIMESTAMP_LTZ;
        silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
        silt_buf_add_char(out, 'T');
        spell_clock(silt_floor_mod(moment.seconds, SILT_DAY_SECONDS), moment.nanos, is_instant,
                    out);
        if (is_instant) silt_buf_add_char(out, 'Z');
    } else {
        silt_value_print(column, row, NULL, out);
    }
}
