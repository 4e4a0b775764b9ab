#include "source/mysql/decode/values.h"

#include "base/log.h"
#include "source/mysql/decode/decimal.h"
#include "source/mysql/decode/geometry.h"
#include "source/mysql/decode/mariadb.h"
#include "source/mysql/decode/temporal.h"

#define DAY_MICROS (SILT_DAY_SECONDS * SILT_SECOND_MICROS)

/* Defines decode_NAME, a loop over a column's cells, around the body that follows, which appends
 * one `value` that is not NULL to `out`. There is room for it. */
#define DECODER(name)                                                                              \
    static inline silt_status add_##name(silt_codec *, silt_slice, silt_column *, silt_error *);   \
    static silt_status decode_##name(silt_codec *codec, silt_cells cells, silt_column *out,        \
                                     silt_error *err) {                                            \
        silt_column_reserve(out, cells.count);                                                     \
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

static inline silt_status put_int(silt_column *out, silt_i128 value) {
    size_t row = out->length++;
    switch (out->type->storage) {
    case SILT_I8: SILT_VALUES(int8_t, out)[row] = (int8_t)value; break;
    case SILT_I16: SILT_VALUES(int16_t, out)[row] = (int16_t)value; break;
    case SILT_I32: SILT_VALUES(int32_t, out)[row] = (int32_t)value; break;
    case SILT_I64: SILT_VALUES(int64_t, out)[row] = (int64_t)value; break;
    default: SILT_VALUES(silt_i128, out)[row] = value;
    }
    return SILT_OK;
}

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

/* Numbers. Integers are little-endian, of 1 to 8 bytes. */

static inline uint64_t at_top(silt_slice value) {
    uint64_t bits = 0;
    memcpy(&bits, value.data, sizeof bits);
    return bits << (64 - 8 * value.size);
}

static inline uint64_t unsigned_of(silt_slice value) {
    return at_top(value) >> (64 - 8 * value.size);
}

DECODER(signed) {
    return put_int(out, (int64_t)at_top(value) >> (64 - 8 * value.size));
}

DECODER(unsigned) {
    return put_int(out, unsigned_of(value));
}

DECODER(unsigned_as_bigint) {
    if (unsigned_of(value) <= INT64_MAX) return put_int(out, unsigned_of(value));
    return silt_fail_cure(err, SILT_EINVALID,
                          "sync into a new table, without the mapping bigint-unsigned-to-bigint",
                          "a value is too large for BIGINT");
}

DECODER(boolean) {
    if ((uint8_t)value.data[0] > 1) {
        if (codec->is_key) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "sync into a new table with --type_mapping tinyint1-not-bool",
                                  "it is in the key and holds numbers other than 0 and 1, so as a "
                                  "BOOLEAN it would merge rows");
        }
        silt_codec_warn_once(codec, "numbers other than 0 and 1, which are stored as TRUE; "
                                    "--type_mapping tinyint1-not-bool keeps them");
    }
    return put_int(out, value.data[0] != 0);
}

DECODER(bits) {
    return put_int(out, silt_big_endian(value.data, value.size));
}

DECODER(logged_year) {
    return put_int(out, value.data[0] ? 1900 + (uint8_t)value.data[0] : 0);
}

DECODER(float) {
    memcpy(SILT_VALUES(float, out) + out->length++, value.data, sizeof(float));
    return SILT_OK;
}

DECODER(double) {
    memcpy(SILT_VALUES(double, out) + out->length++, value.data, sizeof(double));
    return SILT_OK;
}

DECODER(logged_decimal) {
    return put_int(out,
                   silt_mysql_decimal_value(value.data, codec->column->size, codec->column->scale));
}

DECODER(logged_decimal_text) {
    silt_mysql_decimal_print(value.data, codec->column->size, codec->column->scale, &out->bytes);
    return end_value(out);
}

/* The server prints every digit of the scale. */
DECODER(selected_decimal) {
    silt_u128 unscaled = 0;
    for (size_t i = 0; i < value.size; i++) {
        if (value.data[i] >= '0') unscaled = unscaled * 10 + (unsigned)(value.data[i] - '0');
    }
    return put_int(out, (silt_i128)(value.data[0] == '-' ? -unscaled : unscaled));
}

DECODER(selected_decimal_text) {
    silt_mysql_add_unpadded(value, &out->bytes);
    return end_value(out);
}

/* Dates and times */

static silt_status put_bad_date(silt_codec *codec, silt_column *out) {
    silt_codec_warn_once(
        codec, "dates that are not on the calendar, such as 0000-00-00, which are stored as "
               "NULL");
    silt_column_add_null(out);
    return SILT_OK;
}

static inline silt_mysql_datetime datetime_of(const silt_codec *codec, silt_slice value) {
    if (codec->is_old_format) return silt_mysql_old_datetime(value, codec->column->scale);
    return codec->from_binlog ? silt_mysql_logged_datetime(value)
                              : silt_mysql_selected_datetime(value);
}

static inline int64_t micros_of(silt_mysql_datetime value) {
    return silt_date_to_days(value.date) * DAY_MICROS + value.micros;
}

DECODER(date) {
    silt_date date = codec->from_binlog ? silt_mysql_logged_date(value)
                                        : silt_mysql_selected_datetime(value).date;
    if (!silt_date_is_valid(date)) return put_bad_date(codec, out);
    return put_int(out, silt_date_to_days(date));
}

DECODER(datetime) {
    silt_mysql_datetime datetime = datetime_of(codec, value);
    if (!silt_date_is_valid(datetime.date)) return put_bad_date(codec, out);
    return put_int(out, micros_of(datetime));
}

DECODER(timestamp) {
    int64_t micros = 0;
    if (codec->is_old_format) {
        micros = silt_mysql_old_timestamp(value, codec->column->scale);
    } else if (codec->from_binlog) {
        micros = silt_mysql_logged_timestamp(value);
    } else {
        silt_mysql_datetime in_utc = silt_mysql_selected_datetime(value);
        if (silt_date_is_valid(in_utc.date)) micros = micros_of(in_utc);
    }
    if (micros < SILT_SECOND_MICROS) return put_bad_date(codec, out);
    if (!codec->zone) return put_int(out, micros);
    int64_t seconds = micros / SILT_SECOND_MICROS, offset = silt_zone_offset(codec->zone, seconds);
    if (codec->is_key && silt_zone_instant(codec->zone, seconds + offset) != seconds) {
        silt_codec_warn_once(
            codec,
            "times in an hour that the clocks repeat, so two rows may share a key in the lake; "
            "--mysql_conf server-time-zone=UTC keeps them apart");
    }
    return put_int(out, micros + offset * SILT_SECOND_MICROS);
}

static inline int64_t time_of(const silt_codec *codec, silt_slice value) {
    if (codec->is_old_format) return silt_mysql_old_time(value, codec->column->scale);
    return codec->from_binlog ? silt_mysql_logged_time(value) : silt_mysql_selected_time(value);
}

DECODER(time_text) {
    silt_mysql_print_time(time_of(codec, value), codec->column->scale, &out->bytes);
    return end_value(out);
}

DECODER(time_of_day) {
    int64_t micros = time_of(codec, value);
    if (micros >= 0 && micros < DAY_MICROS && micros % 1000 == 0)
        return put_int(out, micros / 1000);
    SILT_LOCAL(silt_buf) text = {0};
    silt_mysql_print_time(micros, codec->column->scale, &text);
    return silt_fail_cure(err, SILT_EINVALID,
                          "sync into a new table with --type_mapping time-to-string, or use "
                          "'silt sync', which keeps every value",
                          "%s does not fit Paimon's TIME, a time of day in milliseconds",
                          silt_buf_text(&text));
}

/* Strings */

DECODER(verbatim) {
    silt_column_add_bytes(out, value);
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
    uint64_t number = unsigned_of(value);
    if (number) SILT_TRY(add_label(codec, number - 1, &out->bytes, err));
    return end_value(out);
}

DECODER(set_text) {
    size_t start = out->bytes.size;
    for (uint64_t members = unsigned_of(value); members; members &= members - 1) {
        if (out->bytes.size > start) silt_buf_add_char(&out->bytes, ',');
        SILT_TRY(add_label(codec, (uint64_t)__builtin_ctzll(members), &out->bytes, err));
    }
    return end_value(out);
}

DECODER(set_array) {
    silt_column *elements = out->children[0];
    for (uint64_t members = unsigned_of(value); members; members &= members - 1) {
        SILT_TRY(add_label(codec, (uint64_t)__builtin_ctzll(members), &elements->bytes, err));
        silt_column_end_value(elements);
    }
    return end_value(out);
}

static silt_decode_fn *choose_integer(const silt_mysql_column *column, const silt_type *type) {
    if (type->kind == SILT_BOOLEAN) return decode_boolean;
    if (!column->is_unsigned) return decode_signed;
    return column->size == 8 && type->kind == SILT_BIGINT ? decode_unsigned_as_bigint
                                                          : decode_unsigned;
}

silt_decode_fn *silt_codec_choose(const silt_codec *codec, const silt_type *type) {
    const silt_mysql_column *column = codec->column;
    bool as_bytes = type->storage == SILT_BYTES, logged = codec->from_binlog;
    switch (column->kind) {
    case SILT_MYSQL_INTEGER: return choose_integer(column, type);
    case SILT_MYSQL_FLOAT: return decode_float;
    case SILT_MYSQL_DOUBLE: return decode_double;
    case SILT_MYSQL_DECIMAL:
        if (logged) return as_bytes ? decode_logged_decimal_text : decode_logged_decimal;
        return as_bytes ? decode_selected_decimal_text : decode_selected_decimal;
    case SILT_MYSQL_BIT: return as_bytes ? decode_verbatim : decode_bits;
    case SILT_MYSQL_YEAR: return logged ? decode_logged_year : decode_unsigned;
    case SILT_MYSQL_DATE: return decode_date;
    case SILT_MYSQL_TIME: return as_bytes ? decode_time_text : decode_time_of_day;
    case SILT_MYSQL_DATETIME: return decode_datetime;
    case SILT_MYSQL_TIMESTAMP: return decode_timestamp;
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
