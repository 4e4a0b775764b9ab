#include "job/routes.h"

#include "base/log.h"
#include "job/evolve.h"

static void drop_source(silt_routes *routes) {
    silt_source_free(SILT_TAKE(routes->source));
    SILT_EACH(request, &routes->requests) free(request->name);
    SILT_VEC_CLEAR(&routes->requests);
    SILT_VEC_CLEAR(&routes->inlets);
}

void silt_routes_clear(silt_routes *routes) {
    drop_source(routes);
    SILT_EACH(sink, &routes->sinks) silt_sink_free(*sink);
    SILT_VEC_CLEAR(&routes->sinks);
    silt_map_clear(&routes->by_name);
}

silt_status silt_routes_detach(silt_routes *routes, silt_error *err) {
    drop_source(routes);
    SILT_EACH(sink, &routes->sinks) SILT_TRY_ON(*sink, silt_sink_reset(*sink, err), err);
    return SILT_OK;
}

void silt_routes_close(silt_routes *routes) {
    drop_source(routes);
    SILT_EACH(sink, &routes->sinks) silt_sink_close(*sink);
}

silt_status silt_routes_reopen(silt_routes *routes, silt_error *err) {
    SILT_EACH(sink, &routes->sinks) SILT_TRY_ON(*sink, silt_sink_reopen(*sink, err), err);
    return SILT_OK;
}

static silt_status find_sink(silt_routes *routes, const silt_stream *shape, silt_sink **out,
                             silt_error *err) {
    SILT_AUTO_FREE char *database = NULL;
    SILT_AUTO_FREE char *table = NULL;
    silt_target_locate(routes->context.target, shape, &database, &table);
    SILT_LOCAL(silt_buf) key = {0};
    silt_buf_add(&key, database, strlen(database) + 1);
    silt_buf_add_text(&key, table);
    *out = silt_map_get(&routes->by_name, silt_buf_slice(&key));
    if (*out) return SILT_OK;
    SILT_TRY(silt_sink_open(&routes->context, database, table, out, err));
    silt_map_put(&routes->by_name, silt_buf_slice(&key), *out);
    SILT_PUSH(&routes->sinks, *out);
    return SILT_OK;
}

static silt_status check_origin(const silt_routes *routes, const silt_inlet *inlet,
                                silt_error *err) {
    const json_t *detail = silt_inlet_state(inlet)->mark.detail;
    if (detail)
        SILT_TRY_ON(silt_inlet_sink(inlet), routes->source->check(routes->source, detail, err),
                    err);
    return SILT_OK;
}

static silt_status attach(silt_routes *routes, size_t stream, const silt_stream *shape,
                          silt_error *err) {
    silt_sink *sink = NULL;
    while (routes->inlets.count <= stream) SILT_PUSH(&routes->inlets, NULL);
    SILT_TRY(find_sink(routes, shape, &sink, err));
    SILT_TRY_ON(sink, silt_sink_attach(sink, stream, shape, &routes->inlets.items[stream], err),
                err);
    return check_origin(routes, routes->inlets.items[stream], err);
}

static silt_status claim(const silt_routes *routes, const silt_inlet *inlet, silt_error *err) {
    silt_sink *sink = silt_inlet_sink(inlet);
    SILT_TRY_ON(sink, silt_sink_claim(sink, err), err);
    return check_origin(routes, inlet, err);
}

/* A slip in the pattern would put into the lake what was meant to stay out of it. */
static silt_status check_exclusions(const silt_routes *routes, silt_error *err) {
    const char *pattern = routes->context.target->excluded_columns;
    bool has_run = false;
    SILT_EACH(inlet, &routes->inlets) {
        if (!pattern || silt_inlet_projection(*inlet)->excluded.count) return SILT_OK;
        has_run |= silt_inlet_state(*inlet)->has_rows;
    }
    silt_error_format(err, SILT_EINVALID, "no column matches '%s', so none is excluded", pattern);
    silt_error_cure(err, "write a pattern for whole names, as COLUMN or TABLE.COLUMN");
    if (!has_run) return SILT_EINVALID;
    silt_log(SILT_LOG_WARN, "%s", err->message);
    return SILT_OK;
}

static void warn_of_idle_partition_keys(const silt_routes *routes) {
    const silt_target *target = routes->context.target;
    SILT_EACH(name, &target->partition_keys) {
        bool is_found = !target->mirrors;
        SILT_EACH(inlet, &routes->inlets)
            is_found |= silt_row_find(silt_inlet_projection(*inlet)->shape.row, *name) >= 0;
        if (!is_found)
            silt_log(SILT_LOG_WARN, "no table has a column '%s', so none is partitioned by it",
                     *name);
    }
}

silt_status silt_routes_attach(silt_routes *routes, silt_source *source, silt_error *err) {
    routes->source = source;
    for (size_t i = 0; i < source->streams.count; i++)
        SILT_TRY(attach(routes, i, &source->streams.items[i], err));
    if (!source->streams.count) return SILT_OK;
    warn_of_idle_partition_keys(routes);
    return check_exclusions(routes, err);
}

/* A stream resumes in the shape that it had then, which may have another key. */
bool silt_routes_need_before_images(const silt_routes *routes) {
    SILT_EACH(inlet, &routes->inlets) {
        if (*inlet &&
            (silt_inlet_state(*inlet)->before_images || silt_inlet_needs_before_images(*inlet)))
            return true;
    }
    return false;
}

bool silt_routes_append(const silt_routes *routes) {
    SILT_EACH(inlet, &routes->inlets) {
        if (*inlet && silt_inlet_appends(*inlet)) return true;
    }
    return false;
}

bool silt_routes_keep_rows(const silt_routes *routes) {
    SILT_EACH(inlet, &routes->inlets) {
        if (*inlet && silt_inlet_keeps_rows(*inlet)) return true;
    }
    return false;
}

typedef silt_map reports; /* by job */

static void reports_clear(reports *all) {
    SILT_EACH(entry, &all->entries) {
        silt_report_clear(entry->value);
        free(entry->value);
    }
    silt_map_clear(all);
}

static silt_status find_report(const silt_routes *routes, reports *all, const char *job,
                               const silt_report **out, silt_error *err) {
    silt_map_entry *entry = silt_map_entry_for(all, silt_slice_of(job));
    bool is_new = !entry->value;
    if (is_new) entry->value = SILT_NEW(silt_report);
    *out = entry->value;
    if (!is_new || !*job) return SILT_OK;
    return silt_report_read(silt_catalog_store(routes->context.target->catalog), job, entry->value,
                            err);
}

static void warn_of_missing(const silt_routes *routes, const silt_report *last) {
    SILT_LOCAL(silt_map) present = {0};
    SILT_EACH(inlet, &routes->inlets) silt_map_mark(&present, silt_inlet_state(*inlet)->name);
    SILT_EACH(stream, &last->streams) {
        if (stream->phase == SILT_STREAM_GONE || silt_map_has(&present, stream->source)) continue;
        silt_log(SILT_LOG_WARN,
                 "%s is gone from the source, or is left out now; its copy stays in the lake",
                 stream->source);
    }
}

silt_status silt_routes_resume(silt_routes *routes, silt_error *err) {
    SILT_LOCAL(reports) all = {0};
    const silt_report *report = NULL;
    SILT_TRY(find_report(routes, &all, routes->context.job, &report, err));
    warn_of_missing(routes, report);
    SILT_EACH(inlet, &routes->inlets) {
        silt_sink *sink = silt_inlet_sink(*inlet);
        const silt_stream_mark *mark = NULL;
        SILT_TRY(claim(routes, *inlet, err));
        SILT_TRY(find_report(routes, &all, silt_sink_state(sink)->job, &report, err));
        SILT_TRY_ON(sink, silt_inlet_resume(*inlet, report, &mark, err), err);
        if (mark) SILT_TRY_ON(sink, routes->source->resume(routes->source, mark, err), err);
    }
    SILT_EACH(sink, &routes->sinks) { /* also those whose streams are gone */
        if (silt_sink_was_claimed(*sink)) SILT_TRY_ON(*sink, silt_sink_claim(*sink, err), err);
    }
    return SILT_OK;
}

static silt_status take_checkpoint(silt_routes *routes, const silt_event *event, silt_error *err) {
    SILT_EACH(mark, &event->marks) {
        silt_inlet *inlet = routes->inlets.items[mark->stream];
        SILT_TRY_ON(silt_inlet_sink(inlet), silt_inlet_mark(inlet, event, mark, err), err);
    }
    return silt_sinks_checkpoint(&routes->sinks, err);
}

/* Among merged shards its rows would be there twice, under both names. */
static silt_status take_move(silt_routes *routes, const silt_stream *shape, silt_error *err) {
    const silt_target *target = routes->context.target;
    if (!target->mirrors || !target->merges) return SILT_OK;
    silt_sink *sink = NULL;
    SILT_AUTO_FREE char *name = silt_stream_name(shape);
    SILT_TRY(find_sink(routes, shape, &sink, err));
    SILT_TRY_ON(sink, silt_sink_remove_rows(sink, name, err), err);
    return SILT_OK;
}

silt_status silt_routes_take(silt_routes *routes, const silt_event *event, silt_error *err) {
    if (event->kind == SILT_EVENT_CHECKPOINT) return take_checkpoint(routes, event, err);
    if (event->kind == SILT_EVENT_MOVED) return take_move(routes, &event->shape, err);
    if (event->stream >= routes->inlets.count || !routes->inlets.items[event->stream]) {
        SILT_TRY(attach(routes, event->stream, &event->shape, err));
        SILT_TRY(claim(routes, routes->inlets.items[event->stream], err));
    }
    silt_inlet *inlet = routes->inlets.items[event->stream];
    SILT_TRY_ON(silt_inlet_sink(inlet), silt_inlet_take(inlet, event, err), err);
    return SILT_OK;
}

/* Says whether the request was taken before, and removes it once it is done. */
static bool follow_up(silt_routes *routes, const char *name) {
    bool is_taken = false, is_done = true;
    SILT_EACH(taken, &routes->requests) {
        if (strcmp(taken->name, name) != 0) continue;
        is_taken = true;
        is_done &= silt_inlet_copies(taken->inlet, true) > taken->copies ||
                   silt_inlet_report(taken->inlet).phase == SILT_STREAM_GONE;
    }
    if (is_taken && is_done)
        silt_request_remove(silt_catalog_store(routes->context.target->catalog), name);
    return is_taken;
}

static void take_request(silt_routes *routes, const silt_request *request) {
    for (size_t stream = 0; stream < routes->inlets.count; stream++) {
        silt_inlet *inlet = routes->inlets.items[stream];
        if (!inlet) continue;
        silt_stream_report about = silt_inlet_report(inlet);
        if (!silt_same_text(about.database, request->database) ||
            !silt_same_text(about.table, request->table) ||
            (request->source && strcmp(about.source, request->source) != 0)) {
            continue;
        }
        SILT_PUSH(&routes->requests, (silt_taken_request){silt_strdup(request->name), inlet,
                                                          silt_inlet_copies(inlet, false)});
        silt_feed_request_reread(routes->context.feed,
                                 (silt_reread){stream, "that was asked for", true});
    }
}

silt_status silt_routes_serve_requests(silt_routes *routes, bool takes_new, silt_error *err) {
    SILT_LOCAL(silt_requests) requests = {0};
    SILT_TRY(
        silt_requests_list(silt_catalog_store(routes->context.target->catalog), &requests, err));
    SILT_EACH(request, &requests) {
        if (!follow_up(routes, request->name) && takes_new) take_request(routes, request);
    }
    while (!requests.count && routes->requests.count)
        free(routes->requests.items[--routes->requests.count].name);
    return SILT_OK;
}
