#include "api/wire/wire.h"
#include "check.h"
#include "column/text.h"

/* Pages in the spelling of Flink 2.2 and the zone +08:00, with ` for a quote. */
#define STRING "{`type`:`VARCHAR`,`nullable`:true,`length`:2147483647}"
#define INSTANT "{`type`:`TIMESTAMP_WITH_LOCAL_TIME_ZONE`,`nullable`:true,`precision`:3}"
#define COLUMNS                                                                                    \
    "[{`name`:`d`,`logicalType`:{`type`:`DECIMAL`,`nullable`:true,`precision`:38,`scale`:2}},"     \
    "{`name`:`a`,`logicalType`:{`type`:`ARRAY`,`nullable`:true,`elementType`:" INSTANT "}},"       \
    "{`name`:`m`,`logicalType`:{`type`:`MAP`,`nullable`:true,`keyType`:" STRING                    \
    ",`valueType`:{`type`:`ROW`,`nullable`:true,`fields`:[{`name`:`s`,`fieldType`:" STRING "},"    \
    "{`name`:`b`,`fieldType`:{`type`:`VARBINARY`,`nullable`:true,`length`:2}}]}}}]"
#define RESULTS(format, fields)                                                                    \
    "{`columns`:" COLUMNS ",`rowFormat`:`" format "`,`data`:[{`kind`:`DELETE`,`fields`:[" fields   \
    "]}]}"
#define PLAIN                                                                                      \
    RESULTS("PLAIN_TEXT", "`100.00`,`[1970-01-01 08:00:00.001, NULL]`,"                            \
                          "`{a=(NULL, x'00ff'), NULL=(), b=(, NULL)}`")
#define ENTRY_A "`a`:{`s`:`NULL`,`b`:`AP8=`}"
#define ENTRY_NULL "`null`:{`s`:`), b=(`,`b`:null}"
#define JSON(decimal, entries)                                                                     \
    RESULTS("JSON", decimal ",[`1970-01-01T08:00:00.001Z`,null],{" entries "}")

static void add_json(const char *text, silt_buf *out) {
    for (; *text; text++) silt_buf_add(out, *text == '`' ? "\"" : text, 1);
}

static silt_status read_page(const char *results, bool is_query, silt_wire_page *out) {
    SILT_LOCAL(silt_buf) body = {0};
    silt_buf_printf(&body, "{\"resultType\":\"PAYLOAD\",\"isQueryResult\":%s,\"results\":",
                    is_query ? "true" : "false");
    add_json(results, &body);
    silt_buf_add_char(&body, '}');
    return silt_wire_read_page(&body, out, &err);
}

static const silt_zone *zone(void) {
    const silt_zone *found = NULL;
    CHECK(silt_zone_find("+08:00", &found, &err));
    return found;
}

static silt_status read_rows(const char *plain, const char *json, bool is_query, silt_batch **out) {
    SILT_LOCAL(silt_wire_page) plain_page = {0};
    SILT_LOCAL(silt_wire_page) json_page = {0};
    silt_wire_schema schema;
    SILT_TRY(read_page(plain, is_query, &plain_page));
    SILT_TRY(read_page(json, is_query, &json_page));
    SILT_TRY(silt_wire_read_schema(&plain_page, &schema, &err));
    return silt_wire_read_rows(&schema, &plain_page, &json_page, zone(), out, &err);
}

static void assert_prints(const silt_batch *rows, silt_wire_format format, const char *results) {
    SILT_LOCAL(silt_buf) printed = {0};
    SILT_LOCAL(silt_buf) expected = {0};
    add_json(results, &expected);
    silt_wire_print_results(rows, format, zone(), &printed);
    assert_string_equal(silt_buf_text(&printed), silt_buf_text(&expected));
}

TEST(rows_are_read_from_both_formats_and_printed_in_each) {
    SILT_AUTO(silt_batch) rows = NULL;
    CHECK(read_rows(PLAIN, JSON("1E+2", ENTRY_NULL "," ENTRY_A), true, &rows));
    assert_int_equal(silt_batch_change(rows, 0), SILT_DELETE);
    assert_int_equal(silt_column_moment(rows->columns[1]->children[0], 0).seconds, 0);
    assert_prints(rows, SILT_WIRE_PLAIN_TEXT, PLAIN);
    assert_prints(rows, SILT_WIRE_JSON, JSON("100.00", ENTRY_A "," ENTRY_NULL));
}

TEST(what_is_no_query_is_read_from_json) {
    SILT_AUTO(silt_batch) rows = NULL;
    CHECK(read_rows(RESULTS("PLAIN_TEXT", "`?`,`?`,`?`"), JSON("1E+2", ENTRY_A "," ENTRY_NULL),
                    false, &rows));
    assert_prints(rows, SILT_WIRE_JSON, JSON("100.00", ENTRY_A "," ENTRY_NULL));
}

TEST(a_page_that_does_not_fit_is_refused) {
    silt_batch *rows = NULL;
    CHECK_FAILS(read_rows(PLAIN, JSON("1", ENTRY_A), true, &rows), SILT_ECORRUPT, "column `m`");
    CHECK_FAILS(read_rows(PLAIN, RESULTS("JSON", "1"), true, &rows), SILT_ECORRUPT, "does not fit");
    CHECK_FAILS(read_rows("{`columns`:[],`data`:[]}", PLAIN, true, &rows), SILT_ECORRUPT,
                "no column");
    CHECK_FAILS(read_rows("[", PLAIN, true, &rows), SILT_ECORRUPT, "no page");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_read_from_both_formats_and_printed_in_each),
        cmocka_unit_test(what_is_no_query_is_read_from_json),
        cmocka_unit_test(a_page_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
