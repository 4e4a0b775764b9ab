/* The statements that change rows, and CALL. */
#include "sql/syntax/parser.h"

silt_ast_items silt_parse_partition(silt_parser *p) {
    silt_ast_items items = {0};
    if (!silt_accept(p, "PARTITION (")) return items;
    do {
        silt_ast_item item = {.alias = silt_parse_any_name(p, "a partition column")};
        if (silt_accept(p, "=")) item.expr = silt_parse_arithmetic(p);
        SILT_ARENA_PUSH(p->arena, &items, item);
    } while (silt_accept(p, ","));
    silt_expect(p, ")");
    return items;
}

void silt_parse_insert(silt_parser *p, silt_statement *s) {
    s->overwrite = silt_accept(p, "OVERWRITE");
    if (!s->overwrite) silt_expect(p, "INTO");
    silt_accept(p, "TABLE"); /* as in Flink's Hive dialect */
    s->name = silt_parse_path(p, "a table name", 3);
    s->options = silt_parse_table_hints(p);
    if (silt_sees(p, "(") && !silt_sees_subquery(p)) s->insert_columns = silt_parse_name_list(p);
    s->partition = silt_parse_partition(p);
    if (!s->insert_columns.count && silt_sees(p, "(") && !silt_sees_subquery(p) &&
        !silt_sees(p, "( (")) {
        s->insert_columns = silt_parse_name_list(p);
    }
    s->query = silt_parse_query(p);
}

static void parse_target(silt_parser *p, silt_statement *s) {
    silt_ast_from *target = SILT_ARENA_NEW(p->arena, silt_ast_from, 1);
    *target = (silt_ast_from){.kind = SILT_FROM_TABLE, .at = silt_peek(p, 0)->at};
    target->table = silt_parse_path(p, "a table name", 3);
    target->hints = silt_parse_table_hints(p);
    if (silt_accept(p, "AS")) {
        target->alias = silt_parse_any_name(p, "an alias");
    } else if (silt_sees_name(p) && !silt_sees(p, "SET")) {
        p->bare_alias = silt_peek(p, 0);
        target->alias = silt_parse_name(p, "an alias");
    }
    s->target = target;
    s->name = target->table;
    s->options = target->hints;
}

void silt_parse_update(silt_parser *p, silt_statement *s) {
    parse_target(p, s);
    silt_expect(p, "SET");
    SILT_ASSERT(s->name.items);
    const char *table =
        s->target->alias.text ? s->target->alias.text : s->name.items[s->name.count - 1].text;
    do {
        silt_ast_item item = {.alias = silt_parse_any_name(p, "a column name")};
        if (strcmp(item.alias.text, table) == 0 && silt_accept(p, ".")) {
            item.alias = silt_parse_any_name(p, "a column name");
        }
        if (silt_sees(p, ".")) silt_refuse(p, item.alias.at, "setting one field of a ROW");
        silt_expect(p, "=");
        item.expr = silt_parse_expr(p);
        SILT_ARENA_PUSH(p->arena, &s->assignments, item);
    } while (silt_accept(p, ","));
    if (silt_accept(p, "WHERE")) s->where = silt_parse_expr(p);
}

void silt_parse_delete(silt_parser *p, silt_statement *s) {
    silt_expect(p, "FROM");
    parse_target(p, s);
    if (silt_accept(p, "WHERE")) s->where = silt_parse_expr(p);
}

void silt_parse_call(silt_parser *p, silt_statement *s) {
    s->name = silt_parse_path(p, "a procedure's name", 3);
    silt_expect(p, "(");
    if (silt_accept(p, ")")) return;
    bool by_name = silt_token_is(silt_peek(p, 1), "=>");
    do {
        silt_ast_item item = {0};
        if (silt_token_is(silt_peek(p, 1), "=>") != by_name) {
            silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                           "give the arguments either all by name or all by position");
        } else if (by_name) {
            item.alias = silt_parse_any_name(p, "an argument's name");
            silt_expect(p, "=>");
        }
        item.expr = silt_parse_expr(p);
        SILT_ARENA_PUSH(p->arena, &s->arguments, item);
    } while (silt_accept(p, ","));
    silt_expect(p, ")");
}
