/* Starts tables in the binlog without copying them, as the startup mode asks.
 *
 * The server tells only a table's present definition, and the binlog's rows have no names. So the
 * binlog is first searched for DDL, and a table is refused if it has rows from before a change. */
#pragma once

#include "source/mysql/capture/capture.h"
#include "source/mysql/client/binlog.h"

/* Before the reader starts: makes LIVE the tables that have nothing saved. `latest` is the binlog's
 * end when they were listed. */
SILT_CHECKED silt_status silt_capture_skip_copies(silt_capture *capture, silt_binlog *binlog,
                                                  const silt_mysql_position *latest,
                                                  bool *out_has_skipped, silt_error *err);

/* For a table whose copy has just begun. If the consumer cannot tell from a copy which rows are
 * gone, has it replay the changes since its last DDL, and not only those from L on. With
 * `out_has_scanned`, the binlog has to be opened again. */
SILT_CHECKED silt_status silt_capture_close_gap(silt_capture *capture, silt_binlog *binlog,
                                                silt_tracked *table, bool *out_has_scanned,
                                                silt_error *err);
