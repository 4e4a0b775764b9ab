#include "table/meta/index.h"

#include "base/crc32.h"
#include "table/meta/avro_fields.h"

enum { INDEX_VERSION = 1 };

#define CHECKSUM_MARK "-crc"

/* clang-format off */
static const char index_schema[] = AVRO_ROOT(
    AVRO_FIELD("_KIND", AVRO_INT)
    AVRO_FIELD("_PARTITION", AVRO_BYTES)
    AVRO_FIELD("_BUCKET", AVRO_INT)
    AVRO_FIELD("_INDEX_TYPE", AVRO_STRING)
    AVRO_FIELD("_FILE_NAME", AVRO_STRING)
    AVRO_FIELD("_FILE_SIZE", AVRO_LONG)
    AVRO_FIELD("_ROW_COUNT", AVRO_LONG)
    AVRO_OPTIONAL("_DELETIONS_VECTORS_RANGES", AVRO_ARRAY(AVRO_OR_NULL(
        AVRO_RECORD("_DELETIONS_VECTORS_RANGES", "f0", AVRO_STRING,
            AVRO_FIELD("f1", AVRO_INT)
            AVRO_FIELD("f2", AVRO_INT)
            AVRO_OPTIONAL("_CARDINALITY", AVRO_LONG)))))
    AVRO_OPTIONAL("_EXTERNAL_PATH", AVRO_STRING)
    AVRO_OPTIONAL("_GLOBAL_INDEX", AVRO_RECORD("_GLOBAL_INDEX", "_ROW_RANGE_START", AVRO_LONG,
        AVRO_FIELD("_ROW_RANGE_END", AVRO_LONG)
        AVRO_FIELD("_INDEX_FIELD_ID", AVRO_INT)
        AVRO_OPTIONAL("_EXTRA_FIELD_IDS", AVRO_ARRAY(AVRO_INT))
        AVRO_OPTIONAL("_INDEX_META", AVRO_BYTES)
        AVRO_OPTIONAL("_SOURCE_META", AVRO_BYTES))));
/* clang-format on */

static const char *keep(silt_index *index, const char *text) {
    return silt_arena_copy(&index->arena, text, strlen(text));
}

void silt_index_add(silt_index *index, const silt_index_file *file) {
    silt_index_file copy = *file;
    copy.partition.data =
        silt_arena_copy(&index->arena, file->partition.data, file->partition.size);
    copy.type = keep(index, file->type);
    copy.name = keep(index, file->name);
    if (file->ranges)
        copy.ranges = SILT_ARENA_NEW(&index->arena, silt_vector_range, file->range_count);
    for (size_t i = 0; file->ranges && i < file->range_count; i++) {
        copy.ranges[i] = file->ranges[i];
        copy.ranges[i].data_file = keep(index, file->ranges[i].data_file);
    }
    SILT_PUSH(index, copy);
}

void silt_index_clear(silt_index *index) {
    silt_arena_clear(&index->arena);
    SILT_VEC_CLEAR(index);
}

static silt_status decode_file(void *context, const silt_avro_value *record, silt_error *err) {
    silt_index *index = context;
    silt_field_reader in = {record, &index->arena, NULL};
    if (silt_take_count(&in, "_KIND") != 0) in.bad_field = "_KIND";
    silt_index_file file = {
        .partition = silt_take_bytes(&in, "_PARTITION"),
        .bucket = (int32_t)silt_take_int(&in, "_BUCKET"),
        .type = silt_take_bytes(&in, "_INDEX_TYPE").data,
        .name = silt_take_file_name(&in, "_FILE_NAME"),
        .size = silt_take_count(&in, "_FILE_SIZE"),
        .rows = silt_take_count(&in, "_ROW_COUNT"),
        .is_foreign = silt_avro_field(record, "_EXTERNAL_PATH")->kind != SILT_AVRO_NULL ||
                      silt_avro_field(record, "_GLOBAL_INDEX")->kind != SILT_AVRO_NULL,
    };
    const silt_avro_value *ranges = silt_avro_field(record, "_DELETIONS_VECTORS_RANGES");
    if (ranges->kind != SILT_AVRO_ARRAY && strcmp(file.type, SILT_DELETION_INDEX) == 0) {
        in.bad_field = "_DELETIONS_VECTORS_RANGES";
    }
    if (ranges->kind == SILT_AVRO_ARRAY) {
        file.range_count = ranges->count;
        file.ranges = SILT_ARENA_NEW(&index->arena, silt_vector_range, ranges->count);
        for (size_t i = 0; i < ranges->count; i++) {
            in.record = &ranges->items[i];
            file.ranges[i] = (silt_vector_range){
                silt_take_file_name(&in, "f0"), silt_take_count(&in, "f1"),
                silt_take_count(&in, "f2"), silt_take_optional_int(&in, "_CARDINALITY")};
        }
    }
    SILT_TRY(silt_fields_check(&in, record, INDEX_VERSION, err));
    SILT_PUSH(index, file);
    return SILT_OK;
}

silt_status silt_index_read(const silt_layout *layout, const char *name, silt_index *out,
                            silt_error *err) {
    return name ? silt_manifest_file_read(layout, name, -1, decode_file, out, err) : SILT_OK;
}

static void encode_file(const silt_index_file *file, silt_buf *out) {
    silt_avro_add_long(out, INDEX_VERSION);
    silt_avro_add_long(out, 0);
    silt_avro_add_bytes(out, file->partition);
    silt_avro_add_long(out, file->bucket);
    silt_put_text(out, file->type);
    silt_put_text(out, file->name);
    silt_avro_add_long(out, file->size);
    silt_avro_add_long(out, file->rows);
    silt_avro_add_long(out, file->ranges != NULL);
    if (file->ranges) {
        if (file->range_count) silt_avro_add_long(out, (int64_t)file->range_count);
        for (size_t i = 0; i < file->range_count; i++) {
            silt_avro_add_long(out, 1);
            silt_put_text(out, file->ranges[i].data_file);
            silt_avro_add_long(out, file->ranges[i].offset);
            silt_avro_add_long(out, file->ranges[i].length);
            silt_put_optional_int(out, file->ranges[i].cardinality);
        }
        silt_avro_add_long(out, 0);
    }
    silt_avro_add_long(out, 0); /* no external path */
    silt_avro_add_long(out, 0); /* no global index */
}

silt_status silt_index_write(const silt_layout *layout, const silt_index *index,
                             silt_staging *written, const char **name, silt_error *err) {
    SILT_LOCAL(silt_avro_writer) writer = {0};
    silt_avro_begin(&writer, index_schema, (silt_avro_codec)layout->config.manifest_codec);
    SILT_EACH(file, index) {
        encode_file(file, &writer.block);
        silt_avro_end_record(&writer);
    }
    return silt_staging_add(written, layout, "index-manifest-", silt_avro_finish(&writer), name,
                            err);
}

silt_status silt_index_file_path(const silt_layout *layout, const silt_index_file *file, char **out,
                                 silt_error *err) {
    SILT_AUTO_FREE char *directory = NULL;
    if (layout->config.indexes_beside_data) {
        SILT_TRY(silt_layout_bucket_path(layout, file->partition, file->bucket, &directory, err));
    } else {
        directory = silt_layout_path(layout, "index");
    }
    *out = silt_sprintf("%s/%s", directory, file->name);
    return SILT_OK;
}

/* A hash index has no room for a checksum, so the names that Silt gives end with one. */
static char *checksum_suffix(silt_slice contents) {
    return silt_sprintf(CHECKSUM_MARK "%08x", silt_crc32(0, contents));
}

silt_status silt_index_file_load(const silt_layout *layout, const silt_index_file *file,
                                 silt_buf *out, silt_error *err) {
    if (file->is_foreign) {
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "the index file %s is outside the table, which Silt does not support",
                         file->name);
    }
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(silt_index_file_path(layout, file, &path, err));
    SILT_TRY(silt_store_read(layout->store, path, out, err));
    if ((int64_t)out->size != file->size) {
        return silt_fail(err, SILT_ECORRUPT, "%s/%s has %zu bytes and should have %ld",
                         layout->store->root, path, out->size, file->size);
    }
    if (!strstr(file->name, CHECKSUM_MARK)) return SILT_OK;
    SILT_AUTO_FREE char *suffix = checksum_suffix(silt_buf_slice(out));
    if (silt_ends_with(file->name, suffix)) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s/%s is damaged: its checksum is wrong",
                     layout->store->root, path);
}

silt_status silt_index_file_store(const silt_layout *layout, silt_index_file file,
                                  silt_slice contents, silt_index *index, silt_error *err) {
    SILT_AUTO_FREE char *suffix = checksum_suffix(contents);
    SILT_AUTO_FREE char *name = silt_unique_name("index-", suffix);
    file.name = name;
    file.size = (int64_t)contents.size;
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(silt_index_file_path(layout, &file, &path, err));
    SILT_TRY(silt_store_write(layout->store, path, contents, err));
    silt_index_add(index, &file);
    return SILT_OK;
}

void silt_index_file_discard(const silt_layout *layout, const silt_index_file *file) {
    SILT_AUTO_FREE char *path = NULL;
    silt_error ignored;
    if (!*file->name || silt_index_file_path(layout, file, &path, &ignored) != SILT_OK) return;
    silt_store_discard(layout->store, path);
}
