/* MySQL writes a group of transactions to the binlog, syncs it, and only then commits them in the
 * engine. A copy that started in between would miss their rows, and a replay from the binlog's end
 * would miss them too. So after noting the end we wait for whatever is in flight, without locks:
 *
 * - A transaction with a GTID is listed in gtid_owned from before it is written until it is
 *   committed. We wait for those that are listed now.
 * - One without a GTID is counted in Ongoing_anonymous_transaction_count for the same span. On a
 *   busy server that count may never be zero, but commits follow the binlog's order: if one from
 *   before the end were in flight, so would be all k that have been written since. A count of at
 *   most k therefore proves that none is.
 * - MariaDB tells the position of its last commit. We wait until no transaction is between the two.
 */
#include "source/mysql/client/position.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/utf8.h"

enum { POLL_MS = 10, POLLS_BEFORE_NOTICE = 500, LISTED_EVENTS = 1000 };

silt_status silt_mysql_position_at(silt_slice file, uint64_t offset, silt_mysql_position *out,
                                   silt_error *err) {
    const char *dot = memrchr(file.data, '.', file.size);
    if (!dot || file.size >= sizeof out->file || !silt_utf8_is_valid(file) ||
        memchr(file.data, 0, file.size)) {
        return silt_fail(err, SILT_ECORRUPT, "'%.*s' is not the name of a binlog file",
                         SILT_SLICE_ARGS(file));
    }
    *out = (silt_mysql_position){.offset = offset};
    memcpy(out->file, file.data, file.size);
    out->sequence = strtoull(out->file + (dot - file.data) + 1, NULL, 10);
    return SILT_OK;
}

silt_status silt_mysql_binlog_status(silt_mysql_connection *connection, silt_mysql_result *out,
                                     silt_error *err) {
    bool renamed = !silt_mysql_is_mariadb(connection) &&
                   strverscmp(silt_mysql_version(connection), "8.2") >= 0;
    return silt_mysql_query(connection, renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
                            out, err);
}

silt_status silt_mysql_binlog_end(silt_mysql_connection *connection, silt_mysql_position *out,
                                  silt_error *err) {
    SILT_LOCAL(silt_mysql_result) status = {0};
    SILT_TRY(silt_mysql_binlog_status(connection, &status, err));
    return silt_mysql_position_at(silt_mysql_cell(&status, 0, 0),
                                  (uint64_t)silt_mysql_int(&status, 0, 1), out, err);
}

static void pause_polling(int *polls) {
    if (++*polls == POLLS_BEFORE_NOTICE) {
        silt_log(SILT_LOG_INFO, "waiting for MySQL to finish the commits that it has begun");
    }
    silt_sleep_ms(POLL_MS);
}

/* gtid_owned reads UUID:NUMBER#THREAD:NUMBER#THREAD,UUID:... and this gives each NUMBER#THREAD. */
static silt_status list_owned_gtids(silt_mysql_connection *connection, silt_strings *out,
                                    silt_error *err) {
    SILT_LOCAL(silt_mysql_result) owned = {0};
    SILT_TRY(
        silt_mysql_query(connection, "SELECT REPLACE(@@GLOBAL.gtid_owned, ',', ':')", &owned, err));
    SILT_LOCAL(silt_strings) parts = {0};
    silt_strings_split(&parts, silt_mysql_text(&owned, 0, 0), ':');
    SILT_EACH(part, &parts) {
        if (strchr(*part, '#')) silt_strings_add(out, *part);
    }
    return SILT_OK;
}

static silt_status await_owned_gtids(silt_mysql_connection *connection, silt_error *err) {
    SILT_LOCAL(silt_strings) awaited = {0};
    SILT_TRY(list_owned_gtids(connection, &awaited, err));
    int polls = 0;
    for (size_t done = 0; done < awaited.count;) {
        pause_polling(&polls);
        SILT_LOCAL(silt_strings) owned = {0};
        SILT_TRY(list_owned_gtids(connection, &owned, err));
        while (done < awaited.count && silt_strings_find(&owned, awaited.items[done]) < 0) done++;
    }
    return SILT_OK;
}

/* Some events from `cursor` on, which moves past them. */
static silt_status list_events(silt_mysql_connection *connection, silt_mysql_position *cursor,
                               silt_mysql_result *out, silt_error *err) {
    SILT_LOCAL(silt_buf) sql = {0};
    silt_buf_add_text(&sql, "SHOW BINLOG EVENTS IN '");
    for (const char *c = cursor->file; *c; c++) {
        if (*c == '\'' || *c == '\\') silt_buf_add_char(&sql, '\\');
        silt_buf_add_char(&sql, *c);
    }
    silt_buf_printf(&sql, "' FROM %" PRIu64 " LIMIT %d", cursor->offset, LISTED_EVENTS);
    SILT_TRY(silt_mysql_query(connection, silt_buf_text(&sql), out, err));
    if (out->rows == 0) return SILT_OK;
    /* An event's end is given in 32 bits, and its start in full. */
    uint64_t start = (uint64_t)silt_mysql_int(out, out->rows - 1, 1);
    cursor->offset = start + (uint32_t)((uint64_t)silt_mysql_int(out, out->rows - 1, 4) - start);
    return SILT_OK;
}

/* Counts on from `cursor`. A file ends only when all of its transactions are committed, so meeting
 * its end is as good as any count. */
static silt_status count_later_transactions(silt_mysql_connection *connection,
                                            silt_mysql_position *cursor, int64_t *count,
                                            silt_error *err) {
    SILT_LOCAL(silt_mysql_result) events = {0};
    SILT_TRY(list_events(connection, cursor, &events, err));
    for (size_t row = 0; row < events.rows; row++) {
        const char *type = silt_mysql_text(&events, row, 2);
        if (strcmp(type, "Anonymous_Gtid") == 0) ++*count;
        if (strcmp(type, "Rotate") == 0) *count = INT32_MAX;
    }
    return SILT_OK;
}

static silt_status await_anonymous(silt_mysql_connection *connection, silt_mysql_position cursor,
                                   silt_error *err) {
    SILT_LOCAL(silt_mysql_result) answer = {0};
    SILT_TRY(silt_mysql_query(connection, "SELECT @@GLOBAL.binlog_order_commits", &answer, err));
    bool commits_in_order = silt_mysql_int(&answer, 0, 0);
    int64_t later = 0;
    for (int polls = 0;;) {
        SILT_TRY(silt_mysql_query(connection,
                                  "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'",
                                  &answer, err));
        if (!answer.rows) {
            return silt_fail(err, SILT_ESOURCE, "MySQL does not report the commits in flight");
        }
        if (silt_mysql_int(&answer, 0, 1) <= later) return SILT_OK;
        pause_polling(&polls);
        if (commits_in_order) SILT_TRY(count_later_transactions(connection, &cursor, &later, err));
    }
}

static silt_status has_committed_to(silt_mysql_connection *connection,
                                    const silt_mysql_position *end, bool *out, silt_error *err) {
    SILT_LOCAL(silt_mysql_result) rows = {0};
    silt_mysql_position last;
    SILT_TRY(silt_mysql_query(connection, "SHOW STATUS LIKE 'Binlog\\_snapshot\\_%'", &rows, err));
    SILT_TRY(silt_mysql_position_at(silt_mysql_cell(&rows, 0, 1),
                                    (uint64_t)silt_mysql_int(&rows, 1, 1), &last, err));
    *out = last.sequence >= end->sequence;
    if (!*out || !silt_mysql_is_before(&last, end)) return SILT_OK;
    SILT_TRY(list_events(connection, &last, &rows, err));
    for (size_t row = 0; row < rows.rows && (uint64_t)silt_mysql_int(&rows, row, 1) < end->offset;
         row++)
        *out &= strcmp(silt_mysql_text(&rows, row, 2), "Gtid") != 0;
    return SILT_OK;
}

static silt_status await_last_commit(silt_mysql_connection *connection,
                                     const silt_mysql_position *end, silt_error *err) {
    for (int polls = 0;; pause_polling(&polls)) {
        bool is_done = false;
        SILT_TRY(has_committed_to(connection, end, &is_done, err));
        if (is_done) return SILT_OK;
    }
}

silt_status silt_mysql_committed_end(silt_mysql_connection *connection, silt_mysql_position *out,
                                     silt_error *err) {
    SILT_TRY(silt_mysql_binlog_end(connection, out, err));
    if (silt_mysql_is_mariadb(connection)) return await_last_commit(connection, out, err);
    SILT_TRY(await_owned_gtids(connection, err));
    return await_anonymous(connection, *out, err);
}

silt_status silt_mysql_is_unchanged_since(silt_mysql_connection *connection,
                                          const silt_mysql_position *start, const char *database,
                                          const char *table, bool *out, silt_error *err) {
    silt_mysql_position end, cursor = *start;
    SILT_TRY(silt_mysql_binlog_end(connection, &end, err));
    *out = !silt_mysql_is_before(start, &end);
    if (*out || start->sequence != end.sequence) return SILT_OK;
    SILT_LOCAL(silt_mysql_result) events = {0};
    SILT_TRY(list_events(connection, &cursor, &events, err));
    SILT_AUTO_FREE char *name = silt_sprintf("(%s.%s)", database, table);
    for (size_t row = 0; row < events.rows; row++) {
        const char *type = silt_mysql_text(&events, row, 2),
                   *info = silt_mysql_text(&events, row, 5);
        if ((uint64_t)silt_mysql_int(&events, row, 1) >= end.offset) {
            *out = true;
            return SILT_OK;
        }
        if (strcmp(type, "Table_map") == 0 && strcasestr(info, name)) return SILT_OK;
        if (strcmp(type, "Query") == 0 && silt_starts_with(info, "XA COMMIT")) return SILT_OK;
    }
    *out = events.rows < LISTED_EVENTS;
    return SILT_OK;
}
