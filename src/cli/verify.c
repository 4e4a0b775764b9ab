#include "job/verify.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/sync.h"

enum { MAX_SHOWN = 10000, MIN_SHOWN_REMARKS = 20 };

static const char *const verdict_names[] = {"equal", "behind", "undecided", "different"};

static void print_plain(const char *before, const char *text) {
    SILT_AUTO_FREE char *plain = silt_cli_plain(text, false);
    printf("%s%s", before, plain);
}

static void print_remark(const silt_remark *remark, bool names_verdict) {
    if (remark->subject) print_plain("  ", remark->subject);
    print_plain(remark->subject ? ": " : "  ", remark->text);
    if (names_verdict) printf(" (%s)", verdict_names[remark->verdict]);
    putchar('\n');
}

static void print_counts(const silt_finding *finding) {
    printf(", %" PRId64 " row%s in MySQL", finding->source_rows,
           finding->source_rows == 1 ? "" : "s");
    const char *separator = ": ";
    for (int verdict = SILT_VERDICTS; verdict--;) {
        if (!finding->rows[verdict]) continue;
        printf("%s%" PRId64 " %s", separator, finding->rows[verdict],
               verdict == SILT_EQUAL ? "changing" : verdict_names[verdict]);
        separator = ", ";
    }
}

static void print_finding(void *context, const silt_finding *finding) {
    const silt_verify_options *options = context;
    print_plain("", finding->database);
    print_plain(".", finding->table);
    printf(": %s", verdict_names[finding->verdict]);
    if (finding->is_compared) print_counts(finding);
    putchar('\n');
    size_t shown = SILT_MIN(finding->remarks.count, SILT_MAX(options->shown, MIN_SHOWN_REMARKS));
    for (size_t i = 0; i < shown; i++) {
        const silt_remark *remark = &finding->remarks.items[i];
        print_remark(remark, remark->verdict != finding->verdict);
    }
    if (shown < finding->remarks.count)
        printf("  and %zu more remarks\n", finding->remarks.count - shown);
    SILT_EACH(example, &finding->examples)
        print_remark(example, example->verdict != SILT_DIFFERENT);
    if (finding->unshown) printf("  and %" PRId64 " more\n", finding->unshown);
    SILT_EACH(column, &finding->columns) {
        print_plain(column == finding->columns.items ? "  rows by column: " : ", ", column->name);
        printf(" (%" PRId64 ")", column->rows);
    }
    if (finding->columns.count) putchar('\n');
    fflush(stdout);
}

static silt_status conclude(const size_t tables[SILT_VERDICTS], bool has_repaired,
                            silt_error *err) {
    size_t total = 0;
    for (int verdict = 0; verdict < SILT_VERDICTS; verdict++) total += tables[verdict];
    printf("%zu table%s: %zu equal", total, total == 1 ? "" : "s", tables[SILT_EQUAL]);
    for (int verdict = SILT_VERDICTS; --verdict;) {
        if (tables[verdict]) printf(", %zu %s", tables[verdict], verdict_names[verdict]);
    }
    putchar('\n');
    fflush(stdout);
    if (tables[SILT_EQUAL] == total) return SILT_OK;
    if (tables[SILT_DIFFERENT]) {
        return silt_fail_cure(err, SILT_EINVALID,
                              has_repaired ? ""
                                           : "check that the flags choose the sync's tables; "
                                             "--repair has the tables read again",
                              "the lake %sdiffers from MySQL", has_repaired ? "still " : "");
    }
    return silt_fail_cure(
        err, SILT_EINVALID, "verify again once the sync is running and has caught up", "%s",
        tables[SILT_UNDECIDED] ? "it could not be decided whether the lake equals MySQL"
                               : "the lake is behind MySQL");
}

static silt_status parse_limits(const char *show, const char *wait, silt_verify_options *out,
                                silt_error *err) {
    int64_t shown = 0;
    if (silt_parse_int(show, &shown, err) != SILT_OK || shown < 0 || shown > MAX_SHOWN)
        return silt_fail(err, SILT_EUSAGE, "--show must be a number from 0 to %d", MAX_SHOWN);
    out->shown = (size_t)shown;
    SILT_TRY_CTX(silt_parse_duration(wait, &out->wait_ms, err), err, "--wait");
    return SILT_OK;
}

silt_status silt_cli_verify(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(silt_sync_command) command = {0};
    silt_mirror_flags mirror = {0};
    silt_verify_options options = {.tell = print_finding, .context = &options};
    const char *show = "20", *wait = "1min", *partition_keys = "";
    const silt_flag flags[] = {
        SILT_MIRROR_FLAGS(mirror),
        SILT_CATALOG_FLAG(command.catalog_options),
        {"show", 0, "N", "Name at most this many rows of a table (default 20)", .value = &show},
        {"wait", 0, "DURATION", "Wait this long in all for running syncs (default 1min)",
         .value = &wait},
        {"repair", 0, NULL, "Have what differs read again, and compare once more",
         .is_on = &options.repairs},
        {"partition-keys", 0, "A,B", "As for 'silt sync', if --repair runs one",
         .value = &partition_keys},
        {"table-conf", 0, "KEY=VALUE", "Likewise; may repeat", .pairs = &command.target.options},
    };
    silt_usage usage = {
        .usage = "verify mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE WAREHOUSE [OPTION]...",
        .about = "Compares every row of the lake with MySQL's, while both may keep changing, and\n"
                 "names the keys and columns that differ. Give it the flags that chose the sync's\n"
                 "tables. It exits with 0 only if all of them are equal.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
        .operands = mirror.operands,
        .operand_count = SILT_COUNT(mirror.operands),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    SILT_TRY(silt_mirror_flags_apply(&mirror, &command, err));
    silt_strings_split(&command.target.partition_keys, partition_keys, ',');
    if (parse_limits(show, wait, &options, err) != SILT_OK ||
        silt_sync_command_check(&command, err) != SILT_OK)
        return err->status = SILT_EUSAGE;
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_TRY(silt_catalog_open(command.warehouse, &command.catalog_options, &catalog, err));
    command.target.catalog = catalog;
    size_t tables[SILT_VERDICTS] = {0};
    SILT_TRY(silt_verify(&command.mysql, &command.target, &options, tables, err));
    return conclude(tables, options.repairs, err);
}
