/* The first rows of each partition: a ROW_NUMBER that a filter limits, and LIMIT. */
#include <inttypes.h>

#include "sql/stream/compiler.h"

bool silt_uses_window(const silt_exprs *exprs, const silt_window *window) {
    SILT_EACH(expr, exprs) {
        const silt_window *own = (*expr)->window;
        if ((own && (!window || own == window)) || silt_uses_window(&(*expr)->args, window))
            return true;
    }
    return false;
}

/* Not one under another OVER, which must see the rows that a limit would leave out. */
static const silt_expr *find_row_number(const silt_node *node, const silt_expr *expr) {
    if (expr && expr->kind == SILT_EXPR_COLUMN) expr = silt_node_trace(node, expr->column, false);
    if (!expr || !silt_expr_is_call(expr, "ROW_NUMBER")) return NULL;
    while (node->inputs.count && !silt_uses_window(&node->exprs, NULL)) {
        node = node->inputs.items[node->inputs.count - 1];
    }
    return silt_uses_window(&node->exprs, expr->window) ? expr : NULL;
}

static bool read_bound(silt_compiler *c, const silt_expr *expr, int64_t *out) {
    const silt_column *value = silt_expr_fold(&c->b, expr);
    if (!value || value->null_count || !silt_type_is_integer(value->type)) return false;
    *out = SILT_MAX((int64_t)silt_column_int(value, 0), 0);
    return true;
}

static silt_rank_limit *find_limit(silt_compiler *c, const silt_window *window) {
    SILT_EACH(limit, &c->limits) {
        if (limit->window == window) return limit;
    }
    return NULL;
}

/* True if the limit is all that the test says. */
static bool note_limit(silt_compiler *c, const silt_node *node, const silt_expr *test) {
    static const struct {
        const char *name;
        size_t rank, bound;
        bool is_strict, is_all;
    } forms[] = {{"<=", 0, 1, false, true},      {"<", 0, 1, true, true},
                 {">=", 1, 0, false, true},      {">", 1, 0, true, true},
                 {"=", 0, 1, false, false},      {"=", 1, 0, false, false},
                 {"BETWEEN", 0, 2, false, false}};
    if (silt_expr_is_call(test, "AND")) {
        SILT_EACH(arg, &test->args) note_limit(c, node, *arg);
    }
    for (size_t i = 0; i < SILT_COUNT(forms); i++) {
        if (!silt_expr_is_call(test, forms[i].name)) continue;
        const silt_expr *call = find_row_number(node, test->args.items[forms[i].rank]);
        int64_t limit = 0;
        if (!call || !read_bound(c, test->args.items[forms[i].bound], &limit)) continue;
        if (forms[i].is_strict && limit) limit--;
        silt_rank_limit *known = find_limit(c, call->window);
        if (known) {
            known->limit = SILT_MIN(known->limit, limit);
        } else {
            SILT_ARENA_PUSH(c->b.arena, &c->limits, (silt_rank_limit){call->window, limit});
        }
        return forms[i].is_all || (limit == 1 && silt_expr_is_call(test, "="));
    }
    return false;
}

silt_exprs silt_take_rank_limits(silt_compiler *c, const silt_node *node,
                                 const silt_exprs *conditions) {
    silt_exprs rest = {0};
    SILT_EACH(each, conditions) {
        /* QUALIFY tests a column that holds its condition. */
        const silt_expr *held = (*each)->kind == SILT_EXPR_COLUMN
                                    ? silt_node_trace(node, (*each)->column, false)
                                    : NULL;
        if (!note_limit(c, node, held ? held : *each)) SILT_ARENA_PUSH(c->b.arena, &rest, *each);
    }
    return rest;
}

typedef struct {
    const silt_exprs *partition;
    const silt_sort_keys *order;
    int64_t limit;
    const silt_plan_column *rank; /* or NULL */
    bool expires;
} request;

static void ranking_clear(silt_ranking *how) {
    SILT_VEC_CLEAR(&how->partition);
    SILT_VEC_CLEAR(&how->order);
}

/* The clock is the order of arrival. Of rows with the same time, the later is the newer. */
static void read_order(silt_compiler *c, const silt_flow *flow, const silt_sort_keys *order,
                       silt_selected *input, silt_ranking *how, silt_buf *text) {
    SILT_EACH(key, order) {
        silt_time_column time;
        bool is_time = silt_flow_time_of(flow, key->expr, &time) && time.role == SILT_ROW_TIME;
        silt_buf_printf(text, "%s%s %s%s", text->size ? ", " : "",
                        silt_flow_describe(c, flow, key->expr), key->descending ? "DESC" : "ASC",
                        key->nulls_first != key->descending ? ""
                        : key->nulls_first                  ? " NULLS FIRST"
                                                            : " NULLS LAST");
        how->newest_first = key->descending && is_time;
        if (is_time && time.is_clock && flow->only_appends) return;
        SILT_PUSH(&how->order, (silt_rank_key){silt_select(c, input, key->expr), key->descending,
                                               key->nulls_first});
    }
}

static silt_status compile_rank(silt_compiler *c, const silt_node *input_node,
                                const silt_id_set *passed, request r, silt_flow *out) {
    silt_demand below = {.columns = silt_ids_copy(c, passed)};
    SILT_EACH(expr, r.partition) silt_ids_add_used(c, &below.columns, *expr);
    SILT_EACH(key, r.order) silt_ids_add_used(c, &below.columns, key->expr);
    SILT_TRY(silt_compile_node(c, input_node, below, out));
    silt_selected input = {0};
    silt_select_wanted(c, &input, out, passed);
    __attribute__((cleanup(ranking_clear))) silt_ranking how = {.limit = r.limit,
                                                                .width = input.exprs.count,
                                                                .gives_rank = r.rank != NULL,
                                                                .only_appends = out->only_appends,
                                                                .expires = r.expires};
    SILT_EACH(expr, r.partition) SILT_PUSH(&how.partition, silt_select(c, &input, *expr));
    SILT_LOCAL(silt_buf) order = {0};
    read_order(c, out, r.order, &input, &how, &order);
    SILT_TRY(silt_flow_select(c, out, &input, SILT_EXACT));

    silt_id_set key = {0};
    SILT_EACH(place, &how.partition) silt_ids_add(c, &key, input.columns.items[*place].id);
    if (r.limit > 1 && r.rank) silt_ids_add(c, &key, r.rank->id);
    if (r.limit <= 1 || r.rank) SILT_ARENA_PUSH(c->b.arena, &out->keys, key);
    const char *partition = silt_flow_names(c, out, &how.partition);
    input.columns.count = how.width;
    if (r.rank) SILT_ARENA_PUSH(c->b.arena, &input.columns, *r.rank);
    out->only_appends &= !how.order.count && !how.newest_first;
    if (!out->only_appends) out->times.count = 0;
    silt_flow_set_columns(c, out, &input.columns);
    silt_flow_add(c, out, silt_rank_new(silt_plan_columns_row(&out->columns), c->state, how),
                  "Rank(partition=[%s], order=[%s], limit=%" PRId64 "%s, input=%s)", partition,
                  silt_buf_text(&order), r.limit, r.rank ? ", numbered" : "",
                  how.only_appends ? "appends" : "changes");
    how = (silt_ranking){0};
    return SILT_OK;
}

silt_status silt_compile_sort(silt_compiler *c, const silt_node *node, silt_demand demand,
                              silt_flow *out) {
    if (node->offset) return silt_compile_refuse(c, 0, "OFFSET");
    if (node->limit >= 0) {
        request r = {&(silt_exprs){0}, &node->order, node->limit, NULL, false};
        return compile_rank(c, node->inputs.items[0], &demand.columns, r, out);
    }
    if (!node->order.count) return silt_compile_node(c, node->inputs.items[0], demand, out);
    return silt_compile_refuse(c, node->order.items[0].expr->at, "ORDER BY without LIMIT");
}

static const silt_expr *find_limited(silt_compiler *c, const silt_exprs *exprs) {
    SILT_EACH(expr, exprs) {
        if ((*expr)->window && find_limit(c, (*expr)->window)) return *expr;
        const silt_expr *found = find_limited(c, &(*expr)->args);
        if (found) return found;
    }
    return NULL;
}

static silt_expr *replace(silt_compiler *c, silt_expr *expr, const silt_window *window,
                          silt_plan_column rank) {
    if (expr->window == window) return silt_expr_column(&c->b, rank, expr->at);
    silt_expr *copy = SILT_ARENA_NEW(c->b.arena, silt_expr, 1);
    *copy = *expr;
    copy->args = (silt_exprs){0};
    SILT_EACH(arg, &expr->args) {
        SILT_ARENA_PUSH(c->b.arena, &copy->args, replace(c, *arg, window, rank));
    }
    return copy;
}

silt_status silt_compile_projected(silt_compiler *c, const silt_node *node, silt_demand demand,
                                   silt_selected *selected, silt_flow *out) {
    const silt_expr *call = find_limited(c, &node->exprs);
    silt_plan_column rank = {++c->b.last_id, "$rank", silt_type_of(SILT_BIGINT)};
    demand.columns = (silt_id_set){0};
    SILT_EACH(expr, &selected->exprs) {
        if (call) *expr = replace(c, *expr, call->window, rank);
        silt_ids_add_used(c, &demand.columns, *expr);
    }
    if (!call) return silt_compile_node(c, node->inputs.items[0], demand, out);
    /* A WITH query is compiled anew for each of its readers. */
    silt_rank_limit *limit = find_limit(c, call->window);
    request r = {&call->window->partition, &call->window->order, limit->limit,
                 silt_ids_have(&demand.columns, rank.id) ? &rank : NULL, true};
    *limit = c->limits.items[--c->limits.count];
    if ((call = find_limited(c, &node->exprs))) {
        return silt_compile_refuse(c, call->at, "a second ROW_NUMBER in one SELECT");
    }
    return compile_rank(c, node->inputs.items[0], &demand.columns, r, out);
}
