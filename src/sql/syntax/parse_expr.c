/* Operators, from the loosest to the tightest. Each becomes a call; the negated forms, such as
 * NOT LIKE, become NOT around the plain one. */
#include "sql/syntax/parser.h"

silt_ast_expr *silt_ast_new(silt_parser *p, silt_ast_kind kind, size_t at) {
    silt_ast_expr *expr = SILT_ARENA_NEW(p->arena, silt_ast_expr, 1);
    expr->kind = kind;
    expr->at = at;
    return expr;
}

silt_ast_expr *silt_ast_call(silt_parser *p, const char *name, size_t at) {
    silt_ast_expr *call = silt_ast_new(p, SILT_AST_CALL, at);
    call->name = name;
    return call;
}

/* A chain such as a + b + c deepens the tree without deepening the parser, hence the height. */
void silt_ast_add(silt_parser *p, silt_ast_expr *parent, silt_ast_expr *arg) {
    SILT_ARENA_PUSH(p->arena, &parent->args, arg);
    parent->height = SILT_MAX(parent->height, arg->height + 1);
    silt_check_depth(p, p->depth + parent->height);
}

static silt_ast_expr *wrap(silt_parser *p, const char *name, size_t at, silt_ast_expr *arg) {
    silt_ast_expr *call = silt_ast_call(p, name, at);
    silt_ast_add(p, call, arg);
    return call;
}

static silt_ast_expr *negate_if(silt_parser *p, bool negated, silt_ast_expr *expr) {
    return negated ? wrap(p, "NOT", expr->at, expr) : expr;
}

static silt_ast_expr *parse_postfix(silt_parser *p) {
    silt_ast_expr *expr = silt_parse_primary(p);
    for (;;) {
        size_t at = silt_peek(p, 0)->at;
        if (silt_accept(p, "[")) {
            expr = wrap(p, "[]", at, expr);
            silt_ast_add(p, expr, silt_parse_expr(p));
            silt_expect(p, "]");
        } else if (silt_accept(p, ".")) {
            silt_ast_expr *field = silt_ast_new(p, SILT_AST_FIELD, silt_peek(p, 0)->at);
            field->name = silt_parse_any_name(p, "a field name").text;
            silt_ast_add(p, field, expr);
            expr = field;
        } else {
            return expr;
        }
    }
}

static silt_ast_expr *parse_signed(silt_parser *p) {
    size_t at = silt_peek(p, 0)->at;
    const char *sign = silt_accept_any(p, (const char *[]){"-", "+", NULL});
    if (!sign) return parse_postfix(p);
    if (silt_peek(p, 0)->kind == SILT_TOKEN_NUMBER) {
        /* One literal, so that -2147483648 is an INT. */
        silt_ast_expr *number = silt_ast_new(p, SILT_AST_NUMBER, at);
        silt_slice digits = silt_advance(p)->text;
        number->text = silt_slice_of(silt_arena_printf(p->arena, "%s%.*s", *sign == '-' ? "-" : "",
                                                       SILT_SLICE_ARGS(digits)));
        return number;
    }
    silt_descend(p);
    silt_ast_expr *operand = parse_signed(p);
    p->depth--;
    return wrap(p, *sign == '-' ? "unary -" : "unary +", at, operand);
}

static silt_ast_expr *parse_chain(silt_parser *p, const char *const *operators,
                                  silt_ast_expr *(*parse_operand)(silt_parser *)) {
    silt_ast_expr *expr = parse_operand(p);
    for (;;) {
        size_t at = silt_peek(p, 0)->at;
        const char *name = silt_accept_any(p, operators);
        if (!name) return expr;
        expr = wrap(p, name, at, expr);
        silt_ast_add(p, expr, parse_operand(p));
    }
}

/* As in Flink, || binds as tightly as *. */
static silt_ast_expr *parse_product(silt_parser *p) {
    return parse_chain(p, (const char *[]){"*", "/", "%", "||", NULL}, parse_signed);
}

silt_ast_expr *silt_parse_arithmetic(silt_parser *p) {
    return parse_chain(p, (const char *[]){"+", "-", NULL}, parse_product);
}

void silt_parse_args(silt_parser *p, silt_ast_expr *call) {
    do {
        silt_ast_add(p, call, silt_parse_expr(p));
    } while (silt_accept(p, ","));
}

static silt_ast_expr *parse_any(silt_parser *p, const char *comparison, size_t at,
                                silt_ast_expr *left) {
    silt_ast_expr *any = wrap(p, comparison, at, left);
    any->kind = SILT_AST_ANY;
    any->query = silt_parse_subquery(p);
    return any;
}

static silt_ast_expr *parse_in(silt_parser *p, size_t at, silt_ast_expr *left) {
    if (silt_sees_subquery(p)) return parse_any(p, "=", at, left);
    silt_ast_expr *in = wrap(p, "IN", at, left);
    silt_expect(p, "(");
    silt_parse_args(p, in);
    silt_expect(p, ")");
    return in;
}

/* NULL if no IN, BETWEEN, LIKE or the like comes next. */
static silt_ast_expr *parse_membership(silt_parser *p, silt_ast_expr *left) {
    size_t at = silt_peek(p, 0)->at;
    if (silt_accept(p, "IN")) return parse_in(p, at, left);
    if (silt_accept(p, "BETWEEN")) {
        bool symmetric = !silt_accept(p, "ASYMMETRIC") && silt_accept(p, "SYMMETRIC");
        silt_ast_expr *between = wrap(p, symmetric ? "BETWEEN SYMMETRIC" : "BETWEEN", at, left);
        silt_ast_add(p, between, silt_parse_arithmetic(p));
        silt_expect(p, "AND");
        silt_ast_add(p, between, silt_parse_arithmetic(p));
        return between;
    }
    silt_refuse_any(p, (const char *[]){"ILIKE", "RLIKE", NULL});
    const char *name = silt_accept_any(p, (const char *[]){"LIKE", "SIMILAR TO", "OVERLAPS", NULL});
    if (!name) return NULL;
    silt_ast_expr *like = wrap(p, name, at, left);
    silt_ast_add(p, like, silt_parse_arithmetic(p));
    if (silt_accept(p, "ESCAPE")) silt_ast_add(p, like, silt_parse_arithmetic(p));
    return like;
}

static silt_ast_expr *parse_is(silt_parser *p, size_t at, silt_ast_expr *left) {
    bool negated = silt_accept(p, "NOT");
    silt_ast_expr *test = wrap(p, "IS NULL", at, left);
    if (silt_accept(p, "DISTINCT FROM")) {
        test->name = "IS DISTINCT FROM";
        silt_ast_add(p, test, silt_parse_arithmetic(p));
    } else if (silt_accept(p, "TRUE")) {
        test->name = "IS TRUE";
    } else if (silt_accept(p, "FALSE")) {
        test->name = "IS FALSE";
    } else if (silt_accept(p, "JSON")) {
        const char *kind = silt_accept_any(p, (const char *[]){"OBJECT", "ARRAY", "SCALAR", NULL});
        if (!kind) silt_accept(p, "VALUE");
        test->name = kind ? silt_arena_printf(p->arena, "IS JSON %s", kind) : "IS JSON";
    } else if (!silt_accept(p, "UNKNOWN")) {
        silt_expect(p, "NULL");
    }
    return negate_if(p, negated, test);
}

/* NULL if no comparison comes next. `x < ALL (...)` becomes `NOT x >= ANY (...)`. */
static silt_ast_expr *parse_comparison(silt_parser *p, silt_ast_expr *left) {
    static const struct {
        const char *symbol, *name, *opposite;
    } comparisons[] = {{"=", "=", "<>"},  {"<>", "<>", "="}, {"!=", "<>", "="}, {"<", "<", ">="},
                       {"<=", "<=", ">"}, {">", ">", "<="},  {">=", ">=", "<"}};
    size_t at = silt_peek(p, 0)->at;
    for (size_t i = 0; i < SILT_COUNT(comparisons); i++) {
        if (!silt_accept(p, comparisons[i].symbol)) continue;
        if (silt_sees(p, "ANY (") || silt_sees(p, "SOME (") || silt_sees(p, "ALL (")) {
            bool all = silt_token_is(silt_advance(p), "ALL");
            const char *name = all ? comparisons[i].opposite : comparisons[i].name;
            return negate_if(p, all, parse_any(p, name, at, left));
        }
        silt_ast_expr *call = wrap(p, comparisons[i].name, at, left);
        silt_ast_add(p, call, silt_parse_arithmetic(p));
        return call;
    }
    return NULL;
}

static silt_ast_expr *parse_predicate(silt_parser *p) {
    silt_ast_expr *expr = silt_parse_arithmetic(p);
    for (;;) {
        size_t at = silt_peek(p, 0)->at;
        silt_ast_expr *next = NULL;
        if (silt_accept(p, "IS")) {
            next = parse_is(p, at, expr);
        } else if (silt_accept(p, "NOT")) {
            next = parse_membership(p, expr);
            if (!next) silt_expected(p, "IN, BETWEEN or LIKE");
            next = next ? negate_if(p, true, next) : NULL;
        } else if (!(next = parse_comparison(p, expr))) {
            next = parse_membership(p, expr);
        }
        if (!next) return expr;
        expr = next;
    }
}

static silt_ast_expr *parse_not(silt_parser *p) {
    size_t at = silt_peek(p, 0)->at;
    if (!silt_accept(p, "NOT")) return parse_predicate(p);
    silt_descend(p);
    silt_ast_expr *operand = parse_not(p);
    p->depth--;
    return wrap(p, "NOT", at, operand);
}

/* One call for the whole chain, so that a thousand conditions are not a thousand levels. */
static silt_ast_expr *parse_junction(silt_parser *p, const char *word,
                                     silt_ast_expr *(*parse_operand)(silt_parser *)) {
    silt_ast_expr *expr = parse_operand(p);
    if (silt_sees(p, word)) expr = wrap(p, word, silt_peek(p, 0)->at, expr);
    while (silt_accept(p, word)) silt_ast_add(p, expr, parse_operand(p));
    return expr;
}

static silt_ast_expr *parse_and(silt_parser *p) {
    return parse_junction(p, "AND", parse_not);
}

silt_ast_expr *silt_parse_expr(silt_parser *p) {
    silt_descend(p);
    silt_ast_expr *expr = parse_junction(p, "OR", parse_and);
    p->depth--;
    return expr;
}

/* In Flink NULL is the least value, where DuckDB puts it last in both directions. */
silt_ast_orders silt_parse_order(silt_parser *p) {
    silt_ast_orders orders = {0};
    do {
        silt_ast_order order = {.expr = silt_parse_expr(p)};
        order.descending = !silt_accept(p, "ASC") && silt_accept(p, "DESC");
        order.nulls_first = !order.descending;
        if (silt_accept(p, "NULLS")) {
            order.nulls_first = silt_accept(p, "FIRST");
            if (!order.nulls_first) silt_expect(p, "LAST");
        }
        SILT_ARENA_PUSH(p->arena, &orders, order);
    } while (silt_accept(p, ","));
    return orders;
}

static void parse_frame_edge(silt_parser *p, silt_ast_window *window, size_t side) {
    if (silt_accept(p, "CURRENT ROW")) {
        window->edges[side] = SILT_CURRENT_ROW;
        return;
    }
    bool unbounded = silt_accept(p, "UNBOUNDED");
    if (!unbounded) window->offsets[side] = silt_parse_arithmetic(p);
    if (silt_accept(p, "FOLLOWING")) {
        window->edges[side] = unbounded ? SILT_UNBOUNDED_FOLLOWING : SILT_FOLLOWING;
    } else {
        silt_expect(p, "PRECEDING");
        window->edges[side] = unbounded ? SILT_UNBOUNDED_PRECEDING : SILT_PRECEDING;
    }
}

silt_ast_window *silt_parse_window(silt_parser *p) {
    silt_ast_window *window = SILT_ARENA_NEW(p->arena, silt_ast_window, 1);
    if (!silt_accept(p, "(")) {
        window->base = silt_parse_name(p, "a window");
        return window;
    }
    silt_descend(p);
    if (silt_sees_name(p) && !silt_sees(p, "PARTITION") && !silt_sees(p, "ROWS") &&
        !silt_sees(p, "RANGE")) {
        window->base = silt_parse_name(p, "a window");
    }
    if (silt_accept(p, "PARTITION BY")) {
        do {
            SILT_ARENA_PUSH(p->arena, &window->partition, silt_parse_expr(p));
        } while (silt_accept(p, ","));
    }
    if (silt_accept(p, "ORDER BY")) window->order = silt_parse_order(p);
    window->frame = silt_accept(p, "ROWS")    ? SILT_FRAME_ROWS
                    : silt_accept(p, "RANGE") ? SILT_FRAME_RANGE
                                              : SILT_FRAME_DEFAULT;
    if (window->frame != SILT_FRAME_DEFAULT) {
        bool between = silt_accept(p, "BETWEEN");
        parse_frame_edge(p, window, 0);
        window->edges[1] = SILT_CURRENT_ROW;
        if (between) {
            silt_expect(p, "AND");
            parse_frame_edge(p, window, 1);
        }
    }
    silt_refuse_any(p, (const char *[]){"EXCLUDE", "GROUPS", NULL});
    silt_expect(p, ")");
    p->depth--;
    return window;
}
