/* Hands a changelog of its own to a table, in the warehouse `lake`, and reads it back as a stream:
 * first the current rows, and then every change. */
#include <stdio.h>
#include <stdlib.h>

#include <silt/silt.h>

static silt_failure failure;

static void check(silt_code code) {
    if (code == SILT_SUCCESS) return;
    fprintf(stderr, "error: %s\n%s\n", failure.message, failure.fix);
    exit(1);
}

static void run(silt_env *env, const char *sql) {
    check(silt_env_execute(env, sql, NULL, &failure));
}

static void add(silt_appender *view, silt_row_kind kind, const char *name, int score) {
    silt_appender_set_text(view, 0, name, NULL);
    silt_appender_set_int64(view, 1, score, NULL);
    check(silt_appender_end_row(view, kind, &failure)); /* fails if either of those has */
}

static void register_changes(silt_env *env) {
    silt_view_options options = SILT_VIEW_OPTIONS_INIT;
    options.columns = "name STRING, score INT";
    options.primary_key = "name";
    silt_appender *view = NULL;
    check(silt_appender_open_view(env, "changes", &options, &view, &failure));
    add(view, SILT_ROW_INSERT, "ann", 1);
    add(view, SILT_ROW_INSERT, "bo", 2);
    add(view, SILT_ROW_UPDATE_BEFORE, "ann", 1);
    add(view, SILT_ROW_UPDATE_AFTER, "ann", 3);
    check(silt_appender_finish(view, &failure));
    silt_appender_close(view);
}

/* A streaming read would wait for more, so this leaves after the rows that it expects. */
static void print_first(silt_env *env, int count, const char *query) {
    silt_reply *rows = NULL;
    check(silt_env_execute(env, query, &rows, &failure));
    for (int i = 0; i < count; i++) {
        const char *name = NULL, *score = NULL;
        check(silt_reply_next(rows, &failure));
        check(silt_reply_get_text(rows, 0, &name, NULL, &failure));
        check(silt_reply_get_text(rows, 1, &score, NULL, &failure));
        printf("%s(%s, %s)\n", silt_row_kind_name(silt_reply_row_kind(rows)), name, score);
    }
    silt_reply_close(rows);
}

int main(void) {
    silt_env *env = NULL;
    check(silt_env_open(NULL, &env, &failure));
    run(env, "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'lake')");
    run(env, "USE CATALOG lake");
    run(env, "CREATE TABLE `user` (name STRING PRIMARY KEY NOT ENFORCED, score INT) "
             "WITH ('changelog-producer' = 'input')");
    register_changes(env);
    run(env, "INSERT INTO `user` SELECT * FROM changes");
    check(silt_env_wait_all(env, SILT_FOREVER, &failure));

    puts("The current rows:");
    print_first(env, 2, "SELECT * FROM `user`");
    puts("Every change:");
    print_first(env, 4,
                "SELECT * FROM `user`\n"
                "-- 从第一个快照开始读取\n"
                "/*+ OPTIONS('scan.mode'='from-snapshot','scan.snapshot-id' = '1') */\n"
                "-- that is, from the first snapshot on\n");
    silt_env_close(env);
    return 0;
}
