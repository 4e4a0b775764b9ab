/* The times of snapshots, when clocks can be wrong.
 *
 * Expiry and time travel search by time, so a snapshot is no earlier than its parent. But a parent
 * that is far in the future was dated by a wrong clock, and following it would stop the table's
 * time until then. Such a snapshot counts as being as old as the next one that is plausible. */
#pragma once

#include "table/meta/snapshot.h"

int64_t silt_snapshot_time_after(const silt_snapshot *parent);

/* The time to search by. The snapshot may be a long-lived changelog. */
SILT_CHECKED silt_status silt_snapshot_date(const silt_layout *layout,
                                            const silt_snapshot *snapshot, int64_t *out_ms,
                                            silt_error *err);
