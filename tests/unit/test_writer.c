#include "table/meta/version.h"
#include "tables.h"

#define STOCK "id INT; item STRING"

static void commit_state(silt_writer *writer, const char *state) {
    CHECK(silt_writer_commit(
        writer, (silt_commit_request){.state = state, .finish_compaction = true}, &err));
}

static silt_writer *start_job(fixture *t, const char *expected_state) {
    silt_writer *writer = open_writer(t);
    SILT_LOCAL(silt_ownership) found = {0};
    CHECK(silt_writer_claim(writer, &found, &err));
    assert_string_equal(found.state ? found.state : "none", expected_state);
    return writer;
}

static void load_latest(fixture *t, silt_version *version) {
    CHECK(silt_version_load_latest(silt_table_layout(t->table), version, NULL, &err));
}

static size_t count_live_files(fixture *t) {
    SILT_LOCAL(silt_version) version = {0};
    load_latest(t, &version);
    size_t count = 0;
    SILT_EACH(bucket, &version.buckets.entries) count += ((silt_files *)bucket->value)->count;
    return count;
}

static void write_range(silt_writer *writer, fixture *t, int first, int end) {
    SILT_AUTO(silt_batch) batch = silt_batch_new(silt_table_schema(t->table)->row, 0);
    for (int id = first; id < end; id++) {
        SILT_APPEND(int32_t, batch->columns[0], id);
        silt_column_add_bytes(batch->columns[1], silt_slice_of("a bolt, a nut and a washer"));
        silt_batch_end_row(batch, SILT_INSERT);
    }
    CHECK(silt_writer_write(writer, batch, &err));
}

TEST(the_last_change_of_a_key_wins_within_and_across_commits) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=2");
    commit_rows(&t, "1,bolt; 2,nut; 3,washer; +U 1,screw; -D 3,washer");
    assert_rows(&t, "1,screw; 2,nut");
    commit_rows(&t, "-D 1,screw; 3,rivet; -U 2,nut; +U 2,NULL");
    assert_rows(&t, "2,NULL; 3,rivet");
}

TEST(uncommitted_rows_are_invisible_and_leave_no_files) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1; write-buffer-size=1");
    silt_writer *writer = open_writer(&t);
    for (int i = 0; i < 20; i++) write_rows(writer, &t, "1,bolt");
    assert_true(count_files(&t, "bucket-0") > 0);
    assert_rows(&t, "");
    silt_writer_free(writer);
    assert_int_equal(count_files(&t, "bucket-0"), 0);
}

TEST(null_in_a_not_null_column_is_refused_by_name) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_AUTO(silt_batch) batch = batch_of(row_of(STOCK), "NULL,bolt");
    CHECK_FAILS(silt_writer_write(writer, batch, &err), SILT_EINVALID, "'id' is NOT NULL");
}

TEST(ordered_input_becomes_one_file_however_often_it_is_flushed) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=2");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    for (int first = 0; first < 400000; first += 4000) write_range(writer, &t, first, first + 4000);
    commit(writer);
    assert_int_equal(count_live_files(&t), 2);
}

TEST(the_last_change_of_a_key_wins_in_a_buffer_so_large_that_batches_are_sorted) {
    enum { KEYS = 500, BATCHES = 60 };
    SILT_LOCAL(fixture) t = fixture_of("id INT; n INT", "id", "", "bucket=2");
    SILT_LOCAL(fixture) twin = fixture_of("id INT; n INT", "id", "", "bucket=2");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    const silt_type *row = silt_table_schema(t.table)->row;
    int32_t last[KEYS], n = 0;
    uint64_t seed = 5;
    for (int i = 0; i < BATCHES; i++) {
        SILT_AUTO(silt_batch) batch = silt_batch_new(row, SILT_BATCH_ROWS);
        for (; batch->rows < SILT_BATCH_ROWS; n++) {
            int32_t id = n < KEYS ? n : (int32_t)(next_random(&seed) % KEYS);
            bool deletes = next_random(&seed) % 4 == 0;
            SILT_APPEND(int32_t, batch->columns[0], id);
            SILT_APPEND(int32_t, batch->columns[1], n);
            silt_batch_end_row(batch, deletes ? SILT_DELETE : SILT_INSERT);
            last[id] = deletes ? -1 : n;
        }
        CHECK(silt_writer_write(writer, batch, &err));
    }
    commit(writer);
    SILT_LOCAL(silt_buf) rows = {0};
    for (int id = 0; id < KEYS; id++) {
        if (last[id] >= 0) silt_buf_printf(&rows, "%s%d,%d", rows.size ? "; " : "", id, last[id]);
    }
    commit_rows(&twin, silt_buf_text(&rows));
    SILT_AUTO_FREE char *expected = read_rows(&twin);
    assert_rows(&t, expected);
}

TEST(runs_snapshots_manifests_and_files_stay_bounded) {
    SILT_LOCAL(fixture) t =
        fixture_of(STOCK, "id", "",
                   "bucket=1; snapshot.num-retained.min=2; snapshot.num-retained.max=3; "
                   "manifest.merge-min-count=4");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    for (int i = 0; i < 60; i++) {
        write_range(writer, &t, i % 7, i % 7 + 3);
        CHECK(silt_writer_commit(writer, (silt_commit_request){0}, &err));
        assert_uint_in_range(count_live_files(&t), 1, 9);
    }
    commit(writer);
    assert_int_equal(count_files(&t, "snapshot"), 3 + 2);
    assert_uint_in_range(count_files(&t, "manifest"), 1, 3 * 2 + 8);
    assert_uint_in_range(count_files(&t, "bucket-0"), 1, 12);
}

TEST(a_key_keeps_its_dynamic_bucket_across_writers) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "dynamic-bucket.target-row-num=2");
    commit_rows(&t, "1,a; 2,a; 3,a; 4,a; 5,a");
    commit_rows(&t, "5,b; 1,b; -D 3,a; 6,b");
    assert_rows(&t, "1,b; 2,a; 4,a; 5,b; 6,b");
    assert_true(count_files(&t, "bucket-2") > 0);
    assert_int_equal(count_files(&t, "bucket-3"), 0);
}

TEST(of_two_writers_on_one_bucket_the_later_commit_wins) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1");
    SILT_AUTO(silt_writer) slow = open_writer(&t);
    write_rows(slow, &t, "1,slow; 2,slow");
    commit_rows(&t, "7,fast; 8,fast; 9,fast; 1,fast");
    commit(slow);
    assert_rows(&t, "1,slow; 2,slow; 7,fast; 8,fast; 9,fast");
    assert_int_equal(count_files(&t, "bucket-0"), 2);
}

TEST(two_writers_never_put_one_key_into_two_dynamic_buckets) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "dynamic-bucket.target-row-num=1");
    SILT_AUTO(silt_writer) slow = open_writer(&t);
    write_rows(slow, &t, "2,slow; 1,slow");
    commit_rows(&t, "1,fast; 3,fast");
    commit(slow);
    assert_rows(&t, "1,slow; 2,slow; 3,fast");
    assert_int_equal(count_files(&t, "index"), 3);
}

TEST(rows_written_before_an_alteration_keep_their_meaning) {
    SILT_LOCAL(fixture) t = fixture_of("id INT; a INT; b STRING", "id", "", "bucket=1");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    write_rows(writer, &t, "1,10,dropped");
    silt_alteration changes[] = {
        {SILT_RETYPE_COLUMN, "a", .type = silt_type_of(SILT_BIGINT)},
        {SILT_DROP_COLUMN, .name = "b"},
        {SILT_ADD_COLUMN, "b", .type = silt_type_of(SILT_VARCHAR), .first = true},
        {SILT_RENAME_COLUMN, "id", .text = "key"},
    };
    CHECK(silt_writer_alter(writer, changes, SILT_COUNT(changes), &err));
    write_rows(writer, &t, "new,2,5000000000");
    commit(writer);
    assert_rows(&t, "NULL,1,10; new,2,5000000000");
}

TEST(a_newer_run_takes_over_at_once_and_fences_the_older) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1");
    SILT_AUTO(silt_writer) old = start_job(&t, "none");
    write_rows(old, &t, "1,a");
    commit_state(old, "at 1");
    write_rows(old, &t, "2,stale");
    CHECK(silt_writer_check_claim(old, &err));
    SILT_AUTO(silt_writer) new = start_job(&t, "at 1");
    CHECK_FAILS(silt_writer_check_claim(old, &err), SILT_EFENCED, "taken over");
    CHECK_FAILS(silt_writer_commit(old, (silt_commit_request){.state = "at 2"}, &err), SILT_EFENCED,
                "taken over");
    assert_rows(&t, "1,a");
}

#define BRIEF "bucket=1; snapshot.num-retained.min=1; snapshot.num-retained.max=2"

TEST(a_paused_run_is_fenced_after_its_successors_snapshots_have_expired) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", BRIEF);
    SILT_AUTO(silt_writer) paused = start_job(&t, "none");
    write_rows(paused, &t, "1,stale");
    SILT_AUTO(silt_writer) new = start_job(&t, "none");
    CHECK(silt_writer_release(new, &err));
    for (int i = 0; i < 6; i++) commit_rows(&t, "1,fresh");
    CHECK_FAILS(silt_writer_commit(paused, (silt_commit_request){.state = "late"}, &err),
                SILT_EFENCED, "taken over");
    assert_rows(&t, "1,fresh");
}

TEST(the_state_outlives_other_writers_commits_and_expiry) {
    for (int stops_cleanly = 0; stops_cleanly < 2; stops_cleanly++) {
        SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", BRIEF);
        silt_writer *job = start_job(&t, "none");
        write_rows(job, &t, "1,a");
        commit_state(job, "at 1");
        if (stops_cleanly) CHECK(silt_writer_release(job, &err));
        silt_writer_free(job);
        for (int i = 0; i < 6; i++) commit_rows(&t, "2,b");
        assert_int_equal(count_files(&t, "snapshot") == 2 + 2, stops_cleanly);
        silt_writer_free(start_job(&t, "at 1"));
    }
}

TEST(a_rollback_takes_the_state_back_with_the_rows) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1");
    SILT_AUTO(silt_writer) job = start_job(&t, "none");
    write_rows(job, &t, "1,a");
    commit_state(job, "at 1");
    write_rows(job, &t, "2,b");
    commit_state(job, "at 2");
    CHECK(silt_writer_release(job, &err));
    const silt_layout *layout = silt_table_layout(t.table);
    SILT_AUTO_FREE char *path = silt_snapshot_path(layout, latest_snapshot(&t));
    silt_series_write_hint(layout, "snapshot", "LATEST", latest_snapshot(&t) - 1);
    silt_store_discard(layout->store, path);
    CHECK_FAILS(silt_writer_check_claim(job, &err), SILT_ECONFLICT, "rolled back");
    silt_writer_free(start_job(&t, "at 1"));
    assert_rows(&t, "1,a");
}

TEST(a_commit_with_nothing_new_makes_no_snapshot) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "");
    SILT_AUTO(silt_writer) job = start_job(&t, "none");
    commit_state(job, "at 1");
    commit_state(job, "at 1");
    assert_false(silt_writer_has_changes(job));
    assert_int_equal(latest_snapshot(&t), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_change_of_a_key_wins_within_and_across_commits),
        cmocka_unit_test(uncommitted_rows_are_invisible_and_leave_no_files),
        cmocka_unit_test(null_in_a_not_null_column_is_refused_by_name),
        cmocka_unit_test(ordered_input_becomes_one_file_however_often_it_is_flushed),
        cmocka_unit_test(
            the_last_change_of_a_key_wins_in_a_buffer_so_large_that_batches_are_sorted),
        cmocka_unit_test(runs_snapshots_manifests_and_files_stay_bounded),
        cmocka_unit_test(a_key_keeps_its_dynamic_bucket_across_writers),
        cmocka_unit_test(of_two_writers_on_one_bucket_the_later_commit_wins),
        cmocka_unit_test(two_writers_never_put_one_key_into_two_dynamic_buckets),
        cmocka_unit_test(rows_written_before_an_alteration_keep_their_meaning),
        cmocka_unit_test(a_newer_run_takes_over_at_once_and_fences_the_older),
        cmocka_unit_test(a_paused_run_is_fenced_after_its_successors_snapshots_have_expired),
        cmocka_unit_test(the_state_outlives_other_writers_commits_and_expiry),
        cmocka_unit_test(a_rollback_takes_the_state_back_with_the_rows),
        cmocka_unit_test(a_commit_with_nothing_new_makes_no_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
