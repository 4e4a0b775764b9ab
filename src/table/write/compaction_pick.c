#include "table/write/compaction.h"

#define MAX_BYTES_BESIDE (4 * SILT_MIB)

typedef struct {
    int32_t level;
    size_t end; /* of its files in the sorted list */
    double bytes;
} sorted_run;

typedef SILT_VEC(sorted_run) run_list;

static int compare_newest_first(const void *left, const void *right) {
    const silt_file *a = *(silt_file *const *)left, *b = *(silt_file *const *)right;
    return a->level != b->level ? SILT_ORDER(a->level, b->level)
                                : SILT_ORDER(b->max_sequence, a->max_sequence);
}

static void list_runs(const silt_files *live, silt_files *sorted, run_list *runs) {
    silt_files_add_all(sorted, live);
    SILT_SORT(sorted, compare_newest_first);
    for (size_t i = 0; i < sorted->count; i++) {
        const silt_file *file = sorted->items[i];
        if (i == 0 || file->level == 0 || file->level != sorted->items[i - 1]->level) {
            SILT_PUSH(runs, (sorted_run){.level = file->level});
        }
        runs->items[runs->count - 1].end = i + 1;
        runs->items[runs->count - 1].bytes += (double)file->size;
    }
}

size_t silt_count_runs(const silt_files *live) {
    SILT_LOCAL(silt_files) sorted = {0};
    SILT_AUTO_VEC run_list runs = {0};
    list_runs(live, &sorted, &runs);
    return runs.count;
}

static double bytes_of(const run_list *runs, size_t count) {
    double bytes = 0;
    for (size_t i = 0; i < count; i++) bytes += runs->items[i].bytes;
    return bytes;
}

/* Takes on older runs for as long as they are no larger than what is taken already. */
static size_t extend(const silt_config *config, const run_list *runs, size_t count) {
    double bytes = bytes_of(runs, count), ratio = 1 + (double)config->size_ratio_percent / 100;
    while (count < runs->count && runs->items[count].bytes <= bytes * ratio) {
        bytes += runs->items[count++].bytes;
    }
    return count;
}

/* How many of the newest runs are due. */
static size_t count_due(const silt_config *config, const run_list *runs) {
    size_t trigger = (size_t)config->compaction_trigger;
    if (runs->count < SILT_MAX(trigger, 2)) return 0;
    double oldest = runs->items[runs->count - 1].bytes;
    if (bytes_of(runs, runs->count - 1) * 100 >
        oldest * (double)config->max_amplification_percent) {
        return runs->count;
    }
    size_t similar = extend(config, runs, 1);
    if (similar > 1) return similar;
    return runs->count > trigger ? extend(config, runs, runs->count - trigger + 1) : 0;
}

static bool is_settled(const silt_files *files, int32_t top) {
    SILT_EACH(file, files) {
        if ((*file)->level != top || (*file)->retractions != 0 || (*file)->deleted_rows)
            return false;
    }
    return true;
}

/* Folding a retraction without what it takes back would change the key's row. */
static bool needs_older_rows(const silt_layout *layout, const silt_files *sorted, size_t count) {
    if (!silt_engine_folds(layout->config.engine) || silt_layout_has_lookups(layout)) return false;
    for (size_t i = 0; i < count; i++) {
        if (sorted->items[i]->retractions > 0) return true;
    }
    return false;
}

static size_t count_level_zero(const run_list *runs) {
    size_t count = 0;
    while (count < runs->count && runs->items[count].level == 0) count++;
    return count;
}

static silt_compaction *compaction_of(silt_destination to, silt_file *const *files, size_t count) {
    silt_compaction *compaction = SILT_NEW(silt_compaction);
    compaction->to = to;
    compaction->to.origin = SILT_FROM_COMPACTION;
    for (size_t i = 0; i < count; i++) silt_files_add(&compaction->before, files[i]);
    return compaction;
}

/* Of each stretch of small files, the older ones stay while each is larger than all after it. So a
 * row is written again only when its file doubles. */
static silt_compaction *pick_small_files(silt_destination to, const silt_files *live,
                                         bool everything) {
    const silt_config *config = &to.layout->config;
    SILT_LOCAL(silt_files) sorted = {0};
    silt_files_add_all(&sorted, live);
    silt_files_sort_by_sequence(&sorted);
    silt_file *const *files = sorted.items;
    for (size_t start = 0, end = 0; start < sorted.count; start = ++end) {
        int64_t bytes = 0, deleted = 0;
        for (; end < sorted.count; end++) {
            bool is_small = files[end]->size < config->target_file_bytes / 10 * 7;
            if (!is_small && !(everything && files[end]->deleted_rows)) break;
            bytes += files[end]->size;
            deleted += files[end]->deleted_rows;
        }
        while (!everything && start < end && 2 * files[start]->size > bytes) {
            bytes -= files[start++]->size;
        }
        int64_t least = !everything ? SILT_MAX(config->files_per_compaction, 2) : deleted ? 1 : 2;
        if ((int64_t)(end - start) >= least) return compaction_of(to, files + start, end - start);
    }
    return NULL;
}

/* Left in level 0, a large oldest run, such as a first copy, would be written again with the newer
 * ones only because they need a level. */
static bool can_lift(const silt_layout *layout, const silt_file *oldest) {
    const silt_config *config = &layout->config;
    return oldest->level == 0 && oldest->size >= config->target_file_bytes / 16 &&
           oldest->retractions == 0 && !silt_layout_has_lookups(layout) &&
           config->producer != SILT_FULL_COMPACTION_CHANGELOG;
}

silt_compaction *silt_compaction_pick(silt_destination to, const silt_files *live,
                                      bool everything) {
    const silt_layout *layout = to.layout;
    const silt_config *config = &layout->config;
    if (!layout->has_key) return pick_small_files(to, live, everything);
    SILT_LOCAL(silt_files) sorted = {0};
    SILT_AUTO_VEC run_list runs = {0};
    list_runs(live, &sorted, &runs);
    if (runs.count == 0) return NULL;
    int32_t top = SILT_MAX((int32_t)config->levels - 1, runs.items[runs.count - 1].level);
    size_t count = !everything ? count_due(config, &runs) : is_settled(live, top) ? 0 : runs.count;
    if (count == 0 && silt_layout_has_lookups(layout) && runs.items[0].level == 0) {
        count = extend(config, &runs, count_level_zero(&runs));
    }
    if (count == 0) return NULL;
    silt_file *const *oldest = &sorted.items[sorted.count - 1];
    if (count < runs.count && top > 1 && can_lift(layout, *oldest)) {
        to.level = top;
        silt_compaction *lift = compaction_of(to, oldest, 1);
        lift->only_moves = true;
        return lift;
    }
    /* The result needs a free level above 0. */
    while (count < runs.count && runs.items[count].level <= 1) count++;
    if (needs_older_rows(layout, &sorted, runs.items[count - 1].end)) count = runs.count;

    bool takes_all = count == runs.count;
    size_t taken = runs.items[count - 1].end;
    to.level = takes_all ? top : runs.items[count].level - 1;
    silt_compaction *compaction = compaction_of(to, sorted.items, taken);
    for (size_t i = taken; i < sorted.count; i++)
        silt_files_add(&compaction->older, sorted.items[i]);
    compaction->drops_retractions = takes_all || config->deletion_vectors;
    compaction->makes_changelog = config->producer == SILT_LOOKUP_CHANGELOG ||
                                  (config->producer == SILT_FULL_COMPACTION_CHANGELOG && takes_all);
    return compaction;
}

silt_compaction *silt_compaction_pick_beside(const silt_compaction *running,
                                             const silt_files *live) {
    silt_destination to = running->to;
    if (running->only_moves || silt_layout_has_lookups(to.layout)) return NULL;
    int64_t room = 0;
    SILT_EACH(file, &running->before) room += (*file)->size;
    room = SILT_MIN(room / 4, to.layout->config.target_file_bytes / 2);
    room = SILT_MIN(room, (int64_t)MAX_BYTES_BESIDE);
    SILT_LOCAL(silt_files) sorted = {0};
    silt_files_add_all(&sorted, live);
    SILT_SORT(&sorted, compare_newest_first);
    size_t count = 0;
    SILT_EACH(file, &sorted) {
        room -= (*file)->size;
        if (room < 0 || (*file)->level || silt_files_has_name(&running->before, (*file)->name))
            break;
        count++;
    }
    if (count == 0 || needs_older_rows(to.layout, &sorted, count)) return NULL;
    to.level = 0;
    return compaction_of(to, sorted.items, count);
}

bool silt_files_await_compaction(const silt_files *live, const silt_layout *layout) {
    const silt_config *config = &layout->config;
    int64_t visible_level = config->producer == SILT_FULL_COMPACTION_CHANGELOG ? config->levels - 1
                            : silt_layout_has_lookups(layout)                  ? 1
                                                                               : 0;
    SILT_EACH(file, live) {
        if ((*file)->level < visible_level) return true;
    }
    return false;
}
