/* Joins of streams, lookups, and UNNEST. */
#include "sql/stream/compile_join.h"

bool silt_uses_only(silt_compiler *c, const silt_expr *expr, const silt_id_set *columns) {
    silt_id_set used = {0};
    silt_ids_add_used(c, &used, expr);
    return used.count && silt_ids_within(&used, columns);
}

void silt_join_on(silt_compiler *c, silt_join_tests *on, silt_expr *test) {
    for (size_t left = 0; left < 2 && silt_expr_is_call(test, "="); left++) {
        silt_expr *x = test->args.items[left], *y = test->args.items[1 - left];
        if (!silt_uses_only(c, x, &on->columns[0]) || !silt_uses_only(c, y, &on->columns[1]) ||
            silt_type_is_nested(x->type) || !silt_type_stores_alike(x->type, y->type)) {
            continue;
        }
        SILT_ARENA_PUSH(c->b.arena, &on->keys[0], x);
        SILT_ARENA_PUSH(c->b.arena, &on->keys[1], y);
        return;
    }
    SILT_ARENA_PUSH(c->b.arena, &on->rest, test);
}

/* Whether no two of its rows have one join key. `keyed` starts with that. */
static bool is_unique_in_key(silt_compiler *c, const silt_flow *keyed, size_t key_count) {
    silt_plan_columns key = keyed->columns;
    key.count = key_count;
    silt_id_set ids = silt_ids_of(c, &key);
    return silt_flow_is_unique(keyed, &ids);
}

static void derive_keys(silt_compiler *c, const silt_flow *sides, const silt_joining *how,
                        bool is_lookup, silt_flow *out) {
    for (size_t side = 0; side < (is_lookup || !how->gives_pairs ? 1 : 2); side++) {
        bool comes_once =
            !how->gives_pairs || (!how->gives_unmatched[1 - side] &&
                                  is_unique_in_key(c, &sides[1 - side], how->key_count));
        SILT_EACH(key, &sides[side].keys) {
            if (comes_once) SILT_ARENA_PUSH(c->b.arena, &out->keys, *key);
        }
    }
    if (!how->gives_pairs || (how->gives_unmatched[0] && how->gives_unmatched[1])) return;
    SILT_EACH(left, &sides[0].keys) {
        SILT_EACH(right, &sides[1].keys) {
            silt_id_set both = silt_ids_copy(c, left);
            SILT_EACH(id, right) silt_ids_add(c, &both, *id);
            SILT_ARENA_PUSH(c->b.arena, &out->keys, both);
        }
    }
}

static const char *describe_join(silt_compiler *c, const silt_join_tests *on,
                                 const silt_flow *sides, const silt_flow *pair,
                                 const silt_joining *how) {
    static const char *const kinds[] = {"inner", "left", "right", "full"};
    const char *kind = kinds[how->gives_unmatched[0] + 2 * how->gives_unmatched[1]];
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_text(&text, how->gives_pairs ? kind : how->gives_matched ? "semi" : "anti");
    for (size_t i = 0; i < how->key_count; i++) {
        silt_buf_printf(&text, ", %s %s %s", sides[0].columns.items[i].name,
                        how->nulls_match ? "IS" : "=", sides[1].columns.items[i].name);
    }
    SILT_EACH(test, &on->rest) silt_buf_printf(&text, ", %s", silt_flow_describe(c, pair, *test));
    return silt_arena_copy(c->b.arena, text.data, text.size);
}

silt_status silt_join_flows(silt_compiler *c, silt_flow *sides, const silt_join_tests *on,
                            const silt_id_set *passed, silt_joining how, bool is_lookup,
                            silt_flow *out) {
    how.key_count = on->keys[0].count;
    how.left_only_appends = sides[0].only_appends;
    silt_plan_columns columns = {0};
    size_t left_width = 0;
    for (size_t side = 0; side < 2; side++) {
        silt_selected input = {0};
        SILT_EACH(key, &on->keys[side]) silt_select_new(c, &input, *key);
        silt_select_wanted(c, &input, &sides[side], passed);
        SILT_TRY(silt_flow_select(c, &sides[side], &input, SILT_EXACT));
        how.inputs[side] = silt_plan_columns_row(&input.columns);
        left_width = columns.count;
        for (size_t i = how.key_count; i < input.columns.count; i++) {
            silt_plan_column column = input.columns.items[i];
            column.type = silt_type_with_nullable(column.type, true);
            SILT_ARENA_PUSH(c->b.arena, &columns, column);
        }
    }
    silt_flow pair = {0};
    silt_flow_set_columns(c, &pair, &columns);
    SILT_TRY(silt_flow_check(c, &columns, &on->rest));
    SILT_EACH(test, &on->rest) {
        if (is_lookup || (sides[0].only_appends && sides[1].only_appends)) break;
        if (!silt_is_random(*test)) continue;
        return silt_compile_refuse(c, (*test)->at,
                                   "a value such as NOW() or RAND() in this condition, which joins "
                                   "rows that can change,");
    }
    if (on->rest.count) {
        how.condition =
            silt_program_new(&columns, &SILT_EXPRS(silt_all_of(c, &on->rest)), c->b.plan->zone);
    }
    bool pads = how.gives_unmatched[0] || how.gives_unmatched[1];
    *out = (silt_flow){.op = sides[0].op,
                       .only_appends = sides[0].only_appends &&
                                       (is_lookup || (sides[1].only_appends && !pads))};
    if (is_lookup) out->times = sides[0].times;
    derive_keys(c, sides, &how, is_lookup, out);
    if (!how.gives_pairs) columns.count = left_width;
    silt_flow_set_columns(c, out, &columns);
    const silt_type *row = silt_plan_columns_row(&out->columns);
    silt_operator *op =
        is_lookup ? silt_lookup_join_new(row, c->state, silt_branch_passing_state(c->branch), how)
                  : silt_join_new(row, c->state, how);
    silt_flow_add(c, out, op, "%sJoin(%s)", is_lookup ? "Lookup" : "",
                  describe_join(c, on, sides, &pair, &how));
    sides[1].op->is_background = is_lookup;
    silt_operator_connect(sides[1].op, op);
    return SILT_OK;
}

static silt_status compile_unnest(silt_compiler *c, const silt_node *node, const silt_exprs *on,
                                  silt_demand demand, silt_flow *out) {
    const silt_node *unnest = node->inputs.items[1];
    if (node->join != SILT_JOIN_INNER && (node->join != SILT_JOIN_LEFT || on->count)) {
        return silt_compile_refuse(c, 0,
                                   "an outer join with UNNEST, other than LEFT JOIN ON TRUE,");
    }
    silt_exprs tests = {0};
    SILT_EACH(test, on) SILT_ARENA_PUSH(c->b.arena, &tests, *test);
    SILT_EACH(test, &demand.conditions) SILT_ARENA_PUSH(c->b.arena, &tests, *test);
    silt_id_set passed = silt_ids_with_used(c, &demand.columns, &tests);
    silt_demand below = {.columns = silt_ids_with_used(c, &passed, &unnest->exprs)};
    SILT_TRY(silt_compile_node(c, node->inputs.items[0], below, out));
    silt_selected input = {0};
    silt_select_wanted(c, &input, out, &passed);
    size_t list = silt_select_new(c, &input, unnest->exprs.items[0]);
    SILT_TRY(silt_flow_select(c, out, &input, SILT_EXACT));
    SILT_EACH(time, &out->times) {
        if (time->id == input.columns.items[list].id) time->id = unnest->columns.items[0].id;
    }
    const char *name = out->columns.items[list].name;
    input.columns.count--;
    SILT_EACH(each, &unnest->columns) {
        silt_plan_column column = {each->id, each->name, silt_type_with_nullable(each->type, true)};
        SILT_ARENA_PUSH(c->b.arena, &input.columns, column);
    }
    out->keys.count = 0;
    silt_flow_set_columns(c, out, &input.columns);
    silt_unnesting how = {unnest->flattens, unnest->with_ordinality, node->join == SILT_JOIN_LEFT};
    silt_flow_add(c, out, silt_unnest_new(silt_plan_columns_row(&out->columns), how),
                  "%sUnnest(%s)", how.keeps_empty ? "Left" : "", name);
    return silt_flow_filter(c, out, &tests);
}

static bool is_plain(silt_expr *expr) {
    return !silt_has_subquery(&SILT_EXPRS(expr)) && !silt_is_random(expr);
}

/* Puts each test where it is first possible: under the join, in it, or after it. */
static void place_tests(silt_compiler *c, const silt_node *node, const silt_exprs *tests,
                        bool in_on, silt_demand *below, silt_join_tests *on, silt_exprs *after) {
    bool is_inner = node->join == SILT_JOIN_INNER;
    SILT_EACH(test, tests) {
        size_t side = silt_uses_only(c, *test, &on->columns[1]);
        /* The side whose rows all come through can be filtered by WHERE, and the other by ON. */
        bool is_kept = node->join == (side ? SILT_JOIN_RIGHT : SILT_JOIN_LEFT);
        bool may_sink = is_inner || (node->join != SILT_JOIN_FULL && is_kept != in_on);
        /* A table that is looked up is filtered as it is loaded, which may be long before. */
        if (below[side].is_looked_up && !is_plain(*test)) may_sink = false;
        if (may_sink && silt_uses_only(c, *test, &on->columns[side])) {
            SILT_ARENA_PUSH(c->b.arena, &below[side].conditions, *test);
        } else if (is_inner ? is_plain(*test) : in_on) {
            silt_join_on(c, on, *test);
        } else {
            SILT_ARENA_PUSH(c->b.arena, after, *test);
        }
    }
}

silt_status silt_compile_join(silt_compiler *c, const silt_node *node, silt_demand demand,
                              silt_flow *out) {
    silt_exprs own = {0}, after = {0};
    if (node->exprs.count) silt_add_conjuncts(c, &own, node->exprs.items[0]);
    if (node->inputs.items[1]->kind == SILT_NODE_UNNEST) {
        return compile_unnest(c, node, &own, demand, out);
    }
    silt_join_tests on = {.columns = {silt_ids_of(c, &node->inputs.items[0]->columns),
                                      silt_ids_of(c, &node->inputs.items[1]->columns)}};
    silt_demand below[2] = {{.is_looked_up = false}, {.is_looked_up = node->is_lookup}};
    place_tests(c, node, &own, true, below, &on, &after);
    place_tests(c, node, &demand.conditions, false, below, &on, &after);
    silt_id_set passed = silt_ids_with_used(c, &demand.columns, &after);
    passed = silt_ids_with_used(c, &passed, &on.rest);
    silt_flow sides[2];
    for (size_t side = 0; side < 2; side++) {
        silt_state *saved = c->state;
        if (below[side].is_looked_up) c->state = silt_branch_passing_state(c->branch);
        below[side].columns = silt_ids_with_used(c, &passed, &on.keys[side]);
        SILT_TRY(silt_compile_node(c, node->inputs.items[side], below[side], &sides[side]));
        c->state = saved;
    }
    silt_joining how = {
        .gives_pairs = true,
        .gives_unmatched = {node->join == SILT_JOIN_LEFT || node->join == SILT_JOIN_FULL,
                            node->join == SILT_JOIN_RIGHT || node->join == SILT_JOIN_FULL}};
    SILT_TRY(silt_join_flows(c, sides, &on, &passed, how, node->is_lookup, out));
    return silt_flow_filter(c, out, &after);
}
