/* The forms of ALTER TABLE that lead to a new schema. All of a statement's changes go into one. */
#include "base/log.h"
#include "base/utf8.h"
#include "sql/statement/definitions.h"

typedef SILT_VEC(silt_alteration) alterations;

typedef bool part_test(const silt_type *from, const silt_type *to, const silt_column *values);

/* Tests the innermost parts of a column whose types change. `values` may be NULL. */
static bool any_changed_part(const silt_type *from, const silt_type *to, const silt_column *values,
                             part_test *test) {
    if (!silt_type_is_nested(from)) {
        return !silt_type_same_values(from, to) && test(from, to, values);
    }
    if (from->kind != to->kind) return false;
    if (from->element) {
        return any_changed_part(from->element, to->element, values ? values->children[0] : NULL,
                                test);
    }
    for (size_t i = 0; i < from->field_count; i++) {
        ssize_t kept = silt_type_find_field(to, from->fields[i].name);
        if (kept >= 0 && any_changed_part(from->fields[i].type, to->fields[kept].type,
                                          values ? values->children[i] : NULL, test)) {
            return true;
        }
    }
    return false;
}

static bool stays_time(const silt_type *from, const silt_type *to, const silt_column *values) {
    (void)values;
    return from->kind == SILT_TIME && to->kind == SILT_TIME;
}

/* Without values, whether any could be. */
static bool is_cut(const silt_type *from, const silt_type *to, const silt_column *values) {
    if (from->storage != SILT_BYTES || to->storage != SILT_BYTES) return false;
    if (to->precision == SILT_UNBOUNDED || to->precision < from->precision) return false;
    size_t limit = (size_t)to->precision;
    for (size_t row = 0; values && row < values->length; row++) {
        silt_slice value = silt_column_bytes(values, row);
        if (value.size > limit && (silt_type_is_binary(to) || silt_utf8_length(value) > limit)) {
            return true;
        }
    }
    return !values;
}

/* Writers do not enforce a declared length, but readers cut older values to a new one. */
static silt_status check_lengths(silt_execution *x, const silt_scan *scan, size_t column,
                                 const silt_type *to, silt_error *err) {
    const silt_field *field = &silt_scan_row_type(scan)->fields[column];
    for (size_t split = 0; split < silt_scan_split_count(scan); split++) {
        SILT_AUTO(silt_iter) rows = NULL;
        SILT_TRY(silt_scan_read(scan, split, &column, 1, &rows, err));
        for (;;) {
            SILT_AUTO(silt_batch) batch = NULL;
            SILT_TRY(silt_interrupter_check(&x->session->interrupter, err));
            SILT_TRY(silt_iter_next(rows, &batch, err));
            if (!batch) break;
            if (!any_changed_part(field->type, to, batch->columns[0], is_cut)) continue;
            return silt_fail_cure(err, SILT_EINVALID, "give it more room, or use STRING or BYTES",
                                  "the column `%s` holds a value that %s would cut short",
                                  field->name, silt_type_name(to));
        }
    }
    return SILT_OK;
}

static silt_status check_stored_values(silt_execution *x, silt_table *table,
                                       const silt_field *field, const silt_type *to,
                                       silt_error *err) {
    bool refines_time = any_changed_part(field->type, to, NULL, stays_time);
    if (!refines_time && !any_changed_part(field->type, to, NULL, is_cut)) return SILT_OK;
    SILT_AUTO(silt_scan) scan = NULL;
    SILT_TRY(silt_scan_open_for_update(table, &scan, err));
    if (refines_time && silt_scan_snapshot_id(scan)) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "ADD a column of the new type and fill it with a CAST",
                              "the column `%s` cannot change the precision of a TIME: Java Paimon "
                              "could no longer read it",
                              field->name);
    }
    ssize_t column = silt_type_find_field_id(silt_scan_row_type(scan), field->id);
    return column < 0 ? SILT_OK : check_lengths(x, scan, (size_t)column, to, err);
}

/* As in Flink, a column keeps its comment and its place unless others are given. */
static silt_status plan_modification(silt_execution *x, silt_table *table,
                                     const silt_ast_column *column, alterations *out,
                                     silt_error *err) {
    const silt_schema *schema = silt_table_schema(table);
    const char *name = column->name.text;
    size_t index = 0;
    SILT_TRY(silt_execution_find_column(x, schema->row, column->name, &index, err));
    bool in_key = silt_strings_find(&schema->primary_keys, name) >= 0;
    const silt_type *type = in_key ? silt_type_not_null(column->type) : column->type;
    SILT_TRY(check_stored_values(x, table, &schema->row->fields[index], type, err));
    SILT_PUSH(out, (silt_alteration){SILT_RETYPE_COLUMN, name, .type = type});
    if (column->comment) {
        SILT_PUSH(out, (silt_alteration){SILT_COMMENT_COLUMN, name, .text = column->comment});
    }
    if (column->first || column->after.text) {
        SILT_PUSH(out, (silt_alteration){SILT_MOVE_COLUMN, name, .first = column->first,
                                         .after = column->after.text});
    }
    return SILT_OK;
}

static silt_status plan_column(silt_execution *x, silt_table *table, const silt_ast_column *column,
                               alterations *out, silt_error *err) {
    const char *name = column->name.text;
    switch (x->statement->kind) {
    case SILT_SQL_MODIFY_COLUMNS: return plan_modification(x, table, column, out, err);
    case SILT_SQL_ADD_COLUMNS:
        SILT_PUSH(out, (silt_alteration){SILT_ADD_COLUMN, name, column->comment, column->type,
                                         column->first, column->after.text});
        break;
    case SILT_SQL_RENAME_COLUMN:
        SILT_PUSH(out, (silt_alteration){SILT_RENAME_COLUMN, name,
                                         .text = x->statement->new_name.items[0].text});
        break;
    default: SILT_PUSH(out, (silt_alteration){SILT_DROP_COLUMN, .name = name});
    }
    return SILT_OK;
}

void silt_warn_if_unset(const silt_options *options, const char *key) {
    if (silt_options_get(options, key)) return;
    silt_suggestion near = {.typed = key};
    SILT_EACH(option, options) silt_suggestion_offer(&near, option->key);
    if (near.best) {
        silt_log(SILT_LOG_WARN, "the option '%s' is not set; did you mean '%s'?", key, near.best);
    } else {
        silt_log(SILT_LOG_WARN, "the option '%s' is not set", key);
    }
}

static silt_status plan_options(silt_execution *x, const silt_schema *schema, alterations *out,
                                silt_error *err) {
    bool sets = x->statement->kind == SILT_SQL_SET_OPTIONS;
    SILT_LOCAL(silt_options) distinct = {0};
    if (sets) SILT_TRY(silt_execution_options(x, &distinct, err));
    if (sets) SILT_TRY(silt_execution_check_storable(x, &x->statement->options, err));
    SILT_EACH(option, &x->statement->options) {
        /* Flink has no clause for a table's comment, so this key stands in for one. */
        bool is_comment =
            strcmp(option->key, "comment") == 0 && !silt_options_get(&schema->options, "comment");
        if (!sets && !is_comment) silt_warn_if_unset(&schema->options, option->key);
        silt_alteration_kind kind = is_comment ? SILT_COMMENT_TABLE
                                    : sets     ? SILT_SET_OPTION
                                               : SILT_RESET_OPTION;
        SILT_PUSH(out, (silt_alteration){kind, option->key, .text = option->value});
    }
    return SILT_OK;
}

/* Whether the statement is about a computed or metadata column, or the watermark. */
static bool concerns_declarations(const silt_statement *statement, const silt_definition *table) {
    bool concerns = statement->watermark.column.text || statement->drops_watermark;
    SILT_EACH(column, &statement->columns) {
        const silt_ast_column *former = silt_definition_column(table, column->name.text);
        const char *after = column->after.text;
        const silt_ast_column *neighbour = after ? silt_definition_column(table, after) : NULL;
        concerns |= !silt_ast_column_is_physical(column) || (former && former->formula.text) ||
                    (neighbour && neighbour->formula.text);
    }
    return concerns;
}

/* Whether there are declarations, and Silt could store them anew with none lost. */
static bool can_redeclare(const silt_execution *x, silt_table_path path, const silt_schema *schema,
                          const silt_definition *table) {
    bool has_some = false;
    SILT_EACH(option, &schema->options) has_some |= silt_option_is_declaration(option->key);
    silt_execution trial = *x;
    silt_definition copy = silt_definition_copy(x->arena, table);
    silt_error ignored;
    return has_some && silt_execution_resolve(&trial, path, &copy, &ignored) == SILT_OK;
}

static const char *metadata_option(const silt_schema *schema) {
    SILT_EACH(option, &schema->options) {
        if (silt_option_is_declaration(option->key) && silt_ends_with(option->key, ".metadata")) {
            return option->key;
        }
    }
    return NULL;
}

static silt_status check_redeclaration(silt_execution *x, const silt_schema *schema,
                                       const silt_definition *table, silt_error *err) {
    if (metadata_option(schema)) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "alter it in Flink",
                              "the table has a METADATA column of Flink's: '%s'",
                              metadata_option(schema));
    }
    SILT_EACH(column, &x->statement->columns) {
        const silt_ast_column *former = silt_definition_column(table, column->name.text);
        if (x->statement->kind == SILT_SQL_MODIFY_COLUMNS && former &&
            !former->formula.text != !column->formula.text) {
            x->at = column->name.at;
            return silt_fail_cure(err, SILT_EINVALID, "DROP it, and ADD it anew",
                                  "the column `%s` cannot change between stored and computed",
                                  column->name.text);
        }
    }
    return silt_execution_check_paimon(x, &(silt_definition){.columns = x->statement->columns},
                                       err);
}

/* The options that hold computed columns and the watermark are taken away before the stored columns
 * change, and set anew after. */
static silt_status plan_columns(silt_execution *x, silt_table *table, alterations *out,
                                silt_error *err) {
    const silt_schema *schema = silt_table_schema(table);
    silt_table_path path = silt_environment_path(&x->environment, &x->statement->name);
    silt_definition declared = silt_definition_of_schema(x->arena, schema, schema->row);
    silt_ast_columns stored = x->statement->columns;
    SILT_LOCAL(silt_options) next = {0};
    if (concerns_declarations(x->statement, &declared) ||
        (!metadata_option(schema) && can_redeclare(x, path, schema, &declared))) {
        SILT_TRY(check_redeclaration(x, schema, &declared, err));
        SILT_TRY(silt_execution_alter_columns(x, path, &declared, &stored, err));
        silt_definition_add_declarations(&declared, &next);
        SILT_EACH(option, &schema->options) {
            if (!silt_option_is_declaration(option->key)) continue;
            SILT_PUSH(out, (silt_alteration){SILT_RESET_OPTION, .name = option->key});
        }
    }
    SILT_EACH(column, &stored) SILT_TRY(plan_column(x, table, column, out, err));
    SILT_EACH(option, &next) {
        SILT_PUSH(out, (silt_alteration){SILT_SET_OPTION, silt_arena_text(x->arena, option->key),
                                         .text = silt_arena_text(x->arena, option->value)});
    }
    return SILT_OK;
}

silt_status silt_run_alter_table(silt_execution *x, silt_error *err) {
    const silt_statement *statement = x->statement;
    silt_object *object =
        silt_session_object(x->session, silt_environment_path(&x->environment, &statement->name));
    if (object) return silt_execution_alter_object(x, object, err);
    SILT_AUTO(silt_table) table = NULL;
    silt_status status = silt_execution_open_target(x, NULL, &table, err);
    if (status != SILT_OK) return silt_execution_excuse(x, status);
    if (statement->primary_key.count || statement->drops_key) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "copy the rows with CREATE TABLE ... AS SELECT",
                              "changing a table's primary key is not supported");
    }
    SILT_AUTO_VEC alterations steps = {0};
    SILT_TRY(statement->options.count ? plan_options(x, silt_table_schema(table), &steps, err)
                                      : plan_columns(x, table, &steps, err));
    return silt_table_alter(table, steps.items, steps.count, err);
}
