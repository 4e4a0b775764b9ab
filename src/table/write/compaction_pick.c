#include "table/write/compaction.h"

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
        if ((*file)->level != top || (*file)->retractions != 0) return false;
    }
    return true;
}

silt_compaction *silt_compaction_pick(silt_destination to, const silt_files *live,
                                      bool everything) {
    const silt_config *config = &to.layout->config;
    SILT_LOCAL(silt_files) sorted = {0};
    SILT_AUTO_VEC run_list runs = {0};
    list_runs(live, &sorted, &runs);
    if (runs.count == 0) return NULL;
    int32_t top = SILT_MAX((int32_t)config->levels - 1, runs.items[runs.count - 1].level);
    size_t count = !everything ? count_due(config, &runs) : is_settled(live, top) ? 0 : runs.count;
    if (count == 0) return NULL;
    /* The result needs a free level above 0. */
    while (count < runs.count && runs.items[count].level <= 1) count++;

    silt_compaction *compaction = SILT_NEW(silt_compaction);
    compaction->to = to;
    compaction->to.level = count == runs.count ? top : runs.items[count].level - 1;
    compaction->to.origin = SILT_FROM_COMPACTION;
    compaction->drops_retractions = count == runs.count;
    for (size_t i = 0; i < runs.items[count - 1].end; i++) {
        silt_files_add(&compaction->before, sorted.items[i]);
    }
    return compaction;
}
