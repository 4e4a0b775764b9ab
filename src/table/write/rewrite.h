/* What a compaction does with each batch of keys besides merging them: it looks up their older
 * rows, marks those as deleted, and writes the changelog. */
#pragma once

#include "table/meta/vectors.h"
#include "table/write/compaction.h"

typedef struct {
    silt_compaction *compaction;
    silt_shape shape;
    bool looks_up, wants_values;
    silt_run_writer *changelog;   /* or NULL */
    roaring_bitmap_t **deletions; /* for each of the older files, or NULL */
} silt_rewriter;

void silt_rewriter_start(silt_rewriter *rewriter, silt_compaction *compaction, silt_destination to);
void silt_rewriter_clear(silt_rewriter *rewriter);

/* Whether rows of this level must pass through, even if their file only moves. */
bool silt_rewriter_must_see(const silt_rewriter *rewriter, int32_t level);

/* Gives the rows for the new files. */
SILT_CHECKED silt_status silt_rewriter_combine(silt_rewriter *rewriter, const silt_groups *groups,
                                               silt_batch **out, silt_error *err);

/* Fills in the compaction's `marked` and `changelog`. */
SILT_CHECKED silt_status silt_rewriter_finish(silt_rewriter *rewriter, silt_error *err);
