#include "format/parquet/runs.h"

static bool start_run(silt_runs *runs) {
    const char *at = runs->rest.data, *end = at + runs->rest.size;
    size_t header = 0;
    for (int shift = 0;; shift += 7) {
        if (at == end || shift > 28) return false;
        header |= (size_t)(*at & 0x7f) << shift;
        if (!(*at++ & 0x80)) break;
    }
    size_t room = (size_t)(end - at), size = (runs->width + 7) / 8;
    if (header & 1) {
        /* Some writers leave out the padding of the last run. */
        size = SILT_MIN(header / 2 * runs->width, room);
        runs->left = runs->width ? size * 8 / runs->width : header / 2 * 8;
        runs->packed = at;
        runs->bit = 0;
    } else {
        if (size > room) return false;
        runs->left = header / 2;
        runs->packed = NULL;
        runs->repeated = 0;
        memcpy(&runs->repeated, at, size);
    }
    runs->rest = (silt_slice){at + size, room - size};
    return runs->left > 0;
}

static inline uint32_t number_at(const char *bytes, size_t bit, size_t width) {
    uint64_t word;
    memcpy(&word, bytes + bit / 8, 8);
    return (uint32_t)(word >> bit % 8 & ((1UL << width) - 1));
}

/* Inlined with a constant width, so that the shifts are constants. */
SILT_INLINED void unpack_as(const char *bytes, uint32_t *out, size_t groups, size_t width) {
    for (; groups > 0; groups--, bytes += width, out += 8) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) out[i] = number_at(bytes, i * width, width);
    }
}

static void unpack_groups(const char *bytes, uint32_t *out, size_t groups, size_t width) {
#define WIDTH(n)                                                                                   \
    case n: unpack_as(bytes, out, groups, n); break
#define FOUR_WIDTHS(n)                                                                             \
    WIDTH(n);                                                                                      \
    WIDTH((n) + 1);                                                                                \
    WIDTH((n) + 2);                                                                                \
    WIDTH((n) + 3)
    switch (width) {
        FOUR_WIDTHS(1);
        FOUR_WIDTHS(5);
        FOUR_WIDTHS(9);
        FOUR_WIDTHS(13);
    default: unpack_as(bytes, out, groups, width);
    }
}

static void unpack(silt_runs *runs, uint32_t *out, size_t count) {
    size_t width = runs->width, bit = runs->bit, i = 0;
    for (; i < count && bit % 8; i++, bit += width) out[i] = number_at(runs->packed, bit, width);
    size_t groups = (count - i) / 8;
    unpack_groups(runs->packed + bit / 8, out + i, groups, width);
    bit += groups * 8 * width;
    for (i += groups * 8; i < count; i++, bit += width) {
        out[i] = number_at(runs->packed, bit, width);
    }
    runs->bit = bit;
}

bool silt_runs_read(silt_runs *runs, uint32_t *out, size_t count) {
    while (count > 0) {
        if (!runs->left && !start_run(runs)) return false;
        size_t taken = SILT_MIN(count, runs->left);
        if (runs->packed) {
            unpack(runs, out, taken);
        } else {
            uint32_t repeated = runs->repeated;
            for (size_t i = 0; i < taken; i++) out[i] = repeated;
        }
        runs->left -= taken;
        out += taken;
        count -= taken;
    }
    return true;
}

bool silt_runs_skip_same(silt_runs *runs, size_t count) {
    silt_runs next = *runs;
    if ((!next.left && !start_run(&next)) || next.packed || next.left < count) return false;
    next.left -= count;
    *runs = next;
    return true;
}
