/* The proleptic Gregorian calendar, counted in days from 1970-01-01. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SILT_DAY_SECONDS 86400LL
#define SILT_SECOND_MICROS 1000000LL
#define SILT_SECOND_NANOS 1000000000LL

typedef struct {
    int64_t year;
    int month, day; /* from 1 */
} silt_date;

static inline int64_t silt_floor_div(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t silt_floor_mod(int64_t value, int64_t divisor) {
    int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}

static inline int silt_days_in_month(int64_t year, int month) {
    if (month != 2) return 30 + ((month + month / 8) & 1);
    return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

static inline bool silt_date_is_valid(silt_date date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= silt_days_in_month(date.year, date.month);
}

/* Both directions count years from March, which puts the leap day last, in cycles of 400. */
static inline int64_t silt_date_to_days(silt_date date) {
    int64_t year = date.year - (date.month <= 2);
    int64_t cycle = silt_floor_div(year, 400), in_cycle = year - cycle * 400;
    int in_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    return cycle * 146097 + in_cycle * 365 + in_cycle / 4 - in_cycle / 100 + in_year - 719468;
}

static inline silt_date silt_date_of_days(int64_t days) {
    int64_t cycle = silt_floor_div(days + 719468, 146097);
    int day = (int)(days + 719468 - cycle * 146097);
    int year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= year * 365 + year / 4 - year / 100;
    int month = (5 * day + 2) / 153;
    return (silt_date){cycle * 400 + year + (month >= 10), (month + 2) % 12 + 1,
                       day - (153 * month + 2) / 5 + 1};
}
