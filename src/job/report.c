#include "job/report.h"

#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"

enum { REPORT_VERSION = 1 };

static const char *const phase_names[] = {"starting",  "copying", "catching up",
                                          "following", "waiting", "gone"};

const char *silt_stream_phase_name(silt_stream_phase phase) {
    return phase_names[phase];
}

int silt_stream_urgency(silt_stream_phase phase) {
    static const int ranks[] = {
        [SILT_STREAM_GONE] = 0,        [SILT_STREAM_FOLLOWING] = 1, [SILT_STREAM_STARTING] = 2,
        [SILT_STREAM_CATCHING_UP] = 3, [SILT_STREAM_COPYING] = 4,   [SILT_STREAM_WAITING] = 5};
    return ranks[phase];
}

void silt_report_clear(silt_report *report) {
    free(report->streams.items);
    json_decref(report->stored);
    *report = (silt_report){0};
}

void silt_job_name(const char *identity, char name[SILT_JOB_NAME_SIZE]) {
    silt_slice text = silt_slice_of(identity);
    snprintf(name, SILT_JOB_NAME_SIZE, "%08x%08x", silt_murmur3(text, 0), silt_murmur3(text, 1));
}

void silt_host_name(char name[SILT_HOST_NAME_SIZE]) {
    memset(name, 0, SILT_HOST_NAME_SIZE);
    if (gethostname(name, SILT_HOST_NAME_SIZE - 1) != 0) name[0] = '\0';
}

static void parse_stream(const json_t *json, silt_report *out) {
    silt_stream_report stream = {.source = silt_json_text(json, "source"),
                                 .database = silt_json_text(json, "database"),
                                 .table = silt_json_text(json, "table"),
                                 .reason = silt_json_text(json, "reason"),
                                 .copied_rows = silt_json_int(json, "copied_rows", 0),
                                 .row_estimate = silt_json_int(json, "row_estimate", 0),
                                 .commit = silt_json_text(json, "commit"),
                                 .position = json_object_get(json, "position")};
    for (size_t i = 0; i < SILT_COUNT(phase_names); i++) {
        if (silt_same_text(phase_names[i], silt_json_text(json, "phase")))
            stream.phase = (silt_stream_phase)i;
    }
    if (stream.source && stream.database && stream.table && stream.commit)
        SILT_PUSH(&out->streams, stream);
}

silt_status silt_report_read(silt_store *store, const char *job, silt_report *out,
                             silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf(SILT_REPORTS_DIRECTORY "/%s", job);
    SILT_LOCAL(silt_buf) text = {0};
    silt_status status = silt_store_read(store, path, &text, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    if (silt_json_parse(silt_buf_slice(&text), &out->stored, err) != SILT_OK ||
        silt_json_int(out->stored, "version", 0) != REPORT_VERSION) {
        silt_log(SILT_LOG_WARN, "%s/%s cannot be read, so tables resume from their last commits",
                 store->root, path);
        return SILT_OK;
    }
    const json_t *json = out->stored, *streams = json_object_get(json, "streams");
    out->time_ms = silt_json_int(json, "time_ms", 0);
    out->started_ms = silt_json_int(json, "started_ms", 0);
    out->lag_ms = silt_json_int(json, "lag_ms", 0);
    out->commit_ms = json_number_value(json_object_get(json, "commit_ms"));
    out->is_running = json_is_true(json_object_get(json, "running"));
    out->has_failed = json_is_true(json_object_get(json, "failed"));
    out->host = silt_json_text(json, "host");
    out->pid = silt_json_int(json, "pid", 0);
    out->gives_notice = json_is_true(json_object_get(json, "notice"));
    out->is_reconnecting = json_is_true(json_object_get(json, "reconnecting"));
    out->error = silt_json_text(json, "error");
    out->error_time_ms = silt_json_int(json, "error_time_ms", 0);
    for (size_t i = 0; i < json_array_size(streams); i++)
        parse_stream(json_array_get(streams, i), out);
    return SILT_OK;
}

/* A message may quote any bytes, and may have been cut in the middle of a character. */
static json_t *message_to_json(const char *message) {
    return message ? silt_json_of_text(message) : NULL;
}

silt_status silt_report_write(silt_store *store, const char *job, const silt_report *report,
                              silt_error *err) {
    json_t *streams = json_array();
    SILT_EACH(each, &report->streams) {
        json_array_append_new(
            streams,
            json_pack("{ss ss ss ss so* sI sI ss sO*}", "source", each->source, "database",
                      each->database, "table", each->table, "phase", phase_names[each->phase],
                      "reason", message_to_json(each->reason), "copied_rows",
                      (json_int_t)each->copied_rows, "row_estimate", (json_int_t)each->row_estimate,
                      "commit", each->commit, "position", each->position));
    }
    SILT_AUTO(json_t) json =
        json_pack("{si sI sI sb sb so* sI so}", "version", REPORT_VERSION, "time_ms",
                  (json_int_t)report->time_ms, "lag_ms", (json_int_t)report->lag_ms, "running",
                  report->is_running, "reconnecting", report->is_reconnecting, "error",
                  message_to_json(report->error), "error_time_ms",
                  (json_int_t)report->error_time_ms, "streams", streams);
    json_object_set_new(json, "started_ms", json_integer(report->started_ms));
    char host[SILT_HOST_NAME_SIZE];
    silt_host_name(host);
    json_object_update_new(json,
                           json_pack("{sf sb so si sb}", "commit_ms", report->commit_ms, "failed",
                                     report->has_failed, "host", message_to_json(host), "pid",
                                     (int)getpid(), "notice", report->gives_notice));
    SILT_AUTO_FREE char *path = silt_sprintf(SILT_REPORTS_DIRECTORY "/%s", job);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(json, JSON_COMPACT, &text);
    return silt_store_put(store, path, silt_buf_slice(&text), SILT_PUT_REPLACE, err);
}

json_t *silt_report_position(const silt_report *report, const silt_table_state *table,
                             const silt_stream_state *stream) {
    SILT_EACH(each, &report->streams) {
        if (each->position && stream->mark.position && strcmp(each->commit, table->commit) == 0 &&
            strcmp(each->source, stream->name) == 0)
            return each->position;
    }
    return stream->mark.position;
}
