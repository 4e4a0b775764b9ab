/* Reads the numbers and strings of MySQL's packets and events. Reading past the end gives zeros and
 * sets `failed`, so a parser checks once, when it is done. */
#pragma once

#include "base/buf.h"

/* The codes of column types in result sets, table maps and JSON. */
enum {
    SILT_WIRE_TINY = 1,
    SILT_WIRE_SHORT = 2,
    SILT_WIRE_LONG = 3,
    SILT_WIRE_FLOAT = 4,
    SILT_WIRE_DOUBLE = 5,
    SILT_WIRE_TIMESTAMP = 7,
    SILT_WIRE_LONGLONG = 8,
    SILT_WIRE_INT24 = 9,
    SILT_WIRE_DATE = 10,
    SILT_WIRE_TIME = 11,
    SILT_WIRE_DATETIME = 12,
    SILT_WIRE_YEAR = 13,
    SILT_WIRE_VARCHAR = 15,
    SILT_WIRE_BIT = 16,
    SILT_WIRE_TIMESTAMP2 = 17,
    SILT_WIRE_DATETIME2 = 18,
    SILT_WIRE_TIME2 = 19,
    SILT_WIRE_COMPRESSED_BLOB = 140,
    SILT_WIRE_COMPRESSED_VARCHAR = 141,
    SILT_WIRE_VECTOR = 242,
    SILT_WIRE_JSON = 245,
    SILT_WIRE_DECIMAL = 246,
    SILT_WIRE_ENUM = 247,
    SILT_WIRE_SET = 248,
    SILT_WIRE_BLOB = 252,
    SILT_WIRE_VAR_STRING = 253,
    SILT_WIRE_STRING = 254,
    SILT_WIRE_GEOMETRY = 255,
};

typedef struct {
    const char *at, *end;
    bool failed;
} silt_wire;

static inline silt_wire silt_wire_of(silt_slice bytes) {
    return (silt_wire){bytes.data, bytes.data + bytes.size, false};
}

static inline silt_slice silt_wire_rest(const silt_wire *wire) {
    return (silt_slice){wire->at, (size_t)(wire->end - wire->at)};
}

static inline silt_slice silt_wire_bytes(silt_wire *wire, uint64_t size) {
    if (size > (size_t)(wire->end - wire->at)) {
        wire->failed = true;
        wire->at = wire->end;
        size = 0;
    }
    wire->at += size;
    return (silt_slice){wire->at - size, size};
}

/* Both take up to 8 bytes. */
static inline uint64_t silt_little_endian(const char *bytes, size_t size) {
    uint64_t value = 0;
    if (__builtin_constant_p(size)) return memcpy(&value, bytes, size), value;
    while (size) value = value << 8 | (uint8_t)bytes[--size];
    return value;
}

static inline uint64_t silt_big_endian(const char *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static inline uint64_t silt_wire_int(silt_wire *wire, size_t size) {
    silt_slice bytes = silt_wire_bytes(wire, size);
    return bytes.size ? silt_little_endian(bytes.data, size) : 0;
}

/* A length-encoded integer, and a string that follows one. */
static inline uint64_t silt_wire_packed(silt_wire *wire) {
    uint64_t first = silt_wire_int(wire, 1);
    return first < 252 ? first : silt_wire_int(wire, first == 252 ? 2 : first == 253 ? 3 : 8);
}

static inline silt_slice silt_wire_string(silt_wire *wire) {
    return silt_wire_bytes(wire, silt_wire_packed(wire));
}

/* Whether a zlib stream could inflate to the size that is claimed for it. */
static inline bool silt_wire_can_inflate(silt_slice stream, uint64_t size) {
    return size / 1032 <= stream.size; /* the format's best ratio */
}

static inline bool silt_wire_bit(const char *bitmap, size_t index) {
    return (uint8_t)bitmap[index / 8] >> (index % 8) & 1;
}

static inline void silt_wire_add_int(silt_buf *out, uint64_t value, size_t size) {
    silt_buf_add(out, &value, size);
}
