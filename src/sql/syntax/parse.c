/* The ways into the parser. */
#include "sql/syntax/parser.h"

static void expect_end(silt_parser *p, const char *what) {
    if (silt_peek(p, 0)->kind != SILT_TOKEN_END) silt_expected(p, what);
}

static silt_statement *parse_whole(silt_parser *p) {
    silt_statement *statement = SILT_ARENA_NEW(p->arena, silt_statement, 1);
    statement->at = silt_peek(p, 0)->at;
    silt_parse_statement(p, statement);
    expect_end(p, "the end of the statement");
    return statement;
}

silt_status silt_sql_parse(silt_script *script, silt_arena *arena, silt_statement **out,
                           silt_error *err) {
    *out = NULL;
    SILT_AUTO_VEC silt_tokens tokens = {0};
    SILT_TRY(silt_sql_lex(script, arena, &tokens, err));
    if (tokens.count == 1) return SILT_OK;
    silt_parser p = {.tokens = tokens, .arena = arena, .report = {script->text, err, false}};
    silt_statement *statement = parse_whole(&p);
    if (p.report.failed) return silt_error_status(err);
    *out = statement;
    return SILT_OK;
}

static void parser_clear(silt_parser *p) {
    SILT_VEC_CLEAR(&p->tokens);
}

typedef silt_parser parser;

/* For a text that is less than a statement. */
static silt_status start(silt_slice text, silt_arena *arena, silt_parser *p, silt_error *err) {
    silt_script script = {text, 0};
    *p = (silt_parser){.arena = arena, .report = {text, err, false}};
    SILT_TRY(silt_sql_lex(&script, arena, &p->tokens, err));
    if (script.offset < text.size) {
        silt_report_at(&p->report, script.offset, SILT_EINVALID, "nothing can follow a semicolon");
    }
    return SILT_OK;
}

silt_status silt_sql_parse_expression(silt_slice text, silt_arena *arena, silt_ast_expr **out,
                                      silt_error *err) {
    SILT_LOCAL(parser) p = {0};
    SILT_TRY(start(text, arena, &p, err));
    *out = silt_parse_expr(&p);
    expect_end(&p, "the end of the expression");
    return p.report.failed ? silt_error_status(err) : SILT_OK;
}

silt_status silt_sql_parse_name(silt_slice text, silt_arena *arena, silt_names *out,
                                silt_error *err) {
    SILT_LOCAL(parser) p = {0};
    SILT_TRY(start(text, arena, &p, err));
    *out = silt_parse_path(&p, "a table name", 3);
    expect_end(&p, "the end of the name");
    return p.report.failed ? silt_error_status(err) : SILT_OK;
}

static bool restart(const silt_kept_text *kept, silt_arena *arena, silt_report *report,
                    silt_parser *p) {
    size_t size = strlen(kept->text);
    silt_script script = {{silt_arena_copy(arena, kept->text, size), size}, 0};
    silt_error cause;
    silt_report_check(report, kept->at, silt_sql_lex(&script, arena, &p->tokens, &cause), &cause);
    SILT_EACH(token, &p->tokens) token->at = kept->at;
    p->arena = arena;
    p->report = *report;
    p->depth = p->deepest = kept->depth;
    return !report->failed;
}

static bool finish(silt_kept_text *kept, silt_report *report, const silt_parser *p) {
    kept->depth = p->deepest;
    report->failed = p->report.failed;
    return !report->failed;
}

silt_statement *silt_sql_reparse(silt_kept_text *kept, silt_arena *arena, silt_report *report) {
    SILT_LOCAL(parser) p = {0};
    if (!restart(kept, arena, report, &p)) return NULL;
    silt_statement *statement = parse_whole(&p);
    return finish(kept, report, &p) ? statement : NULL;
}

silt_ast_expr *silt_sql_reparse_expression(silt_kept_text *kept, silt_arena *arena,
                                           silt_report *report) {
    SILT_LOCAL(parser) p = {0};
    if (!restart(kept, arena, report, &p)) return NULL;
    silt_ast_expr *expr = silt_parse_expr(&p);
    expect_end(&p, "the end of the expression");
    return finish(kept, report, &p) ? expr : NULL;
}
