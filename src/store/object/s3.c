/* The S3 dialect, with the options of Paimon and of Hadoop's S3A. */
#include "store/object/aws.h"
#include "store/object/object.h"
#include "store/object/setup.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

static void sign(const silt_bucket_client *bucket, const silt_object_request *request,
                 const silt_credentials *keys, silt_options *headers, silt_http_request *http) {
    /* Content-MD5 vouches for a body already. */
    if (request->body.size) silt_options_set(headers, "x-amz-content-sha256", "UNSIGNED-PAYLOAD");
    http->user = keys->id;
    http->password = keys->secret;
    http->aws_signature = bucket->signature_scope;
}

static const silt_bucket_dialect dialect = {
    .prefix = "x-amz-",
    .condition_header = "if-none-match",
    .condition_value = "*",
    .untrusted_cure = "write through a server that honours If-None-Match, such as Amazon S3 or a "
                      "current MinIO; reading works as it is",
    .style_cure = "check 's3.endpoint' and 's3.path.style.access'",
    .region_option = "s3.endpoint.region",
    .sign = sign,
};

static bool has_only(const char *text, const char *characters) {
    return !text[strspn(text, characters)];
}

/* Paimon puts the bucket in the host's name. AWS's tools do so only for AWS's own hosts. */
static silt_status choose_style(silt_bucket_setup *setup, const silt_aws_profiles *profiles,
                                const silt_server_url *url, silt_error *err) {
    const char *style = silt_aws_profile_get(profiles, profiles->chosen, "s3.addressing_style");
    bool is_usual = silt_setup_text(setup, "endpoint") || strstr(url->host, ".amazonaws.com");
    bool in_path = !is_usual || !silt_server_url_has_domain(url) ||
                   !has_only(setup->bucket->name, HOST_CHARACTERS);
    if (silt_same_text(style, "path") || silt_same_text(style, "virtual")) in_path = *style == 'p';
    SILT_TRY(silt_setup_flag(setup, "path.style.access", &in_path, err));
    if (*url->host == '[' || has_only(url->host, "0123456789.")) in_path = true;
    silt_setup_address(setup, url, in_path ? SILT_BUCKET_IN_PATH : SILT_BUCKET_IN_HOST);
    return SILT_OK;
}

static char *host_in(const char *region, const silt_aws_profiles *profiles) {
    bool fips = silt_aws_flag(profiles, "AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint");
    bool dual = silt_aws_flag(profiles, "AWS_USE_DUALSTACK_ENDPOINT", "use_dualstack_endpoint");
    return silt_sprintf("s3%s%s.%s.amazonaws.com%s", fips ? "-fips" : "", dual ? ".dualstack" : "",
                        region, silt_starts_with(region, "cn-") ? ".cn" : "");
}

static silt_status locate(silt_bucket_setup *setup, const silt_aws_profiles *profiles,
                          silt_error *err) {
    silt_bucket_client *bucket = setup->bucket;
    const char *endpoint = silt_setup_text(setup, "endpoint");
    const char *stated = silt_setup_text(setup, "endpoint.region region");
    const char *region = stated ? stated : silt_variable("AWS_REGION");
    if (!region) region = silt_aws_setting(profiles, "AWS_DEFAULT_REGION", "region");
    if (!endpoint) endpoint = silt_aws_endpoint(profiles, "s3");
    if (!endpoint && !region) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "set the option 's3.endpoint' or AWS_ENDPOINT_URL; for Amazon S3, "
                              "AWS_REGION will do",
                              "nothing says where the bucket '%s' is", bucket->name);
    }
    if (region && !has_only(region, HOST_CHARACTERS "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
        return silt_fail(err, SILT_EINVALID, "'%.60s' is not the name of a region", region);
    }
    bool is_secure = true;
    SILT_TRY(silt_setup_flag(setup, "connection.ssl.enabled", &is_secure, err));
    SILT_AUTO_FREE char *server = endpoint ? silt_strdup(endpoint) : host_in(region, profiles);
    SILT_LOCAL(silt_server_url) url = {0};
    SILT_TRY(silt_server_url_parse(server, is_secure, &url, err));
    if (!stated) bucket->region = silt_aws_region_of(url.host);
    if (!bucket->region) bucket->region = silt_strdup(region ? region : "us-east-1");
    bucket->signature_scope = silt_sprintf("aws:amz:%s:s3", bucket->region);
    bucket->ca_file = silt_strdup(silt_aws_setting(profiles, "AWS_CA_BUNDLE", "ca_bundle"));
    return choose_style(setup, profiles, &url, err);
}

static silt_status take_headers(silt_bucket_setup *setup, silt_error *err) {
    silt_options *headers = &setup->bucket->creation_headers;
    SILT_TRY(silt_setup_header(setup, "encryption.algorithm server.side.encryption.algorithm",
                               "AES256 SSE-S3=AES256 SSE-KMS=aws:kms DSSE-KMS=aws:kms:dsse",
                               "server-side-encryption", err));
    const char *method = silt_options_get(headers, "x-amz-server-side-encryption");
    const char *key = silt_setup_text(setup, "encryption.key server.side.encryption.key");
    if (key && !(method && silt_starts_with(method, "aws:kms"))) {
        return silt_fail(err, SILT_EINVALID,
                         "'s3.encryption.key' needs 's3.encryption.algorithm' = 'SSE-KMS'");
    }
    if (key) silt_options_set(headers, "x-amz-server-side-encryption-aws-kms-key-id", key);
    SILT_TRY(silt_setup_header(setup, "acl.default",
                               "Private=private PublicRead=public-read "
                               "PublicReadWrite=public-read-write "
                               "AuthenticatedRead=authenticated-read "
                               "BucketOwnerRead=bucket-owner-read "
                               "BucketOwnerFullControl=bucket-owner-full-control",
                               "acl", err));
    SILT_TRY(silt_setup_header(setup, "create.storage.class",
                               "STANDARD REDUCED_REDUNDANCY INTELLIGENT_TIERING STANDARD_IA "
                               "ONEZONE_IA GLACIER_IR",
                               "storage-class", err));
    bool pays = false;
    SILT_TRY(silt_setup_flag(setup, "requester.pays.enabled", &pays, err));
    if (pays) silt_options_set(&setup->bucket->headers, "x-amz-request-payer", "requester");
    SILT_AUTO_FREE char *signer = NULL;
    return silt_setup_choice(setup, "signing.algorithm signer.type", "AWSS3V4SignerType", &signer,
                             err);
}

static silt_status take_key_settings(silt_bucket_setup *setup, silt_error *err) {
    static const char *const names[] = {
        "access.key access.key.id accesskeyid",
        "secret.key secret.access.key accesskeysecret",
        "session.token security.token securitytoken",
        "aws.credentials.provider",
        "assumed.role.arn",
        "assumed.role.session.name",
        "assumed.role.external.id",
        "assumed.role.credentials.provider",
        "assumed.role.sts.endpoint",
        "assumed.role.sts.endpoint.region",
    };
    silt_keyring *ring = &setup->bucket->keyring;
    ring->find = silt_aws_find_keys;
    for (size_t i = 0; i < SILT_COUNT(names); i++) silt_setup_keep_for_keys(setup, names[i]);
    silt_options_set(&ring->settings, "region", setup->bucket->region);
    const char *duration = silt_setup_text(setup, "assumed.role.session.duration");
    int64_t duration_ms = 0;
    if (!duration) return SILT_OK;
    SILT_TRY_CTX(silt_parse_duration(duration, &duration_ms, err), err,
                 "'s3.assumed.role.session.duration'");
    bool has_unit = !has_only(duration, "0123456789");
    SILT_AUTO_FREE char *seconds = silt_sprintf("%ld", has_unit ? duration_ms / 1000 : duration_ms);
    silt_options_set(&ring->settings, "assumed.role.session.duration", seconds);
    return SILT_OK;
}

silt_status silt_s3_store_open(const char *location, const silt_options *options, silt_store **out,
                               silt_error *err) {
    static const char *const prefixes[] = {"s3.", "s3a.", "fs.s3a.", NULL};
    SILT_LOCAL(silt_bucket_setup) setup = {0};
    SILT_LOCAL(silt_aws_profiles) profiles = {0};
    SILT_TRY(silt_setup_begin(&setup, &dialect, location, options, prefixes, err));
    SILT_TRY(silt_aws_profiles_read(&profiles, err));
    SILT_TRY(locate(&setup, &profiles, err));
    SILT_TRY(take_headers(&setup, err));
    SILT_TRY(take_key_settings(&setup, err));
    return silt_setup_finish(&setup, out, err);
}
