/* Making and comparing typed expressions. */
#include "column/type_limits.h"
#include "sql/plan/special.h"

/* Rewrites such as CASE x WHEN ... use an operand twice, and nesting them doubles the tree at each
 * level. Otherwise a tree has fewer nodes than its text has bytes; this is the allowance beyond. */
#define MAX_REPEATED_NODES 100000

silt_expr *silt_expr_new(silt_binder *b, silt_expr_kind kind, const silt_type *type, size_t at,
                         silt_exprs args) {
    silt_expr *expr = SILT_ARENA_NEW(b->arena, silt_expr, 1);
    *expr = (silt_expr){.kind = kind, .type = type, .at = at, .size = 1};
    SILT_EACH(arg, &args) {
        SILT_ARENA_PUSH(b->arena, &expr->args, *arg);
        expr->size += (*arg)->size;
    }
    if (expr->size > b->report.script.size + MAX_REPEATED_NODES &&
        SILT_BIND_FAIL(
            b, at,
            "the expression is too complex: it repeats its operands past the limit of %d terms",
            MAX_REPEATED_NODES)) {
        SILT_BIND_CURE(b, "compute its inner parts in a subquery");
    }
    if (type && silt_type_is_nested(type) && !b->report.failed) {
        silt_error cause;
        silt_report_check(&b->report, at, silt_type_check_limits(type, &cause), &cause);
    }
    return expr;
}

void silt_check_width(silt_binder *b, size_t at, size_t count, const char *what) {
    if (count > SILT_SQL_MAX_COLUMNS &&
        SILT_BIND_FAIL(b, at, "the query has more than the limit of %d %s", SILT_SQL_MAX_COLUMNS,
                       what)) {
        SILT_BIND_CURE(b, "name fewer of them, or split the query");
    }
}

silt_expr *silt_expr_constant(silt_binder *b, silt_column *value, size_t at) {
    SILT_PUSH(&b->plan->constants, value);
    silt_expr *expr = silt_expr_new(b, SILT_EXPR_CONSTANT, value->type, at, (silt_exprs){0});
    expr->value = value;
    return expr;
}

silt_expr *silt_expr_null(silt_binder *b, size_t at) {
    return silt_expr_constant(b, silt_column_nulls(silt_null_type(), 1), at);
}

silt_expr *silt_expr_bigint(silt_binder *b, int64_t value, size_t at) {
    silt_column *column = silt_column_new(silt_type_of(SILT_BIGINT), 1);
    silt_column_add_int(column, value);
    return silt_expr_constant(b, column, at);
}

silt_expr *silt_expr_text(silt_binder *b, const char *text, size_t at) {
    silt_column *value = silt_column_new(silt_type_of(SILT_VARCHAR), 1);
    silt_column_add_bytes(value, silt_slice_of(text));
    return silt_expr_constant(b, value, at);
}

silt_expr *silt_expr_column(silt_binder *b, silt_plan_column column, size_t at) {
    silt_expr *expr = silt_expr_new(b, SILT_EXPR_COLUMN, column.type, at, (silt_exprs){0});
    expr->column = column.id;
    expr->name = column.name;
    return expr;
}

silt_expr *silt_expr_row(silt_binder *b, silt_exprs fields, size_t at) {
    silt_field *types = SILT_ARENA_NEW(b->arena, silt_field, fields.count);
    for (size_t i = 0; i < fields.count; i++) {
        types[i].name = silt_arena_printf(b->arena, "EXPR$%zu", i);
        types[i].type = silt_type_with_nullable(fields.items[i]->type, true);
    }
    return silt_expr_new(b, SILT_EXPR_ROW, silt_type_row(types, fields.count), at, fields);
}

silt_expr *silt_expr_call(silt_binder *b, const char *name, const silt_type *type, size_t at,
                          silt_exprs args) {
    silt_expr *call =
        silt_expr_new(b, SILT_EXPR_CALL, silt_type_with_nullable(type, true), at, args);
    call->function = silt_function_find(name);
    SILT_ASSERT(call->function);
    return call;
}

/* Constants are cast at once: a bad one gets its position, and VALUES stays constant. */
static silt_expr *fold_cast(silt_binder *b, const silt_expr *expr, const silt_type *to,
                            silt_cast_mode mode) {
    silt_column *value = NULL;
    silt_error cause;
    silt_status status = silt_sql_cast(expr->value, to, mode, b->plan->zone, &value, &cause);
    if (!silt_report_check(&b->report, expr->at, status, &cause)) value = silt_column_nulls(to, 1);
    silt_expr *folded = silt_expr_constant(b, value, expr->at);
    folded->type = to;
    return folded;
}

silt_expr *silt_expr_cast(silt_binder *b, silt_expr *expr, const silt_type *to,
                          silt_cast_mode mode) {
    to = silt_type_with_nullable(to, true);
    if (!silt_sql_cast_exists(expr->type, to)) {
        bool from_epoch = silt_type_is_number(expr->type) && silt_type_is_timestamp(to);
        if (SILT_BIND_FAIL(b, expr->at, "cannot cast %s to %s", silt_type_in_message(expr->type),
                           silt_type_in_message(to)) &&
            from_epoch) {
            SILT_BIND_CURE(b, "use TO_TIMESTAMP_LTZ(seconds, 0) or TO_TIMESTAMP_LTZ(millis, 3)");
        }
        expr = silt_expr_null(b, expr->at);
    }
    if (expr->kind == SILT_EXPR_CONSTANT) return fold_cast(b, expr, to, mode);
    silt_expr *cast = silt_expr_new(b, SILT_EXPR_CAST, to, expr->at, SILT_EXPRS(expr));
    cast->mode = mode;
    return cast;
}

silt_expr *silt_expr_coerce(silt_binder *b, silt_expr *expr, const silt_type *to) {
    bool same = silt_type_with_nullable(expr->type, to->nullable) == to;
    return same ? expr : silt_expr_cast(b, expr, to, SILT_CAST_ASSIGN);
}

bool silt_expr_equal(const silt_expr *x, const silt_expr *y) {
    if (x == y) return true;
    if (!x || !y || x->kind != y->kind || x->column != y->column || x->function != y->function ||
        x->mode != y->mode || x->unit != y->unit || x->distinct != y->distinct ||
        x->window != y->window || x->query != y->query || x->args.count != y->args.count ||
        !silt_type_same_values(x->type, y->type) || !silt_expr_equal(x->filter, y->filter)) {
        return false;
    }
    for (size_t i = 0; i < x->args.count; i++) {
        if (!silt_expr_equal(x->args.items[i], y->args.items[i])) return false;
    }
    return !x->value || silt_column_compare(x->value, 0, y->value, 0) == 0;
}
