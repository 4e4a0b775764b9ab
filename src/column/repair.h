/* Files can hold text that is not UTF-8. Its bad bytes become U+FFFD, as they do in Java. */
#pragma once

#include "column/column.h"

/* A copy of these rows of a column that is not nested; NULL if they need no repair. */
silt_column *silt_column_repair(const silt_column *column, size_t start, size_t count);
