/* A streaming query or job: supplies, trees of operators, and outlets, all driven by one thread.
 *
 * Each outlet has a branch, with operators and state of its own. A checkpoint waits until every
 * supply is at a mark, and then each branch of a named job commits its rows together with those
 * positions and its state. So each outlet gets every change exactly once, even if the job dies
 * between two branches' commits. Branches that start at one position share a supply. */
#pragma once

#include "base/meter.h"
#include "job/keyed/keyed.h"
#include "job/keyed/row.h"
#include "job/outlet.h"
#include "job/pipeline/operator.h"

enum { SILT_FINGERPRINT_SIZE = 3 * 17 };

typedef struct {
    const char *name; /* NULL for a job that saves nothing */
    bool resumes;
    int64_t interval_ms, min_pause_ms, state_ttl_ms, state_bytes, idle_after_ms;
    silt_meter *meter; /* or NULL */
} silt_pipeline_options;

typedef struct silt_pipeline silt_pipeline;
typedef struct silt_branch silt_branch;

SILT_FRESH silt_pipeline *silt_pipeline_new(silt_pipeline_options options);
void silt_pipeline_free(silt_pipeline *pipeline); /* discards what is not committed */
SILT_DEFINE_AUTO(silt_pipeline);

/* Building. The pipeline takes every supply, operator and outlet that it is given. */

silt_branch *silt_pipeline_add_branch(silt_pipeline *pipeline);
silt_state *silt_branch_state(silt_branch *branch);
silt_state *silt_branch_passing_state(silt_branch *branch); /* which is not saved, nor expires */

/* After its inputs. */
void silt_branch_add(silt_branch *branch, silt_operator *op);

/* Supplies with one `identity` give the same rows; `name` is for messages. A supply that is looked
 * up is read to its first mark before any other, afresh in each run. */
silt_supply *silt_branch_find_supply(silt_branch *branch, const char *identity); /* or NULL */
void silt_branch_add_supply(silt_branch *branch, const char *identity, const char *name,
                            bool is_looked_up, silt_supply *supply);

/* Gives these columns of a supply to an operator without inputs. */
void silt_branch_tap(silt_branch *branch, const silt_supply *supply, const silt_places *columns,
                     silt_operator *op);

/* The outlet may be NULL in a pipeline that is only described. */
void silt_branch_end(silt_branch *branch, silt_operator *last, const char *name,
                     silt_outlet *outlet);

void silt_pipeline_describe(const silt_pipeline *pipeline, silt_buf *out);

/* A fingerprint is three hashes: of the description, of what the user wrote, and of the types that
 * go through the operators with state. Saved state fits if the first is the same, or else the other
 * two: a later release may compute the same query by other steps. */
void silt_branch_note_spelling(silt_branch *branch, uint64_t hash);
void silt_pipeline_fingerprint(const silt_pipeline *pipeline, char out[SILT_FINGERPRINT_SIZE]);
bool silt_fingerprint_fits(const char *saved, const char *fingerprint); /* `saved` may be NULL */

/* The error for a name that was given to another query. */
SILT_CHECKED silt_status silt_pipeline_refuse_change(const char *name, silt_error *err);

/* Running. After any error it can only be explained and freed. */

/* Claims the outlets of a named job, restores its state, and starts the supplies. */
SILT_CHECKED silt_status silt_pipeline_start(silt_pipeline *pipeline, silt_error *err);

/* Does a little work, or waits a moment for some. With `stops`, it heads for a last commit. */
SILT_CHECKED silt_status silt_pipeline_step(silt_pipeline *pipeline, bool stops, bool *has_ended,
                                            silt_error *err);

/* Gives `status`, unless that is an error and a newer run has taken over, which explains it. */
SILT_CHECKED silt_status silt_pipeline_explain(const silt_pipeline *pipeline, silt_status status,
                                               silt_error *err);

/* Takes a checkpoint now, if all supplies are at marks. */
SILT_CHECKED silt_status silt_pipeline_pause(silt_pipeline *pipeline, silt_error *err);

/* Tells the supplies how far the last checkpoint has got. */
SILT_CHECKED silt_status silt_pipeline_acknowledge(silt_pipeline *pipeline, silt_error *err);
