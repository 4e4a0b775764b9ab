/* How large a type may be. Code walks types by recursion, and a query can double one at each level
 * without a longer text. */
#pragma once

#include "column/type.h"

enum {
    SILT_MAX_COLUMNS = 16384,   /* of a table */
    SILT_MAX_TYPE_PARTS = 65536 /* of one column's type: fields and elements at all levels */
};

SILT_CHECKED silt_status silt_type_check_limits(const silt_type *type, silt_error *err);
SILT_CHECKED silt_status silt_check_column_count(size_t count, silt_error *err);
