/* The operands of expressions: literals, names, calls, and the calls that have a syntax of their
 * own, which come out as ordinary ones. */
#include "sql/syntax/parse_json.h"
#include "sql/syntax/parse_text.h"

static silt_ast_expr *literal(silt_parser *p, size_t at, silt_kind kind, silt_slice text) {
    silt_ast_expr *expr = silt_ast_new(p, SILT_AST_LITERAL, at);
    expr->type = silt_type_of(kind);
    expr->text = text;
    return expr;
}

/* NULL if none comes next. Flink takes the plural too. */
static const char *accept_unit(silt_parser *p) {
    static const char *const units[] = {
        "MILLENNIUM", "CENTURY", "DECADE",      "YEAR",        "ISOYEAR",    "QUARTER", "MONTH",
        "WEEK",       "DAY",     "DOY",         "DOW",         "ISODOW",     "HOUR",    "MINUTE",
        "SECOND",     "EPOCH",   "MILLISECOND", "MICROSECOND", "NANOSECOND",
    };
    if (silt_accept(p, "DAYOFWEEK")) return "DOW";
    if (silt_accept(p, "DAYOFYEAR")) return "DOY";
    for (size_t i = 0; i < SILT_COUNT(units); i++) {
        if (silt_accept(p, units[i])) return units[i];
        if (silt_accept(p, silt_arena_printf(p->arena, "%sS", units[i]))) return units[i];
        if (silt_accept(p, silt_arena_printf(p->arena, "SQL_TSI_%s", units[i]))) return units[i];
    }
    return NULL;
}

static const char *parse_unit(silt_parser *p) {
    const char *unit = accept_unit(p);
    if (!unit) silt_expected(p, "a unit of time, such as DAY");
    return unit ? unit : "DAY";
}

static const char *parse_interval_unit(silt_parser *p) {
    const char *unit = parse_unit(p);
    if (silt_accept(p, "(")) {
        do {
            silt_parse_count(p, "a precision");
        } while (silt_accept(p, ","));
        silt_expect(p, ")");
    }
    return unit;
}

static silt_ast_expr *parse_interval(silt_parser *p) {
    silt_ast_expr *interval = silt_ast_new(p, SILT_AST_INTERVAL, silt_advance(p)->at);
    bool is_negated = !silt_accept(p, "+") && silt_accept(p, "-");
    interval->text = silt_advance(p)->text;
    interval->unit = parse_interval_unit(p);
    if (silt_accept(p, "TO")) interval->name = parse_interval_unit(p);
    if (!is_negated) return interval;
    silt_ast_expr *negation = silt_ast_call(p, "unary -", interval->at);
    silt_ast_add(p, negation, interval);
    return negation;
}

/* The arguments are the value to compare, if there is one; then pairs of a call of "WHEN" and a
 * result; then the ELSE. So their number is even exactly when there is such a value. */
static silt_ast_expr *parse_case(silt_parser *p, size_t at) {
    silt_ast_expr *call = silt_ast_call(p, "CASE", at);
    if (!silt_sees(p, "WHEN")) silt_ast_add(p, call, silt_parse_expr(p));
    do {
        silt_expect(p, "WHEN");
        silt_ast_expr *values = silt_ast_call(p, "WHEN", at);
        silt_parse_args(p, values);
        silt_expect(p, "THEN");
        silt_ast_add(p, call, values);
        silt_ast_add(p, call, silt_parse_expr(p));
    } while (silt_sees(p, "WHEN"));
    silt_ast_add(p, call,
                 silt_accept(p, "ELSE") ? silt_parse_expr(p) : silt_ast_new(p, SILT_AST_NULL, at));
    silt_expect(p, "END");
    return call;
}

static void parse_cast(silt_parser *p, silt_ast_expr *call) {
    call->kind = SILT_AST_CAST;
    silt_ast_add(p, call, silt_parse_expr(p));
    silt_expect(p, "AS");
    call->type = silt_parse_type(p);
}

static void parse_extract(silt_parser *p, silt_ast_expr *call) {
    call->unit = parse_unit(p);
    silt_expect(p, "FROM");
    silt_ast_add(p, call, silt_parse_expr(p));
}

static void parse_unit_first(silt_parser *p, silt_ast_expr *call) {
    call->unit = parse_unit(p);
    silt_expect(p, ",");
    silt_parse_args(p, call);
}

static void parse_rounding(silt_parser *p, silt_ast_expr *call) {
    silt_parse_args(p, call);
    if (silt_accept(p, "TO")) call->unit = parse_unit(p);
}

/* POSITION(a IN b FROM c), SUBSTRING(a FROM b FOR c), OVERLAY(a PLACING b FROM c FOR d) */
static void parse_worded(silt_parser *p, silt_ast_expr *call) {
    static const char *const words[] = {"IN", "PLACING", "FROM", "FOR"};
    silt_descend(p);
    silt_ast_add(p, call, silt_parse_arithmetic(p));
    p->depth--;
    if (silt_accept(p, ",")) {
        silt_parse_args(p, call);
        return;
    }
    for (size_t i = 0; i < SILT_COUNT(words); i++) {
        if (silt_accept(p, words[i])) {
            silt_ast_add(p, call, silt_parse_expr(p));
        } else if (strcmp(words[i], "FROM") == 0) {
            return;
        }
    }
}

static void parse_trim(silt_parser *p, silt_ast_expr *call) {
    call->name = silt_accept(p, "LEADING")    ? "LTRIM"
                 : silt_accept(p, "TRAILING") ? "RTRIM"
                                              : "TRIM";
    silt_accept(p, "BOTH");
    silt_ast_expr *first = silt_sees(p, "FROM") ? NULL : silt_parse_expr(p);
    if (silt_accept(p, "FROM")) silt_ast_add(p, call, silt_parse_expr(p));
    if (first) silt_ast_add(p, call, first);
}

static void parse_null_treatment(silt_parser *p, silt_ast_expr *call) {
    if (call->nulls) return;
    call->nulls = silt_accept_any(p, (const char *[]){"IGNORE NULLS", "RESPECT NULLS", NULL});
}

static void parse_plain_args(silt_parser *p, silt_ast_expr *call) {
    if (silt_sees(p, ")")) return;
    if (strcmp(call->name, "COUNT") == 0 && silt_accept(p, "*")) return;
    call->distinct = !silt_accept(p, "ALL") && silt_accept(p, "DISTINCT");
    silt_parse_args(p, call);
    if (silt_sees(p, "=>")) silt_refuse(p, silt_peek(p, 0)->at, "a named argument");
    if (silt_sees(p, "ORDER BY")) silt_refuse(p, silt_peek(p, 0)->at, "ORDER BY inside a call");
    parse_null_treatment(p, call);
}

static silt_ast_expr *parse_call(silt_parser *p) {
    static const struct {
        const char *name;
        void (*parse)(silt_parser *, silt_ast_expr *);
    } forms[] = {
        {"CAST", parse_cast},
        {"TRY_CAST", parse_cast},
        {"EXTRACT", parse_extract},
        {"TIMESTAMPADD", parse_unit_first},
        {"TIMESTAMPDIFF", parse_unit_first},
        {"FLOOR", parse_rounding},
        {"CEIL", parse_rounding},
        {"CEILING", parse_rounding},
        {"POSITION", parse_worded},
        {"SUBSTRING", parse_worded},
        {"OVERLAY", parse_worded},
        {"TRIM", parse_trim},
        {"JSON_EXISTS", silt_parse_json_exists},
        {"JSON_VALUE", silt_parse_json_value},
        {"JSON_QUERY", silt_parse_json_query},
        {"JSON_ARRAY", silt_parse_json_array},
        {"JSON_ARRAYAGG", silt_parse_json_array},
        {"JSON_OBJECT", silt_parse_json_object},
        {"JSON_OBJECTAGG", silt_parse_json_object},
    };
    const silt_token *name = silt_advance(p);
    silt_ast_expr *call = silt_ast_call(p, silt_upper_case(p, name->text), name->at);
    silt_expect(p, "(");
    size_t i = 0;
    while (i < SILT_COUNT(forms) && strcmp(forms[i].name, call->name) != 0) i++;
    (i < SILT_COUNT(forms) ? forms[i].parse : parse_plain_args)(p, call);
    silt_expect(p, ")");
    silt_refuse_any(p, (const char *[]){"WITHIN GROUP", NULL});
    parse_null_treatment(p, call);
    if (silt_accept(p, "FILTER (")) {
        silt_expect(p, "WHERE");
        call->filter = silt_parse_expr(p);
        silt_expect(p, ")");
    }
    if (silt_accept(p, "OVER")) call->over = silt_parse_window(p);
    return call;
}

static silt_ast_expr *parse_column(silt_parser *p) {
    silt_ast_expr *expr = silt_ast_new(p, SILT_AST_NAME, silt_peek(p, 0)->at);
    SILT_ARENA_PUSH(p->arena, &expr->path, silt_parse_name(p, "an expression"));
    while (expr->kind == SILT_AST_NAME && silt_accept(p, ".")) {
        if (silt_accept(p, "*")) {
            expr->kind = SILT_AST_STAR;
        } else {
            SILT_ARENA_PUSH(p->arena, &expr->path, silt_parse_any_name(p, "a column name"));
        }
    }
    return expr;
}

/* (end - start) DAY is an interval. The unit is an alias if nothing shows that it is not. */
static void parse_difference_unit(silt_parser *p, silt_ast_expr *difference) {
    static const char *const units[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    static const char *const sequels[] = {"AS", "TO", ")", "(",  "+", "-", "*",
                                          "=",  "<>", "<", "<=", ">", ">="};
    bool has_unit = false, goes_on = false;
    for (size_t i = 0; i < SILT_COUNT(units); i++) has_unit |= silt_sees(p, units[i]);
    for (size_t i = 0; i < SILT_COUNT(sequels); i++)
        goes_on |= silt_token_is(silt_peek(p, 1), sequels[i]);
    if (!has_unit || !goes_on) return;
    difference->unit = parse_interval_unit(p);
    if (silt_accept(p, "TO")) parse_interval_unit(p);
}

static silt_ast_expr *parse_parenthesized(silt_parser *p, size_t at) {
    if (silt_sees_subquery(p)) {
        silt_ast_expr *expr = silt_ast_new(p, SILT_AST_SUBQUERY, at);
        expr->query = silt_parse_subquery(p);
        return expr;
    }
    silt_expect(p, "(");
    silt_ast_expr *expr = silt_parse_expr(p);
    if (silt_accept(p, ",")) {
        silt_ast_expr *row = silt_ast_call(p, "ROW", at);
        silt_ast_add(p, row, expr);
        silt_parse_args(p, row);
        expr = row;
    }
    silt_expect(p, ")");
    if (expr->kind == SILT_AST_CALL && strcmp(expr->name, "-") == 0) parse_difference_unit(p, expr);
    return expr;
}

/* What starts with a keyword; NULL if the word is just a name. */
static silt_ast_expr *parse_keyword(silt_parser *p, size_t at) {
    static const char *const clocks[] = {"CURRENT_DATE", "CURRENT_TIME",   "CURRENT_TIMESTAMP",
                                         "LOCALTIME",    "LOCALTIMESTAMP", NULL};
    if (silt_accept(p, "NULL")) return silt_ast_new(p, SILT_AST_NULL, at);
    if (silt_accept(p, "CASE")) return parse_case(p, at);
    const char *word = silt_accept_any(p, (const char *[]){"TRUE", "FALSE", NULL});
    if (word) return literal(p, at, SILT_BOOLEAN, silt_slice_of(word));
    if (silt_accept(p, "TIMESTAMP WITH LOCAL TIME ZONE")) {
        return literal(p, at, SILT_TIMESTAMP_LTZ,
                       silt_slice_of(silt_parse_string(p, "a timestamp")));
    }
    const silt_token *after = silt_peek(p, 1);
    if (after->kind == SILT_TOKEN_STRING) {
        if (silt_sees(p, "INTERVAL")) return parse_interval(p);
        if (silt_accept(p, "DATE")) return literal(p, at, SILT_DATE, silt_advance(p)->text);
        if (silt_accept(p, "TIME")) return literal(p, at, SILT_TIME, silt_advance(p)->text);
        if (silt_accept(p, "TIMESTAMP")) {
            return literal(p, at, SILT_TIMESTAMP, silt_advance(p)->text);
        }
    }
    bool has_sign = (silt_sees(p, "INTERVAL -") || silt_sees(p, "INTERVAL +")) &&
                    silt_peek(p, 2)->kind == SILT_TOKEN_STRING;
    if (has_sign || (after->kind == SILT_TOKEN_NUMBER && silt_sees(p, "INTERVAL"))) {
        return parse_interval(p);
    }
    if (silt_sees(p, "ARRAY [") || silt_sees(p, "MAP [")) {
        silt_ast_expr *call = silt_ast_call(p, silt_upper_case(p, silt_advance(p)->text), at);
        silt_expect(p, "[");
        if (!silt_sees(p, "]")) silt_parse_args(p, call);
        silt_expect(p, "]");
        return call;
    }
    if (silt_token_is(after, "(")) {
        if (!silt_accept(p, "EXISTS")) return NULL;
        silt_ast_expr *exists = silt_ast_new(p, SILT_AST_EXISTS, at);
        exists->query = silt_parse_subquery(p);
        return exists;
    }
    word = silt_accept_any(p, clocks);
    return word ? silt_ast_call(p, word, at) : NULL;
}

silt_ast_expr *silt_parse_primary(silt_parser *p) {
    const silt_token *token = silt_peek(p, 0);
    size_t at = token->at;
    silt_ast_expr *expr = NULL;
    silt_slice text;
    if (silt_accept_text(p, &text)) return literal(p, at, SILT_CHAR, text);
    switch (token->kind) {
    case SILT_TOKEN_NUMBER:
        expr = silt_ast_new(p, SILT_AST_NUMBER, at);
        expr->text = silt_advance(p)->text;
        return expr;
    case SILT_TOKEN_BINARY: return literal(p, at, SILT_BINARY, silt_advance(p)->text);
    case SILT_TOKEN_WORD:
    case SILT_TOKEN_QUOTED_NAME:
        if ((expr = parse_keyword(p, at))) return expr;
        bool is_call = silt_token_is(silt_peek(p, 1), "(") &&
                       (silt_sees_name(p) || silt_sees(p, "LEFT") || silt_sees(p, "RIGHT"));
        return is_call ? parse_call(p) : parse_column(p);
    default:
        if (silt_sees(p, "(")) return parse_parenthesized(p, at);
        if (silt_sees(p, "?")) silt_refuse(p, at, "the parameter marker ?");
        silt_expected(p, "an expression");
        return silt_ast_new(p, SILT_AST_NULL, at);
    }
}
