#include "base/mem.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

static void *checked(void *memory) {
    if (!memory) silt_panic(__FILE__, __LINE__, "out of memory");
    return memory;
}

void *silt_alloc(size_t count, size_t size) {
    return checked(calloc(SILT_MAX(count, 1), SILT_MAX(size, 1)));
}

void *silt_realloc(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, SILT_MAX(count, 1), SILT_MAX(size, 1)));
}

char *silt_strndup(const char *text, size_t size) {
    char *copy = silt_realloc(NULL, size + 1, 1);
    if (size) memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *silt_strdup(const char *text) {
    return text ? silt_strndup(text, strlen(text)) : NULL;
}

char *silt_sprintf(const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&text, format, args);
    va_end(args);
    return checked(size < 0 ? NULL : text);
}

struct silt_arena_block {
    struct silt_arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

void *silt_arena_alloc(silt_arena *arena, size_t count, size_t size) {
    size_t wanted = 0;
    if (__builtin_mul_overflow(count, size, &wanted) || wanted > SIZE_MAX / 2) return checked(NULL);
    wanted = (wanted + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct silt_arena_block *block = arena->blocks;
    if (!block || block->capacity - block->used < wanted) {
        size_t usual = block ? SILT_MIN(block->capacity * 2, 256 * SILT_KIB) : 512;
        size_t capacity = SILT_MAX(usual, wanted);
        block = silt_alloc(1, sizeof *block + capacity);
        block->capacity = capacity;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    void *memory = block->bytes + block->used;
    block->used += wanted;
    return memory;
}

char *silt_arena_copy(silt_arena *arena, const void *bytes, size_t size) {
    char *copy = silt_arena_alloc(arena, size + 1, 1);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

void silt_arena_clear(silt_arena *arena) {
    while (arena->blocks) {
        struct silt_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}
