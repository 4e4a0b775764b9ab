/* Statements and their replies. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

#define LETTERS                                                                                    \
    "CREATE TEMPORARY TABLE letters (letter STRING) WITH ('connector' = 'datagen', "               \
    "'rows-per-second' = '1000')"

TEST(each_type_has_its_getter_and_any_has_text) {
    RUN("SET 'table.local-time-zone' = 'Asia/Shanghai'");
    silt_reply *r = query(
        "SELECT TRUE AS b, CAST(-7 AS TINYINT), 1.10, x'00ff', '数据', DATE '1969-12-31', "
        "TIME '01:00:00.250', TIMESTAMP '1969-12-31 23:59:59.123456789', "
        "CAST('1970-01-01 08:00:05' AS TIMESTAMP_LTZ(0)), ARRAY[1, NULL], CAST(NULL AS INT);");
    assert_string_equal(silt_reply_column_name(r, 0), "b");
    assert_string_equal(silt_reply_column_type(r, 10), "INT");
    bool flag = false;
    int64_t number = 0;
    int32_t nanos = 0;
    double real = 0;
    const void *bytes = NULL;
    const char *texts[11];
    size_t size = 0;
    FAILS(silt_reply_get_bool(r, 0, &flag, &failure), SILT_ERR_MISUSE, "no current row");
    OK(silt_reply_next(r, &failure));
    OK(silt_reply_get_bool(r, 0, &flag, &failure));
    OK(silt_reply_get_int64(r, 1, &number, &failure));
    OK(silt_reply_get_double(r, 2, &real, &failure));
    OK(silt_reply_get_bytes(r, 3, &bytes, &size, &failure));
    assert_true(flag && number == -7 && real == 1.1 && size == 2 && !memcmp(bytes, "\0\xff", 2));
    const int64_t times[][2] = {{-86400, 0}, {3600, 250000000}, {-1, 123456789}, {5, 0}};
    for (size_t i = 0; i < 4; i++) {
        OK(silt_reply_get_time(r, 5 + i, &number, &nanos, &failure));
        assert_int_equal(number, times[i][0]);
        assert_int_equal(nanos, times[i][1]);
    }
    for (size_t i = 0; i < 10; i++) OK(silt_reply_get_text(r, i, &texts[i], NULL, &failure));
    assert_string_equal(texts[2], "1.10");
    assert_string_equal(texts[3], "x'00ff'");
    assert_string_equal(texts[4], "数据");
    assert_string_equal(texts[8], "1970-01-01 08:00:05");
    assert_string_equal(texts[9], "[1, NULL]");

    assert_true(silt_reply_is_null(r, 10));
    FAILS(silt_reply_get_int64(r, 10, &number, &failure), SILT_ERR_NULL, "is NULL");
    FAILS(silt_reply_get_int64(r, 2, &number, &failure), SILT_ERR_MISUSE, "DECIMAL(3, 2)");
    FAILS(silt_reply_get_text(r, 11, texts, NULL, &failure), SILT_ERR_MISUSE, "no column 11");
    FAILS(silt_reply_get_double(r, 2, NULL, &failure), SILT_ERR_MISUSE, "NULL");
    assert_null(silt_reply_column_name(r, 11));
    assert_int_equal(silt_reply_next(r, &failure), SILT_END);
    assert_int_equal(silt_reply_next(r, &failure), SILT_END);
    silt_reply_close(r);
}

TEST(a_call_runs_one_statement_and_an_error_says_where) {
    silt_reply *r = NULL;
    FAILS(silt_env_execute(env, "CREATE TABLE t (a INT); SELECT 1", &r, &failure), SILT_ERR_MISUSE,
          "second statement");
    FAILS(silt_env_execute(env, "TABLE t", &r, &failure), SILT_ERR_NOT_FOUND, "t");
    FAILS(silt_env_execute(env, "-- nothing", &r, &failure), SILT_ERR_INVALID, "no statement");
    FAILS(silt_env_execute(env, "SELECT nmae\nFROM (VALUES 1) v(name)\nWHERE", &r, &failure),
          SILT_ERR_INVALID, "expected");
    assert_int_equal(failure.line, 3);
    assert_int_equal(failure.column, 6);
    assert_null(r);
    assert_string_equal(rendered(query("CREATE TABLE t (a STRING); -- ;\n"), SILT_FORMAT_TABLEAU),
                        "OK\n");
    r = query("INSERT INTO t VALUES ('a;'), ('b'), ('c')");
    assert_int_equal(silt_reply_changed_rows(r), 3);
    assert_null(silt_reply_job_id(r));
    assert_int_equal(silt_reply_next(r, &failure), SILT_END);
    assert_string_equal(rendered(r, SILT_FORMAT_TABLEAU), "3 rows inserted\n");

    r = query("SELECT * FROM t ORDER BY a");
    OK(silt_reply_next(r, &failure));
    FAILS(silt_env_execute(env, "SHOW TABLES", NULL, &failure), SILT_ERR_MISUSE, "earlier query");
    assert_string_equal(rendered(r, SILT_FORMAT_CSV), "a\r\nb\r\nc\r\n");
    assert_string_equal(rendered(query("SELECT MIN(a) AS m FROM t"), SILT_FORMAT_JSONL),
                        "{\"m\":\"a;\"}\n");

    r = query("SELECT * FROM t ORDER BY a");
    silt_env_close(env);
    env = NULL;
    assert_non_null(strstr(rendered(r, SILT_FORMAT_TABLEAU),
                           "| a; |\n|  b |\n|  c |\n+----+\n3 rows in set\n"));
}

TEST(null_arguments_and_unknown_versions_are_errors) {
    silt_env_options options = {0};
    silt_env *other = env;
    silt_appender *appender = NULL;
    silt_job_status status;
    struct ArrowArrayStream stream;
    int64_t number;
    FAILS(silt_env_open(&options, &other, &failure), SILT_ERR_MISUSE, "version 0");
    assert_null(other);
    const silt_code codes[] = {
        silt_env_open(NULL, NULL, NULL),
        silt_env_execute(NULL, "SELECT 1", NULL, NULL),
        silt_env_execute(env, NULL, NULL, NULL),
        silt_env_job_status(env, NULL, &status, NULL),
        silt_env_wait_job(NULL, "a", 0, NULL),
        silt_env_stop_job(env, NULL, NULL),
        silt_env_wait_all(NULL, 0, NULL),
        silt_env_stop_all(NULL, NULL),
        silt_reply_next(NULL, NULL),
        silt_reply_get_time(NULL, 0, &number, NULL, NULL),
        silt_reply_get_bytes(NULL, 0, NULL, NULL, NULL),
        silt_reply_render(NULL, SILT_FORMAT_CSV, NULL, NULL, NULL),
        silt_reply_to_arrow(NULL, &stream, NULL),
        silt_appender_open_view(env, "v", NULL, &appender, NULL),
        silt_appender_open_table(env, NULL, &appender, NULL),
        silt_appender_open_table(env, "t", NULL, NULL),
        silt_appender_set_text(NULL, 0, "", NULL),
        silt_appender_end_row(NULL, SILT_ROW_INSERT, NULL),
        silt_appender_add_arrow(NULL, NULL, NULL, NULL),
        silt_appender_add_arrow_stream(NULL, NULL, NULL),
        silt_appender_commit(NULL, NULL),
        silt_appender_finish(NULL, NULL),
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        assert_int_equal(codes[i], SILT_ERR_MISUSE);
    silt_env_cancel(NULL);
    silt_env_close(NULL);
    silt_reply_close(NULL);
    silt_appender_close(NULL);
    assert_false(silt_reply_column_count(NULL) || silt_reply_column_type(NULL, 0) ||
                 silt_reply_job_id(NULL) || silt_reply_is_null(NULL, 0) ||
                 silt_appender_column_name(NULL, 0) || silt_row_kind_name((silt_row_kind)4));
}

static void *cancel_query(void *unused) {
    silt_env_cancel(env);
    return unused;
}

TEST(another_thread_cancels_a_query_and_the_job_goes_on) {
    STREAMING();
    RUN(LETTERS);
    RUN("CREATE TABLE t (letter STRING)");
    RUN("CREATE TABLE idle (a INT)");
    silt_reply *insert = query("INSERT INTO t SELECT * FROM letters");
    const char *job = silt_reply_job_id(insert);
    silt_reply *r = query("SELECT * FROM idle");
    assert_true(silt_reply_is_stream(r));
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_query, NULL);
    FAILS(silt_reply_next(r, &failure), SILT_ERR_CANCELLED, "");
    FAILS(silt_reply_next(r, &failure), SILT_ERR_CANCELLED, "");
    pthread_join(thread, NULL);
    silt_reply_close(r);

    struct ArrowArrayStream stream;
    struct ArrowArray array;
    r = query("SELECT * FROM idle");
    OK(silt_reply_to_arrow(r, &stream, &failure));
    FAILS(silt_reply_next(r, &failure), SILT_ERR_MISUSE, "moved to Arrow");
    silt_reply_close(r);
    silt_env_cancel(env);
    assert_int_equal(stream.get_next(&stream, &array), ECANCELED);
    assert_non_null(strstr(stream.get_last_error(&stream), "cancelled"));
    stream.release(&stream);

    silt_job_status status = SILT_STATE_FAILED;
    FAILS(silt_env_wait_job(env, job, 1, &failure), SILT_ERR_TIMEOUT, "still running");
    OK(silt_env_job_status(env, job, &status, &failure));
    assert_int_equal(status, SILT_STATE_RUNNING);
    OK(silt_env_stop_job(env, job, &failure));
    OK(silt_env_job_status(env, job, &status, &failure));
    assert_int_equal(status, SILT_STATE_STOPPED);
    FAILS(silt_env_wait_job(env, "nobody", 0, &failure), SILT_ERR_NOT_FOUND, "nobody");
    silt_reply_close(insert);
}

static void note_log(void *context, silt_severity severity, const char *message) {
    if (severity == SILT_SEVERITY_WARNING) snprintf(context, 200, "%s", message);
}

static void note_line(void *context, const char *line, size_t size, bool is_error_stream) {
    snprintf(context, 200, "%s %zu %d", line, size, is_error_stream);
}

TEST(warnings_and_printed_rows_go_to_callbacks_and_nowhere_else) {
    char logged[200] = "", printed[200] = "";
    silt_env_options options = SILT_ENV_OPTIONS_INIT;
    options.print = note_line;
    options.print_context = printed;
    silt_env *other = NULL;
    FILE *capture = tmpfile();
    if (!capture) abort();
    int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    fflush(NULL);
    for (int i = 0; i < 2; i++) dup2(fileno(capture), STDOUT_FILENO + i);

    silt_env_open(&options, &other, NULL);
    silt_env_execute(other, "SET 'unheard' = '1'", NULL, NULL);
    silt_set_log_handler(note_log, logged);
    silt_env_execute(other, "SET 'heard' = '1'", NULL, NULL);
    silt_set_log_handler(NULL, NULL);
    const char *statements[] = {"SET 'later' = '1'", "nonsense", "EXIT",
                                "CREATE TABLE p (a INT) WITH ('connector' = 'print')",
                                "INSERT INTO p VALUES (7)"};
    for (size_t i = 0; i < 5; i++) silt_env_execute(other, statements[i], NULL, NULL);
    silt_code waited = silt_env_wait_all(other, SILT_FOREVER, &failure);
    silt_env_close(other);

    fflush(NULL);
    for (int i = 0; i < 2; i++) dup2(saved[i], STDOUT_FILENO + i), close(saved[i]);
    OK(waited);
    assert_int_equal(lseek(fileno(capture), 0, SEEK_END), 0);
    fclose(capture);
    assert_non_null(strstr(logged, "'heard'"));
    assert_string_equal(printed, "+I[7] 5 0");
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < 4; i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        assert_true(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(each_type_has_its_getter_and_any_has_text),
        CASE(a_call_runs_one_statement_and_an_error_says_where),
        CASE(null_arguments_and_unknown_versions_are_errors),
        CASE(another_thread_cancels_a_query_and_the_job_goes_on),
        CASE(warnings_and_printed_rows_go_to_callbacks_and_nowhere_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
