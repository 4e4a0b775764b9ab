/* The seam through which SQL writes changes. An outlet is used by one thread at a time, and after
 * any error it can only be freed. Freeing it discards what is not committed, if it can. */
#pragma once

#include "column/batch.h"
#include "store/store.h"

typedef struct {
    bool is_streaming, overwrites;
    const silt_batch *partition; /* of a PARTITION clause, one row; or NULL */
} silt_insertion;

/* What follows a commit. */
typedef enum { SILT_GOES_ON, SILT_STOPS, SILT_INPUT_ENDS } silt_sequel;

typedef struct silt_outlet silt_outlet;

/* An implementation puts this first. Opening one makes every check that it can. */
struct silt_outlet {
    /* NULL if it cannot keep a job's state. Before any rows: takes the outlet from any earlier run
     * of the job with this name, whose commits then fail with SILT_EFENCED, and gives the state
     * that was committed last, or NULL. */
    silt_status (*claim)(silt_outlet *self, const char *job, char **state, silt_error *err);

    silt_status (*write)(silt_outlet *self, const silt_batch *rows, silt_error *err);

    /* Makes the rows so far visible and durable. After a claim, `state` (UTF-8) is stored in the
     * same atomic step; otherwise, or to keep the last, it is NULL. It is cheap with nothing new.
     */
    silt_status (*commit)(silt_outlet *self, const char *state, silt_sequel sequel,
                          silt_error *err);
    void (*destroy)(silt_outlet *self);

    /* Or NULL. Also after an error: if a newer run has claimed it, sets `err` to say so. */
    bool (*blame_newer_run)(silt_outlet *self, silt_error *err);

    bool takes_retractions;
    bool shows_every_change; /* so that changes must not be combined on their way to it */

    /* After a claim, lent: where the job may keep the files that its state names. */
    silt_store *store;
    const char *directory;
};

static inline void silt_outlet_free(silt_outlet *outlet) {
    if (outlet) outlet->destroy(outlet);
}
SILT_DEFINE_AUTO(silt_outlet);
