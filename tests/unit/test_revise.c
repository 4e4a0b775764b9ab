/* What happens when another writer commits between an update's read and its commit. */
#include "tables.h"

#define STOCK "shop INT; id INT; count INT"

/* Commits the rows as a revision of what the table held before `meanwhile`. */
static silt_status revise(fixture *t, const char *rows, void (*meanwhile)(fixture *)) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    SILT_AUTO(silt_scan) scan = NULL;
    CHECK(silt_scan_open_for_update(t->table, &scan, &err));
    meanwhile(t);
    CHECK(silt_writer_revise(writer, scan, &err));
    write_rows(writer, t, rows);
    silt_error cause;
    return silt_writer_commit(writer, (silt_commit_request){0}, &cause);
}

static void write_same_shop(fixture *t) {
    commit_rows(t, "1,1,50");
}

static void write_other_shop(fixture *t) {
    commit_rows(t, "2,1,7");
}

static void compact(fixture *t) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    CHECK(silt_writer_request_compaction(writer, NULL, true, &err));
    commit(writer);
}

static void empty(fixture *t) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    CHECK(silt_writer_overwrite(writer, NULL, false, &err));
    commit(writer);
}

TEST(an_update_never_displaces_a_newer_row) {
    const char *const options[] = {"bucket=2", "bucket=-1", "deletion-vectors.enabled=true"};
    for (size_t i = 0; i < SILT_COUNT(options); i++) {
        SILT_LOCAL(fixture) t = fixture_of(STOCK, "shop,id", "shop", options[i]);
        commit_rows(&t, "1,1,5");
        assert_int_equal(revise(&t, "+U 1,1,6", write_same_shop), SILT_ECONFLICT);
        assert_rows(&t, "1,1,50");
        assert_int_equal(revise(&t, "+U 1,1,51", write_other_shop), SILT_OK);
        assert_int_equal(revise(&t, "+U 1,1,52", compact), SILT_OK);
        assert_rows(&t, "1,1,52; 2,1,7");
        assert_int_equal(revise(&t, "+U 1,1,53", empty), SILT_ECONFLICT);
        assert_rows(&t, "");
    }
}

TEST(without_a_key_new_rows_stay_and_rewritten_files_conflict) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "", "shop", "");
    commit_rows(&t, "1,1,5");
    assert_int_equal(revise(&t, "1,1,6", write_same_shop), SILT_OK);
    assert_rows(&t, "1,1,50; 1,1,6");
    assert_int_equal(revise(&t, "1,1,7", compact), SILT_ECONFLICT);
    assert_rows(&t, "1,1,50; 1,1,6");
    assert_int_equal(revise(&t, "1,1,7", empty), SILT_ECONFLICT);
    assert_rows(&t, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_update_never_displaces_a_newer_row),
        cmocka_unit_test(without_a_key_new_rows_stay_and_rewritten_files_conflict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
