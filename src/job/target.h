/* Where a job puts its streams, and how closely the tables follow them. */
#pragma once

#include "catalog/catalog.h"

typedef struct {
    silt_catalog *catalog;
    const char *database, *table; /* NULL for each stream's own */

    /* A mirror has exactly its source's columns and rows, and so is no one else's table. Otherwise
     * columns are only added and widened, by name, as by Paimon's actions. */
    bool mirrors;

    silt_strings primary_keys; /* empty for the stream's */
    silt_strings partition_keys;
    silt_options options;
} silt_target;
