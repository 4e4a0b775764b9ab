/* The target of an INSERT, and where each of its columns gets its values from. */
#include "sql/statement/insertion.h"

#include "job/table_outlet.h"
#include "table/layout.h"

void silt_inserts_clear(silt_inserts *inserts) {
    SILT_EACH(insert, inserts) {
        silt_plan_free(insert->plan);
        silt_batch_free(insert->partition);
        silt_batch_free(insert->fixed);
        SILT_VEC_CLEAR(&insert->queried);
        silt_table_free(insert->table);
        silt_endpoint_free(insert->endpoint);
        free(insert->name);
    }
    SILT_VEC_CLEAR(inserts);
}

/* As silt_execution_partition does for a Paimon table. */
static silt_status read_partition(silt_execution *x, silt_insert *insert, silt_error *err) {
    SILT_AUTO_VEC silt_places given = {0};
    SILT_AUTO(silt_batch) values = silt_batch_shell(insert->row, 1);
    SILT_EACH(item, &x->statement->partition) {
        size_t index = 0;
        SILT_TRY(silt_execution_find_column(x, insert->row, item->alias, &index, err));
        x->at = item->alias.at;
        if (silt_strings_find(&insert->endpoint->partition_keys, item->alias.text) < 0) {
            return silt_fail(err, SILT_EINVALID, "the table is not partitioned by `%s`",
                             item->alias.text);
        }
        if (values->columns[index]) {
            return silt_fail(err, SILT_EINVALID, "the column `%s` is given twice",
                             item->alias.text);
        }
        if (!item->expr) continue;
        SILT_TRY(silt_execution_evaluate(x, item->expr, &insert->row->fields[index],
                                         &values->columns[index], err));
        SILT_PUSH(&given, index);
    }
    if (given.count) insert->partition = silt_batch_project(values, given.items, given.count);
    return SILT_OK;
}

static silt_status open_target(silt_execution *x, silt_insert *insert, silt_error *err) {
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    insert->name = silt_sprintf("%s.%s.%s", path.catalog, path.database, path.table);
    SILT_LOCAL(silt_options) hints = {0};
    SILT_TRY(silt_execution_options(x, &hints, err));
    SILT_TRY(silt_session_open_endpoint(x->session, path, &hints, SILT_FOR_WRITING,
                                        &insert->endpoint, err));
    if (!insert->endpoint) {
        SILT_TRY(silt_execution_open_target(x, &hints, &insert->table, err));
        SILT_TRY(silt_layout_check(silt_table_layout(insert->table), SILT_FOR_WRITING, err));
        insert->row = silt_table_schema(insert->table)->row;
        return silt_execution_partition(x, insert->table, &x->statement->partition,
                                        &insert->partition, err);
    }
    insert->row = insert->endpoint->row;
    if (insert->endpoint->connector->open_outlet) return read_partition(x, insert, err);
    return silt_fail(err, SILT_EUNSUPPORTED,
                     "%s cannot be written: its connector, '%s', only reads", insert->name,
                     insert->endpoint->connector->name);
}

static silt_status match_columns(silt_execution *x, silt_insert *insert, silt_error *err) {
    const silt_names *listed = &x->statement->insert_columns;
    const silt_type *row = insert->row;
    SILT_AUTO_FREE bool *is_given = SILT_NEW_ARRAY(bool, row->field_count);
    insert->fixed = silt_batch_shell(row, 1);
    for (size_t i = 0; insert->partition && i < insert->partition->schema->field_count; i++) {
        ssize_t index = silt_type_find_field(row, insert->partition->schema->fields[i].name);
        is_given[index] = true;
        insert->fixed->columns[index] = silt_column_ref(insert->partition->columns[i]);
    }
    SILT_EACH(name, listed) {
        size_t index = 0;
        SILT_TRY(silt_execution_find_column(x, row, *name, &index, err));
        if (is_given[index]) {
            x->at = name->at;
            return silt_fail(err, SILT_EINVALID, "the column `%s` is given twice", name->text);
        }
        is_given[index] = true;
        SILT_PUSH(&insert->queried, index);
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (is_given[i]) continue;
        if (!listed->count) {
            SILT_PUSH(&insert->queried, i);
        } else if (!field->type->nullable || field->default_value) {
            x->at = listed->items[0].at;
            return silt_fail_cure(err, SILT_EINVALID, "add it to the list of columns",
                                  "the column `%s` needs a value: %s", field->name,
                                  field->default_value ? "defaults are not supported"
                                                       : "it is NOT NULL");
        } else {
            insert->fixed->columns[i] = silt_column_nulls(field->type, 1);
        }
    }
    return SILT_OK;
}

static silt_status plan_one(silt_execution *x, bool is_streaming, silt_insert *insert,
                            silt_error *err) {
    const silt_statement *statement = insert->statement = x->statement;
    x->at = statement->name.items[0].at;
    if (statement->overwrite && x->session->settings.streaming) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                              "INSERT OVERWRITE is not supported in streaming mode");
    }
    SILT_TRY(open_target(x, insert, err));
    SILT_TRY(match_columns(x, insert, err));
    const silt_type *target =
        silt_type_project(insert->row, insert->queried.items, insert->queried.count);
    return silt_execution_plan(x, statement->query, target, is_streaming, &insert->plan, err);
}

silt_status silt_inserts_plan(silt_execution *x, bool is_streaming, silt_inserts *out,
                              silt_error *err) {
    const silt_statement *whole = x->statement;
    bool is_set = whole->kind == SILT_SQL_STATEMENT_SET;
    silt_status status = SILT_OK;
    for (size_t i = 0; i < (is_set ? whole->parts.count : 1) && status == SILT_OK; i++) {
        SILT_PUSH(out, (silt_insert){0});
        x->statement = is_set ? whole->parts.items[i] : whole;
        status = plan_one(x, is_streaming, &out->items[i], err);
    }
    x->statement = whole;
    if (status == SILT_OK) x->at = whole->at;
    return status;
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

/* Stands before the real outlet. */
typedef struct {
    silt_outlet outlet;
    silt_outlet *inner;
    const silt_type *row;
} checking;

static silt_status claim(silt_outlet *self, const char *job, char **state, silt_error *err) {
    silt_outlet *inner = ((checking *)self)->inner;
    SILT_TRY(inner->claim(inner, job, state, err));
    self->store = inner->store;
    self->directory = inner->directory;
    return SILT_OK;
}

static silt_status write_rows(silt_outlet *outlet, const silt_batch *rows, silt_error *err) {
    checking *self = (checking *)outlet;
    SILT_AUTO(silt_batch) named = silt_batch_share(rows);
    named->schema = self->row;
    for (size_t i = 0; i < self->row->field_count; i++) {
        SILT_TRY(silt_check_not_null(rows->columns[i], &self->row->fields[i], err));
    }
    return self->inner->write(self->inner, named, err);
}

static silt_status commit(silt_outlet *self, const char *state, silt_sequel sequel,
                          silt_error *err) {
    silt_outlet *inner = ((checking *)self)->inner;
    return inner->commit(inner, state, sequel, err);
}

static bool blame_newer_run(silt_outlet *self, silt_error *err) {
    silt_outlet *inner = ((checking *)self)->inner;
    return inner->blame_newer_run && inner->blame_newer_run(inner, err);
}

static void destroy(silt_outlet *self) {
    silt_outlet_free(((checking *)self)->inner);
    free(self);
}

silt_status silt_insert_open_outlet(const silt_insert *insert, bool is_streaming,
                                    silt_write_group *group, silt_outlet **out, silt_error *err) {
    silt_insertion how = {is_streaming, insert->statement->overwrite, insert->partition};
    silt_outlet *inner = NULL;
    if (insert->table) {
        SILT_TRY(silt_table_outlet_open(insert->table, how, group, &inner, err));
    } else {
        SILT_TRY_CTX(insert->endpoint->connector->open_outlet(insert->endpoint, how, &inner, err),
                     err, "cannot write %s", insert->name);
    }
    checking *self = SILT_NEW(checking);
    *self = (checking){{.claim = inner->claim ? claim : NULL,
                        .write = write_rows,
                        .commit = commit,
                        .destroy = destroy,
                        .blame_newer_run = blame_newer_run,
                        .takes_retractions = inner->takes_retractions,
                        .shows_every_change = inner->shows_every_change},
                       inner,
                       insert->row};
    *out = &self->outlet;
    return SILT_OK;
}
