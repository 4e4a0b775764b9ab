#include "sql/plan/binder.h"
#include "sql/plan/endpoint.h"

enum { UNKNOWN_ROWS = 1000000 };

ssize_t silt_plan_columns_find(const silt_plan_columns *columns, uint32_t id) {
    SILT_EACH(column, columns) {
        if (column->id == id) return column - columns->items;
    }
    return -1;
}

const silt_type *silt_plan_columns_row(const silt_plan_columns *columns) {
    SILT_AUTO_FREE silt_field *fields = SILT_NEW_ARRAY(silt_field, columns->count + 1);
    for (size_t i = 0; i < columns->count; i++) {
        fields[i] = (silt_field){.name = columns->items[i].name, .type = columns->items[i].type};
    }
    return silt_type_row(fields, columns->count);
}

size_t silt_relation_split_count(const silt_relation *relation) {
    return relation->scan ? silt_scan_split_count(relation->scan) : 1;
}

int64_t silt_relation_row_estimate(const silt_relation *relation) {
    if (relation->endpoint) return UNKNOWN_ROWS;
    return relation->scan ? silt_scan_row_estimate(relation->scan)
                          : (int64_t)relation->constants->rows;
}

silt_status silt_relation_read(const silt_relation *relation, size_t split, const size_t *columns,
                               size_t column_count, silt_iter **out, silt_error *err) {
    if (relation->scan)
        return silt_scan_read(relation->scan, split, columns, column_count, out, err);
    if (relation->endpoint) {
        return silt_endpoint_read(relation->endpoint, columns, column_count, out, err);
    }
    *out = silt_iter_of_batch(silt_batch_project(relation->constants, columns, column_count));
    return SILT_OK;
}

void silt_plan_free(silt_plan *plan) {
    if (!plan) return;
    SILT_EACH(relation, &plan->relations) {
        silt_scan_free(relation->scan);
        silt_table_free(relation->table);
        silt_endpoint_free(relation->endpoint);
        silt_batch_free(relation->constants);
    }
    SILT_EACH(constant, &plan->constants) silt_column_free(*constant);
    silt_batch_free(plan->changed_partitions);
    SILT_VEC_CLEAR(&plan->relations);
    SILT_VEC_CLEAR(&plan->constants);
    silt_arena_clear(&plan->arena);
    free(plan);
}

const silt_expr *silt_node_trace(const silt_node *node, uint32_t column, bool through_joins) {
    ssize_t place = silt_plan_columns_find(&node->columns, column);
    if (place < 0 || !node->inputs.count) return NULL;
    const silt_node *input = node->inputs.items[node->inputs.count - 1];
    if (node->kind == SILT_NODE_PROJECT) {
        const silt_expr *expr = node->exprs.items[place];
        if (expr->kind != SILT_EXPR_COLUMN) return expr;
        column = expr->column;
    } else if (node->kind == SILT_NODE_SHARED || (node->kind == SILT_NODE_SET && through_joins)) {
        column = input->columns.items[place].id;
    } else if (node->kind == SILT_NODE_JOIN && through_joins) {
        if (silt_plan_columns_find(&input->columns, column) < 0) input = node->inputs.items[0];
    } else if (node->kind == SILT_NODE_JOIN || node->kind == SILT_NODE_SET ||
               node->kind == SILT_NODE_AGGREGATE || node->limit >= 0 || node->offset) {
        return NULL;
    }
    return silt_node_trace(input, column, through_joins);
}

silt_table_path silt_environment_path(const silt_environment *environment, const silt_names *name) {
    size_t count = name->count;
    return (silt_table_path){count > 2 ? name->items[count - 3].text : environment->catalog,
                             count > 1 ? name->items[count - 2].text : environment->database,
                             name->items[count - 1].text};
}

/* As in Flink, a second `id` becomes `id0`. */
static const silt_type *result_schema(silt_binder *b, const silt_plan_columns *columns) {
    silt_field *fields = SILT_ARENA_NEW(b->arena, silt_field, columns->count + 1);
    SILT_LOCAL(silt_map) taken = {0}; /* each name, to the next suffix to try after it */
    for (size_t i = 0; i < columns->count; i++) {
        const silt_plan_column *column = &columns->items[i];
        const char *name = column->name;
        size_t *suffix = silt_map_get(&taken, silt_slice_of(name));
        while (suffix && silt_map_has(&taken, name)) {
            name = silt_arena_printf(b->arena, "%s%zu", column->name, (*suffix)++);
        }
        silt_map_put(&taken, silt_slice_of(name), SILT_ARENA_NEW(b->arena, size_t, 1));
        bool untyped = column->type == silt_null_type();
        fields[i] =
            (silt_field){.name = name, .type = untyped ? silt_type_of(SILT_VARCHAR) : column->type};
    }
    return silt_type_row(fields, columns->count);
}

typedef struct {
    const silt_ast_query *query;
    const silt_type *target;
    const silt_change_query *change; /* in place of those */
} request;

static silt_status try_plan(const silt_environment *environment, request r, silt_plan **out,
                            bool *is_bound, silt_error *err) {
    SILT_AUTO(silt_plan) plan = SILT_NEW(silt_plan);
    plan->zone = environment->zone;
    if (r.query) plan->spelling = r.query->spelling;
    silt_binder b = {.environment = environment,
                     .plan = plan,
                     .arena = &plan->arena,
                     .report = {environment->script, err, false}};
    plan->root =
        r.change ? silt_bind_change(&b, r.change) : silt_bind_query(&b, r.query, NULL, r.target);
    silt_map_clear(&b.relations);
    *is_bound = !b.report.failed;
    if (*is_bound) silt_plan_scans(&b);
    if (b.report.failed) return silt_error_status(err);
    if (r.change) plan->changed = plan->relations.items[b.scans.items[0]->index].scan;
    plan->last_id = b.last_id;
    plan->schema = result_schema(&b, &plan->root->columns);
    *out = SILT_TAKE(plan);
    return SILT_OK;
}

/* A snapshot may expire between the binding of its table and the planning of its scan. */
static silt_status make_plan(const silt_environment *environment, request r, silt_plan **out,
                             silt_error *err) {
    for (int tries = 1;; tries++) {
        bool is_bound = false;
        silt_status status = try_plan(environment, r, out, &is_bound, err);
        if (status != SILT_ENOTFOUND || !is_bound || tries == SILT_SCAN_TRIES) return status;
    }
}

silt_status silt_plan_query(const silt_environment *environment, const silt_ast_query *query,
                            const silt_type *target, silt_plan **out, silt_error *err) {
    return make_plan(environment, (request){.query = query, .target = target}, out, err);
}

silt_status silt_plan_change(const silt_environment *environment, const silt_change_query *change,
                             silt_plan **out, silt_error *err) {
    return make_plan(environment, (request){.change = change}, out, err);
}
