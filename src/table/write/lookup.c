#include "table/write/lookup.h"

#include <snappy-c.h>

#include "base/scratch.h"
#include "column/pack.h"
#include "table/meta/vectors.h"

/* A lookup unpacks one block, and memory holds one key for each. */
#define BLOCK_BYTES (8 * SILT_KIB)

typedef struct {
    size_t offset, size;
    uint32_t position; /* of its first row */
} block;

typedef struct {
    silt_slice mapping;
    SILT_VEC(block) blocks;
    silt_column *first_keys;
} file_copy;

static void file_copy_free(file_copy *copy) {
    if (!copy) return;
    silt_scratch_unmap(copy->mapping);
    free(copy->blocks.items);
    silt_column_free(copy->first_keys);
    free(copy);
}
SILT_DEFINE_AUTO(file_copy);

void silt_lookups_clear(silt_lookups *lookups) {
    SILT_EACH(entry, &lookups->copies.entries) file_copy_free(entry->value);
    silt_map_clear(&lookups->copies);
    silt_shape_clear(&lookups->shape);
    *lookups = (silt_lookups){0};
}

void silt_lookups_start(silt_lookups *lookups, const silt_layout *layout, bool wants_values,
                        const silt_files *files) {
    silt_lookups next = {0};
    silt_shape_of_columns(&next.shape, layout, NULL,
                          wants_values ? layout->schema->row->field_count : 0, true);
    for (size_t i = 0; next.shape.type == lookups->shape.type && i < files->count; i++) {
        silt_slice name = silt_slice_of(files->items[i]->name);
        silt_map_put(&next.copies, name,
                     SILT_TAKE(silt_map_entry_for(&lookups->copies, name)->value));
    }
    silt_lookups_clear(lookups);
    *lookups = next;
}

static silt_status copy_batch(const silt_shape *shape, const silt_batch *batch, uint32_t position,
                              FILE *scratch, file_copy *copy, silt_error *err) {
    size_t most = BLOCK_BYTES * batch->rows / silt_batch_memory(batch) + 1;
    SILT_LOCAL(silt_keys) keys = {0};
    SILT_LOCAL(silt_buf) packed = {0};
    SILT_LOCAL(silt_buf) compressed = {0};
    silt_keys_build(batch, shape->key.items, shape->key.count, &keys);
    for (size_t start = 0; start < batch->rows; start += most) {
        SILT_AUTO(silt_batch) rows = silt_batch_new(shape->type, most);
        silt_batch_add_range(rows, batch, start, SILT_MIN(most, batch->rows - start));
        packed.size = 0;
        silt_batch_pack(rows, &packed);
        size_t size = snappy_max_compressed_length(packed.size);
        snappy_compress(packed.data, packed.size, silt_buf_reserve(&compressed, size), &size);
        SILT_PUSH(&copy->blocks,
                  (block){(size_t)ftello(scratch), size, position + (uint32_t)start});
        silt_keys_copy(&keys, start, &copy->first_keys->bytes);
        silt_column_end_value(copy->first_keys);
        SILT_TRY(silt_scratch_write(scratch, (silt_slice){compressed.data, size}, err));
    }
    return SILT_OK;
}

static silt_status copy_file(const silt_shape *shape, const silt_file *file, file_copy **out,
                             silt_error *err) {
    SILT_AUTO(file_copy) copy = SILT_NEW(file_copy);
    copy->first_keys = silt_column_new(silt_type_of(SILT_VARBINARY), 0);
    SILT_AUTO(FILE) scratch = NULL;
    SILT_TRY(silt_scratch_open(&scratch, err));
    SILT_AUTO(silt_file) whole = silt_file_with_vector(file, (silt_slice){0}, 0);
    SILT_AUTO(silt_iter) rows = silt_rows_open(shape, &whole, 1, (silt_row_range){0});
    for (uint32_t position = 0;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) break;
        SILT_TRY(copy_batch(shape, batch, position, scratch, copy, err));
        position += (uint32_t)batch->rows;
    }
    if (copy->blocks.count) SILT_TRY(silt_scratch_map(scratch, &copy->mapping, err));
    *out = SILT_TAKE(copy);
    return SILT_OK;
}

/* The number of ascending keys before this one, or with `inclusive`, up to it. */
static size_t count_before(const silt_column *keys, silt_slice key, bool inclusive) {
    size_t low = 0, high = keys->length;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (silt_slice_compare(silt_column_bytes(keys, middle), key) < (int)inclusive) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A place in a file's copy, which only moves forward. */
typedef struct {
    const block *block;
    silt_batch *rows;
    silt_keys keys;
    size_t row;
    silt_buf buffer;
} cursor;

static void cursor_clear(cursor *at) {
    silt_batch_free(at->rows);
    silt_keys_clear(&at->keys);
    silt_buf_clear(&at->buffer);
}

static void enter_block(cursor *at, const silt_shape *shape, const file_copy *copy,
                        const block *next) {
    const char *compressed = copy->mapping.data + next->offset;
    size_t size = 0;
    snappy_uncompressed_length(compressed, next->size, &size);
    at->buffer.size = 0;
    snappy_status status =
        snappy_uncompress(compressed, next->size, silt_buf_reserve(&at->buffer, size), &size);
    SILT_ASSERT(status == SNAPPY_OK);
    silt_batch_free(at->rows);
    silt_keys_clear(&at->keys);
    at->block = next;
    at->rows = silt_batch_unpack(shape->type, at->buffer.data);
    at->row = 0;
    silt_keys_build(at->rows, shape->key.items, shape->key.count, &at->keys);
}

static bool seek(cursor *at, const silt_shape *shape, const file_copy *copy, silt_slice key) {
    size_t blocks = count_before(copy->first_keys, key, true);
    if (blocks == 0) return false;
    const block *holder = &copy->blocks.items[blocks - 1];
    if (!at->rows || holder != at->block) enter_block(at, shape, copy, holder);
    for (; at->row < at->rows->rows; at->row++) {
        at->buffer.size = 0;
        silt_keys_copy(&at->keys, at->row, &at->buffer);
        int order = silt_slice_compare(silt_buf_slice(&at->buffer), key);
        if (order >= 0) return order == 0;
    }
    return false;
}

static silt_status search_file(silt_lookups *lookups, const silt_file *file,
                               const silt_column *keys, silt_hit *hits, silt_batch *found,
                               silt_error *err) {
    size_t i = count_before(keys, file->first, false), end = count_before(keys, file->last, true);
    while (i < end && hits[i].file) i++;
    if (i >= end) return SILT_OK;
    file_copy *copy = silt_map_get(&lookups->copies, silt_slice_of(file->name));
    if (!copy) {
        SILT_TRY(copy_file(&lookups->shape, file, &copy, err));
        silt_map_put(&lookups->copies, silt_slice_of(file->name), copy);
    }
    SILT_AUTO(roaring_bitmap_t) deleted = silt_file_deletions(file);
    SILT_LOCAL(cursor) at = {0};
    for (; i < end; i++) {
        if (hits[i].file || !seek(&at, &lookups->shape, copy, silt_column_bytes(keys, i))) continue;
        uint32_t position = at.block->position + (uint32_t)at.row;
        if (roaring_bitmap_contains(deleted, position)) continue;
        hits[i] = (silt_hit){file, position, (uint32_t)found->rows};
        silt_batch_add_range(found, at.rows, at.row, 1);
    }
    return SILT_OK;
}

static int compare_levels(const void *left, const void *right) {
    return SILT_ORDER((*(silt_file *const *)left)->level, (*(silt_file *const *)right)->level);
}

silt_status silt_lookups_find(silt_lookups *lookups, const silt_files *files,
                              const silt_column *keys, silt_hit *hits, silt_batch **found,
                              silt_error *err) {
    SILT_AUTO(silt_batch) rows = silt_batch_new(lookups->shape.type, 0);
    SILT_LOCAL(silt_files) newest_first = {0};
    silt_files_add_all(&newest_first, files);
    SILT_SORT(&newest_first, compare_levels);
    for (size_t i = 0; i < keys->length; i++) hits[i] = (silt_hit){0};
    SILT_EACH(file, &newest_first) SILT_TRY(search_file(lookups, *file, keys, hits, rows, err));
    *found = SILT_TAKE(rows);
    return SILT_OK;
}
