/* Finds the files of a table. */
#pragma once

#include "base/pattern.h"
#include "source/files/layout.h"

typedef struct {
    const silt_file_layout *layout;
    silt_pattern *pattern; /* or NULL: what the whole path of a file or a directory must match */
    unsigned *warned;
} silt_file_search;

/* Adds the paths, in the order of their names. A table that is one file has the path "". */
SILT_CHECKED silt_status silt_files_list(const silt_file_search *search, silt_strings *out,
                                         silt_error *err);
