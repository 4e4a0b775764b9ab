/* The partial-update and aggregation engines. First each version's kind and sequence columns decide
 * what it does; then the columns are folded one by one. */
#pragma once

#include "table/read/merge.h"

/* As silt_combine, for groups whose rows are in order. */
SILT_CHECKED silt_status silt_fold_versions(const silt_shape *shape, const silt_groups *groups,
                                            silt_merge_goal goal, silt_batch **out,
                                            silt_error *err);
