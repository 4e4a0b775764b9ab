/* Places in the binlog. */
#pragma once

#include "source/mysql/client/connection.h"
#include "source/mysql/client/gtid.h"

typedef struct {
    char file[512];
    uint64_t sequence; /* the number that ends the file's name */
    uint64_t offset;
    /* When the file was begun, or 0 if that is not known. Resetting the binlog reuses names. */
    uint32_t file_time;
    silt_gtid next; /* of the transaction that starts here, once that has been read */
} silt_mysql_position;

#define SILT_BINLOG_FIRST_OFFSET 4

SILT_CHECKED silt_status silt_mysql_position_at(silt_slice file, uint64_t offset,
                                                silt_mysql_position *out, silt_error *err);

static inline bool silt_mysql_is_before(const silt_mysql_position *a,
                                        const silt_mysql_position *b) {
    return a->sequence != b->sequence ? a->sequence < b->sequence : a->offset < b->offset;
}

/* The row of SHOW BINARY LOG STATUS, or of the older statement that did the same. */
SILT_CHECKED silt_status silt_mysql_binlog_status(silt_mysql_connection *connection,
                                                  silt_mysql_result *out, silt_error *err);

/* The binlog's end: a transaction boundary past everything that any read has seen. */
SILT_CHECKED silt_status silt_mysql_binlog_end(silt_mysql_connection *connection,
                                               silt_mysql_position *out, silt_error *err);

/* The same, but returns only once every transaction before it is visible to new reads. */
SILT_CHECKED silt_status silt_mysql_committed_end(silt_mysql_connection *connection,
                                                  silt_mysql_position *out, silt_error *err);

/* True only if the binlog surely has no rows of the table from `start` to its end. For short spans.
 */
SILT_CHECKED silt_status silt_mysql_is_unchanged_since(silt_mysql_connection *connection,
                                                       const silt_mysql_position *start,
                                                       const char *database, const char *table,
                                                       bool *out, silt_error *err);
