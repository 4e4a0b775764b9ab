/* A statement that runs on a gateway, and the fetching of its rows. */
#pragma once

#include <stdatomic.h>

#include "api/wire/wire.h"
#include "cli/gateway/channel.h"

typedef struct {
    silt_iter rows; /* once it is ready; freeing them frees the operation */
    silt_gateway *gateway;
    const atomic_bool *is_cancelled;
    char *path;
    int64_t token;
    silt_wire_page page; /* the latest */
    bool is_page_read;
    silt_wire_schema schema;
    bool hides_secrets; /* in its rows */
} silt_operation;

/* Waiting fails with SILT_ECANCELLED while `is_cancelled` is set. */
SILT_CHECKED silt_status silt_operation_start(silt_channel *channel, const char *sql,
                                              const silt_options *settings,
                                              const atomic_bool *is_cancelled, silt_operation **out,
                                              silt_error *err);

/* Closes it, which ends it if it still runs, and cancels the job of a query. */
void silt_operation_free(silt_operation *operation);
SILT_DEFINE_AUTO(silt_operation);

/* Until the first page is ready. The other asks once, cancelled or not. */
SILT_CHECKED silt_status silt_operation_await(silt_operation *operation, silt_error *err);
SILT_CHECKED silt_status silt_operation_poll(silt_operation *operation, silt_error *err);

/* Runs a statement to its end. `out` (or NULL) receives all of its rows. */
SILT_CHECKED silt_status silt_operation_run(silt_channel *channel, const char *sql,
                                            const silt_options *settings,
                                            const atomic_bool *is_cancelled, silt_batch **out,
                                            silt_error *err);
