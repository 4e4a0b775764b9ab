/* From a condition to a filter for scans. What a filter cannot say is left out, which widens it. */
#include <math.h>

#include "sql/plan/binder.h"

static bool cast_keeps_order(const silt_expr *cast) {
    const silt_type *to = cast->type;
    bool cuts = to->storage == SILT_BYTES && cast->mode != SILT_CAST_ASSIGN &&
                to->precision != SILT_UNBOUNDED;
    return !cuts && silt_cast_keeps_order(cast->args.items[0]->type, to);
}

const silt_filter *silt_filter_on(silt_binder *b, const silt_expr *operand, silt_filter_kind kind,
                                  const silt_column *values) {
    /* Each cast must give what a single one to the type of the values would. */
    while (values && operand->kind == SILT_EXPR_CAST && cast_keeps_order(operand)) {
        const silt_type *from = operand->args.items[0]->type;
        if (!silt_cast_keeps_order(from, values->type) ||
            !(silt_cast_keeps_values(from, operand->type) ||
              silt_type_same_values(operand->type, values->type))) {
            return NULL;
        }
        operand = operand->args.items[0];
    }
    if (operand->kind != SILT_EXPR_COLUMN) return NULL;
    return silt_filter_test(b->arena, kind, (int32_t)operand->column, values);
}

static silt_column *new_values(silt_binder *b, const silt_type *type) {
    silt_column *values = silt_column_new(type, 1);
    SILT_PUSH(&b->plan->constants, values);
    return values;
}

/* NULL unless the expression is a constant that a filter can hold, or a NULL. */
static const silt_column *constant_of(silt_binder *b, const silt_expr *expr) {
    const silt_column *value = silt_type_is_nested(expr->type) ? NULL : silt_expr_fold(b, expr);
    bool is_nan = value && silt_type_is_float(value->type) && isnan(silt_column_float(value, 0));
    return is_nan ? NULL : value;
}

static const silt_filter_kind opposites[] = {
    [SILT_FILTER_IN] = SILT_FILTER_NOT_IN,       [SILT_FILTER_NOT_IN] = SILT_FILTER_IN,
    [SILT_FILTER_LESS] = SILT_FILTER_AT_LEAST,   [SILT_FILTER_AT_LEAST] = SILT_FILTER_LESS,
    [SILT_FILTER_GREATER] = SILT_FILTER_AT_MOST, [SILT_FILTER_AT_MOST] = SILT_FILTER_GREATER,
};

static const silt_filter_kind mirrors[] = {
    [SILT_FILTER_IN] = SILT_FILTER_IN,
    [SILT_FILTER_NOT_IN] = SILT_FILTER_NOT_IN,
    [SILT_FILTER_LESS] = SILT_FILTER_GREATER,
    [SILT_FILTER_GREATER] = SILT_FILTER_LESS,
    [SILT_FILTER_AT_MOST] = SILT_FILTER_AT_LEAST,
    [SILT_FILTER_AT_LEAST] = SILT_FILTER_AT_MOST,
};

/* Here and below, the filter holds wherever the condition is `truth`; so not where it is NULL. */
static const silt_filter *of_comparison(silt_binder *b, const silt_expr *x, silt_filter_kind kind,
                                        const silt_expr *y, bool truth) {
    const silt_column *value = constant_of(b, y);
    if (!value) {
        if (!(value = constant_of(b, x))) return NULL;
        x = y;
        kind = mirrors[kind];
    }
    if (value->null_count) return silt_filter_never();
    /* Filters take NaN for the greatest number, though it fails every test of order. */
    bool keeps_nan = !truth && silt_type_is_float(x->type);
    if (keeps_nan && (kind == SILT_FILTER_GREATER || kind == SILT_FILTER_AT_LEAST)) return NULL;
    return silt_filter_on(b, x, truth ? kind : opposites[kind], value);
}

static const silt_filter *of_between(silt_binder *b, silt_expr *const *args, bool truth) {
    return silt_filter_pair(b->arena, truth ? SILT_FILTER_AND : SILT_FILTER_OR,
                            of_comparison(b, args[0], SILT_FILTER_AT_LEAST, args[1], truth),
                            of_comparison(b, args[0], SILT_FILTER_AT_MOST, args[2], truth));
}

static const silt_filter *of_distinct(silt_binder *b, silt_expr *const *args, bool truth) {
    size_t side = constant_of(b, args[1]) ? 1 : 0;
    const silt_column *value = constant_of(b, args[side]);
    const silt_expr *operand = args[1 - side];
    if (!value) return NULL;
    if (value->null_count) {
        return silt_filter_on(b, operand, truth ? SILT_FILTER_NOT_NULL : SILT_FILTER_IS_NULL, NULL);
    }
    if (!truth) return silt_filter_on(b, operand, SILT_FILTER_IN, value);
    return silt_filter_pair(b->arena, SILT_FILTER_OR,
                            silt_filter_on(b, operand, SILT_FILTER_IS_NULL, NULL),
                            silt_filter_on(b, operand, SILT_FILTER_NOT_IN, value));
}

static int compare_constants(const void *a, const void *b) {
    return silt_column_compare(*(const silt_column *const *)a, 0, *(const silt_column *const *)b,
                               0);
}

static const silt_filter *of_list(silt_binder *b, const silt_exprs *args, bool truth) {
    SILT_AUTO_VEC SILT_VEC(const silt_column *) constants = {0};
    for (size_t i = 1; i < args->count; i++) {
        const silt_column *value = constant_of(b, args->items[i]);
        if (!value) return NULL;
        if (!value->null_count) SILT_PUSH(&constants, value);
    }
    if (!constants.count) return silt_filter_never();
    SILT_SORT(&constants, compare_constants);
    silt_column *values = new_values(b, constants.items[0]->type);
    SILT_EACH(value, &constants) silt_column_add_range(values, *value, 0, 1);
    return silt_filter_on(b, args->items[0], truth ? SILT_FILTER_IN : SILT_FILTER_NOT_IN, values);
}

/* No byte of UTF-8 is 0xff, so that ends the texts which start with the prefix. */
static const silt_filter *of_like(silt_binder *b, silt_expr *const *args) {
    const silt_column *pattern = constant_of(b, args[1]);
    if (!pattern || pattern->null_count) return NULL;
    silt_slice text = silt_column_bytes(pattern, 0), prefix = {text.data, 0};
    while (prefix.size < text.size && !strchr("%_\\", text.data[prefix.size])) prefix.size++;
    if (prefix.size == text.size) return silt_filter_on(b, args[0], SILT_FILTER_IN, pattern);
    silt_column *least = new_values(b, pattern->type), *limit = new_values(b, pattern->type);
    silt_column_add_bytes(least, prefix);
    silt_buf_add_slice(&limit->bytes, prefix);
    silt_column_add_bytes(limit, silt_slice_of("\xff"));
    return silt_filter_pair(b->arena, SILT_FILTER_AND,
                            silt_filter_on(b, args[0], SILT_FILTER_AT_LEAST, least),
                            silt_filter_on(b, args[0], SILT_FILTER_LESS, limit));
}

static const silt_filter *of_condition(silt_binder *b, const silt_expr *condition, bool truth);

static const silt_filter *of_junction(silt_binder *b, const silt_exprs *args, bool needs_all,
                                      bool truth) {
    SILT_AUTO_VEC SILT_VEC(const silt_filter *) parts = {0};
    SILT_EACH(arg, args) SILT_PUSH(&parts, of_condition(b, *arg, truth));
    return silt_filter_join(b->arena, needs_all ? SILT_FILTER_AND : SILT_FILTER_OR, parts.items,
                            parts.count);
}

static bool is_call(const silt_expr *expr, const char *name) {
    return expr->kind == SILT_EXPR_CALL && strcmp(expr->function->name, name) == 0;
}

static const silt_filter *of_call(silt_binder *b, const silt_expr *call, bool truth) {
    static const char *const comparisons[] = {
        [SILT_FILTER_IN] = "=",       [SILT_FILTER_NOT_IN] = "<>", [SILT_FILTER_LESS] = "<",
        [SILT_FILTER_AT_MOST] = "<=", [SILT_FILTER_GREATER] = ">", [SILT_FILTER_AT_LEAST] = ">="};
    silt_expr *const *args = call->args.items;
    for (silt_filter_kind kind = SILT_FILTER_IN; kind <= SILT_FILTER_AT_LEAST; kind++) {
        if (is_call(call, comparisons[kind]))
            return of_comparison(b, args[0], kind, args[1], truth);
    }
    if (is_call(call, "AND")) return of_junction(b, &call->args, truth, truth);
    if (is_call(call, "OR")) return of_junction(b, &call->args, !truth, truth);
    if (is_call(call, "NOT")) return of_condition(b, args[0], !truth);
    if (is_call(call, "IN")) return of_list(b, &call->args, truth);
    if (is_call(call, "BETWEEN")) return of_between(b, args, truth);
    if (is_call(call, "IS DISTINCT FROM")) return of_distinct(b, args, truth);
    if (is_call(call, "IS NULL")) {
        return silt_filter_on(b, args[0], truth ? SILT_FILTER_IS_NULL : SILT_FILTER_NOT_NULL, NULL);
    }
    if (!truth) return NULL;
    if (is_call(call, "IS TRUE")) return of_condition(b, args[0], true);
    if (is_call(call, "IS FALSE")) return of_condition(b, args[0], false);
    return is_call(call, "LIKE") && call->args.count == 2 ? of_like(b, args) : NULL;
}

static const silt_filter *of_condition(silt_binder *b, const silt_expr *condition, bool truth) {
    const silt_column *value = condition->value;
    if (value) {
        return !value->null_count && silt_column_int(value, 0) == truth ? NULL
                                                                        : silt_filter_never();
    }
    if (condition->kind != SILT_EXPR_COLUMN) return of_call(b, condition, truth);
    silt_column *wanted = new_values(b, condition->type);
    silt_column_add_int(wanted, truth);
    return silt_filter_on(b, condition, SILT_FILTER_IN, wanted);
}

const silt_filter *silt_filter_of(silt_binder *b, const silt_expr *condition) {
    return of_condition(b, condition, true);
}
