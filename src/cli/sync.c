#include "cli/sync.h"

#include "base/log.h"
#include "base/pattern.h"
#include "source/mysql/source.h"

#define DEFAULT_INTERVAL "1s"
#define MAX_INTERVAL_MS (24 * 3600 * 1000LL)

void silt_sync_command_clear(silt_sync_command *command) {
    silt_mysql_config_clear(&command->mysql);
    silt_options_clear(&command->catalog_options);
    silt_strings_clear(&command->target.primary_keys);
    silt_strings_clear(&command->target.partition_keys);
    silt_options_clear(&command->target.options);
}

silt_status silt_sync_refuse_flags(const char *flags, int argc, char **argv, silt_error *err) {
    SILT_LOCAL(silt_strings) refused = {0};
    silt_strings_split(&refused, flags, ' ');
    for (int i = 0; i < argc; i++) {
        if (!silt_starts_with(argv[i], "--")) continue;
        SILT_AUTO_FREE char *name = silt_strndup(argv[i] + 2, strcspn(argv[i] + 2, "="));
        for (char *dash = name; (dash = strchr(dash, '-'));) *dash = '_';
        if (silt_strings_find(&refused, name) < 0) continue;
        return silt_fail_cure(err, SILT_EUSAGE, "leave it out", "Silt does not support --%s", name);
    }
    return SILT_OK;
}

static silt_status check_usage(const silt_sync_command *command, int64_t *out_interval_ms,
                               silt_error *err) {
    const char *interval = command->interval ? command->interval : DEFAULT_INTERVAL;
    SILT_TRY_CTX(silt_parse_duration(interval, out_interval_ms, err), err, "--interval");
    if (*out_interval_ms < 1 || *out_interval_ms > MAX_INTERVAL_MS) {
        return silt_fail(err, SILT_EUSAGE, "--interval must be between 1ms and 1d");
    }
    if (strncasecmp(command->warehouse, "mysql:", strlen("mysql:")) == 0) {
        return silt_fail_cure(err, SILT_EUSAGE, "name the source first, and then the warehouse",
                              "the warehouse is a MySQL URL");
    }
    SILT_AUTO(silt_pattern) tables = NULL;
    if (!command->mysql.tables) return SILT_OK;
    return silt_pattern_compile(command->mysql.tables, false, &tables, err);
}

static bool observe(void *display, const silt_job_progress *progress) {
    silt_sync_display_update(display, progress);
    return !silt_cli_stop_requested();
}

silt_status silt_sync_command_run(silt_sync_command *command, silt_error *err) {
    silt_sync_display display;
    silt_job_options options = {.once = command->once, .observe = observe, .context = &display};
    if (check_usage(command, &options.interval_ms, err) != SILT_OK)
        return err->status = SILT_EUSAGE;
    silt_cli_catch_signals();
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_TRY(silt_catalog_open(command->warehouse, &command->catalog_options, &catalog, err));
    command->target.catalog = catalog;
    SILT_AUTO(silt_source) source = NULL;
    SILT_TRY(silt_mysql_source_open(&command->mysql, &source, err));
    if (!silt_cli_stop_requested()) {
        silt_sync_display_start(&display);
        SILT_TRY(silt_job_run(source, &command->target, &options, err));
    }
    silt_cli_set_status_line(NULL);
    silt_log(SILT_LOG_INFO, "%s",
             silt_cli_stop_requested() ? "stopped; the same command resumes from here"
                                       : "the lake is up to date");
    return SILT_OK;
}

silt_status silt_cli_sync(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(silt_sync_command) command = {.target.mirrors = true};
    const char *operands[2] = {0}, *tables = NULL;
    const silt_flag flags[] = {
        {"tables", 0, "REGEX", "Only the tables whose whole name matches", .value = &tables},
        {"table-conf", 0, "KEY=VALUE", "A Paimon option for every table; may repeat",
         .pairs = &command.target.options},
        SILT_SYNC_INTERVAL_FLAG(command),
        SILT_SYNC_ONCE_FLAG(command),
    };
    silt_usage usage = {
        .usage = "sync mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE WAREHOUSE [OPTION]...",
        .about = "Copies a MySQL database into Paimon tables of the same names, and keeps them\n"
                 "equal to it. The same command resumes where it stopped. The password may be in\n"
                 "MYSQL_PWD instead.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
        .operands = operands,
        .operand_count = SILT_COUNT(operands),
    };
    SILT_TRY(silt_sync_refuse_flags("into", argc, argv, err));
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    SILT_TRY(silt_mysql_config_of_url(operands[0], &command.mysql, err));
    command.mysql.tables = silt_strdup(tables);
    command.warehouse = operands[1];
    return silt_sync_command_run(&command, err);
}
