/* What every store promises. Without arguments it tests a local directory.
 *
 *     test_store [LOCATION [KEY=VALUE]...]
 */
#include "base/clock.h"
#include "base/thread.h"
#include "check.h"
#include "store/store.h"

#define UUID "0b1e7a52-6c0d-4f3e-9a41-2d5c8e7f6a10"

static const char *location;
static silt_options options;
static silt_store *store;

static void put(const char *path, const char *text, silt_put_mode mode) {
    CHECK(silt_store_put(store, path, silt_slice_of(text), mode, &err));
}

static void expect_text(silt_store *from, const char *path, const char *text) {
    SILT_LOCAL(silt_buf) read = {0};
    CHECK(silt_store_read(from, path, &read, &err));
    assert_string_equal(silt_buf_text(&read), text);
}

static bool exists(const char *path) {
    bool found = false;
    CHECK(silt_store_exists(store, path, &found, &err));
    return found;
}

/* Sorted names between bars, with a '/' after each directory's. */
static void expect_listing(const char *directory, const char *expected) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_LOCAL(silt_strings) names = {0};
    SILT_LOCAL(silt_buf) joined = {0};
    CHECK(store->ops->list(store, directory, &listing, &err));
    SILT_EACH(entry, &listing) {
        SILT_PUSH(&names, silt_sprintf("%s%s", entry->name, entry->is_directory ? "/" : ""));
    }
    silt_strings_sort(&names);
    silt_strings_join(&names, "|", &joined);
    assert_string_equal(silt_buf_text(&joined), expected);
}

TEST(what_is_absent) {
    SILT_LOCAL(silt_buf) read = {0};
    CHECK_FAILS(silt_store_read(store, "absent/file", &read, &err), SILT_ENOTFOUND, "absent/file");
    assert_false(exists("absent"));
    expect_listing("absent", "");
    CHECK(store->ops->remove(store, "absent/file", &err));
    CHECK(silt_store_remove_tree(store, "absent", &err));
    CHECK(store->ops->check_writable(store, "absent/below", &err));
    assert_false(exists("absent"));
}

TEST(a_new_file_is_put_once) {
    put("put/a", "first", SILT_PUT_NEW);
    CHECK_FAILS(silt_store_put(store, "put/a", silt_slice_of("second"), SILT_PUT_NEW, &err),
                SILT_EEXISTS, "put/a");
    CHECK_FAILS(silt_store_put(store, "put/a", silt_slice_of("first"), SILT_PUT_NEW, &err),
                SILT_EEXISTS, "put/a");
    expect_text(store, "put/a", "first");
    put("put/a", "third", SILT_PUT_REPLACE);
    expect_text(store, "put/a", "third");
    put("put/a", "", SILT_PUT_HINT);
    expect_text(store, "put/a", "");
    put("put/b", "hint", SILT_PUT_HINT);
    expect_listing("put", "a|b");
    silt_file_info info;
    CHECK(store->ops->stat(store, "put/b", &info, &err));
    assert_int_equal(info.size, 4);
    assert_false(info.is_directory);
    assert_true(llabs(info.modified_ms - silt_wall_ms()) < 3600000);
}

enum { RACERS = 4, RACES = 10 };

typedef struct {
    char name[2];
    silt_status outcomes[RACES];
} racer;

static void *race(void *argument) {
    racer *self = argument;
    silt_error error;
    for (int i = 0; i < RACES; i++) {
        SILT_AUTO_FREE char *path = silt_sprintf("race/%d", i);
        self->outcomes[i] =
            silt_store_put(store, path, silt_slice_of(self->name), SILT_PUT_NEW, &error);
    }
    return NULL;
}

TEST(of_racing_puts_one_wins) {
    racer racers[RACERS] = {{.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "d"}};
    pthread_t threads[RACERS];
    for (int i = 0; i < RACERS; i++) threads[i] = silt_thread_start("racer", race, &racers[i]);
    for (int i = 0; i < RACERS; i++) pthread_join(threads[i], NULL);
    for (int round = 0; round < RACES; round++) {
        SILT_AUTO_FREE char *path = silt_sprintf("race/%d", round);
        int winners = 0;
        for (int i = 0; i < RACERS; i++) {
            if (racers[i].outcomes[round] == SILT_EEXISTS) continue;
            assert_int_equal(racers[i].outcomes[round], SILT_OK);
            expect_text(store, path, racers[i].name);
            winners++;
        }
        assert_int_equal(winners, 1);
    }
    expect_listing("race", "0|1|2|3|4|5|6|7|8|9");
}

TEST(a_large_file_is_read_in_ranges) {
    size_t size = 21 * SILT_MIB + 8, piece = 3 * SILT_MIB - 1;
    uint64_t seed = 1;
    SILT_AUTO_FREE uint64_t *words = SILT_NEW_ARRAY(uint64_t, size / 8);
    SILT_AUTO_FREE char *read = silt_alloc(size, 1);
    for (size_t i = 0; i < size / 8; i++) words[i] = next_random(&seed);
    const char *bytes = (const char *)words, *path = "large/data-" UUID "-0.parquet";
    SILT_AUTO(silt_output) output = NULL;
    CHECK(store->ops->create(store, path, &output, &err));
    for (size_t at = 0; at < size; at += piece) {
        CHECK(output->write(output, bytes + at, SILT_MIN(piece, size - at), &err));
    }
    CHECK(output->finish(output, &err));
    assert_int_equal(output->size, size);
    CHECK(store->ops->sync(store, "large", &err));

    SILT_AUTO(silt_input) input = NULL;
    CHECK(store->ops->open(store, path, &input, &err));
    assert_int_equal(input->size, size);
    const size_t ranges[][2] = {{0, 1}, {size - 1, 1}, {size, 0}, {size - piece, piece}, {0, size}};
    for (size_t i = 0; i < SILT_COUNT(ranges); i++) {
        CHECK(input->read(input, (int64_t)ranges[i][0], read, ranges[i][1], &err));
        assert_true(memcmp(read, bytes + ranges[i][0], ranges[i][1]) == 0);
    }
    CHECK_FAILS(input->read(input, (int64_t)size - 1, read, 2, &err), SILT_ECORRUPT, path);
}

TEST(an_unfinished_file_leaves_nothing) {
    const size_t sizes[] = {1, 20 * SILT_MIB};
    for (size_t i = 0; i < SILT_COUNT(sizes); i++) {
        SILT_AUTO_FREE char *zeros = silt_alloc(sizes[i], 1);
        silt_output *output = NULL;
        CHECK(store->ops->create(store, "unfinished/data-" UUID, &output, &err));
        CHECK(output->write(output, zeros, sizes[i], &err));
        silt_output_free(output);
        expect_listing("unfinished", "");
    }
}

TEST(another_process_sees_what_is_written_and_removed) {
    SILT_AUTO(silt_store) other = NULL;
    SILT_LOCAL(silt_buf) read = {0};
    const char *path = "seen/manifest-" UUID "-0";
    CHECK(silt_store_open(location, &options, &other, &err));
    CHECK(silt_store_write(store, path, silt_slice_of("entries"), &err));
    expect_text(other, path, "entries");
    CHECK(store->ops->remove(store, path, &err));
    CHECK_FAILS(silt_store_read(store, path, &read, &err), SILT_ENOTFOUND, "");

    put("seen/snapshot-1", "one", SILT_PUT_NEW);
    expect_text(other, "seen/snapshot-1", "one");
    CHECK(store->ops->remove(store, "seen/snapshot-1", &err));
    put("seen/snapshot-1", "anew", SILT_PUT_NEW);
    expect_text(other, "seen/snapshot-1", "anew");
}

TEST(names_stay_as_they_are) {
    static const char *const names[] = {"a b",     "a+b",  "d=2024%3A01", "é中😀", "q?x=1&y#z",
                                        "<'\"\\>", "a;b,", ".hidden",     "$x*~"};
    for (size_t i = 0; i < SILT_COUNT(names); i++) {
        SILT_AUTO_FREE char *top = silt_sprintf("names/%zu", i);
        SILT_AUTO_FREE char *directory = silt_sprintf("%s/%s", top, names[i]);
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, names[i]);
        SILT_AUTO_FREE char *listed = silt_sprintf("%s/", names[i]);
        put(path, names[i], SILT_PUT_NEW);
        expect_text(store, path, names[i]);
        expect_listing(top, listed);
        expect_listing(directory, names[i]);
    }
    CHECK(silt_store_remove_tree(store, "names", &err));
    assert_false(exists("names"));
}

TEST(directories) {
    silt_file_info info;
    CHECK(store->ops->make_directory(store, "tree/empty", &err));
    CHECK(store->ops->make_directory(store, "tree/empty", &err));
    put("tree/full/deep/file", "x", SILT_PUT_NEW);
    put("tree/fuller", "y", SILT_PUT_NEW);
    expect_listing("tree", "empty/|full/|fuller");
    expect_listing("tree/empty", "");
    CHECK(store->ops->stat(store, "tree/empty", &info, &err));
    assert_true(info.is_directory);
    CHECK(store->ops->stat(store, "tree/full", &info, &err));
    assert_true(info.is_directory);
    assert_false(exists("tree/ful"));

    /* An object store need not notice that it is not empty, but it must keep what it holds. */
    (void)store->ops->remove(store, "tree/full", &err);
    expect_text(store, "tree/full/deep/file", "x");
    CHECK(silt_store_remove_tree(store, "tree/empty", &err));
    CHECK(silt_store_remove_tree(store, "tree/full", &err));
    expect_listing("tree", "fuller");
}

TEST(a_rename_takes_no_name_that_is_in_use) {
    put("move/a", "a", SILT_PUT_NEW);
    put("move/b", "b", SILT_PUT_NEW);
    put("move/one/below/file", "1", SILT_PUT_NEW);
    put("move/two/file", "2", SILT_PUT_NEW);
    CHECK_FAILS(store->ops->rename(store, "move/a", "move/b", &err), SILT_EEXISTS, "");
    CHECK_FAILS(store->ops->rename(store, "move/one", "move/two", &err), SILT_EEXISTS, "");
    CHECK_FAILS(store->ops->rename(store, "move/none", "move/c", &err), SILT_ENOTFOUND, "");
    CHECK(store->ops->rename(store, "move/a", "move/c", &err));
    CHECK(store->ops->rename(store, "move/one", "move/three", &err));
    expect_listing("move", "b|c|three/|two/");
    expect_text(store, "move/b", "b");
    expect_text(store, "move/c", "a");
    expect_text(store, "move/three/below/file", "1");
    expect_listing("move/two", "file");
}

int main(int argc, char **argv) {
    location = argc > 1 ? argv[1] : scratch_directory();
    for (int i = 2; i < argc; i++) {
        char *value = argv[i];
        const char *key = strsep(&value, "=");
        silt_options_set(&options, key, value ? value : "");
    }
    CHECK(silt_store_open(location, &options, &store, &err));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_absent),
        cmocka_unit_test(a_new_file_is_put_once),
        cmocka_unit_test(of_racing_puts_one_wins),
        cmocka_unit_test(a_large_file_is_read_in_ranges),
        cmocka_unit_test(an_unfinished_file_leaves_nothing),
        cmocka_unit_test(another_process_sees_what_is_written_and_removed),
        cmocka_unit_test(names_stay_as_they_are),
        cmocka_unit_test(directories),
        cmocka_unit_test(a_rename_takes_no_name_that_is_in_use),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    silt_store_free(store);
    silt_options_clear(&options);
    return failures;
}
