#include "store/cache.h"

#include <stdatomic.h>

#include "base/map.h"
#include "base/thread.h"
#include "store/retry.h"

#define MAX_FILE (4 * SILT_MIB)
#define GENERATION (24 * SILT_MIB)

enum { ENTRY_BYTES = 256, FETCHERS = 8 };

typedef struct {
    atomic_int holders;
    silt_buf bytes;
} contents;

/* A file that is used moves to the young generation. When that is full, the old is forgotten. */
typedef struct {
    silt_store store;
    silt_store *inner;
    pthread_mutex_t mutex;
    silt_map young, old; /* of contents, by path */
    size_t young_bytes;
} cached_store;

static void contents_free(contents *file) {
    if (!file || atomic_fetch_sub(&file->holders, 1) > 1) return;
    silt_buf_clear(&file->bytes);
    free(file);
}
SILT_DEFINE_AUTO(contents);

static contents *contents_hold(contents *file) {
    atomic_fetch_add(&file->holders, 1);
    return file;
}

bool silt_never_changes(const char *path) {
    static const char *const kinds[] = {"manifest-list-", "manifest-", "index-manifest-",
                                        "index-",         "data-",     "changelog-"};
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < SILT_COUNT(kinds); i++) {
        if (!silt_starts_with(name, kinds[i])) continue;
        return strspn(name + strlen(kinds[i]), "0123456789abcdef-") >= 36;
    }
    return false;
}

static void forget_all(silt_map *generation) {
    SILT_EACH(entry, &generation->entries) contents_free(entry->value);
    silt_map_clear(generation);
}

static contents *take_out(silt_map *generation, const char *path) {
    contents *file = silt_map_get(generation, silt_slice_of(path));
    if (file) silt_map_put(generation, silt_slice_of(path), NULL);
    return file;
}

static void keep_young(cached_store *self, const char *path, contents *file) {
    if (self->young_bytes > GENERATION) {
        forget_all(&self->old);
        SILT_SWAP(self->old, self->young);
        self->young_bytes = 0;
    }
    contents_free(take_out(&self->young, path));
    silt_map_put(&self->young, silt_slice_of(path), file);
    self->young_bytes += ENTRY_BYTES + file->bytes.capacity;
}

static void remember(cached_store *self, const char *path, contents *file) {
    SILT_LOCK(&self->mutex);
    keep_young(self, path, contents_hold(file));
}

static contents *recall(cached_store *self, const char *path) {
    SILT_LOCK(&self->mutex);
    contents *file = silt_map_get(&self->young, silt_slice_of(path));
    if (!file && (file = take_out(&self->old, path))) keep_young(self, path, file);
    return file ? contents_hold(file) : NULL;
}

static void forget(cached_store *self, const char *path) {
    SILT_LOCK(&self->mutex);
    contents_free(take_out(&self->young, path));
    contents_free(take_out(&self->old, path));
}

/* Reading */

typedef struct {
    silt_input input;
    contents *file;
} cached_input;

static silt_status input_read(silt_input *input, int64_t offset, void *bytes, size_t size,
                              silt_error *err) {
    if (offset < 0 || offset > input->size || size > (size_t)(input->size - offset)) {
        return silt_fail(err, SILT_ECORRUPT, "%s is cut short", input->location);
    }
    if (size) memcpy(bytes, ((cached_input *)input)->file->bytes.data + offset, size);
    return SILT_OK;
}

static void input_destroy(silt_input *input) {
    contents_free(((cached_input *)input)->file);
    free(input->location);
    free(input);
}

static silt_status cached_open(silt_store *store, const char *path, silt_input **out,
                               silt_error *err) {
    cached_store *self = (cached_store *)store;
    SILT_AUTO(contents) file = recall(self, path);
    if (!file) {
        SILT_AUTO(silt_input) remote = NULL;
        SILT_TRY(self->inner->ops->open(self->inner, path, &remote, err));
        size_t size = (size_t)remote->size;
        if (size > MAX_FILE || !silt_never_changes(path)) {
            remote->is_remote = true;
            *out = SILT_TAKE(remote);
            return SILT_OK;
        }
        file = contents_hold(SILT_NEW(contents));
        SILT_TRY(remote->read(remote, 0, silt_buf_extend(&file->bytes, size), size, err));
        remember(self, path, file);
    }
    cached_input *input = SILT_NEW(cached_input);
    input->input = (silt_input){.read = input_read,
                                .destroy = input_destroy,
                                .size = (int64_t)file->bytes.size,
                                .location = silt_store_location(store, path)};
    input->file = SILT_TAKE(file);
    *out = &input->input;
    return SILT_OK;
}

typedef struct {
    silt_store *store;
    const char *path;
    const atomic_bool *is_cancelled;
} fetch;

static silt_status fetch_one(void *argument, silt_error *err) {
    const fetch *self = argument;
    SILT_WAIT_UNLESS(self->is_cancelled);
    SILT_AUTO(silt_input) input = NULL;
    return cached_open(self->store, self->path, &input, err);
}

void silt_store_prefetch(silt_store *store, const silt_strings *paths) {
    if (store->ops->open != cached_open || paths->count < 2) return;
    SILT_AUTO(silt_pool) pool = silt_pool_new("silt-fetch", FETCHERS);
    SILT_AUTO_FREE fetch *fetches = SILT_NEW_ARRAY(fetch, paths->count);
    SILT_AUTO_VEC SILT_VEC(silt_task *) tasks = {0};
    for (size_t i = 0; i < paths->count; i++) {
        SILT_AUTO(contents) known = recall((cached_store *)store, paths->items[i]);
        fetches[i] = (fetch){store, paths->items[i], silt_retry_watched()};
        if (!known) SILT_PUSH(&tasks, silt_pool_submit(pool, fetch_one, &fetches[i]));
    }
    silt_error again_when_read;
    SILT_EACH(task, &tasks) (void)!silt_task_wait(*task, &again_when_read);
}

/* Writing */

typedef struct {
    silt_output output;
    silt_output *inner;
    cached_store *store;
    char *path;
    contents *file; /* NULL once it is too large */
} cached_output;

static silt_status output_write(silt_output *output, const void *bytes, size_t size,
                                silt_error *err) {
    cached_output *self = (cached_output *)output;
    SILT_TRY(self->inner->write(self->inner, bytes, size, err));
    output->size = self->inner->size;
    if ((size_t)output->size > MAX_FILE) contents_free(SILT_TAKE(self->file));
    if (self->file) silt_buf_add(&self->file->bytes, bytes, size);
    return SILT_OK;
}

static silt_status output_finish(silt_output *output, silt_error *err) {
    cached_output *self = (cached_output *)output;
    SILT_TRY(self->inner->finish(self->inner, err));
    if (self->file) remember(self->store, self->path, self->file);
    return SILT_OK;
}

static void output_destroy(silt_output *output) {
    cached_output *self = (cached_output *)output;
    silt_output_free(self->inner);
    contents_free(self->file);
    free(self->path);
    free(self);
}

static silt_status cached_create(silt_store *store, const char *path, silt_output **out,
                                 silt_error *err) {
    cached_store *self = (cached_store *)store;
    SILT_TRY(self->inner->ops->create(self->inner, path, out, err));
    if (!silt_never_changes(path)) return SILT_OK;
    cached_output *output = SILT_NEW(cached_output);
    *output = (cached_output){.output = {output_write, output_finish, output_destroy, 0, NULL},
                              .inner = *out,
                              .store = self,
                              .path = silt_strdup(path),
                              .file = contents_hold(SILT_NEW(contents))};
    *out = &output->output;
    return SILT_OK;
}

/* The rest is the inner store's. */

static silt_store *inner_of(silt_store *store) {
    return ((cached_store *)store)->inner;
}

static silt_status cached_sync(silt_store *store, const char *directory, silt_error *err) {
    return inner_of(store)->ops->sync(inner_of(store), directory, err);
}

static silt_status cached_put(silt_store *store, const char *path, silt_slice bytes,
                              silt_put_mode mode, silt_error *err) {
    forget((cached_store *)store, path);
    return inner_of(store)->ops->put(inner_of(store), path, bytes, mode, err);
}

static silt_status cached_stat(silt_store *store, const char *path, silt_file_info *out,
                               silt_error *err) {
    return inner_of(store)->ops->stat(inner_of(store), path, out, err);
}

static silt_status cached_list(silt_store *store, const char *directory, silt_listing *out,
                               silt_error *err) {
    return inner_of(store)->ops->list(inner_of(store), directory, out, err);
}

static silt_status cached_remove(silt_store *store, const char *path, silt_error *err) {
    forget((cached_store *)store, path);
    return inner_of(store)->ops->remove(inner_of(store), path, err);
}

static silt_status cached_remove_tree(silt_store *store, const char *path, silt_error *err) {
    return silt_store_remove_tree(inner_of(store), path, err);
}

static silt_status cached_make_directory(silt_store *store, const char *path, silt_error *err) {
    return inner_of(store)->ops->make_directory(inner_of(store), path, err);
}

static silt_status cached_rename(silt_store *store, const char *from, const char *to,
                                 silt_error *err) {
    forget((cached_store *)store, from);
    return inner_of(store)->ops->rename(inner_of(store), from, to, err);
}

static silt_status cached_copy(silt_store *store, const char *from, const char *to,
                               silt_error *err) {
    return inner_of(store)->ops->copy(inner_of(store), from, to, err);
}

static silt_status cached_check_writable(silt_store *store, const char *directory,
                                         silt_error *err) {
    return inner_of(store)->ops->check_writable(inner_of(store), directory, err);
}

static void cached_destroy(silt_store *store) {
    cached_store *self = (cached_store *)store;
    forget_all(&self->young);
    forget_all(&self->old);
    pthread_mutex_destroy(&self->mutex);
    silt_store_free(self->inner);
    free(self);
}

silt_store *silt_cached_store_new(silt_store *inner) {
    static const silt_store_ops ops = {
        .open = cached_open,
        .create = cached_create,
        .sync = cached_sync,
        .put = cached_put,
        .stat = cached_stat,
        .list = cached_list,
        .remove = cached_remove,
        .remove_tree = cached_remove_tree,
        .make_directory = cached_make_directory,
        .rename = cached_rename,
        .copy = cached_copy,
        .check_writable = cached_check_writable,
        .destroy = cached_destroy,
    };
    cached_store *self = SILT_NEW(cached_store);
    self->store = *inner;
    self->store.ops = &ops;
    self->inner = inner;
    pthread_mutex_init(&self->mutex, NULL);
    return &self->store;
}
