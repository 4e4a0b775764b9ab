#include "sql/connector/filesystem/journal.h"

#include <inttypes.h>

#include "source/files/layout.h"

enum { VERSION = 1, MAX_CLAIM_TRIES = 100 };
#define CHECKPOINT "checkpoint-"

void silt_journal_clear(silt_journal *journal) {
    free(journal->job);
    free(journal->directory);
    free(journal->staging);
    free(journal->state);
}

char *silt_files_parent(const char *path) {
    const char *slash = strrchr(path, '/');
    return silt_strndup(path, slash ? (size_t)(slash - path) : 0);
}

silt_status silt_files_prepare(silt_store *store, const silt_options *files, silt_error *err) {
    SILT_EACH(file, files) {
        SILT_AUTO_FREE char *directory = silt_files_parent(file->value);
        bool exists = false;
        SILT_TRY(silt_store_exists(store, directory, &exists, err));
        if (!exists) SILT_TRY(store->ops->make_directory(store, directory, err));
    }
    return SILT_OK;
}

static char *path_of(const silt_journal *journal, int64_t number) {
    return silt_sprintf("%s/" CHECKPOINT "%" PRId64, journal->directory, number);
}

static silt_status fenced(const silt_journal *journal, silt_error *err) {
    return silt_fail(err, SILT_EFENCED, "a newer run of the job '%s' has taken over %s",
                     journal->job, journal->store->root);
}

static silt_status find_latest(const silt_journal *journal, int64_t *out, silt_error *err) {
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(silt_store_list_ids(journal->store, journal->directory, CHECKPOINT, &ids, err));
    *out = ids.count ? ids.items[ids.count - 1] : 0;
    return SILT_OK;
}

silt_status silt_journal_check(const silt_journal *journal, silt_error *err) {
    int64_t latest = 0;
    SILT_TRY(find_latest(journal, &latest, err));
    return latest > journal->number ? fenced(journal, err) : SILT_OK;
}

/* A file that is no longer hidden has been renamed, and may even have been taken away since. */
static silt_status reveal(silt_store *store, const silt_options *files, silt_error *err) {
    SILT_EACH(file, files) {
        bool is_hidden = false;
        SILT_TRY(silt_store_exists(store, file->key, &is_hidden, err));
        if (!is_hidden) { /* by a run that may have died before its sync */
            SILT_AUTO_FREE char *directory = silt_files_parent(file->value);
            silt_status status = store->ops->sync(store, directory, err);
            if (status != SILT_ENOTFOUND) SILT_TRY(status);
            continue;
        }
        SILT_TRY(silt_files_prepare(store, &(silt_options){file, 1, 1}, err));
        silt_status status = store->ops->rename(store, file->key, file->value, err);
        if (status != SILT_ENOTFOUND && status != SILT_EEXISTS) SILT_TRY(status);
        /* A crash came between the copy and the removal. */
        if (status == SILT_EEXISTS && store->renames_by_copying)
            silt_store_discard(store, file->key);
    }
    return SILT_OK;
}

static silt_status append(silt_journal *journal, const silt_options *files, json_t *notes,
                          silt_error *err) {
    SILT_AUTO(json_t) checkpoint =
        json_pack("{siss*sosO*}", "version", VERSION, "state", journal->state, "files",
                  silt_json_of_options(files), "notes", notes);
    SILT_ASSERT(checkpoint);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(checkpoint, JSON_COMPACT, &text);
    SILT_AUTO_FREE char *path = path_of(journal, ++journal->number);
    silt_status status =
        silt_store_put(journal->store, path, silt_buf_slice(&text), SILT_PUT_NEW, err);
    if (status == SILT_ENOTFOUND) SILT_TRY(silt_journal_check(journal, err)); /* it was swept */
    SILT_TRY(status == SILT_EEXISTS ? fenced(journal, err) : status);
    return silt_journal_check(journal, err);
}

/* A checkpoint may move only the job's own files, and only within the table. */
static bool is_sound(const silt_journal *journal, const silt_options *files) {
    SILT_EACH(file, files) {
        SILT_AUTO_FREE char *from = silt_files_parent(file->key);
        SILT_AUTO_FREE char *to = silt_sprintf("/%s/", file->value);
        if (strcmp(from, journal->directory) != 0 || strstr(to, "/../")) return false;
    }
    return true;
}

static silt_status parse(silt_journal *journal, silt_slice text, silt_options *files,
                         json_t **notes, silt_error *err) {
    SILT_AUTO(json_t) checkpoint = NULL;
    SILT_TRY(silt_json_parse(text, &checkpoint, err));
    if (silt_json_int(checkpoint, "version", 0) != VERSION) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use the release of Silt that wrote it",
                              "its version is not %d", VERSION);
    }
    SILT_TRY(silt_json_to_options(json_object_get(checkpoint, "files"), files, err));
    if (!is_sound(journal, files)) {
        return silt_fail(err, SILT_ECORRUPT, "it names files that are not the job's");
    }
    free(journal->state);
    journal->state = silt_strdup(silt_json_text(checkpoint, "state"));
    *notes = json_incref(json_object_get(checkpoint, "notes"));
    return SILT_OK;
}

static silt_status try_claim(silt_journal *journal, json_t **out_notes, silt_error *err) {
    SILT_TRY(find_latest(journal, &journal->number, err));
    SILT_AUTO(json_t) notes = NULL;
    if (journal->number) {
        SILT_AUTO_FREE char *path = path_of(journal, journal->number);
        SILT_LOCAL(silt_buf) text = {0};
        SILT_LOCAL(silt_options) files = {0};
        SILT_TRY(silt_store_read(journal->store, path, &text, err));
        SILT_TRY_CTX(parse(journal, silt_buf_slice(&text), &files, &notes, err), err, "%s/%s",
                     journal->store->root, path);
        SILT_TRY(journal->store->ops->sync(journal->store, journal->directory, err));
        SILT_TRY(reveal(journal->store, &files, err));
    }
    SILT_TRY(append(journal, &(silt_options){0}, notes, err));
    *out_notes = SILT_TAKE(notes);
    return SILT_OK;
}

/* Removes earlier checkpoints, whole or not, and the files that earlier runs did not commit. */
static silt_status sweep(const silt_journal *journal, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(journal->store->ops->list(journal->store, journal->directory, &listing, err));
    SILT_EACH(entry, &listing) {
        const char *prefix = entry->name[0] != '.'                    ? CHECKPOINT
                             : silt_starts_with(entry->name, ".run-") ? ".run-"
                                                                      : "." CHECKPOINT;
        if (!silt_starts_with(entry->name, prefix) ||
            strtoll(entry->name + strlen(prefix), NULL, 10) >= journal->number) {
            continue;
        }
        SILT_AUTO_FREE char *path = silt_files_join(journal->directory, entry->name);
        silt_store_discard(journal->store, path);
    }
    return SILT_OK;
}

silt_status silt_journal_claim(silt_journal *journal, silt_store *store, const char *job,
                               json_t **notes, silt_error *err) {
    silt_buf directory = {0};
    silt_buf_add_text(&directory, ".silt/job-");
    silt_files_escape(silt_slice_of(job), &directory);
    *journal = (silt_journal){store, silt_strdup(job), .directory = silt_buf_take(&directory)};
    silt_status status = SILT_EFENCED;
    /* The earlier run may commit meanwhile. */
    for (int i = 0; i < MAX_CLAIM_TRIES && (status == SILT_EFENCED || status == SILT_ENOTFOUND);
         i++) {
        status = try_claim(journal, notes, err);
    }
    SILT_TRY(status);
    journal->staging = silt_sprintf("%s/.run-%" PRId64 "-", journal->directory, journal->number);
    return sweep(journal, err);
}

silt_status silt_journal_commit(silt_journal *journal, const silt_options *files, const char *state,
                                json_t *notes, silt_error *err) {
    silt_store *store = journal->store;
    SILT_TRY(silt_journal_check(journal, err));
    SILT_EACH(file, files) {
        silt_file_info info;
        silt_status status = store->ops->stat(store, file->key, &info, err);
        if (status == SILT_ENOTFOUND) SILT_TRY(silt_journal_check(journal, err));
        SILT_TRY(status);
    }
    SILT_TRY(silt_files_prepare(store, files, err));
    if (files->count) SILT_TRY(store->ops->sync(store, journal->directory, err));
    if (state) {
        free(journal->state);
        journal->state = silt_strdup(state);
    }
    SILT_TRY(append(journal, files, notes, err));
    SILT_TRY(reveal(store, files, err));
    SILT_AUTO_FREE char *previous = path_of(journal, journal->number - 1);
    silt_store_discard(store, previous);
    return SILT_OK;
}
