/* The calls whose type depends on more than a row of the table of functions can say, and those
 * that are other expressions in disguise. */
#include "base/calendar.h"
#include "column/text.h"
#include "sql/plan/binder.h"

static silt_expr *bind_arg(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast, size_t i) {
    return silt_bind_expr(b, scope, ast->args.items[i]);
}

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
            return silt_bind_shift(b, ast->at, bind_arg(b, scope, ast, time), interval);
        }
    }
    silt_expr *x = bind_arg(b, scope, ast, 0);
    return silt_bind_arithmetic(b, symbol, ast->at, x, bind_arg(b, scope, ast, 1));
}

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

static silt_expr *bind_row_equality(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    const silt_ast_expr *first = ast->args.items[0];
    if (first->kind != SILT_AST_CALL || strcmp(first->name, "ROW") != 0) return NULL;
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    silt_exprs values = {args.items + 1, args.count - 1, 0};
    silt_expr *test = equals_any(b, ast->at, args.items[0], values);
    return strcmp(ast->name, "<>") ? test : silt_bind_apply(b, "NOT", ast->at, SILT_EXPRS(test));
}

/* Casts every `step`th expression, from `first`, to their common type. */
static const silt_type *unify(silt_binder *b, silt_exprs exprs, size_t first, size_t step,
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

static silt_expr *bind_case(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    size_t count = ast->args.count;
    silt_expr *operand = count % 2 == 0 ? bind_arg(b, scope, ast, 0) : NULL;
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
        SILT_ARENA_PUSH(b->arena, &results, bind_arg(b, scope, ast, i + 1));
    }
    SILT_ARENA_PUSH(b->arena, &results, bind_arg(b, scope, ast, count - 1));
    const silt_type *type = unify(b, results, 0, 1, "CASE");
    for (size_t i = 0; i < results.count; i++) {
        if (i < conditions.count) SILT_ARENA_PUSH(b->arena, &args, conditions.items[i]);
        SILT_ARENA_PUSH(b->arena, &args, results.items[i]);
    }
    return silt_expr_new(b, SILT_EXPR_CASE, type, ast->at, args);
}

static silt_expr *bind_row(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    return silt_expr_row(b, silt_bind_exprs(b, scope, &ast->args), ast->at);
}

static silt_expr *bind_array(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    const silt_type *element = unify(b, args, 0, 1, "the ARRAY");
    return silt_expr_call(b, "array", silt_type_array(element), ast->at, args);
}

static silt_expr *bind_map(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args), entries = {0};
    if (args.count % 2) SILT_BIND_FAIL(b, ast->at, "MAP takes a value after each key");
    const silt_type *key = unify(b, args, 0, 2, "the MAP");
    const silt_type *type = silt_type_map(key, unify(b, args, 1, 2, "the MAP"));
    for (size_t i = 0; i + 1 < args.count; i += 2) {
        silt_exprs pair = {args.items + i, 2, 0};
        SILT_ARENA_PUSH(b->arena, &entries, silt_expr_row(b, pair, ast->at));
    }
    silt_expr *list = silt_expr_call(b, "array", silt_type_array(type->element), ast->at, entries);
    return silt_expr_call(b, "map", type, ast->at, SILT_EXPRS(list));
}

static silt_expr *bind_element(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_expr *from = bind_arg(b, scope, ast, 0), *key = bind_arg(b, scope, ast, 1);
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
    return silt_expr_call(b, "round", type, ast->at, SILT_EXPRS(args.items[0], digits));
}

static silt_expr *bind_floor(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    bool is_floor = ast->name[0] == 'F';
    if (ast->unit && is_floor) return NULL;
    if (ast->unit) {
        silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED, "CEIL TO %s is not supported",
                       ast->unit);
    }
    silt_expr *x = bind_arg(b, scope, ast, 0);
    const silt_type *type = x->type;
    if (!silt_type_is_number(type)) return silt_bind_mismatch(b, ast->name, ast->at, SILT_EXPRS(x));
    if (silt_type_is_integer(type)) return x;
    if (type->kind == SILT_DECIMAL) type = silt_type_decimal(type->precision, 0);
    return silt_expr_call(b, is_floor ? "floor" : "ceil", type, ast->at, SILT_EXPRS(x));
}

static silt_expr *bind_timestampadd(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_interval interval = silt_interval_of(b, bind_arg(b, scope, ast, 0), ast->unit);
    silt_expr *time = bind_arg(b, scope, ast, 1);
    if (time->type->kind == SILT_DATE && !interval.in_months && !interval.whole_days) {
        time = silt_expr_coerce(b, time, silt_type_of(SILT_TIMESTAMP));
    }
    return silt_bind_shift(b, ast->at, time, interval);
}

/* TO_DATE and TO_TIMESTAMP, in the default format. */
static silt_expr *bind_parse(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    if (args.count > 1 || !silt_type_is_text(args.items[0]->type)) {
        return silt_bind_mismatch(b, ast->name, ast->at, args);
    }
    bool is_date = strcmp(ast->name, "TO_DATE") == 0;
    return silt_expr_cast(b, args.items[0],
                          is_date ? silt_type_of(SILT_DATE) : silt_type_sized(SILT_TIMESTAMP, 3),
                          SILT_CAST_TRY);
}

static silt_expr *bind_clock(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    (void)scope;
    silt_expr *now = silt_bind_now(b, ast->at);
    if (strcmp(ast->name, "UNIX_TIMESTAMP") == 0) {
        return silt_expr_call(b, "epoch seconds", silt_type_of(SILT_BIGINT), ast->at,
                              SILT_EXPRS(now));
    }
    if (strcmp(ast->name, "LOCALTIMESTAMP") == 0) {
        return silt_expr_coerce(b, now, silt_type_sized(SILT_TIMESTAMP, 3));
    }
    if (silt_ends_with(ast->name, "DATE")) return silt_expr_coerce(b, now, silt_type_of(SILT_DATE));
    if (!silt_ends_with(ast->name, "TIME") || strcmp(ast->name, "PROCTIME") == 0) return now;
    return silt_expr_coerce(b, now, silt_type_sized(SILT_TIME, 0));
}

static silt_expr *text_constant(silt_binder *b, const char *text, size_t at) {
    silt_column *value = silt_column_new(silt_type_of(SILT_VARCHAR), 1);
    silt_column_add_bytes(value, silt_slice_of(text));
    return silt_expr_constant(b, value, at);
}

static silt_expr *bind_typeof(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    const silt_type *type = bind_arg(b, scope, ast, 0)->type;
    return text_constant(b, type == silt_null_type() ? "NULL" : silt_sql_type_name(b->arena, type),
                         ast->at);
}

static silt_expr *bind_database(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    (void)scope;
    return text_constant(b, b->environment->database, ast->at);
}

static const struct {
    const char *name;
    size_t min_args, max_args;
    silt_expr *(*bind)(silt_binder *, silt_scope *, const silt_ast_expr *);
} specials[] = {
    {"+", 2, 2, bind_operator},
    {"-", 2, 2, bind_operator},
    {"*", 2, 2, bind_operator},
    {"/", 2, 2, bind_operator},
    {"%", 2, 2, bind_operator},
    {"MOD", 2, 2, bind_operator},
    {"=", 2, 2, bind_row_equality},
    {"<>", 2, 2, bind_row_equality},
    {"IN", 2, SIZE_MAX, bind_row_equality},
    {"[]", 2, 2, bind_element},
    {"CASE", 3, SIZE_MAX, bind_case},
    {"ROW", 1, SIZE_MAX, bind_row},
    {"ARRAY", 0, SIZE_MAX, bind_array},
    {"MAP", 0, SIZE_MAX, bind_map},
    {"ROUND", 1, 2, bind_round},
    {"FLOOR", 1, 1, bind_floor},
    {"CEIL", 1, 1, bind_floor},
    {"CEILING", 1, 1, bind_floor},
    {"TIMESTAMPADD", 2, 2, bind_timestampadd},
    {"TO_DATE", 1, 2, bind_parse},
    {"TO_TIMESTAMP", 1, 2, bind_parse},
    {"NOW", 0, 0, bind_clock},
    {"PROCTIME", 0, 0, bind_clock},
    {"CURRENT_ROW_TIMESTAMP", 0, 0, bind_clock},
    {"CURRENT_DATE", 0, 0, bind_clock},
    {"CURRENT_TIME", 0, 0, bind_clock},
    {"CURRENT_TIMESTAMP", 0, 0, bind_clock},
    {"LOCALTIME", 0, 0, bind_clock},
    {"LOCALTIMESTAMP", 0, 0, bind_clock},
    {"UNIX_TIMESTAMP", 0, 0, bind_clock},
    {"CURRENT_DATABASE", 0, 0, bind_database},
    {"TYPEOF", 1, 1, bind_typeof},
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

void silt_suggest_special(silt_suggestion *near) {
    for (size_t i = 0; i < SILT_COUNT(specials); i++) {
        if (strlen(specials[i].name) > 2) silt_suggestion_offer(near, specials[i].name);
    }
}
