/* The lake's type for each MySQL column. docs/sync.md and docs/actions.md have the tables. */
#pragma once

#include "column/type.h"
#include "source/mysql/config.h"
#include "source/mysql/schema/table.h"

const silt_type *silt_mysql_row_type(const silt_mysql_table *table,
                                     const silt_mysql_mapping *mapping);

/* What a column's values are decoded as, before they are respelt: see respell.h. */
const silt_type *silt_mysql_decoded_type(const silt_mysql_column *column,
                                         const silt_mysql_mapping *mapping);

/* For a change that keeps a column's values in MySQL: whether it keeps them in the lake too. It
 * does not if they move to another family of types, or are text with a different spelling. */
bool silt_mysql_maps_alike(const silt_mysql_column *from, const silt_mysql_column *to,
                           const silt_mysql_mapping *mapping);
