#include "sql/syntax/lexer.h"

#include <ctype.h>

#include "base/utf8.h"

typedef struct {
    silt_slice text;
    size_t at;
    bool in_hint, in_set; /* the latter between STATEMENT SET BEGIN and its END */
    bool is_cut_short;    /* in a comment */
    silt_offsets *foreign_ends;
    silt_arena *arena;
    silt_report report;
} lexer;

static int peek(const lexer *l, size_t ahead) {
    return l->at + ahead < l->text.size ? (unsigned char)l->text.data[l->at + ahead] : 0;
}

static bool looking_at(const lexer *l, const char *text) {
    size_t size = strlen(text);
    return l->text.size - l->at >= size && memcmp(l->text.data + l->at, text, size) == 0;
}

static silt_slice since(const lexer *l, size_t start) {
    return (silt_slice){l->text.data + start, l->at - start};
}

/* Byte order marks and the spaces that come with text pasted from a page count too. */
static bool is_space(int32_t c) {
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || (c >= 0x2000 && c <= 0x200B) ||
           c == 0x3000 || c == 0xFEFF;
}

/* Beyond ASCII, everything but the blocks of punctuation. */
static bool is_letter(int32_t c) {
    if (c < 0x80) return c > 0 && (isalpha(c) || c == '_' || c == '$');
    return (c >= 0xC0 || c == 0xB5) && c != 0xFEFF && !(c >= 0x2000 && c <= 0x206F) &&
           !(c >= 0x3000 && c <= 0x3003) && !(c >= 0xFF01 && c <= 0xFF0F) &&
           !(c >= 0xFF1A && c <= 0xFF20);
}

static bool is_word_part(int32_t c) {
    return is_letter(c) || (c >= '0' && c <= '9');
}

static bool skip_while(lexer *l, bool (*matches)(int32_t)) {
    size_t start = l->at;
    for (size_t next = l->at; next < l->text.size && matches(silt_utf8_next(l->text, &next));) {
        l->at = next;
    }
    return l->at > start;
}

static bool skip_comment(lexer *l) {
    if (looking_at(l, "--") || looking_at(l, "//")) {
        while (l->at < l->text.size && peek(l, 0) != '\n' && peek(l, 0) != '\r') l->at++;
        return true;
    }
    if (!looking_at(l, "/*") || looking_at(l, "/*+")) return false;
    const char *end = memmem(l->text.data + l->at + 2, l->text.size - l->at - 2, "*/", 2);
    if (!end) silt_report_at(&l->report, l->at, SILT_EINVALID, "this comment has no closing */");
    l->is_cut_short = !end;
    l->at = end ? (size_t)(end - l->text.data) + 2 : l->text.size;
    return true;
}

static void reject_encoding(lexer *l, size_t at) {
    if (silt_report_at(&l->report, at, SILT_EINVALID, "the text is not valid UTF-8")) {
        silt_error_cure(l->report.err, "save the script as UTF-8");
    }
}

/* From an opening quote to its partner. A doubled quote stands for one. */
static silt_slice read_quoted(lexer *l, const char *what) {
    size_t start = l->at;
    char quote = l->text.data[l->at++];
    SILT_LOCAL(silt_buf) text = {0};
    for (;;) {
        const char *from = l->text.data + l->at;
        const char *end = memchr(from, quote, l->text.size - l->at);
        if (!end) {
            silt_report_at(&l->report, start, SILT_EINVALID, "this %s has no closing %c", what,
                           quote);
            l->at = l->text.size;
            break;
        }
        silt_buf_add(&text, from, (size_t)(end - from));
        l->at += (size_t)(end - from) + 1;
        if (peek(l, 0) != quote) break;
        silt_buf_add_char(&text, l->text.data[l->at++]);
    }
    if (!silt_utf8_is_valid(silt_buf_slice(&text))) reject_encoding(l, start);
    return (silt_slice){silt_arena_copy(l->arena, silt_buf_text(&text), text.size), text.size};
}

/* -1 unless there are `count` hexadecimal digits at `at`. */
static int32_t hex_value(silt_slice text, size_t at, size_t count) {
    if (at + count > text.size) return -1;
    int32_t value = 0;
    for (size_t i = at; i < at + count; i++) {
        int c = tolower((unsigned char)text.data[i]);
        if (!isxdigit(c)) return -1;
        value = value * 16 + (isdigit(c) ? c - '0' : c - 'a' + 10);
    }
    return value;
}

static silt_slice read_binary(lexer *l) {
    size_t start = l->at++;
    silt_slice digits = read_quoted(l, "binary string");
    char *bytes = silt_arena_alloc(l->arena, digits.size / 2 + 1, 1);
    for (size_t i = 0; i < digits.size; i += 2) {
        int32_t byte = hex_value(digits, i, 2);
        if (byte < 0) {
            silt_report_at(&l->report, start, SILT_EINVALID,
                           "a binary string takes pairs of hexadecimal digits");
        }
        bytes[i / 2] = (char)byte;
    }
    return (silt_slice){bytes, digits.size / 2};
}

/* U&'\00e9', where a character beyond 16 bits is a pair of surrogates or \+01F600. */
static silt_slice read_unicode(lexer *l) {
    size_t start = l->at;
    l->at += 2;
    silt_slice raw = read_quoted(l, "string");
    SILT_LOCAL(silt_buf) text = {0};
    for (size_t i = 0; i < raw.size;) {
        char c = raw.data[i++];
        if (c != '\\' || raw.data[i] == '\\') {
            silt_buf_add_char(&text, c);
            i += c == '\\';
            continue;
        }
        bool is_long = raw.data[i] == '+';
        int32_t code = hex_value(raw, i + is_long, is_long ? 6 : 4);
        i += is_long ? 7 : 4;
        int32_t low = i < raw.size && raw.data[i] == '\\' ? hex_value(raw, i + 1, 4) : -1;
        if (code >= 0xD800 && code < 0xDC00 && low >= 0xDC00 && low < 0xE000) {
            code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
            i += 5;
        }
        if (code < 0 || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) {
            silt_report_at(&l->report, start, SILT_EINVALID, "this string has a bad \\ escape");
            break;
        }
        silt_utf8_add(&text, (uint32_t)code);
    }
    return (silt_slice){silt_arena_copy(l->arena, silt_buf_text(&text), text.size), text.size};
}

static void skip_digits(lexer *l) {
    while (isdigit(peek(l, 0))) l->at++;
}

static silt_slice read_number(lexer *l) {
    size_t start = l->at;
    skip_digits(l);
    if (peek(l, 0) == '.') {
        l->at++;
        skip_digits(l);
    }
    size_t sign = peek(l, 1) == '+' || peek(l, 1) == '-';
    if (tolower(peek(l, 0)) == 'e' && isdigit(peek(l, 1 + sign))) {
        l->at += 1 + sign;
        skip_digits(l);
    }
    if (skip_while(l, is_word_part) && !l->foreign_ends &&
        silt_report_at(&l->report, start, SILT_EINVALID, "this is neither a number nor a name")) {
        silt_error_cure(l->report.err, "put a name that starts with a digit in `backticks`");
    }
    return since(l, start);
}

static void reject_character(lexer *l) {
    size_t start = l->at;
    int32_t c = silt_utf8_next(l->text, &l->at);
    if (c <= 0) {
        reject_encoding(l, start);
    } else if (l->foreign_ends) {
        return;
    } else if (c < ' ' || (c >= 0x7F && c < 0xA0)) {
        silt_report_at(&l->report, start, SILT_EINVALID, "unexpected character U+%04X", c);
    } else if (silt_report_at(&l->report, start, SILT_EINVALID, "unexpected character %.*s",
                              SILT_SLICE_ARGS(since(l, start)))) {
        if (c == '"' || (c >= 0x2018 && c <= 0x201D)) {
            silt_error_cure(l->report.err,
                            "write a string in 'apostrophes' and a name in `backticks`");
        } else if (c >= 0xFF01 && c <= 0xFF5E) {
            silt_error_cure(l->report.err, "it is the full-width form: write %c", c - 0xFEE0);
        }
    }
}

static silt_slice read_symbol(lexer *l) {
    static const char *const long_symbols[] = {"/*+", "<>", "!=", "<=", ">=", "||", "=>"};
    size_t start = l->at;
    if (l->in_hint && looking_at(l, "*/")) {
        l->in_hint = false;
        l->at += 2;
        return since(l, start);
    }
    l->in_hint |= looking_at(l, "/*+");
    for (size_t i = 0; i < SILT_COUNT(long_symbols); i++) {
        if (!looking_at(l, long_symbols[i])) continue;
        l->at += strlen(long_symbols[i]);
        return since(l, start);
    }
    if (peek(l, 0) && strchr("()[],.+-*/%<>=?:;", peek(l, 0))) {
        l->at++;
    } else {
        reject_character(l);
    }
    return since(l, start);
}

static silt_token read_token(lexer *l) {
    size_t at = l->at;
    int c = peek(l, 0);
    if (c == '\'') return (silt_token){SILT_TOKEN_STRING, at, read_quoted(l, "string")};
    if (c == '`') {
        silt_slice name = read_quoted(l, "name");
        if (!name.size || strlen(name.data) != name.size) {
            silt_report_at(&l->report, at, SILT_EINVALID, "a name cannot be empty or hold a NUL");
        }
        return (silt_token){SILT_TOKEN_QUOTED_NAME, at, name};
    }
    if (tolower(c) == 'x' && peek(l, 1) == '\'') {
        return (silt_token){SILT_TOKEN_BINARY, at, read_binary(l)};
    }
    if (tolower(c) == 'u' && peek(l, 1) == '&' && peek(l, 2) == '\'') {
        return (silt_token){SILT_TOKEN_STRING, at, read_unicode(l)};
    }
    if (isdigit(c) || (c == '.' && isdigit(peek(l, 1)))) {
        return (silt_token){SILT_TOKEN_NUMBER, at, read_number(l)};
    }
    if (skip_while(l, is_word_part)) return (silt_token){SILT_TOKEN_WORD, at, since(l, at)};
    return (silt_token){SILT_TOKEN_SYMBOL, at, read_symbol(l)};
}

static bool is_word(const silt_token *token, const char *word) {
    return (token->kind == SILT_TOKEN_WORD || token->kind == SILT_TOKEN_SYMBOL) &&
           silt_slice_is_word(token->text, word);
}

/* Flink's client also takes SET key=value, where a value runs to the semicolon or the line's end.
 * Gives the characters that end such a text, or NULL if none comes next. */
static const char *bare_setting_ends(const lexer *l, const silt_tokens *before) {
    int c = peek(l, 0);
    if (!before->count || !c || strchr("'\"`=;", c) || looking_at(l, "\xE2\x80")) return NULL;
    bool sets = is_word(before->items, "SET");
    if (before->count == 1 && (sets || is_word(before->items, "RESET"))) return "=; \t\r\n";
    return before->count == 3 && sets && is_word(&before->items[2], "=") ? ";\r\n" : NULL;
}

static silt_token read_bare_setting(lexer *l, const char *ends) {
    size_t at = l->at;
    while (peek(l, 0) && !strchr(ends, peek(l, 0)) && !looking_at(l, " --")) l->at++;
    silt_slice text = silt_slice_trim(since(l, at));
    if (!silt_utf8_is_valid(text)) reject_encoding(l, at);
    return (silt_token){
        SILT_TOKEN_STRING, at, {silt_arena_copy(l->arena, text.data, text.size), text.size}};
}

/* Tutorials show statements after a client's prompt, and it is pasted with them. */
static bool skip_prompt(lexer *l, const silt_tokens *before) {
    static const char *const prompts[] = {"Flink SQL>", "Silt SQL>"};
    if (before->count && !is_word(&before->items[before->count - 1], ";")) return false;
    for (size_t i = 0; i < SILT_COUNT(prompts); i++) {
        if (!looking_at(l, prompts[i])) continue;
        l->at += strlen(prompts[i]);
        return true;
    }
    return false;
}

static void add_token(lexer *l, silt_tokens *out) {
    const char *ends = bare_setting_ends(l, out);
    SILT_PUSH(out, ends ? read_bare_setting(l, ends) : read_token(l));
    if (out->count < 3) return;
    const silt_token *last = &out->items[out->count - 1];
    if (is_word(last, "BEGIN") && is_word(last - 1, "SET") && is_word(last - 2, "STATEMENT")) {
        l->in_set = true;
    } else if (is_word(last, "END") && (is_word(last - 1, ";") || is_word(last - 1, "BEGIN"))) {
        l->in_set = false;
    }
}

bool silt_sql_is_complete(silt_slice text) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    silt_error ignored;
    lexer l = {.text = text, .arena = &arena, .report = {text, &ignored, true}};
    while (l.at < text.size) {
        if (skip_while(&l, is_space) || skip_comment(&l) || skip_prompt(&l, &tokens)) continue;
        if (peek(&l, 0) == ';' && !l.in_set) {
            l.at++;
            tokens.count = 0;
        } else {
            add_token(&l, &tokens);
        }
    }
    return !tokens.count && !l.is_cut_short;
}

static silt_status lex(silt_script *script, silt_arena *arena, silt_tokens *out,
                       silt_offsets *foreign_ends, silt_error *err) {
    lexer l = {.text = script->text,
               .at = script->offset,
               .foreign_ends = foreign_ends,
               .arena = arena,
               .report = {script->text, err, false}};
    size_t end = l.at;
    while (!l.report.failed) {
        if (skip_while(&l, is_space) || skip_comment(&l) || skip_prompt(&l, out)) continue;
        if (l.at == l.text.size) break;
        if (peek(&l, 0) == ';' && !l.in_set) {
            l.at++;
            if (out->count) break;
            continue;
        }
        add_token(&l, out);
        end = l.at;
        if (foreign_ends) SILT_PUSH(foreign_ends, end);
        if (end - out->items[0].at > SILT_SQL_MAX_STATEMENT_BYTES &&
            silt_report_at(&l.report, out->items[0].at, SILT_EINVALID,
                           "the statement is longer than the limit of %zu MiB",
                           SILT_SQL_MAX_STATEMENT_BYTES / SILT_MIB)) {
            silt_error_cure(err, "split it into several statements");
        }
    }
    SILT_PUSH(out, (silt_token){SILT_TOKEN_END, end, silt_slice_of("")});
    /* After such an error nobody can tell where the next statement starts. */
    script->offset = l.report.failed ? l.text.size : l.at;
    return l.report.failed ? silt_error_status(err) : SILT_OK;
}

silt_status silt_sql_lex(silt_script *script, silt_arena *arena, silt_tokens *out,
                         silt_error *err) {
    return lex(script, arena, out, NULL, err);
}

silt_status silt_sql_lex_foreign(silt_script *script, silt_arena *arena, silt_tokens *out,
                                 silt_offsets *ends, silt_error *err) {
    return lex(script, arena, out, ends, err);
}
