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

/* Without a fraction, TIME and DATETIME are little-endian numbers whose decimal digits spell the
 * value. With one, they are big-endian counts of its last digit. */

static const int64_t micros_by_scale[] = {1000000, 100000, 10000, 1000, 100, 10, 1};

size_t silt_mysql_old_time_size(int32_t scale) {
    return (const size_t[]){3, 4, 4, 5, 5, 5, 6}[scale];
}

size_t silt_mysql_old_datetime_size(int32_t scale) {
    return (const size_t[]){8, 6, 6, 7, 7, 7, 8}[scale];
}

static int64_t micros_of_digits(int64_t hhmmss) {
    return (hhmmss / 10000 * 3600 + hhmmss / 100 % 100 * 60 + hhmmss % 100) * SILT_SECOND_MICROS;
}

int64_t silt_mysql_old_time(silt_slice value, int32_t scale) {
    if (!scale) return micros_of_digits((int64_t)(silt_little_endian(value.data, 3) << 40) >> 40);
    int64_t zero = 839LL * 3600 * SILT_SECOND_MICROS;
    return (int64_t)silt_big_endian(value.data, value.size) * micros_by_scale[scale] - zero;
}

/* A year that MySQL does not have gives the zero date. */
static silt_date date_of(uint64_t year, uint64_t month, uint64_t day) {
    return year > 9999 ? (silt_date){0} : (silt_date){(int64_t)year, (int)month, (int)day};
}

silt_mysql_datetime silt_mysql_old_datetime(silt_slice value, int32_t scale) {
    if (!scale) {
        uint64_t digits = silt_little_endian(value.data, 8), date = digits / 1000000;
        return (silt_mysql_datetime){date_of(date / 10000, date / 100 % 100, date % 100),
                                     micros_of_digits((int64_t)(digits % 1000000))};
    }
    uint64_t day = SILT_DAY_SECONDS * SILT_SECOND_MICROS;
    uint64_t micros = silt_big_endian(value.data, value.size) * (uint64_t)micros_by_scale[scale];
    uint64_t days = micros / day, months = days / 32;
    return (silt_mysql_datetime){date_of(months / 13, months % 13, days % 32),
                                 (int64_t)(micros % day)};
}

int64_t silt_mysql_old_timestamp(silt_slice value, int32_t scale) {
    uint64_t seconds = (scale ? silt_big_endian : silt_little_endian)(value.data, 4);
    return (int64_t)seconds * SILT_SECOND_MICROS +
           (int64_t)silt_big_endian(value.data + 4, value.size - 4) * micros_by_scale[scale];
}
