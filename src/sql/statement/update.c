/* UPDATE and DELETE. A query reads the rows and computes their new values. A key table gets later
 * versions of those rows, and a table without a key has the files that were read written again.
 * Either is one commit, which fails if another writer has changed the same rows meanwhile. */
#include "sql/statement/statement.h"
#include "table/read/travel.h"
#include "table/revision.h"
#include "table/writer.h"

typedef struct {
    silt_execution *x;
    bool deletes;
    silt_table *table;
    const silt_layout *layout;
    silt_columns assigned;
    silt_write_group *group;
    silt_writer *writer;
} change;

static void change_clear(change *c) {
    silt_writer_free(c->writer);
    silt_write_group_free(c->group);
    SILT_VEC_CLEAR(&c->assigned);
    silt_table_free(c->table);
}

static silt_status open_table(change *c, silt_error *err) {
    silt_execution *x = c->x;
    const char *verb = c->deletes ? "DELETE" : "UPDATE";
    if (x->session->settings.streaming) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                              "%s needs batch mode", verb);
    }
    SILT_EACH(hint, &x->statement->options) {
        if (!silt_option_selects(hint->key)) continue;
        x->at = hint->at;
        return silt_fail_cure(err, SILT_EINVALID, "remove the option",
                              "%s changes only the latest snapshot, and takes no '%s'", verb,
                              hint->key);
    }
    SILT_LOCAL(silt_options) set = {0};
    silt_session_table_options(x->session,
                               silt_environment_path(&x->environment, &x->statement->name), &set);
    SILT_EACH(option, &set) {
        if (!silt_option_selects(option->key)) continue;
        return silt_fail_cure(err, SILT_EINVALID, "RESET it first",
                              "%s changes only the latest snapshot, but '%s' is SET", verb,
                              option->key);
    }
    SILT_LOCAL(silt_options) hints = {0};
    SILT_TRY(silt_execution_options(x, &hints, err));
    SILT_TRY(silt_execution_open_target(x, &hints, &c->table, err));
    c->layout = silt_table_layout(c->table);
    c->group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_TRY(silt_writer_open(c->table, c->group, &c->writer, err));
    if (!c->layout->has_key) return SILT_OK;
    return c->deletes ? silt_revision_check_delete(c->layout, err)
                      : silt_revision_check_update(c->layout, err);
}

static silt_status find_assigned(change *c, silt_error *err) {
    silt_execution *x = c->x;
    SILT_EACH(item, &x->statement->assignments) {
        size_t column = 0;
        SILT_TRY(silt_execution_find_column(x, c->layout->schema->row, item->alias, &column, err));
        x->at = item->alias.at;
        if (silt_columns_find(&c->assigned, column) >= 0) {
            return silt_fail(err, SILT_EINVALID, "the column `%s` is set twice", item->alias.text);
        }
        if (c->layout->has_key) SILT_TRY(silt_revision_check_column(c->layout, column, err));
        SILT_PUSH(&c->assigned, column);
    }
    return SILT_OK;
}

/* The table's columns, from a batch of the query's. */
static silt_batch *stored_rows(const change *c, const silt_batch *result) {
    silt_batch *rows = silt_batch_shell(c->layout->schema->row, result->rows);
    for (size_t i = 0; i < rows->schema->field_count; i++) {
        rows->columns[i] = silt_column_ref(result->columns[i]);
    }
    return rows;
}

static silt_status assign(const change *c, const silt_batch *result, silt_batch *rows,
                          silt_error *err) {
    size_t next = result->schema->field_count - c->assigned.count;
    SILT_EACH(column, &c->assigned) {
        silt_column_free(rows->columns[*column]);
        rows->columns[*column] = silt_column_ref(result->columns[next++]);
        SILT_TRY(silt_check_not_null(rows->columns[*column], &rows->schema->fields[*column], err));
    }
    return SILT_OK;
}

static silt_status write_versions(const change *c, const silt_batch *result, silt_error *err) {
    SILT_AUTO(silt_batch) rows = stored_rows(c, result);
    SILT_AUTO(silt_batch) updated = stored_rows(c, result);
    SILT_AUTO(silt_batch) changes = NULL;
    SILT_TRY(assign(c, result, updated, err));
    SILT_TRY(c->deletes ? silt_revision_delete(c->layout, rows, &changes, err)
                        : silt_revision_update(c->layout, rows, updated, &changes, err));
    c->x->result->changed_rows += (int64_t)result->rows;
    return silt_writer_write(c->writer, changes, err);
}

static silt_status write_again(const change *c, const silt_batch *result, silt_error *err) {
    SILT_AUTO(silt_batch) rows = stored_rows(c, result);
    SILT_TRY(assign(c, result, rows, err));
    const silt_column *chosen =
        c->x->statement->where ? result->columns[rows->schema->field_count] : NULL;
    SILT_AUTO_VEC SILT_VEC(uint32_t) others = {0};
    for (uint32_t row = 0; chosen && row < rows->rows; row++) {
        if (!SILT_VALUES(int8_t, chosen)[row]) SILT_PUSH(&others, row);
    }
    c->x->result->changed_rows += (int64_t)(rows->rows - others.count);
    if (!c->deletes || others.count == rows->rows) return silt_writer_write(c->writer, rows, err);
    if (!others.count) return SILT_OK;
    SILT_AUTO(silt_batch) kept = silt_batch_take(rows, others.items, others.count);
    return silt_writer_write(c->writer, kept, err);
}

/* Takes the plan. */
static silt_status revise(const change *c, silt_plan *plan, silt_error *err) {
    SILT_AUTO(silt_plan) owned = plan;
    silt_execution *x = c->x;
    SILT_TRY(silt_writer_revise(c->writer, plan->changed, err));
    SILT_AUTO(silt_iter) results = NULL;
    SILT_TRY(silt_execution_run(x, SILT_TAKE(owned), &results, err));
    for (;;) {
        SILT_AUTO(silt_batch) result = NULL;
        SILT_TRY(silt_iter_next(results, &result, err));
        if (!result) break;
        SILT_TRY(c->layout->has_key ? write_versions(c, result, err) : write_again(c, result, err));
    }
    silt_iter_free(SILT_TAKE(results));
    SILT_TRY(silt_interrupter_check(&x->session->interrupter, err));
    x->result->kind = c->deletes ? SILT_RESULT_DELETED : SILT_RESULT_UPDATED;
    /* With lookups, a commit also finishes the work of a statement that was cut short. */
    if (!x->result->changed_rows && !silt_layout_has_lookups(c->layout)) return SILT_OK;
    return silt_writer_commit(c->writer, (silt_commit_request){.finish_compaction = true}, err);
}

static silt_status run(silt_execution *x, bool deletes, silt_error *err) {
    const silt_statement *statement = x->statement;
    SILT_LOCAL(change) c = {.x = x, .deletes = deletes};
    SILT_TRY(open_table(&c, err));
    SILT_TRY(find_assigned(&c, err));
    silt_change_query query = {statement, c.table, c.assigned.items, !c.layout->has_key};
    SILT_AUTO(silt_plan) plan = NULL;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_plan_change(&x->environment, &query, &plan, err));
    x->at = statement->at;
    if (silt_session_is_dry(x->session)) return SILT_OK;
    /* As in Flink, whole partitions are dropped without being read. */
    bool is_whole = !statement->where || plan->changed_partitions;
    if (!deletes || !is_whole || (c.layout->has_key && c.layout->config.deletes_by_row)) {
        return revise(&c, SILT_TAKE(plan), err);
    }
    SILT_TRY(silt_writer_overwrite(c.writer, plan->changed_partitions, false, err));
    return silt_writer_commit(c.writer, (silt_commit_request){0}, err);
}

silt_status silt_run_update(silt_execution *x, silt_error *err) {
    return run(x, false, err);
}

silt_status silt_run_delete(silt_execution *x, silt_error *err) {
    return run(x, true, err);
}
