/* PARTITION clauses, and the statements that list or empty partitions. */
#include "catalog/partitions.h"

#include "column/text.h"
#include "sql/statement/statement.h"
#include "table/writer.h"

/* Parsing would round such a number, to the value of another partition. An exponent counts too. */
static bool has_more_decimals(silt_slice number, int32_t scale) {
    size_t point = number.size;
    for (size_t i = 0; i < number.size; i++) {
        char c = number.data[i];
        if (c == '.') point = i;
        if (c == 'e' || c == 'E' || (i > point + (size_t)scale && c != '0')) return true;
    }
    return false;
}

/* To Flink a partition's value is text, so 7 suits a STRING column, and 1.5 is no INT. */
static silt_status read_value(silt_execution *x, const silt_layout *layout, silt_ast_expr *expr,
                              const silt_field *field, silt_column **out, silt_error *err) {
    if (expr->kind == SILT_AST_LITERAL && silt_type_is_text(expr->type) &&
        silt_slice_equal(expr->text, silt_slice_of(layout->config.default_partition))) {
        *out = silt_column_nulls(field->type, 1);
        return SILT_OK;
    }
    if (expr->kind != SILT_AST_NUMBER) return silt_execution_evaluate(x, expr, field, out, err);
    x->at = expr->at;
    if ((silt_type_is_integer(field->type) || field->type->kind == SILT_DECIMAL) &&
        has_more_decimals(expr->text, field->type->scale)) {
        return silt_fail(err, SILT_EINVALID, "%.*s is not a value of the partition column `%s`, %s",
                         (int)expr->text.size, expr->text.data, field->name,
                         silt_type_name(field->type));
    }
    *out = silt_column_new(field->type, 1);
    return silt_value_parse(*out, expr->text, x->session->settings.zone, err);
}

silt_status silt_execution_partition(silt_execution *x, const silt_table *table,
                                     const silt_ast_items *clause, silt_batch **out,
                                     silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    const silt_type *row = layout->schema->row;
    size_t at = x->at;
    SILT_AUTO_VEC silt_columns given = {0};
    SILT_AUTO(silt_batch) values = silt_batch_shell(row, 1);
    SILT_EACH(item, clause) {
        const char *name = item->alias.text;
        size_t index = 0;
        SILT_TRY(silt_execution_find_column(x, row, item->alias, &index, err));
        x->at = item->alias.at;
        if (silt_columns_find(&layout->partition, index) < 0) {
            return silt_fail(err, SILT_EINVALID, "the table is not partitioned by `%s`", name);
        }
        if (values->columns[index]) {
            return silt_fail(err, SILT_EINVALID, "the column `%s` is given twice", name);
        }
        if (!item->expr && x->statement->kind != SILT_SQL_INSERT) {
            return silt_fail(err, SILT_EINVALID, "the partition column `%s` needs a value", name);
        }
        if (!item->expr) continue;
        SILT_PUSH(&given, index);
        SILT_TRY(
            read_value(x, layout, item->expr, &row->fields[index], &values->columns[index], err));
    }
    x->at = at;
    *out = given.count ? silt_batch_project(values, given.items, given.count) : NULL;
    return SILT_OK;
}

static silt_status list_partitions(silt_table *table, silt_partitions *out, silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    if (!layout->partition.count) {
        return silt_fail(err, SILT_EINVALID, "the table %s is not partitioned",
                         silt_table_name(table));
    }
    SILT_TRY(silt_layout_check(layout, SILT_FOR_READING, err));
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(silt_version_load_latest(layout, &version, NULL, err));
    return silt_partitions_list(layout, &version, out, err);
}

silt_status silt_run_show_partitions(silt_execution *x, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_partitions) partitions = {0};
    SILT_AUTO(silt_batch) chosen = NULL;
    SILT_TRY(silt_execution_open_target(x, NULL, &table, err));
    SILT_TRY(list_partitions(table, &partitions, err));
    SILT_TRY(silt_execution_partition(x, table, &x->statement->partition, &chosen, err));
    silt_batch *rows = silt_text_batch((const char *[]){"partition name", NULL});
    SILT_EACH(partition, &partitions) {
        if (chosen && !silt_partition_matches(partition, chosen)) continue;
        silt_column_add_bytes(rows->columns[0], silt_slice_of(partition->name));
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
    return SILT_OK;
}

static silt_status empty(silt_table *table, const silt_batch *partitions, silt_error *err) {
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    SILT_TRY(silt_writer_overwrite(writer, partitions, false, err));
    return silt_writer_commit(writer, (silt_commit_request){0}, err);
}

silt_status silt_run_truncate(silt_execution *x, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_execution_open_target(x, NULL, &table, err));
    return silt_session_is_dry(x->session) ? SILT_OK : empty(table, NULL, err);
}

silt_status silt_run_drop_partitions(silt_execution *x, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    silt_status status = silt_execution_open_target(x, NULL, &table, err);
    if (status != SILT_OK) return silt_execution_excuse(x, status);
    SILT_LOCAL(silt_partitions) partitions = {0};
    SILT_TRY(list_partitions(table, &partitions, err));
    SILT_AUTO(silt_batch) dropped = silt_batch_new(silt_table_layout(table)->partition_type, 16);
    SILT_EACH(clause, &x->statement->dropped_partitions) {
        SILT_AUTO(silt_batch) chosen = NULL;
        SILT_TRY(silt_execution_partition(x, table, clause, &chosen, err));
        size_t before = dropped->rows;
        SILT_EACH(partition, &partitions) {
            if (!silt_partition_matches(partition, chosen)) continue;
            silt_batch_add_range(dropped, partition->values, 0, 1);
        }
        if (dropped->rows > before || x->statement->if_partition_exists) continue;
        x->at = clause->items[0].alias.at;
        return silt_fail_cure(err, SILT_ENOTFOUND,
                              "SHOW PARTITIONS lists them, and DROP IF EXISTS passes over this one",
                              "the table %s has no such partition", silt_table_name(table));
    }
    return dropped->rows && !silt_session_is_dry(x->session) ? empty(table, dropped, err) : SILT_OK;
}
