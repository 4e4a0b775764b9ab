#include "check.h"
#include "source/mysql/client/gtid_event.h"

#define A "3e11fa47-71ca-11e1-9e33-c80aa9429562"
#define B "ffffffff-71ca-11e1-9e33-c80aa9429562"

enum { SOURCES = 3, NUMBERS = 40 };

static void assert_spelled(const char *text, const char *expected) {
    SILT_LOCAL(silt_gtids) set = {0};
    SILT_LOCAL(silt_buf) printed = {0};
    CHECK(silt_gtids_parse(text, &set, &err));
    silt_gtids_print(&set, &printed);
    assert_string_equal(silt_buf_text(&printed), expected);
}

TEST(sets_are_read_as_the_servers_print_them) {
    assert_spelled("", "");
    assert_spelled(B ":7,\n" A ":1-3:4:9:tag:2-5", A ":1-4:9," A ":tag:2-5," B ":7");
    assert_spelled("1-2-18446744073709551615,0-1-5,0-1-9", "0-1-9,1-2-18446744073709551615");
}

TEST(damaged_sets_are_refused) {
    static const char *const texts[] = {"0-1",
                                        "0-1-2-3",
                                        "x:1",
                                        A ":5-3",
                                        A ":1-",
                                        A "::1",
                                        A ":a_tag_of_more_than_thirty_two_letters:1"};
    for (size_t i = 0; i < SILT_COUNT(texts); i++) {
        SILT_LOCAL(silt_gtids) set = {0};
        CHECK_FAILS(silt_gtids_parse(texts[i], &set, &err), SILT_ECORRUPT, "not a set of GTIDs");
    }
}

TEST(sets_agree_with_a_table_of_flags) {
    static const char *const sources[SOURCES] = {A, A ":tag", B};
    for (uint64_t first_seed = 0; first_seed < 300; first_seed++) {
        uint64_t seed = first_seed, missing = 0;
        silt_gtids sets[2] = {0};
        bool flags[2][SOURCES][NUMBERS + 6] = {0};
        for (size_t i = 0; i < 40; i++) {
            uint64_t source = next_random(&seed) % SOURCES,
                     first = 1 + next_random(&seed) % NUMBERS;
            uint64_t last = first + next_random(&seed) % 6;
            silt_gtids_add_run(&sets[i % 2], sources[source], first, last);
            while (first <= last) flags[i % 2][source][first++] = true;
        }
        for (size_t source = 0; source < SOURCES; source++) {
            silt_gtid gtid = {0};
            memcpy(gtid.source, sources[source], strlen(sources[source]) + 1);
            for (; gtid.number < NUMBERS + 6; gtid.number++) {
                assert_int_equal(silt_gtids_have(&sets[0], &gtid), flags[0][source][gtid.number]);
                missing += flags[1][source][gtid.number] && !flags[0][source][gtid.number];
            }
        }
        assert_int_equal(silt_gtids_count_missing(&sets[0], &sets[1]), missing);
        silt_gtids_clear(&sets[0]);
        silt_gtids_clear(&sets[1]);
    }
}

/* Under the sanitizers, this shows that no length in an event is trusted. */
TEST(random_events_are_read_or_refused) {
    static const silt_binlog_type types[] = {SILT_BINLOG_GTID, SILT_BINLOG_TAGGED_GTID,
                                             SILT_BINLOG_MARIADB_GTID, SILT_BINLOG_PREVIOUS_GTIDS,
                                             SILT_BINLOG_MARIADB_GTID_LIST};
    uint64_t seed = 1;
    for (size_t i = 0; i < 20000; i++) {
        size_t size = 1 + next_random(&seed) % 90;
        SILT_AUTO_FREE char *bytes = SILT_NEW_ARRAY(char, size);
        for (size_t j = 0; j < size; j++)
            bytes[j] = (char)(next_random(&seed) % 2 ? 0 : next_random(&seed));
        silt_binlog_event event = {.type = types[i % SILT_COUNT(types)], .body = {bytes, size}};
        SILT_LOCAL(silt_gtids) set = {0};
        silt_gtid gtid;
        silt_status status = silt_binlog_lists_gtids(event.type)
                                 ? silt_binlog_add_listed_gtids(&event, &set, &err)
                                 : silt_binlog_read_gtid(&event, &gtid, &err);
        assert_true(status == SILT_OK || status == SILT_ECORRUPT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_read_as_the_servers_print_them),
        cmocka_unit_test(damaged_sets_are_refused),
        cmocka_unit_test(sets_agree_with_a_table_of_flags),
        cmocka_unit_test(random_events_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
