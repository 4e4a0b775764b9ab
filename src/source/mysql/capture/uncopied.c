#include "source/mysql/capture/uncopied.h"

#include <inttypes.h>

#include "base/log.h"
#include "source/mysql/capture/start_point.h"
#include "source/mysql/capture/statement.h"
#include "source/mysql/schema/describe.h"
#include "source/mysql/wire.h"

enum { TABLE_MAP_HEADER_BYTES = 8 };

/* What the binlog holds of one table, from the start on. */
typedef struct {
    silt_mysql_table *definition; /* the present one; NULL if the table does not start so */
    bool is_created, has_rows;
    const char *change;             /* the last statement that may have changed it, or NULL */
    silt_mysql_position changed_at; /* just after that */
    bool has_earlier_rows;
} history;

typedef struct {
    silt_capture *capture;
    silt_binlog *binlog;
    history *tables;      /* by stream */
    bool counts_truncate; /* as a change */
    silt_mysql_position start;
    silt_mysql_position described_at; /* the definitions have all changes before this */
} survey;

static void survey_clear(survey *self) {
    for (size_t i = 0; i < self->capture->tables.count; i++)
        silt_mysql_table_free(self->tables[i].definition);
    free(self->tables);
}

static bool has_nothing_saved(const silt_tracked *table) {
    return table->phase == SILT_STALE && !table->stale_because;
}

static silt_status describe(survey *self, silt_tracked *table, silt_error *err) {
    silt_capture *capture = self->capture;
    SILT_LOCAL(silt_ddl_description) description = {0};
    SILT_LOCAL(silt_stream) stream = {0};
    silt_status status = silt_capture_describe(capture, table, &description, &stream, err);
    if (status == SILT_ENOTFOUND) return SILT_OK; /* the attempt to copy it will say so */
    SILT_TRY(status);
    SILT_TRY(silt_mysql_confirm_labels(capture->connection, table->database, table->table,
                                       description.table, err));
    self->tables[table->stream].definition = SILT_TAKE(description.table);
    return SILT_OK;
}

/* The scan */

static history *find(const survey *self, const char *database, const char *name) {
    SILT_LOCAL(silt_buf) key = {0};
    const silt_tracked *table = silt_map_get(&self->capture->by_name,
                                             silt_capture_key(self->capture, database, name, &key));
    return table && self->tables[table->stream].definition ? &self->tables[table->stream] : NULL;
}

static void note_table_map(const survey *self, const silt_binlog_event *event) {
    silt_wire wire = silt_wire_of(event->body);
    silt_wire_bytes(&wire, TABLE_MAP_HEADER_BYTES);
    silt_slice database = silt_wire_bytes(&wire, silt_wire_packed(&wire) + 1);
    silt_slice name = silt_wire_bytes(&wire, silt_wire_packed(&wire) + 1);
    /* The reader will report the damage. */
    if (wire.failed || !database.size || !name.size || database.data[database.size - 1] ||
        name.data[name.size - 1])
        return;
    history *table = find(self, database.data, name.data);
    if (table) table->has_rows = true;
}

static void note_change(const survey *self, history *table, const char *verb) {
    table->change = verb;
    table->changed_at = *silt_binlog_position(self->binlog);
    table->has_earlier_rows = table->has_rows;
}

static bool keeps_definition(const survey *self, const silt_ddl_statement *ddl,
                             const history *table, bool is_first) {
    if (ddl->kind == SILT_DDL_REPLACE_TABLES)
        return !self->counts_truncate && strcmp(ddl->verb, "TRUNCATE") == 0;
    if (ddl->kind != SILT_DDL_ALTER_TABLE) return true;
    if (!is_first) return false;
    SILT_LOCAL(silt_ddl_change) change = {0};
    silt_ddl_alter(ddl, table->definition, &change);
    return !change.obstacle && !change.edits_columns;
}

static silt_status note_statement(const survey *self, const silt_binlog_event *event,
                                  silt_error *err) {
    silt_logged_statement logged;
    SILT_TRY(silt_logged_statement_parse(event, &logged, err));
    SILT_LOCAL(silt_buf) text = {0};
    SILT_LOCAL(silt_ddl_statement) ddl = {0};
    SILT_TRY(silt_capture_read_ddl(self->capture, &logged, &text, &ddl, err));
    if (ddl.kind == SILT_DDL_HARMLESS || ddl.kind == SILT_DDL_UNKNOWN) return SILT_OK;
    SILT_EACH(name, &ddl.names) {
        for (size_t i = 0; !name->table && i < self->capture->tables.count; i++) {
            const char *database = self->capture->tables.items[i]->database;
            if ((self->capture->server.folds_names ? strcasecmp : strcmp)(database,
                                                                          name->database) == 0)
                note_change(self, &self->tables[i], ddl.verb);
        }
        history *table = name->table ? find(self, name->database, name->table) : NULL;
        if (!table) continue;
        table->is_created |=
            ddl.kind == SILT_DDL_CREATE_TABLE && !ddl.is_conditional && !table->change;
        if (!keeps_definition(self, &ddl, table, name == ddl.names.items))
            note_change(self, table, ddl.verb);
    }
    return SILT_OK;
}

static silt_status scan(survey *self, silt_error *err) {
    silt_mysql_position end, start;
    SILT_TRY(silt_mysql_binlog_end(self->capture->connection, &end, err));
    SILT_TRY(silt_binlog_open(self->binlog, &self->start, SILT_SCAN_HEARTBEAT_MS, err));
    self->start = *silt_binlog_position(self->binlog);
    while (silt_mysql_is_before(silt_binlog_position(self->binlog), &end)) {
        silt_binlog_event event;
        SILT_TRY(silt_capture_scan_event(self->capture, self->binlog, &event, &start, err));
        if (event.type == SILT_BINLOG_TABLE_MAP) note_table_map(self, &event);
        if (event.type == SILT_BINLOG_QUERY) SILT_TRY(note_statement(self, &event, err));
    }
    return SILT_OK;
}

/* The outcome */

/* One that was created after the start has all its rows in the binlog, so a copy gives the same. */
static silt_status check(const survey *self, const silt_tracked *table, silt_error *err) {
    const history *its = &self->tables[table->stream];
    if (!its->definition || !its->change) return SILT_OK;
    const silt_mysql_position *at = &its->changed_at;
    if (silt_mysql_is_before(&self->described_at, at))
        return silt_fail(err, SILT_EUNAVAILABLE, "%s was altered just now", table->name);
    if (!its->has_earlier_rows || its->is_created) return SILT_OK;
    silt_error_format(err, SILT_EUNSUPPORTED,
                      "%s cannot start at %s:%" PRIu64 ": %s changed it after that, and Silt does "
                      "not know the columns of its rows in between",
                      table->name, self->start.file, self->start.offset, its->change);
    silt_error_cure(err,
                    "start after that statement, at %s:%" PRIu64 ", once the lake has the rows "
                    "before it; or leave out scan.startup.mode to have the table copied",
                    at->file, at->offset);
    return SILT_EUNSUPPORTED;
}

static bool begin(survey *self, silt_tracked *table) {
    history *its = &self->tables[table->stream];
    if (!its->definition) return false;
    if (its->has_earlier_rows) {
        silt_log(SILT_LOG_WARN, "%s was created and then altered after the start, so it is copied",
                 table->name);
        return false;
    }
    if (its->change && !(its->is_created && strcmp(its->change, "ALTER TABLE") == 0)) {
        silt_log(SILT_LOG_WARN,
                 "%s starts after the %s that ends at %s:%" PRIu64
                 "; what that did to its rows does not reach the lake",
                 table->name, its->change, its->changed_at.file, its->changed_at.offset);
    }
    table->from = table->replay_from = its->change ? its->changed_at : self->start;
    silt_capture_define(self->capture, table, SILT_TAKE(its->definition));
    silt_capture_set_phase(self->capture, table, SILT_LIVE);
    return true;
}

/* To a job that has run before, the latest offset is where it stopped: a table that has appeared
 * since then misses nothing. */
static silt_status take_survey(survey *self, const silt_mysql_position *latest, silt_error *err) {
    silt_capture *capture = self->capture;
    SILT_TRY(silt_mysql_committed_end(capture->connection, &self->described_at, err));
    self->start = *latest;
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *table = *entry;
        if (has_nothing_saved(table))
            SILT_TRY_CTX(describe(self, table, err), err, "cannot sync %s", table->name);
        if (table->phase == SILT_LIVE && silt_mysql_is_before(&table->from, &self->start))
            self->start = table->from;
    }
    if (capture->config->startup.mode != SILT_START_LATEST) {
        SILT_TRY(
            silt_capture_find_start(capture, self->binlog, &self->described_at, &self->start, err));
    }
    return scan(self, err);
}

silt_status silt_capture_skip_copies(silt_capture *capture, silt_binlog *binlog,
                                     const silt_mysql_position *latest, bool *out_has_skipped,
                                     silt_error *err) {
    size_t fresh = 0, started = 0;
    SILT_EACH(table, &capture->tables) fresh += has_nothing_saved(*table);
    if (!fresh || capture->config->startup.mode < SILT_START_LATEST) return SILT_OK;
    SILT_LOCAL(survey) self = {.capture = capture,
                               .binlog = binlog,
                               .tables = SILT_NEW_ARRAY(history, capture->tables.count)};
    silt_status status = take_survey(&self, latest, err);
    if (status == SILT_ECANCELLED && silt_feed_wants_stop(capture->feed)) return SILT_OK;
    if (status == SILT_ENOTFOUND && capture->in_phase[SILT_LIVE]) {
        silt_log(SILT_LOG_WARN, "the tables that are new to this sync are copied: %s",
                 err->message);
        return SILT_OK;
    }
    SILT_TRY(status);
    SILT_EACH(table, &capture->tables) SILT_TRY(check(&self, *table, err));
    SILT_EACH(table, &capture->tables) started += begin(&self, *table);
    *out_has_skipped = started > 0;
    if (!started) return SILT_OK;
    silt_log(SILT_LOG_INFO, "starting %zu table%s at %s:%" PRIu64 ", without a copy", started,
             started == 1 ? "" : "s", self.start.file, self.start.offset);
    return SILT_OK;
}

silt_status silt_capture_close_gap(silt_capture *capture, silt_binlog *binlog, silt_tracked *table,
                                   bool *out_has_scanned, silt_error *err) {
    silt_mysql_position stopped_at = table->stopped_at;
    table->stopped_at.offset = 0;
    /* Opening the binlog again would lose the rows of prepared XA transactions. */
    *out_has_scanned = stopped_at.offset && !capture->has_prepared &&
                       silt_feed_settings(capture->feed)->copies_keep_rows;
    if (!*out_has_scanned) return SILT_OK;
    SILT_LOCAL(survey) self = {.capture = capture,
                               .binlog = binlog,
                               .tables = SILT_NEW_ARRAY(history, capture->tables.count),
                               .counts_truncate = true,
                               .start = stopped_at};
    history *its = &self.tables[table->stream];
    its->definition = table->definition;
    silt_status status = scan(&self, err);
    its->definition = NULL;
    if (status == SILT_ENOTFOUND || status == SILT_ECANCELLED) return SILT_OK;
    SILT_TRY(status);
    if (!its->change || !silt_mysql_is_before(&its->changed_at, &table->from)) return SILT_OK;
    table->from = its->changed_at;
    table->replay_from = self.start;
    table->has_passed_rows = true;
    return SILT_OK;
}
