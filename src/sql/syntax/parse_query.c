/* Queries: WITH, set operations, SELECT and its clauses, VALUES. */
#include "base/hash.h"
#include "sql/syntax/parser.h"

static bool is_any(const silt_token *token, const char *const *words) {
    while (*words && !silt_token_is(token, *words)) words++;
    return *words != NULL;
}

/* In ((SELECT 1) + 2) and ((SELECT 1) UNION ...) only the token after the inner query tells. */
bool silt_sees_subquery(const silt_parser *p) {
    static const char *const starts[] = {"SELECT", "WITH", "VALUES", "TABLE", NULL};
    static const char *const continuations[] = {")",     "UNION", "INTERSECT", "EXCEPT", "MINUS",
                                                "ORDER", "LIMIT", "OFFSET",    "FETCH",  NULL};
    size_t open = 0;
    while (open <= SILT_SQL_MAX_DEPTH && silt_token_is(silt_peek(p, open), "(")) open++;
    if (!open || !is_any(silt_peek(p, open), starts)) return false;
    size_t depth = open;
    for (size_t i = open; open > 1 && silt_peek(p, i)->kind != SILT_TOKEN_END; i++) {
        if (silt_token_is(silt_peek(p, i), "(")) depth++;
        if (silt_token_is(silt_peek(p, i), ")") && --depth < open) {
            if (!is_any(silt_peek(p, i + 1), continuations)) return false;
            open--;
        }
    }
    return true;
}

silt_ast_query *silt_parse_subquery(silt_parser *p) {
    silt_expect(p, "(");
    silt_ast_query *query = silt_parse_query(p);
    silt_expect(p, ")");
    return query;
}

static silt_ast_query *new_query(silt_parser *p, silt_query_kind kind, size_t at) {
    silt_ast_query *query = SILT_ARENA_NEW(p->arena, silt_ast_query, 1);
    *query = (silt_ast_query){.kind = kind, .at = at, .limit = -1};
    return query;
}

static silt_ast_from *new_from(silt_parser *p, silt_from_kind kind) {
    silt_ast_from *from = SILT_ARENA_NEW(p->arena, silt_ast_from, 1);
    from->kind = kind;
    from->at = silt_peek(p, 0)->at;
    return from;
}

static silt_name parse_alias(silt_parser *p) {
    if (silt_accept(p, "AS")) return silt_parse_any_name(p, "an alias");
    if (!silt_sees_name(p)) return (silt_name){0};
    p->bare_alias = silt_peek(p, 0);
    return silt_parse_name(p, "an alias");
}

static void refuse_spark_time_travel(silt_parser *p) {
    if ((silt_sees(p, "VERSION AS OF") || silt_sees(p, "TIMESTAMP AS OF")) &&
        silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EUNSUPPORTED,
                       "this is Spark's way to travel in time")) {
        silt_error_cure(p->report.err, "write /*+ OPTIONS('scan.version' = '...') */ or "
                                       "FOR SYSTEM_TIME AS OF TIMESTAMP '...'");
    }
}

static silt_ast_from *parse_table_name(silt_parser *p) {
    silt_ast_from *from = new_from(p, SILT_FROM_TABLE);
    from->table = silt_parse_path(p, "a table name", 3);
    if (silt_sees(p, "(")) silt_refuse(p, from->at, "a table function");
    from->hints = silt_parse_table_hints(p);
    refuse_spark_time_travel(p);
    if (silt_accept(p, "FOR")) {
        silt_expect(p, "SYSTEM_TIME AS OF");
        from->as_of = silt_parse_arithmetic(p);
    }
    return from;
}

static silt_ast_from *parse_from(silt_parser *p);

static silt_ast_from *parse_windowed(silt_parser *p) {
    if (silt_accept(p, "TABLE") && !silt_sees(p, "(")) return parse_table_name(p);
    silt_ast_from *from = new_from(p, SILT_FROM_QUERY);
    from->query = silt_parse_subquery(p);
    return from;
}

enum { DATA, TIME_COLUMN, STEP, SIZE, OFFSET, WINDOW_ARGUMENTS };

/* The one that is named next, or else the one after `last`. */
static size_t parse_argument_name(silt_parser *p, const char *window, size_t last) {
    bool tumbles = strcmp(window, "TUMBLE") == 0;
    if (!silt_token_is(silt_peek(p, 1), "=>")) return last + 1 + (tumbles && last + 1 == STEP);
    const char *names[] = {"DATA", "TIMECOL",
                           tumbles          ? ""
                           : *window == 'H' ? "SLIDE"
                                            : "STEP",
                           "SIZE", "OFFSET"};
    const char *name = silt_upper_case(p, silt_advance(p)->text);
    silt_advance(p);
    size_t index = 0;
    while (index < WINDOW_ARGUMENTS && strcmp(names[index], name) != 0) index++;
    return index;
}

static void parse_window_table(silt_parser *p, silt_ast_from *from, const char *window) {
    from->kind = SILT_FROM_WINDOW;
    from->window = window;
    silt_ast_expr *values[WINDOW_ARGUMENTS] = {0};
    size_t index = SIZE_MAX;
    silt_expect(p, "(");
    do {
        size_t at = silt_peek(p, 0)->at;
        index = parse_argument_name(p, window, index);
        if (index >= WINDOW_ARGUMENTS || values[index] || (index == DATA && from->left)) {
            silt_report_at(&p->report, at, SILT_EINVALID, "%s takes no such argument here", window);
        } else if (index == DATA) {
            from->left = parse_windowed(p);
        } else {
            if (index == TIME_COLUMN) silt_expect(p, "DESCRIPTOR");
            values[index] = silt_parse_expr(p);
        }
    } while (silt_accept(p, ","));
    silt_expect(p, ")");
    from->time = values[TIME_COLUMN];
    bool tumbles = strcmp(window, "TUMBLE") == 0;
    if (!from->left || !from->time || (!tumbles && !values[STEP]) || !values[SIZE]) {
        silt_report_at(&p->report, from->at, SILT_EINVALID,
                       "%s needs TABLE t, DESCRIPTOR(column)%s and a size", window,
                       tumbles ? "" : ", a slide or step");
    }
    for (size_t i = STEP; i < WINDOW_ARGUMENTS; i++) {
        if (values[i]) SILT_ARENA_PUSH(p->arena, &from->spans, values[i]);
    }
}

static silt_ast_from *parse_table(silt_parser *p) {
    silt_ast_from *from = new_from(p, SILT_FROM_QUERY);
    from->lateral = silt_accept(p, "LATERAL");
    bool is_function = silt_accept(p, "TABLE (");
    const char *window =
        silt_token_is(silt_peek(p, 1), "(")
            ? silt_accept_any(p, (const char *[]){"TUMBLE", "HOP", "CUMULATE", NULL})
            : NULL;
    if (window) {
        parse_window_table(p, from, window);
        if (is_function) silt_expect(p, ")");
    } else if (is_function) {
        const char *function = silt_upper_case(p, silt_peek(p, 0)->text);
        silt_refuse(p, from->at, silt_arena_printf(p->arena, "the table function %s", function));
    } else if (silt_accept(p, "UNNEST (")) {
        from->kind = SILT_FROM_UNNEST;
        from->collection = silt_parse_expr(p);
        if (silt_sees(p, ",")) silt_refuse(p, from->at, "UNNEST of several collections");
        silt_expect(p, ")");
        from->with_ordinality = silt_accept(p, "WITH ORDINALITY");
    } else if (silt_sees_subquery(p)) {
        from->query = silt_parse_subquery(p);
    } else if (silt_accept(p, "(")) {
        from = parse_from(p);
        silt_expect(p, ")");
        return from;
    } else {
        from = parse_table_name(p);
    }
    static const char *const clauses[] = {"MATCH_RECOGNIZE", "TABLESAMPLE", "PIVOT", "UNPIVOT",
                                          NULL};
    silt_refuse_any(p, clauses);
    from->alias = parse_alias(p);
    if (from->alias.text && silt_sees(p, "(")) from->column_aliases = silt_parse_name_list(p);
    if (from->kind == SILT_FROM_TABLE && !from->hints.count) {
        from->hints = silt_parse_table_hints(p);
    }
    silt_refuse_any(p, clauses);
    return from;
}

/* False if no join comes next. */
static bool parse_join_kind(silt_parser *p, silt_ast_from *join) {
    join->natural = silt_accept(p, "NATURAL");
    join->join = silt_accept(p, "LEFT")    ? SILT_JOIN_LEFT
                 : silt_accept(p, "RIGHT") ? SILT_JOIN_RIGHT
                 : silt_accept(p, "FULL")  ? SILT_JOIN_FULL
                                           : SILT_JOIN_INNER;
    if (join->join != SILT_JOIN_INNER) {
        silt_accept(p, "OUTER");
    } else if (!silt_accept(p, "INNER") && !join->natural) {
        return silt_accept(p, "JOIN");
    }
    silt_expect(p, "JOIN");
    return true;
}

/* As in Flink, a comma binds as tightly as JOIN. */
static silt_ast_from *parse_from(silt_parser *p) {
    int depth = p->depth;
    silt_descend(p);
    silt_ast_from *from = parse_table(p);
    for (;;) {
        silt_ast_from *join = new_from(p, SILT_FROM_JOIN);
        silt_refuse_any(p, (const char *[]){"CROSS APPLY", "OUTER APPLY", NULL});
        bool cross = silt_accept(p, ",") || silt_accept(p, "CROSS JOIN");
        if (!cross && !parse_join_kind(p, join)) break;
        silt_descend(p);
        join->left = from;
        join->right = parse_table(p);
        from = join;
        if (cross || join->natural) continue;
        if (silt_accept(p, "USING")) {
            join->using = silt_parse_name_list(p);
        } else {
            silt_expect(p, "ON");
            join->on = silt_parse_expr(p);
        }
    }
    p->depth = depth;
    return from;
}

static silt_ast_groups parse_groups(silt_parser *p);

static silt_ast_group parse_group(silt_parser *p) {
    silt_ast_group group = {.at = silt_peek(p, 0)->at};
    group.kind = silt_accept(p, "ROLLUP (")          ? SILT_GROUP_ROLLUP
                 : silt_accept(p, "CUBE (")          ? SILT_GROUP_CUBE
                 : silt_accept(p, "GROUPING SETS (") ? SILT_GROUP_SETS
                                                     : SILT_GROUP_KEYS;
    if (group.kind != SILT_GROUP_KEYS) {
        group.parts = parse_groups(p);
        silt_expect(p, ")");
    } else if (!silt_accept(p, "( )")) {
        silt_ast_expr *key = silt_parse_expr(p);
        if (key->kind == SILT_AST_CALL && strcmp(key->name, "ROW") == 0) {
            group.keys = key->args;
        } else {
            SILT_ARENA_PUSH(p->arena, &group.keys, key);
        }
    }
    return group;
}

static silt_ast_groups parse_groups(silt_parser *p) {
    silt_ast_groups groups = {0};
    silt_descend(p);
    do {
        SILT_ARENA_PUSH(p->arena, &groups, parse_group(p));
    } while (silt_accept(p, ","));
    p->depth--;
    return groups;
}

static silt_names parse_query_hints(silt_parser *p) {
    silt_names names = {0};
    if (!silt_accept(p, "/*+")) return names;
    do {
        /* Passing over this one would read another snapshot than the one that is meant. */
        if (silt_sees(p, "OPTIONS") &&
            silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                           "an OPTIONS hint belongs to a table, not to SELECT")) {
            silt_error_cure(p->report.err, "move it behind the table's name");
        }
        SILT_ARENA_PUSH(p->arena, &names, silt_parse_any_name(p, "a hint"));
        if (!silt_accept(p, "(")) continue;
        while (silt_peek(p, 0)->kind != SILT_TOKEN_END && !silt_sees(p, ")")) silt_advance(p);
        silt_expect(p, ")");
    } while (silt_accept(p, ",") || silt_sees_name(p));
    silt_expect(p, "*/");
    return names;
}

static silt_ast_item parse_item(silt_parser *p) {
    size_t at = silt_peek(p, 0)->at;
    if (silt_accept(p, "*")) return (silt_ast_item){.expr = silt_ast_new(p, SILT_AST_STAR, at)};
    silt_ast_item item = {.expr = silt_parse_expr(p)};
    if (item.expr->kind != SILT_AST_STAR) item.alias = parse_alias(p);
    return item;
}

static silt_ast_query *parse_select(silt_parser *p, size_t at) {
    silt_ast_query *query = new_query(p, SILT_QUERY_SELECT, at);
    query->hints = parse_query_hints(p);
    query->distinct = !silt_accept(p, "ALL") && silt_accept(p, "DISTINCT");
    do {
        SILT_ARENA_PUSH(p->arena, &query->items, parse_item(p));
    } while (silt_accept(p, ","));
    if (silt_accept(p, "FROM")) query->from = parse_from(p);
    if (silt_accept(p, "WHERE")) query->where = silt_parse_expr(p);
    if (silt_accept(p, "GROUP")) {
        silt_expect(p, "BY");
        query->groups = parse_groups(p);
    }
    if (silt_accept(p, "HAVING")) query->having = silt_parse_expr(p);
    if (silt_accept(p, "WINDOW")) {
        do {
            silt_name name = silt_parse_name(p, "a window's name");
            silt_expect(p, "AS");
            silt_ast_window *window = silt_parse_window(p);
            window->name = name;
            SILT_ARENA_PUSH(p->arena, &query->windows, window);
        } while (silt_accept(p, ","));
    }
    if (silt_accept(p, "QUALIFY")) query->qualify = silt_parse_expr(p);
    return query;
}

static silt_ast_query *parse_values(silt_parser *p, size_t at) {
    silt_ast_query *query = new_query(p, SILT_QUERY_VALUES, at);
    do {
        silt_ast_expr *row = silt_ast_call(p, "ROW", silt_peek(p, 0)->at);
        if (silt_accept(p, "(") || silt_accept(p, "ROW (")) {
            silt_parse_args(p, row);
            silt_expect(p, ")");
        } else {
            silt_ast_add(p, row, silt_parse_expr(p));
        }
        SILT_ARENA_PUSH(p->arena, &query->rows, row);
    } while (silt_accept(p, ","));
    return query;
}

static silt_ast_query *parse_operand(silt_parser *p) {
    size_t at = silt_peek(p, 0)->at;
    if (silt_accept(p, "SELECT")) return parse_select(p, at);
    if (silt_accept(p, "VALUES")) return parse_values(p, at);
    silt_ast_query *query = new_query(p, SILT_QUERY_SELECT, at);
    if (silt_accept(p, "TABLE")) {
        silt_ast_item star = {.expr = silt_ast_new(p, SILT_AST_STAR, at)};
        SILT_ARENA_PUSH(p->arena, &query->items, star);
        query->from = parse_table_name(p);
    } else if (silt_sees(p, "(")) {
        silt_ast_query *inner = silt_parse_subquery(p);
        if (!inner->with.count && !inner->order.count && inner->limit < 0 && !inner->offset) {
            return inner;
        }
        query->kind = SILT_QUERY_NESTED;
        SILT_ARENA_PUSH(p->arena, &query->operands, inner);
    } else {
        silt_expected(p, "SELECT or VALUES");
    }
    return query;
}

/* INTERSECT binds tighter than the others. A run of one operator makes one node. */
static silt_ast_query *parse_set(silt_parser *p, bool intersections) {
    int depth = p->depth;
    silt_ast_query *query = intersections ? parse_operand(p) : parse_set(p, true);
    for (silt_ast_query *run = NULL;;) {
        size_t at = silt_peek(p, 0)->at;
        const char *word =
            intersections ? silt_accept_any(p, (const char *[]){"INTERSECT", NULL})
                          : silt_accept_any(p, (const char *[]){"UNION", "EXCEPT", "MINUS", NULL});
        if (!word) break;
        silt_set_operator operator = intersections                ? SILT_INTERSECT
                                     : strcmp(word, "UNION") == 0 ? SILT_UNION
                                                                  : SILT_EXCEPT;
        bool all = !silt_accept(p, "DISTINCT") && silt_accept(p, "ALL");
        bool continues = run && run->operator == operator && run->all == all;
        if (!continues || operator != SILT_UNION) silt_descend(p);
        if (!continues) {
            run = new_query(p, SILT_QUERY_SET, at);
            run->operator = operator;
            run->all = all;
            SILT_ARENA_PUSH(p->arena, &run->operands, query);
            query = run;
        }
        SILT_ARENA_PUSH(p->arena, &run->operands,
                        intersections ? parse_operand(p) : parse_set(p, true));
    }
    p->depth = depth;
    return query;
}

static void parse_limits(silt_parser *p, silt_ast_query *query) {
    static const char *const rows[] = {"ROWS", "ROW", NULL};
    bool has_limit = silt_accept(p, "LIMIT");
    if (has_limit && !silt_accept(p, "ALL")) query->limit = silt_parse_count(p, "a row count");
    if (has_limit && silt_sees(p, ",") &&
        silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID, "LIMIT takes one number")) {
        silt_error_cure(p->report.err, "write LIMIT count OFFSET start");
    }
    if (silt_accept(p, "OFFSET")) {
        query->offset = silt_parse_count(p, "a row count");
        silt_accept_any(p, rows);
    }
    if (!has_limit && silt_accept(p, "FETCH")) {
        if (!silt_accept(p, "NEXT")) silt_expect(p, "FIRST");
        bool counted = silt_peek(p, 0)->kind == SILT_TOKEN_NUMBER;
        query->limit = counted ? silt_parse_count(p, "a row count") : 1;
        if (!silt_accept_any(p, rows)) silt_expected(p, "ROWS");
        silt_expect(p, "ONLY");
    }
}

static uint64_t hash_tokens(const silt_parser *p, size_t first) {
    uint64_t hash = 0;
    bool is_hint = false;
    for (size_t i = first; i < p->next; i++) {
        const silt_token *token = &p->tokens.items[i];
        is_hint |= silt_token_is(token, "/*+");
        if (!is_hint) hash = silt_hash_text(hash + (token->kind == SILT_TOKEN_STRING), token->text);
        is_hint &= !silt_token_is(token, "*/");
    }
    return hash;
}

silt_ast_query *silt_parse_query(silt_parser *p) {
    size_t first = p->next;
    int depth = p->depth;
    silt_ast_query head = {0};
    silt_descend(p);
    silt_refuse_any(p, (const char *[]){"WITH RECURSIVE", NULL});
    if (silt_accept(p, "WITH")) {
        do {
            silt_ast_cte cte = {.name = silt_parse_name(p, "a name for the query")};
            if (silt_sees(p, "(")) cte.columns = silt_parse_name_list(p);
            silt_expect(p, "AS");
            cte.query = silt_parse_subquery(p);
            SILT_ARENA_PUSH(p->arena, &head.with, cte);
            silt_descend(p); /* each may build on the one before */
        } while (silt_accept(p, ","));
    }
    silt_ast_query *query = parse_set(p, false);
    query->with = head.with;
    if (silt_accept(p, "ORDER")) {
        silt_expect(p, "BY");
        query->order = silt_parse_order(p);
    }
    parse_limits(p, query);
    query->spelling = hash_tokens(p, first);
    p->depth = depth;
    return query;
}
