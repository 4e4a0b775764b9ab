/* Every layout that Silt gives Parquet's pages. tests/interop has Java read them too. */
#include <math.h>

#include "column/text.h"
#include "format/data_file.h"
#include "tables.h"

/* Which of a type's values a row has; negative for NULL. */
typedef int64_t pattern(size_t row, uint64_t random);

static int64_t constant(size_t row, uint64_t random) {
    return (void)row, (void)random, 7;
}

static int64_t runs_among_few(size_t row, uint64_t random) {
    return (int64_t)(row / 37 % 3 ? row / 111 % 5 : random % 300);
}

static int64_t all_distinct(size_t row, uint64_t random) {
    return random % 9 ? (int64_t)(row * 7919 % 1000003) : -1;
}

static int64_t outgrows_a_dictionary(size_t row, uint64_t random) {
    return (void)random, (int64_t)(row < 9000 ? row % 3 : row);
}

static int64_t null_at_both_ends(size_t row, uint64_t random) {
    return row < 33000 || row > 40000 ? -1 : (int64_t)(random % 11);
}

static int64_t null_later(size_t row, uint64_t random) {
    return row > 100 ? -1 : (int64_t)(random % 2);
}

static void add_value(silt_column *column, int64_t number) {
    const silt_type *type = column->type;
    int64_t spread = number % 2 ? -number : number;
    if (number < 0) {
        silt_column_add_null(column);
    } else if (type->storage == SILT_LIST) {
        for (int64_t i = 0; i < number % 4; i++) add_value(column->children[0], number * i - 1);
        silt_column_end_value(column);
    } else if (type->storage == SILT_BYTES) { /* of every short length, some with only zeros */
        if (number > 40) silt_buf_printf(&column->bytes, "%0*ld", (int)(number % 23), number);
        if (number <= 40) memset(silt_buf_extend(&column->bytes, number), 0, number);
        silt_column_end_value(column);
    } else if (silt_type_is_float(type)) {
        silt_column_add_float(column, number == 1     ? -0.0
                                      : number == 299 ? NAN
                                                      : (double)spread / 4);
    } else if (silt_type_is_timestamp(type)) {
        silt_column_add_moment(column, (silt_moment){spread * 1000, (int32_t)(number * 997)});
    } else if (type->storage == SILT_I128) {
        silt_column_add_int(column, spread * silt_pow10(15));
    } else {
        silt_column_add_int(column, type->kind == SILT_BOOLEAN  ? number % 2
                                    : type->storage == SILT_I8  ? (int8_t)spread
                                    : type->storage == SILT_I16 ? (int16_t)spread
                                                                : spread);
    }
}

static void assert_extremes(const silt_extremes *extremes, const silt_column *column) {
    assert_int_equal(extremes->nulls, column->null_count);
    if (column->null_count == column->length || silt_type_is_nested(column->type)) {
        assert_null(extremes->ends);
        return;
    }
    bool is_float = silt_type_is_float(column->type), has_nan = false, meets[2] = {false, false};
    for (size_t row = 0; is_float && row < column->length; row++) {
        has_nan |= isnan(silt_column_float(column, row));
    }
    assert_int_equal(extremes->is_unbounded, has_nan);
    for (size_t row = 0; !has_nan && row < column->length; row++) {
        for (size_t end = 0; end < 2 && !silt_column_is_null(column, row); end++) {
            bool is_equal = is_float && silt_column_float(column, row) ==
                                            silt_column_float(extremes->ends, end);
            int order = is_equal ? 0 : silt_column_compare(column, row, extremes->ends, end);
            if (end ? order > 0 : order < 0) fail_msg("row %zu is out of bounds", row);
            meets[end] |= order == 0;
        }
    }
    assert_true(has_nan || (meets[0] && meets[1]));
}

/* Gives the file's size. */
static int64_t write_and_read(const silt_batch *all, silt_encoding encoding, uint64_t seed) {
    SILT_AUTO(silt_store) store = NULL;
    SILT_AUTO(silt_output) output = NULL;
    SILT_AUTO(silt_file_writer) writer = NULL;
    CHECK(silt_store_open(scratch_directory(), NULL, &store, &err));
    CHECK(store->ops->create(store, "f", &output, &err));
    CHECK(silt_file_writer_open(output, &encoding, all->schema, &writer, &err));
    for (size_t start = 0, count = 0; start < all->rows; start += count) {
        count = 1 + next_random(&seed) % 9000;
        count = SILT_MIN(count, all->rows - start);
        SILT_AUTO(silt_batch) part = silt_batch_new(all->schema, count);
        silt_batch_add_range(part, all, start, count);
        CHECK(writer->write(writer, part, &err));
    }
    CHECK(writer->finish(writer, &err));
    CHECK(output->finish(output, &err));
    size_t columns = all->schema->field_count, done = 0;
    for (size_t i = 0; i < columns; i++) assert_extremes(&writer->extremes[i], all->columns[i]);

    silt_input *input = NULL;
    silt_file_iter *file = NULL;
    CHECK(store->ops->open(store, "f", &input, &err));
    CHECK(silt_file_read(input, SILT_PARQUET, &(silt_file_request){.schema = all->schema}, &file,
                         &err));
    SILT_AUTO(silt_iter) rows = &file->iter;
    for (;;) {
        SILT_AUTO(silt_batch) read = NULL;
        CHECK(silt_iter_next(rows, &read, &err));
        if (!read) break;
        for (size_t i = 0; i < columns; i++) {
            for (size_t row = 0; row < read->rows; row++) {
                if (silt_column_compare(read->columns[i], row, all->columns[i], done + row)) {
                    fail_msg("column %s differs in row %zu", all->schema->fields[i].name,
                             done + row);
                }
            }
        }
        done += read->rows;
    }
    assert_int_equal(done, all->rows);
    return output->size;
}

static silt_batch *rows_of(const silt_type *row, size_t count, pattern *choose) {
    silt_batch *batch = silt_batch_new(row, count);
    for (uint64_t seed = 1; batch->rows < count; batch->rows++) {
        int64_t number = choose(batch->rows, next_random(&seed));
        for (size_t i = 0; i < row->field_count; i++) add_value(batch->columns[i], number);
    }
    return batch;
}

static const silt_encoding plain = {.block_bytes = 1 << 30};

TEST(every_type_reads_back_however_its_values_repeat) {
    const silt_type *flat = row_of(
        "a BOOLEAN; b TINYINT; c SMALLINT; d INT; e BIGINT; f FLOAT; g DOUBLE; h DECIMAL(9, 2); "
        "i DECIMAL(25, 2); j BYTES; k TIMESTAMP(3); l TIMESTAMP(6); m TIMESTAMP(9); n INT");
    silt_field fields[14];
    memcpy(fields, flat->fields, sizeof fields);
    fields[13].type = silt_type_array(silt_type_array(silt_type_of(SILT_VARBINARY)));
    pattern *const patterns[] = {constant,          runs_among_few, all_distinct,
                                 null_at_both_ends, null_later,     outgrows_a_dictionary};
    const size_t counts[] = {1, 7, 8, 17, 505, 4097, 80000};
    for (size_t p = 0; p < SILT_COUNT(patterns); p++) {
        for (size_t c = 0; c < SILT_COUNT(counts); c++) {
            SILT_AUTO(silt_batch) all = rows_of(silt_type_row(fields, 14), counts[c], patterns[p]);
            write_and_read(all, plain, p);
        }
    }
    SILT_AUTO(silt_batch) all = rows_of(silt_type_row(fields, 14), 30000, outgrows_a_dictionary);
    write_and_read(all, (silt_encoding){.codec = SILT_ZSTD, .block_bytes = 1 << 16}, 0);
}

TEST(one_row_may_hold_more_values_than_a_page_or_a_dictionary) {
    silt_field field = {.name = "a", .type = silt_type_array(silt_type_of(SILT_INT))};
    SILT_AUTO(silt_batch) all = silt_batch_new(silt_type_row(&field, 1), 0);
    for (; all->rows < 1000; all->rows++) {
        size_t count = all->rows == 600 ? 200000 : 30;
        for (size_t i = 0; i < count; i++) silt_column_add_int(all->columns[0]->children[0], i);
        silt_column_end_value(all->columns[0]);
    }
    write_and_read(all, plain, 0);
}

static int64_t ten_thousand(size_t row, uint64_t random) {
    return (void)row, (int64_t)(random % 10000);
}

static int64_t row_number(size_t row, uint64_t random) {
    return (void)random, (int64_t)row;
}

TEST(a_dictionary_is_used_only_where_it_is_smaller) {
    SILT_AUTO(silt_batch) few = rows_of(row_of("a BIGINT"), 100000, ten_thousand);
    SILT_AUTO(silt_batch) distinct = rows_of(row_of("a BIGINT"), 100000, row_number);
    assert_in_range(write_and_read(few, plain, 0), 0, 10000 * 8 + 100000 * 14 / 8 + 1000);
    assert_in_range(write_and_read(distinct, plain, 0), 0, 100000 * 8 + 1000);
}

TEST(a_column_that_repeats_another_is_written_in_both_places) {
    SILT_AUTO(silt_batch) all = rows_of(row_of("a BYTES; b INT; c BYTES"), 50000, all_distinct);
    silt_encoding encoding = {
        .block_bytes = 1 << 18, .repeated = &(size_t){2}, .repeated_count = 1};
    write_and_read(all, encoding, 0);
}

static silt_status read_as(const char *stored, const char *value, const char *wanted) {
    SILT_AUTO(silt_batch) batch = batch_of(row_of(stored), value);
    SILT_AUTO(silt_store) store = NULL;
    SILT_AUTO(silt_output) output = NULL;
    SILT_AUTO(silt_file_writer) writer = NULL;
    CHECK(silt_store_open(scratch_directory(), NULL, &store, &err));
    CHECK(store->ops->create(store, "f", &output, &err));
    CHECK(silt_file_writer_open(output, &(silt_encoding){.block_bytes = 1 << 18}, batch->schema,
                                &writer, &err));
    CHECK(writer->write(writer, batch, &err));
    CHECK(writer->finish(writer, &err));
    CHECK(output->finish(output, &err));
    silt_input *input = NULL;
    silt_file_iter *file = NULL;
    CHECK(store->ops->open(store, "f", &input, &err));
    CHECK(silt_file_read(input, SILT_PARQUET, &(silt_file_request){.schema = row_of(wanted)}, &file,
                         &err));
    SILT_AUTO(silt_iter) rows = &file->iter;
    SILT_AUTO(silt_batch) read = NULL;
    return silt_iter_next(rows, &read, &err);
}

/* Java's milliseconds reach a thousand times as far as Silt's microseconds. */
TEST(a_stored_number_that_its_type_cannot_hold_is_refused_and_does_not_wrap) {
    CHECK(read_as("c BIGINT", "9223372036854775", "c TIMESTAMP(3)"));
    CHECK_FAILS(read_as("c BIGINT", "9223372036854776", "c TIMESTAMP(3)"), SILT_ECORRUPT,
                "out of the range of TIMESTAMP(3)");
    CHECK(read_as("c INT", "-128", "c TINYINT"));
    CHECK_FAILS(read_as("c INT", "128", "c TINYINT"), SILT_ECORRUPT, "out of the range");
    CHECK_FAILS(read_as("c DECIMAL(20,0)", "10000000000000000000", "c DECIMAL(18,0)"),
                SILT_ECORRUPT, "out of the range");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_back_however_its_values_repeat),
        cmocka_unit_test(one_row_may_hold_more_values_than_a_page_or_a_dictionary),
        cmocka_unit_test(a_dictionary_is_used_only_where_it_is_smaller),
        cmocka_unit_test(a_column_that_repeats_another_is_written_in_both_places),
        cmocka_unit_test(a_stored_number_that_its_type_cannot_hold_is_refused_and_does_not_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
