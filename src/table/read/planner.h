/* From selected snapshots to splits: lists their files, prunes them, and groups what is left. */
#pragma once

#include "table/read/prune.h"
#include "table/read/split.h"
#include "table/read/travel.h"
#include "table/scan.h"

typedef struct {
    const silt_layout *layout;
    silt_view view;
    silt_pruner *pruner;
    silt_splits *splits; /* which it adds to */
} silt_planner;

SILT_CHECKED silt_status silt_plan_selection(const silt_planner *planner,
                                             const silt_selection *selection, silt_error *err);

/* A split for each bucket to which the list adds files. */
SILT_CHECKED silt_status silt_plan_list(const silt_planner *planner, silt_list_ref list,
                                        silt_error *err);
