#include <ctype.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/source.h"
#include "source/mysql/supply/internal.h"

enum {
    /* A mark follows rows after at most this and one heartbeat, a quarter of the feed's interval.
     */
    CHECKPOINT_PAUSE_MS = 50,
    FEED_INTERVAL_MS = 200,
    QUIET_MARK_EVERY_MS = 5000,
    EVENTS_PER_POLL = 64,
    FIRST_BACK_OFF_MS = 100,
    MAX_BACK_OFF_MS = 5000,
    BOUNDED_PATIENCE_MS = 60000,
};

/* Connecting */

static silt_status resume(silt_mysql_supply *self, size_t stream, silt_part *part,
                          silt_error *err) {
    part->is_gone = part->is_void = false;
    if (!part->mark.position || !part->mark.detail) {
        const char *reason = "it has no position to go on from";
        if (part->has_rows || part->is_copying)
            silt_feed_request_reread(self->feed, (silt_reread){stream, reason, true});
        return SILT_OK;
    }
    silt_stream_mark mark = part->mark;
    mark.stream = stream;
    mark.is_overrun = part->is_loose;
    if (self->source->check(self->source, mark.detail, err) == SILT_OK)
        return self->source->resume(self->source, &mark, err);
    silt_error_wrap(err, "what was read of %s", part->name);
    silt_error_cure(err, "check the address, or start anew with 'pipeline.resume' = 'false'");
    return silt_error_status(err);
}

static silt_status run_source(silt_mysql_supply *self, silt_error *err) {
    self->feed =
        silt_feed_new(self->source, (silt_feed_options){.interval_ms = FEED_INTERVAL_MS,
                                                        .bounded = self->supply.is_bounded,
                                                        .before_images = self->reading.kind ==
                                                                         SILT_MYSQL_CHANGES_AS_ROWS,
                                                        .exact_copies = self->format.appends});
    self->streams.count = 0;
    SILT_EACH(entry, &self->parts.entries) ((silt_part *)entry->value)->is_gone = true;
    for (size_t i = 0; i < self->source->streams.count; i++) {
        silt_part *part = silt_mysql_supply_part(self, i, &self->source->streams.items[i]);
        SILT_TRY(resume(self, i, part, err));
    }
    SILT_EACH(entry, &self->parts.entries) {
        silt_part *part = entry->value;
        if (!part->is_gone) continue;
        if (part->is_copying) {
            return silt_fail(err, SILT_ESOURCE, "%s was dropped while it was read", part->name);
        }
        if (part->mark.position) silt_log(SILT_LOG_WARN, "%s is gone from MySQL", part->name);
        silt_stream_mark_clear(&part->mark);
    }
    self->ask_at_ms = 0;
    silt_feed_start(self->feed);
    return SILT_OK;
}

static void disconnect(silt_mysql_supply *self) {
    silt_feed_free(SILT_TAKE(self->feed));
    silt_source_free(SILT_TAKE(self->source));
}

/* Inserts cannot be taken back, and "from now" would be a later now. */
static bool can_go_on(const silt_mysql_supply *self, int64_t now_ms) {
    SILT_EACH(entry, &self->parts.entries) {
        const silt_part *part = entry->value;
        if (self->format.appends && part->is_loose && part->has_rows) return false;
    }
    if (!self->has_marked && self->reading.config->startup.mode == SILT_START_LATEST) return false;
    return !self->supply.is_bounded || now_ms - self->lost_at_ms < BOUNDED_PATIENCE_MS;
}

static silt_status back_off(silt_mysql_supply *self, silt_status status, silt_error *err) {
    int64_t now_ms = silt_steady_ms();
    if (!self->lost_at_ms) self->lost_at_ms = now_ms;
    if (status != SILT_EUNAVAILABLE || !can_go_on(self, now_ms)) return status;
    if (!silt_same_text(self->last_failure, err->message)) {
        silt_log(SILT_LOG_WARN, "%s; trying again", err->message);
        free(self->last_failure);
        self->last_failure = silt_strdup(err->message);
    }
    disconnect(self);
    self->back_off_ms =
        SILT_MIN(SILT_MAX(2 * self->back_off_ms, FIRST_BACK_OFF_MS), MAX_BACK_OFF_MS);
    self->retry_at_ms = now_ms + self->back_off_ms;
    return SILT_OK;
}

static silt_status open_source(void *argument, silt_error *err) {
    silt_mysql_supply *self = argument;
    return silt_mysql_source_open(self->reading.config, &self->source, err);
}

static silt_status reconnect(silt_mysql_supply *self, silt_error *err) {
    if (!self->opening && silt_steady_ms() >= self->retry_at_ms)
        self->opening = silt_pool_submit(self->pool, open_source, self);
    if (!self->opening || !silt_task_done(self->opening)) return SILT_OK;
    silt_status status = silt_task_wait(SILT_TAKE(self->opening), err);
    return status == SILT_OK ? run_source(self, err) : back_off(self, status, err);
}

/* Polling */

static void note_checkpoint(silt_mysql_supply *self) {
    self->ask_at_ms = silt_steady_ms() + CHECKPOINT_PAUSE_MS;
    if (self->lost_at_ms) silt_log(SILT_LOG_INFO, "MySQL is back");
    self->lost_at_ms = self->back_off_ms = 0;
    free(SILT_TAKE(self->last_failure));
}

/* Other tables' changes move the position too, but that is not worth a commit every time. */
static void offer_mark(silt_mysql_supply *self, silt_step *out) {
    int64_t now_ms = silt_steady_ms();
    bool is_due = self->has_news || (self->has_moved && now_ms >= self->mark_at_ms);
    if (!self->has_ended && !(self->is_settled && is_due)) return;
    out->kind = self->has_ended ? SILT_STEP_END : SILT_STEP_MARK;
    out->position = silt_parts_save(&self->parts);
    self->has_news = self->has_moved = false;
    self->has_marked = true;
    self->mark_at_ms = now_ms + QUIET_MARK_EVERY_MS;
}

static bool has_every_copy(const silt_mysql_supply *self) {
    SILT_EACH(part, &self->streams) {
        if (*part && !(*part)->is_gone && ((*part)->is_copying || !(*part)->has_rows)) return false;
    }
    return true;
}

/* A re-read that was asked for at the last moment takes another run. */
static void note_end(silt_mysql_supply *self) {
    self->has_ended = true;
    SILT_EACH(part, &self->streams) self->has_ended &= !*part || !(*part)->is_void;
    disconnect(self);
}

static silt_status take_event(silt_mysql_supply *self, silt_step *out, bool *is_idle,
                              silt_error *err) {
    SILT_AUTO(silt_event) event = NULL;
    bool ended = false;
    silt_status status = silt_feed_next(self->feed, 0, &event, &ended, err);
    *is_idle = !event;
    if (status != SILT_OK) return back_off(self, status, err);
    if (event && event->kind == SILT_EVENT_CHECKPOINT) note_checkpoint(self);
    if (event) SILT_TRY(silt_mysql_supply_take(self, event, out, err));
    if (ended || (self->reading.kind == SILT_MYSQL_ONE_COPY && has_every_copy(self)))
        note_end(self);
    return SILT_OK;
}

static silt_status poll_mysql(silt_supply *supply, silt_step *out, silt_error *err) {
    silt_mysql_supply *self = (silt_mysql_supply *)supply;
    if (self->emptied) {
        *out = (silt_step){.kind = SILT_STEP_COPIED, .part = SILT_TAKE(self->emptied)->name};
        return SILT_OK;
    }
    if (!self->feed && !self->has_ended) SILT_TRY(reconnect(self, err));
    /* The request stands until there is news, so an idle source has nothing to answer. */
    if (self->feed && silt_steady_ms() >= self->ask_at_ms) {
        self->ask_at_ms = INT64_MAX;
        silt_feed_request_checkpoint(self->feed);
    }
    bool is_idle = false;
    for (int events = 0; !out->kind && !is_idle && events < EVENTS_PER_POLL; events++) {
        is_idle = !self->feed;
        if (self->feed) SILT_TRY(take_event(self, out, &is_idle, err));
        if (!out->kind) offer_mark(self, out);
    }
    return SILT_OK;
}

static int64_t lag_ms(const silt_supply *supply) {
    const silt_mysql_supply *self = (const silt_mysql_supply *)supply;
    return self->feed ? silt_feed_lag_ms(self->feed) : -1;
}

/* Opening */

static silt_status check(silt_supply *supply, silt_error *err) {
    silt_mysql_supply *self = (silt_mysql_supply *)supply;
    return silt_declaration_check_names(&self->format.declared, self->source, err);
}

static silt_status start(silt_supply *supply, const size_t *columns, size_t column_count,
                         const json_t *position, silt_error *err) {
    silt_mysql_supply *self = (silt_mysql_supply *)supply;
    silt_part_format *format = &self->format;
    for (size_t i = 0; i < column_count; i++) SILT_PUSH(&format->columns, columns ? columns[i] : i);
    format->row = silt_type_project(supply->row, format->columns.items, column_count);
    self->has_marked = position != NULL;
    SILT_TRY(position ? silt_parts_restore(&self->parts, position, err) : check(supply, err));
    return run_source(self, err);
}

static void destroy(silt_supply *supply) {
    silt_mysql_supply *self = (silt_mysql_supply *)supply;
    silt_error ignored;
    if (self->opening) (void)!silt_task_wait(self->opening, &ignored);
    disconnect(self);
    silt_pool_free(self->pool);
    silt_parts_clear(&self->parts);
    free((void *)self->streams.items);
    free(self->format.columns.items);
    free(self->last_failure);
    if (self->reading.release) self->reading.release(self->reading.context);
    free(self);
}

bool silt_mysql_is_one_name(const char *pattern) {
    for (const char *at = pattern; at && *at; at++) {
        if (*at == '\\' && ispunct((unsigned char)at[1])) {
            at++;
        } else if (strchr("\\^$.|?*+()[]{}", *at)) {
            return false;
        }
    }
    return pattern != NULL;
}

/* A pattern may come to match more tables. */
static bool is_key_unique(const silt_mysql_supply *self) {
    const silt_mysql_config *config = self->reading.config;
    return !self->format.appends && silt_mysql_is_one_name(config->database) &&
           silt_mysql_is_one_name(config->tables) &&
           silt_declaration_has_key(&self->format.declared, self->source->streams.items);
}

silt_status silt_mysql_supply_open(const silt_mysql_reading *reading, silt_supply **out,
                                   silt_error *err) {
    const silt_mysql_config *config = reading->config;
    silt_declaration declared = reading->declared;
    SILT_TRY(silt_declaration_check(&declared, err));
    silt_mysql_supply *self = SILT_NEW(silt_mysql_supply);
    bool appends = reading->kind != SILT_MYSQL_UPSERTS;
    *self =
        (silt_mysql_supply){.supply = {.start = start,
                                       .poll = poll_mysql,
                                       .destroy = destroy,
                                       .check = check,
                                       .lag_ms = lag_ms,
                                       .row = declared.row,
                                       .mode = appends ? SILT_APPENDS : SILT_UPSERTS,
                                       .is_bounded = config->startup.mode == SILT_START_SNAPSHOT,
                                       .is_unordered = true},
                            .reading = {.kind = reading->kind, .config = config},
                            .format = {.declared = declared, .appends = appends},
                            .pool = silt_pool_new("silt-connect", 1)};
    SILT_AUTO(silt_supply) supply = &self->supply;
    SILT_TRY(open_source(self, err));
    self->format.zone = self->source->zone;
    SILT_EACH(stream, &self->source->streams) SILT_TRY(silt_mysql_supply_admit(self, stream, err));
    for (size_t i = 0; is_key_unique(self) && i < declared.key->count; i++)
        SILT_PUSH(&supply->key, (size_t)silt_type_find_field(declared.row, declared.key->items[i]));
    self->reading = *reading;
    *out = SILT_TAKE(supply);
    return SILT_OK;
}
