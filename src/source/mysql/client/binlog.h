/* Reads the binlog as a replica does: whole events, their checksums verified, with those of a
 * compressed transaction unpacked one at a time. MariaDB's compressed events come as plain ones. */
#pragma once

#include "source/mysql/client/position.h"

typedef enum {
    SILT_BINLOG_QUERY = 2,
    SILT_BINLOG_STOP = 3,
    SILT_BINLOG_ROTATE = 4,
    SILT_BINLOG_INTVAR = 5,
    SILT_BINLOG_APPEND_BLOCK = 9,
    SILT_BINLOG_DELETE_FILE = 11,
    SILT_BINLOG_RAND = 13,
    SILT_BINLOG_USER_VAR = 14,
    SILT_BINLOG_FORMAT = 15,
    SILT_BINLOG_XID = 16,
    SILT_BINLOG_BEGIN_LOAD = 17,
    SILT_BINLOG_EXECUTE_LOAD = 18,
    SILT_BINLOG_TABLE_MAP = 19,
    SILT_BINLOG_WRITE_ROWS_V1 = 23,
    SILT_BINLOG_UPDATE_ROWS_V1 = 24,
    SILT_BINLOG_DELETE_ROWS_V1 = 25,
    SILT_BINLOG_INCIDENT = 26,
    SILT_BINLOG_HEARTBEAT = 27,
    SILT_BINLOG_ROWS_QUERY = 29,
    SILT_BINLOG_WRITE_ROWS = 30,
    SILT_BINLOG_UPDATE_ROWS = 31,
    SILT_BINLOG_DELETE_ROWS = 32,
    SILT_BINLOG_GTID = 33,
    SILT_BINLOG_ANONYMOUS_GTID = 34,
    SILT_BINLOG_PREVIOUS_GTIDS = 35,
    SILT_BINLOG_TRANSACTION_CONTEXT = 36,
    SILT_BINLOG_VIEW_CHANGE = 37,
    SILT_BINLOG_XA_PREPARE = 38,
    SILT_BINLOG_PARTIAL_UPDATE_ROWS = 39,
    SILT_BINLOG_PAYLOAD = 40,
    SILT_BINLOG_TAGGED_GTID = 42,
    SILT_BINLOG_MARIADB_ANNOTATE_ROWS = 160,
    SILT_BINLOG_MARIADB_CHECKPOINT = 161,
    SILT_BINLOG_MARIADB_GTID = 162,
    SILT_BINLOG_MARIADB_GTID_LIST = 163,
    SILT_BINLOG_MARIADB_START_ENCRYPTION = 164,
} silt_binlog_type;

typedef struct {
    silt_binlog_type type;
    uint32_t time; /* seconds since the epoch */
    uint32_t server_id;
    bool ignorable;     /* by a reader that does not know the type */
    bool needs_session; /* as a statement on a temporary table does */
    silt_slice body;    /* without header and checksum; lent until the next event */
} silt_binlog_event;

typedef struct silt_binlog silt_binlog;

/* It reads from the server that `first` has met, and no other. */
SILT_FRESH silt_binlog *silt_binlog_new(const silt_mysql_config *config,
                                        const silt_mysql_connection *first);
void silt_binlog_free(silt_binlog *binlog);
void silt_binlog_interrupt(silt_binlog *binlog); /* from any thread */

/* Starts, or starts again, at a transaction boundary. While there are no events, a heartbeat comes
 * every `heartbeat_ms`. SILT_ENOTFOUND: the server no longer has that part of its history, or
 * cannot read it. */
SILT_CHECKED silt_status silt_binlog_open(silt_binlog *binlog, const silt_mysql_position *start,
                                          int64_t heartbeat_ms, silt_error *err);
SILT_CHECKED silt_status silt_binlog_next(silt_binlog *binlog, silt_binlog_event *out,
                                          silt_error *err);

/* Just past the last event, or past the compressed transaction that held it. */
const silt_mysql_position *silt_binlog_position(const silt_binlog *binlog);

/* Splits the bytes of one event. `end_offset` gets the low 32 bits of its end in its file. */
SILT_CHECKED silt_status silt_binlog_parse(silt_slice bytes, bool has_checksum,
                                           silt_binlog_event *out, uint32_t *end_offset,
                                           silt_error *err);
