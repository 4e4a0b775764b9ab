/* Spells out how rows changed: +I, -U then +U, or -D with the old values. */
#pragma once

#include "table/read/merge.h"

typedef struct {
    const silt_shape *shape;
    const silt_batch *const *batches;
    size_t batch_count;
    bool is_exact; /* just the rows that differ count as updated, whatever the options say */
    SILT_VEC(silt_row_ref) rows;
    SILT_VEC(int8_t) changes;
} silt_changelog;

void silt_changelog_clear(silt_changelog *changelog);

/* Adds one key. Either side may be NULL or a retraction, when there is no row. */
void silt_changelog_add(silt_changelog *changelog, const silt_row_ref *before,
                        const silt_row_ref *after);
SILT_FRESH silt_batch *silt_changelog_gather(const silt_changelog *changelog);
