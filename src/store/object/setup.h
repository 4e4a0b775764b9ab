/* What the dialects share in reading a location and its options. */
#pragma once

#include "store/object/bucket.h"
#include "store/store.h"

/* Options are asked for by name: without their prefix, in lower case, and with '.' for '-'. */
typedef struct {
    char *name, *value;
    const char *key; /* as it was written */
    bool is_used;
} silt_store_setting;

typedef struct {
    silt_bucket_client *bucket;
    char *prefix; /* of keys */
    SILT_VEC(silt_store_setting) settings;
} silt_bucket_setup;

void silt_bucket_setup_clear(silt_bucket_setup *setup);

/* `prefixes` are those of the options, up to a NULL. Of equal names the last counts, but one under
 * Hadoop's "bucket.NAME." comes before all others. */
SILT_CHECKED silt_status silt_setup_begin(silt_bucket_setup *setup,
                                          const silt_bucket_dialect *dialect, const char *location,
                                          const silt_options *options, const char *const *prefixes,
                                          silt_error *err);

/* `names` are an option's spellings, between blanks. NULL if it is absent or empty. */
const char *silt_setup_text(silt_bucket_setup *setup, const char *names);

/* These leave `out` as it is if the option is absent. */
SILT_CHECKED silt_status silt_setup_flag(silt_bucket_setup *setup, const char *names, bool *out,
                                         silt_error *err);

/* Maps a value by `choices`, "as-written=as-sent ...", ignoring case. */
SILT_CHECKED silt_status silt_setup_choice(silt_bucket_setup *setup, const char *names,
                                           const char *choices, char **out, silt_error *err);

/* The same, into a header of the dialect for the requests that make objects. */
SILT_CHECKED silt_status silt_setup_header(silt_bucket_setup *setup, const char *names,
                                           const char *choices, const char *header,
                                           silt_error *err);

/* Hands an option to the finder of keys, under the first of its names. */
void silt_setup_keep_for_keys(silt_bucket_setup *setup, const char *names);

typedef struct {
    char *scheme, *host, *port, *path; /* the port has its ':'; it and the path may be empty */
} silt_server_url;

void silt_server_url_clear(silt_server_url *url);
SILT_CHECKED silt_status silt_server_url_parse(const char *text, bool is_secure,
                                               silt_server_url *out, silt_error *err);
bool silt_server_url_has_domain(const silt_server_url *url); /* not an address or a bare name */

typedef enum { SILT_BUCKET_IN_HOST, SILT_BUCKET_IN_PATH, SILT_BUCKET_IS_HOST } silt_bucket_style;

void silt_setup_address(silt_bucket_setup *setup, const silt_server_url *url,
                        silt_bucket_style style);

/* Takes the options that both dialects have. Of those that are left it refuses the ones that
 * concern safety, and warns of the others. */
SILT_CHECKED silt_status silt_setup_finish(silt_bucket_setup *setup, silt_store **out,
                                           silt_error *err);
