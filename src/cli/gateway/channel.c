#include "cli/gateway/channel.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/http.h"

enum { HEARTBEAT_MS = 60000, LEAST_HEARTBEAT_MS = 100, WAKE_MS = 100 };

struct silt_channel {
    silt_gateway *gateway;
    char *path;
    silt_options settings;
    atomic_int_least64_t heartbeat_ms;
    silt_queue *closing;
    pthread_t heart;
};

/* A failure is left for the next statement to find. */
static void *beat(void *argument) {
    silt_channel *channel = argument;
    SILT_AUTO_FREE char *path = silt_sprintf("%s/heartbeat", channel->path);
    for (int64_t last = silt_steady_ms(); !silt_queue_drained(channel->closing);) {
        if (silt_steady_ms() - last >= atomic_load(&channel->heartbeat_ms)) {
            silt_error err;
            if (silt_gateway_call(channel->gateway, "POST", path, NULL, NULL, &err) ==
                SILT_ENOTFOUND) {
                break;
            }
            last = silt_steady_ms();
        }
        silt_queue_pop(channel->closing, WAKE_MS);
    }
    return NULL;
}

/* Posts a body, and gives the path of what that has made. */
static silt_status create(silt_gateway *gateway, const char *path, const json_t *body,
                          const char *key, silt_buf *out, silt_error *err) {
    if (!body) return silt_fail(err, SILT_EINVALID, "a setting is not valid UTF-8");
    SILT_AUTO(json_t) answer = NULL;
    SILT_TRY(silt_gateway_call(gateway, "POST", path, body, &answer, err));
    const char *handle = silt_json_text(answer, key);
    if (!handle) return silt_fail(err, SILT_ECORRUPT, "the gateway's answer has no %s", key);
    silt_url_add(out, handle, "");
    return SILT_OK;
}

silt_status silt_channel_open(silt_gateway *gateway, const silt_options *settings,
                              silt_channel **out, silt_error *err) {
    SILT_AUTO(json_t) body =
        json_pack("{ss so}", "sessionName", "silt", "properties", silt_json_of_options(settings));
    SILT_LOCAL(silt_buf) path = {0};
    silt_buf_add_text(&path, "/sessions/");
    SILT_TRY_CTX(create(gateway, "/sessions", body, "sessionHandle", &path, err), err,
                 "cannot open a session");
    SILT_AUTO(silt_channel) channel = SILT_NEW(silt_channel);
    channel->gateway = gateway;
    channel->path = silt_buf_take(&path);
    channel->heartbeat_ms = HEARTBEAT_MS;
    channel->closing = silt_queue_new(1, free);
    channel->heart = silt_thread_start("sql-heartbeat", beat, channel);
    SILT_TRY(silt_channel_read_settings(channel, err));
    *out = SILT_TAKE(channel);
    return SILT_OK;
}

void silt_channel_free(silt_channel *channel) {
    if (!channel) return;
    silt_queue_close(channel->closing);
    pthread_join(channel->heart, NULL);
    silt_queue_free(channel->closing);
    silt_gateway_close(channel->gateway, channel->path);
    free(channel->path);
    silt_options_clear(&channel->settings);
    free(channel);
}

silt_gateway *silt_channel_gateway(const silt_channel *channel) {
    return channel->gateway;
}

const silt_options *silt_channel_settings(const silt_channel *channel) {
    return &channel->settings;
}

silt_status silt_channel_read_settings(silt_channel *channel, silt_error *err) {
    SILT_AUTO(json_t) answer = NULL;
    SILT_LOCAL(silt_options) settings = {0};
    SILT_TRY(silt_gateway_call(channel->gateway, "GET", channel->path, NULL, &answer, err));
    SILT_TRY(silt_json_to_options(json_object_get(answer, "properties"), &settings, err));
    SILT_SWAP(channel->settings, settings);
    const char *timeout = silt_options_get(&channel->settings, "sql-gateway.session.idle-timeout");
    int64_t idle_ms = 0;
    if (timeout && silt_parse_duration(timeout, &idle_ms, err) == SILT_OK && idle_ms > 0) {
        int64_t every_ms = SILT_MIN(idle_ms / 3, atomic_load(&channel->heartbeat_ms));
        atomic_store(&channel->heartbeat_ms, SILT_MAX(every_ms, LEAST_HEARTBEAT_MS));
    }
    return SILT_OK;
}

silt_status silt_channel_submit(silt_channel *channel, const char *sql,
                                const silt_options *settings, char **out, silt_error *err) {
    SILT_AUTO(json_t) body = json_pack("{ss so}", "statement", sql, "executionConfig",
                                       settings ? silt_json_of_options(settings) : json_object());
    SILT_AUTO_FREE char *statements = silt_sprintf("%s/statements", channel->path);
    SILT_LOCAL(silt_buf) path = {0};
    silt_buf_printf(&path, "%s/operations/", channel->path);
    SILT_TRY(create(channel->gateway, statements, body, "operationHandle", &path, err));
    *out = silt_buf_take(&path);
    return SILT_OK;
}
