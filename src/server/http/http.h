/* An HTTP server of routes. Each connection has a thread, so a handler may wait, and a slow client
 * holds up nobody else. Handlers run only for requests that the guard has admitted. */
#pragma once

#include "base/json.h"

#define SILT_HTTP_MAX_BODY (32 * SILT_MIB)

enum { SILT_HTTP_MAX_CONNECTIONS = 512, SILT_HTTP_IDLE_SECONDS = 30, SILT_HTTP_MAX_PARTS = 4 };

typedef struct {
    const char *path;
    const char *parts[SILT_HTTP_MAX_PARTS]; /* of the path, where the pattern has a '*' */
    silt_slice body;
    void *connection;
} silt_inbound;

const char *silt_inbound_parameter(const silt_inbound *request, const char *name); /* or NULL */

/* The body, which must be a JSON object. An empty one counts as {}. */
SILT_CHECKED silt_status silt_inbound_json(const silt_inbound *request, json_t **out,
                                           silt_error *err);

/* A member of such an object, lent. `*out` stays as it is if that is absent or null. */
SILT_CHECKED silt_status silt_member_text(const json_t *object, const char *key, const char **out,
                                          silt_error *err);
SILT_CHECKED silt_status silt_member_bool(const json_t *object, const char *key, bool *out,
                                          silt_error *err);
/* The same for one that must be there, and not be empty. */
SILT_CHECKED silt_status silt_member_required(const json_t *object, const char *key,
                                              const char **out, silt_error *err);

typedef struct {
    unsigned code;    /* 0 for 200, or for what suits the handler's error */
    const char *type; /* static; NULL for JSON */
    silt_buf body;
} silt_outbound;

void silt_respond(silt_outbound *response, json_t *json); /* takes it */

/* {"message", "fix", "line", "column"} */
json_t *silt_error_to_json(const silt_error *err);

/* After an error the answer is {"errors": [MESSAGE], "error": {...}}, unless it has a body. Outside
 * /api, a request with no Accept header gets only the first member. */
typedef silt_status silt_handler(void *context, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err);

typedef struct {
    const char *method, *pattern; /* a '*' stands for one part of the path */
    silt_handler *handle;
    bool is_public; /* it needs no token */
} silt_route;

typedef struct {
    const silt_route *routes; /* up to one without a method */
    void *context;
} silt_router;

/* All of it outlives the server. */
typedef struct {
    const char *address;       /* HOST:PORT or [HOST]:PORT; port 0 takes a free one */
    const char *token;         /* or NULL, which only loopback allows */
    const silt_strings *hosts; /* more names that clients may reach it by; or NULL */
} silt_access;

typedef struct silt_http_server silt_http_server;

/* Binds the address. Nothing is answered before the start. */
SILT_CHECKED silt_status silt_http_server_open(silt_access access, silt_http_server **out,
                                               silt_error *err);
SILT_CHECKED silt_status silt_http_server_start(silt_http_server *server,
                                                const silt_router *routers, size_t count,
                                                silt_error *err);
const char *silt_http_server_url(const silt_http_server *server);
void silt_http_server_free(silt_http_server *server); /* waits for the handlers that are running */
SILT_DEFINE_AUTO(silt_http_server);
