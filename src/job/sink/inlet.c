#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "job/sink/internal.h"
#include "table/layout.h"

void silt_inlet_free(silt_inlet *inlet) {
    silt_draft_free(inlet->draft);
    silt_projection_clear(&inlet->projection);
    silt_tally_clear(&inlet->occurrences);
    silt_stream_mark_clear(&inlet->held_mark);
    free(inlet->sources.items);
    free(inlet->reason);
    free(inlet);
}

silt_sink *silt_inlet_sink(const silt_inlet *inlet) {
    return inlet->sink;
}

const silt_stream_state *silt_inlet_state(const silt_inlet *inlet) {
    return inlet->state;
}

const silt_projection *silt_inlet_projection(const silt_inlet *inlet) {
    return &inlet->projection;
}

int64_t silt_inlet_copies(const silt_inlet *inlet, bool committed) {
    return committed ? inlet->committed_copies : inlet->copies;
}

int64_t silt_inlet_copy_ms(const silt_inlet *inlet) {
    return silt_steady_ms() - inlet->copy_started_ms;
}

static silt_stream_report report_of(const silt_sink *sink, const silt_stream_state *state) {
    return (silt_stream_report){.source = state->name,
                                .database = sink->database,
                                .table = sink->table_name,
                                .commit = sink->state.commit,
                                .position = state->mark.position};
}

silt_stream_report silt_inlet_report(const silt_inlet *inlet) {
    silt_stream_report report = report_of(inlet->sink, inlet->state);
    report.phase = inlet->phase;
    report.reason = inlet->reason;
    report.copied_rows = inlet->copied_rows;
    report.row_estimate = inlet->row_estimate;
    return report;
}

void silt_sink_report(const silt_sink *sink, silt_report *report) {
    SILT_LOCAL(silt_map) attached = {0};
    SILT_EACH(inlet, &sink->inlets) {
        SILT_PUSH(&report->streams, silt_inlet_report(*inlet));
        silt_map_mark(&attached, (*inlet)->state->name);
    }
    SILT_EACH(state, &sink->state.streams) {
        if (silt_map_has(&attached, (*state)->name)) continue;
        SILT_PUSH(&report->streams, report_of(sink, *state));
        report->streams.items[report->streams.count - 1].phase = SILT_STREAM_GONE;
    }
}

silt_status silt_inlet_project(silt_inlet *inlet, const silt_stream *stream, silt_error *err) {
    const silt_sink *sink = inlet->sink;
    const silt_strings *partition_keys =
        sink->table ? &silt_table_schema(sink->table)->partition_keys : NULL;
    SILT_LOCAL(silt_projection) next = {0};
    SILT_LOCAL(silt_declared_stream) declared = {0};
    if (sink->target->declared.row) {
        SILT_TRY(silt_inlet_declare(inlet, stream, &declared, err));
        stream = &declared;
    }
    SILT_TRY(silt_projection_make(sink->target, stream, &inlet->state->excluded, partition_keys,
                                  &next, err));
    if (sink->table) silt_projection_adopt_key(&next, silt_table_schema(sink->table));
    SILT_SWAP(inlet->projection, next);
    return SILT_OK;
}

/* An update that changes the table's key, though not the stream's, has to remove the old row. */
bool silt_inlet_needs_before_images(const silt_inlet *inlet) {
    const silt_sink *sink = inlet->sink;
    const silt_projection *projection = &inlet->projection;
    const silt_schema *schema = sink->table ? silt_table_schema(sink->table) : NULL;
    const char *producer = silt_options_get(&sink->target->options, "changelog-producer");
    if (!producer && schema) producer = silt_options_get(&schema->options, "changelog-producer");
    if (producer && strcasecmp(producer, "input") == 0) return true;
    bool is_exact = sink->target->mirrors && !sink->target->merges;
    const silt_strings *key = schema && !is_exact ? &schema->primary_keys : &projection->shape.key;
    SILT_EACH(name, key) {
        if (silt_strings_find(&projection->own_key, *name) < 0) return true;
    }
    return false;
}

silt_scope silt_inlet_scope(const silt_inlet *inlet) {
    const silt_sink *sink = inlet->sink;
    const char *source = inlet->projection.source;
    if (source) return (silt_scope){SILT_ROWS_WITH_VALUE, SILT_SOURCE_COLUMN, source};
    const silt_strings *key = &silt_table_schema(sink->table)->primary_keys;
    if (!sink->state.owns_rows || !silt_layout_can_mirror(silt_table_layout(sink->table)) ||
        silt_projection_find_clock(&inlet->projection, key))
        return (silt_scope){.kind = SILT_NO_ROWS};
    if (sink->state.streams.count > 1) return silt_inlet_shard_scope(inlet);
    return (silt_scope){.kind = SILT_ALL_ROWS};
}

static void enter(silt_inlet *inlet, silt_stream_phase phase, const char *reason) {
    char *copy = silt_strdup(reason);
    free(inlet->reason);
    inlet->reason = copy;
    inlet->phase = phase;
}

void silt_inlet_end_draft(silt_inlet *inlet) {
    if (!inlet->draft) return;
    silt_draft_abandon(inlet->draft);
    SILT_PUSH(&inlet->sink->ended_drafts, SILT_TAKE(inlet->draft));
}

/* Forgets what it holds past its last checkpoint. Rows that lie among other streams' stay, and are
 * put right by the copy that must follow. */
static void drop_loose_ends(silt_inlet *inlet) {
    silt_sink *sink = inlet->sink;
    if (inlet->has_loose_rows && sink->inlets.count > 1) sink->must_commit = true;
    if (inlet->draft || (inlet->has_loose_rows && sink->inlets.count > 1))
        silt_stream_state_void(inlet->state);
    if (inlet->has_loose_rows && sink->inlets.count == 1) silt_writer_discard(sink->writer);
    silt_inlet_end_draft(inlet);
    silt_tally_clear(&inlet->occurrences);
    inlet->has_loose_rows = inlet->has_occurrences = inlet->is_pending = false;
}

void silt_inlet_give_up(silt_inlet *inlet, const char *reason, bool is_approved) {
    drop_loose_ends(inlet);
    silt_stream_state_void(inlet->state);
    inlet->is_void = true;
    silt_feed_request_reread(inlet->sink->context->feed,
                             (silt_reread){inlet->stream, reason, is_approved});
}

static silt_status restore_draft(silt_inlet *inlet, silt_error *err) {
    SILT_TRY(silt_draft_open(inlet->sink->writer, NULL, &inlet->draft, err));
    silt_status status = silt_draft_restore(inlet->draft, inlet->state->draft, err);
    if (status != SILT_ENOTFOUND && status != SILT_ECORRUPT) return status;
    silt_log(SILT_LOG_WARN, "the copy of %s cannot go on: %s", inlet->state->name, err->message);
    silt_inlet_give_up(inlet, "the files of its unfinished copy are gone", true);
    return SILT_OK;
}

silt_status silt_inlet_resume(silt_inlet *inlet, const silt_report *report,
                              const silt_stream_mark **out, silt_error *err) {
    const silt_sink *sink = inlet->sink;
    silt_stream_state *state = inlet->state;
    bool was_approved = state->draft || !state->has_rows;
    if (state->draft) SILT_TRY(restore_draft(inlet, err));
    if (state->mark.position && sink->state.columns != silt_sink_hash_columns(sink)) {
        silt_inlet_give_up(inlet, "its columns changed after its last commit", was_approved);
    } else if (!state->mark.position && state->has_rows && !inlet->is_void) {
        silt_inlet_give_up(inlet,
                           sink->state.was_doubted
                               ? "its last commits have expired, and its position with them"
                               : "an earlier run left that undone",
                           false);
    }
    silt_stream_mark mark = state->mark;
    mark.stream = inlet->stream;
    mark.position = silt_report_position(report, &sink->state, state);
    silt_stream_mark_set(&state->mark, &mark);
    *out = mark.position ? &state->mark : NULL;
    return SILT_OK;
}

void silt_inlet_start_anew(silt_inlet *inlet) {
    if (inlet->state->mark.position) silt_inlet_give_up(inlet, "the job starts anew", true);
}

static void announce(const silt_inlet *inlet, const silt_event *event) {
    const char *name = inlet->state->name;
    int64_t rows = event->shape.row_estimate,
            mebibytes = event->shape.byte_estimate / (int64_t)SILT_MIB;
    if (event->kind == SILT_EVENT_WAITING) {
        silt_log(SILT_LOG_WARN,
                 "%s (about %" PRId64 " rows, %" PRId64
                 " MiB) stands still until you have it read again with 'silt reread': %s",
                 name, rows, mebibytes, event->reason);
    } else if (event->resumes) {
        silt_log(SILT_LOG_INFO,
                 "copying %s from where an earlier run stopped, about %" PRId64 " rows in all",
                 name, rows);
    } else if (!event->reason) {
        silt_log(SILT_LOG_INFO, "copying %s, about %" PRId64 " rows", name, rows);
    } else {
        silt_log(event->is_routine ? SILT_LOG_INFO : SILT_LOG_WARN,
                 "reading %s again: %s (about %" PRId64 " rows, %" PRId64 " MiB)", name,
                 event->reason, rows, mebibytes);
    }
}

/* Whether a copy takes the place of rows in the table. */
static bool replaces(const silt_inlet *inlet) {
    const silt_target *target = inlet->sink->target;
    return inlet->state->has_rows || (target->mirrors && !target->merges);
}

static silt_status prepare_to_replace(silt_inlet *inlet, silt_error *err) {
    silt_sink *sink = inlet->sink;
    bool is_joint = silt_inlet_rereads_jointly(inlet);
    bool is_mixed = !is_joint && silt_inlet_scope(inlet).kind == SILT_NO_ROWS;
    SILT_EACH(other, &sink->inlets) {
        if (is_joint && inlet->state->has_rows && *other != inlet && !(*other)->draft &&
            !(*other)->is_void && (*other)->state->has_rows)
            silt_inlet_give_up(*other, "another shard of its table is read again", true);
    }
    if (silt_inlet_appends(inlet)) {
        if (inlet->state->has_rows || !sink->state.owns_rows) {
            silt_log(SILT_LOG_WARN, "%s has no primary key, so the copy adds to the rows it holds",
                     sink->name);
        }
    } else if (is_mixed && (inlet->state->has_rows || !sink->state.owns_rows)) {
        const char *why = !sink->state.owns_rows          ? "had rows before this sync"
                          : sink->state.streams.count > 1 ? "holds several tables' rows"
                                                          : "merges rows by its own rules";
        silt_log(
            SILT_LOG_WARN,
            "%s %s, so the copy only adds and updates: rows that the source no longer has stay",
            sink->name, why);
    }
    return replaces(inlet) && !inlet->is_routine ? silt_sink_tag(sink, err) : SILT_OK;
}

static silt_status restart(silt_inlet *inlet, const silt_event *event, silt_error *err) {
    announce(inlet, event);
    enter(inlet, SILT_STREAM_COPYING, event->reason);
    inlet->is_routine = event->is_routine;
    inlet->copied_rows = 0;
    inlet->row_estimate = event->shape.row_estimate;
    inlet->copy_started_ms = inlet->saved_at_ms = silt_steady_ms();
    if (event->resumes) return inlet->is_void ? SILT_OK : silt_inlet_reshape(inlet, false, err);
    drop_loose_ends(inlet);
    silt_stream_state_void(inlet->state);
    inlet->is_void = false;
    inlet->has_occurrences = true;
    inlet->copies++;
    SILT_TRY(prepare_to_replace(inlet, err));
    return silt_inlet_reshape(inlet, true, err);
}

static silt_status take_shape(silt_inlet *inlet, const silt_event *event, silt_error *err) {
    SILT_TRY(silt_inlet_project(inlet, &event->shape, err));
    silt_strings_clear(&inlet->state->excluded);
    silt_strings_add_all(&inlet->state->excluded, &inlet->projection.excluded);
    if (event->kind == SILT_EVENT_RESTART) return restart(inlet, event, err);
    return inlet->is_void ? SILT_OK : silt_inlet_reshape(inlet, false, err);
}

silt_status silt_inlet_take(silt_inlet *inlet, const silt_event *event, silt_error *err) {
    const char *name = inlet->state->name;
    switch (event->kind) {
    case SILT_EVENT_ROWS:
        if (event->is_copied) inlet->copied_rows += (int64_t)event->rows->rows;
        return inlet->is_void ? SILT_OK : silt_inlet_write(inlet, event, err);
    case SILT_EVENT_COPIED:
        enter(inlet, SILT_STREAM_CATCHING_UP, inlet->reason);
        if (inlet->is_routine) return SILT_OK;
        silt_log(SILT_LOG_INFO, "copied %s: %" PRId64 " rows in %.1f s", name, inlet->copied_rows,
                 (double)silt_inlet_copy_ms(inlet) / 1000);
        return SILT_OK;
    case SILT_EVENT_WAITING:
        announce(inlet, event);
        drop_loose_ends(inlet);
        enter(inlet, SILT_STREAM_WAITING, event->reason);
        return SILT_OK;
    case SILT_EVENT_ASTRAY:
        silt_log(SILT_LOG_WARN, "%s may differ until you have it read again with 'silt reread': %s",
                 name, event->reason);
        enter(inlet, SILT_STREAM_FOLLOWING, event->reason);
        return SILT_OK;
    case SILT_EVENT_GONE:
        if (inlet->phase != SILT_STREAM_GONE)
            silt_log(SILT_LOG_WARN, "%s is gone from the source; its copy stays in the lake", name);
        drop_loose_ends(inlet);
        enter(inlet, SILT_STREAM_GONE, NULL);
        return SILT_OK;
    default: return take_shape(inlet, event, err);
    }
}

static silt_status save_draft(silt_inlet *inlet, const silt_stream_mark *mark, bool is_last,
                              silt_error *err) {
    int64_t now_ms = silt_steady_ms();
    bool is_due = is_last || now_ms - inlet->saved_at_ms >= inlet->sink->context->save_every_ms;
    if (!is_due || silt_draft_rebuilds(inlet->draft)) return SILT_OK;
    silt_stream_state_void(inlet->state);
    SILT_TRY(silt_draft_save(inlet->draft, &inlet->state->draft, err));
    silt_stream_mark_set(&inlet->state->mark, mark);
    inlet->saved_at_ms = silt_steady_ms();
    inlet->sink->must_commit = true;
    return SILT_OK;
}

static void note_published(silt_inlet *inlet) {
    silt_sink *sink = inlet->sink;
    silt_stream_state_void(inlet->state);
    inlet->state->has_rows = sink->has_rows = sink->must_commit = true;
    enter(inlet, SILT_STREAM_FOLLOWING, NULL);
    silt_inlet_match_columns(inlet);
}

static silt_status publish(silt_inlet *inlet, silt_error *err) {
    silt_scope scope =
        replaces(inlet) ? silt_inlet_scope(inlet) : (silt_scope){.kind = SILT_NO_ROWS};
    silt_stream_state_void(inlet->state);
    SILT_TRY(silt_sink_apply(inlet->sink, SILT_TAKE(inlet->draft), scope, err));
    note_published(inlet);
    return SILT_OK;
}

static bool awaits_shards(const silt_inlet *inlet) {
    bool replaces_rows = false;
    SILT_EACH(other, &inlet->sink->inlets)
        replaces_rows |= (*other)->state->has_rows && ((*other)->draft || (*other)->is_void);
    return replaces_rows && silt_inlet_rereads_jointly(inlet);
}

static silt_status publish_all(silt_sink *sink, silt_error *err) {
    silt_inlet *first = sink->inlets.items[0];
    if (sink->must_commit) SILT_TRY(silt_sink_commit(sink, err));
    SILT_EACH(inlet, &sink->inlets) {
        if (*inlet == first) continue;
        SILT_TRY(silt_draft_absorb(first->draft, (*inlet)->draft, err));
        silt_inlet_end_draft(*inlet);
    }
    silt_scope everything = {.kind = SILT_ALL_ROWS};
    SILT_TRY(silt_sink_apply(sink, SILT_TAKE(first->draft), everything, err));
    SILT_EACH(inlet, &sink->inlets) {
        note_published(*inlet);
        silt_stream_mark_set(&(*inlet)->state->mark, &(*inlet)->held_mark);
        (*inlet)->is_pending = (*inlet)->has_loose_rows = false;
    }
    return SILT_OK;
}

silt_status silt_sink_publish_jointly(silt_sink *sink, silt_error *err) {
    bool is_ready = sink->inlets.count > 0;
    SILT_EACH(inlet, &sink->inlets) is_ready &= (*inlet)->held_mark.position != NULL;
    if (is_ready) SILT_TRY(publish_all(sink, err));
    SILT_EACH(inlet, &sink->inlets) silt_stream_mark_clear(&(*inlet)->held_mark);
    return SILT_OK;
}

silt_status silt_inlet_mark(silt_inlet *inlet, const silt_event *checkpoint,
                            const silt_stream_mark *mark, silt_error *err) {
    if (inlet->is_void) return SILT_OK;
    silt_stream_mark placed = *mark;
    if (!placed.position) placed.position = checkpoint->position;
    if (mark->progress) return save_draft(inlet, &placed, checkpoint->is_last, err);
    if (inlet->draft && awaits_shards(inlet)) {
        silt_stream_mark_set(&inlet->held_mark, &placed);
        return SILT_OK;
    }
    if (inlet->draft) SILT_TRY(publish(inlet, err));
    silt_sink *sink = inlet->sink;
    const silt_stream_mark *last = &inlet->state->mark;
    sink->must_commit |= inlet->is_pending || !last->position ||
                         strcmp(sink->state.job, sink->context->job) != 0 ||
                         (last->detail != mark->detail && !json_equal(last->detail, mark->detail));
    silt_stream_mark_set(&inlet->state->mark, &placed);
    inlet->state->has_rows = true; /* also if it began without a copy */
    inlet->is_pending = inlet->has_loose_rows = false;
    inlet->phase = SILT_STREAM_FOLLOWING;
    return SILT_OK;
}
