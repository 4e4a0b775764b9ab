/* Requests to WebHDFS: finds the active name node, logs in, follows redirects to data nodes, and
 * waits out what passes. Any number of threads may use a client at once. */
#pragma once

#include "base/http.h"
#include "base/json.h"

typedef struct silt_webhdfs silt_webhdfs;

SILT_CHECKED silt_status silt_webhdfs_new(const char *authority, const silt_options *options,
                                          const silt_options *settings, silt_webhdfs **out,
                                          silt_error *err);
void silt_webhdfs_free(silt_webhdfs *self);
SILT_DEFINE_AUTO(silt_webhdfs);

typedef struct {
    const char *method, *op;
    const char *path;       /* absolute */
    const char *parameters; /* "&KEY=VALUE"..., encoded; or NULL */
    bool moves_data;        /* the name node redirects it */
    silt_slice body;        /* for the data node; of `body_file` it has only the size */
    FILE *body_file;
    size_t max_response;
} silt_webhdfs_call;

/* A call may reach the server more than once, and the answer is that to the last. After waiting in
 * vain it returns SILT_EUNAVAILABLE, while `err` has the status to hand to higher layers. */
SILT_CHECKED silt_status silt_webhdfs_send(silt_webhdfs *client, const silt_webhdfs_call *call,
                                           silt_buf *out, silt_error *err);

/* For the name node alone. An empty answer gives NULL; `out` may be NULL too. */
SILT_CHECKED silt_status silt_webhdfs_ask(silt_webhdfs *client, const char *method, const char *op,
                                          const char *path, const char *parameters, json_t **out,
                                          silt_error *err);
