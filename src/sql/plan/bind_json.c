/* The JSON functions that have clauses, which parse_json.c has turned into arguments. */
#include "sql/plan/special.h"

/* For ON EMPTY or ON ERROR. As text, a boolean is spelled as in JSON. */
static silt_expr *convert_default(silt_binder *b, silt_expr *value, const silt_type *type) {
    if (type->kind == SILT_ARRAY && value->type != silt_null_type()) {
        if (!silt_slice_equal(silt_column_bytes(value->value, 0), silt_slice_of("[]"))) {
            SILT_BIND_FAIL(b, value->at, "an ARRAY cannot be an EMPTY OBJECT");
        }
        return silt_expr_call(b, "array", type, value->at, (silt_exprs){0});
    }
    if (value->type->kind == SILT_BOOLEAN && silt_type_is_text(type))
        value = silt_json_part(b, value);
    return silt_expr_coerce(b, value, type);
}

silt_expr *silt_bind_json_lookup(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args);
    if (!silt_type_is_text(args.items[0]->type) || !silt_type_is_text(args.items[1]->type)) {
        return silt_bind_mismatch(b, ast->name, ast->at, (silt_exprs){args.items, 2, 0});
    }
    const silt_type *type = ast->type;
    bool fits = strcmp(ast->name, "JSON_QUERY") != 0
                    ? !silt_type_is_nested(type)
                    : silt_type_is_text(type->kind == SILT_ARRAY ? type->element : type);
    if (!fits) {
        silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED, "%s is not supported RETURNING %s",
                       ast->name, silt_type_in_message(type));
    }
    if (b->report.failed) return silt_expr_null(b, ast->at);
    args.items[3] = convert_default(b, args.items[3], type);
    args.items[5] = convert_default(b, args.items[5], type);
    if (!silt_type_is_text(type) || type->precision == SILT_UNBOUNDED) {
        return silt_expr_call(b, ast->name, type, ast->at, args);
    }
    silt_expr *whole = silt_expr_call(b, ast->name, silt_type_of(SILT_VARCHAR), ast->at, args);
    return silt_expr_cast(b, whole, type, SILT_CAST_EXPLICIT);
}

static bool has_only_text_keys(const silt_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (!has_only_text_keys(type->fields[i].type)) return false;
    }
    if (!type->element) return true;
    return (type->kind == SILT_ARRAY || silt_type_is_text(type->element->fields[0].type)) &&
           has_only_text_keys(type->element);
}

static silt_expr *to_json(silt_binder *b, silt_expr *value) {
    if (!has_only_text_keys(value->type)) {
        SILT_BIND_FAIL(b, value->at, "%s cannot become JSON, whose keys are text",
                       silt_type_in_message(value->type));
    }
    return silt_expr_call(b, "json string", silt_type_of(SILT_VARCHAR), value->at,
                          SILT_EXPRS(value));
}

silt_expr *silt_json_part(silt_binder *b, silt_expr *value) {
    const char *name = value->kind == SILT_EXPR_CALL ? value->function->name : "";
    bool is_json = strcmp(name, "JSON") == 0 || strcmp(name, "json object") == 0 ||
                   (strcmp(name, "json array") == 0 && value->type == silt_type_of(SILT_VARCHAR));
    return is_json ? value : to_json(b, value);
}

silt_expr *silt_json_pair(silt_binder *b, silt_expr *key, silt_expr *value) {
    if (!silt_type_is_text(key->type)) {
        SILT_BIND_FAIL(b, key->at, "the key of a JSON object must be text, not %s",
                       silt_type_in_message(key->type));
    }
    key = silt_expr_coerce(b, key, silt_type_of(SILT_VARCHAR));
    return silt_expr_row(b, SILT_EXPRS(key, silt_json_part(b, value)), key->at);
}

silt_expr *silt_bind_json_string(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    return silt_json_part(b, silt_bind_arg(b, scope, ast, 0));
}

silt_expr *silt_bind_json_array(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs parts = silt_bind_exprs(b, scope, &ast->args);
    silt_expr *omits_nulls = parts.items[--parts.count];
    SILT_EACH(part, &parts) *part = silt_json_part(b, *part);
    const silt_type *string = silt_type_of(SILT_VARCHAR);
    silt_expr *list = silt_expr_call(b, "array", silt_type_array(string), ast->at, parts);
    return silt_expr_call(b, "json array", string, ast->at, SILT_EXPRS(list, omits_nulls));
}

silt_expr *silt_bind_json_object(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs args = silt_bind_exprs(b, scope, &ast->args), pairs = {0};
    for (size_t i = 0; i + 1 < args.count; i += 2) {
        SILT_ARENA_PUSH(b->arena, &pairs, silt_json_pair(b, args.items[i], args.items[i + 1]));
    }
    silt_expr *text = silt_expr_text(b, "", ast->at);
    const silt_type *pair = silt_json_pair(b, text, text)->type;
    silt_expr *list = silt_expr_call(b, "array", silt_type_array(pair), ast->at, pairs);
    return silt_expr_call(b, "json object", silt_type_of(SILT_VARCHAR), ast->at,
                          SILT_EXPRS(list, args.items[args.count - 1]));
}
