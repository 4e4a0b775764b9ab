/* A remote store with a memory of its small files that never change: Paimon's manifests, indexes
 * and data files, whose names hold a UUID. What is written is remembered too, since the next commit
 * or compaction reads it. Snapshots and schemas are not: a rollback or a drop frees their names. */
#pragma once

#include "store/store.h"

SILT_FRESH silt_store *silt_cached_store_new(silt_store *inner); /* takes it */

bool silt_never_changes(const char *path); /* whether it names such a file */
