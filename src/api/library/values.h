/* Puts the program's values into columns, by the rules of INSERT. Each call appends one value, or
 * fails with SILT_EINVALID and appends nothing. The caller has checked the column's family. */
#pragma once

#include "column/text.h"

/* Sets of types. */
typedef enum {
    SILT_FAMILY_BOOLEAN = 1 << 0,
    SILT_FAMILY_INTEGER = 1 << 1,
    SILT_FAMILY_FRACTION = 1 << 2,
    SILT_FAMILY_TEXT = 1 << 3,
    SILT_FAMILY_BINARY = 1 << 4,
    SILT_FAMILY_DATE = 1 << 5,
    SILT_FAMILY_TIME = 1 << 6,
    SILT_FAMILY_WALL_CLOCK = 1 << 7,
    SILT_FAMILY_INSTANT = 1 << 8,
    SILT_FAMILY_NESTED = 1 << 9,

    SILT_FAMILY_NUMBER = SILT_FAMILY_INTEGER | SILT_FAMILY_FRACTION,
    SILT_FAMILY_BYTES = SILT_FAMILY_TEXT | SILT_FAMILY_BINARY,
    SILT_FAMILY_TEMPORAL =
        SILT_FAMILY_DATE | SILT_FAMILY_TIME | SILT_FAMILY_WALL_CLOCK | SILT_FAMILY_INSTANT,
    SILT_FAMILY_SPELT =
        SILT_FAMILY_BOOLEAN | SILT_FAMILY_NUMBER | SILT_FAMILY_TEXT | SILT_FAMILY_TEMPORAL,
    SILT_FAMILY_ANY = SILT_FAMILY_SPELT | SILT_FAMILY_BINARY | SILT_FAMILY_NESTED,
} silt_value_family;

static inline silt_value_family silt_family_of(const silt_type *type) {
    if (silt_type_is_integer(type)) return SILT_FAMILY_INTEGER;
    if (silt_type_is_text(type)) return SILT_FAMILY_TEXT;
    if (silt_type_is_binary(type)) return SILT_FAMILY_BINARY;
    if (silt_type_is_nested(type)) return SILT_FAMILY_NESTED;
    switch (type->kind) {
    case SILT_BOOLEAN: return SILT_FAMILY_BOOLEAN;
    case SILT_DATE: return SILT_FAMILY_DATE;
    case SILT_TIME: return SILT_FAMILY_TIME;
    case SILT_TIMESTAMP: return SILT_FAMILY_WALL_CLOCK;
    case SILT_TIMESTAMP_LTZ: return SILT_FAMILY_INSTANT;
    default: return SILT_FAMILY_FRACTION;
    }
}

SILT_CHECKED silt_status silt_put_exact(silt_column *column, silt_i128 unscaled, int32_t scale,
                                        silt_error *err);
SILT_CHECKED silt_status silt_put_real(silt_column *column, double value, silt_error *err);
SILT_CHECKED silt_status silt_put_moment(silt_column *column, silt_moment moment, silt_error *err);
SILT_CHECKED silt_status silt_put_spelt(silt_column *column, silt_slice text, const silt_zone *zone,
                                        silt_error *err);
SILT_CHECKED silt_status silt_put_bytes(silt_column *column, silt_slice bytes, silt_error *err);
