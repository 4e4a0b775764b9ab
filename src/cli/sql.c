#include "cli/sql.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/thread.h"
#include "cli/cli.h"

#define MAX_SCRIPT_BYTES (1024 * SILT_MIB)

typedef struct {
    const char *file; /* NULL for -e and standard input */
    silt_buf text;
} script;

static void script_clear(script *s) {
    silt_buf_clear(&s->text);
}

/* Lines come to end in LF, so that a string over several is the same however the file was saved. A
 * lone CR ends a line only in a file that has no LF and ends with one. */
static void unify_line_ends(silt_buf *text) {
    bool uses_returns =
        text->size && text->data[text->size - 1] == '\r' && !memchr(text->data, '\n', text->size);
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        if (uses_returns && text->data[i] == '\r') text->data[i] = '\n';
        bool ends_line = text->data[i] == '\r' && i + 1 < text->size && text->data[i + 1] == '\n';
        if (!ends_line) text->data[kept++] = text->data[i];
    }
    text->size = kept;
}

static silt_status read_stream(FILE *stream, const char *name, silt_buf *out, silt_error *err) {
    while (!feof(stream)) {
        out->size += fread(silt_buf_reserve(out, SILT_MIB), 1, SILT_MIB, stream);
        if (ferror(stream)) return silt_fail_errno(err, errno, "cannot read %s", name);
        if (out->size > MAX_SCRIPT_BYTES) {
            return silt_fail(err, SILT_EINVALID, "%s is longer than the limit of 1 GiB", name);
        }
    }
    unify_line_ends(out);
    return SILT_OK;
}

static silt_status read_file(script *s, silt_error *err) {
    FILE *stream = fopen(s->file, "rbe");
    if (!stream) return silt_fail_errno(err, errno, "cannot read %s", s->file);
    silt_status status = read_stream(stream, s->file, &s->text, err);
    fclose(stream);
    return status;
}

typedef struct {
    silt_session *session;
    silt_result_printer *print;
    bool exited;
    silt_queue *finished; /* closed when the scripts have run */
} run;

/* A signal handler cannot take the session's lock, so a thread passes the request on. */
static void *watch_for_stop(void *argument) {
    run *r = argument;
    while (!silt_queue_drained(r->finished)) {
        silt_queue_pop(r->finished, 20);
        if (silt_cli_stop_requested()) silt_session_cancel(r->session);
    }
    return NULL;
}

static void print_changed_rows(const silt_result *result) {
    const char *verb = result->kind == SILT_RESULT_INSERTED  ? "inserted"
                       : result->kind == SILT_RESULT_UPDATED ? "updated"
                       : result->kind == SILT_RESULT_DELETED ? "deleted"
                                                             : NULL;
    if (!verb) return;
    fprintf(stderr, "%" PRId64 " row%s %s\n", result->changed_rows,
            result->changed_rows == 1 ? "" : "s", verb);
}

static silt_status run_statements(run *r, silt_slice text, silt_error *err) {
    silt_script rest = {text, 0};
    while (!r->exited) {
        SILT_LOCAL(silt_result) result = {0};
        SILT_TRY(silt_session_execute(r->session, &rest, &result, err));
        if (result.kind == SILT_RESULT_END) break;
        r->exited = result.kind == SILT_RESULT_EXIT;
        if (r->print == silt_print_tableau) print_changed_rows(&result);
        silt_status status = result.kind == SILT_RESULT_ROWS ? r->print(&result, err) : SILT_OK;
        if (status == SILT_OK && silt_cli_stop_requested()) {
            status = silt_fail(err, SILT_ECANCELLED, "stopped after this statement");
        }
        if (status != SILT_OK) {
            silt_error_locate(err, text, result.at);
            return status;
        }
    }
    return SILT_OK;
}

static silt_status run_script(run *r, const script *s, silt_error *err) {
    silt_status status = run_statements(r, silt_buf_slice(&s->text), err);
    if (status != SILT_OK && s->file) silt_error_wrap(err, "%s", s->file);
    return status;
}

static silt_status run_scripts(const char *warehouse, silt_result_printer *print,
                               const script *init, const script *main, silt_error *err) {
    SILT_AUTO(silt_session) session = NULL;
    SILT_TRY(silt_session_open(warehouse, &session, err));
    SILT_AUTO(silt_queue) finished = silt_queue_new(1, free);
    run r = {session, print, false, finished};
    silt_cli_catch_signals();
    pthread_t watcher = silt_thread_start("sql-stop", watch_for_stop, &r);
    silt_status status = run_script(&r, init, err);
    if (status == SILT_OK) status = run_script(&r, main, err);
    silt_queue_close(finished);
    pthread_join(watcher, NULL);
    return status;
}

static silt_status find_printer(const char *format, silt_result_printer **out, silt_error *err) {
    static const struct {
        const char *name;
        silt_result_printer *print;
    } formats[] = {
        {"tableau", silt_print_tableau}, {"csv", silt_print_csv}, {"jsonl", silt_print_jsonl}};
    for (size_t i = 0; i < SILT_COUNT(formats); i++) {
        *out = formats[i].print;
        if (silt_slice_is_word(silt_slice_of(format), formats[i].name)) return SILT_OK;
    }
    return silt_fail(err, SILT_EUSAGE, "--format takes tableau, csv or jsonl");
}

silt_status silt_cli_sql(int argc, char **argv, silt_error *err) {
    const char *warehouse = NULL, *text = NULL, *format = "tableau";
    SILT_LOCAL(script) init = {0};
    SILT_LOCAL(script) main = {0};
    const silt_flag flags[] = {
        {"warehouse", 0, "WAREHOUSE", "Start in batch mode, in a Paimon catalog on this warehouse",
         .value = &warehouse},
        {"init", 'i', "FILE", "Run this script first", .value = &init.file},
        {"file", 'f', "FILE", "Run this script", .value = &main.file},
        {"execute", 'e', "SQL", "Run these statements", .value = &text},
        {"format", 0, "FORMAT", "tableau (the default), csv or jsonl", .value = &format},
    };
    silt_usage usage = {
        .usage = "sql [--warehouse WAREHOUSE] [-i INIT.sql] [-f FILE.sql | -e SQL] "
                 "[--format tableau|csv|jsonl]",
        .about =
            "Runs Flink SQL statements, up to the first error. Without -f or -e it reads them\n"
            "from standard input.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    silt_result_printer *print = NULL;
    SILT_TRY(find_printer(format, &print, err));
    if (text && main.file) return silt_fail(err, SILT_EUSAGE, "give either -f or -e, not both");
    if (!text && !main.file && isatty(STDIN_FILENO)) {
        return silt_fail_cure(err, SILT_EUSAGE, "give -e SQL or -f FILE, or pipe a script in",
                              "there are no statements to run");
    }
    if (init.file) SILT_TRY(read_file(&init, err));
    if (text) {
        silt_buf_add_text(&main.text, text);
    } else {
        SILT_TRY(main.file ? read_file(&main, err)
                           : read_stream(stdin, "standard input", &main.text, err));
    }

    /* When a reader such as `head` leaves, SIGPIPE ends the process as usual, but only after the
     * query has removed its temporary files. */
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, NULL);
    silt_status status = run_scripts(warehouse, print, &init, &main, err);
    pthread_sigmask(SIG_UNBLOCK, &pipe_signal, NULL);
    return status;
}
