/* Writing and renaming.
 *
 * Any request may be carried out twice, or long after its sender has given up on it. So no upload
 * overwrites: a data node that woke up late would cut a committed file short. And the outcome of a
 * rename that seems to have failed is read from the file's id, which no other writer's file has. */
#include "base/random.h"
#include "base/scratch.h"
#include "store/hdfs/internal.h"

#define MAX_IN_MEMORY (4 * SILT_MIB)

enum { MAX_TRIES = 10 };

typedef struct {
    silt_slice bytes; /* of a file, only the size */
    FILE *file;
    bool is_synced;
} contents;

/* SILT_EEXISTS may be about what an earlier try of the same upload has left. */
static silt_status upload(silt_hdfs *self, const char *path, contents what, silt_error *err) {
    SILT_AUTO_FREE char *full = silt_hdfs_path(self, path);
    SILT_AUTO_FREE char *parameters =
        silt_sprintf("&overwrite=false%s%s", what.is_synced ? "&createflag=create,sync_block" : "",
                     self->file_parameters);
    silt_webhdfs_call call = {.method = "PUT",
                              .op = "CREATE",
                              .path = full,
                              .parameters = parameters,
                              .moves_data = true,
                              .body = what.bytes,
                              .body_file = what.file};
    return silt_webhdfs_send(self->client, &call, NULL, err);
}

static void discard(silt_hdfs *self, const char *path) {
    silt_error ignored; /* what is left is an orphan, which does no harm */
    if (silt_hdfs_ask(self, "DELETE", "DELETE", path, NULL, NULL, &ignored) != SILT_OK) return;
}

/* Gives the hidden name beside `path` that the contents now have. */
static silt_status stage(silt_hdfs *self, const char *path, contents what, char **out,
                         silt_error *err) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t shown = strnlen(name, 100);
    while (shown && (name[shown] & 0xC0) == 0x80) shown--;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        char uuid[SILT_UUID_SIZE];
        silt_uuid(uuid);
        SILT_AUTO_FREE char *staged =
            silt_sprintf("%.*s.%.*s.%s.tmp", (int)(name - path), path, (int)shown, name, uuid);
        silt_status status = upload(self, staged, what, err);
        if (status == SILT_OK) {
            *out = SILT_TAKE(staged);
            return SILT_OK;
        }
        if (status != SILT_EUNAVAILABLE) discard(self, staged);
        if (status != SILT_EEXISTS) return status;
    }
    return silt_fail_cure(err, SILT_EIO, "look at the data nodes' logs",
                          "%d uploads in a row broke off", MAX_TRIES);
}

typedef struct {
    const char *from, *to;
    int64_t id;
    bool replaces;
    bool is_lost; /* the file is under neither name */
} move;

/* With an option, a rename never moves into a directory, and tells why it fails. HttpFS ignores the
 * option, and answers true or false. Sets `is_sure` if the file has moved. */
static silt_status request_move(silt_hdfs *self, const move *what, bool *is_sure, silt_error *err) {
    SILT_AUTO_FREE char *target = silt_hdfs_path(self, what->to);
    SILT_LOCAL(silt_buf) parameters = {0};
    SILT_AUTO(json_t) answer = NULL;
    silt_buf_printf(&parameters,
                    "&renameoptions=%s&destination=", what->replaces ? "OVERWRITE" : "NONE");
    silt_url_add(&parameters, target, "/");
    SILT_TRY(
        silt_hdfs_ask(self, "PUT", "RENAME", what->from, silt_buf_text(&parameters), &answer, err));
    *is_sure = !answer || (what->replaces && json_is_true(json_object_get(answer, "boolean")));
    return SILT_OK;
}

static silt_status find(silt_hdfs *self, const char *path, silt_hdfs_file *out, bool *is_there,
                        silt_error *err) {
    silt_status status = silt_hdfs_look(self, path, out, err);
    *is_there = status == SILT_OK;
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

static silt_status try_move(silt_hdfs *self, move *what, bool *is_gateway, silt_error *err) {
    silt_error cause = {0};
    bool is_sure = false, has_source = false, has_target = false;
    silt_status status = request_move(self, what, &is_sure, &cause);
    if (status == SILT_OK && is_sure) return SILT_OK;
    if (status == SILT_EUNAVAILABLE) {
        *err = cause;
        return status;
    }
    *is_gateway = status == SILT_OK;

    /* In this order, so that a request that arrives in between is seen. */
    silt_hdfs_file source, target;
    SILT_TRY(find(self, what->from, &source, &has_source, err));
    SILT_TRY(find(self, what->to, &target, &has_target, err));
    if (has_target && target.id == what->id && (what->id || !has_source)) return SILT_OK;
    if (!has_source) {
        /* A file that replaces another may itself have been replaced since. */
        if (what->replaces && has_target && !target.info.is_directory) return SILT_OK;
        what->is_lost = true;
        return silt_fail(err, SILT_ENOTFOUND, "another process has moved or removed it");
    }
    if (has_target && (*is_gateway || !what->replaces)) {
        return silt_fail(err, SILT_EEXISTS, "the name is taken");
    }
    if (*is_gateway) return silt_fail(err, SILT_ENOTFOUND, "the directory for it is missing");
    return silt_error_copy(err, &cause);
}

static silt_status move_file(silt_hdfs *self, move *what, silt_error *err) {
    for (int tries = 1;; tries++) {
        bool is_gateway = false;
        silt_status status = try_move(self, what, &is_gateway, err);
        /* Without the option, the name has to be freed first; rivals may be doing the same. */
        bool is_in_the_way = status == SILT_EEXISTS || (status == SILT_ENOTFOUND && !what->is_lost);
        if (!is_in_the_way || !what->replaces || !is_gateway || tries == MAX_TRIES) return status;
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(silt_hdfs_ask(self, "DELETE", "DELETE", what->to, NULL, NULL, err));
    }
}

static silt_status publish(silt_hdfs *self, const char *path, contents what, bool replaces,
                           silt_error *err) {
    SILT_AUTO_FREE char *staged = NULL;
    SILT_TRY(stage(self, path, what, &staged, err));
    silt_hdfs_file file = {.id = -1};
    if (!replaces) SILT_TRY(silt_hdfs_look(self, staged, &file, err));
    move step = {.from = staged, .to = path, .id = file.id, .replaces = replaces};
    silt_status status = move_file(self, &step, err);
    if (step.is_lost) {
        return silt_fail_cure(err, SILT_EIO, "look at the table before you write the rows again",
                              "another process has moved or removed the new file, so whether it "
                              "ever had this name is unknown");
    }
    if (status != SILT_OK && status != SILT_EUNAVAILABLE) discard(self, staged);
    return status;
}

silt_status silt_hdfs_put(silt_store *store, const char *path, silt_slice bytes, silt_put_mode mode,
                          silt_error *err) {
    silt_hdfs *self = (silt_hdfs *)store;
    contents what = {.bytes = bytes, .is_synced = mode != SILT_PUT_HINT};
    return silt_hdfs_outcome(self, publish(self, path, what, mode != SILT_PUT_NEW, err), "create",
                             path, err);
}

static silt_status rename_to_new(silt_hdfs *self, const char *from, const char *to,
                                 silt_error *err) {
    silt_hdfs_file source, target;
    bool is_taken = false;
    SILT_TRY(silt_hdfs_look(self, from, &source, err));
    SILT_TRY(find(self, to, &target, &is_taken, err)); /* HttpFS would move it into a directory */
    if (is_taken) return silt_fail(err, SILT_EEXISTS, "the name is taken");
    return move_file(self, &(move){.from = from, .to = to, .id = source.id}, err);
}

silt_status silt_hdfs_rename(silt_store *store, const char *from, const char *to, silt_error *err) {
    silt_hdfs *self = (silt_hdfs *)store;
    SILT_AUTO_FREE char *verb = silt_sprintf("rename %s/%s to", store->root, from);
    return silt_hdfs_outcome(self, rename_to_new(self, from, to, err), verb, to, err);
}

/* A file is sent when it is finished, in one request that can be repeated. Appending to it piece by
 * piece could not be, and erasure-coded directories do not allow that. */
typedef struct {
    silt_output output;
    silt_hdfs *store;
    char *path;
    silt_buf bytes;
    FILE *spill; /* takes over from `bytes` */
} hdfs_output;

static silt_status output_write(silt_output *output, const void *bytes, size_t size,
                                silt_error *err) {
    hdfs_output *self = (hdfs_output *)output;
    output->size += (int64_t)size;
    if ((size_t)output->size <= MAX_IN_MEMORY) {
        silt_buf_add(&self->bytes, bytes, size);
        return SILT_OK;
    }
    if (!self->spill) {
        SILT_TRY(silt_scratch_open(&self->spill, err));
        (void)setvbuf(self->spill, NULL, _IONBF, 0); /* so that a full disk shows here */
        SILT_TRY(silt_scratch_write(self->spill, silt_buf_slice(&self->bytes), err));
        silt_buf_clear(&self->bytes);
    }
    return silt_scratch_write(self->spill, (silt_slice){bytes, size}, err);
}

static silt_status output_finish(silt_output *output, silt_error *err) {
    hdfs_output *self = (hdfs_output *)output;
    silt_hdfs *store = self->store;
    contents what = {{self->bytes.data, (size_t)output->size}, self->spill, .is_synced = true};
    silt_status status = upload(store, self->path, what, err);
    if (status == SILT_EEXISTS) status = publish(store, self->path, what, true, err);
    if (status != SILT_OK && status != SILT_EUNAVAILABLE) discard(store, self->path);
    silt_buf_clear(&self->bytes);
    FILE_free(SILT_TAKE(self->spill));
    return silt_hdfs_outcome(store, status, "write", self->path, err);
}

static void output_destroy(silt_output *output) {
    hdfs_output *self = (hdfs_output *)output;
    silt_buf_clear(&self->bytes);
    FILE_free(self->spill);
    free(self->path);
    free(self);
}

silt_status silt_hdfs_create(silt_store *store, const char *path, silt_output **out,
                             silt_error *err) {
    (void)err;
    hdfs_output *self = SILT_NEW(hdfs_output);
    *self = (hdfs_output){.output = {output_write, output_finish, output_destroy, 0, NULL},
                          .store = (silt_hdfs *)store,
                          .path = silt_strdup(path)};
    *out = &self->output;
    return SILT_OK;
}
