#include "source/mysql/capture/follow.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/capture/cascade.h"
#include "source/mysql/capture/statement.h"
#include "source/mysql/wire.h"

enum {
    TABLE_ID_BYTES = 6,
    ROWS_END_STATEMENT = 1,
    ROWS_IGNORE_FOREIGN_KEYS = 2,
    MAX_REMEMBERED_NAMES = 100000,
    LAG_WARNING_PERCENT = 75, /* of the binlog's retention */
    LAG_WARNING_EVERY_MS = 600000,
    PROBE_HEARTBEAT_MS = 10,
};

void silt_follower_init(silt_follower *follower, silt_capture *capture) {
    follower->capture = capture;
    follower->binlog = silt_binlog_new(capture->config, capture->connection);
}

void silt_follower_clear(silt_follower *follower) {
    silt_binlog_free(follower->binlog);
    SILT_VEC_CLEAR(&follower->mapped);
    silt_map_clear(&follower->tables_by_map);
    silt_xa_log_clear(&follower->xa);
}

static void check_file_times(silt_capture *capture, const silt_mysql_position *reached) {
    SILT_EACH(entry, &capture->tables) {
        const silt_mysql_position *from = &(*entry)->from;
        if ((*entry)->phase > SILT_WAITING && from->sequence == reached->sequence &&
            from->file_time && from->file_time != reached->file_time) {
            silt_capture_invalidate(capture, *entry, "the binlog has been reset");
        }
    }
}

silt_status silt_follower_open(silt_follower *follower, int64_t heartbeat_ms, silt_error *err) {
    silt_capture *capture = follower->capture;
    silt_xa_log_clear(&follower->xa);
    capture->has_prepared = false;
    silt_lineage *lineage = &capture->lineage;
    if (lineage->is_known || !capture->server.has_gtids) {
        SILT_TRY(silt_binlog_open(follower->binlog, &capture->position, heartbeat_ms, err));
    } else {
        SILT_TRY(silt_lineage_open(lineage, &capture->server, follower->binlog, &capture->position,
                                   heartbeat_ms, err));
    }
    capture->position = *silt_binlog_position(follower->binlog);
    check_file_times(capture, &capture->position);
    return SILT_OK;
}

/* Rows */

/* Remembers the answer, also when it is NULL: most transactions start with this question. */
static silt_status find_mapped_table(silt_follower *follower, silt_wire *wire, silt_tracked **out,
                                     const silt_parent **out_parent, silt_error *err) {
    const char *start = wire->at;
    silt_slice database = silt_wire_bytes(wire, silt_wire_packed(wire) + 1);
    silt_slice table = silt_wire_bytes(wire, silt_wire_packed(wire) + 1);
    if (wire->failed || !database.size || !table.size || database.data[database.size - 1] ||
        table.data[table.size - 1]) {
        return silt_fail(err, SILT_ECORRUPT, "a table map has no names");
    }
    *out_parent = silt_cascades_find(follower->capture, database.data, table.data);
    silt_map *known = &follower->tables_by_map;
    if (known->entries.count > MAX_REMEMBERED_NAMES) silt_map_clear(known);
    silt_map_entry *entry =
        silt_map_entry_for(known, (silt_slice){start, (size_t)(wire->at - start)});
    if (!entry->value)
        entry->value = silt_capture_track(follower->capture, database.data, table.data);
    if (!entry->value) entry->value = known;
    *out = entry->value == known ? NULL : entry->value;
    return SILT_OK;
}

static silt_status on_table_map(silt_follower *follower, silt_slice body, silt_error *err) {
    silt_capture *capture = follower->capture;
    silt_wire wire = silt_wire_of(body);
    silt_mapped_table mapped = {.id = silt_wire_int(&wire, TABLE_ID_BYTES)};
    silt_wire_bytes(&wire, 2); /* flags */
    silt_tracked *table = NULL;
    SILT_TRY(find_mapped_table(follower, &wire, &table, &mapped.parent, err));
    if (table && silt_capture_concerns(capture, table)) {
        if (table->phase == SILT_ABSENT) silt_capture_invalidate(capture, table, "it is back");
        if (table->phase == SILT_COPYING) silt_capture_pass(capture, table);
        /* Any rebuild, even by OPTIMIZE, moves dates and times out of an old format. */
        if (silt_tracked_takes_rows(table) &&
            silt_decoder_holds_other_rows(table->decoder, silt_wire_rest(&wire)))
            SILT_TRY(silt_capture_flush(capture, err));
        if (silt_tracked_takes_rows(table) &&
            !silt_mysql_is_before(&capture->position, &table->rows_from)) {
            silt_status status = silt_decoder_expect(table->decoder, silt_wire_rest(&wire), err);
            SILT_TRY(silt_capture_repair(capture, table, status, err));
            mapped.table = table;
        }
    }
    SILT_PUSH(&follower->mapped, mapped);
    return SILT_OK;
}

static silt_change change_of(silt_binlog_type type) {
    switch (type) {
    case SILT_BINLOG_WRITE_ROWS:
    case SILT_BINLOG_WRITE_ROWS_V1: return SILT_INSERT;
    case SILT_BINLOG_DELETE_ROWS:
    case SILT_BINLOG_DELETE_ROWS_V1: return SILT_DELETE;
    default: return SILT_UPDATE_AFTER;
    }
}

static silt_status add_rows(silt_capture *capture, silt_tracked *table, silt_binlog_type type,
                            silt_slice rows, silt_error *err) {
    if (type != SILT_BINLOG_PARTIAL_UPDATE_ROWS)
        return silt_capture_add_rows(capture, table, change_of(type), rows, err);
    silt_error_format(err, SILT_ECONFLICT,
                      "a session logged partial JSON: its binlog_row_value_options is set");
    return silt_capture_repair(capture, table, SILT_ECONFLICT, err);
}

static silt_status on_rows(silt_follower *follower, const silt_binlog_event *event,
                           silt_error *err) {
    silt_wire wire = silt_wire_of(event->body);
    uint64_t id = silt_wire_int(&wire, TABLE_ID_BYTES), flags = silt_wire_int(&wire, 2);
    /* Extra data, whose length counts its own two bytes. */
    if (event->type >= SILT_BINLOG_WRITE_ROWS) silt_wire_bytes(&wire, silt_wire_int(&wire, 2) - 2);
    const silt_mapped_table *mapped = NULL;
    SILT_EACH(candidate, &follower->mapped) {
        if (candidate->id == id) mapped = candidate;
    }
    if (!mapped || wire.failed) return silt_fail(err, SILT_ECORRUPT, "rows have no table map");
    silt_tracked *table = mapped->table;
    follower->capture->rows_time = event->time;
    if (flags & ROWS_END_STATEMENT) follower->mapped.count = 0;
    const silt_mysql_table *kept_key = NULL;
    silt_change change = change_of(event->type);
    if (table && silt_tracked_takes_rows(table)) {
        uint64_t key_changes = silt_decoder_key_changes(table->decoder);
        SILT_TRY(add_rows(follower->capture, table, event->type, silt_wire_rest(&wire), err));
        bool keeps_key = change != SILT_DELETE && silt_tracked_takes_rows(table) &&
                         silt_decoder_key_changes(table->decoder) == key_changes;
        if (keeps_key) kept_key = table->definition;
    }
    if (mapped->parent && change != SILT_INSERT && !(flags & ROWS_IGNORE_FOREIGN_KEYS)) {
        silt_cascades_note_rows(follower->capture, mapped->parent, change == SILT_DELETE, kept_key);
    }
    return SILT_OK;
}

static silt_status on_row_event(silt_follower *follower, const silt_binlog_event *event,
                                silt_error *err) {
    if (silt_xa_hold(&follower->xa, event)) return SILT_OK;
    return event->type == SILT_BINLOG_TABLE_MAP ? on_table_map(follower, event->body, err)
                                                : on_rows(follower, event, err);
}

/* Transactions */

static void end_transaction(silt_follower *follower) {
    follower->in_transaction = follower->has_begun = false;
    follower->mapped.count = 0;
}

static silt_status commit_xa(silt_follower *follower, silt_slice xid, silt_error *err) {
    SILT_LOCAL(silt_buf) events = {0};
    if (!silt_xa_take(&follower->xa, xid, &events)) {
        silt_capture_invalidate_all(follower->capture,
                                    "an XA transaction committed whose rows were not at hand");
    }
    silt_binlog_event event;
    for (silt_wire rest = silt_wire_of(silt_buf_slice(&events)); silt_xa_next(&rest, &event);) {
        SILT_TRY(on_row_event(follower, &event, err));
    }
    return SILT_OK;
}

static silt_status on_xa_prepare(silt_follower *follower, silt_slice body, silt_error *err) {
    bool is_one_phase = body.size && body.data[0];
    silt_slice xid = silt_xa_end(&follower->xa);
    if (is_one_phase) SILT_TRY(commit_xa(follower, xid, err));
    end_transaction(follower);
    return SILT_OK;
}

static bool strip_prefix(silt_slice *text, const char *prefix) {
    size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->data, prefix, size) != 0) return false;
    *text = (silt_slice){text->data + size, text->size - size};
    return true;
}

/* The server spells the statements that control transactions itself, always the same way. */
static silt_status on_query(silt_follower *follower, const silt_binlog_event *event,
                            silt_error *err) {
    silt_logged_statement statement;
    SILT_TRY(silt_logged_statement_parse(event, &statement, err));
    if (follower->capture->server.is_mariadb) statement.sql_mode |= SILT_MODE_MARIADB;
    silt_slice text = statement.text;
    if (follower->has_no_effect) {
        follower->has_no_effect = false;
    } else if (strip_prefix(&text, "BEGIN")) {
        follower->has_begun = true;
    } else if (strip_prefix(&text, "COMMIT")) {
        follower->has_begun = false;
    } else if (strip_prefix(&text, "XA START ")) {
        follower->has_begun = true;
        silt_xa_start(&follower->xa, text, &follower->capture->position);
    } else if (strip_prefix(&text, "XA COMMIT ")) {
        SILT_TRY(commit_xa(follower, text, err));
    } else if (strip_prefix(&text, "XA ROLLBACK ")) {
        silt_xa_take(&follower->xa, text, NULL);
    } else if (strip_prefix(&text, "XA END ") || strip_prefix(&text, "SAVEPOINT ")) {
        return SILT_OK;
    } else if (silt_xa_give_up(&follower->xa)) {
        /* Nothing of it may take effect before it commits. */
    } else if (strip_prefix(&text, "ROLLBACK")) {
        /* It is logged only if a table without transactions was changed too. */
        silt_capture_invalidate_all(follower->capture, "a rollback was logged after its rows");
        follower->has_begun = text.size > 0; /* TO a savepoint */
    } else {
        SILT_TRY(silt_capture_statement(follower->capture, &statement, !follower->has_begun, err));
        /* CREATE TABLE ... SELECT is logged so, and its rows follow. */
        static const char opener[] = " START TRANSACTION";
        size_t size = sizeof opener - 1;
        follower->has_begun |=
            text.size > size && !memcmp(text.data + text.size - size, opener, size);
    }
    follower->in_transaction = follower->has_begun;
    return SILT_OK;
}

/* An event is no older in the binlog than its file, whatever time a replica or a client gave it. */
static void watch_lag(silt_follower *follower, uint32_t event_time) {
    const silt_capture *capture = follower->capture;
    int64_t retention_s = capture->server.retention_s;
    if (!retention_s) return;
    int64_t lag_s = silt_wall_ms() / 1000 - SILT_MAX(event_time, capture->position.file_time);
    if (lag_s * 100 < retention_s * LAG_WARNING_PERCENT) return;
    int64_t now_ms = silt_steady_ms();
    if (now_ms < follower->warns_of_lag_from_ms) return;
    follower->warns_of_lag_from_ms = now_ms + LAG_WARNING_EVERY_MS;
    silt_log(SILT_LOG_WARN,
             "the sync is %" PRId64 " s behind, and MySQL keeps its binlog for only %" PRId64
             " s; if it is purged first, the tables are read again: raise its retention",
             lag_s, retention_s);
}

static silt_status open_transaction(silt_follower *follower, const silt_binlog_event *event,
                                    silt_error *err) {
    silt_capture *capture = follower->capture;
    follower->in_transaction = true;
    silt_feed_set_change_time(capture->feed, event->time * 1000LL);
    watch_lag(follower, event->time);
    SILT_TRY(silt_binlog_read_gtid(event, &capture->position.next, err));
    if (event->type != SILT_BINLOG_MARIADB_GTID) return SILT_OK;
    SILT_LOCAL(silt_mariadb_opening) opening = {0};
    silt_mariadb_read_opening(event, &opening);
    follower->has_begun = opening.begins;
    follower->has_no_effect = opening.has_no_effect;
    if (opening.xid.size)
        silt_xa_start(&follower->xa, silt_buf_slice(&opening.xid), &capture->position);
    return SILT_OK;
}

static silt_status on_event(silt_follower *follower, const silt_binlog_event *event,
                            silt_error *err) {
    silt_capture *capture = follower->capture;
    switch (event->type) {
    case SILT_BINLOG_TABLE_MAP:
    case SILT_BINLOG_WRITE_ROWS:
    case SILT_BINLOG_UPDATE_ROWS:
    case SILT_BINLOG_DELETE_ROWS:
    case SILT_BINLOG_WRITE_ROWS_V1:
    case SILT_BINLOG_UPDATE_ROWS_V1:
    case SILT_BINLOG_DELETE_ROWS_V1:
    case SILT_BINLOG_PARTIAL_UPDATE_ROWS: return on_row_event(follower, event, err);
    case SILT_BINLOG_QUERY:
    case SILT_BINLOG_EXECUTE_LOAD: return on_query(follower, event, err);
    case SILT_BINLOG_XA_PREPARE: return on_xa_prepare(follower, event->body, err);
    case SILT_BINLOG_XID: end_transaction(follower); break;
    case SILT_BINLOG_GTID:
    case SILT_BINLOG_TAGGED_GTID:
    case SILT_BINLOG_MARIADB_GTID:
    case SILT_BINLOG_ANONYMOUS_GTID: return open_transaction(follower, event, err);
    case SILT_BINLOG_HEARTBEAT: silt_feed_set_change_time(capture->feed, 0); break;
    case SILT_BINLOG_FORMAT:
        check_file_times(capture, silt_binlog_position(follower->binlog));
        break;
    case SILT_BINLOG_INCIDENT:
        silt_capture_invalidate_all(capture,
                                    "MySQL reports that changes are missing from the binlog");
        end_transaction(follower);
        break;
    case SILT_BINLOG_STOP:
    case SILT_BINLOG_ROTATE:
    case SILT_BINLOG_PREVIOUS_GTIDS:
    case SILT_BINLOG_MARIADB_GTID_LIST:
    case SILT_BINLOG_MARIADB_CHECKPOINT:
    case SILT_BINLOG_MARIADB_START_ENCRYPTION:
    case SILT_BINLOG_MARIADB_ANNOTATE_ROWS:
    case SILT_BINLOG_ROWS_QUERY:
    case SILT_BINLOG_INTVAR:
    case SILT_BINLOG_RAND:
    case SILT_BINLOG_USER_VAR:
    case SILT_BINLOG_BEGIN_LOAD:
    case SILT_BINLOG_APPEND_BLOCK:
    case SILT_BINLOG_DELETE_FILE:
    case SILT_BINLOG_TRANSACTION_CONTEXT:
    case SILT_BINLOG_VIEW_CHANGE: break;
    default:
        if (event->ignorable) break;
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "upgrade Silt",
                              "Silt does not know events of type %d", (int)event->type);
    }
    return SILT_OK;
}

/* Keeps what was read before the connection failed. */
static silt_status fail_between_transactions(silt_capture *capture, silt_status status) {
    silt_error ignored;
    return silt_capture_checkpoint(capture, true, &ignored) == SILT_ECANCELLED ? SILT_ECANCELLED
                                                                               : status;
}

/* The server could not read on. If that is because the binlog was reset under the reader, the next
 * run of the source will find out, and repair it. */
static silt_status explain_unreadable(silt_follower *follower, silt_error *err) {
    silt_error probe;
    silt_status status = silt_binlog_open(follower->binlog, &follower->capture->position,
                                          PROBE_HEARTBEAT_MS, &probe);
    return err->status = status == SILT_OK ? SILT_ECORRUPT : SILT_EUNAVAILABLE;
}

static silt_status read_transaction(silt_follower *follower, silt_error *err) {
    silt_capture *capture = follower->capture;
    silt_lineage *lineage = &capture->lineage;
    bool is_new = !silt_mysql_is_before(&capture->position, &lineage->known_from);
    do {
        silt_binlog_event event;
        silt_status status = silt_binlog_next(follower->binlog, &event, err);
        if (status == SILT_ENOTFOUND) status = explain_unreadable(follower, err);
        if (status != SILT_OK)
            return follower->in_transaction ? status : fail_between_transactions(capture, status);
        if (is_new) SILT_TRY(silt_lineage_note(lineage, &capture->server, &event, err));
        SILT_TRY(on_event(follower, &event, err));
    } while (follower->in_transaction);
    if (!is_new) return SILT_OK;
    silt_lineage_end_transaction(lineage);
    lineage->known_from.sequence = silt_binlog_position(follower->binlog)->sequence;
    lineage->known_from.offset = silt_binlog_position(follower->binlog)->offset;
    return SILT_OK;
}

silt_status silt_follower_step(silt_follower *follower, silt_error *err) {
    silt_capture *capture = follower->capture;
    silt_status status = read_transaction(follower, err);
    if (status == SILT_ECORRUPT) {
        silt_error_wrap(err, "the binlog after %s:%" PRIu64, capture->position.file,
                        capture->position.offset);
        silt_error_cure(
            err, "run the same command again; if the file itself is damaged, first remove it with "
                 "FLUSH BINARY LOGS and PURGE BINARY LOGS, and the tables are read again");
    }
    SILT_TRY(status);
    const silt_mysql_position *reached = silt_binlog_position(follower->binlog);
    capture->has_news |= silt_mysql_is_before(&capture->position, reached);
    capture->position = *reached;
    const silt_mysql_position *prepared = silt_xa_first_start(&follower->xa);
    capture->has_prepared = prepared != NULL;
    if (prepared) capture->first_prepared = *prepared;
    if (!capture->has_new_shape) return SILT_OK;
    /* The consumer alters its table at once; the sooner it commits, the less a crash costs. */
    capture->has_new_shape = false;
    return silt_capture_checkpoint(capture, false, err);
}
