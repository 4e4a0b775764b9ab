/* Declared tables in few words. Columns and rows are written as in tables.h. */
#pragma once

#include "sql/connector/connector.h"
#include "tables.h"

/* Options are "key=value; key=value". */
silt_endpoint *endpoint_of(const char *connector, const silt_type *row, const char *options);

/* Streaming, with every column. */
silt_supply *start_supply(const silt_endpoint *endpoint, const json_t *position);

/* Adds rows to `rows` up to the next mark, and gives its position; `has_ended` may be NULL. */
json_t *read_to_mark(silt_supply *supply, silt_batch *rows, bool *has_ended);

/* All rows from a position on. */
silt_batch *read_to_end(const silt_endpoint *endpoint, const json_t *position);

/* Rows `from` on, as "1,a; 2,b". The caller frees it. */
char *text_of_rows(const silt_batch *rows, size_t from);
