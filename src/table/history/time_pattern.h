/* Dates and times in the names of tags and the values of partitions, by Java's patterns: y, u, M,
 * d, H, m, s and S as numbers, and quoted text. Times are clock readings in milliseconds. */
#pragma once

#include "base/buf.h"

/* Refuses a pattern with anything else. */
SILT_CHECKED silt_status silt_time_pattern_check(const char *pattern, silt_error *err);

/* False unless the whole text matches and gives a date. A NULL pattern takes yyyy-MM-dd with or
 * without HH:mm:ss and a fraction, in which leading zeros are optional. */
bool silt_time_pattern_parse(const char *pattern, const char *text, int64_t *out_ms);

void silt_time_pattern_print(const char *pattern, int64_t time_ms, silt_buf *out);
