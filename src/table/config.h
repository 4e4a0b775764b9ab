/* A table's options, parsed. One list feeds the parser, the checks and the reference. */
#pragma once

#include "base/options.h"

enum { SILT_DYNAMIC_BUCKETS = -1, SILT_POSTPONED_BUCKETS = -2 };

/* Choices are held as the index of the choice, in the order of their enum. */
typedef struct {
    int64_t buckets, bucket_target_rows, max_buckets;
    const char *bucket_key;

    int file_format; /* silt_file_format */
    int codec;       /* silt_codec */
    int64_t zstd_level, target_file_bytes, block_bytes, write_buffer_bytes;
    const char *stats_mode, *data_prefix, *data_directory;
    const char *default_partition;
    bool legacy_partition_names;

    bool write_only, force_compaction;
    int64_t compaction_trigger, stop_trigger, levels, max_amplification_percent, size_ratio_percent;

    int64_t manifest_target_bytes, manifest_full_merge_bytes, manifest_merge_count;
    int64_t commit_retries;
    int64_t min_snapshots, max_snapshots, snapshot_retention_ms, expire_limit;
} silt_config;

/* Texts in the result point into `options`. Options that Silt does not act on are left alone. */
SILT_CHECKED silt_status silt_config_parse(const silt_options *options, bool has_key,
                                           silt_config *out, silt_error *err);

typedef enum { SILT_FOR_READING, SILT_FOR_WRITING } silt_purpose;

/* Refuses, by name, a Paimon option without which Silt would misread or damage the table. */
SILT_CHECKED silt_status silt_options_check_support(const silt_options *options,
                                                    silt_purpose purpose, silt_error *err);

/* For options that a user has just given: warns of each that is misspelt or has no effect. */
void silt_options_warn_unused(const silt_options *options);

/* For a table about to be written: warns of each side effect that will not happen. */
void silt_options_warn_lost_effects(const silt_options *options, const char *table_name);

/* Whether stored files depend on the option, so that it cannot change once there are any. */
bool silt_option_is_immutable(const char *key);

/* The tables of docs/table-options.md. */
void silt_options_print_reference(silt_buf *out);
