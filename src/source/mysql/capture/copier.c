#include "source/mysql/capture/copier.h"

#include <inttypes.h>
#include <mysqld_error.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/client/select.h"

#define READ_AHEAD_BYTES (8 * SILT_MIB) /* of each thread */

enum { NAP_MS = 20, TRIES_BEFORE_NOTICE = 500 };

typedef struct {
    silt_copier *copier;
    pthread_t thread;
    silt_mysql_connection *connection;
    silt_decoder *decoder;
    int64_t turn; /* of its chunk */
    SILT_VEC(silt_event *) held;
    size_t held_bytes;
} reader;

struct silt_copier {
    silt_copy_task task;
    SILT_VEC(reader) readers;
    size_t started;
    atomic_size_t running;
    atomic_bool is_stopping;
    silt_queue *ended; /* closed then */
    silt_mysql_position exact_at;

    pthread_mutex_t planning; /* held while a chunk's bound is found */
    silt_bound planned;
    int64_t planned_turns;
    bool is_planned;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic int64_t turn; /* the chunk that may be delivered */
    silt_bound delivered;
    silt_error error; /* the first */
    bool was_overtaken;
};

static silt_status go_on(const silt_copier *copier, silt_error *err) {
    return atomic_load(&copier->is_stopping) ? silt_fail(err, SILT_ECANCELLED, "stopped") : SILT_OK;
}

static silt_status await_turn(reader *self, silt_error *err) {
    silt_copier *copier = self->copier;
    SILT_LOCK(&copier->lock);
    while (copier->turn != self->turn && !atomic_load(&copier->is_stopping)) {
        pthread_cond_wait(&copier->changed, &copier->lock);
    }
    return go_on(copier, err);
}

/* When the rows so far have been paid for. */
static int64_t charge(silt_throttle *throttle, size_t rows) {
    SILT_LOCK(&throttle->lock);
    double now_ms = (double)silt_steady_ms();
    throttle->paid_until_ms = SILT_MAX(throttle->paid_until_ms, now_ms) +
                              (double)rows * 1000 / (double)throttle->rows_per_second;
    return (int64_t)throttle->paid_until_ms;
}

static silt_status keep_to_rate(const silt_copier *copier, size_t rows, silt_error *err) {
    silt_throttle *throttle = copier->task.throttle;
    int64_t until_ms = throttle->rows_per_second ? charge(throttle, rows) : 0;
    for (int64_t left_ms; until_ms && (left_ms = until_ms - silt_steady_ms()) > 0;) {
        SILT_TRY(go_on(copier, err));
        silt_sleep_ms(SILT_MIN(left_ms, NAP_MS));
    }
    return go_on(copier, err);
}

static silt_status deliver(reader *self, bool ends_chunk, silt_error *err) {
    silt_copier *copier = self->copier;
    silt_batch *rows = NULL;
    SILT_TRY(silt_decoder_take(self->decoder, &rows, err));
    size_t count = rows ? rows->rows : 0;
    if (rows) {
        silt_event *event = silt_event_new(SILT_EVENT_ROWS, copier->task.stream);
        event->rows = rows;
        event->is_copied = true;
        SILT_PUSH(&self->held, event);
        self->held_bytes += silt_batch_memory(rows);
    }
    if (ends_chunk || copier->turn == self->turn || self->held_bytes >= READ_AHEAD_BYTES) {
        SILT_TRY(await_turn(self, err));
        SILT_EACH(event, &self->held)
            SILT_TRY(silt_feed_put(copier->task.feed, SILT_TAKE(*event), err));
        self->held.count = self->held_bytes = 0;
    }
    return keep_to_rate(copier, count, err);
}

/* With `out_bound` it reads a page, and gives its bound unless the table ends in it. */
static silt_status read_chunk(reader *self, const silt_bound *after, const silt_bound *last,
                              silt_bound *out_bound, silt_error *err) {
    const silt_chunks *chunks = &self->copier->task.chunks;
    SILT_LOCAL(silt_buf) sql = {0};
    silt_chunks_write_select(chunks, after, last, &sql);
    if (out_bound) silt_buf_printf(&sql, " LIMIT %" PRId64, chunks->rows);
    SILT_LOCAL(silt_mysql_select) select = {0};
    SILT_TRY(silt_mysql_select_start(self->connection, silt_buf_slice(&sql), &select, err));
    SILT_TRY(silt_decoder_expect(self->decoder, silt_buf_slice(&select.types), err));
    for (int64_t count = 1;; count++) {
        silt_slice row = {0};
        SILT_TRY(silt_mysql_select_next(&select, &row, err));
        if (!row.size) return deliver(self, true, err);
        SILT_TRY(silt_decoder_add_selected(self->decoder, row, err));
        if (out_bound && count == chunks->rows) {
            SILT_EACH(part, &chunks->definition->key)
                silt_chunks_add_part(chunks, silt_decoder_last_value(self->decoder, *part),
                                     out_bound);
        }
        if (silt_decoder_is_full(self->decoder)) SILT_TRY(deliver(self, false, err));
    }
}

static void end_turn(silt_copier *copier, const silt_bound *last) {
    SILT_LOCK(&copier->lock);
    if (last->count) {
        silt_strings_clear(&copier->delivered);
        silt_strings_add_all(&copier->delivered, last);
    }
    copier->turn++;
    pthread_cond_broadcast(&copier->changed);
}

static silt_status read_pages(reader *self, silt_bound *after, silt_error *err) {
    static const silt_bound end = {0};
    for (;; self->turn++) {
        SILT_LOCAL(silt_strings) last = {0};
        SILT_TRY(read_chunk(self, after, &end, &last, err));
        if (!last.count) return SILT_OK;
        if (!silt_chunks_move_on(after, &last)) return read_chunk(self, after, &end, NULL, err);
        end_turn(self->copier, &last);
        SILT_SWAP(*after, last);
        SILT_TRY(silt_mysql_connect(self->connection, err));
    }
}

/* Whoever takes the first page reads them all. */
static silt_status take_chunk(reader *self, silt_bound *after, silt_bound *last, bool *out_found,
                              silt_error *err) {
    silt_copier *copier = self->copier;
    SILT_LOCK(&copier->planning);
    *out_found = !copier->is_planned;
    if (copier->is_planned) return SILT_OK;
    SILT_TRY(go_on(copier, err));
    SILT_TRY(silt_mysql_connect(self->connection, err));
    silt_chunks *chunks = &copier->task.chunks;
    SILT_TRY(silt_chunks_survey(chunks, self->connection, err));
    if (!chunks->is_paged)
        SILT_TRY(silt_chunks_next(chunks, self->connection, &copier->planned, last, err));
    SILT_SWAP(*after, copier->planned);
    silt_strings_add_all(&copier->planned, last);
    copier->is_planned = last->count == 0;
    self->turn = copier->planned_turns++;
    return SILT_OK;
}

static silt_status read_chunks(reader *self, silt_error *err) {
    silt_copier *copier = self->copier;
    for (;;) {
        SILT_LOCAL(silt_strings) after = {0};
        SILT_LOCAL(silt_strings) last = {0};
        bool found = false;
        SILT_TRY(take_chunk(self, &after, &last, &found, err));
        if (!found) return SILT_OK;
        if (copier->task.chunks.is_paged) return read_pages(self, &after, err);
        SILT_TRY(read_chunk(self, &after, &last, NULL, err));
        end_turn(copier, &last);
    }
}

/* Without a lock, MySQL does not tell the position of a snapshot. But it lies between a committed
 * one before and the binlog's end after, and if the table has no rows there, either will do. */
static silt_status open_snapshot(reader *self, silt_error *err) {
    silt_copier *copier = self->copier;
    const silt_chunks *chunks = &copier->task.chunks;
    silt_mysql_connection *connection = self->connection;
    SILT_TRY(silt_mysql_query(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                              NULL, err));
    for (int tries = 1;; tries++) {
        bool is_exact = false;
        SILT_TRY(silt_mysql_committed_end(connection, &copier->exact_at, err));
        SILT_TRY(silt_mysql_query(
            connection, "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT", NULL, err));
        SILT_TRY(silt_mysql_is_unchanged_since(connection, &copier->exact_at, chunks->database,
                                               chunks->table, &is_exact, err));
        if (is_exact) return SILT_OK;
        SILT_TRY(silt_mysql_query(connection, "ROLLBACK", NULL, err));
        if (tries == TRIES_BEFORE_NOTICE) {
            silt_log(SILT_LOG_WARN,
                     "the copy of %s waits for an instant in which nobody writes to it; a primary "
                     "key would spare it that",
                     copier->task.decoding.name);
        }
        silt_sleep_ms(tries < TRIES_BEFORE_NOTICE ? 1 : NAP_MS);
        SILT_TRY(go_on(copier, err));
    }
}

static silt_status read_exactly(reader *self, silt_error *err) {
    silt_copier *copier = self->copier;
    const silt_chunks *chunks = &copier->task.chunks;
    SILT_TRY(silt_mysql_connect(self->connection, err));
    SILT_TRY(open_snapshot(self, err));
    SILT_TRY(read_chunk(self, &(silt_bound){0}, &(silt_bound){0}, NULL, err));
    bool is_exact = copier->task.has_snapshots;
    if (!is_exact) {
        SILT_TRY(silt_mysql_is_unchanged_since(self->connection, &copier->exact_at,
                                               chunks->database, chunks->table, &is_exact, err));
    }
    if (!is_exact) {
        return silt_fail(
            err, SILT_ECONFLICT,
            "it has no key, is not of InnoDB, and may have changed while it was being read");
    }
    SILT_TRY(silt_mysql_query(self->connection, "ROLLBACK", NULL, err));
    return silt_mysql_query(self->connection,
                            "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", NULL, err);
}

static bool is_caused_by_ddl(unsigned code) {
    return code == ER_BAD_FIELD_ERROR || code == ER_NO_SUCH_TABLE || code == ER_BAD_DB_ERROR ||
           code == ER_TABLE_DEF_CHANGED || code == ER_KEY_DOES_NOT_EXISTS ||
           code == ER_NEED_REPREPARE;
}

static void stop(silt_copier *copier, const silt_error *cause, bool was_overtaken) {
    SILT_LOCK(&copier->lock);
    if (!atomic_exchange(&copier->is_stopping, true) && cause) {
        copier->error = *cause;
        copier->was_overtaken = was_overtaken;
    }
    pthread_cond_broadcast(&copier->changed);
}

static void *run_reader(void *argument) {
    reader *self = argument;
    silt_copier *copier = self->copier;
    silt_error err = {0};
    if ((copier->task.is_exact ? read_exactly : read_chunks)(self, &err) != SILT_OK) {
        stop(copier, &err, is_caused_by_ddl(silt_mysql_error_code(self->connection)));
        silt_mysql_disconnect(self->connection); /* it may be in the middle of a result */
    }
    if (atomic_fetch_sub(&copier->running, 1) == 1) silt_queue_close(copier->ended);
    return NULL;
}

silt_status silt_copier_start(const silt_copy_task *task, silt_copier **out, silt_error *err) {
    SILT_AUTO(silt_copier) copier = SILT_NEW(silt_copier);
    copier->task = *task;
    copier->ended = silt_queue_new(1, free);
    pthread_mutex_init(&copier->planning, NULL);
    pthread_mutex_init(&copier->lock, NULL);
    pthread_cond_init(&copier->changed, NULL);
    silt_strings_add_all(&copier->planned, task->after);
    silt_strings_add_all(&copier->delivered, task->after);
    for (size_t i = 0; i < (task->is_exact ? 1 : task->threads); i++) {
        SILT_PUSH(&copier->readers, (reader){.copier = copier, .connection = task->connections[i]});
        SILT_TRY(silt_decoder_new(&task->decoding, &copier->readers.items[i].decoder, err));
    }
    atomic_store(&copier->running, copier->readers.count);
    SILT_EACH(each, &copier->readers)
        each->thread = silt_thread_start("silt-copy", run_reader, each);
    copier->started = copier->readers.count;
    *out = SILT_TAKE(copier);
    return SILT_OK;
}

void silt_copier_free(silt_copier *copier) {
    if (!copier) return;
    stop(copier, NULL, false);
    for (size_t i = 0; i < copier->started; i++)
        pthread_join(copier->readers.items[i].thread, NULL);
    SILT_EACH(each, &copier->readers) {
        SILT_EACH(event, &each->held) silt_event_free(*event);
        free((void *)each->held.items);
        silt_decoder_free(each->decoder);
    }
    free(copier->readers.items);
    silt_strings_clear(&copier->planned);
    silt_strings_clear(&copier->delivered);
    silt_queue_free(copier->ended);
    pthread_mutex_destroy(&copier->planning);
    pthread_mutex_destroy(&copier->lock);
    pthread_cond_destroy(&copier->changed);
    free(copier);
}

bool silt_copier_has_ended(silt_copier *copier, int64_t timeout_ms) {
    if (timeout_ms) silt_queue_pop(copier->ended, timeout_ms);
    return atomic_load(&copier->running) == 0;
}

silt_status silt_copier_outcome(const silt_copier *copier, silt_mysql_position *exact_at,
                                bool *was_overtaken, silt_error *err) {
    *exact_at = copier->exact_at;
    *was_overtaken = copier->was_overtaken;
    return copier->error.status == SILT_OK ? SILT_OK : silt_error_copy(err, &copier->error);
}

json_t *silt_copier_progress(silt_copier *copier) {
    SILT_LOCK(&copier->lock);
    return copier->task.is_exact ? NULL : silt_json_of_strings(&copier->delivered);
}
