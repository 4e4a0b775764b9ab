/* What the parts of the recursive-descent parser share.
 *
 * After the first error every token reads as the end of the statement, so each loop ends and each
 * rule returns a node, which nobody looks at. */
#pragma once

#include "base/suggest.h"
#include "sql/syntax/ast.h"
#include "sql/syntax/lexer.h"

typedef struct {
    silt_tokens tokens;
    size_t next;
    int depth, deepest;
    silt_arena *arena;
    silt_report report;
    /* The keywords that were tried at token `tried_at`, to suggest one for a misspelling. */
    size_t tried_at;
    SILT_VEC(const char *) tried;
    const silt_token *bare_alias; /* the latest without AS, which may be a misspelt keyword */
} silt_parser;

const silt_token *silt_peek(const silt_parser *p, size_t ahead);
const silt_token *silt_advance(silt_parser *p);
bool silt_token_is(const silt_token *token, const char *word);

/* `words` are keywords in upper case or symbols, between single spaces: "IF NOT EXISTS". */
bool silt_sees(const silt_parser *p, const char *words);
bool silt_accept(silt_parser *p, const char *words);
void silt_expect(silt_parser *p, const char *words);

/* The first of a NULL-terminated list that is accepted, or NULL. */
const char *silt_accept_any(silt_parser *p, const char *const *choices);

/* "expected WHAT, but found ..." */
void silt_expected(silt_parser *p, const char *what);

/* Fails if one of a NULL-terminated list of Flink's constructs comes next. */
void silt_refuse_any(silt_parser *p, const char *const *constructs);
void silt_refuse(silt_parser *p, size_t at, const char *construct);

/* Goes one level deeper, until the caller restores `depth`. False once the parse has failed. */
bool silt_descend(silt_parser *p);
void silt_check_depth(silt_parser *p, int depth);

bool silt_sees_name(const silt_parser *p); /* quoted, or not reserved */
silt_name silt_parse_name(silt_parser *p, const char *what);
silt_name silt_parse_any_name(silt_parser *p, const char *what); /* reserved words too */
silt_names silt_parse_path(silt_parser *p, const char *what, size_t max_parts);
silt_names silt_parse_name_list(silt_parser *p); /* in parentheses */
const char *silt_parse_string(silt_parser *p, const char *what);
int64_t silt_parse_count(silt_parser *p, const char *what);
silt_ast_options silt_parse_options(silt_parser *p); /* ('key' = 'value', ...) */
silt_ast_options silt_parse_table_hints(silt_parser *p);
const char *silt_upper_case(silt_parser *p, silt_slice word);

const silt_type *silt_parse_type(silt_parser *p);

silt_ast_expr *silt_ast_new(silt_parser *p, silt_ast_kind kind, size_t at);
silt_ast_expr *silt_ast_call(silt_parser *p, const char *name, size_t at);
void silt_ast_add(silt_parser *p, silt_ast_expr *parent, silt_ast_expr *arg);
silt_ast_expr *silt_parse_expr(silt_parser *p);
silt_ast_expr *silt_parse_arithmetic(silt_parser *p); /* stops before a comparison or IN */
silt_ast_expr *silt_parse_primary(silt_parser *p);
void silt_parse_args(silt_parser *p, silt_ast_expr *call); /* one or more, between commas */
silt_ast_window *silt_parse_window(silt_parser *p);
silt_ast_orders silt_parse_order(silt_parser *p);

/* Whether the parenthesis that comes next holds a query and nothing else. */
bool silt_sees_subquery(const silt_parser *p);
silt_ast_query *silt_parse_subquery(silt_parser *p);
silt_ast_query *silt_parse_query(silt_parser *p);

/* What follows a statement's first words. */
typedef void silt_statement_rule(silt_parser *p, silt_statement *s);

silt_statement_rule silt_parse_insert, silt_parse_update, silt_parse_delete, silt_parse_call;
silt_statement_rule silt_parse_create_table, silt_parse_alter_table;
silt_statement_rule silt_parse_create_view, silt_parse_alter_view;
silt_statement_rule silt_parse_statement_set, silt_parse_explain, silt_parse_stop_job,
    silt_parse_job_id;
silt_statement_rule silt_parse_statement; /* a whole one */

silt_statement *silt_parse_part(silt_parser *p, silt_statement *whole); /* adds an empty one */
silt_ast_formula silt_parse_formula(silt_parser *p);
void silt_parse_table_element(silt_parser *p, silt_statement *s); /* a column, key or watermark */

void silt_parse_created_name(silt_parser *p, silt_statement *s, const char *what, size_t parts);
const char *silt_parse_comment(silt_parser *p);      /* NULL if none comes next */
silt_ast_items silt_parse_partition(silt_parser *p); /* empty if none comes next */
