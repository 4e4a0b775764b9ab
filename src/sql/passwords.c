#include "sql/passwords.h"

#include "sql/statement/statement.h"
#include "sql/syntax/lexer.h"

bool silt_option_is_password(const char *key, const char *value) {
    silt_error ignored;
    return *value && !strstr(value, "${secret_values.") &&
           silt_option_check_storable(key, value, &ignored) != SILT_OK;
}

static bool is_symbol(const silt_token *token, const char *symbol) {
    return token->kind == SILT_TOKEN_SYMBOL && silt_slice_is_word(token->text, symbol);
}

/* 'KEY' = 'VALUE', in a list. */
static bool is_option(const silt_token *key) {
    return (is_symbol(key - 1, "(") || is_symbol(key - 1, ",")) && key->kind == SILT_TOKEN_STRING &&
           is_symbol(key + 1, "=") && key[2].kind == SILT_TOKEN_STRING;
}

silt_status silt_sql_remove_passwords(silt_slice text, silt_password_keeper keeper, silt_buf *out,
                                      silt_error *err) {
    size_t copied = 0;
    for (silt_script script = {text, 0}; script.offset < text.size;) {
        SILT_LOCAL(silt_arena) arena = {0};
        SILT_AUTO_VEC silt_tokens tokens = {0};
        SILT_AUTO_VEC silt_offsets ends = {0};
        silt_error ignored; /* the tokens before a fault are there */
        (void)!silt_sql_lex_foreign(&script, &arena, &tokens, &ends, &ignored);
        for (size_t i = 1; i + 2 < SILT_MIN(tokens.count, ends.count); i++) {
            const silt_token *token = &tokens.items[i];
            if (!is_option(token)) continue;
            const char *key = silt_arena_copy(&arena, token->text.data, token->text.size);
            const char *value = silt_arena_copy(&arena, token[2].text.data, token[2].text.size);
            if (!silt_option_is_password(key, value)) continue;
            SILT_AUTO_FREE char *reference = NULL;
            SILT_TRY(keeper.keep(keeper.context, key, value, &reference, err));
            silt_buf_add(out, text.data + copied, token[2].at - copied);
            silt_sql_print_string(silt_slice_of(reference), out);
            copied = ends.items[i + 2];
        }
    }
    silt_buf_add(out, text.data + copied, text.size - copied);
    return SILT_OK;
}
