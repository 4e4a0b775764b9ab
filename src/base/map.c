#include "base/map.h"

#include "base/hash.h"

static uint32_t *find_slot(const silt_map *map, silt_slice key, uint32_t hash) {
    size_t mask = map->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &map->slots[at];
        if (*slot == 0) return slot;
        const silt_map_entry *entry = &map->entries.items[*slot - 1];
        if (entry->hash == hash && silt_slice_equal(entry->key, key)) return slot;
    }
}

static void grow(silt_map *map) {
    free(map->slots);
    map->slot_count = SILT_MAX(map->slot_count * 2, 16);
    map->slots = SILT_NEW_ARRAY(uint32_t, map->slot_count);
    for (size_t i = 0; i < map->entries.count; i++) {
        const silt_map_entry *entry = &map->entries.items[i];
        *find_slot(map, entry->key, entry->hash) = (uint32_t)i + 1;
    }
}

void *silt_map_get(const silt_map *map, silt_slice key) {
    if (map->slot_count == 0) return NULL;
    uint32_t index = *find_slot(map, key, silt_murmur3(key, 0));
    return index ? map->entries.items[index - 1].value : NULL;
}

silt_map_entry *silt_map_entry_for(silt_map *map, silt_slice key) {
    if (map->entries.count * 2 >= map->slot_count) grow(map);
    uint32_t hash = silt_murmur3(key, 0);
    uint32_t *slot = find_slot(map, key, hash);
    if (*slot == 0) {
        silt_slice copy = {silt_arena_copy(&map->keys, key.data, key.size), key.size};
        SILT_PUSH(&map->entries, (silt_map_entry){.key = copy, .hash = hash});
        *slot = (uint32_t)map->entries.count;
    }
    return &map->entries.items[*slot - 1];
}

void silt_map_clear(silt_map *map) {
    free(map->entries.items);
    free(map->slots);
    silt_arena_clear(&map->keys);
    *map = (silt_map){0};
}
