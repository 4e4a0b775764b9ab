/* Paimon's mysql_sync_table action, with its flags. */
#include "cli/sync.h"

#define REFUSED_FLAGS "computed_column metadata_column metadata_column_prefix"

static silt_status require(const char *value, const char *flag, silt_error *err) {
    if (value && *value) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "'silt mysql_sync_table --help' lists the options",
                          "--%s is missing", flag);
}

static silt_status check_key_source(const char *from_source, const silt_target *target,
                                    silt_error *err) {
    bool takes_source_key = true;
    if (from_source && silt_parse_bool(from_source, &takes_source_key, err) != SILT_OK) {
        silt_error_wrap(err, "--sync_primary_keys_from_source_schema");
        return err->status = SILT_EUSAGE;
    }
    if (takes_source_key || target->primary_keys.count) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "name the key with --primary_keys",
                          "Silt does not support --sync_primary_keys_from_source_schema false "
                          "without --primary_keys, which makes an append table");
}

silt_status silt_cli_mysql_sync_table(int argc, char **argv, silt_error *err) {
    SILT_LOCAL(silt_sync_command) command = {0};
    SILT_LOCAL(silt_options) mysql = {0};
    silt_target *target = &command.target;
    const char *primary_keys = "", *partition_keys = "", *mapping = "", *key_from_source = NULL;
    const silt_flag flags[] = {
        {"warehouse", 0, "PATH", "The warehouse", .value = &command.warehouse},
        {"database", 0, "NAME", "The target's database, created if missing",
         .value = &target->database},
        {"table", 0, "NAME", "The target table, created if missing", .value = &target->table},
        {"mysql_conf", 0, "KEY=VALUE",
         "hostname, port, username, password, database-name, table-name, ...; may repeat",
         .pairs = &mysql},
        {"primary_keys", 0, "A,B", "The target's key (default: the source's)",
         .value = &primary_keys},
        {"partition_keys", 0, "A,B", "Columns of the key to partition by",
         .value = &partition_keys},
        {"type_mapping", 0, "A,B", "Departures from Paimon's mapping of types", .value = &mapping},
        {"table_conf", 0, "KEY=VALUE", "A Paimon table option; may repeat",
         .pairs = &target->options},
        {"catalog_conf", 0, "KEY=VALUE", "A Paimon catalog option; may repeat",
         .pairs = &command.catalog_options},
        {"sync_primary_keys_from_source_schema", 0, "BOOL",
         "With false, --primary_keys is required", .value = &key_from_source},
        SILT_SYNC_FLAGS(command),
    };
    silt_usage usage = {
        .usage = "mysql_sync_table --warehouse PATH --database NAME --table NAME "
                 "--mysql_conf KEY=VALUE... [OPTION]...",
        .about = "Copies one MySQL table into a Paimon table and follows its changes, with the\n"
                 "flags, types and schema evolution of Paimon's action.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
    };
    SILT_TRY(silt_sync_refuse_flags(REFUSED_FLAGS, argc, argv, err));
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    SILT_TRY(require(command.warehouse, "warehouse", err));
    SILT_TRY(require(target->database, "database", err));
    SILT_TRY(require(target->table, "table", err));
    silt_strings_split(&target->primary_keys, primary_keys, ',');
    silt_strings_split(&target->partition_keys, partition_keys, ',');
    SILT_TRY(check_key_source(key_from_source, target, err));
    SILT_TRY(silt_mysql_config_of_options(&mysql, &command.mysql, err));
    SILT_TRY(silt_mysql_parse_mapping(mapping, &command.mysql.mapping, err));
    command.mysql.allows_keyless = target->primary_keys.count > 0;
    return silt_sync_command_run(&command, err);
}
