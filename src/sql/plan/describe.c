#include "sql/plan/describe.h"

#include <ctype.h>
#include <inttypes.h>

#include "column/text.h"

#define MAX_BYTES (16 * SILT_MIB)

typedef struct {
    const silt_plan *plan;
    const silt_plan_columns *names;
    silt_buf *out;
    SILT_VEC(const silt_node *) subqueries; /* met in the line that is being written */
} writer;

static void put(writer *w, const char *text) {
    silt_buf_add_text(w->out, text);
}

static void put_column(writer *w, uint32_t id, const char *name) {
    ssize_t place = w->names ? silt_plan_columns_find(w->names, id) : -1;
    if (place >= 0) {
        put(w, w->names->items[place].name);
    } else {
        silt_buf_printf(w->out, "%s#%" PRIu32, name ? name : "", id);
    }
}

static void put_expr(writer *w, const silt_expr *expr);

static void put_exprs(writer *w, const silt_exprs *exprs, const char *separator) {
    SILT_EACH(expr, exprs) {
        if (expr != exprs->items) put(w, separator);
        put_expr(w, *expr);
    }
}

static void put_constant(writer *w, const silt_column *value) {
    SILT_LOCAL(silt_buf) text = {0};
    if (value->null_count) {
        put(w, "NULL");
    } else if (silt_type_is_binary(value->type)) {
        put(w, "x'");
        silt_buf_add_hex(w->out, silt_column_bytes(value, 0));
        put(w, "'");
    } else if (value->type->kind <= SILT_DECIMAL) {
        silt_value_print(value, 0, NULL, w->out);
    } else {
        silt_value_print(value, 0, NULL, &text);
        silt_sql_print_string(silt_buf_slice(&text), w->out);
    }
}

static void put_order(writer *w, const silt_sort_keys *order) {
    SILT_EACH(key, order) {
        put(w, key == order->items ? "ORDER BY " : ", ");
        put_expr(w, key->expr);
        put(w, key->descending ? " DESC" : "");
        if (key->nulls_first == key->descending) {
            put(w, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
        }
    }
}

static void put_call(writer *w, const silt_expr *call) {
    const char *name = call->function->name;
    bool is_infix = !isalpha((unsigned char)*name) || !strcmp(name, "AND") || !strcmp(name, "OR");
    SILT_AUTO_FREE char *separator = is_infix ? silt_sprintf(" %s ", name) : silt_strdup(", ");
    silt_buf_printf(w->out, "%s(%s", is_infix ? "" : name, call->distinct ? "DISTINCT " : "");
    if (call->unit) silt_buf_printf(w->out, "%s, ", call->unit);
    if (call->function != &silt_clock_function) put_exprs(w, &call->args, separator);
    put(w, ")");
    if (call->filter) {
        put(w, " FILTER ");
        put_expr(w, call->filter);
    }
    if (!call->window) return;
    put(w, call->window->partition.count ? " OVER (PARTITION BY " : " OVER (");
    put_exprs(w, &call->window->partition, ", ");
    put(w, call->window->partition.count && call->window->order.count ? " " : "");
    put_order(w, &call->window->order);
    put(w, ")");
}

static void put_expr(writer *w, const silt_expr *expr) {
    if (w->out->size > MAX_BYTES) return;
    switch (expr->kind) {
    case SILT_EXPR_CONSTANT: put_constant(w, expr->value); return;
    case SILT_EXPR_COLUMN: put_column(w, expr->column, expr->name); return;
    case SILT_EXPR_CALL: put_call(w, expr); return;
    case SILT_EXPR_CAST: put(w, expr->mode == SILT_CAST_TRY ? "TRY_CAST(" : "CAST("); break;
    case SILT_EXPR_CASE: put(w, "CASE("); break;
    case SILT_EXPR_ROW: put(w, "ROW("); break;
    case SILT_EXPR_FIELD: put(w, "("); break;
    case SILT_EXPR_SUBQUERY: put(w, "VALUE OF(subquery"); break;
    case SILT_EXPR_EXISTS: put(w, "EXISTS(subquery"); break;
    case SILT_EXPR_ANY: silt_buf_printf(w->out, "%s ANY(subquery, ", expr->function->name); break;
    }
    if (expr->query) SILT_PUSH(&w->subqueries, expr->query);
    put_exprs(w, &expr->args, ", ");
    if (expr->kind == SILT_EXPR_CAST) silt_buf_printf(w->out, " AS %s", silt_type_name(expr->type));
    put(w, ")");
    if (expr->kind == SILT_EXPR_FIELD) {
        silt_buf_printf(w->out, ".%s", expr->args.items[0]->type->fields[expr->column].name);
    }
}

void silt_expr_describe(const silt_expr *expr, const silt_plan_columns *names, silt_buf *out) {
    writer w = {.names = names, .out = out};
    put_expr(&w, expr);
    SILT_VEC_CLEAR(&w.subqueries);
}

/* Columns from `computed` on come from the node's expressions. */
static void put_columns(writer *w, const silt_node *node, size_t computed) {
    for (size_t i = 0; i < node->columns.count; i++) {
        const silt_plan_column *column = &node->columns.items[i];
        const silt_expr *expr = i < computed ? NULL : node->exprs.items[i - computed];
        put(w, i ? ", " : "");
        if (expr && (expr->kind != SILT_EXPR_COLUMN || expr->column != column->id)) {
            put_expr(w, expr);
            put(w, " AS ");
        }
        put_column(w, column->id, column->name);
    }
}

static void put_scan(writer *w, const silt_node *node) {
    const silt_relation *relation = &w->plan->relations.items[node->index];
    if (relation->name) {
        silt_buf_printf(w->out, "Scan(%s", relation->name);
    } else {
        silt_buf_printf(w->out, "Values(rows=%zu", relation->constants->rows);
    }
    if (relation->scan) {
        silt_buf_printf(w->out, ", snapshot=%" PRId64 ", splits=%zu, rows<=%" PRId64,
                        silt_scan_snapshot_id(relation->scan), silt_relation_split_count(relation),
                        silt_relation_row_estimate(relation));
    }
    put(w, ": ");
    put_columns(w, node, SIZE_MAX);
}

static void put_line(writer *w, const silt_node *node) {
    static const char *const names[] = {
        [SILT_NODE_SHARED] = "Shared(",   [SILT_NODE_VALUES] = "Values(",
        [SILT_NODE_UNNEST] = "Unnest(",   [SILT_NODE_FILTER] = "Filter(",
        [SILT_NODE_PROJECT] = "Project(", [SILT_NODE_AGGREGATE] = "Aggregate(",
        [SILT_NODE_SORT] = "Sort(",       [SILT_NODE_WATERMARK] = "Watermark(",
    };
    static const char *const joins[] = {"Join(", "LeftJoin(", "RightJoin(", "FullJoin("};
    static const char *const sets[] = {"Union", "Intersect", "Except"};
    if (node->kind == SILT_NODE_SCAN) {
        put_scan(w, node);
    } else if (node->kind == SILT_NODE_SET) {
        silt_buf_printf(w->out, "%s%s(", sets[node->operator], node->all ? "All" : "");
    } else {
        put(w, node->kind == SILT_NODE_JOIN ? joins[node->join] : names[node->kind]);
    }
    if (node->kind == SILT_NODE_PROJECT || node->kind == SILT_NODE_AGGREGATE) {
        put_columns(w, node, node->key_count);
    } else if (node->kind == SILT_NODE_SET || node->kind == SILT_NODE_SHARED) {
        put_columns(w, node, SIZE_MAX);
    } else {
        put_exprs(w, &node->exprs, ", ");
    }
    put_order(w, &node->order);
    if (node->limit >= 0) {
        silt_buf_printf(w->out, "%sLIMIT %" PRId64, node->order.count ? " " : "", node->limit);
    }
    if (node->offset) silt_buf_printf(w->out, " OFFSET %" PRId64, node->offset);
    put(w, ")\n");
}

static void put_node(const silt_plan *plan, const silt_node *node, int depth, silt_buf *out) {
    while (node->kind == SILT_NODE_WITH) node = node->inputs.items[node->inputs.count - 1];
    if (out->size > MAX_BYTES) return;
    writer w = {.plan = plan, .out = out};
    silt_buf_printf(out, "%*s%s", depth ? 3 * (depth - 1) : 0, "", depth ? "+- " : "");
    put_line(&w, node);
    SILT_EACH(input, &node->inputs) put_node(plan, *input, depth + 1, out);
    SILT_EACH(query, &w.subqueries) put_node(plan, *query, depth + 1, out);
    SILT_VEC_CLEAR(&w.subqueries);
}

void silt_plan_describe(const silt_plan *plan, silt_buf *out) {
    put_node(plan, plan->root, 0, out);
}
