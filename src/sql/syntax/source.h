/* A script, positions in it, and the errors that point at them. */
#pragma once

#include "base/vec.h"

#define SILT_SQL_MAX_STATEMENT_BYTES (16 * SILT_MIB)

/* Of expressions, queries and joins inside one another. It bounds every recursion over a tree. */
#define SILT_SQL_MAX_DEPTH 200

typedef struct {
    silt_slice text;
    size_t offset; /* where the next statement starts */
} silt_script;

/* Keeps the first error found in a statement. The parser and the binder carry on after one, with
 * placeholders, until they have unwound; so their functions need not pass a status along. */
typedef struct {
    silt_slice script;
    silt_error *err;
    bool failed;
} silt_report;

/* `at` is an offset in the script. True if this is the first error, which may then get a cure. */
bool silt_report_at(silt_report *report, size_t at, silt_status status, const char *format, ...)
    SILT_PRINTF(4, 5);

/* Takes over the error of a call that may have failed. True if it did not. */
bool silt_report_check(silt_report *report, size_t at, silt_status status, const silt_error *cause);

/* Puts "line L, column C: " before the message. */
void silt_error_locate(silt_error *err, silt_slice script, size_t at);
void silt_error_unlocate(silt_error *err); /* for a script that the user has not seen */

/* Trees keep their lists in the arena that holds their nodes. */
void *silt_arena_grow(silt_arena *arena, const void *items, size_t *capacity, size_t item_size);

#define SILT_ARENA_PUSH(arena, vec, ...)                                                           \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_item = __VA_ARGS__;                                       \
        if ((vec)->count == (vec)->capacity) {                                                     \
            (vec)->items = (__typeof__((vec)->items))silt_arena_grow(                              \
                (arena), (const void *)(vec)->items, &(vec)->capacity, sizeof pushed_item);        \
        }                                                                                          \
        (vec)->items[(vec)->count++] = pushed_item;                                                \
    } while (0)

char *silt_arena_text(silt_arena *arena, const char *text); /* a copy; NULL stays NULL */
char *silt_arena_printf(silt_arena *arena, const char *format, ...) SILT_PRINTF(2, 3);

/* The spellings that the lexer reads back as this name, or this string. */
void silt_sql_print_name(const char *name, silt_buf *out);
void silt_sql_print_string(silt_slice text, silt_buf *out);
