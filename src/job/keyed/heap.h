/* Memory for a job's state, which spills. Up to a limit it is ordinary memory. Beyond that it is a
 * mapped temporary file, whose pages are handed back to the kernel as the job goes; so state can be
 * as large as the disk, and its structures need not know where they lie. */
#pragma once

#include "base/scratch.h"
#include "base/vec.h"

enum { SILT_HEAP_CLASSES = 96 };

typedef struct {
    char *start;
    size_t size;
    int64_t offset; /* in the file, or -1 */
} silt_heap_region;

/* The zero value with a limit is an empty heap. */
typedef struct {
    size_t limit, in_memory, in_file;
    void *released[SILT_HEAP_CLASSES];
    char *next, *end;
    SILT_VEC(silt_heap_region) regions;
    FILE *file;
    size_t touches;
    silt_error failure; /* the file could not grow, and memory has stood in: stop soon */
} silt_heap;

SILT_FRESH void *silt_heap_alloc(silt_heap *heap, size_t size); /* zeroed, aligned to 16 */
void silt_heap_release(silt_heap *heap, void *memory, size_t size);
void silt_heap_clear(silt_heap *heap);

void silt_heap_trim(silt_heap *heap);

/* Counts a visit to some place in the heap. A visit maps up to 64 KiB of the file. */
static inline void silt_heap_touch(silt_heap *heap) {
    if (heap->in_file && ++heap->touches > 64 + heap->limit / (128 * SILT_KIB))
        silt_heap_trim(heap);
}
