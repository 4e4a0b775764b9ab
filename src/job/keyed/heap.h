/* Memory for a job's state, which spills. Up to a limit it is ordinary memory. To make room, its
 * oldest regions move to a temporary file that is mapped at their addresses; so state can be as
 * large as the disk, and its structures need not know where they lie. */
#pragma once

#include "base/scratch.h"
#include "base/vec.h"

enum { SILT_HEAP_CLASSES = 96 };

typedef struct {
    char *start;
    size_t size;
    int64_t offset; /* in the file, or -1 */
    bool is_block;  /* one large block, such as an index, which is visited most */
} silt_heap_region;

/* The zero value with a limit is an empty heap. */
typedef struct {
    size_t limit, in_memory, in_file;
    void *released[SILT_HEAP_CLASSES];
    char *next, *end;
    SILT_VEC(silt_heap_region) regions; /* oldest first */
    FILE *file;
    size_t touches, mapped_at_trim;
    silt_error failure; /* the file could not grow, and memory has stood in: stop soon */
} silt_heap;

SILT_FRESH void *silt_heap_alloc(silt_heap *heap, size_t size); /* zeroed, aligned to 16 */
void silt_heap_release(silt_heap *heap, void *memory, size_t size);
void silt_heap_clear(silt_heap *heap);

/* Unmaps the file's pages, if many have been visited. They stay in the kernel's cache. */
void silt_heap_trim(silt_heap *heap);

/* Counts a visit to some place in the heap. */
static inline void silt_heap_touch(silt_heap *heap) {
    if (heap->in_file && ++heap->touches % 128 == 0) silt_heap_trim(heap);
}

/* Only a hint. In the file a write maps one page, whereas a read maps sixteen and then the write
 * faults again. */
static inline void silt_heap_will_change(const silt_heap *heap, void *place) {
    if (heap->in_file) __atomic_fetch_or((char *)place, 0, __ATOMIC_RELAXED);
}
