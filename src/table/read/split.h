/* A split: some files of one bucket, and how their rows are read. */
#pragma once

#include "table/read/rows.h"

typedef enum {
    SILT_SPLIT_STORED,   /* the rows of one file after the other */
    SILT_SPLIT_MERGED,   /* one row for each key */
    SILT_SPLIT_COMPARED, /* the merged rows that differ from those of `before` */
    SILT_SPLIT_PAIRED,   /* the same as a whole changelog: -U and -D with the old values */
    SILT_SPLIT_TOUCHED,  /* the merged rows that `before`, some of `files`, may have changed */
} silt_split_kind;

/* A place where a merge is divided. The zero value is its start or its end. */
typedef struct {
    silt_buf key;          /* the first after the cut, normalised */
    const silt_file *file; /* in which the keys from there on are in the blocks from `row` on */
    int64_t row;
} silt_cut;

typedef struct {
    silt_split_kind kind;
    silt_files files, before;
    silt_row_range range; /* of a single stored file */
    silt_cut from, to;    /* of a merge */
} silt_split;

typedef SILT_VEC(silt_split) silt_splits;

void silt_split_clear(silt_split *split);
void silt_splits_clear(silt_splits *splits);

/* Divides large files, and merges that would leave some of `cores` idle. May read keys. */
SILT_CHECKED silt_status silt_splits_divide(const silt_layout *layout, size_t cores,
                                            silt_splits *splits, silt_error *err);

/* Streams the chosen columns of the table. With `with_changes` the batches have their kinds of
 * change; without, they have none, and retractions are left out. The split outlives the stream. */
SILT_FRESH silt_iter *silt_split_read(const silt_layout *layout, const silt_split *split,
                                      const silt_columns *columns, bool with_changes);
