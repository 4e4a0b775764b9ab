/* Records of one kind: JSON objects in the files of a directory, each named by its "id" and
 * replaced in one durable step. They are read once, and then kept in memory, so that looking never
 * waits for a store. Safe from any thread. */
#pragma once

#include "base/json.h"
#include "store/store.h"

#define SILT_SERVICE_DIRECTORY "_silt/service"

enum { SILT_SHELF_MAX_RECORDS = 1000, SILT_RECORD_ID_SIZE = 33, SILT_MAX_NAME_BYTES = 200 };

typedef struct silt_shelf silt_shelf;

/* `kind` is a plural, and static. A record without each of `texts`, which end with NULL, is
 * damaged. Such a one is left alone, with a warning. */
SILT_CHECKED silt_status silt_shelf_open(silt_store *store, const char *kind,
                                         const char *const *texts, silt_shelf **out,
                                         silt_error *err);
void silt_shelf_free(silt_shelf *shelf);

/* Records that these give are shared, and must not be changed. */
json_t *silt_shelf_get(silt_shelf *shelf, const char *id);     /* or NULL */
json_t *silt_shelf_named(silt_shelf *shelf, const char *name); /* or NULL */
json_t *silt_shelf_all(silt_shelf *shelf);                     /* an array, by name */

SILT_CHECKED silt_status silt_shelf_put(silt_shelf *shelf, const json_t *record, silt_error *err);
SILT_CHECKED silt_status silt_shelf_remove(silt_shelf *shelf, const char *id, silt_error *err);

void silt_record_new_id(char id[SILT_RECORD_ID_SIZE]);
SILT_CHECKED silt_status silt_record_check_name(const char *name, silt_error *err);
