/* Statement sets, EXPLAIN and STOP JOB. */
#include "base/log.h"
#include "sql/syntax/parser.h"

silt_statement *silt_parse_part(silt_parser *p, silt_statement *whole) {
    silt_statement *part = SILT_ARENA_NEW(p->arena, silt_statement, 1);
    part->at = silt_peek(p, 0)->at;
    SILT_ARENA_PUSH(p->arena, &whole->parts, part);
    return part;
}

void silt_parse_statement_set(silt_parser *p, silt_statement *s) {
    silt_expect(p, "BEGIN");
    do {
        while (silt_accept(p, ";")) continue;
        if (s->parts.count && silt_accept(p, "END")) return;
        silt_statement *part = silt_parse_part(p, s);
        part->kind = SILT_SQL_INSERT;
        if (!silt_accept(p, "INSERT")) {
            silt_expected(p, s->parts.count > 1 ? "INSERT or END" : "INSERT");
        }
        silt_parse_insert(p, part);
        silt_expect(p, ";");
    } while (!p->report.failed);
}

static void parse_details(silt_parser *p) {
    static const char *const details[] = {"CHANGELOG_MODE", "ESTIMATED_COST", "JSON_EXECUTION_PLAN",
                                          "PLAN_ADVICE", NULL};
    do {
        const char *detail = silt_accept_any(p, details);
        if (!detail) return;
        if (detail != details[0]) silt_log(SILT_LOG_WARN, "%s adds nothing to Silt's plan", detail);
    } while (silt_accept(p, ","));
}

void silt_parse_explain(silt_parser *p, silt_statement *s) {
    if (!silt_accept(p, "PLAN FOR")) parse_details(p);
    silt_statement *part = silt_parse_part(p, s);
    if (silt_accept(p, "STATEMENT SET")) {
        part->kind = SILT_SQL_STATEMENT_SET;
        silt_parse_statement_set(p, part);
    } else if (silt_descend(p)) {
        silt_parse_statement(p, part);
    }
}

void silt_parse_job_id(silt_parser *p, silt_statement *s) {
    silt_name id = {.at = silt_peek(p, 0)->at};
    id.text = silt_parse_string(p, "a job's id in apostrophes");
    SILT_ARENA_PUSH(p->arena, &s->name, id);
}

void silt_parse_stop_job(silt_parser *p, silt_statement *s) {
    silt_parse_job_id(p, s);
    if (silt_accept(p, "WITH SAVEPOINT")) {
        silt_log(SILT_LOG_WARN, "WITH SAVEPOINT changes nothing: a job always commits as it stops, "
                                "and one with a 'pipeline.name' resumes from there");
    }
    if (silt_accept(p, "WITH DRAIN")) {
        silt_log(SILT_LOG_WARN, "WITH DRAIN changes nothing: windows that are open stay open");
    }
}
