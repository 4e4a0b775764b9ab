/* Dates and times, out of each of MySQL's encodings and into one form. */
#pragma once

#include "base/calendar.h"
#include "source/mysql/wire.h"

/* The date need not be on the calendar. */
typedef struct {
    silt_date date;
    int64_t micros; /* of the day */
} silt_mysql_datetime;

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

/* In the binlog a big-endian whole part is followed by a byte for every two digits of fraction. */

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
    uint64_t stored = silt_big_endian(value.data, value.size), zero = 1ULL << (8 * value.size - 1);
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
    int bits = (int)silt_little_endian(value.data, 3);
    return (silt_date){bits >> 9, bits >> 5 & 15, bits & 31};
}

/* Microseconds since the epoch; 0 is the zero date. */
static inline int64_t silt_mysql_logged_timestamp(silt_slice value) {
    size_t fraction_size = value.size - 4;
    return (int64_t)silt_big_endian(value.data, 4) * SILT_SECOND_MICROS +
           (int64_t)silt_big_endian(value.data + 4, fraction_size) *
               silt_mysql_fraction_unit(fraction_size);
}

/* A result set has plain fields, and leaves out the last ones when they are zero. */

static inline int64_t silt_mysql_selected_clock(silt_wire *fields) {
    uint64_t seconds = 0;
    for (int i = 0; i < 3; i++) seconds = seconds * 60 + silt_wire_int(fields, 1);
    return (int64_t)(seconds * SILT_SECOND_MICROS + silt_wire_int(fields, 4));
}

static inline silt_mysql_datetime silt_mysql_selected_datetime(silt_slice value) {
    silt_wire fields = silt_wire_of(value);
    silt_mysql_datetime result = {.date.year = (int64_t)silt_wire_int(&fields, 2)};
    result.date.month = (int)silt_wire_int(&fields, 1);
    result.date.day = (int)silt_wire_int(&fields, 1);
    if (value.size > 4) result.micros = silt_mysql_selected_clock(&fields);
    return result;
}

static inline int64_t silt_mysql_selected_time(silt_slice value) {
    silt_wire fields = silt_wire_of(value);
    bool is_negative = silt_wire_int(&fields, 1);
    int64_t micros = (uint16_t)silt_wire_int(&fields, 4) * SILT_DAY_SECONDS * SILT_SECOND_MICROS;
    micros += silt_mysql_selected_clock(&fields);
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
