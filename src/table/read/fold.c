#include "table/read/fold.h"

#include "table/read/aggregate.h"

typedef struct {
    silt_columns sequence;      /* in the shape */
    const silt_row_ref *newest; /* the version whose sequence values stand, or NULL */
    uint8_t *steps;
} lane;

/* The first lane is that of the columns outside all sequence groups. */
typedef struct {
    const silt_shape *shape;
    const silt_groups *groups;
    SILT_VEC(lane) lanes;
    SILT_VEC(uint32_t) chosen; /* the groups that give a row */
    SILT_VEC(int8_t) changes;
} fold_plan;

static void fold_plan_clear(fold_plan *plan) {
    SILT_EACH(at, &plan->lanes) {
        free(at->sequence.items);
        free(at->steps);
    }
    free(plan->lanes.items);
    free(plan->chosen.items);
    free(plan->changes.items);
}

static void add_lanes(fold_plan *plan) {
    const silt_shape *shape = plan->shape;
    size_t rows = silt_group_start(plan->groups, plan->groups->count);
    SILT_PUSH(&plan->lanes, (lane){.steps = SILT_NEW_ARRAY(uint8_t, rows)});
    SILT_EACH(group, &shape->layout->rules.groups) {
        lane added = {.steps = SILT_NEW_ARRAY(uint8_t, rows)};
        SILT_EACH(column, &group->sequence) {
            SILT_PUSH(&added.sequence, (size_t)silt_columns_find(&shape->columns, *column));
        }
        SILT_PUSH(&plan->lanes, added);
    }
}

/* Gives every column the values of this version. */
static void restart(fold_plan *plan, size_t at, silt_step step) {
    SILT_EACH(each, &plan->lanes) {
        each->steps[at] = (uint8_t)step;
        each->newest = &plan->groups->rows[at];
    }
}

static silt_change plan_aggregation(fold_plan *plan, size_t start, size_t end) {
    bool is_removed = false;
    for (size_t at = start; at < end; at++) {
        silt_change change = silt_groups_change(plan->groups, plan->groups->rows[at]);
        is_removed = change == SILT_DELETE && plan->shape->layout->config.aggregation_removes;
        plan->lanes.items[0].steps[at] = is_removed                     ? SILT_STEP_RESTART
                                         : silt_change_retracts(change) ? SILT_STEP_RETRACT
                                                                        : SILT_STEP_ADD;
    }
    return is_removed ? SILT_DELETE : SILT_INSERT;
}

typedef enum { UNORDERED, EARLIER, LATER } placing;

static placing place(const silt_groups *groups, const lane *group, silt_row_ref row) {
    bool has_value = false;
    int order = 0;
    SILT_EACH(column, &group->sequence) {
        const silt_column *values = groups->batches[row.source]->columns[*column];
        has_value |= !silt_column_is_null(values, row.row);
        if (order || !group->newest) continue;
        order = silt_column_compare(values, row.row,
                                    groups->batches[group->newest->source]->columns[*column],
                                    group->newest->row);
    }
    return !has_value ? UNORDERED : order < 0 ? EARLIER : LATER;
}

/* Says whether the version removes the whole row. */
static bool plan_sequence_groups(fold_plan *plan, size_t at, silt_change change) {
    const silt_row_ref *row = &plan->groups->rows[at];
    int step = silt_change_retracts(change) ? SILT_STEP_RETRACT : SILT_STEP_ADD;
    for (size_t i = 1; i < plan->lanes.count; i++) {
        lane *group = &plan->lanes.items[i];
        placing placed = place(plan->groups, group, *row);
        if (placed == UNORDERED) continue;
        if (placed == LATER && change == SILT_DELETE &&
            plan->shape->layout->rules.groups.items[i - 1].removes_row) {
            return true;
        }
        group->steps[at] |= (uint8_t)(step + (placed == EARLIER));
        if (placed == LATER) group->newest = row;
    }
    return false;
}

static silt_status plan_partial_update(fold_plan *plan, size_t start, size_t end, silt_change *out,
                                       silt_error *err) {
    const silt_layout *layout = plan->shape->layout;
    bool has_addition = false, is_removed = false;
    SILT_EACH(each, &plan->lanes) each->newest = NULL;
    for (size_t at = start; at < end; at++) {
        silt_change change = silt_groups_change(plan->groups, plan->groups->rows[at]);
        is_removed = false;
        if (!silt_change_retracts(change)) {
            has_addition = true;
            plan->lanes.items[0].steps[at] = SILT_STEP_ADD;
            plan_sequence_groups(plan, at, change);
            continue;
        }
        if (at == start) restart(plan, at, SILT_STEP_RESTART);
        if (layout->config.ignores_deletes) continue;
        if (plan->lanes.count == 1) {
            SILT_TRY(silt_merge_rules_check_retraction(&layout->rules, layout->schema->row,
                                                       &layout->config, true, err));
        }
        is_removed =
            plan->lanes.count > 1 ? plan_sequence_groups(plan, at, change) : change == SILT_DELETE;
        if (is_removed) restart(plan, at, SILT_STEP_RESTART);
    }
    *out = is_removed || !has_addition ? SILT_DELETE : SILT_INSERT;
    return SILT_OK;
}

static silt_status plan_group(fold_plan *plan, size_t group, silt_change *out, silt_error *err) {
    const silt_groups *groups = plan->groups;
    size_t start = silt_group_start(groups, group), end = groups->ends[group];
    silt_row_ref first = groups->rows[start];
    /* Paimon passes a lone version through, unless a lookup has shown that it has no past. */
    if (end - start == 1 && !(groups->are_complete && groups->levels[first.source] == 0)) {
        restart(plan, start, SILT_STEP_COPY);
        *out = silt_groups_change(groups, first);
        return SILT_OK;
    }
    if (plan->shape->layout->config.engine == SILT_PARTIAL_UPDATE) {
        return plan_partial_update(plan, start, end, out, err);
    }
    *out = plan_aggregation(plan, start, end);
    return SILT_OK;
}

/* A retraction's values do not count, but a NOT NULL column needs some. */
static void keep_values_of_retraction(fold_plan *plan, size_t group) {
    const silt_shape *shape = plan->shape;
    for (size_t i = 0; i < shape->columns.count; i++) {
        const silt_column_rule *rule = &shape->layout->rules.columns[shape->columns.items[i]];
        if (shape->type->fields[i].type->nullable || rule->fold == SILT_FOLD_KEY) continue;
        plan->lanes.items[rule->group].steps[plan->groups->ends[group] - 1] = SILT_STEP_COPY;
    }
}

static silt_status fold_column(const fold_plan *plan, size_t column, silt_column *out,
                               silt_error *err) {
    const silt_shape *shape = plan->shape;
    const silt_column_rule *rule = &shape->layout->rules.columns[shape->columns.items[column]];
    SILT_TRY(silt_aggregate(plan->groups, plan->chosen.items, plan->chosen.count, column, rule,
                            plan->lanes.items[rule->group].steps, out, err));
    if (out->null_count == 0 || out->type->nullable) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "allow NULL there with ALTER TABLE ... MODIFY",
                          "the merged value is NULL, but the column is NOT NULL");
}

silt_status silt_fold_versions(const silt_shape *shape, const silt_groups *groups,
                               silt_merge_goal goal, silt_batch **out, silt_error *err) {
    SILT_LOCAL(fold_plan) plan = {.shape = shape, .groups = groups};
    add_lanes(&plan);
    for (uint32_t group = 0; group < groups->count; group++) {
        silt_change change = SILT_INSERT;
        SILT_TRY(plan_group(&plan, group, &change, err));
        if (silt_change_retracts(change)) {
            if (goal != SILT_KEEP_RETRACTIONS) continue;
            keep_values_of_retraction(&plan, group);
        }
        SILT_PUSH(&plan.chosen, group);
        SILT_PUSH(&plan.changes, (int8_t)change);
    }
    bool is_visible = goal == SILT_VISIBLE_ROWS;
    size_t columns = is_visible ? shape->wanted : shape->columns.count;
    SILT_AUTO(silt_batch) batch = silt_batch_new(
        is_visible ? silt_type_row(shape->type->fields, columns) : shape->type, plan.chosen.count);
    for (size_t i = 0; i < columns; i++) {
        SILT_TRY_CTX(fold_column(&plan, i, batch->columns[i], err), err, "%s, column '%s'",
                     silt_table_name(shape->layout->table), shape->type->fields[i].name);
    }
    for (size_t i = 0; !is_visible && i < plan.chosen.count; i++) {
        silt_row_ref last = groups->rows[groups->ends[plan.chosen.items[i]] - 1];
        SILT_APPEND(int64_t, batch->columns[columns], silt_groups_sequence(groups, last));
        silt_batch_end_row(batch, (silt_change)plan.changes.items[i]);
    }
    batch->rows = plan.chosen.count;
    *out = SILT_TAKE(batch);
    return SILT_OK;
}
