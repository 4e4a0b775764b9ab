/* The store itself, and what it asks of the name node alone. */
#include "store/hdfs/hdfs.h"

#include "base/log.h"
#include "store/hdfs/internal.h"
#include "store/hdfs/kerberos.h"
#include "store/hdfs/locate.h"
#include "store/hdfs/site.h"
#include "store/retry.h"

#define UMASK "fs.permissions.umask-mode"

/* HDFS refuses an empty step in a path. */
char *silt_hdfs_path(const silt_hdfs *self, const char *path) {
    char *full = silt_sprintf("/%s/%s", self->directory, path), *end = full + 1;
    for (const char *c = end; *c; c++) {
        if (*c != '/' || end[-1] != '/') *end++ = *c;
    }
    if (end > full + 1 && end[-1] == '/') end--;
    *end = '\0';
    return full;
}

silt_status silt_hdfs_ask(silt_hdfs *self, const char *method, const char *op, const char *path,
                          const char *parameters, json_t **out, silt_error *err) {
    SILT_AUTO_FREE char *full = silt_hdfs_path(self, path);
    return silt_webhdfs_ask(self->client, method, op, full, parameters, out, err);
}

silt_status silt_hdfs_outcome(const silt_hdfs *self, silt_status status, const char *verb,
                              const char *path, silt_error *err) {
    if (status == SILT_OK) return SILT_OK;
    silt_error_wrap(err, "cannot %s %s/%s", verb, self->store.root, path);
    return silt_error_status(err);
}

static silt_status misshapen(silt_error *err) {
    return silt_fail_cure(err, SILT_EIO, "check '" SILT_WEBHDFS_ADDRESS "'",
                          "the answer is not that of WebHDFS");
}

static bool is_directory(const json_t *status) {
    return silt_same_text(silt_json_text(status, "type"), "DIRECTORY");
}

silt_status silt_hdfs_look(silt_hdfs *self, const char *path, silt_hdfs_file *out,
                           silt_error *err) {
    SILT_AUTO(json_t) answer = NULL;
    SILT_TRY(silt_hdfs_ask(self, "GET", "GETFILESTATUS", path, NULL, &answer, err));
    const json_t *status = json_object_get(answer, "FileStatus");
    *out = (silt_hdfs_file){{.size = silt_json_int(status, "length", -1),
                             .modified_ms = silt_json_int(status, "modificationTime", 0),
                             .is_directory = is_directory(status)},
                            .id = silt_json_int(status, "fileId", 0)};
    return out->info.size < 0 ? misshapen(err) : SILT_OK;
}

static silt_status hdfs_stat(silt_store *store, const char *path, silt_file_info *out,
                             silt_error *err) {
    silt_hdfs *self = (silt_hdfs *)store;
    silt_hdfs_file file = {0};
    silt_status status = silt_hdfs_look(self, path, &file, err);
    *out = file.info;
    return silt_hdfs_outcome(self, status, "look at", path, err);
}

static silt_status list_pages(silt_hdfs *self, const char *path, silt_listing *out,
                              silt_error *err) {
    SILT_LOCAL(silt_buf) after = {0};
    for (;;) {
        SILT_AUTO(json_t) answer = NULL;
        SILT_TRY(silt_hdfs_ask(self, "GET", "LISTSTATUS_BATCH", path, silt_buf_text(&after),
                               &answer, err));
        const json_t *page = json_object_get(answer, "DirectoryListing");
        const json_t *part = json_object_get(page, "partialListing");
        const json_t *files = json_object_get(json_object_get(part, "FileStatuses"), "FileStatus");
        if (!json_is_array(files)) return misshapen(err);
        const char *name = NULL;
        for (size_t i = 0; i < json_array_size(files); i++) {
            const json_t *file = json_array_get(files, i);
            name = silt_json_text(file, "pathSuffix");
            if (!name || !*name) return silt_fail(err, SILT_EIO, "it is not a directory");
            SILT_PUSH(out, (silt_dirent){silt_strdup(name), is_directory(file)});
        }
        if (!name || silt_json_int(page, "remainingEntries", 0) == 0) return SILT_OK;
        after.size = 0;
        silt_buf_add_text(&after, "&startAfter=");
        silt_url_add(&after, name, "");
    }
}

static silt_status hdfs_list(silt_store *store, const char *path, silt_listing *out,
                             silt_error *err) {
    silt_hdfs *self = (silt_hdfs *)store;
    silt_status status = list_pages(self, path, out, err);
    return status == SILT_ENOTFOUND ? SILT_OK : silt_hdfs_outcome(self, status, "list", path, err);
}

static silt_status change(silt_store *store, const char *method, const char *op, const char *path,
                          const char *parameters, const char *verb, silt_error *err) {
    silt_hdfs *self = (silt_hdfs *)store;
    silt_status status = silt_hdfs_ask(self, method, op, path, parameters, NULL, err);
    return silt_hdfs_outcome(self, status, verb, path, err);
}

static silt_status hdfs_remove(silt_store *store, const char *path, silt_error *err) {
    return change(store, "DELETE", "DELETE", path, "&recursive=false", "remove", err);
}

static silt_status hdfs_remove_tree(silt_store *store, const char *path, silt_error *err) {
    return change(store, "DELETE", "DELETE", path, "&recursive=true", "remove", err);
}

static silt_status hdfs_make_directory(silt_store *store, const char *path, silt_error *err) {
    const char *parameters = ((silt_hdfs *)store)->directory_parameters;
    return change(store, "PUT", "MKDIRS", path, parameters, "create", err);
}

/* A name node has logged a change durably before it answers. */
static silt_status hdfs_sync(silt_store *store, const char *directory, silt_error *err) {
    (void)store, (void)directory, (void)err;
    return SILT_OK;
}

/* Asks about the nearest directory that exists. */
static silt_status hdfs_check_writable(silt_store *store, const char *directory, silt_error *err) {
    silt_hdfs *self = (silt_hdfs *)store;
    SILT_AUTO_FREE char *full = silt_hdfs_path(self, directory);
    for (;;) {
        silt_status status =
            silt_webhdfs_ask(self->client, "GET", "CHECKACCESS", full, "&fsaction=-wx", NULL, err);
        if (status != SILT_ENOTFOUND || !full[1]) {
            return silt_hdfs_outcome(self, status, "write to", directory, err);
        }
        char *slash = strrchr(full, '/');
        slash[slash == full] = '\0';
    }
}

static void hdfs_destroy(silt_store *store) {
    silt_hdfs *self = (silt_hdfs *)store;
    silt_webhdfs_free(self->client);
    free(self->directory);
    free(self->file_parameters);
    free(self->directory_parameters);
    free(store->root);
    free(self);
}

/* Settings */

/* "027", or what is allowed, as in "u=rwx,g=rx,o=". */
static bool parse_umask(const char *text, unsigned *out) {
    if (*text && strlen(text) <= 4 && !text[strspn(text, "01234567")]) {
        *out = (unsigned)strtoul(text, NULL, 8);
        return true;
    }
    unsigned allowed = 0;
    do {
        unsigned who = 0, what = 0;
        for (; *text && strchr("ugoa", *text); text++) {
            who |= *text == 'u' ? 0700 : *text == 'g' ? 070 : *text == 'o' ? 07 : 0777;
        }
        if (*text != '=' && *text != '+') return false;
        for (text++; *text && strchr("rwx", *text); text++) {
            what |= *text == 'r' ? 0444 : *text == 'w' ? 0222 : 0111;
        }
        allowed |= (who ? who : 0777) & what;
    } while (*text++ == ',');
    *out = ~allowed;
    return !text[-1];
}

/* These are the client's to choose, as they are Java's. A default ACL overrides the umask. */
static silt_status choose_parameters(silt_hdfs *self, const silt_options *settings,
                                     silt_error *err) {
    static const char *const numbers[][2] = {{"dfs.replication", "replication"},
                                             {"dfs.blocksize", "blocksize"}};
    const char *text = silt_options_get(settings, UMASK);
    unsigned mask = 022;
    if (text && !parse_umask(text, &mask)) {
        return silt_fail_cure(err, SILT_EINVALID, "write it as 022 or u=rwx,g=rx,o=rx",
                              "Hadoop's setting " UMASK " is '%s'", text);
    }
    SILT_LOCAL(silt_buf) file = {0};
    silt_buf_printf(&file, "&permission=%o&unmaskedpermission=666", 0666 & ~mask);
    for (size_t i = 0; i < SILT_COUNT(numbers); i++) {
        int64_t number = 0;
        if (!(text = silt_options_get(settings, numbers[i][0]))) continue;
        SILT_TRY_CTX(silt_parse_size(text, &number, err), err, "Hadoop's setting %s",
                     numbers[i][0]);
        silt_buf_printf(&file, "&%s=%ld", numbers[i][1], number);
    }
    self->file_parameters = silt_buf_take(&file);
    self->directory_parameters =
        silt_sprintf("&permission=%o&unmaskedpermission=777", 0777 & ~mask);
    return SILT_OK;
}

/* A name that ends in '*' is a prefix. */
static bool has_effect(const char *option) {
    static const char *const names[] = {
        SILT_PATIENCE_OPTION,
        SILT_WEBHDFS_ADDRESS,
        "webhdfs.user",
        "webhdfs.password",
        "webhdfs.ca-file",
        "hadoop-conf-dir",
        "hadoop-conf-loader",
        SILT_KEYTAB_OPTION,
        SILT_PRINCIPAL_OPTION,
        SILT_USE_TICKET_CACHE_OPTION,
        UMASK,
        "fs.defaultFS",
        "dfs.nameservices",
        "dfs.ha.namenodes.*",
        "dfs.namenode.rpc-address*",
        "dfs.namenode.http-address*",
        "dfs.namenode.https-address*",
        "dfs.client.failover.proxy.provider.*", /* Silt always fails over */
        "dfs.http.policy",
        "dfs.replication",
        "dfs.blocksize",
        "dfs.webhdfs.socket.read-timeout",
    };
    const char *key = silt_hadoop_key(option) ? silt_hadoop_key(option) : option;
    for (size_t i = 0; i < SILT_COUNT(names); i++) {
        size_t size = strcspn(names[i], "*");
        if (strncmp(key, names[i], size) == 0 && (names[i][size] || !key[size])) return true;
    }
    return false;
}

silt_status silt_hdfs_store_open(const char *location, const silt_options *options,
                                 silt_store **out, silt_error *err) {
    static const silt_store_ops ops = {
        .open = silt_hdfs_open,
        .create = silt_hdfs_create,
        .sync = hdfs_sync,
        .put = silt_hdfs_put,
        .stat = hdfs_stat,
        .list = hdfs_list,
        .remove = hdfs_remove,
        .remove_tree = hdfs_remove_tree,
        .make_directory = hdfs_make_directory,
        .rename = silt_hdfs_rename,
        .check_writable = hdfs_check_writable,
        .destroy = hdfs_destroy,
    };
    SILT_EACH(option, options) {
        if (has_effect(option->key)) continue;
        silt_log(SILT_LOG_WARN, "the option '%s' has no effect on WebHDFS", option->key);
    }
    const char *rest = location + strlen("hdfs:");
    if (silt_starts_with(rest, "//")) rest += 2;
    SILT_AUTO_FREE char *authority = silt_strndup(rest, strcspn(rest, "/"));
    const char *directory = rest + strlen(authority);

    silt_hdfs *self = SILT_NEW(silt_hdfs);
    SILT_AUTO(silt_store) store = &self->store;
    store->ops = &ops;
    self->directory = silt_strdup(strcmp(directory, "/") == 0 ? "" : directory);
    store->root = silt_sprintf("hdfs://%s%s", authority, self->directory);
    SILT_LOCAL(silt_options) settings = {0};
    SILT_TRY(silt_hadoop_settings(options, &settings, err));
    SILT_TRY(choose_parameters(self, &settings, err));
    SILT_TRY(silt_webhdfs_new(authority, options, &settings, &self->client, err));
    *out = SILT_TAKE(store);
    return SILT_OK;
}
