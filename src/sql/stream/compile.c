/* The walk over a plan, its simpler nodes, and its way into the target. */
#include "base/hash.h"
#include "sql/stream/compiler.h"

enum { MAX_OPERATORS = 5000 };

silt_status silt_compile_refuse(silt_compiler *c, size_t at, const char *what) {
    if (silt_report_at(&c->b.report, at ? at : c->at, SILT_EUNSUPPORTED,
                       "%s is not supported in streaming mode", what)) {
        SILT_BIND_CURE(&c->b, "SET 'execution.runtime-mode' = 'batch';");
    }
    return SILT_EUNSUPPORTED;
}

static silt_status compile_project(silt_compiler *c, const silt_node *node, silt_demand demand,
                                   silt_flow *out) {
    silt_selected selected = {0};
    for (size_t i = 0; i < node->columns.count; i++) {
        if (!silt_ids_have(&demand.columns, node->columns.items[i].id)) continue;
        silt_select_as(c, &selected, node->columns.items[i], node->exprs.items[i]);
    }
    if (silt_has_subquery(&selected.exprs)) demand.exactness = SILT_EXACT;
    SILT_TRY(silt_compile_projected(c, node, demand, &selected, out));
    return silt_flow_select(c, out, &selected, demand.exactness);
}

static silt_status add_watermark(silt_compiler *c, const silt_node *node, silt_demand demand,
                                 silt_flow *out) {
    const silt_plan_column *time = &node->columns.items[node->index];
    silt_demand below = demand;
    below.columns = silt_ids_copy(c, &demand.columns);
    silt_ids_add_used(c, &below.columns, node->exprs.items[0]);
    SILT_TRY(silt_compile_node(c, node->inputs.items[0], below, out));
    silt_selected selected = {0};
    silt_select_wanted(c, &selected, out, &demand.columns);
    silt_select_new(c, &selected, node->exprs.items[0]);
    SILT_TRY(silt_flow_select(c, out, &selected, SILT_AS_STORED));
    selected.columns.count--;
    silt_flow_set_columns(c, out, &selected.columns);
    size_t place = (size_t)silt_plan_columns_find(&out->columns, time->id);
    silt_flow_add(c, out, silt_watermark_new(silt_plan_columns_row(&out->columns), c->state, place),
                  "Watermark(%s)", time->name);
    return SILT_OK;
}

/* Only windows need the watermark itself. */
static silt_status compile_watermark(silt_compiler *c, const silt_node *node, silt_demand demand,
                                     silt_flow *out) {
    const silt_plan_column *time = &node->columns.items[node->index];
    bool is_wanted = silt_ids_have(&demand.columns, time->id);
    SILT_TRY(is_wanted && c->b.plan->has_windows
                 ? add_watermark(c, node, demand, out)
                 : silt_compile_node(c, node->inputs.items[0], demand, out));
    if (!is_wanted || silt_flow_time(out, time->id)) return SILT_OK;
    SILT_ARENA_PUSH(
        c->b.arena, &out->times,
        (silt_time_column){.id = time->id, .is_instant = time->type->kind == SILT_TIMESTAMP_LTZ});
    return SILT_OK;
}

static silt_status compile_kind(silt_compiler *c, const silt_node *node, silt_demand demand,
                                silt_flow *out) {
    switch (node->kind) {
    case SILT_NODE_SCAN: return silt_compile_scan(c, node, demand, out);
    case SILT_NODE_SHARED: return silt_compile_renamed(c, node, node->inputs.items[0], demand, out);
    case SILT_NODE_PROJECT: return compile_project(c, node, demand, out);
    case SILT_NODE_AGGREGATE: return silt_compile_aggregate(c, node, demand, out);
    case SILT_NODE_SET: return silt_compile_set(c, node, demand, out);
    case SILT_NODE_SORT: return silt_compile_sort(c, node, demand, out);
    case SILT_NODE_WATERMARK: return compile_watermark(c, node, demand, out);
    default: return silt_compile_values(c, node, demand, out);
    }
}

/* Whether its rows are up to date as soon as its tables' are, and need no saved state. */
static bool can_be_looked_up(const silt_node *node) {
    switch (node->kind) {
    case SILT_NODE_SCAN:
    case SILT_NODE_WATERMARK:
    case SILT_NODE_WITH:
    case SILT_NODE_SHARED: return true;
    case SILT_NODE_SET: return node->all && node->operator == SILT_UNION;
    case SILT_NODE_FILTER:
    case SILT_NODE_PROJECT:
        return !silt_has_subquery(&node->exprs) && !silt_uses_window(&node->exprs, NULL);
    default: return false;
    }
}

/* Whether the columns are computed from a value such as NOW(). Joins and the like see to their own
 * inputs. */
static bool has_random_origin(silt_compiler *c, const silt_node *node, silt_id_set ids) {
    for (; node->inputs.count; node = node->inputs.items[node->inputs.count - 1]) {
        if (node->kind != SILT_NODE_PROJECT && node->kind != SILT_NODE_SHARED) continue;
        silt_id_set below = {0};
        for (size_t i = 0; i < node->columns.count; i++) {
            if (!silt_ids_have(&ids, node->columns.items[i].id)) continue;
            if (node->kind == SILT_NODE_SHARED) {
                silt_ids_add(c, &below, node->inputs.items[0]->columns.items[i].id);
            } else if (silt_is_random(node->exprs.items[i])) {
                return true;
            } else {
                silt_ids_add_used(c, &below, node->exprs.items[i]);
            }
        }
        ids = below;
    }
    return false;
}

silt_status silt_compile_node(silt_compiler *c, const silt_node *node, silt_demand demand,
                              silt_flow *out) {
    if (c->operators > MAX_OPERATORS) {
        if (SILT_BIND_FAIL(&c->b, c->at, "the query needs more than the limit of %d operators",
                           MAX_OPERATORS)) {
            SILT_BIND_CURE(&c->b, "have another job keep an inner result in a table");
        }
        return SILT_EINVALID;
    }
    if (demand.is_looked_up && !can_be_looked_up(node)) {
        return silt_compile_refuse(c, 0,
                                   "a lookup in a view that does more than select and filter");
    }
    if (node->kind == SILT_NODE_WITH) {
        return silt_compile_node(c, node->inputs.items[node->inputs.count - 1], demand, out);
    }
    if (node->kind == SILT_NODE_FILTER) {
        silt_exprs conditions = {0};
        silt_add_conjuncts(c, &conditions, node->exprs.items[0]);
        SILT_EACH(outer, &demand.conditions) SILT_ARENA_PUSH(c->b.arena, &conditions, *outer);
        demand.conditions = conditions;
        return silt_compile_node(c, node->inputs.items[0], demand, out);
    }
    if (node->kind == SILT_NODE_JOIN) return silt_compile_join(c, node, demand, out);
    silt_exprs conditions = silt_take_rank_limits(c, node, &demand.conditions);
    demand.conditions = (silt_exprs){0};
    demand.columns = silt_ids_copy(c, &demand.columns);
    SILT_EACH(condition, &conditions) {
        silt_ids_add_used(c, &demand.columns, *condition);
        if (demand.exactness == SILT_AS_STORED || silt_has_subquery(&conditions)) {
            demand.exactness = SILT_EXACT;
        }
    }
    if (demand.exactness == SILT_DELETES_PASS &&
        has_random_origin(c, node, silt_ids_with_used(c, &(silt_id_set){0}, &conditions))) {
        demand.exactness = SILT_EXACT;
    }
    SILT_TRY(compile_kind(c, node, demand, out));
    return silt_flow_filter(c, out, &conditions);
}

/* The target's columns are numbered from the top, so that they are the same for every plan. */
static uint32_t target_id(size_t place) {
    return UINT32_MAX / 2 - (uint32_t)place;
}

/* With the INSERT's list of columns and its PARTITION. */
static void note_spelling(silt_compiler *c, const silt_stream_query *query) {
    silt_branch_note_spelling(c->branch, query->plan->spelling);
    if (!query->places) return;
    SILT_LOCAL(silt_buf) text = {0};
    SILT_EACH(place, query->places) silt_buf_printf(&text, "%zu,", *place);
    for (size_t i = 0; i < query->others->schema->field_count; i++) {
        if (query->others->columns[i])
            silt_encode_value(query->others->columns[i], 0, false, &text);
    }
    silt_branch_note_spelling(c->branch, silt_hash_text(0, silt_buf_slice(&text)));
}

static silt_status compile_query(silt_compiler *c, const silt_stream_query *query,
                                 const silt_stream_target *target, silt_exactness exactness,
                                 silt_flow *out) {
    c->b.plan = query->plan;
    c->b.arena = &query->plan->arena;
    c->b.last_id = query->plan->last_id;
    note_spelling(c, query);
    c->limits = (__typeof__(c->limits)){0};
    const silt_node *root = query->plan->root;
    silt_demand demand = {.columns = silt_ids_of(c, &root->columns), .exactness = exactness};
    SILT_TRY(silt_compile_node(c, root, demand, out));
    silt_expr **values = SILT_ARENA_NEW(c->b.arena, silt_expr *, target->row->field_count + 1);
    for (size_t i = 0; i < root->columns.count; i++) {
        values[query->places ? query->places->items[i] : i] =
            silt_expr_column(&c->b, root->columns.items[i], c->at);
    }
    silt_selected selected = {0};
    for (size_t i = 0; i < target->row->field_count; i++) {
        const silt_field *field = &target->row->fields[i];
        if (!values[i]) {
            values[i] =
                silt_expr_constant(&c->b, silt_column_ref(query->others->columns[i]), c->at);
        }
        silt_select_as(c, &selected, (silt_plan_column){target_id(i), field->name, field->type},
                       values[i]);
    }
    return silt_flow_select(c, out, &selected, exactness);
}

static silt_status materialize(silt_compiler *c, const silt_stream_target *target,
                               silt_flow *flow) {
    silt_id_set ids = {0};
    SILT_EACH(place, target->key) silt_ids_add(c, &ids, target_id(*place));
    bool is_unique = silt_flow_is_unique(flow, &ids);
    /* The target may hold rows that this job never saw. But where rows share its key, deleting one
     * that came and went within a commit would cost an equal one. */
    if (c->lenient && (is_unique || !c->sees_all_rows)) silt_normalize_pass_unknown(c->lenient);
    if (!target->always_materializes && (flow->only_appends || is_unique)) return SILT_OK;

    silt_selected in_order = {0}, stable_first = {0};
    silt_select_wanted(c, &in_order, flow, NULL);
    silt_id_set stable = {0};
    SILT_EACH(column, &flow->columns) {
        if (!silt_ids_have(&c->unstable, column->id)) silt_ids_add(c, &stable, column->id);
    }
    silt_select_wanted(c, &stable_first, flow, &stable);
    silt_select_wanted(c, &stable_first, flow, &c->unstable);
    SILT_TRY(silt_flow_select(c, flow, &stable_first, SILT_AS_STORED));
    silt_places key = {0};
    SILT_EACH(id, &ids) SILT_PUSH(&key, (size_t)silt_plan_columns_find(&flow->columns, *id));
    const silt_type *row = silt_plan_columns_row(&flow->columns);
    silt_flow_add(c, flow, silt_materialize_new(row, c->state, key, stable.count),
                  "KeepNewest(key=[%s])", silt_flow_names(c, flow, &key));
    return silt_flow_select(c, flow, &in_order, SILT_AS_STORED);
}

silt_status silt_stream_compile(silt_pipeline *pipeline, const silt_stream_query *queries,
                                size_t count, silt_stream_target target, silt_slice script,
                                size_t at, silt_error *err) {
    SILT_AUTO(silt_outlet) outlet = target.outlet;
    silt_compiler c = {.b.report = {script, err, false},
                       .branch = silt_pipeline_add_branch(pipeline),
                       .combines = target.combines,
                       .at = at};
    c.state = silt_branch_state(c.branch);
    silt_exactness exactness = count > 1              ? SILT_EXACT
                               : target.shows_changes ? SILT_AS_STORED
                               : target.keeps_last    ? SILT_DELETES_PASS
                                                      : SILT_EXACT;
    SILT_AUTO_FREE silt_flow *flows = SILT_NEW_ARRAY(silt_flow, count);
    for (size_t i = 0; i < count; i++) {
        SILT_TRY(compile_query(&c, &queries[i], &target, exactness, &flows[i]));
    }
    silt_flow flow = silt_flow_unite(&c, flows, count);
    if (!flow.only_appends && !target.takes_retractions &&
        SILT_BIND_FAIL(&c.b, at, "%s only takes new rows, but the query updates or deletes rows",
                       target.name)) {
        SILT_BIND_CURE(&c.b, "write to a Paimon table with a PRIMARY KEY, or use batch mode");
    }
    if (c.b.report.failed) return silt_error_status(err);
    if (target.keeps_last) SILT_TRY(materialize(&c, &target, &flow));
    silt_branch_end(c.branch, flow.op, target.name, SILT_TAKE(outlet));
    return SILT_OK;
}
