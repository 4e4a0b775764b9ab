/* Exact arithmetic beyond 128 bits. */
#pragma once

#include "base/mem.h"

/* Holds 38 digits scaled by 76 more. */
__extension__ typedef _BitInt(448) silt_wide;

static inline silt_wide silt_wide_abs(silt_wide value) {
    return value < 0 ? -value : value;
}

/* Out of line, since GCC 14 can lose the sign of a factor that it knows to have 128 bits. */
silt_wide silt_wide_multiply(silt_wide a, silt_wide b);

/* Rounds half away from zero. */
static inline silt_wide silt_wide_divide(silt_wide dividend, silt_wide divisor) {
    silt_wide size = silt_wide_abs(divisor);
    silt_wide quotient = (2 * silt_wide_abs(dividend) + size) / (2 * size);
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

/* False if it does not fit. The overflow builtins crash clang-tidy 21 at 128 bits. */
static inline bool silt_wide_narrow(silt_wide value, silt_i128 *out) {
    *out = (silt_i128)value;
    return *out == value;
}
