/* Input: a row's fields, and a serialized BinaryRow. What decodes must encode to the same values,
 * and from then on to the same bytes, or equal keys would go to different buckets. */
#include "format/binary_row.h"
#include "fuzz.h"

void fuzz_binary_row(silt_slice input) {
    const silt_type *row = fuzz_row_type(&input);
    if (!row) return;
    SILT_AUTO(silt_batch) batch = silt_batch_new(row, 0);
    if (!accepted(silt_binary_row_decode(fuzz_part(&input), batch, &err))) return;
    SILT_LOCAL(silt_buf) first = {0};
    SILT_LOCAL(silt_buf) second = {0};
    silt_binary_row_serialize(batch, NULL, row->field_count, 0, &first);
    MUST(silt_binary_row_decode(silt_buf_slice(&first), batch, &err));
    silt_binary_row_serialize(batch, NULL, row->field_count, 1, &second);
    MUST_EQUAL(silt_buf_slice(&first), silt_buf_slice(&second));
    check_batch(batch);
    for (size_t i = 0; i < row->field_count; i++)
        SILT_ASSERT(silt_column_compare(batch->columns[i], 0, batch->columns[i], 1) == 0);
    int32_t hashes[2];
    silt_binary_row_hash(batch, NULL, row->field_count, hashes);
    SILT_ASSERT(hashes[0] == hashes[1]);
}
