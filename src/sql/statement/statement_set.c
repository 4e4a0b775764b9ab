/* BEGIN STATEMENT SET ... END, whose parts may come in several scripts, and EXPLAIN. */
#include "sql/statement/jobs.h"

void silt_session_discard_set(silt_session *session) {
    SILT_EACH(insert, &session->pending) free(insert->text);
    SILT_VEC_CLEAR(&session->pending);
    session->is_in_set = false;
}

silt_status silt_session_check_finished(silt_session *session, silt_error *err) {
    if (!session->is_in_set) return SILT_OK;
    silt_session_discard_set(session);
    return silt_fail_cure(err, SILT_EINVALID, "add END;",
                          "BEGIN STATEMENT SET has no END, so its statements did not run");
}

silt_status silt_run_begin_set(silt_execution *x, silt_error *err) {
    (void)err;
    x->session->is_in_set = true;
    return SILT_OK;
}

silt_status silt_execution_collect(silt_execution *x, size_t end, silt_error *err) {
    size_t at = x->at = x->statement->at;
    if (x->statement->kind != SILT_SQL_INSERT) {
        return silt_fail_cure(err, SILT_EINVALID, "END; runs the set",
                              "a statement set takes only INSERT");
    }
    silt_slice text = {x->environment.script.data + at, end - at};
    if (memchr(text.data, 0, text.size)) {
        return silt_fail(err, SILT_EINVALID, "a statement of a set cannot hold a NUL");
    }
    SILT_PUSH(&x->session->pending, (silt_pending_insert){silt_strndup(text.data, text.size), at});
    return SILT_OK;
}

/* An error in a part of an earlier script can only point at END. */
static silt_status parse_part(silt_execution *x, const silt_pending_insert *insert,
                              silt_statement **out, silt_error *err) {
    silt_slice script = x->environment.script;
    size_t size = strlen(insert->text);
    if (insert->at + size <= script.size && !memcmp(script.data + insert->at, insert->text, size)) {
        return silt_sql_parse(&(silt_script){script, insert->at}, x->arena, out, err);
    }
    silt_report report = {script, err, false};
    *out = silt_sql_reparse(&(silt_kept_text){insert->text, x->at, 0}, x->arena, &report);
    return *out ? SILT_OK : silt_error_status(err);
}

silt_status silt_execution_run_as(silt_execution *x, const silt_statement *statement,
                                  silt_statement_fn *run, silt_error *err) {
    const silt_statement *own = x->statement;
    x->statement = statement;
    silt_status status = run(x, err);
    x->statement = own;
    return status;
}

silt_status silt_run_end_set(silt_execution *x, silt_error *err) {
    if (!x->session->is_in_set) {
        return silt_fail(err, SILT_EINVALID, "END has no BEGIN STATEMENT SET before it");
    }
    silt_statement set = {
        .kind = SILT_SQL_STATEMENT_SET, .at = x->at, .if_not_exists = x->statement->if_not_exists};
    silt_status status = SILT_OK;
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_text(&text, "BEGIN STATEMENT SET;\n");
    SILT_EACH(insert, &x->session->pending) {
        silt_buf_printf(&text, "%s\n;\n", insert->text); /* it may end in a comment */
        silt_statement *part = NULL;
        if (status == SILT_OK) status = parse_part(x, insert, &part, err);
        SILT_ARENA_PUSH(x->arena, &set.parts, part);
    }
    silt_session_discard_set(x->session);
    if (status != SILT_OK) x->at = SILT_LOCATED;
    SILT_TRY(status);
    x->text = silt_slice_of(silt_arena_printf(x->arena, "%sEND;", silt_buf_text(&text)));
    return set.parts.count ? silt_execution_run_as(x, &set, silt_run_statement_set, err) : SILT_OK;
}

static silt_status explain(silt_execution *x, silt_error *err) {
    SILT_LOCAL(silt_buf) plan = {0};
    SILT_TRY(silt_execution_explain(x, &plan, err));
    silt_execution_give_text(x, silt_buf_text(&plan));
    return SILT_OK;
}

silt_status silt_run_explain(silt_execution *x, silt_error *err) {
    silt_statement part = *x->statement->parts.items[0];
    if (part.kind == SILT_SQL_CREATE_TABLE && part.query) {
        part = (silt_statement){.kind = SILT_SQL_QUERY, .at = part.at, .query = part.query};
    }
    if (part.kind != SILT_SQL_QUERY && part.kind != SILT_SQL_INSERT &&
        part.kind != SILT_SQL_STATEMENT_SET) {
        x->at = part.at;
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "EXPLAIN takes a query, an INSERT, a statement set or CREATE TABLE AS");
    }
    x->at = part.name.count ? part.name.items[0].at : part.at;
    return silt_execution_run_as(x, &part, explain, err);
}
