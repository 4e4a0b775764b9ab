#include "format/parquet/encodings.h"

#include "base/calendar.h"
#include "format/binary_row.h"

int silt_parquet_decimal_bytes(int32_t precision) {
    int bytes = 1;
    while (bytes < 16 && ((silt_i128)1 << (8 * bytes - 1)) < silt_pow10(precision)) bytes++;
    return bytes;
}

#define ADD_CONVERTED(from, to, expression)                                                        \
    do {                                                                                           \
        const from *values = SILT_VALUES(from, column) + start;                                    \
        char *at = silt_buf_extend(out, count * sizeof(to));                                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            from value = values[i];                                                                \
            memcpy(at + i * sizeof(to), &(to){(to)(expression)}, sizeof(to));                      \
        }                                                                                          \
    } while (0)

/* Most texts are short, and a copy of a fixed size then costs less than one of their own. */
enum { SHORT_TEXT = 96 };

static void add_texts(const silt_column *column, size_t start, size_t count, silt_buf *out) {
    size_t size = (size_t)(column->offsets[start + count] - column->offsets[start]) + 4 * count;
    char *at = silt_buf_reserve(out, size + SHORT_TEXT);
    const char *end = column->bytes.data + column->bytes.size;
    for (size_t row = start; row < start + count; row++) {
        silt_slice value = silt_column_bytes(column, row);
        memcpy(at, &(uint32_t){(uint32_t)value.size}, 4);
        if (value.size <= SHORT_TEXT && end - value.data >= SHORT_TEXT) {
            memcpy(at + 4, value.data, SHORT_TEXT);
        } else {
            memcpy(at + 4, value.data, value.size);
        }
        at += 4 + value.size;
    }
    out->size += size;
}

/* Before 1970 Java leaves the nanoseconds negative, and Paimon 0.9 reads only that back. */
static void add_int96(const silt_i128 *nanos, size_t count, silt_buf *out) {
    const int64_t day = SILT_DAY_SECONDS * SILT_SECOND_NANOS;
    for (size_t i = 0; i < count; i++) {
        silt_buf_add(out, &(int64_t){(int64_t)(nanos[i] % day)}, 8);
        silt_buf_add(out, &(uint32_t){(uint32_t)(nanos[i] / day + SILT_JULIAN_EPOCH_DAY)}, 4);
    }
}

static void add_wide_decimals(const silt_i128 *values, size_t count, size_t width, silt_buf *out) {
    char *at = silt_buf_extend(out, count * width);
    for (size_t i = 0; i < count; i++) silt_i128_to_bytes(values[i], at + i * width, width);
}

void silt_parquet_add_plain(const silt_type *type, const silt_column *column, size_t start,
                            size_t count, silt_buf *out) {
    if (type->storage == SILT_BYTES) {
        add_texts(column, start, count, out);
    } else if (type->kind == SILT_TINYINT) {
        ADD_CONVERTED(int8_t, int32_t, value);
    } else if (type->kind == SILT_SMALLINT) {
        ADD_CONVERTED(int16_t, int32_t, value);
    } else if (type->kind == SILT_DECIMAL && type->precision <= 9) {
        ADD_CONVERTED(int64_t, int32_t, value);
    } else if (type->kind == SILT_DECIMAL && type->storage == SILT_I128) {
        add_wide_decimals(SILT_VALUES(silt_i128, column) + start, count,
                          (size_t)silt_parquet_decimal_bytes(type->precision), out);
    } else if (type->storage == SILT_I128) {
        add_int96(SILT_VALUES(silt_i128, column) + start, count, out);
    } else if (silt_type_is_timestamp(type) && type->precision <= 3) {
        ADD_CONVERTED(int64_t, int64_t, silt_floor_div(value, 1000));
    } else {
        size_t width = silt_storage_width(type->storage);
        silt_buf_add(out, (const char *)column->values + start * width, count * width);
    }
}

void silt_parquet_pack_booleans(silt_slice bytes, silt_buf *out) {
    for (size_t start = 0; start < bytes.size; start += 8) {
        unsigned packed = 0;
        for (size_t i = 0; i < 8 && start + i < bytes.size; i++) {
            packed |= (unsigned)(bytes.data[start + i] != 0) << i;
        }
        silt_buf_add_char(out, (char)packed);
    }
}

/* Numbers are packed by the group, and as by Java, in no more than a header of one byte counts. */
enum { GROUP = 8, MOST_PACKED = 63 * GROUP, FEWEST_REPEATS = 2 * GROUP };

static void add_repeats(uint16_t number, size_t count, int bit_width, silt_buf *out) {
    size_t header = count << 1;
    for (; header >= 0x80; header >>= 7) silt_buf_add_char(out, (char)(header | 0x80));
    silt_buf_add_char(out, (char)header);
    silt_buf_add(out, &number, bit_width > 8 ? 2 : 1);
}

/* Writes 16 bytes, of which `bit_width` count. */
static inline void pack_group(const uint16_t *numbers, int bit_width, char *at) {
    uint64_t low = 0, high = 0;
    for (int i = GROUP / 2 - 1; i >= 0; i--) {
        low = low << bit_width | numbers[i];
        high = high << bit_width | numbers[GROUP / 2 + i];
    }
    silt_u128 packed = low | (silt_u128)high << (GROUP / 2 * bit_width);
    memcpy(at, &packed, sizeof packed);
}

/* Only the very last numbers may fill less than a group. */
static void add_packed(const uint16_t *numbers, size_t count, int bit_width, silt_buf *out) {
    size_t groups = (count + GROUP - 1) / GROUP, size = 1 + groups * (size_t)bit_width;
    char *at = silt_buf_reserve(out, size + sizeof(silt_u128));
    *at++ = (char)(groups << 1 | 1);
    for (; count >= GROUP; count -= GROUP, numbers += GROUP, at += bit_width) {
        pack_group(numbers, bit_width, at);
    }
    if (count) {
        uint16_t last[GROUP] = {0};
        memcpy(last, numbers, count * sizeof *last);
        pack_group(last, bit_width, at);
    }
    out->size += size;
}

/* Whether the first FEWEST_REPEATS numbers are equal. */
static inline bool repeats(const uint16_t *numbers, size_t count) {
    if (count < FEWEST_REPEATS) return false;
    uint64_t words[FEWEST_REPEATS / 4], all = numbers[0] * 0x0001000100010001U;
    memcpy(words, numbers, sizeof words);
    return ((words[0] ^ all) | (words[1] ^ all) | (words[2] ^ all) | (words[3] ^ all)) == 0;
}

void silt_parquet_add_hybrid(const uint16_t *numbers, size_t count, int bit_width, silt_buf *out) {
    for (size_t taken = 0; count; numbers += taken, count -= taken) {
        if (repeats(numbers, count)) {
            taken = FEWEST_REPEATS;
            while (repeats(numbers + taken - 1, count - taken + 1)) taken += FEWEST_REPEATS - 1;
            while (taken < count && numbers[taken] == numbers[0]) taken++;
            add_repeats(numbers[0], taken, bit_width, out);
            continue;
        }
        size_t most = SILT_MIN(count, MOST_PACKED);
        taken = GROUP;
        while (taken < most && !repeats(numbers + taken, count - taken)) taken += GROUP;
        taken = SILT_MIN(taken, most);
        add_packed(numbers, taken, bit_width, out);
    }
}
