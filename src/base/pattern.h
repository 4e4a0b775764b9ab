/* Regular expressions that match whole names, in the syntax that Perl and Java share. */
#pragma once

#include "base/buf.h"

typedef struct silt_pattern silt_pattern;

SILT_CHECKED silt_status silt_pattern_compile(const char *text, bool ignore_case,
                                              silt_pattern **out, silt_error *err);
void silt_pattern_free(silt_pattern *pattern);
SILT_DEFINE_AUTO(silt_pattern);

/* For one thread at a time. */
bool silt_pattern_matches(silt_pattern *pattern, const char *name);
