/* Time travel: what the 'scan.*' and 'incremental-*' options select for a batch read. */
#pragma once

#include "table/meta/snapshot.h"

typedef enum {
    SILT_SELECTS_SNAPSHOT,   /* the rows of `last` */
    SILT_SELECTS_DELTAS,     /* the files that appends added after `after`, up to `last` */
    SILT_SELECTS_CHANGELOGS, /* the changelog of the same snapshots */
    SILT_SELECTS_DIFFERENCE, /* from `first` to `last` */
} silt_selection_kind;

typedef struct {
    silt_selection_kind kind;
    silt_snapshot first, last;
    int64_t after;
    bool travels; /* to `last`, which is then read with its own schema */
} silt_selection;

void silt_selection_clear(silt_selection *selection);

/* `out` starts as zero. Options that conflict are SILT_EINVALID, and a snapshot or tag that is not
 * there is SILT_ENOTFOUND. */
SILT_CHECKED silt_status silt_select_snapshots(const silt_layout *layout, silt_selection *out,
                                               silt_error *err);

/* Checks that the options agree, and gives the 'scan.mode' that they amount to, with the time for
 * SILT_SCAN_FROM_TIMESTAMP. */
SILT_CHECKED silt_status silt_select_mode(const silt_config *config, silt_scan_mode *mode,
                                          int64_t *time_ms, silt_error *err);

/* Reads a snapshot that a user asked for, and says which ones there are if it is missing. */
SILT_CHECKED silt_status silt_select_by_id(const silt_layout *layout, int64_t id,
                                           silt_snapshot *out, silt_error *err);

/* Whether the option selects snapshots. */
bool silt_option_selects(const char *key);
