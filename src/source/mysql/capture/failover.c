#include "source/mysql/capture/failover.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/capture/statement.h"
#include "source/mysql/wire.h"

enum { HEARTBEAT_MS = 10, POLL_MS = 50, PATIENCE_MS = 10000, TABLE_MAP_HEADER_BYTES = 8 };

#define PURGED "the new server has purged transactions that the lake needs"

typedef struct {
    silt_tracked *table;
    char *name;         /* in lower case */
    bool lacks_earlier; /* the scan has passed a transaction of this table that the lake lacks */
    bool is_placed, is_out_of_order;
} member;

/* One stored position, and the tables that have it. */
typedef struct {
    const json_t *stored;
    SILT_VEC(member) members;
    silt_lineage has;
    silt_gtids proof;
    silt_gtid prepared; /* the first XA transaction that was undecided there */
    const char *obstacle;
    bool has_other_history;
    bool is_confirmed; /* the server has its witness, or its very file */

    uint64_t unseen;  /* of the proof */
    bool has_met_new; /* a transaction that the lake lacks, with some of the proof still unseen */
    silt_mysql_position from, replay_from;
} place;

typedef struct {
    silt_capture *capture;
    silt_binlog *binlog;
    SILT_VEC(place) places;

    /* The transaction that is being read. */
    silt_witness current;
    silt_mysql_position start;
    bool has_statement; /* other than BEGIN and COMMIT */
    bool notes_names, may_touch_all;
    silt_map names;
} search;

static void search_clear(search *self) {
    SILT_EACH(each, &self->places) {
        SILT_EACH(one, &each->members) free(one->name);
        free(each->members.items);
        silt_lineage_clear(&each->has);
        silt_gtids_clear(&each->proof);
    }
    free(self->places.items);
    silt_map_clear(&self->names);
}

static char *lower_case(silt_slice name) {
    char *copy = silt_strndup(name.data, name.size);
    for (char *c = copy; *c; c++) *c = (char)tolower((uint8_t)*c);
    return copy;
}

static silt_status add_table(search *self, silt_tracked *table, silt_error *err) {
    place *found = NULL;
    SILT_EACH(each, &self->places) {
        if (json_equal(each->stored, table->stored_position)) found = each;
    }
    if (!found) {
        SILT_PUSH(&self->places,
                  (place){.stored = table->stored_position, .prepared = table->replay_from.next});
        found = &self->places.items[self->places.count - 1];
        SILT_TRY(silt_lineage_restore(found->stored, &found->has, err));
        silt_gtids_add_proof(&found->proof, &found->has.executed);
        if (!found->has.is_known)
            found->obstacle = "the server is new, and the saved position has no GTIDs";
    }
    SILT_PUSH(&found->members,
              (member){.table = table, .name = lower_case(silt_slice_of(table->table))});
    return SILT_OK;
}

/* What the server has */

static bool lacks(const silt_gtids *executed, const place *each) {
    return !each->obstacle && silt_gtids_count_missing(executed, &each->proof);
}

/* A replica may still be applying what it has received: waits for as long as it comes closer. */
static silt_status await_executed(search *self, silt_gtids *executed, silt_error *err) {
    silt_mysql_connection *connection = self->capture->connection;
    uint64_t least_missing = UINT64_MAX;
    for (int64_t until_ms = INT64_MAX;; silt_sleep_ms(POLL_MS)) {
        bool is_replicating = false;
        SILT_TRY(silt_mysql_is_replicating(connection, &is_replicating, err));
        SILT_TRY(silt_mysql_executed_gtids(connection, executed, err));
        uint64_t missing = 0;
        SILT_EACH(each, &self->places) {
            if (lacks(executed, each))
                missing += silt_gtids_count_missing(executed, &each->has.executed);
        }
        if (!missing || !is_replicating) return SILT_OK;
        if (until_ms == INT64_MAX)
            silt_log(SILT_LOG_INFO,
                     "the new server is a replica that is behind the lake; waiting for it");
        if (missing < least_missing) until_ms = silt_steady_ms() + PATIENCE_MS;
        least_missing = missing;
        if (silt_steady_ms() > until_ms) return SILT_OK;
        if (silt_feed_wants_stop(self->capture->feed))
            return silt_fail(err, SILT_EUNAVAILABLE, "the new server has not caught up");
    }
}

static silt_status check_executed(search *self, silt_error *err) {
    SILT_LOCAL(silt_gtids) executed = {0};
    SILT_TRY(await_executed(self, &executed, err));
    SILT_EACH(each, &self->places) {
        if (lacks(&executed, each))
            each->obstacle = "the new server lacks transactions that the lake has";
    }
    return SILT_OK;
}

/* Leaves the reader before the file's first transaction. */
static silt_status open_file(search *self, silt_slice name, silt_gtids *out_before,
                             silt_error *err) {
    silt_mysql_position start;
    SILT_TRY(silt_mysql_position_at(name, SILT_BINLOG_FIRST_OFFSET, &start, err));
    SILT_TRY(silt_binlog_open(self->binlog, &start, HEARTBEAT_MS, err));
    silt_binlog_event event = {0};
    while (!silt_binlog_lists_gtids(event.type)) {
        SILT_TRY(silt_binlog_next(self->binlog, &event, err));
        if (event.type == SILT_BINLOG_HEARTBEAT || silt_binlog_opens_transaction(event.type))
            return silt_fail(err, SILT_ENOTFOUND, "the binlog file %s lists no GTIDs", start.file);
    }
    silt_gtids_add_all(out_before, &self->capture->server.purged);
    return silt_binlog_add_listed_gtids(&event, out_before, err);
}

static bool needs_earlier_file(const place *each, const silt_gtids *before) {
    return silt_gtids_count_missing(&each->has.executed, before) || !each->unseen ||
           silt_gtids_have(before, &each->has.witness.gtid) ||
           silt_gtids_have(before, &each->prepared);
}

/* Opens the last file that is early enough for all, or else the first. */
static silt_status open_early_file(search *self, const silt_mysql_result *files, silt_error *err) {
    for (size_t row = files->rows; row--;) {
        SILT_LOCAL(silt_gtids) before = {0};
        SILT_TRY(open_file(self, silt_mysql_cell(files, row, 0), &before, err));
        bool is_early = true;
        SILT_EACH(each, &self->places) {
            const silt_gtids *gone = row ? &self->capture->server.purged : &before;
            if (!each->obstacle && silt_gtids_count_missing(&each->has.executed, gone))
                each->obstacle = PURGED;
            each->unseen = silt_gtids_count_missing(&before, &each->proof);
            each->from = *silt_binlog_position(self->binlog);
            each->is_confirmed |=
                silt_same_text(each->from.file, silt_json_text(each->stored, "file")) &&
                each->from.file_time == silt_json_int(each->stored, "file_time", 0);
            is_early &= each->obstacle || !needs_earlier_file(each, &before);
        }
        if (is_early) break;
    }
    return SILT_OK;
}

/* The scan */

static bool is_sought(const place *each) {
    return !each->obstacle && each->unseen;
}

/* One without a GTID counts as had until a new one comes: a position never follows such a one. */
static bool has_current(const search *self, const place *each) {
    const silt_gtid *gtid = &self->current.gtid;
    return gtid->source[0] ? silt_gtids_have(&each->has.executed, gtid) : !each->has_met_new;
}

static void note_name(search *self, silt_slice name) {
    SILT_AUTO_FREE char *lower = lower_case(name);
    silt_map_mark(&self->names, lower);
}

static silt_status note_statement(search *self, const silt_binlog_event *event, silt_error *err) {
    silt_logged_statement logged;
    SILT_TRY(silt_logged_statement_parse(event, &logged, err));
    self->has_statement |=
        !silt_slice_is_word(logged.text, "BEGIN") && !silt_slice_is_word(logged.text, "COMMIT");
    if (!self->notes_names) return SILT_OK;
    if (self->capture->server.is_mariadb) logged.sql_mode |= SILT_MODE_MARIADB;
    SILT_LOCAL(silt_ddl_statement) ddl;
    silt_ddl_parse(logged.text, logged.sql_mode, logged.database, &ddl);
    if (ddl.kind == SILT_DDL_HARMLESS) return SILT_OK;
    for (size_t i = 0; i < logged.text.size; i++)
        self->may_touch_all |=
            (uint8_t)logged.text.data[i] >= 0x80; /* in an unknown character set */
    silt_ddl_lexer start = ddl.rest;
    self->may_touch_all |=
        ddl.kind == SILT_DDL_DROP_DATABASE || silt_ddl_accept_both(&start, "XA", "COMMIT");
    if (ddl.kind == SILT_DDL_UNKNOWN && !silt_ddl_is(&start, "BEGIN COMMIT XA"))
        silt_ddl_mentions(&ddl, &self->names);
    SILT_EACH(name, &ddl.names) {
        if (name->table) note_name(self, silt_slice_of(name->table));
    }
    return SILT_OK;
}

static void note_table_map(search *self, const silt_binlog_event *event) {
    if (!self->current.time) self->current.time = event->time;
    if (!self->notes_names) return;
    silt_wire wire = silt_wire_of(event->body);
    silt_wire_bytes(&wire, TABLE_MAP_HEADER_BYTES);
    silt_wire_bytes(&wire, silt_wire_packed(&wire) + 1);
    note_name(self, silt_wire_string(&wire));
}

static bool touches(const search *self, const member *one) {
    return self->may_touch_all || silt_map_has(&self->names, one->name) ||
           (one->table->cascades.count && self->names.entries.count);
}

/* A replica that filters logs an empty transaction, which tells nothing. */
static void hear_witness(const search *self, place *each) {
    if (!self->current.time && !self->has_statement) return;
    each->is_confirmed = self->current.time == each->has.witness.time;
    each->has_other_history = !each->is_confirmed;
    if (each->has_other_history)
        each->obstacle = "the new server has other transactions under the same GTIDs";
}

static void pass_for(search *self, place *each, const silt_mysql_position *end) {
    const silt_witness *current = &self->current, *witness = &each->has.witness;
    if (witness->time && silt_gtid_equal(&current->gtid, &witness->gtid)) hear_witness(self, each);
    if (each->prepared.source[0] && silt_gtid_equal(&current->gtid, &each->prepared))
        each->replay_from = self->start;
    bool has = has_current(self, each);
    each->has_met_new |= !has;
    each->unseen -= silt_gtids_have(&each->proof, &current->gtid);
    if (!each->has_met_new) {
        each->from = *end;
        return;
    }
    SILT_EACH(one, &each->members) {
        if (!touches(self, one)) continue;
        one->lacks_earlier |= !has;
        if (!has) continue;
        one->is_out_of_order |= one->lacks_earlier;
        one->is_placed = true;
        one->table->from = *end;
    }
}

/* Gives whether any place is still sought. */
static bool end_transaction(search *self, const silt_mysql_position *end) {
    bool goes_on = false;
    SILT_EACH(each, &self->places) {
        if (is_sought(each) && self->start.offset) pass_for(self, each, end);
        goes_on |= is_sought(each);
    }
    self->start.offset = self->current.time = 0;
    self->has_statement = self->notes_names = self->may_touch_all = false;
    silt_map_clear(&self->names);
    return goes_on;
}

static silt_status scan(search *self, silt_error *err) {
    silt_mysql_position end;
    SILT_TRY(silt_mysql_binlog_end(self->capture->connection, &end, err));
    for (;;) {
        silt_mysql_position before = *silt_binlog_position(self->binlog);
        silt_binlog_event event;
        SILT_TRY(silt_binlog_next(self->binlog, &event, err));
        bool opens = silt_binlog_opens_transaction(event.type),
             is_past = !silt_mysql_is_before(&before, &end);
        if (opens || (is_past && event.type == SILT_BINLOG_HEARTBEAT)) {
            if (!end_transaction(self, &before) || is_past) return SILT_OK;
            self->start = before;
            SILT_TRY(silt_binlog_read_gtid(&event, &self->current.gtid, err));
            SILT_EACH(each, &self->places)
                self->notes_names |=
                    is_sought(each) && (each->has_met_new || !has_current(self, each));
        } else if (event.type == SILT_BINLOG_TABLE_MAP) {
            note_table_map(self, &event);
        } else if (event.type == SILT_BINLOG_QUERY || event.type == SILT_BINLOG_EXECUTE_LOAD) {
            SILT_TRY(note_statement(self, &event, err));
        }
    }
}

/* The outcome */

/* MariaDB's GTIDs hold nothing unique, and a replica never has the server_id of its source. */
static silt_status check_related(const silt_capture *capture, const place *each, silt_error *err) {
    const char *name = capture->server.name, *former = silt_json_text(each->stored, "server");
    bool has_same_id = former && strncmp(name, former, strcspn(name, "/") + 1) == 0;
    bool is_doubtful = has_same_id && (each->obstacle || !each->is_confirmed);
    if (!capture->server.is_mariadb || !(is_doubtful || each->has_other_history)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "check the address; if this server is meant to replace that one, have "
                          "the tables read again with 'silt reread'",
                          "the lake's copy of %s seems to be from another MySQL server: %s",
                          each->members.items[0].table->name,
                          each->obstacle ? each->obstacle
                                         : "this one has its server_id, but not its binlog");
}

static size_t settle(silt_capture *capture, const place *each) {
    size_t continued = 0;
    SILT_EACH(one, &each->members) {
        silt_tracked *table = one->table;
        if (each->obstacle || one->is_out_of_order) {
            silt_capture_invalidate(capture, table, "%s",
                                    each->obstacle ? each->obstacle
                                                   : "the new server has its changes in another "
                                                     "order, or has some of its own");
            continue;
        }
        if (!one->is_placed) table->from = each->from;
        bool replays =
            each->replay_from.offset && silt_mysql_is_before(&each->replay_from, &table->from);
        table->replay_from = replays ? each->replay_from : table->from;
        continued++;
    }
    return continued;
}

static silt_status translate(search *self, const silt_mysql_result *files, silt_error *err) {
    silt_capture *capture = self->capture;
    SILT_TRY(check_executed(self, err));
    silt_status status = open_early_file(self, files, err);
    if (status == SILT_OK) status = scan(self, err);
    if (status != SILT_ENOTFOUND) SILT_TRY(status);
    SILT_EACH(each, &self->places) {
        if (!each->obstacle && (each->unseen || status != SILT_OK)) each->obstacle = PURGED;
        SILT_TRY(check_related(capture, each, err));
    }
    size_t continued = 0;
    SILT_EACH(each, &self->places) continued += settle(capture, each);
    silt_log(SILT_LOG_INFO, "MySQL at %s is a new server, %s: %zu table%s by GTID",
             silt_mysql_address(capture->connection), capture->server.name, continued,
             continued == 1 ? " continues" : "s continue");
    return SILT_OK;
}

/* A crash or a restore can cut a file short, and the reader would go on to the next unawares. */
static bool is_past_its_file(const silt_mysql_position *position, const silt_mysql_result *files) {
    for (size_t row = 0; row < files->rows; row++) {
        if (strcmp(silt_mysql_text(files, row, 0), position->file) == 0)
            return position->offset > (uint64_t)silt_mysql_int(files, row, 1);
    }
    return false;
}

silt_status silt_capture_find_positions(silt_capture *capture, silt_binlog *binlog,
                                        silt_error *err) {
    SILT_LOCAL(silt_mysql_result) files = {0};
    SILT_TRY(silt_mysql_query(capture->connection, "SHOW BINARY LOGS", &files, err));
    SILT_LOCAL(search) self = {.capture = capture, .binlog = binlog};
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *table = *entry;
        if (table->phase <= SILT_WAITING || !table->stored_position) continue;
        if (table->is_from_elsewhere && table->phase == SILT_COPYING) {
            /* Nothing tells whether this server has all that the chunks so far have shown. */
            silt_capture_invalidate(capture, table, "the server changed while it was being read");
        } else if (table->is_from_elsewhere) {
            SILT_TRY(add_table(&self, table, err));
        } else if (is_past_its_file(&table->from, &files)) {
            silt_capture_invalidate(capture, table, "the binlog ends before the saved position");
        }
    }
    return self.places.count ? translate(&self, &files, err) : SILT_OK;
}
