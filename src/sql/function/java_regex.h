/* Java's regular expressions, rewritten for PCRE2. */
#pragma once

#include "base/buf.h"

typedef struct silt_regex silt_regex; /* for one thread at a time */

/* Succeeds for a pattern that Java rejects, since Flink answers for those: see silt_regex_is_valid.
 * It fails for one that Java takes and PCRE2 cannot run. */
SILT_CHECKED silt_status silt_regex_compile(silt_slice pattern, silt_regex **out, silt_error *err);
void silt_regex_free(silt_regex *regex);

bool silt_regex_is_valid(const silt_regex *regex);
size_t silt_regex_group_count(const silt_regex *regex);

/* Finds the next match from *at, which starts as 0, as Matcher.find does. */
SILT_CHECKED silt_status silt_regex_next(silt_regex *regex, silt_slice text, size_t *at,
                                         bool *found, silt_error *err);

/* A group of the latest match. Its data is NULL if it took no part. */
silt_slice silt_regex_group(const silt_regex *regex, size_t group);
