/* Lists objects page by page, by the second version of the listing call. */
#include <ctype.h>

#include "store/object/internal.h"

#define RESULT "ListBucketResult"

void silt_objects_clear(silt_objects *objects) {
    SILT_VEC_CLEAR(&objects->found);
    silt_arena_clear(&objects->keys);
}

static void decode(char *text) {
    char *out = text;
    for (const char *c = text; *c; c++) {
        if (*c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            *out++ = (char)strtol((char[]){c[1], c[2], 0}, NULL, 16);
            c += 2;
        } else {
            *out++ = (char)(*c == '+' ? ' ' : *c);
        }
    }
    *out = '\0';
}

static bool is_encoded(const silt_options *page) {
    return silt_same_text(silt_options_get(page, RESULT "/EncodingType"), "url");
}

/* False if the page has a key that was not asked for. */
static bool take_page(const silt_options *page, const char *prefix, silt_objects *out) {
    bool decodes = is_encoded(page);
    silt_listed_object next = {0};
    SILT_EACH(element, page) {
        const char *name = element->key + strlen(RESULT);
        if (strcmp(name, "/Contents/Key") == 0 || strcmp(name, "/CommonPrefixes/Prefix") == 0) {
            char *key = silt_arena_copy(&out->keys, element->value, strlen(element->value));
            if (decodes) decode(key);
            next.key = key;
        } else if (strcmp(name, "/Contents/Size") == 0) {
            next.size = strtoll(element->value, NULL, 10);
        } else if (strcmp(name, "/Contents") == 0 || strcmp(name, "/CommonPrefixes") == 0) {
            if (!next.key || !silt_starts_with(next.key, prefix)) return false;
            SILT_PUSH(&out->found, next);
            next = (silt_listed_object){0};
        }
    }
    return true;
}

silt_status silt_object_list(silt_bucket_client *bucket, const char *prefix,
                             silt_list_extent extent, silt_objects *out, silt_error *err) {
    SILT_LOCAL(silt_object_request) request = {.method = "GET", .key = "", .root = RESULT};
    SILT_LOCAL(silt_object_answer) answer = {0};
    SILT_AUTO_FREE char *most =
        silt_sprintf("%ld", extent == SILT_LIST_FIRST ? 2 : bucket->page_size);
    silt_options_set(&request.query, "list-type", "2");
    silt_options_set(&request.query, "encoding-type", "url");
    silt_options_set(&request.query, "max-keys", most);
    if (*prefix) silt_options_set(&request.query, "prefix", prefix);
    if (extent != SILT_LIST_ALL) silt_options_set(&request.query, "delimiter", "/");
    for (;;) {
        silt_status status = silt_bucket_send(bucket, &request, &answer, err);
        if (status == SILT_ENOTFOUND) { /* it took the bucket's name for a key */
            silt_error_cure(err, "%s", bucket->dialect->style_cure);
            return err->status = SILT_EIO;
        }
        SILT_TRY(status);
        if (!take_page(&answer.xml, prefix, out)) break;
        if (!silt_same_text(silt_options_get(&answer.xml, RESULT "/IsTruncated"), "true") ||
            (extent == SILT_LIST_FIRST && out->found.count)) {
            return SILT_OK;
        }
        SILT_AUTO_FREE char *token =
            silt_strdup(silt_options_get(&answer.xml, RESULT "/NextContinuationToken"));
        if (!token || !*token) break;
        if (bucket->dialect->encodes_page_token && is_encoded(&answer.xml)) decode(token);
        if (silt_same_text(token, silt_options_get(&request.query, "continuation-token"))) break;
        silt_options_set(&request.query, "continuation-token", token);
    }
    return silt_fail_cure(err, SILT_EIO, "use a server that has ListObjectsV2",
                          "%s gave a faulty listing of '%s'", bucket->url, prefix);
}
