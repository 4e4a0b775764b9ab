/* Expressions by their kind: names, fields, casts and subqueries here, and the rest elsewhere. */
#include "sql/plan/special.h"

/* DuckDB's time to plan EXISTS, or a subquery that is a value, doubles with each one around it. */
enum { MAX_NESTED_SUBQUERIES = 16 };

bool silt_scope_column_is_under(const silt_scope_column *column, const silt_name *path,
                                size_t count) {
    const char *parts[] = {column->owner.catalog, column->owner.database, column->owner.table};
    if (count > SILT_COUNT(parts)) return false;
    for (size_t i = 0; i < count; i++) {
        const char *part = parts[SILT_COUNT(parts) - count + i];
        if (!part || strcmp(part, path[i].text) != 0) return false;
    }
    return count > 0 || !column->merged;
}

/* The column that path[qualifiers] names, under the parts before it. */
static silt_expr *find_column(silt_binder *b, const silt_scope *scope, const silt_name *path,
                              size_t qualifiers) {
    const silt_scope_column *found = NULL;
    const char *name = path[qualifiers].text;
    SILT_EACH(column, &scope->columns) {
        if (strcmp(column->column.name, name) != 0) continue;
        if (!silt_scope_column_is_under(column, path, qualifiers)) continue;
        if (found && SILT_BIND_FAIL(b, path->at, "the column `%s` is ambiguous", name) &&
            !qualifiers && found->owner.table) {
            SILT_BIND_CURE(b, "put its table before it, as in %s.%s", found->owner.table, name);
        }
        found = column;
    }
    return found ? silt_expr_column(b, found->column, path->at) : NULL;
}

static silt_expr *find_output(silt_binder *b, const silt_scope *scope, silt_name name) {
    silt_expr *found = NULL;
    for (size_t i = 0; scope->outputs && i < scope->outputs->count; i++) {
        if (strcmp(scope->outputs->items[i].name, name.text) != 0) continue;
        silt_expr *expr = scope->output_exprs->items[i];
        if (found && !silt_expr_equal(found, expr)) {
            SILT_BIND_FAIL(b, name.at, "the column `%s` is ambiguous", name.text);
        }
        found = expr;
    }
    return found;
}

static void reject_name(silt_binder *b, const silt_scope *scope, const silt_names *path) {
    size_t last = path->count - 1;
    silt_suggestion column = {.typed = path->items[last].text};
    silt_suggestion table = {.typed = path->items[last - (last > 0)].text};
    bool has_table = last == 0, is_alias = false;
    for (const silt_scope *s = scope; s; s = s->outer) {
        SILT_EACH(candidate, &s->columns) {
            if (candidate->owner.table) silt_suggestion_offer(&table, candidate->owner.table);
            if (!silt_scope_column_is_under(candidate, path->items, last)) continue;
            has_table = true;
            silt_suggestion_offer(&column, candidate->column.name);
        }
        for (size_t i = 0; s->outputs && i < s->outputs->count; i++) {
            silt_suggestion_offer(&column, s->outputs->items[i].name);
        }
    }
    for (size_t i = 0; scope->select && i < scope->select->items.count; i++) {
        const char *alias = scope->select->items.items[i].alias.text;
        is_alias |= last == 0 && alias && strcmp(alias, column.typed) == 0;
    }
    const silt_suggestion *near = has_table ? &column : &table;
    if (!SILT_BIND_FAIL(b, path->items[has_table ? last : 0].at, "there is no %s `%s` here",
                        has_table ? "column" : "table or alias", near->typed)) {
        return;
    }
    if (is_alias) {
        SILT_BIND_CURE(b, "as in Flink, only ORDER BY sees an alias: repeat its expression");
    } else if (near->best) {
        SILT_BIND_CURE(b, "did you mean `%s`?", near->best);
    }
}

silt_expr *silt_bind_field(silt_binder *b, silt_expr *row, const char *name, size_t at) {
    const silt_type *type = row->type;
    ssize_t index = type->kind == SILT_ROW ? silt_type_find_field(type, name) : -1;
    if (index < 0) {
        silt_suggestion near = {.typed = name};
        for (size_t i = 0; i < type->field_count; i++) {
            silt_suggestion_offer(&near, type->fields[i].name);
        }
        if (SILT_BIND_FAIL(b, at, "%s has no field `%s`", silt_type_in_message(type), name) &&
            near.best) {
            SILT_BIND_CURE(b, "did you mean `%s`?", near.best);
        }
        return silt_expr_null(b, at);
    }
    type = silt_type_with_nullable(type->fields[index].type, true);
    silt_expr *field = silt_expr_new(b, SILT_EXPR_FIELD, type, at, SILT_EXPRS(row));
    field->column = (uint32_t)index;
    return field;
}

/* As in Flink, a field of a ROW column can go by its own name if nothing else has that. */
static silt_expr *find_field(silt_binder *b, const silt_scope *scope, silt_name name) {
    silt_expr *found = NULL;
    SILT_EACH(each, &scope->columns) {
        const silt_type *type = each->column.type;
        if (type->kind != SILT_ROW || silt_type_find_field(type, name.text) < 0) continue;
        if (found) SILT_BIND_FAIL(b, name.at, "the field `%s` is ambiguous", name.text);
        found = silt_bind_field(b, silt_expr_column(b, each->column, name.at), name.text, name.at);
    }
    return found;
}

/* In a.b.c the longest reading as a table wins, and what follows the column are fields. */
silt_expr *silt_bind_name(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    const silt_name *path = ast->path.items;
    size_t count = ast->path.count;
    silt_expr *expr = count == 1 ? find_output(b, scope, path[0]) : NULL;
    if (expr) return expr;
    SILT_ASSERT(scope);
    for (silt_scope *s = scope; s; s = s->outer) {
        for (size_t used = SILT_MIN(count, 4); used > 0; used--) {
            if (!(expr = find_column(b, s, path, used - 1))) continue;
            if (s != scope) SILT_ARENA_PUSH(b->arena, &s->captured, expr);
            for (; used < count; used++) {
                expr = silt_bind_field(b, expr, path[used].text, path[used].at);
            }
            return expr;
        }
    }
    if (count == 1 && (expr = find_field(b, scope, *path))) return expr;
    /* Flink reserves these two words, and here a column of such a name wins. */
    silt_slice word = silt_slice_of(count == 1 ? path->text : "");
    if (silt_slice_is_word(word, "PI")) return silt_bind_apply(b, "PI", ast->at, (silt_exprs){0});
    if (silt_slice_is_word(word, "UNKNOWN")) {
        return silt_expr_coerce(b, silt_expr_null(b, ast->at), silt_type_of(SILT_BOOLEAN));
    }
    reject_name(b, scope, &ast->path);
    return silt_expr_null(b, ast->at);
}

static silt_expr *bind_subquery(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast,
                                silt_expr_kind kind) {
    silt_expr *expr = silt_expr_new(b, kind, silt_type_of(SILT_BOOLEAN), ast->at, (silt_exprs){0});
    size_t first = scope->captured.count;
    b->value_subqueries += kind != SILT_EXPR_ANY;
    if (b->value_subqueries > MAX_NESTED_SUBQUERIES &&
        SILT_BIND_FAIL(b, ast->at, "subqueries are nested deeper than the limit of %d levels",
                       MAX_NESTED_SUBQUERIES)) {
        SILT_BIND_CURE(b, "write the inner ones as joins, or with IN");
    }
    expr->query = silt_bind_query(b, ast->query, scope, NULL);
    b->value_subqueries -= kind != SILT_EXPR_ANY;
    for (size_t i = first; i < scope->captured.count; i++) {
        SILT_ARENA_PUSH(b->arena, &expr->captured, scope->captured.items[i]);
    }
    return expr;
}

static bool check_width(silt_binder *b, const silt_expr *subquery, size_t wanted) {
    size_t width = subquery->query->columns.count;
    if (width != wanted) {
        SILT_BIND_FAIL(b, subquery->at, "the subquery has %zu columns, but here it needs %zu",
                       width, wanted);
    }
    return !b->report.failed;
}

static silt_expr *bind_scalar_subquery(silt_binder *b, silt_scope *scope,
                                       const silt_ast_expr *ast) {
    silt_expr *expr = bind_subquery(b, scope, ast, SILT_EXPR_SUBQUERY);
    if (!check_width(b, expr, 1)) return silt_expr_null(b, ast->at);
    expr->type = silt_type_with_nullable(expr->query->columns.items[0].type, true);
    return expr;
}

static silt_expr *bind_any(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_expr *left = silt_bind_expr(b, scope, ast->args.items[0]);
    silt_expr *any = bind_subquery(b, scope, ast, SILT_EXPR_ANY);
    bool spreads = left->kind == SILT_EXPR_ROW && any->query->columns.count > 1;
    silt_exprs values = spreads ? left->args : SILT_EXPRS(left);
    if (spreads && strcmp(ast->name, "=") != 0) {
        SILT_BIND_FAIL(b, ast->at, "several columns can only be compared with IN");
    }
    if (!check_width(b, any, values.count)) return silt_expr_null(b, ast->at);
    const silt_type **types = SILT_ARENA_NEW(b->arena, const silt_type *, values.count);
    for (size_t i = 0; i < values.count; i++) {
        silt_expr *column = silt_expr_column(b, any->query->columns.items[i], ast->at);
        types[i] = silt_type_for_comparing(values.items[i]->type, column->type);
        if (!types[i]) {
            return silt_bind_mismatch(b, ast->name, ast->at, SILT_EXPRS(values.items[i], column));
        }
        SILT_ARENA_PUSH(b->arena, &any->args, silt_expr_coerce(b, values.items[i], types[i]));
    }
    any->query = silt_node_coerce(b, any->query, types, ast->at);
    any->function = silt_function_find(ast->name);
    any->size += left->size;
    return any;
}

static silt_expr *reject_interval(silt_binder *b, const silt_ast_expr *ast) {
    if (silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED,
                       "an INTERVAL is not supported as a value of its own")) {
        SILT_BIND_CURE(b, "add it to a date or time, EXTRACT a part of it, or CAST it to STRING");
    }
    return silt_expr_null(b, ast->at);
}

silt_expr *silt_bind_expr(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    if (b->report.failed) return silt_expr_null(b, ast->at);
    switch (ast->kind) {
    case SILT_AST_NUMBER:
    case SILT_AST_LITERAL: return silt_bind_literal(b, ast);
    case SILT_AST_NAME: return silt_bind_name(b, scope, ast);
    case SILT_AST_FIELD:
        return silt_bind_field(b, silt_bind_expr(b, scope, ast->args.items[0]), ast->name, ast->at);
    case SILT_AST_CALL:
        return silt_ast_is_interval(ast) ? reject_interval(b, ast) : silt_bind_call(b, scope, ast);
    case SILT_AST_CAST:
        if (silt_type_is_text(ast->type) && silt_ast_is_interval(ast->args.items[0])) {
            return silt_bind_interval_cast(b, scope, ast);
        }
        return silt_expr_cast(b, silt_bind_expr(b, scope, ast->args.items[0]), ast->type,
                              strcmp(ast->name, "CAST") == 0 ? SILT_CAST_EXPLICIT : SILT_CAST_TRY);
    case SILT_AST_SUBQUERY: return bind_scalar_subquery(b, scope, ast);
    case SILT_AST_EXISTS: return bind_subquery(b, scope, ast, SILT_EXPR_EXISTS);
    case SILT_AST_ANY: return bind_any(b, scope, ast);
    case SILT_AST_INTERVAL: return reject_interval(b, ast);
    case SILT_AST_STAR: SILT_BIND_FAIL(b, ast->at, "* can only be an item of SELECT"); break;
    case SILT_AST_NULL: break;
    }
    return silt_expr_null(b, ast->at);
}

silt_expr *silt_bind_condition(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_expr *expr = silt_bind_expr(b, scope, ast);
    if (expr->type->kind != SILT_BOOLEAN && expr->type != silt_null_type()) {
        SILT_BIND_FAIL(b, ast->at, "a condition must be BOOLEAN, not %s",
                       silt_type_in_message(expr->type));
    }
    return silt_expr_coerce(b, expr, silt_type_of(SILT_BOOLEAN));
}

silt_exprs silt_bind_exprs(silt_binder *b, silt_scope *scope, const silt_ast_exprs *asts) {
    silt_exprs exprs = {0};
    SILT_EACH(ast, asts) SILT_ARENA_PUSH(b->arena, &exprs, silt_bind_expr(b, scope, *ast));
    return exprs;
}
