/* Finds keys in a bucket's higher levels, at a cost that follows the number of keys.
 *
 * A columnar file cannot give one row cheaply. So the first lookup in a file copies it to a
 * temporary file of small blocks, which lasts as long as the data file is live. */
#pragma once

#include "base/map.h"
#include "table/read/merge.h"

/* One bucket's copies, for one compaction at a time. The zero value has none. */
typedef struct {
    silt_shape shape;
    silt_map copies; /* by the data file's name */
} silt_lookups;

void silt_lookups_clear(silt_lookups *lookups);

/* Drops the copies of all but these files. Without `wants_values`, found rows have only their key,
 * and are good only for their positions. */
void silt_lookups_start(silt_lookups *lookups, const silt_layout *layout, bool wants_values,
                        const silt_files *files);

/* Where a key was found. */
typedef struct {
    const silt_file *file; /* NULL if nowhere */
    uint32_t position;     /* in the file */
    uint32_t row;          /* in the batch of found rows */
} silt_hit;

/* Looks for each key, a normalised one in a column of ascending bytes, in the lowest level of
 * `files` where it has a row that no vector deletes. */
SILT_CHECKED silt_status silt_lookups_find(silt_lookups *lookups, const silt_files *files,
                                           const silt_column *keys, silt_hit *hits,
                                           silt_batch **found, silt_error *err);
