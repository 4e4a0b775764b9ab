#include "source/mysql/decode/layout.h"

#include "source/mysql/decode/decimal.h"
#include "source/mysql/decode/temporal.h"

enum {
    FIRST_STRING_TYPE = 249, /* from here on, the codes are BLOBs and strings */
    LONG_LENGTH = 252,       /* a length that starts with this or more follows in 2, 3 or 8 bytes */
};

/* What a table map must say of a column. */
typedef struct {
    uint8_t type;
    uint8_t metadata_size;
    uint32_t metadata;
    silt_layout layout;
} logged_form;

static logged_form fixed(uint8_t type, uint8_t metadata_size, int32_t metadata, size_t width) {
    return (logged_form){type, metadata_size, (uint32_t)metadata, {.width = (uint8_t)width}};
}

static logged_form prefixed(uint8_t type, uint8_t metadata_size, int32_t metadata, int32_t prefix) {
    return (logged_form){type, metadata_size, (uint32_t)metadata, {.prefix = (uint8_t)prefix}};
}

static uint8_t integer_code(int32_t size) {
    static const uint8_t codes[] = {[1] = SILT_WIRE_TINY,
                                    [2] = SILT_WIRE_SHORT,
                                    [3] = SILT_WIRE_INT24,
                                    [4] = SILT_WIRE_LONG,
                                    [8] = SILT_WIRE_LONGLONG};
    return codes[size];
}

static logged_form labels_form(const silt_mysql_column *column) {
    bool is_enum = column->kind == SILT_MYSQL_ENUM;
    int32_t count = (int32_t)column->label_count;
    int32_t width = is_enum      ? 1 + (count > UINT8_MAX)
                    : count > 32 ? 8
                                 : SILT_MAX((count + 7) / 8, 1);
    return fixed(SILT_WIRE_STRING, 2, (is_enum ? SILT_WIRE_ENUM : SILT_WIRE_SET) | width << 8,
                 (size_t)width);
}

static logged_form string_form(const silt_codec *codec) {
    int32_t size = codec->column->size,
            bytes = size * (codec->charset ? silt_charset_max_bytes(codec->charset) : 1);
    bool is_compressed = codec->column->is_compressed;
    if (codec->column->kind == SILT_MYSQL_TEXT)
        return prefixed(is_compressed ? SILT_WIRE_COMPRESSED_BLOB : SILT_WIRE_BLOB, 1, size, size);
    bytes += is_compressed; /* for its header */
    int32_t prefix = 1 + (bytes > UINT8_MAX);
    if (codec->column->kind == SILT_MYSQL_VARCHAR) {
        return prefixed(is_compressed ? SILT_WIRE_COMPRESSED_VARCHAR : SILT_WIRE_VARCHAR, 2, bytes,
                        prefix);
    }
    /* The two top bits of the length are folded into the byte that repeats the type. */
    int32_t metadata = (SILT_WIRE_STRING ^ (bytes & 0x300) >> 4) | (bytes & 0xff) << 8;
    return prefixed(SILT_WIRE_STRING, 2, metadata, prefix);
}

static logged_form logged_form_of(const silt_codec *codec) {
    int32_t size = codec->column->size, scale = codec->column->scale;
    size_t fraction = silt_mysql_fraction_size(scale);
    switch (codec->column->kind) {
    case SILT_MYSQL_INTEGER: return fixed(integer_code(size), 0, 0, (size_t)size);
    case SILT_MYSQL_FLOAT: return fixed(SILT_WIRE_FLOAT, 1, 4, 4);
    case SILT_MYSQL_DOUBLE: return fixed(SILT_WIRE_DOUBLE, 1, 8, 8);
    case SILT_MYSQL_DECIMAL:
        return fixed(SILT_WIRE_DECIMAL, 2, size | scale << 8, silt_mysql_decimal_size(size, scale));
    case SILT_MYSQL_BIT:
        return fixed(SILT_WIRE_BIT, 2, size % 8 | (size / 8) << 8, (size_t)(size + 7) / 8);
    case SILT_MYSQL_YEAR: return fixed(SILT_WIRE_YEAR, 0, 0, 1);
    case SILT_MYSQL_DATE: return fixed(SILT_WIRE_DATE, 0, 0, 3);
    case SILT_MYSQL_TIME: return fixed(SILT_WIRE_TIME2, 1, scale, 3 + fraction);
    case SILT_MYSQL_DATETIME: return fixed(SILT_WIRE_DATETIME2, 1, scale, 5 + fraction);
    case SILT_MYSQL_TIMESTAMP: return fixed(SILT_WIRE_TIMESTAMP2, 1, scale, 4 + fraction);
    case SILT_MYSQL_ENUM:
    case SILT_MYSQL_SET: return labels_form(codec->column);
    case SILT_MYSQL_JSON: return prefixed(SILT_WIRE_JSON, 1, 4, 4);
    case SILT_MYSQL_GEOMETRY: return prefixed(SILT_WIRE_GEOMETRY, 1, 4, 4);
    case SILT_MYSQL_VECTOR: return prefixed(SILT_WIRE_VECTOR, 1, 4, 4);
    default: return string_form(codec);
    }
}

/* Without a type for a column that has no old format. */
static logged_form old_form_of(const silt_mysql_column *column) {
    int32_t scale = column->scale;
    switch (column->kind) {
    case SILT_MYSQL_TIME: return fixed(SILT_WIRE_TIME, 0, 0, silt_mysql_old_time_size(scale));
    case SILT_MYSQL_DATETIME:
        return fixed(SILT_WIRE_DATETIME, 0, 0, silt_mysql_old_datetime_size(scale));
    case SILT_MYSQL_TIMESTAMP:
        return fixed(SILT_WIRE_TIMESTAMP, 0, 0, 4 + silt_mysql_fraction_size(scale));
    default: return (logged_form){0};
    }
}

static silt_status check_count(size_t sent, size_t known, silt_error *err) {
    if (sent == known) return SILT_OK;
    return silt_fail(err, SILT_ECONFLICT, "its rows have %zu columns, not the %zu that are known",
                     sent, known);
}

static silt_status wrong_type(const silt_codec *codec, silt_error *err) {
    return silt_fail(err, SILT_ECONFLICT, "the column '%s' does not have the type that is known",
                     codec->column->name);
}

silt_status silt_layout_of_table_map(silt_codec *codecs, size_t count, size_t hidden,
                                     silt_slice columns, silt_layout *out, silt_error *err) {
    silt_wire wire = silt_wire_of(columns);
    silt_slice types = silt_wire_string(&wire);
    silt_wire metadata = silt_wire_of(silt_wire_string(&wire));
    if (wire.failed) return silt_fail(err, SILT_ECORRUPT, "a table map is cut short");
    SILT_TRY(check_count(types.size, count + hidden, err));
    for (size_t i = 0; i < count; i++) {
        logged_form old = old_form_of(codecs[i].column);
        codecs[i].is_old_format = old.type && old.type == (uint8_t)types.data[i];
        logged_form form = codecs[i].is_old_format ? old : logged_form_of(&codecs[i]);
        if ((uint8_t)types.data[i] != form.type ||
            silt_wire_int(&metadata, form.metadata_size) != form.metadata) {
            return wrong_type(&codecs[i], err);
        }
        out[i] = form.layout;
    }
    return SILT_OK;
}

static bool is_result_type(const silt_mysql_column *column, uint8_t type) {
    switch (column->kind) {
    case SILT_MYSQL_INTEGER: return type == integer_code(column->size);
    case SILT_MYSQL_FLOAT: return type == SILT_WIRE_FLOAT;
    case SILT_MYSQL_DOUBLE: return type == SILT_WIRE_DOUBLE;
    case SILT_MYSQL_DECIMAL: return type == SILT_WIRE_DECIMAL;
    case SILT_MYSQL_BIT: return type == SILT_WIRE_BIT;
    case SILT_MYSQL_YEAR: return type == SILT_WIRE_YEAR;
    case SILT_MYSQL_DATE: return type == SILT_WIRE_DATE;
    case SILT_MYSQL_TIME: return type == SILT_WIRE_TIME;
    case SILT_MYSQL_DATETIME: return type == SILT_WIRE_DATETIME;
    case SILT_MYSQL_TIMESTAMP: return type == SILT_WIRE_TIMESTAMP;
    case SILT_MYSQL_ENUM:
    case SILT_MYSQL_SET: return type == SILT_WIRE_LONGLONG || type == SILT_WIRE_LONG;
    case SILT_MYSQL_JSON: return type == SILT_WIRE_JSON;
    case SILT_MYSQL_GEOMETRY: return type == SILT_WIRE_GEOMETRY;
    case SILT_MYSQL_VECTOR: return type == SILT_WIRE_VECTOR;
    default: return type >= FIRST_STRING_TYPE && type <= SILT_WIRE_STRING;
    }
}

silt_status silt_layout_of_result(const silt_codec *codecs, size_t count, silt_slice types,
                                  silt_layout *out, silt_error *err) {
    static const uint8_t widths[256] = {
        [SILT_WIRE_TINY] = 1,     [SILT_WIRE_SHORT] = 2, [SILT_WIRE_YEAR] = 2,
        [SILT_WIRE_INT24] = 4,    [SILT_WIRE_LONG] = 4,  [SILT_WIRE_FLOAT] = 4,
        [SILT_WIRE_LONGLONG] = 8, [SILT_WIRE_DOUBLE] = 8};
    SILT_TRY(check_count(types.size, count, err));
    for (size_t i = 0; i < count; i++) {
        uint8_t type = (uint8_t)types.data[i];
        if (!is_result_type(codecs[i].column, type)) return wrong_type(&codecs[i], err);
        out[i] = (silt_layout){.width = widths[type]};
    }
    return SILT_OK;
}

/* Only where a length is read need `at` be within the rows. NULLs come at random, so they are
 * dealt with by masks and not by branches. */
size_t silt_layout_split(const silt_row_layout *layout, silt_slice rows, size_t at,
                         silt_cell *out) {
    const silt_layout *columns = layout->columns;
    size_t count = layout->count, first_bit = layout->first_null_bit;
    const char *bitmap = rows.data + at;
    at += (first_bit + count + layout->hidden + 7) / 8;
    if (at > rows.size) return SIZE_MAX;
    uint64_t nulls = 0;
    for (size_t i = 0; i < count; i++, nulls >>= 1) {
        if (i % 32 == 0) nulls = silt_cell_word(bitmap + i / 8) >> first_bit;
        uint64_t present = (nulls & 1) - 1, size = columns[i].width;
        if (!size) {
            if (at > rows.size) return SIZE_MAX;
            size_t prefix = columns[i].prefix;
            size = (uint8_t)rows.data[at];
            if (prefix > 1) {
                size = silt_cell_unsigned(rows.data + at, prefix);
            } else if (!prefix && (size & present) >= LONG_LENGTH) {
                prefix = size == LONG_LENGTH ? 3 : size == LONG_LENGTH + 1 ? 4 : 9;
                size = SILT_MIN(silt_cell_unsigned(rows.data + at + 1, prefix - 1), UINT32_MAX);
            } else {
                prefix = 1;
            }
            at += prefix & present;
        }
        out[i] = (silt_cell){(uint32_t)at, (uint32_t)(size | ~present)};
        at += size & present;
    }
    for (size_t i = 0; i < layout->hidden; i++) at += silt_wire_bit(bitmap, count + i) ? 0 : 8;
    return at;
}
