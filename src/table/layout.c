#include "table/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { KEY_ID_SHIFT = INT32_MAX / 2, SEQUENCE_ID = INT32_MAX - 1, CHANGE_ID = INT32_MAX - 2 };

static silt_status resolve(const silt_type *row, const silt_strings *names, const char *role,
                           silt_columns *out, silt_error *err) {
    SILT_EACH(name, names) {
        size_t column = 0;
        SILT_TRY_CTX(silt_schema_find_column(row, *name, &column, err), err, "%s", role);
        if (silt_columns_find(out, column) >= 0) {
            return silt_fail(err, SILT_EINVALID, "%s: the column '%s' is named twice", role, *name);
        }
        if (silt_type_is_nested(row->fields[column].type)) {
            return silt_fail(err, SILT_EINVALID, "%s: the column '%s' cannot be of the type %s",
                             role, *name, silt_type_name(row->fields[column].type));
        }
        SILT_PUSH(out, column);
    }
    return SILT_OK;
}

static silt_status derive_keys(silt_layout *layout, silt_error *err) {
    const silt_schema *schema = layout->schema;
    SILT_AUTO_VEC silt_columns primary = {0};
    SILT_TRY(resolve(schema->row, &schema->primary_keys, "primary key", &primary, err));
    SILT_TRY(
        resolve(schema->row, &schema->partition_keys, "partition key", &layout->partition, err));
    SILT_EACH(column, &primary) {
        if (silt_columns_find(&layout->partition, *column) < 0) SILT_PUSH(&layout->key, *column);
    }
    if (layout->has_key && layout->key.count == 0) {
        return silt_fail(err, SILT_EINVALID,
                         "the primary key needs a column that is not a partition column");
    }
    SILT_LOCAL(silt_strings) names = {0};
    if (layout->config.bucket_key) silt_strings_split(&names, layout->config.bucket_key, ',');
    SILT_TRY(resolve(schema->row, &names, "option 'bucket-key'", &layout->bucket_key, err));
    SILT_EACH(column, &layout->bucket_key) {
        if (silt_columns_find(&layout->partition, *column) >= 0 ||
            (layout->has_key && silt_columns_find(&layout->key, *column) < 0)) {
            return silt_fail(err, SILT_EINVALID,
                             "option 'bucket-key': '%s' must be in the primary key, if there is "
                             "one, and not a partition column",
                             schema->row->fields[*column].name);
        }
    }
    if (names.count == 0) {
        SILT_EACH(column, &layout->key) SILT_PUSH(&layout->bucket_key, *column);
    }
    layout->key_type = silt_type_project(schema->row, layout->key.items, layout->key.count);
    layout->partition_type =
        silt_type_project(schema->row, layout->partition.items, layout->partition.count);
    return SILT_OK;
}

static const silt_type *derive_file_type(const silt_layout *layout) {
    const silt_type *row = layout->schema->row;
    if (!layout->has_key) return row;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &layout->key) {
        silt_field key = row->fields[*column];
        SILT_PUSH(&names, silt_sprintf(SILT_KEY_PREFIX "%s", key.name));
        key.name = names.items[names.count - 1];
        key.id = (int32_t)((uint32_t)key.id + KEY_ID_SHIFT);
        SILT_PUSH(&fields, key);
    }
    SILT_PUSH(&fields, (silt_field){.name = SILT_SEQUENCE_COLUMN,
                                    .type = silt_type_not_null(silt_type_of(SILT_BIGINT)),
                                    .id = SEQUENCE_ID});
    SILT_PUSH(&fields, (silt_field){.name = SILT_CHANGE_COLUMN,
                                    .type = silt_type_not_null(silt_type_of(SILT_TINYINT)),
                                    .id = CHANGE_ID});
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    return silt_type_row(fields.items, fields.count);
}

static silt_status parse_stats_mode(const char *mode, int32_t *out, silt_error *err) {
    static const char truncate[] = "truncate(";
    if (strcasecmp(mode, "none") == 0 || strcasecmp(mode, "counts") == 0) {
        *out = strcasecmp(mode, "none") == 0 ? SILT_STATS_NONE : SILT_STATS_COUNTS;
        return SILT_OK;
    }
    *out = SILT_STATS_FULL;
    if (strcasecmp(mode, "full") == 0) return SILT_OK;
    if (strncasecmp(mode, truncate, strlen(truncate)) == 0) {
        char *end = NULL;
        long length = strtol(mode + strlen(truncate), &end, 10);
        *out = (int32_t)length;
        if (length > 0 && length <= INT32_MAX && strcmp(end, ")") == 0) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_EINVALID, "use none, counts, truncate(N) or full",
                          "'%s' is not a stats-mode", mode);
}

silt_status silt_layout_derive(silt_layout *layout, const silt_schema *schema,
                               const silt_options *options, silt_error *err) {
    layout->schema = schema;
    layout->has_key = schema->primary_keys.count > 0;
    silt_options_set_all(&layout->options, options);
    SILT_TRY(silt_config_parse(&layout->options, layout->has_key, &layout->config, err));
    SILT_TRY(derive_keys(layout, err));
    layout->file_type = derive_file_type(layout);
    layout->stats_lengths = SILT_NEW_ARRAY(int32_t, schema->row->field_count);
    for (size_t i = 0; i < schema->row->field_count; i++) {
        SILT_AUTO_FREE char *key =
            silt_sprintf("fields.%s.stats-mode", schema->row->fields[i].name);
        const char *mode = silt_options_get(options, key);
        SILT_TRY(parse_stats_mode(mode ? mode : layout->config.stats_mode,
                                  &layout->stats_lengths[i], err));
    }
    if (silt_merge_rules_derive(schema, &layout->options, &layout->config, &layout->rules, err)) {
        layout->flaw = SILT_NEW(silt_error);
        *layout->flaw = *err;
    }
    return SILT_OK;
}

void silt_layout_clear(silt_layout *layout) {
    silt_options_clear(&layout->options);
    free(layout->key.items);
    free(layout->partition.items);
    free(layout->bucket_key.items);
    free(layout->stats_lengths);
    silt_merge_rules_clear(&layout->rules);
    free(layout->flaw);
}

static silt_status check_bucketing(const silt_layout *layout, silt_error *err) {
    const silt_config *config = &layout->config;
    if (config->buckets == SILT_POSTPONED_BUCKETS) {
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "Silt cannot write a table with postponed buckets ('bucket' = '-2')");
    }
    bool is_old_default = config->buckets == 1 && layout->schema->version == SILT_SCHEMA_UP_TO_0_7;
    if (config->buckets > 0 && layout->bucket_key.count == 0 && !is_old_default) {
        return silt_fail_cure(err, SILT_EINVALID, "set 'bucket-key', or leave out 'bucket'",
                              "a table without a primary key needs a 'bucket-key' to have buckets");
    }
    if (config->buckets < 0 && config->bucket_key) {
        return silt_fail_cure(err, SILT_EINVALID, "set 'bucket' too, or leave out 'bucket-key'",
                              "'bucket-key' needs a fixed number of buckets");
    }
    size_t partitions_in_key = layout->schema->primary_keys.count - layout->key.count;
    if (layout->has_key && partitions_in_key < layout->partition.count) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "add the partition columns to the primary key",
                              "Silt cannot write a table whose primary key lacks a partition "
                              "column (cross-partition upsert)");
    }
    return SILT_OK;
}

silt_status silt_layout_check(const silt_layout *layout, silt_purpose purpose, silt_error *err) {
    SILT_TRY(silt_options_check_support(&layout->options, purpose, err));
    if (layout->flaw) return silt_error_copy(err, layout->flaw);
    for (size_t i = 0; i < layout->partition.count; i++) {
        const silt_field *field = &layout->partition_type->fields[i];
        if (silt_type_is_binary(field->type) && layout->config.legacy_partition_names) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED, "set 'partition.legacy-name' = 'false'",
                                  "the binary partition column '%s' has no legacy directory name",
                                  field->name);
        }
    }
    if (purpose == SILT_FOR_READING) return SILT_OK;
    const silt_type *row = layout->schema->row;
    for (size_t i = 0; i < row->field_count; i++) {
        if (!row->fields[i].default_value) continue;
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "Silt cannot write a table with a column default (column '%s')",
                         row->fields[i].name);
    }
    return check_bucketing(layout, err);
}

char *silt_layout_path(const silt_layout *layout, const char *format, ...) {
    SILT_AUTO_FREE char *inside = NULL;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&inside, format, args);
    va_end(args);
    SILT_ASSERT(size >= 0);
    return silt_sprintf("%s/%s", layout->path, inside);
}

bool silt_layout_has_same_key(const silt_layout *a, const silt_layout *b) {
    if (a->key.count != b->key.count) return false;
    for (size_t i = 0; i < a->key.count; i++) {
        const silt_field *ours = &a->schema->row->fields[a->key.items[i]];
        const silt_field *theirs = &b->schema->row->fields[b->key.items[i]];
        if (ours->id != theirs->id || ours->type != theirs->type) return false;
    }
    return true;
}
