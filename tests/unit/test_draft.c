#include "tables.h"

#define STOCK "id INT; item STRING"

static const silt_scope all_rows = {.kind = SILT_ALL_ROWS};

static void publish(silt_writer *writer, silt_draft *draft, silt_scope scope) {
    CHECK(silt_draft_apply(draft, scope, NULL, &err));
    CHECK(silt_writer_commit(writer, (silt_commit_request){0}, &err));
    silt_draft_tidy(draft);
}

TEST(only_the_difference_is_committed) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=3");
    commit_rows(&t, "1,same; 2,old; 3,gone; 4,same");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_AUTO(silt_draft) draft = open_draft(writer);
    draft_rows(draft, "1,same; 2,new; 4,same; 5,new; 6,brief; -D 6,brief");
    publish(writer, draft, all_rows);
    assert_rows(&t, "1,same; 2,new; 4,same; 5,new");
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    CHECK(silt_snapshot_read_latest(silt_table_layout(t.table), &snapshot, &err));
    assert_int_equal(snapshot.kind, SILT_APPEND_COMMIT);
    assert_int_equal(snapshot.delta_rows, 3);
}

TEST(rows_out_of_scope_go_on_changing) {
    SILT_LOCAL(fixture) t = fixture_of("shard STRING; id INT; v INT", "shard,id", "", "bucket=2");
    commit_rows(&t, "a,1,1; a,2,2; b,1,1; b,2,2");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_AUTO(silt_draft) draft = open_draft(writer);
    draft_rows(draft, "a,2,20; a,3,30");
    write_rows(writer, &t, "b,3,3");
    commit(writer);
    assert_rows(&t, "a,1,1; a,2,2; b,1,1; b,2,2; b,3,3");
    write_rows(writer, &t, "-D b,1,1");
    publish(writer, draft, (silt_scope){SILT_ROWS_WITH_VALUE, "shard", "a"});
    assert_rows(&t, "a,2,20; a,3,30; b,2,2; b,3,3");
}

static json_t *save_rows(fixture *t, const json_t *earlier, const char *rows) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    SILT_AUTO(silt_draft) draft = open_draft(writer);
    json_t *receipt = NULL;
    if (earlier) CHECK(silt_draft_restore(draft, earlier, &err));
    draft_rows(draft, rows);
    CHECK(silt_draft_save(draft, &receipt, &err));
    silt_draft_tidy(draft);
    draft_rows(draft, "9,unsaved");
    return receipt;
}

TEST(a_saved_draft_is_taken_up_again_with_its_buckets) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "dynamic-bucket.target-row-num=2");
    SILT_AUTO(json_t) first = save_rows(&t, NULL, "1,a; 2,a; 3,a");
    SILT_AUTO(json_t) second = save_rows(&t, first, "4,b; 3,b; -D 1,a");
    assert_rows(&t, "");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_AUTO(silt_draft) outdated = open_draft(writer);
    CHECK_FAILS(silt_draft_restore(outdated, first, &err), SILT_ENOTFOUND, "manifest-list");
    SILT_AUTO(silt_draft) draft = open_draft(writer);
    CHECK(silt_draft_restore(draft, second, &err));
    publish(writer, draft, all_rows);
    commit_rows(&t, "4,c; 2,c");
    assert_rows(&t, "2,c; 3,b; 4,c");
}

TEST(an_abandoned_draft_leaves_no_files) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1");
    SILT_AUTO(json_t) receipt = save_rows(&t, NULL, "1,a");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_AUTO(silt_draft) draft = open_draft(writer);
    CHECK(silt_draft_restore(draft, receipt, &err));
    silt_draft_abandon(draft);
    assert_int_equal(count_files(&t, "bucket-0"), 1);
    silt_draft_tidy(draft);
    assert_int_equal(count_files(&t, "bucket-0") + count_files(&t, "manifest"), 0);
}

TEST(a_rebuild_changes_the_key_and_shuts_out_writers_of_the_old_one) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=2");
    commit_rows(&t, "1,a; 2,b");
    fixture other = t;
    CHECK(silt_catalog_open_table(t.catalog, "default", "t", NULL, &other.table, &err));
    SILT_AUTO(silt_table) other_table = other.table;
    SILT_AUTO(silt_writer) late = open_writer(&other);
    write_rows(late, &other, "3,late");

    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_LOCAL(silt_schema) definition = {.row = row_of("id BIGINT; item STRING; n INT")};
    silt_strings_split(&definition.primary_keys, "item,n", ',');
    SILT_AUTO(silt_draft) draft = NULL;
    CHECK(silt_draft_open(writer, &definition, &draft, &err));
    draft_rows(draft, "1,a,1; 1,a,2");
    assert_rows(&t, "1,a; 2,b");
    publish(writer, draft, all_rows);
    CHECK_FAILS(silt_writer_commit(late, (silt_commit_request){0}, &err), SILT_ECONFLICT, "key");
    commit_rows(&t, "7,a,2");
    assert_rows(&t, "1,a,1; 7,a,2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_difference_is_committed),
        cmocka_unit_test(rows_out_of_scope_go_on_changing),
        cmocka_unit_test(a_saved_draft_is_taken_up_again_with_its_buckets),
        cmocka_unit_test(an_abandoned_draft_leaves_no_files),
        cmocka_unit_test(a_rebuild_changes_the_key_and_shuts_out_writers_of_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
