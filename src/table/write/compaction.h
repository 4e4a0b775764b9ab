/* Compaction of one bucket.
 *
 * In a key table it is universal. Each level-0 file is a sorted run, and so is each higher level;
 * higher is older. A compaction takes the newest runs, never skipping one, and puts the result just
 * below the first that it left. Retractions may be dropped only when nothing older is left for them
 * to hide. In a table without a key it joins small files that follow one another. */
#pragma once

#include <stdatomic.h>

#include "table/write/lookup.h"
#include "table/write/run_writer.h"

typedef struct {
    silt_destination to;
    silt_files before, older; /* the runs that it takes, and those that it leaves */
    bool drops_retractions;
    bool makes_changelog;
    bool only_moves;       /* the oldest run, from level 0 to the top */
    silt_lookups *lookups; /* the bucket's */

    silt_files after;  /* the result, where a file that only moved has its old name */
    silt_files marked; /* those of `older` that have a new deletion vector */
    silt_files changelog;
    atomic_bool cancelled;
} silt_compaction;

size_t silt_count_runs(const silt_files *live);

/* Whether a bucket has rows that some readers will not see before a compaction. */
bool silt_files_await_compaction(const silt_files *live, const silt_layout *layout);

/* NULL if none is due. `everything` asks for one run at the top level. `to.level` is ignored. */
silt_compaction *silt_compaction_pick(silt_destination to, const silt_files *live, bool everything);

/* Of the newest runs that have come since `running` began, as many as are far quicker to merge than
 * it is to wait for. The result stays in level 0. NULL if there is no such run. */
silt_compaction *silt_compaction_pick_beside(const silt_compaction *running,
                                             const silt_files *live);

SILT_CHECKED silt_status silt_compaction_run(void *compaction, silt_error *err);

/* Removes the new files that are still in `after` and `changelog`. */
void silt_compaction_free(silt_compaction *compaction);
SILT_DEFINE_AUTO(silt_compaction);
