/* Reading tokens, names and lists, and the wording of syntax errors. */
#include "sql/syntax/parser.h"

#include <ctype.h>
#include <pthread.h>
#include <strings.h>

#include "base/options.h"
#include "base/utf8.h"

const silt_token *silt_peek(const silt_parser *p, size_t ahead) {
    size_t last = p->tokens.count - 1;
    return &p->tokens.items[p->report.failed ? last : SILT_MIN(p->next + ahead, last)];
}

const silt_token *silt_advance(silt_parser *p) {
    const silt_token *token = silt_peek(p, 0);
    if (token->kind != SILT_TOKEN_END) p->next++;
    return token;
}

static bool spells(const silt_token *token, const char *word, size_t size) {
    return (token->kind == SILT_TOKEN_WORD || token->kind == SILT_TOKEN_SYMBOL) &&
           token->text.size == size && strncasecmp(token->text.data, word, size) == 0;
}

bool silt_token_is(const silt_token *token, const char *word) {
    return spells(token, word, strlen(word));
}

/* How many tokens the words take up, or 0 if they do not come next. */
static size_t match(const silt_parser *p, const char *words) {
    for (size_t count = 0;; count++) {
        const char *end = strchrnul(words, ' ');
        if (!spells(silt_peek(p, count), words, (size_t)(end - words))) return 0;
        if (!*end) return count + 1;
        words = end + 1;
    }
}

bool silt_sees(const silt_parser *p, const char *words) {
    return match(p, words) > 0;
}

bool silt_accept(silt_parser *p, const char *words) {
    size_t count = match(p, words);
    p->next += count;
    if (!count && isalpha((unsigned char)words[0]) && silt_peek(p, 0)->kind == SILT_TOKEN_WORD) {
        if (p->tried_at != p->next) p->tried.count = 0;
        p->tried_at = p->next;
        SILT_ARENA_PUSH(p->arena, &p->tried, words);
    }
    return count > 0;
}

void silt_expect(silt_parser *p, const char *words) {
    for (const char *end = words; *end; words = end + 1) {
        end = strchrnul(words, ' ');
        size_t size = (size_t)(end - words);
        if (spells(silt_peek(p, 0), words, size)) {
            p->next++;
        } else if (!p->report.failed) {
            const char *word = silt_arena_copy(p->arena, words, size);
            (void)silt_accept(p, word);
            bool is_keyword = isalpha((unsigned char)*word);
            silt_expected(p, is_keyword ? word : silt_arena_printf(p->arena, "'%s'", word));
        }
    }
}

const char *silt_accept_any(silt_parser *p, const char *const *choices) {
    while (*choices && !silt_accept(p, *choices)) choices++;
    return *choices;
}

const char *silt_upper_case(silt_parser *p, silt_slice word) {
    char *copy = silt_arena_copy(p->arena, word.data, word.size);
    for (char *c = copy; *c; c++) {
        if (*c >= 'a' && *c <= 'z') *c = (char)(*c - 'a' + 'A');
    }
    return copy;
}

/* Only the words that would make the grammar ambiguous. Flink reserves hundreds more. */
static bool is_reserved(const silt_token *token) {
    static const char *const reserved[] = {
        "ALL",    "AND",     "AS",    "BETWEEN", "CASE",      "CROSS", "DISTINCT", "ELSE",
        "EXCEPT", "FALSE",   "FETCH", "FOR",     "FROM",      "FULL",  "GROUP",    "HAVING",
        "IN",     "INNER",   "IS",    "JOIN",    "INTERSECT", "LEFT",  "LIKE",     "LIMIT",
        "MINUS",  "NATURAL", "NOT",   "NULL",    "OFFSET",    "ON",    "OR",       "ORDER",
        "OUTER",  "QUALIFY", "RIGHT", "SELECT",  "TABLE",     "THEN",  "TRUE",     "UNION",
        "USING",  "VALUES",  "WHEN",  "WHERE",   "WINDOW",    "WITH",
    };
    for (size_t i = 0; i < SILT_COUNT(reserved); i++) {
        if (silt_token_is(token, reserved[i])) return true;
    }
    return false;
}

static void suggest_keyword(silt_parser *p, const silt_token *token, const char *const *keywords,
                            size_t count) {
    if (token->kind != SILT_TOKEN_WORD || is_reserved(token)) return;
    silt_suggestion near = {.typed = silt_upper_case(p, token->text)};
    for (size_t i = 0; i < count; i++) {
        const char *first = silt_arena_copy(p->arena, keywords[i], strcspn(keywords[i], " "));
        if (strcmp(first, near.typed) != 0) silt_suggestion_offer(&near, first);
    }
    if (near.best) silt_error_cure(p->report.err, "did you mean %s?", near.best);
}

void silt_expected(silt_parser *p, const char *what) {
    const silt_token *token = silt_peek(p, 0);
    silt_slice shown = silt_utf8_prefix(token->text, 60);
    /* A string is not repeated: it may be a password. */
    const char *found = token->kind == SILT_TOKEN_END      ? "the end of the statement"
                        : token->kind == SILT_TOKEN_STRING ? "a string"
                        : token->kind == SILT_TOKEN_BINARY
                            ? "a binary string"
                            : silt_arena_printf(p->arena, "'%.*s'", SILT_SLICE_ARGS(shown));
    if (!silt_report_at(&p->report, token->at, SILT_EINVALID, "expected %s, but found %s", what,
                        found)) {
        return;
    }
    static const char *const clauses[] = {"FROM",  "WHERE", "GROUP", "HAVING", "ORDER",
                                          "LIMIT", "UNION", "JOIN",  "INNER",  "LEFT"};
    if (p->tried_at == p->next) suggest_keyword(p, token, p->tried.items, p->tried.count);
    if (p->bare_alias && p->bare_alias + 1 == token) {
        suggest_keyword(p, p->bare_alias, clauses, SILT_COUNT(clauses));
    }
}

void silt_refuse(silt_parser *p, size_t at, const char *construct) {
    silt_report_at(&p->report, at, SILT_EUNSUPPORTED, "%s is not supported", construct);
}

void silt_refuse_any(silt_parser *p, const char *const *constructs) {
    for (; *constructs; constructs++) {
        if (silt_sees(p, *constructs)) silt_refuse(p, silt_peek(p, 0)->at, *constructs);
    }
}

/* A level takes up to 5 KiB of stack, most of it in DuckDB, and a library's caller may have little.
 */
static int levels_for_stack(void) {
    static _Thread_local int levels;
    if (levels) return levels;
    size_t bytes = SIZE_MAX;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return levels = (int)SILT_MIN(bytes / (8 * SILT_KIB), SILT_SQL_MAX_DEPTH);
}

void silt_check_depth(silt_parser *p, int depth) {
    enum { USUAL_DEPTH = 16 };
    p->deepest = SILT_MAX(p->deepest, depth);
    if (depth <= USUAL_DEPTH || depth <= levels_for_stack()) return;
    if (silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                       "the statement is nested deeper than the limit of %d levels",
                       levels_for_stack())) {
        silt_error_cure(
            p->report.err, "%s",
            levels_for_stack() < SILT_SQL_MAX_DEPTH
                ? "give this thread a stack of 2 MiB"
                : "group a long chain with parentheses, or store an inner result in a table");
    }
}

bool silt_descend(silt_parser *p) {
    silt_check_depth(p, ++p->depth);
    return !p->report.failed;
}

bool silt_sees_name(const silt_parser *p) {
    const silt_token *token = silt_peek(p, 0);
    return token->kind == SILT_TOKEN_QUOTED_NAME ||
           (token->kind == SILT_TOKEN_WORD && !is_reserved(token));
}

silt_name silt_parse_any_name(silt_parser *p, const char *what) {
    silt_token_kind kind = silt_peek(p, 0)->kind;
    if (kind != SILT_TOKEN_WORD && kind != SILT_TOKEN_QUOTED_NAME) silt_expected(p, what);
    const silt_token *token = silt_advance(p);
    return (silt_name){silt_arena_copy(p->arena, token->text.data, token->text.size), token->at};
}

silt_name silt_parse_name(silt_parser *p, const char *what) {
    const silt_token *token = silt_peek(p, 0);
    if (is_reserved(token)) {
        silt_expected(p, what);
        silt_error_cure(p->report.err, "if it is meant as a name, write `%.*s`",
                        SILT_SLICE_ARGS(token->text));
    }
    return silt_parse_any_name(p, what);
}

silt_names silt_parse_path(silt_parser *p, const char *what, size_t max_parts) {
    silt_names path = {0};
    SILT_ARENA_PUSH(p->arena, &path, silt_parse_name(p, what));
    while (silt_accept(p, ".")) SILT_ARENA_PUSH(p->arena, &path, silt_parse_any_name(p, what));
    if (path.count > max_parts) {
        silt_report_at(&p->report, path.items[0].at, SILT_EINVALID, "%s has too many parts", what);
    }
    return path;
}

silt_names silt_parse_name_list(silt_parser *p) {
    silt_names names = {0};
    silt_expect(p, "(");
    do {
        SILT_ARENA_PUSH(p->arena, &names, silt_parse_any_name(p, "a column name"));
    } while (silt_accept(p, ","));
    silt_expect(p, ")");
    return names;
}

const char *silt_parse_string(silt_parser *p, const char *what) {
    if (silt_peek(p, 0)->kind != SILT_TOKEN_STRING) silt_expected(p, what);
    const silt_token *token = silt_advance(p);
    if (strlen(token->text.data) != token->text.size) {
        silt_report_at(&p->report, token->at, SILT_EINVALID, "this string cannot hold a NUL");
    }
    return token->text.data;
}

int64_t silt_parse_count(silt_parser *p, const char *what) {
    const silt_token *token = silt_peek(p, 0);
    const char *digits = silt_arena_copy(p->arena, token->text.data, token->text.size);
    int64_t count = 0;
    silt_error ignored;
    if (token->kind != SILT_TOKEN_NUMBER || silt_parse_int(digits, &count, &ignored) != SILT_OK) {
        silt_expected(p, what);
    }
    silt_advance(p);
    return count;
}

/* In a hint, a key may be a name too. */
static void add_options(silt_parser *p, bool is_hint, silt_ast_options *out) {
    enum { MAX_OPTIONS = 20000 };
    silt_expect(p, "(");
    if (silt_accept(p, ")")) return;
    do {
        silt_ast_option option = {.at = silt_peek(p, 0)->at};
        bool is_name = is_hint && silt_sees_name(p) && silt_token_is(silt_peek(p, 1), "=");
        option.key = is_name ? silt_parse_name(p, "an option").text
                             : silt_parse_string(p, "an option's name in apostrophes");
        silt_expect(p, "=");
        if (silt_peek(p, 0)->kind != SILT_TOKEN_STRING) {
            /* Not silt_expected, which would repeat a password that lacks its quotes. */
            silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                           "expected the value of '%s' in apostrophes", option.key);
        }
        option.value = silt_parse_string(p, "a value");
        SILT_ARENA_PUSH(p->arena, out, option);
        if (out->count > MAX_OPTIONS &&
            silt_report_at(&p->report, option.at, SILT_EINVALID,
                           "the list has more than the limit of %d options", MAX_OPTIONS)) {
            silt_error_cure(p->report.err, "leave out those that have their default");
        }
    } while (silt_accept(p, ","));
    if (!silt_accept(p, ")")) {
        /* What follows a value may be the rest of a password with an apostrophe in it. */
        silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                       "expected ',' or ')' after the value of '%s'",
                       out->items[out->count - 1].key);
    }
}

silt_ast_options silt_parse_options(silt_parser *p) {
    silt_ast_options options = {0};
    add_options(p, false, &options);
    return options;
}

silt_ast_options silt_parse_table_hints(silt_parser *p) {
    silt_ast_options options = {0};
    while (silt_accept(p, "/*+")) {
        do {
            silt_expect(p, "OPTIONS");
            add_options(p, true, &options);
        } while (silt_accept(p, ","));
        silt_expect(p, "*/");
    }
    return options;
}
