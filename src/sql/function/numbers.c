/* Arithmetic as Flink does it on integers and decimals: the exact result, rounded half up to the
 * result's scale (toward zero for an integer). A decimal that does not fit is NULL. */
#include <math.h>
#include <stdio.h>

#include "column/decimal.h"
#include "column/text.h"
#include "sql/function/kernels.h"

static silt_wide scale_up(silt_wide value, int32_t digits) {
    for (; digits > 38; digits -= 38) value *= silt_pow10(38);
    return value * silt_pow10(digits);
}

static silt_status add_exact(silt_column *out, silt_wide value, int32_t scale, silt_error *err) {
    const silt_type *type = out->type;
    if (type->kind != SILT_DECIMAL) {
        silt_wide limit = (silt_wide)1 << (8 * silt_storage_width(type->storage) - 1);
        if (value < -limit || value >= limit) {
            return silt_fail(err, SILT_EINVALID, "a result is out of range for %s",
                             silt_type_name(type));
        }
    } else {
        value = scale > type->scale ? silt_wide_divide(value, scale_up(1, scale - type->scale))
                                    : scale_up(value, type->scale - scale);
        if (silt_wide_abs(value) >= silt_pow10(type->precision)) {
            silt_column_add_null(out);
            return SILT_OK;
        }
    }
    silt_column_add_int(out, (silt_i128)value);
    return SILT_OK;
}

typedef struct {
    silt_wide a, b;
    int32_t scale; /* of both */
} operands;

static operands aligned(const silt_call *call, size_t row) {
    const silt_column *a = call->args[0], *b = call->args[1];
    int32_t scale = SILT_MAX(a->type->scale, b->type->scale);
    return (operands){scale_up(silt_column_int(a, row), scale - a->type->scale),
                      scale_up(silt_column_int(b, row), scale - b->type->scale), scale};
}

silt_status silt_kernel_add(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    operands x = aligned(call, row);
    return add_exact(out, x.a + x.b, x.scale, err);
}

silt_status silt_kernel_subtract(const silt_call *call, size_t row, silt_column *out,
                                 silt_error *err) {
    operands x = aligned(call, row);
    return add_exact(out, x.a - x.b, x.scale, err);
}

silt_status silt_kernel_multiply(const silt_call *call, size_t row, silt_column *out,
                                 silt_error *err) {
    const silt_column *a = call->args[0], *b = call->args[1];
    return add_exact(out, (silt_wide)silt_column_int(a, row) * silt_column_int(b, row),
                     a->type->scale + b->type->scale, err);
}

static silt_status check_divisor(const silt_call *call, size_t row, silt_error *err) {
    if (silt_column_int(call->args[1], row) != 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "divide by NULLIF(divisor, 0) to get NULL instead",
                          "division by zero");
}

silt_status silt_kernel_divide(const silt_call *call, size_t row, silt_column *out,
                               silt_error *err) {
    SILT_TRY(check_divisor(call, row, err));
    if (out->type->kind != SILT_DECIMAL) {
        silt_i128 dividend = silt_column_int(call->args[0], row);
        return add_exact(out, dividend / silt_column_int(call->args[1], row), 0, err);
    }
    operands x = aligned(call, row);
    int32_t scale = out->type->scale;
    return add_exact(out, silt_wide_divide(scale_up(x.a, scale), x.b), scale, err);
}

silt_status silt_kernel_modulo(const silt_call *call, size_t row, silt_column *out,
                               silt_error *err) {
    SILT_TRY(check_divisor(call, row, err));
    operands x = aligned(call, row);
    return add_exact(out, x.a % x.b, x.scale, err);
}

/* Flink rounds the shortest decimal spelling, so 1.005 goes up although its double is below it. */
static double round_float(double value, int digits) {
    if (!isfinite(value)) return value;
    SILT_LOCAL(silt_buf) text = {0};
    silt_print_double(value, &text);
    const char *spelling = silt_buf_text(&text), *exponent = strchrnul(spelling, 'E');
    char shifted[64];
    snprintf(shifted, sizeof shifted, "%.*se%ld", (int)(exponent - spelling), spelling,
             (*exponent ? strtol(exponent + 1, NULL, 10) : 0) + digits);
    long double scaled = strtold(shifted, NULL);
    if (fabsl(scaled) >= 1e18L) return value;
    snprintf(shifted, sizeof shifted, "%llde%d", llroundl(scaled), -digits);
    return strtod(shifted, NULL);
}

silt_status silt_kernel_round(const silt_call *call, size_t row, silt_column *out,
                              silt_error *err) {
    const silt_column *number = call->args[0];
    int64_t wanted = silt_call_int(call, 1, row);
    int32_t digits = (int32_t)SILT_MAX(-400, SILT_MIN(wanted, 400));
    if (silt_type_is_float(number->type)) {
        silt_column_add_float(out, round_float(silt_column_float(number, row), digits));
        return SILT_OK;
    }
    int32_t scale = number->type->scale;
    silt_wide unit = scale_up(1, SILT_MAX(0, SILT_MIN(scale - digits, 40)));
    return add_exact(out, silt_wide_divide(silt_column_int(number, row), unit) * unit, scale, err);
}

silt_status silt_kernel_math(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    (void)err;
    SILT_APPEND(double, out, call->function->math(SILT_VALUES(double, call->args[0])[row]));
    return SILT_OK;
}
