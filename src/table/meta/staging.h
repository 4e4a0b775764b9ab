/* New files in a table's manifest/, which become durable together. */
#pragma once

#include "table/layout.h"

typedef struct {
    silt_strings names; /* so that a commit that loses its race can take them away again */
    SILT_VEC(silt_output *) unfinished;
} silt_staging;

/* Files that are not finished are removed. */
void silt_staging_clear(silt_staging *staging);

/* Writes a file with a new name, which `staging` owns. */
SILT_CHECKED silt_status silt_staging_add(silt_staging *staging, const silt_layout *layout,
                                          const char *prefix, silt_slice contents,
                                          const char **name, silt_error *err);

/* Makes the files and their names durable. */
SILT_CHECKED silt_status silt_staging_finish(silt_staging *staging, const silt_layout *layout,
                                             silt_error *err);
