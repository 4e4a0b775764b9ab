/* Carries conditions down to the scans, as filters over the plan's column numbers. The conditions
 * stay where they are. A filter that reaches a node says: of this node's rows, those that fail it
 * make no difference to the result. */
#include "sql/plan/binder.h"

/* Nested WITH queries with several readers each would be visited exponentially often. */
#define MAX_FILTERED_VISITS 16

/* From the columns of a node to those of its input. Tests of other columns are dropped. */
typedef struct {
    silt_binder *b;
    const silt_node *from;
    const silt_exprs *exprs;    /* what each column is; */
    const silt_node *renamed;   /* or the node that has it in the same place; */
    const silt_type *table_row; /* or its field in a table. With none it stays. */
} mapping;

static ssize_t place_of(const silt_node *node, uint32_t id) {
    for (size_t i = 0; i < node->columns.count; i++) {
        if (node->columns.items[i].id == id) return (ssize_t)i;
    }
    return -1;
}

static const silt_filter *map_test(void *context, const silt_filter *test) {
    const mapping *m = context;
    ssize_t at = place_of(m->from, (uint32_t)test->field);
    if (at < 0) return NULL;
    if (m->exprs) return silt_filter_on(m->b, m->exprs->items[at], test->kind, test->values);
    if (!m->renamed && !m->table_row) return test;
    int32_t id =
        m->renamed ? (int32_t)m->renamed->columns.items[at].id : m->table_row->fields[at].id;
    return silt_filter_test(m->b->arena, test->kind, id, test->values);
}

static const silt_filter *map(const silt_filter *filter, mapping m) {
    return silt_filter_replace(m.b->arena, filter, map_test, &m);
}

static const silt_filter *both(silt_binder *b, const silt_filter *x, const silt_filter *y) {
    return silt_filter_pair(b->arena, SILT_FILTER_AND, x, y);
}

static void visit(silt_binder *b, silt_node *node, const silt_filter *filter);

/* Visits its subqueries, and says whether it has a window. */
static bool visit_expr(silt_binder *b, const silt_expr *expr) {
    bool has_window = expr->window != NULL;
    SILT_EACH(arg, &expr->args) has_window |= visit_expr(b, *arg);
    if (expr->window) {
        SILT_EACH(key, &expr->window->partition) visit_expr(b, *key);
        SILT_EACH(key, &expr->window->order) visit_expr(b, key->expr);
    }
    if (expr->filter) visit_expr(b, expr->filter);
    if (expr->query && !expr->query->visits++) visit(b, expr->query, NULL);
    return has_window;
}

static const silt_filter *test_on_nulls(void *side, const silt_filter *test) {
    bool fails = place_of(side, (uint32_t)test->field) >= 0 && test->kind != SILT_FILTER_IS_NULL;
    return fails ? silt_filter_never() : NULL;
}

typedef struct {
    silt_binder *b;
    const silt_expr *condition;
    const silt_node *side;
} equalities;

/* The same test on a column of the side that the condition makes equal to the tested one. */
static const silt_filter *test_on_equal(void *context, const silt_filter *test) {
    const equalities *e = context;
    const silt_expr *call = e->condition;
    if (place_of(e->side, (uint32_t)test->field) >= 0) return test;
    if (call->kind != SILT_EXPR_CALL) return NULL;
    const silt_filter *found = NULL;
    bool is_and = strcmp(call->function->name, "AND") == 0;
    bool is_equality = strcmp(call->function->name, "=") == 0;
    for (size_t i = 0; !found && i < call->args.count; i++) {
        const silt_expr *arg = call->args.items[i];
        if (is_and) found = test_on_equal(&(equalities){e->b, arg, e->side}, test);
        if (is_equality && arg->kind == SILT_EXPR_COLUMN && arg->column == (uint32_t)test->field) {
            found = silt_filter_on(e->b, call->args.items[1 - i], test->kind, test->values);
        }
    }
    return found;
}

/* Leaving out a row of a side that an outer join fills with NULLs can make such a row in its place,
 * so the filter must fail that too. ON only rules out rows of a side that is not kept whole. */
static void visit_join(silt_binder *b, silt_node *join, const silt_filter *filter) {
    const silt_expr *condition = join->exprs.count ? join->exprs.items[0] : NULL;
    const silt_filter *on = condition ? silt_filter_of(b, condition) : NULL;
    for (size_t i = 0; i < 2; i++) {
        silt_node *side = join->inputs.items[i];
        bool is_kept =
            join->join == SILT_JOIN_FULL || join->join == (i ? SILT_JOIN_RIGHT : SILT_JOIN_LEFT);
        bool is_filled =
            join->join == SILT_JOIN_FULL || join->join == (i ? SILT_JOIN_LEFT : SILT_JOIN_RIGHT);
        bool passes = !is_filled || silt_filter_replace(b->arena, filter, test_on_nulls, side) ==
                                        silt_filter_never();
        const silt_filter *pushed = both(b, passes ? filter : NULL, is_kept ? NULL : on);
        if (condition && join->join == SILT_JOIN_INNER) {
            pushed = silt_filter_replace(b->arena, pushed, test_on_equal,
                                         &(equalities){b, condition, side});
        }
        visit(b, side, map(pushed, (mapping){b, .from = side}));
    }
}

/* Its scans get the OR of what each reader needs. */
static void visit_shared(silt_binder *b, silt_node *reader, const silt_filter *filter) {
    silt_node *query = reader->inputs.items[0];
    if (query->visits > MAX_FILTERED_VISITS) return;
    filter = map(filter, (mapping){b, .from = reader, .renamed = query});
    if (!filter) query->visits = MAX_FILTERED_VISITS;
    visit(b, query, ++query->visits > MAX_FILTERED_VISITS ? NULL : filter);
}

static void visit_scan(silt_binder *b, silt_node *scan, const silt_filter *filter) {
    if (scan->wanted) filter = silt_filter_of(b, scan->wanted);
    const silt_type *row = b->plan->relations.items[scan->index].row;
    filter = map(filter, (mapping){b, .from = scan, .table_row = row});
    scan->filter = scan->is_reached
                       ? silt_filter_pair(b->arena, SILT_FILTER_OR, scan->filter, filter)
                       : filter;
    scan->is_reached = true;
}

static void visit(silt_binder *b, silt_node *node, const silt_filter *filter) {
    bool has_window = false;
    SILT_EACH(expr, &node->exprs) has_window |= visit_expr(b, *expr);
    switch (node->kind) {
    case SILT_NODE_SCAN: visit_scan(b, node, filter); return;
    case SILT_NODE_SHARED: visit_shared(b, node, filter); return;
    case SILT_NODE_JOIN: visit_join(b, node, filter); return;
    case SILT_NODE_SET:
        SILT_EACH(input, &node->inputs) {
            visit(b, *input, map(filter, (mapping){b, .from = node, .renamed = *input}));
        }
        return;
    case SILT_NODE_VALUES:
    case SILT_NODE_UNNEST: return;
    case SILT_NODE_FILTER: filter = both(b, filter, silt_filter_of(b, node->exprs.items[0])); break;
    case SILT_NODE_PROJECT:
        filter = has_window ? NULL : map(filter, (mapping){b, .from = node, .exprs = &node->exprs});
        break;
    case SILT_NODE_AGGREGATE:
    case SILT_NODE_SORT:
        if (node->grouping_sets.count || node->limit >= 0 || node->offset) filter = NULL;
        break;
    case SILT_NODE_WATERMARK:
    case SILT_NODE_WITH: break;
    }
    silt_node *input = node->inputs.items[node->inputs.count - 1];
    visit(b, input, map(filter, (mapping){b, .from = input}));
}

/* A filtered scan gets a relation of its own, and the others of a table share one. */
static silt_status plan_scan(silt_binder *b, silt_node *node, silt_error *err) {
    silt_relation *relation = &b->plan->relations.items[node->index];
    if (node->filter) {
        node->index = b->plan->relations.count;
        SILT_PUSH(&b->plan->relations, (silt_relation){.name = relation->name,
                                                       .row = relation->row,
                                                       .scan = silt_scan_copy(relation->scan)});
        relation = &b->plan->relations.items[node->index];
    }
    if (relation->is_planned) return SILT_OK;
    relation->is_planned = true;
    return silt_scan_plan(relation->scan, node->filter, err);
}

void silt_plan_scans(silt_binder *b) {
    if (b->scans.count) visit(b, b->plan->root, NULL);
    SILT_EACH(scan, &b->scans) {
        silt_error cause;
        if (!silt_report_check(&b->report, (*scan)->at, plan_scan(b, *scan, &cause), &cause)) break;
    }
}
