/* The kernels that the table of functions names. */
#pragma once

#include "sql/function/function.h"

/* numbers.c */
silt_kernel silt_kernel_add, silt_kernel_subtract, silt_kernel_multiply, silt_kernel_divide,
    silt_kernel_modulo, silt_kernel_round, silt_kernel_math;

/* strings.c */
silt_kernel silt_kernel_substring, silt_kernel_left, silt_kernel_right, silt_kernel_lpad,
    silt_kernel_rpad, silt_kernel_replace, silt_kernel_reverse;

/* times.c */
silt_kernel silt_kernel_add_months, silt_kernel_add_millis, silt_kernel_date_format,
    silt_kernel_from_unixtime, silt_kernel_to_timestamp_ltz;

/* values.c */
silt_kernel silt_kernel_greatest, silt_kernel_least, silt_kernel_map, silt_kernel_map_get;

static inline int64_t silt_call_int(const silt_call *call, size_t arg, size_t row) {
    return SILT_VALUES(int64_t, call->args[arg])[row];
}

static inline silt_slice silt_call_text(const silt_call *call, size_t arg, size_t row) {
    return silt_column_bytes(call->args[arg], row);
}
