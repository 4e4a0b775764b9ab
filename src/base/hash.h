#pragma once

#include "base/buf.h"

/* MurmurHash3, x86 32-bit. */
uint32_t silt_murmur3(silt_slice bytes, uint32_t seed);

/* Adds a text to a running hash, which is stored and so must stay as it is. */
static inline uint64_t silt_hash_text(uint64_t hash, silt_slice text) {
    return (uint64_t)silt_murmur3(text, (uint32_t)hash) << 32 |
           silt_murmur3(text, (uint32_t)(hash >> 32) + 1);
}

/* Its steps, for callers that hash many rows side by side. */
static inline uint32_t silt_murmur3_scramble(uint32_t word) {
    word *= 0xcc9e2d51U;
    return ((word << 15) | (word >> 17)) * 0x1b873593U;
}

static inline uint32_t silt_murmur3_add(uint32_t hash, uint32_t word) {
    hash ^= silt_murmur3_scramble(word);
    return ((hash << 13) | (hash >> 19)) * 5 + 0xe6546b64U;
}

static inline uint32_t silt_murmur3_finish(uint32_t hash, uint32_t size) {
    hash ^= size;
    hash = (hash ^ (hash >> 16)) * 0x85ebca6bU;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
    return hash ^ (hash >> 16);
}
