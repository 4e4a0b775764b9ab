#pragma once

#include <stddef.h>

/* The names of the table and of the calls that the binder builds, with repeats; NULL past the last.
 * Those of functions start with a capital. */
const char *silt_function_name(size_t index);
