/* A hash map from byte strings to pointers that remembers the order of insertion. It copies keys
 * and never owns values. There is no removal: store NULL. The zero value is an empty map. */
#pragma once

#include "base/vec.h"

typedef struct {
    silt_slice key; /* followed by a NUL; stays where it is until the map is cleared */
    void *value;
    uint32_t hash;
} silt_map_entry;

typedef struct {
    SILT_VEC(silt_map_entry) entries; /* iterate with SILT_EACH(entry, &map->entries) */
    uint32_t *slots;                  /* entry index + 1, or 0 */
    size_t slot_count;
    silt_arena keys;
} silt_map;

void *silt_map_get(const silt_map *map, silt_slice key); /* NULL if absent */

/* The entry for `key`, added with a NULL value if absent. Valid until the next addition. */
silt_map_entry *silt_map_entry_for(silt_map *map, silt_slice key);

static inline void silt_map_put(silt_map *map, silt_slice key, void *value) {
    silt_map_entry_for(map, key)->value = value;
}

/* A map as a set of names. */
static inline void silt_map_mark(silt_map *map, const char *name) {
    silt_map_put(map, silt_slice_of(name), map);
}

static inline bool silt_map_has(const silt_map *map, const char *name) {
    return silt_map_get(map, silt_slice_of(name)) != NULL;
}

void silt_map_clear(silt_map *map);
