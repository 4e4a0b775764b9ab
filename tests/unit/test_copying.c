/* Compaction copies the blocks of files that overlap nothing, and must then describe its result as
 * if it had read them. */
#include "table/meta/version.h"
#include "table/read/bounds.h"
#include "tables.h"

#define COLUMNS "id INT; twice BIGINT"

enum { LARGE = 70000, LAST = 2 * LARGE + 19 };

static void commit_range(fixture *t, int first, int end, silt_change last_change) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    SILT_AUTO(silt_batch) batch = silt_batch_new(silt_table_schema(t->table)->row, 0);
    for (int id = first; id < end; id++) {
        SILT_APPEND(int32_t, batch->columns[0], id);
        if (id % 1000 == 5) {
            silt_column_add_null(batch->columns[1]);
        } else {
            SILT_APPEND(int64_t, batch->columns[1], 2 * id);
        }
        silt_batch_end_row(batch, id + 1 == end ? last_change : SILT_INSERT);
    }
    CHECK(silt_writer_write(writer, batch, &err));
    commit(writer);
}

static void list_files(fixture *t, silt_files *out) {
    SILT_LOCAL(silt_version) version = {0};
    CHECK(silt_version_load_latest(silt_table_layout(t->table), &version, NULL, &err));
    SILT_EACH(bucket, &version.buckets.entries) silt_files_add_all(out, bucket->value);
    silt_files_sort_by_sequence(out);
}

static void read_file(fixture *t, const silt_file *file, silt_buf *out) {
    const silt_layout *layout = silt_table_layout(t->table);
    SILT_AUTO_FREE char *path = NULL;
    CHECK(silt_file_path(layout, file, &path, &err));
    CHECK(silt_store_read(layout->store, path, out, &err));
}

/* Large, small, large and small files. */
static void fill(fixture *t, silt_change last_change_of_third) {
    commit_range(t, 0, LARGE, SILT_INSERT);
    commit_range(t, LARGE, LARGE + 10, SILT_INSERT);
    commit_range(t, LARGE + 10, 2 * LARGE + 10, last_change_of_third);
    commit_range(t, 2 * LARGE + 10, LAST + 1, SILT_INSERT);
}

/* Checks that the rows stay, and which of the files are found again whole, as "1010". */
static silt_file *compact(fixture *t, const char *expected_copies) {
    SILT_LOCAL(silt_files) before = {0};
    SILT_LOCAL(silt_files) after = {0};
    SILT_AUTO_FREE char *rows = read_rows(t);
    list_files(t, &before);
    SILT_AUTO(silt_writer) writer = open_writer(t);
    CHECK(silt_writer_request_compaction(writer, NULL, true, &err));
    commit(writer);
    assert_rows(t, rows);
    list_files(t, &after);
    assert_int_equal(after.count, 1);
    SILT_LOCAL(silt_buf) result = {0};
    SILT_LOCAL(silt_buf) copies = {0};
    read_file(t, after.items[0], &result);
    SILT_EACH(file, &before) {
        SILT_LOCAL(silt_buf) bytes = {0};
        read_file(t, *file, &bytes);
        uint32_t footer = 0;
        memcpy(&footer, bytes.data + bytes.size - 8, 4);
        bool is_found = memmem(result.data, result.size, bytes.data + 4, bytes.size - footer - 12);
        silt_buf_add_char(&copies, is_found && (*file)->rows >= LARGE ? '1' : '0');
    }
    assert_string_equal(silt_buf_text(&copies), expected_copies);
    return silt_file_ref(after.items[0]);
}

static void assert_bounds(fixture *t, const silt_file *file, size_t column, int greatest) {
    SILT_LOCAL(silt_bounds) bounds = silt_bounds_in_file(silt_table_layout(t->table), file, column);
    assert_non_null(bounds.ends);
    assert_int_equal(silt_column_int(bounds.ends, 0), 0);
    assert_int_equal(silt_column_int(bounds.ends, 1), greatest);
}

TEST(large_files_are_copied_between_small_ones_and_described_in_full) {
    const char *const keys[] = {"id", ""};
    for (size_t i = 0; i < SILT_COUNT(keys); i++) {
        SILT_LOCAL(fixture) t = fixture_of(COLUMNS, keys[i], "", i ? "" : "bucket=1");
        fill(&t, SILT_INSERT);
        SILT_AUTO(silt_file) file = compact(&t, "1010");
        assert_int_equal(file->rows, LAST + 1);
        assert_int_equal(file->min_sequence, 0);
        assert_int_equal(file->max_sequence, LAST);
        assert_int_equal(file->retractions, 0);
        assert_int_equal(file->value_stats.null_counts[1], 141);
        assert_bounds(&t, file, 0, LAST);
        assert_bounds(&t, file, 1, 2 * LAST);
    }
}

TEST(a_file_with_a_delete_to_drop_is_written_anew) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "id", "", "bucket=1");
    fill(&t, SILT_DELETE);
    SILT_AUTO(silt_file) file = compact(&t, "1000");
    assert_int_equal(file->rows, LAST);
}

static void set_option(fixture *t, const char *key, const char *value) {
    silt_alteration change = {.kind = SILT_SET_OPTION, .name = key, .text = value};
    CHECK(silt_table_alter(t->table, &change, 1, &err));
}

TEST(files_of_an_older_schema_are_written_anew) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "id", "", "bucket=1");
    fill(&t, SILT_INSERT);
    set_option(&t, "file.compression", "snappy");
    silt_file_free(compact(&t, "0000"));
}

TEST(what_is_not_known_of_a_copied_file_stays_unknown) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "id", "", "bucket=1");
    SILT_LOCAL(silt_options) hints = {0};
    silt_options_set(&hints, "metadata.stats-mode", "none");
    silt_table *usual = t.table;
    CHECK(silt_catalog_open_table(t.catalog, "default", "t", &hints, &t.table, &err));
    commit_range(&t, 0, LARGE, SILT_INSERT);
    silt_table_free(t.table);
    t.table = usual;
    commit_range(&t, LARGE, LARGE + 10, SILT_INSERT);
    SILT_AUTO(silt_file) file = compact(&t, "10");
    SILT_LOCAL(silt_bounds) bounds = silt_bounds_in_file(silt_table_layout(t.table), file, 1);
    assert_null(bounds.ends);
    assert_int_equal(file->value_stats.null_counts[1], -1);
    assert_bounds(&t, file, 0, LARGE + 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_files_are_copied_between_small_ones_and_described_in_full),
        cmocka_unit_test(a_file_with_a_delete_to_drop_is_written_anew),
        cmocka_unit_test(files_of_an_older_schema_are_written_anew),
        cmocka_unit_test(what_is_not_known_of_a_copied_file_stays_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
