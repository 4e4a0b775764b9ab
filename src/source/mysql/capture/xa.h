/* XA transactions reach the binlog when they are prepared, and may yet be rolled back. Their row
 * events wait here, up to a limit, until they are decided. */
#pragma once

#include "source/mysql/client/binlog.h"
#include "source/mysql/wire.h"

typedef struct {
    silt_buf xid, events;
    silt_mysql_position start;
    bool is_incomplete;
} silt_xa_branch;

/* The zero value is an empty log. */
typedef struct {
    SILT_VEC(silt_xa_branch) branches;
    bool is_open; /* the last branch is being read */
    size_t held_bytes;
} silt_xa_log;

void silt_xa_log_clear(silt_xa_log *log);

const silt_mysql_position *silt_xa_first_start(const silt_xa_log *log); /* NULL if it is empty */

void silt_xa_start(silt_xa_log *log, silt_slice xid, const silt_mysql_position *start);
silt_slice silt_xa_end(silt_xa_log *log); /* lends the xid */

/* Both do nothing, and give false, outside an XA transaction. */
bool silt_xa_hold(silt_xa_log *log, const silt_binlog_event *event);
bool silt_xa_give_up(silt_xa_log *log); /* its rows do not tell all that it does */

/* Forgets a transaction and moves its events to `out`, unless that is NULL. False if they are not
 * all here, as when it was prepared before the reader started. */
bool silt_xa_take(silt_xa_log *log, silt_slice xid, silt_buf *out);

/* Goes through the events that were taken. */
bool silt_xa_next(silt_wire *events, silt_binlog_event *out);
