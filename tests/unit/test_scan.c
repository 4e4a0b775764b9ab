#include "table/meta/version.h"
#include "table/read/split.h"
#include "tables.h"

#define STOCK "id INT; item STRING"

static char *read_changes(fixture *t, int64_t id, silt_change_source source,
                          const silt_filter *filter) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_AUTO(silt_scan) scan = NULL;
    CHECK(silt_snapshot_read(silt_table_layout(t->table), id, &snapshot, &err));
    CHECK(silt_scan_open_changes(t->table, &snapshot, source, filter, &scan, &err));
    silt_buf text = {0};
    for (size_t split = 0; split < silt_scan_split_count(scan); split++) {
        SILT_AUTO(silt_iter) rows = NULL;
        CHECK(silt_scan_read(scan, split, (size_t[]){1, 0}, 2, &rows, &err));
        for (;;) {
            SILT_AUTO(silt_batch) batch = NULL;
            CHECK(silt_iter_next(rows, &batch, &err));
            if (!batch) break;
            for (size_t row = 0; row < batch->rows; row++) {
                silt_buf_printf(&text, "%s%s ", text.size ? "; " : "",
                                silt_change_name(silt_batch_change(batch, row)));
                print_row(batch, row, &text);
            }
        }
    }
    return silt_buf_take(&text);
}

#define assert_changes(expected, ...)                                                              \
    do {                                                                                           \
        SILT_AUTO_FREE char *actual = read_changes(__VA_ARGS__);                                   \
        assert_string_equal(actual, (expected));                                                   \
    } while (0)

TEST(one_snapshots_changes_come_in_order_with_their_kinds) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1; changelog-producer=input");
    commit_rows(&t, "1,bolt; 2,nut");
    commit_rows(&t, "-U 1,bolt; +U 1,screw; -D 2,nut");
    commit_rows(&t, "+U 1,rivet");
    assert_changes("-U bolt,1; +U screw,1; -D nut,2", &t, 2, SILT_CHANGELOG_FILES, NULL);
    assert_changes("+U screw,1; -D nut,2", &t, 2, SILT_DELTA_FILES, NULL);
    assert_changes("+U rivet,1", &t, 3, SILT_DELTA_FILES, NULL);

    /* A reader that has seen the bolt must learn that it has become something else. */
    SILT_AUTO(silt_batch) values = batch_of(row_of(STOCK), "2,bolt");
    silt_filter by_key = {.kind = SILT_FILTER_IN, .field = 0, .values = values->columns[0]};
    silt_filter by_item = {.kind = SILT_FILTER_IN, .field = 1, .values = values->columns[1]};
    assert_changes("", &t, 3, SILT_DELTA_FILES, &by_key);
    assert_changes("+U rivet,1", &t, 3, SILT_DELTA_FILES, &by_item);
}

enum { KEYS = 300000 };

static void commit_multiples(fixture *t, int step, silt_change change) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    for (int id = 0; id < KEYS;) {
        SILT_AUTO(silt_batch) batch = silt_batch_new(silt_table_schema(t->table)->row, 0);
        for (; id < KEYS && batch->rows < SILT_BATCH_ROWS; id += step) {
            SILT_APPEND(int32_t, batch->columns[0], id);
            SILT_APPEND(int32_t, batch->columns[1], step);
            silt_batch_end_row(batch, change);
        }
        CHECK(silt_writer_write(writer, batch, &err));
    }
    commit(writer);
}

/* One bucket whose files all overlap, for four cores. */
static void check_divided_merge(const char *options) {
    SILT_LOCAL(fixture) t = fixture_of("id INT; step INT", "id", "", options);
    commit_multiples(&t, 1, SILT_INSERT);
    commit_multiples(&t, 100, SILT_UPDATE_AFTER);
    commit_multiples(&t, 1000, SILT_DELETE);
    const silt_layout *layout = silt_table_layout(t.table);
    SILT_LOCAL(silt_version) version = {0};
    CHECK(silt_version_load_latest(layout, &version, NULL, &err));
    SILT_LOCAL(silt_splits) splits = {0};
    SILT_PUSH(&splits, (silt_split){.kind = SILT_SPLIT_MERGED});
    silt_files_add_all(&splits.items[0].files, version.buckets.entries.items[0].value);
    CHECK(silt_splits_divide(layout, 4, &splits, &err));
    assert_int_equal(splits.count, 4);

    int32_t next = 1;
    SILT_EACH(split, &splits) {
        int32_t first = next;
        SILT_AUTO(silt_iter) rows =
            silt_split_read(layout, split, &(silt_columns){(size_t[]){0, 1}, 2, 2}, false);
        for (;;) {
            SILT_AUTO(silt_batch) batch = NULL;
            CHECK(silt_iter_next(rows, &batch, &err));
            if (!batch) break;
            for (size_t row = 0; row < batch->rows; row++, next += next % 1000 == 999 ? 2 : 1) {
                assert_int_equal(SILT_VALUES(int32_t, batch->columns[0])[row], next);
                assert_int_equal(SILT_VALUES(int32_t, batch->columns[1])[row],
                                 next % 100 ? 1 : 100);
            }
        }
        assert_int_in_range(next - first, KEYS / 8, KEYS / 2);
    }
    assert_int_equal(next, KEYS + 1);
}

TEST(a_large_merge_is_divided_where_files_start) {
    check_divided_merge("bucket=1; write-only=true; target-file-size=32kb; file.compression=none");
}

TEST(a_large_merge_is_divided_where_blocks_start) {
    check_divided_merge("bucket=1; write-only=true; file.block-size=32kb; file.compression=none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_snapshots_changes_come_in_order_with_their_kinds),
        cmocka_unit_test(a_large_merge_is_divided_where_files_start),
        cmocka_unit_test(a_large_merge_is_divided_where_blocks_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
