#include "source/mysql/client/connection.h"

#include <errmsg.h>
#include <errno.h>
#include <fcntl.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/thread.h"
#include "source/mysql/client/tls.h"

enum { ER_TRANSPORT_NOT_SECURE = 3159, ER_SESSION_WAS_KILLED = 3169 }; /* MySQL's own */
enum { STREAMING_BYTES = 8192, GATHERED_BYTES = 256 * 1024, GATHERING_MS = 1 };

/* Undoes every server default that would change what a read returns or cut it short. The timeouts
 * are a year: the server must wait while the lake is slow. */
static const char *const session_setup[] = {
    "SET NAMES utf8mb4, character_set_results = NULL, time_zone = '+00:00', autocommit = 1, "
    "sql_mode = 'ALLOW_INVALID_DATES', sql_select_limit = 18446744073709551615, "
    "sql_big_selects = 1, sql_quote_show_create = 1, net_write_timeout = 31536000, "
    "wait_timeout = 31536000 /*!50708 , max_execution_time = 0 */ "
    "/*!80003 , information_schema_stats_expiry = 0 */ /*M!100102 , max_statement_time = 0 */",
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
};

struct silt_mysql_connection {
    const silt_mysql_login *login;
    bool has_heartbeats;
    char *address;
    char *server_name; /* NULL until it has met one */
    MYSQL *handle;     /* NULL while closed */
    silt_tls_check tls;
    bool is_logged_in, is_mariadb, fell_silent;
    size_t burst_bytes; /* received since the last wait */

    pthread_mutex_t lock;
    int socket; /* a duplicate, or -1: the client library closes its own whenever it fails */
    bool interrupted;
};

/* The library tells the function that waits for it only the socket. */
static _Thread_local silt_mysql_connection *in_use;

static MYSQL *use(silt_mysql_connection *connection) {
    in_use = connection;
    return connection->handle;
}

static void start_library(void) {
    mysql_library_init(0, NULL, NULL);
}

silt_mysql_connection *silt_mysql_connection_new(const silt_mysql_login *login,
                                                 bool has_heartbeats) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    silt_mysql_connection *connection = SILT_NEW(silt_mysql_connection);
    connection->login = login;
    connection->tls.login = login;
    connection->has_heartbeats = has_heartbeats;
    connection->address =
        silt_sprintf(strchr(login->host, ':') ? "[%s]:%u" : "%s:%u", login->host, login->port);
    connection->socket = -1;
    pthread_mutex_init(&connection->lock, NULL);
    return connection;
}

void silt_mysql_connection_free(silt_mysql_connection *connection) {
    if (!connection) return;
    silt_mysql_disconnect(connection);
    pthread_mutex_destroy(&connection->lock);
    free(connection->address);
    free(connection->server_name);
    free(connection);
}

static void watch_socket(silt_mysql_connection *connection, int socket) {
    SILT_LOCK(&connection->lock);
    if (connection->socket >= 0) close(connection->socket);
    connection->socket = socket < 0 ? -1 : fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (connection->interrupted && socket >= 0) shutdown(socket, SHUT_RDWR);
}

void silt_mysql_disconnect(silt_mysql_connection *connection) {
    connection->is_logged_in = connection->fell_silent = false;
    if (use(connection)) mysql_close(SILT_TAKE(connection->handle));
    watch_socket(connection, -1);
}

void silt_mysql_interrupt(silt_mysql_connection *connection) {
    SILT_LOCK(&connection->lock);
    connection->interrupted = true;
    if (connection->socket >= 0) shutdown(connection->socket, SHUT_RD);
}

const char *silt_mysql_address(const silt_mysql_connection *connection) {
    return connection->address;
}

const char *silt_mysql_version(const silt_mysql_connection *connection) {
    return mysql_get_server_info(connection->handle);
}

bool silt_mysql_is_mariadb(const silt_mysql_connection *connection) {
    return connection->is_mariadb;
}

bool silt_mysql_is_local(const silt_mysql_connection *connection) {
    const char *host = connection->login->host;
    return silt_starts_with(host, "127.") || !strcmp(host, "::1") || !strcmp(host, "localhost");
}

const char *silt_mysql_server_name(const silt_mysql_connection *connection) {
    return connection->server_name;
}

void silt_mysql_keep_to_server(silt_mysql_connection *connection,
                               const silt_mysql_connection *other) {
    free(connection->server_name);
    connection->server_name = silt_strdup(other->server_name);
}

unsigned silt_mysql_error_code(const silt_mysql_connection *connection) {
    return connection->handle ? mysql_errno(connection->handle) : 0;
}

static bool is_passing(unsigned code) {
    return code == CR_SERVER_LOST || code == CR_SERVER_GONE_ERROR || code == CR_CONNECTION_ERROR ||
           code == CR_CONN_HOST_ERROR || code == CR_UNKNOWN_HOST || code == ER_SERVER_SHUTDOWN ||
           code == ER_CON_COUNT_ERROR || code == ER_QUERY_INTERRUPTED ||
           code == ER_CONNECTION_KILLED || code == ER_SESSION_WAS_KILLED ||
           code == CR_SSL_CONNECTION_ERROR;
}

static silt_status call_failed(const silt_mysql_connection *connection, silt_error *err) {
    unsigned code = mysql_errno(connection->handle);
    const char *cause = mysql_error(connection->handle);
    if (connection->fell_silent) cause = "it has been silent for longer than read-timeout";
    if (is_passing(code) || connection->fell_silent) {
        return silt_fail_cure(err, SILT_EUNAVAILABLE,
                              "run the same command again: it resumes from its last commit",
                              "lost the connection to MySQL at %s: %s", connection->address, cause);
    }
    return silt_fail_cure(
        err, SILT_ESOURCE,
        "remove that cause and run the same command again: it resumes from its last commit",
        "MySQL at %s: %s (error %u)", connection->address, cause, code);
}

static const char *login_cure(unsigned code) {
    switch (code) {
    case ER_ACCESS_DENIED_ERROR:
        return "check the user name and the password, which MYSQL_PWD can hold, and whether the "
               "account requires TLS or a certificate";
    case ER_TRANSPORT_NOT_SECURE: return "set ssl-mode to required, or a stricter one";
    case CR_SSL_CONNECTION_ERROR:
        return "check the server's settings for TLS and that it accepts ssl-cert, or set "
               "ssl-mode=disabled";
    default:
        return code >= CR_MIN_ERROR && code <= CR_MAX_ERROR
                   ? "check the host and the port, and that the server is running"
                   : "check that the account may log in from this machine";
    }
}

static silt_status login_failed(const silt_mysql_connection *connection, silt_error *err) {
    if (silt_tls_explain(connection->handle, &connection->tls, err)) {
        silt_error_wrap(err, "cannot connect to MySQL at %s", connection->address);
        return silt_error_status(err);
    }
    unsigned code = mysql_errno(connection->handle);
    bool from_client = code >= CR_MIN_ERROR && code <= CR_MAX_ERROR;
    silt_status status = is_passing(code) ? SILT_EUNAVAILABLE : SILT_ESOURCE;
    return silt_fail_cure(err, status, login_cure(code), "cannot %s MySQL at %s: %s",
                          from_client ? "reach" : "log in to", connection->address,
                          connection->fell_silent ? "no answer within connect-timeout"
                                                  : mysql_error(connection->handle));
}

/* A statement may rightly wait for a lock, or scan for long. A second connection asks about it. */
static bool is_server_at_work(silt_mysql_connection *connection) {
    silt_mysql_connection *asker = silt_mysql_connection_new(connection->login, true);
    silt_mysql_keep_to_server(asker, connection);
    SILT_AUTO_FREE char *sql = silt_sprintf(
        "SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = %lu AND COMMAND <> 'Sleep' AND "
        "COALESCE(STATE, '') NOT IN ('Sending to client', 'Writing to net')",
        mysql_thread_id(connection->handle));
    SILT_LOCAL(silt_mysql_result) found = {0};
    silt_error ignored;
    bool answers = silt_mysql_connect(asker, &ignored) == SILT_OK &&
                   silt_mysql_query(asker, sql, &found, &ignored) == SILT_OK;
    silt_mysql_connection_free(asker);
    use(connection);
    return answers && found.rows;
}

static int poll_socket(int socket, bool reads, int64_t timeout_ms) {
    struct pollfd wanted = {.fd = socket, .events = reads ? POLLIN : POLLOUT};
    int ready = 0;
    do {
        ready = poll(&wanted, 1, (int)SILT_MIN(timeout_ms, INT32_MAX));
    } while (ready < 0 && errno == EINTR);
    return ready;
}

/* Spares a server that streams from waking the reader for every 16 KiB that it writes. */
static void gather(int socket) {
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &(int){GATHERED_BYTES}, sizeof(int));
    poll_socket(socket, true, GATHERING_MS);
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
}

static int await_socket(my_socket socket, my_bool reads, int timeout __attribute__((unused))) {
    silt_mysql_connection *connection = in_use;
    const silt_mysql_login *login = connection->login;
    if (!connection->is_logged_in) watch_socket(connection, socket);
    int64_t timeout_ms =
        connection->is_logged_in ? login->read_timeout_ms : login->connect_timeout_ms;
    if (reads && connection->burst_bytes >= STREAMING_BYTES) gather(socket);
    connection->burst_bytes = 0;
    int ready = poll_socket(socket, reads, timeout_ms);
    for (bool may_ask = connection->is_logged_in && !connection->has_heartbeats;
         !ready && may_ask;) {
        may_ask = is_server_at_work(connection);
        /* If it has just finished, its answer is on the way. */
        ready = poll_socket(socket, reads, may_ask ? timeout_ms : timeout_ms / 10);
    }
    connection->fell_silent = ready == 0;
    if (!ready) errno = ETIMEDOUT;
    return ready;
}

static void set_options(silt_mysql_connection *connection) {
    MYSQL *handle = connection->handle;
    /* While it logs in with TLS, the library blocks in a read for this long before it calls
     * await_socket. */
    unsigned blocking_s = 1, tcp = MYSQL_PROTOCOL_TCP, off = 0;
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &tcp);
    mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &blocking_s);
    mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &blocking_s);
    mysql_optionsv(handle, MARIADB_OPT_IO_WAIT, await_socket);
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options4(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "silt");
    SILT_AUTO_FREE char *plugins = silt_private_path("mariadb");
    mysql_options(handle, MYSQL_PLUGIN_DIR, plugins);
    silt_tls_configure(handle, &connection->tls);
}

static silt_status identify_server(silt_mysql_connection *connection, silt_error *err) {
    SILT_LOCAL(silt_mysql_result) names = {0};
    SILT_TRY(silt_mysql_query(
        connection,
        connection->is_mariadb
            ? "SELECT 0, CONCAT(@@server_id, '/', COALESCE(MAX(VARIABLE_VALUE), '')) "
              "FROM information_schema.GLOBAL_VARIABLES WHERE VARIABLE_NAME = 'server_uid'"
            : "SHOW GLOBAL VARIABLES LIKE 'server_uuid'",
        &names, err));
    const char *name = silt_mysql_text(&names, 0, 1);
    if (!connection->server_name) connection->server_name = silt_strdup(name);
    if (strcmp(name, connection->server_name) == 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EUNAVAILABLE,
                          "run the same command again, with an address that leads to one server",
                          "another server now answers at %s", connection->address);
}

static bool shake_hands(silt_mysql_connection *connection) {
    const silt_mysql_login *login = connection->login;
    silt_mysql_disconnect(connection);
    connection->handle = mysql_init(NULL);
    SILT_ASSERT(connection->handle);
    set_options(connection);
    return mysql_real_connect(use(connection), login->host, login->user,
                              login->password ? login->password : "", NULL, login->port, NULL, 0);
}

static silt_status log_in(silt_mysql_connection *connection, silt_error *err) {
    if (!shake_hands(connection) &&
        !(silt_tls_falls_back(connection->handle, &connection->tls) && shake_hands(connection))) {
        return login_failed(connection, err);
    }
    connection->is_mariadb = strstr(silt_mysql_version(connection), "MariaDB") != NULL;
    int socket = mysql_get_socket(connection->handle);
    watch_socket(connection, socket);
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK); /* only await_socket waits */
    for (size_t i = 0; i < SILT_COUNT(session_setup); i++) {
        SILT_TRY(silt_mysql_query(connection, session_setup[i], NULL, err));
    }
    return identify_server(connection, err);
}

silt_status silt_mysql_connect(silt_mysql_connection *connection, silt_error *err) {
    if (connection->is_logged_in && mysql_ping(use(connection)) == 0) return SILT_OK;
    SILT_TRY(log_in(connection, err));
    connection->is_logged_in = true;
    return SILT_OK;
}

void silt_mysql_result_clear(silt_mysql_result *result) {
    SILT_VEC_CLEAR(&result->cells);
    silt_arena_clear(&result->arena);
    *result = (silt_mysql_result){0};
}

silt_slice silt_mysql_cell(const silt_mysql_result *result, size_t row, size_t column) {
    if (row >= result->rows || column >= result->columns) return silt_slice_of("");
    return result->cells.items[row * result->columns + column];
}

int64_t silt_mysql_int(const silt_mysql_result *result, size_t row, size_t column) {
    return strtoll(silt_mysql_text(result, row, column), NULL, 10);
}

static void keep_rows(MYSQL_RES *rows, silt_mysql_result *out) {
    out->columns = mysql_num_fields(rows);
    for (MYSQL_ROW row; (row = mysql_fetch_row(rows)); out->rows++) {
        const unsigned long *sizes = mysql_fetch_lengths(rows);
        for (size_t i = 0; i < out->columns; i++) {
            const char *copy = silt_arena_copy(&out->arena, row[i] ? row[i] : "", sizes[i]);
            SILT_PUSH(&out->cells, (silt_slice){copy, sizes[i]});
        }
    }
}

silt_status silt_mysql_query(silt_mysql_connection *connection, const char *sql,
                             silt_mysql_result *out, silt_error *err) {
    if (out) silt_mysql_result_clear(out);
    if (mysql_query(use(connection), sql) != 0) return call_failed(connection, err);
    MYSQL_RES *rows = mysql_store_result(connection->handle);
    if (!rows) return mysql_errno(connection->handle) ? call_failed(connection, err) : SILT_OK;
    if (out) keep_rows(rows, out);
    mysql_free_result(rows);
    return SILT_OK;
}

silt_status silt_mysql_send(silt_mysql_connection *connection, uint8_t command, silt_slice argument,
                            silt_error *err) {
    MYSQL *handle = use(connection);
    connection->burst_bytes = 0;
    int failed = handle->methods->db_command(handle, command, argument.data, argument.size,
                                             /* skip_check */ 1, NULL);
    return failed ? call_failed(connection, err) : SILT_OK;
}

silt_status silt_mysql_receive(silt_mysql_connection *connection, silt_slice *out,
                               silt_error *err) {
    unsigned long size = mysql_net_read_packet(use(connection));
    if (size == packet_error || size == 0) return call_failed(connection, err);
    connection->burst_bytes += size;
    *out = (silt_slice){(const char *)connection->handle->net.read_pos, size};
    return SILT_OK;
}

void silt_mysql_add_name(silt_buf *sql, const char *name) {
    silt_buf_add_char(sql, '`');
    for (; *name; name++) {
        if (*name == '`') silt_buf_add_char(sql, '`');
        silt_buf_add_char(sql, *name);
    }
    silt_buf_add_char(sql, '`');
}

void silt_mysql_add_table(silt_buf *sql, const char *database, const char *table) {
    silt_mysql_add_name(sql, database);
    silt_buf_add_char(sql, '.');
    silt_mysql_add_name(sql, table);
}

void silt_mysql_add_string(silt_buf *sql, const char *charset, silt_slice bytes) {
    silt_buf_printf(sql, "_%s x'", charset);
    silt_buf_add_hex(sql, bytes);
    silt_buf_add_char(sql, '\'');
}
