/* The server's end of Flink's SQL Gateway REST protocol, in its versions 1 to 4. */
#pragma once

#include "server/http/http.h"
#include "sql/host.h"

typedef struct silt_sessions silt_sessions;

SILT_FRESH silt_sessions *silt_sessions_new(silt_host *host);

/* Cancels every statement and opens no more sessions. It does not wait. */
void silt_sessions_close(silt_sessions *sessions);

void silt_sessions_free(silt_sessions *sessions); /* after the server; waits for the statements */
SILT_DEFINE_AUTO(silt_sessions);

extern const silt_route silt_gateway_routes[]; /* whose context is the sessions */
