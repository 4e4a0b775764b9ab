/* A table's options, parsed. One list feeds the parser, the checks and the reference. */
#pragma once

#include "base/options.h"

enum { SILT_DYNAMIC_BUCKETS = -1, SILT_POSTPONED_BUCKETS = -2 };

typedef enum {
    SILT_DEDUPLICATE,
    SILT_PARTIAL_UPDATE,
    SILT_AGGREGATION,
    SILT_FIRST_ROW
} silt_merge_engine;

typedef enum {
    SILT_NO_CHANGELOG,
    SILT_INPUT_CHANGELOG,
    SILT_LOOKUP_CHANGELOG,
    SILT_FULL_COMPACTION_CHANGELOG
} silt_changelog_producer;

typedef enum {
    SILT_SCAN_DEFAULT,
    SILT_SCAN_LATEST_FULL,
    SILT_SCAN_FULL,
    SILT_SCAN_LATEST,
    SILT_SCAN_COMPACTED_FULL,
    SILT_SCAN_FROM_TIMESTAMP,
    SILT_SCAN_FROM_SNAPSHOT,
    SILT_SCAN_FROM_SNAPSHOT_FULL,
    SILT_SCAN_INCREMENTAL
} silt_scan_mode;

typedef enum {
    SILT_INCREMENTAL_AUTO,
    SILT_INCREMENTAL_DELTA,
    SILT_INCREMENTAL_CHANGELOG,
    SILT_INCREMENTAL_DIFF
} silt_incremental_mode;

typedef enum {
    SILT_NO_TAGS,
    SILT_PROCESS_TIME_TAGS,
    SILT_WATERMARK_TAGS,
    SILT_BATCH_TAGS
} silt_tag_creation;
typedef enum { SILT_DAILY, SILT_HOURLY, SILT_TWO_HOURS } silt_tag_period;
typedef enum {
    SILT_WITH_DASHES,
    SILT_WITHOUT_DASHES,
    SILT_WITHOUT_DASHES_AND_SPACES
} silt_tag_format;
typedef enum { SILT_BY_VALUES_TIME, SILT_BY_UPDATE_TIME } silt_partition_age;

#define SILT_UNSET INT64_MIN /* of a number that may be 0, when its option is not given */

/* Choices are held as the index of the choice, in the order of their enum. */
typedef struct {
    int64_t buckets, bucket_target_rows, max_buckets;
    const char *bucket_key;

    int file_format; /* silt_file_format */
    int codec;       /* silt_codec */
    int64_t zstd_level, target_file_bytes, block_bytes, write_buffer_bytes;
    const char *stats_mode, *data_prefix, *data_directory;
    const char *default_partition;
    bool legacy_partition_names, legacy_instants, indexes_beside_data;

    int engine; /* silt_merge_engine */
    const char *sequence_fields, *default_aggregate, *removing_groups;
    int sequence_descends;
    bool orders_by_snapshot;
    bool ignores_deletes, ignores_update_before, partial_update_removes, aggregation_removes;

    int producer; /* silt_changelog_producer */
    const char *changelog_prefix, *fields_ignored_by_changelog;
    bool changelog_skips_equal_rows, force_lookup, waits_for_lookup;
    bool deletion_vectors, wide_vectors, merges_on_read;
    int64_t commits_per_full_compaction, files_per_compaction;
    bool dynamic_overwrite, deletes_by_row;

    int scan_mode; /* silt_scan_mode */
    int64_t scan_snapshot, scan_time_ms, scan_watermark;
    const char *scan_tag, *scan_time, *scan_version;
    const char *incremental_between, *incremental_between_times;
    int incremental_mode; /* silt_incremental_mode */

    int64_t discovery_ms, bounding_watermark;
    const char *consumer;
    bool consumer_starts_anew, streams_overwrites, streams_append_overwrites;

    int tag_creation, tag_period, tag_format; /* silt_tag_creation, _period, _format */
    int64_t tag_period_ms, tag_delay_ms, max_tags, tag_retention_ms;
    bool tags_expire, completes_tags;
    const char *batch_tag_name, *process_time_zone, *watermark_zone;

    int partition_age; /* silt_partition_age */
    int64_t partition_retention_ms, partition_check_ms, partition_expire_limit;
    const char *partition_time_format, *partition_time_pattern;
    bool expires_partitions_at_end;
    int64_t consumer_retention_ms;

    bool write_only, force_compaction;
    int64_t compaction_trigger, stop_trigger, levels, max_amplification_percent, size_ratio_percent;

    int manifest_codec; /* silt_avro_codec */
    int64_t manifest_target_bytes, manifest_full_merge_bytes, manifest_merge_count;
    int64_t commit_retries;
    int64_t min_snapshots, max_snapshots, snapshot_retention_ms, expire_limit;
    int64_t min_changelogs, max_changelogs, changelog_retention_ms;
    bool cleans_directories;
} silt_config;

/* Texts in the result point into `options`. Options that Silt does not act on are left alone. */
SILT_CHECKED silt_status silt_config_parse(const silt_options *options, bool has_key,
                                           silt_config *out, silt_error *err);

typedef enum { SILT_FOR_READING, SILT_FOR_WRITING } silt_purpose;

/* Refuses, by name, a Paimon option without which Silt would misread or damage the table. */
SILT_CHECKED silt_status silt_options_check_support(const silt_options *options,
                                                    silt_purpose purpose, silt_error *err);

/* Refuses to override an option that keeps Silt from reading or writing the table. */
SILT_CHECKED silt_status silt_option_check_override(const silt_options *stored, const char *key,
                                                    silt_error *err);

/* For options that a user has just given: warns of each that is misspelt or has no effect. */
void silt_options_warn_unused(const silt_options *options);

/* For a table about to be written: warns of each side effect that will not happen. */
void silt_options_warn_lost_effects(const silt_options *options, const char *table_name);

/* Whether this is a table option that Silt honours, refuses or warns of when it writes. */
bool silt_option_matters(const char *key);

/* Whether stored files depend on the option, so that it cannot change once there are any. */
bool silt_option_is_immutable(const char *key);

/* The tables of docs/table-options.md. */
void silt_options_print_reference(silt_buf *out);
