/* A warehouse in the layout of Paimon's filesystem catalog: WAREHOUSE/DATABASE.db/TABLE.
 * Names are case-sensitive. A catalog outlives the tables opened from it. */
#pragma once

#include "table/table.h"

typedef struct silt_catalog silt_catalog;

#define SILT_DEFAULT_DATABASE "default"

/* `options` (or NULL) are Paimon's catalog options; those that Silt cannot honour are refused.
 * Writes nothing, and the warehouse need not exist yet. */
SILT_CHECKED silt_status silt_catalog_open(const char *warehouse, const silt_options *options,
                                           silt_catalog **out, silt_error *err);
void silt_catalog_free(silt_catalog *catalog);
SILT_DEFINE_AUTO(silt_catalog);

silt_store *silt_catalog_store(const silt_catalog *catalog);

/* Before any other use: from now on, what is written stays in memory. */
void silt_catalog_shield(silt_catalog *catalog);

/* The directory of a table or, with NULL, of the database; as silt_store_location spells it. */
SILT_FRESH char *silt_catalog_location(const silt_catalog *catalog, const char *database,
                                       const char *table);

/* Whether this table could be created or written. Leaves nothing behind. */
SILT_CHECKED silt_status silt_catalog_check_writable(silt_catalog *catalog, const char *database,
                                                     const char *table, silt_error *err);

/* Names come sorted. Missing things are SILT_ENOTFOUND, and existing ones SILT_EEXISTS. */

SILT_CHECKED silt_status silt_catalog_list_databases(silt_catalog *catalog, silt_strings *out,
                                                     silt_error *err);
SILT_CHECKED silt_status silt_catalog_has_database(silt_catalog *catalog, const char *database,
                                                   bool *out, silt_error *err);
SILT_CHECKED silt_status silt_catalog_create_database(silt_catalog *catalog, const char *database,
                                                      bool if_not_exists, silt_error *err);
SILT_CHECKED silt_status silt_catalog_list_tables(silt_catalog *catalog, const char *database,
                                                  silt_strings *out, silt_error *err);

/* The database must exist. See silt_schema_first for `definition`. */
SILT_CHECKED silt_status silt_catalog_create_table(silt_catalog *catalog, const char *database,
                                                   const char *table, const silt_schema *definition,
                                                   bool if_not_exists, silt_error *err);
SILT_CHECKED silt_status silt_catalog_open_table(silt_catalog *catalog, const char *database,
                                                 const char *table, const silt_options *overrides,
                                                 silt_table **out, silt_error *err);

SILT_CHECKED silt_status silt_catalog_has_table(silt_catalog *catalog, const char *database,
                                                const char *table, bool *out, silt_error *err);

/* Each of these takes effect in one durable step, so a crash leaves the old state or the new. On an
 * object store it takes many: see stepwise.h. */

SILT_CHECKED silt_status silt_catalog_drop_table(silt_catalog *catalog, const char *database,
                                                 const char *table, silt_error *err);
/* Without `cascade`, only one that is empty. */
SILT_CHECKED silt_status silt_catalog_drop_database(silt_catalog *catalog, const char *database,
                                                    bool cascade, silt_error *err);
SILT_CHECKED silt_status silt_catalog_rename_table(silt_catalog *catalog, const char *database,
                                                   const char *table, const char *new_database,
                                                   const char *new_table, silt_error *err);

/* For a table that is gone: these finish its drop or rename, if a crash has cut that short. */

SILT_CHECKED silt_status silt_catalog_resume_drop(silt_catalog *catalog, const char *database,
                                                  const char *table, bool *is_done,
                                                  silt_error *err);
SILT_CHECKED silt_status silt_catalog_resume_rename(silt_catalog *catalog, const char *database,
                                                    const char *table, const char *new_database,
                                                    const char *new_table, bool *is_done,
                                                    silt_error *err);
