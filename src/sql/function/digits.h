/* Decimal numbers of any size as their digits, for rounding and spelling them as Java does. */
#pragma once

#include "column/column.h"

/* digits × 10^exponent. The digits have no leading zero, so zero has none. */
typedef struct {
    bool negative;
    silt_buf digits;
    int64_t exponent;
} silt_digits;

silt_digits silt_digits_read(silt_slice number); /* well formed, such as -1.50E7 */
silt_digits silt_digits_of(const silt_column *numbers, size_t row); /* finite; the shortest */
void silt_digits_clear(silt_digits *number);

/* Drops what lies beyond `scale` digits after the point, or rounds it half up. */
void silt_digits_round(silt_digits *number, int64_t scale, bool half_up);
double silt_digits_to_double(const silt_digits *number);

void silt_digits_print_plain(const silt_digits *number, int64_t scale, silt_buf *out); /* no sign */
void silt_digits_print(const silt_digits *number, silt_buf *out); /* BigDecimal.toString */
