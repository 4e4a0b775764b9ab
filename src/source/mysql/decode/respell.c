#include "source/mysql/decode/respell.h"

#include "base/utf8.h"
#include "column/action_text.h"
#include "source/mysql/config.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

bool silt_mysql_needs_respelling(const silt_mysql_column *column, unsigned flags) {
    if (!(flags & SILT_MAP_TO_STRING))
        return column->kind == SILT_MYSQL_DECIMAL && !(flags & SILT_MAP_LOSSLESS);
    return column->kind < SILT_MYSQL_CHAR || column->kind == SILT_MYSQL_VECTOR ||
           silt_mysql_is_binary(column);
}

static void add_bits(silt_slice value, silt_buf *out) {
    for (size_t bit = 0; bit < 8 * value.size; bit++)
        silt_buf_add_char(out, (uint8_t)value.data[bit / 8] >> (7 - bit % 8) & 1 ? '1' : '0');
}

/* From MySQL's spelling to LocalTime's. What is no time of day stays as it is. */
static void add_time(silt_slice value, silt_buf *out) {
    enum { WHOLE = sizeof "00:00:00" - 1 };
    if (value.data[0] == '-' || value.data[2] != ':' || memcmp(value.data, "24", 2) >= 0) {
        silt_buf_add_slice(out, value);
        return;
    }
    char time[] = "00:00:00.000000";
    memcpy(time, value.data, SILT_MIN(value.size, sizeof time - 1));
    size_t size = sizeof time - 1;
    if (memcmp(time + size - 3, "000", 3) == 0) size -= 3;
    if (memcmp(time + WHOLE, ".000000", 7) == 0) size = WHOLE;
    if (size == WHOLE && memcmp(time + WHOLE - 2, "00", 2) == 0) size -= 3;
    silt_buf_add(out, time, size);
}

static silt_status add_as_text(silt_codec *codec, silt_slice value, silt_buf *out,
                               silt_error *err) {
    if (silt_utf8_is_valid(value)) {
        silt_buf_add_slice(out, value);
        return SILT_OK;
    }
    if (codec->is_key) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "sync into a new table, without the mapping to-string",
                              "it is in the key and holds bytes that are not UTF-8");
    }
    silt_codec_warn_once(codec, "bytes that are not UTF-8, which to-string stores as U+FFFD");
    for (size_t at = 0; at < value.size;) {
        int32_t letter = silt_utf8_next(value, &at);
        silt_utf8_add(out, letter < 0 ? REPLACEMENT_CHARACTER : (uint32_t)letter);
    }
    return SILT_OK;
}

silt_status silt_mysql_respell(silt_codec *codec, const silt_column *values, silt_column *out,
                               silt_error *err) {
    const silt_mysql_column *column = codec->column;
    if (values->type->storage != SILT_BYTES) {
        bool has_micros = column->kind == SILT_MYSQL_TIMESTAMP || column->scale > 3;
        silt_action_print_column(values, has_micros ? 6 : 3, out);
        return SILT_OK;
    }
    for (size_t row = 0; row < values->length; row++) {
        if (silt_column_is_null(values, row)) {
            silt_column_add_null(out);
            continue;
        }
        silt_slice value = silt_column_bytes(values, row);
        switch (column->kind) {
        case SILT_MYSQL_DECIMAL: silt_action_print_number(value, &out->bytes); break;
        case SILT_MYSQL_BIT: add_bits(value, &out->bytes); break;
        case SILT_MYSQL_TIME: add_time(value, &out->bytes); break;
        default: SILT_TRY(add_as_text(codec, value, &out->bytes, err));
        }
        silt_column_end_value(out);
    }
    return SILT_OK;
}
