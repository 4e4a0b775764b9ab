/* A store in memory, with the operations that the targets reach. */
#include "base/map.h"
#include "fuzz.h"

typedef struct {
    silt_store base;
    silt_map files; /* to silt_buf, or to NULL once removed */
} memory_store;

typedef struct {
    silt_input base;
    char *bytes;
} memory_input;

typedef struct {
    silt_output base;
    silt_store *store;
    char *path;
    silt_buf bytes;
} memory_output;

static silt_map *files_of(silt_store *store) {
    return &((memory_store *)store)->files;
}

static silt_status read_input(silt_input *self, int64_t offset, void *bytes, size_t size,
                              silt_error *error) {
    if (offset < 0 || offset > self->size || size > (size_t)(self->size - offset))
        return silt_fail(error, SILT_ECORRUPT, "the file ends too soon");
    if (size) memcpy(bytes, ((memory_input *)self)->bytes + offset, size);
    return SILT_OK;
}

static void destroy_input(silt_input *self) {
    free(((memory_input *)self)->bytes);
    free(self->location);
    free(self);
}

silt_input *memory_input_new(silt_slice bytes) {
    memory_input *self = SILT_NEW(memory_input);
    self->base = (silt_input){read_input, destroy_input, (int64_t)bytes.size, silt_strdup("file")};
    self->bytes = memcpy(silt_alloc(bytes.size, 1), bytes.data, bytes.size);
    return &self->base;
}

static silt_status stat_file(silt_store *store, const char *path, silt_file_info *out,
                             silt_error *error) {
    const silt_buf *file = silt_map_get(files_of(store), silt_slice_of(path));
    if (!file) return silt_fail(error, SILT_ENOTFOUND, "there is no file %s", path);
    *out = (silt_file_info){.size = (int64_t)file->size};
    return SILT_OK;
}

static silt_status open_file(silt_store *store, const char *path, silt_input **out,
                             silt_error *error) {
    SILT_TRY(stat_file(store, path, &(silt_file_info){0}, error));
    *out = memory_input_new(silt_buf_slice(silt_map_get(files_of(store), silt_slice_of(path))));
    return SILT_OK;
}

static void free_file(silt_buf *file) {
    if (file) silt_buf_clear(file);
    free(file);
}

void put_file(silt_store *store, const char *path, silt_slice bytes) {
    silt_map_entry *entry = silt_map_entry_for(files_of(store), silt_slice_of(path));
    free_file(entry->value);
    entry->value = SILT_NEW(silt_buf);
    silt_buf_add_slice(entry->value, bytes);
}

static silt_status put(silt_store *store, const char *path, silt_slice bytes, silt_put_mode mode,
                       silt_error *error) {
    if (mode == SILT_PUT_NEW && silt_map_get(files_of(store), silt_slice_of(path)))
        return silt_fail(error, SILT_EEXISTS, "the file %s exists", path);
    put_file(store, path, bytes);
    return SILT_OK;
}

static silt_status remove_file(silt_store *store, const char *path, silt_error *error) {
    (void)error;
    free_file(SILT_TAKE(silt_map_entry_for(files_of(store), silt_slice_of(path))->value));
    return SILT_OK;
}

static silt_status write_output(silt_output *self, const void *bytes, size_t size,
                                silt_error *error) {
    (void)error;
    silt_buf_add(&((memory_output *)self)->bytes, bytes, size);
    self->size += (int64_t)size;
    return SILT_OK;
}

static silt_status finish_output(silt_output *base, silt_error *error) {
    memory_output *self = (memory_output *)base;
    return put(self->store, self->path, silt_buf_slice(&self->bytes), SILT_PUT_NEW, error);
}

static void destroy_output(silt_output *base) {
    memory_output *self = (memory_output *)base;
    silt_buf_clear(&self->bytes);
    free(self->path);
    free(self);
}

static silt_status create(silt_store *store, const char *path, silt_output **out,
                          silt_error *error) {
    (void)error;
    memory_output *self = SILT_NEW(memory_output);
    *self =
        (memory_output){{write_output, finish_output, destroy_output}, store, silt_strdup(path)};
    *out = &self->base;
    return SILT_OK;
}

static silt_status list(silt_store *store, const char *directory, silt_listing *out,
                        silt_error *error) {
    (void)error;
    size_t size = strlen(directory);
    SILT_EACH(entry, &files_of(store)->entries) {
        SILT_AUTO_FREE char *path = silt_strndup(entry->key.data, entry->key.size);
        if (entry->value && silt_starts_with(path, directory) && strrchr(path, '/') == path + size)
            SILT_PUSH(out, (silt_dirent){silt_strdup(path + size + 1), false});
    }
    return SILT_OK;
}

static silt_status succeed(silt_store *store, const char *path, silt_error *error) {
    (void)store, (void)path, (void)error;
    return SILT_OK;
}

static void destroy(silt_store *store) {
    SILT_EACH(entry, &files_of(store)->entries) free_file(entry->value);
    silt_map_clear(files_of(store));
    free(store->root);
    free(store);
}

silt_store *memory_store_new(void) {
    static const silt_store_ops ops = {.open = open_file,
                                       .create = create,
                                       .sync = succeed,
                                       .put = put,
                                       .stat = stat_file,
                                       .list = list,
                                       .remove = remove_file,
                                       .make_directory = succeed,
                                       .check_writable = succeed,
                                       .destroy = destroy};
    memory_store *self = SILT_NEW(memory_store);
    self->base = (silt_store){.ops = &ops, .root = silt_strdup("memory")};
    return &self->base;
}

const silt_layout *sample_layout(void) {
    static silt_table *table;
    if (table) return silt_table_layout(table);
    silt_slice columns = silt_slice_of(
        "id BIGINT, name STRING, day DATE, n INT, price DECIMAL(20, 2), ratio DOUBLE, "
        "ts TIMESTAMP(3), lt TIMESTAMP_LTZ(9), ok BOOLEAN, raw BYTES, tags ARRAY<STRING>, "
        "props MAP<STRING, INT>, point ROW<x INT, y FLOAT>");
    SILT_LOCAL(silt_schema) definition = {.row = fuzz_row_type(&columns)};
    silt_strings_split(&definition.primary_keys, "id,name,day", ',');
    silt_strings_add(&definition.partition_keys, "day");
    silt_options_set(&definition.options, "manifest.compression", "null");
    silt_store *store = memory_store_new();
    MUST(silt_table_create(store, "t", "t", &definition, &err));
    MUST(silt_table_open(store, "t", "t", NULL, &table, &err));
    return silt_table_layout(table);
}
