/* GROUP BY and DISTINCT, with or without a window. */
#include "sql/stream/compiler.h"

static const struct {
    const char *name;
    silt_aggregate_kind kind;
} kinds[] = {
    {"COUNT", SILT_COUNTS},          {"SUM", SILT_SUMS},
    {"AVG", SILT_AVERAGES},          {"VAR_POP", SILT_VAR_POP},
    {"VAR_SAMP", SILT_VAR_SAMP},     {"VARIANCE", SILT_VAR_SAMP},
    {"STDDEV_POP", SILT_STDDEV_POP}, {"STDDEV_SAMP", SILT_STDDEV_SAMP},
    {"STDDEV", SILT_STDDEV_SAMP},    {"MIN", SILT_FINDS_MIN},
    {"MAX", SILT_FINDS_MAX},         {"FIRST_VALUE", SILT_FINDS_FIRST},
    {"LAST_VALUE", SILT_FINDS_LAST}, {"LISTAGG", SILT_JOINS_TEXTS},
    {"ARRAY_AGG", SILT_LISTS},       {"COLLECT", SILT_LISTS},
};

static silt_status read_call(silt_compiler *c, const silt_expr *expr, silt_selected *input,
                             silt_aggregate_call *out) {
    size_t i = 0;
    while (i < SILT_COUNT(kinds) && !silt_expr_is_call(expr, kinds[i].name)) i++;
    if (i == SILT_COUNT(kinds)) return silt_compile_refuse(c, expr->at, expr->function->name);
    *out = (silt_aggregate_call){.kind = kinds[i].kind,
                                 .argument = -1,
                                 .filter = -1,
                                 .distinct = expr->distinct,
                                 .separator = silt_slice_of(",")};
    if (expr->args.count) {
        out->argument = (ssize_t)silt_select(c, input, expr->args.items[0]);
        out->argument_type = expr->args.items[0]->type;
    }
    if (expr->args.count > 1) out->separator = silt_column_bytes(expr->args.items[1]->value, 0);
    if (expr->filter) out->filter = (ssize_t)silt_select(c, input, expr->filter);
    return SILT_OK;
}

/* Results leave a window together with the watermark that closed it, so its own times stay good. */
static void find_window(silt_compiler *c, const silt_flow *input, silt_aggregation *how,
                        silt_flow *out) {
    SILT_EACH(place, &how->key) {
        const silt_time_column *time = silt_flow_time(input, input->columns.items[*place].id);
        if (!time || time->role != SILT_WINDOW_END) continue;
        how->window = time->is_clock ? SILT_CLOCK_WINDOW : SILT_EVENT_WINDOW;
        how->window_end = *place;
        how->window_zone = time->is_instant ? c->b.plan->zone : NULL;
    }
    SILT_EACH(time, &input->times) {
        if (how->window == SILT_EVENT_WINDOW && time->role != SILT_ROW_TIME) {
            SILT_ARENA_PUSH(c->b.arena, &out->times, *time);
        }
    }
}

static void aggregation_clear(silt_aggregation *how) {
    SILT_VEC_CLEAR(&how->key);
    SILT_VEC_CLEAR(&how->calls);
}

/* `result` are the keys, as columns of the flow, and then the calls. */
static silt_status aggregate(silt_compiler *c, silt_flow *flow, const silt_selected *result,
                             size_t key_count) {
    __attribute__((cleanup(aggregation_clear))) silt_aggregation how = {.combines = c->combines};
    silt_selected input = {0};
    silt_id_set key = {0};
    SILT_LOCAL(silt_buf) calls = {0};
    for (size_t i = 0; i < result->exprs.count; i++) {
        silt_expr *expr = result->exprs.items[i];
        if (i < key_count) {
            silt_select_as(c, &input, result->columns.items[i], expr);
            silt_ids_add(c, &key, result->columns.items[i].id);
            SILT_PUSH(&how.key, i);
        } else {
            silt_aggregate_call call = {0};
            SILT_TRY(read_call(c, expr, &input, &call));
            SILT_PUSH(&how.calls, call);
            silt_buf_printf(&calls, "%s%s", calls.size ? ", " : "",
                            silt_flow_describe(c, flow, expr));
        }
    }
    SILT_TRY(silt_flow_select(c, flow, &input, SILT_EXACT));
    how.only_appends = flow->only_appends;
    silt_flow out = {.op = flow->op};
    find_window(c, flow, &how, &out);
    out.only_appends = how.window || (flow->only_appends && !how.calls.count);
    SILT_ARENA_PUSH(c->b.arena, &out.keys, key);
    silt_flow_set_columns(c, &out, &result->columns);
    silt_flow_add(c, &out, silt_aggregate_new(silt_plan_columns_row(&out.columns), c->state, how),
                  "%sAggregate(key=[%s], [%s], input=%s)", how.window ? "Window" : "",
                  silt_flow_names(c, flow, &how.key), silt_buf_text(&calls),
                  flow->only_appends ? "appends" : "changes");
    how = (silt_aggregation){0};
    *flow = out;
    return SILT_OK;
}

silt_status silt_flow_distinct(silt_compiler *c, silt_flow *flow,
                               const silt_plan_columns *columns) {
    silt_selected keys = {0};
    SILT_EACH(column, columns)
        silt_select_as(c, &keys, *column, silt_expr_column(&c->b, *column, c->at));
    return aggregate(c, flow, &keys, columns->count);
}

static bool is_in_set(const silt_exprs *set, uint32_t column) {
    if (!set) return true;
    SILT_EACH(key, set) {
        if ((*key)->column == column) return true;
    }
    return false;
}

/* A bit for each argument, which is set if that is no key of the set. */
static silt_expr *grouping_of(silt_compiler *c, const silt_expr *call, const silt_exprs *set) {
    uint64_t bits = 0;
    SILT_EACH(arg, &call->args) bits = bits << 1 | !is_in_set(set, (*arg)->column);
    return silt_expr_bigint(&c->b, (int64_t)bits, call->at);
}

/* One grouping set, or with NULL all keys. */
static silt_status compile_groups(silt_compiler *c, const silt_node *node, const silt_exprs *set,
                                  const silt_id_set *wanted, silt_flow *out) {
    silt_selected result = {0}, shown = {0};
    silt_demand below = {0};
    size_t key_count = 0;
    for (size_t i = 0; i < node->columns.count; i++) {
        silt_plan_column column = node->columns.items[i];
        silt_expr *value = silt_expr_column(&c->b, column, c->at);
        silt_expr *expr = i < node->key_count ? value : node->exprs.items[i - node->key_count];
        if (i >= node->key_count && !silt_ids_have(wanted, column.id)) continue;
        if (i < node->key_count && !is_in_set(set, column.id)) {
            value = silt_expr_constant(&c->b, silt_column_nulls(column.type, 1), c->at);
        } else if (expr->function && silt_starts_with(expr->function->name, "GROUPING")) {
            value = silt_expr_coerce(&c->b, grouping_of(c, expr, set), column.type);
        } else {
            silt_select_as(c, &result, column, expr);
            silt_ids_add_used(c, &below.columns, expr);
            key_count += i < node->key_count;
        }
        silt_select_as(c, &shown, column, value);
    }
    SILT_TRY(silt_compile_node(c, node->inputs.items[0], below, out));
    SILT_TRY(aggregate(c, out, &result, key_count));
    return silt_flow_select(c, out, &shown, SILT_EXACT);
}

silt_status silt_compile_aggregate(silt_compiler *c, const silt_node *node, silt_demand demand,
                                   silt_flow *out) {
    size_t count = node->grouping_sets.count;
    if (!count) return compile_groups(c, node, NULL, &demand.columns, out);
    silt_flow *flows = SILT_ARENA_NEW(c->b.arena, silt_flow, count);
    for (size_t i = 0; i < count; i++) {
        SILT_TRY(
            compile_groups(c, node, &node->grouping_sets.items[i], &demand.columns, &flows[i]));
    }
    *out = silt_flow_unite(c, flows, count);
    return SILT_OK;
}
