/* The calls whose type depends on more than a row of the table of functions can say, and those
 * that are other expressions in disguise. */
#include <stdatomic.h>

#include "sql/plan/special.h"

static silt_expr *bind_operator(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    char symbol = ast->name[0];
    if (symbol == 'M') symbol = '%';
    if (strchr("+-", symbol)) {
        silt_interval interval = silt_bind_interval(b, scope, ast->args.items[1]);
        size_t time = 0;
        if (!interval.amount && symbol == '+') {
            interval = silt_bind_interval(b, scope, ast->args.items[0]);
            time = 1;
        }
        if (interval.amount && symbol == '-') {
            interval.amount = silt_bind_apply(b, "unary -", ast->at, SILT_EXPRS(interval.amount));
        }
        if (interval.amount) {
            return silt_bind_shift(b, ast->at, silt_bind_arg(b, scope, ast, time), interval);
        }
    }
    silt_expr *x = silt_bind_arg(b, scope, ast, 0);
    return silt_bind_arithmetic(b, symbol, ast->at, x, silt_bind_arg(b, scope, ast, 1));
}

const silt_type *silt_bind_unify(silt_binder *b, silt_exprs exprs, size_t first, size_t step,
                                 const char *what) {
    const silt_type *type = silt_null_type();
    for (size_t i = first; i < exprs.count; i += step) {
        type = silt_bind_common(b, type, exprs.items[i]->type, exprs.items[i]->at, what);
    }
    for (size_t i = first; i < exprs.count; i += step) {
        exprs.items[i] = silt_expr_coerce(b, exprs.items[i], type);
    }
    return type;
}

static silt_expr *bind_row(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    return silt_expr_row(b, silt_bind_exprs(b, scope, &ast->args), ast->at);
}

static silt_expr *bind_array(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    const silt_type *element = silt_bind_unify(b, args, 0, 1, "the ARRAY");
    return silt_expr_call(b, "array", silt_type_array(element), ast->at, args);
}

static silt_expr *bind_map(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args), entries = {0};
    if (args.count % 2) SILT_BIND_FAIL(b, ast->at, "MAP takes a value after each key");
    const silt_type *key = silt_bind_unify(b, args, 0, 2, "the MAP");
    const silt_type *type = silt_type_map(key, silt_bind_unify(b, args, 1, 2, "the MAP"));
    for (size_t i = 0; i + 1 < args.count; i += 2) {
        silt_exprs pair = {args.items + i, 2, 0};
        SILT_ARENA_PUSH(b->arena, &entries, silt_expr_row(b, pair, ast->at));
    }
    silt_expr *list = silt_expr_call(b, "array", silt_type_array(type->element), ast->at, entries);
    return silt_expr_call(b, "map", type, ast->at, SILT_EXPRS(list));
}

static silt_expr *bind_element(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_expr *from = silt_bind_arg(b, scope, ast, 0), *key = silt_bind_arg(b, scope, ast, 1);
    const silt_type *element = from->type->element;
    bool is_integer = silt_type_is_integer(key->type);
    if (from->type->kind == SILT_ARRAY && (is_integer || key->type == silt_null_type())) {
        if (is_integer && key->value && !key->value->null_count &&
            silt_column_int(key->value, 0) < 1) {
            SILT_BIND_FAIL(b, key->at, "the elements of an array count from 1");
        }
        key = silt_expr_coerce(b, key, silt_type_of(SILT_BIGINT));
        return silt_expr_call(b, "array element", element, ast->at, SILT_EXPRS(from, key));
    }
    const silt_type *common =
        from->type->kind == SILT_MAP ? silt_type_common(element->fields[0].type, key->type) : NULL;
    if (!common) return silt_bind_mismatch(b, "[]", ast->at, SILT_EXPRS(from, key));
    const silt_type *value = element->fields[1].type;
    from = silt_expr_coerce(b, from, silt_type_map(common, value));
    key = silt_expr_coerce(b, key, common);
    return silt_expr_call(b, "map element", value, ast->at, SILT_EXPRS(from, key));
}

static silt_expr *bind_round(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    silt_expr *digits = args.count > 1 ? args.items[1] : silt_expr_bigint(b, 0, ast->at);
    const silt_type *type = args.items[0]->type;
    if (!silt_type_is_number(type) || !silt_type_is_integer(digits->type)) {
        return silt_bind_mismatch(b, ast->name, ast->at, args);
    }
    if (type->kind == SILT_DECIMAL && digits->value &&
        silt_column_int(digits->value, 0) < type->scale) {
        int32_t scale = (int32_t)SILT_MAX(silt_column_int(digits->value, 0), 0);
        type = silt_type_decimal(SILT_MIN(38, 1 + type->precision - type->scale + scale), scale);
    }
    digits = silt_expr_coerce(b, digits, silt_type_of(SILT_BIGINT));
    return silt_expr_call(b, *ast->name == 'R' ? "round" : "truncate", type, ast->at,
                          SILT_EXPRS(args.items[0], digits));
}

static silt_expr *bind_floor(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    if (ast->unit) return silt_bind_floor_time(b, scope, ast);
    bool is_floor = ast->name[0] == 'F';
    silt_expr *x = silt_bind_arg(b, scope, ast, 0);
    const silt_type *type = x->type;
    if (!silt_type_is_number(type)) return silt_bind_mismatch(b, ast->name, ast->at, SILT_EXPRS(x));
    if (silt_type_is_integer(type)) return x;
    if (type->kind == SILT_DECIMAL) type = silt_type_decimal(type->precision, 0);
    return silt_expr_call(b, is_floor ? "floor" : "ceil", type, ast->at, SILT_EXPRS(x));
}

/* A constant seed starts one sequence for all rows. */
static silt_expr *bind_random(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_expr *call = silt_bind_apply(b, ast->name, ast->at, silt_bind_exprs(b, scope, &ast->args));
    bool has_seed = call->args.count == (strcmp(ast->name, "RAND") == 0 ? 1 : 2);
    const silt_column *seed = has_seed ? silt_expr_fold(b, call->args.items[0]) : NULL;
    if (!seed) return call;
    silt_function *seeded = SILT_ARENA_NEW(b->arena, silt_function, 1);
    *seeded = *call->function;
    seeded->generator = silt_arena_alloc(b->arena, 1, sizeof *seeded->generator);
    atomic_init(seeded->generator, silt_random_state(SILT_VALUES(int64_t, seed)[0]));
    call->function = seeded;
    return call;
}

static silt_expr *bind_typeof(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    const silt_type *type = silt_expr_inferred_type(b, silt_bind_arg(b, scope, ast, 0));
    if (ast->args.count > 1) silt_bind_condition(b, scope, ast->args.items[1]);
    return silt_expr_text(b, type == silt_null_type() ? "NULL" : silt_sql_type_name(b->arena, type),
                          ast->at);
}

static silt_expr *bind_database(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    (void)scope;
    return silt_expr_text(b, b->environment->database, ast->at);
}

static const struct {
    const char *name;
    size_t min_args, max_args;
    silt_call_binder *bind;
} specials[] = {
    {"+", 2, 2, bind_operator},
    {"-", 2, 2, bind_operator},
    {"*", 2, 2, bind_operator},
    {"/", 2, 2, bind_operator},
    {"%", 2, 2, bind_operator},
    {"MOD", 2, 2, bind_operator},
    {"=", 2, 2, silt_bind_comparison},
    {"<>", 2, 2, silt_bind_comparison},
    {"<", 2, 2, silt_bind_comparison},
    {"<=", 2, 2, silt_bind_comparison},
    {">", 2, 2, silt_bind_comparison},
    {">=", 2, 2, silt_bind_comparison},
    {"IS DISTINCT FROM", 2, 2, silt_bind_comparison},
    {"BETWEEN", 3, 3, silt_bind_comparison},
    {"IN", 2, SIZE_MAX, silt_bind_comparison},
    {"NOT", 1, 1, silt_bind_not},
    {"LIKE", 2, 3, silt_bind_like},
    {"NULLIF", 2, 2, silt_bind_nullif},
    {"[]", 2, 2, bind_element},
    {"CASE", 3, SIZE_MAX, silt_bind_case},
    {"ROW", 1, SIZE_MAX, bind_row},
    {"ARRAY", 0, SIZE_MAX, bind_array},
    {"MAP", 0, SIZE_MAX, bind_map},
    {"ROUND", 1, 2, bind_round},
    {"FLOOR", 1, 1, bind_floor},
    {"CEIL", 1, 1, bind_floor},
    {"CEILING", 1, 1, bind_floor},
    {"TRUNCATE", 1, 2, bind_round},
    {"RAND", 0, 1, bind_random},
    {"RAND_INTEGER", 1, 2, bind_random},
    {"EXTRACT", 1, 1, silt_bind_extract},
    {"YEAR", 1, 1, silt_bind_extract},
    {"QUARTER", 1, 1, silt_bind_extract},
    {"MONTH", 1, 1, silt_bind_extract},
    {"WEEK", 1, 1, silt_bind_extract},
    {"DAYOFYEAR", 1, 1, silt_bind_extract},
    {"DAYOFMONTH", 1, 1, silt_bind_extract},
    {"DAYOFWEEK", 1, 1, silt_bind_extract},
    {"HOUR", 1, 1, silt_bind_extract},
    {"MINUTE", 1, 1, silt_bind_extract},
    {"SECOND", 1, 1, silt_bind_extract},
    {"TIMESTAMPADD", 2, 2, silt_bind_timestampadd},
    {"TIMESTAMPDIFF", 2, 2, silt_bind_timestampdiff},
    {"OVERLAPS", 2, 2, silt_bind_overlaps},
    {"NOW", 0, 0, silt_bind_clock},
    {"PROCTIME", 0, 0, silt_bind_clock},
    {"CURRENT_ROW_TIMESTAMP", 0, 0, silt_bind_clock},
    {"CURRENT_DATE", 0, 0, silt_bind_clock},
    {"CURRENT_TIME", 0, 0, silt_bind_clock},
    {"CURRENT_TIMESTAMP", 0, 0, silt_bind_clock},
    {"LOCALTIME", 0, 0, silt_bind_clock},
    {"LOCALTIMESTAMP", 0, 0, silt_bind_clock},
    {"UNIX_TIMESTAMP", 0, 2, silt_bind_clock},
    {"CURRENT_DATABASE", 0, 0, bind_database},
    {"TYPEOF", 1, 2, bind_typeof},
    {"JSON_EXISTS", 6, 7, silt_bind_json_lookup},
    {"JSON_VALUE", 6, 7, silt_bind_json_lookup},
    {"JSON_QUERY", 6, 7, silt_bind_json_lookup},
    {"JSON_STRING", 1, 1, silt_bind_json_string},
    {"JSON_ARRAY", 1, SIZE_MAX, silt_bind_json_array},
    {"JSON_OBJECT", 1, SIZE_MAX, silt_bind_json_object},
};

silt_expr *silt_bind_special(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    for (size_t i = 0; i < SILT_COUNT(specials); i++) {
        if (strcmp(specials[i].name, ast->name) != 0) continue;
        if (ast->args.count >= specials[i].min_args && ast->args.count <= specials[i].max_args) {
            return specials[i].bind(b, scope, ast);
        }
        return silt_bind_mismatch(b, ast->name, ast->at, silt_bind_exprs(b, scope, &ast->args));
    }
    return NULL;
}

const char *silt_function_name(size_t index) {
    if (index < silt_function_count) return silt_functions[index].name;
    index -= silt_function_count;
    if (index < SILT_COUNT(specials)) return specials[index].name;
    return silt_derived_aggregate_name(index - SILT_COUNT(specials));
}
