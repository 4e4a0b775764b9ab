/* The terminal, which results, the log, a status line and a prompt share. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "api/render/glyph.h"
#include "base/log.h"
#include "base/thread.h"
#include "base/utf8.h"
#include "cli/cli.h"

bool silt_cli_has_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

FILE *silt_cli_screen(void) {
    return isatty(STDOUT_FILENO) ? stdout : stderr;
}

size_t silt_cli_terminal_width(void) {
    struct winsize size = {0};
    int screen = isatty(STDERR_FILENO) ? STDERR_FILENO : STDOUT_FILENO;
    return ioctl(screen, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

char *silt_cli_plain(const char *text, bool has_lines) {
    silt_buf out = {0};
    silt_slice all = silt_slice_of(text);
    for (size_t at = 0; at < all.size;) {
        if (has_lines && (text[at] == '\n' || text[at] == '\t')) {
            silt_buf_add_char(&out, text[at++]);
        } else {
            silt_glyph_copy(all, &at, &out);
        }
    }
    return silt_buf_take(&out);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char status_line[1024];
static char *prompt_erasure; /* while a prompt is shown */

#define ERASE_LINE "\r\033[K"

void silt_cli_set_status_line(const char *line) {
    SILT_LOCK(&lock);
    if (line) {
        SILT_AUTO_FREE char *plain = silt_cli_plain(line, false);
        silt_slice shown = silt_utf8_prefix(silt_slice_of(plain), silt_cli_terminal_width() - 1);
        snprintf(status_line, sizeof status_line, "%.*s", SILT_SLICE_ARGS(shown));
        fprintf(stderr, ERASE_LINE "%s", status_line);
    } else if (status_line[0]) {
        status_line[0] = '\0';
        fputc('\n', stderr);
    }
}

bool silt_cli_hold_console(void) {
    pthread_mutex_lock(&lock);
    bool is_erased = !prompt_erasure;
    free(SILT_TAKE(prompt_erasure));
    return is_erased;
}

void silt_cli_release_console(const char *erasure) {
    prompt_erasure = silt_strdup(erasure);
    pthread_mutex_unlock(&lock);
}

static void erase_prompt(void) {
    SILT_AUTO_FREE char *erasure = SILT_TAKE(prompt_erasure);
    if (!erasure) return;
    fputs(erasure, silt_cli_screen());
    fflush(silt_cli_screen());
}

bool silt_cli_write(FILE *to, silt_slice lines) {
    SILT_LOCK(&lock);
    if (prompt_erasure && isatty(fileno(to))) erase_prompt();
    return fwrite(lines.data, 1, lines.size, to) == lines.size && fflush(to) == 0;
}

void silt_cli_say(const char *format, ...) {
    SILT_AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    SILT_ASSERT(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    SILT_AUTO_FREE char *plain = silt_cli_plain(text, true);
    silt_cli_write(stderr, silt_slice_of(plain));
}

static void print_log_line(void *context, silt_log_level level, const char *message) {
    static const char *const labels[] = {"debug: ", "", "warning: ", "fatal: "};
    (void)context;
    if (level == SILT_LOG_DEBUG && !getenv("SILT_DEBUG")) return;
    char stamp[32];
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &local));
    SILT_AUTO_FREE char *plain = silt_cli_plain(message, false);
    SILT_LOCK(&lock);
    erase_prompt();
    fprintf(stderr, "%s%s %s%s\n%s", status_line[0] ? ERASE_LINE : "", stamp, labels[level], plain,
            status_line);
}

void silt_cli_start_log(void) {
    silt_log_set_sink(print_log_line, NULL);
}

void silt_cli_print_error(const silt_error *err) {
    silt_cli_set_status_line(NULL);
    if (!err->message[0]) return;
    silt_cli_say("error: %s\n", err->message);
    if (err->cure[0]) silt_cli_say("  fix: %s\n", err->cure);
}
