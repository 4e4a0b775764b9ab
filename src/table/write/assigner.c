#include "table/write/assigner.h"

enum { MAX_BUCKETS = 32767 };

typedef struct {
    silt_buf hashes; /* as in the index file: big-endian */
    size_t stored_size;
    char *committed_name, *stored_name;
} bucket_index;

struct silt_assigner {
    const silt_layout *layout;
    silt_slice partition;
    SILT_VEC(bucket_index) buckets;
    size_t filling; /* no bucket below this has room */
    /* Open addressing; the hashes are well mixed already. A bucket is held as its number + 1. */
    uint32_t *slot_hashes;
    uint16_t *slot_buckets;
    size_t slots, used;
};

static size_t find_slot(const silt_assigner *self, uint32_t hash) {
    size_t slot = hash & (self->slots - 1);
    while (self->slot_buckets[slot] && self->slot_hashes[slot] != hash)
        slot = (slot + 1) & (self->slots - 1);
    return slot;
}

static void remember(silt_assigner *self, uint32_t hash, size_t bucket) {
    size_t slot = find_slot(self, hash);
    self->used += !self->slot_buckets[slot];
    self->slot_hashes[slot] = hash;
    self->slot_buckets[slot] = (uint16_t)(bucket + 1);
}

static void rebuild(silt_assigner *self) {
    size_t count = 0;
    SILT_EACH(bucket, &self->buckets) count += bucket->hashes.size / 4;
    free(self->slot_hashes);
    free(self->slot_buckets);
    for (self->slots = 64; self->slots * 3 <= count * 4 + 4;) self->slots *= 2;
    self->slot_hashes = SILT_NEW_ARRAY(uint32_t, self->slots);
    self->slot_buckets = SILT_NEW_ARRAY(uint16_t, self->slots);
    self->used = 0;
    for (size_t bucket = 0; bucket < self->buckets.count; bucket++) {
        const silt_buf *hashes = &self->buckets.items[bucket].hashes;
        for (size_t at = 0; at + 4 <= hashes->size; at += 4) {
            uint32_t hash = 0;
            memcpy(&hash, hashes->data + at, 4);
            remember(self, __builtin_bswap32(hash), bucket);
        }
    }
}

static bucket_index *bucket_at(silt_assigner *self, size_t bucket) {
    while (self->buckets.count <= bucket) SILT_PUSH(&self->buckets, (bucket_index){0});
    return &self->buckets.items[bucket];
}

static bool belongs(const silt_assigner *self, const silt_index_file *file) {
    return strcmp(file->type, SILT_HASH_INDEX) == 0 &&
           silt_slice_equal(file->partition, self->partition);
}

silt_status silt_assigner_load(const silt_layout *layout, const silt_index *index,
                               silt_slice partition, silt_assigner **out, silt_error *err) {
    SILT_AUTO(silt_assigner) self = SILT_NEW(silt_assigner);
    self->layout = layout;
    self->partition = partition;
    SILT_EACH(file, index) {
        if (!belongs(self, file)) continue;
        if (file->bucket < 0 || file->bucket >= MAX_BUCKETS || file->size % 4 ||
            bucket_at(self, (size_t)file->bucket)->committed_name) {
            return silt_fail(err, SILT_ECORRUPT, "the entry of the index file %s is damaged",
                             file->name);
        }
        bucket_index *bucket = bucket_at(self, (size_t)file->bucket);
        SILT_TRY(silt_index_file_load(layout, file, &bucket->hashes, err));
        bucket->stored_size = bucket->hashes.size;
        bucket->committed_name = silt_strdup(file->name);
    }
    rebuild(self);
    *out = SILT_TAKE(self);
    return SILT_OK;
}

void silt_assigner_free(silt_assigner *assigner) {
    if (!assigner) return;
    SILT_EACH(bucket, &assigner->buckets) {
        silt_buf_clear(&bucket->hashes);
        free(bucket->committed_name);
        free(bucket->stored_name);
    }
    free(assigner->buckets.items);
    free(assigner->slot_hashes);
    free(assigner->slot_buckets);
    free(assigner);
}

static size_t choose_bucket(silt_assigner *self, uint32_t hash) {
    const silt_config *config = &self->layout->config;
    size_t most = (size_t)(config->max_buckets > 0 ? SILT_MIN(config->max_buckets, MAX_BUCKETS)
                                                   : MAX_BUCKETS);
    for (; self->filling < most; self->filling++) {
        size_t keys = bucket_at(self, self->filling)->hashes.size / 4;
        if (keys < (size_t)config->bucket_target_rows) return self->filling;
    }
    return hash % most;
}

static int32_t add(silt_assigner *assigner, int32_t hash, size_t bucket) {
    uint32_t big_endian = __builtin_bswap32((uint32_t)hash);
    silt_buf_add(&bucket_at(assigner, bucket)->hashes, &big_endian, 4);
    remember(assigner, (uint32_t)hash, bucket);
    if (assigner->used * 4 >= assigner->slots * 3) rebuild(assigner);
    return (int32_t)bucket;
}

int32_t silt_assigner_bucket(silt_assigner *assigner, int32_t hash) {
    uint16_t known = assigner->slot_buckets[find_slot(assigner, (uint32_t)hash)];
    return known ? known - 1 : add(assigner, hash, choose_bucket(assigner, (uint32_t)hash));
}

void silt_assigner_place(silt_assigner *assigner, int32_t hash, int32_t bucket) {
    if (assigner->slot_buckets[find_slot(assigner, (uint32_t)hash)] != bucket + 1) {
        add(assigner, hash, (size_t)bucket);
    }
}

void silt_assigner_move(silt_assigner *assigner, const silt_layout *layout, silt_slice partition) {
    assigner->layout = layout;
    assigner->partition = partition;
}

silt_status silt_assigner_store(silt_assigner *assigner, silt_index *updates, silt_error *err) {
    SILT_EACH(bucket, &assigner->buckets) {
        if (bucket->hashes.size == bucket->stored_size) continue;
        silt_index_file file = {.partition = assigner->partition,
                                .bucket = (int32_t)(bucket - assigner->buckets.items),
                                .type = SILT_HASH_INDEX,
                                .rows = (int64_t)bucket->hashes.size / 4};
        SILT_TRY(silt_index_file_store(assigner->layout, file, silt_buf_slice(&bucket->hashes),
                                       updates, err));
        bucket->stored_size = bucket->hashes.size;
        free(bucket->stored_name);
        bucket->stored_name = silt_strdup(updates->items[updates->count - 1].name);
    }
    return SILT_OK;
}

void silt_assigner_committed(silt_assigner *assigner) {
    SILT_EACH(bucket, &assigner->buckets) {
        if (!bucket->stored_name) continue;
        free(bucket->committed_name);
        bucket->committed_name = SILT_TAKE(bucket->stored_name);
    }
}

bool silt_assigner_matches(const silt_assigner *assigner, const silt_index *index) {
    size_t unmatched = 0;
    SILT_EACH(bucket, &assigner->buckets) unmatched += bucket->committed_name != NULL;
    SILT_EACH(file, index) {
        if (!belongs(assigner, file)) continue;
        const char *name = (size_t)file->bucket < assigner->buckets.count
                               ? assigner->buckets.items[file->bucket].committed_name
                               : NULL;
        if (!name || strcmp(name, file->name) != 0) return false;
        unmatched--;
    }
    return unmatched == 0;
}
