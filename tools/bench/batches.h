/* batches.h: the files of rows that rows.c makes, and that lake.c and java/Lake.java write out.
 *
 * A file is a series of batches. Each starts with 32-bit numbers: its count of rows, and the sizes
 * of three buffers for each column. The buffers follow, each padded to 16 bytes. They are Arrow's:
 * validity bits, then values or offsets, then text. A batch of no rows asks for a commit.
 *
 * A table's checksum is the sum of a hash of each row, so the order of the rows does not count. */
#ifndef BENCH_BATCHES_H
#define BENCH_BATCHES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_ROWS = 4096, MAX_COLUMNS = 64, BUFFERS = 3, PADDING = 16, NULL_HASH = -1 };

typedef enum { INT, BIGINT, DOUBLE, DECIMAL, DATE, TIMESTAMP, TEXT } kind;

/* Every DECIMAL has two digits after the point, and every TIMESTAMP six. */
static const struct {
    const char *type, *arrow_format;
    size_t width;
} KINDS[] = {
    [INT] = {"INT", "i", 4},       [BIGINT] = {"BIGINT", "l", 8},
    [DOUBLE] = {"DOUBLE", "g", 8}, [DECIMAL] = {"DECIMAL", "d:15,2", 16},
    [DATE] = {"DATE", "tdD", 4},   [TIMESTAMP] = {"TIMESTAMP", "tsu:", 8},
    [TEXT] = {"VARCHAR", "u", 4},
};

static inline _Noreturn void die(const char *subject, const char *reason) {
    fprintf(stderr, "error: %s: %s\n", subject, reason);
    exit(1);
}

static inline kind kind_of(const char *type) {
    for (kind k = INT; k <= TEXT; k++)
        if (strncmp(type, KINDS[k].type, strlen(KINDS[k].type)) == 0) return k;
    die(type, "the benchmark has no such type");
}

static inline size_t padded(size_t size) {
    return (size + PADDING - 1) / PADDING * PADDING;
}

/* The last step of SplitMix64. */
static inline uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static inline bool is_valid(const void *const *buffers, size_t row) {
    const uint8_t *bits = buffers[0];
    return !bits || bits[row / 8] >> row % 8 & 1;
}

/* Of a DOUBLE, its bits. */
static inline int64_t number_at(kind k, const void *const *buffers, size_t row) {
    if (KINDS[k].width == 4) return ((const int32_t *)buffers[1])[row];
    int64_t number;
    memcpy(&number, (const char *)buffers[1] + row * KINDS[k].width, sizeof number);
    return number;
}

static inline const char *text_at(const void *const *buffers, size_t row, size_t *size) {
    const int32_t *offsets = buffers[1];
    *size = (size_t)(offsets[row + 1] - offsets[row]);
    return (const char *)buffers[2] + offsets[row];
}

/* A timed scan hashes only the length and the last byte, so that it measures the reader. */
static inline uint64_t hash_text(const char *text, size_t size, bool is_thorough) {
    uint64_t hash = size;
    if (!is_thorough) return size ? hash * 256 + (uint8_t)text[size - 1] : 0;
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= size; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = mix(hash ^ word);
    }
    for (; i < size; i++) hash = hash * 257 + (uint8_t)text[i];
    return hash;
}

/* Adds a column's values, from row `first` on, to the hashes of their rows. */
static inline void hash_column(kind k, const void *const *buffers, size_t first, size_t rows,
                               bool is_thorough, uint64_t *restrict hashes) {
    for (size_t i = 0; i < rows; i++) {
        uint64_t value = (uint64_t)NULL_HASH;
        if (is_valid(buffers, first + i) && k == TEXT) {
            size_t size;
            const char *text = text_at(buffers, first + i, &size);
            value = hash_text(text, size, is_thorough);
        } else if (is_valid(buffers, first + i)) {
            value = (uint64_t)number_at(k, buffers, first + i);
        }
        hashes[i] = hashes[i] * 31 + value;
    }
}

static inline uint64_t sum_hashes(const uint64_t *hashes, size_t rows) {
    uint64_t sum = 0;
    for (size_t i = 0; i < rows; i++) sum += mix(hashes[i]);
    return sum;
}

#endif
