/* Sorts a statement by its kind, and finds the tables that it names. */
#include <ctype.h>

#include "source/mysql/schema/ddl.h"

#define OTHER_OBJECTS                                                                              \
    "DATABASE SCHEMA VIEW PROCEDURE FUNCTION AGGREGATE TRIGGER EVENT USER ROLE SERVER INSTANCE "   \
    "TABLESPACE UNDO LOGFILE RESOURCE INDEX UNIQUE FULLTEXT SPATIAL TEMPORARY ALGORITHM "          \
    "DEFINER SQL SEQUENCE PACKAGE"

typedef struct {
    silt_ddl_lexer lexer;
    const char *database;
    silt_ddl_statement *statement;
} parser;

static bool add_table(parser *self) {
    silt_ddl_name name = {self->database, silt_ddl_take_name(&self->lexer)};
    if (silt_ddl_accept(&self->lexer, ".")) {
        if (name.table) name.database = name.table;
        name.table = silt_ddl_take_name(&self->lexer);
    }
    if (name.table) SILT_PUSH(&self->statement->names, name);
    if (silt_ddl_accept(&self->lexer, "WAIT")) silt_ddl_advance(&self->lexer);
    silt_ddl_accept(&self->lexer, "NOWAIT");
    return name.table;
}

static silt_ddl_kind replace_tables(parser *self, const char *verb) {
    self->statement->verb = verb;
    silt_ddl_accept(&self->lexer, "TABLE TABLES");
    silt_ddl_accept_condition(&self->lexer);
    do {
        if (!add_table(self)) return SILT_DDL_UNKNOWN;
    } while (silt_ddl_accept(&self->lexer, ", TO"));
    return SILT_DDL_REPLACE_TABLES;
}

static silt_ddl_kind other_object(const parser *self) {
    return silt_ddl_is(&self->lexer, OTHER_OBJECTS) ? SILT_DDL_HARMLESS : SILT_DDL_UNKNOWN;
}

static silt_ddl_kind drop_database(parser *self, const char *verb) {
    self->statement->verb = verb;
    silt_ddl_accept_condition(&self->lexer);
    silt_ddl_name name = {silt_ddl_take_name(&self->lexer), NULL};
    SILT_PUSH(&self->statement->names, name);
    return name.database ? SILT_DDL_DROP_DATABASE : SILT_DDL_UNKNOWN;
}

static silt_ddl_kind drop_index(parser *self, const char *verb) {
    silt_ddl_lexer *lexer = &self->lexer;
    self->statement->verb = verb;
    silt_ddl_accept_condition(lexer);
    self->statement->index = silt_ddl_take_name(lexer);
    if (silt_ddl_accept(lexer, "USING TYPE")) silt_ddl_advance(lexer);
    bool is_whole = self->statement->index && silt_ddl_accept(lexer, "ON") && add_table(self);
    return is_whole ? SILT_DDL_DROP_INDEX : SILT_DDL_UNKNOWN;
}

/* MariaDB drops what has the name first. */
static silt_ddl_kind parse_replace(parser *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    const char *verb = "CREATE OR REPLACE";
    if (silt_ddl_is(lexer, "TABLE") || silt_ddl_accept(lexer, "SEQUENCE"))
        return replace_tables(self, verb);
    if (silt_ddl_accept(lexer, "DATABASE SCHEMA")) return drop_database(self, verb);
    silt_ddl_accept(lexer, "UNIQUE FULLTEXT SPATIAL");
    return silt_ddl_accept(lexer, "INDEX") ? drop_index(self, verb) : other_object(self);
}

static silt_ddl_kind parse_create(parser *self) {
    if (silt_ddl_accept_both(&self->lexer, "OR", "REPLACE")) return parse_replace(self);
    if (!silt_ddl_accept(&self->lexer, "TABLE")) return other_object(self);
    self->statement->verb = "CREATE TABLE";
    self->statement->is_conditional = silt_ddl_is(&self->lexer, "IF");
    silt_ddl_accept_condition(&self->lexer);
    return add_table(self) ? SILT_DDL_CREATE_TABLE : SILT_DDL_UNKNOWN;
}

static silt_ddl_kind parse_drop(parser *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    if (silt_ddl_is(lexer, "TABLE TABLES")) return replace_tables(self, "DROP TABLE");
    if (silt_ddl_accept(lexer, "TEMPORARY")) return SILT_DDL_HARMLESS;
    if (silt_ddl_accept(lexer, "DATABASE SCHEMA")) return drop_database(self, "DROP DATABASE");
    return silt_ddl_accept(lexer, "INDEX") ? drop_index(self, "DROP INDEX") : other_object(self);
}

/* RENAME TO, EXCHANGE PARTITION ... WITH TABLE and CONVERT [... TO] TABLE name a second table. */
static void add_second_tables(parser *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    while (lexer->token != SILT_DDL_END) {
        if (silt_ddl_accept(lexer, "RENAME")) {
            if (silt_ddl_is(lexer, "COLUMN INDEX KEY")) continue;
            silt_ddl_accept(lexer, "TO AS =");
            self->statement->renames = true;
            add_table(self);
        } else if (silt_ddl_accept_both(lexer, "WITH TO CONVERT", "TABLE")) {
            add_table(self);
        } else {
            silt_ddl_skip(lexer);
        }
    }
}

static silt_ddl_kind parse_alter(parser *self) {
    silt_ddl_accept(&self->lexer, "ONLINE");
    self->statement->ignores_errors = silt_ddl_accept(&self->lexer, "IGNORE");
    silt_ddl_accept(&self->lexer, "ONLINE");
    if (!silt_ddl_accept(&self->lexer, "TABLE")) return other_object(self);
    self->statement->verb = "ALTER TABLE";
    silt_ddl_accept_condition(&self->lexer);
    if (!add_table(self)) return SILT_DDL_UNKNOWN;
    self->statement->rest = self->lexer;
    add_second_tables(self);
    return SILT_DDL_ALTER_TABLE;
}

static silt_ddl_kind parse_statement(parser *self) {
    silt_ddl_lexer *lexer = &self->lexer;
    while (silt_ddl_accept_both(lexer, "SET", "STATEMENT")) {
        while (lexer->token != SILT_DDL_END && !silt_ddl_accept(lexer, "FOR")) silt_ddl_skip(lexer);
    }
    if (silt_ddl_accept(lexer, "CREATE")) return parse_create(self);
    if (silt_ddl_accept(lexer, "ALTER")) return parse_alter(self);
    if (silt_ddl_accept(lexer, "DROP")) return parse_drop(self);
    if (silt_ddl_accept(lexer, "TRUNCATE")) return replace_tables(self, "TRUNCATE");
    if (silt_ddl_accept(lexer, "REPAIR")) return replace_tables(self, "REPAIR TABLE");
    if (silt_ddl_accept_both(lexer, "RENAME", "TABLE TABLES")) {
        self->statement->renames = true;
        return replace_tables(self, "RENAME TABLE");
    }
    bool is_harmless = lexer->token == SILT_DDL_END ||
                       silt_ddl_is(lexer, "RENAME GRANT REVOKE SET FLUSH ANALYZE OPTIMIZE "
                                          "SAVEPOINT RELEASE INSTALL UNINSTALL");
    return is_harmless ? SILT_DDL_HARMLESS : SILT_DDL_UNKNOWN;
}

void silt_ddl_parse(silt_slice sql, uint64_t sql_mode, const char *database,
                    silt_ddl_statement *out) {
    *out = (silt_ddl_statement){0};
    out->rest = silt_ddl_start(sql, sql_mode, &out->arena);
    parser self = {out->rest, database, out};
    out->kind = parse_statement(&self);
}

void silt_ddl_statement_clear(silt_ddl_statement *statement) {
    SILT_VEC_CLEAR(&statement->names);
    silt_arena_clear(&statement->arena);
}

void silt_ddl_mentions(silt_ddl_statement *statement, silt_map *out) {
    for (silt_ddl_lexer lexer = statement->rest; lexer.token != SILT_DDL_END;) {
        char *name = silt_ddl_take_name(&lexer);
        if (!name) {
            silt_ddl_advance(&lexer);
            continue;
        }
        for (char *c = name; *c; c++) *c = (char)tolower((uint8_t)*c);
        silt_map_mark(out, name);
    }
}
