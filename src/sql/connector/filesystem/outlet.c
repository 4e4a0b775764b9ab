/* A commit renames hidden files into view, one by one. With a claim the journal makes that exactly
 * once; an overwrite then removes the files that were there before. */
#include "sql/connector/filesystem/outlet.h"

#include "base/clock.h"
#include "column/cast.h"
#include "sql/connector/filesystem/journal.h"
#include "sql/connector/filesystem/parts.h"
#include "sql/connector/filesystem/swap.h"

typedef struct {
    silt_outlet outlet;
    silt_file_writing writing;
    char *whole; /* the one directory that all rows go to, or NULL */
    silt_part_files parts;
    silt_journal journal;
    char *state_directory;
    json_t *unmarked; /* from directories that are owed a success file to when it is due */
} file_outlet;

static silt_status claim(silt_outlet *self, const char *job, char **state, silt_error *err) {
    file_outlet *f = (file_outlet *)self;
    SILT_AUTO(json_t) notes = NULL;
    SILT_TRY(silt_journal_claim(&f->journal, f->writing.layout.store, job, &notes, err));
    if (f->writing.success_file) json_object_update(f->unmarked, notes);
    f->parts.prefix = f->journal.staging;
    self->store = f->writing.layout.store;
    self->directory = f->state_directory = silt_files_join(f->journal.directory, "state");
    *state = silt_strdup(f->journal.state);
    return SILT_OK;
}

static silt_status write_rows(silt_outlet *self, const silt_batch *rows, silt_error *err) {
    return silt_part_files_write(&((file_outlet *)self)->parts, rows, err);
}

/* What an overwrite replaces: all that is not hidden in the directories that it writes to. */
static silt_status find_replaced(const file_outlet *f, silt_strings *out, silt_error *err) {
    silt_store *store = f->writing.layout.store;
    SILT_LOCAL(silt_map) directories = {0};
    if (f->whole) silt_map_mark(&directories, f->whole);
    SILT_EACH(file, &f->parts.finished) {
        SILT_AUTO_FREE char *directory = silt_files_parent(file->value);
        silt_map_mark(&directories, directory);
    }
    SILT_EACH(directory, &directories.entries) {
        SILT_LOCAL(silt_listing) listing = {0};
        SILT_TRY(store->ops->list(store, directory->key.data, &listing, err));
        SILT_EACH(entry, &listing) {
            if (silt_files_is_hidden(entry->name)) continue;
            SILT_PUSH(out, silt_files_join(directory->key.data, entry->name));
        }
    }
    return SILT_OK;
}

static silt_status publish(file_outlet *f, silt_error *err) {
    silt_store *store = f->writing.layout.store;
    SILT_LOCAL(silt_strings) replaced = {0};
    if (f->writing.insertion.overwrites) SILT_TRY(find_replaced(f, &replaced, err));
    SILT_TRY(f->writing.insertion.is_streaming && !replaced.count
                 ? silt_files_reveal(store, &f->parts.finished, err)
                 : silt_files_swap(store, &f->parts.finished, &replaced, err));
    silt_options_clear(&f->parts.finished);
    return SILT_OK;
}

static silt_status publish_once(file_outlet *f, const char *state, silt_error *err) {
    if (!f->parts.finished.count && (!state || silt_same_text(state, f->journal.state))) {
        return silt_journal_check(&f->journal, err);
    }
    SILT_LOCAL(silt_options) files = f->parts.finished;
    f->parts.finished = (silt_options){0};
    return silt_journal_commit(&f->journal, &files, state, f->unmarked, err);
}

static void owe_success_files(file_outlet *f) {
    int64_t due_ms = silt_wall_ms() + SILT_MIN(f->writing.success_delay_ms, INT64_MAX / 2);
    SILT_EACH(file, &f->parts.finished) {
        SILT_AUTO_FREE char *directory = silt_files_parent(file->value);
        if (json_object_get(f->unmarked, directory)) continue;
        json_object_set_new(f->unmarked, directory, json_integer(due_ms));
    }
}

static silt_status write_success_files(file_outlet *f, silt_sequel sequel, silt_error *err) {
    const char *directory = NULL;
    json_t *due_ms = NULL;
    void *next = NULL;
    json_object_foreach_safe(f->unmarked, next, directory, due_ms) {
        if (sequel != SILT_INPUT_ENDS && json_integer_value(due_ms) > silt_wall_ms()) continue;
        SILT_AUTO_FREE char *path = silt_files_join(directory, f->writing.success_file);
        SILT_TRY(silt_store_put(f->writing.layout.store, path, silt_slice_of(""), SILT_PUT_REPLACE,
                                err));
        json_object_del(f->unmarked, directory);
    }
    return SILT_OK;
}

static silt_status commit(silt_outlet *self, const char *state, silt_sequel sequel,
                          silt_error *err) {
    file_outlet *f = (file_outlet *)self;
    silt_store *store = f->writing.layout.store;
    if (f->writing.insertion.overwrites && sequel != SILT_INPUT_ENDS) return SILT_OK;
    SILT_TRY(silt_part_files_finish(&f->parts, err));
    if (f->writing.success_file) owe_success_files(f);
    SILT_TRY(f->journal.job ? publish_once(f, state, err) : publish(f, err));
    SILT_TRY(write_success_files(f, sequel, err));
    /* So that a table without rows can be read. */
    return sequel != SILT_GOES_ON && !f->parts.file_count
               ? store->ops->make_directory(store, "", err)
               : SILT_OK;
}

static void destroy(silt_outlet *self) {
    file_outlet *f = (file_outlet *)self;
    silt_part_files_clear(&f->parts);
    silt_journal_clear(&f->journal);
    json_decref(f->unmarked);
    free(f->state_directory);
    free(f->whole);
    silt_file_writing_clear(&f->writing);
    free(f);
}

/* Leaves `out` NULL unless the PARTITION clause gives every key. */
static silt_status find_whole(const silt_file_writing *writing, char **out, silt_error *err) {
    const silt_type *keys = writing->layout.partition;
    const silt_batch *given = writing->insertion.partition;
    SILT_AUTO(silt_batch) values = silt_batch_shell(keys, 1);
    for (size_t i = 0; i < keys->field_count; i++) {
        ssize_t at = given ? silt_type_find_field(given->schema, keys->fields[i].name) : -1;
        if (at < 0) return SILT_OK;
        SILT_TRY(silt_column_cast(given->columns[at], keys->fields[i].type,
                                  writing->layout.format.zone, &values->columns[i], err));
    }
    silt_buf path = {0};
    silt_files_partition_path(&writing->layout, values->columns, 0, &path);
    *out = silt_buf_take(&path);
    return SILT_OK;
}

static silt_status check_directory(silt_store *store, silt_error *err) {
    silt_file_info info;
    if (store->ops->stat(store, "", &info, err) == SILT_OK && !info.is_directory) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "give 'path' a directory, in which part files are then made",
                              "%s is a file", store->root);
    }
    return store->ops->check_writable(store, "", err);
}

silt_status silt_files_outlet(silt_file_writing *writing, silt_outlet **out, silt_error *err) {
    SILT_TRY(check_directory(writing->layout.store, err));
    SILT_AUTO_FREE char *whole = NULL;
    SILT_TRY(find_whole(writing, &whole, err));
    silt_encoding *encoding = &writing->layout.format.encoding;
    if (!encoding->block_bytes) encoding->block_bytes = (whole ? 64 : 4) * (int64_t)SILT_MIB;
    file_outlet *f = SILT_NEW(file_outlet);
    f->outlet = (silt_outlet){.claim = writing->insertion.overwrites ? NULL : claim,
                              .write = write_rows,
                              .commit = commit,
                              .destroy = destroy};
    SILT_SWAP(f->writing, *writing);
    f->whole = SILT_TAKE(whole);
    f->parts.writing = &f->writing;
    f->unmarked = json_object();
    *out = &f->outlet;
    return SILT_OK;
}
