/* Paimon's BinaryRow: the encoding of keys, partitions and statistics, and what buckets are hashed
 * from. Equal values must give equal bytes, so every unused byte is zero.
 *
 * A row is a header (a zero byte, then a NULL bit per field, in whole words), an 8-byte slot per
 * field, and the values that do not fit a slot. In manifests it is "serialized": preceded by its
 * field count, big-endian. Nested values are not supported, except as NULL. */
#pragma once

#include "column/batch.h"

/* These add to `out`. Here and below, NULL for `columns` means the first `count`. */
void silt_binary_row_encode(const silt_batch *batch, const size_t *columns, size_t count,
                            size_t row, silt_buf *out);
void silt_binary_row_serialize(const silt_batch *batch, const size_t *columns, size_t count,
                               size_t row, silt_buf *out);

/* Paimon's hash of each row's chosen columns. */
void silt_binary_row_hash(const silt_batch *batch, const size_t *columns, size_t count,
                          int32_t *hashes);

static inline int32_t silt_bucket_of_hash(int32_t hash, int32_t buckets) {
    return abs(hash % buckets);
}

/* Appends a serialized row to a batch of its fields. */
SILT_CHECKED silt_status silt_binary_row_decode(silt_slice serialized, silt_batch *batch,
                                                silt_error *err);

/* Appends one of its fields to a column. */
SILT_CHECKED silt_status silt_binary_row_decode_field(silt_slice serialized, size_t field,
                                                      silt_column *column, silt_error *err);

/* A big-endian two's complement number of 1 to 16 bytes, as wide decimals are stored. */
silt_i128 silt_i128_from_bytes(const void *bytes, size_t size);
void silt_i128_to_bytes(silt_i128 value, void *bytes, size_t size);
