/* A handle on one Paimon table. It may be read from several threads at once, but
 * silt_table_refresh and silt_table_alter are for one thread. The store must outlive it. */
#pragma once

#include "store/store.h"
#include "table/schema.h"

typedef struct silt_table silt_table;

/* `path` is the table's directory in the store, `name` is for messages. `overrides` (or NULL) are
 * options for this handle alone. Fails with SILT_ENOTFOUND if there is no table. */
SILT_CHECKED silt_status silt_table_open(silt_store *store, const char *path, const char *name,
                                         const silt_options *overrides, silt_table **out,
                                         silt_error *err);

SILT_CHECKED silt_status silt_table_exists(silt_store *store, const char *path, bool *out,
                                           silt_error *err);

/* Fails with SILT_EEXISTS if there is a table. See silt_schema_first for `definition`. */
SILT_CHECKED silt_status silt_table_create(silt_store *store, const char *path, const char *name,
                                           const silt_schema *definition, silt_error *err);

/* Makes every check that creating and then writing the table would, and writes nothing. */
SILT_CHECKED silt_status silt_table_check_definition(const silt_schema *definition,
                                                     silt_error *err);
void silt_table_free(silt_table *table);
SILT_DEFINE_AUTO(silt_table);

const char *silt_table_name(const silt_table *table);

/* The newest schema as of the last open, refresh or alter. It lives as long as the handle. */
const silt_schema *silt_table_schema(const silt_table *table);
SILT_CHECKED silt_status silt_table_refresh(silt_table *table, silt_error *err);

/* Stores the next schema, atomically and durably. While a writer is open use silt_writer_alter. */
SILT_CHECKED silt_status silt_table_alter(silt_table *table, const silt_alteration *alterations,
                                          size_t count, silt_error *err);
