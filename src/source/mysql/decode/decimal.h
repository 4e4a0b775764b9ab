/* MySQL's packed DECIMAL: big-endian groups of up to nine digits, counted outwards from the point,
 * with the first bit flipped, and every bit flipped for a negative number. */
#pragma once

#include "source/mysql/decode/cells.h"

size_t silt_mysql_decimal_size(int32_t precision, int32_t scale);

/* `bytes` has that size. */
void silt_mysql_decimal_print(const char *bytes, int32_t precision, int32_t scale, silt_buf *out);

/* Adds a number's text without the leading zeros that ZEROFILL gives it. */
void silt_mysql_add_unpadded(silt_slice number, silt_buf *out);

/* Where the groups of a DECIMAL of up to 38 digits lie. */
typedef struct {
    size_t count;
    struct {
        uint32_t offset, shift; /* of its bytes, and from the top of the word that starts there */
        uint32_t first_bit, limit;
    } groups[6];
} silt_mysql_decimal_plan;

silt_mysql_decimal_plan silt_mysql_plan_decimal(int32_t precision, int32_t scale);

/* What follows reads cells, and gives unscaled values. */

static inline uint64_t silt_mysql_decimal_sign(const char *bytes) { /* all ones if it is negative */
    return ((uint64_t)(uint8_t)bytes[0] >> 7) - 1;
}

static inline uint64_t silt_mysql_decimal_group(const silt_mysql_decimal_plan *plan, size_t index,
                                                const char *bytes, uint64_t sign) {
    uint64_t word = __builtin_bswap64(silt_cell_word(bytes + plan->groups[index].offset)) ^ sign;
    return word >> plan->groups[index].shift ^ plan->groups[index].first_bit;
}

static inline int64_t silt_mysql_narrow_decimal(const silt_mysql_decimal_plan *plan,
                                                const char *bytes) { /* of up to 18 digits */
    uint64_t sign = silt_mysql_decimal_sign(bytes), value = 0;
    for (size_t i = 0; i < plan->count; i++)
        value = value * plan->groups[i].limit + silt_mysql_decimal_group(plan, i, bytes, sign);
    return (int64_t)((value ^ sign) - sign);
}

static inline silt_i128 silt_mysql_wide_decimal(const silt_mysql_decimal_plan *plan,
                                                const char *bytes) {
    uint64_t sign = silt_mysql_decimal_sign(bytes);
    silt_u128 value = 0;
    for (size_t i = 0; i < plan->count; i++)
        value = value * plan->groups[i].limit + silt_mysql_decimal_group(plan, i, bytes, sign);
    return (silt_i128)(sign ? -value : value);
}

/* Appends up to 8 digits to a number. It adds them up in pairs, in fours, and then all. */
static inline silt_u128 silt_mysql_append_digits(silt_u128 value, const char *text, size_t count) {
    static const uint32_t limits[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    uint64_t digits = silt_cell_word(text) << (32 - 4 * count) << (32 - 4 * count);
    digits = (digits & 0x0f0f0f0f0f0f0f0f) * (10 << 8 | 1) >> 8;
    digits = (digits & 0x00ff00ff00ff00ff) * (100 << 16 | 1) >> 16;
    digits = (digits & 0x0000ffff0000ffff) * (10000ULL << 32 | 1) >> 32;
    return value * limits[count] + digits;
}

static inline silt_u128 silt_mysql_append_number(silt_u128 value, const char *text, size_t count) {
    for (; count > 8; count -= 8, text += 8) value = silt_mysql_append_digits(value, text, 8);
    return silt_mysql_append_digits(value, text, count);
}

/* Of a result set, in which the server prints every digit of the scale. */
static inline silt_i128 silt_mysql_printed_decimal(silt_slice text, size_t scale) {
    size_t start = text.size && text.data[0] == '-', size = text.size - start;
    size_t fraction = scale && scale < size ? scale : 0, whole = size - fraction - (fraction > 0);
    silt_u128 value = silt_mysql_append_number(0, text.data + start, whole);
    value = silt_mysql_append_number(value, text.data + text.size - fraction, fraction);
    return (silt_i128)(start ? -value : value);
}
