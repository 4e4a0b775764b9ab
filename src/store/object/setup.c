#include "store/object/setup.h"

#include <ctype.h>
#include <curl/curl.h>
#include <strings.h>

#include "base/log.h"
#include "store/object/internal.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

void silt_bucket_setup_clear(silt_bucket_setup *setup) {
    silt_bucket_client_free(setup->bucket);
    free(setup->prefix);
    SILT_EACH(setting, &setup->settings) {
        free(setting->name);
        free(setting->value);
    }
    SILT_VEC_CLEAR(&setup->settings);
}

/* The location is not quoted, since it may hold keys. */
static silt_status take_location(silt_bucket_setup *setup, const char *location, silt_error *err) {
    silt_bucket_client *bucket = setup->bucket;
    bucket->scheme = silt_strndup(location, strcspn(location, ":"));
    const char *rest = location + strlen(bucket->scheme);
    rest = silt_starts_with(rest, "://") ? rest + strlen("://") : "";
    size_t size = strspn(rest, NAME_CHARACTERS);
    if (!isalnum((unsigned char)*rest) || (rest[size] && rest[size] != '/')) {
        silt_error_format(err, SILT_EINVALID,
                          "the %s: location does not start with a bucket's name", bucket->scheme);
        silt_error_cure(err, "write %s://BUCKET/PATH, and give the endpoint and keys as options",
                        bucket->scheme);
        return SILT_EINVALID;
    }
    bucket->name = silt_strndup(rest, size);
    SILT_AUTO_FREE char *path = silt_strdup(rest + size);
    SILT_LOCAL(silt_buf) prefix = {0};
    for (char *left = path, *part; (part = strsep(&left, "/"));) {
        if (strcmp(part, "..") == 0) {
            return silt_fail_cure(err, SILT_EINVALID, "write the path without it",
                                  "a path in a bucket cannot hold '..'");
        }
        if (*part && strcmp(part, ".") != 0) {
            silt_buf_printf(&prefix, "%s%s", prefix.size ? "/" : "", part);
        }
    }
    setup->prefix = silt_buf_take(&prefix);
    return SILT_OK;
}

static void add_setting(silt_bucket_setup *setup, const char *name, const silt_option *option) {
    silt_slice value = silt_slice_trim(silt_slice_of(option->value));
    silt_store_setting setting = {silt_strdup(name), silt_strndup(value.data, value.size),
                                  option->key, false};
    for (char *c = setting.name; *c; c++) *c = (char)(*c == '-' ? '.' : tolower((unsigned char)*c));
    SILT_PUSH(&setup->settings, setting);
}

static void add_settings(silt_bucket_setup *setup, const silt_options *options,
                         const char *const *prefixes, const char *scope) {
    SILT_EACH(option, options) {
        for (const char *const *prefix = prefixes; *prefix; prefix++) {
            SILT_AUTO_FREE char *start = silt_sprintf("%s%s", *prefix, scope);
            if (!silt_starts_with(option->key, start)) continue;
            const char *name = option->key + strlen(start);
            if (!silt_starts_with(name, "bucket.")) add_setting(setup, name, option);
        }
    }
}

silt_status silt_setup_begin(silt_bucket_setup *setup, const silt_bucket_dialect *dialect,
                             const char *location, const silt_options *options,
                             const char *const *prefixes, silt_error *err) {
    setup->bucket = silt_bucket_client_new(dialect);
    SILT_TRY(take_location(setup, location, err));
    SILT_AUTO_FREE char *scope = silt_sprintf("bucket.%s.", setup->bucket->name);
    add_settings(setup, options, prefixes, "");
    add_settings(setup, options, prefixes, scope);
    return silt_patience_init(&setup->bucket->patience, options, err);
}

static const silt_store_setting *find(silt_bucket_setup *setup, const char *names) {
    SILT_LOCAL(silt_strings) spellings = {0};
    silt_strings_split(&spellings, names, ' ');
    const silt_store_setting *found = NULL;
    SILT_EACH(setting, &setup->settings) {
        if (silt_strings_find(&spellings, setting->name) < 0) continue;
        setting->is_used = true;
        found = setting;
    }
    return found;
}

const char *silt_setup_text(silt_bucket_setup *setup, const char *names) {
    const silt_store_setting *setting = find(setup, names);
    return setting && *setting->value ? setting->value : NULL;
}

silt_status silt_setup_flag(silt_bucket_setup *setup, const char *names, bool *out,
                            silt_error *err) {
    const silt_store_setting *setting = find(setup, names);
    if (setting) SILT_TRY_CTX(silt_parse_bool(setting->value, out, err), err, "'%s'", setting->key);
    return SILT_OK;
}

silt_status silt_setup_choice(silt_bucket_setup *setup, const char *names, const char *choices,
                              char **out, silt_error *err) {
    const silt_store_setting *setting = find(setup, names);
    if (!setting) return SILT_OK;
    SILT_LOCAL(silt_strings) pairs = {0};
    SILT_LOCAL(silt_buf) known = {0};
    silt_strings_split(&pairs, choices, ' ');
    SILT_EACH(pair, &pairs) {
        char *sent = *pair;
        const char *written = strsep(&sent, "=");
        silt_buf_printf(&known, "%s%s", known.size ? ", " : "", written);
        if (strcasecmp(written, setting->value) != 0) continue;
        *out = silt_strdup(sent ? sent : written);
        return SILT_OK;
    }
    silt_error_format(err, SILT_EUNSUPPORTED, "'%s' = '%.40s' is not supported", setting->key,
                      setting->value);
    silt_error_cure(err, "leave it out, or use one of %s", silt_buf_text(&known));
    return SILT_EUNSUPPORTED;
}

silt_status silt_setup_header(silt_bucket_setup *setup, const char *names, const char *choices,
                              const char *header, silt_error *err) {
    SILT_AUTO_FREE char *value = NULL;
    SILT_TRY(silt_setup_choice(setup, names, choices, &value, err));
    silt_bucket_client *bucket = setup->bucket;
    if (value) silt_bucket_set_header(bucket, &bucket->creation_headers, header, value);
    return SILT_OK;
}

void silt_setup_keep_for_keys(silt_bucket_setup *setup, const char *names) {
    const char *value = silt_setup_text(setup, names);
    SILT_AUTO_FREE char *name = silt_strndup(names, strcspn(names, " "));
    if (value) silt_options_set(&setup->bucket->keyring.settings, name, value);
}

/* Endpoints */

void silt_server_url_clear(silt_server_url *url) {
    free(url->scheme);
    free(url->host);
    free(url->port);
    free(url->path);
}

static char *part_of(CURLU *url, CURLUPart which, const char *before) {
    char *part = NULL;
    if (curl_url_get(url, which, &part, 0) != CURLUE_OK) return silt_strdup("");
    char *copy = silt_sprintf("%s%s", before, part);
    curl_free(part);
    return copy;
}

silt_status silt_server_url_parse(const char *text, bool is_secure, silt_server_url *out,
                                  silt_error *err) {
    silt_slice given = silt_slice_trim(silt_slice_of(text));
    const char *scheme = strstr(text, "://") ? "" : is_secure ? "https://" : "http://";
    SILT_AUTO_FREE char *whole = silt_sprintf("%s%.*s", scheme, SILT_SLICE_ARGS(given));
    CURLU *url = curl_url();
    bool is_valid = curl_url_set(url, CURLUPART_URL, whole, CURLU_DISALLOW_USER) == CURLUE_OK;
    *out = (silt_server_url){part_of(url, CURLUPART_SCHEME, ""), part_of(url, CURLUPART_HOST, ""),
                             part_of(url, CURLUPART_PORT, ":"), part_of(url, CURLUPART_PATH, "")};
    curl_url_cleanup(url);
    while (silt_ends_with(out->path, "/")) out->path[strlen(out->path) - 1] = '\0';
    for (char *c = out->host; *c; c++) *c = (char)tolower((unsigned char)*c);
    if (is_valid && !strpbrk(whole, "?#") && silt_starts_with(out->scheme, "http")) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "write https://HOST[:PORT], without keys or a query",
                          "the store's endpoint is not the URL of a server");
}

bool silt_server_url_has_domain(const silt_server_url *url) {
    const char *dot = strrchr(url->host, '.');
    return dot && isalpha((unsigned char)dot[1]);
}

void silt_setup_address(silt_bucket_setup *setup, const silt_server_url *url,
                        silt_bucket_style style) {
    const char *name = setup->bucket->name;
    bool in_host = style == SILT_BUCKET_IN_HOST, in_path = style == SILT_BUCKET_IN_PATH;
    setup->bucket->url =
        silt_sprintf("%s://%s%s%s%s%s%s%s", url->scheme, in_host ? name : "", in_host ? "." : "",
                     url->host, url->port, url->path, in_path ? "/" : "", in_path ? name : "");
}

/* The rest */

static silt_status take_numbers(silt_bucket_setup *setup, silt_error *err) {
    silt_bucket_client *bucket = setup->bucket;
    const struct {
        const char *names, *range;
        silt_status (*parse)(const char *, int64_t *, silt_error *);
        int64_t least, most, *out;
    } numbers[] = {
        {"multipart.size multipart.upload.size", "5 MB to 1 GB", silt_parse_size, 5 << 20, 1 << 30,
         &bucket->part_size},
        {"multipart.threshold multipart.upload.threshold", "5 MB to 1 GB", silt_parse_size, 5 << 20,
         1 << 30, &bucket->copy_part_size},
        {"paging.maximum", "1 to 5000", silt_parse_int, 1, 5000, &bucket->page_size},
        {"connection.timeout", "1 s to 1 d", silt_parse_duration, 1000, 86400000,
         &bucket->silence_ms},
    };
    for (size_t i = 0; i < SILT_COUNT(numbers); i++) {
        const silt_store_setting *setting = find(setup, numbers[i].names);
        int64_t *out = numbers[i].out;
        if (!setting) continue;
        SILT_TRY_CTX(numbers[i].parse(setting->value, out, err), err, "'%s'", setting->key);
        if (*out < numbers[i].least || *out > numbers[i].most) {
            return silt_fail(err, SILT_EINVALID, "'%s' must be from %s", setting->key,
                             numbers[i].range);
        }
    }
    bucket->page_size = SILT_MIN(bucket->page_size, 1000); /* the most that servers give */
    return SILT_OK;
}

static silt_status pass_over(const silt_store_setting *setting, silt_error *err) {
    static const silt_option grave[] = {
        {"proxy", "set the variable https_proxy instead"},
        {"encrypt", NULL},
        {"sse.", NULL},
        {"acl", NULL},
        {"role", NULL},
        {"credential", NULL},
        {"sign", NULL},
        {"delegation", NULL},
        {"accesspoint", NULL},
    };
    for (size_t i = 0; *setting->value && i < SILT_COUNT(grave); i++) {
        if (!strstr(setting->name, grave[i].key)) continue;
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              grave[i].value ? grave[i].value : "see docs/s3.md for those that are",
                              "the option '%s' is not supported", setting->key);
    }
    silt_log(SILT_LOG_WARN, "the option '%s' has no effect in Silt", setting->key);
    return SILT_OK;
}

silt_status silt_setup_finish(silt_bucket_setup *setup, silt_store **out, silt_error *err) {
    bool deletes_batches = true;
    SILT_TRY(silt_setup_flag(setup, "multiobjectdelete.enable", &deletes_batches, err));
    setup->bucket->deletes_singly = !deletes_batches;
    SILT_TRY(take_numbers(setup, err));
    SILT_EACH(setting, &setup->settings) {
        if (!setting->is_used) SILT_TRY(pass_over(setting, err));
    }
    *out = silt_object_store_new(SILT_TAKE(setup->bucket), setup->prefix);
    return SILT_OK;
}
