/* An in-memory database, which can reach nothing but the functions that are registered in it and a
 * private directory to spill to. Opening one takes longer than a small query, so a session passes
 * it from one query to the next. Functions cannot be dropped, so each query's have other names. */
#pragma once

#include "sql/duck/api.h"
#include "sql/duck/query.h"

struct silt_duck_database {
    duck_database handle;
    char *spill_directory; /* or NULL; it exists only while a query runs */
    size_t threads;
    int64_t memory_bytes;
    size_t queries; /* that have ended */
};

/* Takes the spare one if it has these settings. Without a place for a spare, it cannot spill, and
 * keeps the order of rows. */
SILT_CHECKED silt_status silt_duck_database_take(silt_query_settings settings,
                                                 silt_duck_database **out, silt_error *err);

/* After a query that ran to its end: makes it the spare one, or closes it. */
void silt_duck_database_return(silt_duck_database *database, silt_spare_database *spare);
