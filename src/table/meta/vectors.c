#include "table/meta/vectors.h"

#include "base/crc32.h"
#include "base/map.h"

enum { FILE_VERSION = 1 };

/* The first is stored big-endian. The second, little-endian, is followed by a count of bitmaps, and
 * each of those follows the high half of its positions. */
#define NARROW_MAGIC 1581511376U
#define WIDE_MAGIC 1681511377U

static uint32_t load32(const char *at) {
    uint32_t value = 0;
    memcpy(&value, at, sizeof value);
    return value;
}

static void add32(silt_buf *out, uint32_t value) {
    silt_buf_add(out, &value, sizeof value);
}

roaring_bitmap_t *silt_file_deletions(const silt_file *file) {
    roaring_bitmap_t *bitmap =
        file->vector.size
            ? roaring_bitmap_portable_deserialize_safe(file->vector.data, file->vector.size)
            : roaring_bitmap_create();
    SILT_ASSERT(bitmap);
    return bitmap;
}

silt_file *silt_file_deleting(const silt_file *file, const roaring_bitmap_t *rows) {
    SILT_AUTO(roaring_bitmap_t) all = silt_file_deletions(file);
    roaring_bitmap_or_inplace(all, rows);
    roaring_bitmap_run_optimize(all);
    SILT_LOCAL(silt_buf) bytes = {0};
    roaring_bitmap_portable_serialize(
        all, silt_buf_extend(&bytes, roaring_bitmap_portable_size_in_bytes(all)));
    return silt_file_with_vector(file, silt_buf_slice(&bytes),
                                 (int64_t)roaring_bitmap_get_cardinality(all));
}

/* The bitmap at an offset of an index file, which is empty for a vector without one. */
static bool find_bitmap(silt_slice contents, size_t offset, silt_slice *out) {
    if (contents.size < 8 || contents.data[0] != FILE_VERSION || offset > contents.size - 8)
        return false;
    silt_slice payload = {contents.data + offset + 4,
                          __builtin_bswap32(load32(contents.data + offset))};
    if (payload.size < 12 || payload.size > contents.size - offset - 8 ||
        silt_crc32(0, payload) != __builtin_bswap32(load32(payload.data + payload.size))) {
        return false;
    }
    uint32_t magic = load32(payload.data);
    if (magic == __builtin_bswap32(NARROW_MAGIC)) {
        *out = (silt_slice){payload.data + 4, payload.size - 4};
        return true;
    }
    if (magic != WIDE_MAGIC || load32(payload.data + 8) != 0) return false;
    uint32_t bitmaps = load32(payload.data + 4);
    if (bitmaps != 1 || payload.size <= 16) return bitmaps == 0;
    *out = (silt_slice){payload.data + 16, payload.size - 16};
    return load32(payload.data + 12) == 0;
}

static bool attach(silt_slice contents, const silt_vector_range *range, silt_file **file) {
    silt_slice bytes = {0};
    if (!find_bitmap(contents, (size_t)range->offset, &bytes)) return false;
    if (bytes.size == 0) return true;
    SILT_AUTO(roaring_bitmap_t) bitmap =
        roaring_bitmap_portable_deserialize_safe(bytes.data, bytes.size);
    if (!bitmap || !roaring_bitmap_internal_validate(bitmap, NULL)) return false;
    int64_t count = (int64_t)roaring_bitmap_get_cardinality(bitmap);
    if (range->cardinality != SILT_ABSENT && range->cardinality != count) return false;
    if (count == 0) return true;
    if (roaring_bitmap_maximum(bitmap) >= (*file)->rows) return false;
    SILT_AUTO(silt_file) plain = *file;
    *file = silt_file_with_vector(plain, bytes, count);
    return true;
}

silt_status silt_vectors_attach(const silt_layout *layout, const silt_index *index,
                                silt_files *files, silt_error *err) {
    if (files->count == 0) return SILT_OK;
    SILT_LOCAL(silt_map) by_name = {0};
    SILT_EACH(stored, index) {
        if (!stored->range_count || stored->bucket != files->items[0]->bucket ||
            !silt_slice_equal(stored->partition, files->items[0]->partition)) {
            continue;
        }
        for (size_t i = by_name.entries.count; i < files->count; i++) {
            silt_map_put(&by_name, silt_slice_of(files->items[i]->name), &files->items[i]);
        }
        SILT_LOCAL(silt_buf) contents = {0};
        for (size_t i = 0; i < stored->range_count; i++) {
            silt_file **file = silt_map_get(&by_name, silt_slice_of(stored->ranges[i].data_file));
            if (!file) continue;
            if (!contents.size) SILT_TRY(silt_index_file_load(layout, stored, &contents, err));
            if (attach(silt_buf_slice(&contents), &stored->ranges[i], file)) continue;
            SILT_AUTO_FREE char *path = NULL;
            SILT_TRY(silt_index_file_path(layout, stored, &path, err));
            return silt_fail(err, SILT_ECORRUPT, "%s/%s: the deletion vector of %s is damaged",
                             layout->store->root, path, (*file)->name);
        }
    }
    return SILT_OK;
}

static silt_vector_range add_vector(const silt_file *file, bool is_wide, silt_buf *out) {
    size_t start = out->size, size = file->vector.size + (is_wide ? 16 : 4);
    add32(out, __builtin_bswap32((uint32_t)size));
    if (is_wide) {
        silt_buf_add(out, (uint32_t[]){WIDE_MAGIC, 1, 0, 0}, 16);
    } else {
        add32(out, __builtin_bswap32(NARROW_MAGIC));
    }
    silt_buf_add_slice(out, file->vector);
    add32(out, __builtin_bswap32(silt_crc32(0, (silt_slice){out->data + start + 4, size})));
    /* Paimon counts the size and the checksum in the length of the wide form alone. */
    return (silt_vector_range){file->name, (int64_t)start, (int64_t)(is_wide ? size + 8 : size),
                               file->deleted_rows};
}

silt_status silt_vectors_store(const silt_layout *layout, silt_slice partition, int32_t bucket,
                               const silt_files *files, silt_index *updates, silt_error *err) {
    SILT_LOCAL(silt_buf) contents = {0};
    SILT_AUTO_VEC SILT_VEC(silt_vector_range) ranges = {0};
    silt_buf_add_char(&contents, FILE_VERSION);
    SILT_EACH(file, files) {
        if (!(*file)->deleted_rows) continue;
        SILT_PUSH(&ranges, add_vector(*file, layout->config.wide_vectors, &contents));
    }
    silt_index_file stored = {.partition = partition,
                              .bucket = bucket,
                              .type = SILT_DELETION_INDEX,
                              .name = "",
                              .rows = (int64_t)ranges.count,
                              .ranges = ranges.items,
                              .range_count = ranges.count};
    if (ranges.count)
        return silt_index_file_store(layout, stored, silt_buf_slice(&contents), updates, err);
    silt_index_add(updates, &stored);
    return SILT_OK;
}
