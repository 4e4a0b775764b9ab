/* Numbers the distinct values of a column that is not nested. Floats differ as their bits do. */
#pragma once

#include "column/column.h"

#define SILT_DICTIONARY_LIMIT ((size_t)UINT16_MAX)

/* The zero value is an empty one. */
typedef struct {
    silt_column *values; /* in the order in which they came; NULL before the first */
    SILT_VEC(struct silt_dictionary_key) keys;
    uint16_t *slots; /* a hash table of numbers plus one */
    size_t slot_count;
    uint64_t seed;
} silt_dictionary;

void silt_dictionary_clear(silt_dictionary *dictionary);

/* Gives each of the rows its value's number. None is NULL, and the limit has room for them all. */
void silt_dictionary_encode(silt_dictionary *dictionary, const silt_column *column, size_t start,
                            size_t count, uint16_t *numbers);
