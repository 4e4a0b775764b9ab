/* The events that open a transaction, and those that list the GTIDs before a file. */
#pragma once

#include "source/mysql/client/binlog.h"

static inline bool silt_binlog_opens_transaction(silt_binlog_type type) {
    return type == SILT_BINLOG_GTID || type == SILT_BINLOG_ANONYMOUS_GTID ||
           type == SILT_BINLOG_TAGGED_GTID || type == SILT_BINLOG_MARIADB_GTID;
}

static inline bool silt_binlog_lists_gtids(silt_binlog_type type) {
    return type == SILT_BINLOG_PREVIOUS_GTIDS || type == SILT_BINLOG_MARIADB_GTID_LIST;
}

SILT_CHECKED silt_status silt_binlog_read_gtid(const silt_binlog_event *event, silt_gtid *out,
                                               silt_error *err);
SILT_CHECKED silt_status silt_binlog_add_listed_gtids(const silt_binlog_event *event,
                                                      silt_gtids *out, silt_error *err);

/* What MariaDB's GTID event says, where MySQL has statements of their own. */
typedef struct {
    bool begins;        /* BEGIN or XA START */
    bool has_no_effect; /* the start or the rollback of an ALTER that is logged in two phases */
    silt_buf xid;       /* of XA START, spelled as in XA COMMIT */
} silt_mariadb_opening;

void silt_mariadb_opening_clear(silt_mariadb_opening *opening);
void silt_mariadb_read_opening(const silt_binlog_event *event, silt_mariadb_opening *out);
