/* One aggregate function's part of each group: some bytes of its value, and the members that start
 * with its number. */
#pragma once

#include "sql/stream/operator/operators.h"

typedef struct {
    silt_aggregate_call call;
    silt_keyed *table;
    bool only_appends;
    uint16_t number;
    size_t offset; /* in a group's value; a multiple of 16 */
    silt_buf key, scratch;
} silt_accumulator;

size_t silt_accumulator_size(const silt_accumulator *self); /* a multiple of 16 */
void silt_accumulator_clear(silt_accumulator *self);

/* Adds or takes away rows [start, end), each in groups[row]. NULL there leaves a row out. */
void silt_accumulate(silt_accumulator *self, silt_group *const *groups, const silt_batch *rows,
                     size_t start, size_t end);

/* Appends the group's result. */
SILT_CHECKED silt_status silt_accumulator_result(silt_accumulator *self, silt_group *group,
                                                 silt_column *out, silt_error *err);
