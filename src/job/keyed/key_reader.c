#include "job/keyed/key_reader.h"

static void read_ahead(silt_key_reader *reader, size_t first) {
    const silt_batch *rows = reader->rows;
    size_t width = reader->columns ? reader->columns->count : rows->schema->field_count;
    reader->first = first;
    reader->count = SILT_MIN(rows->rows - first, (size_t)SILT_KEYS_AHEAD);
    reader->bytes.size = 0;
    for (size_t i = 0; i < reader->count; i++) {
        size_t start = reader->bytes.size;
        silt_buf_add_slice(&reader->bytes, reader->prefix);
        for (size_t k = 0; k < width; k++) {
            const silt_column *column =
                rows->columns[reader->columns ? reader->columns->items[k] : k];
            silt_encode_value(column, first + i, true, &reader->bytes);
        }
        reader->keys[i].size = reader->bytes.size - start;
    }
    const char *next = silt_buf_slice(&reader->bytes).data;
    for (size_t i = 0; i < reader->count; next += reader->keys[i++].size)
        reader->keys[i].data = next;
    silt_keyed_prefetch(reader->table, reader->keys, reader->count);
}

silt_slice silt_key_reader_at(silt_key_reader *reader, size_t row) {
    if (row - reader->first >= reader->count) read_ahead(reader, row);
    return reader->keys[row - reader->first];
}
