#include "source/mysql/startup.h"

#include "base/log.h"
#include "base/suggest.h"

#define OFFSET_KEY(part) "scan.startup.specific-offset." part

enum { MODE, TIME, GTIDS, FILE_NAME, OFFSET, SKIP_EVENTS, SKIP_ROWS, KEYS };

const char *const silt_mysql_startup_keys[KEYS + 1] = {
    "scan.startup.mode",    "scan.startup.timestamp-millis",
    OFFSET_KEY("gtid-set"), OFFSET_KEY("file"),
    OFFSET_KEY("pos"),      OFFSET_KEY("skip-events"),
    OFFSET_KEY("skip-rows")};

static const char *const modes[] = {"initial",         "snapshot",        "latest-offset",
                                    "earliest-offset", "specific-offset", "timestamp"};

void silt_mysql_startup_clear(silt_mysql_startup *startup) {
    silt_gtids_clear(&startup->gtids);
    free(startup->file);
}

static const char *value_of(const silt_options *options, int key) {
    const char *value = silt_options_get(options, silt_mysql_startup_keys[key]);
    return value && *value ? value : NULL;
}

static silt_status read_number(const silt_options *options, int key, int64_t *out,
                               silt_error *err) {
    const char *text = value_of(options, key);
    if (!text || (silt_parse_int(text, out, err) == SILT_OK && *out >= 0)) return SILT_OK;
    return silt_fail(err, SILT_EUSAGE, "MySQL option %s: '%s' is not a number from 0 up",
                     silt_mysql_startup_keys[key], text);
}

static silt_status read_mode(const char *text, silt_startup_mode *out, silt_error *err) {
    silt_suggestion near = {.typed = text};
    for (size_t i = 0; i < SILT_COUNT(modes); i++) {
        *out = (silt_startup_mode)i;
        if (strcasecmp(text, modes[i]) == 0) return SILT_OK;
        silt_suggestion_offer(&near, modes[i]);
    }
    silt_error_format(err, SILT_EUSAGE, "there is no scan.startup.mode '%s'", text);
    silt_error_cure(err, "choose among initial, snapshot, latest-offset, earliest-offset, "
                         "specific-offset and timestamp");
    if (near.best) silt_error_cure(err, "did you mean %s?", near.best);
    return SILT_EUSAGE;
}

/* Flink CDC logs a set from where its job began, and means all before that too. */
static silt_status read_gtids(const char *text, silt_gtids *out, silt_error *err) {
    SILT_LOCAL(silt_gtids) given = {0};
    SILT_TRY_CTX(silt_gtids_parse(text, &given, err), err, "MySQL option " OFFSET_KEY("gtid-set"));
    SILT_EACH(run, &given) {
        bool is_first = run == given.items || strcmp(run->source, run[-1].source) != 0;
        silt_gtids_add_run(out, run->source, is_first ? 1 : run->first, run->last);
    }
    return SILT_OK;
}

static silt_status read_offset(const silt_options *options, silt_mysql_startup *out,
                               silt_error *err) {
    int64_t events = 0, rows = 0;
    SILT_TRY(read_number(options, SKIP_EVENTS, &events, err));
    SILT_TRY(read_number(options, SKIP_ROWS, &rows, err));
    if (events || rows) {
        silt_log(SILT_LOG_WARN, "skip-events and skip-rows have no effect in Silt, which applies "
                                "the whole of the first transaction");
    }
    if (value_of(options, GTIDS)) SILT_TRY(read_gtids(value_of(options, GTIDS), &out->gtids, err));
    if (out->gtids.count) return SILT_OK;
    if (!value_of(options, FILE_NAME) || !value_of(options, OFFSET)) {
        return silt_fail_cure(
            err, SILT_EUSAGE,
            "give " OFFSET_KEY("file") " and " OFFSET_KEY("pos") ", or " OFFSET_KEY("gtid-set"),
            "scan.startup.mode=specific-offset needs an offset");
    }
    out->file = silt_strdup(value_of(options, FILE_NAME));
    return read_number(options, OFFSET, &out->offset, err);
}

silt_status silt_mysql_startup_of_options(const silt_options *options, silt_mysql_startup *out,
                                          silt_error *err) {
    if (value_of(options, MODE)) SILT_TRY(read_mode(value_of(options, MODE), &out->mode, err));
    for (int key = TIME; key < KEYS; key++) {
        silt_startup_mode needed = key == TIME ? SILT_START_TIMESTAMP : SILT_START_SPECIFIC;
        if (!value_of(options, key) || out->mode == needed) continue;
        silt_log(SILT_LOG_WARN, "the MySQL option %s has no effect without scan.startup.mode=%s",
                 silt_mysql_startup_keys[key], modes[needed]);
    }
    if (out->mode == SILT_START_SPECIFIC) return read_offset(options, out, err);
    if (out->mode != SILT_START_TIMESTAMP) return SILT_OK;
    if (value_of(options, TIME)) return read_number(options, TIME, &out->time_ms, err);
    return silt_fail_cure(err, SILT_EUSAGE, "give scan.startup.timestamp-millis",
                          "scan.startup.mode=timestamp needs a time");
}
