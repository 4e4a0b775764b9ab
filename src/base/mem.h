/* Allocation and scoped ownership.
 *
 * Allocation does not fail: without memory the process aborts, which committed data survives like
 * any crash. So check every size that comes from input against a limit before allocating it.
 * Out-parameters are owned by the caller, getters lend, and every _free accepts NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

__extension__ typedef __int128 silt_i128;
__extension__ typedef unsigned __int128 silt_u128;

#define SILT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SILT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SILT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SILT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define SILT_KIB ((size_t)1 << 10)
#define SILT_MIB ((size_t)1 << 20)

#define SILT_SWAP(a, b)                                                                            \
    do {                                                                                           \
        __typeof__(a) swapped = (a);                                                               \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

/* For a function that each caller specialises by its constant arguments. */
#define SILT_INLINED __attribute__((always_inline)) static inline

#define SILT_FRESH __attribute__((returns_nonnull, warn_unused_result))

SILT_FRESH void *silt_alloc(size_t count, size_t size); /* zeroed */
SILT_FRESH void *silt_realloc(void *memory, size_t count, size_t size);
SILT_FRESH char *silt_strndup(const char *text, size_t size);
SILT_FRESH char *silt_sprintf(const char *format, ...) SILT_PRINTF(1, 2);
char *silt_strdup(const char *text); /* NULL stays NULL */

#define SILT_NEW(type) ((type *)silt_alloc(1, sizeof(type)))
#define SILT_NEW_ARRAY(type, count) ((type *)silt_alloc((count), sizeof(type)))

/* SILT_AUTO(silt_thing) thing = NULL;    calls silt_thing_free(thing) when the scope ends.
 * SILT_LOCAL(silt_buf) buf = {0};        calls silt_buf_clear(&buf).
 * SILT_AUTO_FREE char *text = NULL;      calls free(text). */
#define SILT_AUTO(type) __attribute__((cleanup(type##_cleanup))) type *
#define SILT_LOCAL(type) __attribute__((cleanup(type##_clear))) type
#define SILT_AUTO_FREE __attribute__((cleanup(silt_free_at)))
#define SILT_DEFINE_AUTO(type)                                                                     \
    static inline void type##_cleanup(type **owner) {                                              \
        type##_free(*owner);                                                                       \
    }                                                                                              \
    struct silt_require_semicolon

static inline void silt_free_at(void *owner) {
    void *memory = NULL;
    memcpy(&memory, owner, sizeof memory);
    free(memory);
}

static inline void *silt_take_at(void *owner) {
    void *memory = NULL;
    memcpy(&memory, owner, sizeof memory);
    memset(owner, 0, sizeof memory);
    return memory;
}

/* Moves a pointer out of its variable:  *out = SILT_TAKE(thing); */
#define SILT_TAKE(owner) ((__typeof__(owner))silt_take_at(&(owner)))

/* Memory that is freed all at once. The zero value is an empty arena. */
typedef struct {
    struct silt_arena_block *blocks;
} silt_arena;

SILT_FRESH void *silt_arena_alloc(silt_arena *arena, size_t count, size_t size);     /* zeroed */
SILT_FRESH char *silt_arena_copy(silt_arena *arena, const void *bytes, size_t size); /* adds NUL */
void silt_arena_clear(silt_arena *arena);

#define SILT_ARENA_NEW(arena, type, count)                                                         \
    ((type *)silt_arena_alloc((arena), (count), sizeof(type)))
