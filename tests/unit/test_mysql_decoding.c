/* The decoder's loops, against plain ways to the same answers. */
#include "check.h"
#include "column/text.h"
#include "source/mysql/decode/layout.h"
#include "source/mysql/decode/temporal.h"

/* A copy that is followed by noise, and by no more than may be read. */
static char *with_slack(const silt_buf *bytes, uint64_t *seed) {
    char *copy = silt_alloc(bytes->size + SILT_CELL_SLACK, 1);
    for (size_t i = 0; i < bytes->size + SILT_CELL_SLACK; i++)
        copy[i] = (char)(i < bytes->size ? (uint8_t)bytes->data[i] : next_random(seed));
    return copy;
}

static void add_noise(size_t size, uint64_t *seed, silt_buf *out) {
    while (size--) silt_buf_add_char(out, (char)next_random(seed));
}

static size_t add_length(silt_layout layout, uint64_t *seed, silt_buf *row) {
    if (layout.width) return layout.width;
    size_t size = next_random(seed) % (layout.prefix == 1 ? 256 : 300), prefix = layout.prefix;
    if (!prefix && (size > 250 || next_random(seed) % 8 == 0)) {
        size_t form = next_random(seed) % 3;
        silt_wire_add_int(row, 252 + form, 1);
        prefix = form == 2 ? 8 : 2 + form;
    }
    silt_wire_add_int(row, size, SILT_MAX(prefix, 1));
    return size;
}

static void add_row(const silt_row_layout *layout, uint64_t *seed, silt_buf *rows, silt_cell *out) {
    size_t bitmap = rows->size, all = layout->count + layout->hidden;
    add_noise((layout->first_null_bit + all + 7) / 8, seed, rows);
    for (size_t i = 0; i < all; i++) {
        bool is_null = silt_wire_bit(rows->data + bitmap, layout->first_null_bit + i);
        size_t size = is_null             ? 0
                      : i < layout->count ? add_length(layout->columns[i], seed, rows)
                                          : 8;
        out[i] = (silt_cell){(uint32_t)rows->size, is_null ? SILT_NULL_CELL : (uint32_t)size};
        add_noise(size, seed, rows);
    }
}

TEST(rows_of_any_layout_are_split_and_short_ones_refused) {
    enum { MOST = 140 };
    uint64_t seed = 1;
    for (size_t round = 0; round < 3000; round++) {
        silt_layout columns[MOST];
        bool is_result = round / MOST % 2;
        silt_row_layout layout = {columns, 1 + round % MOST, is_result ? 0 : round % 3,
                                  is_result ? 2 : 0};
        for (size_t i = 0; i < layout.count; i++) {
            uint8_t kind = next_random(&seed) % 10;
            columns[i] = kind < 5 ? (silt_layout){.prefix = kind} : (silt_layout){.width = kind};
        }
        SILT_LOCAL(silt_buf) rows = {0};
        silt_cell expected[MOST + 2], found[MOST];
        add_noise(round % 5, &seed, &rows);
        add_row(&layout, &seed, &rows, expected);
        SILT_AUTO_FREE char *whole = with_slack(&rows, &seed);
        assert_int_equal(
            silt_layout_split(&layout, (silt_slice){whole, rows.size}, round % 5, found),
            rows.size);
        assert_memory_equal(found, expected, layout.count * sizeof *found);

        rows.size -= 1 + next_random(&seed) % (round % 2 ? 1 : rows.size - round % 5);
        SILT_AUTO_FREE char *cut = with_slack(&rows, &seed);
        assert_true(silt_layout_split(&layout, (silt_slice){cut, rows.size}, round % 5, found) >
                    rows.size);
    }
}

TEST(a_length_cannot_wrap_around) {
    uint64_t seed = 1;
    silt_row_layout layout = {(silt_layout[]){{0}}, 1, 0, 2};
    SILT_LOCAL(silt_buf) row = {0};
    silt_wire_add_int(&row, 254 << 8, 2);
    silt_wire_add_int(&row, UINT64_MAX, 8);
    SILT_AUTO_FREE char *held = with_slack(&row, &seed);
    silt_cell cell;
    assert_true(silt_layout_split(&layout, (silt_slice){held, row.size}, 0, &cell) > row.size);
}

static silt_column *decode(silt_codec codec, const silt_type *type, const silt_buf *bytes,
                           const silt_cell *cells, size_t count) {
    uint64_t seed = bytes->size;
    SILT_AUTO_FREE char *held = with_slack(bytes, &seed);
    silt_column *column = silt_column_new(type, count);
    CHECK(
        silt_codec_choose(&codec, type)(&codec, (silt_cells){held, cells, 1, count}, column, &err));
    assert_int_equal(column->length, count);
    return column;
}

static silt_i128 decode_one(silt_codec codec, const silt_type *type, const silt_buf *bytes) {
    silt_cell cells[] = {{0, SILT_NULL_CELL}, {0, (uint32_t)bytes->size}};
    SILT_AUTO(silt_column) column = decode(codec, type, bytes, cells, 2);
    assert_true(silt_column_is_null(column, 0) && silt_column_int(column, 0) == 0);
    assert_false(silt_column_is_null(column, 1));
    return silt_column_int(column, 1);
}

/* Appends digits, all nines in round 0 and all zeros in round 1, to a packed number and a plain
 * one. */
static void add_group(int32_t digits, int round, uint64_t *seed, silt_buf *packed,
                      silt_i128 *value) {
    uint32_t group = 0;
    for (int32_t i = 0; i < digits; i++) {
        uint32_t digit = round == 0 ? 9 : round == 1 ? 0 : (uint32_t)(next_random(seed) % 10);
        group = group * 10 + digit;
        *value = *value * 10 + digit;
    }
    for (size_t size = silt_mysql_decimal_size(digits, 0); size--;)
        silt_buf_add_char(packed, (char)(group >> 8 * size));
}

static void check_decimal(int32_t precision, int32_t scale, int round, uint64_t *seed) {
    SILT_LOCAL(silt_buf) packed = {0};
    SILT_LOCAL(silt_buf) printed = {0};
    silt_i128 value = 0;
    add_group((precision - scale) % 9, round, seed, &packed, &value);
    for (int32_t i = 0; i < (precision - scale) / 9 + scale / 9; i++)
        add_group(9, round, seed, &packed, &value);
    add_group(scale % 9, round, seed, &packed, &value);
    SILT_ASSERT(packed.data);
    packed.data[0] ^= (char)0x80;
    if (next_random(seed) % 2) {
        value = -value;
        for (size_t i = 0; i < packed.size; i++) packed.data[i] = (char)~packed.data[i];
    }
    for (int i = 0; value >= 0 && i < round; i++) silt_buf_add_char(&printed, '0'); /* ZEROFILL */
    silt_print_decimal(value, scale, &printed);

    silt_mysql_column column = {.kind = SILT_MYSQL_DECIMAL, .size = precision, .scale = scale};
    silt_codec codec = {.column = &column, .decimal = silt_mysql_plan_decimal(precision, scale)};
    assert_true(decode_one(codec, silt_type_decimal(precision, scale), &printed) == value);
    codec.from_binlog = true;
    assert_true(decode_one(codec, silt_type_decimal(precision, scale), &packed) == value);
}

TEST(decimals_of_every_precision_and_scale_keep_their_values) {
    uint64_t seed = 1;
    for (int32_t precision = 1; precision <= 38; precision++) {
        for (int32_t scale = 0; scale <= precision; scale++) {
            for (int round = 0; round < 12; round++) check_decimal(precision, scale, round, &seed);
        }
    }
}

TEST(every_date_agrees_with_the_calendar) {
    for (silt_date date = {0}; date.year <= 9999; date.year++) {
        for (date.month = 0; date.month < 16; date.month++) {
            for (date.day = 0; date.day < 33; date.day++) {
                bool is_valid = silt_date_is_valid(date);
                if (silt_mysql_date_is_valid(date) != is_valid ||
                    (is_valid && silt_mysql_date_to_days(date) != silt_date_to_days(date)))
                    fail_msg("%d-%d-%d", (int)date.year, date.month, date.day);
            }
        }
    }
}

TEST(the_fields_that_a_result_leaves_out_are_zero) {
    silt_mysql_column column = {.kind = SILT_MYSQL_DATETIME, .scale = 6};
    silt_codec codec = {.column = &column};
    const silt_type *type = silt_type_sized(SILT_TIMESTAMP, 6);
    char fields[] = "\xe8\x07\x02\x1d\x17\x3b\x3a\x3f\x42\x0f\x00"; /* 2024-02-29 23:59:58.999999 */
    assert_true(decode_one(codec, type, &(silt_buf){fields, 4, 0}) == 1709164800000000);
    assert_true(decode_one(codec, type, &(silt_buf){fields, 7, 0}) == 1709251198000000);
    assert_true(decode_one(codec, type, &(silt_buf){fields, 11, 0}) == 1709251198999999);
    assert_false(
        silt_mysql_date_is_valid(silt_mysql_selected_datetime((silt_slice){fields, 0}).date));
}

TEST(strings_are_copied_whatever_the_longest) {
    uint64_t seed = 1;
    SILT_LOCAL(silt_charsets) charsets = {0};
    silt_mysql_column column = {.kind = SILT_MYSQL_VARCHAR, .charset = "binary"};
    silt_codec codec = {.column = &column};
    CHECK(silt_charsets_find(&charsets, column.charset, &codec.charset, &err));
    for (size_t longest = 0; longest < 2 * SILT_CELL_SLACK; longest++) {
        SILT_LOCAL(silt_buf) bytes = {0};
        silt_buf_reserve(&bytes, 0);
        silt_cell cells[70];
        for (size_t i = 0; i < SILT_COUNT(cells); i++) {
            size_t size = i == 1 ? longest : next_random(&seed) % (longest + 1);
            cells[i] = (silt_cell){(uint32_t)bytes.size, i % 7 ? (uint32_t)size : SILT_NULL_CELL};
            add_noise(size, &seed, &bytes);
        }
        SILT_AUTO(silt_column) strings =
            decode(codec, silt_type_of(SILT_VARBINARY), &bytes, cells, SILT_COUNT(cells));
        assert_int_equal(strings->null_count, 10);
        assert_int_equal(strings->bytes.size, strings->offsets[strings->length]);
        for (size_t i = 0; i < SILT_COUNT(cells); i++) {
            silt_slice expected = {bytes.data + cells[i].offset, i % 7 ? cells[i].size : 0};
            assert_int_equal(silt_column_is_null(strings, i), i % 7 == 0);
            assert_true(silt_slice_equal(silt_column_bytes(strings, i), expected));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_any_layout_are_split_and_short_ones_refused),
        cmocka_unit_test(a_length_cannot_wrap_around),
        cmocka_unit_test(decimals_of_every_precision_and_scale_keep_their_values),
        cmocka_unit_test(every_date_agrees_with_the_calendar),
        cmocka_unit_test(the_fields_that_a_result_leaves_out_are_zero),
        cmocka_unit_test(strings_are_copied_whatever_the_longest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
