#include "source/files/progress.h"

#include "base/hash.h"
#include "source/files/layout.h"

enum { VERSION = 1, GROUP_SIZE = 256, DIGEST_BYTES = 4096 };

void silt_file_progress_clear(silt_file_progress *progress) {
    silt_map_clear(&progress->done);
    json_decref(progress->groups);
    free(progress->current.name);
}

/* JSON holds only UTF-8, which a file's name need not be. */
static char *name_of(const char *path) {
    silt_buf name = {0};
    silt_files_escape(silt_slice_of(path), &name);
    return silt_buf_take(&name);
}

bool silt_progress_has_done(const silt_file_progress *progress, const char *path) {
    SILT_AUTO_FREE char *name = name_of(path);
    return silt_map_has(&progress->done, name);
}

bool silt_progress_is_within(const silt_file_progress *progress, const char *path) {
    SILT_AUTO_FREE char *name = name_of(path);
    return silt_same_text(progress->current.name, name);
}

silt_status silt_progress_begin(silt_file_progress *progress, const char *path, silt_input *input,
                                silt_error *err) {
    char start[DIGEST_BYTES];
    size_t size = SILT_MIN(sizeof start, (size_t)input->size);
    SILT_TRY(input->read(input, 0, start, size, err));
    int64_t digest = silt_murmur3((silt_slice){start, size}, 0);
    silt_file_bookmark *current = &progress->current;
    if (!current->name) *current = (silt_file_bookmark){name_of(path), input->size, digest, {0}};
    if (current->size == input->size && current->digest == digest) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "put the file back as it was, or start afresh with another "
                          "'pipeline.name'",
                          "%s has changed since the job read a part of it", input->location);
}

void silt_progress_finish(silt_file_progress *progress) {
    SILT_AUTO_FREE char *name = SILT_TAKE(progress->current.name);
    silt_map_mark(&progress->done, name);
    SILT_AUTO(json_t) old = progress->groups;
    progress->groups = old ? json_copy(old) : json_array();
    size_t last = json_array_size(old) - 1;
    json_t *group = json_array_get(old, last);
    if (group && json_array_size(group) < GROUP_SIZE) {
        json_array_set_new(progress->groups, last, group = json_copy(group));
    } else {
        json_array_append_new(progress->groups, group = json_array());
    }
    json_array_append_new(group, json_string(name));
}

json_t *silt_progress_save(const silt_file_progress *progress) {
    json_t *position = json_pack("{sisO*}", "version", VERSION, "done", progress->groups);
    const silt_file_bookmark *at = &progress->current;
    if (!at->name) return position;
    json_object_set_new(position, "current",
                        json_pack("{sssIsIsIsIsb}", "name", at->name, "size", (json_int_t)at->size,
                                  "digest", (json_int_t)at->digest, "offset",
                                  (json_int_t)at->place.offset, "lines",
                                  (json_int_t)at->place.lines, "in-array", at->place.is_in_array));
    return position;
}

silt_status silt_progress_load(silt_file_progress *progress, const json_t *position,
                               silt_error *err) {
    json_t *groups = json_object_get(position, "done"), *at = json_object_get(position, "current");
    progress->current = (silt_file_bookmark){
        silt_strdup(silt_json_text(at, "name")),
        silt_json_int(at, "size", 0),
        silt_json_int(at, "digest", 0),
        {silt_json_int(at, "offset", -1), silt_json_int(at, "lines", 0),
         json_is_true(json_object_get(at, "in-array"))},
    };
    if (silt_json_int(position, "version", 0) != VERSION || (groups && !json_is_array(groups)) ||
        (at && (!progress->current.name || progress->current.place.offset < 0))) {
        return silt_fail(err, SILT_ECORRUPT, "the saved position is not one of these files");
    }
    progress->groups = json_deep_copy(groups);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        SILT_LOCAL(silt_strings) names = {0};
        SILT_TRY(silt_json_to_strings(json_array_get(groups, i), &names, err));
        SILT_EACH(name, &names) silt_map_mark(&progress->done, *name);
    }
    return SILT_OK;
}
