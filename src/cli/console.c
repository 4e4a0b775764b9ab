/* Standard error and signals: the log, the status line and the request to stop. */
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"
#include "base/utf8.h"
#include "cli/cli.h"

static atomic_bool stop_requested;

static void on_signal(int number) {
    if (atomic_exchange(&stop_requested, true)) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void silt_cli_catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool silt_cli_stop_requested(void) {
    return atomic_load(&stop_requested);
}

bool silt_cli_has_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

size_t silt_cli_terminal_width(void) {
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char status_line[1024];

#define ERASE_LINE "\r\033[K"

void silt_cli_set_status_line(const char *line) {
    SILT_LOCK(&lock);
    if (line) {
        silt_slice shown = silt_utf8_prefix(silt_slice_of(line), silt_cli_terminal_width() - 1);
        snprintf(status_line, sizeof status_line, "%.*s", SILT_SLICE_ARGS(shown));
        fprintf(stderr, ERASE_LINE "%s", status_line);
    } else if (status_line[0]) {
        status_line[0] = '\0';
        fputc('\n', stderr);
    }
}

bool silt_cli_write(FILE *to, silt_slice lines) {
    return fwrite(lines.data, 1, lines.size, to) == lines.size && fflush(to) == 0;
}

void silt_cli_say(const char *format, ...) {
    SILT_AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    SILT_ASSERT(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    silt_cli_write(stderr, silt_slice_of(text));
}

static void print_log_line(void *context, silt_log_level level, const char *message) {
    static const char *const labels[] = {"debug: ", "", "warning: ", "fatal: "};
    (void)context;
    if (level == SILT_LOG_DEBUG && !getenv("SILT_DEBUG")) return;
    char stamp[32];
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &local));
    SILT_LOCK(&lock);
    fprintf(stderr, "%s%s %s%s\n%s", status_line[0] ? ERASE_LINE : "", stamp, labels[level],
            message, status_line);
}

void silt_cli_start_log(void) {
    silt_log_set_sink(print_log_line, NULL);
}

void silt_cli_print_error(const silt_error *err) {
    silt_cli_set_status_line(NULL);
    fprintf(stderr, "error: %s\n", err->message);
    if (err->cure[0]) fprintf(stderr, "  fix: %s\n", err->cure);
}
