#include "source/mysql/decode/numbers.h"

#include "source/mysql/decode/temporal.h"

#define DAY_MICROS (SILT_DAY_SECONDS * SILT_SECOND_MICROS)

/* Where one value goes. Within a loop its storage is a constant. */
typedef struct {
    silt_column *column;
    void *values;
    silt_storage storage;
    size_t row;
} slot;

SILT_INLINED silt_status put_int(slot out, silt_i128 value) {
    switch (out.storage) {
    case SILT_I8: ((int8_t *)out.values)[out.row] = (int8_t)value; break;
    case SILT_I16: ((int16_t *)out.values)[out.row] = (int16_t)value; break;
    case SILT_I32: ((int32_t *)out.values)[out.row] = (int32_t)value; break;
    case SILT_I64: ((int64_t *)out.values)[out.row] = (int64_t)value; break;
    default: ((silt_i128 *)out.values)[out.row] = value;
    }
    return SILT_OK;
}

SILT_INLINED silt_status put_null(slot out) {
    silt_column_set_null(out.column, out.row);
    return put_int(out, 0);
}

typedef silt_status put_fn(silt_codec *codec, silt_slice value, slot out, silt_error *err);

SILT_INLINED silt_status put_all(put_fn *put, silt_storage storage, silt_codec *codec,
                                 silt_cells cells, silt_column *column, silt_error *err) {
    for (slot out = {column, column->values, storage, 0}; out.row < cells.count; out.row++) {
        silt_cell cell = cells.first[out.row * cells.stride];
        SILT_TRY(cell.size == SILT_NULL_CELL
                     ? put_null(out)
                     : put(codec, (silt_slice){cells.bytes + cell.offset, cell.size}, out, err));
    }
    column->length = cells.count;
    return SILT_OK;
}

/* A float is moved as the integer with its bits. */
SILT_INLINED silt_status put_by_storage(put_fn *put, silt_codec *codec, silt_cells cells,
                                        silt_column *out, silt_error *err) {
    switch (out->type->storage) {
    case SILT_I8: return put_all(put, SILT_I8, codec, cells, out, err);
    case SILT_I16: return put_all(put, SILT_I16, codec, cells, out, err);
    case SILT_F32:
    case SILT_I32: return put_all(put, SILT_I32, codec, cells, out, err);
    case SILT_F64:
    case SILT_I64: return put_all(put, SILT_I64, codec, cells, out, err);
    default: return put_all(put, SILT_I128, codec, cells, out, err);
    }
}

/* Defines decode_NAME, a loop over a column's cells, around the body that follows, which puts one
 * `value` that is not NULL into `out`. */
#define DECODER(name)                                                                              \
    static inline put_fn put_##name;                                                               \
    static silt_status decode_##name(silt_codec *codec, silt_cells cells, silt_column *out,        \
                                     silt_error *err) {                                            \
        return put_by_storage(put_##name, codec, cells, out, err);                                 \
    }                                                                                              \
    SILT_INLINED silt_status put_##name(silt_codec *codec __attribute__((unused)),                 \
                                        silt_slice value, slot out,                                \
                                        silt_error *err __attribute__((unused)))

/* Numbers. Integers are little-endian, of 1 to 8 bytes. */

DECODER(signed) {
    return put_int(out, silt_cell_signed(value.data, value.size));
}

DECODER(unsigned) {
    return put_int(out, silt_cell_unsigned(value.data, value.size));
}

DECODER(unsigned_as_bigint) {
    uint64_t number = silt_cell_unsigned(value.data, value.size);
    if (number <= INT64_MAX) return put_int(out, number);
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

DECODER(floating) {
    return put_int(out, (int64_t)silt_cell_word(value.data));
}

DECODER(logged_decimal) {
    if (out.storage == SILT_I128)
        return put_int(out, silt_mysql_wide_decimal(&codec->decimal, value.data));
    return put_int(out, silt_mysql_narrow_decimal(&codec->decimal, value.data));
}

DECODER(selected_decimal) {
    return put_int(out, silt_mysql_printed_decimal(value, (size_t)codec->column->scale));
}

/* Dates and times */

static void warn_of_bad_date(silt_codec *codec) {
    silt_codec_warn_once(
        codec, "dates that are not on the calendar, such as 0000-00-00, which are stored as NULL");
}

SILT_INLINED silt_status put_bad_date(silt_codec *codec, slot out) {
    warn_of_bad_date(codec);
    return put_null(out);
}

SILT_INLINED silt_mysql_datetime datetime_of(const silt_codec *codec, silt_slice value) {
    if (codec->is_old_format) return silt_mysql_old_datetime(value, codec->column->scale);
    return codec->from_binlog ? silt_mysql_logged_datetime(value)
                              : silt_mysql_selected_datetime(value);
}

SILT_INLINED int64_t micros_of(silt_mysql_datetime value) {
    return silt_mysql_date_to_days(value.date) * DAY_MICROS + value.micros;
}

DECODER(date) {
    silt_date date = codec->from_binlog ? silt_mysql_logged_date(value)
                                        : silt_mysql_selected_datetime(value).date;
    if (!silt_mysql_date_is_valid(date)) return put_bad_date(codec, out);
    return put_int(out, silt_mysql_date_to_days(date));
}

DECODER(datetime) {
    silt_mysql_datetime datetime = datetime_of(codec, value);
    if (!silt_mysql_date_is_valid(datetime.date)) return put_bad_date(codec, out);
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
        if (silt_mysql_date_is_valid(in_utc.date)) micros = micros_of(in_utc);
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

DECODER(time_of_day) {
    int64_t micros = silt_codec_time(codec, value);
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

static silt_decode_fn *choose_integer(const silt_mysql_column *column, const silt_type *type) {
    if (type->kind == SILT_BOOLEAN) return decode_boolean;
    if (!column->is_unsigned) return decode_signed;
    return column->size == 8 && type->kind == SILT_BIGINT ? decode_unsigned_as_bigint
                                                          : decode_unsigned;
}

silt_decode_fn *silt_codec_choose_number(const silt_codec *codec, const silt_type *type) {
    bool logged = codec->from_binlog;
    switch (codec->column->kind) {
    case SILT_MYSQL_INTEGER: return choose_integer(codec->column, type);
    case SILT_MYSQL_FLOAT:
    case SILT_MYSQL_DOUBLE: return decode_floating;
    case SILT_MYSQL_DECIMAL: return logged ? decode_logged_decimal : decode_selected_decimal;
    case SILT_MYSQL_BIT: return decode_bits;
    case SILT_MYSQL_YEAR: return logged ? decode_logged_year : decode_unsigned;
    case SILT_MYSQL_DATE: return decode_date;
    case SILT_MYSQL_TIME: return decode_time_of_day;
    case SILT_MYSQL_DATETIME: return decode_datetime;
    case SILT_MYSQL_TIMESTAMP: return decode_timestamp;
    default: silt_panic(__FILE__, __LINE__, "not a number");
    }
}
