#include "store/store.h"

#include "base/log.h"

/* Far above any metadata file; data files are read in ranges. */
#define MAX_WHOLE_FILE (1024 * SILT_MIB)

void silt_listing_clear(silt_listing *listing) {
    SILT_EACH(entry, listing) free(entry->name);
    SILT_VEC_CLEAR(listing);
}

void silt_store_free(silt_store *store) {
    if (store) store->ops->destroy(store);
}

char *silt_store_location(const silt_store *store, const char *path) {
    return silt_sprintf("%s/%s", store->root, path);
}

void silt_input_free(silt_input *input) {
    if (input) input->destroy(input);
}

void silt_notice_free(silt_notice *notice) {
    if (notice) notice->destroy(notice);
}

void silt_output_free(silt_output *output) {
    if (output) output->destroy(output);
}

silt_notice *silt_store_give_notice(silt_store *store, const char *directory) {
    return store->ops->give_notice ? store->ops->give_notice(store, directory) : NULL;
}

int64_t silt_store_noticed_since_ms(silt_store *store, const char *directory) {
    return store->ops->give_notice ? store->ops->noticed_since_ms(store, directory) : INT64_MAX;
}

silt_status silt_store_read(silt_store *store, const char *path, silt_buf *out, silt_error *err) {
    SILT_AUTO(silt_input) input = NULL;
    SILT_TRY(store->ops->open(store, path, &input, err));
    size_t size = (size_t)input->size;
    if (size > MAX_WHOLE_FILE) {
        return silt_fail_cure(err, SILT_ECORRUPT, "it is probably damaged: restore it from a copy",
                              "%s is over the limit of 1 GiB for a metadata file", input->location);
    }
    return input->read(input, 0, silt_buf_extend(out, size), size, err);
}

silt_status silt_store_write(silt_store *store, const char *path, silt_slice bytes,
                             silt_error *err) {
    SILT_AUTO(silt_output) output = NULL;
    SILT_TRY(store->ops->create(store, path, &output, err));
    SILT_TRY(output->write(output, bytes.data, bytes.size, err));
    return output->finish(output, err);
}

silt_status silt_store_put(silt_store *store, const char *path, silt_slice bytes,
                           silt_put_mode mode, silt_error *err) {
    return store->ops->put(store, path, bytes, mode, err);
}

silt_status silt_store_exists(silt_store *store, const char *path, bool *out, silt_error *err) {
    silt_file_info info;
    silt_status status = store->ops->stat(store, path, &info, err);
    *out = status == SILT_OK;
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

silt_status silt_store_remove_tree(silt_store *store, const char *path, silt_error *err) {
    if (store->ops->remove_tree) return store->ops->remove_tree(store, path, err);
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(store->ops->list(store, path, &listing, err));
    SILT_EACH(entry, &listing) {
        SILT_AUTO_FREE char *child = silt_sprintf("%s/%s", path, entry->name);
        /* Removing first takes away a link to a directory, and not what it points to. */
        silt_status status = store->ops->remove(store, child, err);
        if (status == SILT_EEXISTS) status = silt_store_remove_tree(store, child, err);
        SILT_TRY(status);
    }
    return store->ops->remove(store, path, err);
}

void silt_store_discard(silt_store *store, const char *path) {
    silt_error err;
    if (store->ops->remove(store, path, &err) != SILT_OK)
        silt_log(SILT_LOG_WARN, "%s", err.message);
}

static int compare_ids(const void *a, const void *b) {
    return SILT_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

silt_status silt_store_list_ids(silt_store *store, const char *directory, const char *prefix,
                                silt_ids *out, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(store->ops->list(store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        if (!silt_starts_with(entry->name, prefix)) continue;
        const char *digits = entry->name + strlen(prefix);
        size_t count = strspn(digits, "0123456789");
        if (count && count < 19 && !digits[count]) SILT_PUSH(out, strtoll(digits, NULL, 10));
    }
    SILT_SORT(out, compare_ids);
    return SILT_OK;
}
