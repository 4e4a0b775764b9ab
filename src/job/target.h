/* Where a job puts its streams, and how closely the tables follow them. */
#pragma once

#include "catalog/catalog.h"
#include "job/computed.h"
#include "source/declared.h"
#include "source/occurrences.h"

#define SILT_SOURCE_COLUMN "_silt_source" /* in a mirror that merges: each row's stream */

typedef struct {
    char *name;
    silt_metadata_kind kind;
} silt_metadata_column;

/* How a stream's name becomes its table's. The keys of the options match in any letter case. */
typedef struct {
    bool joins_database;  /* it starts as DATABASE_TABLE */
    silt_options mapping; /* from that to the whole name; or else it gets these: */
    const char *prefix, *suffix;
    silt_options prefix_by_database, suffix_by_database;
} silt_naming;

typedef struct {
    silt_catalog *catalog;
    const char *database, *table; /* NULL for each stream's own */

    /* A mirror has exactly its source's columns and rows, and so is no one else's table. Otherwise
     * columns are only added and widened, by name, as by Paimon's actions. */
    bool mirrors;
    bool merges;     /* several streams may go to one table */
    bool takes_over; /* a mirror that does not merge may replace rows that no sync wrote */

    silt_strings primary_keys; /* empty for the stream's */
    silt_strings partition_keys;
    silt_options options;
    const char *comment;          /* of a new table; NULL for the stream's */
    const char *excluded_columns; /* a pattern for COLUMN or TABLE.COLUMN; or NULL */

    /* What only Paimon's actions ask for. */
    silt_naming naming;
    bool lowers_names; /* of tables and columns */
    silt_formulas formulas;
    SILT_VEC(silt_metadata_column) metadata;
    silt_options partition_keys_by_table; /* lists, by the source's name for the table */
    bool ignores_source_key;              /* without `primary_keys`, a new table only appends */
    /* The tables are of many kinds, so each does without the keys and formulas that it lacks a
     * column for. */
    bool takes_what_fits;
    bool keeps_decimals;   /* a DECIMAL column never changes its type */
    bool converts_to_text; /* any column may become text */

    /* For a table that is no mirror and starts with the columns that SQL has declared. */
    silt_declaration declared; /* without a row, there is none */
    silt_strings withheld;     /* the source's other columns at that start */
    const silt_zone *zone;     /* of the source's clock readings */
} silt_target;

void silt_target_clear(silt_target *target);

/* The names of the table that a stream goes to. */
void silt_target_locate(const silt_target *target, const silt_stream *stream, char **out_database,
                        char **out_table);

/* The declared column that a source's column fills, or NULL. */
const silt_field *silt_target_find_declared(const silt_target *target, const char *name);

/* A copy of a table's or a column's name, in the lake's letter case. */
SILT_FRESH char *silt_target_spell(const silt_target *target, const char *name);
