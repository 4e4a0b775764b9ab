/* Paimon's actions mysql_sync_table and mysql_sync_database, with their flags. */
#include "base/log.h"
#include "base/suggest.h"
#include "cli/sync.h"
#include "job/sink.h"

/* The flags that both have, as they were given. */
typedef struct {
    silt_sync_command command;
    silt_options mysql;
    silt_strings computed, metadata;
    const char *primary_keys, *partition_keys, *type_mapping, *metadata_prefix, *key_from_source;
    const char *force_flink_job;
} action;

static void action_clear(action *self) {
    silt_sync_command_clear(&self->command);
    silt_options_clear(&self->mysql);
    silt_strings_clear(&self->computed);
    silt_strings_clear(&self->metadata);
}

// clang-format off
#define TARGET_FLAGS(self) \
    {"warehouse", 0, "PATH", "The warehouse", .value = &(self).command.warehouse}, \
    {"database", 0, "NAME", "The lake's database, created if missing", \
     .value = &(self).command.target.database}, \
    {"mysql_conf", 0, "KEY=VALUE", \
     "hostname, port, username, password, database-name, scan.startup.mode, ...; may repeat", \
     .pairs = &(self).mysql}

#define ACTION_FLAGS(self) \
    {"primary_keys", 0, "A,B", "The key of a new table (default: the source's)", \
     .value = &(self).primary_keys}, \
    {"partition_keys", 0, "A,B", "Columns to partition a new table by", \
     .value = &(self).partition_keys}, \
    {"computed_column", 0, "NAME=F(ARGS)", "As in pt=date_format(created,yyyyMMdd); may repeat", \
     .values = &(self).computed}, \
    {"metadata_column", 0, "A,B", "Of database_name, table_name and op_ts; may repeat", \
     .values = &(self).metadata}, \
    {"metadata_column_prefix", 0, "TEXT", "Goes before their names", \
     .value = &(self).metadata_prefix}, \
    {"type_mapping", 0, "A,B", "Departures from Paimon's mapping of types", \
     .value = &(self).type_mapping}, \
    {"table_conf", 0, "KEY=VALUE", "A Paimon table option; may repeat", \
     .pairs = &(self).command.target.options}, \
    {"catalog_conf", 0, "KEY=VALUE", "A Paimon catalog option; may repeat", \
     .pairs = &(self).command.catalog_options}, \
    {"sync_primary_keys_from_source_schema", 0, "BOOL", \
     "With false and no --primary_keys, a new table only appends", \
     .value = &(self).key_from_source}, \
    {"force_start_flink_job", 0, "BOOL", "Has no effect", .value = &(self).force_flink_job}, \
    SILT_SYNC_FLAGS((self).command)
// clang-format on

static silt_status require(const char *value, const char *flag, silt_error *err) {
    if (value && *value) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "--help lists the options", "--%s is missing", flag);
}

/* Leaves `out` alone if the flag was not given. */
static silt_status parse_switch(const char *text, const char *flag, bool *out, silt_error *err) {
    if (text) SILT_TRY_CTX(silt_parse_bool(text, out, err), err, "--%s", flag);
    return SILT_OK;
}

static silt_status choose(const char *what, const char *typed, const char *const *names,
                          size_t count, size_t *out, silt_error *err) {
    silt_suggestion near = {.typed = typed};
    SILT_LOCAL(silt_buf) all = {0};
    for (*out = 0; *out < count; ++*out) {
        if (strcasecmp(typed, names[*out]) == 0) return SILT_OK;
        silt_suggestion_offer(&near, names[*out]);
        silt_buf_printf(&all, "%s%s", *out ? ", " : "", names[*out]);
    }
    silt_error_format(err, SILT_EUSAGE, "there is no %s '%s'", what, typed);
    if (near.best) silt_error_cure(err, "did you mean %s?", near.best);
    if (!near.best) silt_error_cure(err, "choose among %s", silt_buf_text(&all));
    return SILT_EUSAGE;
}

static void trim_values(silt_options *options) {
    SILT_EACH(option, options) {
        silt_slice value = silt_slice_trim(silt_slice_of(option->value));
        memmove(option->value, value.data, value.size);
        option->value[value.size] = '\0';
    }
}

static silt_status take_type_mapping(action *self, silt_error *err) {
    enum { DECIMAL_NO_CHANGE, NON_STRING_TO_STRING };
    static const char *const names[] = {"decimal-no-change", "allow-non-string-to-string",
                                        "tinyint1-not-bool", "to-nullable",
                                        "to-string",         "char-to-string",
                                        "longtext-to-bytes", "bigint-unsigned-to-bigint",
                                        "time-to-string"};
    static const unsigned flags[SILT_COUNT(names)] = {0,
                                                      0,
                                                      SILT_MAP_TINYINT1_NOT_BOOL,
                                                      SILT_MAP_TO_NULLABLE,
                                                      SILT_MAP_TO_STRING,
                                                      SILT_MAP_CHAR_TO_STRING,
                                                      SILT_MAP_LONGTEXT_TO_BYTES,
                                                      SILT_MAP_BIGINT_UNSIGNED_TO_BIGINT,
                                                      SILT_MAP_TIME_TO_STRING};
    SILT_LOCAL(silt_strings) asked = {0};
    if (self->type_mapping) silt_strings_split(&asked, self->type_mapping, ',');
    SILT_EACH(name, &asked) {
        /* Paimon's documentation spells some of them so. */
        for (char *joint = *name; (joint = strchr(joint, '_'));) *joint = '-';
        size_t which = 0;
        SILT_TRY(choose("type mapping", *name, names, SILT_COUNT(names), &which, err));
        self->command.mysql.mapping.flags |= flags[which];
        self->command.target.keeps_decimals |= which == DECIMAL_NO_CHANGE;
        self->command.target.converts_to_text |= which == NON_STRING_TO_STRING;
    }
    return SILT_OK;
}

static silt_status take_metadata(action *self, silt_error *err) {
    static const char *const names[] = {[SILT_DATABASE_NAME] = "database_name",
                                        [SILT_TABLE_NAME] = "table_name",
                                        [SILT_CHANGE_TIME] = "op_ts"};
    SILT_LOCAL(silt_strings) asked = {0};
    SILT_EACH(list, &self->metadata) silt_strings_split(&asked, *list, ',');
    if (self->metadata_prefix && !asked.count)
        silt_log(SILT_LOG_WARN, "--metadata_column_prefix has no effect without --metadata_column");
    SILT_EACH(name, &asked) {
        size_t kind = 0;
        SILT_TRY(choose("metadata column", *name, names, SILT_COUNT(names), &kind, err));
        char *column =
            silt_sprintf("%s%s", self->metadata_prefix ? self->metadata_prefix : "", names[kind]);
        SILT_PUSH(&self->command.target.metadata,
                  (silt_metadata_column){column, (silt_metadata_kind)kind});
        self->command.mysql.stamps_rows |= kind == SILT_CHANGE_TIME;
    }
    return SILT_OK;
}

/* To the actions, a catalog that ignores letter case is one whose names they lower. */
static silt_status take_catalog_options(silt_sync_command *command, silt_error *err) {
    static const char *const keys[] = {"allow-upper-case", "case-sensitive"};
    silt_options *options = &command->catalog_options;
    trim_values(options);
    bool keeps_case = true;
    for (size_t i = 0; i < SILT_COUNT(keys); i++) {
        SILT_TRY(
            parse_switch(silt_options_get(options, keys[i]), "catalog_conf", &keeps_case, err));
        silt_options_remove(options, keys[i]);
    }
    command->target.lowers_names = !keeps_case;
    const char *warehouse = silt_options_get(options, "warehouse");
    if (warehouse) command->warehouse = warehouse;
    return require(command->warehouse, "warehouse", err);
}

static silt_status take_shared_flags(action *self, silt_error *err) {
    silt_sync_command *command = &self->command;
    silt_target *target = &command->target;
    SILT_TRY(take_catalog_options(command, err));
    SILT_TRY(require(target->database, "database", err));
    trim_values(&self->mysql);
    trim_values(&target->options);
    SILT_TRY(silt_mysql_config_of_options(&self->mysql, &command->mysql, err));
    command->once |= command->mysql.startup.mode == SILT_START_SNAPSHOT;
    if (self->primary_keys) silt_strings_split(&target->primary_keys, self->primary_keys, ',');
    if (self->partition_keys)
        silt_strings_split(&target->partition_keys, self->partition_keys, ',');
    bool takes_source_key = true;
    SILT_TRY(parse_switch(self->key_from_source, "sync_primary_keys_from_source_schema",
                          &takes_source_key, err));
    target->ignores_source_key = !takes_source_key;
    target->merges = true;
    if (self->force_flink_job)
        silt_log(SILT_LOG_WARN, "--force_start_flink_job has no effect in Silt");
    SILT_TRY(take_type_mapping(self, err));
    SILT_TRY(take_metadata(self, err));
    return silt_formulas_parse(&self->computed, &target->formulas, err);
}

static silt_status take_table_flags(action *self, silt_error *err) {
    silt_sync_command *command = &self->command;
    SILT_TRY(take_shared_flags(self, err));
    SILT_TRY(require(command->target.table, "table", err));
    command->mysql.allows_keyless =
        command->target.primary_keys.count || command->target.ignores_source_key;
    if (command->mysql.tables && *command->mysql.tables) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "add --mysql_conf table-name=PATTERN",
                          "the MySQL option table-name is missing");
}

silt_status silt_cli_mysql_sync_table(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(action) self = {0};
    const silt_flag flags[] = {
        TARGET_FLAGS(self),
        {"table", 0, "NAME", "The lake's table, created if missing",
         .value = &self.command.target.table},
        ACTION_FLAGS(self),
    };
    silt_usage usage = {
        .usage = "mysql_sync_table --warehouse PATH --database NAME --table NAME "
                 "--mysql_conf KEY=VALUE... [OPTION]...",
        .about = "Merges the MySQL tables that match database-name and table-name into one Paimon\n"
                 "table and follows their changes, with the flags, types and schema evolution of\n"
                 "Paimon's action.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    if (take_table_flags(&self, err) != SILT_OK) return err->status = SILT_EUSAGE;
    return silt_sync_command_run(&self.command, err);
}

typedef struct {
    const char *tables, *excluded_tables, *databases, *excluded_databases;
    const char *merge_shards, *mode, *ignore_incompatible, *eager_init;
} database_flags;

static silt_status admit_compatible(const void *target, const silt_stream *stream,
                                    silt_error *err) {
    return silt_sink_check_compatible(target, stream, err);
}

static silt_status take_database_flags(action *self, const database_flags *flags, silt_error *err) {
    silt_mysql_config *mysql = &self->command.mysql;
    silt_target *target = &self->command.target;
    SILT_TRY(take_shared_flags(self, err));
    if (mysql->tables) {
        return silt_fail_cure(err, SILT_EUSAGE, "choose tables with --including_tables",
                              "mysql_sync_database does not take the MySQL option table-name");
    }
    mysql->tables = silt_strdup(flags->tables);
    mysql->excluded_tables = silt_strdup(flags->excluded_tables);
    mysql->included_databases = silt_strdup(flags->databases);
    mysql->excluded_databases = silt_strdup(flags->excluded_databases);
    mysql->needs_primary_key = target->takes_what_fits = true;
    trim_values(&target->naming.mapping);
    trim_values(&target->naming.prefix_by_database);
    trim_values(&target->naming.suffix_by_database);

    enum { DIVIDED };
    static const char *const modes[] = {"divided", "combined"};
    size_t mode = DIVIDED;
    if (flags->mode) SILT_TRY(choose("mode", flags->mode, modes, SILT_COUNT(modes), &mode, err));
    mysql->ignores_new_tables = mode == DIVIDED;

    bool merges = true, ignores = false, is_eager = true;
    SILT_TRY(parse_switch(flags->merge_shards, "merge_shards", &merges, err));
    SILT_TRY(parse_switch(flags->ignore_incompatible, "ignore_incompatible", &ignores, err));
    SILT_TRY(parse_switch(flags->eager_init, "eager_init", &is_eager, err));
    target->naming.joins_database = !merges;
    mysql->admit = ignores ? admit_compatible : NULL;
    mysql->admit_context = target;
    if (!is_eager) silt_log(SILT_LOG_WARN, "--eager_init false has no effect in Silt");
    return SILT_OK;
}

silt_status silt_cli_mysql_sync_database(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(action) self = {0};
    database_flags own = {0};
    silt_naming *naming = &self.command.target.naming;
    const silt_flag flags[] = {
        TARGET_FLAGS(self),
        {"including_tables", 0, "REGEX", "Only the tables whose whole name matches",
         .value = &own.tables},
        {"excluding_tables", 0, "REGEX", "Not these tables", .value = &own.excluded_tables},
        {"including_dbs", 0, "REGEX", "Of those in database-name, only these databases",
         .value = &own.databases},
        {"excluding_dbs", 0, "REGEX", "Not these databases", .value = &own.excluded_databases},
        {"table_prefix", 0, "TEXT", "Goes before each table's name", .value = &naming->prefix},
        {"table_suffix", 0, "TEXT", "Goes after it", .value = &naming->suffix},
        {"table_prefix_db", 0, "DATABASE=TEXT", "The prefix for one database; may repeat",
         .pairs = &naming->prefix_by_database},
        {"table_suffix_db", 0, "DATABASE=TEXT", "The suffix for one database; may repeat",
         .pairs = &naming->suffix_by_database},
        {"table_mapping", 0, "TABLE=NAME", "A table's whole name in the lake; may repeat",
         .pairs = &naming->mapping},
        {"merge_shards", 0, "BOOL", "With false, each table is named DATABASE_TABLE (default true)",
         .value = &own.merge_shards},
        {"mode", 0, "MODE", "divided (the default), or combined to take in new tables",
         .value = &own.mode},
        {"ignore_incompatible", 0, "BOOL", "Leave out a table that does not fit the lake's",
         .value = &own.ignore_incompatible},
        {"multiple_table_partition_keys", 0, "TABLE=A,B", "One table's partition keys; may repeat",
         .pairs = &self.command.target.partition_keys_by_table},
        {"eager_init", 0, "BOOL", "Silt always opens every table at the start",
         .value = &own.eager_init},
        ACTION_FLAGS(self),
    };
    silt_usage usage = {
        .usage = "mysql_sync_database --warehouse PATH --database NAME --mysql_conf KEY=VALUE... "
                 "[OPTION]...",
        .about =
            "Copies the tables of the MySQL databases that match database-name into one Paimon\n"
            "database and follows their changes, with the flags, types and schema evolution of\n"
            "Paimon's action.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    if (take_database_flags(&self, &own, err) != SILT_OK) return err->status = SILT_EUSAGE;
    return silt_sync_command_run(&self.command, err);
}
