#include "format/parquet/pages.h"

#include "column/dictionary.h"
#include "format/parquet/encodings.h"

/* A merge holds a page and a dictionary of every column of every run. */
#define PAGE_BYTES (256 * SILT_KIB)
#define DICTIONARY_BYTES (512 * SILT_KIB)

enum { PAGE_LEVELS = 32768, TRIAL_VALUES = 4096, FLAT_STEP = 4096, NESTED_STEP = 256 };

struct silt_pages {
    silt_levels levels;
    silt_buf plain;
    silt_extremes extremes; /* but for the dictionary's values */
    /* Each row group tries a dictionary. One that has outgrown its limit is kept for the pages that
     * use it, and the rest are plain. */
    enum { ON_TRIAL, IN_USE, OUTGROWN, DROPPED } state;
    silt_dictionary dictionary;
    SILT_VEC(uint16_t) indices;
    size_t indexed_bytes; /* of the values that `indices` stand for */
    bool has_indexed_page;
};

static void start_chunk(silt_pages *self) {
    silt_dictionary_clear(&self->dictionary);
    self->state = self->levels.leaf->kind == SILT_BOOLEAN ? DROPPED : ON_TRIAL;
    self->has_indexed_page = false;
    self->extremes = (silt_extremes){0};
}

silt_pages *silt_pages_new(const silt_type *type, const silt_level_step *path, size_t steps) {
    silt_pages *self = SILT_NEW(silt_pages);
    silt_levels_start(&self->levels, type, path, steps);
    start_chunk(self);
    return self;
}

void silt_pages_free(silt_pages *pages) {
    if (!pages) return;
    silt_levels_clear(&pages->levels);
    silt_buf_clear(&pages->plain);
    silt_extremes_clear(&pages->extremes);
    silt_dictionary_clear(&pages->dictionary);
    free(pages->indices.items);
    free(pages);
}

/* About what the rows take as plain values. */
static size_t plain_bytes(const silt_column *column, size_t start, size_t count) {
    if (column->type->storage != SILT_BYTES) {
        return count * SILT_MAX(silt_storage_width(column->type->storage), 4);
    }
    return (size_t)(column->offsets[start + count] - column->offsets[start]) + 4 * count;
}

static size_t dictionary_bytes(const silt_pages *self) {
    const silt_column *values = self->dictionary.values;
    return values ? plain_bytes(values, 0, values->length) : 0;
}

static int index_width(const silt_pages *self) {
    return silt_parquet_bit_width(SILT_MAX(self->dictionary.keys.count, 1) - 1);
}

static size_t encoded_bytes(const silt_pages *self) {
    return dictionary_bytes(self) + self->indices.count * (size_t)index_width(self) / 8;
}

static void add_plain(silt_pages *self, const silt_column *column, size_t start, size_t count) {
    silt_parquet_add_plain(self->levels.leaf, column, start, count, &self->plain);
    silt_extremes_widen(&self->extremes, column, start, count);
}

/* Before its first page, whose values are then plain. */
static void drop_dictionary(silt_pages *self) {
    size_t count = self->indices.count;
    if (count) {
        SILT_AUTO_FREE uint32_t *rows = silt_realloc(NULL, count, sizeof *rows);
        for (size_t i = 0; i < count; i++) rows[i] = self->indices.items[i];
        SILT_AUTO(silt_column) values = silt_column_new(self->levels.leaf, count);
        silt_column_add_rows(values, self->dictionary.values, rows, count);
        add_plain(self, values, 0, count);
    }
    silt_dictionary_clear(&self->dictionary);
    self->indices.count = self->indexed_bytes = 0;
    self->state = DROPPED;
}

static bool can_drop(const silt_pages *self) {
    return self->state != DROPPED && !self->has_indexed_page &&
           encoded_bytes(self) * 5 >= self->indexed_bytes * 4;
}

/* Among n values out of many more, about n * n / 2 / many repeat an earlier one. */
static bool would_outgrow(const silt_pages *self) {
    size_t seen = self->indices.count, repeats = seen - self->dictionary.keys.count;
    size_t room = SILT_MIN(DICTIONARY_BYTES * seen / self->indexed_bytes, SILT_DICTIONARY_LIMIT);
    return repeats * 5 < seen && seen * seen > 2 * repeats * room;
}

static void add_indices(silt_pages *self, silt_leaf_values values) {
    SILT_RESERVE(&self->indices, self->indices.count + values.count);
    silt_dictionary_encode(&self->dictionary, values.column, values.start, values.count,
                           self->indices.items + self->indices.count);
    self->indices.count += values.count;
    self->indexed_bytes += plain_bytes(values.column, values.start, values.count);
    if (self->state == ON_TRIAL && self->indices.count >= TRIAL_VALUES) {
        self->state = IN_USE;
        if (can_drop(self) && would_outgrow(self)) drop_dictionary(self);
    }
}

static bool takes_indices(const silt_pages *self) {
    return self->state == ON_TRIAL || self->state == IN_USE;
}

/* At least one row, and no more than the page has room for. */
static size_t next_step(const silt_pages *self, const silt_column *column, size_t row) {
    size_t most = silt_type_is_nested(column->type) ? NESTED_STEP : FLAT_STEP;
    size_t count = SILT_MIN(column->length - row, most);
    count = SILT_MIN(count, PAGE_LEVELS - self->levels.count);
    while (count > 1 && plain_bytes(column, row, count) > PAGE_BYTES - self->plain.size) {
        count /= 2;
    }
    return count;
}

/* The most values that the rows can give one leaf. */
static size_t count_values(const silt_levels *levels, const silt_column *column, size_t start,
                           size_t end) {
    for (size_t i = 0; i + 1 < levels->path.count; i++) {
        if (column->type->storage == SILT_LIST) {
            start = (size_t)column->offsets[start];
            end = (size_t)column->offsets[end];
        }
        column = column->children[levels->path.items[i].child];
    }
    return end - start;
}

bool silt_pages_is_full(const silt_pages *pages) {
    return pages->levels.count >= PAGE_LEVELS ||
           pages->plain.size >= PAGE_BYTES - PAGE_BYTES / 32 ||
           (pages->state == OUTGROWN && pages->indices.count);
}

bool silt_pages_add(silt_pages *pages, const silt_column *column, size_t *row) {
    while (*row < column->length && !silt_pages_is_full(pages)) {
        size_t count = next_step(pages, column, *row);
        size_t most_values = count_values(&pages->levels, column, *row, *row + count);
        if (takes_indices(pages) &&
            (pages->dictionary.keys.count + most_values > SILT_DICTIONARY_LIMIT ||
             dictionary_bytes(pages) >= DICTIONARY_BYTES)) {
            pages->state = OUTGROWN;
            if (can_drop(pages)) drop_dictionary(pages);
            continue;
        }
        size_t levels = pages->levels.count;
        silt_leaf_values values;
        if (!silt_levels_add(&pages->levels, column, *row, count, &values)) return false;
        pages->extremes.nulls += (int64_t)(pages->levels.count - levels - values.count);
        if (!takes_indices(pages)) {
            add_plain(pages, values.column, values.start, values.count);
        } else if (values.count) {
            add_indices(pages, values);
        }
        silt_column_free(values.column);
        *row += count;
    }
    return true;
}

size_t silt_pages_held_bytes(const silt_pages *pages) {
    return pages->plain.size + encoded_bytes(pages);
}

silt_page silt_pages_end_page(silt_pages *pages, bool is_last, silt_buf *out) {
    out->size = 0;
    if ((is_last || !pages->dictionary.values) && can_drop(pages)) drop_dictionary(pages);
    silt_page page = {pages->levels.count, takes_indices(pages) || pages->indices.count};
    if (page.count == 0) return page;
    silt_levels_end_page(&pages->levels, out);
    if (page.has_indices) {
        silt_buf_add_char(out, (char)index_width(pages));
        silt_parquet_add_hybrid(pages->indices.items, pages->indices.count, index_width(pages),
                                out);
        pages->has_indexed_page = true;
    } else if (pages->levels.leaf->kind == SILT_BOOLEAN) {
        silt_parquet_pack_booleans(silt_buf_slice(&pages->plain), out);
    } else {
        silt_buf_add_slice(out, silt_buf_slice(&pages->plain));
    }
    pages->plain.size = pages->indices.count = pages->indexed_bytes = 0;
    return page;
}

silt_chunk_summary silt_pages_end_chunk(silt_pages *pages, silt_buf *out) {
    const silt_column *values = pages->dictionary.values;
    if (values) add_plain(pages, values, 0, values->length);
    out->size = 0;
    silt_buf_add_slice(out, silt_buf_slice(&pages->plain));
    pages->plain.size = 0;
    silt_chunk_summary summary = {pages->levels.leaf, pages->dictionary.keys.count,
                                  pages->extremes};
    start_chunk(pages);
    return summary;
}
