/* Arranges a bucket's files by their key ranges, so that only files that overlap are merged. */
#pragma once

#include "table/meta/file.h"

typedef SILT_VEC(silt_files) silt_file_groups;

void silt_file_groups_clear(silt_file_groups *groups);

/* Sections: groups that share no key with each other, in key order. */
void silt_split_into_sections(const silt_files *files, silt_file_groups *out);

/* Runs: few groups, each of one level, whose files are disjoint and in key order. */
void silt_split_into_runs(const silt_files *files, silt_file_groups *out);
