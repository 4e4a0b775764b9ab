/* Gives values the type that a reader was promised, or fails: nothing is cut, rounded or padded. */
#pragma once

#include "base/zone.h"
#include "column/column.h"

/* Whether any value can. Text fits an ARRAY of text as its parts between commas, like a SET,
 * and a short BINARY fits a number, like a BIT. */
bool silt_type_may_fit(const silt_type *from, const silt_type *to);

/* A NULL does not fit a type that is NOT NULL. The error shows the value. */
SILT_CHECKED silt_status silt_column_fit(const silt_column *column, const silt_type *to,
                                         const silt_zone *zone, silt_column **out, silt_error *err);
