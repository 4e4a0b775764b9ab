/* What the commands share. Results go to standard output, everything else to standard error. */
#pragma once

#include <stdio.h>

#include "base/options.h"

/* A flag, as `--name VALUE`, `--name=VALUE` or `-s VALUE`. In names, '_' and '-' are the same.
 * Exactly one of the destinations is set. */
typedef struct {
    const char *name;
    char letter;            /* or 0 */
    const char *value_name; /* for the help; NULL for a switch */
    const char *help;
    bool *is_on;
    const char **value;
    silt_strings *values; /* may repeat */
    silt_options *pairs;  /* KEY=VALUE; may repeat */
} silt_flag;

// clang-format off
#define SILT_CATALOG_FLAG(options) \
    {"catalog-conf", 0, "KEY=VALUE", "A catalog option, such as s3.endpoint=URL; may repeat", \
     .pairs = &(options)}
// clang-format on

typedef struct {
    const char *usage; /* what follows "silt " */
    const char *about;
    const silt_flag *flags;
    size_t flag_count;
    const char **operands; /* receives exactly `operand_count` arguments */
    size_t operand_count;
} silt_usage;

/* `argv` starts after the command's name. Fails with SILT_EUSAGE; on --help it prints the help and
 * exits. No message repeats a value, which could be a password. */
SILT_CHECKED silt_status silt_cli_parse(const silt_usage *usage, int argc, char **argv,
                                        silt_error *err);

/* From now on SIGINT and SIGTERM ask for a stop instead of ending the process; a second one ends
 * it. */
void silt_cli_catch_signals(void);
void silt_cli_catch_hangups(void); /* SIGHUP too, unless it is ignored */
bool silt_cli_stop_requested(void);

/* For a shell: until signals are caught again, SIGINT only interrupts, however often it comes. */
void silt_cli_catch_interrupts(void);
bool silt_cli_interrupted(void);
bool silt_cli_take_interrupt(void);
bool silt_cli_take_continuation(void); /* whether the process has been suspended meanwhile */

/* A line at the foot of a terminal, which log lines scroll above. NULL ends it, leaving it shown.
 */
bool silt_cli_has_terminal(void);
size_t silt_cli_terminal_width(void);
void silt_cli_set_status_line(const char *line);

/* Text with its control characters spelt out, but for line feeds and tabs if it `has_lines`. Names
 * from a database or a warehouse could otherwise forge lines, or command the terminal. */
SILT_FRESH char *silt_cli_plain(const char *text, bool has_lines);

/* Writes and flushes whole lines, from any thread. False, with errno set, if that fails. */
bool silt_cli_write(FILE *to, silt_slice lines);
void silt_cli_say(const char *format, ...) SILT_PRINTF(1, 2); /* plainly, to standard error */

/* Whoever draws a prompt, on the screen, holds the console and neither writes nor logs meanwhile.
 * `erasure` (or NULL) is what another writer must print first; holding tells if one has. */
FILE *silt_cli_screen(void);
bool silt_cli_hold_console(void);
void silt_cli_release_console(const char *erasure);

/* Sends the library's log to standard error. */
void silt_cli_start_log(void);
void silt_cli_print_error(const silt_error *err); /* one without a message has been printed */
