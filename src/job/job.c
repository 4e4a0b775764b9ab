#include "job/job.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "job/sink.h"
#include "source/feed.h"

enum {
    OBSERVE_EVERY_MS = 100,
    TEND_EVERY_MS = 1000,
    SAVE_POSITIONS_EVERY_MS = 10000,
};

typedef struct {
    silt_sink *sink;  /* NULL for a stream that has not appeared */
    json_t *advanced; /* a position past its last commit, with no changes between; or NULL */
    bool is_ready;
} route;

typedef struct {
    silt_source *source;
    const silt_target *target;
    const silt_job_options *options;
    char name[SILT_JOB_NAME_SIZE];
    silt_write_group *group;
    SILT_VEC(route) routes; /* by stream */
    silt_feed *feed;
    bool before_images;
    bool has_unsaved_positions;
    bool was_stopped;

    silt_job_progress progress;
    int64_t copy_started_ms;
    /* When each duty is next due. No checkpoint is, while one has been asked for. */
    int64_t checkpoint_at_ms, observe_at_ms, tend_at_ms, save_at_ms;
} job;

static void job_clear(job *self) {
    silt_feed_free(self->feed);
    SILT_EACH(each, &self->routes) {
        silt_sink_free(each->sink);
        json_decref(each->advanced);
    }
    SILT_VEC_CLEAR(&self->routes);
    silt_write_group_free(self->group);
}

#define TRY_ON(sink, call, err)                                                                    \
    SILT_TRY_CTX((call), (err), "cannot write the lake's %s", silt_sink_name(sink))

/* Starting */

static silt_status check_origin(const job *self, const silt_sink *sink, const silt_stream *shape,
                                silt_error *err) {
    const json_t *detail = silt_sink_state(sink)->detail;
    if (detail) TRY_ON(sink, self->source->check(self->source, shape, detail, err), err);
    return SILT_OK;
}

static silt_status open_route(job *self, size_t stream, const silt_stream *shape, silt_error *err) {
    if (self->target->table && self->progress.tables) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "narrow the pattern to one table, or use 'silt sync' for several",
                              "%s.%s is a second table that matches, and Silt cannot merge tables",
                              shape->database, shape->table);
    }
    while (self->routes.count <= stream) SILT_PUSH(&self->routes, (route){0});
    self->progress.tables++;
    route *to = &self->routes.items[stream];
    SILT_TRY(silt_sink_open(self->target, self->name, shape, &to->sink, err));
    return check_origin(self, to->sink, shape, err);
}

static silt_status claim_route(job *self, size_t stream, const silt_stream *shape,
                               silt_error *err) {
    silt_sink *sink = self->routes.items[stream].sink;
    TRY_ON(sink, silt_sink_claim(sink, shape, self->group, err), err);
    return check_origin(self, sink, shape, err);
}

typedef silt_map job_files; /* by name */

static void job_files_clear(job_files *files) {
    SILT_EACH(entry, &files->entries) json_decref(entry->value);
    silt_map_clear(files);
}

static silt_status resume_route(job *self, size_t stream, job_files *files, silt_error *err) {
    route *to = &self->routes.items[stream];
    const silt_table_state *state = silt_sink_state(to->sink);
    if (!state->position) return SILT_OK;
    if (!silt_sink_can_resume(to->sink)) {
        silt_log(SILT_LOG_WARN, "reading %s again: its columns changed after its last commit",
                 silt_sink_name(to->sink));
        return SILT_OK;
    }
    json_t *positions = silt_map_get(files, silt_slice_of(state->job));
    if (!positions) {
        silt_store *store = silt_catalog_store(self->target->catalog);
        SILT_TRY(silt_job_file_read(store, state->job, &positions, err));
        silt_map_put(files, silt_slice_of(state->job), positions);
    }
    to->advanced = json_incref(json_object_get(positions, state->commit));
    const json_t *position = to->advanced ? to->advanced : state->position;
    return self->source->resume(self->source, stream, position, state->detail, err);
}

/* All checks come before any claim, which would stop a run that is doing no wrong. */
static silt_status start(job *self, silt_error *err) {
    silt_source *source = self->source;
    for (size_t i = 0; i < source->streams.count; i++) {
        SILT_TRY(open_route(self, i, &source->streams.items[i], err));
    }
    SILT_LOCAL(job_files) files = {0};
    for (size_t i = 0; i < source->streams.count; i++) {
        silt_sink *sink = self->routes.items[i].sink;
        SILT_TRY(claim_route(self, i, &source->streams.items[i], err));
        TRY_ON(sink, resume_route(self, i, &files, err), err);
        /* A stream resumes in the shape that it had then, which may have another key. */
        self->before_images |= silt_sink_state(sink)->before_images ||
                               silt_sink_needs_before_images(sink, &source->streams.items[i]);
    }
    self->feed =
        silt_feed_start(source, (silt_feed_options){.interval_ms = self->options->interval_ms,
                                                    .bounded = self->options->once,
                                                    .before_images = self->before_images});
    return SILT_OK;
}

/* Events */

static void set_ready(job *self, route *to, bool is_ready) {
    self->progress.tables_ready += (size_t)is_ready - (size_t)to->is_ready;
    to->is_ready = is_ready;
}

static silt_status on_shape(job *self, const silt_event *event, silt_error *err) {
    bool restarts = event->kind == SILT_EVENT_RESTART;
    if (event->stream >= self->routes.count || !self->routes.items[event->stream].sink) {
        SILT_TRY(open_route(self, event->stream, &event->shape, err));
        SILT_TRY(claim_route(self, event->stream, &event->shape, err));
    }
    route *to = &self->routes.items[event->stream];
    TRY_ON(to->sink, silt_sink_reshape(to->sink, &event->shape, restarts, err), err);
    if (!self->before_images && silt_sink_needs_before_images(to->sink, &event->shape)) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED, "run the same command again",
            "%s now needs the old row of each update, which this run does not read",
            silt_sink_name(to->sink));
    }
    if (!restarts) return SILT_OK;
    set_ready(self, to, false);
    self->progress.copying = silt_sink_name(to->sink);
    self->progress.copy_rows = 0;
    self->progress.copy_row_estimate = event->shape.row_estimate;
    self->copy_started_ms = silt_steady_ms();
    silt_log(SILT_LOG_INFO, "copying %s, about %" PRId64 " rows", self->progress.copying,
             event->shape.row_estimate);
    return SILT_OK;
}

static void on_copied(job *self) {
    silt_log(SILT_LOG_INFO, "copied %s: %" PRId64 " rows in %.1f s", self->progress.copying,
             self->progress.copy_rows, (double)(silt_steady_ms() - self->copy_started_ms) / 1000);
    self->progress.copying = NULL;
}

static silt_status on_rows(job *self, const silt_event *event, silt_error *err) {
    silt_sink *sink = self->routes.items[event->stream].sink;
    bool is_copied = self->progress.copying == silt_sink_name(sink);
    *(is_copied ? &self->progress.copy_rows : &self->progress.changes) +=
        (int64_t)event->rows->rows;
    TRY_ON(sink, silt_sink_write(sink, event->rows, err), err);
    return SILT_OK;
}

static silt_status on_checkpoint(job *self, const silt_event *event, silt_error *err) {
    self->checkpoint_at_ms = silt_steady_ms() + self->options->interval_ms;
    self->progress.copying = NULL; /* a copy that was given up has no COPIED */
    SILT_EACH(mark, &event->marks) {
        route *to = &self->routes.items[mark->stream];
        bool committed = false;
        TRY_ON(to->sink,
               silt_sink_checkpoint(to->sink, event->position, mark->detail, &committed, err), err);
        set_ready(self, to, true);
        const json_t *known = to->advanced ? to->advanced : silt_sink_state(to->sink)->position;
        if (!committed && json_equal(known, event->position)) continue;
        json_decref(to->advanced);
        to->advanced = committed ? NULL : json_incref(event->position);
        self->has_unsaved_positions |= !committed;
    }
    return SILT_OK;
}

static silt_status on_event(job *self, const silt_event *event, silt_error *err) {
    switch (event->kind) {
    case SILT_EVENT_ROWS: return on_rows(self, event, err);
    case SILT_EVENT_CHECKPOINT: return on_checkpoint(self, event, err);
    case SILT_EVENT_COPIED: on_copied(self); return SILT_OK;
    default: return on_shape(self, event, err);
    }
}

/* Duties that come by the clock */

static silt_status save_positions(job *self, silt_error *err) {
    if (!self->has_unsaved_positions) return SILT_OK;
    self->has_unsaved_positions = false;
    SILT_AUTO(json_t) positions = json_object();
    SILT_EACH(each, &self->routes) {
        if (each->advanced)
            json_object_set(positions, silt_sink_state(each->sink)->commit, each->advanced);
    }
    return silt_job_file_write(silt_catalog_store(self->target->catalog), self->name, positions,
                               err);
}

static void observe(job *self) {
    self->progress.copy_ms = silt_steady_ms() - self->copy_started_ms;
    self->progress.lag_ms = silt_feed_lag_ms(self->feed);
    if (self->options->observe(self->options->context, &self->progress)) return;
    self->was_stopped = true;
    silt_feed_request_stop(self->feed);
}

static bool is_due(int64_t *at_ms, int64_t now_ms, int64_t every_ms) {
    if (now_ms < *at_ms) return false;
    *at_ms = now_ms + every_ms;
    return true;
}

static silt_status do_duties(job *self, int64_t now_ms, silt_error *err) {
    if (now_ms >= self->checkpoint_at_ms) {
        self->checkpoint_at_ms = INT64_MAX;
        silt_feed_request_checkpoint(self->feed);
    }
    if (is_due(&self->observe_at_ms, now_ms, OBSERVE_EVERY_MS)) observe(self);
    if (is_due(&self->tend_at_ms, now_ms, TEND_EVERY_MS)) {
        SILT_EACH(each, &self->routes) {
            if (each->sink) TRY_ON(each->sink, silt_sink_tend(each->sink, err), err);
        }
    }
    return is_due(&self->save_at_ms, now_ms, SAVE_POSITIONS_EVERY_MS) ? save_positions(self, err)
                                                                      : SILT_OK;
}

static silt_status follow(job *self, silt_error *err) {
    self->checkpoint_at_ms = silt_steady_ms() + self->options->interval_ms;
    for (bool ended = false; !ended;) {
        int64_t now_ms = silt_steady_ms();
        SILT_TRY(do_duties(self, now_ms, err));
        int64_t wait_ms = SILT_MIN(self->checkpoint_at_ms, self->observe_at_ms) - now_ms;
        SILT_AUTO(silt_event) event = NULL;
        SILT_TRY(silt_feed_next(self->feed, wait_ms, &event, &ended, err));
        if (event) SILT_TRY(on_event(self, event, err));
    }
    return SILT_OK;
}

static silt_status finish(job *self, silt_error *err) {
    /* A job that only ever runs briefly must still leave its tables compacted. */
    bool finish_compaction = !self->was_stopped;
    SILT_EACH(each, &self->routes) {
        if (each->sink)
            TRY_ON(each->sink, silt_sink_finish(each->sink, finish_compaction, err), err);
    }
    SILT_TRY(save_positions(self, err));
    if (!self->was_stopped) silt_feed_set_change_time(self->feed, 0);
    observe(self);
    return SILT_OK;
}

silt_status silt_job_run(silt_source *source, const silt_target *target,
                         const silt_job_options *options, silt_error *err) {
    SILT_LOCAL(job) self = {.source = source,
                            .target = target,
                            .options = options,
                            .group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY)};
    SILT_AUTO_FREE char *identity =
        silt_sprintf("%s %s.%s", source->identity, target->database ? target->database : "",
                     target->table ? target->table : "");
    silt_job_name(identity, self.name);
    SILT_TRY(start(&self, err));
    SILT_TRY(follow(&self, err));
    return finish(&self, err);
}
