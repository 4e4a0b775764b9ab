#include "job/verify/digest.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <openssl/evp.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/utf8.h"
#include "column/text.h"

#define ELLIPSIS "..."

enum { MAX_KEY_LABEL = UINT8_MAX, MAX_ROW_LABEL = 100 };

struct silt_digester {
    EVP_MD_CTX *context;
    silt_buf values, key, label;
    SILT_VEC(size_t) ends; /* of the stream's number and then of each column, in `values` */
    SILT_VEC(uint32_t) hashes;
};

void silt_row_plan_clear(silt_row_plan *plan) {
    SILT_VEC_CLEAR(&plan->columns);
    SILT_VEC_CLEAR(&plan->key);
}

silt_digester *silt_digester_new(void) {
    silt_digester *self = SILT_NEW(silt_digester);
    self->context = EVP_MD_CTX_new();
    SILT_ASSERT(self->context && EVP_DigestInit_ex2(self->context, EVP_sha256(), NULL));
    return self;
}

void silt_digester_free(silt_digester *digester) {
    if (!digester) return;
    EVP_MD_CTX_free(digester->context);
    silt_buf_clear(&digester->values);
    silt_buf_clear(&digester->key);
    silt_buf_clear(&digester->label);
    free(digester->ends.items);
    free(digester->hashes.items);
    free(digester);
}

static void hash(silt_digester *self, const silt_buf *bytes, uint64_t out[2]) {
    unsigned char sum[EVP_MAX_MD_SIZE];
    SILT_ASSERT(EVP_DigestInit_ex2(self->context, NULL, NULL) &&
                EVP_DigestUpdate(self->context, bytes->data, bytes->size) &&
                EVP_DigestFinal_ex(self->context, sum, NULL));
    memcpy(out, sum, 2 * sizeof *out);
}

static void drop_zero_signs(json_t *json) {
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(json, key, member) drop_zero_signs(member);
    for (size_t i = 0; i < json_array_size(json); i++) drop_zero_signs(json_array_get(json, i));
    if (json_is_real(json) && json_real_value(json) == 0) json_real_set(json, 0);
}

static void add_loose_json(silt_slice text, silt_buf *out) {
    SILT_AUTO(json_t) json = json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL, NULL);
    if (json) {
        drop_zero_signs(json);
        silt_json_print(json, JSON_COMPACT | JSON_SORT_KEYS, out);
    } else {
        silt_buf_add_slice(out, text);
    }
}

static void add_without_end_zeros(silt_slice text, silt_buf *out) {
    size_t point = text.size;
    while (point && isdigit((uint8_t)text.data[point - 1])) point--;
    if (point && text.data[point - 1] == '.') {
        while (text.size > point && text.data[text.size - 1] == '0') text.size--;
        text.size -= text.size == point;
    }
    silt_buf_add_slice(out, text);
}

static void add_as_float(silt_slice text, silt_buf *out) {
    SILT_AUTO_FREE char *copy = silt_strndup(text.data, text.size);
    char *end = NULL;
    double value = strtod(copy, &end);
    if (text.size && end == copy + text.size && fabs(value) <= FLT_MAX && (float)value == value) {
        silt_print_float((float)value, out);
    } else {
        silt_buf_add_slice(out, text);
    }
}

static void add_text(silt_slice text, silt_leeway leeway, silt_buf *out) {
    switch (leeway) {
    case SILT_ANY_JSON: add_loose_json(text, out); break;
    case SILT_ANY_SCALE: add_without_end_zeros(text, out); break;
    case SILT_ANY_PRECISION: add_as_float(text, out); break;
    default: silt_buf_add_slice(out, text);
    }
}

/* Read from its end, a series of these has only one meaning. */
static void add_value(const silt_column *column, size_t row, silt_leeway leeway, silt_buf *out) {
    bool is_null = !column || silt_column_is_null(column, row);
    if (!is_null && column->type->storage < SILT_BYTES) {
        size_t width = silt_storage_width(column->type->storage);
        silt_buf_add(out, (const char *)column->values + row * width, width);
        if (leeway == SILT_ANY_ZERO && silt_column_float(column, row) == 0)
            memset(out->data + out->size - width, 0, width);
    } else if (!is_null) {
        size_t start = out->size;
        if (column->type->storage == SILT_BYTES) {
            add_text(silt_column_bytes(column, row), leeway, out);
        } else {
            silt_value_print_json(column, row, NULL, out);
        }
        uint32_t size = (uint32_t)(out->size - start);
        silt_buf_add(out, &size, sizeof size);
    }
    silt_buf_add_char(out, (char)is_null);
}

static silt_slice value_at(const silt_digester *self, size_t column) {
    const size_t *ends = self->ends.items + column;
    return (silt_slice){self->values.data + ends[0], ends[1] - ends[0]};
}

void silt_digest_row(silt_digester *digester, const silt_row_plan *plan, silt_column *const *fields,
                     size_t row, silt_posting *out) {
    silt_buf *values = &digester->values, *key = &digester->key;
    values->size = key->size = digester->ends.count = 0;
    silt_buf_add(values, &plan->stream, sizeof plan->stream);
    SILT_PUSH(&digester->ends, values->size);
    SILT_EACH(column, &plan->columns) {
        add_value(fields[column->field], row, column->leeway, values);
        SILT_PUSH(&digester->ends, values->size);
    }
    hash(digester, values, out->identity);
    out->stream = plan->stream;
    out->digest = out->identity[1];
    if (!plan->key.count) return;
    silt_buf_add(key, &plan->stream, sizeof plan->stream);
    SILT_EACH(part, &plan->key) silt_buf_add_slice(key, value_at(digester, *part));
    hash(digester, key, out->identity);
}

/* A value that is cut here overfills the label, and so gets its ellipsis. */
static void print_value(const silt_column *column, size_t row, size_t most, silt_buf *out) {
    if (!column || silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "NULL");
    } else if (silt_type_is_text(column->type)) {
        silt_print_json_string(silt_utf8_prefix(silt_column_bytes(column, row), most), out);
    } else if (silt_type_is_binary(column->type)) {
        silt_slice bytes = silt_column_bytes(column, row);
        silt_buf_add_text(out, "0x");
        silt_buf_add_hex(out, (silt_slice){bytes.data, SILT_MIN(bytes.size, most)});
    } else {
        silt_value_print(column, row, NULL, out);
    }
}

static void print_label(const silt_row_plan *plan, silt_column *const *fields, size_t row,
                        silt_buf *out) {
    size_t count = plan->key.count ? plan->key.count : plan->columns.count;
    size_t most = plan->key.count ? MAX_KEY_LABEL : MAX_ROW_LABEL;
    out->size = 0;
    for (size_t i = 0; i < count && out->size <= most; i++) {
        size_t field = plan->columns.items[plan->key.count ? plan->key.items[i] : i].field;
        if (i) silt_buf_add_text(out, ", ");
        silt_buf_add_text(out, plan->row->fields[field].name);
        silt_buf_add_char(out, '=');
        print_value(fields[field], row, most, out);
    }
    if (out->size <= most) return;
    out->size = most - strlen(ELLIPSIS);
    while (out->size && (out->data[out->size] & 0xc0) == 0x80) out->size--;
    silt_buf_add_text(out, ELLIPSIS);
}

silt_status silt_digest_post(silt_digester *digester, const silt_row_plan *plan,
                             silt_column *const *fields, size_t row, silt_posting posting,
                             silt_ledger *ledger, silt_error *err) {
    digester->hashes.count = 0;
    for (size_t i = 0; plan->key.count && i < plan->columns.count; i++)
        SILT_PUSH(&digester->hashes, silt_murmur3(value_at(digester, i), 0));
    print_label(plan, fields, row, &digester->label);
    posting.column_count = (uint16_t)digester->hashes.count;
    posting.label_size = (uint8_t)digester->label.size;
    return silt_ledger_post(ledger, &posting, digester->hashes.items, digester->label.data, err);
}
