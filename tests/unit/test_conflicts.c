/* A commit that would lose another writer's rows fails, and leaves nothing behind. */
#include "tables.h"

#define COLUMNS "p INT; id INT; v STRING"

static void assert_conflicts(silt_writer *writer) {
    CHECK_FAILS(silt_writer_commit(writer, (silt_commit_request){0}, &err), SILT_ECONFLICT,
                "another writer");
    silt_writer_free(writer);
}

static silt_writer *overwrite_with(fixture *t, const char *rows) {
    silt_writer *writer = open_writer(t);
    CHECK(silt_writer_overwrite(writer, NULL, true, &err));
    write_rows(writer, t, rows);
    return writer;
}

static silt_writer *revise_with(fixture *t, const char *rows) {
    SILT_AUTO(silt_scan) scan = NULL;
    CHECK(silt_scan_open_for_update(t->table, &scan, &err));
    silt_writer *writer = open_writer(t);
    CHECK(silt_writer_revise(writer, scan, &err));
    write_rows(writer, t, rows);
    return writer;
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
    commit(writer);
    silt_writer_free(writer);
    assert_rows(&t, "1,2,new; 2,1,old; 2,3,rival");
}

TEST(a_revision_conflicts_with_new_rows_but_not_with_a_compaction) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "id", "", "bucket=1");
    commit_rows(&t, "0,1,old");
    silt_writer *writer = revise_with(&t, "+U 0,1,revised");
    commit_rows(&t, "0,1,rival");
    assert_conflicts(writer);
    assert_rows(&t, "0,1,rival");

    writer = revise_with(&t, "+U 0,1,revised");
    compact(&t);
    commit(writer);
    silt_writer_free(writer);
    assert_rows(&t, "0,1,revised");
}

TEST(a_revision_of_appended_rows_needs_its_files_to_be_there_still) {
    SILT_LOCAL(fixture) t = fixture_of(COLUMNS, "", "", "");
    commit_rows(&t, "0,1,a");
    commit_rows(&t, "0,2,b");
    silt_writer *writer = revise_with(&t, "0,2,b");
    compact(&t);
    assert_conflicts(writer);
    assert_rows(&t, "0,1,a; 0,2,b");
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
        cmocka_unit_test(a_revision_conflicts_with_new_rows_but_not_with_a_compaction),
        cmocka_unit_test(a_revision_of_appended_rows_needs_its_files_to_be_there_still),
        cmocka_unit_test(rows_for_another_number_of_buckets_are_not_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
