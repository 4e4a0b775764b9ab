#include <math.h>
#include <time.h>

#include "base/calendar.h"
#include "base/paths.h"
#include "column/cast.h"
#include "column/key.h"
#include "column/text.h"
#include "tables.h"

static const silt_type *type_of(const char *name) {
    const silt_type *type = NULL;
    CHECK(silt_type_parse(name, &type, &err));
    return type;
}

static void assert_prints(const silt_column *column, const silt_zone *zone, const char *expected) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_value_print(column, 0, zone, &text);
    assert_string_equal(silt_buf_text(&text), expected);
}

TEST(values_are_spelled_as_in_flink) {
    static const char *const cases[][3] = {
        {"DOUBLE", "1", "1.0"},
        {"DOUBLE", "1234567", "1234567.0"},
        {"DOUBLE", "1e7", "1.0E7"},
        {"DOUBLE", "0.001", "0.001"},
        {"DOUBLE", "0.00012", "1.2E-4"},
        {"DOUBLE", "0.30000000000000004", "0.30000000000000004"},
        {"DOUBLE", "-0", "-0.0"},
        {"DOUBLE", "5e-324", "4.9E-324"},
        {"DOUBLE", "-Infinity", "-Infinity"},
        {"FLOAT", "0.1", "0.1"},
        {"FLOAT", "3.4028235e38", "3.4028235E38"},
        {"DECIMAL(5, 2)", "-.005", "-0.01"},
        {"DECIMAL(5, 2)", "1.2e2", "120.00"},
        {"DECIMAL(38, 0)", "99999999999999999999999999999999999999",
         "99999999999999999999999999999999999999"},
        {"BIGINT", "-9223372036854775808", "-9223372036854775808"},
        {"BOOLEAN", " yes", "TRUE"},
        {"DATE", "0001-1-1", "0001-01-01"},
        {"TIME(2)", "7:08:09.129", "07:08:09.12"},
        {"TIMESTAMP(3)", "1969-12-31T23:59:59.9999", "1969-12-31 23:59:59.999"},
        {"TIMESTAMP(9)", "0001-01-01 00:00:00.000000001", "0001-01-01 00:00:00.000000001"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO(silt_column) column = silt_column_new(type_of(cases[i][0]), 0);
        CHECK(silt_value_parse(column, silt_slice_of(cases[i][1]), NULL, &err));
        assert_prints(column, NULL, cases[i][2]);
    }
}

TEST(text_that_is_no_value_of_the_type_is_refused) {
    static const char *const cases[][2] = {
        {"TINYINT", "128"},
        {"INT", ""},
        {"INT", "1 2"},
        {"DECIMAL(3, 1)", "99.95"},
        {"DATE", "2023-02-29"},
        {"TIME(0)", "24:00"},
        {"DOUBLE", "1.5x"},
        {"BOOLEAN", "2"},
        {"DECIMAL(38, 0)", "1e38"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO(silt_column) column = silt_column_new(type_of(cases[i][0]), 0);
        CHECK_FAILS(silt_value_parse(column, silt_slice_of(cases[i][1]), NULL, &err), SILT_EINVALID,
                    cases[i][0]);
    }
}

TEST(casts_give_paimons_results_or_an_error) {
    static const char *const cases[][4] = {
        {"INT", "-7", "BIGINT", "-7"},
        {"BIGINT", "2147483648", "INT", NULL},
        {"FLOAT", "0.1", "DOUBLE", "0.10000000149011612"},
        {"DOUBLE", "-2.9", "INT", "-2"},
        {"DOUBLE", "NaN", "INT", NULL},
        {"DECIMAL(10, 2)", "1.25", "DECIMAL(30, 4)", "1.2500"},
        {"DECIMAL(10, 2)", "-1.25", "DECIMAL(5, 1)", "-1.3"},
        {"DECIMAL(10, 2)", "999.99", "DECIMAL(4, 1)", NULL},
        {"CHAR(2)", "é", "CHAR(3)", "é  "},
        {"STRING", "数据湖", "VARCHAR(2)", "数据"},
        {"BOOLEAN", "true", "STRING", "true"},
        {"STRING", "12", "INT", "12"},
        {"TIMESTAMP(3)", "1960-01-02 03:04:05.678", "TIMESTAMP(9)",
         "1960-01-02 03:04:05.678000000"},
        {"TIMESTAMP(6)", "1960-01-02 03:04:05.678901", "TIMESTAMP(0)", "1960-01-02 03:04:05"},
        {"TIMESTAMP(0)", "1960-01-02 03:04:05", "DATE", "1960-01-02"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO(silt_column) from = silt_column_new(type_of(cases[i][0]), 0);
        SILT_AUTO(silt_column) to = NULL;
        CHECK(silt_value_parse(from, silt_slice_of(cases[i][1]), NULL, &err));
        silt_column_add_null(from);
        silt_status status = silt_column_cast(from, type_of(cases[i][2]), NULL, &to, &err);
        if (!cases[i][3]) {
            CHECK_FAILS(status, SILT_EINVALID, "does not fit");
            continue;
        }
        CHECK(status);
        assert_prints(to, NULL, cases[i][3]);
        assert_true(silt_column_is_null(to, 1));
    }
}

/* The C library is the reference, over years that the transitions and the closing rule cover. */
TEST(zones_agree_with_the_c_library) {
    static const char *const names[] = {"America/New_York", "Australia/Lord_Howe", "Europe/Dublin",
                                        "Asia/Shanghai", "America/Nuuk"};
    SILT_AUTO_FREE char *directory = silt_private_path("zoneinfo");
    setenv("TZDIR", directory, 1);
    uint64_t seed = 1;
    for (size_t i = 0; i < SILT_COUNT(names); i++) {
        const silt_zone *zone = NULL;
        CHECK(silt_zone_find(names[i], &zone, &err));
        setenv("TZ", names[i], 1);
        tzset();
        for (int n = 0; n < 20000; n++) {
            time_t at = (time_t)(next_random(&seed) % 6000000000U) - 1000000000;
            struct tm local;
            localtime_r(&at, &local);
            assert_int_equal(silt_zone_offset(zone, at), local.tm_gmtoff);
            silt_date date =
                silt_date_of_days(silt_floor_div(at + local.tm_gmtoff, SILT_DAY_SECONDS));
            assert_int_equal(date.year * 10000 + date.month * 100 + date.day,
                             (local.tm_year + 1900) * 10000 + (local.tm_mon + 1) * 100 +
                                 local.tm_mday);
        }
    }
    const silt_zone *zone = NULL;
    CHECK_FAILS(silt_zone_find("../../etc/passwd", &zone, &err), SILT_EINVALID,
                "unknown time zone");
}

TEST(a_wall_clock_in_a_gap_moves_forward_and_a_repeated_one_is_the_earlier) {
    static const char *const cases[][2] = {{"2023-03-12 02:30:00", "2023-03-12 07:30:00"},
                                           {"2023-11-05 01:30:00", "2023-11-05 05:30:00"}};
    const silt_zone *zone = NULL;
    CHECK(silt_zone_find("America/New_York", &zone, &err));
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO(silt_column) column = silt_column_new(type_of("TIMESTAMP_LTZ(0)"), 0);
        CHECK(silt_value_parse(column, silt_slice_of(cases[i][0]), zone, &err));
        assert_prints(column, NULL, cases[i][1]);
    }
}

static void add_random_value(silt_column *column, uint64_t *seed) {
    static const double reals[] = {-INFINITY, -1.5, -0.0, 0.0, 1e-30, 2, INFINITY, NAN};
    uint64_t random = next_random(seed);
    if (column->type->storage == SILT_BYTES) { /* long shared prefixes, zeros and high bytes */
        if (random % 3) silt_buf_add_text(&column->bytes, "customer-0000000000");
        for (size_t i = (random >> 8) % 4; i > 0; i--) {
            silt_buf_add_char(&column->bytes, "\0\1a\377"[next_random(seed) % 4]);
        }
        silt_column_end_value(column);
    } else if (silt_type_is_float(column->type)) {
        silt_column_add_float(column, reals[random % SILT_COUNT(reals)]);
    } else {
        size_t bits = silt_storage_width(column->type->storage) * 8;
        silt_column_add_int(column, ((silt_i128)(random % 41) - 20) *
                                        ((silt_i128)1 << (random >> 32) % (bits - 6)));
    }
}

TEST(sorting_by_normalised_keys_is_stable_and_in_the_order_of_the_values) {
    static const char *const shapes[] = {
        "a BIGINT",           "a STRING",          "a TINYINT; b SMALLINT; c INT",
        "a STRING; b STRING", "a DOUBLE; b FLOAT", "a DECIMAL(38, 0); b BYTES; c INT",
    };
    enum { ROWS = 5000 };
    uint64_t seed = 2;
    for (size_t shape = 0; shape < SILT_COUNT(shapes); shape++) {
        SILT_AUTO(silt_batch) batch = silt_batch_new(row_of(shapes[shape]), 0);
        size_t width = batch->schema->field_count;
        for (batch->rows = 0; batch->rows < ROWS; batch->rows++) {
            for (size_t i = 0; i < width; i++) add_random_value(batch->columns[i], &seed);
        }
        SILT_LOCAL(silt_keys) keys = {0};
        silt_keys_build(batch, NULL, width, &keys);
        SILT_AUTO_FREE silt_sort_entry *entries = SILT_NEW_ARRAY(silt_sort_entry, ROWS);
        for (uint32_t row = 0; row < ROWS; row++)
            entries[row] = (silt_sort_entry){keys.heads[row], {0, row}};
        silt_sort_by_key(entries, ROWS, &keys);
        for (size_t n = 1; n < ROWS; n++) {
            uint32_t a = entries[n - 1].at.row, b = entries[n].at.row;
            int order = 0;
            for (size_t i = 0; i < width && !order; i++) {
                order = silt_column_compare(batch->columns[i], a, batch->columns[i], b);
            }
            assert_true(order < 0 || (order == 0 && a < b));
            assert_int_equal(order == 0, silt_keys_compare(&keys, a, &keys, b) == 0);
        }
    }
}

TEST(decimals_and_doubles_convert_as_their_spellings_do) {
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        int32_t scale = (int32_t)(next_random(&seed) % 19);
        const silt_type *type = silt_type_decimal(scale + 1 + (int32_t)(seed % 19), scale);
        int64_t digits = (int64_t)next_random(&seed) >> next_random(&seed) % 64;
        SILT_AUTO(silt_column) decimals = silt_column_new(type, 1);
        SILT_AUTO(silt_column) doubles = NULL;
        silt_column_add_int(decimals, digits % silt_pow10(type->precision));
        CHECK(silt_column_cast(decimals, silt_type_of(SILT_DOUBLE), NULL, &doubles, &err));
        SILT_LOCAL(silt_buf) text = {0};
        silt_value_print(decimals, 0, NULL, &text);
        double value = silt_column_float(doubles, 0);
        assert_true(value == strtod(silt_buf_text(&text), NULL));

        value = round % 3 == 0 ? value : round % 3 == 1 ? value / 10 : nextafter(value, 0);
        text.size = 0;
        silt_print_double(value, &text);
        bool fits = silt_value_parse(decimals, silt_buf_slice(&text), NULL, &err) == SILT_OK;
        assert_int_equal(silt_add_double_as_decimal(decimals, value), fits);
        if (fits) assert_int_equal(silt_column_compare(decimals, 1, decimals, 2), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_spelled_as_in_flink),
        cmocka_unit_test(text_that_is_no_value_of_the_type_is_refused),
        cmocka_unit_test(casts_give_paimons_results_or_an_error),
        cmocka_unit_test(zones_agree_with_the_c_library),
        cmocka_unit_test(a_wall_clock_in_a_gap_moves_forward_and_a_repeated_one_is_the_earlier),
        cmocka_unit_test(sorting_by_normalised_keys_is_stable_and_in_the_order_of_the_values),
        cmocka_unit_test(decimals_and_doubles_convert_as_their_spellings_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
