/* Input: a byte of flags, one for the vector's offset, and an index file. What is attached to a
 * data file must be within its rows, and survive being added to, stored and attached again. */
#include "base/crc32.h"
#include "fuzz.h"
#include "table/meta/vectors.h"

enum { SEALS = 1, FEW_ROWS = 2, STATES_COUNT = 4, STORES_WIDE = 8, NEGATIVE_OFFSET = 16 };

/* Gives a vector that starts at the first place the size and checksum of the rest of the file. */
static void seal(silt_buf *file) {
    if (file->size < 9) return;
    silt_slice payload = {file->data + 5, file->size - 9};
    memcpy(file->data + 1, &(uint32_t){__builtin_bswap32((uint32_t)payload.size)}, 4);
    memcpy(file->data + file->size - 4, &(uint32_t){__builtin_bswap32(silt_crc32(0, payload))}, 4);
}

static void add_data_file(silt_files *files, int64_t rows) {
    silt_file *file = silt_file_new();
    file->name = "data";
    file->rows = rows;
    SILT_PUSH(files, file);
}

static void check_round_trip(const silt_layout *layout, const silt_file *file) {
    SILT_AUTO(roaring_bitmap_t) rows = silt_file_deletions(file);
    SILT_ASSERT((int64_t)roaring_bitmap_get_cardinality(rows) == file->deleted_rows);
    SILT_ASSERT(roaring_bitmap_maximum(rows) < file->rows);
    roaring_bitmap_add(rows, 7);
    SILT_LOCAL(silt_files) changed = {0};
    SILT_LOCAL(silt_files) read = {0};
    SILT_LOCAL(silt_index) index = {0};
    SILT_PUSH(&changed, silt_file_deleting(file, rows));
    MUST(silt_vectors_store(layout, file->partition, 0, &changed, &index, &err));
    add_data_file(&read, file->rows);
    MUST(silt_vectors_attach(layout, &index, &read, &err));
    SILT_AUTO(roaring_bitmap_t) again = silt_file_deletions(read.items[0]);
    SILT_ASSERT(roaring_bitmap_equals(rows, again));
}

void fuzz_deletion_vectors(silt_slice input) {
    unsigned flags = fuzz_byte(&input);
    int64_t offset = fuzz_byte(&input);
    SILT_AUTO(silt_store) store = memory_store_new();
    silt_layout layout = {.store = store, .path = "t", .config.wide_vectors = flags & STORES_WIDE};
    SILT_LOCAL(silt_buf) contents = {0};
    silt_buf_add_slice(&contents, input);
    if (flags & SEALS) seal(&contents);
    put_file(store, "t/index/index-0", silt_buf_slice(&contents));

    silt_vector_range range = {"data", flags & NEGATIVE_OFFSET ? -offset : offset, 0,
                               flags & STATES_COUNT ? 3 : SILT_ABSENT};
    silt_index_file stored = {.type = SILT_DELETION_INDEX,
                              .name = "index-0",
                              .size = (int64_t)contents.size,
                              .ranges = &range,
                              .range_count = 1};
    SILT_LOCAL(silt_files) files = {0};
    add_data_file(&files, flags & FEW_ROWS ? 100 : INT32_MAX);
    if (accepted(silt_vectors_attach(&layout, &(silt_index){&stored, 1}, &files, &err)))
        check_round_trip(&layout, files.items[0]);
}
