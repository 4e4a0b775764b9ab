#include "catalog/trash.h"

#include "base/log.h"
#include "base/random.h"

silt_status silt_trash_directory(silt_store *store, const char *path, silt_error *err) {
    const char *slash = strrchr(path, '/');
    char uuid[SILT_UUID_SIZE];
    silt_uuid(uuid);
    SILT_AUTO_FREE char *trash =
        silt_sprintf("%.*s" SILT_TRASH, slash ? (int)(slash + 1 - path) : 0, path);
    SILT_AUTO_FREE char *target = silt_sprintf("%s/%s", trash, uuid);
    /* Another process may empty the trash, and take it away, between the two steps. */
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < 5; tries++) {
        SILT_TRY(store->ops->make_directory(store, trash, err));
        status = store->ops->rename(store, path, target, err);
    }
    silt_error cause;
    if (silt_store_remove_tree(store, trash, &cause) != SILT_OK && status == SILT_OK) {
        silt_log(SILT_LOG_WARN, "the dropped files still take up space: %s", cause.message);
    }
    return status;
}
