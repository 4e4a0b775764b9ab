/* Counts random letters into a table, in the warehouse `lake`, and reads the counts: as a stream of
 * changes, row by row, and then as a batch, printed as a table. */
#include <inttypes.h>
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

static bool print(void *file, const char *text, size_t size) {
    return fwrite(text, 1, size, file) == size;
}

/* The stream has no end, so this leaves after a few updates. */
static void follow_counts(silt_env *env) {
    silt_reply *changes = NULL;
    check(silt_env_execute(env, "SELECT * FROM tally", &changes, &failure));
    for (int updates = 0; updates < 5;) {
        const char *letter = NULL;
        int64_t n = 0;
        check(silt_reply_next(changes, &failure));
        check(silt_reply_get_text(changes, 0, &letter, NULL, &failure));
        check(silt_reply_get_int64(changes, 1, &n, &failure));
        silt_row_kind kind = silt_reply_row_kind(changes);
        printf("%s(%s, %" PRId64 ")\n", silt_row_kind_name(kind), letter, n);
        updates += kind == SILT_ROW_UPDATE_AFTER;
    }
    silt_reply_close(changes);
}

static void print_counts(silt_env *env) {
    silt_reply *counts = NULL;
    run(env, "SET 'execution.runtime-mode' = 'batch'");
    check(silt_env_execute(env, "SELECT * FROM tally", &counts, &failure));
    check(silt_reply_render(counts, SILT_FORMAT_TABLEAU, print, stdout, &failure));
    silt_reply_close(counts);
}

int main(void) {
    silt_env *env = NULL;
    check(silt_env_open(NULL, &env, &failure));
    run(env, "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'lake')");
    run(env, "USE CATALOG lake");
    run(env, "CREATE TEMPORARY TABLE letters (letter STRING) WITH ('connector' = 'datagen', "
             "'fields.letter.length' = '1', 'rows-per-second' = '100')");
    run(env, "CREATE TABLE tally (letter STRING PRIMARY KEY NOT ENFORCED, n BIGINT)");
    run(env, "SET 'execution.checkpointing.interval' = '1 s'");

    silt_reply *insert = NULL;
    const char *count = "INSERT INTO tally SELECT letter, COUNT(*) FROM letters GROUP BY letter";
    check(silt_env_execute(env, count, &insert, &failure));
    follow_counts(env);
    check(silt_env_stop_job(env, silt_reply_job_id(insert), &failure));
    silt_reply_close(insert);

    print_counts(env);
    silt_env_close(env);
    return 0;
}
