/* The types of + - * / %, and the choice between DuckDB's operator and Silt's exact kernel. */
#include "sql/plan/binder.h"

/* Past 38 digits Flink gives up the fraction, down to six digits, to keep the whole part. */
static const silt_type *fit_decimal(int32_t whole, int32_t scale) {
    if (whole + scale <= 38) return silt_type_decimal(SILT_MAX(whole + scale, 1), scale);
    return silt_type_decimal(38, SILT_MAX(38 - whole, SILT_MIN(scale, 6)));
}

static const silt_type *decimal_result(char symbol, const silt_type *x, const silt_type *y) {
    int32_t x_whole = x->precision - x->scale, y_whole = y->precision - y->scale;
    int32_t finer = SILT_MAX(x->scale, y->scale);
    switch (symbol) {
    case '*': return fit_decimal(x_whole + y_whole + 1, x->scale + y->scale);
    case '/': return fit_decimal(x_whole + y->scale, SILT_MAX(6, x->scale + y->precision + 1));
    case '%': return fit_decimal(SILT_MIN(x_whole, y_whole), finer);
    default: return fit_decimal(SILT_MAX(x_whole, y_whole) + 1, finer);
    }
}

static const char *operator_name(char symbol, bool exact) {
    static const char symbols[] = "+-*/%";
    static const char *const names[] = {"exact add", "exact subtract", "exact multiply",
                                        "exact divide", "exact modulo"};
    return names[strchr(symbols, symbol) - symbols] + (exact ? 0 : strlen("exact "));
}

/* DuckDB's operator will do when no digit can be lost, once the operands are as wide as the result.
 * Beyond 18 digits it multiplies several times slower than the kernel. */
static silt_expr *bind_decimal(silt_binder *b, char symbol, size_t at, silt_expr *x, silt_expr *y) {
    const silt_type *left = silt_type_as_decimal(x->type), *right = silt_type_as_decimal(y->type);
    const silt_type *type = decimal_result(symbol, left, right);
    bool native = false;
    int32_t whole = SILT_MAX(left->precision - left->scale, right->precision - right->scale);
    if (symbol == '*' && type->precision <= 18) {
        native = true;
        x = silt_expr_coerce(b, x, silt_type_decimal(type->precision, left->scale));
        y = silt_expr_coerce(b, y, silt_type_decimal(type->precision, right->scale));
    } else if (strchr("+-", symbol) && whole + SILT_MAX(left->scale, right->scale) < 38) {
        native = true;
        x = silt_expr_coerce(b, x, type);
        y = silt_expr_coerce(b, y, type);
    }
    return silt_expr_call(b, operator_name(symbol, !native), type, at, SILT_EXPRS(x, y));
}

silt_expr *silt_bind_arithmetic(silt_binder *b, char symbol, size_t at, silt_expr *x,
                                silt_expr *y) {
    const silt_type *type = silt_type_common(x->type, y->type);
    if (type == silt_null_type()) type = silt_type_of(SILT_INT);
    if (!type || !silt_type_is_number(type)) {
        bool is_about_time = !b->report.failed && silt_type_is_temporal(x->type);
        silt_expr *null = silt_bind_mismatch(b, (char[]){symbol, 0}, at, SILT_EXPRS(x, y));
        if (is_about_time)
            SILT_BIND_CURE(b, "use TIMESTAMPDIFF, or add an INTERVAL such as INTERVAL '1' DAY");
        return null;
    }
    if (x->type == silt_null_type()) x = silt_expr_coerce(b, x, type);
    if (y->type == silt_null_type()) y = silt_expr_coerce(b, y, type);
    if (type->kind == SILT_DECIMAL) return bind_decimal(b, symbol, at, x, y);
    const silt_type *divisor_type = y->type;
    x = silt_expr_coerce(b, x, type);
    y = silt_expr_coerce(b, y, type);
    const char *name = operator_name(symbol, false);
    if (silt_type_is_integer(type) && strchr("/%", symbol)) {
        /* DuckDB divides by zero to NULL, where Flink fails. */
        bool safe = y->kind == SILT_EXPR_CONSTANT && silt_column_int(y->value, 0) > 0;
        name = safe && symbol == '/' ? "divide whole" : operator_name(symbol, !safe);
        if (symbol == '%') type = divisor_type;
    }
    return silt_expr_call(b, name, type, at, SILT_EXPRS(x, y));
}
