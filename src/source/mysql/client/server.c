#include "source/mysql/client/server.h"

#include <inttypes.h>
#include <mysqld_error.h>
#include <stdio.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/client/position.h"
#include "source/mysql/wire.h"

void silt_mysql_server_clear(silt_mysql_server *server) {
    silt_strings_clear(&server->origins);
    silt_gtids_clear(&server->purged);
    silt_strings_clear(&server->logged_only);
    silt_strings_clear(&server->never_logged);
}

void silt_mysql_advise_grant(silt_mysql_connection *connection, const char *privilege,
                             const char *database, silt_error *err) {
    SILT_LOCAL(silt_mysql_result) user = {0};
    silt_error ignored;
    if (silt_mysql_query(connection, "SELECT CURRENT_USER()", &user, &ignored) != SILT_OK) return;
    const char *name = silt_mysql_text(&user, 0, 0), *at = strrchr(name, '@');
    if (!at) return;
    SILT_LOCAL(silt_buf) scope = {0};
    if (database) silt_mysql_add_name(&scope, database);
    silt_error_cure(err, "as an administrator, run GRANT %s ON %s.* TO '%.*s'@'%s'", privilege,
                    database ? silt_buf_text(&scope) : "*", (int)(at - name), name, at + 1);
}

/* Puts a failure for want of a global privilege in a user's words. */
static silt_status needing(const char *privilege, silt_mysql_connection *connection,
                           silt_status status, silt_error *err) {
    if (status == SILT_OK || silt_mysql_error_code(connection) != ER_SPECIFIC_ACCESS_DENIED_ERROR) {
        return status;
    }
    silt_error_format(err, SILT_ESOURCE, "the MySQL account lacks the %s privilege", privilege);
    silt_mysql_advise_grant(connection, privilege, NULL, err);
    return SILT_ESOURCE;
}

static silt_status check_version(silt_mysql_connection *connection, silt_error *err) {
    const char *version = silt_mysql_version(connection);
    if (strverscmp(version, silt_mysql_is_mariadb(connection) ? "10.5" : "5.7.8") >= 0)
        return SILT_OK;
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "use MySQL 5.7, MariaDB 10.5, or a later version",
                          "the server at %s is version %s, which Silt cannot read",
                          silt_mysql_address(connection), version);
}

static const char *variable(const silt_mysql_result *variables, const char *name) {
    for (size_t row = 0; row < variables->rows; row++) {
        if (strcmp(silt_mysql_text(variables, row, 0), name) == 0) {
            return silt_mysql_text(variables, row, 1);
        }
    }
    return "";
}

static silt_status check_binlog_settings(const silt_mysql_result *variables, silt_error *err) {
    if (strcmp(variable(variables, "log_bin"), "ON") != 0) {
        return silt_fail_cure(err, SILT_ESOURCE,
                              "restart MySQL with --log-bin --server-id=1 --binlog-format=ROW",
                              "the server keeps no binlog: log_bin is OFF");
    }
    if (strcmp(variable(variables, "server_id"), "0") == 0) {
        return silt_fail_cure(
            err, SILT_ESOURCE,
            "run SET GLOBAL server_id = 1, and set the same in the server's configuration",
            "the server sends its binlog to no one: server_id is 0");
    }
    static const char *const needs[][2] = {
        {"binlog_format", "ROW"}, {"binlog_row_image", "FULL"}, {"binlog_row_value_options", ""}};
    for (size_t i = 0; i < SILT_COUNT(needs); i++) {
        const char *name = needs[i][0], *needed = needs[i][1], *value = variable(variables, name);
        if (strcmp(value, needed) == 0) continue;
        silt_error_format(err, SILT_ESOURCE, "%s is %s, and a sync needs '%s'", name, value,
                          needed);
        silt_error_cure(err,
                        "run SET GLOBAL %s = '%s', set the same in the server's configuration, "
                        "and reconnect its writers",
                        name, needed);
        return SILT_ESOURCE;
    }
    return SILT_OK;
}

/* MariaDB lets accounts list events that may not stream them. A stream that does not wait, and has
 * no id, disturbs nobody. */
static silt_status check_streaming(silt_mysql_connection *connection, const silt_mysql_result *end,
                                   silt_error *err) {
    enum { COMMAND_BINLOG_DUMP = 0x12, DO_NOT_WAIT = 1 };
    SILT_LOCAL(silt_buf) request = {0};
    silt_wire_add_int(&request, SILT_BINLOG_FIRST_OFFSET, 4);
    silt_wire_add_int(&request, DO_NOT_WAIT, 2);
    silt_wire_add_int(&request, 0, 4);
    silt_buf_add_slice(&request, silt_mysql_cell(end, 0, 0));
    silt_slice answer;
    SILT_TRY(silt_mysql_send(connection, COMMAND_BINLOG_DUMP, silt_buf_slice(&request), err));
    silt_status status = silt_mysql_receive(connection, &answer, err);
    if (silt_mysql_error_code(connection) == ER_SPECIFIC_ACCESS_DENIED_ERROR) return status;
    silt_mysql_disconnect(connection);
    return silt_mysql_connect(connection, err);
}

static silt_status check_privileges(silt_mysql_connection *connection, silt_mysql_server *server,
                                    silt_error *err) {
    SILT_LOCAL(silt_mysql_result) status = {0};
    SILT_TRY(needing("REPLICATION CLIENT", connection,
                     silt_mysql_binlog_status(connection, &status, err), err));
    silt_strings_split(&server->logged_only, silt_mysql_text(&status, 0, 2), ',');
    silt_strings_split(&server->never_logged, silt_mysql_text(&status, 0, 3), ',');
    return needing("REPLICATION SLAVE", connection,
                   server->is_mariadb
                       ? check_streaming(connection, &status, err)
                       : silt_mysql_query(connection, "SHOW BINLOG EVENTS LIMIT 1", NULL, err),
                   err);
}

/* A row for each source. MariaDB would need one more privilege to list those that are stopped. */
static silt_status list_channels(silt_mysql_connection *connection, silt_mysql_result *out,
                                 silt_error *err) {
    bool renamed = strverscmp(silt_mysql_version(connection), "8.0.22") >= 0;
    const char *sql = renamed ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
    if (silt_mysql_is_mariadb(connection))
        sql = "SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_running' AND Value > 0";
    return silt_mysql_query(connection, sql, out, err);
}

silt_status silt_mysql_is_replicating(silt_mysql_connection *connection, bool *out,
                                      silt_error *err) {
    enum { APPLIER_RUNS_AT = 11 };
    SILT_LOCAL(silt_mysql_result) channels = {0};
    SILT_TRY(list_channels(connection, &channels, err));
    *out = false;
    for (size_t row = 0; row < channels.rows; row++)
        *out |= strcmp(silt_mysql_text(&channels, row, APPLIER_RUNS_AT), "No") != 0;
    return SILT_OK;
}

static silt_status check_replica(silt_mysql_connection *connection,
                                 const silt_mysql_result *variables, silt_error *err) {
    bool renamed = *variable(variables, "log_replica_updates");
    const char *setting = renamed ? "log_replica_updates" : "log_slave_updates";
    if (strcmp(variable(variables, setting), "OFF") != 0) return SILT_OK;
    SILT_LOCAL(silt_mysql_result) channels = {0};
    SILT_TRY(list_channels(connection, &channels, err));
    if (!channels.rows) return SILT_OK;
    return silt_fail_cure(err, SILT_ESOURCE, "restart it with that setting on, or sync its source",
                          "the server is a replica that does not log what it applies: %s is OFF",
                          setting);
}

static silt_status add_gtids(silt_mysql_connection *connection, const char *sql, silt_gtids *out,
                             silt_error *err) {
    SILT_LOCAL(silt_mysql_result) set = {0};
    SILT_TRY(silt_mysql_query(connection, sql, &set, err));
    return silt_gtids_parse(silt_mysql_text(&set, 0, 0), out, err);
}

silt_status silt_mysql_executed_gtids(silt_mysql_connection *connection, silt_gtids *out,
                                      silt_error *err) {
    return add_gtids(connection,
                     silt_mysql_is_mariadb(connection) ? "SELECT @@GLOBAL.gtid_binlog_state"
                                                       : "SELECT @@GLOBAL.gtid_executed",
                     out, err);
}

static silt_status survey_gtids(silt_mysql_connection *connection,
                                const silt_mysql_result *variables, silt_mysql_server *out,
                                silt_error *err) {
    out->has_gtids = out->is_mariadb || strcmp(variable(variables, "gtid_mode"), "ON") == 0;
    SILT_PUSH(&out->origins, out->is_mariadb
                                 ? silt_sprintf("%s-%s", variable(variables, "gtid_domain_id"),
                                                variable(variables, "server_id"))
                                 : silt_strdup(out->name));
    SILT_LOCAL(silt_gtids) executed = {0};
    SILT_TRY(silt_mysql_executed_gtids(connection, &executed, err));
    silt_gtids_list_origins(&executed, &out->origins);
    if (out->is_mariadb) return SILT_OK;
    return add_gtids(connection, "SELECT @@GLOBAL.gtid_purged", &out->purged, err);
}

static int64_t retention_s(const silt_mysql_result *variables) {
    if (strcmp(variable(variables, "binlog_expire_logs_auto_purge"), "OFF") == 0) return 0;
    int64_t seconds = strtoll(variable(variables, "binlog_expire_logs_seconds"), NULL, 10);
    return seconds ? seconds
                   : strtoll(variable(variables, "expire_logs_days"), NULL, 10) * SILT_DAY_SECONDS;
}

silt_status silt_mysql_check_server(silt_mysql_connection *connection, silt_mysql_server *out,
                                    silt_error *err) {
    SILT_TRY(check_version(connection, err));
    out->is_mariadb = silt_mysql_is_mariadb(connection);
    SILT_LOCAL(silt_mysql_result) variables = {0};
    SILT_TRY(silt_mysql_query(
        connection,
        "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', "
        "'binlog_format', 'binlog_row_image', 'binlog_row_value_options', "
        "'log_slave_updates', 'log_replica_updates', 'gtid_mode', 'gtid_domain_id', "
        "'expire_logs_days', 'binlog_expire_logs_seconds', 'binlog_expire_logs_auto_purge', "
        "'server_id', 'lower_case_table_names')",
        &variables, err));
    SILT_TRY(check_binlog_settings(&variables, err));
    SILT_TRY(check_privileges(connection, out, err));
    SILT_TRY(check_replica(connection, &variables, err));
    snprintf(out->name, sizeof out->name, "%s", silt_mysql_server_name(connection));
    out->retention_s = retention_s(&variables);
    out->folds_names = strcmp(variable(&variables, "lower_case_table_names"), "0") != 0;
    return survey_gtids(connection, &variables, out, err);
}

static silt_status explain_listing(silt_mysql_connection *connection, const char *database,
                                   silt_error *err) {
    unsigned code = silt_mysql_error_code(connection);
    if (code == ER_BAD_DB_ERROR || code == ER_WRONG_DB_NAME) {
        return silt_fail_cure(err, SILT_ENOTFOUND, "check its name against SHOW DATABASES",
                              "MySQL at %s has no database '%s'", silt_mysql_address(connection),
                              database);
    }
    if (code == ER_DBACCESS_DENIED_ERROR || code == ER_TABLEACCESS_DENIED_ERROR) {
        silt_error_format(err, SILT_ESOURCE,
                          "the MySQL account lacks the SELECT privilege on the database '%s', or "
                          "there is no such database",
                          database);
        silt_mysql_advise_grant(connection, "SELECT", database, err);
    }
    return silt_error_status(err);
}

/* MySQL 5.7 can list no tables to an account that may not see them. A read tells the cases apart.
 */
static silt_status check_empty(silt_mysql_connection *connection, const char *database,
                               silt_error *err) {
    SILT_LOCAL(silt_buf) sql = {0};
    silt_buf_add_text(&sql, "SELECT 1 FROM ");
    silt_mysql_add_table(&sql, database, "_silt_probe");
    if (silt_mysql_query(connection, silt_buf_text(&sql), NULL, err) == SILT_OK ||
        silt_mysql_error_code(connection) == ER_NO_SUCH_TABLE) {
        return SILT_OK;
    }
    return explain_listing(connection, database, err);
}

silt_status silt_mysql_list_tables(silt_mysql_connection *connection,
                                   const silt_mysql_server *server, const char *database,
                                   silt_strings *out, silt_error *err) {
    SILT_LOCAL(silt_buf) sql = {0};
    silt_buf_add_text(&sql, "SHOW FULL TABLES FROM ");
    silt_mysql_add_name(&sql, database);
    SILT_LOCAL(silt_mysql_result) tables = {0};
    if (silt_mysql_query(connection, silt_buf_text(&sql), &tables, err) != SILT_OK) {
        return explain_listing(connection, database, err);
    }
    if (!tables.rows) SILT_TRY(check_empty(connection, database, err));
    if (server->logged_only.count ? silt_strings_find(&server->logged_only, database) < 0
                                  : silt_strings_find(&server->never_logged, database) >= 0) {
        return silt_fail_cure(err, SILT_ESOURCE,
                              "restart MySQL without --binlog-do-db and --binlog-ignore-db",
                              "the server leaves the database '%s' out of its binlog", database);
    }
    for (size_t row = 0; row < tables.rows; row++) {
        const char *type = silt_mysql_text(&tables, row, 1);
        if (strcmp(type, "BASE TABLE") != 0 && strcmp(type, "SYSTEM VERSIONED") != 0) continue;
        silt_strings_add(out, silt_mysql_text(&tables, row, 0));
    }
    return SILT_OK;
}

/* The offset of the server's zone at an instant. */
static silt_status offset_at(silt_mysql_connection *connection, int64_t seconds, int *out,
                             silt_error *err) {
    SILT_AUTO_FREE char *sql = silt_sprintf(
        "SELECT TIMESTAMPDIFF(SECOND, utc, CONVERT_TZ(utc, '+00:00', @@GLOBAL.time_zone)) "
        "FROM (SELECT FROM_UNIXTIME(%" PRId64 ") utc) instant",
        seconds);
    SILT_LOCAL(silt_mysql_result) offset = {0};
    SILT_TRY(silt_mysql_query(connection, sql, &offset, err));
    *out = (int)silt_mysql_int(&offset, 0, 0);
    return SILT_OK;
}

/* Whether the two zones have agreed in every month of the last year. */
static silt_status has_zone(silt_mysql_connection *connection, const silt_zone *zone, bool *out,
                            silt_error *err) {
    *out = true;
    for (int64_t days = 0; *out && days < 365; days += 30) {
        int64_t seconds = silt_wall_ms() / 1000 - days * SILT_DAY_SECONDS;
        int offset = 0;
        SILT_TRY(offset_at(connection, seconds, &offset, err));
        *out = silt_zone_offset(zone, seconds) == offset;
    }
    return SILT_OK;
}

silt_status silt_mysql_server_zone(silt_mysql_connection *connection, const silt_zone **out,
                                   silt_error *err) {
    SILT_LOCAL(silt_mysql_result) zone = {0};
    SILT_TRY(
        silt_mysql_query(connection, "SELECT @@GLOBAL.time_zone, @@system_time_zone", &zone, err));
    const char *name = silt_mysql_text(&zone, 0, 0);
    if (strcmp(name, "SYSTEM") != 0) return silt_zone_find(name, out, err);
    if (strcmp(silt_mysql_text(&zone, 0, 1), "UTC") == 0) return silt_zone_find("UTC", out, err);

    /* The server has only an abbreviation for its machine's zone, and those are ambiguous. */
    bool is_local = false;
    *out = silt_zone_local();
    SILT_TRY(has_zone(connection, *out, &is_local, err));
    if (is_local) return SILT_OK;
    int offset = 0;
    SILT_TRY(offset_at(connection, silt_wall_ms() / 1000, &offset, err));
    char fixed[32];
    snprintf(fixed, sizeof fixed, "%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 3600,
             abs(offset) / 60 % 60);
    silt_log(SILT_LOG_WARN,
             "MySQL does not name its time zone, so TIMESTAMP values are stored at its present "
             "offset, %s; set server-time-zone if the zone has daylight saving",
             fixed);
    return silt_zone_find(fixed, out, err);
}
