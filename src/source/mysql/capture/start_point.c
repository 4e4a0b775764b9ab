#include "source/mysql/capture/start_point.h"

#include <inttypes.h>

#include "base/clock.h"
#include "source/mysql/client/gtid_event.h"

#define TOO_EARLY_CURE "start later, or leave out scan.startup.mode to have the tables copied"

typedef struct {
    silt_capture *capture;
    const silt_mysql_startup *startup;
    silt_binlog *binlog;
    const silt_mysql_position *end;
    silt_mysql_result files;
    silt_gtids passed; /* the transactions before the scan */
} search;

static void search_clear(search *self) {
    silt_mysql_result_clear(&self->files);
    silt_gtids_clear(&self->passed);
}

silt_status silt_capture_scan_event(silt_capture *capture, silt_binlog *binlog,
                                    silt_binlog_event *out, silt_mysql_position *out_start,
                                    silt_error *err) {
    if (silt_feed_wants_stop(capture->feed)) return silt_fail(err, SILT_ECANCELLED, "stopped");
    *out_start = *silt_binlog_position(binlog);
    return silt_binlog_next(binlog, out, err);
}

static const silt_mysql_position *reached(const search *self) {
    return silt_binlog_position(self->binlog);
}

static bool has_more(const search *self) {
    return silt_mysql_is_before(reached(self), self->end);
}

static silt_status open_file(search *self, size_t row, silt_error *err) {
    silt_mysql_position start;
    SILT_TRY(silt_mysql_position_at(silt_mysql_cell(&self->files, row, 0), SILT_BINLOG_FIRST_OFFSET,
                                    &start, err));
    return silt_binlog_open(self->binlog, &start, SILT_SCAN_HEARTBEAT_MS, err);
}

/* By file and offset */

static silt_status open_named_file(search *self, silt_error *err) {
    const silt_mysql_result *files = &self->files;
    const char *name = self->startup->file;
    for (size_t row = 0; row < files->rows; row++) {
        if (strcmp(silt_mysql_text(files, row, 0), name) != 0) continue;
        if (self->startup->offset <= silt_mysql_int(files, row, 1))
            return open_file(self, row, err);
        return silt_fail_cure(err, SILT_EINVALID, "check that the offset is from this server",
                              "the binlog file %s ends at %" PRId64 ", before %" PRId64, name,
                              silt_mysql_int(files, row, 1), self->startup->offset);
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, TOO_EARLY_CURE,
                          "the server has no binlog file %s; it has %s to %s", name,
                          silt_mysql_text(files, 0, 0), silt_mysql_text(files, files->rows - 1, 0));
}

static bool is_between_transactions(silt_binlog_type type) {
    return silt_binlog_opens_transaction(type) || type == SILT_BINLOG_HEARTBEAT ||
           type == SILT_BINLOG_ROTATE || type == SILT_BINLOG_STOP ||
           type == SILT_BINLOG_MARIADB_CHECKPOINT;
}

/* Flink CDC's offsets are often of a transaction's BEGIN, which follows its GTID event. */
static silt_status find_offset(search *self, silt_mysql_position *out, silt_error *err) {
    SILT_TRY(open_named_file(self, err));
    silt_mysql_position wanted = *out = *reached(self), start;
    wanted.offset = SILT_MAX(wanted.offset, (uint64_t)self->startup->offset);
    for (;;) {
        silt_binlog_event event;
        SILT_TRY(silt_capture_scan_event(self->capture, self->binlog, &event, &start, err));
        if (silt_mysql_is_before(&wanted, &start) && start.sequence == wanted.sequence) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "take it from SHOW BINLOG EVENTS, and check that it is from this "
                                  "server",
                                  "no event starts at %s:%" PRIu64, wanted.file, wanted.offset);
        }
        if (is_between_transactions(event.type)) *out = start;
        /* The rest of a compressed transaction lies at its end. */
        bool is_unpacked =
            event.type != SILT_BINLOG_HEARTBEAT && !silt_mysql_is_before(&start, reached(self));
        if (!silt_mysql_is_before(&start, &wanted) && !is_unpacked) return SILT_OK;
    }
}

/* By time */

static silt_status find_time(search *self, silt_mysql_position *out, silt_error *err) {
    int64_t second = self->startup->time_ms / 1000;
    size_t row = self->files.rows;
    do {
        SILT_TRY(open_file(self, --row, err));
    } while (row && reached(self)->file_time >= second);
    if (reached(self)->file_time > second && reached(self)->sequence > 1) {
        return silt_fail_cure(err, SILT_ENOTFOUND, TOO_EARLY_CURE,
                              "the binlog goes back to the time %" PRId64 ", not to %" PRId64,
                              reached(self)->file_time * (int64_t)1000, self->startup->time_ms);
    }
    silt_mysql_position opening = *reached(self), start;
    while (has_more(self)) {
        silt_binlog_event event;
        SILT_TRY(silt_capture_scan_event(self->capture, self->binlog, &event, &start, err));
        if (is_between_transactions(event.type)) opening = start;
        if (event.time < second || event.type == SILT_BINLOG_HEARTBEAT) continue;
        *out = opening;
        return SILT_OK;
    }
    *out = *self->end;
    if (self->startup->time_ms <= silt_wall_ms()) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "give milliseconds since 1970, or use latest-offset",
                          "the time %" PRId64 " is still to come", self->startup->time_ms);
}

/* By GTID */

static silt_status open_file_with_gtids(search *self, size_t row, silt_error *err) {
    SILT_TRY(open_file(self, row, err));
    silt_gtids_clear(&self->passed);
    silt_gtids_add_all(&self->passed, &self->capture->server.purged);
    silt_binlog_event event;
    SILT_TRY(silt_binlog_next(self->binlog, &event, err));
    if (event.type == SILT_BINLOG_MARIADB_START_ENCRYPTION)
        SILT_TRY(silt_binlog_next(self->binlog, &event, err));
    if (silt_binlog_lists_gtids(event.type))
        return silt_binlog_add_listed_gtids(&event, &self->passed, err);
    return silt_fail_cure(err, SILT_EINVALID, "give a file and an offset",
                          "the binlog file %s lists no GTIDs", reached(self)->file);
}

static silt_status find_gtids(search *self, silt_mysql_position *out, silt_error *err) {
    const silt_gtids *had = &self->startup->gtids;
    SILT_LOCAL(silt_gtids) executed = {0};
    SILT_LOCAL(silt_gtids) proof = {0};
    SILT_TRY(silt_mysql_executed_gtids(self->capture->connection, &executed, err));
    silt_gtids_add_proof(&proof, had);
    if (silt_gtids_count_missing(&executed, &proof)) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "check the set, and that this is the right server",
                              "the server lacks transactions of the GTID set to start after");
    }
    size_t row = self->files.rows;
    do {
        SILT_TRY(open_file_with_gtids(self, --row, err));
    } while (row && silt_gtids_count_missing(had, &self->passed));
    if (silt_gtids_count_missing(had, &self->passed)) {
        SILT_LOCAL(silt_buf) purged = {0};
        silt_gtids_print(&self->passed, &purged);
        return silt_fail_cure(err, SILT_ENOTFOUND, TOO_EARLY_CURE,
                              "the GTID set to start after lacks transactions that are purged: %s",
                              silt_buf_text(&purged));
    }
    while (has_more(self)) {
        silt_binlog_event event;
        silt_gtid gtid;
        SILT_TRY(silt_capture_scan_event(self->capture, self->binlog, &event, out, err));
        if (!silt_binlog_opens_transaction(event.type)) continue;
        SILT_TRY(silt_binlog_read_gtid(&event, &gtid, err));
        /* One without a GTID is new once all of the set has gone by. */
        if (gtid.source[0] ? !silt_gtids_have(had, &gtid)
                           : !silt_gtids_count_missing(&self->passed, &proof))
            return SILT_OK;
        if (gtid.source[0]) silt_gtids_add(&self->passed, &gtid);
    }
    *out = *self->end;
    return SILT_OK;
}

silt_status silt_capture_find_start(silt_capture *capture, silt_binlog *binlog,
                                    const silt_mysql_position *end, silt_mysql_position *out,
                                    silt_error *err) {
    const silt_mysql_startup *startup = &capture->config->startup;
    SILT_LOCAL(search) self = {
        .capture = capture, .startup = startup, .binlog = binlog, .end = end};
    SILT_TRY(silt_mysql_query(capture->connection, "SHOW BINARY LOGS", &self.files, err));
    if (!self.files.rows) return silt_fail(err, SILT_ENOTFOUND, "the server has no binlog files");
    if (startup->mode == SILT_START_TIMESTAMP) return find_time(&self, out, err);
    if (startup->mode == SILT_START_SPECIFIC)
        return startup->file ? find_offset(&self, out, err) : find_gtids(&self, out, err);
    SILT_TRY(open_file(&self, 0, err));
    *out = *reached(&self);
    return SILT_OK;
}
