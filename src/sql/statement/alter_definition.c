/* ALTER TABLE as it acts on a definition: all there is to a table in memory, and for a Paimon table
 * what decides its computed columns and its watermark. */
#include "sql/statement/definitions.h"

static void remove_column(silt_definition *table, silt_ast_column *column) {
    size_t following = (size_t)(table->columns.items + --table->columns.count - column);
    memmove(column, column + 1, following * sizeof *column);
}

static void insert_column(silt_arena *arena, silt_definition *table, size_t index,
                          silt_ast_column column) {
    SILT_ARENA_PUSH(arena, &table->columns, column);
    silt_ast_column *place = table->columns.items + index;
    memmove(place + 1, place, (table->columns.count - 1 - index) * sizeof column);
    *place = column;
}

static silt_status check_new_name(silt_execution *x, const silt_definition *table, silt_name name,
                                  silt_error *err) {
    if (!silt_definition_column(table, name.text)) return SILT_OK;
    x->at = name.at;
    return silt_fail(err, SILT_EEXISTS, "the table has a column `%s` already", name.text);
}

/* ADD and MODIFY. A position that the column has comes out as one among physical columns. */
static silt_status place_column(silt_execution *x, silt_definition *table, silt_ast_column *column,
                                silt_error *err) {
    size_t index = table->columns.count;
    silt_ast_column placed = *column, *other = NULL;
    if (x->statement->kind == SILT_SQL_ADD_COLUMNS) {
        SILT_TRY(check_new_name(x, table, column->name, err));
    } else {
        SILT_TRY(silt_execution_find_declared(x, table, column->name, &other, err));
        if (!placed.comment) placed.comment = other->comment;
        index = (size_t)(other - table->columns.items);
        remove_column(table, other);
    }
    if (column->first) index = 0;
    if (column->after.text) {
        SILT_TRY(silt_execution_find_declared(x, table, column->after, &other, err));
        index = (size_t)(other - table->columns.items) + 1;
        while (other > table->columns.items && !silt_ast_column_is_physical(other)) other--;
        column->first = !silt_ast_column_is_physical(other);
        column->after.text = column->first ? NULL : other->name.text;
    }
    insert_column(x->arena, table, index, placed);
    return SILT_OK;
}

static void rename_in(silt_names *names, const char *from, const char *to) {
    ssize_t index = silt_names_find(names, from);
    if (index >= 0) names->items[index].text = to;
}

static bool uses(silt_ast_formula formula, const char *column) {
    SILT_LOCAL(silt_buf) quoted = {0};
    silt_sql_print_name(column, &quoted);
    return formula.text && strstr(formula.text, silt_buf_text(&quoted));
}

static bool is_dropped(const silt_statement *statement, const char *name) {
    SILT_EACH(column, &statement->columns) {
        if (strcmp(column->name.text, name) == 0) return statement->kind == SILT_SQL_DROP_COLUMNS;
    }
    return false;
}

static silt_status check_unused(silt_execution *x, const silt_definition *table, silt_name name,
                                silt_error *err) {
    const char *user = NULL;
    if (silt_same_text(table->watermark.column.text, name.text) ||
        uses(table->watermark.formula, name.text)) {
        user = "the watermark";
    }
    SILT_EACH(column, &table->columns) {
        if (!uses(column->formula, name.text) || is_dropped(x->statement, column->name.text))
            continue;
        user = silt_arena_printf(x->arena, "the computed column `%s`", column->name.text);
    }
    if (x->statement->kind == SILT_SQL_DROP_COLUMNS) {
        if (silt_names_find(&table->partition_keys, name.text) >= 0) user = "the partitioning";
        if (silt_names_find(&table->primary_key, name.text) >= 0) user = "the primary key";
    }
    if (!user) return SILT_OK;
    x->at = name.at;
    return silt_fail(err, SILT_EINVALID, "the column `%s` is used by %s", name.text, user);
}

/* DROP and RENAME. */
static silt_status take_name(silt_execution *x, silt_definition *table, silt_name name,
                             bool *was_physical, silt_error *err) {
    silt_ast_column *column = NULL;
    SILT_TRY(silt_execution_find_declared(x, table, name, &column, err));
    SILT_TRY(check_unused(x, table, name, err));
    *was_physical = silt_ast_column_is_physical(column);
    if (x->statement->kind == SILT_SQL_DROP_COLUMNS) {
        remove_column(table, column);
        if (table->columns.count) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "a table's last column cannot be dropped");
    }
    silt_name to = x->statement->new_name.items[0];
    SILT_TRY(check_new_name(x, table, to, err));
    column->name = to;
    rename_in(&table->primary_key, name.text, to.text);
    rename_in(&table->partition_keys, name.text, to.text);
    return SILT_OK;
}

/* ADD needs a part to be absent, and MODIFY and DROP need it to be there. */
static silt_status check_presence(const silt_statement *statement, bool is_there, const char *part,
                                  silt_error *err) {
    if (is_there != (statement->kind == SILT_SQL_ADD_COLUMNS)) return SILT_OK;
    if (!is_there) return silt_fail(err, SILT_EINVALID, "the table has no %s", part);
    return silt_fail_cure(err, SILT_EINVALID, "use MODIFY", "the table has a %s already", part);
}

static silt_status alter_clauses(const silt_statement *statement, silt_definition *table,
                                 silt_error *err) {
    if (statement->watermark.column.text || statement->drops_watermark) {
        SILT_TRY(check_presence(statement, table->watermark.column.text, "watermark", err));
        table->watermark = statement->watermark;
    }
    if (!statement->primary_key.count && !statement->drops_key) return SILT_OK;
    SILT_TRY(check_presence(statement, table->primary_key.count, "primary key", err));
    if (statement->drops_key && statement->key_name &&
        !silt_same_text(statement->key_name, table->key_name)) {
        return silt_fail_cure(err, SILT_EINVALID, "use DROP PRIMARY KEY",
                              "the table has no constraint `%s`", statement->key_name);
    }
    table->primary_key = statement->primary_key;
    table->key_name = statement->drops_key ? NULL : statement->key_name;
    return SILT_OK;
}

silt_status silt_execution_alter_columns(silt_execution *x, silt_table_path path,
                                         silt_definition *table, silt_ast_columns *stored,
                                         silt_error *err) {
    silt_statement_kind kind = x->statement->kind;
    *stored = (silt_ast_columns){0};
    SILT_EACH(given, &x->statement->columns) {
        silt_ast_column column = *given;
        bool is_physical = silt_ast_column_is_physical(given);
        SILT_TRY(kind == SILT_SQL_ADD_COLUMNS || kind == SILT_SQL_MODIFY_COLUMNS
                     ? place_column(x, table, &column, err)
                     : take_name(x, table, column.name, &is_physical, err));
        if (is_physical) SILT_ARENA_PUSH(x->arena, stored, column);
    }
    SILT_TRY(alter_clauses(x->statement, table, err));
    return silt_execution_resolve(x, path, table, err);
}

static silt_status alter_options(silt_execution *x, silt_definition *table, silt_error *err) {
    SILT_LOCAL(silt_options) options = {0};
    SILT_LOCAL(silt_options) given = {0};
    SILT_EACH(option, &table->options) silt_options_set(&options, option->key, option->value);
    if (x->statement->kind == SILT_SQL_SET_OPTIONS) {
        SILT_TRY(silt_execution_options(x, &given, err));
        silt_options_set_all(&options, &given);
    }
    SILT_EACH(option, &x->statement->options) {
        if (option->value) continue;
        if (strcmp(option->key, "connector") == 0) {
            x->at = option->at;
            return silt_fail(err, SILT_EINVALID, "a table's 'connector' cannot be RESET");
        }
        silt_warn_if_unset(&options, option->key);
        silt_options_remove(&options, option->key);
    }
    table->options.count = 0;
    SILT_EACH(option, &options) {
        SILT_ARENA_PUSH(x->arena, &table->options,
                        (silt_ast_option){silt_arena_text(x->arena, option->key),
                                          silt_arena_text(x->arena, option->value), 0});
    }
    return SILT_OK;
}

silt_status silt_execution_alter_object(silt_execution *x, silt_object *object, silt_error *err) {
    if (silt_definition_is_view(&object->definition)) {
        return silt_fail_cure(err, SILT_EINVALID, "use ALTER VIEW", "`%s` is a view, not a table",
                              object->path.table);
    }
    if (x->statement->kind == SILT_SQL_RENAME_TABLE) {
        return silt_execution_rename_object(x, object, err);
    }
    silt_definition table = silt_definition_copy(x->arena, &object->definition);
    silt_ast_columns stored = {0};
    SILT_TRY(x->statement->options.count
                 ? alter_options(x, &table, err)
                 : silt_execution_alter_columns(x, object->path, &table, &stored, err));
    silt_session_put_object(x->session, object->path, object->is_temporary, &table);
    return SILT_OK;
}
