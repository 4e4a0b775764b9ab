/* The stored forms of a position and of a table's detail, and resuming from them. */
#pragma once

#include "source/mysql/capture/capture.h"

json_t *silt_capture_save_position(const silt_capture *capture, const silt_mysql_position *position,
                                   const silt_mysql_position *replay_from);
json_t *silt_capture_save_detail(const silt_capture *capture, const silt_tracked *table);

/* See silt_source's `check` and `resume`. */
SILT_CHECKED silt_status silt_capture_check_detail(const silt_capture *capture,
                                                   const json_t *detail, silt_error *err);
SILT_CHECKED silt_status silt_capture_restore(silt_capture *capture, const silt_stream_mark *mark,
                                              silt_error *err);

/* Once it is settled which tables resume: takes the lineage from the earliest, if that has one. */
SILT_CHECKED silt_status silt_capture_restore_lineage(silt_capture *capture, silt_error *err);
