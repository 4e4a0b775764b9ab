#include "format/binary_row.h"

#include "base/calendar.h"
#include "base/hash.h"
#include "column/text.h"

enum { HASH_SEED = 42, INLINE_MARK = 0x80, MILLI_NANOS = 1000000 };

#define MAX_MILLIS (INT64_MAX / 1000 - 1) /* that a column's microseconds can hold */

silt_i128 silt_i128_from_bytes(const void *bytes, size_t size) {
    const uint8_t *from = bytes;
    silt_u128 value = from[0] & 0x80 ? ~(silt_u128)0 : 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | from[i];
    return (silt_i128)value;
}

void silt_i128_to_bytes(silt_i128 value, void *bytes, size_t size) {
    for (size_t i = size; i > 0; i--, value >>= 8) ((uint8_t *)bytes)[i - 1] = (uint8_t)value;
}

static size_t header_size(size_t fields) {
    return (fields + 71) / 64 * 8;
}

static bool is_wide_decimal(const silt_type *type) {
    return type->kind == SILT_DECIMAL && type->precision > 18;
}

static bool is_fine_timestamp(const silt_type *type) {
    return silt_type_is_timestamp(type) && type->precision > 3;
}

/* Adds `space` bytes that start with `value`, and gives the slot's upper half. */
static uint64_t add_outside(silt_buf *out, size_t start, const void *value, size_t size,
                            size_t space) {
    uint64_t offset = out->size - start;
    char *to = silt_buf_extend(out, space);
    memcpy(to, value, size);
    memset(to + size, 0, space - size);
    return offset << 32;
}

static uint64_t encode_value(const silt_column *column, size_t row, size_t start, silt_buf *out) {
    const silt_type *type = column->type;
    uint64_t slot = 0;
    if (type->storage == SILT_BYTES) {
        silt_slice value = silt_column_bytes(column, row);
        if (value.size >= 8) {
            size_t space = (value.size + 7) / 8 * 8;
            return add_outside(out, start, value.data, value.size, space) | value.size;
        }
        memcpy(&slot, value.data, value.size);
        return slot | (INLINE_MARK | value.size) << 56;
    }
    if (silt_type_is_timestamp(type)) {
        silt_moment moment = silt_column_moment(column, row);
        int64_t millis = moment.seconds * 1000 + moment.nanos / MILLI_NANOS;
        if (!is_fine_timestamp(type)) return (uint64_t)millis;
        return add_outside(out, start, &millis, 8, 8) | (uint64_t)(moment.nanos % MILLI_NANOS);
    }
    if (is_wide_decimal(type)) {
        silt_i128 value = SILT_VALUES(silt_i128, column)[row];
        size_t size = 1;
        while (size < 16 && value >> (size * 8 - 1) != value >> 127) size++;
        char bytes[16];
        silt_i128_to_bytes(value, bytes, size);
        return add_outside(out, start, bytes, size, 16) | size;
    }
    SILT_ASSERT(!silt_type_is_nested(type));
    size_t width = silt_storage_width(type->storage);
    memcpy(&slot, (const char *)column->values + row * width, width);
    return slot;
}

void silt_binary_row_encode(const silt_batch *batch, const size_t *columns, size_t count,
                            size_t row, silt_buf *out) {
    size_t start = out->size, header = header_size(count);
    memset(silt_buf_extend(out, header + count * 8), 0, header);
    for (size_t i = 0; i < count; i++) {
        const silt_column *column = batch->columns[columns ? columns[i] : i];
        uint64_t slot = 0;
        if (!silt_column_is_null(column, row)) {
            slot = encode_value(column, row, start, out);
        } else {
            ((uint8_t *)out->data)[start + 1 + i / 8] |= (uint8_t)(1U << (i % 8));
            if (is_wide_decimal(column->type)) slot = add_outside(out, start, "", 0, 16);
            if (is_fine_timestamp(column->type)) slot = add_outside(out, start, "", 0, 8);
        }
        memcpy(out->data + start + header + i * 8, &slot, 8);
    }
}

void silt_binary_row_serialize(const silt_batch *batch, const size_t *columns, size_t count,
                               size_t row, silt_buf *out) {
    uint32_t big_endian = __builtin_bswap32((uint32_t)count);
    silt_buf_add(out, &big_endian, 4);
    silt_binary_row_encode(batch, columns, count, row, out);
}

/* The usual key, one INT or BIGINT, needs no row to be laid out. */
static bool hash_integers(const silt_column *column, int32_t *hashes) {
    bool is_wide = column->type->kind == SILT_BIGINT;
    if (column->validity || !(is_wide || column->type->kind == SILT_INT)) return false;
    uint32_t after_header = silt_murmur3_add(silt_murmur3_add(HASH_SEED, 0), 0);
    for (size_t i = 0; i < column->length; i++) {
        uint64_t slot =
            is_wide ? SILT_VALUES(uint64_t, column)[i] : SILT_VALUES(uint32_t, column)[i];
        uint32_t hash = silt_murmur3_add(after_header, (uint32_t)slot);
        hashes[i] =
            (int32_t)silt_murmur3_finish(silt_murmur3_add(hash, (uint32_t)(slot >> 32)), 16);
    }
    return true;
}

void silt_binary_row_hash(const silt_batch *batch, const size_t *columns, size_t count,
                          int32_t *hashes) {
    if (count == 1 && hash_integers(batch->columns[columns ? columns[0] : 0], hashes)) return;
    SILT_LOCAL(silt_buf) row = {0};
    for (size_t i = 0; i < batch->rows; i++) {
        row.size = 0;
        silt_binary_row_encode(batch, columns, count, i, &row);
        hashes[i] = (int32_t)silt_murmur3(silt_buf_slice(&row), HASH_SEED);
    }
}

static bool decode_value(silt_slice row, const char *slot_bytes, silt_column *column) {
    const silt_type *type = column->type;
    uint64_t slot = 0;
    memcpy(&slot, slot_bytes, 8);
    size_t offset = slot >> 32, low = (uint32_t)slot;
    if (type->storage == SILT_BYTES) {
        bool is_inline = slot >> 63;
        size_t size = is_inline ? (slot >> 56) - INLINE_MARK : low;
        if (is_inline ? size > 7 : offset + size > row.size) return false;
        silt_column_add_bytes(column,
                              (silt_slice){is_inline ? slot_bytes : row.data + offset, size});
    } else if (silt_type_is_timestamp(type)) {
        int64_t millis = (int64_t)slot, nanos = 0;
        if (is_fine_timestamp(type)) {
            if (offset + 8 > row.size || low >= MILLI_NANOS) return false;
            memcpy(&millis, row.data + offset, 8);
            nanos = (int64_t)low;
        }
        if (millis < -MAX_MILLIS || millis > MAX_MILLIS) return false;
        nanos += silt_floor_mod(millis, 1000) * MILLI_NANOS;
        silt_column_add_moment(column, (silt_moment){silt_floor_div(millis, 1000), (int32_t)nanos});
    } else if (is_wide_decimal(type)) {
        if (low < 1 || low > 16 || offset + low > row.size) return false;
        silt_column_add_int(column, silt_i128_from_bytes(row.data + offset, low));
    } else if (silt_type_is_nested(type)) {
        return false;
    } else {
        size_t width = silt_storage_width(type->storage);
        silt_column_reserve(column, 1);
        memcpy((char *)column->values + column->length++ * width, slot_bytes, width);
    }
    return true;
}

silt_status silt_binary_row_decode_field(silt_slice serialized, size_t field, silt_column *column,
                                         silt_error *err) {
    uint32_t big_endian = 0;
    if (serialized.size >= 4) memcpy(&big_endian, serialized.data, 4);
    size_t count = __builtin_bswap32(big_endian), header = header_size(count);
    if (field < count && 4 + header + count * 8 <= serialized.size) {
        silt_slice row = {serialized.data + 4, serialized.size - 4};
        if ((uint8_t)row.data[1 + field / 8] >> (field % 8) & 1) {
            silt_column_add_null(column);
            return SILT_OK;
        }
        if (decode_value(row, row.data + header + field * 8, column)) return SILT_OK;
    }
    return silt_fail(err, SILT_ECORRUPT, "field %zu of a binary row is not a %s", field,
                     silt_type_name(column->type));
}

silt_status silt_binary_row_decode(silt_slice serialized, silt_batch *batch, silt_error *err) {
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        SILT_TRY(silt_binary_row_decode_field(serialized, i, batch->columns[i], err));
    }
    silt_batch_end_row(batch, SILT_INSERT);
    return SILT_OK;
}
