/* Making plan nodes. */
#include "sql/plan/binder.h"

silt_node *silt_node_new(silt_binder *b, silt_node_kind kind, silt_node *input) {
    silt_node *node = SILT_ARENA_NEW(b->arena, silt_node, 1);
    node->kind = kind;
    node->limit = -1;
    if (input) SILT_ARENA_PUSH(b->arena, &node->inputs, input);
    return node;
}

silt_plan_column silt_node_add_column(silt_binder *b, silt_node *node, const char *name,
                                      const silt_type *type) {
    silt_plan_column column = {++b->last_id, name, type};
    SILT_ARENA_PUSH(b->arena, &node->columns, column);
    return column;
}

silt_node *silt_node_filter(silt_binder *b, silt_node *input, silt_expr *condition) {
    silt_node *filter = silt_node_new(b, SILT_NODE_FILTER, input);
    filter->columns = input->columns;
    SILT_ARENA_PUSH(b->arena, &filter->exprs, condition);
    return filter;
}

silt_node *silt_node_extend(silt_binder *b, silt_node *input) {
    silt_node *project = silt_node_new(b, SILT_NODE_PROJECT, input);
    SILT_EACH(column, &input->columns) {
        SILT_ARENA_PUSH(b->arena, &project->columns, *column);
        SILT_ARENA_PUSH(b->arena, &project->exprs, silt_expr_column(b, *column, 0));
    }
    return project;
}

silt_plan_column silt_node_compute(silt_binder *b, silt_node *project, const char *name,
                                   silt_expr *expr) {
    SILT_ARENA_PUSH(b->arena, &project->exprs, expr);
    return silt_node_add_column(b, project, name, expr->type);
}

silt_node *silt_node_coerce(silt_binder *b, silt_node *node, const silt_type *const *types,
                            size_t at) {
    silt_node *project = silt_node_new(b, SILT_NODE_PROJECT, node);
    bool changes = false;
    for (size_t i = 0; i < node->columns.count; i++) {
        silt_expr *column = silt_expr_column(b, node->columns.items[i], at);
        silt_expr *cast = silt_expr_coerce(b, column, types[i]);
        silt_node_compute(b, project, column->name, cast);
        changes |= cast != column;
    }
    return changes ? project : node;
}
