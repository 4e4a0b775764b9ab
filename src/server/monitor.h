/* /metrics, in Prometheus's text format, and /health. */
#pragma once

#include "base/meter.h"
#include "server/http/http.h"

typedef struct {
    char *name;
    bool is_running;
    bool is_failing; /* it has failed, and has not run since */
    silt_figures figures;
} silt_watched_job;

typedef SILT_VEC(silt_watched_job) silt_watched_jobs;

/* The context of the routes. */
typedef struct {
    void (*watch)(void *context, silt_meter_depth depth, silt_watched_jobs *out);
    void *context;
} silt_monitor;

extern const silt_route silt_monitor_routes[];
