#include "column/action_text.h"

#include <ctype.h>

#include "base/calendar.h"
#include "column/text.h"

enum { MAX_DIGITS = 96, LEAST_PLAIN_EXPONENT = -6 };

void silt_action_print_number(silt_slice number, silt_buf *out) {
    char digits[MAX_DIGITS + 1];
    int count = 0, scale = 0;
    bool is_negative = number.size && number.data[0] == '-', in_fraction = false;
    size_t at = is_negative;
    for (; at < number.size && number.data[at] != 'E'; at++) {
        char c = number.data[at];
        if (count == MAX_DIGITS || (c != '.' && !isdigit((uint8_t)c))) {
            silt_buf_add_slice(out, number);
            return;
        }
        scale += in_fraction;
        in_fraction |= c == '.';
        if (c != '.' && (count || c != '0')) digits[count++] = c;
    }
    if (!in_fraction) {
        silt_buf_add_slice(out, number);
        return;
    }
    if (at < number.size) {
        char exponent[8] = {0};
        memcpy(exponent, number.data + at + 1, SILT_MIN(number.size - at, sizeof exponent) - 1);
        scale -= (int)strtol(exponent, NULL, 10);
    }
    for (; count && digits[count - 1] == '0'; count--) scale--;
    digits[count] = '\0';
    int point = count - scale;
    if (is_negative && count) silt_buf_add_char(out, '-');
    if (!count || !scale) {
        silt_buf_add_text(out, count ? digits : "0");
    } else if (scale < 0 || point - 1 < LEAST_PLAIN_EXPONENT) {
        silt_buf_printf(out, "%c%s%sE%+d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
    } else if (point > 0) {
        silt_buf_printf(out, "%.*s.%s", point, digits, digits + point);
    } else {
        silt_buf_printf(out, "0.%.*s%s", -point, "00000", digits);
    }
}

/* As LocalTime prints itself. */
static void print_time(int64_t millis, silt_buf *out) {
    silt_print_time(millis * 1000000, millis % 1000 ? 3 : 0, out);
    if (millis % 60000 == 0) out->size -= strlen(":00");
}

static void print_timestamp(silt_moment moment, int32_t digits, silt_buf *out) {
    silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
    silt_buf_add_char(out, ' ');
    int64_t second = silt_floor_mod(moment.seconds, SILT_DAY_SECONDS);
    silt_print_time(second * SILT_SECOND_NANOS + moment.nanos, digits, out);
}

void silt_action_print_column(const silt_column *column, int32_t fraction_digits,
                              silt_column *out) {
    silt_kind kind = column->type->kind;
    SILT_LOCAL(silt_buf) number = {0};
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(out);
            continue;
        }
        if (kind == SILT_BOOLEAN) {
            silt_buf_add_text(&out->bytes, silt_column_int(column, row) ? "true" : "false");
        } else if (kind == SILT_DECIMAL || silt_type_is_float(column->type)) {
            number.size = 0;
            silt_value_print(column, row, NULL, &number);
            silt_action_print_number((silt_slice){number.data, number.size}, &out->bytes);
        } else if (kind == SILT_TIME) {
            print_time(SILT_VALUES(int32_t, column)[row], &out->bytes);
        } else if (silt_type_is_timestamp(column->type)) {
            print_timestamp(silt_column_moment(column, row), fraction_digits, &out->bytes);
        } else {
            silt_value_print(column, row, NULL, &out->bytes);
        }
        silt_column_end_value(out);
    }
}
