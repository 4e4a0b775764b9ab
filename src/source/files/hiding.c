#include "source/files/hiding.h"

#include "base/random.h"

#define PREFIX ".silt-hidden-"

char *silt_hiding_new_note(void) {
    char uuid[SILT_UUID_SIZE];
    silt_uuid(uuid);
    return silt_sprintf(PREFIX "%s", uuid);
}

bool silt_hiding_is_note(const char *name) {
    return silt_starts_with(name, PREFIX) && strlen(name) == strlen(PREFIX) + SILT_UUID_SIZE - 1;
}

silt_status silt_hiding_write(silt_store *store, const char *note, const silt_strings *paths,
                              silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    SILT_EACH(path, paths) silt_buf_add(&text, *path, strlen(*path) + 1);
    return silt_store_put(store, note, silt_buf_slice(&text), SILT_PUT_REPLACE, err);
}

silt_status silt_hiding_read(silt_store *store, const char *note, silt_strings *out,
                             silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_status status = silt_store_read(store, note, &text, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    const char *paths = silt_buf_text(&text);
    for (size_t at = 0; at < text.size; at += strlen(paths + at) + 1)
        silt_strings_add(out, paths + at);
    return SILT_OK;
}
