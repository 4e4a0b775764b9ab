/* Aggregates with their DISTINCT, FILTER and OVER. Many are built here from a few, so that the
 * engines need to know only those. */
#include "sql/plan/special.h"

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

/* A call as it was written. */
typedef struct {
    silt_binder *b;
    const silt_ast_expr *ast;
    silt_exprs args;
    silt_expr *filter;
    silt_window *window;
} aggregate;

/* One of the table's aggregates, with the call's clauses. */
static silt_expr *apply(const aggregate *a, const char *name, silt_exprs args) {
    silt_expr *call = silt_bind_apply(a->b, name, a->ast->at, args);
    if (a->b->report.failed) return silt_expr_null(a->b, a->ast->at);
    call->distinct = a->ast->distinct;
    call->filter = a->filter;
    call->window = a->window;
    return call;
}

static void require(aggregate *a, silt_expr *condition) {
    if (a->filter)
        condition = silt_bind_apply(a->b, "AND", a->ast->at, SILT_EXPRS(a->filter, condition));
    a->filter = condition;
}

static void skip_nulls_of(aggregate *a, silt_expr *value) {
    silt_expr *is_null = silt_bind_apply(a->b, "IS NULL", a->ast->at, SILT_EXPRS(value));
    require(a, silt_bind_apply(a->b, "NOT", a->ast->at, SILT_EXPRS(is_null)));
}

static bool takes_exact_number(const aggregate *a) {
    return a->args.count == 1 && silt_type_is_number(a->args.items[0]->type) &&
           !silt_type_is_float(a->args.items[0]->type);
}

static silt_expr *wide_sum(const aggregate *a, silt_expr *number) {
    silt_expr *sum = apply(a, "SUM", SILT_EXPRS(number));
    if (!a->b->report.failed) sum->type = silt_type_decimal(38, number->type->scale);
    return sum;
}

/* The mean and the variance of exact numbers have their kind of type. */
static const silt_type *mean_type(const silt_type *type) {
    return type->kind == SILT_DECIMAL ? silt_type_decimal(38, SILT_MAX(type->scale, 6)) : type;
}

static silt_expr *bind_average(aggregate *a) {
    if (!takes_exact_number(a)) return NULL;
    return silt_expr_call(a->b, "exact divide", mean_type(a->args.items[0]->type), a->ast->at,
                          SILT_EXPRS(wide_sum(a, a->args.items[0]), apply(a, "COUNT", a->args)));
}

static silt_expr *bind_deviation(aggregate *a) {
    if (!takes_exact_number(a)) return NULL;
    silt_binder *b = a->b;
    const char *name = a->ast->name;
    size_t at = a->ast->at;
    if (a->ast->distinct && SILT_BIND_FAIL(b, at, "%s of exact numbers takes no DISTINCT", name)) {
        SILT_BIND_CURE(b, "CAST them to DOUBLE");
    }
    silt_expr *x = a->args.items[0];
    const silt_type *type = mean_type(x->type);
    silt_expr *square = silt_expr_call(b, "exact multiply", silt_type_decimal(38, type->scale), at,
                                       SILT_EXPRS(x, x));
    return silt_expr_call(b, *name == 'S' ? "exact deviation" : "exact variance", type, at,
                          SILT_EXPRS(wide_sum(a, square), wide_sum(a, x),
                                     apply(a, "COUNT", a->args),
                                     apply(a, "COUNT", SILT_EXPRS(square)),
                                     silt_expr_bigint(b, !silt_ends_with(name, "_POP"), at)));
}

/* Several arguments count where none is NULL. */
static silt_expr *bind_count(aggregate *a) {
    if (a->args.count < 2) return NULL;
    SILT_EACH(arg, &a->args) skip_nulls_of(a, *arg);
    return apply(a, "COUNT", SILT_EXPRS(silt_expr_row(a->b, a->args, a->ast->at)));
}

static silt_expr *bind_approximate_count(aggregate *a) {
    if (a->args.count != 1) return NULL;
    silt_expr *count = apply(a, "COUNT", a->args);
    count->distinct = true;
    return count;
}

static silt_expr *bind_listagg(aggregate *a) {
    if (a->args.count == 2 && !a->args.items[1]->value) {
        SILT_BIND_FAIL(a->b, a->args.items[1]->at, "LISTAGG's separator must be a literal");
    }
    return NULL;
}

static silt_expr *bind_collect(aggregate *a) {
    silt_expr *list = apply(a, "COLLECT", a->args);
    if (a->b->report.failed) return list;
    return silt_expr_call(a->b, "multiset", silt_type_multiset(list->type->element), a->ast->at,
                          SILT_EXPRS(list));
}

/* The parser's last argument is whether to leave out NULLs. */
static silt_expr *bind_json_aggregate(aggregate *a) {
    silt_expr **args = a->args.items;
    bool is_object = strcmp(a->ast->name, "JSON_OBJECTAGG") == 0;
    if (a->args.count != 2U + is_object) return NULL;
    silt_expr *part =
        is_object ? silt_json_pair(a->b, args[0], args[1]) : silt_json_part(a->b, args[0]);
    return silt_expr_call(a->b, is_object ? "json unique object" : "json array",
                          silt_type_sized(SILT_VARCHAR, 2000), a->ast->at,
                          SILT_EXPRS(apply(a, "ARRAY_AGG", SILT_EXPRS(part)), args[1 + is_object]));
}

static silt_expr *bind_percentile(aggregate *a) {
    if (a->args.count < 2 || a->args.count > 3) return NULL;
    silt_binder *b = a->b;
    size_t at = a->ast->at;
    silt_expr *value = a->args.items[0], *fractions = a->args.items[1];
    silt_expr *frequency = a->args.count > 2 ? a->args.items[2] : silt_expr_bigint(b, 1, at);
    bool is_list = fractions->type->kind == SILT_ARRAY;
    if (!silt_type_is_number(value->type) || !silt_type_is_integer(frequency->type) ||
        !silt_type_is_number(is_list ? fractions->type->element : fractions->type)) {
        return NULL;
    }
    skip_nulls_of(a, value);
    require(a, silt_bind_apply(b, ">", at, SILT_EXPRS(frequency, silt_expr_bigint(b, 0, at))));
    const silt_type *real = silt_type_of(SILT_DOUBLE),
                    *type = is_list ? silt_type_array(real) : real;
    silt_expr *sample =
        silt_expr_row(b,
                      SILT_EXPRS(silt_expr_coerce(b, value, real),
                                 silt_expr_coerce(b, frequency, silt_type_of(SILT_BIGINT))),
                      at);
    return silt_expr_call(b, "percentile", type, at,
                          SILT_EXPRS(apply(a, "ARRAY_AGG", SILT_EXPRS(sample)),
                                     silt_expr_coerce(b, fractions, type)));
}

/* Each gives NULL for the arguments that it leaves to the table. */
static const struct {
    const char *name;
    silt_expr *(*bind)(aggregate *);
} derived[] = {
    {"AVG", bind_average},
    {"STDDEV", bind_deviation},
    {"STDDEV_POP", bind_deviation},
    {"STDDEV_SAMP", bind_deviation},
    {"VARIANCE", bind_deviation},
    {"VAR_POP", bind_deviation},
    {"VAR_SAMP", bind_deviation},
    {"COUNT", bind_count},
    {"APPROX_COUNT_DISTINCT", bind_approximate_count},
    {"LISTAGG", bind_listagg},
    {"COLLECT", bind_collect},
    {"JSON_ARRAYAGG", bind_json_aggregate},
    {"JSON_OBJECTAGG", bind_json_aggregate},
    {"PERCENTILE", bind_percentile},
};

const char *silt_derived_aggregate_name(size_t index) {
    return index < SILT_COUNT(derived) ? derived[index].name : NULL;
}

static size_t find_derived(const char *name) {
    size_t i = 0;
    while (i < SILT_COUNT(derived) && strcmp(derived[i].name, name) != 0) i++;
    return i;
}

bool silt_is_aggregate_name(const char *name) {
    const silt_function *function = silt_function_find(name);
    return function ? function->class != SILT_SCALAR : find_derived(name) < SILT_COUNT(derived);
}

static void check_clauses(silt_binder *b, const silt_scope *scope, const silt_ast_expr *ast,
                          const silt_function *function) {
    const char *place = ast->over ? scope->no_windows : scope->no_aggregates;
    bool is_analytic = function && function->class == SILT_ANALYTIC;
    bool skips_nulls = function && function->skips_nulls;
    if (place) {
        SILT_BIND_FAIL(b, ast->at, "%s%s is not allowed in %s", ast->name,
                       ast->over ? " with OVER" : "", place);
    } else if (is_analytic && !ast->over) {
        SILT_BIND_FAIL(b, ast->at, "%s needs an OVER clause", ast->name);
    } else if ((is_analytic || (ast->over && skips_nulls)) && (ast->distinct || ast->filter)) {
        SILT_BIND_FAIL(b, ast->at, "%s takes no DISTINCT or FILTER here", ast->name);
    } else if (ast->nulls && strcmp(ast->name, "ARRAY_AGG") != 0 &&
               !(*ast->nulls == 'I' ? skips_nulls : is_analytic)) {
        silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED, "%s is not supported for %s",
                       ast->nulls, ast->name);
    }
}

silt_expr *silt_bind_aggregate(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    const silt_function *function = silt_function_find(ast->name);
    check_clauses(b, scope, ast, function);
    scope->has_aggregates |= !ast->over;
    silt_scope saved = *scope;
    scope->no_windows = "the arguments of another aggregate";
    if (!ast->over) {
        scope->no_aggregates = scope->no_windows;
        scope->outputs = NULL;
    }
    aggregate a = {.b = b, .ast = ast, .args = silt_bind_exprs(b, scope, &ast->args)};
    if (ast->filter) a.filter = silt_bind_condition(b, scope, ast->filter);
    if (ast->over) a.window = bind_window(b, scope, ast->over);
    scope->no_windows = saved.no_windows;
    scope->no_aggregates = saved.no_aggregates;
    scope->outputs = saved.outputs;

    bool skips_nulls =
        function && function->skips_nulls ? !ast->over : ast->nulls && *ast->nulls == 'I';
    if (skips_nulls && a.args.count) skip_nulls_of(&a, a.args.items[0]);
    size_t i = find_derived(ast->name);
    silt_expr *call = i < SILT_COUNT(derived) ? derived[i].bind(&a) : NULL;
    return call ? call : apply(&a, ast->name, a.args);
}
