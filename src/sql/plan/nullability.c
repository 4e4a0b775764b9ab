/* Which expressions Flink knows to be NOT NULL, as TYPEOF shows. */
#include "sql/plan/special.h"

static bool is_call(const silt_expr *expr, const char *name) {
    return expr->kind == SILT_EXPR_CALL && strcmp(expr->function->name, name) == 0;
}

static bool may_be_null(const silt_expr *expr) {
    bool any = false, all = true;
    for (size_t i = 0; i < expr->args.count; i++) {
        bool is_condition = expr->kind == SILT_EXPR_CASE && i % 2 == 0 && i + 1 < expr->args.count;
        bool this_one = !is_condition && may_be_null(expr->args.items[i]);
        any |= this_one;
        all &= this_one;
    }
    switch (expr->kind) {
    case SILT_EXPR_CONSTANT: return expr->value->null_count;
    case SILT_EXPR_COLUMN: return expr->type->nullable;
    case SILT_EXPR_CAST: return any || expr->mode == SILT_CAST_TRY;
    case SILT_EXPR_CASE: return any;
    case SILT_EXPR_ROW:
    case SILT_EXPR_EXISTS: return false;
    case SILT_EXPR_CALL:
        if (is_call(expr, "COALESCE") || is_call(expr, "IFNULL")) return all;
        if (expr->function->never_null) return false;
        return any || expr->function->may_be_null || expr->function->class == SILT_AGGREGATE;
    default: return true;
    }
}

/* Of field `index` of the rows, or with a negative index of the expressions themselves. */
static const silt_type *shared_type(silt_binder *b, const silt_type *type, const silt_exprs *exprs,
                                    int index) {
    bool nullable = false;
    SILT_EACH(expr, exprs) nullable |= may_be_null(index < 0 ? *expr : (*expr)->args.items[index]);
    if (exprs->count == 1) {
        const silt_expr *only = exprs->items[0];
        return silt_expr_inferred_type(b, index < 0 ? only : only->args.items[index]);
    }
    return type == silt_null_type() ? type : silt_type_with_nullable(type, nullable);
}

const silt_type *silt_expr_inferred_type(silt_binder *b, const silt_expr *expr) {
    const silt_type *type = expr->type;
    if (type == silt_null_type()) return type;
    if (expr->kind == SILT_EXPR_ROW) {
        silt_field *fields = SILT_ARENA_NEW(b->arena, silt_field, type->field_count);
        for (size_t i = 0; i < type->field_count; i++) {
            fields[i] = type->fields[i];
            fields[i].type = silt_expr_inferred_type(b, expr->args.items[i]);
        }
        type = silt_type_row(fields, type->field_count);
    } else if (is_call(expr, "array")) {
        type = silt_type_array(shared_type(b, type->element, &expr->args, -1));
    } else if (is_call(expr, "map")) {
        const silt_exprs *entries = &expr->args.items[0]->args;
        type = silt_type_map(shared_type(b, type->element->fields[0].type, entries, 0),
                             shared_type(b, type->element->fields[1].type, entries, 1));
    }
    return silt_type_with_nullable(type, may_be_null(expr));
}
