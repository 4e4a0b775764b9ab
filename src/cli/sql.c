#include "cli/sql.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "cli/gateway/session.h"
#include "cli/sql/excerpt.h"
#include "cli/sql/shell.h"

typedef struct {
    silt_error script;
    silt_slice text; /* of the last script that ran */
} outcome;

static void run_scripts(silt_client *client, silt_sql_input *init, silt_sql_input *main,
                        outcome *out) {
    silt_error err = {0};
    silt_status status = silt_client_run_script(client, init, &err);
    out->text = silt_buf_slice(&init->text);
    if (status == SILT_OK && main->is_open && isatty(STDIN_FILENO)) {
        if (!client->has_exited) silt_shell_run(client);
        return;
    }
    if (status == SILT_OK) {
        status = silt_client_run_script(client, main, &err);
        out->text = silt_buf_slice(&main->text);
    }
    if (status == SILT_OK) status = client->engine->check_finished(client->engine, &err);
    if (status != SILT_OK) out->script = err;
    int64_t pause_ms = 0;
    while (status == SILT_OK && !client->has_exited && !silt_client_must_end(client)) {
        pause_ms = silt_next_pause_ms(pause_ms);
        if (client->engine->wait_for_jobs(client->engine, pause_ms)) break;
    }
}

static silt_status run(silt_engine *engine, silt_renderer *render, silt_sql_input *init,
                       silt_sql_input *main, silt_error *err) {
    silt_client *client = silt_client_new(engine, render);
    silt_cli_catch_signals();
    silt_cli_catch_hangups();

    /* When a reader such as `head` leaves, SIGPIPE ends the process as usual, but only after the
     * query has removed its temporary files and the jobs have committed. */
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, NULL);
    outcome ended = {0};
    run_scripts(client, init, main, &ended);
    silt_status of_jobs = silt_client_leave_jobs(client, err);
    silt_client_free(client);
    pthread_sigmask(SIG_UNBLOCK, &pipe_signal, NULL);

    /* A job's failure cancels the script, which is then not worth a word. */
    silt_status status = ended.script.status;
    if (status == SILT_OK || (status == SILT_ECANCELLED && of_jobs != SILT_OK)) return of_jobs;
    silt_print_script_error("error: ", &ended.script, ended.text);
    if (of_jobs == SILT_OK) *err = (silt_error){.status = status};
    return status;
}

static silt_status find_renderer(const char *format, silt_renderer **out, silt_error *err) {
    static const struct {
        const char *name;
        silt_renderer *render;
    } formats[] = {
        {"tableau", silt_render_tableau}, {"csv", silt_render_csv}, {"jsonl", silt_render_jsonl}};
    for (size_t i = 0; i < SILT_COUNT(formats); i++) {
        *out = formats[i].render;
        if (silt_slice_is_word(silt_slice_of(format), formats[i].name)) return SILT_OK;
    }
    return silt_fail(err, SILT_EUSAGE, "--format takes tableau, csv or jsonl");
}

silt_status silt_cli_sql(int argc, char **argv, silt_error *err) {
    const char *warehouse = NULL, *text = NULL, *format = "tableau", *gateway = NULL;
    SILT_LOCAL(silt_sql_input) init = {0};
    SILT_LOCAL(silt_sql_input) main = {0};
    SILT_LOCAL(silt_options) options = {0};
    const silt_flag flags[] = {
        {"warehouse", 0, "WAREHOUSE", "Start in batch mode, in a Paimon catalog on this warehouse",
         .value = &warehouse},
        SILT_CATALOG_FLAG(options),
        {"init", 'i', "FILE", "Run this script first", .value = &init.file},
        {"file", 'f', "FILE", "Run this script", .value = &main.file},
        {"execute", 'e', "SQL", "Run these statements", .value = &text},
        {"format", 0, "FORMAT", "tableau (the default), csv or jsonl", .value = &format},
        {"gateway", 0, "URL", "Run on `silt serve`, or on Flink through its SQL Gateway",
         .value = &gateway},
    };
    silt_usage usage = {
        .usage = "sql [--warehouse WAREHOUSE] [-i INIT.sql] [-f FILE.sql | -e SQL] "
                 "[--format tableau|csv|jsonl] [--gateway URL]",
        .about = "Runs Flink SQL. With -f or -e, or a script on standard input, it stops at the\n"
                 "first error and returns once its jobs have ended. At a terminal it is a shell.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    silt_renderer *render = NULL;
    SILT_TRY(find_renderer(format, &render, err));
    if (text && main.file) return silt_fail(err, SILT_EUSAGE, "give either -f or -e, not both");
    if (options.count && !warehouse) {
        return silt_fail(err, SILT_EUSAGE, "--catalog-conf needs --warehouse");
    }
    if (init.file) SILT_TRY(silt_sql_input_read_file(&init, err));
    if (main.file) SILT_TRY(silt_sql_input_read_file(&main, err));
    if (text) silt_buf_add_text(&main.text, text);
    main.is_open = !text && !main.file;
    silt_engine *engine = NULL;
    silt_remote_setup remote = {gateway, warehouse, &options, render != silt_render_tableau};
    silt_printer printer = {silt_client_print_line, NULL};
    SILT_TRY(gateway ? silt_remote_engine_open(&remote, &engine, err)
                     : silt_local_engine_open(warehouse, &options, printer, &engine, err));
    return run(engine, render, &init, &main, err);
}
