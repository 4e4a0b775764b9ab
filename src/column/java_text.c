#include "column/java_text.h"

#include "base/calendar.h"

/* LocalDateTime.toString: the seconds and the fraction only as far as they are not zero. */
static void print_local_date_time(silt_moment moment, silt_buf *out) {
    int64_t second = silt_floor_mod(moment.seconds, SILT_DAY_SECONDS);
    int32_t digits = !moment.nanos ? 0 : moment.nanos % 1000 ? 9 : moment.nanos % 1000000 ? 6 : 3;
    silt_print_date(silt_floor_div(moment.seconds, SILT_DAY_SECONDS), out);
    silt_buf_add_char(out, 'T');
    silt_print_time(second * SILT_SECOND_NANOS + moment.nanos, digits, out);
    if (!digits && second % 60 == 0) out->size -= strlen(":00");
}

void silt_value_print_java(const silt_column *column, size_t row, silt_java_spelling spelling,
                           silt_buf *out) {
    const silt_type *type = column->type;
    bool internal = spelling == SILT_JAVA_INTERNAL;
    if (type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(out, silt_column_int(column, row) ? "true" : "false");
    } else if (internal && (type->kind == SILT_DATE || type->kind == SILT_TIME)) {
        silt_print_decimal(silt_column_int(column, row), 0, out);
    } else if (internal && silt_type_is_timestamp(type)) {
        print_local_date_time(silt_column_moment(column, row), out);
    } else {
        silt_value_print(column, row, silt_zone_local(), out);
    }
    if (!internal && type->kind == SILT_TIME && type->precision > 0) {
        while (out->data[out->size - 1] == '0' && out->data[out->size - 2] != '.') out->size--;
    }
}
