/* The value that ALTER TABLE gives a new column in the rows that are there. */
#pragma once

#include "source/mysql/schema/definition.h"

/* Adds it as a SELECT's row would have it, without its length. False unless that is sure: the
 * server rounds, converts and evaluates in ways that depend on its version and on the session. */
bool silt_ddl_default_value(const silt_ddl_column *parsed, silt_buf *out);
