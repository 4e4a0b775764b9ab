/* Dynamic buckets: remembers, for one partition, the bucket of every key's hash. A key must never
 * move, so hashes are never forgotten, and keys whose hashes collide share a bucket. */
#pragma once

#include "table/meta/index.h"

typedef struct silt_assigner silt_assigner;

/* The partition's bytes must outlive the assigner. */
SILT_CHECKED silt_status silt_assigner_load(const silt_layout *layout, const silt_index *index,
                                            silt_slice partition, silt_assigner **out,
                                            silt_error *err);
void silt_assigner_free(silt_assigner *assigner);
SILT_DEFINE_AUTO(silt_assigner);

int32_t silt_assigner_bucket(silt_assigner *assigner, int32_t hash);

/* For a hash whose bucket was chosen before. */
void silt_assigner_place(silt_assigner *assigner, int32_t hash, int32_t bucket);

/* For another writer of the same partition. */
void silt_assigner_move(silt_assigner *assigner, const silt_layout *layout, silt_slice partition);

/* Writes the index files of the buckets that have new hashes, and adds them to `updates`. */
SILT_CHECKED silt_status silt_assigner_store(silt_assigner *assigner, silt_index *updates,
                                             silt_error *err);

void silt_assigner_committed(silt_assigner *assigner);

/* Whether `index` holds just the files that this was loaded from or has committed. */
bool silt_assigner_matches(const silt_assigner *assigner, const silt_index *index);
