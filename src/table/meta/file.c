#include "table/meta/file.h"

#include "base/log.h"
#include "column/key.h"
#include "format/binary_row.h"

silt_file *silt_file_new(void) {
    silt_file *file = SILT_NEW(silt_file);
    file->references = 1;
    file->first_row_id = SILT_ABSENT;
    return file;
}

silt_file *silt_file_ref(const silt_file *file) {
    silt_file *shared = (silt_file *)file;
    __atomic_fetch_add(&shared->references, 1, __ATOMIC_RELAXED);
    return shared;
}

void silt_file_free(silt_file *file) {
    if (!file || __atomic_sub_fetch(&file->references, 1, __ATOMIC_ACQ_REL) > 0) return;
    silt_file_free(file->original);
    silt_arena_clear(&file->arena);
    free(file);
}

/* It shares the first file's memory, so that copies of copies form no chain. */
static silt_file *copy_of(const silt_file *file, silt_slice vector) {
    silt_file *copy = silt_file_new();
    memcpy(copy, file, offsetof(silt_file, references));
    copy->original = silt_file_ref(file->original ? file->original : file);
    if (vector.size) copy->vector = silt_file_keep(copy, vector);
    return copy;
}

silt_file *silt_file_at_level(const silt_file *file, int32_t level) {
    silt_file *moved = copy_of(file, file->vector);
    moved->level = level;
    return moved;
}

silt_file *silt_file_with_vector(const silt_file *file, silt_slice vector, int64_t deleted_rows) {
    silt_file *marked = copy_of(file, vector);
    marked->deleted_rows = deleted_rows;
    return marked;
}

silt_slice silt_file_keep(silt_file *file, silt_slice bytes) {
    return (silt_slice){silt_arena_copy(&file->arena, bytes.data, bytes.size), bytes.size};
}

silt_status silt_file_normalise_keys(silt_file *file, const silt_layout *layout, silt_error *err) {
    if (!layout->has_key) return SILT_OK;
    SILT_AUTO(silt_batch) ends = silt_batch_new(layout->key_type, 2);
    SILT_TRY(silt_binary_row_decode(file->min_key, ends, err));
    SILT_TRY(silt_binary_row_decode(file->max_key, ends, err));
    SILT_LOCAL(silt_keys) keys = {0};
    silt_keys_build(ends, NULL, layout->key.count, &keys);
    silt_slice *targets[] = {&file->first, &file->last};
    for (size_t row = 0; row < 2; row++) {
        SILT_LOCAL(silt_buf) key = {0};
        silt_keys_copy(&keys, row, &key);
        *targets[row] = silt_file_keep(file, silt_buf_slice(&key));
    }
    return SILT_OK;
}

silt_slice silt_bucket_id(silt_slice partition, int32_t bucket, silt_buf *out) {
    out->size = 0;
    silt_buf_add_slice(out, partition);
    silt_buf_add(out, &bucket, sizeof bucket);
    return silt_buf_slice(out);
}

silt_status silt_file_path(const silt_layout *layout, const silt_file *file, char **out,
                           silt_error *err) {
    if (file->external_path) {
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "the data file %s is outside the table ('data-file.external-paths'), "
                         "which Silt does not support",
                         file->name);
    }
    SILT_AUTO_FREE char *directory = NULL;
    SILT_TRY(silt_layout_bucket_path(layout, file->partition, file->bucket, &directory, err));
    *out = silt_sprintf("%s/%s", directory, file->name);
    return SILT_OK;
}

silt_status silt_file_open(const silt_layout *layout, const silt_file *file, silt_input **out,
                           silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_AUTO(silt_input) input = NULL;
    SILT_TRY(silt_file_path(layout, file, &path, err));
    silt_status status = layout->store->ops->open(layout->store, path, &input, err);
    if (status == SILT_ENOTFOUND) {
        silt_error_cure(err,
                        "if its snapshot expired meanwhile, try again or keep snapshots longer "
                        "('snapshot.time-retained'); otherwise restore the file");
    }
    SILT_TRY(status);
    if (input->size != file->size) {
        return silt_fail(err, SILT_ECORRUPT, "%s has %ld bytes and should have %ld",
                         input->location, input->size, file->size);
    }
    *out = SILT_TAKE(input);
    return SILT_OK;
}

void silt_file_discard(const silt_layout *layout, const silt_file *file) {
    SILT_AUTO_FREE char *path = NULL;
    silt_error err;
    if (silt_file_path(layout, file, &path, &err) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "%s", err.message);
        return;
    }
    silt_store_discard(layout->store, path);
    *strrchr(path, '/') = '\0';
    SILT_EACH(extra, &file->extra_files) {
        SILT_AUTO_FREE char *sidecar = silt_sprintf("%s/%s", path, *extra);
        silt_store_discard(layout->store, sidecar);
    }
}

void silt_files_add(silt_files *files, const silt_file *file) {
    SILT_PUSH(files, silt_file_ref(file));
}

void silt_files_add_all(silt_files *files, const silt_files *from) {
    SILT_EACH(file, from) silt_files_add(files, *file);
}

bool silt_files_remove(silt_files *files, const silt_file *file) {
    for (size_t i = files->count; i-- > 0;) {
        if (!silt_file_same(files->items[i], file)) continue;
        silt_file_free(files->items[i]);
        memmove(files->items + i, files->items + i + 1,
                (--files->count - i) * sizeof *files->items);
        return true;
    }
    return false;
}

bool silt_files_has_name(const silt_files *files, const char *name) {
    SILT_EACH(file, files) {
        if (strcmp((*file)->name, name) == 0) return true;
    }
    return false;
}

int64_t silt_files_next_sequence(const silt_files *files) {
    int64_t next = 0;
    SILT_EACH(file, files) next = SILT_MAX(next, (*file)->max_sequence + 1);
    return next;
}

static int compare_sequences(const void *left, const void *right) {
    const silt_file *a = *(silt_file *const *)left, *b = *(silt_file *const *)right;
    int order = SILT_ORDER(a->min_sequence, b->min_sequence);
    if (!order) order = SILT_ORDER(a->creation_time, b->creation_time);
    return order ? order : strcmp(a->name, b->name);
}

void silt_files_sort_by_sequence(silt_files *files) {
    SILT_SORT(files, compare_sequences);
}

void silt_files_clear(silt_files *files) {
    SILT_EACH(file, files) silt_file_free(*file);
    SILT_VEC_CLEAR(files);
}

void silt_files_discard(const silt_layout *layout, silt_files *files) {
    SILT_EACH(file, files) silt_file_discard(layout, *file);
    silt_files_clear(files);
}
