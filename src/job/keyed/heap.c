#include "job/keyed/heap.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/log.h"

#define SMALL ((size_t)1024)   /* up to here sizes go in steps of 16, and then four to a doubling */
#define LARGE (128 * SILT_KIB) /* beyond this a block has a region of its own */
#define MIN_REGION (512 * SILT_KIB)
#define MAX_REGION (128 * SILT_MIB)

/* Rounds the size up to its class's. */
static size_t class_of(size_t *size) {
    int power = *size <= SMALL ? 0 : 63 - __builtin_clzl(*size - 1);
    size_t step = power ? (size_t)1 << (power - 2) : 16;
    size_t steps = (*size + step - 1) / step;
    *size = steps * step;
    return power ? SMALL / 16 + 4 * (size_t)(power - 10) + steps - 4 : steps;
}

static silt_status map_file(silt_heap *heap, silt_heap_region *region, silt_error *err) {
    if (!heap->file) {
        SILT_TRY(silt_scratch_open(&heap->file, err));
        silt_log(SILT_LOG_INFO,
                 "the job's state has outgrown 'table.exec.state.memory', and spills to %s",
                 silt_scratch_directory());
    }
    /* A write to a hole would be a SIGBUS on a full disk. */
    int code = posix_fallocate(fileno(heap->file), (off_t)heap->in_file, (off_t)region->size);
    if (code) return silt_fail_errno(err, code, "cannot write to %s", silt_scratch_directory());
    region->start = mmap(NULL, region->size, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(heap->file),
                         (off_t)heap->in_file);
    if (region->start == MAP_FAILED) return silt_fail(err, SILT_EIO, "cannot map a temporary file");
    madvise(region->start, region->size, MADV_RANDOM);
    region->offset = (int64_t)heap->in_file;
    heap->in_file += region->size;
    return SILT_OK;
}

static char *add_region(silt_heap *heap, size_t size) {
    silt_heap_region region = {.size = (size + LARGE - 1) / LARGE * LARGE, .offset = -1};
    silt_error *err = &heap->failure;
    if (heap->in_memory + region.size > heap->limit && err->status == SILT_OK &&
        map_file(heap, &region, err) != SILT_OK) {
        silt_error_wrap(err, "the job's state has outgrown its memory, and cannot spill");
        silt_error_cure(err, "point TMPDIR at a larger disk, raise 'table.exec.state.memory', or "
                             "set 'table.exec.state.ttl'");
    }
    if (region.offset < 0) {
        region.start =
            mmap(NULL, region.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        SILT_ASSERT(region.start != MAP_FAILED);
        heap->in_memory += region.size;
    }
    SILT_PUSH(&heap->regions, region);
    return region.start;
}

void *silt_heap_alloc(silt_heap *heap, size_t size) {
    if (size > LARGE) return add_region(heap, size);
    void **released = &heap->released[class_of(&size)];
    void *memory = *released;
    if (memory) {
        *released = *(void **)memory;
        return memset(memory, 0, size);
    }
    if ((size_t)(heap->end - heap->next) < size) {
        size_t wanted = SILT_MIN((heap->in_memory + heap->in_file) / 8, MAX_REGION);
        wanted = SILT_MAX(wanted, MIN_REGION);
        heap->next = add_region(heap, wanted);
        heap->end = heap->next + wanted;
    }
    heap->next += size;
    return heap->next - size;
}

static void remove_region(silt_heap *heap, const void *start) {
    silt_heap_region *region = heap->regions.items + heap->regions.count - 1;
    while (region->start != start) region--;
    munmap(region->start, region->size);
    if (region->offset < 0) {
        heap->in_memory -= region->size;
    } else {
        (void)!fallocate(fileno(heap->file), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                         region->offset, (off_t)region->size);
    }
    *region = heap->regions.items[--heap->regions.count];
}

void silt_heap_release(silt_heap *heap, void *memory, size_t size) {
    if (!memory) return;
    if (size > LARGE) {
        remove_region(heap, memory);
        return;
    }
    void **released = &heap->released[class_of(&size)];
    *(void **)memory = *released;
    *released = memory;
}

void silt_heap_trim(silt_heap *heap) {
    heap->touches = 0;
    SILT_EACH(region, &heap->regions) {
        if (region->offset >= 0) madvise(region->start, region->size, MADV_DONTNEED);
    }
}

void silt_heap_clear(silt_heap *heap) {
    SILT_EACH(region, &heap->regions) munmap(region->start, region->size);
    SILT_VEC_CLEAR(&heap->regions);
    FILE_free(heap->file);
    *heap = (silt_heap){.limit = heap->limit};
}
