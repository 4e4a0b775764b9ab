/* INSERT. The rows stream from the query to the writer and become visible in one commit, so a
 * statement that fails or is cancelled changes nothing. */
#include "sql/statement/statement.h"
#include "table/writer.h"

/* Where each of the table's columns gets its values from. */
typedef struct {
    const silt_type *row;
    bool *is_given;
    SILT_VEC(size_t) queried; /* the columns that the query gives, in its order */
    silt_batch *partition;    /* the values that PARTITION gives, or NULL */
    silt_batch *fixed;        /* one row: PARTITION's values, and NULL for the rest */
} layout;

static void layout_clear(layout *l) {
    free(l->is_given);
    SILT_VEC_CLEAR(&l->queried);
    silt_batch_free(l->partition);
    silt_batch_free(l->fixed);
}

static silt_status give(silt_execution *x, layout *l, silt_name name, size_t *index,
                        silt_error *err) {
    SILT_TRY(silt_execution_find_column(x, l->row, name, index, err));
    if (l->is_given[*index]) {
        x->at = name.at;
        return silt_fail(err, SILT_EINVALID, "the column `%s` is given twice", name.text);
    }
    l->is_given[*index] = true;
    return SILT_OK;
}

silt_status silt_execution_evaluate(silt_execution *x, silt_ast_expr *expr, const silt_field *field,
                                    silt_column **out, silt_error *err) {
    silt_ast_expr *row = &(silt_ast_expr){.at = expr->at, .args = {&expr, 1, 1}};
    silt_ast_query values = {
        .kind = SILT_QUERY_VALUES, .at = expr->at, .rows = {&row, 1, 1}, .limit = -1};
    const silt_type *schema = NULL;
    SILT_AUTO(silt_iter) rows = NULL;
    SILT_AUTO(silt_batch) batch = NULL;
    SILT_TRY(silt_execution_query(x, &values, silt_type_row(field, 1), &schema, &rows, err));
    SILT_TRY(silt_iter_next(rows, &batch, err));
    *out = silt_column_ref(batch->columns[0]);
    return SILT_OK;
}

static silt_status read_layout(silt_execution *x, const silt_table *table, layout *l,
                               silt_error *err) {
    const silt_names *listed = &x->statement->insert_columns;
    l->row = silt_table_schema(table)->row;
    l->is_given = SILT_NEW_ARRAY(bool, l->row->field_count);
    l->fixed = silt_batch_shell(l->row, 1);
    SILT_TRY(silt_execution_partition(x, table, &x->statement->partition, &l->partition, err));
    for (size_t i = 0; l->partition && i < l->partition->schema->field_count; i++) {
        ssize_t index = silt_type_find_field(l->row, l->partition->schema->fields[i].name);
        l->is_given[index] = true;
        l->fixed->columns[index] = silt_column_ref(l->partition->columns[i]);
    }
    SILT_EACH(name, listed) {
        size_t index = 0;
        SILT_TRY(give(x, l, *name, &index, err));
        SILT_PUSH(&l->queried, index);
    }
    for (size_t i = 0; i < l->row->field_count; i++) {
        const silt_field *field = &l->row->fields[i];
        if (l->is_given[i]) continue;
        if (!listed->count) {
            SILT_PUSH(&l->queried, i);
        } else if (!field->type->nullable || field->default_value) {
            x->at = listed->items[0].at;
            return silt_fail_cure(err, SILT_EINVALID, "add it to the list of columns",
                                  "the column `%s` needs a value: %s", field->name,
                                  field->default_value ? "defaults are not supported"
                                                       : "it is NOT NULL");
        } else {
            l->fixed->columns[i] = silt_column_nulls(field->type, 1);
        }
    }
    return SILT_OK;
}

/* The NULLs of the parent are in its fields too, and do not count. */
static bool has_forbidden_null(const silt_column *column, const silt_type *type,
                               size_t parent_nulls) {
    if (!type->nullable && column->null_count > parent_nulls) return true;
    if (type->element) return has_forbidden_null(column->children[0], type->element, 0);
    for (size_t i = 0; i < type->field_count; i++) {
        if (has_forbidden_null(column->children[i], type->fields[i].type, column->null_count)) {
            return true;
        }
    }
    return false;
}

silt_status silt_check_not_null(const silt_column *column, const silt_field *field,
                                silt_error *err) {
    if (!has_forbidden_null(column, field->type, 0)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "filter those rows out, or use COALESCE",
                          "cannot put NULL into the column `%s`, which is %s", field->name,
                          silt_type_name(field->type));
}

static silt_status write_rows(silt_writer *writer, const layout *l, const silt_batch *rows,
                              silt_error *err) {
    SILT_AUTO(silt_batch) batch = silt_batch_shell(l->row, rows->rows);
    for (size_t i = 0; i < l->queried.count; i++) {
        batch->columns[l->queried.items[i]] = silt_column_ref(rows->columns[i]);
    }
    SILT_AUTO_FREE uint32_t *zeros = SILT_NEW_ARRAY(uint32_t, rows->rows);
    for (size_t i = 0; i < l->row->field_count; i++) {
        const silt_field *field = &l->row->fields[i];
        if (!batch->columns[i]) {
            batch->columns[i] = silt_column_new(field->type, rows->rows);
            silt_column_add_rows(batch->columns[i], l->fixed->columns[i], zeros, rows->rows);
        }
        SILT_TRY(silt_check_not_null(batch->columns[i], field, err));
    }
    return silt_writer_write(writer, batch, err);
}

silt_status silt_run_insert(silt_execution *x, silt_error *err) {
    const silt_statement *statement = x->statement;
    if (statement->overwrite && x->session->settings.streaming) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                              "INSERT OVERWRITE is not supported in streaming mode");
    }
    SILT_LOCAL(silt_options) hints = {0};
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_execution_options(x, &hints, err));
    SILT_TRY(silt_execution_open_target(x, &hints, &table, err));
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    SILT_LOCAL(layout) l = {0};
    SILT_TRY(read_layout(x, table, &l, err));
    if (statement->overwrite) {
        const silt_layout *stored = silt_table_layout(table);
        bool only_written = stored->partition.count && stored->config.dynamic_overwrite;
        SILT_TRY(silt_writer_overwrite(writer, l.partition, only_written, err));
    }

    const silt_type *target = silt_type_project(l.row, l.queried.items, l.queried.count);
    const silt_type *schema = NULL;
    SILT_AUTO(silt_iter) rows = NULL;
    SILT_TRY(silt_execution_query(x, statement->query, target, &schema, &rows, err));
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) break;
        SILT_TRY(write_rows(writer, &l, batch, err));
        x->result->changed_rows += (int64_t)batch->rows;
    }
    silt_iter_free(SILT_TAKE(rows));
    SILT_TRY(silt_interrupter_check(&x->session->interrupter, err));
    x->result->kind = SILT_RESULT_INSERTED;
    return silt_writer_commit(writer, (silt_commit_request){.finish_compaction = true}, err);
}
