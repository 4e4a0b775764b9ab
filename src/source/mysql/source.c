/* Opens the source, and runs its one loop: start and end copies, and in between read the binlog. */
#include "source/mysql/source.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/capture/cascade.h"
#include "source/mysql/capture/copy.h"
#include "source/mysql/capture/failover.h"
#include "source/mysql/capture/follow.h"
#include "source/mysql/capture/state.h"
#include "source/mysql/capture/uncopied.h"
#include "source/mysql/schema/describe.h"

enum {
    /* Heartbeats wake the loop, so they bound how late an idle source answers the feed. */
    MIN_HEARTBEAT_MS = 10,
    MAX_HEARTBEAT_MS = 200,
    BOUNDED_HEARTBEAT_MS = 20,
    /* A small table is copied within this, and need not wait for a heartbeat to be noticed. */
    SMALL_COPY_MS = 30,
    CASCADES_EVERY_MS = 100,
    MAX_LISTINGS = 20,
    LISTING_PAUSE_MS = 20,
};

typedef struct {
    silt_source base;
    silt_capture capture;
    silt_follower follower;
    silt_mysql_position opened_at; /* the binlog's end before the tables were listed */
    int64_t cascades_at_ms;
    bool has_copy_connections;
} mysql_source;

/* Opening */

static silt_status list_databases(silt_capture *capture, silt_strings *out, silt_error *err) {
    if (capture->database_pattern) {
        SILT_LOCAL(silt_mysql_result) all = {0};
        SILT_TRY(silt_mysql_query(capture->connection, "SHOW DATABASES", &all, err));
        for (size_t row = 0; row < all.rows; row++) {
            const char *name = silt_mysql_text(&all, row, 0);
            if (silt_capture_covers(capture, name, NULL)) silt_strings_add(out, name);
        }
    }
    /* If nothing matches, the server will say whether the name is wrong or hidden. */
    if (!out->count) silt_strings_add(out, capture->config->database);
    return SILT_OK;
}

static silt_status add_stream(mysql_source *self, silt_tracked *table, silt_error *err) {
    SILT_LOCAL(silt_ddl_description) description = {0};
    SILT_LOCAL(silt_stream) stream = {0};
    silt_status status = silt_capture_describe(&self->capture, table, &description, &stream, err);
    if (table->is_unwanted) {
        silt_capture_leave_out_last(&self->capture, err->message);
        return SILT_OK;
    }
    if (status == SILT_ENOTFOUND) { /* dropped since it was listed */
        silt_capture_untrack_last(&self->capture);
        return SILT_OK;
    }
    SILT_TRY_CTX(status, err, "cannot sync %s", table->name);
    table->is_announced = true;
    SILT_PUSH(&self->base.streams, stream);
    stream = (silt_stream){0};
    return SILT_OK;
}

static silt_status add_listed_tables(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    SILT_LOCAL(silt_strings) databases = {0};
    SILT_TRY(list_databases(capture, &databases, err));
    SILT_EACH(database, &databases) {
        SILT_LOCAL(silt_strings) names = {0};
        SILT_TRY(
            silt_mysql_list_tables(capture->connection, &capture->server, *database, &names, err));
        SILT_EACH(name, &names) {
            silt_tracked *table = silt_capture_track(capture, *database, *name);
            if (table && !table->is_announced) SILT_TRY(add_stream(self, table, err));
        }
    }
    return SILT_OK;
}

/* MySQL 5.7 lists a directory, from which ALTER TABLE removes the table's file for a moment. So it
 * is asked twice, and more often before Silt says that there is no table. One that is missed even
 * then is found by its ALTER TABLE in the binlog. */
static silt_status find_tables(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    SILT_TRY(add_listed_tables(self, err));
    bool can_miss = strverscmp(silt_mysql_version(capture->connection), "8") < 0;
    for (int listings = 1; can_miss && listings < (self->base.streams.count ? 2 : MAX_LISTINGS);
         listings++) {
        silt_sleep_ms(LISTING_PAUSE_MS);
        SILT_TRY(add_listed_tables(self, err));
    }
    if (self->base.streams.count) return SILT_OK;
    const silt_mysql_config *config = capture->config;
    if (config->awaits_tables) {
        silt_log(SILT_LOG_WARN, "the MySQL database '%s' has no table to sync yet",
                 config->database);
        return SILT_OK;
    }
    const char *cure = "check the name against SHOW TABLES, and that the account has the SELECT "
                       "privilege on the table";
    if (capture->left_out.entries.count) {
        return silt_fail_cure(err, SILT_ENOTFOUND, "the warnings above say why",
                              "every table that matches is left out");
    }
    if (config->included_databases || config->excluded_databases || config->excluded_tables) {
        return silt_fail_cure(err, SILT_ENOTFOUND, cure,
                              "the MySQL database '%s' has no table that the patterns let through",
                              config->database);
    }
    if (!config->tables) {
        return silt_fail_cure(err, SILT_ENOTFOUND, "create a table first, or grant SELECT on one",
                              "the MySQL database '%s' has no tables", config->database);
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, cure,
                          "the MySQL database '%s' has no table that matches '%s'",
                          config->database, config->tables);
}

/* Running */

static silt_status open_binlog(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    int64_t heartbeat_ms = silt_feed_settings(capture->feed)->interval_ms / 4;
    int64_t most_ms =
        silt_feed_settings(capture->feed)->bounded ? BOUNDED_HEARTBEAT_MS : MAX_HEARTBEAT_MS;
    heartbeat_ms = SILT_MAX(MIN_HEARTBEAT_MS, SILT_MIN(heartbeat_ms, most_ms));
    for (;;) {
        silt_status status = silt_follower_open(&self->follower, heartbeat_ms, err);
        if (status != SILT_ENOTFOUND) return status;
        silt_error cause = *err;
        silt_mysql_position end;
        SILT_TRY(silt_mysql_connect(capture->connection, err));
        SILT_TRY(silt_mysql_binlog_end(capture->connection, &end, err));
        if (!silt_mysql_is_before(&capture->position, &end) && !capture->position.file_time) {
            return silt_error_copy(err, &cause);
        }
        SILT_TRY(silt_capture_lose_history(capture, &end, err));
    }
}

static void take_rereads(silt_capture *capture) {
    SILT_AUTO_VEC silt_rereads rereads = silt_feed_take_rereads(capture->feed);
    SILT_EACH(reread, &rereads) {
        silt_tracked *table = capture->tables.items[reread->stream];
        if (table->phase == SILT_WAITING) {
            if (reread->is_approved) silt_capture_set_phase(capture, table, SILT_STALE);
        } else if (table->phase != SILT_STALE || !table->stale_because) {
            silt_capture_invalidate(capture, table, "%s", reread->reason);
        }
        table->needs_approval =
            !reread->is_approved && silt_feed_settings(capture->feed)->rereads_wait;
    }
}

static silt_status start(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    silt_mysql_position end;
    SILT_TRY(silt_mysql_connect(capture->connection, err));
    SILT_TRY(silt_capture_find_positions(capture, self->follower.binlog, err));
    bool has_skipped = false;
    SILT_TRY(silt_capture_skip_copies(capture, self->follower.binlog, &self->opened_at,
                                      &has_skipped, err));
    SILT_TRY(silt_mysql_binlog_end(capture->connection, &end, err));
    capture->position = self->opened_at;
    size_t resumed = 0;
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *table = *entry;
        if (table->phase <= SILT_WAITING) continue;
        if (table->is_mapped_otherwise) {
            silt_capture_invalidate(capture, table,
                                    "the type mapping or the time zone has changed");
        } else if (silt_mysql_is_before(&end, &table->from)) {
            silt_capture_invalidate(capture, table, "the binlog ends before the saved position");
        } else if (!silt_mysql_is_before(&capture->position, &table->replay_from)) {
            capture->position = table->replay_from;
        }
        if (table->phase != SILT_LIVE) continue;
        SILT_TRY(silt_capture_reshape(capture, table, NULL, err));
        resumed++;
        if (!table->is_overrun) continue;
        table->publish_at = end;
        silt_capture_set_phase(capture, table, SILT_CATCHING_UP);
    }
    if (resumed) {
        silt_log(SILT_LOG_INFO, "resuming %zu table%s from %s:%" PRIu64, resumed,
                 resumed == 1 ? "" : "s", capture->position.file, capture->position.offset);
    }
    SILT_TRY(silt_capture_restore_lineage(capture, err));
    SILT_TRY(open_binlog(self, err));
    /* Until that is committed, another run would take a later offset for the latest. */
    return has_skipped ? silt_capture_checkpoint(capture, false, err) : SILT_OK;
}

static silt_status end_copies(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    bool is_rewound = false;
    for (size_t i = 0; i < SILT_MAX_COPIES; i++) {
        silt_tracked *table = capture->copies[i];
        if (table && silt_copier_has_ended(table->copier, 0))
            SILT_TRY(silt_capture_end_copy(capture, table, &is_rewound, err));
    }
    if (self->has_copy_connections && !capture->in_phase[SILT_STALE] &&
        !capture->in_phase[SILT_COPYING]) {
        SILT_EACH(connection, &capture->copy_connections) silt_mysql_disconnect(*connection);
        self->has_copy_connections = false;
    }
    return is_rewound ? open_binlog(self, err) : SILT_OK;
}

/* None while a table catches up, so that copies do not pile up behind a reader that is late. */
static silt_tracked *next_to_copy(const silt_capture *capture) {
    size_t running = 0;
    for (size_t i = 0; i < SILT_MAX_COPIES; i++) running += capture->copies[i] != NULL;
    silt_phase phase = capture->in_phase[SILT_COPYING] > running ? SILT_COPYING : SILT_STALE;
    if (running == SILT_MAX_COPIES || capture->catching_up.count || !capture->in_phase[phase])
        return NULL;
    /* In turn, so that a table which keeps being altered does not shut out the others. */
    silt_tracked *next = NULL;
    SILT_EACH(table, &capture->tables) {
        if ((*table)->phase != phase || (*table)->copier) continue;
        if (!next || (*table)->copy_started_ms < next->copy_started_ms) next = *table;
    }
    return next;
}

static silt_status start_copy(mysql_source *self, silt_tracked *table, silt_error *err) {
    self->capture.has_news = self->has_copy_connections = true;
    SILT_TRY(silt_capture_checkpoint(&self->capture, false, err));
    SILT_TRY(silt_capture_start_copy(&self->capture, table, err));
    if (!table->copier) return SILT_OK;
    bool has_scanned = false;
    SILT_TRY(
        silt_capture_close_gap(&self->capture, self->follower.binlog, table, &has_scanned, err));
    if (has_scanned) SILT_TRY(open_binlog(self, err));
    if (table->copier) silt_copier_has_ended(table->copier, SMALL_COPY_MS);
    return SILT_OK;
}

static bool has_reached_end(const mysql_source *self) {
    const silt_capture *capture = &self->capture;
    const size_t *in_phase = capture->in_phase;
    return silt_feed_settings(capture->feed)->bounded &&
           !silt_mysql_is_before(&capture->position, &self->opened_at) &&
           in_phase[SILT_STALE] + in_phase[SILT_COPYING] + in_phase[SILT_CATCHING_UP] == 0;
}

/* A bounded run makes up for cascades once, at its end. */
static silt_status see_to_cascades(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    if (!capture->may_owe_rereads) return SILT_OK;
    int64_t now_ms = silt_steady_ms();
    if (silt_feed_settings(capture->feed)->bounded ? !has_reached_end(self)
                                                   : now_ms < self->cascades_at_ms)
        return SILT_OK;
    self->cascades_at_ms = now_ms + CASCADES_EVERY_MS;
    return silt_cascades_make_up(capture, err);
}

/* Each turn starts at a transaction boundary. */
static silt_status take_turns(mysql_source *self, silt_error *err) {
    silt_capture *capture = &self->capture;
    silt_feed *feed = capture->feed;
    take_rereads(capture);
    SILT_TRY(start(self, err));
    for (;;) {
        take_rereads(capture);
        SILT_TRY(end_copies(self, err));
        SILT_TRY(see_to_cascades(self, err));
        bool stops = silt_feed_wants_stop(feed), is_ending = stops || has_reached_end(self);
        if (is_ending || silt_feed_wants_checkpoint(feed) || silt_capture_has_caught_up(capture)) {
            /* This decodes the rows that are held, which can show that a table is stale. */
            SILT_TRY(silt_capture_checkpoint(capture, stops, err));
            if (stops || (is_ending && has_reached_end(self))) return SILT_OK;
        }
        silt_tracked *next = next_to_copy(capture);
        if (next) {
            SILT_TRY(start_copy(self, next, err));
        } else if (!has_reached_end(self) && !silt_capture_has_caught_up(capture)) {
            SILT_TRY(silt_follower_step(&self->follower, err));
        }
    }
}

static void interrupt_copies(silt_capture *capture) {
    SILT_EACH(connection, &capture->copy_connections) silt_mysql_interrupt(*connection);
}

static silt_status run(silt_source *base, silt_feed *feed, silt_error *err) {
    mysql_source *self = (mysql_source *)base;
    silt_capture *capture = &self->capture;
    capture->feed = feed;
    silt_status status = take_turns(self, err);
    interrupt_copies(capture);
    for (size_t i = 0; i < SILT_MAX_COPIES; i++) {
        if (capture->copies[i]) silt_capture_set_phase(capture, capture->copies[i], SILT_STALE);
    }
    return status;
}

static silt_status check(const silt_source *base, const json_t *detail, silt_error *err) {
    return silt_capture_check_detail(&((const mysql_source *)base)->capture, detail, err);
}

static silt_status resume(silt_source *base, const silt_stream_mark *mark, silt_error *err) {
    return silt_capture_restore(&((mysql_source *)base)->capture, mark, err);
}

static void interrupt(silt_source *base) {
    mysql_source *self = (mysql_source *)base;
    silt_mysql_interrupt(self->capture.connection);
    interrupt_copies(&self->capture);
    silt_binlog_interrupt(self->follower.binlog);
}

static void destroy(silt_source *base) {
    mysql_source *self = (mysql_source *)base;
    silt_follower_clear(&self->follower);
    silt_capture_clear(&self->capture);
    free(self);
}

silt_status silt_mysql_source_open(const silt_mysql_config *config, silt_source **out,
                                   silt_error *err) {
    mysql_source *self = SILT_NEW(mysql_source);
    self->base = (silt_source){
        .check = check, .resume = resume, .run = run, .interrupt = interrupt, .destroy = destroy};
    SILT_AUTO(silt_source) source = &self->base;
    silt_capture *capture = &self->capture;
    SILT_TRY(silt_capture_open(capture, config, err));
    silt_follower_init(&self->follower, capture);
    SILT_TRY(silt_mysql_binlog_end(capture->connection, &self->opened_at, err));
    SILT_TRY(find_tables(self, err));
    source->zone = capture->mapping.zone;
    source->identity = silt_sprintf("mysql/%s/%s/%s", silt_mysql_address(capture->connection),
                                    config->database, config->tables ? config->tables : "");
    *out = SILT_TAKE(source);
    return SILT_OK;
}
