/* Follows ALTER TABLE, as long as the rows that are already in the lake stay right.
 *
 * As in the server, the clauses take effect together: DROP, CHANGE and RENAME name the old columns,
 * and then new and moved columns find their places among the new names, in the order written. */
#include "source/mysql/schema/ddl.h"
#include "source/mysql/schema/default.h"

#define NOT_UNDERSTOOD "has a clause that Silt does not follow"
#define CHANGES_KEY "changes the key"

#define HARMLESS_OPTIONS                                                                           \
    "ALGORITHM LOCK COMMENT AUTO_INCREMENT ROW_FORMAT KEY_BLOCK_SIZE COMPRESSION ENCRYPTION "      \
    "STATS_PERSISTENT STATS_AUTO_RECALC STATS_SAMPLE_PAGES TABLESPACE AVG_ROW_LENGTH MAX_ROWS "    \
    "MIN_ROWS CHECKSUM PACK_KEYS AUTOEXTEND_SIZE PAGE_CHECKSUM PAGE_COMPRESSED "                   \
    "PAGE_COMPRESSION_LEVEL"

typedef struct {
    silt_mysql_column column;
    ssize_t origin; /* -1 for a new column */
    bool is_dropped, is_redefined;
    silt_ddl_column parsed;
    silt_slice fill; /* of a new column; without data for NULL */
    bool first;
    const char *after;
} column_edit;

typedef struct {
    silt_ddl_lexer lexer;
    const silt_mysql_table *old;
    silt_ddl_change *change;
    SILT_VEC(column_edit) edits;
} alteration;

/* The functions of this file that give a text give the obstacle, or NULL if there is none. */

static column_edit *edit_of(const alteration *self, ssize_t origin) {
    SILT_EACH(edit, &self->edits) {
        if (edit->origin == origin) return edit;
    }
    return NULL;
}

/* The index of the old column that is named next, or -1. */
static ssize_t take_old_column(alteration *self) {
    const char *name = silt_ddl_take_name(&self->lexer);
    ssize_t origin = name ? silt_mysql_table_find(self->old, name) : -1;
    return edit_of(self, origin) ? -1 : origin;
}

static const char *define_column(alteration *self, ssize_t origin) {
    silt_ddl_column parsed;
    if (!silt_ddl_parse_column(&self->lexer, &parsed) || parsed.is_uncertain) return NOT_UNDERSTOOD;
    if (parsed.is_primary) return CHANGES_KEY;
    if (parsed.column.is_generated) return "defines a generated column";
    if (origin >= 0 && silt_mysql_table_is_key(self->old, (size_t)origin)) {
        bool is_primary = strcmp(self->old->key_name, "PRIMARY") == 0;
        if (parsed.column.nullable && !is_primary) return CHANGES_KEY;
        parsed.column.nullable = false;
    }
    column_edit edit = {
        .column = parsed.column, .origin = origin, .is_redefined = true, .parsed = parsed};
    edit.first = silt_ddl_accept(&self->lexer, "FIRST");
    if (silt_ddl_accept(&self->lexer, "AFTER")) edit.after = silt_ddl_take_name(&self->lexer);
    SILT_PUSH(&self->edits, edit);
    return NULL;
}

static const char *skip_clause(alteration *self) {
    silt_ddl_skip_item(&self->lexer);
    return NULL;
}

/* For clauses that stand alone and hold commas of their own. */
static const char *skip_statement(alteration *self) {
    while (self->lexer.token != SILT_DDL_END) silt_ddl_advance(&self->lexer);
    return NULL;
}

static bool names_old_column(const alteration *self) {
    silt_ddl_lexer ahead = self->lexer;
    const char *name = silt_ddl_take_name(&ahead);
    return name && silt_mysql_table_find(self->old, name) >= 0;
}

/* MariaDB's IF EXISTS: whether the clause comes to nothing. It looks only at the old columns. */
static bool is_called_off(alteration *self) {
    return silt_ddl_accept_condition(&self->lexer) && !names_old_column(self);
}

static const char *add_item(alteration *self, bool unless_present) {
    silt_ddl_lexer *lexer = &self->lexer;
    if (unless_present && names_old_column(self)) return skip_clause(self);
    if (!silt_ddl_at_constraint(lexer)) return define_column(self, -1);
    silt_ddl_take_constraint_name(lexer);
    if (silt_ddl_is(lexer, "PRIMARY")) return CHANGES_KEY;
    return skip_clause(self);
}

static const char *parse_add(alteration *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    if (silt_ddl_is(lexer, "PARTITION")) return skip_statement(self);
    silt_ddl_accept(lexer, "COLUMN");
    bool unless_present = silt_ddl_accept_condition(lexer);
    if (!silt_ddl_accept(lexer, "(")) return add_item(self, unless_present);
    do {
        const char *obstacle = add_item(self, unless_present);
        if (obstacle) return obstacle;
    } while (silt_ddl_accept(lexer, ","));
    return silt_ddl_accept(lexer, ")") ? NULL : NOT_UNDERSTOOD;
}

static const char *touch_index(alteration *self) {
    silt_ddl_accept_condition(&self->lexer);
    const char *name = silt_ddl_take_name(&self->lexer);
    return !name || strcasecmp(name, self->old->key_name) == 0 ? CHANGES_KEY : skip_clause(self);
}

static const char *parse_drop(alteration *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    if (silt_ddl_is(lexer, "PARTITION")) return "drops a partition";
    if (silt_ddl_is(lexer, "PRIMARY")) return CHANGES_KEY;
    if (silt_ddl_is(lexer, "FOREIGN CHECK")) return skip_clause(self);
    if (silt_ddl_accept(lexer, "INDEX KEY CONSTRAINT")) return touch_index(self);
    silt_ddl_accept(lexer, "COLUMN");
    if (is_called_off(self)) return skip_clause(self);
    ssize_t origin = take_old_column(self);
    if (origin < 0) return NOT_UNDERSTOOD;
    if (silt_mysql_table_is_key(self->old, (size_t)origin)) return CHANGES_KEY;
    SILT_PUSH(&self->edits, (column_edit){.origin = origin, .is_dropped = true});
    silt_ddl_accept(lexer, "RESTRICT CASCADE");
    return NULL;
}

static const char *parse_change(alteration *self, bool repeats_name) {
    silt_ddl_accept(&self->lexer, "COLUMN");
    if (is_called_off(self)) return skip_clause(self);
    silt_ddl_lexer at_name = self->lexer;
    ssize_t origin = take_old_column(self);
    if (!repeats_name) self->lexer = at_name;
    return origin < 0 ? NOT_UNDERSTOOD : define_column(self, origin);
}

static const char *parse_rename(alteration *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    if (silt_ddl_accept(lexer, "INDEX KEY")) return touch_index(self);
    if (!silt_ddl_accept(lexer, "COLUMN")) return "renames the table";
    if (is_called_off(self)) return skip_clause(self);
    ssize_t origin = take_old_column(self);
    if (origin < 0 || !silt_ddl_accept(lexer, "TO")) return NOT_UNDERSTOOD;
    column_edit edit = {.column = self->old->columns.items[origin], .origin = origin};
    if (!(edit.column.name = silt_ddl_take_name(lexer))) return NOT_UNDERSTOOD;
    SILT_PUSH(&self->edits, edit);
    return NULL;
}

/* A new default is for later rows, unless this statement also adds the column. */
static const char *parse_alter(alteration *self) {
    if (silt_ddl_is(&self->lexer, "INDEX CHECK CONSTRAINT")) return skip_clause(self);
    silt_ddl_accept(&self->lexer, "COLUMN");
    if (is_called_off(self)) return skip_clause(self);
    return take_old_column(self) < 0 ? NOT_UNDERSTOOD : skip_clause(self);
}

static const char *parse_option(alteration *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    silt_ddl_accept(lexer, "DEFAULT");
    const char *charset = silt_ddl_take_charset(lexer);
    if (charset) {
        self->change->table->charset = silt_mysql_table_keep(self->change->table, charset);
    } else if (silt_ddl_accept(lexer, "ENGINE")) {
        silt_ddl_accept(lexer, "=");
        if (!silt_slice_is_word(lexer->text, "InnoDB")) return "changes the engine";
        silt_ddl_advance(lexer);
    } else if (silt_ddl_accept(lexer, HARMLESS_OPTIONS)) {
        silt_ddl_accept(lexer, "=");
        silt_ddl_advance(lexer);
    } else if (!silt_ddl_accept(lexer, "FORCE") &&
               !silt_ddl_accept_both(lexer, "ENABLE DISABLE", "KEYS") &&
               !silt_ddl_accept_both(lexer, "REMOVE", "PARTITIONING")) {
        return NOT_UNDERSTOOD;
    }
    return NULL;
}

static const char *parse_clause(alteration *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    if (silt_ddl_accept(lexer, ", ;")) return NULL;
    if (silt_ddl_accept(lexer, "ADD")) return parse_add(self);
    if (silt_ddl_accept(lexer, "DROP")) return parse_drop(self);
    if (silt_ddl_accept(lexer, "MODIFY")) return parse_change(self, false);
    if (silt_ddl_accept(lexer, "CHANGE")) return parse_change(self, true);
    if (silt_ddl_accept(lexer, "RENAME")) return parse_rename(self);
    if (silt_ddl_accept(lexer, "ALTER")) return parse_alter(self);
    if (silt_ddl_accept_both(lexer, "CONVERT", "TO")) return "converts the character set";
    if (silt_ddl_is(lexer, "TRUNCATE EXCHANGE CONVERT")) return "replaces the rows of a partition";
    if (silt_ddl_accept_both(lexer, "PARTITION", "BY") ||
        silt_ddl_accept_both(lexer, "ANALYZE CHECK OPTIMIZE REBUILD COALESCE", "PARTITION")) {
        return skip_statement(self);
    }
    return parse_option(self);
}

/* The server stores a label in the column's character set, with ? for what that lacks. */
static bool has_doubtful_label(const silt_mysql_column *column) {
    for (size_t i = 0; i < column->label_count && strcmp(column->charset, "utf8mb4") != 0; i++) {
        for (const char *c = column->labels[i]; *c; c++) {
            if ((uint8_t)*c >= (strcmp(column->charset, "utf8") == 0 ? 0xf0 : 0x80)) return true;
        }
    }
    return false;
}

static bool has_generated_column(const silt_mysql_table *table) {
    SILT_EACH(column, &table->columns) {
        if (column->is_generated) return true;
    }
    return false;
}

static bool find_fill(alteration *self, column_edit *edit) {
    if (!edit->parsed.has_default && edit->column.nullable) return true;
    SILT_LOCAL(silt_buf) value = {0};
    edit->parsed.column = edit->column;
    if (!silt_ddl_default_value(&edit->parsed, &value)) return false;
    edit->fill = (silt_slice){
        silt_arena_copy(&self->change->table->arena, silt_buf_text(&value), value.size),
        value.size};
    return true;
}

static const char *check_definitions(alteration *self) {
    SILT_EACH(edit, &self->edits) {
        if (!edit->is_redefined) continue;
        uint64_t mode = self->lexer.sql_mode;
        if (mode & SILT_MODE_MARIADB && mode & SILT_MODES_OF_OTHER_DIALECTS)
            return "is in another SQL dialect";
        if (!silt_ddl_finish_column(&edit->column, self->change->table->charset) ||
            has_doubtful_label(&edit->column)) {
            return NOT_UNDERSTOOD;
        }
        if (edit->origin < 0 && !find_fill(self, edit))
            return "adds a column whose value in the existing rows is no plain constant";
        if (edit->origin < 0) continue;
        if (has_generated_column(self->old)) return "may change the values of a generated column";
        const silt_mysql_column *old = &self->old->columns.items[edit->origin];
        bool is_padded = old->kind == SILT_MYSQL_CHAR && self->lexer.sql_mode & SILT_MODE_PAD_CHAR;
        if (is_padded || !silt_mysql_keeps_values(old, &edit->column)) {
            return "may change the values of a column";
        }
    }
    return NULL;
}

static void insert_column(silt_ddl_change *change, size_t at, const silt_mysql_column *column,
                          ssize_t origin) {
    silt_mysql_table *table = change->table;
    silt_mysql_column adopted = silt_mysql_table_adopt(table, column);
    SILT_PUSH(&table->columns, adopted);
    SILT_PUSH(&change->origins, origin);
    for (size_t i = table->columns.count - 1; i > at; i--) {
        table->columns.items[i] = table->columns.items[i - 1];
        change->origins.items[i] = change->origins.items[i - 1];
    }
    table->columns.items[at] = adopted;
    change->origins.items[at] = origin;
}

static bool finds_own_place(const column_edit *edit) {
    return edit->origin < 0 || edit->first || edit->after;
}

static const char *arrange_columns(alteration *self) {
    silt_ddl_change *change = self->change;
    silt_mysql_table *table = change->table;
    SILT_EACH(old, &self->old->columns) {
        ssize_t origin = old - self->old->columns.items;
        const column_edit *edit = edit_of(self, origin);
        if (edit && (edit->is_dropped || finds_own_place(edit))) continue;
        insert_column(change, table->columns.count, edit ? &edit->column : old, origin);
    }
    SILT_EACH(edit, &self->edits) {
        if (!finds_own_place(edit)) continue;
        size_t at = edit->first ? 0 : table->columns.count;
        if (edit->after && !(at = (size_t)(silt_mysql_table_find(table, edit->after) + 1))) {
            return NOT_UNDERSTOOD;
        }
        insert_column(change, at, &edit->column, edit->origin);
    }
    SILT_EACH(column, &table->columns) {
        if (silt_mysql_table_find(table, column->name) != column - table->columns.items) {
            return NOT_UNDERSTOOD;
        }
    }
    SILT_EACH(edit, &self->edits) {
        if (!edit->fill.data) continue;
        if (!change->fills)
            change->fills = SILT_ARENA_NEW(&table->arena, silt_slice, table->columns.count);
        change->fills[silt_mysql_table_find(table, edit->column.name)] = edit->fill;
    }
    SILT_EACH(part, &self->old->key) {
        for (size_t i = 0; i < change->origins.count; i++) {
            if (change->origins.items[i] == (ssize_t)*part) SILT_PUSH(&table->key, i);
        }
    }
    return silt_mysql_table_is_storable(table) ? NULL : NOT_UNDERSTOOD;
}

void silt_ddl_alter(const silt_ddl_statement *statement, const silt_mysql_table *table,
                    silt_ddl_change *out) {
    *out = (silt_ddl_change){.table = silt_mysql_table_new()};
    out->table->charset = silt_mysql_table_keep(out->table, table->charset);
    out->table->key_name = silt_mysql_table_keep(out->table, table->key_name);
    out->table->hidden_hashes = table->hidden_hashes;
    alteration self = {.lexer = statement->rest, .old = table, .change = out};
    const char *obstacle = statement->ignores_errors ? "ignores errors" : NULL;
    while (!obstacle && self.lexer.token != SILT_DDL_END) obstacle = parse_clause(&self);
    if (!obstacle) obstacle = check_definitions(&self);
    if (!obstacle) obstacle = arrange_columns(&self);
    out->obstacle = obstacle;
    out->edits_columns = self.edits.count > 0;
    SILT_VEC_CLEAR(&self.edits);
}

void silt_ddl_change_clear(silt_ddl_change *change) {
    silt_mysql_table_free(change->table);
    SILT_VEC_CLEAR(&change->origins);
    *change = (silt_ddl_change){0};
}
