/* The engine of a gateway. session.c runs its statements on Flink, and served.c on `silt serve`. */
#pragma once

#include "cli/gateway/jobs.h"
#include "cli/gateway/operation.h"
#include "cli/gateway/session.h"

typedef struct {
    silt_engine engine;
    silt_gateway *gateway;
    silt_channel *channel;
    silt_remote_jobs *jobs;
    silt_options initial;
    atomic_bool is_cancelled;
    bool shows_structure;
    bool is_in_set, set_reads_tables;
} silt_remote;

SILT_CHECKED silt_status silt_served_execute(silt_engine *self, silt_script *script,
                                             silt_result *out, silt_error *err);
SILT_CHECKED silt_status silt_served_use_warehouse(silt_remote *r, const silt_remote_setup *setup,
                                                   silt_error *err);
