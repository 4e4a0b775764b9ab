/* Comparisons, and the conditional expressions that are made of them. */
#include "sql/plan/special.h"

/* Rows that are written out compare field by field, so that a NULL in one makes it unknown. */
static silt_expr *equals(silt_binder *b, size_t at, silt_expr *x, silt_expr *y) {
    if (x->kind != SILT_EXPR_ROW || y->kind != SILT_EXPR_ROW || x->args.count != y->args.count) {
        return silt_bind_apply(b, "=", at, SILT_EXPRS(x, y));
    }
    silt_exprs tests = {0};
    for (size_t i = 0; i < x->args.count; i++) {
        SILT_ARENA_PUSH(b->arena, &tests, equals(b, at, x->args.items[i], y->args.items[i]));
    }
    return silt_bind_apply(b, "AND", at, tests);
}

static silt_expr *equals_any(silt_binder *b, size_t at, silt_expr *x, silt_exprs values) {
    silt_exprs tests = {0};
    SILT_EACH(value, &values) SILT_ARENA_PUSH(b->arena, &tests, equals(b, at, x, *value));
    return tests.count == 1 ? tests.items[0] : silt_bind_apply(b, "OR", at, tests);
}

/* Flink reads a text as a number to order it with one, or to find one in a list, but not for =. */
static void read_texts_as_numbers(silt_binder *b, silt_exprs args) {
    const silt_type *type = NULL;
    SILT_EACH(arg, &args) {
        if (!silt_type_is_number((*arg)->type)) continue;
        type = silt_type_is_integer((*arg)->type) ? silt_type_of(SILT_BIGINT) : (*arg)->type;
        if (type->kind == SILT_DECIMAL) type = silt_type_decimal(38, type->scale);
    }
    SILT_EACH(arg, &args) {
        if (!type || !silt_type_is_text((*arg)->type) || (*arg)->type == silt_null_type()) continue;
        *arg = silt_expr_cast(b, *arg, type, SILT_CAST_EXPLICIT);
    }
}

/* The order of a map's entries does not count. */
static void sort_entries(silt_binder *b, silt_exprs args) {
    SILT_EACH(arg, &args) {
        const silt_type *type = (*arg)->type;
        if (type->kind != SILT_MAP && type->kind != SILT_MULTISET) continue;
        *arg = silt_expr_call(b, "ARRAY_SORT", type, (*arg)->at, SILT_EXPRS(*arg));
    }
}

static silt_expr *compare_intervals(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_interval x = silt_bind_interval(b, scope, ast->args.items[0]);
    silt_interval y = silt_bind_interval(b, scope, ast->args.items[1]);
    if (x.in_months != y.in_months) {
        SILT_BIND_FAIL(b, ast->at, "an interval of months cannot be compared with one of days");
    }
    return silt_bind_apply(b, ast->name, ast->at, SILT_EXPRS(x.amount, y.amount));
}

silt_expr *silt_bind_comparison(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    if (ast->args.count == 2 && silt_ast_is_interval(ast->args.items[0]) &&
        silt_ast_is_interval(ast->args.items[1])) {
        return compare_intervals(b, scope, ast);
    }
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    bool is_negated = strcmp(ast->name, "<>") == 0;
    bool is_equality = is_negated || strcmp(ast->name, "=") == 0;
    if (args.items[0]->kind == SILT_EXPR_ROW && (is_equality || strcmp(ast->name, "IN") == 0)) {
        silt_exprs values = {args.items + 1, args.count - 1, 0};
        silt_expr *test = equals_any(b, ast->at, args.items[0], values);
        return is_negated ? silt_bind_apply(b, "NOT", ast->at, SILT_EXPRS(test)) : test;
    }
    if (!is_equality && strcmp(ast->name, "IS DISTINCT FROM") != 0) read_texts_as_numbers(b, args);
    sort_entries(b, args);
    return silt_bind_apply(b, ast->name, ast->at, args);
}

/* Flink reads NOT x > y as x <= y, so that NaN fails both. */
silt_expr *silt_bind_not(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    static const char *const opposites[] = {"<", ">=", "<=", ">"};
    silt_expr *test = silt_bind_arg(b, scope, ast, 0);
    for (size_t i = 0; test->kind == SILT_EXPR_CALL && i < SILT_COUNT(opposites); i++) {
        if (strcmp(test->function->name, opposites[i]) == 0 &&
            silt_type_is_float(test->args.items[0]->type)) {
            return silt_bind_apply(b, opposites[i ^ 1], ast->at, test->args);
        }
    }
    return silt_bind_apply(b, "NOT", ast->at, SILT_EXPRS(test));
}

static size_t count_of(silt_slice text, char wanted) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += text.data[i] == wanted;
    return count;
}

/* Without ESCAPE, Flink takes a backslash for the escape, unless the pattern is a constant with no
 * underscore. */
silt_expr *silt_bind_like(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    if (!silt_type_is_text(args.items[1]->type))
        return silt_bind_apply(b, ast->name, ast->at, args);
    const silt_column *constant = silt_expr_fold(b, args.items[1]);
    silt_slice pattern = constant ? silt_column_bytes(constant, 0) : silt_slice_of("\\_");
    bool has_underscore = count_of(pattern, '_') > 0;
    if (args.count == 2 && has_underscore && count_of(pattern, '\\')) {
        SILT_ARENA_PUSH(b->arena, &args, silt_expr_text(b, "\\", ast->at));
    }
    silt_expr *test = silt_bind_apply(b, ast->name, ast->at, args);
    bool backtracks =
        !constant || (count_of(pattern, '%') > 2 && (has_underscore || args.count > 2));
    return backtracks && !b->report.failed ? silt_bind_apply(b, "like", ast->at, test->args) : test;
}

silt_expr *silt_bind_case(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    size_t count = ast->args.count;
    silt_expr *operand = count % 2 == 0 ? silt_bind_arg(b, scope, ast, 0) : NULL;
    silt_exprs conditions = {0}, results = {0}, args = {0};
    for (size_t i = operand != NULL; i + 1 < count; i += 2) {
        const silt_ast_exprs *when = &ast->args.items[i]->args;
        if (!operand && when->count > 1) {
            SILT_BIND_FAIL(b, when->items[1]->at, "this WHEN takes one condition");
        }
        SILT_ARENA_PUSH(
            b->arena, &conditions,
            operand ? equals_any(b, when->items[0]->at, operand, silt_bind_exprs(b, scope, when))
                    : silt_bind_condition(b, scope, when->items[0]));
        SILT_ARENA_PUSH(b->arena, &results, silt_bind_arg(b, scope, ast, i + 1));
    }
    SILT_ARENA_PUSH(b->arena, &results, silt_bind_arg(b, scope, ast, count - 1));
    const silt_type *type = silt_bind_unify(b, results, 0, 1, "CASE");
    for (size_t i = 0; i < results.count; i++) {
        if (i < conditions.count) SILT_ARENA_PUSH(b->arena, &args, conditions.items[i]);
        SILT_ARENA_PUSH(b->arena, &args, results.items[i]);
    }
    return silt_expr_new(b, SILT_EXPR_CASE, type, ast->at, args);
}

silt_expr *silt_bind_nullif(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    silt_expr *value = args.items[0];
    if (!silt_type_for_comparing(value->type, args.items[1]->type)) {
        return silt_bind_mismatch(b, ast->name, ast->at, args);
    }
    silt_expr *null = silt_expr_cast(b, silt_expr_null(b, ast->at), value->type, SILT_CAST_ASSIGN);
    return silt_expr_new(b, SILT_EXPR_CASE, null->type, ast->at,
                         SILT_EXPRS(equals(b, ast->at, value, args.items[1]), null, value));
}
