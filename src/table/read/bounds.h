/* What is known of a column's values in some rows, and whether a filter can hold for any of them.
 * Statistics are only hints: what cannot be decoded or trusted is unknown, and no error. */
#pragma once

#include "table/filter.h"
#include "table/meta/file.h"

/* The zero value knows nothing. */
typedef struct {
    bool lacks_nulls, lacks_values;
    silt_column *ends; /* at most the least value, then at least the greatest; or NULL */
    silt_column *cast; /* the ends as they were last compared */
} silt_bounds;

void silt_bounds_clear(silt_bounds *bounds);

/* From one field of two serialized rows. */
silt_bounds silt_bounds_of_rows(silt_slice least, silt_slice greatest, size_t field,
                                const silt_type *type);

/* From statistics over `rows` rows, which should have `width` fields. */
silt_bounds silt_bounds_of_stats(const silt_stats *stats, size_t width, size_t field,
                                 const silt_type *type, int64_t rows);

/* For a column that was stored as `from` and is read as `to`. */
void silt_bounds_evolve(silt_bounds *bounds, const silt_type *from, const silt_type *to);

/* Gives the bounds of the column with this field id, or NULL. */
typedef silt_bounds *silt_bounds_finder(void *context, int32_t field);

bool silt_filter_may_hold(const silt_filter *filter, silt_bounds_finder *find, void *context);

/* The columns that the file was written with; NULL if unknown, which reading it will report. */
const silt_type *silt_file_row_type(const silt_layout *layout, const silt_file *file);

/* Whether values may be read otherwise than they were written, and so lie outside their bounds. ORC
 * trims CHAR, and shifts timestamps before 1582, just before 1970, or between time zones. */
bool silt_file_alters(const silt_file *file, const silt_type *type);

/* The bounds of one of the table's columns in a file. */
silt_bounds silt_bounds_in_file(const silt_layout *layout, const silt_file *file, size_t column);
