/* Where a job puts its streams, and how closely the tables follow them. */
#pragma once

#include "catalog/catalog.h"
#include "source/source.h"

#define SILT_SOURCE_COLUMN "_silt_source" /* in a mirror that merges: each row's stream */
#define SILT_ROW_COLUMN "_silt_row"       /* the key of a stream that has none */

typedef struct {
    silt_catalog *catalog;
    const char *database, *table; /* NULL for each stream's own */

    /* A mirror has exactly its source's columns and rows, and so is no one else's table. Otherwise
     * columns are only added and widened, by name, as by Paimon's actions. */
    bool mirrors;
    bool merges; /* several streams may go to one table */

    silt_strings primary_keys; /* empty for the stream's */
    silt_strings partition_keys;
    silt_options options;
    const char *excluded_columns; /* a pattern for COLUMN or TABLE.COLUMN; or NULL */
} silt_target;

void silt_target_clear(silt_target *target);

/* The names of the table that a stream goes to. */
void silt_target_locate(const silt_target *target, const silt_stream *stream, char **out_database,
                        char **out_table);

SILT_FRESH char *silt_stream_name(const silt_stream *stream); /* DATABASE.TABLE */
