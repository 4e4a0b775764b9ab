#include "format/parquet/flat.h"

#include "format/binary_row.h"
#include "format/parquet/runs.h"

struct silt_flat_reader {
    silt_flat_layout layout;
    silt_page_reader pages;
    silt_column *dictionary;
    /* What is left of the page. */
    size_t rows;
    silt_runs levels, ids;
    silt_slice plain;
    bool is_plain;
};

silt_flat_reader *silt_flat_reader_new(silt_flat_layout layout) {
    silt_flat_reader *reader = SILT_NEW(silt_flat_reader);
    reader->layout = layout;
    return reader;
}

void silt_flat_reader_free(silt_flat_reader *reader) {
    if (!reader) return;
    silt_page_reader_clear(&reader->pages);
    silt_column_free(reader->dictionary);
    free(reader);
}

/* These append to a column that has room, and are false if the page is damaged. */

static bool add_plain_bytes(silt_slice *in, size_t count, silt_column *column) {
    int64_t *offsets = column->offsets + column->length;
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t size;
        memcpy(&size, in->data + used, 4);
        used += 4 + (size_t)size;
        if (used > in->size) return false;
        offsets[i + 1] = offsets[i] + size;
    }
    char *to = silt_buf_reserve(&column->bytes, used - 4 * count + SILT_SLACK);
    const char *from = in->data;
    for (size_t i = 0; i < count; i++) {
        size_t size = (size_t)(offsets[i + 1] - offsets[i]);
        silt_copy_loosely(to, from + 4, size);
        to += size;
        from += 4 + size;
    }
    column->bytes.size = (size_t)offsets[count];
    column->length += count;
    *in = (silt_slice){from, in->size - used};
    return true;
}

#define CONVERT(to_type, from_type, factor)                                                        \
    for (size_t i = 0; i < count; i++) {                                                           \
        from_type value;                                                                           \
        memcpy(&value, from + i * sizeof value, sizeof value);                                     \
        overflows |= __builtin_mul_overflow(value, (factor), (to_type *)to + i);                   \
    }

static bool add_plain(const silt_flat_layout *layout, silt_slice *in, size_t count,
                      silt_column *column) {
    silt_storage storage = layout->type->storage;
    if (storage == SILT_BYTES) return add_plain_bytes(in, count, column);
    size_t size = count * layout->width;
    if (size > in->size) return false;
    const char *from = in->data;
    *in = (silt_slice){from + size, in->size - size};
    void *to = (char *)column->values + column->length * silt_storage_width(storage);
    bool overflows = false;
    if (layout->form == SILT_FLAT_DECIMAL) {
        for (size_t i = 0; i < count; i++, from += layout->width) {
            silt_i128 value = silt_i128_from_bytes((const uint8_t *)from, layout->width);
            overflows |= storage == SILT_I64 && value != (int64_t)value;
            silt_column_add_int(column, value);
        }
        return !overflows;
    }
    if (layout->form == SILT_FLAT_SAME) {
        memcpy(to, from, size);
    } else if (layout->form == SILT_FLAT_MILLIS) {
        CONVERT(int64_t, int64_t, 1000)
    } else if (storage == SILT_I8) {
        CONVERT(int8_t, int32_t, 1)
    } else if (storage == SILT_I16) {
        CONVERT(int16_t, int32_t, 1)
    } else {
        CONVERT(int64_t, int32_t, 1L)
    }
    column->length += count;
    return !overflows;
}

static bool add_from_dictionary(silt_flat_reader *reader, size_t count, silt_column *column) {
    uint32_t ids[SILT_BATCH_ROWS], size = (uint32_t)reader->dictionary->length, outside = 0;
    if (!silt_runs_read(&reader->ids, ids, count)) return false;
    for (size_t i = 0; i < count; i++) outside |= ids[i] >= size;
    if (!outside) silt_column_add_rows(column, reader->dictionary, ids, count);
    return !outside;
}

static bool add_values(silt_flat_reader *reader, size_t count, silt_column *column) {
    return reader->is_plain ? add_plain(&reader->layout, &reader->plain, count, column)
                            : add_from_dictionary(reader, count, column);
}

/* Moves each value to its row, the last first, and leaves zero in the others. */
SILT_INLINED void spread_as(char *values, const uint32_t *is_set, size_t rows, size_t count,
                            size_t width) {
    static const char zero[16];
    while (rows > count) {
        count -= is_set[--rows];
        memcpy(values + rows * width, is_set[rows] ? values + count * width : zero, width);
    }
}

static void spread(silt_column *column, size_t start, const uint32_t *is_set, size_t rows) {
    size_t count = column->length - start, width = silt_storage_width(column->type->storage);
    char *values = (char *)column->values + start * width;
    if (column->type->storage == SILT_BYTES) {
        int64_t *offsets = column->offsets + start;
        for (size_t row = rows; row > count; count -= is_set[--row]) offsets[row] = offsets[count];
    } else if (width == 4) {
        spread_as(values, is_set, rows, count, 4);
    } else if (width == 8) {
        spread_as(values, is_set, rows, count, 8);
    } else {
        spread_as(values, is_set, rows, count, width);
    }
    column->length = start + rows;
}

static void mark_nulls(silt_column *column, size_t start, const uint32_t *is_set, size_t rows) {
    size_t row = 0;
    while (is_set[row]) row++;
    silt_column_set_null(column, start + row);
    uint8_t *validity = column->validity;
    size_t nulls = 0;
    while (++row < rows) {
        validity[(start + row) / 8] &= (uint8_t)~((is_set[row] ^ 1) << (start + row) % 8);
        nulls += is_set[row] ^ 1;
    }
    column->null_count += nulls;
}

static bool add_rows(silt_flat_reader *reader, size_t rows, silt_column *column) {
    silt_runs levels = reader->levels;
    if (!reader->layout.is_optional ||
        (silt_runs_skip_same(&levels, rows) && levels.repeated == 1)) {
        reader->levels = levels;
        return add_values(reader, rows, column);
    }
    uint32_t is_set[SILT_BATCH_ROWS], count = 0, seen = 0;
    if (!silt_runs_read(&reader->levels, is_set, rows)) return false;
    for (size_t i = 0; i < rows; i++) {
        count += is_set[i];
        seen |= is_set[i];
    }
    size_t start = column->length;
    if (seen > 1 || !add_values(reader, count, column)) return false;
    if (count < rows) {
        spread(column, start, is_set, rows);
        mark_nulls(column, start, is_set, rows);
    }
    return true;
}

static bool take_dictionary(silt_flat_reader *reader, silt_stored_page page) {
    bool is_plain = page.encoding == SILT_PAGE_PLAIN || page.encoding == SILT_PAGE_PLAIN_DICTIONARY;
    if (reader->dictionary || !is_plain || page.count > page.bytes.size) return false;
    reader->dictionary = silt_column_new(reader->layout.type, page.count);
    return add_plain(&reader->layout, &page.bytes, page.count, reader->dictionary);
}

static bool take_page(silt_flat_reader *reader, silt_stored_page page) {
    if (page.is_dictionary) return take_dictionary(reader, page);
    silt_slice in = page.bytes;
    if (reader->layout.is_optional) {
        uint32_t size;
        memcpy(&size, in.data, 4);
        if (page.level_encoding != SILT_PAGE_RLE || 4 + (size_t)size > in.size) return false;
        reader->levels = (silt_runs){.rest = {in.data + 4, size}, .width = 1};
        in = (silt_slice){in.data + 4 + size, in.size - 4 - size};
    }
    reader->rows = page.count;
    reader->plain = in;
    reader->is_plain = page.encoding == SILT_PAGE_PLAIN;
    if (reader->is_plain) return true;
    reader->ids = (silt_runs){0};
    if (in.size) reader->ids = (silt_runs){{in.data + 1, in.size - 1}, .width = (uint8_t)*in.data};
    return reader->dictionary && reader->ids.width <= 32 &&
           (page.encoding == SILT_PAGE_RLE_DICTIONARY ||
            page.encoding == SILT_PAGE_PLAIN_DICTIONARY);
}

static silt_status give_up(silt_error *err) {
    return silt_fail(err, SILT_EUNSUPPORTED, "a page has unusual contents");
}

static silt_status next_page(silt_flat_reader *reader, silt_error *err) {
    silt_stored_page page = {0};
    SILT_TRY(silt_page_reader_next(&reader->pages, &page, err));
    return take_page(reader, page) ? SILT_OK : give_up(err);
}

silt_status silt_flat_start(silt_flat_reader *reader, silt_page_source *source,
                            silt_chunk_place place, silt_error *err) {
    silt_column_free(SILT_TAKE(reader->dictionary));
    reader->rows = 0;
    SILT_TRY(silt_page_reader_start(&reader->pages, source, place, err));
    return reader->layout.type->storage == SILT_BYTES ? next_page(reader, err) : SILT_OK;
}

size_t silt_flat_longest_entry(const silt_flat_reader *reader) {
    size_t longest = 0;
    for (size_t i = 0; reader->dictionary && i < reader->dictionary->length; i++) {
        longest = SILT_MAX(longest, silt_column_bytes(reader->dictionary, i).size);
    }
    return longest;
}

silt_status silt_flat_read(silt_flat_reader *reader, size_t rows, silt_column **out,
                           silt_error *err) {
    SILT_ASSERT(rows <= SILT_BATCH_ROWS);
    SILT_AUTO(silt_column) column = silt_column_new(reader->layout.type, rows);
    while (column->length < rows) {
        size_t count = SILT_MIN(rows - column->length, reader->rows);
        reader->rows -= count;
        if (count == 0) SILT_TRY(next_page(reader, err));
        if (count && !add_rows(reader, count, column)) return give_up(err);
    }
    *out = SILT_TAKE(column);
    return SILT_OK;
}
