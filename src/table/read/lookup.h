/* Where the keys that a filter looks up can be: in which buckets, and in which files of those. */
#pragma once

#include "table/filter.h"
#include "table/meta/index.h"

typedef struct silt_lookup silt_lookup;

/* NULL if the filter fixes neither the key nor the bucket key. */
silt_lookup *silt_lookup_new(const silt_layout *layout, const silt_filter *filter);
void silt_lookup_free(silt_lookup *lookup);

/* Removes those of one bucket's files that hold none of the keys. `index` is their snapshot's, for
 * dynamic buckets, or NULL. */
SILT_CHECKED silt_status silt_lookup_prune(const silt_lookup *lookup, const silt_index *index,
                                           silt_files *files, silt_error *err);
