#include "sql/connector/filesystem/swap.h"

#include "base/log.h"
#include "base/map.h"
#include "source/files/hiding.h"
#include "sql/connector/filesystem/journal.h"

silt_status silt_files_reveal(silt_store *store, const silt_options *files, silt_error *err) {
    SILT_TRY(silt_files_prepare(store, files, err));
    SILT_EACH(file, files) SILT_TRY(store->ops->rename(store, file->key, file->value, err));
    return SILT_OK;
}

/* The paths are gone for good before the note that hides them. */
static silt_status remove_hidden(silt_store *store, const char *note, const silt_strings *paths,
                                 silt_error *err) {
    SILT_LOCAL(silt_map) directories = {0};
    SILT_EACH(path, paths) {
        /* Removing first takes away a link to a directory, and not what it points to. */
        silt_status status =
            store->is_remote ? SILT_EEXISTS : store->ops->remove(store, *path, err);
        SILT_TRY(status == SILT_EEXISTS ? silt_store_remove_tree(store, *path, err) : status);
        SILT_AUTO_FREE char *directory = silt_files_parent(*path);
        silt_map_mark(&directories, directory);
    }
    SILT_EACH(directory, &directories.entries) {
        silt_status status = store->ops->sync(store, directory->key.data, err);
        if (status != SILT_ENOTFOUND) SILT_TRY(status);
    }
    SILT_TRY(store->ops->remove(store, note, err));
    return store->ops->sync(store, "", err);
}

/* Those of writers that were cut short, once an overwrite has taken away what they hide. */
static silt_status remove_idle_notes(silt_store *store, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(store->ops->list(store, "", &listing, err));
    SILT_EACH(entry, &listing) {
        if (!silt_hiding_is_note(entry->name)) continue;
        SILT_LOCAL(silt_strings) paths = {0};
        bool hides = false;
        SILT_TRY(silt_hiding_read(store, entry->name, &paths, err));
        for (size_t i = 0; i < paths.count && !hides; i++)
            SILT_TRY(silt_store_exists(store, paths.items[i], &hides, err));
        if (!hides) SILT_TRY(store->ops->remove(store, entry->name, err));
    }
    return SILT_OK;
}

static silt_status add_hidden(silt_store *store, const char *note, const silt_options *files,
                              silt_error *err) {
    SILT_LOCAL(silt_strings) added = {0};
    SILT_EACH(file, files) silt_strings_add(&added, file->value);
    silt_status status = silt_hiding_write(store, note, &added, err);
    if (status == SILT_OK) status = silt_files_reveal(store, files, err);
    silt_error cause;
    if (status != SILT_OK && remove_hidden(store, note, &added, &cause) != SILT_OK)
        silt_log(SILT_LOG_WARN, "%s", cause.message);
    return status;
}

silt_status silt_files_swap(silt_store *store, const silt_options *files,
                            const silt_strings *replaced, silt_error *err) {
    if (files->count <= 1 && !replaced->count) return silt_files_reveal(store, files, err);
    SILT_AUTO_FREE char *note = silt_hiding_new_note();
    if (files->count) SILT_TRY(add_hidden(store, note, files, err));
    if (!replaced->count) return remove_hidden(store, note, replaced, err);
    SILT_TRY(silt_hiding_write(store, note, replaced, err));
    SILT_TRY_CTX(remove_hidden(store, note, replaced, err), err,
                 "the new files are in place, but the old ones remain for other programs to see");
    return remove_idle_notes(store, err);
}
