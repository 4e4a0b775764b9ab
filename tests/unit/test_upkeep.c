/* What a writer does besides committing, and that commits do not wait for it. */
#include "table/write/internal.h"
#include "tables.h"

#define STOCK "id INT; item STRING"

static void commit_now(silt_writer *writer) {
    CHECK(silt_writer_commit(writer, (silt_commit_request){0}, &err));
}

/* Keeps every thread of a pool busy, so that its other tasks wait. */
typedef struct {
    silt_queue *gate;
    silt_task *tasks[16];
} blockade;

static silt_status wait_at(void *gate, silt_error *error) {
    (void)error;
    silt_queue_pop(gate, -1);
    return SILT_OK;
}

static blockade block(silt_pool *pool) {
    blockade self = {.gate = silt_queue_new(1, free)};
    for (size_t i = 0; i < SILT_COUNT(self.tasks); i++)
        self.tasks[i] = silt_pool_submit(pool, wait_at, self.gate);
    return self;
}

static void lift(blockade *self) {
    silt_queue_close(self->gate);
    for (size_t i = 0; i < SILT_COUNT(self->tasks); i++)
        CHECK(silt_task_wait(self->tasks[i], &err));
    silt_queue_free(self->gate);
}

static void write_many(silt_writer *writer, fixture *t) {
    SILT_AUTO(silt_batch) batch = silt_batch_new(silt_table_schema(t->table)->row, 0);
    for (int id = 0; id < 5000; id++) {
        SILT_AUTO_FREE char *noise = silt_sprintf("%lx", (uint64_t)id * 0x9e3779b97f4a7c15);
        SILT_APPEND(int32_t, batch->columns[0], id);
        silt_column_add_bytes(batch->columns[1], silt_slice_of(noise));
        silt_batch_end_row(batch, SILT_INSERT);
    }
    CHECK(silt_writer_write(writer, batch, &err));
}

TEST(small_commits_go_on_during_a_large_compaction) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    blockade compactions = block(t.group->compactions);
    for (int i = 0; i < 5; i++) {
        write_many(writer, &t);
        commit_now(writer);
    }
    const silt_bucket *bucket = writer->buckets.items[0];
    assert_non_null(bucket->compaction);
    for (int i = 0; i < 20; i++) {
        SILT_AUTO_FREE char *rows = silt_sprintf("-D %d,old; 100,new %d; -%d,new", i, i, i + 1);
        write_rows(writer, &t, rows);
        commit_now(writer);
        assert_uint_in_range(silt_count_runs(&bucket->committed), 6, 9);
    }
    SILT_AUTO_FREE char *meanwhile = read_rows(&t);
    assert_non_null(strstr(meanwhile, "; 100,new 19; "));
    assert_non_null(strstr(meanwhile, "-20,new; "));
    assert_non_null(strstr(meanwhile, "; 20,"));
    assert_null(strstr(meanwhile, "; 1,"));
    lift(&compactions);
    commit(writer);
    assert_uint_in_range(silt_count_runs(&bucket->committed), 1, 5);
    assert_rows(&t, meanwhile);
}

static char *change_during_compaction(const char *options, bool retracts) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", options);
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    blockade compactions = block(t.group->compactions);
    for (int i = 0; i < 25; i++) {
        if (i < 5) write_many(writer, &t);
        SILT_AUTO_FREE char *rows = silt_sprintf("%d,NULL; %d,%d; %s %d,gone", i % 3, i % 4, i,
                                                 retracts && i % 6 == 5 ? "-D" : "+I", i % 7);
        write_rows(writer, &t, rows);
        commit_now(writer);
    }
    lift(&compactions);
    commit(writer);
    return read_rows(&t);
}

TEST(runs_that_are_merged_beside_a_compaction_give_the_rows_of_unmerged_ones) {
    const struct {
        const char *options;
        bool retracts;
    } cases[] = {
        {"merge-engine=deduplicate", true},
        {"merge-engine=partial-update", false},
        {"merge-engine=partial-update; partial-update.remove-record-on-delete=true", true},
        {"merge-engine=aggregation; fields.item.aggregate-function=listagg", false},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO_FREE char *busy = silt_sprintf("bucket=1; %s", cases[i].options);
        SILT_AUTO_FREE char *plain = silt_sprintf("%s; write-only=true", busy);
        SILT_AUTO_FREE char *merged = change_during_compaction(busy, cases[i].retracts);
        SILT_AUTO_FREE char *unmerged = change_during_compaction(plain, cases[i].retracts);
        assert_string_equal(merged, unmerged);
    }
}

static void commit_a_row(silt_writer *writer, fixture *t, int id) {
    SILT_AUTO_FREE char *row = silt_sprintf("%d,item %d", id, id);
    write_rows(writer, t, row);
    commit_now(writer);
}

static size_t count_rows(fixture *t) {
    SILT_AUTO_FREE char *rows = read_rows(t);
    size_t count = 0;
    for (const char *at = rows; *at; at++) count += *at == ',';
    return count;
}

#define HINTS 2

static silt_writer *open_job(fixture *t) {
    silt_writer *writer = open_writer(t);
    silt_writer_keep_going(writer);
    return writer;
}

TEST(a_job_waits_for_expiry_only_when_that_is_far_behind) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "",
                                       "bucket=1; num-sorted-run.compaction-trigger=99; "
                                       "snapshot.num-retained.min=1; snapshot.num-retained.max=1; "
                                       "snapshot.expire.limit=10");
    SILT_AUTO(silt_writer) writer = open_job(&t);
    blockade expiries = block(t.group->expiries);
    for (int id = 1; id <= 11; id++) commit_a_row(writer, &t, id);
    assert_int_equal(count_files(&t, "snapshot"), 11 + HINTS);
    for (int id = 12; id <= 50; id++) commit_a_row(writer, &t, id);
    assert_uint_in_range(count_files(&t, "snapshot"), 1 + HINTS, 21 + HINTS);
    lift(&expiries);
    CHECK(silt_writer_release(writer, &err));
    assert_int_equal(count_files(&t, "snapshot"), 1 + HINTS);
    assert_int_equal(count_rows(&t), 50);
}

TEST(a_job_that_falls_idle_makes_up_for_the_expiry_that_it_put_off) {
    SILT_LOCAL(fixture) t = fixture_of(
        STOCK, "id", "", "bucket=1; snapshot.num-retained.min=1; snapshot.num-retained.max=1");
    SILT_AUTO(silt_writer) writer = open_job(&t);
    blockade expiries = block(t.group->expiries);
    for (int id = 1; id <= 4; id++) commit_a_row(writer, &t, id);
    lift(&expiries);
    silt_writer_await_expiry(writer);
    assert_true(silt_writer_has_changes(writer));
    commit_now(writer);
    silt_writer_await_expiry(writer);
    assert_false(silt_writer_has_changes(writer));
    assert_int_equal(count_files(&t, "snapshot"), 1 + HINTS);
    assert_int_equal(latest_snapshot(&t), 4);
}

TEST(a_quiet_partition_is_forgotten_and_can_be_written_again) {
    const char *options[] = {"bucket=1", "bucket=-1"};
    for (size_t i = 0; i < SILT_COUNT(options); i++) {
        SILT_LOCAL(fixture) t =
            fixture_of("day INT; id INT; item STRING", "day,id", "day", options[i]);
        SILT_AUTO(silt_writer) writer = open_job(&t);
        write_rows(writer, &t, "1,1,old; 1,2,old; 1,3,old; 2,1,old");
        for (int commits = 0; commits < 64; commits++) {
            if (commits == 50) write_rows(writer, &t, "2,1,new");
            commit_now(writer);
        }
        assert_int_equal(writer->buckets.count, 1);
        write_rows(writer, &t, "1,3,new; -D 1,2,old; 2,2,new");
        commit_now(writer);
        assert_rows(&t, "1,1,old; 1,3,new; 2,1,new; 2,2,new");
    }
}

TEST(a_large_manifest_stays_until_later_ones_outweigh_it) {
    SILT_LOCAL(fixture) t =
        fixture_of(STOCK, "id,item", "id", "bucket=1; manifest.merge-min-count=6");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    for (int id = 0; id < 24; id++) {
        SILT_AUTO_FREE char *row = silt_sprintf("%d,item %d", id, id);
        write_rows(writer, &t, row);
    }
    commit_now(writer);
    const silt_manifests *manifests = &writer->version.manifests;
    SILT_AUTO_FREE char *large = silt_strdup(manifests->items[0].name);
    for (int i = 0; i < 30; i++) {
        commit_a_row(writer, &t, 0); /* whose compactions remove a file of the large one */
        assert_uint_in_range(manifests->count, 1, 6);
        assert_string_equal(manifests->items[0].name, large);
        assert_int_equal(count_rows(&t), 24);
    }
    for (int id = 24; id < 54; id++) commit_a_row(writer, &t, id);
    assert_string_not_equal(manifests->items[0].name, large);
    assert_int_equal(count_rows(&t), 54);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_commits_go_on_during_a_large_compaction),
        cmocka_unit_test(runs_that_are_merged_beside_a_compaction_give_the_rows_of_unmerged_ones),
        cmocka_unit_test(a_job_waits_for_expiry_only_when_that_is_far_behind),
        cmocka_unit_test(a_job_that_falls_idle_makes_up_for_the_expiry_that_it_put_off),
        cmocka_unit_test(a_quiet_partition_is_forgotten_and_can_be_written_again),
        cmocka_unit_test(a_large_manifest_stays_until_later_ones_outweigh_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
