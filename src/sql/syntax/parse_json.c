#include "sql/syntax/parse_json.h"

typedef struct {
    bool fails;
    silt_ast_expr *value; /* or NULL */
} behavior;

static void add_number(silt_parser *p, silt_ast_expr *call, int value) {
    silt_ast_expr *number = silt_ast_new(p, SILT_AST_NUMBER, call->at);
    number->text = silt_slice_of(silt_arena_printf(p->arena, "%d", value));
    silt_ast_add(p, call, number);
}

static behavior giving(silt_parser *p, silt_kind kind, const char *text) {
    silt_ast_expr *literal = silt_ast_new(p, SILT_AST_LITERAL, silt_peek(p, 0)->at);
    literal->type = silt_type_of(kind);
    literal->text = silt_slice_of(text);
    return (behavior){.value = literal};
}

static void add_behavior(silt_parser *p, silt_ast_expr *call, behavior chosen) {
    add_number(p, call, chosen.fails);
    silt_ast_add(p, call, chosen.value ? chosen.value : silt_ast_new(p, SILT_AST_NULL, call->at));
}

static void parse_text_and_path(silt_parser *p, silt_ast_expr *call) {
    silt_ast_add(p, call, silt_parse_expr(p));
    silt_expect(p, ",");
    silt_ast_add(p, call, silt_parse_expr(p));
    silt_refuse_any(p, (const char *[]){"PASSING", NULL});
}

void silt_parse_json_exists(silt_parser *p, silt_ast_expr *call) {
    parse_text_and_path(p, call);
    call->type = silt_type_of(SILT_BOOLEAN);
    add_behavior(p, call, giving(p, SILT_BOOLEAN, "FALSE"));
    const char *word =
        silt_accept_any(p, (const char *[]){"TRUE", "FALSE", "UNKNOWN", "ERROR", NULL});
    if (word) silt_expect(p, "ON ERROR");
    add_behavior(p, call,
                 !word || strchr("TF", *word) ? giving(p, SILT_BOOLEAN, word ? word : "FALSE")
                                              : (behavior){.fails = *word == 'E'});
}

/* False if none comes next. */
static bool parse_behavior(silt_parser *p, bool of_query, behavior *out) {
    if (!of_query && silt_accept(p, "DEFAULT")) {
        *out = (behavior){.value = silt_parse_expr(p)};
    } else if (of_query && silt_accept(p, "EMPTY ARRAY")) {
        *out = giving(p, SILT_CHAR, "[]");
    } else if (of_query && silt_accept(p, "EMPTY OBJECT")) {
        *out = giving(p, SILT_CHAR, "{}");
    } else {
        *out = (behavior){.fails = silt_accept(p, "ERROR")};
        return out->fails || silt_accept(p, "NULL");
    }
    return true;
}

static void parse_behaviors(silt_parser *p, silt_ast_expr *call, bool of_query) {
    behavior on_empty = {0}, on_error = {0}, next;
    while (parse_behavior(p, of_query, &next)) {
        bool is_empty = silt_accept(p, "ON EMPTY");
        if (!is_empty) silt_expect(p, "ON ERROR");
        *(is_empty ? &on_empty : &on_error) = next;
    }
    add_behavior(p, call, on_empty);
    add_behavior(p, call, on_error);
}

static void parse_returning(silt_parser *p, silt_ast_expr *call) {
    call->type = silt_accept(p, "RETURNING") ? silt_parse_type(p) : silt_type_of(SILT_VARCHAR);
}

void silt_parse_json_value(silt_parser *p, silt_ast_expr *call) {
    parse_text_and_path(p, call);
    parse_returning(p, call);
    parse_behaviors(p, call, false);
}

void silt_parse_json_query(silt_parser *p, silt_ast_expr *call) {
    parse_text_and_path(p, call);
    parse_returning(p, call);
    int wrapper = 0;
    const char *word = silt_accept_any(
        p, (const char *[]){"WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL", "WITH", NULL});
    if (word) {
        wrapper = strcmp(word, "WITHOUT") == 0 ? 0 : strcmp(word, "WITH CONDITIONAL") == 0 ? 1 : 2;
        silt_accept(p, "ARRAY");
        silt_expect(p, "WRAPPER");
    }
    parse_behaviors(p, call, true);
    add_number(p, call, wrapper);
}

static bool sees_end(const silt_parser *p) {
    return silt_sees(p, ")") || silt_sees(p, "NULL ON") || silt_sees(p, "ABSENT ON");
}

static void parse_on_null(silt_parser *p, silt_ast_expr *call, bool is_absent) {
    if (silt_sees(p, "ORDER BY")) silt_refuse(p, silt_peek(p, 0)->at, "ORDER BY inside a call");
    silt_refuse_any(p, (const char *[]){"FORMAT JSON", NULL});
    if (silt_accept(p, "NULL ON NULL")) is_absent = false;
    add_number(p, call, silt_accept(p, "ABSENT ON NULL") || is_absent);
}

void silt_parse_json_array(silt_parser *p, silt_ast_expr *call) {
    if (!sees_end(p)) silt_parse_args(p, call);
    parse_on_null(p, call, true);
}

void silt_parse_json_object(silt_parser *p, silt_ast_expr *call) {
    for (bool more = !sees_end(p); more; more = silt_accept(p, ",")) {
        bool has_word = !silt_sees(p, "KEY :") && silt_accept(p, "KEY");
        silt_ast_add(p, call, silt_parse_expr(p));
        if (has_word || !(silt_accept(p, ":") || silt_accept(p, ","))) silt_expect(p, "VALUE");
        silt_ast_add(p, call, silt_parse_expr(p));
    }
    parse_on_null(p, call, false);
}
