/* Calls of the functions in the table: choosing an overload and converting the arguments. */
#include <ctype.h>

#include "sql/plan/special.h"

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
    case 'I': return silt_type_is_integer(type) ? type : NULL;
    case 'B': return type->storage == SILT_BYTES ? type : NULL;
    case 'A':
    case 'X': return type->kind == SILT_ARRAY ? type : NULL;
    case 'T': return type->kind == SILT_ARRAY && silt_type_is_text(type->element) ? type : NULL;
    case 'M':
    case 'Y': return type->kind == SILT_MAP ? type : NULL;
    case 'L': return type->element ? type : NULL;
    case 'w': return silt_type_is_temporal(type) ? type : NULL;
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
        if (strchr("xXYB", letter)) common = silt_type_common(common, types[i]);
        if (letter == 'c') common = silt_type_for_comparing(common, types[i]);
        if (letter == 'e') {
            if (!(types[i] = silt_type_common(types[0]->element, types[i]))) return NULL;
            types[0] = silt_type_array(types[i]);
        }
    }
    for (size_t i = 0; i < args.count; i++) {
        if (strchr("xXYBc", parameter(function, i, args.count))) types[i] = common;
    }
    return common;
}

/* A VARCHAR of no length is the type of NULL. */
static const silt_type *text_type(bool is_fixed, int64_t length) {
    if (length >= SILT_UNBOUNDED) return silt_type_of(SILT_VARCHAR);
    return is_fixed ? silt_type_sized(SILT_CHAR, (int32_t)length)
                    : silt_type_sized(SILT_VARCHAR, (int32_t)SILT_MAX(length, 1));
}

static const silt_type *entry_type(const silt_type *map) {
    const silt_field *pair = map->element->fields;
    return silt_type_row((silt_field[]){{.name = "key", .type = pair[0].type},
                                        {.name = "value", .type = pair[1].type}},
                         2);
}

static const silt_type *result_type(const silt_function *function, const silt_type *const *types,
                                    const silt_type *common) {
    const silt_type *first = types[0], *string = silt_type_of(SILT_VARCHAR);
    switch (function->result) {
    case 'b': return silt_type_of(SILT_BOOLEAN);
    case 'i': return silt_type_of(SILT_INT);
    case 'l': return silt_type_of(SILT_BIGINT);
    case 'd': return silt_type_of(SILT_DOUBLE);
    case 's': return string;
    case 'y': return silt_type_of(SILT_VARBINARY);
    case 'S': return silt_type_array(string);
    case 'm': return silt_type_map(string, string);
    case 'C':
    case 'W': return text_type(function->result == 'C', function->variant);
    case 'v': return text_type(false, first->precision);
    case '|':
        return text_type(!function->kernel && first->kind == SILT_CHAR &&
                             types[1]->kind == SILT_CHAR,
                         (int64_t)first->precision + types[1]->precision);
    case 'e': return first->element;
    case 'E': return silt_type_array(entry_type(first));
    case 'M': return silt_type_map(first->element, types[1]->element);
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
        silt_expr *call = silt_expr_call(b, name, result_type(f, types, common), at, args);
        call->function = f;
        for (size_t i = 0; i < args.count; i++) {
            call->args.items[i] = silt_expr_coerce(b, args.items[i], types[i]);
        }
        return call;
    }
    return silt_bind_mismatch(b, name, at, args);
}

/* Functions of other dialects that Flink lacks too. */
static const char *const foreign_names[][2] = {
    {"LENGTH", "CHAR_LENGTH"},
    {"NVL", "COALESCE"},
    {"POW", "POWER"},
    {"DAY", "DAYOFMONTH"},
    {"DATEDIFF", "TIMESTAMPDIFF(DAY, start, end)"},
    {"DATE_ADD", "TIMESTAMPADD, or + INTERVAL"},
    {"DATE_SUB", "TIMESTAMPADD, or - INTERVAL"},
    {"DATE_TRUNC", "FLOOR(time TO unit)"},
    {"GROUP_CONCAT", "LISTAGG"},
    {"STRING_AGG", "LISTAGG"},
    {"GET_JSON_OBJECT", "JSON_VALUE or JSON_QUERY"},
    {"JSON_EXTRACT", "JSON_VALUE or JSON_QUERY"},
};

static silt_expr *reject_function(silt_binder *b, const silt_ast_expr *ast) {
    silt_suggestion near = {.typed = ast->name};
    const char *name = NULL;
    for (size_t i = 0; (name = silt_function_name(i)); i++) {
        if (isupper((unsigned char)*name)) silt_suggestion_offer(&near, name);
    }
    if (silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED,
                       "the function %s is unknown or not supported", ast->name)) {
        if (near.best) SILT_BIND_CURE(b, "did you mean %s?", near.best);
        for (size_t i = 0; i < SILT_COUNT(foreign_names); i++) {
            if (strcmp(ast->name, foreign_names[i][0]) != 0) continue;
            SILT_BIND_CURE(b, "use %s", foreign_names[i][1]);
        }
    }
    return silt_expr_null(b, ast->at);
}

silt_expr *silt_bind_call(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    if (silt_is_aggregate_name(ast->name)) return silt_bind_aggregate(b, scope, ast);
    const silt_function *function = silt_function_find(ast->name);
    silt_expr *call = silt_bind_special(b, scope, ast);
    if (!call && !function) call = silt_bind_window_call(b, scope, ast);
    if (!call && !function) return reject_function(b, ast);
    if (ast->distinct || ast->filter || ast->over || ast->nulls) {
        SILT_BIND_FAIL(b, ast->at, "%s is no aggregate, so it takes no %s", ast->name,
                       ast->nulls ? ast->nulls : "DISTINCT, FILTER or OVER");
    }
    if (!call) call = silt_bind_apply(b, ast->name, ast->at, silt_bind_exprs(b, scope, &ast->args));
    return b->report.failed ? silt_expr_null(b, ast->at) : call;
}
