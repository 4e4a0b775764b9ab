#include "column/repair.h"

#include "base/utf8.h"

static bool is_valid(const silt_column *column, size_t start, size_t count) {
    const int64_t *offsets = column->offsets + start;
    silt_slice all = {column->bytes.data + offsets[0], (size_t)(offsets[count] - offsets[0])};
    if (silt_is_ascii(all)) return true;
    for (size_t i = 1; i < count; i++) {
        /* The whole can be valid with a character split between two values. */
        silt_slice value = silt_column_bytes(column, start + i);
        if (value.size && (value.data[0] & 0xC0) == 0x80) return false;
    }
    return silt_utf8_is_valid(all);
}

silt_column *silt_column_repair(const silt_column *column, size_t start, size_t count) {
    if (!silt_type_is_text(column->type) || is_valid(column, start, count)) return NULL;
    silt_column *repaired = silt_column_new(column->type, count);
    for (size_t row = 0; row < count; row++) {
        silt_slice text = silt_column_bytes(column, start + row);
        for (size_t at = 0; at < text.size;) {
            int32_t c = silt_utf8_next(text, &at);
            silt_utf8_add(&repaired->bytes, c < 0 ? 0xFFFD : (uint32_t)c);
        }
        silt_column_end_value(repaired);
        if (silt_column_is_null(column, start + row)) silt_column_set_null(repaired, row);
    }
    return repaired;
}
