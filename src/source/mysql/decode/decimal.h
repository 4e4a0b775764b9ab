/* MySQL's packed DECIMAL: big-endian groups of up to nine digits, counted outwards from the point,
 * with the first bit flipped, and every bit flipped for a negative number. */
#pragma once

#include "base/buf.h"

size_t silt_mysql_decimal_size(int32_t precision, int32_t scale);

/* `bytes` has that size. The unscaled value is for up to 38 digits. */
silt_i128 silt_mysql_decimal_value(const char *bytes, int32_t precision, int32_t scale);
void silt_mysql_decimal_print(const char *bytes, int32_t precision, int32_t scale, silt_buf *out);

/* Adds a number's text without the leading zeros that ZEROFILL gives it. */
void silt_mysql_add_unpadded(silt_slice number, silt_buf *out);
