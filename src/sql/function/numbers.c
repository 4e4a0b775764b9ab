/* Arithmetic as Flink does it on integers and decimals: the exact result, rounded half up to the
 * result's scale (toward zero for an integer). A decimal that does not fit is NULL. */
#include <math.h>

#include "column/decimal.h"
#include "sql/function/digits.h"
#include "sql/function/kernels.h"

static silt_wide scale_up(silt_wide value, int32_t digits) {
    for (; digits > 38; digits -= 38) value = silt_wide_multiply(value, silt_pow10(38));
    return digits ? silt_wide_multiply(value, silt_pow10(digits)) : value;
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

SILT_KERNEL(add) {
    operands x = aligned(call, row);
    return add_exact(out, x.a + x.b, x.scale, err);
}

SILT_KERNEL(subtract) {
    operands x = aligned(call, row);
    return add_exact(out, x.a - x.b, x.scale, err);
}

SILT_KERNEL(multiply) {
    const silt_column *a = call->args[0], *b = call->args[1];
    return add_exact(out, silt_wide_multiply(silt_column_int(a, row), silt_column_int(b, row)),
                     a->type->scale + b->type->scale, err);
}

/* The values in 64 bits, in `spare` unless the column has them so; NULL if one does not fit. */
static const int64_t *narrow_values(const silt_column *column, size_t rows, int64_t *spare) {
    if (column->type->storage == SILT_I64) return column->values;
    bool is_wide = column->type->storage == SILT_I128, fits = true;
    for (size_t row = 0; row < rows; row++) {
        silt_i128 value =
            is_wide ? SILT_VALUES(silt_i128, column)[row] : silt_column_int(column, row);
        spare[row] = (int64_t)value;
        fits &= spare[row] == value;
    }
    return fits ? spare : NULL;
}

/* Most decimals are far narrower than their types, and most products need no rounding. */
void silt_multiply_narrow(const silt_call *call, silt_column *out) {
    const silt_column *a = call->args[0], *b = call->args[1];
    const silt_type *type = out->type;
    if (type->storage != SILT_I128 || type->scale != a->type->scale + b->type->scale) return;
    size_t rows = call->rows;
    SILT_AUTO_FREE int64_t *spare = silt_realloc(NULL, 2 * rows, sizeof *spare);
    const int64_t *x = narrow_values(a, rows, spare), *y = narrow_values(b, rows, spare + rows);
    if (!x || !y) return;
    silt_i128 *products = out->values, limit = silt_pow10(type->precision);
    for (size_t row = 0; row < rows; row++) {
        products[row] = (silt_i128)x[row] * y[row];
        if (products[row] >= limit || products[row] <= -limit) return;
    }
    out->length = rows;
    for (size_t row = 0; (a->validity || b->validity) && row < rows; row++) {
        if (silt_column_is_null(a, row) || silt_column_is_null(b, row))
            silt_column_set_null(out, row);
    }
}

static silt_status check_divisor(const silt_call *call, size_t row, silt_error *err) {
    if (silt_column_int(call->args[1], row) != 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "divide by NULLIF(divisor, 0) to get NULL instead",
                          "division by zero");
}

SILT_KERNEL(divide) {
    SILT_TRY(check_divisor(call, row, err));
    if (out->type->kind != SILT_DECIMAL) {
        silt_i128 dividend = silt_column_int(call->args[0], row);
        return add_exact(out, dividend / silt_column_int(call->args[1], row), 0, err);
    }
    operands x = aligned(call, row);
    int32_t scale = out->type->scale;
    return add_exact(out, silt_wide_divide(scale_up(x.a, scale), x.b), scale, err);
}

SILT_KERNEL(modulo) {
    SILT_TRY(check_divisor(call, row, err));
    operands x = aligned(call, row);
    return add_exact(out, x.a % x.b, x.scale, err);
}

/* False where the last bits could decide, as they do near a half. */
static bool round_by_arithmetic(double *value, int32_t digits, bool half_up) {
    if (digits < 0 || digits > 18) return false;
    double unit = (double)(int64_t)silt_pow10(digits);
    double shifted = fabs(*value) * unit + (half_up ? 0.5 : 0), whole = floor(shifted);
    if (shifted > 1e12 || shifted - whole < 0.001 || shifted - whole > 0.999) return false;
    *value = whole == 0 ? 0 : copysign(whole / unit, *value);
    return true;
}

/* The variant is whether to round half up, or else toward zero. Flink rounds a float's shortest
 * decimal spelling, so 1.005 goes up although its double is below it. */
SILT_KERNEL(round) {
    const silt_column *number = call->args[0];
    int64_t wanted = silt_call_int(call, 1, row);
    int32_t digits = (int32_t)SILT_MAX(-400, SILT_MIN(wanted, 400));
    if (!silt_type_is_float(number->type)) {
        int32_t scale = number->type->scale;
        silt_wide unit = scale_up(1, SILT_MAX(0, SILT_MIN(scale - digits, 40)));
        silt_wide value = silt_column_int(number, row);
        value = call->function->variant ? silt_wide_divide(value, unit) : value / unit;
        return add_exact(out, silt_wide_multiply(value, unit), scale, err);
    }
    double value = silt_column_float(number, row);
    if (isfinite(value) && !round_by_arithmetic(&value, digits, call->function->variant)) {
        SILT_LOCAL(silt_digits) spelled = silt_digits_of(number, row);
        silt_digits_round(&spelled, digits, call->function->variant);
        value = silt_digits_to_double(&spelled);
    }
    silt_column_add_float(out, value);
    return SILT_OK;
}

SILT_KERNEL(math) {
    SILT_APPEND(double, out, call->function->math(SILT_VALUES(double, call->args[0])[row]));
    return SILT_OK;
}

/* The first of two arguments is the base, and the variant that of a single one. */
SILT_KERNEL(log) {
    double base =
        call->arg_count > 1 ? silt_column_float(call->args[0], row) : call->function->variant;
    SILT_APPEND(double, out,
                log(silt_column_float(call->args[call->arg_count - 1], row)) / log(base));
    return SILT_OK;
}

SILT_KERNEL(sign) {
    if (!silt_type_is_float(out->type)) {
        return add_exact(out, SILT_ORDER(silt_column_int(call->args[0], row), 0), 0, err);
    }
    double value = silt_column_float(call->args[0], row);
    silt_column_add_float(out, value > 0 ? 1 : value < 0 ? -1 : value);
    return SILT_OK;
}

static silt_wide divide_as(const silt_type *type, silt_wide dividend, silt_wide divisor) {
    return type->kind == SILT_DECIMAL ? silt_wide_divide(dividend, divisor) : dividend / divisor;
}

/* The variance of exact numbers, from the sum of their squares, their sum and their count. As in
 * Flink, each step rounds to the result's scale, which the squares have too. The fourth argument
 * counts the squares that fit, and the fifth is 1 for a sample. The variant takes the root. */
SILT_KERNEL(exact_deviation) {
    int64_t count = silt_call_int(call, 2, row), freedom = count - silt_call_int(call, 4, row);
    if (silt_call_int(call, 3, row) != count) {
        return silt_fail_cure(err, SILT_EINVALID, "CAST the numbers to DOUBLE",
                              "the squares for a variance do not fit 38 digits");
    }
    if (freedom < 1) return silt_give_null(out);
    const silt_type *type = out->type;
    silt_wide unit = scale_up(1, type->scale);
    silt_wide sum =
        scale_up(silt_column_int(call->args[1], row), type->scale - call->args[1]->type->scale);
    silt_wide correction =
        divide_as(type, divide_as(type, silt_wide_multiply(sum, sum), unit), count);
    silt_wide result = divide_as(type, silt_column_int(call->args[0], row) - correction, freedom);
    if (call->function->variant && result > 0) {
        double root =
            sqrt((double)(silt_i128)result / (double)(silt_i128)unit) * (double)(silt_i128)unit;
        result = (silt_i128)(type->kind == SILT_DECIMAL ? round(root) : root);
    }
    return add_exact(out, SILT_MAX(result, 0), type->scale, err);
}
