/* Decides from metadata alone which manifests and files a filter rules out. For one thread. */
#pragma once

#include "table/filter.h"
#include "table/meta/version.h"

typedef struct silt_pruner silt_pruner;

/* The layout and the filter outlive it. */
SILT_FRESH silt_pruner *silt_pruner_new(const silt_layout *layout, const silt_filter *filter);
void silt_pruner_free(silt_pruner *pruner);
SILT_DEFINE_AUTO(silt_pruner);

/* The partitions that the filter leaves. */
silt_partition_choice silt_pruner_partitions(silt_pruner *pruner);

/* Removes those of one bucket's files whose partition, bucket or keys rule out every row. This is
 * safe before a merge: a key that may pass loses none of its versions. `index` may be NULL. */
SILT_CHECKED silt_status silt_prune_by_key(silt_pruner *pruner, const silt_index *index,
                                           silt_files *files, silt_error *err);

/* Whether any row may pass, as it is stored in one of the files. */
bool silt_pruner_wants_values(silt_pruner *pruner, silt_file *const *files, size_t count);
