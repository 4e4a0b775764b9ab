#include "sql/duck/guard.h"

enum { MAX_GUARD_SIZE = 64 };

bool silt_expr_is_partial(const silt_expr *expr) {
    if (expr->kind == SILT_EXPR_CAST) {
        return expr->mode != SILT_CAST_TRY && silt_type_is_text(expr->args.items[0]->type) &&
               expr->type->storage != SILT_BYTES;
    }
    if (expr->kind != SILT_EXPR_CALL) return false;
    return expr->function->is_partial ||
           (expr->function->divides && expr->args.items[1]->kind != SILT_EXPR_CONSTANT);
}

static bool can_repeat(const silt_expr *expr) {
    if (expr->query || expr->window || silt_expr_is_partial(expr)) return false;
    if (expr->function && expr->function->is_random) return false;
    SILT_EACH(arg, &expr->args) {
        if (!can_repeat(*arg)) return false;
    }
    return true;
}

void silt_guards_add(silt_guards *guards, const silt_expr *condition, bool settles_if) {
    if (condition->size > MAX_GUARD_SIZE || !can_repeat(condition)) return;
    if (guards->count == SILT_MAX_GUARDS) {
        memmove(guards->items, guards->items + 1, --guards->count * sizeof *guards->items);
    }
    guards->items[guards->count].condition = condition;
    guards->items[guards->count++].settles_if = settles_if;
}

static bool uses_column(const silt_expr *expr, uint32_t column) {
    SILT_EACH(arg, &expr->args) {
        if (uses_column(*arg, column)) return true;
    }
    return expr->kind == SILT_EXPR_COLUMN && expr->column == column;
}

static bool uses_only_columns_of(const silt_expr *expr, const silt_expr *other) {
    SILT_EACH(arg, &expr->args) {
        if (!uses_only_columns_of(*arg, other)) return false;
    }
    return expr->kind != SILT_EXPR_COLUMN || uses_column(other, expr->column);
}

bool silt_expr_may_join(const silt_expr *test) {
    return test->kind == SILT_EXPR_CALL && strcmp(test->function->name, "=") == 0 &&
           !test->args.items[0]->value && !test->args.items[1]->value;
}

/* A column of the other table would turn a join by a key into a loop. */
bool silt_guard_applies(const silt_guards *guards, size_t index, const silt_expr *kernel) {
    return !silt_expr_may_join(guards->operand) ||
           uses_only_columns_of(guards->items[index].condition, kernel);
}
