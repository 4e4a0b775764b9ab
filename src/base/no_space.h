#pragma once

#include "base/error.h"

/* Whether a file could not be written for want of space or quota. */
bool silt_error_is_no_space(const silt_error *err);
