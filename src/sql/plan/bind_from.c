/* FROM: tables, subqueries, UNNEST and joins, and the names that they bring into scope. */
#include "sql/plan/binder.h"

void silt_bind_column_names(silt_binder *b, silt_plan_columns *columns, const silt_names *names) {
    if (!names->count) return;
    if (names->count != columns->count) {
        SILT_BIND_FAIL(b, names->items[0].at, "%zu names are given for %zu columns", names->count,
                       columns->count);
        return;
    }
    for (size_t i = 0; i < names->count; i++) columns->items[i].name = names->items[i].text;
}

static const silt_cte *find_cte(const silt_binder *b, const silt_names *name) {
    const silt_cte *cte = name->count == 1 ? b->ctes : NULL;
    while (cte && strcmp(cte->name, name->items[0].text) != 0) cte = cte->previous;
    return cte;
}

static silt_node *bind_table(silt_binder *b, const silt_ast_from *from, silt_table_path *owner) {
    const silt_cte *cte = find_cte(b, &from->table);
    if (!cte) {
        *owner = silt_environment_path(b->environment, &from->table);
        return silt_bind_named(b, from, *owner);
    }
    if (from->hints.count || from->as_of) {
        SILT_BIND_FAIL(b, from->at, "`%s` is a WITH query, which has no options and no past",
                       cte->name);
    }
    silt_node *node = silt_node_new(b, SILT_NODE_SHARED, cte->node);
    owner->table = cte->name;
    SILT_EACH(column, &cte->node->columns)
        silt_node_add_column(b, node, column->name, column->type);
    return node;
}

static silt_node *bind_unnest(silt_binder *b, const silt_ast_from *from, silt_scope *outer) {
    silt_scope scope = {.outer = outer, .no_aggregates = "UNNEST", .no_windows = "UNNEST"};
    silt_expr *collection = silt_bind_expr(b, &scope, from->collection);
    silt_node *node = silt_node_new(b, SILT_NODE_UNNEST, NULL);
    if (collection->type->kind == SILT_MULTISET) {
        const silt_type *type = silt_type_array(collection->type->element->fields[0].type);
        collection = silt_expr_call(b, "multiset elements", type, from->at, SILT_EXPRS(collection));
    }
    const silt_type *element = collection->type->element;
    if (collection->type->kind != SILT_ARRAY && collection->type->kind != SILT_MAP) {
        silt_bind_mismatch(b, "UNNEST", from->at, SILT_EXPRS(collection));
        return node;
    }
    SILT_ARENA_PUSH(b->arena, &node->exprs, collection);
    node->flattens = element->kind == SILT_ROW;
    for (size_t i = 0; i < element->field_count; i++) {
        const char *name = element->fields[i].name;
        if (collection->type->kind == SILT_MAP) name = i ? "VALUE" : "KEY";
        silt_node_add_column(b, node, name, silt_type_with_nullable(element->fields[i].type, true));
    }
    if (!node->flattens) {
        silt_node_add_column(b, node, from->alias.text ? from->alias.text : "EXPR$0", element);
    }
    node->with_ordinality = from->with_ordinality;
    if (from->with_ordinality) silt_node_add_column(b, node, "ORDINALITY", silt_type_of(SILT_INT));
    return node;
}

/* The one column that a bare name finds in columns [start, end) of the scope. */
static silt_scope_column *find_join_column(silt_binder *b, silt_scope *scope, size_t start,
                                           size_t end, silt_name name) {
    silt_scope_column *found = NULL;
    for (size_t i = start; i < end; i++) {
        silt_scope_column *column = &scope->columns.items[i];
        if (column->merged || strcmp(column->column.name, name.text) != 0) continue;
        if (found) SILT_BIND_FAIL(b, name.at, "the column `%s` is ambiguous", name.text);
        found = column;
    }
    return found;
}

static silt_names shared_names(silt_binder *b, silt_scope *scope, size_t left_count, size_t at) {
    silt_names names = {0};
    for (size_t i = 0; i < left_count; i++) {
        silt_name name = {scope->columns.items[i].column.name, at};
        if (!scope->columns.items[i].merged &&
            find_join_column(b, scope, left_count, scope->columns.count, name)) {
            SILT_ARENA_PUSH(b->arena, &names, name);
        }
    }
    return names;
}

/* Each pair of columns gives way to one, and those come first. */
static silt_node *bind_using(silt_binder *b, silt_node *join, silt_scope *scope, size_t left_count,
                             silt_names names) {
    silt_node *project = silt_node_extend(b, join);
    silt_scope merged = {0};
    silt_exprs tests = {0};
    SILT_EACH(name, &names) {
        silt_scope_column *left = find_join_column(b, scope, 0, left_count, *name);
        silt_scope_column *right =
            find_join_column(b, scope, left_count, scope->columns.count, *name);
        if (!left || !right) {
            SILT_BIND_FAIL(b, name->at, "the %s side of the join has no column `%s`",
                           left ? "right" : "left", name->text);
            return join;
        }
        left->merged = right->merged = true;
        silt_exprs pair = SILT_EXPRS(silt_expr_column(b, left->column, name->at),
                                     silt_expr_column(b, right->column, name->at));
        SILT_ARENA_PUSH(b->arena, &tests, silt_bind_apply(b, "=", name->at, pair));
        silt_expr *value = join->join == SILT_JOIN_FULL
                               ? silt_bind_apply(b, "COALESCE", name->at, pair)
                               : pair.items[join->join == SILT_JOIN_RIGHT];
        silt_scope_column column = {.column = silt_node_compute(b, project, name->text, value)};
        SILT_ARENA_PUSH(b->arena, &merged.columns, column);
    }
    SILT_ARENA_PUSH(b->arena, &join->exprs, silt_bind_apply(b, "AND", names.items[0].at, tests));
    SILT_EACH(column, &scope->columns) SILT_ARENA_PUSH(b->arena, &merged.columns, *column);
    scope->columns = merged.columns;
    return project;
}

static void make_nullable(silt_scope *scope) {
    SILT_EACH(column, &scope->columns) {
        column->column.type = silt_type_with_nullable(column->column.type, true);
    }
}

static bool same_text(const char *x, const char *y) {
    return x == y || (x && y && strcmp(x, y) == 0);
}

static void check_distinct_tables(silt_binder *b, const silt_scope *left, const silt_scope *right,
                                  size_t at) {
    if (!right->columns.count) return;
    silt_table_path added = right->columns.items[right->columns.count - 1].owner;
    SILT_EACH(column, &left->columns) {
        if (added.table && same_text(column->owner.table, added.table) &&
            same_text(column->owner.database, added.database) &&
            same_text(column->owner.catalog, added.catalog) &&
            SILT_BIND_FAIL(b, at, "FROM has two tables named `%s`", added.table)) {
            SILT_BIND_CURE(b, "give one another name with AS");
        }
    }
}

static silt_node *bind_join(silt_binder *b, const silt_ast_from *from, silt_scope *scope) {
    silt_node *join = silt_node_new(b, SILT_NODE_JOIN, silt_bind_from(b, from->left, scope));
    bool lateral = from->right->lateral || from->right->kind == SILT_FROM_UNNEST;
    silt_scope right = {.outer = lateral ? scope : scope->outer};
    silt_ast_from table = *from->right;
    join->is_lookup = table.as_of && silt_bind_lookup(b, table.as_of, scope, join->inputs.items[0]);
    if (join->is_lookup) table.as_of = NULL;
    if (join->is_lookup && (from->join > SILT_JOIN_LEFT || find_cte(b, &table.table))) {
        SILT_BIND_FAIL(b, table.at,
                       "only a table can be looked up, and by an inner or a left join");
    }
    b->looks_up |= join->is_lookup;
    SILT_ARENA_PUSH(b->arena, &join->inputs, silt_bind_from(b, &table, &right));
    b->looks_up &= !join->is_lookup;
    check_distinct_tables(b, scope, &right, from->right->at);
    join->join = from->join;
    if (from->join == SILT_JOIN_RIGHT || from->join == SILT_JOIN_FULL) make_nullable(scope);
    if (from->join == SILT_JOIN_LEFT || from->join == SILT_JOIN_FULL) make_nullable(&right);
    size_t left_count = scope->columns.count;
    SILT_EACH(column, &right.columns) SILT_ARENA_PUSH(b->arena, &scope->columns, *column);
    SILT_EACH(column, &scope->columns) SILT_ARENA_PUSH(b->arena, &join->columns, column->column);
    if (from->on) {
        scope->no_aggregates = scope->no_windows = "ON";
        SILT_ARENA_PUSH(b->arena, &join->exprs, silt_bind_condition(b, scope, from->on));
    }
    silt_names names = from->natural ? shared_names(b, scope, left_count, from->at) : from->using;
    return names.count ? bind_using(b, join, scope, left_count, names) : join;
}

silt_node *silt_bind_from(silt_binder *b, const silt_ast_from *from, silt_scope *scope) {
    silt_table_path owner = {0};
    silt_node *node = NULL;
    switch (from->kind) {
    case SILT_FROM_JOIN: return bind_join(b, from, scope);
    case SILT_FROM_TABLE: node = bind_table(b, from, &owner); break;
    case SILT_FROM_UNNEST: node = bind_unnest(b, from, scope->outer); break;
    case SILT_FROM_WINDOW: node = silt_bind_window_table(b, from, scope->outer); break;
    default: node = silt_bind_query(b, from->query, scope->outer, NULL); break;
    }
    if (from->alias.text) owner = (silt_table_path){.table = from->alias.text};
    silt_bind_column_names(b, &node->columns, &from->column_aliases);
    SILT_EACH(column, &node->columns) {
        SILT_ARENA_PUSH(b->arena, &scope->columns, (silt_scope_column){owner, *column, false});
    }
    return node;
}
