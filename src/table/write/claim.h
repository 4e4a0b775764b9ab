/* Where a job's epoch and state are kept.
 *
 * Every snapshot that the job commits has them in its properties. Other writers' snapshots do not,
 * and the job's own expire; so now and then they are copied to silt/checkpoint-N, and a consumer
 * keeps snapshot N and later from expiring. The newest of the job's snapshots is the truth, and
 * the checkpoint stands in once all of them are gone. */
#pragma once

#include "table/meta/snapshot.h"

typedef struct {
    int64_t epoch;         /* 0 if no job has claimed the table */
    int64_t highest_epoch; /* counting one that a rollback has taken away */
    char *state;           /* or NULL */
} silt_claim;

void silt_claim_clear(silt_claim *claim);

SILT_CHECKED silt_status silt_claim_read(const silt_layout *layout, const silt_snapshot *latest,
                                         silt_claim *out, silt_error *err);

/* NULL if the state is not UTF-8. */
json_t *silt_claim_properties(int64_t epoch, const char *state);

/* Writes the checkpoint for `snapshot_id`, then moves the consumer there or, without `pin`,
 * removes it. */
SILT_CHECKED silt_status silt_claim_save(const silt_layout *layout, const silt_claim *claim,
                                         int64_t snapshot_id, bool pin, silt_error *err);
