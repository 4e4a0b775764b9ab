/* Threads take one split after another and queue its batches. A small scan is read by the caller,
 * and so in the order of its splits. */
#include "sql/duck/bypass.h"

#include "base/thread.h"
#include "column/repair.h"
#include "store/retry.h"

enum { SMALL_ROWS = 64 * 1024, SMALL_SPLITS = 16, POLL_MS = 50 };

typedef struct {
    silt_iter iter;
    silt_plan *plan;
    const silt_scan *scan;
    silt_interrupter *interrupter;
    silt_columns read;   /* of the table, each once */
    silt_columns places; /* of the result's columns among those */
    atomic_size_t next_split;
    silt_iter *split; /* that the caller is reading */
    SILT_VEC(pthread_t) threads;
    silt_queue *queue;
    atomic_size_t running;
    atomic_bool has_failed; /* then `failure` is set by the time that the queue is closed */
    silt_error failure;
} bypass;

/* The place in the scan below the node of one of its columns, or -1 if that is computed. */
static ssize_t find_origin(const silt_node *node, size_t column) {
    while (node->kind == SILT_NODE_PROJECT) {
        const silt_expr *expr = node->exprs.items[column];
        node = node->inputs.items[0];
        if (expr->kind != SILT_EXPR_COLUMN) return -1;
        ssize_t place = silt_plan_columns_find(&node->columns, expr->column);
        if (place < 0) return -1;
        column = (size_t)place;
    }
    return (ssize_t)column;
}

static bool choose_columns(bypass *self) {
    const silt_plan *plan = self->plan;
    const silt_node *node = plan->root;
    while (node->kind == SILT_NODE_PROJECT && node->inputs.count) node = node->inputs.items[0];
    if (node->kind != SILT_NODE_SCAN) return false;
    self->scan = plan->relations.items[node->index].scan;
    for (size_t i = 0; self->scan && i < plan->schema->field_count; i++) {
        const silt_type *type = plan->schema->fields[i].type;
        ssize_t column = find_origin(plan->root, i);
        if (column < 0 || silt_type_is_nested(type) ||
            !silt_type_same_values(type, silt_scan_row_type(self->scan)->fields[column].type)) {
            return false;
        }
        if (silt_columns_find(&self->read, (size_t)column) < 0) {
            SILT_PUSH(&self->read, (size_t)column);
        }
        SILT_PUSH(&self->places, (size_t)silt_columns_find(&self->read, (size_t)column));
    }
    return self->read.count > 0;
}

static silt_batch *result_of(const bypass *self, const silt_batch *scanned) {
    silt_batch *batch = silt_batch_shell(self->plan->schema, scanned->rows);
    for (size_t i = 0; i < self->places.count; i++) {
        const silt_column *column = scanned->columns[self->places.items[i]];
        silt_column *repaired = silt_column_repair(column, 0, scanned->rows);
        batch->columns[i] = repaired ? repaired : silt_column_ref(column);
    }
    return batch;
}

/* Gives nothing once the splits have run out. */
static silt_status read_on(bypass *self, silt_iter **split, silt_batch **out, silt_error *err) {
    SILT_WAIT_UNLESS(&self->interrupter->requested);
    SILT_AUTO(silt_batch) scanned = NULL;
    while (!scanned) {
        SILT_TRY(silt_interrupter_check(self->interrupter, err));
        if (!*split) {
            size_t index = atomic_fetch_add(&self->next_split, 1);
            if (index >= silt_scan_split_count(self->scan)) return SILT_OK;
            SILT_TRY(
                silt_scan_read(self->scan, index, self->read.items, self->read.count, split, err));
        }
        SILT_TRY(silt_iter_next(*split, &scanned, err));
        if (!scanned) silt_iter_free(SILT_TAKE(*split));
    }
    *out = result_of(self, scanned);
    return SILT_OK;
}

static void *fill_queue(void *argument) {
    bypass *self = argument;
    SILT_AUTO(silt_iter) split = NULL;
    silt_error err;
    silt_status status = SILT_OK;
    for (bool goes_on = true; goes_on;) {
        silt_batch *batch = NULL;
        status = read_on(self, &split, &batch, &err);
        goes_on = batch && silt_queue_push(self->queue, batch, silt_batch_memory(batch));
    }
    bool fails_first = status != SILT_OK && !atomic_exchange(&self->has_failed, true);
    if (fails_first) self->failure = err;
    if (fails_first || atomic_fetch_sub(&self->running, 1) == 1) silt_queue_close(self->queue);
    return NULL;
}

static silt_status next(silt_iter *iter, silt_batch **out, silt_error *err) {
    bypass *self = (bypass *)iter;
    silt_status status = self->queue ? SILT_OK : read_on(self, &self->split, out, err);
    if (status != SILT_OK) SILT_TRY(silt_interrupter_check(self->interrupter, err));
    while (self->queue && !*out) {
        bool has_ended = silt_queue_drained(self->queue);
        SILT_TRY(silt_interrupter_check(self->interrupter, err));
        if (has_ended) return self->has_failed ? silt_error_copy(err, &self->failure) : SILT_OK;
        *out = silt_queue_pop(self->queue, POLL_MS);
    }
    return status;
}

static void destroy(silt_iter *iter) {
    bypass *self = (bypass *)iter;
    if (self->queue) silt_queue_close(self->queue);
    SILT_EACH(thread, &self->threads) pthread_join(*thread, NULL);
    silt_queue_free(self->queue);
    silt_iter_free(self->split);
    silt_plan_free(self->plan);
    free(self->threads.items);
    free(self->read.items);
    free(self->places.items);
    free(self);
}

static void free_batch(void *batch) {
    silt_batch_free(batch);
}

silt_iter *silt_query_bypass(silt_plan *plan, silt_query_settings settings) {
    bypass *self = SILT_NEW(bypass);
    *self = (bypass){.iter = {next, destroy}, .plan = plan, .interrupter = settings.interrupter};
    if (!choose_columns(self)) {
        self->plan = NULL;
        destroy(&self->iter);
        return NULL;
    }
    size_t splits = silt_scan_split_count(self->scan), threads = SILT_MIN(splits, settings.threads);
    bool is_small = silt_scan_row_estimate(self->scan) <= SMALL_ROWS && splits <= SMALL_SPLITS;
    if (is_small || threads < 2) return &self->iter;
    self->queue = silt_queue_new(SILT_BATCH_BYTES, free_batch);
    self->running = threads;
    for (size_t i = 0; i < threads; i++) {
        SILT_PUSH(&self->threads, silt_thread_start("scan", fill_queue, self));
    }
    return &self->iter;
}
