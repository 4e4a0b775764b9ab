#include "source/files/listing.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "source/files/hiding.h"

enum { MAX_DEPTH = 32, LONGEST_COMMIT_MS = 60000 };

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

static void warn_of_old_note(const silt_file_search *search, const char *note) {
    silt_store *store = search->layout->store;
    silt_file_info info;
    silt_error ignored;
    if (store->ops->stat(store, note, &info, &ignored) != SILT_OK ||
        info.modified_ms > silt_wall_ms() - LONGEST_COMMIT_MS ||
        !silt_note_is_new(search->warned, SILT_NOTE_UNFINISHED_WRITE)) {
        return;
    }
    silt_log(SILT_LOG_WARN,
             "an INSERT was cut short, and the files that %s/%s lists are passed over; other "
             "programs read them, so delete them and then that list",
             store->root, note);
}

static silt_status read_notes(const silt_file_search *search, const silt_listing *top,
                              silt_map *hidden, silt_error *err) {
    SILT_EACH(entry, top) {
        if (!silt_hiding_is_note(entry->name)) continue;
        SILT_LOCAL(silt_strings) paths = {0};
        SILT_TRY(silt_hiding_read(search->layout->store, entry->name, &paths, err));
        SILT_EACH(path, &paths) silt_map_mark(hidden, *path);
        warn_of_old_note(search, entry->name);
    }
    return SILT_OK;
}

static silt_status walk(const silt_file_search *search, silt_map *hidden, const char *directory,
                        size_t depth, bool is_chosen, silt_strings *out, silt_error *err) {
    const silt_file_layout *layout = search->layout;
    if (depth > MAX_DEPTH) {
        return silt_fail_cure(err, SILT_EINVALID, "look for a link that leads back up",
                              "%s/%s is over the limit of 32 levels of directories",
                              layout->store->root, directory);
    }
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(layout->store->ops->list(layout->store, directory, &listing, err));
    SILT_SORT(&listing, compare_entries);
    if (depth == 0) SILT_TRY(read_notes(search, &listing, hidden, err));
    bool needs_key = depth < layout->partition->field_count;
    SILT_EACH(entry, &listing) {
        bool is_partition =
            needs_key && entry->is_directory && silt_files_names_key(layout, depth, entry->name);
        if (!is_partition && silt_files_is_hidden(entry->name)) continue;
        SILT_AUTO_FREE char *path = silt_files_join(directory, entry->name);
        if (silt_map_has(hidden, path)) continue;
        bool is_match = is_chosen || matches(search, path);
        if (needs_key && !is_partition) {
            warn_of_stray(search, path, depth);
        } else if (entry->is_directory) {
            SILT_TRY(walk(search, hidden, path, depth + 1, is_match, out, err));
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
    SILT_LOCAL(silt_map) hidden = {0};
    if (info.is_directory) return walk(search, &hidden, "", 0, matches(search, ""), out, err);
    if (search->layout->partition->field_count) {
        return silt_fail_cure(err, SILT_EINVALID, "leave out PARTITIONED BY",
                              "%s is one file, and has no directories of partitions", store->root);
    }
    if (matches(search, "")) silt_strings_add(out, "");
    return SILT_OK;
}
