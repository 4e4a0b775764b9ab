#include "job/job.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/no_space.h"
#include "job/roster.h"
#include "job/routes.h"

enum {
    OBSERVE_EVERY_MS = 100,
    TEND_EVERY_MS = 1000,
    COMMITS_PER_SAVED_COPY = 10,
    MAX_UNSAVED_COPY_MS = 60000,
    BEHIND_MS = 2000, /* a source tells its lag to the second */
    FIRST_BACK_OFF_MS = 100,
    MAX_BACK_OFF_MS = 5000,
    BOUNDED_PATIENCE_MS = 60000, /* with a source that is unavailable */
    MAX_SETBACK_PAUSE_MS = 60000,
    CLOCK_JUMP_MS = 5000,
};

struct silt_job {
    const silt_job_options *options;
    char name[SILT_JOB_NAME_SIZE];
    silt_routes routes;
    bool has_started; /* it has claimed its tables */
    bool before_images, appends, must_reopen, was_stopped, has_failed;
    silt_notice *notice; /* that it is running */

    int64_t lost_at_ms, back_off_ms; /* 0 while the source is there */
    bool lacks_space;
    int64_t setbacks_since_ms, retried_at_ms; /* of the last series of them */
    int64_t started_ms, clock_offset_ms;      /* the wall clock, and its lead over the steady one */
    silt_error last_error;
    int64_t error_time_ms;

    silt_job_progress progress;
    bool has_news;                       /* for the report */
    int64_t checkpoints, checkpoints_ms; /* since the last report */
    /* When each duty is next due. No checkpoint is, while one has been asked for. */
    int64_t checkpoint_at_ms, observe_at_ms, tend_at_ms, report_at_ms;
    size_t tend_rounds;
};

typedef silt_job job;

void silt_job_free(silt_job *self) {
    if (!self) return;
    silt_feed_free(self->routes.context.feed);
    silt_routes_clear(&self->routes);
    silt_write_group_free(self->routes.context.group);
    silt_notice_free(self->notice);
    free(self);
}

/* Duties that come by the clock */

static silt_status write_report(job *self, bool is_running, silt_error *err) {
    silt_store *store = silt_catalog_store(self->routes.context.target->catalog);
    SILT_LOCAL(silt_report) report = {0};
    /* Without a source the tables are back at their commits, and the last report knows more. */
    if (!self->routes.source) SILT_TRY(silt_report_read(store, self->name, &report, err));
    SILT_EACH(sink, &self->routes.sinks) {
        if (self->routes.source && silt_sink_is_claimed(*sink)) silt_sink_report(*sink, &report);
    }
    report.time_ms = silt_wall_ms();
    report.started_ms = self->started_ms;
    report.lag_ms = self->progress.lag_ms;
    report.commit_ms = (double)self->checkpoints_ms / (double)SILT_MAX(self->checkpoints, 1);
    self->checkpoints = self->checkpoints_ms = 0;
    report.is_running = is_running;
    report.has_failed = self->has_failed;
    report.gives_notice = self->notice != NULL;
    report.is_reconnecting = self->lost_at_ms != 0;
    report.error = self->error_time_ms ? self->last_error.message : NULL;
    report.error_time_ms = self->error_time_ms;
    self->has_news = false;
    self->report_at_ms = silt_steady_ms() + SILT_REPORT_EVERY_MS;
    return silt_report_write(store, self->name, &report, err);
}

static void tell_meter(const job *self) {
    silt_meter *meter = self->options->meter;
    if (!meter) return;
    const silt_feed *feed = self->routes.context.feed;
    silt_meter_set_lag(meter, feed ? silt_feed_lag_ms(feed) : -1);
    silt_meter_set_waiting(meter, self->lost_at_ms || self->lacks_space);
    if (!self->routes.source) return;
    SILT_EACH(sink, &self->routes.sinks) silt_sink_tell_progress(*sink);
}

static void observe(job *self) {
    tell_meter(self);
    silt_feed *feed = self->routes.context.feed;
    silt_job_progress *progress = &self->progress;
    *progress = (silt_job_progress){.changes = progress->changes,
                                    .lag_ms = feed ? silt_feed_lag_ms(feed) : progress->lag_ms,
                                    .is_reconnecting = self->lost_at_ms != 0};
    SILT_EACH(inlet, &self->routes.inlets) {
        if (!*inlet) continue;
        silt_stream_report stream = silt_inlet_report(*inlet);
        progress->tables++;
        progress->tables_ready += stream.phase >= SILT_STREAM_FOLLOWING;
        if (stream.phase != SILT_STREAM_COPYING ||
            stream.row_estimate < progress->copy_row_estimate)
            continue;
        progress->copying = stream.source;
        progress->copy_rows = stream.copied_rows;
        progress->copy_row_estimate = stream.row_estimate;
        progress->copy_ms = silt_inlet_copy_ms(*inlet);
    }
    if (self->options->observe(self->options->context, progress)) return;
    self->was_stopped = true;
    if (feed) silt_feed_request_stop(feed);
}

static bool is_due(int64_t *at_ms, int64_t now_ms, int64_t every_ms) {
    if (now_ms < *at_ms) return false;
    *at_ms = now_ms + every_ms;
    return true;
}

/* A remote store's requests cost money, so there it follows the commit interval. */
static int64_t tend_every_ms(const job *self) {
    if (!silt_catalog_store(self->routes.context.target->catalog)->is_remote) return TEND_EVERY_MS;
    return SILT_MAX(TEND_EVERY_MS, SILT_MIN(self->options->interval_ms, SILT_REPORT_EVERY_MS));
}

/* The last report's time is wrong after a jump, and so may be much else that goes by the clock. */
static void watch_clock(job *self) {
    int64_t before_ms = silt_steady_ms(), offset_ms = silt_wall_ms() - before_ms;
    if (silt_steady_ms() - before_ms > OBSERVE_EVERY_MS) return; /* it was paused in between */
    int64_t jump_ms = offset_ms - self->clock_offset_ms;
    self->clock_offset_ms = offset_ms;
    if (llabs(jump_ms) < CLOCK_JUMP_MS) return;
    silt_log(SILT_LOG_WARN, "the clock has jumped %s by %lld s", jump_ms < 0 ? "back" : "ahead",
             (llabs(jump_ms) + 500) / 1000);
    self->has_news = true;
}

static silt_status do_duties(job *self, int64_t now_ms, silt_error *err) {
    size_t were_ready = self->progress.tables_ready;
    if (is_due(&self->observe_at_ms, now_ms, OBSERVE_EVERY_MS)) observe(self);
    self->has_news |= self->progress.tables_ready != were_ready || self->progress.copying;
    if (!is_due(&self->tend_at_ms, now_ms, tend_every_ms(self))) return SILT_OK;
    watch_clock(self);
    SILT_TRY(silt_sinks_tend(&self->routes.sinks, self->tend_rounds++, err));
    /* A bounded run could be at its end already, and takes only the requests that it started with.
     */
    SILT_TRY(silt_routes_serve_requests(&self->routes, !self->options->once, err));
    return self->has_news || now_ms >= self->report_at_ms ? write_report(self, true, err) : SILT_OK;
}

/* One run of the source */

/* All checks come before any claim, which would stop a run that is doing no wrong. */
static silt_status start(job *self, silt_error *err) {
    const silt_job_options *options = self->options;
    silt_routes *routes = &self->routes;
    const silt_target *target = routes->context.target;
    silt_source *source = NULL;
    SILT_TRY(options->open_source(options->source_config, &source, err));
    SILT_AUTO_FREE char *identity = silt_sprintf(
        "%s %s.%s%s%s", source->identity, target->database ? target->database : "",
        target->naming.prefix ? target->naming.prefix : "", target->table ? target->table : "",
        target->naming.suffix ? target->naming.suffix : "");
    silt_job_name(identity, self->name);
    silt_status status = silt_routes_attach(routes, source, err);
    if (status == SILT_OK) observe(self);
    if (status != SILT_OK || self->was_stopped) {
        silt_error ignored;
        (void)!silt_routes_detach(routes, &ignored);
        return status;
    }
    self->before_images |= silt_routes_need_before_images(routes);
    /* A table without a key would get a row twice, and all of them again from a re-read. */
    self->appends |= silt_routes_append(routes);
    routes->context.feed = silt_feed_new(
        source, (silt_feed_options){.interval_ms = options->interval_ms,
                                    .bounded = options->once,
                                    .before_images = self->before_images,
                                    .copies_keep_rows = silt_routes_keep_rows(routes),
                                    .exact_copies = self->appends,
                                    .rereads_wait = options->rereads_wait || self->appends});
    if (!self->notice) {
        self->notice = silt_roster_enter(silt_catalog_store(target->catalog), self->name);
        self->started_ms = silt_wall_ms();
    }
    SILT_TRY(silt_routes_resume(routes, err));
    SILT_TRY(silt_routes_serve_requests(routes, true, err));
    for (size_t i = 0; options->rereads_all && !self->has_started && i < routes->inlets.count; i++)
        silt_inlet_start_anew(routes->inlets.items[i]);
    self->has_started = self->has_news = true;
    silt_feed_start(routes->context.feed);
    return SILT_OK;
}

static bool has_inlet(const job *self, size_t stream) {
    return stream < self->routes.inlets.count && self->routes.inlets.items[stream];
}

/* Commits start an interval apart, but leave half of it for rows however long they take. A job that
 * is behind gains nothing by haste, and leaves a whole one. */
static void schedule_checkpoint(job *self, int64_t last_start_ms) {
    int64_t interval_ms = self->options->interval_ms;
    bool is_behind = self->options->once || silt_feed_lag_ms(self->routes.context.feed) > BEHIND_MS;
    int64_t pause_ms =
        is_behind ? interval_ms : SILT_MAX(interval_ms / 2, self->options->min_pause_ms);
    self->checkpoint_at_ms = SILT_MAX(last_start_ms + interval_ms, silt_steady_ms() + pause_ms);
}

static silt_status take(job *self, const silt_event *event, silt_error *err) {
    int64_t start_ms = silt_steady_ms();
    bool is_new = event->kind != SILT_EVENT_CHECKPOINT && !has_inlet(self, event->stream);
    SILT_TRY(silt_routes_take(&self->routes, event, err));
    /* A table that is in no report looks abandoned, and 'silt verify --repair' would take it. */
    if (is_new && has_inlet(self, event->stream)) SILT_TRY(write_report(self, true, err));
    if (event->kind == SILT_EVENT_ROWS) {
        const silt_sink *sink = silt_inlet_sink(self->routes.inlets.items[event->stream]);
        silt_meter_add_rows(self->options->meter, silt_sink_name(sink), event->rows->rows);
        if (!event->is_copied) self->progress.changes += (int64_t)event->rows->rows;
    } else if (event->kind == SILT_EVENT_CHECKPOINT) {
        self->checkpoints++;
        self->checkpoints_ms += silt_steady_ms() - start_ms;
        schedule_checkpoint(self, start_ms);
        if (self->lost_at_ms) silt_log(SILT_LOG_INFO, "the source is back");
        if (self->lacks_space) silt_log(SILT_LOG_INFO, "the disk has space again");
        self->has_news |= self->lost_at_ms != 0;
        self->lacks_space = false;
        self->lost_at_ms = self->back_off_ms = 0;
    } else if (event->kind != SILT_EVENT_MOVED) {
        self->has_news = true;
        /* One shard's new key is the table's, so the other shards may need them now. */
        self->must_reopen = !self->before_images && silt_routes_need_before_images(&self->routes);
        self->before_images |= self->must_reopen;
        self->must_reopen |=
            !self->appends && silt_inlet_appends(self->routes.inlets.items[event->stream]);
    }
    return SILT_OK;
}

static silt_status follow(job *self, silt_error *err) {
    silt_feed *feed = self->routes.context.feed;
    bool recovers = self->lost_at_ms || self->lacks_space;
    self->checkpoint_at_ms = silt_steady_ms() + (recovers ? 0 : self->options->interval_ms);
    for (bool ended = false; !ended && !self->must_reopen;) {
        int64_t now_ms = silt_steady_ms();
        if (now_ms >= self->checkpoint_at_ms) {
            self->checkpoint_at_ms = INT64_MAX;
            silt_feed_request_checkpoint(feed);
        }
        SILT_TRY(do_duties(self, now_ms, err));
        int64_t wait_ms = SILT_MIN(self->checkpoint_at_ms, self->observe_at_ms) - now_ms;
        SILT_AUTO(silt_event) event = NULL;
        SILT_TRY(silt_feed_next(feed, wait_ms, &event, &ended, err));
        if (event) SILT_TRY(take(self, event, err));
    }
    SILT_EACH(sink, &self->routes.sinks) {
        if (self->must_reopen || self->was_stopped) break;
        SILT_TRY_ON(*sink, silt_sink_defer_rereads(*sink, &self->must_reopen, err), err);
    }
    return SILT_OK;
}

static void note_error(job *self, const silt_error *err) {
    self->last_error = *err;
    self->error_time_ms = silt_wall_ms();
}

static silt_status let_go(job *self, silt_error *err) {
    silt_feed_free(SILT_TAKE(self->routes.context.feed));
    self->must_reopen = false;
    SILT_TRY(write_report(self, true, err));
    return silt_routes_detach(&self->routes, err);
}

/* Every run of the source starts from what is committed, as a new process would. */
static silt_status back_off(job *self, silt_error *err) {
    int64_t now_ms = silt_steady_ms();
    if (!self->lost_at_ms) self->lost_at_ms = now_ms;
    if (self->options->once && now_ms - self->lost_at_ms >= BOUNDED_PATIENCE_MS)
        return silt_error_status(err);
    if (strcmp(self->last_error.message, err->message) != 0 || !self->back_off_ms) {
        silt_log(SILT_LOG_WARN, "%s; trying again", err->message);
    }
    note_error(self, err);
    silt_meter_count_error(self->options->meter);
    SILT_TRY(let_go(self, err));
    self->back_off_ms =
        SILT_MIN(SILT_MAX(2 * self->back_off_ms, FIRST_BACK_OFF_MS), MAX_BACK_OFF_MS);
    for (int64_t until_ms = now_ms + self->back_off_ms; now_ms < until_ms && !self->was_stopped;
         now_ms = silt_steady_ms()) {
        SILT_TRY(do_duties(self, now_ms, err));
        silt_sleep_ms(SILT_MIN(until_ms - now_ms, OBSERVE_EVERY_MS));
    }
    return SILT_OK;
}

static silt_status check_none_waits(const job *self, silt_error *err) {
    SILT_EACH(inlet, &self->routes.inlets) {
        if (!*inlet) continue;
        silt_stream_report stream = silt_inlet_report(*inlet);
        if (stream.phase == SILT_STREAM_GONE || !stream.reason) continue;
        return silt_fail_cure(
            err, SILT_ESOURCE, "allow that with 'silt reread', and run the command again",
            "%s is not up to date, and has to be read again: %s", stream.source, stream.reason);
    }
    return SILT_OK;
}

static silt_status finish(job *self, silt_error *err) {
    if (!self->has_started) return SILT_OK;
    /* A job that only ever runs briefly must still leave its tables compacted. */
    bool is_complete = !self->was_stopped;
    SILT_EACH(sink, &self->routes.sinks)
        SILT_TRY_ON(*sink, silt_sink_finish(*sink, is_complete, err), err);
    SILT_TRY(silt_routes_serve_requests(&self->routes, false, err));
    if (is_complete) silt_feed_set_change_time(self->routes.context.feed, 0);
    observe(self);
    SILT_TRY(write_report(self, false, err));
    return is_complete ? check_none_waits(self, err) : SILT_OK;
}

/* `status` is that of the first start. */
static silt_status run(job *self, silt_status status, silt_error *err) {
    for (;; status = start(self, err)) {
        if (status == SILT_OK && self->routes.source) status = follow(self, err);
        if (status == SILT_EUNAVAILABLE && self->has_started) {
            SILT_TRY(back_off(self, err));
        } else {
            SILT_TRY(status);
            if (!self->must_reopen) return finish(self, err);
            SILT_TRY(let_go(self, err));
        }
        if (self->was_stopped) return finish(self, err);
    }
}

/* Setbacks: errors of the lake's that pass. Nothing in memory can be trusted after one. */

static bool is_setback(const job *self, const silt_error *err) {
    if (self->was_stopped || !self->has_started) return false;
    SILT_EACH(sink, &self->routes.sinks) {
        if (silt_sink_is_outdated(*sink)) return true;
    }
    return silt_error_is_no_space(err) && !self->options->once;
}

/* Each try may read much from the source before it fails, so they get rarer as a series goes on. */
static void sit_out(job *self) {
    int64_t now_ms = silt_steady_ms();
    if (!self->retried_at_ms || now_ms - self->retried_at_ms > 10 * (int64_t)MAX_SETBACK_PAUSE_MS)
        self->setbacks_since_ms = now_ms;
    int64_t pause_ms = FIRST_BACK_OFF_MS + (now_ms - self->setbacks_since_ms) / 16;
    self->retried_at_ms = now_ms + SILT_MIN(pause_ms, MAX_SETBACK_PAUSE_MS);
    for (; now_ms < self->retried_at_ms && !self->was_stopped; now_ms = silt_steady_ms()) {
        silt_sleep_ms(SILT_MIN(self->retried_at_ms - now_ms, OBSERVE_EVERY_MS));
        observe(self);
    }
}

static silt_status start_over(job *self, silt_error *err) {
    bool lacks_space = silt_error_is_no_space(err);
    if (!lacks_space || !self->lacks_space) {
        silt_log(SILT_LOG_WARN, "%s; %s", err->message,
                 lacks_space ? "waiting for space" : "going back to the last commit");
    }
    self->lacks_space |= lacks_space;
    self->must_reopen = false;
    note_error(self, err);
    silt_meter_count_error(self->options->meter);
    silt_feed_free(SILT_TAKE(self->routes.context.feed));
    silt_routes_close(&self->routes);
    silt_error ignored;
    (void)!write_report(self, true, &ignored);
    sit_out(self);
    if (self->was_stopped) return silt_error_status(err);
    SILT_TRY(silt_routes_reopen(&self->routes, err));
    return run(self, start(self, err), err);
}

static silt_status explain(job *self, silt_status status, silt_error *err) {
    if (status == SILT_OK || status == SILT_EFENCED) return status;
    SILT_EACH(sink, &self->routes.sinks) {
        if (silt_sink_blame_newer_run(*sink, err)) return SILT_EFENCED;
    }
    return status;
}

static job *job_new(const silt_target *target, const silt_job_options *options) {
    job *self = SILT_NEW(silt_job);
    self->options = options;
    self->routes.context = (silt_sink_context){
        .target = target,
        .job = self->name,
        .meter = options->meter,
        .group = silt_write_group_new(options->write_memory ? options->write_memory
                                                            : SILT_DEFAULT_WRITE_MEMORY),
        .save_every_ms =
            SILT_MIN(options->interval_ms * COMMITS_PER_SAVED_COPY, MAX_UNSAVED_COPY_MS)};
    silt_write_group_set_meter(self->routes.context.group, options->meter);
    self->clock_offset_ms = silt_wall_ms() - silt_steady_ms();
    return self;
}

silt_status silt_job_prepare(const silt_target *target, const silt_job_options *options,
                             silt_error *err) {
    SILT_AUTO(silt_job) self = job_new(target, options);
    silt_source *source = NULL;
    SILT_TRY(options->open_source(options->source_config, &source, err));
    SILT_TRY(silt_routes_attach(&self->routes, source, err));
    SILT_EACH(sink, &self->routes.sinks) SILT_TRY_ON(*sink, silt_sink_create(*sink, err), err);
    tell_meter(self);
    return SILT_OK;
}

silt_status silt_job_open(const silt_target *target, const silt_job_options *options,
                          silt_job **out, silt_error *err) {
    SILT_AUTO(silt_job) self = job_new(target, options);
    SILT_TRY(explain(self, start(self, err), err));
    *out = SILT_TAKE(self);
    return SILT_OK;
}

silt_status silt_job_follow(silt_job *self, silt_error *err) {
    silt_status status = explain(self, run(self, SILT_OK, err), err);
    while (status != SILT_OK && status != SILT_EFENCED && is_setback(self, err))
        status = explain(self, start_over(self, err), err);
    if (status == SILT_OK || status == SILT_EFENCED || !self->has_started) return status;
    /* A commit may have failed, so positions are left as they were last reported. */
    silt_error ignored;
    note_error(self, err);
    silt_feed_free(SILT_TAKE(self->routes.context.feed));
    silt_source_free(SILT_TAKE(self->routes.source));
    self->lost_at_ms = 0;
    self->has_failed = true;
    (void)!write_report(self, false, &ignored);
    return status;
}

silt_status silt_job_run(const silt_target *target, const silt_job_options *options,
                         silt_error *err) {
    SILT_AUTO(silt_job) self = NULL;
    SILT_TRY(silt_job_open(target, options, &self, err));
    return silt_job_follow(self, err);
}
