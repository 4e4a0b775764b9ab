#include "job/keyed/row.h"

#include <math.h>

#define SIGN ((uint64_t)1 << 63)

/* The first `width` bytes of the word. */
static void add_word(silt_buf *out, uint64_t word, size_t width) {
    word = __builtin_bswap64(word);
    memcpy(silt_buf_reserve(out, 8), &word, 8);
    out->size += width;
}

static uint64_t read_word(const char *bytes, size_t width) {
    uint64_t word = 0;
    memcpy(&word, bytes, width);
    return __builtin_bswap64(word);
}

void silt_encode_number(int64_t number, silt_buf *out) {
    add_word(out, (uint64_t)number ^ SIGN, 8);
}

int64_t silt_decode_number(const char *bytes) {
    return (int64_t)(read_word(bytes, 8) ^ SIGN);
}

static void add_integer(silt_buf *out, int64_t value, size_t width) {
    add_word(out, ((uint64_t)value << (64 - 8 * width)) ^ SIGN, width);
}

static int64_t read_integer(const char *bytes, size_t width) {
    return (int64_t)(read_word(bytes, width) ^ SIGN) >> (64 - 8 * width);
}

/* A FLOAT is held as the DOUBLE that equals it. */
static void add_float(silt_buf *out, double value, bool as_key) {
    if (isnan(value)) value = NAN;
    if (as_key && value == 0) value = 0;
    uint64_t bits = 0;
    memcpy(&bits, &value, 8);
    add_word(out, bits & SIGN ? ~bits : bits ^ SIGN, 8);
}

static double read_float(const char *bytes) {
    uint64_t bits = read_word(bytes, 8);
    bits = bits & SIGN ? bits ^ SIGN : ~bits;
    double value = 0;
    memcpy(&value, &bits, 8);
    return value;
}

static void add_bytes(silt_buf *out, silt_slice value) {
    for (const char *zero; value.size && (zero = memchr(value.data, 0, value.size));) {
        size_t size = (size_t)(zero - value.data) + 1;
        silt_buf_add(out, value.data, size);
        silt_buf_add_char(out, (char)0xFF);
        value = (silt_slice){zero + 1, value.size - size};
    }
    silt_buf_add_slice(out, value);
    silt_buf_add(out, "\0", 2);
}

static const char *read_bytes(const char *bytes, silt_buf *out) {
    for (;;) {
        size_t size = strlen(bytes);
        bool goes_on = bytes[size + 1] != 0;
        silt_buf_add(out, bytes, size + goes_on);
        bytes += size + 2;
        if (!goes_on) return bytes;
    }
}

void silt_encode_value(const silt_column *column, size_t row, bool as_key, silt_buf *out) {
    bool is_null = silt_column_is_null(column, row);
    silt_buf_add_char(out, (char)!is_null);
    if (is_null) return;
    switch (column->type->storage) {
    case SILT_I8: add_integer(out, SILT_VALUES(int8_t, column)[row], 1); break;
    case SILT_I16: add_integer(out, SILT_VALUES(int16_t, column)[row], 2); break;
    case SILT_I32: add_integer(out, SILT_VALUES(int32_t, column)[row], 4); break;
    case SILT_I64: add_integer(out, SILT_VALUES(int64_t, column)[row], 8); break;
    case SILT_I128:
        add_integer(out, (int64_t)(silt_column_int(column, row) >> 64), 8);
        add_word(out, (uint64_t)silt_column_int(column, row), 8);
        break;
    case SILT_F32:
    case SILT_F64: add_float(out, silt_column_float(column, row), as_key); break;
    case SILT_BYTES: add_bytes(out, silt_column_bytes(column, row)); break;
    case SILT_LIST:
        for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
            silt_buf_add_char(out, 1);
            silt_encode_value(column->children[0], (size_t)i, as_key, out);
        }
        silt_buf_add_char(out, 0);
        break;
    case SILT_STRUCT:
        for (size_t i = 0; i < column->type->field_count; i++) {
            silt_encode_value(column->children[i], row, as_key, out);
        }
        break;
    }
}

void silt_encode_row(const silt_batch *batch, size_t row, silt_buf *out) {
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        silt_encode_value(batch->columns[i], row, false, out);
    }
}

static const char *decode_value(const char *bytes, silt_column *column) {
    if (!*bytes++) {
        silt_column_add_null(column);
        return bytes;
    }
    switch (column->type->storage) {
    case SILT_I8: SILT_APPEND(int8_t, column, (int8_t)read_integer(bytes, 1)); return bytes + 1;
    case SILT_I16: SILT_APPEND(int16_t, column, (int16_t)read_integer(bytes, 2)); return bytes + 2;
    case SILT_I32: SILT_APPEND(int32_t, column, (int32_t)read_integer(bytes, 4)); return bytes + 4;
    case SILT_I64: SILT_APPEND(int64_t, column, read_integer(bytes, 8)); return bytes + 8;
    case SILT_I128:
        silt_column_add_int(
            column, (silt_i128)((silt_u128)read_integer(bytes, 8) << 64 | read_word(bytes + 8, 8)));
        return bytes + 16;
    case SILT_F32:
    case SILT_F64: silt_column_add_float(column, read_float(bytes)); return bytes + 8;
    case SILT_BYTES: bytes = read_bytes(bytes, &column->bytes); break;
    case SILT_LIST:
        while (*bytes++) bytes = decode_value(bytes, column->children[0]);
        break;
    case SILT_STRUCT:
        bytes = silt_decode_values(bytes, column->children, column->type->field_count);
        break;
    }
    silt_column_end_value(column);
    return bytes;
}

const char *silt_decode_values(const char *bytes, silt_column *const *columns, size_t count) {
    for (size_t i = 0; i < count; i++) bytes = decode_value(bytes, columns[i]);
    return bytes;
}
