/* Prints clock readings by Java's patterns, as DateTimeFormatter does in the locale en_US. */
#pragma once

#include "column/text.h"

/* The pattern letters that Silt knows. */
#define SILT_DATE_LETTERS "GyuYQqMLwWdDEecaHkKhmsSAnN"

/* Fails, whatever the moment, for a pattern with other letters than these. */
SILT_CHECKED silt_status silt_date_pattern_print(silt_slice pattern, const char *letters,
                                                 silt_moment moment, silt_buf *out,
                                                 silt_error *err);
