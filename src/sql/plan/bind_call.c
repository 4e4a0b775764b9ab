/* Calls of the functions in the table: choosing an overload, converting the arguments, and the
 * DISTINCT, FILTER and OVER of aggregates. */
#include <ctype.h>

#include "sql/plan/binder.h"

static bool is_overload(const silt_function *function, const char *name) {
    return function < silt_functions + silt_function_count && strcmp(function->name, name) == 0;
}

/* The letter for argument i, or 0 if the function does not take `count` of them. */
static char parameter(const silt_function *function, size_t i, size_t count) {
    size_t fixed = strcspn(function->parameters, "*");
    if (function->parameters[fixed] ? count < fixed : count != fixed) return 0;
    if (!count) return 'a';
    return function->parameters[SILT_MIN(i, fixed - 1)];
}

/* The type that a parameter takes such an argument as, or NULL. */
static const silt_type *convert(char letter, const silt_type *type) {
    bool is_null = type == silt_null_type();
    bool is_day =
        silt_type_is_text(type) || (silt_type_is_temporal(type) && type->kind != SILT_TIME);
    switch (letter) {
    case 'b': return is_null || type->kind == SILT_BOOLEAN ? silt_type_of(SILT_BOOLEAN) : NULL;
    case 's': return silt_type_is_text(type) ? type : NULL;
    case 'y': return silt_type_is_binary(type) ? type : NULL;
    case 'S':
        if (silt_type_is_text(type)) return type;
        return silt_type_is_nested(type) || silt_type_is_binary(type) ? NULL
                                                                      : silt_type_of(SILT_VARCHAR);
    case 'i': return is_null || silt_type_is_integer(type) ? silt_type_of(SILT_BIGINT) : NULL;
    case 'n': return is_null ? silt_type_of(SILT_INT) : silt_type_is_number(type) ? type : NULL;
    case 'f': return is_null ? silt_type_of(SILT_DOUBLE) : silt_type_is_float(type) ? type : NULL;
    case 'd': return is_null || silt_type_is_number(type) ? silt_type_of(SILT_DOUBLE) : NULL;
    case 'A': return type->kind == SILT_ARRAY ? type : NULL;
    case 'M': return type->kind == SILT_MAP ? type : NULL;
    case 'L': return type->kind == SILT_ARRAY || type->kind == SILT_MAP ? type : NULL;
    case 'w': return is_day ? silt_type_of(SILT_TIMESTAMP) : type->kind == SILT_TIME ? type : NULL;
    case 't': return is_day ? silt_type_of(SILT_TIMESTAMP) : NULL;
    default: return type;
    }
}

/* Fills `types`, and gives the common type of the x and c parameters; NULL if there is no fit. */
static const silt_type *fit(const silt_function *function, silt_exprs args,
                            const silt_type **types) {
    const silt_type *common = silt_null_type();
    if (!function->parameters || !parameter(function, 0, args.count)) return NULL;
    for (size_t i = 0; i < args.count && common; i++) {
        char letter = parameter(function, i, args.count);
        if (!(types[i] = convert(letter, args.items[i]->type))) return NULL;
        if (letter == 'x') common = silt_type_common(common, types[i]);
        if (letter == 'c') common = silt_type_for_comparing(common, types[i]);
        if (letter == 'e') {
            if (!(types[i] = silt_type_common(types[0]->element, types[i]))) return NULL;
            types[0] = silt_type_array(types[i]);
        }
    }
    for (size_t i = 0; i < args.count; i++) {
        if (strchr("xc", parameter(function, i, args.count))) types[i] = common;
    }
    return common;
}

static const silt_type *result_type(char letter, const silt_type *first, const silt_type *common) {
    switch (letter) {
    case 'b': return silt_type_of(SILT_BOOLEAN);
    case 'i': return silt_type_of(SILT_INT);
    case 'l': return silt_type_of(SILT_BIGINT);
    case 'd': return silt_type_of(SILT_DOUBLE);
    case 's': return silt_type_of(SILT_VARCHAR);
    case 'D': return silt_type_of(SILT_DATE);
    case 't': return silt_type_sized(SILT_TIMESTAMP, 3);
    case 'z': return silt_type_sized(SILT_TIMESTAMP_LTZ, 3);
    case 'x': return common;
    case 'A': return silt_type_array(silt_type_with_nullable(first, true));
    case 'K': return silt_type_array(first->element->fields[0].type);
    case 'V': return silt_type_array(first->element->fields[1].type);
    case '+': return first->kind == SILT_DECIMAL ? silt_type_decimal(38, first->scale) : first;
    default: return first;
    }
}

silt_expr *silt_bind_mismatch(silt_binder *b, const char *name, size_t at, silt_exprs args) {
    SILT_LOCAL(silt_buf) types = {0};
    for (size_t i = 0; i < SILT_MIN(args.count, 8); i++) {
        silt_buf_printf(&types, "%s%s", i ? ", " : "", silt_type_in_message(args.items[i]->type));
    }
    if (SILT_BIND_FAIL(b, at, "%s is not supported on (%s%s)", name, silt_buf_text(&types),
                       args.count > 8 ? ", ..." : "")) {
        SILT_BIND_CURE(b, "check the number of arguments, and CAST those of another type");
    }
    return silt_expr_null(b, at);
}

silt_expr *silt_bind_apply(silt_binder *b, const char *name, size_t at, silt_exprs args) {
    const silt_type **types = SILT_ARENA_NEW(b->arena, const silt_type *, args.count + 1);
    types[0] = silt_null_type();
    for (const silt_function *f = silt_function_find(name); f && is_overload(f, name); f++) {
        const silt_type *common = fit(f, args, types);
        if (!common) continue;
        silt_expr *call =
            silt_expr_call(b, name, result_type(f->result, types[0], common), at, args);
        call->function = f;
        for (size_t i = 0; i < args.count; i++) {
            call->args.items[i] = silt_expr_coerce(b, args.items[i], types[i]);
        }
        return call;
    }
    return silt_bind_mismatch(b, name, at, args);
}

/* The window's clauses, with those of the named windows that it builds on. */
static silt_ast_window resolve_window(silt_binder *b, const silt_scope *scope,
                                      const silt_ast_window *over) {
    silt_ast_window window = *over;
    for (size_t i = scope->select ? scope->select->windows.count : 0; i-- && window.base.text;) {
        const silt_ast_window *named = scope->select->windows.items[i];
        if (strcmp(named->name.text, window.base.text) != 0) continue;
        silt_ast_window own = window;
        window = own.frame == SILT_FRAME_DEFAULT ? *named : own;
        window.base = named->base;
        window.partition = own.partition.count ? own.partition : named->partition;
        window.order = own.order.count ? own.order : named->order;
    }
    if (window.base.text) {
        SILT_BIND_FAIL(b, window.base.at, "there is no window `%s`", window.base.text);
    }
    return window;
}

static silt_expr *bind_frame_offset(silt_binder *b, silt_scope *scope, silt_window *window,
                                    const silt_ast_expr *ast) {
    silt_interval interval = silt_bind_interval(b, scope, ast);
    silt_expr *offset = interval.amount ? interval.amount : silt_bind_expr(b, scope, ast);
    bool fits = !interval.amount && silt_type_is_integer(offset->type);
    if (window->frame == SILT_FRAME_RANGE) {
        const silt_type *key = window->order.count == 1 ? window->order.items[0].expr->type : NULL;
        bool is_time =
            key && (key->kind == SILT_DATE || (silt_type_is_timestamp(key) && key->precision <= 6));
        window->offsets_are_millis = is_time;
        fits = is_time ? interval.amount && !interval.in_months
                       : key && silt_type_is_number(key) && !interval.amount &&
                             silt_type_is_number(offset->type);
    }
    if ((!fits || offset->kind != SILT_EXPR_CONSTANT) &&
        SILT_BIND_FAIL(b, ast->at, "this offset does not suit the window's frame")) {
        SILT_BIND_CURE(b, "ROWS takes an integer; RANGE takes a number or a day-time INTERVAL, "
                          "to match a single ORDER BY key of at most microseconds");
    }
    return offset;
}

static silt_window *bind_window(silt_binder *b, silt_scope *scope, const silt_ast_window *over) {
    silt_ast_window ast = resolve_window(b, scope, over);
    silt_window *window = SILT_ARENA_NEW(b->arena, silt_window, 1);
    window->partition = silt_bind_exprs(b, scope, &ast.partition);
    SILT_EACH(order, &ast.order) {
        silt_expr *key = silt_bind_expr(b, scope, order->expr);
        SILT_ARENA_PUSH(b->arena, &window->order,
                        (silt_sort_key){key, order->descending, order->nulls_first});
    }
    window->frame = ast.frame;
    for (size_t i = 0; i < 2; i++) {
        window->edges[i] = ast.edges[i];
        if (ast.offsets[i])
            window->offsets[i] = bind_frame_offset(b, scope, window, ast.offsets[i]);
    }
    return window;
}

/* Flink's average of exact numbers is their sum over their count, in their own kind of type. */
static silt_expr *exact_average(silt_binder *b, silt_expr *sum) {
    const silt_type *type = sum->args.items[0]->type;
    silt_expr *count = silt_bind_apply(b, "COUNT", sum->at, sum->args);
    count->distinct = sum->distinct;
    count->filter = sum->filter;
    count->window = sum->window;
    sum->type = silt_type_decimal(38, type->scale);
    if (type->kind == SILT_DECIMAL) type = silt_type_decimal(38, SILT_MAX(type->scale, 6));
    return silt_expr_call(b, "exact divide", type, sum->at, SILT_EXPRS(sum, count));
}

static void check_aggregate(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast,
                            const silt_function *function) {
    const char *place = ast->over ? scope->no_windows : scope->no_aggregates;
    if (place) {
        SILT_BIND_FAIL(b, ast->at, "%s%s is not allowed in %s", ast->name,
                       ast->over ? " with OVER" : "", place);
    } else if (function->class == SILT_ANALYTIC && !ast->over) {
        SILT_BIND_FAIL(b, ast->at, "%s needs an OVER clause", ast->name);
    } else if ((function->class == SILT_ANALYTIC || (ast->over && function->sql_over)) &&
               (ast->distinct || ast->filter)) {
        SILT_BIND_FAIL(b, ast->at, "%s takes no DISTINCT or FILTER here", ast->name);
    }
    scope->has_aggregates |= !ast->over;
}

static silt_expr *bind_aggregate(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast,
                                 const silt_function *function) {
    check_aggregate(b, scope, ast, function);
    silt_scope saved = *scope;
    scope->no_windows = "the arguments of another aggregate";
    if (!ast->over) {
        scope->no_aggregates = scope->no_windows;
        scope->outputs = NULL;
    }
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    silt_expr *filter = ast->filter ? silt_bind_condition(b, scope, ast->filter) : NULL;
    silt_window *window = ast->over ? bind_window(b, scope, ast->over) : NULL;
    scope->no_windows = saved.no_windows;
    scope->no_aggregates = saved.no_aggregates;
    scope->outputs = saved.outputs;

    bool is_exact_average = strcmp(ast->name, "AVG") == 0 && args.count == 1 &&
                            silt_type_is_number(args.items[0]->type) &&
                            !silt_type_is_float(args.items[0]->type);
    silt_expr *call = silt_bind_apply(b, is_exact_average ? "SUM" : ast->name, ast->at, args);
    if (strcmp(ast->name, "LISTAGG") == 0 && args.count == 2 && !args.items[1]->value) {
        SILT_BIND_FAIL(b, args.items[1]->at, "LISTAGG's separator must be a literal");
    }
    if (b->report.failed) return silt_expr_null(b, ast->at);
    if (call->function->skips_nulls && !window) {
        silt_expr *is_null = silt_bind_apply(b, "IS NULL", ast->at, args);
        silt_expr *has_value = silt_bind_apply(b, "NOT", ast->at, SILT_EXPRS(is_null));
        filter =
            filter ? silt_bind_apply(b, "AND", ast->at, SILT_EXPRS(filter, has_value)) : has_value;
    }
    call->distinct = ast->distinct;
    call->filter = filter;
    call->window = window;
    if (strcmp(ast->name, "COLLECT") == 0) {
        const silt_type *type = silt_type_multiset(call->type->element);
        return silt_expr_call(b, "multiset", type, ast->at, SILT_EXPRS(call));
    }
    return is_exact_average ? exact_average(b, call) : call;
}

static bool has_word(const char *words, const char *word) {
    for (const char *at = words; at && (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && !isalpha((unsigned char)at[strlen(word)]))
            return true;
    }
    return false;
}

static silt_expr *reject_function(silt_binder *b, const silt_ast_expr *ast) {
    silt_suggestion near = {.typed = ast->name};
    for (size_t i = 0; i < silt_function_count; i++) {
        const char *name = silt_functions[i].name;
        if (isupper((unsigned char)*name)) silt_suggestion_offer(&near, name);
    }
    silt_suggest_special(&near);
    if (silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED,
                       "the function %s is unknown or not supported", ast->name)) {
        if (near.best) SILT_BIND_CURE(b, "did you mean %s?", near.best);
        if (strcmp(ast->name, "LENGTH") == 0) SILT_BIND_CURE(b, "use CHAR_LENGTH");
    }
    return silt_expr_null(b, ast->at);
}

silt_expr *silt_bind_call(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    const silt_function *function = silt_function_find(ast->name);
    if (function && function->class != SILT_SCALAR) return bind_aggregate(b, scope, ast, function);
    silt_expr *call = silt_bind_special(b, scope, ast);
    if (!call && !function) call = silt_bind_window_call(b, scope, ast);
    if (!call && !function) return reject_function(b, ast);
    if (ast->distinct || ast->filter || ast->over) {
        SILT_BIND_FAIL(b, ast->at, "%s is no aggregate, so it takes no DISTINCT, FILTER or OVER",
                       ast->name);
    }
    if (call) return call;
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    call = silt_bind_apply(b, ast->name, ast->at, args);
    if (ast->unit && !has_word(function->units, ast->unit)) {
        silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED, "%s is not supported for %s",
                       ast->name, ast->unit);
    }
    if (b->report.failed) return silt_expr_null(b, ast->at);
    call->unit = ast->unit;
    return function->result == 'T' ? silt_expr_coerce(b, call, args.items[0]->type) : call;
}
