/* Where a table begins that has no saved position: Flink CDC's options scan.startup.*. */
#pragma once

#include "base/options.h"
#include "source/mysql/client/gtid.h"

typedef enum {
    SILT_START_INITIAL,  /* with a copy */
    SILT_START_SNAPSHOT, /* likewise; the caller is to end the job after it */
    /* The others take no copy. */
    SILT_START_LATEST,
    SILT_START_EARLIEST,
    SILT_START_SPECIFIC,
    SILT_START_TIMESTAMP,
} silt_startup_mode;

typedef struct {
    silt_startup_mode mode;
    silt_gtids gtids; /* SPECIFIC: after these transactions, or if there are none, at: */
    char *file;
    int64_t offset;
    int64_t time_ms; /* TIMESTAMP */
} silt_mysql_startup;

void silt_mysql_startup_clear(silt_mysql_startup *startup);

/* The keys, and then NULL. */
extern const char *const silt_mysql_startup_keys[];

/* Takes those among the options that have these keys. */
SILT_CHECKED silt_status silt_mysql_startup_of_options(const silt_options *options,
                                                       silt_mysql_startup *out, silt_error *err);
