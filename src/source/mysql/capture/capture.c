#include "source/mysql/capture/capture.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "source/mysql/capture/cascade.h"
#include "source/mysql/capture/state.h"
#include "source/mysql/schema/describe.h"
#include "source/mysql/schema/mapping.h"

#define MAX_HELD_BYTES (24 * SILT_MIB)
#define SHADOW_TABLES "_+.+_(gho|ghc|ghk|del|new|old)"

enum { MAX_FAILED_REPAIRS = 8 };

static silt_status compile_patterns(silt_capture *capture, silt_error *err) {
    const silt_mysql_config *config = capture->config;
    bool any_case = capture->server.folds_names;
    if (config->database_is_pattern) {
        SILT_TRY(silt_pattern_compile(config->database, any_case, &capture->database_pattern, err));
    }
    if (config->excluded_tables) {
        SILT_TRY(silt_pattern_compile(config->excluded_tables, any_case, &capture->excluded_pattern,
                                      err));
    }
    if (config->included_databases) {
        SILT_TRY(silt_pattern_compile(config->included_databases, any_case,
                                      &capture->included_databases, err));
    }
    if (config->excluded_databases) {
        SILT_TRY(silt_pattern_compile(config->excluded_databases, any_case,
                                      &capture->excluded_databases, err));
    }
    if (config->skips_shadow_tables)
        SILT_TRY(silt_pattern_compile(SHADOW_TABLES, false, &capture->shadow_pattern, err));
    if (!config->tables) return SILT_OK;
    return silt_pattern_compile(config->tables, any_case, &capture->table_pattern, err);
}

silt_status silt_capture_open(silt_capture *capture, const silt_mysql_config *config,
                              silt_error *err) {
    capture->config = config;
    capture->mapping = config->mapping;
    capture->has_news = true;
    capture->connection = silt_mysql_connection_new(&config->login, false);
    capture->charsets.connection = capture->connection;
    for (int64_t i = 0; i < SILT_MAX_COPIES * config->copy_threads; i++) {
        SILT_PUSH(&capture->copy_connections, silt_mysql_connection_new(&config->login, false));
    }
    capture->throttle.rows_per_second = config->copy_rate;
    pthread_mutex_init(&capture->throttle.lock, NULL);
    SILT_TRY(silt_mysql_connect(capture->connection, err));
    SILT_EACH(other, &capture->copy_connections)
        silt_mysql_keep_to_server(*other, capture->connection);
    SILT_TRY(silt_mysql_check_server(capture->connection, &capture->server, err));
    SILT_TRY(compile_patterns(capture, err));
    if (!config->has_zone) {
        SILT_TRY(silt_mysql_server_zone(capture->connection, &capture->mapping.zone, err));
    }
    SILT_LOCAL(silt_mysql_result) probe = {0};
    SILT_TRY(silt_mysql_query(capture->connection, SILT_MYSQL_JSON_PROBE, &probe, err));
    capture->json_style = silt_mysql_json_style_of(silt_mysql_text(&probe, 0, 0));
    return SILT_OK;
}

static void free_table(silt_capture *capture, silt_tracked *table) {
    silt_capture_define(capture, table, NULL);
    free(table->database);
    free(table->table);
    free(table->name);
    free(table->stale_because);
    json_decref(table->progress);
    json_decref(table->stored_position);
    free(table->cascades.items);
    free(table);
}

void silt_capture_clear(silt_capture *capture) {
    SILT_EACH(table, &capture->tables) free_table(capture, *table);
    SILT_VEC_CLEAR(&capture->tables);
    SILT_VEC_CLEAR(&capture->catching_up);
    SILT_EACH(connection, &capture->copy_connections) silt_mysql_connection_free(*connection);
    SILT_VEC_CLEAR(&capture->copy_connections);
    pthread_mutex_destroy(&capture->throttle.lock);
    silt_cascades_clear(capture);
    silt_arena_clear(&capture->arena);
    silt_map_clear(&capture->by_name);
    silt_map_clear(&capture->shadows);
    silt_map_clear(&capture->left_out);
    silt_pattern_free(capture->included_databases);
    silt_pattern_free(capture->excluded_databases);
    silt_pattern_free(capture->excluded_pattern);
    silt_pattern_free(capture->shadow_pattern);
    silt_pattern_free(capture->database_pattern);
    silt_pattern_free(capture->table_pattern);
    silt_charsets_clear(&capture->charsets);
    silt_lineage_clear(&capture->lineage);
    silt_mysql_server_clear(&capture->server);
    silt_mysql_connection_free(capture->connection);
}

/* Which tables */

/* The server's own databases are only covered by name. */
static bool matches_database(const silt_capture *capture, const char *name) {
    static const char *const own[] = {"information_schema", "mysql", "performance_schema", "sys"};
    for (size_t i = 0; i < SILT_COUNT(own); i++) {
        if (strcmp(name, own[i]) == 0) return strcmp(name, capture->config->database) == 0;
    }
    silt_pattern *included = capture->included_databases, *excluded = capture->excluded_databases;
    return silt_pattern_matches(capture->database_pattern, name) &&
           (!included || silt_pattern_matches(included, name)) &&
           !(excluded && silt_pattern_matches(excluded, name));
}

bool silt_capture_covers(const silt_capture *capture, const char *database, const char *table) {
    bool in_database = capture->database_pattern
                           ? matches_database(capture, database)
                           : (capture->server.folds_names ? strcasecmp : strcmp)(
                                 database, capture->config->database) == 0;
    if (!in_database || !table) return in_database;
    if (capture->excluded_pattern && silt_pattern_matches(capture->excluded_pattern, table))
        return false;
    return !capture->table_pattern || silt_pattern_matches(capture->table_pattern, table);
}

silt_slice silt_capture_key(const silt_capture *capture, const char *database, const char *table,
                            silt_buf *out) {
    silt_buf_add(out, database, strlen(database) + 1);
    silt_buf_add(out, table, strlen(table) + 1);
    for (size_t i = 0; capture->server.folds_names && i < out->size; i++) {
        out->data[i] = (char)tolower((uint8_t)out->data[i]);
    }
    return silt_buf_slice(out);
}

static bool is_shadow(silt_capture *capture, const char *database, const char *table) {
    if (!capture->shadow_pattern || !silt_pattern_matches(capture->shadow_pattern, table))
        return false;
    if (!silt_map_has(&capture->shadows, table)) {
        silt_log(SILT_LOG_WARN,
                 "%s.%s is left out, as a working table of gh-ost or pt-osc; --tables takes it in",
                 database, table);
    }
    silt_map_mark(&capture->shadows, table);
    return true;
}

silt_tracked *silt_capture_track(silt_capture *capture, const char *database, const char *table) {
    SILT_LOCAL(silt_buf) key = {0};
    silt_tracked *tracked =
        silt_map_get(&capture->by_name, silt_capture_key(capture, database, table, &key));
    if (tracked || !silt_capture_covers(capture, database, table) ||
        is_shadow(capture, database, table))
        return tracked;
    if (silt_map_get(&capture->left_out, silt_buf_slice(&key))) return NULL;
    if (capture->feed && capture->config->ignores_new_tables) {
        silt_log(SILT_LOG_WARN,
                 "%s.%s is not among this run's tables; if it exists, a restart or --mode combined "
                 "takes it in",
                 database, table);
        silt_map_put(&capture->left_out, silt_buf_slice(&key), capture);
        return NULL;
    }

    tracked = SILT_NEW(silt_tracked);
    tracked->stream = capture->tables.count;
    tracked->database = silt_strdup(key.data);
    tracked->table = silt_strdup(key.data + strlen(database) + 1);
    tracked->name = silt_sprintf("%s.%s", tracked->database, tracked->table);
    capture->in_phase[SILT_STALE]++;
    SILT_PUSH(&capture->tables, tracked);
    silt_map_put(&capture->by_name, silt_buf_slice(&key), tracked);
    return tracked;
}

void silt_capture_untrack_last(silt_capture *capture) {
    silt_tracked *table = capture->tables.items[--capture->tables.count];
    SILT_LOCAL(silt_buf) key = {0};
    silt_map_put(&capture->by_name, silt_capture_key(capture, table->database, table->table, &key),
                 NULL);
    capture->in_phase[table->phase]--;
    free_table(capture, table);
}

void silt_capture_leave_out_last(silt_capture *capture, const char *why) {
    const silt_tracked *table = capture->tables.items[capture->tables.count - 1];
    silt_log(SILT_LOG_WARN, "%s is left out: %s", table->name, why);
    SILT_LOCAL(silt_buf) key = {0};
    silt_map_put(&capture->left_out, silt_capture_key(capture, table->database, table->table, &key),
                 capture);
    silt_capture_untrack_last(capture);
}

/* Phases */

void silt_capture_set_phase(silt_capture *capture, silt_tracked *table, silt_phase phase) {
    silt_copier_free(SILT_TAKE(table->copier));
    json_decref(SILT_TAKE(table->progress));
    for (size_t i = 0; i < SILT_MAX_COPIES; i++) {
        if (capture->copies[i] == table) capture->copies[i] = NULL;
    }
    SILT_EACH(other, &capture->catching_up) {
        if (*other == table) *other = capture->catching_up.items[--capture->catching_up.count];
    }
    if (phase == SILT_CATCHING_UP) SILT_PUSH(&capture->catching_up, table);
    if (phase == SILT_LIVE) table->has_moved = false;
    capture->in_phase[table->phase]--;
    capture->in_phase[phase]++;
    table->phase = phase;
    table->has_passed_rows = false;
}

void silt_capture_pass(const silt_capture *capture, silt_tracked *table) {
    if (table->has_passed_rows) return;
    table->has_passed_rows = true;
    table->from = capture->position;
    table->replay_from = *silt_capture_low_water(capture);
}

static bool has_caught_up(const silt_capture *capture, const silt_tracked *table) {
    return table->phase == SILT_CATCHING_UP &&
           !silt_mysql_is_before(&capture->position, &table->publish_at);
}

bool silt_capture_has_caught_up(const silt_capture *capture) {
    SILT_EACH(table, &capture->catching_up) {
        if (has_caught_up(capture, *table)) return true;
    }
    return false;
}

void silt_capture_invalidate(silt_capture *capture, silt_tracked *table, const char *format, ...) {
    char reason[512];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    free(table->stale_because);
    table->stale_because = silt_strdup(reason);
    table->is_routine = false;
    if (table->phase == SILT_LIVE)
        table->needs_approval = silt_feed_settings(capture->feed)->rereads_wait;
    silt_capture_set_phase(capture, table, SILT_STALE);
}

void silt_capture_invalidate_all(silt_capture *capture, const char *reason) {
    SILT_EACH(table, &capture->tables) {
        if ((*table)->phase <= SILT_LIVE && silt_capture_concerns(capture, *table)) {
            silt_capture_invalidate(capture, *table, "%s", reason);
        }
    }
}

silt_status silt_capture_repair(silt_capture *capture, silt_tracked *table, silt_status status,
                                silt_error *err) {
    if (status == SILT_OK || status == SILT_ECANCELLED || status == SILT_EUNAVAILABLE)
        return status;
    if (status == SILT_ECONFLICT && ++table->failed_repairs <= MAX_FAILED_REPAIRS) {
        silt_capture_invalidate(capture, table, "%s", err->message);
        return SILT_OK;
    }
    if (status == SILT_ECONFLICT) {
        silt_error_cure(err,
                        "reading it again did not help, %d times; remove the cause, or rebuild "
                        "the table with ALTER TABLE ... FORCE, and run the command again",
                        MAX_FAILED_REPAIRS);
    }
    silt_error_wrap(err, "cannot sync %s", table->name);
    return status;
}

silt_status silt_capture_lose_history(silt_capture *capture, const silt_mysql_position *end,
                                      silt_error *err) {
    silt_mysql_position next = *end;
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *table = *entry;
        if (silt_capture_concerns(capture, table)) {
            silt_error_format(err, SILT_ECONFLICT,
                              "the binlog at %s:%" PRIu64 " was purged or reset",
                              capture->position.file, capture->position.offset);
            SILT_TRY(silt_capture_repair(capture, table, SILT_ECONFLICT, err));
        } else if (table->phase > SILT_WAITING && silt_mysql_is_before(&table->from, &next)) {
            next = table->from;
        }
    }
    capture->position = next;
    silt_lineage_clear(&capture->lineage);
    return SILT_OK;
}

/* Definitions */

static void fill_stream(const silt_capture *capture, const silt_tracked *table,
                        const silt_mysql_table *definition, silt_stream *stream) {
    stream->database = silt_strdup(table->database);
    stream->table = silt_strdup(table->table);
    stream->row = silt_mysql_row_type(definition, &capture->mapping);
    SILT_EACH(part, &definition->key) {
        silt_strings_add(&stream->key, definition->columns.items[*part].name);
    }
}

silt_status silt_capture_describe(silt_capture *capture, silt_tracked *table,
                                  silt_ddl_description *description, silt_stream *stream,
                                  silt_error *err) {
    silt_mysql_connection *connection = capture->connection;
    silt_status status =
        silt_mysql_describe(connection, table->database, table->table, description, err);
    if (status == SILT_EUNSUPPORTED && !err->cure[0]) {
        silt_error_cure(err, "choose the other tables with a pattern");
    }
    SILT_TRY(status);
    const silt_mysql_config *config = capture->config;
    if (config->needs_primary_key && !silt_same_text(description->table->key_name, "PRIMARY")) {
        table->is_unwanted = true;
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "give it one, or use 'silt sync'",
                              "it has no primary key");
    }
    if (!description->table->key.count && !capture->config->allows_keyless) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "give it a primary key, or choose the other tables with a pattern",
                              "it has no primary key, nor a unique key of NOT NULL columns");
    }
    fill_stream(capture, table, description->table, stream);
    stream->comment = silt_strdup(description->comment);
    table->is_unwanted = config->admit && !capture->feed &&
                         config->admit(config->admit_context, stream, err) != SILT_OK;
    if (table->is_unwanted) return err->status = SILT_EUNSUPPORTED;
    SILT_TRY(silt_mysql_estimate_size(connection, table->database, table->table,
                                      &stream->row_estimate, &stream->byte_estimate, err));
    table->row_estimate = stream->row_estimate;
    return silt_cascades_link(capture, table, description, err);
}

void silt_capture_define(silt_capture *capture, silt_tracked *table, silt_mysql_table *definition) {
    SILT_ASSERT(!table->copier);
    if (table->decoder) capture->held_bytes -= silt_decoder_memory(table->decoder);
    silt_decoder_free(SILT_TAKE(table->decoder));
    silt_mysql_table_free(table->definition);
    json_decref(table->detail);
    table->definition = definition;
    table->detail = definition ? silt_capture_save_detail(capture, table) : NULL;
    capture->has_news = true;
}

silt_decoder_options silt_capture_decoding(silt_capture *capture, const silt_tracked *table,
                                           bool from_binlog) {
    return (silt_decoder_options){
        .name = table->name,
        .table = table->definition,
        .mapping = &capture->mapping,
        .charsets = &capture->charsets,
        .json_style = capture->json_style,
        .from_binlog = from_binlog,
        .before_images = silt_feed_settings(capture->feed)->before_images,
    };
}

silt_status silt_capture_reshape(silt_capture *capture, silt_tracked *table, silt_stream *change,
                                 silt_error *err) {
    silt_decoder_options decoding = silt_capture_decoding(capture, table, true);
    SILT_TRY(silt_decoder_new(&decoding, &table->decoder, err));
    silt_event *event = silt_event_new(SILT_EVENT_SHAPE, table->stream);
    fill_stream(capture, table, table->definition, &event->shape);
    if (change) {
        SILT_SWAP(event->shape.former_names, change->former_names);
        event->shape.fills = SILT_TAKE(change->fills);
    }
    return silt_feed_put(capture->feed, event, err);
}

/* Rows and checkpoints */

static silt_status deliver(silt_capture *capture, silt_tracked *table, silt_error *err) {
    silt_batch *rows = NULL;
    SILT_AUTO(silt_column) times = silt_decoder_take_times(table->decoder);
    SILT_TRY(silt_decoder_take(table->decoder, &rows, err));
    if (!rows) return SILT_OK;
    if (table->phase == SILT_LIVE) table->failed_repairs = 0;
    silt_event *event = silt_event_new(SILT_EVENT_ROWS, table->stream);
    event->rows = rows;
    event->times = SILT_TAKE(times);
    return silt_feed_put(capture->feed, event, err);
}

static silt_status flush_table(silt_capture *capture, silt_tracked *table, silt_error *err) {
    return silt_capture_repair(capture, table, deliver(capture, table, err), err);
}

/* A table that has gone quiet keeps no memory. */
silt_status silt_capture_flush(silt_capture *capture, silt_error *err) {
    SILT_EACH(table, &capture->tables) {
        silt_decoder *decoder = (*table)->decoder;
        if (!decoder || !silt_decoder_memory(decoder)) continue;
        SILT_TRY(flush_table(capture, *table, err));
        capture->held_bytes -= silt_decoder_memory(decoder);
        silt_decoder_trim(decoder);
    }
    return SILT_OK;
}

silt_status silt_capture_add_rows(silt_capture *capture, silt_tracked *table, silt_change change,
                                  silt_slice rows, silt_error *err) {
    size_t held = silt_decoder_memory(table->decoder);
    silt_status status = silt_decoder_add_logged(table->decoder, change, rows, err);
    capture->held_bytes += silt_decoder_memory(table->decoder) - held;
    if (status != SILT_OK) return silt_capture_repair(capture, table, status, err);
    if (capture->config->stamps_rows) silt_decoder_stamp(table->decoder, capture->rows_time);
    if (silt_decoder_is_full(table->decoder)) SILT_TRY(flush_table(capture, table, err));
    return capture->held_bytes > MAX_HELD_BYTES ? silt_capture_flush(capture, err) : SILT_OK;
}

static void add_mark(const silt_capture *capture, const silt_tracked *table, silt_event *event) {
    silt_stream_mark mark = {.stream = table->stream};
    bool is_at_position = silt_capture_concerns(capture, table) && !table->has_passed_rows;
    if (table->copier && (mark.progress = silt_copier_progress(table->copier))) {
        if (!is_at_position)
            mark.position = silt_capture_save_position(capture, &table->from, &table->replay_from);
    } else if (table->phase != SILT_LIVE || !is_at_position) {
        return;
    }
    mark.detail = json_incref(table->detail);
    SILT_PUSH(&event->marks, mark);
}

silt_status silt_capture_checkpoint(silt_capture *capture, bool is_last, silt_error *err) {
    if (!capture->has_news && !capture->in_phase[SILT_COPYING] &&
        !silt_capture_has_caught_up(capture))
        return SILT_OK;
    SILT_TRY(silt_capture_flush(capture, err));
    capture->has_news = false;
    silt_event *event = silt_event_new(SILT_EVENT_CHECKPOINT, 0);
    event->position =
        silt_capture_save_position(capture, &capture->position, silt_capture_low_water(capture));
    event->is_last = is_last;
    SILT_EACH(table, &capture->tables) {
        if (has_caught_up(capture, *table)) silt_capture_set_phase(capture, *table, SILT_LIVE);
        add_mark(capture, *table, event);
    }
    return silt_feed_put(capture->feed, event, err);
}
