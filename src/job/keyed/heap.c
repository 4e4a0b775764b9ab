#include "job/keyed/heap.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"

#define SMALL ((size_t)1024)   /* up to here sizes go in steps of 16, and then four to a doubling */
#define LARGE (128 * SILT_KIB) /* beyond this a block has a region of its own */
#define MIN_REGION (512 * SILT_KIB)
#define MAX_REGION (128 * SILT_MIB)
#define MIN_MAPPED (32 * SILT_MIB)

/* Rounds the size up to its class's. */
static size_t class_of(size_t *size) {
    int power = *size <= SMALL ? 0 : 63 - __builtin_clzl(*size - 1);
    size_t step = power ? (size_t)1 << (power - 2) : 16;
    size_t steps = (*size + step - 1) / step;
    *size = steps * step;
    return power ? SMALL / 16 + 4 * (size_t)(power - 10) + steps - 4 : steps;
}

/* Page by page: the kernel caches a larger write as one unit, and then pays for all of it at every
 * change of a byte. */
static silt_status write_region(silt_heap *heap, const silt_heap_region *region, silt_error *err) {
    ssize_t page = getpagesize();
    for (size_t at = 0; at < region->size; at += (size_t)page) {
        errno = ENOSPC; /* for a short write */
        if (pwrite(fileno(heap->file), region->start + at, (size_t)page,
                   (off_t)(heap->in_file + at)) != page) {
            return silt_fail_errno(err, errno, "cannot write to %s", silt_scratch_directory());
        }
    }
    return SILT_OK;
}

static silt_status move_to_file(silt_heap *heap, silt_heap_region *region, bool is_blank,
                                silt_error *err) {
    if (!heap->file) {
        SILT_TRY(silt_scratch_open(&heap->file, err));
        silt_log(SILT_LOG_INFO,
                 "the job's state has outgrown 'table.exec.state.memory', and spills to %s",
                 silt_scratch_directory());
    }
    /* A write to a hole would be a SIGBUS on a full disk. */
    int code = posix_fallocate(fileno(heap->file), (off_t)heap->in_file, (off_t)region->size);
    if (code) return silt_fail_errno(err, code, "cannot write to %s", silt_scratch_directory());
    if (!is_blank) SILT_TRY(write_region(heap, region, err));
    void *start = mmap(region->start, region->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                       fileno(heap->file), (off_t)heap->in_file);
    SILT_ASSERT(start == region->start);
    madvise(region->start, region->size, MADV_RANDOM);
    region->offset = (int64_t)heap->in_file;
    heap->in_file += region->size;
    heap->in_memory -= region->size;
    return SILT_OK;
}

/* The last region is new. Blocks may take three quarters of the memory from the other regions. */
static silt_status make_room(silt_heap *heap, silt_error *err) {
    silt_heap_region *added = &heap->regions.items[heap->regions.count - 1];
    size_t in_blocks = 0;
    SILT_EACH(region, &heap->regions) {
        if (region->is_block && region->offset < 0) in_blocks += region->size;
    }
    if (added->is_block && in_blocks > heap->limit / 4 * 3) {
        return move_to_file(heap, added, true, err);
    }
    SILT_EACH(region, &heap->regions) {
        if (heap->in_memory <= heap->limit) break;
        if (region->offset >= 0 || (region->is_block && region != added)) continue;
        SILT_TRY(move_to_file(heap, region, region == added, err));
    }
    return SILT_OK;
}

static char *add_region(silt_heap *heap, size_t size, bool is_block) {
    size = (size + LARGE - 1) / LARGE * LARGE;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    SILT_ASSERT(start != MAP_FAILED);
    SILT_PUSH(&heap->regions, ((silt_heap_region){start, size, -1, is_block}));
    heap->in_memory += size;
    silt_error *err = &heap->failure;
    if (heap->in_memory > heap->limit && err->status == SILT_OK &&
        make_room(heap, err) != SILT_OK) {
        silt_error_wrap(err, "the job's state has outgrown its memory, and cannot spill");
        silt_error_cure(err, "point TMPDIR at a larger disk, raise 'table.exec.state.memory', or "
                             "set 'table.exec.state.ttl'");
    }
    return start;
}

void *silt_heap_alloc(silt_heap *heap, size_t size) {
    if (size > LARGE) return add_region(heap, size, true);
    void **released = &heap->released[class_of(&size)];
    void *memory = *released;
    if (memory) {
        *released = *(void **)memory;
        return memset(memory, 0, size);
    }
    if ((size_t)(heap->end - heap->next) < size) {
        size_t wanted = SILT_MIN((heap->in_memory + heap->in_file) / 8, MAX_REGION);
        wanted = SILT_MAX(SILT_MIN(wanted, heap->limit / 8), MIN_REGION);
        heap->next = add_region(heap, wanted, false);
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
    size_t later = --heap->regions.count - (size_t)(region - heap->regions.items);
    memmove(region, region + 1, later * sizeof *region);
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

/* The process's resident bytes that files back; 0 without /proc, and then the kernel decides. */
static size_t mapped_bytes(void) {
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    char line[128] = "", *at = line;
    (void)!read(fd, line, sizeof line - 1);
    close(fd);
    size_t pages = 0;
    for (int field = 0; field < 3; field++) pages = strtoul(at, &at, 10);
    return pages * (size_t)getpagesize();
}

void silt_heap_trim(silt_heap *heap) {
    size_t mapped = mapped_bytes();
    heap->mapped_at_trim = SILT_MIN(heap->mapped_at_trim, mapped);
    if (mapped - heap->mapped_at_trim < SILT_MAX(heap->limit / 8, MIN_MAPPED)) return;
    SILT_EACH(region, &heap->regions) {
        if (region->offset >= 0) madvise(region->start, region->size, MADV_DONTNEED);
    }
    heap->mapped_at_trim = mapped_bytes();
}

void silt_heap_clear(silt_heap *heap) {
    SILT_EACH(region, &heap->regions) munmap(region->start, region->size);
    SILT_VEC_CLEAR(&heap->regions);
    FILE_free(heap->file);
    *heap = (silt_heap){.limit = heap->limit};
}
