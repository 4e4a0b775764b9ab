/* Statements. Each starts with words from the table at the end of this file. */
#include "sql/syntax/parser.h"

void silt_parse_created_name(silt_parser *p, silt_statement *s, const char *what, size_t parts) {
    s->if_not_exists = silt_accept(p, "IF NOT");
    if (s->if_not_exists) silt_expect(p, "EXISTS");
    if (s->if_not_exists && s->replaces) silt_refuse(p, s->at, "REPLACE with IF NOT EXISTS");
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

/* A catalog may be named `catalog`. */
static void parse_use(silt_parser *p, silt_statement *s) {
    if (!silt_sees(p, "CATALOG .") && silt_accept(p, "CATALOG")) {
        s->kind = SILT_SQL_USE_CATALOG;
        parse_catalog_name(p, s);
    } else {
        if (silt_sees(p, "MODULES") && silt_peek(p, 1)->kind == SILT_TOKEN_WORD) {
            silt_refuse(p, s->at, "USE MODULES");
        }
        parse_database_name(p, s);
    }
}

static void parse_alter_database(silt_parser *p, silt_statement *s) {
    parse_database_name(p, s);
    silt_expect(p, "SET");
    s->options = silt_parse_options(p);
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

/* A word is a keyword here only if a name follows it. */
static bool accept_before_name(silt_parser *p, const char *word) {
    silt_token_kind next = silt_peek(p, 1)->kind;
    return (next == SILT_TOKEN_WORD || next == SILT_TOKEN_QUOTED_NAME) && silt_accept(p, word);
}

static void parse_describe(silt_parser *p, silt_statement *s) {
    if (silt_peek(p, 1)->kind == SILT_TOKEN_STRING && silt_accept(p, "JOB")) {
        s->kind = SILT_SQL_DESCRIBE_JOB;
        silt_parse_job_id(p, s);
        return;
    }
    if (accept_before_name(p, "CATALOG")) {
        s->kind = SILT_SQL_DESCRIBE_CATALOG;
    } else if (accept_before_name(p, "DATABASE")) {
        s->kind = SILT_SQL_DESCRIBE_DATABASE;
    } else if (!accept_before_name(p, "TABLE")) {
        accept_before_name(p, "VIEW");
    }
    s->is_extended = accept_before_name(p, "EXTENDED");
    static const char *const others[] = {"FUNCTION", "MODEL", "MATERIALIZED TABLE"};
    bool has_second =
        silt_peek(p, 1)->kind != SILT_TOKEN_END && !silt_token_is(silt_peek(p, 1), ".");
    for (size_t i = 0; has_second && i < SILT_COUNT(others); i++) {
        if (!silt_sees(p, others[i])) continue;
        silt_refuse(p, s->at, silt_arena_printf(p->arena, "DESCRIBE %s", others[i]));
    }
    (s->kind == SILT_SQL_DESCRIBE_CATALOG    ? parse_catalog_name
     : s->kind == SILT_SQL_DESCRIBE_DATABASE ? parse_database_name
                                             : parse_table_name)(p, s);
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
    {"CREATE OR REPLACE TABLE", SILT_SQL_CREATE_TABLE, silt_parse_create_table},
    {"CREATE OR REPLACE TEMPORARY TABLE", SILT_SQL_CREATE_TABLE, silt_parse_create_table},
    {"CREATE OR REPLACE VIEW", SILT_SQL_CREATE_VIEW, silt_parse_create_view},
    {"CREATE OR REPLACE TEMPORARY VIEW", SILT_SQL_CREATE_VIEW, silt_parse_create_view},
    {"REPLACE TABLE", SILT_SQL_CREATE_TABLE, silt_parse_create_table},
    {"ALTER DATABASE", SILT_SQL_ALTER_DATABASE, parse_alter_database},
    {"ALTER VIEW", SILT_SQL_ALTER_VIEW, silt_parse_alter_view},
    {"ALTER TABLE", SILT_SQL_ADD_COLUMNS, silt_parse_alter_table},
    {"DROP CATALOG", SILT_SQL_DROP_CATALOG, parse_drop_catalog},
    {"DROP DATABASE", SILT_SQL_DROP_DATABASE, parse_drop_database},
    {"DROP TABLE", SILT_SQL_DROP_TABLE, parse_drop_table},
    {"DROP TEMPORARY TABLE", SILT_SQL_DROP_TABLE, parse_drop_table},
    {"DROP VIEW", SILT_SQL_DROP_VIEW, parse_drop_table},
    {"DROP TEMPORARY VIEW", SILT_SQL_DROP_VIEW, parse_drop_table},
    {"TRUNCATE TABLE", SILT_SQL_TRUNCATE, parse_table_name},
    {"USE", SILT_SQL_USE_DATABASE, parse_use},
    {"SHOW CATALOGS", SILT_SQL_SHOW_CATALOGS, parse_like},
    {"SHOW DATABASES", SILT_SQL_SHOW_DATABASES, parse_show_databases},
    {"SHOW TABLES", SILT_SQL_SHOW_TABLES, parse_show_tables},
    {"SHOW VIEWS", SILT_SQL_SHOW_VIEWS, parse_show_tables},
    {"SHOW PARTITIONS", SILT_SQL_SHOW_PARTITIONS, parse_show_partitions},
    {"SHOW CURRENT CATALOG", SILT_SQL_SHOW_CURRENT_CATALOG, NULL},
    {"SHOW CURRENT DATABASE", SILT_SQL_SHOW_CURRENT_DATABASE, NULL},
    {"SHOW CREATE TABLE", SILT_SQL_SHOW_CREATE_TABLE, parse_table_name},
    {"SHOW CREATE VIEW", SILT_SQL_SHOW_CREATE_VIEW, parse_table_name},
    {"SHOW CREATE CATALOG", SILT_SQL_SHOW_CREATE_CATALOG, parse_catalog_name},
    {"SHOW FUNCTIONS", SILT_SQL_SHOW_FUNCTIONS, parse_show_tables},
    {"SHOW USER FUNCTIONS", SILT_SQL_SHOW_USER_FUNCTIONS, parse_show_tables},
    {"SHOW PROCEDURES", SILT_SQL_SHOW_PROCEDURES, parse_show_tables},
    {"SHOW MODULES", SILT_SQL_SHOW_MODULES, NULL},
    {"SHOW JARS", SILT_SQL_SHOW_JARS, NULL},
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

/* The rest of Flink's statements, so that each is refused by name. */
static void refuse_unsupported(silt_parser *p) {
    static const char *const needing_java[] = {"ADD JAR",
                                               "REMOVE JAR",
                                               "LOAD MODULE",
                                               "UNLOAD MODULE",
                                               "CREATE FUNCTION",
                                               "CREATE TEMPORARY FUNCTION",
                                               "ALTER FUNCTION",
                                               "DROP FUNCTION",
                                               "ALTER TEMPORARY FUNCTION",
                                               "DROP TEMPORARY FUNCTION",
                                               "CREATE TEMPORARY SYSTEM FUNCTION",
                                               "ALTER TEMPORARY SYSTEM FUNCTION",
                                               "DROP TEMPORARY SYSTEM FUNCTION",
                                               NULL};
    static const char *const others[] = {"CREATE MATERIALIZED TABLE",
                                         "ALTER MATERIALIZED TABLE",
                                         "DROP MATERIALIZED TABLE",
                                         "SHOW MATERIALIZED TABLES",
                                         "SHOW CREATE MATERIALIZED TABLE",
                                         "CREATE OR ALTER",
                                         "CREATE MODEL",
                                         "CREATE TEMPORARY MODEL",
                                         "ALTER MODEL",
                                         "DROP MODEL",
                                         "SHOW MODELS",
                                         "SHOW CREATE MODEL",
                                         "CREATE EXTERNAL TABLE",
                                         "ALTER CATALOG",
                                         "MERGE",
                                         "UPSERT",
                                         "ANALYZE",
                                         "COMPILE PLAN",
                                         "COMPILE AND EXECUTE PLAN",
                                         "EXECUTE PLAN",
                                         "SHOW FULL MODULES",
                                         "HELP",
                                         NULL};
    if (p->report.failed) return;
    silt_refuse_any(p, needing_java);
    if (p->report.failed) {
        silt_error_cure(p->report.err,
                        "Silt runs no Java: its connectors and functions are built in");
    }
    silt_refuse_any(p, others);
}

/* For a start that is known, with the next word not. Goes as far as any statement matches. */
static void reject_next_word(silt_parser *p, const char *start) {
    size_t skip = strlen(start) + 1;
    SILT_LOCAL(silt_strings) choices = {0};
    for (size_t i = 0; i < SILT_COUNT(statements); i++) {
        const char *words = statements[i].words;
        if (!silt_starts_with(words, start) || words[skip - 1] != ' ') continue;
        const char *word = silt_arena_copy(p->arena, words + skip, strcspn(words + skip, " "));
        if (silt_accept(p, word)) {
            reject_next_word(p, silt_arena_printf(p->arena, "%s %s", start, word));
            return;
        }
        if (silt_strings_find(&choices, word) < 0) silt_strings_add(&choices, word);
    }
    SILT_LOCAL(silt_buf) list = {0};
    if (choices.count > 1) silt_buf_add_text(&list, "one of ");
    silt_strings_join(&choices, ", ", &list);
    silt_expected(p, silt_buf_text(&list));
}

void silt_parse_statement(silt_parser *p, silt_statement *s) {
    refuse_unsupported(p);
    for (size_t i = 0; i < SILT_COUNT(statements); i++) {
        const char *words = statements[i].words;
        if (!silt_accept(p, words)) continue;
        s->kind = statements[i].kind;
        s->is_temporary = strstr(words, "TEMPORARY") != NULL;
        s->replaces = strstr(words, "REPLACE") != NULL;
        s->must_exist = silt_starts_with(words, "REPLACE");
        if (statements[i].parse) statements[i].parse(p, s);
        return;
    }
    const char *first =
        silt_accept_any(p, (const char *[]){"CREATE", "ALTER", "DROP", "TRUNCATE", "SHOW",
                                            "EXECUTE", "BEGIN", "STOP", "REPLACE", NULL});
    size_t start = p->next;
    if (first) {
        reject_next_word(p, first);
    } else if (silt_accept_any(p,
                               (const char *[]){"SELECT", "WITH", "VALUES", "TABLE", "(", NULL})) {
        p->next = start;
        s->kind = SILT_SQL_QUERY;
        s->query = silt_parse_query(p);
    } else {
        silt_expected(p, "a statement");
    }
}
