/* Compares a warehouse with MySQL while both keep changing.
 *
 * For each table it reads a snapshot of the lake, whose position P is known, and then MySQL. If
 * the two disagree, it replays the binlog from P to past that read. A row that the replay does not
 * touch was the same in MySQL at P as when it was read, so it is a difference. One that it touches
 * is in order if those changes lead from the lake's row to the one that was read. Any other is
 * undecided. So nothing depends on how far the sync lags, or on a row ever coming to rest. */
#pragma once

#include "job/target.h"
#include "source/mysql/config.h"

/* A table's is the last of these that applies to any part of it. */
typedef enum {
    SILT_EQUAL,
    SILT_BEHIND, /* right as of its position, but no sync is bringing it up to date */
    SILT_UNDECIDED,
    SILT_DIFFERENT,
    SILT_VERDICTS,
} silt_verdict;

typedef struct {
    silt_verdict verdict;
    char *subject; /* a row's key, a column, or NULL for the whole table */
    char *text;
} silt_remark;

typedef SILT_VEC(silt_remark) silt_remarks;

typedef struct {
    char *name;
    int64_t rows;
} silt_column_count;

typedef struct {
    char *database, *table; /* in the lake */
    silt_verdict verdict;
    bool is_compared; /* its rows were */
    int64_t source_rows;
    /* The rows that did not agree. Those that count as equal had changes on their way. */
    int64_t rows[SILT_VERDICTS];
    silt_remarks remarks;                /* on the table and its columns */
    silt_remarks examples;               /* the gravest rows, and of those the first by key */
    int64_t unshown;                     /* further ones */
    SILT_VEC(silt_column_count) columns; /* in how many rows each differs */
} silt_finding;

typedef struct {
    size_t shown;    /* examples for a table */
    int64_t wait_ms; /* in all, for running syncs to get to where a table can be decided */
    bool repairs;
    /* Once for each table, and again after a repair. */
    void (*tell)(void *context, const silt_finding *finding);
    void *context;
} silt_verify_options;

/* Gives the number of tables with each verdict, after any repair. Otherwise it writes nothing. */
SILT_CHECKED silt_status silt_verify(const silt_mysql_config *config, const silt_target *target,
                                     const silt_verify_options *options,
                                     size_t out_tables[SILT_VERDICTS], silt_error *err);
