#include <stdio.h>

#include "base/log.h"
#include "tables.h"

static silt_buf warnings;

static void keep_warning(void *context, silt_log_level level, const char *message) {
    (void)context, (void)level;
    silt_buf_printf(&warnings, "%s\n", message);
}

static void assert_warns(const char *key, const char *value, const char *expected) {
    SILT_LOCAL(silt_options) options = {0};
    silt_options_set(&options, key, value);
    silt_log_set_sink(keep_warning, NULL);
    silt_options_warn_unused(&options);
    assert_string_equal(silt_buf_text(&warnings), expected);
    silt_buf_clear(&warnings);
}

TEST(an_option_is_honoured_or_silt_says_that_it_is_not) {
    assert_warns("bucket", "2", "");
    assert_warns("fields.price.stats-mode", "none", "");
    assert_warns("sink.parallelism", "4", "the option 'sink.parallelism' has no effect in Silt\n");
    assert_warns("snapshot.time-retaind", "1h",
                 "the option 'snapshot.time-retaind' is unknown and has no effect; did you mean "
                 "'snapshot.time-retained'?\n");
}

TEST(a_misspelling_is_noticed_among_patterns) {
    assert_warns(
        "fields.price.agregate-function", "sum",
        "the option 'fields.price.agregate-function' is unknown and has no effect; did you "
        "mean 'fields.price.aggregate-function'?\n");
    assert_warns("consumer.expiration_time", "1 d",
                 "the option 'consumer.expiration_time' has no effect in Silt; did you mean "
                 "'consumer.expiration-time'?\n");
    assert_warns("parquet", "x", "the option 'parquet' is unknown and has no effect\n");
}

TEST(a_bad_value_is_refused_with_its_option) {
    static const char *const cases[][3] = {
        {"bucket", "0", "cannot have 0 buckets"},
        {"bucket", "two", "option 'bucket': 'two' is not a whole number"},
        {"target-file-size", "1.5 gb", "option 'target-file-size': '1.5 gb' is not a size"},
        {"snapshot.time-retained", "1 week", "'1 week' is not a duration"},
        {"snapshot.num-retained.max", "3", "'snapshot.num-retained.min' (10) is above"},
        {"data-file.prefix", "../x", "is not a plain name"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_LOCAL(silt_options) options = {0};
        silt_config config;
        silt_options_set(&options, cases[i][0], cases[i][1]);
        CHECK_FAILS(silt_config_parse(&options, true, &config, &err), SILT_EINVALID, cases[i][2]);
    }
}

/* With SILT_UPDATE_DOCS set, this rewrites the page instead. */
TEST(the_reference_is_what_the_option_list_generates) {
    SILT_AUTO(silt_store) docs = NULL;
    SILT_LOCAL(silt_buf) page = {0};
    SILT_LOCAL(silt_buf) expected = {0};
    CHECK(silt_store_open(SILT_SOURCE_DIR "/docs", NULL, &docs, &err));
    CHECK(silt_store_read(docs, "table-options.md", &page, &err));
    const char *text = silt_buf_text(&page), *first_heading = strstr(text, "\n## ");
    assert_non_null(first_heading);
    silt_buf_add(&expected, text, (size_t)(first_heading - text) + 1);
    silt_options_print_reference(&expected);
    if (getenv("SILT_UPDATE_DOCS")) {
        CHECK(silt_store_put(docs, "table-options.md", silt_buf_slice(&expected), SILT_PUT_REPLACE,
                             &err));
    } else if (strcmp(text, silt_buf_text(&expected)) != 0) {
        fail_msg("docs/table-options.md is out of date: run this test with SILT_UPDATE_DOCS=1");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_option_is_honoured_or_silt_says_that_it_is_not),
        cmocka_unit_test(a_misspelling_is_noticed_among_patterns),
        cmocka_unit_test(a_bad_value_is_refused_with_its_option),
        cmocka_unit_test(the_reference_is_what_the_option_list_generates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
