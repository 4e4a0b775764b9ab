#pragma once

#include "base/vec.h"

/* Copies an option's value with each ${secret_values.NAME} filled in. `secrets` gains those that
 * are long enough to be looked for in a text. */
SILT_CHECKED silt_status silt_fill_secrets(const char *text, silt_strings *secrets, silt_buf *out,
                                           silt_error *err);
