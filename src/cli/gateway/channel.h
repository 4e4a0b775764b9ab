/* A session on a gateway, which a thread keeps alive until it is freed. */
#pragma once

#include "cli/gateway/endpoint.h"

typedef struct silt_channel silt_channel;

SILT_CHECKED silt_status silt_channel_open(silt_gateway *gateway, const silt_options *settings,
                                           silt_channel **out, silt_error *err);
void silt_channel_free(silt_channel *channel);
SILT_DEFINE_AUTO(silt_channel);

silt_gateway *silt_channel_gateway(const silt_channel *channel);

/* The session's settings, with the gateway's own, as they were when last read. */
const silt_options *silt_channel_settings(const silt_channel *channel);
SILT_CHECKED silt_status silt_channel_read_settings(silt_channel *channel, silt_error *err);

/* Starts an operation and gives its path. `settings` (or NULL) hold for it alone. */
SILT_CHECKED silt_status silt_channel_submit(silt_channel *channel, const char *sql,
                                             const silt_options *settings, char **out,
                                             silt_error *err);
