#include "source/occurrences.h"

#include <inttypes.h>
#include <openssl/evp.h>

#include "column/text.h"

enum { HALF_DIGITS = 16 };

silt_status silt_occurrences_count(silt_tally *tally, const silt_column *keys, silt_error *err) {
    for (size_t row = 0; row < keys->length; row++) {
        silt_slice key = silt_column_bytes(keys, row);
        silt_u128 hash = 0;
        for (size_t at = 0; at + HALF_DIGITS < key.size && at < 2 * (size_t)HALF_DIGITS;
             at += HALF_DIGITS) {
            char digits[HALF_DIGITS + 1] = {0};
            memcpy(digits, key.data + at, HALF_DIGITS);
            hash = hash << 64 | strtoull(digits, NULL, 16);
        }
        int64_t before = 0;
        SILT_TRY(silt_tally_add(tally, hash, 1, &before, err));
    }
    return SILT_OK;
}

typedef struct {
    int32_t id;
    const silt_column *column;
} hashed_column;

static int compare_ids(const void *a, const void *b) {
    return SILT_ORDER(((const hashed_column *)a)->id, ((const hashed_column *)b)->id);
}

static void add_value(const hashed_column *from, size_t row, silt_buf *out) {
    if (silt_column_is_null(from->column, row)) return;
    silt_buf_add(out, &from->id, sizeof from->id);
    size_t start = out->size;
    silt_value_print(from->column, row, NULL, out);
    uint64_t size = out->size - start;
    silt_buf_add(out, &size, sizeof size);
}

static void EVP_MD_CTX_cleanup(EVP_MD_CTX **context) {
    EVP_MD_CTX_free(*context);
}

static silt_u128 digest(EVP_MD_CTX *context, silt_slice bytes) {
    unsigned char sum[EVP_MAX_MD_SIZE];
    SILT_ASSERT(EVP_DigestInit_ex2(context, NULL, NULL) &&
                EVP_DigestUpdate(context, bytes.data, bytes.size) &&
                EVP_DigestFinal_ex(context, sum, NULL));
    silt_u128 hash = 0;
    for (size_t i = 0; i < sizeof hash; i++) hash = hash << 8 | sum[i];
    return hash;
}

silt_status silt_occurrences_number(silt_tally *tally, silt_batch *batch, silt_error *err) {
    const silt_type *type = batch->schema;
    size_t key = (size_t)silt_type_find_field(type, SILT_ROW_COLUMN);
    SILT_AUTO_VEC SILT_VEC(hashed_column) columns = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        if (i != key) SILT_PUSH(&columns, (hashed_column){type->fields[i].id, batch->columns[i]});
    }
    SILT_SORT(&columns, compare_ids);
    SILT_AUTO(EVP_MD_CTX) context = EVP_MD_CTX_new();
    SILT_ASSERT(context && EVP_DigestInit_ex2(context, EVP_sha256(), NULL));
    SILT_AUTO(silt_column) keys = silt_column_new(type->fields[key].type, batch->rows);
    SILT_AUTO(silt_column) changes =
        silt_column_new(silt_type_not_null(silt_type_of(SILT_TINYINT)), batch->rows);
    SILT_LOCAL(silt_buf) values = {0};
    for (size_t row = 0; row < batch->rows; row++) {
        values.size = 0;
        SILT_EACH(column, &columns) add_value(column, row, &values);
        silt_u128 hash = digest(context, silt_buf_slice(&values));
        bool retracts = silt_change_retracts(silt_batch_change(batch, row));
        int64_t before = 0;
        SILT_TRY(silt_tally_add(tally, hash, retracts ? -1 : 1, &before, err));
        if (retracts && before < 1)
            return silt_fail(err, SILT_ENOTFOUND, "a deleted row is not in the lake");
        silt_buf_printf(&keys->bytes, "%016" PRIx64 "%016" PRIx64 "-%" PRId64,
                        (uint64_t)(hash >> 64), (uint64_t)hash, before + !retracts);
        silt_column_end_value(keys);
        SILT_APPEND(int8_t, changes, retracts ? SILT_DELETE : SILT_INSERT);
    }
    SILT_SWAP(batch->columns[key], keys);
    if (batch->changes) SILT_SWAP(batch->changes, changes);
    return SILT_OK;
}
