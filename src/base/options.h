/* Settings as users write them: an ordered list of key-value texts, and the spellings of numbers,
 * sizes and durations that Flink and Paimon accept. */
#pragma once

#include "base/vec.h"

typedef struct {
    char *key, *value;
} silt_option;

typedef SILT_VEC(silt_option) silt_options;

const char *silt_options_get(const silt_options *options, const char *key); /* NULL if absent */
void silt_options_set(silt_options *options, const char *key, const char *value);
void silt_options_set_all(silt_options *options, const silt_options *from);
void silt_options_remove(silt_options *options, const char *key);
void silt_options_clear(silt_options *options);

SILT_CHECKED silt_status silt_parse_bool(const char *text, bool *out, silt_error *err);
SILT_CHECKED silt_status silt_parse_int(const char *text, int64_t *out, silt_error *err);

/* "256 mb", "1g"; bytes without a unit. */
SILT_CHECKED silt_status silt_parse_size(const char *text, int64_t *out_bytes, silt_error *err);

/* "1 s", "100ms", "7 d"; milliseconds without a unit. */
SILT_CHECKED silt_status silt_parse_duration(const char *text, int64_t *out_ms, silt_error *err);
