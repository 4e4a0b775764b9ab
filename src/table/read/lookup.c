#include "table/read/lookup.h"

#include "column/cast.h"
#include "column/key.h"
#include "format/binary_row.h"
#include "table/meta/vectors.h"
#include "table/read/bounds.h"
#include "table/read/points.h"

typedef struct {
    silt_slice key; /* normalised; empty if only the bucket key is known */
    int32_t hash;   /* of the bucket key */
} point;

struct silt_lookup {
    const silt_layout *layout;
    bool has_keys;
    SILT_VEC(point) points; /* by key */
    silt_arena arena;
};

static int compare_points(const void *a, const void *b) {
    return silt_slice_compare(((const point *)a)->key, ((const point *)b)->key);
}

static void add_keys(silt_lookup *lookup, const silt_batch *batch) {
    SILT_LOCAL(silt_keys) keys = {0};
    SILT_LOCAL(silt_buf) key = {0};
    silt_keys_build(batch, NULL, batch->schema->field_count, &keys);
    for (size_t row = 0; row < batch->rows; row++) {
        key.size = 0;
        silt_keys_copy(&keys, row, &key);
        lookup->points.items[row].key =
            (silt_slice){silt_arena_copy(&lookup->arena, key.data, key.size), key.size};
    }
    SILT_SORT(&lookup->points, compare_points);
}

silt_lookup *silt_lookup_new(const silt_layout *layout, const silt_filter *filter) {
    const silt_type *row = layout->schema->row;
    SILT_AUTO(silt_batch) batch = silt_filter_points(filter, row, &layout->key);
    bool has_keys = batch != NULL;
    if (!has_keys) batch = silt_filter_points(filter, row, &layout->bucket_key);
    if (!batch) return NULL;
    const silt_columns *known = has_keys ? &layout->key : &layout->bucket_key;
    SILT_AUTO_VEC silt_columns hashed = {0};
    SILT_EACH(column, &layout->bucket_key) {
        SILT_PUSH(&hashed, (size_t)silt_columns_find(known, *column));
    }
    SILT_AUTO_FREE int32_t *hashes = SILT_NEW_ARRAY(int32_t, batch->rows);
    silt_binary_row_hash(batch, hashed.items, hashed.count, hashes);
    silt_lookup *lookup = SILT_NEW(silt_lookup);
    *lookup = (silt_lookup){.layout = layout, .has_keys = has_keys};
    for (size_t i = 0; i < batch->rows; i++) SILT_PUSH(&lookup->points, (point){.hash = hashes[i]});
    if (has_keys && batch->rows) add_keys(lookup, batch);
    return lookup;
}

void silt_lookup_free(silt_lookup *lookup) {
    if (!lookup) return;
    free(lookup->points.items);
    silt_arena_clear(&lookup->arena);
    free(lookup);
}

/* Whether the keys that are read from the file are, byte for byte, those that placed its rows. */
static bool keeps_keys(const silt_lookup *lookup, const silt_file *file) {
    const silt_layout *layout = lookup->layout;
    const silt_type *stored_row = silt_file_row_type(layout, file);
    SILT_EACH(column, lookup->has_keys ? &layout->key : &layout->bucket_key) {
        const silt_field *field = &layout->schema->row->fields[*column];
        ssize_t at = stored_row ? silt_type_find_field_id(stored_row, field->id) : -1;
        if (at < 0) return false;
        const silt_type *from = stored_row->fields[at].type, *to = field->type;
        bool only_longer = (to->kind == SILT_VARCHAR || to->kind == SILT_VARBINARY) &&
                           silt_type_widens_to(from, to);
        if (silt_file_alters(file, from) || !(only_longer || silt_type_same_values(from, to))) {
            return false;
        }
    }
    return true;
}

static size_t first_at_least(const silt_lookup *lookup, silt_slice key) {
    size_t low = 0, high = lookup->points.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (silt_slice_compare(lookup->points.items[middle].key, key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* `present` (or NULL) has those of the points' hashes that the file's dynamic bucket holds. */
static bool may_hold(const silt_lookup *lookup, const silt_file *file,
                     const roaring_bitmap_t *present) {
    const silt_layout *layout = lookup->layout;
    const char *function = silt_options_get(&layout->options, "bucket-function.type");
    bool is_hashed = layout->config.buckets > 0 && file->total_buckets > 0 &&
                     (!function || silt_slice_is_word(silt_slice_of(function), "default"));
    size_t first = lookup->has_keys ? first_at_least(lookup, file->first) : 0;
    for (size_t i = first; i < lookup->points.count; i++) {
        const point *at = &lookup->points.items[i];
        if (lookup->has_keys && silt_slice_compare(at->key, file->last) > 0) break;
        if (is_hashed && silt_bucket_of_hash(at->hash, file->total_buckets) != file->bucket)
            continue;
        if (!present || roaring_bitmap_contains(present, (uint32_t)at->hash)) return true;
    }
    return !keeps_keys(lookup, file);
}

static void keep_possible(const silt_lookup *lookup, const roaring_bitmap_t *present,
                          silt_files *files) {
    SILT_LOCAL(silt_files) kept = {0};
    SILT_EACH(file, files) {
        if (may_hold(lookup, *file, present)) silt_files_add(&kept, *file);
    }
    SILT_SWAP(*files, kept);
}

static const silt_index_file *find_hashes(const silt_index *index, const silt_file *file) {
    SILT_EACH(stored, index) {
        if (stored->bucket == file->bucket && strcmp(stored->type, SILT_HASH_INDEX) == 0 &&
            silt_slice_equal(stored->partition, file->partition)) {
            return stored;
        }
    }
    return NULL;
}

silt_status silt_lookup_prune(const silt_lookup *lookup, const silt_index *index, silt_files *files,
                              silt_error *err) {
    keep_possible(lookup, NULL, files);
    if (!files->count || !index || !silt_layout_has_dynamic_buckets(lookup->layout)) return SILT_OK;
    const silt_index_file *stored = find_hashes(index, files->items[0]);
    if (!stored) return SILT_OK;
    SILT_LOCAL(silt_buf) hashes = {0};
    SILT_TRY(silt_index_file_load(lookup->layout, stored, &hashes, err));
    SILT_AUTO(roaring_bitmap_t) wanted = roaring_bitmap_create();
    SILT_AUTO(roaring_bitmap_t) present = roaring_bitmap_create();
    SILT_EACH(at, &lookup->points) roaring_bitmap_add(wanted, (uint32_t)at->hash);
    for (size_t at = 0; at + 4 <= hashes.size; at += 4) {
        uint32_t hash = 0;
        memcpy(&hash, hashes.data + at, 4);
        hash = __builtin_bswap32(hash);
        if (roaring_bitmap_contains(wanted, hash)) roaring_bitmap_add(present, hash);
    }
    keep_possible(lookup, present, files);
    return SILT_OK;
}
