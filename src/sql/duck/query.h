/* Runs a plan in batch mode, on DuckDB if it computes anything. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "sql/plan/plan.h"

/* Lets another thread stop the query that is running. */
typedef struct {
    atomic_bool requested;
    pthread_mutex_t lock;
    struct duck_connection_ *connection;
} silt_interrupter;

void silt_interrupt(silt_interrupter *interrupter);

/* SILT_ECANCELLED once an interruption was requested. */
SILT_CHECKED silt_status silt_interrupter_check(silt_interrupter *interrupter, silt_error *err);

/* Where a session keeps DuckDB's database between its queries. */
typedef struct silt_duck_database silt_duck_database;
typedef silt_duck_database *_Atomic silt_spare_database;
void silt_duck_database_free(silt_duck_database *database);

typedef struct {
    size_t threads;
    int64_t memory_bytes; /* beyond which sorts, joins and groups spill; 0 leaves it to DuckDB */
    silt_interrupter *interrupter;
    silt_spare_database *spare;
} silt_query_settings;

/* Takes the plan, even if it fails. The batches have the plan's schema. */
SILT_CHECKED silt_status silt_query_run(silt_plan *plan, silt_query_settings settings,
                                        silt_iter **out, silt_error *err);

/* A plan that is run again and again while its constants are swapped, on the caller's thread and so
 * with its rows in order. It cannot spill. The plan outlives it. */
typedef struct silt_query silt_query;

SILT_CHECKED silt_status silt_query_prepare(const silt_plan *plan, silt_query **out,
                                            silt_error *err);
SILT_CHECKED silt_status silt_query_repeat(silt_query *q, silt_batch **out, silt_error *err);
void silt_query_free(silt_query *q);
SILT_DEFINE_AUTO(silt_query);
