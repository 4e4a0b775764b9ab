/* The GTIDs of all transactions before the reader. They go into each stored position, so that it
 * can be found in the binlog of another server: see failover.h. */
#pragma once

#include "base/json.h"
#include "source/mysql/client/gtid_event.h"
#include "source/mysql/client/server.h"

/* GTIDs are used again after a reset, and by unrelated MariaDB servers. A replica logs rows with
 * their original time, so the last transaction with rows can tell two histories apart. */
typedef struct {
    silt_gtid gtid;
    uint32_t time; /* 0 if there is none */
} silt_witness;

typedef struct {
    bool is_known;
    silt_mysql_position known_from; /* a reader that is before this adds nothing */
    silt_gtids executed;
    silt_witness witness;
    bool follows_anonymous; /* the last transaction had no GTID, so the set does not tell the place
                             */

    /* The transaction that is being read. */
    bool is_open;
    silt_witness current;
} silt_lineage;

void silt_lineage_clear(silt_lineage *lineage);

/* For every event from the start of a file, or from `known_from`, on. */
SILT_CHECKED silt_status silt_lineage_note(silt_lineage *lineage, const silt_mysql_server *server,
                                           const silt_binlog_event *event, silt_error *err);
void silt_lineage_end_transaction(silt_lineage *lineage);

/* Opens the binlog at a position whose set is not known, by way of the start of its file. */
SILT_CHECKED silt_status silt_lineage_open(silt_lineage *lineage, const silt_mysql_server *server,
                                           silt_binlog *binlog, const silt_mysql_position *start,
                                           int64_t heartbeat_ms, silt_error *err);

/* Adds to the stored form of the reader's position, if there is something to add. */
void silt_lineage_save(const silt_lineage *lineage, const silt_mysql_position *position,
                       json_t *out);

/* Leaves it unknown if nothing was added. `known_from` is the caller's to set. */
SILT_CHECKED silt_status silt_lineage_restore(const json_t *position, silt_lineage *out,
                                              silt_error *err);
