/* The write buffer. Batches are kept as they came; each bucket only lists its rows in them. A flush
 * sorts that list and gathers the rows straight into a level-0 file. */
#pragma once

#include "table/read/merge.h"
#include "table/write/run_writer.h"

/* Read by all the buckets' flushes at once. */
typedef struct {
    SILT_VEC(const silt_batch *) batches; /* in the shape of silt_shape_of_table */
    SILT_VEC(silt_keys) keys;
    size_t rows, bytes;
    bool out_of_order;
} silt_buffer;

/* Takes the batch, and gives its number. */
uint32_t silt_buffer_add(silt_buffer *buffer, const silt_shape *shape, silt_batch *batch);
/* The same rows, in the order that suits the buffer. Those of one key keep theirs. */
SILT_FRESH silt_batch *silt_buffer_arrange(const silt_buffer *buffer, const silt_shape *shape,
                                           const silt_batch *batch);
void silt_buffer_clear(silt_buffer *buffer);

typedef SILT_VEC(silt_sort_entry) silt_sort_entries;

/* What is left of the last file after a flush. While keys keep ascending, as in a first copy, later
 * flushes continue it, which gives large files that no compaction has to rewrite. */
typedef enum { SILT_CLOSE_FILE, SILT_KEEP_FILE, SILT_KEEP_BLOCK } silt_flush_end;

/* One bucket's flushes, which run one at a time. */
typedef struct {
    const silt_shape *shape;
    const silt_buffer *buffer;
    silt_destination to;
    silt_sort_entries entries;
    silt_flush_end end;
    bool makes_changelog;
    silt_files files, changelog; /* the result */

    silt_run_writer *open, *open_changelog;
    silt_buf last_key;
} silt_flush;

SILT_CHECKED silt_status silt_flush_run(void *flush, silt_error *err);

/* Removes every file that is still its own. */
void silt_flush_clear(silt_flush *flush);
