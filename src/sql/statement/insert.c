/* INSERT. In batch mode the rows stream from the query to the outlet and become visible in one
 * commit, so a statement that fails or is cancelled changes nothing. The inserts of a set all read
 * the tables as they were before it, and are committed only once all have their rows. */
#include "job/projection.h"
#include "sql/plan/describe.h"
#include "sql/statement/insertion.h"

static silt_status write_rows(silt_outlet *outlet, const silt_insert *insert,
                              const silt_batch *rows, silt_error *err) {
    SILT_AUTO(silt_batch) batch = silt_batch_shell(insert->row, rows->rows);
    for (size_t i = 0; i < insert->queried.count; i++) {
        batch->columns[insert->queried.items[i]] = silt_column_ref(rows->columns[i]);
    }
    for (size_t i = 0; i < insert->row->field_count; i++) {
        if (!batch->columns[i])
            batch->columns[i] = silt_column_repeat(insert->fixed->columns[i], 0, rows->rows);
    }
    return outlet->write(outlet, batch, err);
}

static silt_status fill(silt_execution *x, silt_insert *insert, silt_outlet *outlet,
                        silt_error *err) {
    SILT_AUTO(silt_iter) rows = NULL;
    x->at = insert->statement->at;
    SILT_TRY(silt_execution_run(x, SILT_TAKE(insert->plan), &rows, err));
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) return SILT_OK;
        SILT_TRY(write_rows(outlet, insert, batch, err));
        x->result->changed_rows += (int64_t)batch->rows;
    }
}

typedef SILT_VEC(silt_outlet *) outlets;

static void outlets_clear(outlets *all) {
    SILT_EACH(outlet, all) silt_outlet_free(*outlet);
    SILT_VEC_CLEAR(all);
}

static silt_status run_batch(silt_execution *x, silt_inserts *inserts, silt_error *err) {
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_LOCAL(outlets) all = {0};
    SILT_EACH(insert, inserts) {
        x->at = insert->statement->name.items[0].at;
        SILT_PUSH(&all, NULL);
        SILT_TRY(silt_insert_open_outlet(insert, false, group, &all.items[all.count - 1], err));
    }
    for (size_t i = 0; i < all.count; i++) SILT_TRY(fill(x, &inserts->items[i], all.items[i], err));
    SILT_TRY(silt_interrupter_check(&x->session->interrupter, err));
    x->result->kind = SILT_RESULT_INSERTED;
    for (size_t i = 0; i < all.count; i++) {
        silt_status status = all.items[i]->commit(all.items[i], NULL, SILT_INPUT_ENDS, err);
        if (status != SILT_OK && i)
            silt_error_wrap(err, "the first %zu of the inserts are committed, but not the next", i);
        SILT_TRY(status);
    }
    return SILT_OK;
}

/* Constants end by themselves, and leave the same Paimon table in either mode. */
static bool needs_job(const silt_inserts *inserts) {
    SILT_EACH(insert, inserts) {
        if (!insert->table) return true;
        SILT_EACH(relation, &insert->plan->relations) {
            if (!relation->constants) return true;
        }
    }
    return false;
}

static bool all_bounded(const silt_inserts *inserts) {
    SILT_EACH(insert, inserts) {
        if (!silt_plan_is_bounded(insert->plan)) return false;
    }
    return true;
}

silt_status silt_execution_insert(silt_execution *x, silt_buf *explanation, silt_error *err) {
    bool is_streaming = x->session->settings.streaming;
    SILT_LOCAL(silt_inserts) inserts = {0};
    SILT_TRY(silt_inserts_plan(x, is_streaming, &inserts, err));
    SILT_LOCAL(silt_buf) unread = {0};
    if (silt_session_is_dry(x->session)) {
        SILT_EACH(insert, &inserts) SILT_TRY(silt_execution_check_sources(x, insert->plan, err));
        if (!explanation && is_streaming && needs_job(&inserts)) x->result->kind = SILT_RESULT_JOB;
        if (!explanation) explanation = &unread;
    }
    if (is_streaming && needs_job(&inserts)) {
        silt_status status = silt_stream_insert(x, &inserts, explanation, err);
        bool is_refused = status == SILT_EUNSUPPORTED && x->at == SILT_LOCATED;
        if (!is_refused || !all_bounded(&inserts)) return status;
        x->result->kind = SILT_RESULT_DONE;
        silt_inserts_clear(&inserts);
        SILT_TRY(silt_inserts_plan(x, false, &inserts, err));
    }
    /* Of a statement that may have run before. Only a job can tell what it has written. */
    if (x->statement->if_not_exists) return SILT_OK;
    if (!explanation) return run_batch(x, &inserts, err);
    SILT_EACH(insert, &inserts) {
        silt_buf_printf(explanation, "== Batch Plan: INSERT INTO %s ==\n", insert->name);
        silt_plan_describe(insert->plan, explanation);
    }
    return SILT_OK;
}

silt_status silt_run_insert(silt_execution *x, silt_error *err) {
    return silt_execution_insert(x, NULL, err);
}

silt_status silt_run_statement_set(silt_execution *x, silt_error *err) {
    return silt_execution_insert(x, NULL, err);
}
