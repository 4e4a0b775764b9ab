/* The connector `filesystem`. One table is both read and written, so either checks all options. */
#include "column/cast.h"
#include "source/files/supply.h"
#include "sql/connector/builtin.h"
#include "sql/connector/filesystem/formats.h"
#include "sql/connector/filesystem/outlet.h"

static const char *const reading_tuners[] = {"source.report-statistics",
                                             "scan.parallelism",
                                             "scan.watermark.emit.strategy",
                                             "scan.watermark.idle-timeout",
                                             "scan.watermark.alignment.group",
                                             "scan.watermark.alignment.max-drift",
                                             "scan.watermark.alignment.update-interval",
                                             NULL};

static const char *const writing_tuners[] = {"sink.parallelism",
                                             "sink.shuffle-by-partition.enable",
                                             "sink.rolling-policy.rollover-interval",
                                             "sink.rolling-policy.check-interval",
                                             "sink.rolling-policy.inactivity-interval",
                                             "auto-compaction",
                                             "compaction.file-size",
                                             NULL};

/* As in Flink, these matter only to a trigger or a policy that is refused here. */
static const char *const dormant[] = {"sink.partition-commit.watermark-time-zone",
                                      "sink.partition-commit.policy.class",
                                      "sink.partition-commit.policy.class.parameters",
                                      "partition.time-extractor.kind",
                                      "partition.time-extractor.class",
                                      "partition.time-extractor.timestamp-pattern",
                                      "partition.time-extractor.timestamp-formatter",
                                      NULL};

static void accept_quietly(silt_settings *settings, const char *const *keys) {
    for (; *keys; keys++) silt_setting(settings, *keys);
}

static silt_status divide_columns(const silt_endpoint *endpoint, silt_file_layout *layout,
                                  silt_error *err) {
    const silt_type *row = endpoint->row;
    SILT_AUTO_VEC silt_fields keys = {0};
    SILT_EACH(key, &endpoint->partition_keys) {
        ssize_t at = silt_type_find_field(row, *key);
        if (at < 0 || silt_options_get(&endpoint->metadata, *key) ||
            silt_type_is_nested(row->fields[at].type) ||
            silt_type_is_binary(row->fields[at].type)) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED,
                                  "partition by a stored column of text, numbers or times",
                                  "the column `%s` cannot name a directory", *key);
        }
        SILT_PUSH(&keys, row->fields[at]);
    }
    layout->partition = silt_type_row(keys.items, keys.count);
    SILT_AUTO_VEC silt_fields stored = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        silt_field field = {.name = row->fields[i].name, .type = row->fields[i].type, .id = (int)i};
        if (!silt_options_get(&endpoint->metadata, field.name) &&
            silt_type_find_field(layout->partition, field.name) < 0) {
            SILT_PUSH(&stored, field);
        }
    }
    layout->format.row = silt_type_row(stored.items, stored.count);
    if (stored.count) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "declare a column that is not in PARTITIONED BY",
                          "the table has no column for its files to hold");
}

static silt_status open_store(silt_settings *settings, silt_store **out, silt_error *err) {
    const char *path = silt_setting(settings, "path");
    if (!path || !*path) {
        return silt_fail_cure(err, SILT_EINVALID, "add 'path' = '/a/file/or/directory'",
                              "the option 'path' is missing");
    }
    if (!silt_same_text(path, silt_options_get(&settings->endpoint->written, "path"))) {
        return silt_setting_refuse(settings, "path", "free of secrets, since messages name files",
                                   err);
    }
    const silt_options *options = &settings->endpoint->options;
    SILT_EACH(option, options) {
        if (silt_store_takes_option(option->key)) silt_setting(settings, option->key);
    }
    return silt_store_open(path, options, out, err);
}

static silt_status read_layout(silt_settings *settings, silt_file_layout *layout, silt_error *err) {
    layout->format.zone = settings->endpoint->zone;
    SILT_TRY(open_store(settings, &layout->store, err));
    SILT_TRY(silt_read_format_options(settings, &layout->format, err));
    const char *name = silt_setting(settings, "partition.default-name");
    layout->default_partition = name ? name : "__DEFAULT_PARTITION__";
    SILT_TRY(divide_columns(settings->endpoint, layout, err));
    return silt_records_check(&layout->format, err);
}

static silt_status read_source_options(silt_settings *settings, silt_file_reading *reading,
                                       silt_error *err) {
    int64_t monitor_ms = -1;
    SILT_TRY(silt_setting_duration(settings, "source.monitor-interval", &monitor_ms, err));
    if (monitor_ms == 0) {
        return silt_setting_refuse(settings, "source.monitor-interval", "more than 0", err);
    }
    reading->monitor_ms = SILT_MAX(monitor_ms, 0);
    const char *pattern = silt_setting(settings, "source.path.regex-pattern");
    if (pattern && silt_pattern_compile(pattern, false, &reading->pattern, err) != SILT_OK) {
        return silt_setting_refuse(settings, "source.path.regex-pattern",
                                   "a regular expression for whole paths, such as .*[.]csv", err);
    }
    return SILT_OK;
}

static silt_status read_sink_options(silt_settings *settings, bool is_used,
                                     silt_file_writing *writing, silt_error *err) {
    writing->file_bytes = 128 * SILT_MIB;
    SILT_TRY(
        silt_setting_size(settings, "sink.rolling-policy.file-size", &writing->file_bytes, err));
    SILT_TRY(silt_setting_duration(settings, "sink.partition-commit.delay",
                                   &writing->success_delay_ms, err));
    int by_watermark = 0, policy = 0;
    SILT_TRY(silt_setting_choice(settings, "sink.partition-commit.trigger",
                                 (const char *[]){"process-time", "partition-time", NULL},
                                 &by_watermark, err));
    const char *name = silt_setting(settings, "sink.partition-commit.success-file.name");
    const char *kind = "sink.partition-commit.policy.kind";
    if (!silt_setting(settings, kind) || !is_used) return SILT_OK;
    SILT_TRY(
        silt_setting_choice(settings, kind, (const char *[]){"success-file", NULL}, &policy, err));
    if (by_watermark && writing->insertion.is_streaming) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED, "use 'process-time' with 'sink.partition-commit.delay'",
            "'sink.partition-commit.trigger' = 'partition-time' is not supported");
    }
    if (name && (!silt_files_is_hidden(name) || strchr(name, '/') || !name[strspn(name, ".")])) {
        return silt_setting_refuse(settings, "sink.partition-commit.success-file.name",
                                   "a file's name that starts with _ or a dot", err);
    }
    writing->success_file = name ? name : "_SUCCESS";
    return SILT_OK;
}

/* Puts the layout in whichever of the two is used. */
static silt_status read_options(const silt_endpoint *endpoint, bool writes,
                                silt_file_reading *reading, silt_file_writing *writing,
                                silt_error *err) {
    SILT_LOCAL(silt_settings) settings = {.endpoint = endpoint};
    SILT_TRY(read_layout(&settings, writes ? &writing->layout : &reading->layout, err));
    SILT_TRY(read_source_options(&settings, reading, err));
    SILT_TRY(read_sink_options(&settings, writes, writing, err));
    silt_settings_pass_over(&settings, writes ? writing_tuners : reading_tuners);
    accept_quietly(&settings, writes ? reading_tuners : writing_tuners);
    accept_quietly(&settings, dormant);
    return silt_settings_finish(&settings, err);
}

static silt_status check_metadata(const silt_endpoint *endpoint, silt_error *err) {
    const silt_type *facts = silt_file_facts();
    SILT_EACH(column, &endpoint->metadata) {
        ssize_t fact = silt_type_find_field(facts, column->value);
        if (fact < 0) {
            return silt_fail_cure(
                err, SILT_EINVALID,
                "the keys are file.path, file.name, file.size and file.modification-time",
                "the connector 'filesystem' has no metadata '%s'", column->value);
        }
        const silt_type *row = endpoint->row, *own = facts->fields[fact].type;
        if (!silt_cast_exists(own, row->fields[silt_type_find_field(row, column->key)].type)) {
            return silt_fail(err, SILT_EINVALID, "the column `%s` cannot hold '%s', which is %s",
                             column->key, column->value, silt_type_name(own));
        }
    }
    return SILT_OK;
}

static silt_status open_supply(const silt_endpoint *endpoint, bool is_streaming, silt_supply **out,
                               silt_error *err) {
    SILT_LOCAL(silt_file_reading) reading = {.row = endpoint->row, .metadata = &endpoint->metadata};
    SILT_TRY(read_options(endpoint, false, &reading, &(silt_file_writing){0}, err));
    SILT_TRY(check_metadata(endpoint, err));
    if (reading.monitor_ms && !is_streaming) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED,
            "leave the option out, or SET 'execution.runtime-mode' = 'streaming';",
            "with 'source.monitor-interval' it has no end, which batch mode needs");
    }
    return silt_files_supply(&reading, out, err);
}

static silt_status open_outlet(const silt_endpoint *endpoint, silt_insertion insertion,
                               silt_outlet **out, silt_error *err) {
    if (endpoint->metadata.count) {
        return silt_fail_cure(err, SILT_EINVALID, "declare it as METADATA VIRTUAL",
                              "the metadata column `%s` cannot be written",
                              endpoint->metadata.items[0].key);
    }
    if (insertion.overwrites && insertion.is_streaming) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'batch';",
                              "streaming mode does not support INSERT OVERWRITE of files");
    }
    SILT_LOCAL(silt_file_reading) unused = {0};
    SILT_LOCAL(silt_file_writing) writing = {.row = endpoint->row, .insertion = insertion};
    SILT_TRY(read_options(endpoint, true, &unused, &writing, err));
    return silt_files_outlet(&writing, out, err);
}

const silt_connector silt_filesystem_connector = {
    .name = "filesystem", .open_supply = open_supply, .open_outlet = open_outlet};
