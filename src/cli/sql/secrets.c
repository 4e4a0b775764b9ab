/* This goes by the text and not by tokens, since what an error quotes is often malformed: a quote
 * is missing, a key is misspelt, or the password is in a comment. */
#include "cli/sql/secrets.h"

#include <ctype.h>

#include "base/suggest.h"
#include "base/utf8.h"

typedef struct {
    size_t start, end;
} span;

static int byte_at(silt_slice text, size_t at) {
    return at < text.size ? (unsigned char)text.data[at] : 0;
}

static bool is_one_of(int c, const char *set) {
    return c && strchr(set, c);
}

static bool is_key_part(int c) {
    return isalnum(c) || is_one_of(c, "_.-");
}

/* The size of the quotation mark at `at`, of any kind that a page or a keyboard gives; or 0. */
static size_t quote_at(silt_slice text, size_t at) {
    if (at >= text.size) return 0;
    size_t end = at;
    int32_t c = silt_utf8_next(text, &end);
    return c == '\'' || c == '"' || c == '`' || (c >= 0x2018 && c <= 0x201D) ? end - at : 0;
}

static size_t skip_spaces(silt_slice text, size_t at) {
    while (at < text.size) {
        size_t next = at;
        int32_t c = silt_utf8_next(text, &next);
        const char *end = NULL;
        if (c == '/' && byte_at(text, next) == '*') {
            end = memmem(text.data + next, SILT_MIN(text.size - next, SILT_KIB), "*/", 2);
        }
        if (!end && !(c > 0 && c < 0x80 && isspace(c)) && c != 0xA0 && c != 0x3000) break;
        at = end ? (size_t)(end - text.data) + 2 : next;
    }
    return at;
}

static bool is_password(const char *key) {
    const char *dot = strrchr(key, '.');
    silt_suggestion near = {.typed = dot ? dot + 1 : key};
    silt_suggestion_offer(&near, "password");
    return near.best || strcasestr(key, "passw") || strcasestr(key, "pwd");
}

static bool is_secret(const char *key) {
    static const char *const signs[] = {"secret",    "token",       "credential", "jaas",
                                        "accesskey", "access-key",  "access_key", "apikey",
                                        "api-key",   "private-key", ".key",       "passphrase"};
    if (silt_starts_with(key, "fields.")) return false; /* a column's name follows */
    for (size_t i = 0; i < SILT_COUNT(signs); i++) {
        if (strcasestr(key, signs[i])) return true;
    }
    return is_password(key);
}

/* A value may hold quotes that should have been doubled, so it ends at one after which the list
 * goes on; failing that, with its line. */
static span quoted_value(silt_slice text, size_t at) {
    size_t start = at + quote_at(text, at), last_quote = 0, end = start;
    bool is_string = text.data[at] == '\'';
    for (; end < text.size && (text.data[end] != '\n' || (is_string && !last_quote)); end++) {
        size_t quote = quote_at(text, end);
        if (!quote || (is_string && text.data[end] != '\'')) continue;
        if (is_string && byte_at(text, end + 1) == '\'') {
            end++;
            continue;
        }
        int next = byte_at(text, skip_spaces(text, end + quote));
        if (!next || is_one_of(next, ",);")) return (span){start, end};
        last_quote = end;
    }
    return (span){start, last_quote && byte_at(text, last_quote + 1) <= ' ' ? last_quote : end};
}

/* The value that follows a secret key; empty if this is not one. */
static span value_of(silt_slice text, span key) {
    size_t closing = quote_at(text, key.end);
    size_t sign = skip_spaces(text, key.end + closing), at = sign;
    while (is_one_of(byte_at(text, at), "=:>")) at++;
    bool has_sign = at > sign;
    at = skip_spaces(text, at);
    bool is_quoted = quote_at(text, at);
    if (!has_sign && !(closing && is_quoted)) return (span){0, 0};
    SILT_AUTO_FREE char *name = silt_strndup(text.data + key.start, key.end - key.start);
    if (!(closing || is_quoted ? is_secret(name) : is_password(name))) return (span){0, 0};
    if (is_quoted) return quoted_value(text, at);
    size_t end = at;
    while (end < text.size && !is_one_of(byte_at(text, end), "\n,;)")) end++;
    return (span){at, end};
}

/* From the colon of SCHEME://USER:PASSWORD@HOST. */
static span password_of_url(silt_slice text, size_t colon) {
    span found = {0, 0};
    if (text.size - colon < 3 || memcmp(text.data + colon, "://", 3) != 0) return found;
    for (size_t i = colon + 3; byte_at(text, i) > ' ' && text.data[i] != '\''; i++) {
        if (text.data[i] == ':' && !found.start) found.start = i + 1;
        if (text.data[i] == '@' && found.start) found.end = i;
    }
    return found;
}

static bool is_reference(silt_slice text, span value) {
    static const char opening[] = "${secret_values.";
    size_t at = value.start + strlen(opening);
    if (at >= value.end || memcmp(text.data + value.start, opening, strlen(opening)) != 0) {
        return false;
    }
    while (is_key_part(byte_at(text, at))) at++;
    return byte_at(text, at) == '}' && at + 1 == value.end;
}

bool silt_mask_secrets(silt_slice sql, size_t *at, silt_buf *out) {
    size_t copied = 0, wanted = at ? *at : SIZE_MAX, moved = out->size + wanted;
    bool is_hidden = false;
    for (size_t i = 0; i < sql.size;) {
        span word = {i, i};
        while (is_key_part(byte_at(sql, word.end))) word.end++;
        i = SILT_MAX(word.end, i + 1);
        if (word.end == word.start) continue;
        span secret = password_of_url(sql, word.end);
        if (secret.end <= secret.start) secret = value_of(sql, word);
        if (secret.end <= secret.start || is_reference(sql, secret)) continue;
        silt_buf_add(out, sql.data + copied, secret.start - copied);
        if (wanted >= secret.start) moved = out->size;
        is_hidden |= wanted >= secret.start && wanted < secret.end;
        silt_buf_add_text(out, "******");
        if (wanted >= secret.end) moved = out->size + (wanted - secret.end);
        i = copied = secret.end;
    }
    silt_buf_add(out, sql.data + copied, sql.size - copied);
    if (at) *at = moved;
    return is_hidden;
}
