/* Subqueries, as joins. */
#include "sql/stream/compile_join.h"

bool silt_is_subquery_test(const silt_expr *condition) {
    if (silt_expr_is_call(condition, "NOT")) condition = condition->args.items[0];
    return condition->kind == SILT_EXPR_EXISTS || condition->kind == SILT_EXPR_ANY;
}

/* A subquery is a SELECT whose WHERE may use the enclosing query's columns. Those conditions move
 * into the join, which then looks at the rows under that SELECT. */
silt_status silt_flow_test_subquery(silt_compiler *c, silt_flow *flow, const silt_expr *condition) {
    bool is_negated = silt_expr_is_call(condition, "NOT");
    const silt_expr *test = is_negated ? condition->args.items[0] : condition;
    const silt_node *node = test->query;
    silt_exprs values = {0}, tests = {0};
    if (node->kind == SILT_NODE_PROJECT) {
        values = node->exprs;
        node = node->inputs.items[0];
    } else {
        SILT_EACH(column, &node->columns) {
            SILT_ARENA_PUSH(c->b.arena, &values, silt_expr_column(&c->b, *column, test->at));
        }
    }
    if (node->kind == SILT_NODE_FILTER) {
        silt_add_conjuncts(c, &tests, node->exprs.items[0]);
        node = node->inputs.items[0];
    }
    SILT_ASSERT(values.count >= test->args.count);
    for (size_t i = 0; i < test->args.count; i++) {
        const silt_type *truth = silt_type_of(SILT_BOOLEAN);
        silt_expr *holds = silt_expr_call(&c->b, test->function->name, truth, test->at,
                                          SILT_EXPRS(test->args.items[i], values.items[i]));
        /* NOT IN fails where the comparison is unknown, too. */
        if (is_negated &&
            (test->args.items[i]->type->nullable || values.items[i]->type->nullable)) {
            holds = silt_expr_call(&c->b, "IS FALSE", truth, test->at, SILT_EXPRS(holds));
            holds = silt_expr_call(&c->b, "NOT", truth, test->at, SILT_EXPRS(holds));
        }
        SILT_ARENA_PUSH(c->b.arena, &tests, holds);
    }
    silt_join_tests on = {
        .columns = {silt_ids_of(c, &flow->columns), silt_ids_of(c, &node->columns)}};
    silt_demand below = {0};
    SILT_EACH(each, &tests) {
        if (silt_uses_only(c, *each, &on.columns[1])) {
            SILT_ARENA_PUSH(c->b.arena, &below.conditions, *each);
        } else {
            silt_join_on(c, &on, *each);
        }
    }
    silt_id_set passed = silt_ids_with_used(c, &on.columns[0], &on.rest);
    below.columns = silt_ids_with_used(c, &passed, &on.keys[1]);
    silt_flow sides[2] = {*flow};
    SILT_TRY(silt_compile_node(c, node, below, &sides[1]));
    silt_joining how = {.gives_matched = !is_negated, .gives_unmatched = {is_negated, false}};
    return silt_join_flows(c, sides, &on, &passed, how, false, flow);
}

silt_status silt_flow_match(silt_compiler *c, silt_flow *flow, const silt_plan_columns *columns,
                            const silt_node *node, bool keeps_matched) {
    silt_join_tests on = {0};
    for (size_t i = 0; i < columns->count; i++) {
        SILT_ARENA_PUSH(c->b.arena, &on.keys[0], silt_expr_column(&c->b, columns->items[i], c->at));
        SILT_ARENA_PUSH(c->b.arena, &on.keys[1],
                        silt_expr_column(&c->b, node->columns.items[i], c->at));
    }
    silt_flow sides[2] = {*flow};
    SILT_TRY(silt_compile_node(c, node, (silt_demand){.columns = silt_ids_of(c, &node->columns)},
                               &sides[1]));
    silt_id_set passed = silt_ids_of(c, columns);
    silt_joining how = {.nulls_match = true,
                        .gives_matched = keeps_matched,
                        .gives_unmatched = {!keeps_matched, false}};
    return silt_join_flows(c, sides, &on, &passed, how, false, flow);
}

static silt_status join_value(silt_compiler *c, silt_flow *flow, const silt_expr *subquery) {
    silt_plan_column column = subquery->query->columns.items[0];
    if (silt_plan_columns_find(&flow->columns, column.id) >= 0) return SILT_OK;
    silt_demand demand = {0};
    silt_ids_add(c, &demand.columns, column.id);
    silt_flow sides[2] = {*flow};
    SILT_TRY(silt_compile_node(c, subquery->query, demand, &sides[1]));
    if (!silt_flow_is_unique(&sides[1], &(silt_id_set){0})) {
        return silt_compile_refuse(
            c, subquery->at, "a subquery that is used as a value, and may have several rows,");
    }
    silt_id_set passed = silt_ids_of(c, &flow->columns);
    silt_ids_add(c, &passed, column.id);
    silt_joining how = {.gives_pairs = true, .gives_unmatched = {true, false}};
    return silt_join_flows(c, sides, &(silt_join_tests){0}, &passed, how, false, flow);
}

silt_status silt_flow_add_values(silt_compiler *c, silt_flow *flow, const silt_exprs *exprs,
                                 silt_exprs *out) {
    *out = (silt_exprs){0};
    SILT_EACH(each, exprs) {
        silt_expr *expr = *each;
        if (expr->kind == SILT_EXPR_SUBQUERY) {
            SILT_TRY(join_value(c, flow, expr));
            silt_plan_column column = expr->query->columns.items[0];
            column.type = expr->type;
            expr = silt_expr_column(&c->b, column, expr->at);
        } else if (expr->args.count) {
            expr = SILT_ARENA_NEW(c->b.arena, silt_expr, 1);
            *expr = **each;
            SILT_TRY(silt_flow_add_values(c, flow, &(*each)->args, &expr->args));
        }
        SILT_ARENA_PUSH(c->b.arena, out, expr);
    }
    return SILT_OK;
}
