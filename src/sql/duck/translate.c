/* A plan as DuckDB SQL: one SELECT for each node. DuckDB reorders no joins across a SELECT, so
 * joins and scans stand in the FROM of the node above them. Names are unique, so none clash. */
#include <inttypes.h>

#include "sql/duck/bridge.h"

static void put(silt_translation *t, const char *text) {
    silt_buf_add_text(&t->sql, text);
}

static void put_name(silt_translation *t, const silt_node *node, size_t column) {
    silt_buf_printf(&t->sql, "c%" PRIu32, node->columns.items[column].id);
}

static void put_names(silt_translation *t, const silt_node *node, size_t count) {
    for (size_t i = 0; i < count; i++) {
        put(t, i ? ", " : "");
        put_name(t, node, i);
    }
}

static void put_input(silt_translation *t, const char *before, const silt_node *input) {
    put(t, before);
    put(t, "(");
    silt_translate_node(t, input);
    put(t, ")");
}

/* Follows something in FROM, to give it the node's column names. */
static void put_renaming(silt_translation *t, const silt_node *node) {
    put(t, " AS from_");
    put_name(t, node, 0);
    put(t, node->kind == SILT_NODE_SCAN ? "(nothing, " : "(");
    put_names(t, node, node->columns.count);
    put(t, ")");
}

static bool may_fail(const silt_expr *expr) {
    bool fails = silt_expr_is_partial(expr);
    SILT_EACH(arg, &expr->args) fails = fails || may_fail(*arg);
    return fails;
}

static bool has_failing_condition(const silt_node *node) {
    bool has_condition = node->kind == SILT_NODE_JOIN || node->kind == SILT_NODE_FILTER;
    return has_condition && node->exprs.count && may_fail(node->exprs.items[0]);
}

static void put_from(silt_translation *t, const silt_node *node);

/* DuckDB's time to move conditions among joins grows with about the fourth power of their number.
 * So it gets a long chain in parts, each behind an OFFSET that no condition passes. Without a
 * condition for each join, a part could be a product of its tables. */
static bool ends_part(const silt_node *node) {
    enum { JOINS_IN_PART = 32 };
    size_t joins = 0;
    for (; node->kind == SILT_NODE_JOIN; node = node->inputs.items[0], joins++) {
        if (!node->exprs.count) return false;
    }
    return joins && joins % JOINS_IN_PART == 0;
}

static void put_join(silt_translation *t, const silt_node *node) {
    static const char *const kinds[] = {" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "};
    const silt_node *right = node->inputs.items[1];
    if (ends_part(node->inputs.items[0])) {
        put(t, "(");
        silt_translate_node(t, node->inputs.items[0]);
        put(t, " OFFSET 0)");
    } else {
        put_from(t, node->inputs.items[0]);
    }
    put(t, kinds[node->join]);
    if (right->kind == SILT_NODE_JOIN) {
        put_input(t, "", right);
    } else {
        put_from(t, right);
    }
    put(t, node->exprs.count ? " ON " : " ON TRUE");
    if (node->exprs.count) silt_translate_expr(t, node->exprs.items[0]);
}

/* Something in FROM that has the node's columns. */
static void put_from(silt_translation *t, const silt_node *node) {
    if (node->kind == SILT_NODE_SCAN && node->columns.count) {
        silt_buf_printf(&t->sql, "silt_relation_%zu_%zu()", t->number, node->index);
        put_renaming(t, node);
    } else if (node->kind == SILT_NODE_JOIN && !t->keeps_join_order &&
               !has_failing_condition(node)) {
        put_join(t, node);
    } else {
        put_input(t, "", node);
    }
}

/* The first `passed` columns are the input's own, and the others are computed. */
static void put_select(silt_translation *t, const silt_node *node, size_t passed) {
    put(t, node->columns.count ? "SELECT " : "SELECT TRUE AS nothing");
    put_names(t, node, passed);
    for (size_t i = passed; i < node->columns.count; i++) {
        put(t, i ? ", " : "");
        silt_translate_expr(t, node->exprs.items[i - passed]);
        put(t, " AS ");
        put_name(t, node, i);
    }
    if (!node->inputs.count) return;
    put(t, " FROM ");
    bool kept_order = t->keeps_join_order;
    t->keeps_join_order |= has_failing_condition(node);
    if (node->kind == SILT_NODE_JOIN) {
        put_join(t, node);
    } else {
        put_from(t, node->inputs.items[0]);
    }
    t->keeps_join_order = kept_order;
}

/* As a balanced tree where the operator allows, so that a long UNION is not a deep one. */
static void put_set(silt_translation *t, const silt_node *node, size_t start, size_t end) {
    static const char *const operators[] = {" UNION ", " INTERSECT ", " EXCEPT "};
    if (end - start == 1) {
        put_input(t, "", node->inputs.items[start]);
        return;
    }
    size_t middle = node->operator == SILT_UNION ? (start + end) / 2 : end - 1;
    put(t, "(");
    put_set(t, node, start, middle);
    put(t, operators[node->operator]);
    put(t, node->all ? "ALL " : "");
    put_set(t, node, middle, end);
    put(t, ")");
}

static void put_values(silt_translation *t, const silt_node *node) {
    size_t width = node->columns.count;
    for (size_t i = 0; i < node->exprs.count; i += width) {
        put(t, i ? "), (" : "(VALUES (");
        silt_translate_exprs(t, (const silt_expr *const *)node->exprs.items + i, width, ", ");
    }
    put(t, "))");
}

static void put_unnest(silt_translation *t, const silt_node *node) {
    put(t, "(SELECT ");
    for (size_t i = 0; i + node->with_ordinality < node->columns.count; i++) {
        put(t, i ? ", element" : "element");
        if (node->flattens) silt_buf_printf(&t->sql, ".f%zu", i);
    }
    put(t, node->with_ordinality ? ", CAST(place AS INTEGER)" : "");
    put(t, " FROM (SELECT unnest(list) AS element");
    put(t, node->with_ordinality ? ", generate_subscripts(list, 1) AS place" : "");
    put(t, " FROM (SELECT ");
    silt_translate_expr(t, node->exprs.items[0]);
    put(t, " AS list)))");
}

static void put_source(silt_translation *t, const silt_node *node) {
    put(t, "SELECT ");
    put_names(t, node, node->columns.count);
    put(t, " FROM ");
    switch (node->kind) {
    case SILT_NODE_SCAN: put_from(t, node); return;
    case SILT_NODE_SHARED:
        put(t, "shared_");
        put_name(t, node->inputs.items[0], 0);
        break;
    case SILT_NODE_VALUES: put_values(t, node); break;
    case SILT_NODE_UNNEST: put_unnest(t, node); break;
    default: put_set(t, node, 0, node->inputs.count);
    }
    put_renaming(t, node);
}

/* A shared query is named after its first column. */
static void put_with(silt_translation *t, const silt_node *node) {
    size_t last = node->inputs.count - 1;
    for (size_t i = 0; i < last; i++) {
        put(t, i ? ", shared_" : "WITH shared_");
        put_name(t, node->inputs.items[i], 0);
        put_input(t, " AS ", node->inputs.items[i]);
    }
    const silt_node *body = node->inputs.items[last];
    if (body->kind == SILT_NODE_WITH) {
        put_input(t, " SELECT * FROM ", body);
    } else {
        put(t, " ");
        silt_translate_node(t, body);
    }
}

static void put_grouping(silt_translation *t, const silt_node *node) {
    if (!node->key_count) return;
    put(t, " GROUP BY ");
    if (!node->grouping_sets.count) {
        put_names(t, node, node->key_count);
        return;
    }
    SILT_EACH(set, &node->grouping_sets) {
        put(t, set == node->grouping_sets.items ? "GROUPING SETS ((" : "), (");
        silt_translate_exprs(t, (const silt_expr *const *)set->items, set->count, ", ");
    }
    put(t, "))");
}

void silt_translate_node(silt_translation *t, const silt_node *node) {
    if (t->sql.size > SILT_MAX_TRANSLATION_BYTES) return;
    size_t width = node->columns.count;
    switch (node->kind) {
    case SILT_NODE_WITH: put_with(t, node); break;
    case SILT_NODE_WATERMARK: silt_translate_node(t, node->inputs.items[0]); break;
    case SILT_NODE_PROJECT: put_select(t, node, 0); break;
    case SILT_NODE_FILTER:
        put_select(t, node, width);
        put(t, " WHERE ");
        silt_translate_expr(t, node->exprs.items[0]);
        break;
    case SILT_NODE_AGGREGATE:
        put_select(t, node, node->key_count);
        put_grouping(t, node);
        break;
    case SILT_NODE_JOIN: put_select(t, node, width); break;
    case SILT_NODE_SORT:
        put_select(t, node, width);
        silt_translate_order(t, &node->order);
        if (node->limit >= 0) {
            silt_buf_printf(&t->sql, " LIMIT %" PRId64, SILT_MIN(node->limit, INT64_MAX / 2));
        }
        if (node->offset) {
            silt_buf_printf(&t->sql, " OFFSET %" PRId64, SILT_MIN(node->offset, INT64_MAX / 2));
        }
        break;
    default:
        if (width) {
            put_source(t, node);
        } else if (node->kind == SILT_NODE_SCAN) {
            silt_buf_printf(&t->sql, "SELECT k0 AS nothing FROM silt_relation_%zu_%zu()", t->number,
                            node->index);
        } else {
            put_select(t, node, 0);
        }
    }
}

silt_status silt_translate(const silt_plan *plan, silt_translation *out, silt_error *err) {
    silt_translate_node(out, plan->root);
    if (out->sql.size <= SILT_MAX_TRANSLATION_BYTES) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "nest its expressions less deeply",
                          "the query is too complex");
}

void silt_translation_clear(silt_translation *translation) {
    silt_buf_clear(&translation->sql);
    SILT_VEC_CLEAR(&translation->kernels);
    silt_map_clear(&translation->signatures);
}
