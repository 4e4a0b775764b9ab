/* The changes come from the source that a sync would run, resumed at the lake's marks. They serve
 * only to excuse a disagreement, and only by agreeing with what the server has spelled. */
#include "base/log.h"
#include "job/verify/internal.h"
#include "source/feed.h"
#include "source/mysql/source.h"

enum { HEARTBEAT_INTERVAL_MS = 1000, POLL_MS = 1000 };

typedef struct {
    silt_shard *shard; /* NULL once its changes are of no use */
    bool has_shape, has_same_columns;
} lane;

typedef struct {
    silt_comparison *comparison;
    silt_mysql_selection selection;
    silt_source *source;
    silt_feed *feed;
    SILT_VEC(lane) lanes; /* by stream */
    size_t open_lanes;
    silt_log_level threshold;
} replay;

static void replay_clear(replay *self) {
    silt_feed_free(self->feed);
    silt_source_free(self->source);
    silt_mysql_selection_clear(&self->selection);
    free(self->lanes.items);
    silt_log_set_threshold(self->threshold);
}

/* Rows that no sync has written have no position, and differ as they stand. */
static bool needs_replay(const silt_shard *shard) {
    return !silt_shard_agrees(shard) && !shard->doubt && shard->state;
}

static void doubt_unplaced(const silt_comparison *self, silt_shard *shard) {
    const silt_stream_state *state = shard->state;
    if (silt_shard_agrees(shard) || (state && state->mark.position && !state->mark.progress))
        return;
    if (state || shard->told) {
        silt_shard_doubt(shard, state && state->has_rows
                                    ? "the sync has not finished reading it again"
                                    : "the sync has not finished its first copy");
    } else if (silt_may_be_taken_up(self->verifier, &self->roster,
                                    self->subject->finding.database)) {
        silt_shard_doubt(shard, "a running sync may not have come to it yet");
        self->subject->may_clear_up = true;
    }
}

static silt_status open_source(replay *self, silt_error *err) {
    const silt_verifier *verifier = self->comparison->verifier;
    if (verifier->target->merges)
        return silt_mysql_source_open(verifier->config, &self->source, err);
    const silt_stream *shape = &self->comparison->shards.items[0]->table.shape;
    SILT_LOCAL(silt_strings) tables = {0};
    silt_strings_add(&tables, shape->table);
    silt_mysql_select_tables(verifier->config, shape->database, &tables, &self->selection);
    return silt_mysql_source_open(&self->selection.config, &self->source, err);
}

/* A stream that is not resumed would be copied, so it is left waiting for approval. */
static silt_status add_lane(replay *self, size_t stream, silt_error *err) {
    silt_comparison *comparison = self->comparison;
    silt_source *source = self->source;
    SILT_AUTO_FREE char *name = silt_stream_name(&source->streams.items[stream]);
    void *found = silt_map_get(&comparison->by_name, silt_slice_of(name));
    silt_shard *shard = found == &comparison->by_name ? NULL : found;
    if (shard && needs_replay(shard) &&
        source->check(source, shard->state->mark.detail, err) != SILT_OK) {
        silt_shard_doubt(shard, "%s", err->message);
        shard->is_foreign = true;
    }
    if (shard && !needs_replay(shard)) shard = NULL;
    SILT_PUSH(&self->lanes, (lane){.shard = shard});
    if (!shard) {
        silt_feed_request_reread(self->feed, (silt_reread){stream, "it is not compared", false});
        return SILT_OK;
    }
    self->open_lanes++;
    silt_stream_mark mark = shard->state->mark;
    mark.stream = stream;
    mark.position =
        silt_roster_position(&comparison->roster, &comparison->look.state, shard->state);
    return source->resume(source, &mark, err);
}

static void close_lane(replay *self, lane *which, const char *doubt, const char *reason) {
    silt_shard_doubt(SILT_TAKE(which->shard), "%s%s", doubt, reason ? reason : "");
    self->open_lanes--;
}

static bool has_same_columns(const silt_type *a, const silt_type *b) {
    if (!silt_type_same_values(a, b)) return false;
    for (size_t i = 0; i < a->field_count; i++) {
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0) return false;
    }
    return true;
}

/* A sync makes up for cascades by itself, unless it has said that it will not. */
static bool is_left_astray(const silt_comparison *self, const silt_shard *shard) {
    const silt_finding *finding = &self->subject->finding;
    const silt_known_job *job =
        silt_roster_owner(&self->roster, finding->database, finding->table, &self->look.state);
    const silt_stream_report *told =
        silt_job_stream(job, finding->database, finding->table, shard->name);
    return told && told->phase == SILT_STREAM_FOLLOWING && told->reason;
}

static silt_status take(replay *self, const silt_event *event, silt_error *err) {
    const char *altered = "its columns have changed since the lake's position";
    if (event->kind == SILT_EVENT_CHECKPOINT || event->stream >= self->lanes.count) return SILT_OK;
    lane *to = &self->lanes.items[event->stream];
    if (!to->shard) return SILT_OK;
    switch (event->kind) {
    case SILT_EVENT_SHAPE:
        to->has_same_columns = has_same_columns(event->shape.row, to->shard->table.shape.row);
        if (to->has_shape) close_lane(self, to, altered, NULL);
        to->has_shape = true;
        break;
    case SILT_EVENT_ROWS:
        if (!to->has_same_columns) {
            close_lane(self, to, altered, NULL);
        } else if (to->shard->is_comparable && event->rows->rows) {
            return silt_shard_post(self->comparison, to->shard, event->rows, true, err);
        }
        break;
    case SILT_EVENT_ASTRAY:
        if (!is_left_astray(self->comparison, to->shard)) close_lane(self, to, "", event->reason);
        break;
    case SILT_EVENT_GONE:
    case SILT_EVENT_MOVED:
        close_lane(self, to, "it was dropped while it was being compared", NULL);
        break;
    default: close_lane(self, to, "the sync has to read it again: ", event->reason);
    }
    return SILT_OK;
}

static silt_status run(replay *self, silt_error *err) {
    SILT_TRY(open_source(self, err));
    self->feed =
        silt_feed_new(self->source, (silt_feed_options){.interval_ms = HEARTBEAT_INTERVAL_MS,
                                                        .bounded = true,
                                                        .before_images = true,
                                                        .rereads_wait = true});
    for (size_t i = 0; i < self->source->streams.count; i++) SILT_TRY(add_lane(self, i, err));
    if (self->open_lanes) silt_feed_start(self->feed);
    for (bool ended = false; !ended && self->open_lanes;) {
        SILT_AUTO(silt_event) event = NULL;
        SILT_TRY(silt_feed_next(self->feed, POLL_MS, &event, &ended, err));
        if (event) SILT_TRY(take(self, event, err));
    }
    return SILT_OK;
}

static bool was_replayed(const replay *self, const silt_shard *shard) {
    SILT_EACH(each, &self->lanes) {
        if (each->shard == shard) return each->has_shape;
    }
    return false;
}

silt_status silt_comparison_replay(silt_comparison *comparison, silt_error *err) {
    bool is_needed = false;
    SILT_EACH(shard, &comparison->shards) {
        doubt_unplaced(comparison, *shard);
        is_needed |= needs_replay(*shard);
    }
    if (!is_needed) return SILT_OK;
    /* What the source logs is a sync's news. */
    SILT_LOCAL(replay) self = {.comparison = comparison,
                               .threshold = silt_log_set_threshold(SILT_LOG_FATAL)};
    silt_status status = run(&self, err);
    if (status == SILT_EUNAVAILABLE || status == SILT_EIO) return status;
    SILT_EACH(shard, &comparison->shards) {
        if (!needs_replay(*shard) || (status == SILT_OK && was_replayed(&self, *shard))) continue;
        silt_shard_doubt(*shard, "its changes since the lake's position cannot be read: %s",
                         status == SILT_OK ? "it is gone" : err->message);
    }
    return SILT_OK;
}
