#include "store/object/oss_signature.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <time.h>

#define ALGORITHM "OSS4-HMAC-SHA256"
#define PAYLOAD "UNSIGNED-PAYLOAD"

typedef struct {
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned size;
} digest;

static silt_slice slice_of(const digest *value) {
    return (silt_slice){(const char *)value->bytes, value->size};
}

static digest keyed(const EVP_MD *method, silt_slice key, const char *text) {
    digest out = {0};
    SILT_ASSERT(HMAC(method, key.data, (int)key.size, (const unsigned char *)text, strlen(text),
                     out.bytes, &out.size));
    return out;
}

/* Their names are in lower case. */
static void add_headers(silt_buf *out, const silt_options *headers, bool with_content) {
    SILT_LOCAL(silt_strings) names = {0};
    SILT_EACH(header, headers) {
        if (silt_starts_with(header->key, "x-oss-") ||
            (with_content && silt_starts_with(header->key, "content-"))) {
            silt_strings_add(&names, header->key);
        }
    }
    silt_strings_sort(&names);
    SILT_EACH(name, &names)
        silt_buf_printf(out, "%s:%s\n", *name, silt_options_get(headers, *name));
}

static char *sign_by_version_4(const silt_bucket_client *bucket, const silt_object_request *request,
                               const silt_credentials *keys, const struct tm *now,
                               silt_options *headers) {
    char moment[32];
    SILT_ASSERT(strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", now));
    silt_options_set(headers, "x-oss-date", moment);
    silt_options_set(headers, "x-oss-content-sha256", PAYLOAD);
    SILT_LOCAL(silt_buf) canonical = {0}, text = {0}, out = {0};
    silt_buf_printf(&canonical, "%s\n/%s/", request->method, bucket->name);
    silt_url_add(&canonical, request->key, "/");
    silt_buf_add_char(&canonical, '\n');
    silt_object_add_query(&canonical, &request->query);
    silt_buf_add_char(&canonical, '\n');
    add_headers(&canonical, headers, true);
    silt_buf_add_text(&canonical, "\n\n" PAYLOAD);

    digest hash = {.size = SHA256_DIGEST_LENGTH};
    SHA256((const unsigned char *)canonical.data, canonical.size, hash.bytes);
    SILT_AUTO_FREE char *day = silt_strndup(moment, strlen("20260131"));
    SILT_AUTO_FREE char *scope = silt_sprintf("%s/%s/oss/aliyun_v4_request", day, bucket->region);
    silt_buf_printf(&text, ALGORITHM "\n%s\n%s\n", moment, scope);
    silt_buf_add_hex(&text, slice_of(&hash));

    SILT_AUTO_FREE char *secret = silt_sprintf("aliyun_v4%s", keys->secret);
    const char *steps[] = {bucket->region, "oss", "aliyun_v4_request", silt_buf_text(&text)};
    digest key = keyed(EVP_sha256(), silt_slice_of(secret), day);
    for (size_t i = 0; i < SILT_COUNT(steps); i++)
        key = keyed(EVP_sha256(), slice_of(&key), steps[i]);
    silt_buf_printf(&out, ALGORITHM " Credential=%s/%s,Signature=", keys->id, scope);
    silt_buf_add_hex(&out, slice_of(&key));
    return silt_buf_take(&out);
}

static bool is_subresource(const char *name) {
    static const char *const names[] = {"continuation-token", "delete", "partNumber", "uploadId",
                                        "uploads"};
    for (size_t i = 0; i < SILT_COUNT(names); i++) {
        if (strcmp(name, names[i]) == 0) return true;
    }
    return false;
}

static char *sign_by_version_1(const silt_bucket_client *bucket, const silt_object_request *request,
                               const silt_credentials *keys, const silt_options *headers) {
    static const char *const fields[] = {"content-md5", "content-type", "date"};
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_printf(&text, "%s\n", request->method);
    for (size_t i = 0; i < SILT_COUNT(fields); i++) {
        const char *value = silt_options_get(headers, fields[i]);
        silt_buf_printf(&text, "%s\n", value ? value : "");
    }
    add_headers(&text, headers, false);
    silt_buf_printf(&text, "/%s/%s", bucket->name, request->key);
    char separator = '?';
    SILT_EACH(part, &request->query) {
        if (!is_subresource(part->key)) continue;
        silt_buf_printf(&text, "%c%s%s%s", separator, part->key, *part->value ? "=" : "",
                        part->value);
        separator = '&';
    }
    digest signature = keyed(EVP_sha1(), silt_slice_of(keys->secret), silt_buf_text(&text));
    unsigned char encoded[2 * EVP_MAX_MD_SIZE];
    EVP_EncodeBlock(encoded, signature.bytes, (int)signature.size);
    return silt_sprintf("OSS %s:%s", keys->id, (const char *)encoded);
}

void silt_oss_sign(const silt_bucket_client *bucket, const silt_object_request *request,
                   const silt_credentials *keys, silt_options *headers, silt_http_request *http) {
    (void)http;
    time_t seconds = time(NULL);
    struct tm now;
    char date[64];
    SILT_ASSERT(strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&seconds, &now)));
    silt_options_set(headers, "date", date);
    SILT_AUTO_FREE char *authorization =
        bucket->region ? sign_by_version_4(bucket, request, keys, &now, headers)
                       : sign_by_version_1(bucket, request, keys, headers);
    silt_options_set(headers, "authorization", authorization);
}
