/* SELECT: filter, group, project, and then QUALIFY, DISTINCT and ORDER BY. What the later clauses
 * need beyond the select list is projected as further columns, which the last node leaves out. */
#include "base/log.h"
#include "sql/plan/binder.h"

typedef struct {
    silt_binder *b;
    silt_scope scope;
    silt_plan_columns outputs; /* only their names count */
    silt_exprs exprs;          /* those of the outputs, and then the further ones */
} selection;

static void add_output(selection *s, const char *name, silt_expr *expr) {
    silt_binder *b = s->b;
    if (!name) name = silt_arena_printf(b->arena, "EXPR$%zu", s->outputs.count);
    SILT_ARENA_PUSH(b->arena, &s->outputs, (silt_plan_column){.name = name});
    SILT_ARENA_PUSH(b->arena, &s->exprs, expr);
    silt_check_width(b, expr->at, s->outputs.count, "columns");
}

static void expand_star(selection *s, const silt_ast_expr *star) {
    silt_binder *b = s->b;
    size_t before = s->outputs.count;
    SILT_EACH(column, &s->scope.columns) {
        if (!silt_scope_column_is_under(column, star->path.items, star->path.count)) continue;
        add_output(s, column->column.name, silt_expr_column(b, column->column, star->at));
    }
    if (s->outputs.count > before) return;
    if (!star->path.count) {
        SILT_BIND_FAIL(b, star->at, "SELECT * needs a FROM");
        return;
    }
    silt_expr *row = silt_bind_name(b, &s->scope, star);
    if (row->type->kind != SILT_ROW) SILT_BIND_FAIL(b, star->at, ".* needs a table or a ROW");
    for (size_t i = 0; i < row->type->field_count; i++) {
        const char *name = row->type->fields[i].name;
        add_output(s, name, silt_bind_field(b, row, name, star->at));
    }
}

static void bind_item(selection *s, const silt_ast_item *item) {
    const silt_ast_expr *ast = item->expr;
    if (s->b->report.failed) return;
    if (ast->kind == SILT_AST_STAR) {
        expand_star(s, ast);
        return;
    }
    const char *name = item->alias.text;
    if (!name && ast->kind == SILT_AST_NAME) name = ast->path.items[ast->path.count - 1].text;
    if (!name && ast->kind == SILT_AST_FIELD) name = ast->name;
    bool is_clock =
        ast->kind == SILT_AST_CALL && !ast->args.count &&
        (silt_starts_with(ast->name, "CURRENT_") || silt_starts_with(ast->name, "LOCAL"));
    if (!name && is_clock) name = ast->name;
    add_output(s, name, silt_bind_expr(s->b, &s->scope, ast));
}

/* Where among the expressions this one is; it is added if need be. */
static size_t place(selection *s, silt_expr *expr) {
    for (size_t i = 0; i < s->exprs.count; i++) {
        if (silt_expr_equal(s->exprs.items[i], expr)) return i;
    }
    SILT_ARENA_PUSH(s->b->arena, &s->exprs, expr);
    silt_check_width(s->b, expr->at, s->exprs.count - s->outputs.count, "keys in ORDER BY");
    return s->exprs.count - 1;
}

static size_t bind_sort_key(selection *s, const silt_ast_expr *ast, bool distinct) {
    silt_binder *b = s->b;
    silt_expr *key = silt_bind_expr(b, &s->scope, ast);
    if (ast->kind == SILT_AST_NUMBER && silt_type_is_integer(key->type)) {
        silt_i128 position = silt_column_int(key->value, 0);
        if (position >= 1 && position <= (silt_i128)s->outputs.count) return (size_t)position - 1;
        SILT_BIND_FAIL(b, ast->at, "there is no column number %.*s to order by",
                       SILT_SLICE_ARGS(ast->text));
    }
    if (b->report.failed) return 0;
    size_t index = place(s, key);
    if (distinct && index >= s->outputs.count) {
        SILT_BIND_FAIL(b, ast->at, "with SELECT DISTINCT, ORDER BY takes only selected columns");
    }
    return index;
}

static silt_plan_columns first_columns(silt_binder *b, const silt_node *node, size_t count) {
    silt_plan_columns columns = {0};
    for (size_t i = 0; i < count; i++) SILT_ARENA_PUSH(b->arena, &columns, node->columns.items[i]);
    return columns;
}

static silt_node *bind_ordering(selection *s, const silt_ast_query *query, silt_node *node,
                                const size_t *keys) {
    silt_binder *b = s->b;
    size_t width = s->outputs.count;
    if (query->distinct) {
        node = silt_node_new(b, SILT_NODE_AGGREGATE, node);
        node->columns = first_columns(b, node->inputs.items[0], width);
        node->key_count = width;
    }
    if (!query->order.count && query->limit < 0 && !query->offset && node->columns.count == width) {
        return node;
    }
    silt_node *sort = silt_node_new(b, SILT_NODE_SORT, node);
    sort->columns = first_columns(b, node, width);
    sort->limit = query->limit;
    sort->offset = query->offset;
    for (size_t i = 0; i < query->order.count; i++) {
        const silt_ast_order *order = &query->order.items[i];
        silt_expr *key = silt_expr_column(b, node->columns.items[keys[i]], order->expr->at);
        SILT_ARENA_PUSH(b->arena, &sort->order,
                        (silt_sort_key){key, order->descending, order->nulls_first});
    }
    return sort;
}

static silt_node *bind_input(selection *s, const silt_ast_query *query) {
    silt_binder *b = s->b;
    silt_scope *scope = &s->scope;
    silt_node *node = query->from ? silt_bind_from(b, query->from, scope)
                                  : silt_node_new(b, SILT_NODE_VALUES, NULL);
    if (query->where) {
        scope->no_aggregates = scope->no_windows = "WHERE";
        node = silt_node_filter(b, node, silt_bind_condition(b, scope, query->where));
    }
    scope->no_aggregates = scope->no_windows = NULL;
    return node;
}

silt_node *silt_bind_select(silt_binder *b, const silt_ast_query *query, silt_scope *outer) {
    selection s = {.b = b, .scope = {.outer = outer, .select = query}};
    silt_scope *scope = &s.scope;
    SILT_EACH(hint, &query->hints) {
        silt_log(SILT_LOG_WARN, "the hint %s is ignored: Silt plans the query itself", hint->text);
    }
    silt_node *node = bind_input(&s, query);
    SILT_EACH(item, &query->items) bind_item(&s, item);

    scope->no_windows = "HAVING";
    silt_expr *having = query->having ? silt_bind_condition(b, scope, query->having) : NULL;
    scope->no_windows = NULL;
    scope->outputs = &s.outputs;
    scope->output_exprs = &s.exprs;
    size_t qualify = query->qualify ? place(&s, silt_bind_condition(b, scope, query->qualify)) : 0;
    size_t *keys = SILT_ARENA_NEW(b->arena, size_t, query->order.count + 1);
    for (size_t i = 0; i < query->order.count; i++) {
        keys[i] = bind_sort_key(&s, query->order.items[i].expr, query->distinct);
    }

    if (query->groups.count || having || scope->has_aggregates) {
        if (having) SILT_ARENA_PUSH(b->arena, &s.exprs, having);
        node = silt_bind_grouping(b, query, scope, node, &s.exprs);
        if (having) node = silt_node_filter(b, node, s.exprs.items[--s.exprs.count]);
    }
    node = silt_node_new(b, SILT_NODE_PROJECT, node);
    if (b->report.failed) return node;
    for (size_t i = 0; i < s.exprs.count; i++) {
        const char *name = i < s.outputs.count ? s.outputs.items[i].name : "hidden";
        silt_node_compute(b, node, name, s.exprs.items[i]);
    }
    if (query->qualify) {
        node = silt_node_filter(b, node, silt_expr_column(b, node->columns.items[qualify], 0));
    }
    return bind_ordering(&s, query, node, keys);
}
