/* Changes are nodes, by path. A path without one is looked up in the base store, below the nearest
 * node above it that says where: a directory that was renamed goes on showing its old place. */
#include "store/overlay.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/thread.h"

typedef struct {
    enum { FILE_NODE, DIRECTORY_NODE, GONE_NODE } kind;
    char *base;     /* where the base store has it; NULL if it is new */
    silt_buf bytes; /* of a new file */
} node;

typedef struct {
    silt_store store;
    silt_store *base;
    pthread_mutex_t lock;
    silt_map nodes;
} overlay;

static void node_free(node *self) {
    if (!self) return;
    free(self->base);
    silt_buf_clear(&self->bytes);
    free(self);
}

static node *node_at(const overlay *self, const char *path) {
    return silt_map_get(&self->nodes, silt_slice_of(path));
}

static void set_node(overlay *self, const char *path, node value) {
    silt_map_entry *entry = silt_map_entry_for(&self->nodes, silt_slice_of(path));
    node_free(entry->value);
    entry->value = SILT_NEW(node);
    *(node *)entry->value = value;
}

/* NULL if nothing of the base shows there. */
static char *base_path(const overlay *self, const char *path) {
    for (size_t size = strlen(path); size; size--) {
        if (path[size] && path[size] != '/') continue;
        const node *above = silt_map_get(&self->nodes, (silt_slice){path, size});
        if (above) return above->base ? silt_sprintf("%s%s", above->base, path + size) : NULL;
    }
    return silt_strdup(path);
}

static void add_parents(overlay *self, const char *path) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        SILT_AUTO_FREE char *parent = silt_strndup(path, (size_t)(slash - path));
        const node *known = node_at(self, parent);
        if (known && known->kind == DIRECTORY_NODE) continue;
        set_node(self, parent, (node){DIRECTORY_NODE, base_path(self, parent), {0}});
    }
}

/* What follows `directory` and its '/' in `path`; NULL if that is not inside it. */
static const char *inside(const char *path, const char *directory) {
    size_t size = strlen(directory);
    if (!size) return path;
    return strncmp(path, directory, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

static silt_status missing(const overlay *self, const char *path, silt_error *err) {
    return silt_fail(err, SILT_ENOTFOUND, "there is no %s/%s", self->store.root, path);
}

static silt_status look_at(overlay *self, const char *path, silt_file_info *out, silt_error *err) {
    const node *own = node_at(self, path);
    if (own && (own->kind == DIRECTORY_NODE || (own->kind == FILE_NODE && !own->base))) {
        *out =
            (silt_file_info){(int64_t)own->bytes.size, silt_wall_ms(), own->kind == DIRECTORY_NODE};
        return SILT_OK;
    }
    SILT_AUTO_FREE char *below = base_path(self, path);
    return below ? self->base->ops->stat(self->base, below, out, err) : missing(self, path, err);
}

static silt_status check_free(overlay *self, const char *path, silt_error *err) {
    silt_file_info info;
    silt_status status = look_at(self, path, &info, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    return silt_fail(err, SILT_EEXISTS, "%s/%s exists already", self->store.root, path);
}

static silt_status overlay_stat(silt_store *store, const char *path, silt_file_info *out,
                                silt_error *err) {
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    return look_at(self, path, out, err);
}

static silt_status overlay_list(silt_store *store, const char *directory, silt_listing *out,
                                silt_error *err) {
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    SILT_AUTO_FREE char *below = base_path(self, directory);
    SILT_LOCAL(silt_listing) old = {0};
    if (below) SILT_TRY(self->base->ops->list(self->base, below, &old, err));
    SILT_EACH(entry, &old) {
        SILT_AUTO_FREE char *path =
            silt_sprintf("%s%s%s", directory, *directory ? "/" : "", entry->name);
        if (!node_at(self, path))
            SILT_PUSH(out, (silt_dirent){SILT_TAKE(entry->name), entry->is_directory});
    }
    SILT_EACH(entry, &self->nodes.entries) {
        const node *own = entry->value;
        const char *name = inside(entry->key.data, directory);
        if (!own || own->kind == GONE_NODE || !name || strchr(name, '/')) continue;
        SILT_PUSH(out, (silt_dirent){silt_strdup(name), own->kind == DIRECTORY_NODE});
    }
    return SILT_OK;
}

/* Reading */

typedef struct {
    silt_input input;
    silt_buf bytes;
} memory_input;

static silt_status input_read(silt_input *input, int64_t offset, void *bytes, size_t size,
                              silt_error *err) {
    if (offset < 0 || offset > input->size || size > (size_t)(input->size - offset))
        return silt_fail(err, SILT_ECORRUPT, "%s is cut short", input->location);
    if (size) memcpy(bytes, ((memory_input *)input)->bytes.data + offset, size);
    return SILT_OK;
}

static void input_destroy(silt_input *input) {
    silt_buf_clear(&((memory_input *)input)->bytes);
    free(input->location);
    free(input);
}

static silt_status overlay_open(silt_store *store, const char *path, silt_input **out,
                                silt_error *err) {
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    SILT_AUTO_FREE char *below = base_path(self, path);
    if (below) return self->base->ops->open(self->base, below, out, err);
    const node *own = node_at(self, path);
    if (!own || own->kind != FILE_NODE) return missing(self, path, err);
    memory_input *input = SILT_NEW(memory_input);
    input->input = (silt_input){input_read, input_destroy, (int64_t)own->bytes.size,
                                silt_store_location(store, path), false};
    silt_buf_add_slice(&input->bytes, silt_buf_slice(&own->bytes));
    *out = &input->input;
    return SILT_OK;
}

/* Writing */

static silt_status overlay_put(silt_store *store, const char *path, silt_slice bytes,
                               silt_put_mode mode, silt_error *err) {
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    if (mode == SILT_PUT_NEW) SILT_TRY(check_free(self, path, err));
    node file = {.kind = FILE_NODE};
    silt_buf_add_slice(&file.bytes, bytes);
    add_parents(self, path);
    set_node(self, path, file);
    return SILT_OK;
}

typedef struct {
    silt_output output;
    silt_store *store;
    char *path;
    silt_buf bytes;
} memory_output;

static silt_status output_write(silt_output *output, const void *bytes, size_t size,
                                silt_error *err) {
    (void)err;
    output->size += (int64_t)size;
    silt_buf_add(&((memory_output *)output)->bytes, bytes, size);
    return SILT_OK;
}

static silt_status output_finish(silt_output *output, silt_error *err) {
    const memory_output *self = (memory_output *)output;
    return overlay_put(self->store, self->path, silt_buf_slice(&self->bytes), SILT_PUT_REPLACE,
                       err);
}

static void output_destroy(silt_output *output) {
    memory_output *self = (memory_output *)output;
    silt_buf_clear(&self->bytes);
    free(self->path);
    free(self);
}

static silt_status overlay_create(silt_store *store, const char *path, silt_output **out,
                                  silt_error *err) {
    (void)err;
    memory_output *self = SILT_NEW(memory_output);
    *self = (memory_output){.output = {output_write, output_finish, output_destroy, 0, NULL},
                            .store = store,
                            .path = silt_strdup(path)};
    *out = &self->output;
    return SILT_OK;
}

static silt_status overlay_sync(silt_store *store, const char *directory, silt_error *err) {
    (void)store, (void)directory, (void)err;
    return SILT_OK;
}

static silt_status overlay_make_directory(silt_store *store, const char *path, silt_error *err) {
    (void)err;
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    SILT_AUTO_FREE char *within = silt_sprintf("%s/", path);
    if (*path) add_parents(self, within);
    return SILT_OK;
}

static void forget(overlay *self, const char *path) {
    SILT_EACH(entry, &self->nodes.entries) {
        if (inside(entry->key.data, path)) node_free(SILT_TAKE(entry->value));
    }
    set_node(self, path, (node){.kind = GONE_NODE});
}

static silt_status overlay_remove_tree(silt_store *store, const char *path, silt_error *err) {
    (void)err;
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    forget(self, path);
    return SILT_OK;
}

static silt_status overlay_rename(silt_store *store, const char *from, const char *to,
                                  silt_error *err) {
    overlay *self = (overlay *)store;
    SILT_LOCK(&self->lock);
    silt_file_info info;
    SILT_TRY(look_at(self, from, &info, err));
    SILT_TRY(check_free(self, to, err));
    add_parents(self, to);
    set_node(self, to,
             (node){info.is_directory ? DIRECTORY_NODE : FILE_NODE, base_path(self, from), {0}});
    for (size_t i = 0, count = self->nodes.entries.count; i < count; i++) {
        silt_map_entry *entry = &self->nodes.entries.items[i];
        const char *path = entry->key.data;
        if (!entry->value || (strcmp(path, from) != 0 && !inside(path, from))) continue;
        SILT_AUTO_FREE char *moved = silt_sprintf("%s%s", to, path + strlen(from));
        SILT_AUTO_FREE node *old = SILT_TAKE(entry->value);
        set_node(self, moved, *old);
    }
    forget(self, from);
    return SILT_OK;
}

/* The base store's check leaves nothing behind. */
static silt_status overlay_check_writable(silt_store *store, const char *directory,
                                          silt_error *err) {
    silt_store *base = ((overlay *)store)->base;
    return base->ops->check_writable(base, directory, err);
}

static void overlay_destroy(silt_store *store) {
    overlay *self = (overlay *)store;
    SILT_EACH(entry, &self->nodes.entries) node_free(entry->value);
    silt_map_clear(&self->nodes);
    silt_store_free(self->base);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

silt_store *silt_overlay_store_new(silt_store *base) {
    static const silt_store_ops ops = {
        .open = overlay_open,
        .create = overlay_create,
        .sync = overlay_sync,
        .put = overlay_put,
        .stat = overlay_stat,
        .list = overlay_list,
        .remove = overlay_remove_tree,
        .remove_tree = overlay_remove_tree,
        .make_directory = overlay_make_directory,
        .rename = overlay_rename,
        .check_writable = overlay_check_writable,
        .destroy = overlay_destroy,
    };
    overlay *self = SILT_NEW(overlay);
    self->store = (silt_store){.ops = &ops, .root = base->root, .is_remote = base->is_remote};
    self->base = base;
    pthread_mutex_init(&self->lock, NULL);
    return &self->store;
}
