/* Writes new level-0 files from files that exist. Rows get sequence numbers from *next_sequence on,
 * which moves past them. */
#pragma once

#include "table/write/run_writer.h"

/* The changes that turn the contents of `old` into those of `new`: +I, +U and -D. */
SILT_CHECKED silt_status silt_write_difference(silt_destination to, const silt_files *old,
                                               const silt_files *new, int64_t *next_sequence,
                                               silt_files *out, silt_error *err);

/* The same rows in the same order, so that they come after someone else's. */
SILT_CHECKED silt_status silt_write_renumbered(silt_destination to, const silt_files *files,
                                               int64_t *next_sequence, silt_files *out,
                                               silt_error *err);
