/* Batches as bytes, for temporary files. Only the process that packed them may unpack them: the
 * form is neither versioned nor checked. */
#pragma once

#include "column/batch.h"

void silt_batch_pack(const silt_batch *batch, silt_buf *out);
SILT_FRESH silt_batch *silt_batch_unpack(const silt_type *schema, const char *packed);
