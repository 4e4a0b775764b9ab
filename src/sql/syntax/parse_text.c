#include "sql/syntax/parse_text.h"

#include "base/utf8.h"

/* Reads from `least` to `most` digits of a base. -1 if there are too few. */
static int64_t read_code(const char **at, int base, size_t least, size_t most) {
    char digits[9] = {0};
    size_t count = strspn(*at, base == 8 ? "01234567" : "0123456789abcdefABCDEF");
    if (count < least) return -1;
    memcpy(digits, *at, SILT_MIN(count, most));
    *at += SILT_MIN(count, most);
    return strtoll(digits, NULL, base);
}

static int64_t read_escape(const char **at) {
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    if (**at >= '0' && **at <= '7') return read_code(at, 8, 1, 3);
    char letter = **at;
    if (!letter || (unsigned char)letter >= 0x80) return -1;
    ++*at;
    if (letter == 'x') return read_code(at, 16, 1, 2);
    if (letter == 'u') return read_code(at, 16, 4, 4);
    if (letter == 'U') return read_code(at, 16, 8, 8);
    return strchr(letters, letter) ? meanings[strchr(letters, letter) - letters] : letter;
}

static void add_unescaped(silt_parser *p, const silt_token *token, silt_buf *out) {
    const char *at = silt_arena_copy(p->arena, token->text.data, token->text.size);
    for (const char *end = at + token->text.size; at < end;) {
        if (*at++ != '\\') {
            silt_buf_add_char(out, at[-1]);
            continue;
        }
        int64_t code = read_escape(&at);
        if (code < 0 || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) {
            silt_report_at(&p->report, token->at, SILT_EINVALID, "this string has a bad \\ escape");
            return;
        }
        silt_utf8_add(out, (uint32_t)code);
    }
}

/* How many tokens there are before the string, which they must touch. */
static size_t count_prefix(const silt_parser *p) {
    const silt_token *first = silt_peek(p, 0);
    if (first->kind != SILT_TOKEN_WORD) return 0;
    size_t count = silt_sees(p, "_UTF -") ? 3 : 1;
    if (count == 1 && !silt_token_is(first, "N") && !silt_token_is(first, "E") &&
        !silt_token_is(first, "_UTF8") && !silt_token_is(first, "_UTF16")) {
        return 0;
    }
    const silt_token *last = silt_peek(p, count - 1), *string = silt_peek(p, count);
    return string->kind == SILT_TOKEN_STRING && string->at == last->at + last->text.size ? count
                                                                                         : 0;
}

static bool sees_continuation(const silt_parser *p) {
    const silt_token *token = silt_peek(p, 0);
    if (token->kind != SILT_TOKEN_STRING) return false;
    const char *before = p->report.script.data + token->at - 1;
    while (*before == ' ' || *before == '\t') before--;
    return *before == '\n';
}

bool silt_accept_text(silt_parser *p, silt_slice *out) {
    size_t prefix = count_prefix(p);
    if (!prefix && silt_peek(p, 0)->kind != SILT_TOKEN_STRING) return false;
    bool has_escapes = prefix && silt_sees(p, "E");
    while (prefix--) silt_advance(p);
    const silt_token *token = silt_advance(p);
    *out = token->text;
    if (!has_escapes && !sees_continuation(p)) return true;
    SILT_LOCAL(silt_buf) text = {0};
    for (; token; token = sees_continuation(p) ? silt_advance(p) : NULL) {
        if (has_escapes) {
            add_unescaped(p, token, &text);
        } else {
            silt_buf_add_slice(&text, token->text);
        }
    }
    *out = (silt_slice){silt_arena_copy(p->arena, silt_buf_text(&text), text.size), text.size};
    return true;
}
