#include "sql/function/java_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>

#include "base/utf8.h"

/* Compiling to machine code pays off only for a pattern that is used again and again. */
enum { USES_BEFORE_JIT = 64 };

struct silt_regex {
    pcre2_code *code; /* NULL if the pattern is not valid */
    pcre2_match_data *match;
    const char *subject;
    size_t uses;
};

typedef struct {
    const char *at;
    silt_buf out;
    int class_depth;
    bool unicode_case, unicode_classes, names_dot_all, invalid;
} rewriting;

/* Java's names for sets of characters that PCRE2 lacks or means otherwise. */
static const char *const named_sets[][2] = {
    {"Lower", "a-z"},
    {"Upper", "A-Z"},
    {"ASCII", "\\x00-\\x7f"},
    {"Alpha", "a-zA-Z"},
    {"Digit", "0-9"},
    {"Alnum", "a-zA-Z0-9"},
    {"Punct", "\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e"},
    {"Graph", "\\x21-\\x7e"},
    {"Print", "\\x20-\\x7e"},
    {"Blank", "\\x20\\t"},
    {"Cntrl", "\\x00-\\x1f\\x7f"},
    {"XDigit", "0-9a-fA-F"},
    {"Space", "\\x20\\t-\\r"},
    {"IsLetter", "\\p{L}"},
    {"IsDigit", "\\p{Nd}"},
    {"IsPunctuation", "\\p{P}"},
    {"IsControl", "\\p{Cc}"},
    {"javaLetter", "\\p{L}"},
    {"javaDigit", "\\p{Nd}"},
    {"javaLetterOrDigit", "\\p{L}\\p{Nd}"},
    {"javaLowerCase", "\\p{Lowercase}"},
    {"javaUpperCase", "\\p{Uppercase}"},
    {"InBasicLatin", "\\x00-\\x7f"},
    {"InGreek", "\\x{370}-\\x{3ff}"},
    {"InCyrillic", "\\x{400}-\\x{4ff}"},
    {"InHiragana", "\\x{3040}-\\x{309f}"},
    {"InKatakana", "\\x{30a0}-\\x{30ff}"},
    {"InCJKUnifiedIdeographs", "\\x{4e00}-\\x{9fff}"},
    {"InCombiningDiacriticalMarks", "\\x{300}-\\x{36f}"},
};

static bool is_script_name(silt_slice name) {
    SILT_AUTO_FREE char *pattern = silt_sprintf("\\p{sc:%.*s}", SILT_SLICE_ARGS(name));
    int cause = 0;
    size_t offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &cause, &offset, NULL);
    bool compiles = code != NULL;
    pcre2_code_free(code);
    return compiles;
}

static void rewrite_property(rewriting *r, char letter) {
    bool is_braced = *r->at == '{';
    silt_slice name = {r->at + is_braced, is_braced ? strcspn(r->at + 1, "}") : *r->at != 0};
    r->at = name.data + name.size;
    r->invalid |= is_braced && *r->at != '}';
    r->at += is_braced && *r->at == '}';
    for (size_t i = 0; i < SILT_COUNT(named_sets); i++) {
        if (!silt_slice_equal(name, silt_slice_of(named_sets[i][0]))) continue;
        silt_buf_printf(&r->out, "[%s%s]", letter == 'P' ? "^" : "", named_sets[i][1]);
        return;
    }
    const char *equals = memchr(name.data, '=', name.size);
    size_t prefix = equals                              ? (size_t)(equals + 1 - name.data)
                    : silt_starts_with(name.data, "Is") ? 2
                                                        : 0;
    name = (silt_slice){name.data + prefix, name.size - prefix};
    /* Left alone, PCRE2 would add the punctuation that is used with a script. */
    silt_buf_printf(&r->out, "\\%c{%s%.*s}", letter,
                    name.size > 2 && is_script_name(name) ? "sc:" : "", SILT_SLICE_ARGS(name));
}

static int32_t read_unit(rewriting *r) {
    if (strspn(r->at, "0123456789abcdefABCDEF") < 4) {
        r->invalid = true;
        return 0;
    }
    char digits[5] = {0};
    memcpy(digits, r->at, 4);
    r->at += 4;
    return (int32_t)strtol(digits, NULL, 16);
}

/* Without the flag u, Java ignores case only in ASCII. */
static void put_code_point(rewriting *r, int32_t code) {
    bool keeps_case = code >= 0x80 && !r->class_depth && !r->unicode_case;
    silt_buf_printf(&r->out, keeps_case ? "(?-i:\\x{%x})" : "\\x{%x}", (unsigned)code);
}

static void rewrite_unit(rewriting *r) {
    int32_t code = read_unit(r);
    if (code >= 0xD800 && code < 0xDC00 && silt_starts_with(r->at, "\\u")) {
        const char *next = r->at;
        r->at += 2;
        int32_t low = read_unit(r);
        if (low >= 0xDC00 && low < 0xE000) {
            code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        } else {
            r->at = next;
        }
    }
    put_code_point(r, code);
}

static void rewrite_character(rewriting *r) {
    size_t size = 0;
    int32_t code = silt_utf8_next((silt_slice){r->at, strnlen(r->at, 4)}, &size);
    r->at += size;
    put_code_point(r, code < 0 ? 0xFFFD : code);
}

/* In Java 17 a word has the letters of all scripts for \b, though not for \w. */
static void put_boundary(rewriting *r, bool wanted) {
    const char *word = "[\\p{L}\\p{Nd}_]";
    silt_buf_printf(&r->out, "(?(?<=%s)(?%c%s)|(?%c%s))", word, wanted ? '!' : '=', word,
                    wanted ? '=' : '!', word);
}

static void rewrite_escape(rewriting *r) {
    if (!isalnum((unsigned char)*r->at)) {
        r->invalid |= !*r->at;
        if (*r->at) rewrite_character(r);
        return;
    }
    char letter = *r->at++;
    if (letter == 'Q') {
        while (*r->at && !silt_starts_with(r->at, "\\E")) rewrite_character(r);
        r->at += *r->at ? 2 : 0;
    } else if (letter == 'u') {
        rewrite_unit(r);
    } else if (letter == 'p' || letter == 'P') {
        rewrite_property(r, letter);
    } else if ((letter == 'b' || letter == 'B') && !r->class_depth) {
        put_boundary(r, letter == 'b');
    } else if (letter == '0') {
        size_t digits = SILT_MIN(strspn(r->at, "01234567"), *r->at <= '3' ? 3U : 2U);
        silt_buf_printf(&r->out, "\\o{%.*s}", (int)digits, r->at);
        r->at += digits;
    } else {
        r->invalid |= strchr("CEgKo", letter) != NULL;
        size_t size = letter == 'x' && *r->at == '{' ? strcspn(r->at, "}") : 0;
        silt_buf_printf(&r->out, "\\%c%.*s", letter, (int)size, r->at);
        r->at += size;
    }
    /* After a set of characters a hyphen makes no range. */
    if (r->class_depth && *r->at == '-' && strchr("dDsSwWhHvVpP", letter)) rewrite_character(r);
}

/* The flags u, U and d are Java's own. The first two are taken to hold for all that follows. */
static void rewrite_flags(rewriting *r) {
    size_t size = strspn(r->at, "idmsuxU-");
    if (r->at[size] != ')' && r->at[size] != ':') return;
    for (; size; size--, r->at++) {
        r->unicode_case |= *r->at == 'u' || *r->at == 'U';
        r->unicode_classes |= *r->at == 'U';
        r->names_dot_all |= *r->at == 's';
        if (!strchr("uUd", *r->at)) silt_buf_add_char(&r->out, *r->at);
    }
}

static void rewrite_next(rewriting *r) {
    char c = *r->at;
    /* These would start an operator or a POSIX name in PCRE2's classes. */
    bool needs_escape = r->class_depth && (strchr("|~:.=", c) || (c == '-' && r->at[1] == '-'));
    if (needs_escape || (unsigned char)c >= 0x80) {
        rewrite_character(r);
        return;
    }
    r->at++;
    if (c == '\\') {
        rewrite_escape(r);
        return;
    }
    if (c == '.' && !r->names_dot_all) { /* to PCRE2 a form feed ends a line too */
        silt_buf_add_text(&r->out, "[^\\n\\r\\x{85}\\x{2028}\\x{2029}]");
        return;
    }
    silt_buf_add_char(&r->out, c);
    if (c == '[') {
        r->class_depth++;
        if (*r->at == '^') silt_buf_add_char(&r->out, *r->at++);
        if (*r->at == ']') rewrite_character(r);
    } else if (r->class_depth) {
        r->class_depth -= c == ']';
    } else if (c == '(' && *r->at == '?') {
        silt_buf_add_char(&r->out, *r->at++);
        r->invalid |= !strchr(":=!<>idmsuxU-", *r->at);
        rewrite_flags(r);
    } else {
        r->invalid |= (c == '{' && !isdigit((unsigned char)*r->at)) || (c == '(' && *r->at == '*');
    }
}

static bool is_beyond_pcre2(int cause) {
    return cause == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH ||
           cause == PCRE2_ERROR_LOOKBEHIND_TOO_COMPLICATED ||
           cause == PCRE2_ERROR_MAX_VAR_LOOKBEHIND_EXCEEDED ||
           cause == PCRE2_ERROR_UNKNOWN_UNICODE_PROPERTY ||
           cause == PCRE2_ERROR_PATTERN_TOO_LARGE ||
           cause == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP ||
           cause == PCRE2_ERROR_QUANTIFIER_TOO_BIG ||
           cause == PCRE2_ERROR_UNSUPPORTED_ESCAPE_SEQUENCE;
}

static silt_status fail(const char *what, int cause, silt_error *err) {
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(cause, reason, sizeof reason);
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "write the pattern in a simpler way",
                          "a regular expression %s: %s", what, (const char *)reason);
}

silt_status silt_regex_compile(silt_slice pattern, silt_regex **out, silt_error *err) {
    SILT_LOCAL(silt_buf) source = {0};
    for (size_t i = 0; i < pattern.size; i++) {
        silt_buf_add(&source, pattern.data[i] ? &pattern.data[i] : "\\x00",
                     pattern.data[i] ? 1 : 4);
    }
    rewriting r = {.at = silt_buf_text(&source)};
    while (*r.at) rewrite_next(&r);
    SILT_AUTO_FREE char *rewritten = silt_buf_take(&r.out);

    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    SILT_ASSERT(context);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANY);
    pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
    uint32_t flags = PCRE2_UTF | PCRE2_ALT_EXTENDED_CLASS | (r.unicode_classes ? PCRE2_UCP : 0);
    int cause = 0;
    size_t offset = 0;
    pcre2_code *code = r.invalid ? NULL
                                 : pcre2_compile((PCRE2_SPTR)rewritten, PCRE2_ZERO_TERMINATED,
                                                 flags, &cause, &offset, context);
    pcre2_compile_context_free(context);
    if (!code && is_beyond_pcre2(cause)) return fail("is not supported", cause, err);
    *out = SILT_NEW(silt_regex);
    (*out)->code = code;
    (*out)->match = code ? pcre2_match_data_create_from_pattern(code, NULL) : NULL;
    SILT_ASSERT(!code || (*out)->match);
    return SILT_OK;
}

void silt_regex_free(silt_regex *regex) {
    if (!regex) return;
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

bool silt_regex_is_valid(const silt_regex *regex) {
    return regex->code != NULL;
}

size_t silt_regex_group_count(const silt_regex *regex) {
    return pcre2_get_ovector_count(regex->match) - 1;
}

silt_status silt_regex_next(silt_regex *regex, silt_slice text, size_t *at, bool *found,
                            silt_error *err) {
    *found = false;
    if (*at > text.size) return SILT_OK;
    if (++regex->uses == USES_BEFORE_JIT) pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->subject = text.data ? text.data : "";
    PCRE2_SPTR subject = (PCRE2_SPTR)regex->subject;
    uint32_t flags = *at ? PCRE2_NO_UTF_CHECK : 0;
    int result = pcre2_match(regex->code, subject, text.size, *at, flags, regex->match, NULL);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
        flags |= PCRE2_NO_JIT;
        result = pcre2_match(regex->code, subject, text.size, *at, flags, regex->match, NULL);
    }
    if (result == PCRE2_ERROR_NOMATCH) return SILT_OK;
    if (result < 0) return fail("cannot be matched", result, err);
    const size_t *bounds = pcre2_get_ovector_pointer(regex->match);
    *found = true;
    *at = bounds[1];
    if (bounds[0] < bounds[1]) return SILT_OK;
    if (*at < text.size) {
        silt_utf8_next(text, at);
    } else {
        ++*at;
    }
    return SILT_OK;
}

silt_slice silt_regex_group(const silt_regex *regex, size_t group) {
    const size_t *bounds = pcre2_get_ovector_pointer(regex->match) + 2 * group;
    if (bounds[0] == PCRE2_UNSET) return (silt_slice){NULL, 0};
    return (silt_slice){regex->subject + bounds[0], bounds[1] - bounds[0]};
}
