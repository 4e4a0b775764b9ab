/* Flows: adding projections and filters to them, and following keys and times through those. */
#include <stdarg.h>
#include <stdio.h>

#include "sql/plan/describe.h"
#include "sql/stream/compiler.h"
#include "table/filter.h"

bool silt_ids_have(const silt_id_set *ids, uint32_t id) {
    SILT_EACH(each, ids) {
        if (*each == id) return true;
    }
    return false;
}

void silt_ids_add(silt_compiler *c, silt_id_set *ids, uint32_t id) {
    if (!silt_ids_have(ids, id)) SILT_ARENA_PUSH(c->b.arena, ids, id);
}

silt_id_set silt_ids_copy(silt_compiler *c, const silt_id_set *ids) {
    silt_id_set copy = {0};
    SILT_EACH(id, ids) SILT_ARENA_PUSH(c->b.arena, &copy, *id);
    return copy;
}

silt_id_set silt_ids_of(silt_compiler *c, const silt_plan_columns *columns) {
    silt_id_set ids = {0};
    SILT_EACH(column, columns) SILT_ARENA_PUSH(c->b.arena, &ids, column->id);
    return ids;
}

bool silt_ids_within(const silt_id_set *ids, const silt_id_set *others) {
    SILT_EACH(id, ids) {
        if (!silt_ids_have(others, *id)) return false;
    }
    return true;
}

void silt_ids_add_used(silt_compiler *c, silt_id_set *ids, const silt_expr *expr) {
    if (expr->kind == SILT_EXPR_COLUMN) silt_ids_add(c, ids, expr->column);
    SILT_EACH(arg, &expr->args) silt_ids_add_used(c, ids, *arg);
    SILT_EACH(column, &expr->captured) silt_ids_add_used(c, ids, *column);
    if (expr->filter) silt_ids_add_used(c, ids, expr->filter);
}

silt_id_set silt_ids_with_used(silt_compiler *c, const silt_id_set *ids, const silt_exprs *exprs) {
    silt_id_set all = silt_ids_copy(c, ids);
    SILT_EACH(expr, exprs) silt_ids_add_used(c, &all, *expr);
    return all;
}

bool silt_has_subquery(const silt_exprs *exprs) {
    SILT_EACH(expr, exprs) {
        if ((*expr)->query || silt_has_subquery(&(*expr)->args)) return true;
    }
    return false;
}

void silt_add_conjuncts(silt_compiler *c, silt_exprs *out, silt_expr *condition) {
    if (silt_expr_is_call(condition, "AND")) {
        SILT_EACH(arg, &condition->args) silt_add_conjuncts(c, out, *arg);
    } else if (!condition->value || !silt_is_true(condition->value, 0)) {
        SILT_ARENA_PUSH(c->b.arena, out, condition);
    }
}

silt_expr *silt_all_of(silt_compiler *c, const silt_exprs *conditions) {
    if (conditions->count == 1) return conditions->items[0];
    return silt_expr_call(&c->b, "AND", silt_type_of(SILT_BOOLEAN), c->at, *conditions);
}

void silt_select_as(silt_compiler *c, silt_selected *selected, silt_plan_column column,
                    silt_expr *expr) {
    SILT_ARENA_PUSH(c->b.arena, &selected->columns, column);
    SILT_ARENA_PUSH(c->b.arena, &selected->exprs, expr);
}

size_t silt_select_new(silt_compiler *c, silt_selected *selected, silt_expr *expr) {
    const char *name = expr->kind == SILT_EXPR_COLUMN ? expr->name : "$f";
    silt_select_as(c, selected, (silt_plan_column){++c->b.last_id, name, expr->type}, expr);
    return selected->exprs.count - 1;
}

size_t silt_select(silt_compiler *c, silt_selected *selected, silt_expr *expr) {
    for (size_t i = 0; i < selected->exprs.count; i++) {
        if (silt_expr_equal(selected->exprs.items[i], expr)) return i;
    }
    return silt_select_new(c, selected, expr);
}

void silt_select_wanted(silt_compiler *c, silt_selected *selected, const silt_flow *flow,
                        const silt_id_set *wanted) {
    SILT_EACH(column, &flow->columns) {
        if (wanted && !silt_ids_have(wanted, column->id)) continue;
        silt_select_as(c, selected, *column, silt_expr_column(&c->b, *column, c->at));
    }
}

void silt_flow_add(silt_compiler *c, silt_flow *flow, silt_operator *op, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SILT_ASSERT(vasprintf(&op->description, format, arguments) >= 0);
    va_end(arguments);
    if (flow->op) silt_operator_connect(flow->op, op);
    silt_branch_add(c->branch, op);
    flow->op = op;
    c->operators++;
}

void silt_flow_set_columns(silt_compiler *c, silt_flow *flow, const silt_plan_columns *columns) {
    silt_flow old = *flow;
    *flow = (silt_flow){.op = old.op, .only_appends = old.only_appends};
    SILT_LOCAL(silt_map) taken = {0};
    SILT_EACH(each, columns) {
        silt_plan_column column = *each;
        if (silt_map_has(&taken, column.name)) {
            column.name = silt_arena_printf(c->b.arena, "%s$%zu", column.name, flow->columns.count);
        }
        silt_map_mark(&taken, column.name);
        SILT_ARENA_PUSH(c->b.arena, &flow->columns, column);
    }
    silt_id_set ids = silt_ids_of(c, columns);
    SILT_EACH(key, &old.keys) {
        if (silt_ids_within(key, &ids)) SILT_ARENA_PUSH(c->b.arena, &flow->keys, *key);
    }
    SILT_EACH(time, &old.times) {
        if (silt_ids_have(&ids, time->id)) SILT_ARENA_PUSH(c->b.arena, &flow->times, *time);
    }
}

silt_status silt_flow_check(silt_compiler *c, const silt_plan_columns *columns,
                            const silt_exprs *exprs) {
    SILT_EACH(each, exprs) {
        const silt_expr *expr = *each;
        if (expr->kind == SILT_EXPR_SUBQUERY)
            return silt_compile_refuse(c, expr->at, "a subquery here");
        if (expr->query) {
            return silt_compile_refuse(c, expr->at,
                                       "IN or EXISTS with a subquery, other than as a whole "
                                       "condition of WHERE or HAVING,");
        }
        if (expr->window) {
            return silt_compile_refuse(c, expr->at,
                                       "OVER, other than ROW_NUMBER with a limit on its value,");
        }
        if (expr->kind == SILT_EXPR_COLUMN && silt_plan_columns_find(columns, expr->column) < 0) {
            return silt_compile_refuse(c, expr->at, "a column of an enclosing query here");
        }
        SILT_TRY(silt_flow_check(c, columns, &expr->args));
    }
    return SILT_OK;
}

const silt_time_column *silt_flow_time(const silt_flow *flow, uint32_t id) {
    SILT_EACH(time, &flow->times) {
        if (time->id == id) return time;
    }
    return NULL;
}

bool silt_flow_time_of(const silt_flow *flow, const silt_expr *expr, silt_time_column *out) {
    if (expr->kind == SILT_EXPR_COLUMN) {
        const silt_time_column *time = silt_flow_time(flow, expr->column);
        if (time) *out = *time;
        return time != NULL;
    }
    if (expr->function == &silt_clock_function) {
        *out = (silt_time_column){.role = SILT_ROW_TIME, .is_clock = true, .is_instant = true};
        return flow->only_appends; /* a change to an older row is not of the present */
    }
    bool ends = silt_function_ends_windows(expr->function);
    if ((!ends && expr->function != &silt_window_time_function) ||
        !silt_flow_time_of(flow, expr->args.items[0], out) ||
        ends == (out->role == SILT_WINDOW_END)) {
        return false;
    }
    out->role = ends ? SILT_WINDOW_END : SILT_WINDOW_TIME;
    return true;
}

bool silt_flow_is_unique(const silt_flow *flow, const silt_id_set *ids) {
    SILT_EACH(key, &flow->keys) {
        if (silt_ids_within(key, ids)) return true;
    }
    return false;
}

const char *silt_flow_describe(silt_compiler *c, const silt_flow *flow, const silt_expr *expr) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_expr_describe(expr, &flow->columns, &text);
    return silt_arena_copy(c->b.arena, silt_buf_slice(&text).data, text.size);
}

const char *silt_flow_names(silt_compiler *c, const silt_flow *flow, const silt_places *places) {
    SILT_LOCAL(silt_buf) text = {0};
    SILT_EACH(place, places) {
        silt_buf_printf(&text, "%s%s", text.size ? ", " : "", flow->columns.items[*place].name);
    }
    return silt_arena_copy(c->b.arena, silt_buf_slice(&text).data, text.size);
}

/* Whether different values of the column give different values of the expression. */
static bool keeps_apart(const silt_expr *expr, uint32_t column) {
    if (expr->kind != SILT_EXPR_CAST)
        return expr->kind == SILT_EXPR_COLUMN && expr->column == column;
    const silt_expr *arg = expr->args.items[0];
    bool stays_text = expr->mode == SILT_CAST_ASSIGN && silt_type_is_text(arg->type) &&
                      silt_type_is_text(expr->type);
    return (stays_text || silt_cast_keeps_values(arg->type, expr->type)) &&
           keeps_apart(arg, column);
}

/* What is known of the selected columns. */
static silt_flow follow(silt_compiler *c, const silt_flow *flow, const silt_selected *selected) {
    enum { MAX_KEYS = 16 };
    silt_flow result = {.op = flow->op, .only_appends = flow->only_appends};
    size_t count = selected->exprs.count;
    SILT_EACH(key, &flow->keys) {
        /* A column may be selected twice, and then either copy will do. */
        for (int backwards = 0; backwards < 2 && result.keys.count < MAX_KEYS; backwards++) {
            silt_id_set renamed = {0};
            SILT_EACH(id, key) {
                for (size_t n = 0; n < count; n++) {
                    size_t i = backwards ? count - 1 - n : n;
                    if (!keeps_apart(selected->exprs.items[i], *id)) continue;
                    silt_ids_add(c, &renamed, selected->columns.items[i].id);
                    break;
                }
            }
            if (renamed.count == key->count && !silt_flow_is_unique(&result, &renamed)) {
                SILT_ARENA_PUSH(c->b.arena, &result.keys, renamed);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        silt_time_column time;
        if (!silt_flow_time_of(flow, selected->exprs.items[i], &time)) continue;
        time.id = selected->columns.items[i].id;
        SILT_ARENA_PUSH(c->b.arena, &result.times, time);
    }
    silt_flow_set_columns(c, &result, &selected->columns);
    return result;
}

static void project(silt_compiler *c, silt_flow *flow, const silt_selected *selected) {
    silt_flow result = follow(c, flow, selected);
    bool only_renames = selected->exprs.count == flow->columns.count;
    SILT_LOCAL(silt_buf) text = {0};
    for (size_t i = 0; i < selected->exprs.count; i++) {
        const silt_expr *expr = selected->exprs.items[i];
        only_renames = only_renames && expr->kind == SILT_EXPR_COLUMN &&
                       expr->column == flow->columns.items[i].id;
        const char *value = silt_flow_describe(c, flow, expr), *name = result.columns.items[i].name;
        silt_buf_printf(&text, "%s%s", i ? ", " : "", value);
        if (strcmp(value, name) != 0) silt_buf_printf(&text, " AS %s", name);
    }
    if (!only_renames) {
        silt_program *program = silt_program_new(&flow->columns, &selected->exprs, c->b.plan->zone);
        silt_flow_add(c, &result, silt_project_new(silt_plan_columns_row(&result.columns), program),
                      "Project(%s)", silt_buf_text(&text));
    }
    *flow = result;
}

bool silt_is_random(const silt_expr *expr) {
    SILT_EACH(arg, &expr->args) {
        if (silt_is_random(*arg)) return true;
    }
    return expr->function && expr->function->is_random;
}

/* Computes those of the expressions that are random as further columns, which retractions repeat,
 * and gives expressions that use them. */
static silt_exprs stabilize(silt_compiler *c, silt_flow *flow, const silt_exprs *exprs) {
    silt_selected wider = {0};
    silt_select_wanted(c, &wider, flow, NULL);
    size_t stable = flow->columns.count;
    silt_exprs result = {0};
    SILT_EACH(each, exprs) {
        silt_expr *expr = *each;
        if (!flow->only_appends && silt_is_random(expr)) {
            size_t place = silt_select_new(c, &wider, expr);
            expr = silt_expr_column(&c->b, wider.columns.items[place], expr->at);
        }
        SILT_ARENA_PUSH(c->b.arena, &result, expr);
    }
    if (wider.exprs.count == stable) return result;
    project(c, flow, &wider);
    silt_flow_add(c, flow, silt_stabilize_new(flow->op->row, c->state, stable),
                  "Remember(columns from %zu)", stable + 1);
    return result;
}

static void note_unstable(silt_compiler *c, const silt_selected *selected) {
    for (size_t i = 0; i < selected->exprs.count; i++) {
        silt_id_set used = {0};
        silt_ids_add_used(c, &used, selected->exprs.items[i]);
        bool is_unstable = silt_is_random(selected->exprs.items[i]);
        SILT_EACH(id, &used) is_unstable |= silt_ids_have(&c->unstable, *id);
        if (is_unstable) silt_ids_add(c, &c->unstable, selected->columns.items[i].id);
    }
}

silt_status silt_flow_select(silt_compiler *c, silt_flow *flow, const silt_selected *selected,
                             silt_exactness exactness) {
    silt_selected stable = *selected;
    SILT_TRY(silt_flow_add_values(c, flow, &selected->exprs, &stable.exprs));
    SILT_TRY(silt_flow_check(c, &flow->columns, &stable.exprs));
    if (exactness == SILT_EXACT) stable.exprs = stabilize(c, flow, &stable.exprs);
    if (exactness == SILT_DELETES_PASS && !flow->only_appends) note_unstable(c, &stable);
    project(c, flow, &stable);
    return SILT_OK;
}

silt_status silt_flow_filter(silt_compiler *c, silt_flow *flow, const silt_exprs *conditions) {
    silt_exprs plain = {0};
    SILT_EACH(condition, conditions) {
        if (!silt_is_subquery_test(*condition)) SILT_ARENA_PUSH(c->b.arena, &plain, *condition);
    }
    if (plain.count) {
        silt_exprs test = {0};
        SILT_TRY(silt_flow_add_values(c, flow, &SILT_EXPRS(silt_all_of(c, &plain)), &test));
        SILT_TRY(silt_flow_check(c, &flow->columns, &test));
        test = stabilize(c, flow, &test);
        SILT_ASSERT(test.count == 1);
        silt_program *program = silt_program_new(&flow->columns, &test, c->b.plan->zone);
        silt_flow_add(c, flow, silt_filter_new(silt_plan_columns_row(&flow->columns), program),
                      "Filter(%s)", silt_flow_describe(c, flow, test.items[0]));
    }
    SILT_EACH(condition, conditions) {
        if (silt_is_subquery_test(*condition))
            SILT_TRY(silt_flow_test_subquery(c, flow, *condition));
    }
    return SILT_OK;
}
