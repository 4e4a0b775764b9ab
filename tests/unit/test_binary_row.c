#include <stdio.h>

#include "base/json.h"
#include "column/text.h"
#include "format/binary_row.h"
#include "tables.h"

/* A JSON value's own text: going through a double would spoil FLOAT and -0.0. */
static silt_slice take_token(const char **text) {
    const char *start = *text, *end = start;
    if (*start == '"') {
        for (end++; *end != '"'; end++) end += *end == '\\';
    }
    end += strcspn(end, ",]");
    *text = end + 1;
    return (silt_slice){start, (size_t)(end - start)};
}

static void add_value(silt_column *column, const json_t *value, silt_slice token) {
    silt_slice text = token;
    if (json_is_string(value))
        text = (silt_slice){json_string_value(value), json_string_length(value)};
    if (json_is_null(value)) {
        silt_column_add_null(column);
    } else if (silt_type_is_binary(column->type)) {
        for (size_t i = 0; i < text.size; i += 2) {
            char digits[] = {text.data[i], text.data[i + 1], 0};
            silt_buf_add_char(&column->bytes, (char)strtol(digits, NULL, 16));
        }
        silt_column_end_value(column);
    } else {
        CHECK(silt_value_parse(column, text, NULL, &err));
    }
}

static silt_batch *vector_row(const json_t *vector, const char *line) {
    const json_t *types = json_object_get(vector, "types");
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < json_array_size(types); i++) {
        silt_field field = {.name = "f"};
        CHECK(silt_type_parse(json_string_value(json_array_get(types, i)), &field.type, &err));
        SILT_PUSH(&fields, field);
    }
    silt_batch *batch = silt_batch_new(silt_type_row(fields.items, fields.count), 1);
    const char *tokens = strstr(line, "\"values\":[") + strlen("\"values\":[");
    for (size_t i = 0; i < fields.count; i++) {
        add_value(batch->columns[i], json_array_get(json_object_get(vector, "values"), i),
                  take_token(&tokens));
    }
    batch->rows = 1;
    return batch;
}

static void assert_hex(const silt_buf *bytes, const char *expected) {
    SILT_LOCAL(silt_buf) hex = {0};
    silt_buf_add_hex(&hex, silt_buf_slice(bytes));
    assert_string_equal(silt_buf_text(&hex), expected);
}

static void check_vector(const char *line) {
    SILT_AUTO(json_t) vector = json_loads(line, JSON_ALLOW_NUL, NULL);
    assert_non_null(vector);
    SILT_AUTO(silt_batch) batch = vector_row(vector, line);
    size_t count = batch->schema->field_count;
    SILT_LOCAL(silt_buf) row = {0};
    SILT_LOCAL(silt_buf) serialized = {0};
    silt_binary_row_encode(batch, NULL, count, 0, &row);
    silt_binary_row_serialize(batch, NULL, count, 0, &serialized);
    assert_hex(&row, silt_json_text(vector, "row_hex"));
    assert_hex(&serialized, silt_json_text(vector, "serialized_hex"));

    int32_t hash = 0;
    silt_binary_row_hash(batch, NULL, count, &hash);
    assert_int_equal(hash, silt_json_int(vector, "hash_code", 0));
    assert_int_equal(silt_bucket_of_hash(hash, 4), silt_json_int(vector, "bucket_of_4", -1));
    assert_int_equal(silt_bucket_of_hash(hash, 7), silt_json_int(vector, "bucket_of_7", -1));

    SILT_AUTO(silt_batch) decoded = silt_batch_new(batch->schema, 1);
    CHECK(silt_binary_row_decode(silt_buf_slice(&serialized), decoded, &err));
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(silt_column_compare(decoded->columns[i], 0, batch->columns[i], 0), 0);
    }
}

TEST(all_of_javas_vectors_match_in_bytes_hash_and_bucket) {
    SILT_AUTO(silt_store) store = NULL;
    SILT_LOCAL(silt_buf) text = {0};
    SILT_LOCAL(silt_strings) lines = {0};
    CHECK(silt_store_open(golden_directory(), NULL, &store, &err));
    CHECK(silt_store_read(store, "vectors/binary_row.jsonl", &text, &err));
    silt_strings_split(&lines, silt_buf_text(&text), '\n');
    SILT_EACH(line, &lines) check_vector(*line);
    assert_int_equal(lines.count, 150);
}

TEST(buckets_are_those_of_paimons_own_test) {
    SILT_AUTO(silt_batch) batch = batch_of(row_of("a INT; b INT; c INT"), "5,6,7");
    int32_t hash = 0;
    silt_binary_row_hash(batch, NULL, 1, &hash);
    assert_int_equal(silt_bucket_of_hash(hash, 100), 96);
    silt_binary_row_hash(batch, NULL, 3, &hash);
    assert_int_equal(silt_bucket_of_hash(hash, 100), 40);
}

TEST(a_row_cut_short_anywhere_is_an_error) {
    const silt_type *row = row_of("t TIMESTAMP(6); d DECIMAL(30, 2); s STRING");
    SILT_AUTO(silt_batch) batch = batch_of(row, "2024-01-01 00:00:00,1.5,sixteen letters!");
    SILT_LOCAL(silt_buf) bytes = {0};
    silt_binary_row_serialize(batch, NULL, 3, 0, &bytes);
    for (size_t size = 0; size < bytes.size; size++) {
        SILT_AUTO_FREE char *exact = silt_realloc(NULL, size, 1);
        memcpy(exact, bytes.data, size);
        SILT_AUTO(silt_batch) decoded = silt_batch_new(row, 1);
        CHECK_FAILS(silt_binary_row_decode((silt_slice){exact, size}, decoded, &err), SILT_ECORRUPT,
                    "binary row");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_of_javas_vectors_match_in_bytes_hash_and_bucket),
        cmocka_unit_test(buckets_are_those_of_paimons_own_test),
        cmocka_unit_test(a_row_cut_short_anywhere_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
