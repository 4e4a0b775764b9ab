/* Where a job's epoch and state are kept.
 *
 * Every snapshot that the job commits has them in its properties. Other writers' snapshots do not,
 * and the job's own expire; so now and then they are copied to silt/checkpoint-N, and a consumer
 * keeps snapshot N and later from expiring. The newest of the job's snapshots is the truth, and
 * the checkpoint stands in once all of them are gone.
 *
 * That is the claim of the one sync that a table may have. Any number of SQL jobs have one each
 * beside it, in a slot: a name of 16 hexadecimal digits, which is in their snapshots' properties,
 * ends their consumers' names, and makes their directory silt/job-SLOT. The sync's slot is "". */
#pragma once

#include "table/meta/snapshot.h"

#define SILT_CLAIM_CONSUMER "silt-checkpoint"

enum { SILT_SLOT_SIZE = 17 };

typedef struct {
    char slot[SILT_SLOT_SIZE];
    int64_t epoch;         /* 0 if no job has claimed the table */
    int64_t highest_epoch; /* counting one that a rollback has taken away */
    int64_t snapshot_id;   /* of a claim that was read: where it was found */
    char *state;           /* or NULL */
} silt_claim;

/* Another writer can expire the consumer of a job that was killed, and then its last snapshots. The
 * checkpoint may be older than the rows then, and its state is given with a mark that says so. This
 * gives the state behind such a mark, which is empty if there was none; or NULL without a mark. */
const char *silt_claim_doubted_state(const char *state);

void silt_claim_clear(silt_claim *claim);

SILT_FRESH char *silt_claim_directory(const silt_layout *layout, const char *slot);
const char *silt_claim_slot_of(const char *consumer); /* NULL if it is no claim's */

/* The sync's slot, and those that have a directory. */
SILT_CHECKED silt_status silt_claim_slots(const silt_layout *layout, silt_strings *out,
                                          silt_error *err);

/* `out` starts empty but for its slot. */
SILT_CHECKED silt_status silt_claim_read(const silt_layout *layout, const silt_snapshot *latest,
                                         silt_claim *out, silt_error *err);

/* NULL if the state is not UTF-8. */
json_t *silt_claim_properties(const char *slot, int64_t epoch, const char *state);

/* Writes the checkpoint for the snapshot, then moves the consumer there or, without `pin`,
 * removes it. */
SILT_CHECKED silt_status silt_claim_save(const silt_layout *layout, const silt_claim *claim,
                                         const silt_snapshot *snapshot, bool pin, silt_error *err);

/* The same for the claim that was read at a rollback's target. Later checkpoints go too, and the
 * highest epoch stays on record. A table that no job has claimed is left alone. */
SILT_CHECKED silt_status silt_claim_roll_back(const silt_layout *layout, const silt_claim *claim,
                                              const silt_snapshot *target, bool pin,
                                              silt_error *err);

/* Removes the consumer of a job that did not stop cleanly, after saving the state that it guards.
 */
SILT_CHECKED silt_status silt_claim_unpin(const silt_layout *layout, const char *slot,
                                          silt_error *err);
