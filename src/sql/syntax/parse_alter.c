/* ALTER TABLE. */
#include "sql/syntax/parser.h"

static void refuse_field(silt_parser *p) {
    if (silt_token_is(silt_peek(p, 1), ".") &&
        silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EUNSUPPORTED,
                       "naming a field of a ROW is not supported")) {
        silt_error_cure(p->report.err, "MODIFY the whole column to its new ROW type");
    }
}

static silt_name parse_altered_name(silt_parser *p) {
    refuse_field(p);
    return silt_parse_any_name(p, "a column name");
}

static void parse_placed_element(silt_parser *p, silt_statement *s) {
    refuse_field(p);
    silt_refuse_any(p, (const char *[]){"DISTRIBUTION BY", "DISTRIBUTION INTO", NULL});
    size_t index = s->columns.count;
    silt_parse_table_element(p, s);
    if (s->columns.count == index) return;
    silt_ast_column *column = &s->columns.items[index];
    column->first = silt_accept(p, "FIRST");
    if (!column->first && silt_accept(p, "AFTER")) column->after = parse_altered_name(p);
}

static void parse_altered_columns(silt_parser *p, silt_statement *s) {
    silt_accept(p, "COLUMN");
    bool is_list = silt_accept(p, "(");
    do {
        if (s->kind == SILT_SQL_DROP_COLUMNS) {
            SILT_ARENA_PUSH(p->arena, &s->columns,
                            (silt_ast_column){.name = parse_altered_name(p)});
        } else {
            parse_placed_element(p, s);
        }
    } while (is_list && silt_accept(p, ","));
    if (is_list) silt_expect(p, ")");
}

static void parse_add(silt_parser *p, silt_statement *s) {
    if ((silt_sees(p, "PARTITION (") || silt_sees(p, "IF NOT EXISTS PARTITION")) &&
        silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EUNSUPPORTED,
                       "ADD PARTITION is not supported")) {
        silt_error_cure(p->report.err, "a partition appears with its first row");
    }
    parse_altered_columns(p, s);
}

static void parse_drop(silt_parser *p, silt_statement *s) {
    silt_refuse_any(p, (const char *[]){"DISTRIBUTION", NULL});
    if (silt_sees(p, "CONSTRAINT") && silt_peek(p, 1)->kind != SILT_TOKEN_END) {
        silt_advance(p);
        s->key_name = silt_parse_any_name(p, "a constraint's name").text;
    }
    s->drops_key = s->key_name || silt_accept(p, "PRIMARY KEY");
    s->drops_watermark = !s->drops_key && silt_accept(p, "WATERMARK");
    if (s->drops_key || s->drops_watermark) return;
    s->if_partition_exists = silt_accept(p, "IF EXISTS");
    if (!s->if_partition_exists && !silt_sees(p, "PARTITION (")) {
        parse_altered_columns(p, s);
        return;
    }
    s->kind = SILT_SQL_DROP_PARTITIONS;
    do {
        silt_ast_items partition = silt_parse_partition(p);
        if (!partition.count) silt_expected(p, "PARTITION (column = value)");
        SILT_ARENA_PUSH(p->arena, &s->dropped_partitions, partition);
    } while (silt_accept(p, ","));
}

static void parse_rename(silt_parser *p, silt_statement *s) {
    if (silt_accept(p, "TO")) {
        s->kind = SILT_SQL_RENAME_TABLE;
        s->new_name = silt_parse_path(p, "a table name", 3);
        return;
    }
    silt_accept(p, "COLUMN");
    SILT_ARENA_PUSH(p->arena, &s->columns, (silt_ast_column){.name = parse_altered_name(p)});
    silt_expect(p, "TO");
    SILT_ARENA_PUSH(p->arena, &s->new_name, parse_altered_name(p));
}

static void parse_set(silt_parser *p, silt_statement *s) {
    size_t at = silt_peek(p, 0)->at;
    s->options = silt_parse_options(p);
    if (!s->options.count) silt_report_at(&p->report, at, SILT_EINVALID, "SET needs an option");
}

static void parse_reset(silt_parser *p, silt_statement *s) {
    silt_expect(p, "(");
    do {
        silt_ast_option option = {.at = silt_peek(p, 0)->at};
        option.key = silt_parse_string(p, "an option's name in apostrophes");
        SILT_ARENA_PUSH(p->arena, &s->options, option);
    } while (silt_accept(p, ","));
    silt_expect(p, ")");
}

void silt_parse_alter_table(silt_parser *p, silt_statement *s) {
    static const struct {
        const char *word;
        silt_statement_kind kind;
        silt_statement_rule *parse;
    } forms[] = {
        {"ADD", SILT_SQL_ADD_COLUMNS, parse_add},
        {"MODIFY", SILT_SQL_MODIFY_COLUMNS, parse_altered_columns},
        {"DROP", SILT_SQL_DROP_COLUMNS, parse_drop},
        {"RENAME", SILT_SQL_RENAME_COLUMN, parse_rename},
        {"SET", SILT_SQL_SET_OPTIONS, parse_set},
        {"RESET", SILT_SQL_RESET_OPTIONS, parse_reset},
    };
    s->if_exists = silt_accept(p, "IF EXISTS");
    s->name = silt_parse_path(p, "a table name", 3);
    for (size_t i = 0; i < SILT_COUNT(forms); i++) {
        if (!silt_accept(p, forms[i].word)) continue;
        s->kind = forms[i].kind;
        forms[i].parse(p, s);
        return;
    }
    silt_expected(p, "ADD, MODIFY, DROP, RENAME, SET or RESET");
}
