#include "source/mysql/capture/copy.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/capture/cascade.h"
#include "source/mysql/schema/describe.h"

#define CHUNK_BYTES (4 * (int64_t)SILT_MIB)

enum { CHUNKS_PER_SECOND_AND_THREAD = 4 };

/* A chunk should fit in what a thread reads ahead, and keep its statement short at any rate. */
static int64_t chunk_rows(const silt_mysql_config *config, const silt_stream *stream) {
    int64_t row_bytes = stream->byte_estimate / SILT_MAX(stream->row_estimate, 1);
    int64_t rows = SILT_MIN(config->chunk_rows, CHUNK_BYTES / SILT_MAX(row_bytes, 1));
    if (config->copy_rate) {
        rows =
            SILT_MIN(rows, config->copy_rate / CHUNKS_PER_SECOND_AND_THREAD / config->copy_threads);
    }
    return SILT_MAX(rows, 1);
}

/* Pages cost the server a third less, and chunks can keep more of its cores busy. If it shares two
 * with Silt, there are no more. */
static bool prefers_pages(const silt_capture *capture) {
    int64_t threads = capture->config->copy_threads;
    return threads == 1 ||
           (threads == 2 && silt_cpu_count() <= 2 && silt_mysql_is_local(capture->connection));
}

static silt_status tell(silt_capture *capture, const silt_tracked *table, silt_event *event,
                        silt_stream *stream, silt_error *err) {
    event->reason = table->is_announced ? silt_strdup(table->stale_because) : NULL;
    event->shape = *stream;
    *stream = (silt_stream){0};
    return silt_feed_put(capture->feed, event, err);
}

static bool can_resume(const silt_tracked *table, const silt_chunks *chunks, silt_bound *out) {
    silt_error ignored;
    if (!table->progress) return false;
    SILT_AUTO(json_t) saved = silt_mysql_table_to_json(table->definition);
    SILT_AUTO(json_t) described = silt_mysql_table_to_json(chunks->definition);
    return json_equal(saved, described) &&
           silt_json_to_strings(table->progress, out, &ignored) == SILT_OK &&
           silt_chunks_accept(chunks, out);
}

static silt_status start_copier(silt_capture *capture, silt_tracked *table,
                                silt_ddl_description *description, silt_stream *stream,
                                silt_error *err) {
    const silt_mysql_config *config = capture->config;
    SILT_TRY(silt_mysql_confirm_labels(capture->connection, table->database, table->table,
                                       description->table, err));
    size_t slot = 0;
    while (slot + 1 < SILT_MAX_COPIES && capture->copies[slot]) slot++;
    SILT_LOCAL(silt_strings) after = {0};
    silt_copy_task task = {
        .feed = capture->feed,
        .stream = table->stream,
        .chunks = {.database = table->database,
                   .table = table->table,
                   .definition = description->table,
                   .key_has_prefix = description->key_has_prefix,
                   .descending_key = description->descending_key,
                   .rows = chunk_rows(config, stream),
                   .row_estimate = stream->row_estimate,
                   .prefers_pages = description->has_snapshots && prefers_pages(capture)},
        .after = &after,
        .is_exact =
            silt_feed_settings(capture->feed)->exact_copies || !description->table->key.count,
        .has_snapshots = description->has_snapshots,
        .connections = capture->copy_connections.items + slot * (size_t)config->copy_threads,
        .threads = (size_t)config->copy_threads,
        .throttle = &capture->throttle};
    bool resumes = table->phase == SILT_COPYING;
    if (resumes && !can_resume(table, &task.chunks, &after)) {
        silt_capture_invalidate(capture, table, "it was altered while it was being read");
        return SILT_OK;
    }
    silt_event *restart = silt_event_new(SILT_EVENT_RESTART, table->stream);
    restart->resumes = resumes;
    restart->is_routine = table->is_routine;
    SILT_TRY(tell(capture, table, restart, stream, err));
    table->is_announced = true;
    table->copy_started_ms = silt_steady_ms();
    if (!resumes) table->misses_cascades = table->is_astray = false;
    silt_capture_define(capture, table, SILT_TAKE(description->table));
    silt_capture_set_phase(capture, table, SILT_COPYING);
    task.decoding = silt_capture_decoding(capture, table, true);
    SILT_TRY(silt_decoder_new(&task.decoding, &table->decoder, err));
    task.decoding.from_binlog = false;
    SILT_TRY(silt_copier_start(&task, &table->copier, err));
    capture->copies[slot] = table;
    return SILT_OK;
}

static silt_status pass_over(silt_capture *capture, silt_tracked *table, silt_status status,
                             silt_error *err) {
    if (status == SILT_ENOTFOUND) {
        silt_capture_set_phase(capture, table, SILT_ABSENT);
        silt_capture_define(capture, table, NULL);
        if (table->is_announced) {
            SILT_TRY(
                silt_feed_put(capture->feed, silt_event_new(SILT_EVENT_GONE, table->stream), err));
        }
        if (!table->has_moved) return SILT_OK;
        table->has_moved = false;
        silt_event *moved = silt_event_new(SILT_EVENT_MOVED, table->stream);
        moved->shape.database = silt_strdup(table->database);
        moved->shape.table = silt_strdup(table->table);
        return silt_feed_put(capture->feed, moved, err);
    }
    if (status != SILT_EUNSUPPORTED || table->is_announced) {
        return silt_capture_repair(capture, table, status, err);
    }
    silt_log(SILT_LOG_WARN, "the new table %s is not synced: %s", table->name, err->message);
    silt_capture_set_phase(capture, table, SILT_SKIPPED);
    return SILT_OK;
}

silt_status silt_capture_start_copy(silt_capture *capture, silt_tracked *table, silt_error *err) {
    SILT_TRY(silt_mysql_connect(capture->connection, err));
    if (table->phase == SILT_STALE) {
        SILT_TRY(silt_mysql_committed_end(capture->connection, &table->from, err));
        table->replay_from = *silt_capture_low_water(capture);
        table->has_passed_rows = false;
    }
    SILT_LOCAL(silt_ddl_description) description = {0};
    SILT_LOCAL(silt_stream) stream = {0};
    silt_status status = silt_capture_describe(capture, table, &description, &stream, err);
    if (status != SILT_OK) return pass_over(capture, table, status, err);
    if (table->needs_approval) {
        silt_capture_set_phase(capture, table, SILT_WAITING);
        return tell(capture, table, silt_event_new(SILT_EVENT_WAITING, table->stream), &stream,
                    err);
    }
    return silt_capture_repair(capture, table,
                               start_copier(capture, table, &description, &stream, err), err);
}

/* The other tables keep their places, and so take nothing until the reader is back. */
static silt_status go_back_for(silt_capture *capture, const silt_tracked *table, silt_error *err) {
    SILT_TRY(silt_capture_checkpoint(capture, false, err));
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *other = *entry;
        if (other->has_passed_rows || !silt_capture_concerns(capture, other)) continue;
        other->from = capture->position;
        other->replay_from = *silt_capture_low_water(capture);
    }
    capture->position = table->replay_from;
    return SILT_OK;
}

silt_status silt_capture_end_copy(silt_capture *capture, silt_tracked *table, bool *out_rewound,
                                  silt_error *err) {
    bool was_overtaken = false;
    silt_status status = silt_copier_outcome(table->copier, &table->rows_from, &was_overtaken, err);
    if (was_overtaken) {
        silt_capture_invalidate(capture, table, "it was altered while it was being read");
        return SILT_OK;
    }
    if (status != SILT_OK) return silt_capture_repair(capture, table, status, err);
    SILT_TRY(silt_mysql_connect(capture->connection, err));
    SILT_TRY(silt_mysql_binlog_end(capture->connection, &table->publish_at, err));
    SILT_TRY(silt_feed_put(capture->feed, silt_event_new(SILT_EVENT_COPIED, table->stream), err));
    if (table->has_passed_rows && silt_mysql_is_before(&table->from, &capture->position)) {
        SILT_TRY(go_back_for(capture, table, err));
        *out_rewound = true;
    }
    silt_cascades_note_copy(table);
    silt_capture_set_phase(capture, table, SILT_CATCHING_UP);
    return SILT_OK;
}
