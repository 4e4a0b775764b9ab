/* RAND and RAND_INTEGER. With a seed they give the sequence that java.util.Random specifies. */
#include <stdatomic.h>

#include "base/random.h"
#include "sql/function/kernels.h"

#define MULTIPLIER 0x5DEECE66DULL
#define STATE_MASK ((1ULL << 48) - 1)

uint64_t silt_random_state(int64_t seed) {
    return ((uint64_t)seed ^ MULTIPLIER) & STATE_MASK;
}

static int64_t next_bits(_Atomic uint64_t *generator, int bits) {
    uint64_t state = *generator, next = 0;
    do {
        next = (state * MULTIPLIER + 11) & STATE_MASK;
    } while (!atomic_compare_exchange_weak(generator, &state, next));
    return (int64_t)(next >> (48 - bits));
}

/* A seed that is no constant starts a new sequence for each row. */
static _Atomic uint64_t *generator_for(const silt_call *call, size_t row, bool has_seed) {
    static _Thread_local _Atomic uint64_t of_row, unseeded;
    if (call->function->generator) return call->function->generator;
    if (!has_seed) {
        if (!unseeded) unseeded = silt_random();
        return &unseeded;
    }
    of_row = silt_random_state(silt_call_int(call, 0, row));
    return &of_row;
}

SILT_KERNEL(rand) {
    _Atomic uint64_t *generator = generator_for(call, row, true);
    int64_t high = next_bits(generator, 26);
    SILT_APPEND(double, out, (double)(high << 27 | next_bits(generator, 27)) * 0x1p-53);
    return SILT_OK;
}

SILT_KERNEL(rand_integer) {
    int64_t bound = silt_call_int(call, call->arg_count - 1, row);
    if (bound < 1 || bound > INT32_MAX) {
        return silt_fail(err, SILT_EINVALID, "the bound of RAND_INTEGER must be a positive INT");
    }
    _Atomic uint64_t *generator = generator_for(call, row, call->arg_count > 1);
    int64_t bits = next_bits(generator, 31);
    if (!(bound & (bound - 1))) return silt_give_int(out, bound * bits >> 31);
    while (bits - bits % bound + bound - 1 > INT32_MAX) bits = next_bits(generator, 31);
    return silt_give_int(out, bits % bound);
}
