/* Values as bytes, for state. The bytes sort like the values, with NULL first, and no value's are
 * the start of another's, so they can be strung together. They are saved: the form is fixed.
 *
 * NULL is 0. Any other value is 1 and then: an integer big-endian with its sign flipped; a float
 * likewise, with all bits flipped if it is negative; bytes with 0 as 0 255, and then 0 0; each
 * element of a list after a 1, and then 0; the fields of a row. */
#pragma once

#include "column/batch.h"

typedef SILT_VEC(size_t) silt_places; /* of columns in a batch */

/* As a key, -0 is 0. */
void silt_encode_value(const silt_column *column, size_t row, bool as_key, silt_buf *out);
void silt_encode_row(const silt_batch *batch, size_t row, silt_buf *out);

/* A number that is never NULL, in 8 bytes. */
void silt_encode_number(int64_t number, silt_buf *out);
int64_t silt_decode_number(const char *bytes);

/* Appends one value to each column, and gives what follows them. */
const char *silt_decode_values(const char *bytes, silt_column *const *columns, size_t count);
