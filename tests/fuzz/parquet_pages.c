/* Input: a byte for the column's layout, one of flags, one for the rows of each read, and a column
 * chunk. How many rows are read at a time must not change the values. */
#include "format/parquet/flat.h"
#include "fuzz.h"

enum { CODEC_BITS = 3, OPTIONAL = 4, MOST_READS = 8 };

static silt_flat_layout layout_of(size_t choice) {
    const silt_flat_layout layouts[] = {
        {silt_type_of(SILT_INT), SILT_FLAT_SAME, 4},
        {silt_type_of(SILT_BIGINT), SILT_FLAT_SAME, 8},
        {silt_type_of(SILT_DOUBLE), SILT_FLAT_SAME, 8},
        {silt_type_of(SILT_VARCHAR), SILT_FLAT_SAME, 0},
        {silt_type_of(SILT_TINYINT), SILT_FLAT_INT32, 4},
        {silt_type_of(SILT_SMALLINT), SILT_FLAT_INT32, 4},
        {silt_type_decimal(9, 2), SILT_FLAT_INT32, 4},
        {silt_type_sized(SILT_TIMESTAMP, 3), SILT_FLAT_MILLIS, 8},
        {silt_type_decimal(20, 2), SILT_FLAT_DECIMAL, 9},
        {silt_type_decimal(38, 2), SILT_FLAT_DECIMAL, 16},
        {silt_type_decimal(10, 2), SILT_FLAT_DECIMAL, 5},
    };
    return layouts[choice % SILT_COUNT(layouts)];
}

static silt_column *read_chunk(silt_flat_layout layout, silt_codec codec, silt_slice chunk,
                               size_t rows, size_t reads) {
    silt_column *all = silt_column_new(layout.type, 0);
    SILT_AUTO(silt_input) input = memory_input_new(chunk);
    SILT_LOCAL(silt_page_source) source = {input};
    silt_flat_reader *reader = silt_flat_reader_new(layout);
    silt_chunk_place place = {codec, 0, input->size, 16 * (int64_t)SILT_MIB};
    bool goes_on = silt_flat_start(reader, &source, place, &err) == SILT_OK;
    while (goes_on && reads--) {
        SILT_AUTO(silt_column) column = NULL;
        goes_on = silt_flat_read(reader, rows, &column, &err) == SILT_OK;
        if (goes_on) check_column(column, rows);
        if (goes_on) silt_column_add_range(all, column, 0, rows);
    }
    silt_flat_reader_free(reader);
    return all;
}

void fuzz_parquet_pages(silt_slice input) {
    silt_flat_layout layout = layout_of(fuzz_byte(&input));
    unsigned flags = fuzz_byte(&input);
    size_t rows = 1 + fuzz_byte(&input) % 64;
    layout.is_optional = flags & OPTIONAL;
    silt_codec codec = (silt_codec)((flags & CODEC_BITS) % (SILT_SNAPPY + 1));
    SILT_AUTO(silt_column) parts = read_chunk(layout, codec, input, rows, MOST_READS);
    if (!parts->length) return;
    SILT_AUTO(silt_column) whole = read_chunk(layout, codec, input, parts->length, 1);
    SILT_ASSERT(whole->length == parts->length);
    for (size_t row = 0; row < whole->length; row++) {
        SILT_ASSERT(silt_column_compare(whole, row, parts, row) == 0);
        if (layout.form == SILT_FLAT_MILLIS) SILT_ASSERT(silt_column_int(whole, row) % 1000 == 0);
    }
}
