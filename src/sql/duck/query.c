/* The life of a query: its connection, its streamed result, and its errors.
 *
 * The plan is freed once no thread of DuckDB's reads it: after the result's end, or after the
 * database is closed, which joins them. */
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"
#include "sql/duck/bridge.h"
#include "sql/duck/bypass.h"
#include "sql/duck/database.h"

void silt_interrupt(silt_interrupter *interrupter) {
    SILT_LOCK(&interrupter->lock);
    atomic_store(&interrupter->requested, true);
    if (interrupter->connection) silt_duck.interrupt(interrupter->connection);
}

silt_status silt_interrupter_check(silt_interrupter *interrupter, silt_error *err) {
    if (!atomic_load(&interrupter->requested)) return SILT_OK;
    return silt_fail(err, SILT_ECANCELLED, "the statement was cancelled");
}

static void watch(silt_interrupter *interrupter, duck_connection connection) {
    SILT_LOCK(&interrupter->lock);
    interrupter->connection = connection;
}

void silt_bridge_fail(silt_bridge *bridge, const silt_error *err) {
    SILT_LOCK(&bridge->lock);
    bridge->error = *err;
}

struct silt_query {
    silt_iter iter;
    const silt_plan *plan;
    silt_plan *owned;
    silt_interrupter uninterrupted;
    silt_bridge bridge;
    silt_duck_database *database;
    silt_spare_database *spare;
    duck_connection connection;
    char *sql;
    duck_statement statement;
    size_t runs;
    duck_result result;
    bool ended;
};

typedef silt_query query;

/* DuckDB's own errors that users can cause, in Flink's terms. */
static const struct {
    const char *sign, *message, *cure;
} translations[] = {
    {"More than one row returned by a subquery", "a subquery used as a value has more than one row",
     "aggregate it, or add LIMIT 1"},
    {"Overflow in ", "a result is out of range for its type",
     "CAST an operand to a wider type, such as BIGINT or DOUBLE"},
    {"out of range for the destination type", "a result is out of range for its type",
     "as in Flink, SUM has its argument's type: CAST that to BIGINT, DECIMAL or DOUBLE"},
    {"Out of Memory Error", "the query ran out of memory or of room to spill",
     "raise 'taskmanager.memory.managed.size', or point TMPDIR at a larger disk"},
};

static silt_status fail(query *q, const char *message, silt_error *err) {
    SILT_TRY(silt_interrupter_check(q->bridge.interrupter, err));
    if (!message) message = "unknown error";
    if (strstr(message, SILT_BRIDGE_FAILURE)) {
        SILT_LOCK(&q->bridge.lock);
        return silt_error_copy(err, &q->bridge.error);
    }
    /* Later lines quote the generated SQL, which the user never saw. */
    int size = (int)strcspn(message, "\n");
    for (size_t i = 0; i < SILT_COUNT(translations); i++) {
        if (!strstr(message, translations[i].sign)) continue;
        silt_log(SILT_LOG_DEBUG, "DuckDB: %.*s", size, message);
        return silt_fail_cure(err, SILT_EINVALID, translations[i].cure, "%s",
                              translations[i].message);
    }
    return silt_fail(err, SILT_EINVALID, "the query failed in DuckDB: %.*s", size, message);
}

/* The parser has limited the depth already, and one of its levels is several of DuckDB's. */
static silt_status connect_to_database(query *q, silt_query_settings settings, silt_error *err) {
    static const char sql[] = "SET max_expression_depth = 10000";
    q->spare = settings.spare;
    SILT_TRY(silt_duck_database_take(settings, &q->database, err));
    q->bridge.number = q->database->queries;
    if (silt_duck.connect(q->database->handle, &q->connection)) return fail(q, NULL, err);
    duck_result result = {0};
    silt_status status = SILT_OK;
    if (silt_duck.query(q->connection, sql, &result) != DUCK_SUCCESS) {
        status = fail(q, silt_duck.result_error(&result), err);
    }
    silt_duck.destroy_result(&result);
    return status;
}

/* Reading a vector as another type would give wrong values, so the translation is not trusted. */
static silt_status check_types(query *q, silt_error *err) {
    const silt_type *schema = q->plan->schema;
    for (size_t i = 0; i < schema->field_count; i++) {
        duck_type actual = silt_duck.column_logical_type(&q->result, i);
        bool same = actual && silt_duck_type_is(actual, schema->fields[i].type);
        silt_duck.destroy_logical_type(&actual);
        if (same) continue;
        return silt_fail(err, SILT_EUNSUPPORTED, "DuckDB did not compute the column `%s` as %s",
                         schema->fields[i].name, silt_type_name(schema->fields[i].type));
    }
    return SILT_OK;
}

static silt_status prepare_statement(query *q, silt_error *err) {
    silt_duck.destroy_result(&q->result);
    silt_duck.destroy_prepare(&q->statement);
    if (silt_duck.prepare(q->connection, q->sql, &q->statement) == DUCK_SUCCESS) return SILT_OK;
    return fail(q, silt_duck.prepare_error(q->statement), err);
}

static silt_status prepare(query *q, silt_query_settings settings, silt_error *err) {
    SILT_TRY(connect_to_database(q, settings, err));
    SILT_LOCAL(silt_translation) translation = {.number = q->bridge.number};
    SILT_TRY(silt_translate(q->plan, &translation, err));
    q->sql = silt_buf_take(&translation.sql);
    silt_log(SILT_LOG_DEBUG, "DuckDB runs: %s", q->sql);
    for (size_t i = 0; i < q->plan->relations.count; i++) {
        silt_bridge_add_relation(&q->bridge, q->connection, i);
    }
    for (size_t i = 0; i < translation.kernels.count; i++) {
        silt_bridge_add_kernel(&q->bridge, q->connection, i, translation.kernels.items[i]);
    }
    watch(settings.interrupter, q->connection);
    SILT_TRY(prepare_statement(q, err));
    return silt_interrupter_check(settings.interrupter, err);
}

/* DuckDB's own way to wait for its other threads is to spin, for as long as a store or a source
 * keeps them. */
static silt_status work_until_ready(query *q, duck_pending pending, silt_error *err) {
    enum { FIRST_PAUSE_US = 10, MAX_PAUSE_US = 2000 };
    for (useconds_t pause_us = FIRST_PAUSE_US;;) {
        duck_pending_state state = silt_duck.pending_execute_task(pending);
        if (state == DUCK_FAILED) return fail(q, silt_duck.pending_error(pending), err);
        if (state == DUCK_READY) break;
        if (state == DUCK_NO_TASKS) usleep(pause_us);
        pause_us = state == DUCK_NO_TASKS ? SILT_MIN(2 * pause_us, MAX_PAUSE_US) : FIRST_PAUSE_US;
    }
    if (silt_duck.execute_pending(pending, &q->result) == DUCK_SUCCESS) return SILT_OK;
    return fail(q, silt_duck.result_error(&q->result), err);
}

static silt_status start(query *q, silt_error *err) {
    silt_duck.destroy_result(&q->result);
    q->ended = false;
    duck_pending pending = NULL;
    silt_status status = silt_duck.pending_prepared_streaming(q->statement, &pending)
                             ? fail(q, silt_duck.pending_error(pending), err)
                             : work_until_ready(q, pending, err);
    silt_duck.destroy_pending(&pending);
    SILT_TRY(status);
    return check_types(q, err);
}

static silt_status next(silt_iter *self, silt_batch **out, silt_error *err) {
    query *q = (query *)self;
    const silt_type *schema = q->plan->schema;
    while (!*out && !q->ended) {
        SILT_TRY(silt_interrupter_check(q->bridge.interrupter, err));
        duck_chunk chunk = silt_duck.fetch_chunk(q->result);
        if (!chunk) {
            /* An error ends the stream just as its last row does. */
            const char *message = silt_duck.result_error(&q->result);
            if (message) return fail(q, message, err);
            q->ended = true;
            return silt_interrupter_check(q->bridge.interrupter, err);
        }
        size_t rows = silt_duck.data_chunk_get_size(chunk);
        if (rows) *out = silt_batch_shell(schema, rows);
        for (size_t i = 0; rows && i < schema->field_count; i++) {
            (*out)->columns[i] = silt_duck_import(silt_duck.data_chunk_get_vector(chunk, i),
                                                  schema->fields[i].type, rows);
        }
        silt_duck.destroy_data_chunk(&chunk);
    }
    return SILT_OK;
}

static void destroy(silt_iter *self) {
    query *q = (query *)self;
    watch(q->bridge.interrupter, NULL);
    if (q->connection) silt_duck.interrupt(q->connection);
    silt_duck.destroy_result(&q->result);
    silt_duck.destroy_prepare(&q->statement);
    free(q->sql);
    silt_duck.disconnect(&q->connection);
    if (q->ended) silt_duck_database_return(SILT_TAKE(q->database), q->spare);
    silt_duck_database_free(q->database);
    pthread_mutex_destroy(&q->bridge.lock);
    pthread_mutex_destroy(&q->uninterrupted.lock);
    silt_plan_free(q->owned);
    free(q);
}

static query *query_new(const silt_plan *plan, silt_interrupter *interrupter) {
    query *q = SILT_NEW(query);
    q->iter = (silt_iter){next, destroy};
    q->plan = q->bridge.plan = plan;
    q->bridge.interrupter = interrupter ? interrupter : &q->uninterrupted;
    silt_log_listen(q->bridge.listener = silt_log_listen(NULL));
    pthread_mutex_init(&q->bridge.lock, NULL);
    pthread_mutex_init(&q->uninterrupted.lock, NULL);
    return q;
}

silt_status silt_query_prepare(const silt_plan *plan, silt_query **out, silt_error *err) {
    SILT_TRY(silt_duck_load(err));
    SILT_AUTO(silt_query) q = query_new(plan, NULL);
    SILT_TRY(prepare(q, (silt_query_settings){1, 0, q->bridge.interrupter, NULL}, err));
    *out = SILT_TAKE(q);
    return SILT_OK;
}

/* A prepared statement keeps more than a kilobyte of each run, for as long as it lives. */
silt_status silt_query_repeat(silt_query *q, silt_batch **out, silt_error *err) {
    enum { RUNS_PER_STATEMENT = 256 };
    if (++q->runs % RUNS_PER_STATEMENT == 0) SILT_TRY(prepare_statement(q, err));
    SILT_TRY(start(q, err));
    SILT_AUTO(silt_batch) all = silt_batch_new(q->plan->schema, 0);
    while (!q->ended) {
        SILT_AUTO(silt_batch) part = NULL;
        SILT_TRY(next(&q->iter, &part, err));
        if (part && all->rows) silt_batch_add_range(all, part, 0, part->rows);
        if (part && !all->rows) SILT_SWAP(all, part);
    }
    *out = SILT_TAKE(all);
    return SILT_OK;
}

void silt_query_free(silt_query *q) {
    if (q) destroy(&q->iter);
}

/* A plan that is only VALUES has its result already. */
static silt_iter *constant_rows(const silt_plan *plan) {
    if (plan->root->kind != SILT_NODE_SCAN) return NULL;
    const silt_batch *constants = plan->relations.items[plan->root->index].constants;
    if (!constants) return NULL;
    silt_batch *batch = silt_batch_share(constants);
    batch->schema = plan->schema;
    return silt_iter_of_batch(batch);
}

silt_status silt_query_run(silt_plan *plan, silt_query_settings settings, silt_iter **out,
                           silt_error *err) {
    if ((*out = silt_query_bypass(plan, settings))) return SILT_OK;
    SILT_AUTO(silt_plan) owned = plan;
    if ((*out = constant_rows(plan))) return SILT_OK;
    SILT_TRY(silt_duck_load(err));
    query *q = query_new(plan, settings.interrupter);
    q->owned = SILT_TAKE(owned);
    SILT_AUTO(silt_iter) rows = &q->iter;
    SILT_TRY(prepare(q, settings, err));
    SILT_TRY(start(q, err));
    *out = SILT_TAKE(rows);
    return SILT_OK;
}
