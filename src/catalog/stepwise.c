#include "catalog/stepwise.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/log.h"
#include "base/random.h"
#include "base/together.h"
#include "store/retry.h"
#include "table/table.h"

#define NOTE ".silt$unfinished"

enum { VERSION = 1, WORKERS = 8 };

typedef struct {
    char *id;    /* of the piece of work; NULL if there is no note */
    char *twin;  /* the other directory of a rename, or NULL */
    char *state; /* of the table when it was copied */
    bool is_copy;
} note;

static void note_clear(note *self) {
    free(self->id);
    free(self->twin);
    free(self->state);
}

static silt_status read_note(silt_store *store, const char *path, note *out, silt_error *err) {
    SILT_AUTO_FREE char *file = silt_sprintf("%s/" NOTE, path);
    SILT_LOCAL(silt_buf) text = {0};
    SILT_AUTO(json_t) json = NULL;
    silt_error cause;
    silt_status status = silt_store_read(store, file, &text, &cause);
    if (status == SILT_ENOTFOUND) return SILT_OK;
    if (status != SILT_OK) return silt_error_copy(err, &cause);
    SILT_TRY_CTX(silt_json_parse(silt_buf_slice(&text), &json, err), err, "%s/%s", store->root,
                 file);
    if (silt_json_int(json, "version", 0) != VERSION) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use a newer Silt",
                              "%s/%s is of an unknown version", store->root, file);
    }
    *out = (note){
        silt_strdup(silt_json_text(json, "id")), silt_strdup(silt_json_text(json, "twin")),
        silt_strdup(silt_json_text(json, "state")), json_is_true(json_object_get(json, "copy"))};
    return SILT_OK;
}

static silt_status write_note(silt_store *store, const char *path, const char *id, const char *twin,
                              const char *state, bool is_copy, silt_error *err) {
    SILT_AUTO_FREE char *file = silt_sprintf("%s/" NOTE, path);
    SILT_AUTO(json_t)
    json = json_pack("{sissss*ss*sb}", "version", VERSION, "id", id, "twin", twin, "state", state,
                     "copy", is_copy);
    SILT_ASSERT(json);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(json, 0, &text);
    return silt_store_put(store, file, silt_buf_slice(&text), SILT_PUT_REPLACE, err);
}

static silt_status remove_note(silt_store *store, const char *path, silt_error *err) {
    SILT_AUTO_FREE char *file = silt_sprintf("%s/" NOTE, path);
    return store->ops->remove(store, file, err);
}

static silt_status has_note(silt_store *store, const char *path, const char *id, bool *out,
                            silt_error *err) {
    SILT_LOCAL(note) found = {0};
    SILT_TRY(read_note(store, path, &found, err));
    *out = found.id && (!id || strcmp(found.id, id) == 0);
    return SILT_OK;
}

/* With an id: whether nobody else has taken over the directory, or made a table of it. */
static silt_status is_rubbish(silt_store *store, const char *path, const char *id, bool *out,
                              silt_error *err) {
    bool is_table = false;
    SILT_TRY(has_note(store, path, id, out, err));
    if (*out) SILT_TRY(silt_table_exists(store, path, &is_table, err));
    *out = *out && !is_table;
    return SILT_OK;
}

static silt_status list_series(silt_store *store, const char *path, const char *kind, silt_ids *out,
                               silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_sprintf("%s/%s", path, kind);
    SILT_AUTO_FREE char *prefix = silt_sprintf("%s-", kind);
    return silt_store_list_ids(store, directory, prefix, out, err);
}

static char *schema_path(const char *path, int64_t id) {
    return silt_sprintf("%s/schema/schema-%ld", path, id);
}

/* A text that changes when the table does. */
static silt_status find_state(silt_store *store, const char *path, char **out, silt_error *err) {
    SILT_AUTO_VEC silt_ids schemas = {0}, snapshots = {0};
    SILT_LOCAL(silt_listing) tags = {0};
    SILT_AUTO_FREE char *directory = silt_sprintf("%s/tag", path);
    SILT_TRY(list_series(store, path, "schema", &schemas, err));
    SILT_TRY(list_series(store, path, "snapshot", &snapshots, err));
    SILT_TRY(store->ops->list(store, directory, &tags, err));
    uint64_t hash = 0;
    SILT_EACH(tag, &tags) hash += silt_hash_text(0, silt_slice_of(tag->name));
    *out = silt_sprintf("schema %ld, snapshot %ld, tags %lx",
                        schemas.count ? schemas.items[schemas.count - 1] : -1,
                        snapshots.count ? snapshots.items[snapshots.count - 1] : 0, hash);
    return SILT_OK;
}

static silt_status is_in_state(silt_store *store, const char *path, const char *state, bool *out,
                               silt_error *err) {
    SILT_AUTO_FREE char *now = NULL;
    SILT_TRY(find_state(store, path, &now, err));
    *out = silt_same_text(now, state);
    return SILT_OK;
}

/* The names in a table's directory, but for the note and the schemas. */
typedef struct {
    silt_strings leading; /* what leads a reader to rows */
    silt_strings others;
} parts;

static void parts_clear(parts *self) {
    silt_strings_clear(&self->leading);
    silt_strings_clear(&self->others);
}

static silt_status list_parts(silt_store *store, const char *path, parts *out, silt_error *err) {
    SILT_LOCAL(silt_strings) leading = {0};
    SILT_LOCAL(silt_listing) listing = {0};
    silt_strings_split(&leading, "snapshot tag changelog branch consumer silt", ' ');
    SILT_TRY(store->ops->list(store, path, &listing, err));
    SILT_EACH(entry, &listing) {
        if (strcmp(entry->name, NOTE) == 0 || strcmp(entry->name, "schema") == 0) continue;
        bool leads = silt_strings_find(&leading, entry->name) >= 0;
        silt_strings_add(leads ? &out->leading : &out->others, entry->name);
    }
    return SILT_OK;
}

typedef struct work work;
typedef silt_status part_fn(const work *self, const char *name, silt_error *err);

struct work {
    silt_store *store;
    const char *path, *id; /* the directory that is being filled or emptied, and its note's id */
    const char *source;
    part_fn *run;
    const silt_strings *names;
    const atomic_bool *is_cancelled;
    atomic_size_t next;
};

static silt_status run_some(void *argument, silt_error *err) {
    work *self = argument;
    SILT_WAIT_UNLESS(self->is_cancelled);
    for (size_t i = 0; (i = atomic_fetch_add(&self->next, 1)) < self->names->count;) {
        if (self->run(self, self->names->items[i], err) == SILT_OK) continue;
        atomic_store(&self->next, self->names->count);
        return silt_error_status(err);
    }
    return SILT_OK;
}

/* Side by side, since a table may have thousands of partitions. */
static silt_status run_all(work *self, const silt_strings *names, silt_error *err) {
    self->names = names;
    self->is_cancelled = silt_retry_watched();
    atomic_store(&self->next, 0);
    return silt_run_together("silt-parts", SILT_MIN(names->count, WORKERS), run_some, self, err);
}

/* Removing */

static silt_status remove_part(const work *self, const char *name, silt_error *err) {
    SILT_AUTO_FREE char *part = silt_sprintf("%s/%s", self->path, name);
    bool is_ours = false;
    SILT_TRY(is_rubbish(self->store, self->path, self->id, &is_ours, err));
    if (!is_ours) return SILT_OK;
    if (strcmp(name, NOTE) == 0) SILT_TRY(self->store->ops->remove(self->store, self->path, err));
    return silt_store_remove_tree(self->store, part, err);
}

static silt_status remove_rubbish(silt_store *store, const char *path, const char *id,
                                  silt_error *err) {
    SILT_LOCAL(parts) found = {0};
    work removal = {.store = store, .path = path, .id = id, .run = remove_part};
    SILT_TRY(list_parts(store, path, &found, err));
    silt_strings_add(&found.others, "schema"); /* for any other files in it */
    SILT_TRY(run_all(&removal, &found.leading, err));
    SILT_TRY(run_all(&removal, &found.others, err));
    return remove_part(&removal, NOTE, err);
}

static silt_status remove_schemas(silt_store *store, const char *path, const silt_ids *ids,
                                  silt_error *err) {
    SILT_EACH(id, ids) {
        SILT_AUTO_FREE char *file = schema_path(path, *id);
        SILT_TRY(store->ops->remove(store, file, err));
    }
    return SILT_OK;
}

static silt_status remove_table(silt_store *store, const char *path, const char *id,
                                silt_error *err) {
    /* Hadoop may have left the database without a marker, so that it would go with its last file.
     */
    SILT_AUTO_FREE char *database = silt_strndup(path, strcspn(path, "/"));
    SILT_TRY(store->ops->make_directory(store, database, err));
    SILT_AUTO_VEC silt_ids schemas = {0};
    SILT_TRY(list_series(store, path, "schema", &schemas, err));
    SILT_TRY(remove_schemas(store, path, &schemas, err));
    SILT_TRY_CTX(remove_rubbish(store, path, id, err), err, "%s is gone, but not all of its files",
                 path);
    return SILT_OK;
}

/* Gives `to` the schemas that are older than all of its own. `copied` gets their ids. */
static silt_status copy_schemas(silt_store *store, const char *from, const char *to,
                                silt_ids *copied, silt_error *err) {
    SILT_AUTO_VEC silt_ids had = {0};
    SILT_TRY(list_series(store, from, "schema", copied, err));
    SILT_TRY(list_series(store, to, "schema", &had, err));
    while (had.count && copied->count && copied->items[copied->count - 1] >= had.items[0]) {
        copied->count--;
    }
    for (size_t i = copied->count; i-- > 0;) {
        SILT_AUTO_FREE char *source = schema_path(from, copied->items[i]);
        SILT_AUTO_FREE char *target = schema_path(to, copied->items[i]);
        SILT_TRY(store->ops->copy(store, source, target, err));
    }
    return SILT_OK;
}

/* If a rename has left this table under two names, makes the other one whole. */
static silt_status mend_twin(silt_store *store, const char *path, silt_error *err) {
    SILT_LOCAL(note) own = {0};
    bool is_twin = false;
    SILT_TRY(read_note(store, path, &own, err));
    if (own.id && own.twin) SILT_TRY(has_note(store, own.twin, own.id, &is_twin, err));
    if (is_twin) SILT_TRY(silt_table_exists(store, own.twin, &is_twin, err));
    SILT_AUTO_VEC silt_ids copied = {0};
    return is_twin ? copy_schemas(store, path, own.twin, &copied, err) : SILT_OK;
}

silt_status silt_stepwise_drop(silt_store *store, const char *path, silt_error *err) {
    char id[SILT_UUID_SIZE];
    silt_uuid(id);
    SILT_TRY(mend_twin(store, path, err));
    SILT_TRY(write_note(store, path, id, NULL, NULL, false, err));
    return remove_table(store, path, id, err);
}

silt_status silt_stepwise_is_rubbish(silt_store *store, const char *path, bool *out,
                                     silt_error *err) {
    *out = false;
    return store->renames_by_copying ? is_rubbish(store, path, NULL, out, err) : SILT_OK;
}

/* The new note stops anyone who is still at work there. */
silt_status silt_stepwise_sweep(silt_store *store, const char *path, bool *was_rubbish,
                                silt_error *err) {
    SILT_TRY(silt_stepwise_is_rubbish(store, path, was_rubbish, err));
    if (!*was_rubbish) return SILT_OK;
    char id[SILT_UUID_SIZE];
    silt_uuid(id);
    SILT_TRY(write_note(store, path, id, NULL, NULL, false, err));
    return remove_rubbish(store, path, id, err);
}

/* Renaming */

static silt_status fail_disturbed(const char *path, silt_error *err) {
    return silt_fail_cure(err, SILT_ECONFLICT, "stop its writers, and run it again",
                          "nothing was renamed, because %s was changed meanwhile", path);
}

static silt_status require_ours(silt_store *store, const char *path, const char *id,
                                silt_error *err) {
    bool is_ours = false;
    SILT_TRY(is_rubbish(store, path, id, &is_ours, err));
    return is_ours ? SILT_OK : fail_disturbed(path, err);
}

static silt_status copy_part(const work *self, const char *name, silt_error *err) {
    SILT_AUTO_FREE char *source = silt_sprintf("%s/%s", self->source, name);
    SILT_AUTO_FREE char *target = silt_sprintf("%s/%s", self->path, name);
    silt_status status = self->store->ops->copy(self->store, source, target, err);
    return status == SILT_ENOTFOUND ? fail_disturbed(self->source, err) : status;
}

static silt_status copy_parts(silt_store *store, const char *from, const char *to, const char *id,
                              silt_error *err) {
    SILT_LOCAL(parts) found = {0};
    work copying = {.store = store, .path = to, .id = id, .source = from, .run = copy_part};
    SILT_TRY(list_parts(store, from, &found, err));
    SILT_TRY(require_ours(store, to, id, err));
    SILT_TRY(run_all(&copying, &found.others, err));
    SILT_TRY(require_ours(store, to, id, err));
    SILT_TRY(run_all(&copying, &found.leading, err));
    return require_ours(store, to, id, err);
}

static silt_status require_state(silt_store *store, const char *path, const char *state,
                                 silt_error *err) {
    bool is_same = false;
    SILT_TRY(is_in_state(store, path, state, &is_same, err));
    return is_same ? SILT_OK : fail_disturbed(path, err);
}

/* Makes the copy a table, and checks that it may now stand in for the original. */
static silt_status publish(silt_store *store, const char *from, const char *to, const char *id,
                           const char *state, silt_error *err) {
    bool is_ours = false;
    SILT_AUTO_VEC silt_ids copied = {0};
    SILT_TRY(write_note(store, from, id, to, state, false, err));
    SILT_TRY(copy_schemas(store, from, to, &copied, err));
    SILT_TRY(has_note(store, to, id, &is_ours, err));
    silt_status status = is_ours ? require_state(store, from, state, err) : fail_disturbed(to, err);
    if (status == SILT_ECONFLICT) SILT_TRY(remove_schemas(store, to, &copied, err));
    return status;
}

silt_status silt_stepwise_rename(silt_store *store, const char *from, const char *to,
                                 silt_error *err) {
    char id[SILT_UUID_SIZE];
    SILT_AUTO_FREE char *state = NULL;
    silt_error cause;
    silt_uuid(id);
    SILT_LOCAL(note) earlier = {0};
    SILT_TRY(read_note(store, from, &earlier, err));
    if (earlier.twin) SILT_TRY(mend_twin(store, earlier.twin, err));
    SILT_TRY(mend_twin(store, from, err));
    SILT_TRY(find_state(store, from, &state, err));
    SILT_TRY(write_note(store, to, id, from, state, true, err));
    silt_status status = copy_parts(store, from, to, id, err);
    if (status == SILT_OK) status = require_state(store, from, state, err);
    if (status == SILT_OK) status = publish(store, from, to, id, state, err);
    if (status == SILT_ECONFLICT && remove_rubbish(store, to, id, &cause) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "the copied files remain: %s", cause.message);
    }
    SILT_TRY(status);
    SILT_TRY(remove_table(store, from, id, err));
    return remove_note(store, to, err);
}

silt_status silt_stepwise_resume_rename(silt_store *store, const char *from, const char *to,
                                        bool *is_done, silt_error *err) {
    SILT_LOCAL(note) copy = {0};
    bool has_copy = false, has_original = false, is_twin = false, is_same = false;
    *is_done = false;
    if (store->renames_by_copying) SILT_TRY(read_note(store, to, &copy, err));
    if (!copy.id || !copy.is_copy || !silt_same_text(copy.twin, from)) return SILT_OK;
    SILT_TRY(silt_table_exists(store, to, &has_copy, err));
    if (!has_copy) return SILT_OK;
    SILT_TRY(silt_table_exists(store, from, &has_original, err));
    SILT_TRY(has_note(store, from, copy.id, &is_twin, err));
    if (has_original) {
        if (!is_twin) return SILT_OK;
        SILT_TRY(is_in_state(store, from, copy.state, &is_same, err));
        if (!is_same) {
            SILT_TRY(is_in_state(store, to, copy.state, &is_same, err));
            return is_same ? silt_stepwise_drop(store, to, err) : SILT_OK;
        }
        SILT_TRY(mend_twin(store, from, err));
    }
    if (is_twin) SILT_TRY(remove_table(store, from, copy.id, err));
    *is_done = true;
    return remove_note(store, to, err);
}
