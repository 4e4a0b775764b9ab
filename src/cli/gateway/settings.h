/* The settings that a gateway's client acts on. */
#pragma once

#include "base/options.h"

/* Those with which a session behaves as a local one: the process's zone, and perhaps batch mode. */
void silt_remote_initial_settings(bool is_batch, silt_options *out);

/* Before a SET: refuses a bad value for one of the client's, and warns if it has no effect. */
SILT_CHECKED silt_status silt_remote_check_setting(const char *key, const char *value,
                                                   silt_error *err);

/* Whether a setting has this value, in any case. */
bool silt_remote_setting_is(const silt_options *settings, const char *key, const char *word);

size_t silt_remote_column_width(const silt_options *settings); /* 0 for no limit */

/* A statement that creates the catalog `paimon`. The caller frees it. */
SILT_CHECKED silt_status silt_remote_catalog(const char *warehouse, const silt_options *options,
                                             char **out, silt_error *err);
