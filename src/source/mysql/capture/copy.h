/* Starts and ends the reading of whole tables: the first copy, and every repair. */
#pragma once

#include "source/mysql/capture/capture.h"

/* Takes a STALE table to COPYING, WAITING, ABSENT or SKIPPED, or gives a table that has resumed as
 * COPYING its copier. Fewer than SILT_MAX_COPIES may be running. */
SILT_CHECKED silt_status silt_capture_start_copy(silt_capture *capture, silt_tracked *table,
                                                 silt_error *err);

/* Takes a table whose copier has ended to CATCHING_UP, or back to STALE. If the reader has passed
 * its rows, the capture's position goes back, and `out_rewound` is set. */
SILT_CHECKED silt_status silt_capture_end_copy(silt_capture *capture, silt_tracked *table,
                                               bool *out_rewound, silt_error *err);
