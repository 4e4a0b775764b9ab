/* Makes up the values of a column. But for the clock, which times are read from, a value depends
 * only on a seed and on the number of its row, so any range of rows can be made again. */
#pragma once

#include "column/column.h"

typedef struct silt_generator silt_generator;

struct silt_generator {
    const silt_type *type;
    bool is_sequence;             /* counts up from `least` */
    silt_i128 least, most;        /* of a sequence, an integer, or an unscaled DECIMAL */
    double least_real, most_real; /* of FLOAT and DOUBLE */
    int64_t length;               /* of a text, a binary value or a collection */
    bool varies;                  /* the length is anything from 1 to `length` */
    int64_t max_past_ms;
    double null_rate;
    /* Those of an ARRAY's elements, of a MAP's or MULTISET's keys and values, or of a ROW's
     * fields. */
    SILT_VEC(silt_generator) parts;
};

void silt_generator_clear(silt_generator *generator);

/* About how many bytes one value takes, at most. */
double silt_generator_weight(const silt_generator *generator);

SILT_FRESH silt_column *silt_generate(const silt_generator *generator, uint64_t seed,
                                      uint64_t first_row, size_t count, int64_t now_ms);

/* Number `index` of the stream that SplitMix64 gives for `seed`. */
static inline uint64_t silt_draw(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}
