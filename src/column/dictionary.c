#include "column/dictionary.h"

/* A value of fixed width is its own key. So are up to 15 bytes, with their count in the last byte.
 * More bytes have their hash in `low`, and LONG_MARK in `high`. */
typedef struct silt_dictionary_key {
    uint64_t low, high;
} value_key;

#define LONG_MARK UINT64_MAX

enum { KEY_BYTES = sizeof(value_key), FIRST_SLOTS = 1024, MOST_SLOTS = 1 << 18 };

/* So that few searches take a second step, which no processor predicts. */
enum { SLOTS_PER_VALUE = 16 };

void silt_dictionary_clear(silt_dictionary *dictionary) {
    silt_column_free(dictionary->values);
    free(dictionary->keys.items);
    free(dictionary->slots);
    *dictionary = (silt_dictionary){0};
}

static inline uint64_t mix(value_key key, uint64_t seed) {
    silt_u128 product = (silt_u128)(key.low ^ seed) * (key.high ^ seed ^ 0x9e3779b97f4a7c15U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline size_t first_slot(const silt_dictionary *self, value_key key) {
    return (mix(key, self->seed) * 0xd6e8feb86659fd93U >> 32) & (self->slot_count - 1);
}

static inline value_key load(const void *bytes, size_t size) {
    value_key key = {0, 0};
    memcpy(&key, bytes, size);
    return key;
}

static inline value_key key_of_bytes(const silt_column *column, size_t row, uint64_t seed) {
    static const uint8_t masks[2 * KEY_BYTES] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                 255, 255, 255, 255, 255, 255, 255, 255};
    silt_slice value = silt_column_bytes(column, row);
    if (value.size >= KEY_BYTES) {
        uint64_t hash = seed + value.size;
        for (size_t at = 0; at + KEY_BYTES < value.size; at += KEY_BYTES) {
            hash += mix(load(value.data + at, KEY_BYTES), hash);
        }
        hash += mix(load(value.data + value.size - KEY_BYTES, KEY_BYTES), hash);
        return (value_key){hash, LONG_MARK};
    }
    bool has_room = column->bytes.data + column->bytes.size - value.data >= KEY_BYTES;
    value_key key = has_room ? load(value.data, KEY_BYTES) : load(value.data, value.size);
    value_key mask = load(masks + KEY_BYTES - value.size, KEY_BYTES);
    return (value_key){key.low & mask.low, (key.high & mask.high) | value.size << 56};
}

static void place(silt_dictionary *self, size_t number) {
    size_t slot = first_slot(self, self->keys.items[number]);
    while (self->slots[slot]) slot = (slot + 1) & (self->slot_count - 1);
    self->slots[slot] = (uint16_t)(number + 1);
}

static uint16_t add(silt_dictionary *self, value_key key, const silt_column *column, size_t row) {
    size_t number = self->keys.count;
    SILT_PUSH(&self->keys, key);
    silt_column_add_range(self->values, column, row, 1);
    if (self->keys.count * SLOTS_PER_VALUE > self->slot_count && self->slot_count < MOST_SLOTS) {
        self->slot_count *= 4;
        free(self->slots);
        self->slots = SILT_NEW_ARRAY(uint16_t, self->slot_count);
        for (size_t i = 0; i < number; i++) place(self, i);
    }
    place(self, number);
    return (uint16_t)number;
}

/* The number plus one of a row's value, or 0. */
SILT_INLINED size_t find(const silt_dictionary *self, value_key key, const silt_column *column,
                         size_t row, size_t width) {
    for (size_t slot = first_slot(self, key);; slot = (slot + 1) & (self->slot_count - 1)) {
        size_t found = self->slots[slot];
        if (!found) return 0;
        value_key other = self->keys.items[found - 1];
        if (other.low != key.low || ((!width || width > 8) && other.high != key.high)) continue;
        if (width || key.high != LONG_MARK) return found;
        silt_slice held = silt_column_bytes(self->values, found - 1);
        if (silt_slice_equal(held, silt_column_bytes(column, row))) return found;
    }
}

/* Inlined with a constant width, which is 0 for bytes. It searches copies, which stay in registers.
 */
SILT_INLINED void encode(silt_dictionary *self, const silt_column *column, size_t start,
                         size_t count, uint16_t *numbers, size_t width) {
    const char *values = (const char *)column->values + start * width;
    bool is_constant = width && count && memcmp(values, values + width, (count - 1) * width) == 0;
    silt_dictionary known = *self;
    for (size_t i = 0; i < (is_constant ? 1 : count); i++) {
        value_key key =
            width ? load(values + i * width, width) : key_of_bytes(column, start + i, known.seed);
        size_t found = find(&known, key, column, start + i, width);
        numbers[i] = (uint16_t)(found - 1);
        if (__builtin_expect(found != 0, true)) continue;
        numbers[i] = add(self, key, column, start + i);
        known = *self;
    }
    for (size_t i = 1; is_constant && i < count; i++) numbers[i] = numbers[0];
}

void silt_dictionary_encode(silt_dictionary *dictionary, const silt_column *column, size_t start,
                            size_t count, uint16_t *numbers) {
    SILT_ASSERT(dictionary->keys.count + count <= SILT_DICTIONARY_LIMIT);
    if (!dictionary->values) {
        dictionary->values = silt_column_new(column->type, 0);
        dictionary->slots = SILT_NEW_ARRAY(uint16_t, FIRST_SLOTS);
        dictionary->slot_count = FIRST_SLOTS;
        /* From an address, so that no input collides in every run. */
        dictionary->seed = (uintptr_t)dictionary->slots * 0xbf58476d1ce4e5b9U;
    }
    silt_storage storage = column->type->storage;
    switch (storage == SILT_BYTES ? 0 : silt_storage_width(storage)) {
    case 0: encode(dictionary, column, start, count, numbers, 0); break;
    case 1: encode(dictionary, column, start, count, numbers, 1); break;
    case 2: encode(dictionary, column, start, count, numbers, 2); break;
    case 4: encode(dictionary, column, start, count, numbers, 4); break;
    case 8: encode(dictionary, column, start, count, numbers, 8); break;
    default: encode(dictionary, column, start, count, numbers, 16);
    }
}
