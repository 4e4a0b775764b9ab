/* Open addressing by a hash's leading bits, so that slots keep their order when the table grows. */
#include "base/tally.h"

#include <errno.h>
#include <unistd.h>

enum { FIRST_SLOTS = 256, MAX_MEMORY_SLOTS = 4096, WINDOW = 16, GROWING_WINDOW = 256 };

typedef struct silt_tally_slot {
    uint64_t high, low; /* both 0 in a free slot */
    int64_t count;
} slot;

void silt_tally_clear(silt_tally *tally) {
    free(tally->memory);
    FILE_free(tally->file);
    *tally = (silt_tally){0};
}

static silt_status failed(silt_error *err) {
    return silt_fail_errno(err, errno ? errno : ENOSPC, "cannot use a temporary file in %s",
                           silt_scratch_directory());
}

static silt_status load(const silt_tally *tally, uint64_t first, size_t count, slot *out,
                        silt_error *err) {
    size_t size = count * sizeof(slot);
    if (!tally->file) {
        memcpy(out, tally->memory + first, size);
        return SILT_OK;
    }
    return pread(fileno(tally->file), out, size, (off_t)(first * sizeof(slot))) == (ssize_t)size
               ? SILT_OK
               : failed(err);
}

static silt_status store(silt_tally *tally, uint64_t at, slot value, silt_error *err) {
    if (!tally->file) {
        tally->memory[at] = value;
        return SILT_OK;
    }
    errno = 0;
    return pwrite(fileno(tally->file), &value, sizeof value, (off_t)(at * sizeof value)) ==
                   sizeof value
               ? SILT_OK
               : failed(err);
}

static silt_status add(silt_tally *tally, slot added, int64_t *out_before, silt_error *err) {
    uint64_t at = (uint64_t)((silt_u128)added.high * tally->slots >> 64);
    for (;; at %= tally->slots) {
        slot window[WINDOW];
        size_t count = SILT_MIN(WINDOW, tally->slots - at);
        SILT_TRY(load(tally, at, count, window, err));
        for (size_t i = 0; i < count; i++, at++) {
            bool is_free = !window[i].high && !window[i].low;
            if (!is_free && (window[i].high != added.high || window[i].low != added.low)) continue;
            tally->used += is_free;
            *out_before = window[i].count;
            added.count += window[i].count;
            return store(tally, at, added, err);
        }
    }
}

/* Counts that have come back to 0 are left behind, so the table may also shrink. */
static silt_status grow(silt_tally *tally, silt_error *err) {
    SILT_LOCAL(silt_tally) next = {.slots = FIRST_SLOTS};
    slot window[GROWING_WINDOW];
    uint64_t live = 0;
    for (uint64_t at = 0; at < tally->slots; at += GROWING_WINDOW) {
        SILT_TRY(load(tally, at, GROWING_WINDOW, window, err));
        for (size_t i = 0; i < GROWING_WINDOW; i++) live += window[i].count != 0;
    }
    while (next.slots < live * 4) next.slots *= 2;
    if (next.slots <= MAX_MEMORY_SLOTS) {
        next.memory = SILT_NEW_ARRAY(slot, next.slots);
    } else {
        SILT_TRY(silt_scratch_open(&next.file, err));
        if (ftruncate(fileno(next.file), (off_t)(next.slots * sizeof(slot))) != 0)
            return failed(err);
    }
    for (uint64_t at = 0; at < tally->slots; at += GROWING_WINDOW) {
        SILT_TRY(load(tally, at, GROWING_WINDOW, window, err));
        for (size_t i = 0; i < GROWING_WINDOW; i++) {
            int64_t before = 0;
            if (window[i].count) SILT_TRY(add(&next, window[i], &before, err));
        }
    }
    SILT_SWAP(*tally, next);
    return SILT_OK;
}

silt_status silt_tally_add(silt_tally *tally, silt_u128 hash, int64_t amount, int64_t *out_before,
                           silt_error *err) {
    if (tally->used * 4 >= tally->slots * 3) SILT_TRY(grow(tally, err));
    return add(tally, (slot){(uint64_t)(hash >> 64), hash ? (uint64_t)hash : 1, amount}, out_before,
               err);
}
