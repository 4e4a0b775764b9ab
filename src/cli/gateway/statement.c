#include "cli/gateway/statement.h"

#include "base/utf8.h"

#define REFERENCE "${secret_values."

void silt_remote_statement_clear(silt_remote_statement *statement) {
    silt_arena_clear(&statement->arena);
    SILT_VEC_CLEAR(&statement->tokens);
    SILT_VEC_CLEAR(&statement->ends);
    silt_buf_clear(&statement->text);
    SILT_VEC_CLEAR(&statement->sent);
}

bool silt_remote_statement_has(const silt_remote_statement *statement, size_t index,
                               const char *words) {
    if (index >= statement->tokens.count) return false;
    const silt_token *token = &statement->tokens.items[index];
    if (token->kind != SILT_TOKEN_WORD && token->kind != SILT_TOKEN_SYMBOL) return false;
    for (size_t size = 0; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == token->text.size && strncasecmp(words, token->text.data, size) == 0)
            return true;
    }
    return false;
}

bool silt_remote_statement_mentions(const silt_remote_statement *statement, const char *words) {
    for (size_t i = 0; i < statement->tokens.count; i++) {
        if (silt_remote_statement_has(statement, i, words)) return true;
    }
    return false;
}

size_t silt_remote_statement_object(const silt_remote_statement *statement) {
    if (!silt_remote_statement_has(statement, 0, "CREATE ALTER REPLACE")) return 0;
    size_t index = 1;
    while (silt_remote_statement_has(statement, index, "OR REPLACE ALTER TEMPORARY")) index++;
    return index;
}

const char *silt_remote_statement_string(const silt_remote_statement *statement, size_t index) {
    const silt_tokens *tokens = &statement->tokens;
    bool is_string = index < tokens->count && tokens->items[index].kind == SILT_TOKEN_STRING;
    return is_string ? tokens->items[index].text.data : NULL;
}

static bool names_connector(const silt_remote_statement *s) {
    for (size_t i = 0; i < s->tokens.count; i++) {
        const char *value = silt_remote_statement_string(s, i + 2);
        if (silt_same_text(silt_remote_statement_string(s, i), "connector") && value) {
            return strcmp(value, "paimon") != 0;
        }
    }
    return false;
}

/* Whether a Paimon catalog could write the option into its warehouse. */
static bool is_stored(const silt_remote_statement *s, bool is_in_hint) {
    size_t object = silt_remote_statement_object(s);
    if (!object || silt_remote_statement_has(s, object - 1, "TEMPORARY")) return false;
    if (silt_remote_statement_has(s, object, "VIEW MATERIALIZED DATABASE")) return true;
    return silt_remote_statement_has(s, object, "TABLE") && !is_in_hint && !names_connector(s);
}

static silt_status add_secret(silt_remote_statement *s, size_t index, bool is_in_hint,
                              silt_veil *veil, silt_error *err) {
    silt_slice name = s->tokens.items[index - 2].text;
    const char *key = silt_arena_copy(&s->arena, name.data, name.size);
    if (is_stored(s, is_in_hint)) {
        return silt_fail_cure(err, SILT_EINVALID, "give it to the catalog or a TEMPORARY table",
                              "the option '%s' holds a secret, which the catalog would store", key);
    }
    SILT_LOCAL(silt_buf) value = {0};
    SILT_TRY_CTX(silt_veil_fill(veil, key, silt_remote_statement_string(s, index), &value, err),
                 err, "the option '%s'", key);
    silt_sql_print_string(silt_buf_slice(&value), &s->text);
    s->has_secrets = true;
    return SILT_OK;
}

/* Flink would stumble over a pasted prompt, a byte order mark or the spaces of a web page. */
static void add_gap(silt_slice gap, silt_buf *out) {
    bool is_plain = !memmem(gap.data, gap.size, "SQL>", 4);
    for (size_t i = 0; i < gap.size; i++) {
        unsigned char c = (unsigned char)gap.data[i];
        is_plain &= (c >= ' ' && c < 0x7F) || c == '\n' || c == '\t';
    }
    silt_buf_add_slice(out, is_plain ? gap : silt_slice_of(" "));
}

static silt_status print_text(silt_remote_statement *s, silt_veil *veil, silt_error *err) {
    bool is_setting = silt_remote_statement_has(s, 0, "SET RESET");
    bool is_in_options = is_setting, is_in_hint = false;
    for (size_t i = 0; i + 1 < s->tokens.count; i++) {
        size_t at = s->tokens.items[i].at, before = i ? s->ends.items[i - 1] : at;
        add_gap((silt_slice){s->script.data + before, at - before}, &s->text);
        SILT_PUSH(&s->sent, s->text.size);
        if (silt_remote_statement_has(s, i, "( )")) {
            is_in_options = silt_remote_statement_has(s, i, "(") &&
                            silt_remote_statement_has(s, i - 1, "WITH SET OPTIONS");
            is_in_hint = silt_remote_statement_has(s, i - 1, "OPTIONS");
        }
        const char *string = silt_remote_statement_string(s, i);
        if (string && is_in_options && i >= 2 && silt_remote_statement_has(s, i - 1, "=") &&
            strstr(string, REFERENCE)) {
            silt_status status = add_secret(s, i, is_in_hint, veil, err);
            if (status != SILT_OK) silt_error_locate(err, s->script, at);
            SILT_TRY(status);
        } else if (string && is_setting) { /* which may have been written bare */
            silt_sql_print_string(s->tokens.items[i].text, &s->text);
        } else {
            silt_buf_add(&s->text, s->script.data + at, s->ends.items[i] - at);
        }
    }
    if (s->text.size && memchr(s->text.data, 0, s->text.size)) {
        silt_error_format(err, SILT_EINVALID, "a statement for a gateway cannot hold a NUL");
        silt_error_locate(err, s->script, s->tokens.items[0].at);
        return SILT_EINVALID;
    }
    return SILT_OK;
}

silt_status silt_remote_statement_read(silt_script *script, silt_veil *veil,
                                       silt_remote_statement *out, silt_error *err) {
    out->script = script->text;
    SILT_TRY(silt_sql_lex_foreign(script, &out->arena, &out->tokens, &out->ends, err));
    return print_text(out, veil, err);
}

/* Flink counts a column in units of UTF-16. */
static size_t offset_of(silt_slice text, int line, int column) {
    size_t at = 0;
    for (; line > 1 && at < text.size; at++) line -= text.data[at] == '\n';
    while (column > 1 && at < text.size) column -= silt_utf8_next(text, &at) > 0xFFFF ? 2 : 1;
    return at;
}

/* A place may also be one in the text of a view or a computed column. That it falls on no token
 * gives most of those away. */
void silt_remote_statement_locate(const silt_remote_statement *statement, silt_error *err) {
    size_t token = 0;
    if (err->line) {
        size_t at = offset_of(silt_buf_slice(&statement->text), err->line, err->column);
        while (token < statement->sent.count && statement->sent.items[token] != at) token++;
        if (at + 1 != statement->text.size && token == statement->sent.count) token = 0;
    }
    silt_error_locate(err, statement->script, statement->tokens.items[token].at);
}
