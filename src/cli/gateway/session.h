/* Runs statements through a SQL Gateway: on a Flink cluster, or on `silt serve`. */
#pragma once

#include "cli/sql/engine.h"

/* With a warehouse it starts as a local session does. It may be NULL. */
typedef struct {
    const char *url, *warehouse;
    const silt_options *catalog_options;
    bool shows_structure; /* of nested values, so that it matters if they come as text */
} silt_remote_setup;

SILT_CHECKED silt_status silt_remote_engine_open(const silt_remote_setup *setup, silt_engine **out,
                                                 silt_error *err);
