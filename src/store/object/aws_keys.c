/* Finds keys where AWS's tools do. Each source leaves `out` empty if it is not set up. No server
 * is asked unless a setting gives its address. */
#include <stdio.h>

#include "store/object/aws.h"

enum { MAX_ROLE_CHAIN = 8 };

typedef struct {
    const silt_options *settings;
    silt_http *http;
    silt_aws_profiles profiles;
} search;

static void search_clear(search *self) {
    silt_aws_profiles_clear(&self->profiles);
}

typedef silt_status source(const search *self, silt_credentials *out, silt_error *err);

static const char *setting(const search *self, const char *name) {
    return silt_options_get(self->settings, name);
}

static silt_status from_options(const search *self, silt_credentials *out, silt_error *err) {
    const char *id = setting(self, "access.key"), *secret = setting(self, "secret.key");
    const char *token = setting(self, "session.token");
    if (!id && !secret && !token) return SILT_OK;
    return silt_credentials_set(out, id, secret, token,
                                "the options 's3.access-key' and 's3.secret-key'", err);
}

static silt_status from_variables(const search *self, silt_credentials *out, silt_error *err) {
    (void)self;
    const char *id = silt_variable("AWS_ACCESS_KEY_ID");
    const char *secret = silt_variable("AWS_SECRET_ACCESS_KEY");
    if (!id) id = silt_variable("AWS_ACCESS_KEY");
    if (!secret) secret = silt_variable("AWS_SECRET_KEY");
    if (!id && !secret) return SILT_OK;
    return silt_credentials_set(out, id, secret, silt_variable("AWS_SESSION_TOKEN"),
                                "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", err);
}

static silt_status read_token(const char *path, char **out, silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    if (silt_aws_read_file(path, &text, err) != SILT_OK) return err->status = SILT_EIO;
    silt_slice token = silt_slice_trim(silt_buf_slice(&text));
    *out = silt_strndup(token.data, token.size);
    return SILT_OK;
}

static silt_status assume(const search *self, silt_aws_role role, const char *token_file,
                          silt_credentials *out, silt_error *err) {
    SILT_AUTO_FREE char *token = NULL;
    if (token_file) SILT_TRY(read_token(token_file, &token, err));
    role.web_token = token;
    role.endpoint = setting(self, "assumed.role.sts.endpoint");
    if (!role.endpoint) role.endpoint = silt_aws_endpoint(&self->profiles, "sts");
    role.region = setting(self, "assumed.role.sts.endpoint.region");
    if (!role.region) role.region = setting(self, "region");
    role.ca_file = silt_aws_setting(&self->profiles, "AWS_CA_BUNDLE", "ca_bundle");
    return silt_aws_assume_role(self->http, &role, out, err);
}

static silt_status from_web_identity(const search *self, silt_credentials *out, silt_error *err) {
    const char *file = silt_variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    silt_aws_role role = {.arn = silt_variable("AWS_ROLE_ARN"),
                          .session = silt_variable("AWS_ROLE_SESSION_NAME")};
    if (!file) return SILT_OK;
    if (role.arn) return assume(self, role, file, out, err);
    return silt_fail(err, SILT_EINVALID, "AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN");
}

static silt_status from_container(const search *self, silt_credentials *out, silt_error *err) {
    static const char origin[] = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
    const char *url = silt_variable(origin);
    if (!url && silt_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "set AWS_CONTAINER_CREDENTIALS_FULL_URI as docs/s3.md shows",
                              "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI names no server");
    }
    if (!url) return SILT_OK;
    const char *file = silt_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    SILT_AUTO_FREE char *token =
        file ? NULL : silt_strdup(silt_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
    if (file) SILT_TRY(read_token(file, &token, err));
    SILT_LOCAL(silt_options) headers = {0};
    SILT_LOCAL(silt_buf) json = {0};
    if (token) silt_options_set(&headers, "Authorization", token);
    silt_http_request request = {.method = "GET", .url = url, .headers = &headers};
    SILT_TRY(silt_credentials_ask(self->http, request, origin, &json, err));
    return silt_credentials_parse(out, silt_buf_slice(&json), origin, err);
}

/* By the second version of the metadata service: a session's token, the role's name, its keys. */
static silt_status from_instance(const search *self, silt_credentials *out, silt_error *err) {
    static const char origin[] = "the instance metadata service";
    const char *server = silt_aws_setting(&self->profiles, "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                                          "ec2_metadata_service_endpoint");
    const char *disabled = silt_variable("AWS_EC2_METADATA_DISABLED");
    if (!server || (disabled && silt_slice_is_word(silt_slice_of(disabled), "true")))
        return SILT_OK;
    SILT_LOCAL(silt_buf) url = {0}, token = {0}, role = {0}, json = {0};
    SILT_LOCAL(silt_options) asking = {0}, showing = {0};
    silt_buf_printf(&url, "%s%slatest/", server, silt_ends_with(server, "/") ? "" : "/");
    SILT_AUTO_FREE char *token_url = silt_sprintf("%sapi/token", silt_buf_text(&url));
    silt_options_set(&asking, "x-aws-ec2-metadata-token-ttl-seconds", "60");
    silt_http_request request = {.method = "PUT", .url = token_url, .headers = &asking};
    SILT_TRY(silt_credentials_ask(self->http, request, origin, &token, err));

    silt_options_set(&showing, "x-aws-ec2-metadata-token", silt_buf_text(&token));
    silt_buf_add_text(&url, "meta-data/iam/security-credentials/");
    request = (silt_http_request){.method = "GET", .url = silt_buf_text(&url), .headers = &showing};
    SILT_TRY(silt_credentials_ask(self->http, request, origin, &role, err));
    role.size = strcspn(silt_buf_text(&role), "\r\n");
    silt_url_add(&url, silt_buf_text(&role), "+=,@");
    request.url = silt_buf_text(&url);
    SILT_TRY(silt_credentials_ask(self->http, request, origin, &json, err));
    return silt_credentials_parse(out, silt_buf_slice(&json), origin, err);
}

static silt_status from_process(const char *command, const char *profile, silt_credentials *out,
                                silt_error *err) {
    SILT_AUTO_FREE char *origin = silt_sprintf("the credential_process of %s", profile);
    SILT_LOCAL(silt_buf) json = {0};
    FILE *output = popen(command, "re"); /* NOLINT(cert-env33-c): the setting is a command line */
    if (!output) return silt_fail(err, SILT_EIO, "cannot start %s", origin);
    json.size = fread(silt_buf_reserve(&json, SILT_MIB), 1, SILT_MIB, output);
    if (pclose(output) != 0) {
        return silt_fail_cure(err, SILT_EIO, "run it by hand to see why", "%s failed", origin);
    }
    return silt_credentials_parse(out, silt_buf_slice(&json), origin, err);
}

static silt_status from_named_profile(const search *self, const char *name, int depth,
                                      silt_credentials *out, silt_error *err);

static silt_status find_role_source(const search *self, const char *name, int depth,
                                    silt_credentials *out, silt_error *err) {
    const char *other = silt_aws_profile_get(&self->profiles, name, "source_profile");
    const char *kind = silt_aws_profile_get(&self->profiles, name, "credential_source");
    if (other && depth < MAX_ROLE_CHAIN) {
        SILT_TRY(silt_aws_profile_require(&self->profiles, other, err));
        return from_named_profile(self, other, depth + 1, out, err);
    }
    if (silt_same_text(kind, "Environment")) return from_variables(self, out, err);
    if (silt_same_text(kind, "EcsContainer")) return from_container(self, out, err);
    return silt_same_text(kind, "Ec2InstanceMetadata") ? from_instance(self, out, err) : SILT_OK;
}

static silt_status from_profile_role(const search *self, const char *name, int depth,
                                     silt_credentials *out, silt_error *err) {
    const silt_aws_profiles *all = &self->profiles;
    const char *file = silt_aws_profile_get(all, name, "web_identity_token_file");
    SILT_LOCAL(silt_credentials) own = {0};
    if (!file) SILT_TRY(find_role_source(self, name, depth, &own, err));
    if (!file && !own.id) {
        return silt_fail_cure(err, SILT_EINVALID, "check its source_profile or credential_source",
                              "the AWS profile '%s' has no keys with which to assume its role",
                              name);
    }
    silt_aws_role role = {.arn = silt_aws_profile_get(all, name, "role_arn"),
                          .session = silt_aws_profile_get(all, name, "role_session_name"),
                          .external_id = silt_aws_profile_get(all, name, "external_id"),
                          .seconds = silt_aws_profile_get(all, name, "duration_seconds"),
                          .keys = &own};
    return assume(self, role, file, out, err);
}

static silt_status from_named_profile(const search *self, const char *name, int depth,
                                      silt_credentials *out, silt_error *err) {
    static const char *const interactive[] = {"sso_session", "sso_start_url", "login_session",
                                              "mfa_serial"};
    const silt_aws_profiles *all = &self->profiles;
    SILT_AUTO_FREE char *origin = silt_sprintf("the AWS profile '%s'", name);
    const char *id = silt_aws_profile_get(all, name, "aws_access_key_id");
    const char *secret = silt_aws_profile_get(all, name, "aws_secret_access_key");
    const char *command = silt_aws_profile_get(all, name, "credential_process");
    /* As the source of a role, a profile's own keys come before its role. */
    bool has_role = silt_aws_profile_get(all, name, "role_arn") && !(depth && id);
    if (!has_role && (id || secret)) {
        const char *token = silt_aws_profile_get(all, name, "aws_session_token");
        SILT_TRY(silt_credentials_set(out, id, secret, token, origin, err));
        out->may_change = true;
        return SILT_OK;
    }
    if (!has_role && command) return from_process(command, origin, out, err);
    for (size_t i = 0; i < SILT_COUNT(interactive); i++) {
        if (!silt_aws_profile_get(all, name, interactive[i])) continue;
        silt_error_format(err, SILT_EUNSUPPORTED, "%s has %s, which is not supported", origin,
                          interactive[i]);
        silt_error_cure(err,
                        "use another profile with credential_process = aws configure "
                        "export-credentials --profile %s",
                        name);
        return SILT_EUNSUPPORTED;
    }
    return has_role ? from_profile_role(self, name, depth, out, err) : SILT_OK;
}

static silt_status from_profile(const search *self, silt_credentials *out, silt_error *err) {
    return from_named_profile(self, self->profiles.chosen, 0, out, err);
}

static silt_status from_nowhere(const search *self, silt_credentials *out, silt_error *err) {
    (void)self, (void)err;
    out->origin = silt_strdup("AnonymousAWSCredentialsProvider");
    return SILT_OK;
}

static silt_status from_option_role(const search *self, silt_credentials *out, silt_error *err);

/* Hadoop's option lists Java classes, which are told here by the start of their names. */
static silt_status from_providers(const search *self, const char *classes, silt_credentials *out,
                                  silt_error *err) {
    static const struct {
        const char *start;
        source *find[5];
    } providers[] = {
        {"SimpleAWS", {from_options}},
        {"TemporaryAWS", {from_options}},
        {"EnvironmentVariable", {from_variables}},
        {"WebIdentityToken", {from_web_identity}},
        {"Profile", {from_profile}},
        {"Container", {from_container}},
        {"InstanceProfile", {from_instance}},
        {"IAMInstance", {from_container, from_instance}},
        {"EC2Container", {from_container, from_instance}},
        {"Default",
         {from_variables, from_web_identity, from_profile, from_container, from_instance}},
        {"AssumedRole", {from_option_role}},
        {"Anonymous", {from_nowhere}},
    };
    SILT_LOCAL(silt_strings) names = {0};
    silt_strings_split(&names, classes ? classes : "SimpleAWS, Default", ',');
    SILT_EACH(name, &names) {
        const char *dot = strrchr(*name, '.'), *simple = dot ? dot + 1 : *name;
        size_t i = 0;
        while (i < SILT_COUNT(providers) && !silt_starts_with(simple, providers[i].start)) i++;
        if (i == SILT_COUNT(providers)) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED, "see docs/s3.md for those that are",
                                  "the credentials provider %s is not supported", *name);
        }
        for (size_t j = 0; j < SILT_COUNT(providers[i].find) && providers[i].find[j]; j++) {
            SILT_TRY(providers[i].find[j](self, out, err));
            if (out->origin) return SILT_OK;
        }
    }
    return silt_fail_cure(err, SILT_EINVALID,
                          "set the options 's3.access-key' and 's3.secret-key', or "
                          "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for an "
                          "instance's role set AWS_EC2_METADATA_SERVICE_ENDPOINT",
                          "there are no keys for S3");
}

static silt_status from_option_role(const search *self, silt_credentials *out, silt_error *err) {
    const char *classes = setting(self, "assumed.role.credentials.provider");
    SILT_LOCAL(silt_credentials) own = {0};
    silt_aws_role role = {.arn = setting(self, "assumed.role.arn"),
                          .session = setting(self, "assumed.role.session.name"),
                          .external_id = setting(self, "assumed.role.external.id"),
                          .seconds = setting(self, "assumed.role.session.duration"),
                          .keys = &own};
    if (!role.arn || (classes && strstr(classes, "AssumedRole"))) {
        return silt_fail(err, SILT_EINVALID,
                         "a role needs 's3.assumed.role.arn', and keys with which to assume it");
    }
    SILT_TRY(from_providers(self, classes, &own, err));
    return assume(self, role, NULL, out, err);
}

silt_status silt_aws_find_keys(const silt_options *settings, silt_http *http, silt_credentials *out,
                               silt_error *err) {
    SILT_LOCAL(search) self = {.settings = settings, .http = http};
    SILT_TRY(silt_aws_profiles_read(&self.profiles, err));
    const char *classes = setting(&self, "aws.credentials.provider");
    if (!classes && setting(&self, "assumed.role.arn")) classes = "AssumedRole";
    return from_providers(&self, classes, out, err);
}
