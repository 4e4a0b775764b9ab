/* The least and the greatest of a column's values, and the count of its NULLs. */
#pragma once

#include "column/column.h"

/* The zero value is that of no rows. */
typedef struct {
    int64_t nulls;     /* -1 if unknown */
    bool is_unbounded; /* some value may lie outside `ends`: a NaN, or one that is not known */
    silt_column *ends; /* the least value and the greatest; NULL without values, or if nested */
} silt_extremes;

void silt_extremes_clear(silt_extremes *extremes);
void silt_extremes_add(silt_extremes *extremes, const silt_column *column);
void silt_extremes_merge(silt_extremes *extremes, const silt_extremes *other);

/* Takes in the values of some rows, and does not count their NULLs. */
void silt_extremes_widen(silt_extremes *extremes, const silt_column *column, size_t start,
                         size_t count);
