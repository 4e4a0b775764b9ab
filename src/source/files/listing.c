#include "source/files/listing.h"

#include "base/log.h"

enum { MAX_DEPTH = 32 };

/* With numbers in their order, so that part-2 comes before part-10. */
static int compare_entries(const void *a, const void *b) {
    return strverscmp(((const silt_dirent *)a)->name, ((const silt_dirent *)b)->name);
}

static bool matches(const silt_file_search *search, const char *path) {
    if (!search->pattern) return true;
    SILT_AUTO_FREE char *whole = silt_files_join(search->layout->store->root, path);
    return silt_pattern_matches(search->pattern, whole);
}

static void warn_of_stray(const silt_file_search *search, const char *path, size_t depth) {
    if (!silt_note_is_new(search->warned, SILT_NOTE_STRAY_FILE)) return;
    silt_log(SILT_LOG_WARN, "%s/%s is passed over, since it is no partition's directory %s=...",
             search->layout->store->root, path, search->layout->partition->fields[depth].name);
}

static silt_status walk(const silt_file_search *search, const char *directory, size_t depth,
                        bool is_chosen, silt_strings *out, silt_error *err) {
    const silt_file_layout *layout = search->layout;
    if (depth > MAX_DEPTH) {
        return silt_fail_cure(err, SILT_EINVALID, "look for a link that leads back up",
                              "%s/%s is over the limit of 32 levels of directories",
                              layout->store->root, directory);
    }
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(layout->store->ops->list(layout->store, directory, &listing, err));
    SILT_SORT(&listing, compare_entries);
    bool needs_key = depth < layout->partition->field_count;
    SILT_EACH(entry, &listing) {
        bool is_partition =
            needs_key && entry->is_directory && silt_files_names_key(layout, depth, entry->name);
        if (!is_partition && silt_files_is_hidden(entry->name)) continue;
        SILT_AUTO_FREE char *path = silt_files_join(directory, entry->name);
        bool is_match = is_chosen || matches(search, path);
        if (needs_key && !is_partition) {
            warn_of_stray(search, path, depth);
        } else if (entry->is_directory) {
            SILT_TRY(walk(search, path, depth + 1, is_match, out, err));
        } else if (is_match) {
            SILT_PUSH(out, SILT_TAKE(path));
        }
    }
    return SILT_OK;
}

silt_status silt_files_list(const silt_file_search *search, silt_strings *out, silt_error *err) {
    silt_store *store = search->layout->store;
    silt_file_info info;
    SILT_TRY(store->ops->stat(store, "", &info, err));
    if (info.is_directory) return walk(search, "", 0, matches(search, ""), out, err);
    if (search->layout->partition->field_count) {
        return silt_fail_cure(err, SILT_EINVALID, "leave out PARTITIONED BY",
                              "%s is one file, and has no directories of partitions", store->root);
    }
    if (matches(search, "")) silt_strings_add(out, "");
    return SILT_OK;
}
