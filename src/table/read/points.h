/* Finds the keys that a filter looks up. */
#pragma once

#include "table/filter.h"
#include "table/layout.h"

/* A batch of the chosen columns of `row`, such that a row for which the filter holds equals one of
 * its rows there. NULL if the filter does not narrow every one of them to a list of values. */
silt_batch *silt_filter_points(const silt_filter *filter, const silt_type *row,
                               const silt_columns *columns);
