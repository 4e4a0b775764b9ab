/* Folds one column of each key's versions into one value, by the column's rule. */
#pragma once

#include "table/read/merge.h"

/* What one version does to the value so far. */
typedef enum {
    SILT_STEP_SKIP,
    SILT_STEP_ADD,
    SILT_STEP_ADD_EARLIER, /* its sequence group says that it came before */
    SILT_STEP_RETRACT,
    SILT_STEP_RETRACT_EARLIER,
    SILT_STEP_COPY, /* the group has no other version */

    SILT_STEP_RESTART = 8, /* a flag: first, the value becomes that of this version */
} silt_step;

/* `steps` has a silt_step for each of the groups' rows, which are in order. Appends a value to
 * `out` for each of the groups that `chosen` lists. */
SILT_CHECKED silt_status silt_aggregate(const silt_groups *groups, const uint32_t *chosen,
                                        size_t count, size_t column, const silt_column_rule *rule,
                                        const uint8_t *steps, silt_column *out, silt_error *err);
