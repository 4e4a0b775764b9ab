/* A count for each of any number of 128-bit hashes, in bounded memory: past a small size the table
 * of counts lives in a temporary file. The zero value is an empty tally. */
#pragma once

#include "base/scratch.h"

typedef struct {
    uint64_t slots, used;
    struct silt_tally_slot *memory; /* or else */
    FILE *file;
} silt_tally;

void silt_tally_clear(silt_tally *tally);

/* Gives the count as it was before. */
SILT_CHECKED silt_status silt_tally_add(silt_tally *tally, silt_u128 hash, int64_t amount,
                                        int64_t *out_before, silt_error *err);
