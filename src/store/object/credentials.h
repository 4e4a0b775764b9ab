/* The keys that sign requests, and their renewal during a long job. */
#pragma once

#include <pthread.h>

#include "base/http.h"

typedef struct {
    char *id, *secret;  /* NULL for anonymous access */
    char *token;        /* NULL unless they are temporary */
    char *origin;       /* for messages: "the profile 'lake'" */
    int64_t expires_ms; /* 0 if unknown */
    bool may_change;    /* asking again may give others */
} silt_credentials;

void silt_credentials_clear(silt_credentials *keys);

/* Takes keys from settings, of which any may be NULL. It is an error to give only one of a pair. */
SILT_CHECKED silt_status silt_credentials_set(silt_credentials *keys, const char *id,
                                              const char *secret, const char *token,
                                              const char *origin, silt_error *err);

/* Takes them from the JSON that credential servers and programs give. */
SILT_CHECKED silt_status silt_credentials_parse(silt_credentials *keys, silt_slice json,
                                                const char *origin, silt_error *err);

/* Asks a credential server, past any proxy. An answer other than 200 is an error. */
SILT_CHECKED silt_status silt_credentials_ask(silt_http *http, silt_http_request request,
                                              const char *origin, silt_buf *out, silt_error *err);

/* Whether a server's text repeats a part of the keys. */
bool silt_credentials_show_in(const silt_credentials *keys, const char *text);

/* "2026-01-31T12:00:00Z", with any fraction or offset; 0 for other text. */
int64_t silt_credentials_parse_time(const char *text);

/* NULL if the variable is unset or empty. */
const char *silt_variable(const char *name);

/* Fails with SILT_EUNAVAILABLE if trying again may help. */
typedef silt_status silt_key_finder(const silt_options *settings, silt_http *http,
                                    silt_credentials *out, silt_error *err);

typedef struct {
    silt_key_finder *find;
    silt_options settings;
    pthread_mutex_t mutex;
    silt_credentials current;
    int64_t renew_ms; /* 0 before the first use */
} silt_keyring;

/* Copies the current keys, after renewing them if that is due. */
SILT_CHECKED silt_status silt_keyring_get(silt_keyring *ring, silt_http *http,
                                          silt_credentials *out, silt_error *err);

/* After a server has refused these keys: whether there are others now. */
bool silt_keyring_replace(silt_keyring *ring, silt_http *http, const silt_credentials *refused);
