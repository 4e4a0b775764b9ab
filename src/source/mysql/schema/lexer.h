/* MySQL's tokens, one at a time, so that a long statement costs only as much as is read of it. */
#pragma once

#include "base/buf.h"

/* The bits of sql_mode that change what DDL means. */
enum {
    SILT_MODE_REAL_AS_FLOAT = 1 << 0,
    SILT_MODE_ANSI_QUOTES = 1 << 2,
    SILT_MODE_NO_BACKSLASH_ESCAPES = 1 << 20,
};
#define SILT_MODE_PAD_CHAR (1ULL << 31) /* PAD_CHAR_TO_FULL_LENGTH */
/* In MariaDB these change types and defaults: ORACLE, MAXDB and EMPTY_STRING_IS_NULL. */
#define SILT_MODES_OF_OTHER_DIALECTS (1ULL << 9 | 1ULL << 12 | 1ULL << 32)
#define SILT_MODE_MARIADB (1ULL << 63) /* Silt's own: the statement is in that dialect */

typedef enum {
    SILT_DDL_END,
    SILT_DDL_WORD, /* a keyword, a bare name or a run of digits */
    SILT_DDL_QUOTED_NAME,
    SILT_DDL_STRING,
    SILT_DDL_SYMBOL, /* any other character */
} silt_ddl_token;

/* A copy is a bookmark: assign it back to return there. */
typedef struct {
    silt_ddl_token token;
    silt_slice text; /* of the current token, without its quotes and still escaped */
    const char *at, *end;
    uint64_t sql_mode;
    bool in_versioned_comment;
    silt_arena *arena; /* for the texts that are taken */
} silt_ddl_lexer;

silt_ddl_lexer silt_ddl_start(silt_slice sql, uint64_t sql_mode, silt_arena *arena);
void silt_ddl_advance(silt_ddl_lexer *lexer);

/* `choices` are keywords or symbols, between spaces. */
bool silt_ddl_is(const silt_ddl_lexer *lexer, const char *choices);

/* Each moves past the token if it is of the kind asked for, and otherwise gives false or NULL. */
bool silt_ddl_accept(silt_ddl_lexer *lexer, const char *choices);
bool silt_ddl_accept_both(silt_ddl_lexer *lexer, const char *first, const char *second);
bool silt_ddl_accept_condition(silt_ddl_lexer *lexer); /* IF [NOT] EXISTS */
bool silt_ddl_take_number(silt_ddl_lexer *lexer, int32_t *out);
char *silt_ddl_take_name(silt_ddl_lexer *lexer);
char *silt_ddl_take_string(silt_ddl_lexer *lexer, size_t *out_size); /* which may be NULL */

/* Moves past one token, or past a whole group in parentheses. */
void silt_ddl_skip(silt_ddl_lexer *lexer);

/* An item of a list ends at a comma, a closing parenthesis or the end of the statement. */
bool silt_ddl_at_item_end(const silt_ddl_lexer *lexer);
void silt_ddl_skip_item(silt_ddl_lexer *lexer);
