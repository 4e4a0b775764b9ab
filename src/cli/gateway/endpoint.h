/* Requests to a SQL Gateway. Any number of threads may use an endpoint at once. */
#pragma once

#include "base/json.h"
#include "cli/gateway/veil.h"

typedef struct silt_gateway silt_gateway;

/* Agrees on a version of the protocol. */
SILT_CHECKED silt_status silt_gateway_connect(const char *url, silt_gateway **out, silt_error *err);
void silt_gateway_free(silt_gateway *gateway);
SILT_DEFINE_AUTO(silt_gateway);

const char *silt_gateway_name(const silt_gateway *gateway); /* its URL, without a password */
bool silt_gateway_is_silt(const silt_gateway *gateway);
silt_veil *silt_gateway_veil(silt_gateway *gateway); /* through which its errors pass */
void silt_gateway_log_traces(silt_gateway *gateway, bool is_on);

/* `path` follows the version, unless it is under the service's /api/, and `body` may be NULL. Fails
 * with SILT_EUNAVAILABLE without an answer, with SILT_ENOTFOUND if the session is gone, and
 * otherwise as silt_trace_reduce says. */
SILT_CHECKED silt_status silt_gateway_send(silt_gateway *gateway, const char *method,
                                           const char *path, const json_t *body, silt_buf *out,
                                           silt_error *err);

/* The same for an answer that is an object; `out` may be NULL. */
SILT_CHECKED silt_status silt_gateway_call(silt_gateway *gateway, const char *method,
                                           const char *path, const json_t *body, json_t **out,
                                           silt_error *err);

/* Deletes a session or an operation. What fails to close ends with the session's idle timeout. */
void silt_gateway_close(silt_gateway *gateway, const char *path);
