/* The two layouts of values in Parquet that every release of Paimon reads. */
#pragma once

#include "column/column.h"

#define SILT_JULIAN_EPOCH_DAY 2440588

/* The width of a DECIMAL of more than 18 digits. */
int silt_parquet_decimal_bytes(int32_t precision);

/* PLAIN, of rows that are not NULL, in the physical type that schema.cc gives `type`. Booleans come
 * a byte each, for silt_parquet_pack_booleans. */
void silt_parquet_add_plain(const silt_type *type, const silt_column *column, size_t start,
                            size_t count, silt_buf *out);
void silt_parquet_pack_booleans(silt_slice bytes, silt_buf *out);

/* The bits that numbers up to `greatest` need, and at least one. */
static inline int silt_parquet_bit_width(size_t greatest) {
    return 64 - __builtin_clzl(greatest | 1);
}

/* The hybrid of repeats and bit-packing, for levels and for indices into a dictionary. */
void silt_parquet_add_hybrid(const uint16_t *numbers, size_t count, int bit_width, silt_buf *out);
