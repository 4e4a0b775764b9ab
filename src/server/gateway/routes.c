/* The protocol's requests and answers. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/utf8.h"
#include "server/gateway/internal.h"

enum { NEWEST_VERSION = 4, CANCEL_WAITS_MS = 5000, BAD_REQUEST = 400 };

/* A request to a session, and perhaps about one of its operations. */
typedef struct {
    silt_sessions *sessions;
    silt_seat *seat;
    silt_order *order;
} visit;

static void visit_clear(visit *v) {
    if (v->order) {
        SILT_LOCK(&v->seat->lock);
        silt_order_release(v->order);
    }
    if (v->seat) silt_sessions_leave(v->sessions, v->seat);
}

static silt_status visit_seat(visit *v, const silt_inbound *request, silt_error *err) {
    return silt_sessions_visit(v->sessions, request->parts[0], &v->seat, err);
}

static silt_status visit_order(visit *v, const silt_inbound *request, silt_error *err) {
    SILT_TRY(visit_seat(v, request, err));
    SILT_LOCK(&v->seat->lock);
    return silt_seat_find(v->seat, request->parts[1], &v->order, err);
}

static silt_status respond(silt_outbound *response, json_t *json) {
    silt_respond(response, json);
    return SILT_OK;
}

/* Flink takes numbers and truths as their text. */
static silt_status read_settings(const json_t *body, const char *name, silt_options *out,
                                 silt_error *err) {
    json_t *all = json_object_get(body, name), *value = NULL;
    if (all && !json_is_null(all) && !json_is_object(all))
        return silt_fail(err, SILT_EINVALID, "'%s' must be an object", name);
    const char *key = NULL;
    json_object_foreach(all, key, value) {
        if (!json_is_string(value) && !json_is_integer(value) && !json_is_boolean(value))
            return silt_fail(err, SILT_EINVALID, "'%s' in '%s' must be a string", key, name);
        SILT_LOCAL(silt_buf) text = {0};
        if (!json_is_string(value)) silt_json_print(value, JSON_ENCODE_ANY, &text);
        silt_options_set(out, key, text.size ? silt_buf_text(&text) : json_string_value(value));
    }
    return SILT_OK;
}

/* The gateway and its sessions */

static silt_status get_info(void *context, const silt_inbound *request, silt_outbound *response,
                            silt_error *err) {
    (void)context, (void)request, (void)err;
    return respond(response,
                   json_pack("{ss ss}", "productName", SILT_WIRE_PRODUCT, "version", SILT_VERSION));
}

static silt_status get_versions(void *context, const silt_inbound *request, silt_outbound *response,
                                silt_error *err) {
    (void)context, (void)request, (void)err;
    return respond(response, json_pack("{s[ssss]}", "versions", "V1", "V2", "V3", "V4"));
}

static silt_status open_session(void *context, const silt_inbound *request, silt_outbound *response,
                                silt_error *err) {
    SILT_AUTO(json_t) body = NULL;
    SILT_LOCAL(silt_options) settings = {0};
    char handle[SILT_UUID_SIZE];
    SILT_TRY(silt_inbound_json(request, &body, err));
    SILT_TRY(read_settings(body, "properties", &settings, err));
    response->code = BAD_REQUEST; /* since 404 says that a session is gone */
    SILT_TRY(silt_sessions_open(context, &settings, handle, err));
    response->code = 0;
    return respond(response, json_pack("{ss}", "sessionHandle", handle));
}

static silt_status get_session(void *context, const silt_inbound *request, silt_outbound *response,
                               silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(visit_seat(&v, request, err));
    SILT_LOCK(&v.seat->lock);
    json_t *properties = json_object();
    SILT_EACH(option, &v.seat->shown_settings) {
        json_object_set_new(properties, option->key, silt_json_of_text(option->value));
    }
    return respond(response, json_pack("{so}", "properties", properties));
}

static silt_status close_session(void *context, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(visit_seat(&v, request, err));
    SILT_LOCK(&v.seat->lock);
    silt_seat_close(v.seat);
    return respond(response, json_pack("{ss}", "status", "CLOSED"));
}

static silt_status heartbeat(void *context, const silt_inbound *request, silt_outbound *response,
                             silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(visit_seat(&v, request, err));
    return respond(response, json_object());
}

/* Statements */

/* Java counts in units of UTF-16. */
static size_t offset_of(silt_slice text, int64_t position) {
    size_t at = 0;
    while (position > 0 && at < text.size) position -= silt_utf8_next(text, &at) > 0xFFFF ? 2 : 1;
    return at;
}

static silt_status submit(visit *v, const silt_inbound *request, silt_errand errand,
                          silt_error *err) {
    SILT_AUTO(json_t) body = NULL;
    const char *text = NULL;
    SILT_TRY(visit_seat(v, request, err));
    SILT_TRY(silt_inbound_json(request, &body, err));
    SILT_TRY(silt_member_text(body, "statement", &text, err));
    if (!text) return silt_fail(err, SILT_EINVALID, "'statement' is missing");
    if (silt_json_int(body, "executionTimeout", 0) > 0) { /* nor does Flink have it */
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "cancel the operation when its time is up",
                              "'executionTimeout' is not supported");
    }
    v->order = silt_order_new(errand, text);
    if (errand == SILT_TO_COMPLETE)
        v->order->cursor =
            offset_of(silt_slice_of(text), silt_json_int(body, "position", INT64_MAX));
    SILT_TRY(read_settings(body, "executionConfig", &v->order->settings, err));
    SILT_LOCK(&v->seat->lock);
    return silt_seat_add(v->seat, v->order, err);
}

static silt_status execute(void *context, const silt_inbound *request, silt_outbound *response,
                           silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(submit(&v, request, SILT_TO_EXECUTE, err));
    return respond(response, json_pack("{ss}", "operationHandle", v.order->handle));
}

/* For an operation whose handle the client never sees. */
static silt_status await_end(visit *v, silt_outbound *response, silt_error *err) {
    SILT_LOCK(&v->seat->lock);
    while (!v->order->has_ended) pthread_cond_wait(&v->seat->changed, &v->seat->lock);
    silt_seat_remove(v->seat, v->order);
    if (!v->order->failure) return SILT_OK;
    response->code = BAD_REQUEST;
    return silt_error_copy(err, v->order->failure);
}

static json_t *list_texts(const silt_strings *texts) {
    json_t *list = json_array();
    SILT_EACH(text, texts) json_array_append_new(list, silt_json_of_text(*text));
    return list;
}

static silt_status configure(void *context, const silt_inbound *request, silt_outbound *response,
                             silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(submit(&v, request, SILT_TO_CONFIGURE, err));
    SILT_TRY(await_end(&v, response, err));
    if (!v.order->warnings.count) return respond(response, json_object());
    return respond(response, json_pack("{so}", "warnings", list_texts(&v.order->warnings)));
}

static silt_status complete(void *context, const silt_inbound *request, silt_outbound *response,
                            silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(submit(&v, request, SILT_TO_COMPLETE, err));
    SILT_TRY(await_end(&v, response, err));
    return respond(response, json_pack("{so}", "candidates", list_texts(&v.order->choices)));
}

/* Operations */

static silt_status get_status(void *context, const silt_inbound *request, silt_outbound *response,
                              silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(visit_order(&v, request, err));
    SILT_LOCK(&v.seat->lock);
    return respond(response, json_pack("{ss}", "status", silt_order_status(v.order)));
}

/* A write may commit all the same, so the answer waits to see. */
static silt_status cancel(void *context, const silt_inbound *request, silt_outbound *response,
                          silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(visit_order(&v, request, err));
    SILT_LOCK(&v.seat->lock);
    silt_seat_cancel(v.seat, v.order);
    int64_t deadline_ms = silt_steady_ms() + CANCEL_WAITS_MS;
    while (!v.order->has_ended && silt_seat_wait(v.seat, deadline_ms)) continue;
    return respond(response, json_pack("{ss}", "status", silt_order_status(v.order)));
}

static silt_status close_order(void *context, const silt_inbound *request, silt_outbound *response,
                               silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_TRY(visit_order(&v, request, err));
    SILT_LOCK(&v.seat->lock);
    silt_seat_remove(v.seat, v.order);
    return respond(response, json_pack("{ss}", "status", "CLOSED"));
}

static int version_of(const silt_inbound *request) {
    return request->path[1] == 'v' ? request->path[2] - '0' : NEWEST_VERSION;
}

static silt_status read_format(const silt_inbound *request, silt_wire_format *out,
                               silt_error *err) {
    const char *name = silt_inbound_parameter(request, "rowFormat");
    *out = SILT_WIRE_JSON;
    if (!name || version_of(request) == 1 || strcasecmp(name, "JSON") == 0) return SILT_OK;
    *out = SILT_WIRE_PLAIN_TEXT;
    if (strcasecmp(name, "PLAIN_TEXT") == 0) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "rowFormat is JSON or PLAIN_TEXT");
}

static void print_heading(const silt_heading *heading, silt_buf *out) {
    bool has_content = heading->kind == SILT_RESULT_ROWS || *heading->job_id;
    silt_buf_printf(out, ",\"isQueryResult\":%s,\"resultKind\":\"SUCCESS%s\"",
                    heading->is_query ? "true" : "false", has_content ? "_WITH_CONTENT" : "");
    if (*heading->job_id) silt_buf_printf(out, ",\"jobID\":\"%s\"", heading->job_id);
    if (heading->is_stream) silt_buf_add_text(out, ",\"isStream\":true");
    if (heading->is_text) silt_buf_add_text(out, ",\"isText\":true");
    for (size_t i = 0; i < SILT_COUNT(silt_wire_count_names); i++) {
        if (heading->kind != SILT_RESULT_INSERTED + i) continue;
        silt_buf_printf(out, ",\"%s\":%" PRId64, silt_wire_count_names[i], heading->changed_rows);
    }
}

static void print_page(const silt_page *page, silt_wire_format format, silt_buf *out) {
    silt_buf_printf(out, "{\"resultType\":\"%s\"",
                    page->is_last ? "EOS" : (page->rows ? "PAYLOAD" : "NOT_READY"));
    if (page->warnings.count) {
        SILT_AUTO(json_t) warnings = list_texts(&page->warnings);
        silt_buf_add_text(out, ",\"warnings\":");
        silt_json_print(warnings, JSON_COMPACT, out);
    }
    if (!page->rows) return;
    print_heading(&page->heading, out);
    silt_buf_add_text(out, ",\"results\":");
    silt_wire_print_results(page->rows, format, page->heading.zone, out);
}

static silt_status fetch(void *context, const silt_inbound *request, silt_outbound *response,
                         silt_error *err) {
    SILT_LOCAL(visit) v = {.sessions = context};
    SILT_LOCAL(silt_page) page = {0};
    silt_wire_format format = SILT_WIRE_JSON;
    int64_t token = 0;
    SILT_TRY(visit_order(&v, request, err));
    response->code = BAD_REQUEST; /* whatever the statement has failed of */
    SILT_TRY(read_format(request, &format, err));
    SILT_TRY_CTX(silt_parse_int(request->parts[2], &token, err), err, "the token");
    {
        SILT_LOCK(&v.seat->lock);
        SILT_TRY(silt_order_fetch(v.seat, v.order, token, &page, err));
    }
    print_page(&page, format, &response->body);
    if (!page.is_last) {
        int version = version_of(request);
        silt_buf_printf(
            &response->body,
            ",\"nextResultUri\":\"/v%d/sessions/%s/operations/%s/result/%" PRId64 "%s%s\"", version,
            v.seat->handle, v.order->handle, token + (page.rows != NULL),
            version > 1 ? "?rowFormat=" : "", version > 1 ? silt_wire_format_names[format] : "");
    }
    silt_buf_add_char(&response->body, '}');
    response->code = 0;
    return SILT_OK;
}

/* What Silt lacks */

static silt_status refresh_table(void *context, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    (void)context, (void)request, (void)response;
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "keep a table fresh with a streaming INSERT",
                          "materialized tables are not supported");
}

static silt_status deploy_script(void *context, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    (void)context, (void)request, (void)response;
    return silt_fail_cure(err, SILT_EUNSUPPORTED,
                          "run its statements, whose jobs go on, or POST /api/v1/scripts/deploy",
                          "deploying a script in application mode is not supported");
}

/* A path without a version is of the newest. */
#define SINCE_4(method, path, handle)                                                              \
    {method, path, handle, false}, {                                                               \
        method, "/v4" path, handle, false                                                          \
    }
#define SINCE_3(method, path, handle)                                                              \
    SINCE_4(method, path, handle), {                                                               \
        method, "/v3" path, handle, false                                                          \
    }
#define SINCE_2(method, path, handle)                                                              \
    SINCE_3(method, path, handle), {                                                               \
        method, "/v2" path, handle, false                                                          \
    }
#define SINCE_1(method, path, handle)                                                              \
    SINCE_2(method, path, handle), {                                                               \
        method, "/v1" path, handle, false                                                          \
    }

const silt_route silt_gateway_routes[] = {
    SINCE_1("GET", "/sessions/*/operations/*/result/*", fetch),
    SINCE_1("GET", "/sessions/*/operations/*/status", get_status),
    SINCE_1("POST", "/sessions/*/operations/*/cancel", cancel),
    SINCE_1("DELETE", "/sessions/*/operations/*/close", close_order),
    SINCE_1("POST", "/sessions/*/statements", execute),
    SINCE_2("POST", "/sessions/*/configure-session", configure),
    SINCE_2("GET", "/sessions/*/complete-statement", complete),
    SINCE_1("POST", "/sessions/*/heartbeat", heartbeat),
    SINCE_1("GET", "/sessions/*", get_session),
    SINCE_1("DELETE", "/sessions/*", close_session),
    SINCE_1("POST", "/sessions", open_session),
    SINCE_1("GET", "/info", get_info),
    SINCE_1("GET", "/api_versions", get_versions),
    SINCE_3("POST", "/sessions/*/materialized-tables/*/refresh", refresh_table),
    SINCE_4("POST", "/sessions/*/scripts", deploy_script),
    {0},
};
