/* An operator's requests to have a table read again, as files in _silt/requests. The job that has
 * the table takes them up when it next runs, and removes each once it cannot forget it. */
#pragma once

#include "base/json.h"
#include "store/store.h"

typedef struct {
    char *name;             /* of its file */
    char *database, *table; /* in the lake */
    char *source;           /* one of the table's streams, or NULL for all */
} silt_request;

typedef SILT_VEC(silt_request) silt_requests;

void silt_requests_clear(silt_requests *requests);

SILT_CHECKED silt_status silt_request_make(silt_store *store, const char *database,
                                           const char *table, const char *source, silt_error *err);
SILT_CHECKED silt_status silt_requests_list(silt_store *store, silt_requests *out, silt_error *err);
void silt_request_remove(silt_store *store, const char *name);
