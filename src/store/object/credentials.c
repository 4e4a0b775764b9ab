#include "store/object/credentials.h"

#include <time.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/thread.h"

enum {
    MARGIN_MS = 300000, /* before the keys expire */
    REREAD_MS = 300000, /* for keys that do not say when they expire */
    NEXT_TRY_MS = 10000,
    SERVER_SILENCE_MS = 5000,
    TELLING_BYTES = 8,
};

void silt_credentials_clear(silt_credentials *keys) {
    free(keys->id);
    free(keys->secret);
    free(keys->token);
    free(keys->origin);
    *keys = (silt_credentials){0};
}

const char *silt_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char *trimmed(const char *text) {
    silt_slice kept = silt_slice_trim(silt_slice_of(text ? text : ""));
    return kept.size ? silt_strndup(kept.data, kept.size) : NULL;
}

silt_status silt_credentials_set(silt_credentials *keys, const char *id, const char *secret,
                                 const char *token, const char *origin, silt_error *err) {
    silt_credentials_clear(keys);
    *keys = (silt_credentials){trimmed(id), trimmed(secret), trimmed(token), silt_strdup(origin), 0,
                               false};
    if (!keys->id || !keys->secret) {
        return silt_fail_cure(err, SILT_EINVALID, "give the access key and its secret together",
                              "the %s is missing from %s", keys->id ? "secret key" : "access key",
                              origin);
    }
    if (!strpbrk(keys->id, "\r\n")) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "the access key from %s holds a line break", origin);
}

int64_t silt_credentials_parse_time(const char *text) {
    struct tm fields = {0}, zone = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) : NULL;
    if (!rest) return 0;
    if (!strptime(rest + strspn(rest, ".0123456789"), "%z", &zone)) zone.tm_gmtoff = 0;
    return ((int64_t)timegm(&fields) - zone.tm_gmtoff) * 1000;
}

static const char *either(const json_t *json, const char *name, const char *other) {
    const char *text = silt_json_text(json, name);
    return text ? text : silt_json_text(json, other);
}

silt_status silt_credentials_parse(silt_credentials *keys, silt_slice json, const char *origin,
                                   silt_error *err) {
    SILT_AUTO(json_t) given = NULL;
    if (silt_json_parse(json, &given, err) != SILT_OK) { /* whose message quotes the text */
        return silt_fail(err, SILT_EINVALID, "%s did not give keys as a JSON object", origin);
    }
    const char *token = either(given, "SessionToken", "Token");
    SILT_TRY(silt_credentials_set(keys, silt_json_text(given, "AccessKeyId"),
                                  either(given, "SecretAccessKey", "AccessKeySecret"),
                                  token ? token : silt_json_text(given, "SecurityToken"), origin,
                                  err));
    keys->expires_ms = silt_credentials_parse_time(silt_json_text(given, "Expiration"));
    keys->may_change = true;
    return SILT_OK;
}

silt_status silt_credentials_ask(silt_http *http, silt_http_request request, const char *origin,
                                 silt_buf *out, silt_error *err) {
    SILT_LOCAL(silt_http_response) answer = {0};
    request.silence_ms = SERVER_SILENCE_MS;
    request.max_response = SILT_MIB;
    request.avoids_proxies = silt_starts_with(request.url, "http:");
    SILT_TRY_CTX(silt_http_send(http, &request, &answer, err), err, "%s", origin);
    if (answer.status != 200) {
        bool may_pass = answer.status >= 500 || answer.status == 429;
        return silt_fail(err, may_pass ? SILT_EUNAVAILABLE : SILT_EIO,
                         "%s gave no keys, but HTTP status %ld", origin, answer.status);
    }
    SILT_SWAP(*out, answer.body);
    return SILT_OK;
}

/* By pieces, since a server may cut or encode what it repeats. */
static bool shows_in(const char *secret, const char *text) {
    size_t size = secret ? strlen(secret) : 0, piece = SILT_MIN(size, TELLING_BYTES);
    for (size_t at = 0; size && at + piece <= size; at++) {
        if (memmem(text, strlen(text), secret + at, piece)) return true;
    }
    return false;
}

bool silt_credentials_show_in(const silt_credentials *keys, const char *text) {
    return shows_in(keys->id, text) || shows_in(keys->secret, text) || shows_in(keys->token, text);
}

static silt_status renew(silt_keyring *ring, silt_http *http, silt_error *err) {
    SILT_LOCAL(silt_credentials) found = {0};
    SILT_TRY(ring->find(&ring->settings, http, &found, err));
    int64_t now_ms = silt_wall_ms(), left_ms = found.expires_ms - now_ms;
    ring->renew_ms = found.expires_ms   ? found.expires_ms - SILT_MIN(left_ms / 2, MARGIN_MS)
                     : found.may_change ? now_ms + REREAD_MS
                                        : INT64_MAX;
    SILT_SWAP(ring->current, found);
    return SILT_OK;
}

silt_status silt_keyring_get(silt_keyring *ring, silt_http *http, silt_credentials *out,
                             silt_error *err) {
    SILT_LOCK(&ring->mutex);
    const silt_credentials *keys = &ring->current;
    if (silt_wall_ms() >= ring->renew_ms && renew(ring, http, err) != SILT_OK) {
        if (!ring->renew_ms) return silt_error_status(err);
        if (keys->expires_ms && keys->expires_ms <= silt_wall_ms()) {
            return err->status = SILT_EUNAVAILABLE; /* the source has worked before */
        }
        ring->renew_ms = silt_wall_ms() + NEXT_TRY_MS;
    }
    silt_credentials_clear(out);
    *out = (silt_credentials){silt_strdup(keys->id),    silt_strdup(keys->secret),
                              silt_strdup(keys->token), silt_strdup(keys->origin),
                              keys->expires_ms,         keys->may_change};
    return SILT_OK;
}

static bool are_same(const silt_credentials *a, const silt_credentials *b) {
    return silt_same_text(a->id, b->id) && silt_same_text(a->secret, b->secret) &&
           silt_same_text(a->token, b->token);
}

bool silt_keyring_replace(silt_keyring *ring, silt_http *http, const silt_credentials *refused) {
    SILT_LOCK(&ring->mutex);
    silt_error ignored;
    if (refused->may_change && are_same(&ring->current, refused)) (void)renew(ring, http, &ignored);
    return !are_same(&ring->current, refused);
}
