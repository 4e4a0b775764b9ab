/* What each merge engine makes of a key's rows, and what it refuses. */
#include "tables.h"

#define AGGREGATING "bucket=1; merge-engine=aggregation; fields.v.aggregate-function="

/* The result is the same merged in one commit, on reading, and after a compaction. */
static void assert_merges(const char *columns, const char *options, const char *rows,
                          const char *expected) {
    SILT_LOCAL(fixture) together = fixture_of(columns, "id", "", options);
    commit_rows(&together, rows);
    assert_rows(&together, expected);

    SILT_LOCAL(fixture) apart = fixture_of(columns, "id", "", options);
    SILT_LOCAL(silt_strings) each = {0};
    silt_strings_split(&each, rows, ';');
    SILT_EACH(row, &each) commit_rows(&apart, *row);
    assert_rows(&apart, expected);
    SILT_AUTO(silt_writer) writer = open_writer(&apart);
    CHECK(silt_writer_request_compaction(writer, NULL, true, &err));
    commit(writer);
    assert_rows(&apart, expected);
}

TEST(each_function_aggregates) {
    static const char *const cases[][4] = {
        {"sum", "DECIMAL(6, 2)", "1,1.25; 1,NULL; 1,2.50; -U 1,1.25", "1,2.50"},
        {"product", "INT", "1,6; 1,NULL; 1,7; -D 1,3", "1,14"},
        {"product", "DOUBLE", "1,1.5; 1,4; -U 1,3", "1,2.0"},
        {"min", "STRING", "1,b; 1,NULL; 1,ab; 1,c", "1,ab"},
        {"max", "DATE", "1,2024-02-29; 1,2023-12-31; 1,NULL", "1,2024-02-29"},
        {"first_value", "INT", "1,NULL; 1,2", "1,NULL"},
        {"first_non_null_value", "INT", "1,NULL; 1,2; 1,3", "1,2"},
        {"last_value", "INT", "1,1; 1,NULL", "1,NULL"},
        {"last_non_null_value", "INT", "1,1; 1,2; 1,NULL", "1,2"},
        {"last_non_null_value", "INT", "1,1; -U 1,1", "1,NULL"},
        {"listagg", "STRING", "1,a; 1,NULL; 1,b", "1,a,b"},
        {"listagg; fields.v.list-agg-delimiter=|; fields.v.distinct=true", "STRING",
         "1,a; 1,b; 1,a", "1,a|b"},
        {"bool_and", "BOOLEAN", "1,true; 1,false; 1,true", "1,FALSE"},
        {"bool_or", "BOOLEAN", "1,false; 1,true; 1,NULL", "1,TRUE"},
        {"max; fields.v.ignore-retract=true", "INT", "1,5; -D 1,9; 1,4", "1,5"},
        {"sum; aggregation.remove-record-on-delete=true", "INT", "1,5; 2,1; -D 1,5", "2,1"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_AUTO_FREE char *columns = silt_sprintf("id INT; v %s", cases[i][1]);
        SILT_AUTO_FREE char *options = silt_sprintf(AGGREGATING "%s", cases[i][0]);
        assert_merges(columns, options, cases[i][2], cases[i][3]);
    }
}

TEST(sequence_groups_take_only_newer_values) {
    assert_merges("id INT; g INT; a STRING; h INT; n INT; free STRING",
                  "bucket=1; merge-engine=partial-update; fields.g.sequence-group=a; "
                  "fields.h.sequence-group=n; fields.n.aggregate-function=sum",
                  "1,2,x,5,1,f; 1,1,old,4,10,NULL; 1,NULL,none,NULL,100,NULL; 1,2,NULL,6,2,NULL",
                  "1,2,NULL,6,13,f");
}

TEST(a_sequence_field_outranks_the_order_of_arrival) {
    const char *rows = "1,5,a; 1,9,b; 1,NULL,c; 1,9,d; -D 1,7,e; 2,1,f; -D 2,1,f";
    assert_merges("id INT; s INT; v STRING", "bucket=1; sequence.field=s", rows, "1,9,d");
    assert_merges("id INT; s INT; v STRING",
                  "bucket=1; sequence.field=s; sequence.field.sort-order=descending",
                  "1,5,a; 1,2,b; 1,9,c", "1,2,b");
}

static void assert_refuses(const char *options, const char *rows, const char *message) {
    SILT_LOCAL(fixture) t = fixture_of("id INT; v INT", "id", "", options);
    commit_rows(&t, "1,1");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    SILT_AUTO(silt_batch) batch = batch_of(silt_table_schema(t.table)->row, rows);
    CHECK_FAILS(silt_writer_write(writer, batch, &err), SILT_EINVALID, message);
    assert_rows(&t, "1,1");
}

TEST(a_retraction_that_no_reader_could_merge_is_not_stored) {
    assert_refuses(AGGREGATING "max", "-U 1,1", "max of 'v' cannot take a value back");
    assert_refuses("merge-engine=first-row", "-D 1,1", "first-row");
    assert_refuses("merge-engine=partial-update", "-D 1,1", "partial-update");
}

TEST(a_sum_that_overflows_is_an_error_that_names_its_column) {
    SILT_LOCAL(fixture) t = fixture_of("id INT; v TINYINT", "id", "", AGGREGATING "sum");
    SILT_AUTO(silt_writer) writer = open_writer(&t);
    write_rows(writer, &t, "1,100; 1,100");
    CHECK_FAILS(silt_writer_commit(writer, (silt_commit_request){0}, &err), SILT_EINVALID, "'v'");
}

TEST(lookups_cannot_be_switched_under_stored_sums) {
    SILT_LOCAL(fixture) t = fixture_of("id INT; v INT", "id", "", AGGREGATING "sum");
    silt_alteration change = {SILT_SET_OPTION, "changelog-producer", .text = "lookup"};
    CHECK(silt_table_alter(t.table, &change, 1, &err));
    commit_rows(&t, "1,1");
    change.text = "none";
    CHECK_FAILS(silt_table_alter(t.table, &change, 1, &err), SILT_EINVALID, "lookups on or off");
    SILT_LOCAL(silt_options) hint = {0};
    SILT_AUTO(silt_table) hinted = NULL;
    silt_options_set(&hint, "changelog-producer", "input");
    CHECK_FAILS(silt_catalog_open_table(t.catalog, "default", "t", &hint, &hinted, &err),
                SILT_EINVALID, "lookups on or off");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_aggregates),
        cmocka_unit_test(sequence_groups_take_only_newer_values),
        cmocka_unit_test(a_sequence_field_outranks_the_order_of_arrival),
        cmocka_unit_test(a_retraction_that_no_reader_could_merge_is_not_stored),
        cmocka_unit_test(a_sum_that_overflows_is_an_error_that_names_its_column),
        cmocka_unit_test(lookups_cannot_be_switched_under_stored_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
