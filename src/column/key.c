#include "column/key.h"

#include <math.h>

/* A value of at most 8 bytes as an unsigned number of the same width and order. */
static void order_preserving_bits(const silt_column *column, uint64_t *bits) {
    size_t rows = column->length;
    switch (column->type->storage) {
    case SILT_I8:
        for (size_t i = 0; i < rows; i++) bits[i] = SILT_VALUES(uint8_t, column)[i] ^ 0x80U;
        break;
    case SILT_I16:
        for (size_t i = 0; i < rows; i++) bits[i] = SILT_VALUES(uint16_t, column)[i] ^ 0x8000U;
        break;
    case SILT_I32:
        for (size_t i = 0; i < rows; i++) bits[i] = SILT_VALUES(uint32_t, column)[i] ^ (1U << 31);
        break;
    case SILT_I64:
        for (size_t i = 0; i < rows; i++) bits[i] = SILT_VALUES(uint64_t, column)[i] ^ (1UL << 63);
        break;
    default: {
        size_t width = silt_storage_width(column->type->storage);
        uint64_t sign = 1UL << (width * 8 - 1), all = sign | (sign - 1);
        for (size_t i = 0; i < rows; i++) {
            uint64_t raw = 0;
            memcpy(&raw, (const char *)column->values + i * width, width);
            bits[i] = isnan(silt_column_float(column, i)) ? all : raw ^ (raw & sign ? all : sign);
        }
    }
    }
}

static bool is_narrow(const silt_column *column) {
    return column->type->storage != SILT_BYTES && column->type->storage != SILT_I128;
}

static uint64_t word_at(silt_slice key, size_t offset) {
    uint64_t word = 0;
    if (offset + 8 <= key.size) {
        memcpy(&word, key.data + offset, 8);
    } else if (offset < key.size) {
        memcpy(&word, key.data + offset, key.size - offset);
    }
    return __builtin_bswap64(word);
}

static void add_big_endian(silt_buf *out, uint64_t bits, size_t width) {
    uint64_t bytes = __builtin_bswap64(bits << (64 - width * 8));
    memcpy(silt_buf_reserve(out, 8), &bytes, 8);
    out->size += width;
}

/* Text that other columns follow ends with 00 00, and so has its own zeros as 00 FF. */
static void add_terminated(silt_buf *out, silt_slice text) {
    for (const char *zero; (zero = memchr(text.data, 0, text.size));) {
        size_t size = (size_t)(zero - text.data) + 1;
        silt_buf_add(out, text.data, size);
        silt_buf_add_char(out, (char)0xff);
        text = (silt_slice){text.data + size, text.size - size};
    }
    silt_buf_add_slice(out, text);
    silt_buf_add(out, "\0", 2);
}

static silt_column *encode_whole(const silt_batch *batch, const size_t *columns, size_t count) {
    size_t rows = batch->rows;
    SILT_AUTO_FREE uint64_t *bits = silt_realloc(NULL, count * rows, sizeof *bits);
    for (size_t k = 0; k < count; k++) {
        const silt_column *column = batch->columns[columns ? columns[k] : k];
        if (is_narrow(column)) order_preserving_bits(column, bits + k * rows);
    }
    silt_column *whole = silt_column_new(silt_type_of(SILT_VARBINARY), rows);
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < count; k++) {
            const silt_column *column = batch->columns[columns ? columns[k] : k];
            silt_storage storage = column->type->storage;
            if (is_narrow(column)) {
                add_big_endian(&whole->bytes, bits[k * rows + row], silt_storage_width(storage));
            } else if (storage == SILT_I128) {
                silt_u128 value = SILT_VALUES(silt_u128, column)[row];
                add_big_endian(&whole->bytes, (uint64_t)(value >> 64) ^ (1UL << 63), 8);
                add_big_endian(&whole->bytes, (uint64_t)value, 8);
            } else if (k + 1 < count) {
                add_terminated(&whole->bytes, silt_column_bytes(column, row));
            } else {
                silt_buf_add_slice(&whole->bytes, silt_column_bytes(column, row));
            }
        }
        silt_column_end_value(whole);
    }
    return whole;
}

static void pack_heads(const silt_batch *batch, const size_t *columns, size_t count,
                       uint64_t *heads) {
    SILT_AUTO_FREE uint64_t *bits = silt_realloc(NULL, batch->rows, sizeof *bits);
    memset(heads, 0, batch->rows * sizeof *heads);
    size_t shift = 64;
    for (size_t k = 0; k < count; k++) {
        const silt_column *column = batch->columns[columns ? columns[k] : k];
        shift -= silt_storage_width(column->type->storage) * 8;
        order_preserving_bits(column, bits);
        for (size_t i = 0; i < batch->rows; i++) heads[i] |= bits[i] << shift;
    }
}

void silt_keys_build(const silt_batch *batch, const size_t *columns, size_t count, silt_keys *out) {
    *out = (silt_keys){.heads = silt_realloc(NULL, batch->rows, sizeof *out->heads)};
    size_t width = 0;
    for (size_t k = 0; k < count; k++) {
        const silt_column *column = batch->columns[columns ? columns[k] : k];
        width += is_narrow(column) ? silt_storage_width(column->type->storage) : 16;
    }
    if (width <= 8) {
        pack_heads(batch, columns, count, out->heads);
        return;
    }
    const silt_column *first = batch->columns[columns ? columns[0] : 0];
    bool is_own_key = count == 1 && first->type->storage == SILT_BYTES;
    out->whole = is_own_key ? silt_column_ref(first) : encode_whole(batch, columns, count);
    for (size_t i = 0; i < batch->rows; i++) {
        out->heads[i] = word_at(silt_column_bytes(out->whole, i), 0);
    }
}

void silt_keys_clear(silt_keys *keys) {
    free(keys->heads);
    silt_column_free(keys->whole);
    *keys = (silt_keys){0};
}

void silt_keys_copy(const silt_keys *keys, size_t row, silt_buf *out) {
    if (keys->whole) {
        silt_buf_add_slice(out, silt_column_bytes(keys->whole, row));
    } else {
        add_big_endian(out, keys->heads[row], 8);
    }
}

/* Sorting: a radix sort on the heads, then on the next 8 bytes wherever heads tie. */

enum { SMALL_RANGE = 48, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS, DEEPEST_WORD = 256 };

static silt_slice whole_key(const silt_sort_entry *entry, const silt_keys *keys) {
    return silt_column_bytes(keys[entry->at.source].whole, entry->at.row);
}

static int compare_entries(const silt_sort_entry *a, const silt_sort_entry *b,
                           const silt_keys *keys) {
    if (a->head != b->head || !keys[a->at.source].whole) return SILT_ORDER(a->head, b->head);
    return silt_slice_compare(whole_key(a, keys), whole_key(b, keys));
}

static void merge_sort(silt_sort_entry *entries, size_t count, silt_sort_entry *spare,
                       const silt_keys *keys) {
    if (count < 2) return;
    size_t half = count / 2;
    merge_sort(entries, half, spare, keys);
    merge_sort(entries + half, count - half, spare, keys);
    memcpy(spare, entries, half * sizeof *spare);
    for (size_t left = 0, right = half, to = 0; left < half; to++) {
        bool right_first =
            right < count && compare_entries(&entries[right], &spare[left], keys) < 0;
        entries[to] = right_first ? entries[right++] : spare[left++];
    }
}

static void sort_by_head(silt_sort_entry *entries, size_t count, silt_sort_entry *spare) {
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) differing |= entries[i].head ^ entries[0].head;
    silt_sort_entry *from = entries, *to = spare;
    while (differing) {
        int shift = __builtin_ctzl(differing);
        differing &= ~((uint64_t)(RADIX - 1) << shift);
        uint32_t starts[RADIX + 1] = {0};
        for (size_t i = 0; i < count; i++) starts[(from[i].head >> shift) % RADIX + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++) to[starts[(from[i].head >> shift) % RADIX]++] = from[i];
        silt_sort_entry *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != entries) memcpy(entries, from, count * sizeof *entries);
}

/* The entries agree before byte `depth`, and their heads hold the bytes from there. */
static void sort_range(silt_sort_entry *entries, size_t count, silt_sort_entry *spare,
                       const silt_keys *keys, size_t depth) {
    if (count <= SMALL_RANGE || depth > DEEPEST_WORD) {
        merge_sort(entries, count, spare, keys);
        return;
    }
    sort_by_head(entries, count, spare);
    if (!keys[entries[0].at.source].whole) return;
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t head = entries[start].head;
        while (end < count && entries[end].head == head) end++;
        if (end - start == 1) continue;
        bool goes_on = false;
        for (size_t i = start; i < end; i++) {
            silt_slice key = whole_key(&entries[i], keys);
            entries[i].head = word_at(key, depth + 8);
            goes_on |= key.size > depth + 8;
        }
        sort_range(entries + start, end - start, spare, keys, goes_on ? depth + 8 : SIZE_MAX);
        for (size_t i = start; i < end; i++) entries[i].head = head;
    }
}

void silt_sort_by_key(silt_sort_entry *entries, size_t count, const silt_keys *keys) {
    size_t ordered = 1;
    while (ordered < count &&
           compare_entries(&entries[ordered - 1], &entries[ordered], keys) <= 0) {
        ordered++;
    }
    if (ordered >= count) return;
    SILT_ASSERT(count <= UINT32_MAX);
    SILT_AUTO_FREE silt_sort_entry *spare = silt_realloc(NULL, count, sizeof *spare);
    sort_range(entries, count, spare, keys, 0);
}
