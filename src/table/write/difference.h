#pragma once

#include "table/write/run_writer.h"

/* Writes the changes that turn the contents of `old` into those of `new`: +I, +U and -D. They get
 * sequence numbers from *next_sequence on, which moves past them. With the input producer they go
 * to `changelog` too, each +U after its -U. */
SILT_CHECKED silt_status silt_write_difference(silt_destination to, const silt_files *old,
                                               const silt_files *new, int64_t *next_sequence,
                                               silt_files *out, silt_files *changelog,
                                               silt_error *err);
