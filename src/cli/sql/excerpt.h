#pragma once

#include "base/buf.h"

/* Prints an error after `label`, with the line of the script at which it points and a caret. */
void silt_print_script_error(const char *label, const silt_error *err, silt_slice script);
