/* The query behind UPDATE and DELETE; see silt_plan_change for its columns. */
#include "sql/plan/binder.h"

static silt_expr *bind_assignment(silt_binder *b, silt_scope *scope, const silt_ast_item *item,
                                  silt_plan_column column) {
    silt_expr *value = silt_bind_expr(b, scope, item->expr);
    silt_check_assignable(b, value->at, value->type,
                          &(silt_field){.name = column.name, .type = column.type});
    return silt_expr_coerce(b, value, column.type);
}

silt_node *silt_bind_change(silt_binder *b, const silt_change_query *change) {
    const silt_statement *statement = change->statement;
    const silt_ast_from *target = statement->target;
    silt_table_path path = silt_environment_path(b->environment, &target->table);
    silt_node *scan = silt_bind_changed_table(b, change->table, path, target->at), *node = scan;
    if (!b->report.failed &&
        b->plan->relations.items[scan->index].row != silt_table_schema(change->table)->row) {
        silt_report_at(&b->report, target->at, SILT_ECONFLICT,
                       "the table's columns have just changed; run the statement again");
    }
    if (b->report.failed) return scan;
    if (target->alias.text) path = (silt_table_path){.table = target->alias.text};
    silt_scope scope = {.no_aggregates = "WHERE", .no_windows = "WHERE"};
    SILT_EACH(column, &scan->columns) {
        SILT_ARENA_PUSH(b->arena, &scope.columns, (silt_scope_column){path, *column, false});
    }
    silt_expr *where = statement->where ? silt_bind_condition(b, &scope, statement->where) : NULL;
    silt_expr *is_chosen = NULL;
    if (where && change->keeps_others) {
        scan->wanted = where;
        node = silt_node_extend(b, scan);
        silt_expr *test = silt_bind_apply(b, "IS TRUE", where->at, SILT_EXPRS(where));
        is_chosen = silt_expr_column(b, silt_node_compute(b, node, "chosen", test), where->at);
    } else if (where) {
        node = silt_node_filter(b, scan, where);
    }
    node = silt_node_extend(b, node);
    scope.no_aggregates = scope.no_windows = "SET";
    for (size_t i = 0; i < statement->assignments.count; i++) {
        silt_plan_column column = scan->columns.items[change->assigned[i]];
        silt_expr *value = bind_assignment(b, &scope, &statement->assignments.items[i], column);
        if (is_chosen) {
            value = silt_expr_new(
                b, SILT_EXPR_CASE, silt_type_with_nullable(column.type, true), value->at,
                SILT_EXPRS(is_chosen, value, silt_expr_column(b, column, value->at)));
        }
        silt_node_compute(b, node, column.name, value);
    }
    return node;
}
