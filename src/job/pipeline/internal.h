#pragma once

#include "base/map.h"
#include "job/pipeline/pipeline.h"

typedef struct {
    silt_operator *op;
    silt_branch *branch;
    silt_places columns; /* of the supply's row; once it has started, of its batches */
} silt_tap;

/* A supply as it runs. */
typedef struct {
    silt_supply *supply;
    char *identity, *name;
    bool is_looked_up;
    SILT_VEC(silt_tap) taps;

    json_t *position;            /* of the last mark, or the one to start from; or NULL */
    json_t *done, *acknowledged; /* positions up to which every outlet has committed */
    bool is_past_mark, has_marked, has_ended, found_nothing;
    silt_strings copying; /* the parts */
    int64_t rows_at_ms;
} silt_intake;

struct silt_branch {
    silt_operator sink; /* writes to the outlet */
    char *name;
    silt_outlet *outlet;
    silt_state state, passing_state;
    size_t known_tables; /* those of the operators that have been added */
    SILT_VEC(silt_operator *) operators;
    SILT_VEC(silt_intake *) intakes; /* which are the pipeline's */
    silt_pipeline *pipeline;

    bool has_news; /* rows have come since its last record */
    json_t *saved_positions;
    int64_t saved_at_ms;
};

struct silt_pipeline {
    silt_pipeline_options options;
    char *name;
    char fingerprint[SILT_FINGERPRINT_SIZE];
    uint64_t spelling;
    silt_heap heap;
    SILT_VEC(silt_branch *) branches;
    SILT_VEC(silt_intake *) intakes;
    int64_t started_at_ms, checkpoint_at_ms, stopping_since_ms, looked_up_at_ms, pause_ms;
    bool has_polled; /* since the last checkpoint */
};

void silt_intake_free(silt_intake *intake);

/* For a named job: claims the outlet, and restores the state and the intakes' positions. */
SILT_CHECKED silt_status silt_branch_restore(silt_branch *branch, silt_error *err);

/* `is_saved` is false if the branch's last record still has earlier positions. */
SILT_CHECKED silt_status silt_branch_commit(silt_branch *branch, silt_sequel sequel, bool *is_saved,
                                            silt_error *err);
