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

/* A script on its way to `out`. */
typedef struct {
    silt_slice text;
    size_t copied;
    silt_password_keeper keeper;
    silt_buf *out;
} copying;

/* The value is written from `start` to `end`. */
static silt_status replace(copying *self, const char *key, const char *value, size_t start,
                           size_t end, silt_error *err) {
    if (!silt_option_is_password(key, value)) return SILT_OK;
    SILT_AUTO_FREE char *reference = NULL;
    SILT_TRY(self->keeper.keep(self->keeper.context, key, value, &reference, err));
    silt_buf_add(self->out, self->text.data + self->copied, start - self->copied);
    silt_sql_print_string(silt_slice_of(reference), self->out);
    self->copied = end;
    return SILT_OK;
}

static silt_status finish(const copying *self) {
    silt_buf_add(self->out, self->text.data + self->copied, self->text.size - self->copied);
    return SILT_OK;
}

/* KEY = 'VALUE', in a list or after SET. A setting that Silt acts on takes no reference. */
static bool is_option(const silt_token *key, bool in_hint) {
    if (!is_symbol(key + 1, "=") || key[2].kind != SILT_TOKEN_STRING) return false;
    if (key->kind != SILT_TOKEN_STRING) return in_hint;
    if (is_symbol(key - 1, "(") || is_symbol(key - 1, ",")) return true;
    return silt_slice_is_word(key[-1].text, "SET") && !silt_setting_matters(key->text.data);
}

static silt_status copy_tokens(copying self, bool *has_fault, silt_error *err) {
    for (silt_script script = {self.text, 0}; script.offset < self.text.size;) {
        SILT_LOCAL(silt_arena) arena = {0};
        SILT_AUTO_VEC silt_tokens tokens = {0};
        SILT_AUTO_VEC silt_offsets ends = {0};
        silt_error ignored; /* the tokens before a fault are there */
        *has_fault = silt_sql_lex_foreign(&script, &arena, &tokens, &ends, &ignored) != SILT_OK;
        bool in_hint = false;
        for (size_t i = 1; i + 2 < SILT_MIN(tokens.count, ends.count); i++) {
            const silt_token *token = &tokens.items[i];
            in_hint = is_symbol(token, "/*+") || (in_hint && !is_symbol(token, "*/"));
            if (!is_option(token, in_hint)) continue;
            const char *key = silt_arena_copy(&arena, token->text.data, token->text.size);
            const char *value = silt_arena_copy(&arena, token[2].text.data, token[2].text.size);
            SILT_TRY(replace(&self, key, value, token[2].at, ends.items[i + 2], err));
        }
    }
    return finish(&self);
}

/* Just after the string that starts at `quote`; NULL if its line does not close it. */
static const char *read_string(const char *quote, silt_buf *out) {
    if (*quote != '\'') return NULL;
    for (const char *c = quote + 1; *c && *c != '\n'; c++) {
        if (*c == '\'' && c[1] != '\'') return c + 1;
        c += *c == '\'';
        silt_buf_add_char(out, *c);
    }
    return NULL;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* Beside a quote that is not closed nobody can tell what is a string, so every apostrophe is tried
 * as the start of 'KEY' = 'VALUE'. The text ends in a NUL. */
static silt_status copy_guessing(copying self, silt_error *err) {
    const char *text = self.text.data;
    for (const char *at = strchr(text, '\''), *next; at && (next = strchr(at + 1, '\''));
         at = next) {
        const char *sign = skip_spaces(next + 1);
        if (*sign != '=' || at < text + self.copied) continue;
        SILT_AUTO_FREE char *key = silt_strndup(at + 1, (size_t)(next - at - 1));
        SILT_LOCAL(silt_buf) value = {0};
        const char *start = skip_spaces(sign + 1), *end = read_string(start, &value);
        if (!end || silt_setting_matters(key)) continue;
        SILT_TRY(replace(&self, key, silt_buf_text(&value), (size_t)(start - text),
                         (size_t)(end - text), err));
    }
    return finish(&self);
}

silt_status silt_sql_remove_passwords(silt_slice text, silt_password_keeper keeper, silt_buf *out,
                                      silt_error *err) {
    SILT_LOCAL(silt_buf) copy = {0};
    bool has_fault = false;
    SILT_TRY(copy_tokens((copying){text, 0, keeper, &copy}, &has_fault, err));
    const char *ended = silt_buf_text(&copy);
    copying rest = {{ended, copy.size}, 0, keeper, out};
    return has_fault ? copy_guessing(rest, err) : finish(&rest);
}
