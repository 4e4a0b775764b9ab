/* CREATE TABLE, and the statements that define a view. */
#include "sql/syntax/parser.h"

/* Reads up to the columns of a key, if one comes next. */
static bool accept_primary_key(silt_parser *p, silt_statement *s) {
    size_t at = silt_peek(p, 0)->at;
    bool named = silt_sees(p, "CONSTRAINT") && (silt_token_is(silt_peek(p, 2), "PRIMARY") ||
                                                silt_token_is(silt_peek(p, 2), "UNIQUE"));
    if (named) {
        silt_advance(p);
        s->key_name = silt_parse_any_name(p, "a constraint's name").text;
    }
    if (silt_sees(p, "UNIQUE (") || silt_sees(p, "UNIQUE NOT")) silt_refuse(p, at, "UNIQUE");
    if (!silt_accept(p, "PRIMARY KEY")) return false;
    if (s->primary_key.count) {
        silt_report_at(&p->report, at, SILT_EINVALID, "the table has a primary key already");
    }
    return true;
}

static void expect_not_enforced(silt_parser *p) {
    if (!silt_accept(p, "NOT ENFORCED") &&
        silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                       "a primary key must be declared NOT ENFORCED, as in Flink")) {
        silt_error_cure(p->report.err, "add NOT ENFORCED; rows with one key are still merged");
    }
}

static bool accept_watermark(silt_parser *p, silt_statement *s) {
    size_t at = silt_peek(p, 0)->at;
    if (!silt_accept(p, "WATERMARK FOR")) return false;
    if (s->watermark.column.text) {
        silt_report_at(&p->report, at, SILT_EINVALID, "the table has a watermark already");
    }
    s->watermark.column = silt_parse_any_name(p, "a column name");
    if (silt_sees(p, ".")) silt_refuse(p, at, "a WATERMARK for a field of a ROW");
    silt_expect(p, "AS");
    s->watermark.formula = silt_parse_formula(p);
    return true;
}

/* What follows a column's name. */
static silt_ast_column parse_column(silt_parser *p, silt_name name) {
    silt_ast_column column = {.name = name};
    if (silt_accept(p, "AS")) {
        column.formula = silt_parse_formula(p);
    } else {
        column.type = silt_parse_type(p);
    }
    if (column.type && silt_accept(p, "METADATA")) {
        column.metadata =
            silt_accept(p, "FROM") ? silt_parse_string(p, "a key in apostrophes") : name.text;
        column.is_virtual = silt_accept(p, "VIRTUAL");
    }
    silt_refuse_any(p, (const char *[]){"DEFAULT", "UNIQUE", "AUTO_INCREMENT", NULL});
    column.comment = silt_parse_comment(p);
    return column;
}

void silt_parse_table_element(silt_parser *p, silt_statement *s) {
    if (accept_watermark(p, s)) return;
    if (accept_primary_key(p, s)) {
        s->primary_key = silt_parse_name_list(p);
        expect_not_enforced(p);
        return;
    }
    silt_ast_column column = parse_column(p, silt_parse_any_name(p, "a column name"));
    if (accept_primary_key(p, s)) {
        SILT_ARENA_PUSH(p->arena, &s->primary_key, column.name);
        expect_not_enforced(p);
    }
    if (!column.comment) column.comment = silt_parse_comment(p);
    SILT_ARENA_PUSH(p->arena, &s->columns, column);
}

/* A rule for one part holds against one for ALL, in either order. */
static void parse_model_rules(silt_parser *p, silt_ast_model *model) {
    static const char *const rules[] = {"INCLUDING", "OVERWRITING", "EXCLUDING", NULL};
    static const char *const parts[] = {"CONSTRAINTS", "PARTITIONS",   "OPTIONS",
                                        "GENERATED",   "METADATA",     "WATERMARKS",
                                        "ALL",         "DISTRIBUTION", NULL};
    enum { ALL = 6 };
    silt_like_rule *const kept[ALL] = {&model->constraints, &model->partitions, &model->options,
                                       &model->generated,   &model->metadata,   &model->watermarks};
    bool is_given[SILT_COUNT(parts)] = {0};
    do {
        size_t at = silt_peek(p, 0)->at, rule = 0, part = 0;
        while (rules[rule] && !silt_accept(p, rules[rule])) rule++;
        if (!rules[rule]) silt_expected(p, "INCLUDING, EXCLUDING or OVERWRITING");
        while (parts[part] && !silt_accept(p, parts[part])) part++;
        if (!parts[part]) {
            silt_expected(p, "ALL, CONSTRAINTS, GENERATED, METADATA, OPTIONS, PARTITIONS or "
                             "WATERMARKS");
        }
        if (is_given[part]) {
            silt_report_at(&p->report, at, SILT_EINVALID, "%s has a rule already", parts[part]);
        }
        is_given[part] = true;
        for (size_t i = 0; i < ALL; i++) {
            if (part == i || (part == ALL && !is_given[i])) *kept[i] = (silt_like_rule)rule;
        }
        silt_accept(p, ",");
    } while (!p->report.failed && !silt_accept(p, ")"));
}

/* Whether a bare AS TABLE copies rows once or follows MySQL depends on the table that it names. */
static void parse_filling(silt_parser *p, silt_statement *s) {
    bool names_table = silt_sees(p, "TABLE");
    const silt_ast_query *query = s->query = silt_parse_query(p);
    if (names_table && query->kind == SILT_QUERY_SELECT && !query->order.count &&
        query->limit < 0 && !query->offset) {
        s->origin = (silt_ast_origin){.name = query->from->table, .hints = query->from->hints};
    }
    if (silt_sees(p, "ADD COLUMN")) silt_refuse(p, silt_peek(p, 0)->at, "ADD COLUMN after AS");
}

static void parse_view_query(silt_parser *p, silt_statement *s) {
    silt_expect(p, "AS");
    size_t start = silt_peek(p, 0)->at;
    s->query = silt_parse_query(p);
    if (p->report.failed) return;
    size_t size = silt_peek(p, 0)->at - start;
    s->query_text =
        (silt_name){silt_arena_copy(p->arena, p->report.script.data + start, size), start};
    if (strlen(s->query_text.text) != size) {
        silt_report_at(&p->report, start, SILT_EINVALID, "a view's query cannot hold a NUL");
    }
}

void silt_parse_create_view(silt_parser *p, silt_statement *s) {
    silt_parse_created_name(p, s, "a view name", 3);
    if (silt_sees(p, "(")) s->insert_columns = silt_parse_name_list(p);
    s->comment = silt_parse_comment(p);
    parse_view_query(p, s);
}

void silt_parse_alter_view(silt_parser *p, silt_statement *s) {
    s->name = silt_parse_path(p, "a view name", 3);
    if (silt_accept(p, "RENAME")) {
        silt_expect(p, "TO");
        s->new_name = silt_parse_path(p, "a view name", 3);
    } else {
        parse_view_query(p, s);
    }
}

void silt_parse_create_table(silt_parser *p, silt_statement *s) {
    silt_parse_created_name(p, s, "a table name", 3);
    if (silt_accept(p, "(")) {
        do {
            silt_parse_table_element(p, s);
        } while (silt_accept(p, ","));
        silt_expect(p, ")");
    }
    s->comment = silt_parse_comment(p);
    if (silt_sees(p, "DISTRIBUTED")) {
        silt_refuse(p, silt_peek(p, 0)->at, "DISTRIBUTED");
        silt_error_cure(p->report.err, "write WITH ('bucket' = '4', 'bucket-key' = 'COLUMN')");
    }
    if (silt_accept(p, "PARTITIONED")) {
        silt_expect(p, "BY");
        s->partition_keys = silt_parse_name_list(p);
    }
    if (silt_accept(p, "WITH")) s->options = silt_parse_options(p);
    if (silt_accept(p, "AS")) {
        parse_filling(p, s);
    } else if (s->replaces) {
        silt_expected(p, "AS and a query");
    } else if (silt_accept(p, "LIKE")) {
        s->model.options = SILT_LIKE_OVERWRITING;
        s->model.table = silt_parse_path(p, "a table name", 3);
        if (silt_accept(p, "(")) parse_model_rules(p, &s->model);
    } else if (!s->columns.count) {
        silt_expected(p, "the table's columns in parentheses");
    }
}
