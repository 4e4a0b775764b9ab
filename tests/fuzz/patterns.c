/* The small languages. Input: a byte that names one, a pattern in it, and a text to apply that to.
 */
#include "base/zone_file.h"
#include "column/date_pattern.h"
#include "fuzz.h"
#include "sql/function/java_regex.h"
#include "sql/function/json_path.h"

static void check_date_pattern(silt_slice pattern, silt_slice text) {
    for (int is_legacy = 0; is_legacy < 2; is_legacy++) {
        silt_date_reading reading = {0};
        accepted(silt_date_pattern_read(pattern, is_legacy, text, &reading, &err));
        silt_moment moment = reading.is_valid ? reading.wall_clock : (silt_moment){1709251198, 5};
        SILT_ASSERT(moment.nanos >= 0 && moment.nanos < 1000000000);
        SILT_LOCAL(silt_buf) out = {0};
        accepted(is_legacy
                     ? silt_date_pattern_print_legacy(pattern, moment, NULL, &out, &err)
                     : silt_date_pattern_print(pattern, SILT_DATE_LETTERS, moment, &out, &err));
    }
}

static void check_json_path(silt_slice pattern, silt_slice text) {
    silt_json_path *path = NULL;
    if (!accepted(silt_json_path_compile(pattern, &path, &err))) return;
    const silt_json_node *value = NULL;
    if (silt_json_path_find(path, text, &value) == SILT_JSON_FOUND) {
        SILT_LOCAL(silt_buf) out = {0};
        SILT_AUTO_VEC silt_json_document again = {0};
        silt_json_write(value, &out);
        SILT_ASSERT(silt_json_read(silt_buf_slice(&out), &again));
    }
    silt_json_path_free(path);
}

static void check_regex(silt_slice pattern, silt_slice text) {
    silt_regex *regex = NULL;
    if (!accepted(silt_regex_compile(pattern, &regex, &err))) return;
    bool found = silt_regex_is_valid(regex);
    for (size_t at = 0, matches = 0; found; matches++) {
        SILT_ASSERT(matches <= text.size + 1);
        if (!accepted(silt_regex_next(regex, text, &at, &found, &err))) break;
        for (size_t i = 0; found && i <= silt_regex_group_count(regex); i++) {
            silt_slice group = silt_regex_group(regex, i);
            SILT_ASSERT(!group.data || (group.data >= text.data && group.size <= text.size &&
                                        group.data + group.size <= text.data + text.size));
        }
    }
    silt_regex_free(regex);
}

static void check_zone_file(silt_slice file) {
    silt_zone *zone = silt_zone_parse(file);
    for (int64_t at = -62135596800; zone && at < 253402300800; at += 1 + llabs(at) / 4 + 9999999) {
        SILT_ASSERT(abs(silt_zone_offset(zone, at)) <= 18 * 3600);
        SILT_ASSERT(llabs(silt_zone_instant(zone, at) - at) <= 18 * 3600);
    }
    if (zone) silt_zone_free(zone);
}

/* The pattern is a row's fields, and the text is read as a value of each. */
static void check_value(silt_slice fields, silt_slice text) {
    const silt_type *row = fuzz_row_type(&fields);
    for (size_t i = 0; row && i < row->field_count; i++) {
        if (silt_type_is_nested(row->fields[i].type)) continue;
        SILT_AUTO(silt_column) column = silt_column_new(row->fields[i].type, 0);
        if (!accepted(silt_value_parse(column, text, NULL, &err))) continue;
        SILT_LOCAL(silt_buf) printed = {0};
        silt_value_print(column, 0, NULL, &printed);
        MUST(silt_value_parse(column, silt_buf_slice(&printed), NULL, &err));
        SILT_ASSERT(silt_column_compare(column, 0, column, 1) == 0);
    }
}

void fuzz_patterns(silt_slice input) {
    uint8_t kind = fuzz_byte(&input);
    silt_slice pattern = fuzz_part(&input), text = fuzz_part(&input);
    switch (kind) {
    case 'd': check_date_pattern(pattern, text); break;
    case 'j': check_json_path(pattern, text); break;
    case 'r': check_regex(pattern, text); break;
    case 'v': check_value(pattern, text); break;
    case 'z': check_zone_file(pattern); break;
    default: break;
    }
}
