/* Routing, on libmicrohttpd. A request is admitted by its headers, before its body is read. */
#include <microhttpd.h>
#include <signal.h>
#include <unistd.h>

#include "base/thread.h"
#include "server/http/guard.h"
#include "server/http/socket.h"

struct silt_http_server {
    silt_access access;
    int socket; /* until the daemon has it */
    char *url;
    struct MHD_Daemon *daemon;
    SILT_VEC(silt_router) routers;
};

typedef struct {
    const silt_route *route;
    void *context;
    silt_inbound request;
    silt_arena arena; /* for the path and its parts */
    silt_buf body;
    bool is_too_large;
} exchange;

const char *silt_inbound_parameter(const silt_inbound *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static const char *header_of(const exchange *self, const char *name) {
    return MHD_lookup_connection_value(self->request.connection, MHD_HEADER_KIND, name);
}

/* Answers */

static enum MHD_Result send_response(const exchange *self, silt_outbound *response) {
    static const char *const headers[][2] = {
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Content-Security-Policy",
         "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    };
    size_t size = response->body.size;
    struct MHD_Response *answer = MHD_create_response_from_buffer_with_free_callback(
        size, silt_buf_take(&response->body), free);
    SILT_ASSERT(answer);
    MHD_add_response_header(answer, "Content-Type",
                            response->type ? response->type : "application/json; charset=UTF-8");
    for (size_t i = 0; i < SILT_COUNT(headers); i++)
        MHD_add_response_header(answer, headers[i][0], headers[i][1]);
    if (response->code == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(answer, "WWW-Authenticate", "Bearer");
    enum MHD_Result result = MHD_queue_response(
        self->request.connection, response->code ? response->code : MHD_HTTP_OK, answer);
    MHD_destroy_response(answer);
    return result;
}

static unsigned code_of(silt_status status) {
    switch (status) {
    case SILT_ENOTFOUND: return MHD_HTTP_NOT_FOUND;
    case SILT_EEXISTS:
    case SILT_ECONFLICT: return MHD_HTTP_CONFLICT;
    case SILT_EINVALID:
    case SILT_EUSAGE:
    case SILT_EUNSUPPORTED: return MHD_HTTP_BAD_REQUEST;
    default: return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

static enum MHD_Result send_error(const exchange *self, unsigned code, const silt_error *err) {
    silt_outbound response = {.code = code};
    SILT_AUTO_FREE char *text =
        silt_sprintf("%s%s%s", err->message, err->cure[0] ? "\n  fix: " : "", err->cure);
    json_t *answer = json_pack("{s[o]}", "errors", silt_json_of_text(text));
    /* Flink's client, which sends no Accept, takes an answer with a second member for a success. */
    if (header_of(self, "Accept") || silt_starts_with(self->request.path, "/api/"))
        json_object_set_new(answer, "error", silt_error_to_json(err));
    silt_respond(&response, answer);
    return send_response(self, &response);
}

static unsigned refuse_size(silt_error *err) {
    silt_error_format(err, SILT_EINVALID, "the request is over the limit of %zu MiB",
                      SILT_HTTP_MAX_BODY / SILT_MIB);
    silt_error_cure(err, "send less at a time");
    return MHD_HTTP_CONTENT_TOO_LARGE;
}

/* Requests */

static bool matches(exchange *self, const char *pattern, const char *path) {
    for (size_t parts = 0; *pattern; pattern++) {
        if (*pattern != '*') {
            if (*path++ != *pattern) return false;
            continue;
        }
        size_t size = strcspn(path, "/");
        if (!size) return false;
        SILT_ASSERT(parts < SILT_HTTP_MAX_PARTS);
        self->request.parts[parts++] = silt_arena_copy(&self->arena, path, size);
        path += size;
    }
    return !*path;
}

/* Whether any route has the path. */
static bool find_route(const silt_http_server *server, exchange *self, const char *method,
                       const char *path) {
    bool is_known = false;
    if (strcmp(method, "HEAD") == 0) method = "GET";
    SILT_EACH(router, &server->routers) {
        for (const silt_route *route = router->routes; route->method; route++) {
            if (!matches(self, route->pattern, path)) continue;
            is_known = true;
            if (strcmp(route->method, method) != 0) continue;
            self->route = route;
            self->context = router->context;
            return true;
        }
    }
    return is_known;
}

/* 0, or the code to refuse it with. */
static unsigned admit(const silt_http_server *server, exchange *self, const char *method,
                      const char *path, silt_error *err) {
    const silt_access *access = &server->access;
    if (silt_guard_check_site(access, header_of(self, "Host"), header_of(self, "Origin"), err))
        return MHD_HTTP_FORBIDDEN;
    bool is_known = find_route(server, self, method, path);
    if (!(self->route && self->route->is_public) &&
        silt_guard_check_token(access, header_of(self, "Authorization"), err))
        return MHD_HTTP_UNAUTHORIZED;
    if (!self->route) {
        silt_error_format(err, SILT_ENOTFOUND, "there is no route %.20s %.200s", method, path);
        return is_known ? MHD_HTTP_METHOD_NOT_ALLOWED : MHD_HTTP_NOT_FOUND;
    }
    const char *length = header_of(self, "Content-Length");
    return length && strtoull(length, NULL, 10) > SILT_HTTP_MAX_BODY ? refuse_size(err) : 0;
}

static enum MHD_Result dispatch(exchange *self) {
    silt_error err = {0};
    if (self->is_too_large) return send_error(self, refuse_size(&err), &err);
    silt_outbound response = {0};
    self->request.body = silt_buf_slice(&self->body);
    silt_status status = self->route->handle(self->context, &self->request, &response, &err);
    if (status != SILT_OK && !response.code) response.code = code_of(status);
    if (status == SILT_OK || response.body.size) return send_response(self, &response);
    silt_buf_clear(&response.body);
    return send_error(self, response.code, &err);
}

/* It is called with the headers, with each piece of the body, and then once more. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *size, void **state) {
    (void)version;
    exchange *self = *state;
    if (!self) {
        uselocale(silt_plain_locale());
        *state = self = SILT_NEW(exchange);
        self->request.connection = connection;
        self->request.path = silt_arena_copy(&self->arena, path, strlen(path));
        silt_error err = {0};
        unsigned code = admit(server, self, method, path, &err);
        return code ? send_error(self, code, &err) : MHD_YES;
    }
    if (!*size) return dispatch(self);
    /* An answer can come only before the body or after it, so the rest of one is passed over. */
    self->is_too_large |= self->body.size + *size > SILT_HTTP_MAX_BODY;
    if (self->is_too_large || self->route->is_public) {
        silt_buf_clear(&self->body);
    } else {
        silt_buf_add(&self->body, piece, *size);
    }
    *size = 0;
    return MHD_YES;
}

static void on_end(void *server, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)server, (void)connection, (void)reason;
    exchange *self = SILT_TAKE(*state);
    if (!self) return;
    silt_arena_clear(&self->arena);
    silt_buf_clear(&self->body);
    free(self);
}

/* The server */

silt_status silt_http_server_open(silt_access access, silt_http_server **out, silt_error *err) {
    SILT_AUTO(silt_http_server) server = SILT_NEW(silt_http_server);
    *server = (silt_http_server){.access = access, .socket = -1};
    SILT_TRY(silt_listen(&access, &server->socket, &server->url, err));
    *out = SILT_TAKE(server);
    return SILT_OK;
}

silt_status silt_http_server_start(silt_http_server *server, const silt_router *routers,
                                   size_t count, silt_error *err) {
    for (size_t i = 0; i < count; i++) SILT_PUSH(&server->routers, routers[i]);
    sigset_t all, before; /* its threads leave signals to the program's own */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    // clang-format off
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server,
        MHD_OPTION_LISTEN_SOCKET, server->socket,
        MHD_OPTION_NOTIFY_COMPLETED, on_end, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)SILT_HTTP_MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILT_HTTP_IDLE_SECONDS,
        MHD_OPTION_THREAD_STACK_SIZE, 8 * SILT_MIB,
        MHD_OPTION_END);
    // clang-format on
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    server->socket = -1;
    return server->daemon ? SILT_OK : silt_fail(err, SILT_EIO, "cannot serve %s", server->url);
}

const char *silt_http_server_url(const silt_http_server *server) {
    return server->url;
}

void silt_http_server_free(silt_http_server *server) {
    if (!server) return;
    if (server->daemon) MHD_stop_daemon(server->daemon);
    if (server->socket >= 0) close(server->socket);
    SILT_VEC_CLEAR(&server->routers);
    free(server->url);
    free(server);
}
