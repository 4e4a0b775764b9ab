#include "job/status.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/utf8.h"
#include "cli/sync.h"

static const char *const headings[] = {"TABLE", "PHASE", "POSITION",   "LAG",
                                       "ROWS",  "FILES", "LAST COMMIT"};

enum { COLUMNS = SILT_COUNT(headings), FIRST_NUMBER = 3, LAST_NUMBER = 5, MAX_SOURCE_NOTES = 10 };

typedef struct {
    char *cells[COLUMNS];
    silt_buf notes; /* whole lines */
} line;

typedef SILT_VEC(line) lines;

static void lines_clear(lines *all) {
    SILT_EACH(each, all) {
        for (size_t i = 0; i < COLUMNS; i++) free(each->cells[i]);
        silt_buf_clear(&each->notes);
    }
    SILT_VEC_CLEAR(all);
}

static char *spell_duration(int64_t ms, const char *suffix) {
    int64_t seconds = SILT_MAX(ms, 0) / 1000, minutes = seconds / 60, hours = minutes / 60;
    return seconds < 120   ? silt_sprintf("%" PRId64 " s%s", seconds, suffix)
           : minutes < 120 ? silt_sprintf("%" PRId64 " min%s", minutes, suffix)
           : hours < 48    ? silt_sprintf("%" PRId64 " h%s", hours, suffix)
                           : silt_sprintf("%" PRId64 " d%s", hours / 24, suffix);
}

static char *spell_age(const json_t *status, const json_t *object, const char *key) {
    int64_t time_ms = silt_json_int(object, key, 0);
    return time_ms ? spell_duration(silt_json_int(status, "time_ms", 0) - time_ms, " ago")
                   : silt_strdup("-");
}

static char *spell_number(const json_t *table, const char *key, const char *prefix) {
    int64_t number = silt_json_int(table, key, -1);
    return number < 0 ? silt_strdup("-") : silt_sprintf("%s%" PRId64, prefix, number);
}

static char *spell_position(const json_t *position) {
    const char *file = silt_json_text(position, "file");
    return file ? silt_sprintf("%s:%" PRId64, file, silt_json_int(position, "offset", 0))
                : silt_strdup("-");
}

static void add_source_note(const json_t *source, silt_buf *out) {
    const char *phase = silt_json_text(source, "phase"), *reason = silt_json_text(source, "reason");
    const json_t *copy = json_object_get(source, "copy");
    silt_buf_printf(out, "    %s", silt_json_text(source, "source"));
    if (json_is_object(copy)) {
        int64_t rows = silt_json_int(copy, "rows", 0),
                estimate = silt_json_int(copy, "estimate", 0);
        silt_buf_printf(out, ": %" PRId64 " rows copied", rows);
        if (rows < estimate && strcmp(phase, "catching up") != 0)
            silt_buf_printf(out, " of about %" PRId64 " (%" PRId64 "%%)", estimate,
                            rows * 100 / estimate);
    } else if (strcmp(phase, "gone") == 0) {
        silt_buf_add_text(out, " is gone from the source, or is left out now; its rows stay");
    } else {
        silt_buf_add_text(out, strcmp(phase, "waiting") == 0 ? " stands still" : " may differ");
        silt_buf_add_text(out, " until you have it read again with 'silt reread'");
    }
    silt_buf_printf(out, "%s%s\n", reason ? ": " : "", reason ? reason : "");
}

static void add_notes(const json_t *table, silt_buf *out) {
    const json_t *sources = json_object_get(table, "sources");
    size_t notes = 0, count = json_array_size(sources);
    if (count > 1) silt_buf_printf(out, "    merges %zu tables\n", count);
    for (size_t i = 0; i < count; i++) {
        const json_t *source = json_array_get(sources, i);
        bool is_notable = silt_json_text(source, "reason") ||
                          json_is_object(json_object_get(source, "copy")) ||
                          strcmp(silt_json_text(source, "phase"), "gone") == 0;
        if (is_notable && ++notes <= MAX_SOURCE_NOTES) add_source_note(source, out);
    }
    if (notes > MAX_SOURCE_NOTES)
        silt_buf_printf(out, "    and %zu more, which --json lists\n", notes - MAX_SOURCE_NOTES);
    if (json_is_true(json_object_get(table, "reread_requested")))
        silt_buf_add_text(out, "    a re-read has been asked for\n");
    if (strcmp(silt_json_text(table, "phase"), "unreadable") == 0)
        silt_buf_printf(out, "    %s\n",
                        silt_json_text(json_object_get(table, "last_error"), "message"));
}

static line line_of(const json_t *status, const json_t *table) {
    int64_t lag_ms = silt_json_int(table, "lag_ms", -1);
    line out = {
        .cells = {silt_sprintf("%s.%s", silt_json_text(table, "database"),
                               silt_json_text(table, "table")),
                  silt_strdup(silt_json_text(table, "phase")),
                  spell_position(json_object_get(table, "position")),
                  lag_ms < 0 ? silt_strdup("-") : spell_duration(lag_ms, ""),
                  spell_number(table, "rows",
                               json_is_true(json_object_get(table, "rows_exact")) ? "" : "<="),
                  spell_number(table, "files", ""),
                  spell_age(status, json_object_get(table, "last_commit"), "time_ms")}};
    add_notes(table, &out.notes);
    return out;
}

static void print_tables(const json_t *status) {
    const json_t *tables = json_object_get(status, "tables");
    SILT_LOCAL(lines) all = {0};
    SILT_PUSH(&all, (line){0});
    for (size_t i = 0; i < COLUMNS; i++) all.items[0].cells[i] = silt_strdup(headings[i]);
    for (size_t i = 0; i < json_array_size(tables); i++)
        SILT_PUSH(&all, line_of(status, json_array_get(tables, i)));
    size_t widths[COLUMNS] = {0};
    SILT_EACH(each, &all) {
        for (size_t i = 0; i < COLUMNS; i++)
            widths[i] = SILT_MAX(widths[i], silt_utf8_length(silt_slice_of(each->cells[i])));
    }
    SILT_EACH(each, &all) {
        for (size_t i = 0; i + 1 < COLUMNS; i++) {
            int padding = (int)(widths[i] - silt_utf8_length(silt_slice_of(each->cells[i])));
            int before = i >= FIRST_NUMBER && i <= LAST_NUMBER ? padding : 0;
            printf("%*s%s%*s  ", before, "", each->cells[i], padding - before, "");
        }
        printf("%s\n%s", each->cells[COLUMNS - 1], silt_buf_text(&each->notes));
    }
}

static void print_job(const json_t *status, const json_t *job) {
    const char *name = silt_json_text(job, "name"), *host = silt_json_text(job, "host");
    const json_t *tables = json_object_get(status, "tables"),
                 *error = json_object_get(job, "last_error");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(tables); i++)
        count += silt_same_text(silt_json_text(json_array_get(tables, i), "job"), name);
    printf("job %s: %s, %zu table%s", name, silt_json_text(job, "state"), count,
           count == 1 ? "" : "s");
    if (host) {
        SILT_AUTO_FREE char *age = spell_age(status, job, "reported_ms");
        printf(", process %" PRId64 " on %s, last report %s", silt_json_int(job, "pid", 0), host,
               age);
    }
    putchar('\n');
    if (!json_is_object(error)) return;
    SILT_AUTO_FREE char *age = spell_age(status, error, "time_ms");
    printf("    last error, %s: %s\n", age, silt_json_text(error, "message"));
}

static void make_plain(json_t *json) {
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(json, key, member) make_plain(member);
    for (size_t i = 0; i < json_array_size(json); i++) make_plain(json_array_get(json, i));
    if (!json_is_string(json)) return;
    SILT_AUTO_FREE char *plain = silt_cli_plain(json_string_value(json), false);
    json_string_set(json, plain);
}

static void print_status(const json_t *status) {
    const json_t *jobs = json_object_get(status, "jobs"),
                 *tables = json_object_get(status, "tables");
    if (json_array_size(tables)) {
        print_tables(status);
    } else {
        puts("The warehouse has no tables.");
    }
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        if (silt_json_int(table, "rows", -1) < 0 ||
            json_is_true(json_object_get(table, "rows_exact")))
            continue;
        puts("\n<= counts outdated versions of rows too; --count reads the tables to leave them "
             "out.");
        break;
    }
    if (json_array_size(jobs)) putchar('\n');
    for (size_t i = 0; i < json_array_size(jobs); i++) print_job(status, json_array_get(jobs, i));
}

silt_status silt_cli_status(int argc, char **argv, silt_error *err) {
    const char *warehouse = NULL;
    bool as_json = false, counts_all = false;
    SILT_LOCAL(silt_options) options = {0};
    const silt_flag flags[] = {
        {"json", 0, NULL, "Print one JSON object", .is_on = &as_json},
        {"count", 0, NULL, "Count every table's rows exactly, however long that takes",
         .is_on = &counts_all},
        SILT_CATALOG_FLAG(options),
    };
    silt_usage usage = {
        .usage = "status WAREHOUSE [OPTION]...",
        .about = "Shows each table's phase, position, lag, rows, files and last commit, and\n"
                 "whether its sync is running and its last error. Writes nothing.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
        .operands = &warehouse,
        .operand_count = 1,
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    if (strncasecmp(warehouse, "mysql:", strlen("mysql:")) == 0) {
        return silt_fail_cure(err, SILT_EUSAGE, "name only the warehouse",
                              "the warehouse is a MySQL URL");
    }
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_AUTO(json_t) status = NULL;
    SILT_TRY(silt_catalog_open(warehouse, &options, &catalog, err));
    SILT_TRY(silt_warehouse_status(catalog, counts_all, &status, err));
    if (!as_json) {
        make_plain(status);
        print_status(status);
        return SILT_OK;
    }
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(status, JSON_COMPACT, &text);
    puts(silt_buf_text(&text));
    return SILT_OK;
}
