#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"

uint64_t silt_random(void) {
    uint64_t value = 0;
    int failed = getentropy(&value, sizeof value);
    SILT_ASSERT(!failed);
    return value;
}

void silt_uuid(char text[SILT_UUID_SIZE]) {
    uint64_t high = silt_random(), low = silt_random();
    snprintf(text, SILT_UUID_SIZE,
             "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
             (high >> 16) & 0xffff, high & 0xfff, 0x8000 | (low >> 50), low & 0xffffffffffff);
}
