/* Finds the place in the binlog that a startup mode names. */
#pragma once

#include "source/mysql/capture/capture.h"
#include "source/mysql/client/binlog.h"

enum { SILT_SCAN_HEARTBEAT_MS = 20 };

/* For a scan of the binlog before the reader starts. `out_start` is where the event begins.
 * SILT_ECANCELLED: the feed is asked to stop. */
SILT_CHECKED silt_status silt_capture_scan_event(silt_capture *capture, silt_binlog *binlog,
                                                 silt_binlog_event *out,
                                                 silt_mysql_position *out_start, silt_error *err);

/* For the modes earliest, specific and timestamp: a transaction boundary, at `end` or before.
 * SILT_ENOTFOUND: the binlog no longer goes back so far. */
SILT_CHECKED silt_status silt_capture_find_start(silt_capture *capture, silt_binlog *binlog,
                                                 const silt_mysql_position *end,
                                                 silt_mysql_position *out, silt_error *err);
