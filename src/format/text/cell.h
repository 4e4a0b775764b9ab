/* Values that are not nested, as CSV, JSON and the names of partitions spell them. Reading takes
 * Flink's spellings, and those others that can mean only one thing. */
#pragma once

#include "column/text.h"

/* Appends the value, or nothing. Binary values are base64. `zone` is for an instant that names
 * none. */
bool silt_cell_parse(silt_column *column, silt_slice text, const silt_zone *zone);

/* Says why silt_cell_parse refused, and what may be done. */
SILT_CHECKED silt_status silt_cell_refuse(const silt_type *type, silt_slice text, silt_error *err);

/* The start of a text in quotes, with what cannot be shown escaped. The caller frees it. */
SILT_FRESH char *silt_cell_excerpt(silt_slice text);

typedef struct {
    bool has_exponents; /* decimals lose their last zeros, so that 100.00 is 1E+2 */
    bool is_iso;        /* a T between date and time */
} silt_cell_style;

/* For a value that is not NULL. Instants are in UTC, and end with Z. */
void silt_cell_print(const silt_column *column, size_t row, silt_cell_style style, silt_buf *out);
