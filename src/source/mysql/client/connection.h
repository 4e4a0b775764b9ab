/* One connection to MySQL. Its session reads committed rows, in UTC, with text as it is stored. */
#pragma once

#include "source/mysql/config.h"

typedef struct silt_mysql_connection silt_mysql_connection;

/* Starts closed. `login` outlives it. A read fails after the login's timeout if the connection
 * `has_heartbeats`; otherwise only once the server is no longer at work on the statement. */
SILT_FRESH silt_mysql_connection *silt_mysql_connection_new(const silt_mysql_login *login,
                                                            bool has_heartbeats);
void silt_mysql_connection_free(silt_mysql_connection *connection);

/* Connects, unless the connection is open and the server still answers on it. An address can pass
 * to another server at any time: that is SILT_EUNAVAILABLE for a connection that has met the first.
 */
SILT_CHECKED silt_status silt_mysql_connect(silt_mysql_connection *connection, silt_error *err);
void silt_mysql_disconnect(silt_mysql_connection *connection);

/* Makes it count as having met the server that `other` has. */
void silt_mysql_keep_to_server(silt_mysql_connection *connection,
                               const silt_mysql_connection *other);

/* From any thread: makes the call that is waiting, and all later ones, fail. */
void silt_mysql_interrupt(silt_mysql_connection *connection);

const char *silt_mysql_address(const silt_mysql_connection *connection); /* HOST:PORT */
const char *silt_mysql_version(const silt_mysql_connection *connection);
bool silt_mysql_is_mariadb(const silt_mysql_connection *connection);
bool silt_mysql_is_local(const silt_mysql_connection *connection); /* by its host's name */
/* MySQL's server_uuid. For MariaDB, SERVER_ID/SERVER_UID. */
const char *silt_mysql_server_name(const silt_mysql_connection *connection);
unsigned silt_mysql_error_code(const silt_mysql_connection *connection); /* of the last call */

/* A small result, as text. The zero value is an empty one. */
typedef struct {
    size_t rows, columns;
    SILT_VEC(silt_slice) cells; /* each followed by a NUL; a NULL is empty */
    silt_arena arena;
} silt_mysql_result;

void silt_mysql_result_clear(silt_mysql_result *result);
silt_slice silt_mysql_cell(const silt_mysql_result *result, size_t row, size_t column);

/* A cell that the result lacks is "", or 0. */
static inline const char *silt_mysql_text(const silt_mysql_result *result, size_t row,
                                          size_t column) {
    return silt_mysql_cell(result, row, column).data;
}

int64_t silt_mysql_int(const silt_mysql_result *result, size_t row, size_t column);

/* Replaces the contents of `out`, which may be NULL. */
SILT_CHECKED silt_status silt_mysql_query(silt_mysql_connection *connection, const char *sql,
                                          silt_mysql_result *out, silt_error *err);

/* Beneath queries: a command of the protocol, and the packets of its answer. A packet is lent until
 * the next call, and an error packet is a failure. */
SILT_CHECKED silt_status silt_mysql_send(silt_mysql_connection *connection, uint8_t command,
                                         silt_slice argument, silt_error *err);
SILT_CHECKED silt_status silt_mysql_receive(silt_mysql_connection *connection, silt_slice *out,
                                            silt_error *err);

static inline bool silt_mysql_is_eof(silt_slice packet) {
    return packet.size < 9 && (uint8_t)packet.data[0] == 0xfe;
}

/* Users' text in a query: a quoted name, `database`.`table`, and a string as a hex literal. */
void silt_mysql_add_name(silt_buf *sql, const char *name);
void silt_mysql_add_table(silt_buf *sql, const char *database, const char *table);
void silt_mysql_add_string(silt_buf *sql, const char *charset, silt_slice bytes);
