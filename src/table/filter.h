/* A condition on a table's rows, for choosing files. It only prunes: a scan gives every row for
 * which it holds, and may give others. */
#pragma once

#include "column/column.h"

typedef struct silt_filter silt_filter;
