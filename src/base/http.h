/* Requests over HTTP and HTTPS, through libcurl. Redirects are not followed. */
#pragma once

#include <stdio.h>

#include "base/options.h"

/* Keeps connections open between requests. Any number of threads may use one at once. */
typedef struct silt_http silt_http;

SILT_FRESH silt_http *silt_http_new(void);
void silt_http_free(silt_http *http);
SILT_DEFINE_AUTO(silt_http);

typedef struct {
    const char *method, *url; /* "." and ".." stay in the URL, unless `aws_signature` is set */
    const silt_options *headers;
    silt_slice body;
    FILE *body_file;             /* if set, the body is its first `body.size` bytes */
    const char *user, *password; /* for basic authentication, or the keys of a signature */
    const char *aws_signature;   /* "aws:amz:REGION:SERVICE" signs by AWS's version 4 */
    bool negotiates;             /* answers a challenge with the user's Kerberos ticket */
    bool avoids_proxies;         /* whatever http_proxy and its like say */
    const char *ca_file;         /* NULL for the system's authorities */
    int64_t silence_ms;          /* gives up after so long without a byte; 0 for 30 s */
    size_t max_response;         /* 0 for 64 MiB */
} silt_http_request;

typedef struct {
    long status;
    silt_options headers; /* with names in lower case */
    silt_buf body;
} silt_http_response;

void silt_http_response_clear(silt_http_response *response);

/* Any answer is a success, whatever its status. Fails with SILT_EUNAVAILABLE if trying again may
 * help. Then the server may have acted on the request. It may also have done so before an answer:
 * libcurl sends a request again if a kept connection turns out to be dead. Errors name the server,
 * and nothing else of the URL. */
SILT_CHECKED silt_status silt_http_send(silt_http *http, const silt_http_request *request,
                                        silt_http_response *out, silt_error *err);

/* Percent-encodes all but ASCII letters, digits, "-._~" and the characters of `kept`. */
void silt_url_add(silt_buf *url, const char *text, const char *kept);
