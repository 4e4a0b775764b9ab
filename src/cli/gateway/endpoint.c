#include "cli/gateway/endpoint.h"

#include <stdatomic.h>

#include "api/wire/wire.h"
#include "base/http.h"
#include "base/log.h"
#include "cli/gateway/trace.h"

#define HEADERS_VARIABLE "FLINK_REST_CLIENT_HEADERS"
#define MAX_ANSWER (1024 * SILT_MIB) /* Flink sends up to 5,000 rows at once, however wide */

/* The first version does not tell a query's rows from other results. */
enum { OLDEST_VERSION = 2, NEWEST_VERSION = 4 };

struct silt_gateway {
    silt_http *http;
    char *url, *name;
    silt_options headers;
    int version;
    bool is_silt;
    atomic_bool wants_token; /* `silt serve` has refused a request */
    silt_veil veil;
    atomic_bool logs_traces;
};

void silt_gateway_free(silt_gateway *gateway) {
    if (!gateway) return;
    silt_http_free(gateway->http);
    free(gateway->url);
    free(gateway->name);
    silt_options_clear(&gateway->headers);
    silt_veil_clear(&gateway->veil);
    free(gateway);
}

const char *silt_gateway_name(const silt_gateway *gateway) {
    return gateway->name;
}

bool silt_gateway_is_silt(const silt_gateway *gateway) {
    return gateway->is_silt;
}

silt_veil *silt_gateway_veil(silt_gateway *gateway) {
    return &gateway->veil;
}

void silt_gateway_log_traces(silt_gateway *gateway, bool is_on) {
    atomic_store(&gateway->logs_traces, is_on);
}

/* As for Flink's client, HOST:PORT is HTTP. */
static silt_status read_url(silt_gateway *gateway, const char *url, silt_error *err) {
    const char *mark = strstr(url, "://"), *server = mark ? mark + 3 : url;
    silt_slice scheme = mark ? (silt_slice){url, (size_t)(mark - url)} : silt_slice_of("http");
    const char *sign = strrchr(server, '@'), *host = sign ? sign + 1 : server;
    size_t size = strlen(host);
    while (size && host[size - 1] == '/') size--;
    bool is_http = silt_slice_is_word(scheme, "http") || silt_slice_is_word(scheme, "https");
    if (!is_http || !size || strpbrk(server, "?# \t\r\n") ||
        server + strcspn(server, "/@") + 1 < host) {
        return silt_fail_cure(err, SILT_EUSAGE,
                              "in a password, write / ? # and @ as %2F %3F %23 and %40",
                              "--gateway takes http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH]");
    }
    gateway->url =
        silt_sprintf("%.*s://%.*s", SILT_SLICE_ARGS(scheme), (int)(host + size - server), server);
    gateway->name = silt_sprintf("%.*s://%.*s", SILT_SLICE_ARGS(scheme), (int)size, host);
    return SILT_OK;
}

static silt_status read_headers(silt_options *out, silt_error *err) {
    const char *setting = getenv(HEADERS_VARIABLE);
    SILT_LOCAL(silt_strings) lines = {0};
    if (setting) silt_strings_split(&lines, setting, '\n');
    SILT_EACH(line, &lines) {
        size_t size = strcspn(*line, ": \t");
        if (!size || (*line)[size] != ':') {
            return silt_fail(err, SILT_EINVALID, "each line of " HEADERS_VARIABLE " is NAME:VALUE");
        }
        (*line)[size] = '\0';
        const char *value = *line + size + 1;
        silt_options_set(out, *line, value + strspn(value, " \t"));
    }
    silt_options_set(out, "Content-Type", "application/json");
    return SILT_OK;
}

static void read_trace(silt_gateway *gateway, const json_t *errors, silt_error *err) {
    SILT_LOCAL(silt_buf) trace = {0};
    const json_t *last = json_array_get(errors, json_array_size(errors) - 1);
    silt_veil_hide(&gateway->veil, (silt_slice){json_string_value(last), json_string_length(last)},
                   &trace);
    if (atomic_load(&gateway->logs_traces)) {
        SILT_LOCAL(silt_strings) lines = {0};
        silt_strings_split(&lines, silt_buf_text(&trace), '\n');
        SILT_EACH(line, &lines) silt_log(SILT_LOG_INFO, "%s", *line);
    }
    silt_trace_reduce(silt_buf_text(&trace), err);
}

static void read_silts_error(const json_t *error, silt_error *err) {
    const char *cure = silt_json_text(error, "fix");
    int line = (int)silt_json_int(error, "line", 0),
        column = (int)silt_json_int(error, "column", 0);
    silt_error_format(err, SILT_EINVALID, "%s", silt_json_text(error, "message"));
    if (cure) silt_error_cure(err, "%s", cure);
    err->line = line;
    silt_error_unlocate(err);
    err->line = line;
    err->column = column;
}

static silt_status fail_if_session_is_lost(const silt_gateway *gateway, silt_error *err) {
    if (!silt_starts_with(err->message, "Session '") ||
        !silt_ends_with(err->message, "' does not exist.")) {
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, "start silt sql again; jobs are not affected",
                          "the gateway at %s has lost this session, with its settings and "
                          "temporary tables: it has restarted, or found the session idle",
                          gateway->name);
}

/* A body that is not Flink's is never shown, since a proxy may repeat the request in it. */
static silt_status fail_with_answer(silt_gateway *gateway, const silt_http_response *response,
                                    silt_error *err) {
    long status = response->status;
    SILT_AUTO(json_t) body =
        json_loadb(response->body.data, response->body.size, JSON_ALLOW_NUL, NULL);
    const json_t *errors = json_object_get(body, "errors"), *error = json_object_get(body, "error");
    bool is_silts = json_is_array(errors) && silt_json_text(error, "message");
    if (is_silts && status == 401) {
        atomic_store(&gateway->wants_token, true);
        return silt_fail_cure(err, SILT_EIO,
                              "set SILT_TOKEN to the service's token, or write :TOKEN@ in the URL",
                              "%s has refused access (HTTP 401)", gateway->name);
    }
    if (is_silts) {
        read_silts_error(error, err);
        SILT_TRY(fail_if_session_is_lost(gateway, err));
        if (status == 403) err->status = SILT_EIO;
        return silt_error_status(err);
    }
    if (status == 401 || status == 403 || status == 407) {
        return silt_fail_cure(err, SILT_EIO,
                              "give credentials as USER:PASSWORD@ in the URL, or as headers "
                              "in " HEADERS_VARIABLE,
                              "%s has refused access (HTTP %ld)", gateway->name, status);
    }
    if (status >= 502 && status <= 504) {
        return silt_fail(err, SILT_EUNAVAILABLE, "%s is not available (HTTP %ld)", gateway->name,
                         status);
    }
    if (status >= 300 && status < 400) {
        return silt_fail_cure(err, SILT_EIO, "give the address that it leads to, or credentials",
                              "%s redirects (HTTP %ld)", gateway->name, status);
    }
    if (!json_is_string(json_array_get(errors, json_array_size(errors) - 1))) {
        return silt_fail(err, SILT_ECORRUPT, "%s has answered with HTTP %ld", gateway->name,
                         status);
    }
    read_trace(gateway, errors, err);
    SILT_TRY(fail_if_session_is_lost(gateway, err));
    return SILT_EINVALID;
}

silt_status silt_gateway_send(silt_gateway *gateway, const char *method, const char *path,
                              const json_t *body, silt_buf *out, silt_error *err) {
    SILT_AUTO_FREE char *url = silt_starts_with(path, "/api/")
                                   ? silt_sprintf("%s%s", gateway->url, path)
                                   : silt_sprintf("%s/v%d%s", gateway->url, gateway->version, path);
    SILT_LOCAL(silt_buf) text = {0};
    if (body) silt_json_print(body, JSON_COMPACT, &text);
    silt_http_request request = {.method = method,
                                 .url = url,
                                 .headers = &gateway->headers,
                                 .body = silt_buf_slice(&text),
                                 .max_response = MAX_ANSWER};
    /* On a kept connection libcurl may send a request twice, and a statement would run twice. */
    SILT_AUTO(silt_http) fresh = body ? silt_http_new() : NULL;
    SILT_LOCAL(silt_http_response) response = {0};
    SILT_TRY(silt_http_send(fresh ? fresh : gateway->http, &request, &response, err));
    if (response.status / 100 != 2) return fail_with_answer(gateway, &response, err);
    SILT_SWAP(*out, response.body);
    return SILT_OK;
}

silt_status silt_gateway_call(silt_gateway *gateway, const char *method, const char *path,
                              const json_t *body, json_t **out, silt_error *err) {
    SILT_LOCAL(silt_buf) answer = {0};
    SILT_TRY(silt_gateway_send(gateway, method, path, body, &answer, err));
    if (!out || silt_json_parse(silt_buf_slice(&answer), out, err) == SILT_OK) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s has not answered in JSON", gateway->name);
}

void silt_gateway_close(silt_gateway *gateway, const char *path) {
    silt_error err;
    if (silt_gateway_call(gateway, "DELETE", path, NULL, NULL, &err) == SILT_OK) return;
    silt_log(SILT_LOG_DEBUG, "cannot close %s: %s", path, err.message);
}

/* The token is for `silt serve`, so nothing else that asks for credentials is given it. */
static bool add_token(silt_gateway *gateway) {
    const char *token = getenv("SILT_TOKEN");
    bool has_credentials = strcmp(gateway->url, gateway->name) != 0;
    SILT_EACH(header, &gateway->headers)
        has_credentials |= !strcasecmp(header->key, "Authorization");
    if (!gateway->wants_token || has_credentials || !token || strpbrk(token, "\r\n")) return false;
    SILT_AUTO_FREE char *value = silt_sprintf("Bearer %s", token);
    silt_options_set(&gateway->headers, "Authorization", value);
    return true;
}

static silt_status identify(silt_gateway *gateway, silt_error *err) {
    SILT_AUTO(json_t) info = NULL;
    SILT_TRY(silt_gateway_call(gateway, "GET", "/info", NULL, &info, err));
    gateway->is_silt = silt_same_text(silt_json_text(info, "productName"), SILT_WIRE_PRODUCT);
    return SILT_OK;
}

static silt_status negotiate(silt_gateway *gateway, silt_error *err) {
    gateway->version = 1; /* which every gateway answers this in */
    SILT_AUTO(json_t) answer = NULL;
    SILT_LOCAL(silt_strings) versions = {0};
    silt_status status = silt_gateway_call(gateway, "GET", "/api_versions", NULL, &answer, err);
    if (status != SILT_OK && add_token(gateway)) return negotiate(gateway, err);
    if (status == SILT_EUNAVAILABLE) {
        silt_error_cure(err, "check the URL, and that the SQL Gateway has been started");
    } else if (status == SILT_EIO && strstr(err->message, "certificate")) {
        silt_error_cure(err,
                        "use the name in its certificate, and SSL_CERT_FILE for its authority");
    }
    if (status == SILT_EUNAVAILABLE || status == SILT_EIO) return status;
    if (silt_json_to_strings(json_object_get(answer, "versions"), &versions, err) != SILT_OK ||
        !versions.count) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "give the gateway's REST endpoint (port 8083 by default), not the "
                              "JobManager's",
                              "%s is not a Flink SQL Gateway", gateway->name);
    }
    for (gateway->version = NEWEST_VERSION; gateway->version >= OLDEST_VERSION;
         gateway->version--) {
        SILT_AUTO_FREE char *name = silt_sprintf("V%d", gateway->version);
        if (silt_strings_find(&versions, name) >= 0) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_EUNSUPPORTED, "use the gateway of Flink 1.17 or later",
                          "the gateway at %s speaks none of the versions %d to %d of the protocol",
                          gateway->name, OLDEST_VERSION, NEWEST_VERSION);
}

silt_status silt_gateway_connect(const char *url, silt_gateway **out, silt_error *err) {
    SILT_AUTO(silt_gateway) gateway = SILT_NEW(silt_gateway);
    gateway->http = silt_http_new();
    gateway->veil = SILT_VEIL_INIT;
    SILT_TRY(read_url(gateway, url, err));
    SILT_TRY(read_headers(&gateway->headers, err));
    SILT_TRY(negotiate(gateway, err));
    SILT_TRY(identify(gateway, err));
    *out = SILT_TAKE(gateway);
    return SILT_OK;
}
