/* Files and directories on a bucket's flat keys. As in Hadoop, a directory exists while any key
 * starts with its name and a '/', and an empty one is an empty object of just that name. */
#include "base/together.h"
#include "store/cache.h"
#include "store/object/internal.h"

enum { COPIERS = 8 };

typedef struct {
    silt_store store;
    silt_bucket_client *bucket;
    char *prefix;
    pthread_mutex_t trial;
    bool is_trusted; /* it has been seen to refuse a conditional PUT */
} object_store;

silt_bucket_client *silt_bucket_of(silt_store *store) {
    return ((object_store *)store)->bucket;
}

static char *key_of(silt_store *store, const char *path) {
    const char *prefix = ((object_store *)store)->prefix;
    size_t size = strlen(path);
    while (size && path[size - 1] == '/') size--;
    return silt_sprintf("%s%s%.*s", prefix, *prefix && size ? "/" : "", (int)size, path);
}

static char *prefix_of(silt_store *store, const char *directory) {
    SILT_AUTO_FREE char *key = key_of(store, directory);
    return silt_sprintf("%s%s", key, *key ? "/" : "");
}

/* Saves a request for the files that every commit and every poll touches. */
static bool is_never_directory(const char *path) {
    return strstr(path, "/snapshot/snapshot-") || (strchr(path, '/') && silt_never_changes(path));
}

static silt_status fail_missing(silt_store *store, const char *key, silt_error *err) {
    SILT_AUTO_FREE char *location = silt_object_location(silt_bucket_of(store), key);
    return silt_fail(err, SILT_ENOTFOUND, "there is no file %s", location);
}

static silt_status object_open(silt_store *store, const char *path, silt_input **out,
                               silt_error *err) {
    SILT_AUTO_FREE char *key = key_of(store, path);
    return *key ? silt_object_open(silt_bucket_of(store), key, out, err)
                : fail_missing(store, key, err);
}

static silt_status object_create(silt_store *store, const char *path, silt_output **out,
                                 silt_error *err) {
    (void)err;
    SILT_AUTO_FREE char *key = key_of(store, path);
    *out = silt_object_create(silt_bucket_of(store), key);
    return SILT_OK;
}

static silt_status object_sync(silt_store *store, const char *directory, silt_error *err) {
    (void)store, (void)directory, (void)err; /* an object is durable once it is there */
    return SILT_OK;
}

/* The trial is made beside the object, where the keys are sure to have rights. */
static silt_status earn_trust(object_store *self, const char *key, silt_error *err) {
    SILT_LOCK(&self->trial);
    if (self->is_trusted) return SILT_OK;
    const char *slash = strrchr(key, '/');
    SILT_AUTO_FREE char *prefix = silt_strndup(key, slash ? (size_t)(slash + 1 - key) : 0);
    SILT_TRY(silt_object_try_condition(self->bucket, prefix, err));
    self->is_trusted = true;
    return SILT_OK;
}

static silt_status object_put(silt_store *store, const char *path, silt_slice bytes,
                              silt_put_mode mode, silt_error *err) {
    SILT_AUTO_FREE char *key = key_of(store, path);
    if (mode != SILT_PUT_NEW) return silt_object_put(silt_bucket_of(store), key, bytes, err);
    SILT_TRY(earn_trust((object_store *)store, key, err));
    return silt_object_put_new(silt_bucket_of(store), key, bytes, err);
}

static silt_status stat_directory(silt_store *store, const char *path, silt_file_info *out,
                                  silt_error *err) {
    SILT_AUTO_FREE char *key = key_of(store, path), *prefix = prefix_of(store, path);
    SILT_LOCAL(silt_objects) first = {0};
    SILT_TRY(silt_object_list(silt_bucket_of(store), prefix, SILT_LIST_FIRST, &first, err));
    *out = (silt_file_info){.is_directory = true};
    return first.found.count || !*key ? SILT_OK : fail_missing(store, key, err);
}

static silt_status object_stat(silt_store *store, const char *path, silt_file_info *out,
                               silt_error *err) {
    SILT_AUTO_FREE char *key = key_of(store, path);
    /* The root is most likely a directory, and rights often begin below it. */
    silt_status status = *path ? SILT_ENOTFOUND : stat_directory(store, path, out, err);
    if (status == SILT_ENOTFOUND)
        status = silt_object_describe(silt_bucket_of(store), key, out, NULL, err);
    if (status != SILT_ENOTFOUND || !*path || is_never_directory(path)) return status;
    return stat_directory(store, path, out, err);
}

static silt_status object_list(silt_store *store, const char *directory, silt_listing *out,
                               silt_error *err) {
    SILT_AUTO_FREE char *prefix = prefix_of(store, directory);
    SILT_LOCAL(silt_objects) objects = {0};
    SILT_TRY(silt_object_list(silt_bucket_of(store), prefix, SILT_LIST_LEVEL, &objects, err));
    SILT_EACH(object, &objects.found) {
        const char *name = object->key + strlen(prefix);
        size_t size = strcspn(name, "/");
        if (size) SILT_PUSH(out, (silt_dirent){silt_strndup(name, size), name[size] == '/'});
    }
    return SILT_OK;
}

static silt_status object_remove(silt_store *store, const char *path, silt_error *err) {
    SILT_AUTO_FREE char *key = key_of(store, path), *marker = prefix_of(store, path);
    if (!*key) return SILT_OK;
    SILT_TRY(silt_object_remove(silt_bucket_of(store), key, err));
    return is_never_directory(path) ? SILT_OK
                                    : silt_object_remove(silt_bucket_of(store), marker, err);
}

/* It lists everything first, so that what is put under the name meanwhile stays. */
static silt_status object_remove_tree(silt_store *store, const char *path, silt_error *err) {
    SILT_AUTO_FREE char *prefix = prefix_of(store, path);
    SILT_LOCAL(silt_objects) objects = {0};
    SILT_TRY(silt_object_list(silt_bucket_of(store), prefix, SILT_LIST_ALL, &objects, err));
    if (!objects.found.count) return object_remove(store, path, err);
    return silt_objects_remove(silt_bucket_of(store), &objects, err);
}

static silt_status object_make_directory(silt_store *store, const char *path, silt_error *err) {
    SILT_AUTO_FREE char *marker = prefix_of(store, path);
    return *marker ? silt_object_put(silt_bucket_of(store), marker, silt_slice_of(""), err)
                   : SILT_OK;
}

typedef struct {
    silt_bucket_client *bucket;
    const silt_objects *objects;
    const char *from, *to; /* prefixes */
    const atomic_bool *is_cancelled;
    atomic_size_t next;
} copying;

static silt_status copy_some(void *argument, silt_error *err) {
    copying *self = argument;
    SILT_WAIT_UNLESS(self->is_cancelled);
    size_t count = self->objects->found.count;
    for (size_t i = 0; (i = atomic_fetch_add(&self->next, 1)) < count;) {
        const silt_listed_object *object = &self->objects->found.items[i];
        SILT_AUTO_FREE char *key = silt_sprintf("%s%s", self->to, object->key + strlen(self->from));
        silt_status status =
            silt_ends_with(key, "/")
                ? silt_object_put(self->bucket, key, silt_slice_of(""), err)
                : silt_object_copy(self->bucket, object->key, object->size, key, err);
        if (status == SILT_OK) continue;
        atomic_store(&self->next, count);
        return status;
    }
    return SILT_OK;
}

/* `copied` gets the originals. */
static silt_status copy(silt_store *store, const char *from, const char *to, silt_objects *copied,
                        silt_error *err) {
    silt_bucket_client *bucket = silt_bucket_of(store);
    SILT_AUTO_FREE char *old_prefix = prefix_of(store, from), *new_prefix = prefix_of(store, to);
    SILT_TRY(silt_object_list(bucket, old_prefix, SILT_LIST_ALL, copied, err));
    if (copied->found.count) {
        copying work = {bucket, copied, old_prefix, new_prefix, silt_retry_watched(), 0};
        size_t count = SILT_MIN(copied->found.count, COPIERS);
        return silt_run_together("silt-copy", count, copy_some, &work, err);
    }
    SILT_AUTO_FREE char *source = key_of(store, from), *target = key_of(store, to);
    silt_file_info info;
    SILT_TRY(silt_object_describe(bucket, source, &info, NULL, err));
    const char *key = silt_arena_copy(&copied->keys, source, strlen(source));
    SILT_PUSH(&copied->found, (silt_listed_object){key, info.size});
    return silt_object_copy(bucket, source, info.size, target, err);
}

static silt_status object_copy(silt_store *store, const char *from, const char *to,
                               silt_error *err) {
    SILT_LOCAL(silt_objects) copied = {0};
    return copy(store, from, to, &copied, err);
}

static silt_status object_rename(silt_store *store, const char *from, const char *to,
                                 silt_error *err) {
    bool is_taken = false;
    SILT_TRY(silt_store_exists(store, to, &is_taken, err));
    if (is_taken) {
        return silt_fail(err, SILT_EEXISTS, "cannot rename %s/%s to %s: the name is taken",
                         store->root, from, to);
    }
    SILT_LOCAL(silt_objects) copied = {0};
    SILT_TRY(copy(store, from, to, &copied, err));
    return silt_objects_remove(silt_bucket_of(store), &copied, err);
}

static silt_status object_check_writable(silt_store *store, const char *directory,
                                         silt_error *err) {
    SILT_AUTO_FREE char *prefix = prefix_of(store, directory);
    return silt_object_try_writing(silt_bucket_of(store), prefix, err);
}

static void object_destroy(silt_store *store) {
    object_store *self = (object_store *)store;
    silt_bucket_client_free(self->bucket);
    pthread_mutex_destroy(&self->trial);
    free(self->prefix);
    free(store->root);
    free(self);
}

silt_store *silt_object_store_new(silt_bucket_client *bucket, const char *prefix) {
    static const silt_store_ops ops = {
        .open = object_open,
        .create = object_create,
        .sync = object_sync,
        .put = object_put,
        .stat = object_stat,
        .list = object_list,
        .remove = object_remove,
        .remove_tree = object_remove_tree,
        .make_directory = object_make_directory,
        .rename = object_rename,
        .copy = object_copy,
        .check_writable = object_check_writable,
        .destroy = object_destroy,
    };
    object_store *self = SILT_NEW(object_store);
    self->store = (silt_store){
        .ops = &ops, .root = silt_object_location(bucket, prefix), .renames_by_copying = true};
    self->bucket = bucket;
    self->prefix = silt_strdup(prefix);
    pthread_mutex_init(&self->trial, NULL);
    return &self->store;
}
