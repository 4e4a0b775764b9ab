/* The dialect of Alibaba's Object Storage Service, with the options of Paimon and Hadoop. */
#include "store/object/object.h"
#include "store/object/oss_signature.h"
#include "store/object/setup.h"

#define ENCRYPTION "server-side-encryption"

static const silt_bucket_dialect dialect = {
    .prefix = "x-oss-",
    .condition_header = "x-oss-forbid-overwrite",
    .condition_value = "true",
    .untrusted_cure = "write to a bucket whose versioning has never been turned on; reading works "
                      "as it is",
    .style_cure = "check 'fs.oss.endpoint', 'fs.oss.cname.enabled' and 'fs.oss.sld.enabled'",
    .region_option = "fs.oss.region",
    .versions_void_condition = true,
    .encodes_page_token = true,
    .sign = silt_oss_sign,
};

static silt_status find_keys(const silt_options *settings, silt_http *http, silt_credentials *out,
                             silt_error *err) {
    static const char *const variables[][3] = {
        {"OSS_ACCESS_KEY_ID", "OSS_ACCESS_KEY_SECRET", "OSS_SESSION_TOKEN"},
        {"ALIBABA_CLOUD_ACCESS_KEY_ID", "ALIBABA_CLOUD_ACCESS_KEY_SECRET",
         "ALIBABA_CLOUD_SECURITY_TOKEN"},
    };
    if (settings->count) {
        return silt_credentials_set(out, silt_options_get(settings, "accesskeyid"),
                                    silt_options_get(settings, "accesskeysecret"),
                                    silt_options_get(settings, "securitytoken"),
                                    "the options 'fs.oss.accessKeyId' and 'fs.oss.accessKeySecret'",
                                    err);
    }
    for (size_t i = 0; i < SILT_COUNT(variables); i++) {
        const char *id = silt_variable(variables[i][0]), *secret = silt_variable(variables[i][1]);
        SILT_AUTO_FREE char *origin = silt_sprintf("%s and %s", variables[i][0], variables[i][1]);
        if (!id && !secret) continue;
        return silt_credentials_set(out, id, secret, silt_variable(variables[i][2]), origin, err);
    }
    static const char origin[] = "ALIBABA_CLOUD_CREDENTIALS_URI";
    silt_http_request request = {.method = "GET", .url = silt_variable(origin)};
    if (!request.url) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "set the options 'fs.oss.accessKeyId' and 'fs.oss.accessKeySecret'; "
                              "docs/s3.md has the other ways",
                              "there are no keys for OSS");
    }
    SILT_LOCAL(silt_buf) json = {0};
    SILT_TRY(silt_credentials_ask(http, request, origin, &json, err));
    return silt_credentials_parse(out, silt_buf_slice(&json), origin, err);
}

static bool is_alibabas(const char *host) {
    return silt_ends_with(host, ".aliyuncs.com") || silt_ends_with(host, ".aliyun-inc.com") ||
           silt_ends_with(host, ".aliyun.com");
}

/* As in oss-cn-hangzhou.aliyuncs.com and oss-cn-hangzhou-internal.aliyuncs.com. */
static char *region_of(const char *host) {
    if (!is_alibabas(host) || !silt_starts_with(host, "oss-") ||
        silt_starts_with(host, "oss-accelerate")) {
        return NULL;
    }
    const char *start = host + strlen("oss-");
    char *region = silt_strndup(start, strcspn(start, "."));
    if (silt_ends_with(region, "-internal")) *strrchr(region, '-') = '\0';
    return region;
}

static silt_status choose_signature(silt_bucket_setup *setup, const char *host, silt_error *err) {
    SILT_AUTO_FREE char *version = NULL;
    SILT_TRY(
        silt_setup_choice(setup, "signatureversion signature.version", "V1 V4", &version, err));
    const char *region = silt_setup_text(setup, "region");
    if (silt_same_text(version, "V1")) return SILT_OK;
    if (region && silt_starts_with(region, "oss-")) region += strlen("oss-");
    setup->bucket->region = region ? silt_strdup(region) : region_of(host);
    if (setup->bucket->region || !version) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "a V4 signature needs the option 'fs.oss.region'");
}

static silt_status locate(silt_bucket_setup *setup, silt_error *err) {
    const char *endpoint = silt_setup_text(setup, "endpoint");
    if (!endpoint) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "set the option 'fs.oss.endpoint', as in "
                              "oss-cn-hangzhou.aliyuncs.com",
                              "nothing says where the bucket '%s' is", setup->bucket->name);
    }
    if (strchr(setup->bucket->name, '.')) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "write oss://BUCKET/PATH, and the endpoint as 'fs.oss.endpoint'",
                              "'%s' is not the name of an OSS bucket", setup->bucket->name);
    }
    bool is_secure = true, in_path = false, may_be_alias = true;
    SILT_LOCAL(silt_server_url) url = {0};
    SILT_TRY(silt_setup_flag(setup, "connection.secure.enabled", &is_secure, err));
    SILT_TRY(silt_setup_flag(setup, "sld.enabled", &in_path, err));
    SILT_TRY(silt_setup_flag(setup, "cname.enabled", &may_be_alias, err));
    SILT_TRY(silt_server_url_parse(endpoint, is_secure, &url, err));
    silt_setup_address(setup, &url,
                       in_path || !silt_server_url_has_domain(&url) ? SILT_BUCKET_IN_PATH
                       : may_be_alias && !is_alibabas(url.host)     ? SILT_BUCKET_IS_HOST
                                                                    : SILT_BUCKET_IN_HOST);
    return choose_signature(setup, url.host, err);
}

static silt_status take_headers(silt_bucket_setup *setup, silt_error *err) {
    silt_options *headers = &setup->bucket->creation_headers;
    const char *key = silt_setup_text(setup, "server.side.encryption.key.id");
    bool needs_kms = key || silt_setup_text(setup, "server.side.data.encryption");
    /* Each of these three overrides the one before. */
    SILT_TRY(silt_setup_header(setup, "server.side.encryption.algorithm", "AES256 KMS SM4",
                               ENCRYPTION, err));
    if (needs_kms) silt_options_set(headers, "x-oss-" ENCRYPTION, "KMS");
    SILT_TRY(silt_setup_header(setup, "server.side.encryption", "AES256 KMS SM4", ENCRYPTION, err));
    if (needs_kms && !silt_same_text(silt_options_get(headers, "x-oss-" ENCRYPTION), "KMS")) {
        return silt_fail(err, SILT_EINVALID,
                         "a key id or a data encryption needs 'fs.oss." ENCRYPTION "' = 'KMS'");
    }
    if (key) silt_options_set(headers, "x-oss-" ENCRYPTION "-key-id", key);
    return silt_setup_header(setup, "server.side.data.encryption", "SM4",
                             "server-side-data-encryption", err);
}

silt_status silt_oss_store_open(const char *location, const silt_options *options, silt_store **out,
                                silt_error *err) {
    static const char *const prefixes[] = {"fs.oss.", NULL};
    SILT_LOCAL(silt_bucket_setup) setup = {0};
    SILT_TRY(silt_setup_begin(&setup, &dialect, location, options, prefixes, err));
    SILT_TRY(locate(&setup, err));
    SILT_TRY(take_headers(&setup, err));
    setup.bucket->keyring.find = find_keys;
    silt_setup_keep_for_keys(&setup, "accesskeyid");
    silt_setup_keep_for_keys(&setup, "accesskeysecret");
    silt_setup_keep_for_keys(&setup, "securitytoken");
    return silt_setup_finish(&setup, out, err);
}
