/* Keeps passwords out of the history and out of the lines that errors quote. */
#pragma once

#include "base/buf.h"

/* Copies SQL with ****** for the value of each secret option, and for the password in a URL. `at`
 * (or NULL) is an offset, which is moved along. True if it was within a secret. */
bool silt_mask_secrets(silt_slice sql, size_t *at, silt_buf *out);
