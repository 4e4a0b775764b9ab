/* Cuts a script into statements and tokens, by Flink's rules: names are quoted with backticks,
 * strings with apostrophes, and a backslash is an ordinary character. */
#pragma once

#include "sql/syntax/source.h"

typedef enum {
    SILT_TOKEN_END,
    SILT_TOKEN_WORD, /* a keyword or a name */
    SILT_TOKEN_QUOTED_NAME,
    SILT_TOKEN_NUMBER,
    SILT_TOKEN_STRING,
    SILT_TOKEN_BINARY,
    SILT_TOKEN_SYMBOL, /* also the two ends of a hint comment */
} silt_token_kind;

typedef struct {
    silt_token_kind kind;
    size_t at;
    silt_slice text; /* with quotes and escapes undone */
} silt_token;

typedef SILT_VEC(silt_token) silt_tokens;

/* Reads the next statement that is not empty, and moves past its semicolon. The last token is
 * SILT_TOKEN_END; at the end of the script it is the only one. Texts point into the script or the
 * arena, while the list itself is the caller's to free. */
SILT_CHECKED silt_status silt_sql_lex(silt_script *script, silt_arena *arena, silt_tokens *out,
                                      silt_error *err);

typedef SILT_VEC(size_t) silt_offsets;

/* The same for a statement that Flink will parse: a character that Silt has no use for is a symbol.
 * `ends` receives where each token but the last ends. */
SILT_CHECKED silt_status silt_sql_lex_foreign(silt_script *script, silt_arena *arena,
                                              silt_tokens *out, silt_offsets *ends,
                                              silt_error *err);

/* Whether a shell should run this text, rather than wait for more: every statement that it begins
 * has its semicolon, which for EXECUTE STATEMENT SET is the one after END. So a text of nothing but
 * spaces and comments is complete. */
bool silt_sql_is_complete(silt_slice text);
