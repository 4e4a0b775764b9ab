/* Values as text, and back. */
#pragma once

#include "base/zone.h"
#include "column/column.h"

/* As Flink's CAST to STRING: TRUE, 1.0E10, 1.50, 2024-02-29 12:34:56.120, [1, NULL], {a=1}, (1, x).
 * Binary values are their own bytes. `zone` is for TIMESTAMP_LTZ. */
void silt_value_print(const silt_column *column, size_t row, const silt_zone *zone, silt_buf *out);

/* As JSON: numbers and booleans bare; NaN, infinities, decimals and times as strings; binary as
 * hex; ARRAY a list, ROW an object, MAP a list of [key, value]. */
void silt_value_print_json(const silt_column *column, size_t row, const silt_zone *zone,
                           silt_buf *out);

/* Appends the value that `text` spells, for a type that is not nested. Surplus decimals round half
 * up, surplus fractions of a second are cut, and lengths are not checked. */
SILT_CHECKED silt_status silt_value_parse(silt_column *column, silt_slice text,
                                          const silt_zone *zone, silt_error *err);

void silt_print_json_string(silt_slice text, silt_buf *out); /* bad UTF-8 becomes U+FFFD */
void silt_print_decimal(silt_i128 unscaled, int32_t scale, silt_buf *out);
void silt_print_double(double value, silt_buf *out); /* Java's spelling, shortest digits */
void silt_print_float(float value, silt_buf *out);
void silt_print_date(int64_t days, silt_buf *out);
void silt_print_time(int64_t nanos_of_day, int32_t precision, silt_buf *out);

/* A timestamp of either storage, as whole seconds (floored) and nanoseconds. */
typedef struct {
    int64_t seconds;
    int32_t nanos;
} silt_moment;

silt_moment silt_column_moment(const silt_column *column, size_t row);
void silt_column_add_moment(silt_column *column, silt_moment moment); /* cut to the precision */
