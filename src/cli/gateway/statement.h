/* A statement of a script as it goes to a gateway. It is cut by its tokens and never parsed, since
 * Flink knows more than Silt does. */
#pragma once

#include "cli/gateway/veil.h"
#include "sql/syntax/lexer.h"

typedef struct {
    silt_slice script;
    silt_arena arena;
    silt_tokens tokens; /* ending with SILT_TOKEN_END */
    silt_offsets ends;  /* of each in the script */
    silt_buf text;      /* to be sent */
    silt_offsets sent;  /* where each token starts in that */
    bool has_secrets;
} silt_remote_statement;

void silt_remote_statement_clear(silt_remote_statement *statement);

/* Reads the script's next statement, moves past it, and fills in its secrets. */
SILT_CHECKED silt_status silt_remote_statement_read(silt_script *script, silt_veil *veil,
                                                    silt_remote_statement *out, silt_error *err);

/* Whether the token at `index` is one of these words or symbols, which spaces separate. */
bool silt_remote_statement_has(const silt_remote_statement *statement, size_t index,
                               const char *words);

/* Whether any token is. */
bool silt_remote_statement_mentions(const silt_remote_statement *statement, const char *words);

/* For CREATE, ALTER and REPLACE, the token that says what they are about, such as TABLE; or 0. */
size_t silt_remote_statement_object(const silt_remote_statement *statement);

/* The text of a token if it is a string, and otherwise NULL. */
const char *silt_remote_statement_string(const silt_remote_statement *statement, size_t index);

/* Turns the place that Flink gave an error, if any, into one in the script. */
void silt_remote_statement_locate(const silt_remote_statement *statement, silt_error *err);
