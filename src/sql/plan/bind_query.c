/* Whole queries: WITH, VALUES, set operations, and the casts to an INSERT's table. */
#include "sql/plan/binder.h"

static bool check_target_width(silt_binder *b, size_t at, size_t width, const silt_type *target) {
    if (width != target->field_count) {
        SILT_BIND_FAIL(b, at, "%zu value%s given for %zu column%s", width,
                       width == 1 ? " is" : "s are", target->field_count,
                       target->field_count == 1 ? "" : "s");
    }
    return !b->report.failed;
}

void silt_check_assignable(silt_binder *b, size_t at, const silt_type *type,
                           const silt_field *field) {
    if (silt_sql_cast_exists(type, field->type)) return;
    SILT_BIND_FAIL(b, at, "cannot put %s into the column `%s`, which is %s",
                   silt_type_in_message(type), field->name, silt_type_in_message(field->type));
}

/* Rows of constants need no engine: the node becomes a scan of a batch, for the caller to fill. */
static silt_batch *become_batch(silt_binder *b, silt_node *node, size_t rows) {
    size_t width = node->columns.count;
    silt_field *fields = SILT_ARENA_NEW(b->arena, silt_field, width);
    for (size_t i = 0; i < width; i++) {
        fields[i].name = node->columns.items[i].name;
        fields[i].type = node->columns.items[i].type;
    }
    silt_batch *batch = silt_batch_new(silt_type_row(fields, width), rows);
    batch->rows = rows;
    node->kind = SILT_NODE_SCAN;
    node->index = b->plan->relations.count;
    SILT_PUSH(&b->plan->relations, (silt_relation){.row = batch->schema, .constants = batch});
    return batch;
}

static void fold_values(silt_binder *b, silt_node *node, size_t rows) {
    SILT_EACH(cell, &node->exprs) {
        if ((*cell)->kind != SILT_EXPR_CONSTANT) return;
    }
    silt_batch *batch = become_batch(b, node, rows);
    silt_expr **cell = node->exprs.items;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < node->columns.count; i++) {
            silt_column_add_range(batch->columns[i], (*cell++)->value, 0, 1);
        }
    }
    node->exprs = (silt_exprs){0};
}

static bool has_only_literals(const silt_ast_query *query, size_t width) {
    SILT_EACH(row, &query->rows) {
        if ((*row)->args.count != width) return false;
        SILT_EACH(cell, &(*row)->args) {
            silt_ast_kind kind = (*cell)->kind;
            if (kind != SILT_AST_NULL && kind != SILT_AST_NUMBER && kind != SILT_AST_LITERAL) {
                return false;
            }
        }
    }
    return true;
}

/* A dump's INSERT has millions of literals, so each row's expressions go once it is in the batch.
 */
static void load_literals(silt_binder *b, const silt_ast_query *query, const silt_type *target,
                          silt_batch *batch) {
    size_t kept = b->plan->constants.count;
    silt_scope no_names = {0};
    SILT_EACH(row, &query->rows) {
        SILT_LOCAL(silt_arena) scratch = {0};
        b->arena = &scratch;
        for (size_t i = 0; i < target->field_count && !b->report.failed; i++) {
            silt_expr *cell = silt_bind_expr(b, &no_names, (*row)->args.items[i]);
            silt_check_assignable(b, cell->at, cell->type, &target->fields[i]);
            cell = silt_expr_coerce(b, cell, target->fields[i].type);
            silt_column_add_range(batch->columns[i], cell->value, 0, 1);
        }
        b->arena = &b->plan->arena;
        while (b->plan->constants.count > kept) {
            silt_column_free(b->plan->constants.items[--b->plan->constants.count]);
        }
    }
}

/* With a target each value goes straight to its column's type, not by way of a common one. */
static silt_node *bind_values(silt_binder *b, const silt_ast_query *query, silt_scope *outer,
                              const silt_type *target) {
    silt_scope scope = {.outer = outer, .no_aggregates = "VALUES", .no_windows = "VALUES"};
    silt_node *node = silt_node_new(b, SILT_NODE_VALUES, NULL);
    size_t width = target ? target->field_count : query->rows.items[0]->args.count;
    silt_check_width(b, query->at, width, "columns");
    if (width > SILT_SQL_MAX_COLUMNS) return node;
    for (size_t i = 0; i < width; i++) {
        silt_node_add_column(b, node, silt_arena_printf(b->arena, "EXPR$%zu", i),
                             target ? silt_type_with_nullable(target->fields[i].type, true)
                                    : silt_null_type());
    }
    if (target && has_only_literals(query, width)) {
        load_literals(b, query, target, become_batch(b, node, query->rows.count));
        return node;
    }
    silt_plan_column *columns = node->columns.items;
    SILT_EACH(row, &query->rows) {
        if (target) check_target_width(b, (*row)->at, (*row)->args.count, target);
        if ((*row)->args.count != width) {
            SILT_BIND_FAIL(b, (*row)->at, "this row has %zu values, but the first has %zu",
                           (*row)->args.count, width);
        }
        for (size_t i = 0; i < width && !b->report.failed; i++) {
            silt_expr *cell = silt_bind_expr(b, &scope, (*row)->args.items[i]);
            if (target) {
                silt_check_assignable(b, cell->at, cell->type, &target->fields[i]);
            } else {
                columns[i].type =
                    silt_bind_common(b, columns[i].type, cell->type, cell->at, "VALUES");
            }
            SILT_ARENA_PUSH(b->arena, &node->exprs, cell);
        }
    }
    for (size_t start = 0; start < node->exprs.count && !b->report.failed; start += width) {
        silt_expr **cells = node->exprs.items + start;
        for (size_t i = 0; i < width; i++)
            cells[i] = silt_expr_coerce(b, cells[i], columns[i].type);
    }
    if (!b->report.failed) fold_values(b, node, query->rows.count);
    return node;
}

static silt_node *bind_set(silt_binder *b, const silt_ast_query *query, silt_scope *outer) {
    static const char *const names[] = {"UNION", "INTERSECT", "EXCEPT"};
    const char *name = names[query->operator];
    silt_node *set = silt_node_new(b, SILT_NODE_SET, NULL);
    set->operator = query->operator;
    set->all = query->all;
    const silt_type **types = NULL;
    size_t width = 0;
    SILT_EACH(operand, &query->operands) {
        silt_node *input = silt_bind_query(b, *operand, outer, NULL);
        if (!types) {
            width = input->columns.count;
            types = SILT_ARENA_NEW(b->arena, const silt_type *, width + 1);
        } else if (input->columns.count != width) {
            SILT_BIND_FAIL(b, (*operand)->at,
                           "this side of %s has %zu columns, but the first has %zu", name,
                           input->columns.count, width);
        }
        if (b->report.failed) return set;
        for (size_t i = 0; i < width; i++) {
            types[i] = silt_bind_common(b, types[i] ? types[i] : silt_null_type(),
                                        input->columns.items[i].type, (*operand)->at, name);
        }
        SILT_ARENA_PUSH(b->arena, &set->inputs, input);
    }
    SILT_EACH(input, &set->inputs) *input = silt_node_coerce(b, *input, types, query->at);
    for (size_t i = 0; i < width; i++) {
        silt_node_add_column(b, set, set->inputs.items[0]->columns.items[i].name, types[i]);
    }
    return set;
}

/* ORDER BY and LIMIT on anything but a SELECT apply to a SELECT * from it. */
static silt_node *bind_ordered(silt_binder *b, const silt_ast_query *query, silt_scope *outer) {
    silt_ast_query inner = *query;
    inner.with.count = inner.order.count = 0;
    inner.limit = -1;
    inner.offset = 0;
    silt_ast_from from = {.kind = SILT_FROM_QUERY, .at = query->at, .query = &inner};
    silt_ast_item star = {.expr = &(silt_ast_expr){.kind = SILT_AST_STAR, .at = query->at}};
    silt_ast_query select = {.at = query->at,
                             .items = {&star, 1, 1},
                             .from = &from,
                             .order = query->order,
                             .limit = query->limit,
                             .offset = query->offset};
    return silt_bind_select(b, &select, outer);
}

static silt_node *bind_body(silt_binder *b, const silt_ast_query *query, silt_scope *outer,
                            const silt_type *target) {
    if (query->kind == SILT_QUERY_SELECT) return silt_bind_select(b, query, outer);
    if (query->order.count || query->limit >= 0 || query->offset) {
        return bind_ordered(b, query, outer);
    }
    if (query->kind == SILT_QUERY_VALUES) return bind_values(b, query, outer, target);
    if (query->kind == SILT_QUERY_SET) return bind_set(b, query, outer);
    return silt_bind_query(b, query->operands.items[0], outer, NULL);
}

static silt_node *assign(silt_binder *b, silt_node *node, const silt_type *target, size_t at) {
    if (!check_target_width(b, at, node->columns.count, target)) return node;
    const silt_type **types = SILT_ARENA_NEW(b->arena, const silt_type *, target->field_count + 1);
    for (size_t i = 0; i < target->field_count; i++) {
        silt_check_assignable(b, at, node->columns.items[i].type, &target->fields[i]);
        types[i] = target->fields[i].type;
    }
    return silt_node_coerce(b, node, types, at);
}

silt_node *silt_bind_query(silt_binder *b, const silt_ast_query *query, silt_scope *outer,
                           const silt_type *target) {
    const silt_cte *visible = b->ctes;
    silt_node *with = silt_node_new(b, SILT_NODE_WITH, NULL);
    SILT_EACH(definition, &query->with) {
        silt_name name = definition->name;
        for (const silt_cte *other = b->ctes; other != visible; other = other->previous) {
            if (strcmp(other->name, name.text) != 0) continue;
            SILT_BIND_FAIL(b, name.at, "WITH has two queries named `%s`", name.text);
        }
        silt_cte *cte = SILT_ARENA_NEW(b->arena, silt_cte, 1);
        *cte = (silt_cte){b->ctes, name.text, silt_bind_query(b, definition->query, outer, NULL)};
        silt_bind_column_names(b, &cte->node->columns, &definition->columns);
        SILT_ARENA_PUSH(b->arena, &with->inputs, cte->node);
        b->ctes = cte;
    }
    silt_node *node = bind_body(b, query, outer, target);
    b->ctes = visible;
    if (with->inputs.count) {
        SILT_ARENA_PUSH(b->arena, &with->inputs, node);
        with->columns = node->columns;
        node = with;
    }
    return target ? assign(b, node, target, query->at) : node;
}
