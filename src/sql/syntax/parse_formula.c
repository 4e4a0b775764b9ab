/* The expression of a computed column or a watermark, with its text as Flink would store it: names
 * in backticks, so that Flink reads it whatever words it reserves, and the rest in upper case. */
#include "sql/syntax/parser.h"

typedef SILT_VEC(size_t) positions;

static void find_names(const silt_ast_expr *expr, positions *out) {
    SILT_EACH(name, &expr->path) SILT_PUSH(out, name->at);
    SILT_EACH(arg, &expr->args) find_names(*arg, out);
}

static int compare_positions(const void *a, const void *b) {
    return SILT_ORDER(*(const size_t *)a, *(const size_t *)b);
}

static bool is_one_of(const silt_token *token, const char *const *words) {
    while (*words && !silt_token_is(token, *words)) words++;
    return *words != NULL;
}

/* Whether an operand must follow this token. */
static bool opens(const silt_token *token) {
    static const char *const words[] = {"AND",  "OR",   "NOT",     "IN",   "CASE", "WHEN",
                                        "THEN", "ELSE", "BETWEEN", "FROM", "FOR",  NULL};
    if (token->kind != SILT_TOKEN_SYMBOL) return is_one_of(token, words);
    return !is_one_of(token, (const char *[]){")", "]", NULL});
}

static bool needs_space(const silt_token *first, const silt_token *token) {
    if (token == first) return false;
    const silt_token *before = token - 1;
    if (is_one_of(before, (const char *[]){"(", "[", ".", NULL}) ||
        is_one_of(token, (const char *[]){")", "]", ".", ",", NULL})) {
        return false;
    }
    if (is_one_of(token, (const char *[]){"(", "[", NULL})) return opens(before);
    bool follows_sign = is_one_of(before, (const char *[]){"-", "+", NULL}) &&
                        (before == first || opens(before - 1));
    return !follows_sign || token->kind != SILT_TOKEN_NUMBER;
}

static void print_token(silt_parser *p, const silt_token *token, bool is_name, bool keeps_case,
                        silt_buf *out) {
    if (is_name || token->kind == SILT_TOKEN_QUOTED_NAME) {
        silt_sql_print_name(silt_arena_copy(p->arena, token->text.data, token->text.size), out);
    } else if (token->kind == SILT_TOKEN_STRING) {
        if (strlen(token->text.data) != token->text.size) {
            silt_report_at(&p->report, token->at, SILT_EINVALID, "this string cannot hold a NUL");
        }
        silt_sql_print_string(token->text, out);
    } else if (token->kind == SILT_TOKEN_BINARY) {
        silt_buf_add_text(out, "X'");
        silt_buf_add_hex(out, token->text);
        silt_buf_add_char(out, '\'');
    } else if (keeps_case) {
        silt_buf_add_slice(out, token->text);
    } else {
        silt_buf_add_text(out, silt_upper_case(p, token->text));
    }
}

silt_ast_formula silt_parse_formula(silt_parser *p) {
    const silt_token *first = silt_peek(p, 0);
    const silt_ast_expr *tree = silt_parse_expr(p);
    if (p->report.failed) return (silt_ast_formula){"", tree};
    SILT_AUTO_VEC positions names = {0};
    find_names(tree, &names);
    SILT_SORT(&names, compare_positions);
    SILT_LOCAL(silt_buf) text = {0};
    bool has_cast = false, keeps_case = false; /* the fields of a ROW type are names too */
    size_t next_name = 0;
    for (const silt_token *token = first, *end = silt_peek(p, 0); token < end; token++) {
        while (next_name < names.count && names.items[next_name] < token->at) next_name++;
        bool is_name = (next_name < names.count && names.items[next_name] == token->at) ||
                       (token > first && silt_token_is(token - 1, "."));
        if (needs_space(first, token)) silt_buf_add_char(&text, ' ');
        print_token(p, token, is_name, keeps_case, &text);
        has_cast |= silt_token_is(token, "AS");
        keeps_case |= has_cast && silt_token_is(token, "ROW");
    }
    return (silt_ast_formula){silt_arena_copy(p->arena, text.data, text.size), tree};
}
