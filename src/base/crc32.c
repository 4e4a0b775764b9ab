/* Bytes are a polynomial, and only its remainder counts. So a block of 16 can be dropped once it
 * has been multiplied by a power of x, modulo CRC-32's polynomial, and added to a later block. See
 * "Fast CRC Computation for Generic Polynomials Using PCLMULQDQ Instruction" by Gopal and others,
 * which also gives the constants. */
#include "base/crc32.h"

#include <zlib.h>

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_CLMUL __attribute__((target("pclmul,ssse3")))

#define BLOCK sizeof(__m128i)

WITH_CLMUL static inline __m128i load(const void *bytes) {
    return _mm_loadu_si128((const __m128i *)bytes);
}

WITH_CLMUL static inline __m128i fold(__m128i block, __m128i powers, __m128i later) {
    return _mm_clmulepi64_si128(block, powers, 0x00) ^ _mm_clmulepi64_si128(block, powers, 0x11) ^
           later;
}

/* Moves bytes by -16 to 16 places towards the start, and fills up with zeros. */
WITH_CLMUL static inline __m128i shift(__m128i block, ptrdiff_t places) {
    static const int8_t sources[3][BLOCK] = {
        {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1},
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
        {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}};
    return _mm_shuffle_epi8(block, load((const char *)sources + BLOCK + places));
}

/* To 96 bits, to 64, and by Barrett's method to 32. */
WITH_CLMUL static inline uint32_t reduce(__m128i sum, __m128i by_one) {
    const __m128i low = _mm_set_epi32(0, 0, 0, -1);
    const __m128i barrett = _mm_set_epi64x(0x1f7011641, 0x1db710641);
    sum = _mm_clmulepi64_si128(sum, by_one, 0x10) ^ _mm_srli_si128(sum, 8);
    sum = _mm_clmulepi64_si128(sum & low, _mm_set_epi64x(0, 0x163cd6124), 0x00) ^
          _mm_srli_si128(sum, 4);
    __m128i quotient = _mm_clmulepi64_si128(sum & low, barrett, 0x10);
    sum ^= _mm_clmulepi64_si128(quotient & low, barrett, 0x00);
    return (uint32_t)_mm_cvtsi128_si32(_mm_srli_si128(sum, 4));
}

/* For at least a block. Leading zeros change nothing, so they fill up the first one. */
WITH_CLMUL static uint32_t by_folding(uint32_t crc, silt_slice bytes) {
    const __m128i by_one = _mm_set_epi64x(0x0ccaa009e, 0x1751997d0);
    const __m128i by_four = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    ptrdiff_t odd = (ptrdiff_t)(bytes.size % BLOCK);
    const char *at = bytes.data + odd;
    __m128i start = _mm_cvtsi32_si128((int)~crc);
    __m128i sum = fold(shift(load(bytes.data) ^ start, odd - (ptrdiff_t)BLOCK), by_one,
                       load(at) ^ shift(start, odd));
    size_t blocks = bytes.size / BLOCK, next = 1;
    if (blocks >= 8) {
        __m128i b = load(at + BLOCK), c = load(at + 2 * BLOCK), d = load(at + 3 * BLOCK);
        for (next = 4; next + 4 <= blocks; next += 4) {
            sum = fold(sum, by_four, load(at + next * BLOCK));
            b = fold(b, by_four, load(at + (next + 1) * BLOCK));
            c = fold(c, by_four, load(at + (next + 2) * BLOCK));
            d = fold(d, by_four, load(at + (next + 3) * BLOCK));
        }
        sum = fold(fold(fold(sum, by_one, b), by_one, c), by_one, d);
    }
    for (; next < blocks; next++) sum = fold(sum, by_one, load(at + next * BLOCK));
    return ~reduce(sum, by_one);
}
#endif

uint32_t silt_crc32(uint32_t crc, silt_slice bytes) {
#ifdef __x86_64__
    if (bytes.size >= BLOCK && __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("ssse3"))
        return by_folding(crc, bytes);
#endif
    return bytes.size ? (uint32_t)crc32_z(crc, (const Bytef *)bytes.data, bytes.size) : crc;
}
