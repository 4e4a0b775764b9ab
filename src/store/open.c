/* Picks the store for a location. */
#include "base/log.h"
#include "store/cache.h"
#include "store/hdfs/hdfs.h"
#include "store/local.h"
#include "store/object/object.h"
#include "store/retry.h"

/* `location` has the scheme in lower case, and no '/' at its end unless that is all of its path.
 * `options` are those with one of the store's prefixes, and the patience; it warns of any that have
 * no effect. */
typedef silt_status remote_opener(const char *location, const silt_options *options,
                                  silt_store **out, silt_error *err);

static const struct {
    const char *scheme;
    remote_opener *open;
    const char *prefixes[5];
} remotes[] = {
    {"s3", silt_s3_store_open, {"s3.", "s3a.", "fs.s3a."}},
    {"s3a", silt_s3_store_open, {"s3.", "s3a.", "fs.s3a."}},

    {"oss", silt_oss_store_open, {"fs.oss."}},

    {"hdfs",
     silt_hdfs_store_open,
     {"hadoop.", "hadoop-", "dfs.", "webhdfs.", "security.kerberos."}},
};

static bool is_for(size_t remote, const char *key) {
    for (size_t i = 0; i < SILT_COUNT(remotes[0].prefixes) && remotes[remote].prefixes[i]; i++) {
        if (silt_starts_with(key, remotes[remote].prefixes[i])) return true;
    }
    return strcmp(key, SILT_PATIENCE_OPTION) == 0;
}

bool silt_store_takes_option(const char *key) {
    for (size_t i = 0; i < SILT_COUNT(remotes); i++) {
        if (is_for(i, key)) return true;
    }
    return false;
}

/* Past the last remote store comes the local one, which takes none. */
static void pick_options(size_t remote, const silt_options *options, silt_options *out) {
    if (!options) return;
    SILT_EACH(option, options) {
        if (remote < SILT_COUNT(remotes) && is_for(remote, option->key)) {
            silt_options_set(out, option->key, option->value);
        } else if (silt_store_takes_option(option->key)) {
            silt_log(SILT_LOG_WARN, "the option '%s' has no effect on this kind of store",
                     option->key);
        }
    }
}

static silt_status open_local(const char *location, silt_store **out, silt_error *err) {
    if (!silt_starts_with(location, "file:")) return silt_local_store_open(location, out, err);
    const char *path = location + strlen("file:");
    if (silt_starts_with(path, "//localhost/")) path += strlen("//localhost");
    if (silt_starts_with(path, "//") && path[2] != '/') {
        return silt_fail_cure(err, SILT_EINVALID, "write file:///absolute/path, or a plain path",
                              "'%s' names a host", location);
    }
    return silt_local_store_open(path, out, err);
}

silt_status silt_store_open(const char *location, const silt_options *options, silt_store **out,
                            silt_error *err) {
    silt_slice scheme = {location, strcspn(location, ":/")};
    const char *rest = location + scheme.size;
    SILT_LOCAL(silt_options) own = {0};
    if (!silt_starts_with(rest, ":/") || silt_starts_with(location, "file:")) {
        pick_options(SILT_COUNT(remotes), options, &own);
        return open_local(location, out, err);
    }
    for (size_t i = 0; i < SILT_COUNT(remotes); i++) {
        if (!silt_slice_is_word(scheme, remotes[i].scheme) || !remotes[i].open) continue;
        size_t size = strlen(rest);
        while (size > strlen(":///") && rest[size - 1] == '/') size--;
        SILT_AUTO_FREE char *plain = silt_sprintf("%s%.*s", remotes[i].scheme, (int)size, rest);
        silt_store *remote = NULL;
        pick_options(i, options, &own);
        SILT_TRY(remotes[i].open(plain, &own, &remote, err));
        remote->is_remote = true;
        *out = silt_cached_store_new(remote);
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_EUNSUPPORTED,
                          "use a local path, or a file:, s3:, oss: or hdfs: URI",
                          "stores on %.*s: are not supported", SILT_SLICE_ARGS(scheme));
}
