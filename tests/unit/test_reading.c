/* The inner loops of reading, against what was written: Parquet's decoder, gathering and merging.
 */
#include "column/repair.h"
#include "format/parquet/parquet.h"
#include "format/parquet/runs.h"
#include "table/read/merge.h"
#include "tables.h"

static void add_value(silt_column *column, uint64_t number) {
    const silt_type *type = column->type;
    uint64_t bits = next_random(&number);
    if (type->storage == SILT_BYTES) {
        for (size_t size = bits % (bits % 7 ? 20 : 150); size > 0; size--) {
            silt_buf_add_char(&column->bytes, (char)('a' + next_random(&bits) % 26));
        }
        silt_column_end_value(column);
    } else if (silt_type_is_float(type)) {
        silt_column_add_float(column, (double)(int64_t)bits / 7);
    } else if (type->kind == SILT_DECIMAL) {
        silt_column_add_int(column, (silt_i128)(int64_t)bits * 977 % silt_pow10(type->precision));
    } else if (silt_type_is_timestamp(type)) {
        silt_column_add_int(column, ((int64_t)bits >> 24) * 1000);
    } else {
        int unused = 64 - 8 * (int)silt_storage_width(type->storage);
        silt_column_add_int(column, type->kind == SILT_BOOLEAN ? (int64_t)(bits & 1)
                                                               : (int64_t)bits >> unused);
    }
}

/* Each third of the rows has other NULLs: none, scattered ones, and long stretches. The values
 * repeat at first, so that a column begins with a dictionary and may outgrow it. */
static silt_batch *random_batch(const silt_type *row, size_t rows, uint64_t distinct) {
    silt_batch *batch = silt_batch_new(row, rows);
    uint64_t seed = distinct;
    for (; batch->rows < rows; batch->rows++) {
        for (size_t i = 0, third = 3 * batch->rows / rows; i < row->field_count; i++) {
            bool is_null =
                third == 1 ? next_random(&seed) % 3 == 0 : third && batch->rows / 5000 % 2;
            if (is_null && row->fields[i].type->nullable) {
                silt_column_add_null(batch->columns[i]);
            } else {
                add_value(batch->columns[i], next_random(&seed) % (third ? distinct : 3));
            }
        }
    }
    return batch;
}

static void assert_same_value(const silt_column *a, size_t a_row, const silt_column *b,
                              size_t b_row) {
    if (silt_column_compare(a, a_row, b, b_row)) fail_msg("%s differs", silt_type_name(a->type));
    if (!silt_column_is_null(a, a_row)) return;
    assert_true(a->type->storage == SILT_BYTES ? silt_column_bytes(a, a_row).size == 0
                                               : silt_column_float(a, a_row) == 0);
}

static void assert_counts_nulls(const silt_column *column) {
    size_t nulls = 0;
    for (size_t row = 0; row < column->length; row++) nulls += silt_column_is_null(column, row);
    assert_int_equal(column->null_count, nulls);
    assert_int_equal(column->validity != NULL, nulls > 0);
}

typedef struct {
    silt_output output;
    silt_buf bytes;
} memory_output;

static silt_status write_to_memory(silt_output *self, const void *bytes, size_t size,
                                   silt_error *error) {
    (void)error;
    silt_buf_add(&((memory_output *)self)->bytes, bytes, size);
    self->size += (int64_t)size;
    return SILT_OK;
}

static silt_buf file_of(const silt_batch *batch, silt_codec codec) {
    memory_output memory = {.output.write = write_to_memory};
    silt_encoding encoding = {.codec = codec, .zstd_level = 1, .block_bytes = 1 << 27};
    SILT_AUTO(silt_file_writer) writer = NULL;
    CHECK(silt_file_writer_open(&memory.output, &encoding, batch->schema, &writer, &err));
    for (size_t row = 0; row < batch->rows; row += 3001) {
        SILT_AUTO(silt_batch) part = silt_batch_new(batch->schema, 0);
        silt_batch_add_range(part, batch, row, SILT_MIN(3001, batch->rows - row));
        CHECK(writer->write(writer, part, &err));
        if (row == 3001) CHECK(writer->end_block(writer, &err));
    }
    CHECK(writer->finish(writer, &err));
    return memory.bytes;
}

typedef struct {
    silt_input input;
    const silt_buf *bytes;
    bool garbles; /* the next read */
} memory_input;

static silt_status read_from_memory(silt_input *self, int64_t offset, void *bytes, size_t size,
                                    silt_error *error) {
    (void)error;
    memory_input *memory = (memory_input *)self;
    memcpy(bytes, memory->bytes->data + offset, size);
    if (memory->garbles) memset(bytes, 0xff, size);
    memory->garbles = false;
    return SILT_OK;
}

static void leave_input(silt_input *self) {
}

static void assert_reads_as(const silt_buf *file, const silt_batch *expected, size_t garbled_row) {
    memory_input memory = {{read_from_memory, leave_input, (int64_t)file->size, "memory"}, file};
    silt_file_iter *reader = NULL;
    CHECK(silt_parquet_read(&memory.input, &(silt_file_request){expected->schema}, &reader, &err));
    SILT_AUTO(silt_iter) rows = &reader->iter;
    for (size_t start = 0; start < expected->rows;) {
        SILT_AUTO(silt_batch) batch = NULL;
        CHECK(silt_iter_next(rows, &batch, &err));
        for (size_t i = 0; i < expected->schema->field_count; i++) {
            for (size_t row = 0; row < batch->rows; row++) {
                assert_same_value(batch->columns[i], row, expected->columns[i], start + row);
            }
            assert_counts_nulls(batch->columns[i]);
        }
        memory.garbles |= garbled_row - start < batch->rows;
        start += batch->rows;
    }
    assert_false(memory.garbles);
}

static const silt_type *every_type(void) {
    return row_of("a BOOLEAN; b TINYINT; c SMALLINT; d INT; e BIGINT; f FLOAT; g DOUBLE; h STRING; "
                  "i DECIMAL(7, 2); j DECIMAL(18, 2); k DECIMAL(21, 2); l TIMESTAMP(3); "
                  "m TIMESTAMP(6); n TIMESTAMP(9); o DATE; p BYTES; q BIGINT NOT NULL");
}

/* Only the library reads LZ4. */
TEST(parquet_reads_back_the_same_with_either_decoder) {
    static const uint64_t distinct[] = {1, 300, UINT64_MAX};
    static const silt_codec codecs[] = {SILT_ZSTD, SILT_SNAPPY, SILT_UNCOMPRESSED, SILT_LZ4};
    for (size_t i = 0; i < SILT_COUNT(distinct); i++) {
        SILT_AUTO(silt_batch) batch = random_batch(every_type(), 20000, distinct[i]);
        for (size_t k = 0; k < SILT_COUNT(codecs); k++) {
            SILT_LOCAL(silt_buf) file = file_of(batch, codecs[k]);
            assert_reads_as(&file, batch, SIZE_MAX);
        }
    }
}

TEST(the_library_reads_on_from_the_row_at_which_silts_decoder_gives_up) {
    SILT_AUTO(silt_batch) batch = random_batch(row_of("a STRING; b BIGINT"), 300000, UINT64_MAX);
    SILT_LOCAL(silt_buf) file = file_of(batch, SILT_ZSTD);
    assert_reads_as(&file, batch, SIZE_MAX);
    assert_reads_as(&file, batch, 120000);
}

TEST(packed_runs_of_every_width_are_read_in_any_steps) {
    enum { COUNT = 56 };
    for (uint64_t width = 0, seed = 1; width <= 32; width++) {
        uint8_t bytes[1 + COUNT * 4 + 8] = {COUNT / 8 * 2 + 1};
        uint32_t expected[COUNT], actual[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            expected[i] = (uint32_t)(next_random(&seed) % (1UL << width));
            for (size_t bit = 0, at = i * width; bit < width; bit++, at++) {
                bytes[1 + at / 8] |= (uint8_t)((expected[i] >> bit & 1) << at % 8);
            }
        }
        for (size_t first = 0; first < COUNT; first++) {
            silt_runs runs = {.rest = {(char *)bytes, 1 + COUNT / 8 * width}, .width = width};
            assert_true(silt_runs_read(&runs, actual, first));
            assert_true(silt_runs_read(&runs, actual + first, COUNT - first));
            assert_memory_equal(actual, expected, sizeof expected);
            assert_false(silt_runs_read(&runs, actual, 1));
        }
    }
}

TEST(gathering_gives_the_chosen_rows_whether_they_lie_apart_or_together) {
    enum { ROWS = 900 };
    SILT_AUTO(silt_batch) first = random_batch(every_type(), ROWS, 1000);
    SILT_AUTO(silt_batch) second = random_batch(every_type(), ROWS, 2000);
    const silt_batch *sources[] = {first, second};
    for (uint64_t together = 1, seed = 1; together < 1000; together *= 5) {
        silt_row_ref rows[ROWS], at = {0, 0};
        for (size_t i = 0; i < ROWS; i++) {
            if (++at.row == ROWS || next_random(&seed) % together == 0) {
                at = (silt_row_ref){next_random(&seed) % 2, next_random(&seed) % ROWS};
            }
            rows[i] = at;
        }
        SILT_AUTO(silt_batch) batch = silt_batch_gather(sources, 2, rows, ROWS);
        for (size_t k = 0; k < batch->schema->field_count; k++) {
            for (size_t i = 0; i < ROWS; i++) {
                const silt_column *source = sources[rows[i].source]->columns[k];
                assert_same_value(batch->columns[k], i, source, rows[i].row);
            }
            assert_counts_nulls(batch->columns[k]);
        }
    }
}

TEST(text_is_repaired_also_where_a_character_is_split_between_values) {
    SILT_AUTO(silt_batch) text =
        batch_of(row_of("s STRING"), "+I \xc3\xa9; +I a\xc3; +I \xa9; +I NULL");
    SILT_AUTO(silt_batch) expected = batch_of(text->schema, "+I a\uFFFD; +I \uFFFD; +I NULL");
    assert_null(silt_column_repair(text->columns[0], 0, 1));
    SILT_AUTO(silt_column) repaired = silt_column_repair(text->columns[0], 1, 3);
    for (size_t row = 0; row < 3; row++)
        assert_same_value(repaired, row, expected->columns[0], row);
}

enum { KEYS = 9000 };

/* Some runs have most keys and others few, and some only those of a range. */
static bool run_has(uint64_t run, uint64_t key) {
    uint64_t seed = run * KEYS + key, draw = next_random(&seed) % 1000;
    if (key / 1000 == 4) return run == 0 || draw < 4;
    return (run % 3 != 2 || key < 2500) && draw < (run % 2 ? 150 : 800);
}

typedef struct {
    silt_iter iter;
    const silt_type *type;
    uint64_t run, key, seed;
} run_iter;

/* Its rows are a key, the key's number, and the run as their sequence number. */
static silt_status next_of_run(silt_iter *iter, silt_batch **out, silt_error *error) {
    (void)error;
    run_iter *self = (run_iter *)iter;
    SILT_AUTO(silt_batch) batch = silt_batch_new(self->type, 0);
    size_t rows = 1 + next_random(&self->seed) % 700;
    for (; self->key < KEYS && batch->rows < rows; self->key++) {
        if (!run_has(self->run, self->key)) continue;
        if (batch->columns[0]->type->storage == SILT_BYTES) {
            silt_buf_printf(&batch->columns[0]->bytes, "%010lu", self->key);
            silt_column_end_value(batch->columns[0]);
        } else {
            silt_column_add_int(batch->columns[0], INT64_MAX - (KEYS - 1) + self->key);
        }
        silt_column_add_int(batch->columns[1], self->key);
        silt_column_add_int(batch->columns[2], (self->run * 7 + self->key) % 13);
        silt_batch_end_row(batch, SILT_INSERT);
    }
    if (batch->rows) *out = SILT_TAKE(batch);
    return SILT_OK;
}

static void free_run(silt_iter *iter) {
    free(iter);
}

static void assert_merges(const silt_shape *shape, size_t runs) {
    SILT_AUTO(silt_merger) merger = silt_merger_new(shape);
    for (size_t run = 0; run < runs; run++) {
        run_iter *rows = SILT_NEW(run_iter);
        *rows = (run_iter){{next_of_run, free_run}, shape->type, run, 0, run};
        silt_merger_add(merger, &rows->iter, 0);
    }
    silt_groups groups = {0};
    SILT_AUTO(silt_batch) merged = NULL;
    for (size_t key = 0, group = 0; key < KEYS; key++) {
        size_t versions = 0, last = 0;
        for (size_t run = 0; run < runs; run++) {
            versions += run_has(run, key);
            if (run_has(run, key)) last = SILT_MAX(last, (run * 7 + key) % 13);
        }
        if (!versions) continue;
        if (group == groups.count) {
            CHECK(silt_merger_next(merger, &groups, &err));
            silt_batch_free(SILT_TAKE(merged));
            CHECK(silt_combine(shape, &groups, SILT_DROP_RETRACTIONS, &merged, &err));
            assert_true(groups.count > 0 && groups.count <= SILT_BATCH_ROWS);
            group = 0;
        }
        assert_int_equal(groups.ends[group] - silt_group_start(&groups, group), versions);
        assert_int_equal(silt_column_int(merged->columns[1], group), key);
        assert_int_equal(silt_sequences(merged)[group++], last);
    }
    CHECK(silt_merger_next(merger, &groups, &err));
    assert_int_equal(groups.count, 0);
}

TEST(any_number_of_runs_merges_to_the_last_version_of_each_key) {
    static const char *const tables[] = {"k BIGINT; n INT", "k STRING; n INT"};
    for (size_t i = 0; i < SILT_COUNT(tables); i++) {
        SILT_LOCAL(fixture) lake = fixture_of(tables[i], "k", "", "bucket=1");
        SILT_LOCAL(silt_shape) shape;
        silt_shape_of_table(&shape, silt_table_layout(lake.table));
        for (size_t runs = 1; runs <= 13; runs++) assert_merges(&shape, runs);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parquet_reads_back_the_same_with_either_decoder),
        cmocka_unit_test(the_library_reads_on_from_the_row_at_which_silts_decoder_gives_up),
        cmocka_unit_test(packed_runs_of_every_width_are_read_in_any_steps),
        cmocka_unit_test(gathering_gives_the_chosen_rows_whether_they_lie_apart_or_together),
        cmocka_unit_test(text_is_repaired_also_where_a_character_is_split_between_values),
        cmocka_unit_test(any_number_of_runs_merges_to_the_last_version_of_each_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
