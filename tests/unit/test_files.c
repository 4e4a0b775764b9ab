/* The filesystem connector at its seams: positions, commits and claims. */
#include <zlib.h>

#include "endpoints.h"

typedef struct {
    silt_store *store;
    silt_endpoint *endpoint;
} folder;

static folder folder_of(const char *columns, const char *options) {
    folder f = {0};
    CHECK(silt_store_open(scratch_directory(), NULL, &f.store, &err));
    SILT_AUTO_FREE char *all = silt_sprintf("path=%s; %s", f.store->root, options);
    f.endpoint = endpoint_of("filesystem", row_of(columns), all);
    return f;
}

static void folder_clear(folder *f) {
    silt_store_free(f->store);
    silt_endpoint_free(f->endpoint);
}

static void put(const folder *f, const char *path, silt_slice bytes) {
    CHECK(silt_store_put(f->store, path, bytes, SILT_PUT_HINT, &err));
}

static silt_outlet *open_outlet(const folder *f) {
    silt_outlet *outlet = NULL;
    CHECK(f->endpoint->connector->open_outlet(f->endpoint, (silt_insertion){.is_streaming = true},
                                              &outlet, &err));
    return outlet;
}

static silt_outlet *claim(const folder *f, const char *expected_state) {
    silt_outlet *outlet = open_outlet(f);
    SILT_AUTO_FREE char *state = NULL;
    CHECK(outlet->claim(outlet, "a/job", &state, &err));
    assert_true(silt_same_text(state, expected_state));
    return outlet;
}

static void write_text(silt_outlet *outlet, const folder *f, const char *rows) {
    SILT_AUTO(silt_batch) batch = batch_of(f->endpoint->row, rows);
    CHECK(outlet->write(outlet, batch, &err));
}

static void assert_holds(const folder *f, const char *expected) {
    SILT_AUTO(silt_batch) rows = read_to_end(f->endpoint, NULL);
    SILT_AUTO_FREE char *text = text_of_rows(rows, 0);
    SILT_LOCAL(silt_strings) lines = {0};
    silt_strings_split(&lines, text, ';');
    silt_strings_sort(&lines);
    SILT_LOCAL(silt_buf) sorted = {0};
    silt_strings_join(&lines, "; ", &sorted);
    assert_string_equal(silt_buf_text(&sorted), expected);
}

static size_t count_entries(const folder *f, const char *directory) {
    SILT_LOCAL(silt_listing) listing = {0};
    CHECK(f->store->ops->list(f->store, directory, &listing, &err));
    return listing.count;
}

static void assert_same(const silt_batch *actual, const silt_batch *expected) {
    assert_int_equal(actual->rows, expected->rows);
    for (size_t i = 0; i < actual->schema->field_count; i++) {
        for (size_t row = 0; row < actual->rows; row++) {
            if (silt_column_compare(actual->columns[i], row, expected->columns[i], row)) {
                fail_msg("column %zu differs in row %zu", i, row);
            }
        }
    }
}

/* With a new supply after every mark, whose position has been text. */
static silt_batch *read_in_stages(const folder *f) {
    silt_batch *rows = silt_batch_new(f->endpoint->row, 0);
    SILT_AUTO(json_t) position = NULL;
    for (bool has_ended = false; !has_ended;) {
        SILT_AUTO(silt_supply) supply = start_supply(f->endpoint, position);
        SILT_AUTO(json_t) mark = read_to_mark(supply, rows, &has_ended);
        SILT_LOCAL(silt_buf) text = {0};
        silt_json_print(mark, 0, &text);
        json_decref(SILT_TAKE(position));
        CHECK(silt_json_parse(silt_buf_slice(&text), &position, &err));
    }
    return rows;
}

/* Texts of just those characters that mean something to a format. */
static silt_batch *awkward_rows(const silt_type *row, size_t count, uint64_t seed) {
    static const char *const pieces[] = {",", "\"", "\n", "\r", "\\", " ",
                                         "#", "，", "N",  "😀", "'"};
    silt_batch *batch = silt_batch_new(row, count);
    for (; batch->rows < count; batch->rows++) {
        for (size_t i = 0; i < row->field_count; i++) {
            silt_column *column = batch->columns[i];
            if (next_random(&seed) % 10 == 0) {
                silt_column_add_null(column);
            } else if (column->type->kind == SILT_BIGINT) {
                silt_column_add_int(column, (int64_t)next_random(&seed));
            } else {
                for (uint64_t n = next_random(&seed) % 24; n; n--) {
                    silt_buf_add_text(&column->bytes,
                                      pieces[next_random(&seed) % SILT_COUNT(pieces)]);
                }
                silt_column_end_value(column);
            }
        }
    }
    return batch;
}

TEST(what_is_written_reads_back_the_same_from_any_mark) {
    const char *const formats[] = {
        "format=csv",
        "format=csv; csv.include-header=true; csv.allow-comments=true; csv.trim-spaces=true",
        "format=csv; csv.field-delimiter=，; csv.quote-character='; csv.null-literal=N",
        "format=csv; csv.escape-character=\\",
        "format=csv; csv.escape-character=\\; csv.disable-quote-character=true; csv.null-literal=~",
        "format=json",
        "format=parquet; parquet.block.size=100000",
        "format=orc; orc.stripe.size=100000",
    };
    for (size_t i = 0; i < SILT_COUNT(formats); i++) {
        print_message("%s\n", formats[i]);
        SILT_LOCAL(folder) f = folder_of("a STRING; n BIGINT; b STRING", formats[i]);
        SILT_AUTO(silt_batch) all = silt_batch_new(f.endpoint->row, 0);
        SILT_AUTO(silt_outlet) outlet = open_outlet(&f);
        for (uint64_t n = 0; n < 12; n++) {
            SILT_AUTO(silt_batch) rows = awkward_rows(f.endpoint->row, 1500, i * 100 + n);
            silt_batch_add_range(all, rows, 0, rows->rows);
            CHECK(outlet->write(outlet, rows, &err));
            if (n >= 9)
                CHECK(outlet->commit(outlet, NULL, n == 11 ? SILT_INPUT_ENDS : SILT_GOES_ON, &err));
        }
        SILT_AUTO(silt_batch) read = read_in_stages(&f);
        assert_same(read, all);
    }
}

TEST(reading_resumes_behind_a_header_within_an_array_and_within_gzip) {
    const char *const cases[][4] = {
        {"format=csv", "\xef\xbb\xbfTitle\r\n\r\ns; n\r\n", "\"x\r\ny\"; %d\r\n", ""},
        {"format=json", "[\n", "{\"n\": %d,\n \"s\": \"x\\r\\ny\"},\n", "]"},
    };
    for (size_t i = 0; i < 2 * SILT_COUNT(cases); i++) {
        const char *const *parts = cases[i / 2];
        SILT_LOCAL(folder) f = folder_of("n INT; s STRING", parts[0]);
        SILT_AUTO_FREE char *path = silt_sprintf("%s/\xff%s", f.store->root, i % 2 ? ".gz" : "");
        gzFile file = gzopen(path, i % 2 ? "w1" : "wT");
        gzputs(file, parts[1]);
        for (int n = 0; n < 30000; n++) gzprintf(file, parts[2], n);
        gzputs(file, parts[3]);
        gzclose(file);
        SILT_AUTO(silt_batch) rows = read_in_stages(&f);
        assert_int_equal(rows->rows, 30000);
        for (size_t row = 0; row < rows->rows; row++) {
            assert_int_equal(silt_column_int(rows->columns[0], row), row);
            assert_true(silt_slice_equal(silt_column_bytes(rows->columns[1], row),
                                         silt_slice_of("x\r\ny")));
        }
    }
}

static silt_status read_from(const folder *f, const json_t *position) {
    SILT_AUTO(silt_supply) supply = NULL;
    CHECK(f->endpoint->connector->open_supply(f->endpoint, true, &supply, &err));
    SILT_TRY(supply->start(supply, (size_t[]){0}, 1, position, &err));
    for (;;) {
        SILT_LOCAL(silt_step) step = {0};
        SILT_TRY(supply->poll(supply, &step, &err));
        if (step.kind == SILT_STEP_END) return SILT_OK;
    }
}

TEST(the_end_goes_on_with_new_files_and_a_half_read_file_must_stay) {
    SILT_LOCAL(folder) f = folder_of("n INT", "format=csv");
    put(&f, "m", silt_slice_of("1\n"));
    SILT_AUTO(silt_batch) rows = silt_batch_new(f.endpoint->row, 0);
    SILT_AUTO(silt_supply) supply = start_supply(f.endpoint, NULL);
    SILT_AUTO(json_t) within = read_to_mark(supply, rows, NULL);
    SILT_AUTO(json_t) after = read_to_mark(supply, rows, NULL);
    put(&f, "a", silt_slice_of("2\n"));
    put(&f, "m", silt_slice_of("3\n"));
    SILT_AUTO(silt_batch) rest = read_to_end(f.endpoint, after);
    SILT_AUTO_FREE char *text = text_of_rows(rest, 0);
    assert_string_equal(text, "2");
    CHECK_FAILS(read_from(&f, within), SILT_EINVALID, "/m has changed");
    silt_store_discard(f.store, "m");
    CHECK_FAILS(read_from(&f, within), SILT_ENOTFOUND, "/m, which is gone");
}

TEST(damaged_text_gives_rows_or_an_error) {
    const char *const cases[][2] = {
        {"format=csv; csv.escape-character=\\",
         "s,n,t\n\"a\"\"\\n\",12.0,2024-01-02 03:04:05.6+08\n"},
        {"format=json",
         "[{\"s\":{\"k\":[1e3,null]},\"n\":-1,\"x\":\"\\ud83d\\ude00\"},{\"t\":null}]"},
    };
    uint64_t seed = 7;
    size_t failures = 0, rounds = 2000;
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_LOCAL(folder) f =
            folder_of("s STRING; n INT; t TIMESTAMP(3) WITH LOCAL TIME ZONE", cases[i][0]);
        for (size_t round = 0; round < rounds / SILT_COUNT(cases); round++) {
            SILT_AUTO_FREE char *text = silt_strdup(cases[i][1]);
            size_t size = strlen(text);
            text[next_random(&seed) % size] = "\"\\,\r\n{}[]:u\xff-e0"[next_random(&seed) % 16];
            put(&f, "a", (silt_slice){text, round % 2 ? size : next_random(&seed) % size});
            silt_status status = read_from(&f, NULL);
            assert_true(status == SILT_OK || (strstr(err.message, "/a, line ") && err.cure[0]));
            failures += status != SILT_OK;
        }
    }
    assert_true(failures > rounds / 4 && failures < rounds);
}

TEST(rows_appear_at_commits_and_an_abandoned_outlet_leaves_nothing) {
    SILT_LOCAL(folder) f = folder_of("n INT", "format=csv; sink.rolling-policy.file-size=1");
    silt_outlet *outlet = open_outlet(&f);
    write_text(outlet, &f, "1");
    write_text(outlet, &f, "2");
    assert_holds(&f, "");
    CHECK(outlet->commit(outlet, NULL, SILT_GOES_ON, &err));
    write_text(outlet, &f, "3");
    silt_outlet_free(outlet);
    assert_holds(&f, "1; 2");
    assert_int_equal(count_entries(&f, ""), 2);
}

TEST(rows_in_no_order_make_one_file_for_each_of_many_partitions) {
    SILT_LOCAL(folder) f = folder_of("p INT; n INT", "format=csv");
    silt_strings_add(&f.endpoint->partition_keys, "p");
    SILT_AUTO(silt_outlet) outlet = open_outlet(&f);
    for (int n = 0; n < 500; n++) {
        SILT_AUTO_FREE char *row = silt_sprintf("%d,%d", n % 50, n);
        write_text(outlet, &f, row);
    }
    CHECK(outlet->commit(outlet, NULL, SILT_INPUT_ENDS, &err));
    assert_int_equal(count_entries(&f, ""), 50);
    assert_int_equal(count_entries(&f, "p=7"), 1);
    SILT_AUTO(silt_batch) rows = read_to_end(f.endpoint, NULL);
    assert_int_equal(rows->rows, 500);
    for (size_t row = 0; row < rows->rows; row++) {
        assert_int_equal(silt_column_int(rows->columns[0], row),
                         silt_column_int(rows->columns[1], row) % 50);
    }
}

#define JOB ".silt/job-a%2Fjob"

TEST(a_claim_finishes_a_commit_that_was_killed_among_its_renamings) {
    SILT_LOCAL(folder) f = folder_of("p STRING; n INT", "format=json");
    silt_strings_add(&f.endpoint->partition_keys, "p");
    SILT_AUTO(silt_outlet) killed = claim(&f, NULL);
    write_text(killed, &f, "a,1; b,2");
    CHECK(killed->commit(killed, "two", SILT_GOES_ON, &err));
    SILT_LOCAL(silt_buf) text = {0};
    CHECK(silt_store_read(f.store, JOB "/checkpoint-2", &text, &err));
    SILT_AUTO(json_t) checkpoint = NULL;
    CHECK(silt_json_parse(silt_buf_slice(&text), &checkpoint, &err));
    SILT_LOCAL(silt_options) files = {0};
    CHECK(silt_json_to_options(json_object_get(checkpoint, "files"), &files, &err));
    CHECK(f.store->ops->rename(f.store, files.items[1].value, files.items[1].key, &err));
    put(&f, JOB "/.run-1-uncommitted", silt_slice_of("{\"n\": 3}"));
    put(&f, JOB "/.checkpoint-1.tmp", silt_slice_of("{"));
    assert_holds(&f, "a,1");

    SILT_AUTO(silt_outlet) next = claim(&f, "two");
    assert_holds(&f, "a,1; b,2");
    assert_int_equal(count_entries(&f, JOB), 1);
    write_text(next, &f, "a,4");
    CHECK(next->commit(next, NULL, SILT_GOES_ON, &err));
    silt_outlet_free(claim(&f, "two"));
    assert_holds(&f, "a,1; a,4; b,2");
}

TEST(an_older_run_is_fenced_also_after_its_next_checkpoint_has_been_removed) {
    for (int commits = 0; commits < 3; commits++) {
        SILT_LOCAL(folder) f = folder_of("n INT", "format=csv");
        SILT_AUTO(silt_outlet) old = claim(&f, NULL);
        write_text(old, &f, "1");
        SILT_AUTO(silt_outlet) new = claim(&f, NULL);
        for (int i = 0; i < commits; i++)
            CHECK(new->commit(new, i ? "x" : "y", SILT_GOES_ON, &err));
        CHECK_FAILS(old->commit(old, "old", SILT_GOES_ON, &err), SILT_EFENCED,
                    "'a/job' has taken over");
        write_text(new, &f, "2");
        CHECK(new->commit(new, "new", SILT_INPUT_ENDS, &err));
        silt_outlet_free(claim(&f, "new"));
        assert_holds(&f, "2");
    }
}

TEST(a_success_file_that_is_not_yet_due_is_remembered_by_the_next_run) {
    SILT_LOCAL(folder) f =
        folder_of("p INT; n INT", "format=csv; sink.partition-commit.delay=1h; "
                                  "sink.partition-commit.policy.kind=success-file");
    silt_strings_add(&f.endpoint->partition_keys, "p");
    SILT_AUTO(silt_outlet) first = claim(&f, NULL);
    write_text(first, &f, "1,1");
    CHECK(first->commit(first, "s", SILT_GOES_ON, &err));
    assert_int_equal(count_entries(&f, "p=1"), 1);
    SILT_AUTO(silt_outlet) second = claim(&f, "s");
    CHECK(second->commit(second, NULL, SILT_INPUT_ENDS, &err));
    bool exists = false;
    CHECK(silt_store_exists(f.store, "p=1/_SUCCESS", &exists, &err));
    assert_true(exists);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_the_same_from_any_mark),
        cmocka_unit_test(reading_resumes_behind_a_header_within_an_array_and_within_gzip),
        cmocka_unit_test(the_end_goes_on_with_new_files_and_a_half_read_file_must_stay),
        cmocka_unit_test(damaged_text_gives_rows_or_an_error),
        cmocka_unit_test(rows_appear_at_commits_and_an_abandoned_outlet_leaves_nothing),
        cmocka_unit_test(rows_in_no_order_make_one_file_for_each_of_many_partitions),
        cmocka_unit_test(a_claim_finishes_a_commit_that_was_killed_among_its_renamings),
        cmocka_unit_test(an_older_run_is_fenced_also_after_its_next_checkpoint_has_been_removed),
        cmocka_unit_test(a_success_file_that_is_not_yet_due_is_remembered_by_the_next_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
