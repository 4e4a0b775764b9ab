#include "table/meta/manifest.h"

#include "base/map.h"
#include "format/binary_row.h"
#include "table/meta/avro_fields.h"
#include "table/meta/stats.h"

enum { MANIFEST_VERSION = 2 };

/* clang-format off */
static const char manifest_schema[] = AVRO_ROOT(
    AVRO_FIELD("_KIND", AVRO_INT)
    AVRO_FIELD("_PARTITION", AVRO_BYTES)
    AVRO_FIELD("_BUCKET", AVRO_INT)
    AVRO_FIELD("_TOTAL_BUCKETS", AVRO_INT)
    AVRO_FIELD("_FILE", AVRO_RECORD("_FILE", "_FILE_NAME", AVRO_STRING,
        AVRO_FIELD("_FILE_SIZE", AVRO_LONG)
        AVRO_FIELD("_ROW_COUNT", AVRO_LONG)
        AVRO_FIELD("_MIN_KEY", AVRO_BYTES)
        AVRO_FIELD("_MAX_KEY", AVRO_BYTES)
        AVRO_FIELD("_KEY_STATS", AVRO_STATS("_FILE__KEY_STATS"))
        AVRO_FIELD("_VALUE_STATS", AVRO_STATS("_FILE__VALUE_STATS"))
        AVRO_FIELD("_MIN_SEQUENCE_NUMBER", AVRO_LONG)
        AVRO_FIELD("_MAX_SEQUENCE_NUMBER", AVRO_LONG)
        AVRO_FIELD("_SCHEMA_ID", AVRO_LONG)
        AVRO_FIELD("_LEVEL", AVRO_INT)
        AVRO_FIELD("_EXTRA_FILES", AVRO_ARRAY(AVRO_STRING))
        AVRO_OPTIONAL("_CREATION_TIME", "{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}")
        AVRO_OPTIONAL("_DELETE_ROW_COUNT", AVRO_LONG)
        AVRO_OPTIONAL("_EMBEDDED_FILE_INDEX", AVRO_BYTES)
        AVRO_OPTIONAL("_FILE_SOURCE", AVRO_INT)
        AVRO_OPTIONAL("_VALUE_STATS_COLS", AVRO_ARRAY(AVRO_STRING))
        AVRO_OPTIONAL("_EXTERNAL_PATH", AVRO_STRING)
        AVRO_OPTIONAL("_FIRST_ROW_ID", AVRO_LONG)
        AVRO_OPTIONAL("_WRITE_COLS", AVRO_ARRAY(AVRO_STRING)))));

static const char list_schema[] = AVRO_ROOT(
    AVRO_FIELD("_FILE_NAME", AVRO_STRING)
    AVRO_FIELD("_FILE_SIZE", AVRO_LONG)
    AVRO_FIELD("_NUM_ADDED_FILES", AVRO_LONG)
    AVRO_FIELD("_NUM_DELETED_FILES", AVRO_LONG)
    AVRO_FIELD("_PARTITION_STATS", AVRO_STATS("_PARTITION_STATS"))
    AVRO_FIELD("_SCHEMA_ID", AVRO_LONG)
    AVRO_OPTIONAL("_MIN_BUCKET", AVRO_INT)
    AVRO_OPTIONAL("_MAX_BUCKET", AVRO_INT)
    AVRO_OPTIONAL("_MIN_LEVEL", AVRO_INT)
    AVRO_OPTIONAL("_MAX_LEVEL", AVRO_INT)
    AVRO_OPTIONAL("_MIN_ROW_ID", AVRO_LONG)
    AVRO_OPTIONAL("_MAX_ROW_ID", AVRO_LONG));
/* clang-format on */

void silt_entries_add(silt_entries *entries, bool is_removal, const silt_files *files) {
    SILT_EACH(file, files) SILT_PUSH(entries, (silt_entry){is_removal, silt_file_ref(*file)});
}

void silt_entries_clear(silt_entries *entries) {
    SILT_EACH(entry, entries) silt_file_free(entry->file);
    SILT_VEC_CLEAR(entries);
}

static silt_slice identify(const silt_file *file, silt_buf *out) {
    silt_bucket_id(file->partition, file->bucket, out);
    silt_buf_add(out, &file->level, sizeof file->level);
    silt_buf_add(out, file->name, strlen(file->name) + 1);
    SILT_EACH(extra, &file->extra_files) silt_buf_add(out, *extra, strlen(*extra) + 1);
    silt_buf_add_slice(out, file->embedded_index);
    if (file->external_path) silt_buf_add_text(out, file->external_path);
    return silt_buf_slice(out);
}

silt_status silt_entries_merge(silt_entries *entries, silt_error *err) {
    SILT_LOCAL(silt_map) additions = {0};
    SILT_LOCAL(silt_buf) key = {0};
    SILT_EACH(entry, entries) {
        silt_map_entry *slot = silt_map_entry_for(&additions, identify(entry->file, &key));
        silt_entry *addition = slot->value;
        if (addition && !entry->is_removal) {
            return silt_fail(err, SILT_ECORRUPT, "the manifests add the file %s twice",
                             entry->file->name);
        }
        slot->value = entry->is_removal ? NULL : entry;
        if (!addition) continue;
        silt_file_free(SILT_TAKE(addition->file));
        silt_file_free(SILT_TAKE(entry->file));
    }
    size_t kept = 0;
    SILT_EACH(entry, entries) {
        if (entry->file) entries->items[kept++] = *entry;
    }
    entries->count = kept;
    return SILT_OK;
}

static silt_slice keep(silt_arena *arena, silt_slice bytes) {
    return (silt_slice){silt_arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

void silt_manifests_add(silt_manifests *manifests, const silt_manifest *manifest) {
    silt_manifest copy = *manifest;
    silt_stats *stats = &copy.partition_stats;
    copy.name = keep(&manifests->arena, silt_slice_of(copy.name)).data;
    stats->min = keep(&manifests->arena, stats->min);
    stats->max = keep(&manifests->arena, stats->max);
    if (stats->null_counts) {
        stats->null_counts = (void *)silt_arena_copy(&manifests->arena, stats->null_counts,
                                                     stats->count * sizeof(int64_t));
    }
    SILT_PUSH(manifests, copy);
}

void silt_manifests_clear(silt_manifests *manifests) {
    silt_arena_clear(&manifests->arena);
    SILT_VEC_CLEAR(manifests);
}

static silt_status decode_manifest(void *context, const silt_avro_value *record, silt_error *err) {
    silt_manifests *out = context;
    silt_field_reader in = {record, &out->arena, NULL};
    silt_manifest manifest = {
        .name = silt_take_file_name(&in, "_FILE_NAME"),
        .size = silt_take_count(&in, "_FILE_SIZE"),
        .additions = silt_take_count(&in, "_NUM_ADDED_FILES"),
        .removals = silt_take_count(&in, "_NUM_DELETED_FILES"),
        .partition_stats = silt_take_stats(&in, "_PARTITION_STATS"),
        .schema_id = silt_take_count(&in, "_SCHEMA_ID"),
        .min_bucket = silt_take_optional_int(&in, "_MIN_BUCKET"),
        .max_bucket = silt_take_optional_int(&in, "_MAX_BUCKET"),
        .min_level = silt_take_optional_int(&in, "_MIN_LEVEL"),
        .max_level = silt_take_optional_int(&in, "_MAX_LEVEL"),
        .min_row_id = silt_take_optional_int(&in, "_MIN_ROW_ID"),
        .max_row_id = silt_take_optional_int(&in, "_MAX_ROW_ID"),
    };
    SILT_TRY(silt_fields_check(&in, record, MANIFEST_VERSION, err));
    SILT_PUSH(out, manifest);
    return SILT_OK;
}

silt_status silt_manifest_list_read(const silt_layout *layout, silt_list_ref list,
                                    silt_manifests *out, silt_error *err) {
    if (!list.name) return SILT_OK;
    return silt_manifest_file_read(layout, list.name, list.size, decode_manifest, out, err);
}

silt_status silt_manifest_list_write(const silt_layout *layout, const silt_manifests *manifests,
                                     silt_staging *written, silt_list_ref *out, silt_error *err) {
    SILT_LOCAL(silt_avro_writer) writer = {0};
    silt_avro_begin(&writer, list_schema, (silt_avro_codec)layout->config.manifest_codec);
    SILT_EACH(manifest, manifests) {
        silt_buf *block = &writer.block;
        silt_avro_add_long(block, MANIFEST_VERSION);
        silt_put_text(block, manifest->name);
        silt_avro_add_long(block, manifest->size);
        silt_avro_add_long(block, manifest->additions);
        silt_avro_add_long(block, manifest->removals);
        silt_put_stats(block, &manifest->partition_stats);
        silt_avro_add_long(block, manifest->schema_id);
        int64_t ranges[] = {manifest->min_bucket, manifest->max_bucket, manifest->min_level,
                            manifest->max_level,  manifest->min_row_id, manifest->max_row_id};
        for (size_t i = 0; i < SILT_COUNT(ranges); i++) silt_put_optional_int(block, ranges[i]);
        silt_avro_end_record(&writer);
    }
    silt_slice contents = silt_avro_finish(&writer);
    out->size = (int64_t)contents.size;
    return silt_staging_add(written, layout, "manifest-list-", contents, &out->name, err);
}

static void decode_file(silt_field_reader *in, silt_file *file) {
    file->name = silt_take_file_name(in, "_FILE_NAME");
    file->size = silt_take_count(in, "_FILE_SIZE");
    file->rows = silt_take_count(in, "_ROW_COUNT");
    file->min_key = silt_take_bytes(in, "_MIN_KEY");
    file->max_key = silt_take_bytes(in, "_MAX_KEY");
    file->key_stats = silt_take_stats(in, "_KEY_STATS");
    file->value_stats = silt_take_stats(in, "_VALUE_STATS");
    file->min_sequence = silt_take_int(in, "_MIN_SEQUENCE_NUMBER");
    file->max_sequence = silt_take_int(in, "_MAX_SEQUENCE_NUMBER");
    file->schema_id = silt_take_count(in, "_SCHEMA_ID");
    file->level = (int32_t)(silt_take_count(in, "_LEVEL") & INT32_MAX);
    file->extra_files = silt_take_names(in, "_EXTRA_FILES");
    file->creation_time = silt_take_optional_int(in, "_CREATION_TIME");
    file->retractions = silt_take_optional_int(in, "_DELETE_ROW_COUNT");
    file->embedded_index = silt_take_optional_bytes(in, "_EMBEDDED_FILE_INDEX");
    file->origin = silt_take_optional_int(in, "_FILE_SOURCE");
    file->stats_columns = silt_take_names(in, "_VALUE_STATS_COLS");
    file->external_path = silt_take_optional_bytes(in, "_EXTERNAL_PATH").data;
    file->first_row_id = silt_take_optional_int(in, "_FIRST_ROW_ID");
    file->written_columns = silt_take_names(in, "_WRITE_COLS");
    SILT_EACH(extra, &file->extra_files) {
        if (!silt_is_plain_name(*extra)) in->bad_field = "_EXTRA_FILES";
    }
}

static void encode_entry(const silt_entry *entry, silt_buf *out) {
    const silt_file *file = entry->file;
    silt_avro_add_long(out, MANIFEST_VERSION);
    silt_avro_add_long(out, entry->is_removal);
    silt_avro_add_bytes(out, file->partition);
    silt_avro_add_long(out, file->bucket);
    silt_avro_add_long(out, file->total_buckets);
    silt_put_text(out, file->name);
    silt_avro_add_long(out, file->size);
    silt_avro_add_long(out, file->rows);
    silt_avro_add_bytes(out, file->min_key);
    silt_avro_add_bytes(out, file->max_key);
    silt_put_stats(out, &file->key_stats);
    silt_put_stats(out, &file->value_stats);
    silt_avro_add_long(out, file->min_sequence);
    silt_avro_add_long(out, file->max_sequence);
    silt_avro_add_long(out, file->schema_id);
    silt_avro_add_long(out, file->level);
    silt_put_names(out, file->extra_files);
    silt_put_optional_int(out, file->creation_time);
    silt_put_optional_int(out, file->retractions);
    silt_put_optional_bytes(out, file->embedded_index);
    silt_put_optional_int(out, file->origin);
    silt_put_optional_names(out, file->stats_columns);
    silt_put_optional_bytes(out, file->external_path ? silt_slice_of(file->external_path)
                                                     : (silt_slice){0});
    silt_put_optional_int(out, file->first_row_id);
    silt_put_optional_names(out, file->written_columns);
}

typedef struct {
    const silt_layout *layout;
    silt_entries *out;
} entry_sink;

static silt_status decode_entry(void *context, const silt_avro_value *record, silt_error *err) {
    entry_sink *sink = context;
    SILT_AUTO(silt_file) file = silt_file_new();
    silt_field_reader in = {record, &file->arena, NULL};
    int64_t kind = silt_take_count(&in, "_KIND");
    if (kind > 1) in.bad_field = "_KIND";
    file->partition = silt_take_bytes(&in, "_PARTITION");
    file->bucket = (int32_t)silt_take_int(&in, "_BUCKET");
    file->total_buckets = (int32_t)silt_take_int(&in, "_TOTAL_BUCKETS");
    in.record = silt_avro_field(record, "_FILE");
    decode_file(&in, file);
    SILT_TRY(silt_fields_check(&in, record, MANIFEST_VERSION, err));
    const silt_layout *layout = sink->layout; /* a sync may have changed the key since */
    if (layout->has_key && file->schema_id != layout->schema->id) {
        SILT_TRY(silt_table_layout_at(layout->table, file->schema_id, &layout, err));
    }
    SILT_TRY(silt_file_normalise_keys(file, layout, err));
    SILT_PUSH(sink->out, (silt_entry){kind == 1, SILT_TAKE(file)});
    return SILT_OK;
}

silt_status silt_manifest_read(const silt_layout *layout, const silt_manifest *manifest,
                               silt_entries *out, silt_error *err) {
    entry_sink sink = {layout, out};
    size_t before = out->count;
    SILT_TRY(
        silt_manifest_file_read(layout, manifest->name, manifest->size, decode_entry, &sink, err));
    int64_t removals = 0, count = (int64_t)(out->count - before);
    for (size_t i = before; i < out->count; i++) removals += out->items[i].is_removal;
    if (removals == manifest->removals && count - removals == manifest->additions) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT,
                     "%s/%s/manifest/%s adds %ld files and removes %ld, and should add %ld and "
                     "remove %ld",
                     layout->store->root, layout->path, manifest->name, count - removals, removals,
                     manifest->additions, manifest->removals);
}

silt_status silt_list_entries_read(const silt_layout *layout, silt_list_ref list, silt_entries *out,
                                   silt_error *err) {
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_TRY(silt_manifest_list_read(layout, list, &manifests, err));
    SILT_EACH(manifest, &manifests) SILT_TRY(silt_manifest_read(layout, manifest, out, err));
    return SILT_OK;
}

static void summarise(const silt_entry *entry, silt_manifest *manifest) {
    const silt_file *file = entry->file;
    ++*(entry->is_removal ? &manifest->removals : &manifest->additions);
    manifest->schema_id = SILT_MAX(manifest->schema_id, file->schema_id);
    manifest->min_bucket = SILT_MIN(manifest->min_bucket, file->bucket);
    manifest->max_bucket = SILT_MAX(manifest->max_bucket, file->bucket);
    manifest->min_level = SILT_MIN(manifest->min_level, file->level);
    manifest->max_level = SILT_MAX(manifest->max_level, file->level);
}

/* With one more block, a manifest stays below the limit of a metadata file. */
#define MAX_TARGET_BYTES (512 * SILT_MIB)

/* Writes one manifest of the entries from *next on, and moves *next past them. */
static silt_status write_one(const silt_layout *layout, const silt_entries *entries, size_t *next,
                             silt_staging *written, silt_manifests *out, silt_error *err) {
    silt_manifest manifest = {.min_bucket = INT32_MAX,
                              .max_bucket = INT32_MIN,
                              .min_level = INT32_MAX,
                              .min_row_id = SILT_ABSENT,
                              .max_row_id = SILT_ABSENT};
    SILT_LOCAL(silt_avro_writer) writer = {0};
    SILT_AUTO(silt_batch) partitions = silt_batch_new(layout->partition_type, 0);
    silt_avro_begin(&writer, manifest_schema, (silt_avro_codec)layout->config.manifest_codec);
    do {
        const silt_entry *entry = &entries->items[(*next)++];
        encode_entry(entry, &writer.block);
        if (writer.block.size > SILT_AVRO_MAX_BLOCK_BYTES) {
            return silt_fail_cure(
                err, SILT_EINVALID,
                "keep long values out of the key, and set 'metadata.stats-mode' to 'truncate(16)'",
                "the keys and statistics of a data file are over the limit of 256 MiB");
        }
        silt_avro_end_record(&writer);
        summarise(entry, &manifest);
        SILT_TRY(silt_binary_row_decode(entry->file->partition, partitions, err));
    } while (*next < entries->count &&
             writer.file.size <
                 SILT_MIN((size_t)layout->config.manifest_target_bytes, MAX_TARGET_BYTES));

    SILT_LOCAL(silt_arena) arena = {0};
    manifest.partition_stats = silt_stats_of_rows(partitions, &arena);
    silt_slice contents = silt_avro_finish(&writer);
    manifest.size = (int64_t)contents.size;
    SILT_TRY(silt_staging_add(written, layout, "manifest-", contents, &manifest.name, err));
    silt_manifests_add(out, &manifest);
    return SILT_OK;
}

silt_status silt_manifests_write(const silt_layout *layout, const silt_entries *entries,
                                 silt_staging *written, silt_manifests *out, silt_error *err) {
    for (size_t next = 0; next < entries->count;) {
        SILT_TRY(write_one(layout, entries, &next, written, out, err));
    }
    return SILT_OK;
}
