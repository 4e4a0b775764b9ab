#include "cli/gateway/settings.h"

#include <errno.h>
#include <unistd.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/log.h"
#include "sql/statement/statement.h"

#define CLIENT_WIDTH "sql-client.display.max-column-width"
#define TABLE_WIDTH "table.display.max-column-width"
#define RESULT_MODE "sql-client.execution.result-mode"

/* Java takes Area/City and offsets, but neither a file nor a rule such as CET-1CEST. */
static char *zone_for_java(void) {
    const silt_zone *zone = silt_zone_local();
    const char *name = silt_zone_name(zone);
    if (*name >= 'A' && *name <= 'Z' && strchr(name, '/') && !strchr(name, ',')) {
        return silt_strdup(name);
    }
    int64_t now = silt_wall_ms() / 1000;
    int32_t offset = silt_zone_offset(zone, now), minutes = abs(offset) / 60;
    char *fixed =
        offset ? silt_sprintf("GMT%c%02d:%02d", offset < 0 ? '-' : '+', minutes / 60, minutes % 60)
               : silt_strdup("UTC");
    for (int64_t months = 3; months < 12; months += 3) {
        if (silt_zone_offset(zone, now + months * 30 * SILT_DAY_SECONDS) == offset) continue;
        silt_log(SILT_LOG_WARN, "the session's zone is %s all year; set TZ to an Area/City", fixed);
        break;
    }
    return fixed;
}

void silt_remote_initial_settings(bool is_batch, silt_options *out) {
    SILT_AUTO_FREE char *zone = zone_for_java();
    silt_options_set(out, "table.local-time-zone", zone);
    if (is_batch) silt_options_set(out, "execution.runtime-mode", "batch");
}

bool silt_remote_setting_is(const silt_options *settings, const char *key, const char *word) {
    const char *value = silt_options_get(settings, key);
    return value && silt_slice_is_word(silt_slice_trim(silt_slice_of(value)), word);
}

silt_status silt_remote_check_setting(const char *key, const char *value, silt_error *err) {
    SILT_LOCAL(silt_options) one = {0};
    silt_options_set(&one, key, value);
    bool is_mode = strcmp(key, RESULT_MODE) == 0;
    if (is_mode || strcmp(key, CLIENT_WIDTH) == 0 || strcmp(key, TABLE_WIDTH) == 0) {
        SILT_TRY(silt_settings_read(&one, &(silt_settings){0}, err));
        if (is_mode && !silt_remote_setting_is(&one, key, "tableau")) {
            silt_log(SILT_LOG_WARN, "results are shown as with 'tableau', Silt's only result mode");
        }
    } else if (strcmp(key, "sql-client.verbose") == 0) {
        SILT_TRY_CTX(silt_parse_bool(value, &(bool){false}, err), err, "'%s'", key);
    } else if (silt_starts_with(key, "sql-client.")) {
        silt_log(SILT_LOG_WARN, "the setting '%s' has no effect in Silt", key);
    }
    return SILT_OK;
}

size_t silt_remote_column_width(const silt_options *settings) {
    const char *value = silt_options_get(settings, TABLE_WIDTH);
    if (!value) value = silt_options_get(settings, CLIENT_WIDTH);
    int64_t width = 0;
    silt_error err;
    return value && silt_parse_int(value, &width, &err) == SILT_OK && width >= 4 ? (size_t)width
                                                                                 : 0;
}

/* The cluster has another working directory, and maybe another default file system. */
static silt_status locate_warehouse(const char *warehouse, char **out, silt_error *err) {
    if (warehouse[strcspn(warehouse, ":/")] == ':') {
        *out = silt_strdup(warehouse);
        return SILT_OK;
    }
    SILT_AUTO_FREE char *here = *warehouse == '/' ? silt_strdup("") : getcwd(NULL, 0);
    if (!here) return silt_fail_errno(err, errno, "cannot find the working directory");
    *out = silt_sprintf("file://%s%s%s", here, *here ? "/" : "", warehouse);
    return SILT_OK;
}

silt_status silt_remote_catalog(const char *warehouse, const silt_options *options, char **out,
                                silt_error *err) {
    if (!*warehouse) return silt_fail(err, SILT_EUSAGE, "--warehouse is empty");
    SILT_AUTO_FREE char *place = NULL;
    SILT_TRY(locate_warehouse(warehouse, &place, err));
    silt_buf sql = {0};
    silt_buf_add_text(&sql, "CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = ");
    silt_sql_print_string(silt_slice_of(place), &sql);
    SILT_EACH(option, options) {
        silt_buf_add_text(&sql, ", ");
        silt_sql_print_string(silt_slice_of(option->key), &sql);
        silt_buf_add_text(&sql, " = ");
        silt_sql_print_string(silt_slice_of(option->value), &sql);
    }
    silt_buf_add_char(&sql, ')');
    *out = silt_buf_take(&sql);
    return SILT_OK;
}
