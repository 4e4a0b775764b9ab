/* Computes constant expressions without the engine: casts, Silt's kernels and exact arithmetic. */
#include "column/cast.h"
#include "column/decimal.h"
#include "sql/plan/binder.h"

static bool compute_exact(const char *name, silt_wide x, silt_wide y, silt_i128 *out) {
    if (strcmp(name, "add") == 0) return silt_wide_narrow(x + y, out);
    if (strcmp(name, "subtract") == 0) return silt_wide_narrow(x - y, out);
    if (strcmp(name, "multiply") == 0) return silt_wide_narrow(silt_wide_multiply(x, y), out);
    if (strcmp(name, "unary -") == 0) return silt_wide_narrow(-x, out);
    return false;
}

/* The binder has brought the operands to scales at which their unscaled values can be used. */
static silt_column *fold_arithmetic(const silt_expr *call, const silt_column *const *args) {
    if (!silt_type_is_number(call->type) || silt_type_is_float(call->type)) return NULL;
    silt_i128 operands[2] = {0}, result = 0;
    for (size_t i = 0; i < SILT_MIN(call->args.count, 2); i++) {
        const silt_type *type = args[i]->type;
        if (args[i]->null_count || !silt_type_is_number(type) || silt_type_is_float(type)) {
            return NULL;
        }
        operands[i] = silt_column_int(args[i], 0);
    }
    if (!compute_exact(call->function->name, operands[0], operands[1], &result) ||
        !silt_type_holds(call->type, result)) {
        return NULL;
    }
    silt_column *value = silt_column_new(call->type, 1);
    silt_column_add_int(value, result);
    return value;
}

/* An error is left for the engine to report, if it ever computes the expression. */
static silt_column *compute(const silt_expr *expr, const silt_column *const *args,
                            const silt_zone *zone) {
    if (expr->function && !expr->function->kernel) return fold_arithmetic(expr, args);
    silt_column *value = NULL;
    silt_error ignored;
    silt_call call = {expr->function, args, expr->args.count, 1, zone, NULL};
    silt_status status =
        expr->function ? silt_function_run(&call, expr->type, &value, &ignored)
                       : silt_sql_cast(args[0], expr->type, expr->mode, zone, &value, &ignored);
    return status == SILT_OK ? value : NULL;
}

const silt_column *silt_expr_fold(silt_binder *b, const silt_expr *expr) {
    if (expr->kind == SILT_EXPR_CONSTANT) return expr->value;
    bool is_function = expr->kind == SILT_EXPR_CALL && expr->function->class == SILT_SCALAR &&
                       !expr->function->is_random;
    if ((!is_function && expr->kind != SILT_EXPR_CAST) || !expr->args.count) return NULL;
    SILT_AUTO_FREE const silt_column **args = SILT_NEW_ARRAY(const silt_column *, expr->args.count);
    for (size_t i = 0; i < expr->args.count; i++) {
        if (!(args[i] = silt_expr_fold(b, expr->args.items[i]))) return NULL;
    }
    silt_column *value = compute(expr, args, b->plan->zone);
    if (value) SILT_PUSH(&b->plan->constants, value);
    return value;
}
