/* What the kernels of dates and times share. */
#pragma once

#include "base/calendar.h"
#include "column/text.h"
#include "sql/function/kernels.h"

/* Either side of 1970. Microseconds in 64 bits reach a little further. */
#define SILT_MAX_YEARS 200000LL
#define SILT_MAX_SECONDS (SILT_MAX_YEARS * 365 * SILT_DAY_SECONDS)

/* Of a date, time or timestamp, without regard to any zone. A time is one of 1970-01-01. */
silt_moment silt_moment_of(const silt_column *column, size_t row);
SILT_CHECKED silt_status silt_give_moment(silt_column *out, silt_moment moment, silt_error *err);
SILT_CHECKED silt_status silt_time_out_of_range(silt_error *err);

/* Appends the value of a text as Flink's CAST reads it, for a date, time, timestamp or float. False
 * if Flink does not take the text. */
bool silt_parse_as_flink(silt_column *out, silt_slice text, const silt_zone *zone);
