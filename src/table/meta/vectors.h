/* Deletion vectors: for a data file, the positions of its rows that no longer count.
 *
 * An index file is a version byte, then for each vector its size, a magic number with a Roaring
 * bitmap, and a CRC-32. In memory a vector travels with its silt_file. */
#pragma once

#include <roaring/roaring.h>

#include "table/meta/index.h"

static inline void roaring_bitmap_t_free(roaring_bitmap_t *bitmap) {
    if (bitmap) roaring_bitmap_free(bitmap);
}
SILT_DEFINE_AUTO(roaring_bitmap_t);

/* Replaces each of one bucket's files that has a vector in the index by a copy that carries it. */
SILT_CHECKED silt_status silt_vectors_attach(const silt_layout *layout, const silt_index *index,
                                             silt_files *files, silt_error *err);

/* Writes the vectors of one bucket's files, and adds the index file to `updates`. If they have
 * none, the update has no name. */
SILT_CHECKED silt_status silt_vectors_store(const silt_layout *layout, silt_slice partition,
                                            int32_t bucket, const silt_files *files,
                                            silt_index *updates, silt_error *err);

SILT_FRESH roaring_bitmap_t *silt_file_deletions(const silt_file *file);

/* A copy of the file, with more rows deleted. */
SILT_FRESH silt_file *silt_file_deleting(const silt_file *file, const roaring_bitmap_t *rows);
