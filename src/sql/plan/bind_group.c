/* GROUP BY. The expressions of a grouped query are first bound against its input, like any others.
 * Then each aggregate and each key in them is replaced by a column of the groups, and any column
 * of the input that is left is an error. */
#include "sql/plan/binder.h"

typedef struct {
    silt_binder *b;
    silt_scope *scope;
    silt_exprs keys;
    silt_node *input; /* with a column for each key */
    silt_node *node;
} grouping;

/* Each set has a bit for each key. */
typedef SILT_VEC(silt_u128) key_sets;

enum { MAX_KEYS_IN_SETS = 128 };

static size_t key_index(grouping *g, const silt_ast_expr *ast) {
    silt_binder *b = g->b;
    silt_expr *key = silt_bind_expr(b, g->scope, ast);
    for (size_t i = 0; i < g->keys.count; i++) {
        if (silt_expr_equal(g->keys.items[i], key)) return i;
    }
    SILT_ARENA_PUSH(b->arena, &g->keys, key);
    silt_check_width(b, ast->at, g->keys.count, "keys in GROUP BY");
    return g->keys.count - 1;
}

static void add_set(grouping *g, key_sets *sets, silt_u128 set, size_t at) {
    if (sets->count < SILT_SQL_MAX_GROUPING_SETS) {
        SILT_ARENA_PUSH(g->b->arena, sets, set);
    } else {
        SILT_BIND_FAIL(g->b, at, "GROUP BY makes more than %d grouping sets",
                       SILT_SQL_MAX_GROUPING_SETS);
    }
}

static silt_u128 bind_keys(grouping *g, const silt_ast_group *group) {
    if (group->kind != SILT_GROUP_KEYS) {
        SILT_BIND_FAIL(g->b, group->at, "ROLLUP and CUBE take only expressions");
    }
    silt_u128 set = 0;
    SILT_EACH(key, &group->keys) set |= (silt_u128)1 << (key_index(g, *key) % MAX_KEYS_IN_SETS);
    return set;
}

static void bind_sets(grouping *g, const silt_ast_group *group, key_sets *sets) {
    if (group->kind == SILT_GROUP_SETS) {
        SILT_EACH(part, &group->parts) bind_sets(g, part, sets);
        return;
    }
    size_t first = sets->count;
    add_set(g, sets, group->kind == SILT_GROUP_KEYS ? bind_keys(g, group) : 0, group->at);
    SILT_EACH(part, &group->parts) {
        silt_u128 keys = bind_keys(g, part);
        size_t end = sets->count;
        for (size_t i = group->kind == SILT_GROUP_CUBE ? first : end - 1; i < end; i++) {
            add_set(g, sets, sets->items[i] | keys, group->at);
        }
    }
}

/* The elements of GROUP BY multiply. */
static key_sets bind_groups(grouping *g, const silt_ast_query *query) {
    key_sets sets = {0};
    add_set(g, &sets, 0, query->at);
    SILT_EACH(group, &query->groups) {
        key_sets own = {0}, product = {0};
        bind_sets(g, group, &own);
        if (g->b->report.failed) break;
        SILT_EACH(left, &sets) {
            SILT_EACH(right, &own) add_set(g, &product, *left | *right, group->at);
        }
        sets = product;
    }
    if (sets.count > 1 && g->keys.count > MAX_KEYS_IN_SETS) {
        SILT_BIND_FAIL(g->b, query->at, "grouping sets can have at most %d keys", MAX_KEYS_IN_SETS);
    }
    return sets;
}

static bool is_input_column(const grouping *g, const silt_expr *expr) {
    if (expr->kind != SILT_EXPR_COLUMN) return false;
    SILT_EACH(column, &g->scope->columns) {
        if (column->column.id == expr->column) return true;
    }
    return false;
}

/* A key that is a column keeps its number, so that subqueries can refer to it. */
static void add_keys(grouping *g, const key_sets *sets) {
    silt_binder *b = g->b;
    SILT_EACH(key, &g->keys) {
        silt_plan_column column = {(*key)->column, (*key)->name, (*key)->type};
        if (!is_input_column(g, *key)) {
            silt_expr *value = silt_bind_window_key(b, *key, g->input->inputs.items);
            column = silt_node_compute(b, g->input, "key", value);
        }
        if (sets->count > 1) column.type = silt_type_with_nullable(column.type, true);
        SILT_ARENA_PUSH(b->arena, &g->node->columns, column);
    }
    g->node->key_count = g->keys.count;
    for (size_t i = 0; sets->count > 1 && i < sets->count && !b->report.failed; i++) {
        silt_exprs keys = {0};
        for (size_t k = 0; k < g->keys.count; k++) {
            if (!(sets->items[i] >> k & 1)) continue;
            SILT_ARENA_PUSH(b->arena, &keys, silt_expr_column(b, g->node->columns.items[k], 0));
        }
        SILT_ARENA_PUSH(b->arena, &g->node->grouping_sets, keys);
    }
}

static silt_expr *find_key(const grouping *g, const silt_expr *expr) {
    for (size_t i = 0; i < g->keys.count; i++) {
        if (!silt_expr_equal(g->keys.items[i], expr)) continue;
        return silt_expr_column(g->b, g->node->columns.items[i], expr->at);
    }
    return NULL;
}

static silt_expr *copy_expr(silt_binder *b, const silt_expr *expr) {
    silt_expr *copy = silt_expr_new(b, expr->kind, expr->type, expr->at, expr->args);
    silt_exprs args = copy->args;
    *copy = *expr;
    copy->args = args;
    return copy;
}

static silt_expr *take_aggregate(grouping *g, silt_expr *call) {
    silt_binder *b = g->b;
    silt_node *node = g->node;
    if (silt_starts_with(call->function->name, "GROUPING")) {
        call = copy_expr(b, call);
        SILT_EACH(arg, &call->args) {
            silt_expr *key = find_key(g, *arg);
            if (!key) SILT_BIND_FAIL(b, (*arg)->at, "GROUPING takes keys of GROUP BY");
            if (key) *arg = key;
        }
    }
    size_t i = 0;
    while (i < node->exprs.count && !silt_expr_equal(node->exprs.items[i], call)) i++;
    if (i == node->exprs.count) silt_node_compute(b, node, "aggregate", call);
    silt_check_width(b, call->at, i + 1, "aggregates");
    return silt_expr_column(b, node->columns.items[node->key_count + i], call->at);
}

static silt_expr *rewrite(grouping *g, silt_expr *expr);

static silt_window *rewrite_window(grouping *g, const silt_window *window) {
    silt_arena *arena = g->b->arena;
    silt_window *copy = SILT_ARENA_NEW(arena, silt_window, 1);
    *copy = *window;
    copy->partition = (silt_exprs){0};
    copy->order = (silt_sort_keys){0};
    SILT_EACH(key, &window->partition) SILT_ARENA_PUSH(arena, &copy->partition, rewrite(g, *key));
    SILT_EACH(key, &window->order) {
        SILT_ARENA_PUSH(arena, &copy->order,
                        (silt_sort_key){rewrite(g, key->expr), key->descending, key->nulls_first});
    }
    return copy;
}

static silt_expr *rewrite(grouping *g, silt_expr *expr) {
    silt_binder *b = g->b;
    if (b->report.failed || expr->kind == SILT_EXPR_CONSTANT) return expr;
    silt_expr *key = find_key(g, expr);
    if (key) return key;
    if (expr->kind == SILT_EXPR_CALL && expr->function->class == SILT_AGGREGATE && !expr->window) {
        return take_aggregate(g, expr);
    }
    if (is_input_column(g, expr) &&
        SILT_BIND_FAIL(b, expr->at, "the column `%s` is neither grouped nor aggregated",
                       expr->name)) {
        SILT_BIND_CURE(b, "add it to GROUP BY, which as in Flink takes no position or alias");
    }
    SILT_EACH(column, &expr->captured) rewrite(g, *column);
    silt_expr *copy = copy_expr(b, expr);
    SILT_EACH(arg, &copy->args) *arg = rewrite(g, *arg);
    if (expr->filter) copy->filter = rewrite(g, expr->filter);
    if (expr->window) copy->window = rewrite_window(g, expr->window);
    return copy;
}

silt_node *silt_bind_grouping(silt_binder *b, const silt_ast_query *query, silt_scope *scope,
                              silt_node *input, silt_exprs *exprs) {
    grouping g = {.b = b, .scope = scope, .input = silt_node_extend(b, input)};
    g.node = silt_node_new(b, SILT_NODE_AGGREGATE, g.input);
    scope->no_aggregates = scope->no_windows = "GROUP BY";
    scope->outputs = NULL;
    key_sets sets = bind_groups(&g, query);
    add_keys(&g, &sets);
    if (g.input->columns.count == input->columns.count) g.node->inputs.items[0] = input;
    SILT_EACH(expr, exprs) *expr = rewrite(&g, *expr);
    /* Without one there would be a row for each of the input's, not one in all. */
    if (!g.keys.count && !g.node->exprs.count) {
        take_aggregate(&g, silt_bind_apply(b, "COUNT", query->at, (silt_exprs){0}));
    }
    return g.node;
}
