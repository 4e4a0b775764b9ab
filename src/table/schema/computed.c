/* Flink keeps a table's computed and metadata columns in its options, as 'schema.N.name' and the
 * like, where N is the place among all columns. It cannot open the table if they do not fit it. */
#include <ctype.h>

#include "table/schema/internal.h"

#define PREFIX "schema."

/* The N of 'schema.N.rest', else -1. */
static long place_in_key(const char *key, char **rest) {
    if (!silt_starts_with(key, PREFIX) || !isdigit((unsigned char)key[strlen(PREFIX)])) return -1;
    return strtol(key + strlen(PREFIX), rest, 10);
}

/* Old releases listed the stored columns too, but with neither of these. */
static bool is_taken(const silt_options *options, long place) {
    SILT_AUTO_FREE char *expression = silt_sprintf(PREFIX "%ld.expr", place);
    SILT_AUTO_FREE char *metadata = silt_sprintf(PREFIX "%ld.metadata", place);
    return silt_options_get(options, expression) || silt_options_get(options, metadata);
}

/* Flink stores expressions with every name in backticks. */
static bool mentions(const char *expression, const char *column) {
    SILT_LOCAL(silt_buf) quoted = {0};
    silt_buf_add_char(&quoted, '`');
    for (; *column; column++)
        silt_buf_add(&quoted, *column == '`' ? "``" : column, *column == '`' ? 2 : 1);
    silt_buf_add_char(&quoted, '`');
    return strstr(expression, silt_buf_text(&quoted)) != NULL;
}

silt_status silt_computed_check_name(const silt_options *options, const char *column,
                                     silt_error *err) {
    SILT_EACH(option, options) {
        const char *key = option->key;
        if (!silt_starts_with(key, PREFIX)) continue;
        bool is_name = silt_ends_with(key, ".name") || silt_ends_with(key, ".rowtime");
        if (is_name ? strcmp(option->value, column) == 0
                    : silt_ends_with(key, ".expr") && mentions(option->value, column)) {
            return silt_fail_cure(
                err, SILT_EINVALID, "ALTER TABLE to drop that first",
                "'%s' is named by one of Flink's computed columns or watermarks: '%s' = '%s'",
                column, key, option->value);
        }
    }
    return SILT_OK;
}

void silt_computed_close_gap(silt_options *options, size_t dropped) {
    long gap = -1;
    for (size_t stored = 0; stored <= dropped;) stored += !is_taken(options, ++gap);
    SILT_EACH(option, options) {
        char *rest = NULL;
        long place = place_in_key(option->key, &rest);
        if (place <= gap) continue;
        char *key = silt_sprintf(PREFIX "%ld%s", place - 1, rest);
        free(option->key);
        option->key = key;
    }
}
