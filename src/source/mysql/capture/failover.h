/* Finds the stored positions in the binlog of the server that answers now.
 *
 * A position from another server is translated, once, through its GTIDs; all else works with files
 * and offsets. Usually the new binlog has a point with just those transactions before it. Where it
 * has them in another order, or has some of its own, each table gets a point that is right for the
 * transactions that touch it. A table without such a point is read again. */
#pragma once

#include "source/mysql/capture/capture.h"

/* Before the reader starts. */
SILT_CHECKED silt_status silt_capture_find_positions(silt_capture *capture, silt_binlog *binlog,
                                                     silt_error *err);
