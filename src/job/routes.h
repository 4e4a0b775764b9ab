/* Which stream goes to which table, from a job's start to its end. */
#pragma once

#include "base/map.h"
#include "job/request.h"
#include "job/sink.h"

/* A request that has been passed to the source, until a commit shows that it is under way. */
typedef struct {
    char *name;
    silt_inlet *inlet;
    int64_t copies; /* that had begun before */
} silt_taken_request;

typedef struct {
    silt_sink_context context;
    silt_map by_name;
    silt_sinks sinks;
    /* Of the current run of the source. */
    silt_source *source;
    SILT_VEC(silt_inlet *) inlets; /* by stream; NULL for one that has not appeared */
    SILT_VEC(silt_taken_request) requests;
} silt_routes;

void silt_routes_clear(silt_routes *routes);

/* Takes the source, and checks all of its streams. Writes nothing. */
SILT_CHECKED silt_status silt_routes_attach(silt_routes *routes, silt_source *source,
                                            silt_error *err);
bool silt_routes_need_before_images(const silt_routes *routes);
bool silt_routes_append(const silt_routes *routes);    /* to any table without a key */
bool silt_routes_keep_rows(const silt_routes *routes); /* see silt_inlet_keeps_rows */

/* With the context's feed set: claims the tables, and tells the source where to resume. */
SILT_CHECKED silt_status silt_routes_resume(silt_routes *routes, silt_error *err);

/* Frees the source, and takes every table back to its last commit. */
SILT_CHECKED silt_status silt_routes_detach(silt_routes *routes, silt_error *err);

/* After any error: frees the source, and closes the sinks. They are reopened before the next. */
void silt_routes_close(silt_routes *routes);
SILT_CHECKED silt_status silt_routes_reopen(silt_routes *routes, silt_error *err);

SILT_CHECKED silt_status silt_routes_take(silt_routes *routes, const silt_event *event,
                                          silt_error *err);

/* Passes new requests on, and removes those that are done. */
SILT_CHECKED silt_status silt_routes_serve_requests(silt_routes *routes, bool takes_new,
                                                    silt_error *err);
