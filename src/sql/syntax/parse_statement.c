/* Statements. Each starts with words from the table at the end of this file. */
#include "sql/syntax/parser.h"

void silt_parse_created_name(silt_parser *p, silt_statement *s, const char *what, size_t parts) {
    s->if_not_exists = silt_accept(p, "IF NOT");
    if (s->if_not_exists) silt_expect(p, "EXISTS");
    s->name = silt_parse_path(p, what, parts);
}

const char *silt_parse_comment(silt_parser *p) {
    return silt_accept(p, "COMMENT") ? silt_parse_string(p, "a comment in apostrophes") : NULL;
}

static void parse_create_catalog(silt_parser *p, silt_statement *s) {
    silt_parse_created_name(p, s, "a catalog name", 1);
    s->comment = silt_parse_comment(p);
    silt_expect(p, "WITH");
    s->options = silt_parse_options(p);
}

static void parse_create_database(silt_parser *p, silt_statement *s) {
    silt_parse_created_name(p, s, "a database name", 2);
    s->comment = silt_parse_comment(p);
    if (silt_accept(p, "WITH")) s->options = silt_parse_options(p);
    if (!silt_accept(p, "AS")) return;
    silt_expect(p, "DATABASE");
    s->kind = SILT_SQL_SYNC_DATABASE;
    s->origin.name = silt_parse_path(p, "a database name", 2);
    s->origin.hints = silt_parse_table_hints(p);
    if (silt_accept(p, "INCLUDING ALL")) {
        silt_expect(p, "TABLES");
    } else if (silt_accept(p, "INCLUDING")) {
        silt_expect(p, "TABLE");
        s->origin.included = silt_parse_string(p, "a pattern in apostrophes");
    }
    if (silt_accept(p, "EXCLUDING")) {
        silt_expect(p, "TABLE");
        s->origin.excluded = silt_parse_string(p, "a pattern in apostrophes");
    }
    if (!s->origin.hints.count) s->origin.hints = silt_parse_table_hints(p);
}

static void parse_catalog_name(silt_parser *p, silt_statement *s) {
    s->name = silt_parse_path(p, "a catalog name", 1);
}

static void parse_database_name(silt_parser *p, silt_statement *s) {
    s->name = silt_parse_path(p, "a database name", 2);
}

static void parse_table_name(silt_parser *p, silt_statement *s) {
    s->name = silt_parse_path(p, "a table name", 3);
}

static void parse_drop_catalog(silt_parser *p, silt_statement *s) {
    s->if_exists = silt_accept(p, "IF EXISTS");
    parse_catalog_name(p, s);
}

static void parse_drop_database(silt_parser *p, silt_statement *s) {
    s->if_exists = silt_accept(p, "IF EXISTS");
    parse_database_name(p, s);
    s->cascade = !silt_accept(p, "RESTRICT") && silt_accept(p, "CASCADE");
}

static void parse_drop_table(silt_parser *p, silt_statement *s) {
    s->if_exists = silt_accept(p, "IF EXISTS");
    parse_table_name(p, s);
}

static void parse_show_partitions(silt_parser *p, silt_statement *s) {
    parse_table_name(p, s);
    s->partition = silt_parse_partition(p);
}

static void parse_like(silt_parser *p, silt_statement *s) {
    s->like.negated = silt_accept(p, "NOT");
    s->like.ignores_case = silt_accept(p, "ILIKE");
    if (s->like.ignores_case || silt_accept(p, "LIKE")) {
        s->like.pattern = silt_parse_string(p, "a pattern in apostrophes");
    } else if (s->like.negated) {
        silt_expected(p, "LIKE");
    }
}

static bool accept_container(silt_parser *p) {
    return silt_accept(p, "FROM") || silt_accept(p, "IN");
}

static void parse_show_databases(silt_parser *p, silt_statement *s) {
    if (accept_container(p)) parse_catalog_name(p, s);
    parse_like(p, s);
}

static void parse_show_tables(silt_parser *p, silt_statement *s) {
    if (accept_container(p)) parse_database_name(p, s);
    parse_like(p, s);
}

static void parse_show_columns(silt_parser *p, silt_statement *s) {
    if (!accept_container(p)) silt_expected(p, "FROM");
    parse_table_name(p, s);
    parse_like(p, s);
}

static void parse_describe(silt_parser *p, silt_statement *s) {
    if (silt_peek(p, 1)->kind == SILT_TOKEN_WORD ||
        silt_peek(p, 1)->kind == SILT_TOKEN_QUOTED_NAME) {
        const char *word = silt_upper_case(p, silt_peek(p, 0)->text);
        if (!silt_accept(p, "TABLE")) {
            silt_refuse(p, s->at, silt_arena_printf(p->arena, "DESCRIBE %s", word));
        }
    }
    parse_table_name(p, s);
}

static void parse_setting(silt_parser *p, silt_statement *s) {
    if (silt_peek(p, 0)->kind == SILT_TOKEN_END) return;
    silt_ast_option option = {.at = silt_peek(p, 0)->at};
    option.key = silt_parse_string(p, "a setting's name in apostrophes");
    if (s->kind == SILT_SQL_SET) {
        silt_expect(p, "=");
        option.value = silt_parse_string(p, "a value in apostrophes");
    }
    SILT_ARENA_PUSH(p->arena, &s->options, option);
}

static const struct {
    const char *words;
    silt_statement_kind kind;
    silt_statement_rule *parse; /* NULL if nothing follows the words */
} statements[] = {
    {"INSERT", SILT_SQL_INSERT, silt_parse_insert},
    {"EXECUTE INSERT", SILT_SQL_INSERT, silt_parse_insert},
    {"UPDATE", SILT_SQL_UPDATE, silt_parse_update},
    {"DELETE", SILT_SQL_DELETE, silt_parse_delete},
    {"CALL", SILT_SQL_CALL, silt_parse_call},
    {"CREATE CATALOG", SILT_SQL_CREATE_CATALOG, parse_create_catalog},
    {"CREATE DATABASE", SILT_SQL_CREATE_DATABASE, parse_create_database},
    {"CREATE TABLE", SILT_SQL_CREATE_TABLE, silt_parse_create_table},
    {"CREATE TEMPORARY TABLE", SILT_SQL_CREATE_TABLE, silt_parse_create_table},
    {"CREATE VIEW", SILT_SQL_CREATE_VIEW, silt_parse_create_view},
    {"CREATE TEMPORARY VIEW", SILT_SQL_CREATE_VIEW, silt_parse_create_view},
    {"ALTER TABLE", SILT_SQL_ADD_COLUMNS, silt_parse_alter_table},
    {"DROP CATALOG", SILT_SQL_DROP_CATALOG, parse_drop_catalog},
    {"DROP DATABASE", SILT_SQL_DROP_DATABASE, parse_drop_database},
    {"DROP TABLE", SILT_SQL_DROP_TABLE, parse_drop_table},
    {"TRUNCATE TABLE", SILT_SQL_TRUNCATE, parse_table_name},
    {"USE CATALOG", SILT_SQL_USE_CATALOG, parse_catalog_name},
    {"USE", SILT_SQL_USE_DATABASE, parse_database_name},
    {"SHOW CATALOGS", SILT_SQL_SHOW_CATALOGS, parse_like},
    {"SHOW DATABASES", SILT_SQL_SHOW_DATABASES, parse_show_databases},
    {"SHOW TABLES", SILT_SQL_SHOW_TABLES, parse_show_tables},
    {"SHOW PARTITIONS", SILT_SQL_SHOW_PARTITIONS, parse_show_partitions},
    {"SHOW CURRENT CATALOG", SILT_SQL_SHOW_CURRENT_CATALOG, NULL},
    {"SHOW CURRENT DATABASE", SILT_SQL_SHOW_CURRENT_DATABASE, NULL},
    {"SHOW CREATE TABLE", SILT_SQL_SHOW_CREATE_TABLE, parse_table_name},
    {"SHOW COLUMNS", SILT_SQL_DESCRIBE, parse_show_columns},
    {"DESCRIBE", SILT_SQL_DESCRIBE, parse_describe},
    {"DESC", SILT_SQL_DESCRIBE, parse_describe},
    {"SET", SILT_SQL_SET, parse_setting},
    {"RESET", SILT_SQL_RESET, parse_setting},
    {"SHOW JOBS", SILT_SQL_SHOW_JOBS, NULL},
    {"STOP JOB", SILT_SQL_STOP_JOB, silt_parse_stop_job},
    {"EXECUTE STATEMENT SET", SILT_SQL_STATEMENT_SET, silt_parse_statement_set},
    {"BEGIN STATEMENT SET", SILT_SQL_BEGIN_SET, NULL},
    {"END", SILT_SQL_END_SET, NULL},
    {"EXPLAIN", SILT_SQL_EXPLAIN, silt_parse_explain},
    {"EXIT", SILT_SQL_EXIT, NULL},
    {"QUIT", SILT_SQL_EXIT, NULL},
};

/* The rest of Flink's statements, so that each is refused by name. The first match counts. */
static const char *const unsupported[] = {
    "CREATE FUNCTION",
    "CREATE OR REPLACE",
    "CREATE MATERIALIZED TABLE",
    "REPLACE TABLE",
    "ALTER DATABASE",
    "ALTER CATALOG",
    "ALTER VIEW",
    "ALTER FUNCTION",
    "ALTER MATERIALIZED TABLE",
    "DROP VIEW",
    "DROP TEMPORARY",
    "DROP FUNCTION",
    "DROP MATERIALIZED TABLE",
    "MERGE",
    "ANALYZE",
    "USE MODULES",
    "LOAD MODULE",
    "UNLOAD MODULE",
    "ADD JAR",
    "REMOVE JAR",
    "SHOW VIEWS",
    "SHOW JARS",
    "SHOW FUNCTIONS",
    "SHOW USER FUNCTIONS",
    "SHOW MODULES",
    "SHOW PROCEDURES",
    "SHOW CREATE VIEW",
    "SHOW CREATE CATALOG",
    "HELP",
    NULL,
};

/* For a first word that is known and a second that is not. */
static void reject_second_word(silt_parser *p, const char *first) {
    size_t skip = strlen(first) + 1;
    SILT_LOCAL(silt_buf) choices = {0};
    for (size_t i = 0; i < SILT_COUNT(statements); i++) {
        const char *words = statements[i].words;
        if (!silt_starts_with(words, first) || words[skip - 1] != ' ') continue;
        silt_accept(p, words + skip);
        silt_buf_printf(&choices, "%s%s", choices.size ? ", " : "", words + skip);
    }
    const char *list = silt_buf_text(&choices);
    silt_expected(p, strchr(list, ',') ? silt_arena_printf(p->arena, "one of %s", list) : list);
}

void silt_parse_statement(silt_parser *p, silt_statement *s) {
    silt_refuse_any(p, unsupported);
    for (size_t i = 0; i < SILT_COUNT(statements); i++) {
        if (!silt_accept(p, statements[i].words)) continue;
        s->kind = statements[i].kind;
        s->is_temporary = strstr(statements[i].words, "TEMPORARY") != NULL;
        if (statements[i].parse) statements[i].parse(p, s);
        return;
    }
    const char *first =
        silt_accept_any(p, (const char *[]){"CREATE", "ALTER", "DROP", "TRUNCATE", "SHOW", NULL});
    size_t start = p->next;
    if (first) {
        reject_second_word(p, first);
    } else if (silt_accept_any(p,
                               (const char *[]){"SELECT", "WITH", "VALUES", "TABLE", "(", NULL})) {
        p->next = start;
        s->kind = SILT_SQL_QUERY;
        s->query = silt_parse_query(p);
    } else {
        silt_expected(p, "a statement");
    }
}
