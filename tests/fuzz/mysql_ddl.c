/* MySQL's DDL, parsed and applied to a tracked table.
 *
 * Input: two bytes for stand_in_open, one for the SQL mode, a CREATE TABLE, and then a statement in
 * each part. */
#include "source/mysql/capture/statement.h"
#include "stand_in.h"

static uint64_t mode_of(unsigned bits) {
    static const uint64_t modes[] = {SILT_MODE_REAL_AS_FLOAT, SILT_MODE_ANSI_QUOTES,
                                     SILT_MODE_NO_BACKSLASH_ESCAPES, SILT_MODE_PAD_CHAR,
                                     SILT_MODES_OF_OTHER_DIALECTS};
    uint64_t mode = 0;
    for (size_t i = 0; i < SILT_COUNT(modes); i++) mode |= bits >> i & 1 ? modes[i] : 0;
    return mode;
}

/* Every definition goes into a checkpoint, and the next run must get the same one from there. */
static void check_stored_form(const silt_tracked *table) {
    SILT_ASSERT(table->detail);
    const json_t *stored = json_object_get(table->detail, "schema");
    SILT_AUTO(silt_mysql_table) restored = NULL;
    MUST(silt_mysql_table_of_json(stored, &restored, &err));
    SILT_ASSERT(restored->columns.count == table->definition->columns.count);
    SILT_AUTO(json_t) again = silt_mysql_table_to_json(restored);
    SILT_ASSERT(json_equal(stored, again));
}

void fuzz_mysql_ddl(silt_slice input) {
    SILT_LOCAL(stand_in) mysql = {0};
    stand_in_open(&mysql, &input);
    silt_logged_statement statement = {.database = "d",
                                       .sql_mode = mode_of(fuzz_byte(&input)),
                                       .client_collation = 255,
                                       .connection_collation = 255};
    if (!stand_in_define(&mysql, fuzz_part(&input))) return;
    check_stored_form(mysql.table);
    while (input.size) {
        statement.text = fuzz_part(&input);
        if (!accepted(silt_capture_statement(&mysql.capture, &statement, true, &err))) return;
        check_stored_form(mysql.table);
        silt_capture_set_phase(&mysql.capture, mysql.table, SILT_LIVE); /* as if read again */
    }
}
