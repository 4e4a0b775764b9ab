/* Temporary files, which have no name and so vanish with the process. */
#pragma once

#include <stdio.h>

#include "base/buf.h"

const char *silt_scratch_directory(void); /* TMPDIR, or /tmp */

/* For writing and reading. */
SILT_CHECKED silt_status silt_scratch_open(FILE **out, silt_error *err);
SILT_CHECKED silt_status silt_scratch_write(FILE *file, silt_slice bytes, silt_error *err);

/* Maps what has been written, which is not nothing. The mapping outlives the file. */
SILT_CHECKED silt_status silt_scratch_map(FILE *file, silt_slice *out, silt_error *err);
void silt_scratch_unmap(silt_slice mapping);

static inline void FILE_free(FILE *file) {
    if (file) (void)fclose(file);
}
SILT_DEFINE_AUTO(FILE);
