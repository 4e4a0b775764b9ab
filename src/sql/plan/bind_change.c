/* The query behind UPDATE and DELETE; see silt_plan_change for its columns. */
#include "column/cast.h"
#include "sql/plan/bind_named.h"
#include "table/layout.h"

static silt_expr *bind_assignment(silt_binder *b, silt_scope *scope, const silt_ast_item *item,
                                  silt_plan_column column) {
    silt_expr *value = silt_bind_expr(b, scope, item->expr);
    silt_check_assignable(b, value->at, value->type,
                          &(silt_field){.name = column.name, .type = column.type});
    return silt_expr_coerce(b, value, column.type);
}

/* Puts the constant in the column's place in `values`, if only that very value equals it. */
static bool add_equality(silt_binder *b, const silt_node *scan, const silt_expr *operand,
                         const silt_expr *constant, silt_batch *values) {
    const silt_column *value = silt_expr_fold(b, constant);
    if (!value || value->null_count) return false;
    const silt_filter *test = silt_filter_on(b, operand, SILT_FILTER_IN, value);
    for (size_t i = 0; test && i < scan->columns.count; i++) {
        const silt_type *type = scan->columns.items[i].type;
        if (scan->columns.items[i].id != (uint32_t)test->field) continue;
        if (values->columns[i] || silt_type_is_float(value->type) ||
            !silt_cast_keeps_values(type, value->type)) {
            return false;
        }
        if (silt_type_is_integer(value->type)) {
            if (!silt_type_holds(type, silt_column_int(value, 0))) return false;
            values->columns[i] = silt_column_new(type, 1);
            silt_column_add_int(values->columns[i], silt_column_int(value, 0));
        } else if (type->storage == SILT_BYTES || silt_type_same_values(type, value->type)) {
            values->columns[i] = silt_column_ref(value);
        }
        return values->columns[i] != NULL;
    }
    return false;
}

/* Whether the condition consists of such equalities. */
static bool add_equalities(silt_binder *b, const silt_node *scan, const silt_expr *condition,
                           silt_batch *values) {
    if (condition->kind != SILT_EXPR_CALL) return false;
    silt_expr *const *args = condition->args.items;
    if (strcmp(condition->function->name, "=") == 0) {
        return add_equality(b, scan, args[0], args[1], values) ||
               add_equality(b, scan, args[1], args[0], values);
    }
    bool all = strcmp(condition->function->name, "AND") == 0;
    SILT_EACH(arg, &condition->args) all = all && add_equalities(b, scan, *arg, values);
    return all;
}

static silt_batch *partitions_of(silt_binder *b, const silt_layout *layout, const silt_node *scan,
                                 const silt_expr *where) {
    SILT_AUTO(silt_batch) values = silt_batch_shell(layout->schema->row, 1);
    if (b->report.failed || !add_equalities(b, scan, where, values)) return NULL;
    SILT_AUTO_VEC silt_columns given = {0};
    for (size_t i = 0; i < scan->columns.count; i++) {
        if (!values->columns[i]) continue;
        if (silt_columns_find(&layout->partition, i) < 0) return NULL;
        SILT_PUSH(&given, i);
    }
    return silt_batch_project(values, given.items, given.count);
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
    node = silt_bind_computed(b, change->table, silt_table_schema(change->table)->row, scan,
                              target->at);
    SILT_EACH(column, &node->columns) {
        SILT_ARENA_PUSH(b->arena, &scope.columns, (silt_scope_column){path, *column, false});
    }
    silt_expr *where = statement->where ? silt_bind_condition(b, &scope, statement->where) : NULL;
    if (where) {
        b->plan->changed_partitions =
            partitions_of(b, silt_table_layout(change->table), scan, where);
    }
    silt_expr *is_chosen = NULL;
    if (where && change->keeps_others) {
        scan->wanted = where;
        node = silt_node_extend(b, node);
        silt_expr *test = silt_bind_apply(b, "IS TRUE", where->at, SILT_EXPRS(where));
        is_chosen = silt_expr_column(b, silt_node_compute(b, node, "chosen", test), where->at);
    } else if (where) {
        node = silt_node_filter(b, node, where);
    }
    silt_node *input = node;
    node = silt_node_extend(b, scan);
    node->inputs.items[0] = input;
    if (is_chosen) silt_node_compute(b, node, "chosen", is_chosen);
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
