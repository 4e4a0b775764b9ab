/* Reads a connector's options. Each key that is asked for becomes known, and silt_settings_finish
 * refuses the others. Messages show a value as it was typed, so never a secret. */
#pragma once

#include "sql/connector/connector.h"

typedef struct {
    const silt_endpoint *endpoint;
    silt_strings known;
} silt_settings;

void silt_settings_clear(silt_settings *settings);

const char *silt_setting(silt_settings *settings, const char *key); /* NULL if absent */

/* These leave `out` as it is if the option is absent. */
SILT_CHECKED silt_status silt_setting_bool(silt_settings *settings, const char *key, bool *out,
                                           silt_error *err);
SILT_CHECKED silt_status silt_setting_int(silt_settings *settings, const char *key, int64_t least,
                                          int64_t most, int64_t *out, silt_error *err);
SILT_CHECKED silt_status silt_setting_double(silt_settings *settings, const char *key, double *out,
                                             silt_error *err);
SILT_CHECKED silt_status silt_setting_duration(silt_settings *settings, const char *key,
                                               int64_t *out_ms, silt_error *err);
SILT_CHECKED silt_status silt_setting_size(silt_settings *settings, const char *key,
                                           int64_t *out_bytes, silt_error *err);

/* Gives the index of the value among `choices`, which end with NULL. Case is ignored. */
SILT_CHECKED silt_status silt_setting_choice(silt_settings *settings, const char *key,
                                             const char *const *choices, int *out, silt_error *err);

/* Fails with "'KEY' = 'VALUE': must be ...". */
SILT_CHECKED silt_status silt_setting_refuse(const silt_settings *settings, const char *key,
                                             const char *expected, silt_error *err);

/* Accepts options that only tune Flink, and warns once of each that is set. Ends with NULL. */
void silt_settings_pass_over(silt_settings *settings, const char *const *keys);

SILT_CHECKED silt_status silt_settings_finish(const silt_settings *settings, silt_error *err);

/* For a connector that has no metadata, or that cannot replace what it wrote. */
SILT_CHECKED silt_status silt_refuse_metadata(const silt_endpoint *endpoint, silt_error *err);
SILT_CHECKED silt_status silt_refuse_overwrite(const silt_endpoint *endpoint,
                                               silt_insertion insertion, silt_error *err);
