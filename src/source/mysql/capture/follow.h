/* Follows the binlog, a transaction at a time, and hands each event to the tables it concerns. */
#pragma once

#include "source/mysql/capture/capture.h"
#include "source/mysql/capture/xa.h"
#include "source/mysql/client/binlog.h"

typedef struct {
    uint64_t id;
    silt_tracked *table;       /* NULL if its rows are passed over */
    const silt_parent *parent; /* or NULL */
} silt_mapped_table;

typedef struct {
    silt_capture *capture;
    silt_binlog *binlog;
    bool in_transaction;
    bool has_begun;     /* by BEGIN or XA START: statements do not end the transaction */
    bool has_no_effect; /* see silt_mariadb_opening */
    int64_t warns_of_lag_from_ms;
    SILT_VEC(silt_mapped_table) mapped; /* by the current statement */
    silt_map tables_by_map;             /* the names in table maps, as they are spelled there */
    silt_xa_log xa;
} silt_follower;

void silt_follower_init(silt_follower *follower, silt_capture *capture);
void silt_follower_clear(silt_follower *follower);

/* At the capture's position. SILT_ENOTFOUND: the server no longer has it. */
SILT_CHECKED silt_status silt_follower_open(silt_follower *follower, int64_t heartbeat_ms,
                                            silt_error *err);

/* Reads up to the next transaction boundary, or a heartbeat. */
SILT_CHECKED silt_status silt_follower_step(silt_follower *follower, silt_error *err);
