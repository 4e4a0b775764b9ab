#include "endpoints.h"

static const silt_type *nested_row(void) {
    const silt_type *text = silt_type_of(SILT_VARCHAR), *number = silt_type_of(SILT_INT);
    const silt_field fields[] = {
        {.name = "r", .type = row_of("i BIGINT; d DECIMAL(38, 5); f FLOAT; b BYTES; t BOOLEAN")},
        {.name = "a", .type = silt_type_array(silt_type_array(number))},
        {.name = "m", .type = silt_type_map(text, number)},
        {.name = "s", .type = silt_type_multiset(text)},
    };
    return silt_type_row(fields, SILT_COUNT(fields));
}

TEST(a_start_at_any_mark_gives_exactly_the_rest) {
    SILT_AUTO(silt_endpoint) endpoint =
        endpoint_of("datagen", nested_row(),
                    "number-of-rows=9000; rows-per-second=1000000000; fields.r.null-rate=0.2; "
                    "fields.a.element.null-rate=0.5; fields.m.key.length=1; fields.r.b.length=9; "
                    "fields.s.element.length=20; fields.s.element.var-len=true");
    SILT_AUTO(silt_supply) supply = start_supply(endpoint, NULL);
    SILT_AUTO(silt_batch) rows = silt_batch_new(endpoint->row, 0);
    SILT_AUTO(json_t) mark = read_to_mark(supply, rows, NULL);
    size_t before = rows->rows;
    for (bool has_ended = false; !has_ended;) json_decref(read_to_mark(supply, rows, &has_ended));
    SILT_AUTO(silt_batch) rest = read_to_end(endpoint, mark);
    assert_int_equal(rows->rows, 9000);
    assert_int_equal(rest->rows, 9000 - before);
    for (size_t i = 0; i < endpoint->row->field_count; i++) {
        for (size_t row = 0; row < rest->rows; row++) {
            assert_int_equal(
                silt_column_compare(rest->columns[i], row, rows->columns[i], before + row), 0);
        }
    }
}

TEST(the_shortest_sequence_ends_the_table) {
    SILT_AUTO(silt_endpoint) endpoint = endpoint_of(
        "datagen", row_of("a TINYINT; b STRING; c DECIMAL(4, 1)"),
        "fields.a.kind=sequence; fields.a.start=-1; fields.a.end=127; fields.b.kind=sequence; "
        "fields.b.start=9; fields.b.end=11; fields.c.min=2.5; fields.c.max=2.5");
    SILT_AUTO(silt_batch) rows = read_to_end(endpoint, NULL);
    SILT_AUTO_FREE char *text = text_of_rows(rows, 0);
    assert_string_equal(text, "-1,9,2.5; 0,10,2.5; 1,11,2.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_start_at_any_mark_gives_exactly_the_rest),
        cmocka_unit_test(the_shortest_sequence_ends_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
