#include "check.h"
#include "sql/syntax/ast.h"
#include "sql/syntax/lexer.h"

static silt_arena arena;

static silt_status parse(const char *text, silt_statement **out) {
    silt_arena_clear(&arena);
    silt_script script = {silt_slice_of(text), 0};
    return silt_sql_parse(&script, &arena, out, &err);
}

/* The tree with every call as (NAME argument...). */
static void print_tree(const silt_ast_expr *expr, silt_buf *out) {
    SILT_EACH(part, &expr->path) {
        silt_buf_printf(out, "%s%s", part == expr->path.items ? "" : ".", part->text);
    }
    if (expr->kind == SILT_AST_SUBQUERY) silt_buf_add_text(out, "query");
    silt_buf_add_slice(out, expr->text);
    if (!expr->args.count) return;
    silt_buf_printf(out, "(%s", expr->name);
    SILT_EACH(arg, &expr->args) {
        silt_buf_add_char(out, ' ');
        print_tree(*arg, out);
    }
    silt_buf_add_char(out, ')');
}

TEST(tokens_lose_their_quotes_and_statements_end_at_semicolons) {
    silt_script script = {silt_slice_of(";a$1 `b``;` 'c'';' -- ;\n x'6A' 1.e-3<=/*;*/.5; z"), 0};
    const char *const texts[] = {"a$1", "b`;", "c';", "j", "1.e-3", "<=", ".5", ""};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    CHECK(silt_sql_lex(&script, &arena, &tokens, &err));
    assert_int_equal(tokens.count, SILT_COUNT(texts));
    for (size_t i = 0; i < tokens.count; i++) {
        assert_true(silt_slice_equal(tokens.items[i].text, silt_slice_of(texts[i])));
    }
    assert_string_equal(script.text.data + script.offset, " z");
}

TEST(operators_bind_as_in_flink) {
    const char *const cases[][2] = {
        {"a - b - c * -d", "(- (- a b) (* c (unary - d)))"},
        {"a OR b AND NOT c = d OR e", "(OR a (AND b (NOT (= c d))) e)"},
        {"a NOT BETWEEN 1 AND 2 AND b", "(AND (NOT (BETWEEN a 1 2)) b)"},
        {"a + 1 IS NOT NULL", "(NOT (IS NULL (+ a 1)))"},
        {"t.r[1].x || -2", "(|| (x ([] t.r 1)) -2)"},
        {"((SELECT 1) + 2)", "(+ query 2)"},
        {"((SELECT 1) UNION (SELECT 2))", "query"},
        {"a < ALL (SELECT 1)", "(NOT (>= a))"},
        {"trim(trailing 'x' from comment)", "(RTRIM comment x)"},
        {"position(a in b)", "(POSITION a b)"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO_FREE char *text = silt_sprintf("SELECT %s", cases[i][0]);
        silt_statement *statement = NULL;
        CHECK(parse(text, &statement));
        SILT_LOCAL(silt_buf) tree = {0};
        print_tree(statement->query->items.items[0].expr, &tree);
        assert_string_equal(silt_buf_text(&tree), cases[i][1]);
    }
}

TEST(a_hint_belongs_to_its_table_even_between_comments) {
    silt_statement *statement = NULL;
    CHECK(parse("SELECT * FROM t -- 从\n/*+ OPTIONS('a'='*/') */\n-- b\n AS u", &statement));
    const silt_ast_from *from = statement->query->from;
    assert_string_equal(from->hints.items[0].value, "*/");
    assert_string_equal(from->alias.text, "u");
}

TEST(a_call_has_named_or_positional_arguments) {
    silt_statement *call = NULL;
    CHECK(parse("CALL c.sys.compact(`table` => 'd.t', partitions => 'p=1')", &call));
    assert_int_equal(call->name.count, 3);
    assert_int_equal(call->arguments.count, 2);
    assert_string_equal(call->arguments.items[0].alias.text, "table");
    CHECK(parse("CALL sys.rollback_to('d.t', -1)", &call));
    assert_null(call->arguments.items[1].alias.text);
    assert_int_equal(call->arguments.items[1].expr->kind, SILT_AST_NUMBER);
}

TEST(update_and_delete_have_a_target_with_hints_and_an_alias) {
    silt_statement *s = NULL;
    CHECK(parse("UPDATE d.t /*+ OPTIONS('k' = 'v') */ u SET u.a = 1, b = a = 2 WHERE c", &s));
    assert_string_equal(s->target->alias.text, "u");
    assert_string_equal(s->options.items[0].key, "k");
    assert_string_equal(s->assignments.items[0].alias.text, "a");
    assert_string_equal(s->assignments.items[1].expr->name, "=");
    assert_non_null(s->where);
    CHECK(parse("UPDATE t SET a = 1", &s));
    assert_null(s->target->alias.text);
    CHECK(parse("DELETE FROM t AS u", &s));
    assert_int_equal(s->kind, SILT_SQL_DELETE);
    assert_null(s->where);
}

TEST(errors_give_the_place_and_the_cause) {
    const char *const cases[][2] = {
        {"SELECT\r\n '数据', 'open", "line 2, column 8: this string has no closing '"},
        {"SELECT 1 /* open", "column 10: this comment has no closing */"},
        {"SELECT \"a\"", "unexpected character \""},
        {"SELECT 1a", "neither a number nor a name"},
        {"SELECT (1", "column 10: expected ')', but found the end of the statement"},
        {"SELECT a, FROM t", "expected an expression, but found 'FROM'"},
        {"SELECT 1 FROM a.b.c.d", "too many parts"},
        {"SHOW TABELS", "expected one of CATALOGS, DATABASES, TABLES"},
        {"TRUNCATE t", "expected TABLE, but found 't'"},
        {"ALTER TABLE t CHANGE a b INT", "expected ADD, MODIFY, DROP, RENAME, SET or RESET"},
        {"CALL sys.p(a => 1, 2)", "column 20: give the arguments either all by name or all by"},
        {"CALL sys.p(1, a => 2)", "column 15: give the arguments either all by name or all by"},
        {"CREATE TABLE t LIKE u (EXCLUDING ALL INCLUDING ALL)", "ALL has a rule already"},
        {"CREATE TABLE t (a TEXT)", "Flink SQL has no type TEXT"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        silt_statement *statement = NULL;
        CHECK_FAILS(parse(cases[i][0], &statement), SILT_EINVALID, cases[i][1]);
    }
}

TEST(errors_do_not_repeat_what_may_be_a_password) {
    const char *const cases[] = {"CREATE CATALOG c WITH ('password' 'hunter2')",
                                 "CREATE CATALOG c WITH ('password' = hunter2)"};
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        silt_statement *statement = NULL;
        CHECK_FAILS(parse(cases[i], &statement), SILT_EINVALID, "expected");
        assert_null(strstr(err.message, "hunter2"));
    }
}

TEST(a_shell_waits_for_the_semicolon_that_ends_the_statement) {
    const char *const complete[] = {
        "",
        "-- a comment",
        "SELECT 1; -- more",
        "SELECT ';'; SELECT \"x\";",
        "SET path=file:///it's;",
        "BEGIN STATEMENT SET;",
        "explain execute statement set begin INSERT INTO t VALUES 1; end;",
    };
    const char *const incomplete[] = {
        "SELECT 1",
        "SELECT ';",
        "SELECT 1 -- ;",
        "SELECT 1; /* ;",
        "SELECT 1; SELECT `a;",
        "EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES 1;",
        "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT CASE WHEN a THEN 1 END;",
    };
    for (size_t i = 0; i < SILT_COUNT(complete); i++) {
        assert_true(silt_sql_is_complete(silt_slice_of(complete[i])));
    }
    for (size_t i = 0; i < SILT_COUNT(incomplete); i++) {
        assert_false(silt_sql_is_complete(silt_slice_of(incomplete[i])));
    }
}

TEST(a_copied_database_names_its_tables_and_options) {
    silt_statement *statement = NULL;
    CHECK(parse("CREATE DATABASE IF NOT EXISTS d WITH ('bucket' = '2') AS DATABASE m.shop "
                "INCLUDING TABLE 'a.*' EXCLUDING TABLE 'ab' /*+ OPTIONS('server-id' = '7') */",
                &statement));
    assert_int_equal(statement->kind, SILT_SQL_SYNC_DATABASE);
    assert_string_equal(statement->origin.name.items[1].text, "shop");
    assert_string_equal(statement->origin.included, "a.*");
    assert_string_equal(statement->origin.excluded, "ab");
    assert_string_equal(statement->origin.hints.items[0].value, "7");
}

TEST(what_is_unsupported_is_named) {
    const char *const cases[][2] = {
        {"add jar '/lib/a.jar'", "ADD JAR"},
        {"CREATE TEMPORARY SYSTEM FUNCTION f AS 'F'", "CREATE TEMPORARY SYSTEM FUNCTION"},
        {"USE MODULES hive, core", "USE MODULES"},
        {"ALTER TABLE t ADD PARTITION (p = 1)", "ADD PARTITION"},
        {"ALTER TABLE t DROP r.a", "a field of a ROW"},
        {"UPDATE t SET r.a = 1", "one field of a ROW"},
        {"CREATE TABLE t (a INT) DISTRIBUTED BY (a)", "DISTRIBUTED"},
        {"WITH RECURSIVE t AS (SELECT 1) TABLE t", "WITH RECURSIVE"},
        {"SELECT * FROM TABLE(split(a))", "the table function SPLIT"},
        {"SELECT * FROM t MATCH_RECOGNIZE (", "MATCH_RECOGNIZE"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        silt_statement *statement = NULL;
        CHECK_FAILS(parse(cases[i][0], &statement), SILT_EUNSUPPORTED, cases[i][1]);
    }
}

TEST(every_kind_of_nesting_has_a_limit) {
    const char *const cases[][2] = {
        {"SELECT ", "("},
        {"SELECT ", "NOT "},
        {"SELECT ", "- "},
        {"SELECT 1", " + 1"},
        {"SELECT a", "[1]"},
        {"SELECT a", " IS NULL"},
        {"SELECT ", "POSITION("},
        {"SELECT ", "SUM(a) OVER (ROWS "},
        {"", "("},
        {"", "SELECT * FROM ("},
        {"SELECT * FROM ", "("},
        {"SELECT * FROM t", ", t"},
        {"SELECT 1", " EXCEPT SELECT 1"},
        {"SELECT 1 GROUP BY ", "GROUPING SETS ("},
        {"WITH ", "a AS (TABLE t), "},
        {"CREATE TABLE t (a ", "ARRAY<"},
        {"CREATE TABLE t (a INT", " ARRAY"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_LOCAL(silt_buf) text = {0};
        silt_buf_add_text(&text, cases[i][0]);
        for (int level = 0; level < 20000; level++) silt_buf_add_text(&text, cases[i][1]);
        silt_statement *statement = NULL;
        CHECK_FAILS(parse(silt_buf_text(&text), &statement), SILT_EINVALID,
                    "deeper than the limit");
    }
}

static void shuffle(const char *whole, int rounds) {
    size_t size = strlen(whole);
    uint64_t seed = 1;
    silt_statement *statement = NULL;
    CHECK(parse(whole, &statement));
    for (int round = 0; round < rounds; round++) {
        int head = (int)(next_random(&seed) % size);
        SILT_AUTO_FREE char *text =
            silt_sprintf("%.*s%s", head, whole, whole + next_random(&seed) % (size + 1));
        if (parse(text, &statement) != SILT_OK) assert_non_null(strstr(err.message, "line 1, col"));
    }
}

TEST(a_statement_cut_or_shuffled_anywhere_parses_or_says_where_it_fails) {
    shuffle("INSERT INTO t PARTITION (p = U&'\\00e9') (a) WITH w(x) AS (VALUES (1), 2) "
            "SELECT CASE a WHEN 1 THEN CAST(b AS MAP<INT, ROW<c DATE>>) END, SUM(a) "
            "OVER (ORDER BY t - INTERVAL '1' DAY ROWS 1 PRECEDING) FROM w LEFT JOIN "
            "UNNEST(ARRAY[x'00']) u(y) ON a IN (TABLE w) GROUP BY CUBE(a) LIMIT 1",
            5000);
    shuffle("ALTER TABLE IF EXISTS d.t MODIFY (a INT COMMENT 'c' FIRST, b DATE AFTER a)", 1000);
    shuffle("ALTER TABLE t DROP IF EXISTS PARTITION (a = 1, b = 'x'), PARTITION (a = 2)", 1000);
    shuffle("CREATE TABLE t (a INT) LIKE u (EXCLUDING ALL, OVERWRITING OPTIONS)", 1000);
    shuffle("UPDATE t /*+ OPTIONS('k' = 'v') */ AS u SET u.a = 1, b = 2 WHERE c", 1000);
    shuffle("CALL sys.compact(`table` => 'd.t', n => 1)", 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_lose_their_quotes_and_statements_end_at_semicolons),
        cmocka_unit_test(operators_bind_as_in_flink),
        cmocka_unit_test(a_hint_belongs_to_its_table_even_between_comments),
        cmocka_unit_test(a_call_has_named_or_positional_arguments),
        cmocka_unit_test(update_and_delete_have_a_target_with_hints_and_an_alias),
        cmocka_unit_test(errors_give_the_place_and_the_cause),
        cmocka_unit_test(errors_do_not_repeat_what_may_be_a_password),
        cmocka_unit_test(a_shell_waits_for_the_semicolon_that_ends_the_statement),
        cmocka_unit_test(a_copied_database_names_its_tables_and_options),
        cmocka_unit_test(what_is_unsupported_is_named),
        cmocka_unit_test(every_kind_of_nesting_has_a_limit),
        cmocka_unit_test(a_statement_cut_or_shuffled_anywhere_parses_or_says_where_it_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
