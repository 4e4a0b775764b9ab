/* A draft is a writer of its own that never commits: draft.c fills and saves it, and draft_apply.c
 * hands its rows to the owner. */
#pragma once

#include "table/draft.h"
#include "table/write/internal.h"

struct silt_draft {
    silt_writer *owner, *writer;
    silt_table *table;
    bool rebuilds;
    /* What the latest receipt names, and what only earlier ones do. */
    silt_files saved, outdated;
    silt_strings saved_manifests, outdated_manifests;
};

/* Leaves every row in the `live` files of its buckets, with nothing under way. */
SILT_CHECKED silt_status silt_draft_settle(silt_draft *draft, silt_error *err);
