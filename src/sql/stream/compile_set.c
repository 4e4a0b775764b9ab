/* UNION, INTERSECT and EXCEPT, and the nodes that only rename another's columns. */
#include "sql/stream/compiler.h"

silt_status silt_compile_renamed(silt_compiler *c, const silt_node *node, const silt_node *input,
                                 silt_demand demand, silt_flow *out) {
    silt_selected selected = {0};
    silt_id_set wanted = {0};
    for (size_t i = 0; i < node->columns.count; i++) {
        if (!silt_ids_have(&demand.columns, node->columns.items[i].id)) continue;
        silt_select_as(c, &selected, node->columns.items[i],
                       silt_expr_column(&c->b, input->columns.items[i], c->at));
        silt_ids_add(c, &wanted, input->columns.items[i].id);
    }
    demand.columns = wanted;
    SILT_TRY(silt_compile_node(c, input, demand, out));
    return silt_flow_select(c, out, &selected, demand.exactness);
}

silt_flow silt_flow_unite(silt_compiler *c, const silt_flow *flows, size_t count) {
    if (count == 1) return flows[0];
    silt_flow all = {.columns = flows[0].columns, .only_appends = true};
    SILT_EACH(time, &flows[0].times) {
        bool is_shared = true;
        for (size_t i = 1; i < count; i++) {
            const silt_time_column *other = silt_flow_time(&flows[i], time->id);
            is_shared &= other && other->role == time->role && other->is_clock == time->is_clock &&
                         other->is_instant == time->is_instant;
        }
        if (is_shared) SILT_ARENA_PUSH(c->b.arena, &all.times, *time);
    }
    silt_flow_add(c, &all, silt_pass_new(silt_plan_columns_row(&all.columns)), "UnionAll");
    for (size_t i = 0; i < count; i++) {
        silt_operator_connect(flows[i].op, all.op);
        all.only_appends &= flows[i].only_appends;
    }
    return all;
}

/* Equal rows stay or go together, so the copies can be removed afterwards. */
static silt_status compile_matched(silt_compiler *c, const silt_node *node, silt_flow *out) {
    silt_demand all = {.columns = silt_ids_of(c, &node->columns)};
    SILT_TRY(silt_compile_renamed(c, node, node->inputs.items[0], all, out));
    for (size_t i = 1; i < node->inputs.count; i++) {
        SILT_TRY(silt_flow_match(c, out, &node->columns, node->inputs.items[i],
                                 node->operator == SILT_INTERSECT));
    }
    return SILT_OK;
}

static silt_status compile_union(silt_compiler *c, const silt_node *node, silt_demand demand,
                                 silt_flow *out) {
    demand.exactness = SILT_EXACT;
    silt_flow *flows = SILT_ARENA_NEW(c->b.arena, silt_flow, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++) {
        SILT_TRY(silt_compile_renamed(c, node, node->inputs.items[i], demand, &flows[i]));
    }
    *out = silt_flow_unite(c, flows, node->inputs.count);
    return SILT_OK;
}

silt_status silt_compile_set(silt_compiler *c, const silt_node *node, silt_demand demand,
                             silt_flow *out) {
    bool is_union = node->operator == SILT_UNION;
    if (node->all && is_union) return compile_union(c, node, demand, out);
    if (node->all) {
        return silt_compile_refuse(c, 0,
                                   node->operator == SILT_EXCEPT ? "EXCEPT ALL" : "INTERSECT ALL");
    }
    demand.columns = silt_ids_of(c, &node->columns);
    SILT_TRY(is_union ? compile_union(c, node, demand, out) : compile_matched(c, node, out));
    return silt_flow_distinct(c, out, &node->columns);
}
