#include "base/hash.h"

uint32_t silt_murmur3(silt_slice bytes, uint32_t seed) {
    uint32_t hash = seed;
    size_t at = 0;
    for (; at + 4 <= bytes.size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, bytes.data + at, 4);
        hash = silt_murmur3_add(hash, word);
    }
    if (at < bytes.size) {
        uint32_t word = 0;
        memcpy(&word, bytes.data + at, bytes.size - at);
        hash ^= silt_murmur3_scramble(word);
    }
    return silt_murmur3_finish(hash, (uint32_t)bytes.size);
}
