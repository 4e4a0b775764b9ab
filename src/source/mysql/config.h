/* What to read from which MySQL server, and the two ways in which users say so. */
#pragma once

#include "base/options.h"
#include "base/zone.h"
#include "source/mysql/login.h"
#include "source/mysql/startup.h"
#include "source/source.h"

/* How MySQL's types become Paimon's. With no flag, it is as Paimon's actions do it. */
typedef enum {
    SILT_MAP_LOSSLESS = 1 << 0,
    SILT_MAP_TINYINT1_NOT_BOOL = 1 << 1,
    SILT_MAP_TO_NULLABLE = 1 << 2,
    SILT_MAP_CHAR_TO_STRING = 1 << 3,
    SILT_MAP_LONGTEXT_TO_BYTES = 1 << 4,
    SILT_MAP_BIGINT_UNSIGNED_TO_BIGINT = 1 << 5,
    SILT_MAP_TIME_TO_STRING = 1 << 6,
    SILT_MAP_TO_STRING = 1 << 7,
    SILT_MAP_BITS_TO_BYTES = 1 << 8, /* even in the lossless one, but for BIT(1) */
} silt_mysql_map_flag;

typedef struct {
    unsigned flags;
    const silt_zone *zone; /* in which a TIMESTAMP becomes a wall-clock reading, if it does */
} silt_mysql_mapping;

typedef struct {
    silt_mysql_login login;
    char *database;
    bool database_is_pattern;
    char *tables;             /* a pattern for whole names, or NULL for all */
    char *excluded_tables;    /* likewise, or NULL for none */
    bool awaits_tables;       /* it is no error if none matches yet */
    bool skips_shadow_tables; /* those that gh-ost and pt-osc work in */
    /* Further patterns, or NULL. */
    char *included_databases, *excluded_databases;
    silt_mysql_mapping mapping;
    bool has_zone; /* otherwise the mapping takes the server's */
    bool allows_keyless;
    bool needs_primary_key;  /* a table without one is left out, with a warning */
    bool ignores_new_tables; /* those that appear after the source is opened */
    /* Or NULL. Asked of each table when the source is opened: a failure leaves it out. */
    silt_status (*admit)(const void *context, const silt_stream *stream, silt_error *err);
    const void *admit_context;
    bool stamps_rows; /* with the times of their changes */
    silt_mysql_startup startup;
    uint32_t server_id;
    uint32_t last_server_id; /* of the range that was given; 0 if the id is Silt's own choice */
    int64_t chunk_rows, copy_threads;
    int64_t copy_rate; /* rows a second, or 0 for no limit */
} silt_mysql_config;

void silt_mysql_config_clear(silt_mysql_config *config);

uint32_t silt_mysql_random_server_id(void);

/* Both fall back on MYSQL_PWD, fail with SILT_EUSAGE, and repeat no password in a message. */

/* mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE[?KEY=VALUE&...], percent-encoded. The mapping is
 * lossless. */
SILT_CHECKED silt_status silt_mysql_config_of_url(const char *url, silt_mysql_config *out,
                                                  silt_error *err);

/* The options of Flink's mysql-cdc connector. Those that only tune Flink get a warning, and others
 * that Silt cannot honour are refused. */
SILT_CHECKED silt_status silt_mysql_config_of_options(const silt_options *options,
                                                      silt_mysql_config *out, silt_error *err);
