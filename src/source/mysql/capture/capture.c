#include "source/mysql/capture/capture.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "source/mysql/capture/state.h"
#include "source/mysql/schema/describe.h"
#include "source/mysql/schema/mapping.h"

#define MAX_HELD_BYTES (16 * SILT_MIB)

enum { MAX_FAILED_REPAIRS = 8 };

static silt_status compile_patterns(silt_capture *capture, silt_error *err) {
    const silt_mysql_config *config = capture->config;
    bool any_case = capture->server.folds_names;
    if (config->database_is_pattern) {
        SILT_TRY(silt_pattern_compile(config->database, any_case, &capture->database_pattern, err));
    }
    if (!config->tables) return SILT_OK;
    return silt_pattern_compile(config->tables, any_case, &capture->table_pattern, err);
}

silt_status silt_capture_open(silt_capture *capture, const silt_mysql_config *config,
                              silt_error *err) {
    capture->config = config;
    capture->mapping = config->mapping;
    capture->has_news = true;
    capture->connection = silt_mysql_connection_new(&config->login, 0);
    capture->charsets.connection = capture->connection;
    SILT_TRY(silt_mysql_connect(capture->connection, err));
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

void silt_capture_clear(silt_capture *capture) {
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *table = *entry;
        silt_capture_define(capture, table, NULL);
        free(table->database);
        free(table->table);
        free(table->name);
        free(table->stale_because);
        free(table);
    }
    SILT_VEC_CLEAR(&capture->tables);
    silt_map_clear(&capture->by_name);
    silt_pattern_free(capture->database_pattern);
    silt_pattern_free(capture->table_pattern);
    silt_charsets_clear(&capture->charsets);
    silt_mysql_server_clear(&capture->server);
    silt_mysql_connection_free(capture->connection);
}

/* Which tables */

bool silt_capture_covers(const silt_capture *capture, const char *database, const char *table) {
    bool in_database = capture->database_pattern
                           ? silt_pattern_matches(capture->database_pattern, database)
                           : (capture->server.folds_names ? strcasecmp : strcmp)(
                                 database, capture->config->database) == 0;
    return in_database && (!table || !capture->table_pattern ||
                           silt_pattern_matches(capture->table_pattern, table));
}

silt_tracked *silt_capture_track(silt_capture *capture, const char *database, const char *table) {
    SILT_LOCAL(silt_buf) key = {0};
    silt_buf_add(&key, database, strlen(database) + 1);
    size_t table_at = key.size;
    silt_buf_add(&key, table, strlen(table) + 1);
    for (size_t i = 0; capture->server.folds_names && i < key.size; i++) {
        key.data[i] = (char)tolower((uint8_t)key.data[i]);
    }
    silt_tracked *tracked = silt_map_get(&capture->by_name, silt_buf_slice(&key));
    if (tracked || !silt_capture_covers(capture, database, table)) return tracked;

    tracked = SILT_NEW(silt_tracked);
    tracked->stream = capture->tables.count;
    tracked->database = silt_strdup(key.data);
    tracked->table = silt_strdup(key.data + table_at);
    tracked->name = silt_sprintf("%s.%s", tracked->database, tracked->table);
    capture->stale_count++;
    SILT_PUSH(&capture->tables, tracked);
    silt_map_put(&capture->by_name, silt_buf_slice(&key), tracked);
    return tracked;
}

silt_tracked *silt_capture_next_stale(const silt_capture *capture) {
    SILT_EACH(table, &capture->tables) {
        if ((*table)->phase == SILT_STALE) return *table;
    }
    return NULL;
}

/* Phases */

void silt_capture_set_phase(silt_capture *capture, silt_tracked *table, silt_phase phase) {
    capture->stale_count -= table->phase == SILT_STALE;
    capture->stale_count += phase == SILT_STALE;
    if (capture->catching_up == table) capture->catching_up = NULL;
    if (phase == SILT_CATCHING_UP) capture->catching_up = table;
    table->phase = phase;
}

void silt_capture_invalidate(silt_capture *capture, silt_tracked *table, const char *format, ...) {
    char reason[512];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    free(table->stale_because);
    table->stale_because = silt_strdup(reason);
    silt_capture_set_phase(capture, table, SILT_STALE);
}

void silt_capture_invalidate_all(silt_capture *capture, const char *reason) {
    SILT_EACH(table, &capture->tables) {
        if (silt_tracked_takes_rows(*table) && silt_capture_concerns(capture, *table)) {
            silt_capture_invalidate(capture, *table, "%s", reason);
        }
    }
}

silt_status silt_capture_repair(silt_capture *capture, silt_tracked *table, silt_status status,
                                silt_error *err) {
    if (status == SILT_OK || status == SILT_ECANCELLED) return status;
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
        } else if (table->phase != SILT_STALE && silt_mysql_is_before(&table->from, &next)) {
            next = table->from;
        }
    }
    capture->position = next;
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

static void warn_of_cascades(silt_tracked *table, const silt_strings *cascades) {
    if (!cascades->count || table->warned_of_cascades) return;
    table->warned_of_cascades = true;
    SILT_LOCAL(silt_buf) names = {0};
    silt_strings_join(cascades, ", ", &names);
    silt_log(SILT_LOG_WARN,
             "%s: the cascades of its foreign keys (%s) are not in the binlog, so the lake misses "
             "the rows that they change or delete",
             table->name, silt_buf_text(&names));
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
    if (!description->table->key.count && !capture->config->allows_keyless) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "give it a primary key, or choose the other tables with a pattern",
                              "it has no primary key, nor a unique key of NOT NULL columns");
    }
    warn_of_cascades(table, &description->cascades);
    fill_stream(capture, table, description->table, stream);
    return silt_mysql_estimate_size(connection, table->database, table->table,
                                    &stream->row_estimate, &stream->byte_estimate, err);
}

void silt_capture_define(silt_capture *capture, silt_tracked *table, silt_mysql_table *definition) {
    if (table->decoder) capture->held_bytes -= silt_decoder_held_bytes(table->decoder);
    silt_decoder_free(SILT_TAKE(table->decoder));
    silt_mysql_table_free(table->definition);
    json_decref(table->detail);
    table->definition = definition;
    table->detail = definition ? silt_capture_save_detail(capture, table) : NULL;
    capture->has_news = true;
}

silt_status silt_capture_new_decoder(silt_capture *capture, const silt_tracked *table,
                                     bool from_binlog, silt_decoder **out, silt_error *err) {
    silt_decoder_options options = {
        .name = table->name,
        .table = table->definition,
        .mapping = &capture->mapping,
        .charsets = &capture->charsets,
        .json_style = capture->json_style,
        .from_binlog = from_binlog,
        .before_images = silt_feed_settings(capture->feed)->before_images,
    };
    return silt_decoder_new(&options, out, err);
}

silt_status silt_capture_reshape(silt_capture *capture, silt_tracked *table,
                                 silt_strings *former_names, silt_error *err) {
    SILT_TRY(silt_capture_new_decoder(capture, table, true, &table->decoder, err));
    silt_event *event = silt_event_new(SILT_EVENT_SHAPE, table->stream);
    fill_stream(capture, table, table->definition, &event->shape);
    if (former_names) {
        event->shape.former_names = *former_names;
        *former_names = (silt_strings){0};
    }
    return silt_feed_put(capture->feed, event, err);
}

/* Rows and checkpoints */

silt_status silt_capture_deliver(silt_capture *capture, const silt_tracked *table,
                                 silt_decoder *decoder, silt_error *err) {
    silt_batch *rows = NULL;
    SILT_TRY(silt_decoder_take(decoder, &rows, err));
    if (!rows) return SILT_OK;
    silt_event *event = silt_event_new(SILT_EVENT_ROWS, table->stream);
    event->rows = rows;
    return silt_feed_put(capture->feed, event, err);
}

static silt_status flush_table(silt_capture *capture, silt_tracked *table, silt_error *err) {
    size_t held = table->decoder ? silt_decoder_held_bytes(table->decoder) : 0;
    if (!held) return SILT_OK;
    capture->held_bytes -= held;
    silt_status status = silt_capture_deliver(capture, table, table->decoder, err);
    if (status == SILT_OK && table->phase == SILT_LIVE) table->failed_repairs = 0;
    return silt_capture_repair(capture, table, status, err);
}

silt_status silt_capture_flush(silt_capture *capture, silt_error *err) {
    SILT_EACH(table, &capture->tables) SILT_TRY(flush_table(capture, *table, err));
    return SILT_OK;
}

silt_status silt_capture_add_rows(silt_capture *capture, silt_tracked *table, silt_change change,
                                  silt_slice rows, silt_error *err) {
    size_t held = silt_decoder_held_bytes(table->decoder);
    silt_status status = silt_decoder_add_logged(table->decoder, change, rows, err);
    capture->held_bytes += silt_decoder_held_bytes(table->decoder) - held;
    if (status != SILT_OK) return silt_capture_repair(capture, table, status, err);
    if (silt_decoder_is_full(table->decoder)) return flush_table(capture, table, err);
    return capture->held_bytes > MAX_HELD_BYTES ? silt_capture_flush(capture, err) : SILT_OK;
}

silt_status silt_capture_checkpoint(silt_capture *capture, silt_error *err) {
    if (!capture->has_news && !silt_capture_has_caught_up(capture)) return SILT_OK;
    SILT_TRY(silt_capture_flush(capture, err));
    if (silt_capture_has_caught_up(capture)) {
        silt_capture_set_phase(capture, capture->catching_up, SILT_LIVE);
    }
    capture->has_news = false;
    silt_event *event = silt_event_new(SILT_EVENT_CHECKPOINT, 0);
    event->position = silt_capture_save_position(capture);
    SILT_EACH(entry, &capture->tables) {
        const silt_tracked *table = *entry;
        if (table->phase != SILT_LIVE || !silt_capture_concerns(capture, table)) continue;
        SILT_PUSH(&event->marks, (silt_stream_mark){table->stream, json_incref(table->detail)});
    }
    return silt_feed_put(capture->feed, event, err);
}
