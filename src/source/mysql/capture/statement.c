#include "source/mysql/capture/statement.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/log.h"
#include "source/mysql/capture/cascade.h"
#include "source/mysql/schema/mapping.h"
#include "source/mysql/wire.h"

/* The session's settings that come first in an event, which include all that are needed here. */
enum {
    SETTING_FLAGS = 0,
    SETTING_SQL_MODE = 1,
    SETTING_AUTO_INCREMENT = 3,
    SETTING_CHARSETS = 4,
    SETTING_CATALOG = 6,
};

enum { LOAD_HEADER_BYTES = 13 };

static void parse_settings(silt_wire wire, silt_logged_statement *out) {
    while (wire.at < wire.end) {
        switch (silt_wire_int(&wire, 1)) {
        case SETTING_FLAGS:
        case SETTING_AUTO_INCREMENT: silt_wire_bytes(&wire, 4); break;
        case SETTING_SQL_MODE: out->sql_mode = silt_wire_int(&wire, 8); break;
        case SETTING_CATALOG: silt_wire_bytes(&wire, silt_wire_int(&wire, 1)); break;
        case SETTING_CHARSETS:
            out->client_collation = (uint16_t)silt_wire_int(&wire, 2);
            out->connection_collation = (uint16_t)silt_wire_int(&wire, 2);
            return;
        default: return;
        }
    }
}

silt_status silt_logged_statement_parse(const silt_binlog_event *event, silt_logged_statement *out,
                                        silt_error *err) {
    *out = (silt_logged_statement){.needs_session = event->needs_session};
    silt_wire wire = silt_wire_of(event->body);
    silt_wire_bytes(&wire, 4 + 4); /* thread, duration */
    uint64_t database_size = silt_wire_int(&wire, 1);
    out->failed = silt_wire_int(&wire, 2) != 0;
    uint64_t settings_size = silt_wire_int(&wire, 2);
    if (event->type == SILT_BINLOG_EXECUTE_LOAD) silt_wire_bytes(&wire, LOAD_HEADER_BYTES);
    parse_settings(silt_wire_of(silt_wire_bytes(&wire, settings_size)), out);
    out->database = silt_wire_bytes(&wire, database_size + 1).data;
    out->text = silt_wire_rest(&wire);
    if (!wire.failed && !out->database[database_size]) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "a statement is cut short");
}

typedef struct {
    silt_capture *capture;
    const silt_logged_statement *logged;
    silt_ddl_statement ddl;
    bool stands_alone;
} application;

/* Commits what came before first: if the table is now gone, that is its last state. */
static silt_status read_again(application *self, silt_tracked *table, const char *why,
                              const char *detail, silt_error *err) {
    silt_capture *capture = self->capture;
    if (self->stands_alone && table->phase == SILT_LIVE) {
        SILT_TRY(silt_capture_checkpoint(capture, false, err));
        if (!capture->has_prepared) table->stopped_at = capture->position;
    }
    silt_capture_invalidate(capture, table, "%s at %s:%" PRIu64 " %s", why, capture->position.file,
                            capture->position.offset, detail);
    return SILT_OK;
}

static bool is_ascii(silt_slice text) {
    for (size_t i = 0; i < text.size; i++) {
        if ((uint8_t)text.data[i] >= 0x80) return false;
    }
    return true;
}

/* The server converts a literal to the connection's character set before it is a default or a
 * label, and the binlog has it as the client sent it. */
static silt_status check_literals(const application *self, const char **obstacle, silt_error *err) {
    const silt_logged_statement *logged = self->logged;
    silt_slice text = logged->text;
    if (logged->connection_collation == logged->client_collation ||
        (!memchr(text.data, '\'', text.size) && !memchr(text.data, '"', text.size)))
        return SILT_OK;
    silt_charsets *charsets = &self->capture->charsets;
    const silt_charset *client = NULL, *connection = NULL;
    SILT_TRY(silt_charsets_of_collation(charsets, logged->client_collation, &client, err));
    SILT_TRY(silt_charsets_of_collation(charsets, logged->connection_collation, &connection, err));
    bool holds_all =
        silt_charset_is_verbatim(connection) && silt_charset_max_bytes(connection) == 4;
    if (connection == client || holds_all) return SILT_OK;
    SILT_LOCAL(silt_buf) decoded = {0};
    silt_charset_decode(connection, text, &decoded);
    if (!is_ascii(text) || !silt_slice_equal(silt_buf_slice(&decoded), text))
        *obstacle = "has text that character_set_connection may have changed";
    return SILT_OK;
}

static const char *find_obstacle(const application *self, const silt_tracked *table,
                                 const silt_ddl_change *change) {
    if (change->obstacle) return change->obstacle;
    if (self->logged->failed) return "failed half-way";
    if (self->logged->needs_session) return "may be of a temporary table with its name";
    /* Then the definition that was copied may be from before it or after it. */
    if (table->phase != SILT_LIVE && change->edits_columns) return "came during the copy";
    for (size_t i = 0; i < change->origins.count; i++) {
        ssize_t origin = change->origins.items[i];
        if (origin >= 0 &&
            !silt_mysql_maps_alike(&table->definition->columns.items[origin],
                                   &change->table->columns.items[i], &self->capture->mapping)) {
            return "gives a column another kind of type in the lake";
        }
    }
    return NULL;
}

static silt_status decode_fills(silt_capture *capture, const silt_tracked *table,
                                const silt_slice *values, silt_batch **out, silt_error *err) {
    SILT_AUTO(silt_decoder) decoder = NULL;
    silt_decoder_options decoding = silt_capture_decoding(capture, table, false);
    SILT_TRY(silt_decoder_new(&decoding, &decoder, err));
    silt_decoder_add_values(decoder, values);
    return silt_decoder_take(decoder, out, err);
}

static silt_status alter(application *self, silt_tracked *table, silt_error *err) {
    silt_capture *capture = self->capture;
    SILT_TRY(silt_capture_flush(capture, err));
    if (table->phase == SILT_STALE) return SILT_OK;
    SILT_LOCAL(silt_ddl_change) change = {0};
    silt_ddl_alter(&self->ddl, table->definition, &change);
    const char *obstacle = find_obstacle(self, table, &change);
    if (!obstacle && change.edits_columns) SILT_TRY(check_literals(self, &obstacle, err));
    if (obstacle) return read_again(self, table, self->ddl.verb, obstacle, err);

    if (table->phase == SILT_COPYING) {
        silt_capture_pass(capture, table);
        return SILT_OK;
    }
    /* The consumer may have to rewrite the rows so far, and reads them from its last commit. */
    capture->has_news = true;
    SILT_TRY(silt_capture_checkpoint(capture, false, err));
    SILT_LOCAL(silt_stream) shape = {0};
    SILT_EACH(origin, &change.origins) {
        silt_strings_add(&shape.former_names,
                         *origin < 0 ? "" : table->definition->columns.items[*origin].name);
    }
    silt_capture_define(capture, table, SILT_TAKE(change.table));
    capture->has_new_shape = true;
    if (change.fills) {
        SILT_TRY_CTX(decode_fills(capture, table, change.fills, &shape.fills, err), err,
                     "cannot sync %s", table->name);
    }
    return silt_capture_reshape(capture, table, change.edits_columns ? &shape : NULL, err);
}

static silt_status apply_to(application *self, silt_tracked *table, bool is_first,
                            silt_error *err) {
    const silt_ddl_statement *ddl = &self->ddl;
    if (!silt_capture_concerns(self->capture, table)) return SILT_OK;
    if (table->phase <= SILT_LIVE) {
        if (ddl->kind == SILT_DDL_ALTER_TABLE && is_first) return alter(self, table, err);
        /* IF NOT EXISTS, or else it was created between L and its description. */
        if (ddl->kind == SILT_DDL_CREATE_TABLE) return SILT_OK;
        if (ddl->kind == SILT_DDL_DROP_INDEX &&
            strcasecmp(ddl->index, table->definition->key_name) != 0) {
            return SILT_OK;
        }
    }
    return read_again(self, table, ddl->verb, "changed it without logging rows", err);
}

static silt_status drop_database(application *self, const char *database, silt_error *err) {
    SILT_EACH(table, &self->capture->tables) {
        if (strcasecmp((*table)->database, database) == 0)
            SILT_TRY(apply_to(self, *table, true, err));
    }
    return SILT_OK;
}

static silt_status apply_unknown(application *self, silt_error *err) {
    silt_capture *capture = self->capture;
    SILT_LOCAL(silt_map) mentions = {0};
    silt_ddl_mentions(&self->ddl, &mentions);
    silt_cascades_note_mentions(capture, &mentions);
    SILT_EACH(table, &capture->tables) {
        SILT_AUTO_FREE char *name = silt_strdup((*table)->table);
        for (char *c = name; *c; c++) *c = (char)tolower((uint8_t)*c);
        if (!silt_capture_concerns(capture, *table) || !silt_map_has(&mentions, name)) continue;
        SILT_TRY(read_again(self, *table, "a statement",
                            "names it and was logged as text, as when binlog_format is not ROW",
                            err));
    }
    if (capture->warned_of_statements) return SILT_OK;
    capture->warned_of_statements = true;
    silt_log(SILT_LOG_WARN,
             "a session logs statements, not rows, from %s:%" PRIu64 " on: the lake misses what "
             "they change through triggers, views and functions; keep binlog_format at ROW",
             capture->position.file, capture->position.offset);
    return SILT_OK;
}

/* A renaming names each table and then its new name, perhaps by way of others. */
static bool moves_within(const application *self, const silt_ddl_name *name) {
    const silt_ddl_statement *ddl = &self->ddl;
    if (!ddl->renames || (name - ddl->names.items) % 2) return false;
    for (name++; name < ddl->names.items + ddl->names.count; name += 2) {
        if (silt_capture_track(self->capture, name->database, name->table)) return true;
    }
    return false;
}

/* The server may have said that the table is absent before the reader came to the reason. */
static void note_move(silt_capture *capture, silt_tracked *table) {
    if (table->phase == SILT_ABSENT) silt_capture_invalidate(capture, table, "it was renamed");
    table->has_moved |= table->phase <= SILT_WAITING || silt_capture_concerns(capture, table);
}

static silt_status apply(application *self, silt_error *err) {
    const silt_ddl_statement *ddl = &self->ddl;
    if (ddl->kind == SILT_DDL_HARMLESS) return SILT_OK;
    if (ddl->kind == SILT_DDL_UNKNOWN) return apply_unknown(self, err);
    SILT_EACH(name, &ddl->names) {
        if (!name->table) return drop_database(self, name->database, err);
        silt_tracked *table = silt_capture_track(self->capture, name->database, name->table);
        if (table && moves_within(self, name)) note_move(self->capture, table);
        if (table) SILT_TRY(apply_to(self, table, name == ddl->names.items, err));
        SILT_TRY(silt_cascades_note_ddl(self->capture, ddl, name, err));
    }
    return SILT_OK;
}

silt_status silt_capture_read_ddl(silt_capture *capture, const silt_logged_statement *statement,
                                  silt_buf *recoded, silt_ddl_statement *out, silt_error *err) {
    silt_slice text = statement->text;
    if (!is_ascii(text) && statement->client_collation) {
        const silt_charset *charset = NULL;
        SILT_TRY(silt_charsets_of_collation(&capture->charsets, statement->client_collation,
                                            &charset, err));
        silt_charset_decode(charset, text, recoded);
        text = silt_buf_slice(recoded);
    }
    uint64_t dialect = capture->server.is_mariadb ? SILT_MODE_MARIADB : 0;
    silt_ddl_parse(text, statement->sql_mode | dialect, statement->database, out);
    return SILT_OK;
}

silt_status silt_capture_statement(silt_capture *capture, const silt_logged_statement *statement,
                                   bool stands_alone, silt_error *err) {
    SILT_LOCAL(silt_buf) recoded = {0};
    application self = {.capture = capture, .logged = statement, .stands_alone = stands_alone};
    SILT_TRY(silt_capture_read_ddl(capture, statement, &recoded, &self.ddl, err));
    silt_status status = apply(&self, err);
    silt_ddl_statement_clear(&self.ddl);
    return status;
}
