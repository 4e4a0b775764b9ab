#include "source/mysql/decode/values.h"

#include "base/log.h"
#include "source/mysql/decode/decimal.h"
#include "source/mysql/decode/geometry.h"
#include "source/mysql/decode/mariadb.h"
#include "source/mysql/decode/numbers.h"
#include "source/mysql/decode/temporal.h"

/* So that a column's bytes are allocated once, and hardly larger than they need be. Gives the size
 * of the longest value. */
static size_t reserve_bytes(silt_cells cells, silt_column *out) {
    size_t total = 0, longest = 0;
    for (size_t row = 0; row < cells.count; row++) {
        uint32_t size = cells.first[row * cells.stride].size;
        if (size == SILT_NULL_CELL) size = 0;
        total += size;
        longest = SILT_MAX(longest, size);
    }
    silt_buf_reserve(&out->bytes, total + SILT_CELL_SLACK);
    return longest;
}

/* Defines decode_NAME, a loop over a column's cells, around the body that follows, which appends
 * one `value` that is not NULL to `out`. */
#define DECODER(name)                                                                              \
    static inline silt_status add_##name(silt_codec *, silt_slice, silt_column *, silt_error *);   \
    static silt_status decode_##name(silt_codec *codec, silt_cells cells, silt_column *out,        \
                                     silt_error *err) {                                            \
        if (out->type->storage == SILT_BYTES) reserve_bytes(cells, out);                           \
        for (size_t row = 0; row < cells.count; row++) {                                           \
            silt_cell cell = cells.first[row * cells.stride];                                      \
            if (cell.size == SILT_NULL_CELL) {                                                     \
                silt_column_add_null(out);                                                         \
                continue;                                                                          \
            }                                                                                      \
            SILT_TRY(                                                                              \
                add_##name(codec, (silt_slice){cells.bytes + cell.offset, cell.size}, out, err));  \
        }                                                                                          \
        return SILT_OK;                                                                            \
    }                                                                                              \
    static inline silt_status add_##name(silt_codec *codec __attribute__((unused)),                \
                                         silt_slice value, silt_column *out,                       \
                                         silt_error *err __attribute__((unused)))

static inline silt_status end_value(silt_column *out) {
    silt_column_end_value(out);
    return SILT_OK;
}

void silt_codec_warn_once(silt_codec *codec, const char *what) {
    if (codec->has_warned) return;
    codec->has_warned = true;
    silt_log(SILT_LOG_WARN, "%s: the column '%s' holds %s", codec->table, codec->column->name,
             what);
}

int64_t silt_codec_time(const silt_codec *codec, silt_slice value) {
    if (codec->is_old_format) return silt_mysql_old_time(value, codec->column->scale);
    return codec->from_binlog ? silt_mysql_logged_time(value) : silt_mysql_selected_time(value);
}

/* Numbers and times that become text */

DECODER(logged_decimal_text) {
    silt_mysql_decimal_print(value.data, codec->column->size, codec->column->scale, &out->bytes);
    return end_value(out);
}

DECODER(selected_decimal_text) {
    silt_mysql_add_unpadded(value, &out->bytes);
    return end_value(out);
}

DECODER(time_text) {
    silt_mysql_print_time(silt_codec_time(codec, value), codec->column->scale, &out->bytes);
    return end_value(out);
}

/* Strings */

/* With a `step`, each value is copied as that many bytes, and the next overwrites the excess. */
SILT_INLINED void copy_values(silt_cells cells, size_t step, silt_column *out) {
    char *bytes = out->bytes.data;
    int64_t *ends = out->offsets + 1;
    size_t end = 0;
    for (size_t row = 0; row < cells.count; row++) {
        silt_cell cell = cells.first[row * cells.stride];
        if (cell.size == SILT_NULL_CELL) {
            silt_column_set_null(out, row);
        } else {
            memcpy(bytes + end, cells.bytes + cell.offset, step ? step : cell.size);
            end += cell.size;
        }
        ends[row] = (int64_t)end;
    }
    out->bytes.size = end;
    out->length = cells.count;
}

static silt_status decode_verbatim(silt_codec *codec __attribute__((unused)), silt_cells cells,
                                   silt_column *out, silt_error *err __attribute__((unused))) {
    size_t longest = reserve_bytes(cells, out);
    if (longest <= 16) {
        copy_values(cells, 16, out);
    } else if (longest <= 48) {
        copy_values(cells, 48, out);
    } else if (longest <= 80) {
        copy_values(cells, 80, out);
    } else if (longest <= SILT_CELL_SLACK) {
        copy_values(cells, SILT_CELL_SLACK, out);
    } else {
        copy_values(cells, 0, out);
    }
    return SILT_OK;
}

DECODER(recoded) {
    silt_charset_decode(codec->charset, value, &out->bytes);
    return end_value(out);
}

/* The binlog leaves out the zeros that end a BINARY(n). */
DECODER(padded) {
    size_t padding =
        (size_t)codec->column->size - SILT_MIN(value.size, (size_t)codec->column->size);
    silt_buf_add_slice(&out->bytes, value);
    memset(silt_buf_extend(&out->bytes, padding), 0, padding);
    return end_value(out);
}

DECODER(compressed) {
    SILT_LOCAL(silt_buf) plain = {0};
    if (silt_mariadb_inflate(value, &plain))
        return add_recoded(codec, silt_buf_slice(&plain), out, err);
    return silt_fail(err, SILT_ECORRUPT, "a compressed value is damaged");
}

DECODER(logged_uuid) {
    silt_mariadb_print_uuid(value, &out->bytes);
    return end_value(out);
}

DECODER(logged_inet) {
    silt_mariadb_print_inet(value, (size_t)codec->column->size, &out->bytes);
    return end_value(out);
}

DECODER(logged_json) {
    if (silt_mysql_json_print(value, codec->json_style, &out->bytes)) return end_value(out);
    return silt_fail(err, SILT_ECORRUPT, "a JSON value is damaged");
}

/* A NOT NULL column that is added to a table with rows is empty in them. */
DECODER(geometry) {
    if (!value.size || silt_mysql_geometry_print(value, codec->as_paimon, &out->bytes))
        return end_value(out);
    return silt_fail(err, SILT_ECORRUPT, "a spatial value is damaged");
}

DECODER(vector) {
    silt_column *elements = out->children[0];
    size_t count = value.size / sizeof(float);
    silt_column_reserve(elements, count);
    if (count)
        memcpy(SILT_VALUES(float, elements) + elements->length, value.data, count * sizeof(float));
    elements->length += count;
    return end_value(out);
}

silt_status silt_codec_mend_text(silt_codec *codec, silt_column *text, silt_error *err) {
    static const char replacement[] = {'\xef', '\xbf', '\xbd'};
    if (!text->bytes.size) return SILT_OK;
    char *end = text->bytes.data + text->bytes.size;
    for (char *at = text->bytes.data; (at = memchr(at, 0xed, (size_t)(end - at))); at++) {
        if (end - at < 3 || (uint8_t)at[1] < 0xa0) continue;
        if (codec->is_key) {
            return silt_fail_cure(
                err, SILT_EINVALID,
                "correct that row in the source, then remove the table from the warehouse to copy "
                "it anew",
                "it is in the key and holds a UTF-16 surrogate, which is not UTF-8");
        }
        silt_codec_warn_once(codec,
                             "UTF-16 surrogates, which are not UTF-8 and are stored as U+FFFD");
        memcpy(at, replacement, sizeof replacement);
    }
    return SILT_OK;
}

/* ENUM and SET come as numbers by both paths. */

static inline silt_status add_label(const silt_codec *codec, uint64_t index, silt_buf *out,
                                    silt_error *err) {
    if (index >= codec->column->label_count || !codec->column->labels[index]) {
        return silt_fail(err, SILT_ECONFLICT, "a row has a label that is not known yet");
    }
    silt_buf_add_text(out, codec->column->labels[index]);
    return SILT_OK;
}

/* 0 is the empty value that stands for a label which was not in the list. */
DECODER(enum) {
    uint64_t number = silt_cell_unsigned(value.data, value.size);
    if (number) SILT_TRY(add_label(codec, number - 1, &out->bytes, err));
    return end_value(out);
}

DECODER(set_text) {
    size_t start = out->bytes.size;
    for (uint64_t members = silt_cell_unsigned(value.data, value.size); members;
         members &= members - 1) {
        if (out->bytes.size > start) silt_buf_add_char(&out->bytes, ',');
        SILT_TRY(add_label(codec, (uint64_t)__builtin_ctzll(members), &out->bytes, err));
    }
    return end_value(out);
}

DECODER(set_array) {
    silt_column *elements = out->children[0];
    for (uint64_t members = silt_cell_unsigned(value.data, value.size); members;
         members &= members - 1) {
        SILT_TRY(add_label(codec, (uint64_t)__builtin_ctzll(members), &elements->bytes, err));
        silt_column_end_value(elements);
    }
    return end_value(out);
}

silt_decode_fn *silt_codec_choose(const silt_codec *codec, const silt_type *type) {
    const silt_mysql_column *column = codec->column;
    bool as_bytes = type->storage == SILT_BYTES, logged = codec->from_binlog;
    if (!as_bytes && type->storage != SILT_LIST) return silt_codec_choose_number(codec, type);
    switch (column->kind) {
    case SILT_MYSQL_DECIMAL:
        return logged ? decode_logged_decimal_text : decode_selected_decimal_text;
    case SILT_MYSQL_BIT: return decode_verbatim;
    case SILT_MYSQL_TIME: return decode_time_text;
    case SILT_MYSQL_ENUM: return decode_enum;
    case SILT_MYSQL_SET: return as_bytes ? decode_set_text : decode_set_array;
    case SILT_MYSQL_JSON: return logged ? decode_logged_json : decode_verbatim;
    case SILT_MYSQL_GEOMETRY: return decode_geometry;
    case SILT_MYSQL_VECTOR: return decode_vector;
    case SILT_MYSQL_UUID: return logged ? decode_logged_uuid : decode_verbatim;
    case SILT_MYSQL_INET: return logged ? decode_logged_inet : decode_verbatim;
    default:
        if (logged && column->is_compressed) return decode_compressed;
        if (column->kind == SILT_MYSQL_CHAR && silt_mysql_is_binary(column)) return decode_padded;
        return silt_charset_is_verbatim(codec->charset) ? decode_verbatim : decode_recoded;
    }
}
