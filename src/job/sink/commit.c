#include <stdio.h>

#include "base/hash.h"
#include "base/log.h"
#include "job/sink/internal.h"
#include "table/history.h"

#define TAG_DAYS 7

/* The claims that a round of tending checks, in turn. Each commit checks its own besides. */
enum { LOCAL_CHECKS = 16, REMOTE_CHECKS = 1 };

int64_t silt_sink_hash_columns(const silt_sink *sink) {
    const silt_type *row = silt_table_schema(sink->table)->row;
    SILT_LOCAL(silt_buf) text = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        silt_buf_printf(&text, "%d %s %s\n", field->id, field->name,
                        silt_type_name(silt_type_with_nullable(field->type, true)));
    }
    return silt_murmur3(silt_buf_slice(&text), 0);
}

silt_status silt_sink_tag(silt_sink *sink, silt_error *err) {
    if (!sink->has_rows) return SILT_OK;
    SILT_TRY(silt_writer_check_claim(sink->writer, err));
    SILT_LOCAL(silt_snapshot) latest = {0};
    SILT_TRY(silt_history_snapshot(sink->table, 0, &latest, err));
    SILT_AUTO_FREE char *name = silt_sprintf("silt-snapshot-%ld", latest.id);
    silt_status status =
        silt_history_create_tag(sink->table, name, &latest, TAG_DAYS * 24LL * 3600 * 1000, err);
    if (status == SILT_OK)
        silt_log(SILT_LOG_INFO, "%s: the tag %s keeps its present rows for %d days", sink->name,
                 name, TAG_DAYS);
    return status == SILT_EEXISTS ? SILT_OK : status;
}

static char *next_state(const silt_sink *sink, silt_table_state *state) {
    state->columns = silt_sink_hash_columns(sink);
    silt_uuid(state->commit);
    snprintf(state->job, sizeof state->job, "%s", sink->context->job);
    silt_buf text = {0};
    silt_table_state_print(state, &text);
    return silt_buf_take(&text);
}

/* While a table is rebuilt it is empty for a moment, and a run that finds it so must read it anew.
 */
silt_status silt_sink_apply(silt_sink *sink, silt_draft *draft, silt_scope scope, silt_error *err) {
    SILT_PUSH(&sink->ended_drafts, draft);
    if (!silt_draft_rebuilds(draft)) return silt_draft_apply(draft, scope, NULL, err);
    SILT_LOCAL(silt_table_state) interim = {0};
    SILT_TRY(silt_table_state_parse(sink->committed_state, &interim, err));
    interim.owns_rows = true;
    SILT_EACH(stream, &interim.streams) silt_stream_state_void(*stream);
    free(sink->committed_state);
    sink->committed_state = next_state(sink, &interim);
    return silt_draft_apply(draft, scope, sink->committed_state, err);
}

static void note_state(silt_sink *sink) {
    SILT_EACH(inlet, &sink->inlets) {
        if ((*inlet)->has_loose_rows) silt_stream_state_void((*inlet)->state);
    }
    free(sink->committed_state);
    sink->committed_state = next_state(sink, &sink->state);
}

static void note_committed(silt_sink *sink) {
    sink->must_commit = false;
    SILT_EACH(inlet, &sink->inlets) {
        if ((*inlet)->state->mark.position) (*inlet)->committed_copies = (*inlet)->copies;
        if ((*inlet)->draft) silt_draft_tidy((*inlet)->draft);
    }
    SILT_EACH(draft, &sink->ended_drafts) {
        silt_draft_tidy(*draft);
        silt_draft_free(*draft);
    }
    sink->ended_drafts.count = 0;
}

silt_status silt_sink_commit(silt_sink *sink, silt_error *err) {
    note_state(sink);
    SILT_TRY(silt_writer_commit(sink->writer, (silt_commit_request){.state = sink->committed_state},
                                err));
    note_committed(sink);
    return SILT_OK;
}

static bool is_remote(const silt_sink *sink) {
    return silt_catalog_store(sink->target->catalog)->is_remote;
}

/* A commit to a remote store is mostly waiting, so there the tables commit side by side. A sink
 * that need not commit has only a compaction to publish. */
static silt_status commit_all(silt_sink *const *sinks, size_t count, silt_error *err) {
    size_t step = count && is_remote(*sinks) ? count : 1;
    SILT_AUTO_FREE silt_joint_commit *commits = SILT_NEW_ARRAY(silt_joint_commit, step);
    for (; count; sinks += step, count -= step) {
        for (size_t i = 0; i < step; i++) {
            if (sinks[i]->must_commit) note_state(sinks[i]);
            commits[i] = (silt_joint_commit){
                .writer = sinks[i]->writer,
                .request.state = sinks[i]->must_commit ? sinks[i]->committed_state : NULL};
        }
        (void)!silt_write_group_commit(sinks[0]->context->group, commits, step, err);
        for (size_t i = 0; i < step; i++) {
            if (commits[i].status == SILT_OK && sinks[i]->must_commit) note_committed(sinks[i]);
        }
        for (size_t i = 0; i < step; i++) SILT_TRY_ON(sinks[i], commits[i].status, err);
    }
    return SILT_OK;
}

silt_status silt_sinks_checkpoint(const silt_sinks *sinks, silt_error *err) {
    SILT_AUTO_VEC silt_sinks due = {0};
    SILT_EACH(sink, sinks) {
        SILT_TRY_ON(*sink, silt_sink_publish_jointly(*sink, err), err);
        if ((*sink)->must_commit) SILT_PUSH(&due, *sink);
    }
    return commit_all(due.items, due.count, err);
}

static bool has_loose_rows(const silt_sink *sink) {
    SILT_EACH(inlet, &sink->inlets) {
        if ((*inlet)->has_loose_rows) return true;
    }
    return sink->must_commit;
}

silt_status silt_sinks_tend(const silt_sinks *sinks, size_t round, silt_error *err) {
    SILT_AUTO_VEC silt_sinks due = {0};
    for (size_t i = 0; i < sinks->count; i++) {
        silt_sink *sink = sinks->items[i];
        if (!sink->writer) continue;
        size_t checks = is_remote(sink) ? REMOTE_CHECKS : LOCAL_CHECKS;
        if (i / checks == round % ((sinks->count + checks - 1) / checks)) {
            SILT_TRY_ON(sink, silt_writer_check_claim(sink->writer, err), err);
        }
        SILT_TRY_ON(sink, silt_sink_repair_loss(sink, err), err);
        if (!has_loose_rows(sink) && silt_writer_has_changes(sink->writer)) SILT_PUSH(&due, sink);
    }
    return commit_all(due.items, due.count, err);
}

static bool is_left_unread(const silt_inlet *inlet) {
    if (inlet->phase == SILT_STREAM_GONE) return false;
    if (inlet->sink->target->declared.row) return inlet->is_void || inlet->draft;
    bool awaits_approval = inlet->phase == SILT_STREAM_WAITING ||
                           (inlet->phase == SILT_STREAM_FOLLOWING && inlet->reason);
    return inlet->is_void && !awaits_approval;
}

silt_status silt_sink_defer_rereads(silt_sink *sink, bool *out_has_any, silt_error *err) {
    *out_has_any = false;
    SILT_EACH(inlet, &sink->inlets) *out_has_any |= is_left_unread(*inlet);
    return *out_has_any ? silt_sink_commit(sink, err) : SILT_OK;
}

silt_status silt_sink_finish(silt_sink *sink, bool finish_compaction, silt_error *err) {
    if (!sink->writer) return SILT_OK;
    if (!has_loose_rows(sink)) {
        silt_commit_request request = {.finish_compaction = finish_compaction};
        SILT_TRY(silt_writer_commit(sink->writer, request, err));
    }
    SILT_TRY(silt_sink_repair_loss(sink, err));
    return silt_writer_release(sink->writer, err);
}
