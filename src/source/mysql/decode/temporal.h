/* Dates and times, out of each of MySQL's encodings and into one form. */
#pragma once

#include "base/calendar.h"
#include "source/mysql/decode/cells.h"
#include "source/mysql/wire.h"

/* The date need not be on the calendar. */
typedef struct {
    silt_date date;
    int64_t micros; /* of the day */
} silt_mysql_datetime;

/* The calendar's functions, for years from 0 on, with no branch that depends on the month. */

static inline bool silt_mysql_date_is_valid(silt_date date) {
    static const uint8_t days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return ((unsigned)date.month <= 12 && (unsigned)date.day - 1 < days[date.month]) ||
           silt_date_is_valid(date);
}

static inline int64_t silt_mysql_date_to_days(silt_date date) {
    static const uint16_t from_march[] = {0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
    uint32_t year = (uint32_t)date.year + 400 - (date.month <= 2), centuries = year / 100;
    return year * 365LL + year / 4 - centuries + centuries / 4 + from_march[date.month] + date.day -
           (719469 + 146097);
}

/* The server's form in memory, which JSON holds too: bit fields above 24 bits of microseconds. A
 * negative time is the negation of the whole. */

static inline int64_t silt_mysql_unpack_time(int64_t packed) {
    uint64_t bits = packed < 0 ? -(uint64_t)packed : (uint64_t)packed, clock = bits >> 24;
    uint64_t seconds = (clock >> 12 & 0x3ff) * 3600 + (clock >> 6 & 63) * 60 + (clock & 63);
    int64_t micros = (int64_t)(seconds * SILT_SECOND_MICROS + (bits & 0xffffff));
    return packed < 0 ? -micros : micros;
}

static inline silt_mysql_datetime silt_mysql_unpack_datetime(int64_t packed) {
    int64_t months = packed >> 46 & 0x1ffff;
    return (silt_mysql_datetime){{months / 13, (int)(months % 13), (int)(packed >> 41 & 31)},
                                 silt_mysql_unpack_time(packed & ((1LL << 41) - 1))};
}

/* In the binlog a big-endian whole part is followed by a byte for every two digits of fraction.
 * These values are cells. */

static inline size_t silt_mysql_fraction_size(int32_t scale) {
    return (size_t)(scale + 1) / 2;
}

static inline int64_t silt_mysql_fraction_unit(size_t size) {
    return size == 1 ? 10000 : size == 2 ? 100 : 1;
}

/* TIME and DATETIME are each one signed number, stored with an offset so that their bytes sort. */
static inline int64_t silt_mysql_logged_packed(silt_slice value, size_t whole_size) {
    SILT_ASSERT(value.size >= whole_size && value.size <= whole_size + 3);
    size_t fraction_size = value.size - whole_size;
    uint64_t stored = silt_cell_big_endian(value.data, value.size),
             zero = 1ULL << (8 * value.size - 1);
    uint64_t bits = stored < zero ? zero - stored : stored - zero;
    uint64_t fraction = bits & ((1ULL << (8 * fraction_size)) - 1);
    uint64_t packed = (bits >> (8 * fraction_size) << 24) +
                      fraction * (uint64_t)silt_mysql_fraction_unit(fraction_size);
    return (int64_t)(stored < zero ? -packed : packed);
}

static inline int64_t silt_mysql_logged_time(silt_slice value) {
    return silt_mysql_unpack_time(silt_mysql_logged_packed(value, 3));
}

static inline silt_mysql_datetime silt_mysql_logged_datetime(silt_slice value) {
    return silt_mysql_unpack_datetime(silt_mysql_logged_packed(value, 5));
}

static inline silt_date silt_mysql_logged_date(silt_slice value) {
    int bits = (int)silt_cell_unsigned(value.data, 3);
    return (silt_date){bits >> 9, bits >> 5 & 15, bits & 31};
}

/* Microseconds since the epoch; 0 is the zero date. */
static inline int64_t silt_mysql_logged_timestamp(silt_slice value) {
    size_t fraction_size = value.size - 4, fraction_bits = 8 * fraction_size;
    uint64_t stored = silt_cell_big_endian(value.data, value.size);
    return (int64_t)(stored >> fraction_bits) * SILT_SECOND_MICROS +
           (int64_t)(stored & ((1ULL << fraction_bits) - 1)) *
               silt_mysql_fraction_unit(fraction_size);
}

/* A result set has plain fields, and leaves out the last ones when they are zero. */

/* `clock` has a byte each for hours, minutes and seconds. */
static inline int64_t silt_mysql_selected_clock(uint64_t clock, uint64_t micros) {
    uint64_t seconds = (clock & 0xff) * 3600 + (clock >> 8 & 0xff) * 60 + (clock >> 16 & 0xff);
    return (int64_t)(seconds * SILT_SECOND_MICROS + micros);
}

static inline silt_mysql_datetime silt_mysql_selected_datetime(silt_slice value) {
    uint64_t fields = silt_cell_word(value.data), micros = silt_cell_unsigned(value.data + 7, 4);
    uint32_t date = value.size >= 4 ? (uint32_t)fields : 0;
    return (silt_mysql_datetime){
        {(int)(date & 0xffff), (int)(date >> 16 & 0xff), (int)(date >> 24)},
        silt_mysql_selected_clock(value.size >= 7 ? fields >> 32 : 0,
                                  value.size >= 11 ? micros : 0)};
}

static inline int64_t silt_mysql_selected_time(silt_slice value) {
    silt_wire fields = silt_wire_of(value);
    bool is_negative = silt_wire_int(&fields, 1);
    int64_t micros = (uint16_t)silt_wire_int(&fields, 4) * SILT_DAY_SECONDS * SILT_SECOND_MICROS;
    uint64_t clock = silt_wire_int(&fields, 3);
    micros += silt_mysql_selected_clock(clock, silt_wire_int(&fields, 4));
    return is_negative ? -micros : micros;
}

/* As MySQL prints them: -838:59:59.00, 2024-02-29, 2024-02-29 12:00:00.000000. */
void silt_mysql_print_time(int64_t micros, int32_t scale, silt_buf *out);
void silt_mysql_print_date(silt_date date, silt_buf *out);
void silt_mysql_print_datetime(silt_mysql_datetime value, silt_buf *out);

/* The formats from before MySQL 5.6 and MariaDB 10.1, which a table keeps until it is rebuilt. Only
 * MariaDB's have a fraction. */
size_t silt_mysql_old_time_size(int32_t scale);
size_t silt_mysql_old_datetime_size(int32_t scale);
int64_t silt_mysql_old_time(silt_slice value, int32_t scale);
silt_mysql_datetime silt_mysql_old_datetime(silt_slice value, int32_t scale);
int64_t silt_mysql_old_timestamp(silt_slice value, int32_t scale);
