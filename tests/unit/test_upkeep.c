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
        char uuid[SILT_UUID_SIZE];
        silt_uuid(uuid);
        SILT_APPEND(int32_t, batch->columns[0], id);
        silt_column_add_bytes(batch->columns[1], silt_slice_of(uuid));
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_commits_go_on_during_a_large_compaction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
