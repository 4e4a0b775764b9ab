/* cmocka, and assertions on Silt's error convention. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"

/* The `err` that the checked calls pass:  CHECK(silt_thing_do(thing, &err)); */
extern silt_error err;

#define TEST(name) static void name(void **state __attribute__((unused)))

#define CHECK(call) check_status((call), SILT_OK, "", __FILE__, __LINE__)

/* The call fails with this status, and its message holds this text. */
#define CHECK_FAILS(call, status, text) check_status((call), (status), (text), __FILE__, __LINE__)

__attribute__((noreturn)) void check_failed(silt_status status, const char *file, int line);

static inline void check_status(silt_status status, silt_status expected, const char *text,
                                const char *file, int line) {
    if (status != expected || !strstr(err.message, text)) check_failed(status, file, line);
}

/* A seeded generator (SplitMix64), so that a failure repeats. */
uint64_t next_random(uint64_t *seed);

/* A new directory, removed when the program ends. */
const char *scratch_directory(void);

/* SILT_GOLDEN_DIR; skips the test when it is not set. */
const char *golden_directory(void);
