/* Reads a table whole: the first copy, and every repair. */
#pragma once

#include "source/mysql/capture/capture.h"

/* Takes a STALE table to CATCHING_UP, ABSENT or SKIPPED. It stays STALE if it changed shape while
 * it was being read. SILT_ECANCELLED: the feed asked for a stop. */
SILT_CHECKED silt_status silt_capture_copy(silt_capture *capture, silt_tracked *table,
                                           silt_error *err);
