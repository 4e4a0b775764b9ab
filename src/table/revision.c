#include "table/revision.h"

static const char *name_of(const silt_layout *layout, size_t column) {
    return layout->schema->row->fields[column].name;
}

silt_status silt_revision_check_delete(const silt_layout *layout, silt_error *err) {
    const silt_config *config = &layout->config;
    switch (config->engine) {
    case SILT_PARTIAL_UPDATE:
        if (config->partial_update_removes || config->removing_groups) return SILT_OK;
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "that needs a table with 'partial-update.remove-record-on-delete' or "
                              "'partial-update.remove-record-on-sequence-group'",
                              "the merge engine partial-update does not remove rows");
    case SILT_AGGREGATION:
        if (config->aggregation_removes) return SILT_OK;
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "that needs a table with 'aggregation.remove-record-on-delete'",
                              "the merge engine aggregation does not remove rows");
    case SILT_FIRST_ROW:
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use INSERT OVERWRITE",
                              "the merge engine first-row does not remove rows");
    default: return SILT_OK;
    }
}

silt_status silt_revision_check_update(const silt_layout *layout, silt_error *err) {
    int engine = layout->config.engine;
    if (engine == SILT_AGGREGATION || engine == SILT_FIRST_ROW) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use INSERT OVERWRITE",
                              "the merge engine %s does not replace rows",
                              engine == SILT_AGGREGATION ? "aggregation" : "first-row");
    }
    for (size_t i = 0; i < layout->schema->row->field_count; i++) {
        silt_fold fold = layout->rules.columns[i].fold;
        if (fold != SILT_FOLD_SUM && fold != SILT_FOLD_PRODUCT && fold != SILT_FOLD_LISTAGG)
            continue;
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "INSERT the keys and the new values",
                              "an update would count `%s` twice in its %s", name_of(layout, i),
                              layout->rules.columns[i].function);
    }
    return SILT_OK;
}

silt_status silt_revision_check_column(const silt_layout *layout, size_t column, silt_error *err) {
    const char *name = name_of(layout, column);
    bool partitions = silt_columns_find(&layout->partition, column) >= 0;
    if (partitions || silt_columns_find(&layout->key, column) >= 0) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "INSERT the new rows and DELETE the old ones",
                              "`%s` cannot be updated: it is %s", name,
                              partitions ? "a partition column" : "in the primary key");
    }
    const silt_column_rule *rule = &layout->rules.columns[column];
    if (!rule->function || rule->fold == SILT_FOLD_LAST || rule->fold == SILT_FOLD_LAST_NON_NULL) {
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "use INSERT OVERWRITE",
                          "`%s` cannot be updated: it is aggregated by %s", name, rule->function);
}

static bool is_all_null(const silt_batch *rows, const silt_columns *columns, size_t row) {
    SILT_EACH(column, columns) {
        if (!silt_column_is_null(rows->columns[*column], row)) return false;
    }
    return true;
}

static bool can_remove(const silt_merge_rules *rules, const silt_batch *rows, size_t row) {
    SILT_EACH(group, &rules->groups) {
        if (group->removes_row && !is_all_null(rows, &group->sequence, row)) return true;
    }
    return rules->groups.count == 0;
}

static void set_changes(silt_batch *batch, silt_change change) {
    silt_batch_track_changes(batch);
    memset(batch->changes->values, (int)change, batch->rows);
}

silt_status silt_revision_delete(const silt_layout *layout, const silt_batch *rows,
                                 silt_batch **out, silt_error *err) {
    const silt_merge_rules *rules = &layout->rules;
    if (layout->config.ignores_deletes) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use INSERT OVERWRITE",
                              "the table has 'ignore-delete', so the rows would stay");
    }
    for (size_t row = 0; row < rows->rows; row++) {
        if (can_remove(rules, rows, row)) continue;
        return silt_fail_cure(err, SILT_EINVALID, "UPDATE it there first, or leave such rows out",
                              "'%s' is NULL in a row, so a delete would not remove that row",
                              layout->config.removing_groups);
    }
    *out = silt_batch_share(rows);
    set_changes(*out, SILT_DELETE);
    /* These engines start a key's next row from the values of its delete. */
    for (size_t i = 0; silt_engine_folds(layout->config.engine) && i < rows->schema->field_count;
         i++) {
        const silt_type *type = layout->schema->row->fields[i].type;
        if (!type->nullable || rules->columns[i].fold == SILT_FOLD_KEY ||
            silt_columns_find(&rules->sequence, i) >= 0) {
            continue;
        }
        silt_column_free((*out)->columns[i]);
        (*out)->columns[i] = silt_column_nulls(type, rows->rows);
    }
    return SILT_OK;
}

/* A version that sorts before the stored one loses to it. */
static silt_status check_order(const silt_layout *layout, const silt_columns *sequence,
                               bool descends, const silt_batch *rows, const silt_batch *updated,
                               silt_error *err) {
    for (size_t row = 0; sequence->count && row < rows->rows; row++) {
        SILT_EACH(column, sequence) {
            const silt_column *was = rows->columns[*column], *is = updated->columns[*column];
            int order = silt_column_compare(is, row, was, row);
            if (descends && !silt_column_is_null(is, row) && !silt_column_is_null(was, row))
                order = -order;
            if (order > 0) break;
            if (order == 0) continue;
            return silt_fail_cure(err, SILT_EINVALID, "leave it as it is, or move it forward",
                                  "`%s` orders a row's versions, so an update that moves it back "
                                  "would be ignored",
                                  name_of(layout, *column));
        }
    }
    return SILT_OK;
}

static silt_status check_partial_column(const silt_layout *layout, size_t column,
                                        const silt_batch *rows, const silt_batch *updated,
                                        silt_error *err) {
    const silt_column_rule *rule = &layout->rules.columns[column];
    const silt_columns *sequence =
        rule->group ? &layout->rules.groups.items[rule->group - 1].sequence : NULL;
    for (size_t row = 0; row < rows->rows; row++) {
        bool was_null = silt_column_is_null(rows->columns[column], row);
        bool is_null = silt_column_is_null(updated->columns[column], row);
        if (was_null && is_null) continue;
        if (sequence && is_all_null(updated, sequence, row)) {
            return silt_fail_cure(
                err, SILT_EINVALID, "SET that too",
                "a value of `%s` would be lost, since its sequence group's `%s` is NULL",
                name_of(layout, column), name_of(layout, sequence->items[0]));
        }
        if (is_null && rule->fold == SILT_FOLD_LAST_NON_NULL) {
            return silt_fail_cure(
                err, SILT_EINVALID, "put it in a sequence group",
                "`%s` cannot be set to NULL: partial-update then keeps the old value",
                name_of(layout, column));
        }
    }
    return SILT_OK;
}

silt_status silt_revision_update(const silt_layout *layout, const silt_batch *rows,
                                 const silt_batch *updated, silt_batch **out, silt_error *err) {
    const silt_config *config = &layout->config;
    SILT_TRY(check_order(layout, &layout->rules.sequence, config->sequence_descends, rows, updated,
                         err));
    SILT_EACH(group, &layout->rules.groups) {
        SILT_TRY(check_order(layout, &group->sequence, false, rows, updated, err));
    }
    for (size_t i = 0; config->engine == SILT_PARTIAL_UPDATE && i < rows->schema->field_count;
         i++) {
        SILT_TRY(check_partial_column(layout, i, rows, updated, err));
    }
    if (config->engine != SILT_DEDUPLICATE || config->producer != SILT_INPUT_CHANGELOG) {
        *out = silt_batch_share(updated);
        set_changes(*out, SILT_UPDATE_AFTER);
        return SILT_OK;
    }
    /* Readers take this changelog to be complete, and would count a row twice without its -U. */
    SILT_AUTO_FREE silt_row_ref *pairs = SILT_NEW_ARRAY(silt_row_ref, 2 * rows->rows);
    for (uint32_t i = 0; i < 2 * rows->rows; i++) pairs[i] = (silt_row_ref){i % 2, i / 2};
    *out = silt_batch_gather((const silt_batch *[]){rows, updated}, 2, pairs, 2 * rows->rows);
    set_changes(*out, SILT_UPDATE_AFTER);
    for (size_t i = 0; i < rows->rows; i++)
        SILT_VALUES(int8_t, (*out)->changes)[2 * i] = SILT_UPDATE_BEFORE;
    return SILT_OK;
}
