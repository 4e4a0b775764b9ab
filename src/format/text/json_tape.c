#include "format/text/json_tape.h"

#include <ctype.h>

#include "base/utf8.h"
#include "column/text.h"

static const char escape_letters[] = "\"\\/bfnrt", escaped[] = "\"\\/\b\f\n\r\t";

static bool fail(silt_json_tape *t, const char *at, const char *flaw) {
    t->at = at;
    t->flaw = flaw;
    return false;
}

static inline void pass_space(silt_json_tape *t) {
    for (; (uint8_t)*t->at <= ' ' && t->at < t->end; t->at++) {
        char c = *t->at;
        if (c != ' ' && c != '\t' && c != '\n' && c != '\r') return;
        t->lines += c == '\n' || (c == '\r' && t->at[1] != '\n');
    }
}

static inline void add_token(silt_json_tape *t, silt_json_kind kind, const char *start,
                             const char *end, bool has_escapes) {
    SILT_PUSH(&t->tokens,
              (silt_json_token){start, (uint32_t)(end - start), 1, kind & 7U, has_escapes});
}

static bool scan_string(silt_json_tape *t) {
    const char *start = t->at + 1, *p = start;
    bool has_escapes = false;
    for (; *p != '"'; p++) {
        if (*p == '\n') return fail(t, p, "a string is not closed on its line");
        if (*p != '\\') continue;
        has_escapes = true;
        if (*++p == 'u') {
            for (int i = 0; i < 4; i++) {
                if (!isxdigit((uint8_t)*++p)) return fail(t, p, "\\u needs four hex digits");
            }
        } else if (!*p || !strchr(escape_letters, *p)) {
            return fail(t, p, "a backslash starts no escape");
        }
    }
    add_token(t, SILT_JSON_STRING, start, p, has_escapes);
    t->at = p + 1;
    return true;
}

static const char *pass_digits(const char *p) {
    while (*p >= '0' && *p <= '9') p++;
    return p;
}

static bool scan_number(silt_json_tape *t) {
    const char *digits = t->at + (*t->at == '-'), *p = pass_digits(digits);
    if (p == digits) return fail(t, t->at, "a value is expected");
    if (*digits == '0' && p > digits + 1) return fail(t, digits, "a number starts with 0");
    if (*p == '.') p = pass_digits(digits = p + 1);
    if (p > digits && (*p == 'e' || *p == 'E')) {
        p = pass_digits(digits = p + 1 + (p[1] == '+' || p[1] == '-'));
    }
    if (p == digits) return fail(t, p, "a digit is expected");
    add_token(t, SILT_JSON_NUMBER, t->at, p, false);
    t->at = p;
    return true;
}

static bool scan_word_or_number(silt_json_tape *t) {
    static const char *const words[] = {"null", "true", "false", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; (*t->at < '0' || *t->at > '9') && i < SILT_COUNT(words); i++) {
        size_t size = strlen(words[i]);
        if ((size_t)(t->end - t->at) < size || memcmp(t->at, words[i], size) != 0) continue;
        add_token(t, i ? SILT_JSON_WORD : SILT_JSON_NULL, t->at, t->at + size, false);
        t->at += size;
        return true;
    }
    return scan_number(t);
}

static bool scan_key(silt_json_tape *t) {
    pass_space(t);
    if (*t->at != '"') return fail(t, t->at, "a key in double quotes is expected");
    if (!scan_string(t)) return false;
    pass_space(t);
    if (*t->at != ':') return fail(t, t->at, "a colon is expected");
    t->at++;
    return true;
}

static bool scan_value(silt_json_tape *t, int depth) {
    pass_space(t);
    if (*t->at == '"') return scan_string(t);
    if (*t->at != '{' && *t->at != '[') return scan_word_or_number(t);
    if (depth == SILT_MAX_JSON_DEPTH) {
        return fail(t, t->at, "the nesting is over the limit of 256 levels");
    }
    bool is_object = *t->at == '{';
    char closer = is_object ? '}' : ']';
    size_t index = t->tokens.count;
    add_token(t, is_object ? SILT_JSON_OBJECT : SILT_JSON_ARRAY, t->at, t->at, false);
    t->at++;
    pass_space(t);
    for (bool has_more = *t->at != closer; has_more; t->at += has_more) {
        if ((is_object && !scan_key(t)) || !scan_value(t, depth + 1)) return false;
        pass_space(t);
        has_more = *t->at == ',';
    }
    if (*t->at != closer) {
        return fail(t, t->at, is_object ? "a comma or } is expected" : "a comma or ] is expected");
    }
    silt_json_token *token = &t->tokens.items[index];
    token->size = (uint32_t)(++t->at - token->data);
    token->span = (t->tokens.count - index) & 0x7ffffffU;
    return true;
}

bool silt_json_scan(silt_json_tape *tape, silt_slice text) {
    tape->tokens.count = 0;
    tape->lines = 0;
    tape->at = text.data;
    tape->end = text.data + text.size;
    return scan_value(tape, 0);
}

static uint32_t hex_at(const char *p) {
    return (uint32_t)strtoul((char[]){p[0], p[1], p[2], p[3], 0}, NULL, 16);
}

silt_slice silt_json_unescape(const silt_json_token *token, silt_buf *scratch) {
    if (!token->has_escapes) return silt_json_source(token);
    scratch->size = 0;
    for (const char *p = token->data, *end = p + token->size; p < end; p++) {
        if (*p != '\\') {
            silt_buf_add_char(scratch, *p);
        } else if (*++p != 'u') {
            silt_buf_add_char(scratch, escaped[strchr(escape_letters, *p) - escape_letters]);
        } else {
            uint32_t point = hex_at(p + 1);
            p += 4;
            if (point >> 10 == 0x36 && p[1] == '\\' && p[2] == 'u' && hex_at(p + 3) >> 10 == 0x37) {
                point = 0x10000 + ((point & 0x3ff) << 10 | (hex_at(p + 3) & 0x3ff));
                p += 6;
            }
            silt_utf8_add(scratch, point >> 11 == 0x1b ? 0xfffd : point);
        }
    }
    return silt_buf_slice(scratch);
}

void silt_json_print_compact(const silt_json_token *token, silt_buf *out) {
    if (token->kind == SILT_JSON_STRING) {
        SILT_LOCAL(silt_buf) scratch = {0};
        silt_print_json_string(silt_json_unescape(token, &scratch), out);
    } else if (token->kind < SILT_JSON_ARRAY) {
        silt_buf_add_slice(out, silt_json_source(token));
    } else {
        bool is_object = token->kind == SILT_JSON_OBJECT;
        silt_buf_add_char(out, token->data[0]);
        size_t count = 0;
        for (const silt_json_token *p = token + 1; p < token + token->span; p += p->span, count++) {
            if (count) silt_buf_add_char(out, is_object && count % 2 ? ':' : ',');
            silt_json_print_compact(p, out);
        }
        silt_buf_add_char(out, is_object ? '}' : ']');
    }
}
