#include "cli/sync.h"

#include "base/log.h"
#include "base/pattern.h"
#include "source/mysql/source.h"

#define DEFAULT_INTERVAL "1s"
#define REMOTE_INTERVAL_MS 10000
#define MAX_INTERVAL_MS (24 * 3600 * 1000LL)
#define MIN_MEMORY (256 * (int64_t)SILT_MIB)
#define FIXED_MEMORY (128 * (int64_t)SILT_MIB) /* queues, copies and libraries */

enum { MAX_COPY_THREADS = 32 };

void silt_sync_command_clear(silt_sync_command *command) {
    free(command->url_database);
    silt_listen_flags_clear(&command->metrics);
    silt_mysql_config_clear(&command->mysql);
    silt_options_clear(&command->catalog_options);
    silt_target_clear(&command->target);
}

static silt_status parse_count(const char *flag, const char *text, int64_t most, int64_t *out,
                               silt_error *err) {
    if (!text || (silt_parse_int(text, out, err) == SILT_OK && *out >= 1 && *out <= most))
        return SILT_OK;
    return silt_fail(err, SILT_EUSAGE, "--%s must be a number from 1 to %ld", flag, most);
}

static silt_status parse_limits(silt_sync_command *command, silt_job_options *out,
                                silt_error *err) {
    const char *interval = command->interval ? command->interval : DEFAULT_INTERVAL;
    SILT_TRY_CTX(silt_parse_duration(interval, &out->interval_ms, err), err, "--interval");
    if (out->interval_ms < 1 || out->interval_ms > MAX_INTERVAL_MS) {
        return silt_fail(err, SILT_EUSAGE, "--interval must be between 1ms and 1d");
    }
    int64_t memory = 0;
    if (command->memory)
        SILT_TRY_CTX(silt_parse_size(command->memory, &memory, err), err, "--memory");
    if (command->memory && memory < MIN_MEMORY)
        return silt_fail(err, SILT_EUSAGE, "--memory must be at least 256mb");
    /* The other half is for encoding and compacting. */
    if (command->memory) out->write_memory = (size_t)(memory - FIXED_MEMORY) / 2;
    SILT_TRY(parse_count("copy-threads", command->copy_threads, MAX_COPY_THREADS,
                         &command->mysql.copy_threads, err));
    return parse_count("copy-rate", command->copy_rate, INT32_MAX, &command->mysql.copy_rate, err);
}

silt_status silt_sync_command_check(const silt_sync_command *command, silt_error *err) {
    if (strncasecmp(command->warehouse, "mysql:", strlen("mysql:")) == 0) {
        return silt_fail_cure(err, SILT_EUSAGE, "name the source first, and then the warehouse",
                              "the warehouse is a MySQL URL");
    }
    if (!command->metrics.address && (command->metrics.token_file || command->metrics.hosts.count))
        return silt_fail(err, SILT_EUSAGE, "--token-file and --allow-host are for --metrics");
    const char *patterns[] = {command->mysql.tables,
                              command->mysql.excluded_tables,
                              command->mysql.included_databases,
                              command->mysql.excluded_databases,
                              command->mysql.database_is_pattern ? command->mysql.database : NULL,
                              command->target.excluded_columns};
    for (size_t i = 0; i < SILT_COUNT(patterns); i++) {
        SILT_AUTO(silt_pattern) pattern = NULL;
        if (patterns[i]) SILT_TRY(silt_pattern_compile(patterns[i], false, &pattern, err));
    }
    return SILT_OK;
}

static bool observe(void *display, const silt_job_progress *progress) {
    silt_sync_display_update(display, progress);
    return !silt_cli_stop_requested();
}

/* A pattern that has matched once is no slip, so a job outlasts the dropping of its tables. */
static silt_status open_source(void *context, silt_source **out, silt_error *err) {
    silt_mysql_config *config = context;
    SILT_TRY(silt_mysql_source_open(config, out, err));
    config->awaits_tables = true;
    return SILT_OK;
}

static void watch(void *meter, silt_meter_depth depth, silt_watched_jobs *out) {
    silt_watched_job job = {.name = silt_strdup("sync"), .is_running = true};
    silt_meter_read(meter, depth, &job.figures);
    SILT_PUSH(out, job);
}

static silt_status run_watched(silt_sync_command *command, silt_job_options options,
                               silt_error *err) {
    SILT_AUTO(silt_meter) meter = options.meter = silt_meter_new();
    silt_monitor monitor = {watch, meter};
    SILT_AUTO(silt_http_server) server = NULL;
    SILT_TRY(silt_cli_listen(&command->metrics, &server, err));
    SILT_TRY(silt_http_server_start(server, &(silt_router){silt_monitor_routes, &monitor}, 1, err));
    silt_log(SILT_LOG_INFO, "serving metrics at %s/metrics", silt_http_server_url(server));
    const silt_log_listener *before =
        silt_log_listen(&(silt_log_listener){.hear = silt_meter_hear, .context = meter});
    silt_status status = silt_job_run(&command->target, &options, err);
    silt_log_listen(before);
    return status;
}

silt_status silt_sync_command_run(silt_sync_command *command, silt_error *err) {
    silt_sync_display display;
    silt_job_options options = {.once = command->once,
                                .rereads_wait = command->rereads_wait,
                                .open_source = open_source,
                                .source_config = &command->mysql,
                                .observe = observe,
                                .context = &display};
    if (parse_limits(command, &options, err) != SILT_OK ||
        silt_sync_command_check(command, err) != SILT_OK) {
        return err->status = SILT_EUSAGE;
    }
    silt_cli_catch_signals();
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_TRY(silt_catalog_open(command->warehouse, &command->catalog_options, &catalog, err));
    command->target.catalog = catalog;
    if (!command->interval && silt_catalog_store(catalog)->is_remote) {
        options.interval_ms = REMOTE_INTERVAL_MS;
    }
    silt_sync_display_start(&display);
    SILT_TRY(command->metrics.address ? run_watched(command, options, err)
                                      : silt_job_run(&command->target, &options, err));
    silt_cli_set_status_line(NULL);
    silt_log(SILT_LOG_INFO, "%s",
             silt_cli_stop_requested() ? "stopped; the same command resumes from here"
                                       : "the lake is up to date");
    return SILT_OK;
}

silt_status silt_mirror_flags_apply(const silt_mirror_flags *flags, silt_sync_command *command,
                                    silt_error *err) {
    SILT_TRY(silt_mysql_config_of_url(flags->operands[0], &command->mysql, err));
    command->warehouse = flags->operands[1];
    command->mysql.tables = silt_strdup(flags->tables);
    command->mysql.excluded_tables = silt_strdup(flags->excluded_tables);
    command->mysql.skips_shadow_tables = !flags->tables;
    command->mysql.allows_keyless = true;
    silt_target *target = &command->target;
    target->mirrors = true;
    target->merges = flags->into != NULL;
    target->table = flags->into;
    target->database = flags->database;
    target->excluded_columns = flags->excluded_columns;
    if (!flags->databases) return SILT_OK;
    if (flags->into && !flags->database)
        target->database = command->url_database = silt_strdup(command->mysql.database);
    free(command->mysql.database);
    command->mysql.database = silt_strdup(flags->databases);
    command->mysql.database_is_pattern = true;
    return SILT_OK;
}

silt_status silt_cli_sync(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(silt_sync_command) command = {0};
    silt_mirror_flags mirror = {0};
    const char *partition_keys = "";
    const silt_flag flags[] = {
        SILT_MIRROR_FLAGS(mirror),
        {"partition-keys", 0, "A,B",
         "Partition new tables by those of these columns that they have", .value = &partition_keys},
        {"table-conf", 0, "KEY=VALUE", "A Paimon option for every table; may repeat",
         .pairs = &command.target.options},
        SILT_CATALOG_FLAG(command.catalog_options),
        {"take-over", 0, NULL, "Replace the rows of tables that something else wrote",
         .is_on = &command.target.takes_over},
        SILT_SYNC_FLAGS(command),
    };
    silt_usage usage = {
        .usage = "sync mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE WAREHOUSE [OPTION]...",
        .about = "Copies a MySQL database into Paimon tables of the same names, and keeps them\n"
                 "equal to it. The same command resumes where it stopped. The password may be in\n"
                 "MYSQL_PWD instead.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
        .operands = mirror.operands,
        .operand_count = SILT_COUNT(mirror.operands),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    SILT_TRY(silt_mirror_flags_apply(&mirror, &command, err));
    silt_strings_split(&command.target.partition_keys, partition_keys, ',');
    if (mirror.into && command.target.takes_over) {
        return silt_fail_cure(err, SILT_EUSAGE, "merge into a new table",
                              "--into cannot take a table over");
    }
    command.mysql.awaits_tables = !command.once && !mirror.tables && !mirror.databases;
    return silt_sync_command_run(&command, err);
}
