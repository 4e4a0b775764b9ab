/* MySQL's tables as one declared table, for SQL: a part for each table that matches. */
#pragma once

#include "source/declared.h"
#include "source/mysql/config.h"
#include "source/supply.h"

typedef enum {
    SILT_MYSQL_UPSERTS,
    SILT_MYSQL_CHANGES_AS_ROWS, /* every change as an insert, with both sides of an update */
    SILT_MYSQL_ONE_COPY,        /* each table as it is at one moment, as inserts */
} silt_mysql_reading_kind;

/* What this points to outlives the supply. One that has opened calls `release` when it is freed. */
typedef struct {
    silt_mysql_reading_kind kind;
    const silt_mysql_config *config;
    silt_declaration declared;
    void (*release)(void *context);
    void *context;
} silt_mysql_reading;

/* Connects, and makes the checks of silt_mysql_source_open. A column that no table has is an error
 * only at a start without a position, so that a job outlives its dropping. */
SILT_CHECKED silt_status silt_mysql_supply_open(const silt_mysql_reading *reading,
                                                silt_supply **out, silt_error *err);

/* Whether a pattern can match only one name. */
bool silt_mysql_is_one_name(const char *pattern);
