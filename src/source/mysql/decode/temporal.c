#include "source/mysql/decode/temporal.h"

static void add_digits(int64_t value, size_t count, silt_buf *out) {
    char *digits = silt_buf_extend(out, count);
    for (; count; value /= 10) digits[--count] = (char)('0' + value % 10);
}

void silt_mysql_print_time(int64_t micros, int32_t scale, silt_buf *out) {
    if (micros < 0) silt_buf_add_char(out, '-');
    int64_t magnitude = llabs(micros), seconds = magnitude / SILT_SECOND_MICROS;
    add_digits(seconds / 3600, seconds >= 100 * 3600 ? 3 : 2, out);
    silt_buf_add_char(out, ':');
    add_digits(seconds / 60 % 60, 2, out);
    silt_buf_add_char(out, ':');
    add_digits(seconds % 60, 2, out);
    if (scale == 0) return;
    silt_buf_add_char(out, '.');
    add_digits(magnitude % SILT_SECOND_MICROS, 6, out);
    out->size -= (size_t)(6 - scale);
}

void silt_mysql_print_date(silt_date date, silt_buf *out) {
    add_digits(date.year, 4, out);
    silt_buf_add_char(out, '-');
    add_digits(date.month, 2, out);
    silt_buf_add_char(out, '-');
    add_digits(date.day, 2, out);
}

void silt_mysql_print_datetime(silt_mysql_datetime value, silt_buf *out) {
    silt_mysql_print_date(value.date, out);
    silt_buf_add_char(out, ' ');
    silt_mysql_print_time(value.micros, 6, out);
}
