/* The program's own rows, into tables and views. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "support.h"

enum { MANY = 20000 };

static silt_appender *open_table(const char *name) {
    silt_appender *table = NULL;
    OK(silt_appender_open_table(env, name, &table, &failure));
    return table;
}

TEST(a_table_shows_rows_once_they_are_committed) {
    RUN("CREATE TABLE `user` (name STRING PRIMARY KEY NOT ENFORCED, score INT)");
    silt_appender *t = open_table("`default`.`user`");
    assert_string_equal(silt_appender_column_type(t, 0), "STRING NOT NULL");
    OK(add(t, SILT_ROW_INSERT, "ann", 1));
    OK(add(t, SILT_ROW_INSERT, "bo", 2));
    assert_string_equal(rows_of("TABLE `user`"), "");
    OK(silt_appender_commit(t, &failure));
    OK(add(t, SILT_ROW_UPDATE_AFTER, "ann", 3));
    OK(add(t, SILT_ROW_DELETE, "bo", 2));
    assert_string_equal(rows_of("SELECT * FROM `user` ORDER BY name"), "+I(ann, 1) +I(bo, 2)");
    OK(silt_appender_finish(t, &failure));
    FAILS(add(t, SILT_ROW_INSERT, "cy", 1), SILT_ERR_MISUSE, "finished");
    silt_appender_close(t);

    t = open_table("`user`");
    OK(add(t, SILT_ROW_INSERT, "never committed", 1));
    silt_appender_close(t);
    assert_string_equal(rows_of("TABLE `user`"), "+I(ann, 3)");
    FAILS(silt_appender_open_table(env, "usr", &t, &failure), SILT_ERR_NOT_FOUND, "usr");
}

TEST(values_convert_as_in_sql_and_a_bad_one_drops_its_row) {
    RUN("SET 'table.local-time-zone' = 'Asia/Shanghai'");
    RUN("CREATE TABLE t (s STRING NOT NULL, i TINYINT, d DECIMAL(5, 2), f FLOAT, b BOOLEAN, y "
        "BYTES, "
        "ts TIMESTAMP(3), z TIMESTAMP_LTZ(0), dt DATE, tm TIME(3), a ARRAY<INT>)");
    silt_appender *t = open_table("t");
    OK(silt_appender_set_time(t, 9, 3661, 5999999, &failure));
    OK(silt_appender_set_time(t, 8, -1, 0, &failure));
    OK(silt_appender_set_text(t, 7, "2024-02-29 08:00:00", &failure));
    OK(silt_appender_set_time(t, 6, -1, 999999999, &failure));
    OK(silt_appender_set_bytes(t, 5, "\0\1", 2, &failure));
    OK(silt_appender_set_bool(t, 4, true, &failure));
    OK(silt_appender_set_double(t, 3, 0.1, &failure));
    OK(silt_appender_set_int64(t, 2, 7, &failure));
    OK(silt_appender_set_double(t, 2, 1.005, &failure));
    OK(silt_appender_set_double(t, 1, -128, &failure));
    OK(silt_appender_set_bytes(t, 0, "abc", 2, &failure));
    FAILS(silt_appender_commit(t, &failure), SILT_ERR_MISUSE, "a row has been begun");
    OK(silt_appender_end_row(t, SILT_ROW_INSERT, &failure));

    FAILS(add(t, SILT_ROW_INSERT, "x", 128), SILT_ERR_INVALID, "128 does not fit the type TINYINT");
    FAILS(add(t, SILT_ROW_INSERT, NULL, 1), SILT_ERR_INVALID, "`s` needs a value");
    FAILS(add(t, SILT_ROW_INSERT, "\xff", 1), SILT_ERR_INVALID, "UTF-8");
    FAILS(add(t, SILT_ROW_DELETE, "x", 1), SILT_ERR_INVALID, "no primary key");
    FAILS(add(t, (silt_row_kind)9, "x", 1), SILT_ERR_MISUSE, "silt_row_kind");
    FAILS(silt_appender_set_double(t, 1, 0.5, &failure), SILT_ERR_INVALID, "0.5");
    FAILS(silt_appender_set_int64(t, 2, 1000, &failure), SILT_ERR_INVALID, "1000");
    FAILS(silt_appender_set_double(t, 3, 1e300, &failure), SILT_ERR_INVALID, "FLOAT");
    FAILS(silt_appender_set_time(t, 6, INT64_MAX, 0, &failure), SILT_ERR_INVALID, "TIMESTAMP");
    FAILS(silt_appender_set_time(t, 9, 86400, 0, &failure), SILT_ERR_INVALID, "TIME");
    FAILS(silt_appender_set_text(t, 8, "2023-02-29", &failure), SILT_ERR_INVALID, "DATE");
    FAILS(silt_appender_set_text(t, 1, "1.05", &failure), SILT_ERR_INVALID, "1.05 does not fit");
    OK(silt_appender_set_text(t, 1, "1.00", &failure));
    FAILS(silt_appender_set_bool(t, 1, true, &failure), SILT_ERR_MISUSE, "TINYINT");
    FAILS(silt_appender_set_text(t, 10, "[]", &failure), SILT_ERR_MISUSE, "ARRAY");
    FAILS(silt_appender_set_bytes(t, 5, NULL, 1, &failure), SILT_ERR_MISUSE, "NULL");
    FAILS(silt_appender_set_null(t, 11, &failure), SILT_ERR_MISUSE, "no column 11");
    FAILS(add(t, SILT_ROW_INSERT, "x", 1), SILT_ERR_INVALID, "0.5");
    OK(add(t, SILT_ROW_INSERT, "last", 1));
    OK(silt_appender_finish(t, &failure));
    silt_appender_close(t);
    assert_string_equal(rows_of("SELECT * FROM t ORDER BY s"),
                        "+I(ab, -128, 1.01, 0.1, TRUE, x'0001', 1969-12-31 23:59:59.999, "
                        "2024-02-29 08:00:00, 1969-12-31, 01:01:01.005, NULL) "
                        "+I(last, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
}

TEST(a_dropped_row_leaves_the_rows_around_it_as_they_are) {
    RUN("CREATE TABLE t (s STRING NOT NULL, i TINYINT)");
    silt_appender *t = open_table("t");
    for (int row = 0; row < MANY; row++) {
        OK(silt_appender_set_null(t, 1, &failure));
        OK(silt_appender_set_text(t, 0, "set again", &failure));
        if (row % 7 == 0) FAILS(add(t, SILT_ROW_INSERT, "big", 128), SILT_ERR_INVALID, "128");
        if (row % 7 == 1) FAILS(add(t, SILT_ROW_INSERT, NULL, 1), SILT_ERR_INVALID, "a value");
        if (row % 2) OK(add(t, SILT_ROW_INSERT, "odd", 3));
        if (row % 2) continue;
        OK(silt_appender_set_text(t, 0, "even", &failure));
        OK(silt_appender_end_row(t, SILT_ROW_INSERT, &failure));
    }
    OK(silt_appender_finish(t, &failure));
    silt_appender_close(t);
    assert_string_equal(rows_of("SELECT s, i, COUNT(*) FROM t GROUP BY s, i ORDER BY s"),
                        "+I(even, NULL, 10000) +I(odd, 3, 10000)");
}

static silt_code copy_through_arrow(const char *sql, silt_appender *into) {
    silt_reply *reply = query(sql);
    struct ArrowArrayStream stream;
    OK(silt_reply_to_arrow(reply, &stream, &failure));
    silt_reply_close(reply);
    silt_code code = silt_appender_add_arrow_stream(into, &stream, &failure);
    stream.release(&stream);
    return code;
}

TEST(every_type_survives_the_way_through_arrow) {
    RUN("CREATE TABLE a (k INT, b BOOLEAN, d DECIMAL(10, 2), w DECIMAL(38, 0), f FLOAT, y BYTES, "
        "dt DATE, "
        "tm TIME(3), t0 TIMESTAMP(0), t9 TIMESTAMP(9), z TIMESTAMP_LTZ(3), m MAP<STRING, "
        "ARRAY<INT>>, "
        "r ROW<x STRING, y BOOLEAN>)");
    RUN("INSERT INTO a VALUES (1, TRUE, -1.5, -7, 0.5, x'ff', DATE '1960-01-01', TIME "
        "'23:59:59.999', "
        "TIMESTAMP '1900-01-01 00:00:01', TIMESTAMP '1969-12-31 23:59:59.000000001', "
        "TO_TIMESTAMP_LTZ(-1, 3), MAP['a', ARRAY[1, NULL]], ROW('数', FALSE))");
    RUN("INSERT INTO a (k) VALUES (2)");
    RUN("CREATE TABLE b LIKE a");
    silt_appender *b = open_table("b");
    FAILS(copy_through_arrow("SELECT k FROM a", b), SILT_ERR_INVALID, "no Arrow field 'b'");
    FAILS(copy_through_arrow("SELECT *, 1 AS more FROM a", b), SILT_ERR_INVALID,
          "'more' is not among");
    FAILS(copy_through_arrow("SELECT CAST('9999-01-01 00:00:00' AS TIMESTAMP(9))", b), SILT_ERR_IO,
          "2262");
    OK(copy_through_arrow("SELECT * FROM a", b));
    OK(silt_appender_finish(b, &failure));
    silt_appender_close(b);
    char expected[1000];
    snprintf(expected, sizeof expected, "%s", rows_of("SELECT * FROM a ORDER BY k"));
    assert_non_null(strstr(expected, "{a=[1, NULL]}, (数, FALSE)) +I(2, NULL"));
    assert_string_equal(rows_of("SELECT * FROM b ORDER BY k"), expected);
}

static void finish(silt_appender *view) {
    OK(silt_appender_finish(view, &failure));
    silt_appender_close(view);
}

TEST(a_finished_view_is_read_again_and_again_with_its_kinds) {
    silt_appender *v = open_view("v", "name STRING, `the score` INT", "name", SILT_CHANGES_RETRACT);
    OK(add(v, SILT_ROW_INSERT, "ann", 1));
    OK(add(v, SILT_ROW_UPDATE_BEFORE, "ann", 1));
    OK(add(v, SILT_ROW_UPDATE_AFTER, "ann", 3));
    FAILS(silt_appender_commit(v, &failure), SILT_ERR_MISUSE, "nothing to commit");
    FAILS(silt_env_execute(env, "TABLE v", NULL, &failure), SILT_ERR_INVALID, "may still come");
    finish(v);
    FAILS(silt_env_execute(env, "TABLE v", NULL, &failure), SILT_ERR_INVALID, "only inserts");
    STREAMING();
    assert_string_equal(rows_of("TABLE v"), "+I(ann, 1) -U(ann, 1) +U(ann, 3)");
    silt_appender *copy =
        open_view("copy", "`the score` BIGINT, name STRING", NULL, SILT_CHANGES_RETRACT);
    OK(copy_through_arrow("TABLE v", copy));
    finish(copy);
    assert_string_equal(rows_of("TABLE copy"), "+I(1, ann) -U(1, ann) +U(3, ann)");

    v = open_view("plain", "name STRING, n INT", NULL, SILT_CHANGES_INSERT_ONLY);
    OK(add(v, SILT_ROW_INSERT, "a", 1));
    FAILS(add(v, SILT_ROW_DELETE, "a", 1), SILT_ERR_INVALID, "insert-only");
    finish(v);
    BATCH();
    assert_string_equal(rows_of("SELECT COUNT(*) FROM plain a JOIN plain b USING (name)"), "+I(1)");
}

TEST(a_view_must_be_well_defined) {
    const char *cases[][3] = {
        {"a INT, a INT", NULL, "twice"},     {"a INTT", NULL, "INTT"},
        {"a INT) WITH (", NULL, "expected"}, {"a INT", "b", "primary key"},
        {"", NULL, "column name"},           {"a INT; b INT", NULL, "expected"}};
    silt_view_options options = SILT_VIEW_OPTIONS_INIT;
    silt_appender *v = NULL;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        options.columns = cases[i][0];
        options.primary_key = cases[i][1];
        assert_int_not_equal(silt_appender_open_view(env, "v", &options, &v, &failure),
                             SILT_SUCCESS);
        assert_non_null(strstr(failure.message, cases[i][2]));
    }
    options.columns = "a INT";
    OK(silt_appender_open_view(env, "v", &options, &v, &failure));
    silt_appender_close(v);
    FAILS(silt_appender_open_view(env, "v", &options, &v, &failure), SILT_ERR_EXISTS, "exists");
    options.mode = SILT_CHANGES_UPSERT;
    FAILS(silt_appender_open_view(env, "w", &options, &v, &failure), SILT_ERR_MISUSE,
          "primary key");
}

TEST(upserts_feed_a_job_as_they_come) {
    STREAMING();
    RUN("CREATE TABLE total (k INT PRIMARY KEY NOT ENFORCED, n BIGINT)");
    silt_appender *v = open_view("v", "name STRING, n BIGINT", "name", SILT_CHANGES_UPSERT);
    RUN("INSERT INTO total SELECT 0, SUM(n) FROM v");
    for (int i = 1; i <= MANY; i++) OK(add(v, SILT_ROW_UPDATE_AFTER, i % 2 ? "odd" : "even", i));
    OK(add(v, SILT_ROW_DELETE, "odd", 0));
    finish(v);
    OK(silt_env_wait_all(env, SILT_FOREVER, &failure));
    FAILS(silt_env_execute(env, "TABLE v", NULL, &failure), SILT_ERR_INVALID, "earlier statement");

    v = open_view("broken", "name STRING, n BIGINT", NULL, SILT_CHANGES_RETRACT);
    silt_reply *insert = query("INSERT INTO total SELECT 1, n FROM broken");
    silt_appender_close(v);
    FAILS(silt_env_wait_job(env, silt_reply_job_id(insert), SILT_FOREVER, &failure),
          SILT_ERR_INVALID, "before it was finished");
    silt_reply_close(insert);
    BATCH();
    assert_string_equal(rows_of("TABLE total"), "+I(0, 20000)");
}

static atomic_long produced;
static silt_code last_code;

static void *produce(void *view) {
    do {
        silt_appender_set_int64(view, 0, produced++, NULL);
    } while ((last_code = silt_appender_end_row(view, SILT_ROW_INSERT, NULL)) == SILT_SUCCESS);
    return NULL;
}

TEST(a_live_view_holds_its_producer_back_until_the_query_ends) {
    STREAMING();
    silt_appender *v = open_view("v", "n BIGINT", NULL, SILT_CHANGES_INSERT_ONLY);
    silt_reply *r = query("TABLE v");
    pthread_t producer;
    pthread_create(&producer, NULL, produce, v);
    for (int64_t expected = 0; expected < MANY; expected++) {
        int64_t n = -1;
        OK(silt_reply_next(r, &failure));
        OK(silt_reply_get_int64(r, 0, &n, &failure));
        assert_int_equal(n, expected);
        assert_int_in_range(produced - n, 1, 5000);
    }
    silt_reply_close(r);
    pthread_join(producer, NULL);
    assert_int_equal(last_code, SILT_ERR_CANCELLED);
    silt_appender_close(v);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_table_shows_rows_once_they_are_committed),
        CASE(values_convert_as_in_sql_and_a_bad_one_drops_its_row),
        CASE(a_dropped_row_leaves_the_rows_around_it_as_they_are),
        CASE(every_type_survives_the_way_through_arrow),
        CASE(a_finished_view_is_read_again_and_again_with_its_kinds),
        CASE(a_view_must_be_well_defined),
        CASE(upserts_feed_a_job_as_they_come),
        CASE(a_live_view_holds_its_producer_back_until_the_query_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
