/* The configuration that AWS's tools share: variables, profiles, and the places that keys come
 * from. */
#pragma once

#include "store/object/credentials.h"

/* The config and credentials files, as "profile NAME\nKEY" or "services NAME\nKEY". A nested
 * setting's key is "OUTER.INNER". */
typedef struct {
    silt_options entries;
    const char *chosen; /* the profile that the variables name, or "default" */
} silt_aws_profiles;

void silt_aws_profiles_clear(silt_aws_profiles *profiles);
SILT_CHECKED silt_status silt_aws_profiles_read(silt_aws_profiles *out, silt_error *err);

/* Fails if neither file has the profile. */
SILT_CHECKED silt_status silt_aws_profile_require(const silt_aws_profiles *profiles,
                                                  const char *profile, silt_error *err);

/* All of these give NULL for what is absent or empty. */
const char *silt_aws_profile_get(const silt_aws_profiles *profiles, const char *profile,
                                 const char *key);

/* The variable, or else the chosen profile's key. */
const char *silt_aws_setting(const silt_aws_profiles *profiles, const char *variable,
                             const char *key);
bool silt_aws_flag(const silt_aws_profiles *profiles, const char *variable, const char *key);

/* `service` is "s3" or "sts". */
const char *silt_aws_endpoint(const silt_aws_profiles *profiles, const char *service);

char *silt_aws_region_of(const char *host); /* NULL unless the name of an AWS host says it */

/* The settings are those that s3.c keeps for it. */
silt_key_finder silt_aws_find_keys;

typedef struct {
    const char *arn, *session, *external_id, *seconds;
    const char *web_token; /* or else the request is signed with `keys` */
    const silt_credentials *keys;
    const char *endpoint, *region, *ca_file;
} silt_aws_role;

SILT_CHECKED silt_status silt_aws_assume_role(silt_http *http, const silt_aws_role *role,
                                              silt_credentials *out, silt_error *err);

/* Adds the file, without any byte order mark. A missing one fails with SILT_ENOTFOUND. */
SILT_CHECKED silt_status silt_aws_read_file(const char *path, silt_buf *out, silt_error *err);
