/* A commit that would lose another writer's rows fails, and leaves nothing behind. */
#include "tables.h"

#define COLUMNS "p INT; id INT; v STRING"

static void assert_conflicts(silt_writer *writer) {
    CHECK_FAILS(silt_writer_commit(writer, (silt_commit_request){0}, &err), SILT_ECONFLICT,
                "another writer");
    silt_writer_free(writer);
}

static void assert_commits(silt_writer *writer) {
    commit(writer);
    silt_writer_free(writer);
}

static silt_writer *overwrite_with(fixture *t, const char *rows) {
    silt_writer *writer = open_writer(t);
    CHECK(silt_writer_overwrite(writer, NULL, true, &err));
    write_rows(writer, t, rows);
    return writer;
}

static silt_writer *revise_scanned(fixture *t, silt_scan *scan, const char *rows) {
    silt_writer *writer = open_writer(t);
    CHECK(silt_writer_revise(writer, scan, &err));
    write_rows(writer, t, rows);
    return writer;
}

static silt_writer *revise_with(fixture *t, const char *rows) {
    SILT_AUTO(silt_scan) scan = NULL;
    CHECK(silt_scan_open_for_update(t->table, &scan, &err));
    return revise_scanned(t, scan, rows);
}

static void empty(fixture *t) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    CHECK(silt_writer_overwrite(writer, NULL, false, &err));
    commit(writer);
}

static void compact(fixture *t) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    CHECK(silt_writer_request_compaction(writer, NULL, true, &err));
    commit(writer);
}

TEST(an_overwrite_conflicts_only_with_rows_in_its_partitions) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "p,id", "p", "bucket=1");
    commit_rows(&t, "1,1,old; 2,1,old");
    silt_writer *writer = overwrite_with(&t, "1,2,new");
    commit_rows(&t, "1,3,rival");
    assert_conflicts(writer);
    assert_rows(&t, "1,1,old; 1,3,rival; 2,1,old");
    assert_int_equal(count_files(&t, "p=1/bucket-0"), 2);

    writer = overwrite_with(&t, "1,2,new");
    commit_rows(&t, "2,3,rival");
    assert_commits(writer);
    assert_rows(&t, "1,2,new; 2,1,old; 2,3,rival");
}

TEST(an_update_never_displaces_a_newer_row) {
    const char *const options[] = {"bucket=2", "bucket=-1", "deletion-vectors.enabled=true"};
    for (size_t i = 0; i < SILT_COUNT(options); i++) {
        SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "p,id", "p", options[i]);
        commit_rows(&t, "1,1,old");
        silt_writer *writer = revise_with(&t, "+U 1,1,revised");
        commit_rows(&t, "1,1,rival");
        assert_conflicts(writer);
        assert_rows(&t, "1,1,rival");

        writer = revise_with(&t, "+U 1,1,revised");
        commit_rows(&t, "2,1,rival");
        compact(&t);
        assert_commits(writer);
        assert_rows(&t, "1,1,revised; 2,1,rival");

        writer = revise_with(&t, "+U 1,1,again");
        empty(&t);
        assert_conflicts(writer);
        assert_rows(&t, "");
    }
}

TEST(without_a_key_new_rows_stay_and_rewritten_files_conflict) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "", "p", "");
    commit_rows(&t, "1,1,old");
    silt_writer *writer = revise_with(&t, "1,1,revised");
    commit_rows(&t, "1,1,rival");
    assert_commits(writer);
    assert_rows(&t, "1,1,revised; 1,1,rival");

    writer = revise_with(&t, "1,1,again");
    compact(&t);
    assert_conflicts(writer);
    assert_rows(&t, "1,1,revised; 1,1,rival");

    writer = revise_with(&t, "1,1,again");
    empty(&t);
    assert_conflicts(writer);
    assert_rows(&t, "");
}

TEST(an_update_conflicts_with_a_row_between_its_read_and_its_writers_start) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "id", "", "bucket=1");
    commit_rows(&t, "0,1,old");
    SILT_AUTO(silt_scan) scan = NULL;
    CHECK(silt_scan_open_for_update(t.table, &scan, &err));
    commit_rows(&t, "0,1,rival");
    assert_conflicts(revise_scanned(&t, scan, "+U 0,1,revised"));
    assert_rows(&t, "0,1,rival");
}

TEST(rows_for_another_number_of_buckets_are_not_committed) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "id", "", "bucket=1");
    silt_writer *writer = open_writer(&t);
    write_rows(writer, &t, "0,1,a");
    SILT_AUTO(silt_table) other = NULL;
    CHECK(silt_catalog_open_table(t.catalog, "default", "t", NULL, &other, &err));
    CHECK(silt_table_alter(other, &(silt_alteration){SILT_SET_OPTION, "bucket", .text = "4"}, 1,
                           &err));
    assert_conflicts(writer);
    assert_rows(&t, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overwrite_conflicts_only_with_rows_in_its_partitions),
        cmocka_unit_test(an_update_never_displaces_a_newer_row),
        cmocka_unit_test(without_a_key_new_rows_stay_and_rewritten_files_conflict),
        cmocka_unit_test(an_update_conflicts_with_a_row_between_its_read_and_its_writers_start),
        cmocka_unit_test(rows_for_another_number_of_buckets_are_not_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
