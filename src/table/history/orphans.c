/* Removes what crashes have left behind. It looks only where Paimon puts files that a snapshot
 * would name, and for the staging files of atomic writes; anything else in the table stays. */
#include "base/clock.h"
#include "base/log.h"
#include "table/history/internal.h"

enum { RECENT_MS = 3600 * 1000 };

typedef struct {
    char *path;
    silt_file_info info;
} candidate;

typedef struct {
    silt_store *store;
    int64_t older_than_ms;
    SILT_VEC(candidate) found; /* the directories of buckets and partitions follow their contents */
} search;

static void search_clear(search *self) {
    SILT_EACH(one, &self->found) free(one->path);
    free(self->found.items);
}

/* Takes the path, unless what is there is too new or has gone. */
static silt_status add_if_old(search *self, char **path, silt_error *err) {
    silt_file_info info;
    silt_status status = self->store->ops->stat(self->store, *path, &info, err);
    if (status == SILT_OK && info.modified_ms < self->older_than_ms)
        SILT_PUSH(&self->found, (candidate){SILT_TAKE(*path), info});
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

static silt_status search_files(search *self, const char *directory, bool only_staged,
                                silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(self->store->ops->list(self->store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        bool is_staged = entry->name[0] == '.' && silt_ends_with(entry->name, ".tmp");
        if (entry->is_directory || (only_staged && !is_staged)) continue;
        if (silt_ends_with(entry->name, ".managed.blob")) continue; /* no manifest names these */
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, entry->name);
        SILT_TRY(add_if_old(self, &path, err));
    }
    return SILT_OK;
}

static silt_status search_data(search *self, const char *directory, size_t partition_levels,
                               silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(self->store->ops->list(self->store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        bool belongs = partition_levels ? strchr(entry->name, '=') != NULL
                                        : silt_starts_with(entry->name, "bucket-");
        if (!entry->is_directory || !belongs) continue;
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, entry->name);
        SILT_TRY(partition_levels ? search_data(self, path, partition_levels - 1, err)
                                  : search_files(self, path, false, err));
        SILT_TRY(add_if_old(self, &path, err));
    }
    return SILT_OK;
}

static silt_status search_table(search *self, const silt_layout *layout, silt_error *err) {
    static const struct {
        const char *name;
        bool only_staged;
    } places[] = {{"manifest", false}, {"index", false},    {"statistics", false},
                  {"snapshot", true},  {"changelog", true}, {"tag", true},
                  {"consumer", true},  {"schema", true},    {"silt", true}};
    for (size_t i = 0; i < SILT_COUNT(places); i++) {
        SILT_AUTO_FREE char *directory = silt_layout_path(layout, "%s", places[i].name);
        SILT_TRY(search_files(self, directory, places[i].only_staged, err));
    }
    const char *inside = layout->config.data_directory;
    SILT_AUTO_FREE char *data =
        inside ? silt_layout_path(layout, "%s", inside) : silt_strdup(layout->path);
    return search_data(self, data, layout->partition.count, err);
}

/* If the snapshots themselves have been lost, every file would look like an orphan. */
static silt_status check_snapshots(const silt_layout *layout, silt_error *err) {
    SILT_AUTO_FREE char *hint = silt_layout_path(layout, "snapshot/LATEST");
    bool has_hint = false;
    int64_t latest = 0;
    SILT_TRY(silt_store_exists(layout->store, hint, &has_hint, err));
    SILT_TRY(silt_snapshot_latest_id(layout, &latest, err));
    if (latest || !has_hint) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s/%s is there, but no snapshot is", layout->store->root,
                     hint);
}

silt_status silt_history_remove_orphans(silt_table *table, int64_t older_than_ms, bool dry_run,
                                        silt_orphan_count *count, silt_error *err) {
    if (older_than_ms > silt_wall_ms()) {
        return silt_fail_cure(err, SILT_EINVALID, "give a time before any running write began",
                              "older_than is in the future, so files that are about to be "
                              "committed would count as orphans");
    }
    const silt_layout *layout = NULL;
    SILT_TRY(silt_history_layout(table, &layout, err));
    silt_store *store = layout->store;
    if (!store->ops->give_notice && !dry_run && older_than_ms > silt_wall_ms() - RECENT_MS) {
        silt_log(SILT_LOG_WARN,
                 "on this store Silt cannot tell whether %s is being written; a write that began "
                 "before older_than will lose its files and fail",
                 silt_table_name(table));
    }
    SILT_LOCAL(search) old = {.store = store, .older_than_ms = older_than_ms};
    SILT_LOCAL(silt_sweep) sweep = {.layout = layout};
    /* In this order: a file that was found is under notice then, or its commit can be seen. */
    silt_status status = search_table(&old, layout, err);
    int64_t noticed_since_ms = silt_store_noticed_since_ms(store, layout->path);
    if (status == SILT_OK) status = check_snapshots(layout, err);
    if (status == SILT_OK) status = silt_sweep_spare_all(&sweep, err);
    if (status == SILT_OK && !dry_run) status = silt_sweep_secure(&sweep, err);
    SILT_TRY_CTX(status, err, "no file of %s was removed", silt_table_name(table));
    SILT_EACH(one, &old.found) {
        if (one->info.modified_ms >= noticed_since_ms) continue;
        if (one->info.is_directory) {
            if (!dry_run) silt_remove_empty_directory(store, one->path);
        } else if (!silt_sweep_is_needed(&sweep, one->path)) {
            if (!dry_run) SILT_TRY(store->ops->remove(store, one->path, err));
            count->files++;
            count->bytes += one->info.size;
        }
    }
    return SILT_OK;
}
