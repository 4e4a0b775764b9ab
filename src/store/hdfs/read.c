/* Opening a file asks for its start. That gives a small file whole and with its size, in one
 * version even if it is being replaced. A larger one is read in ranges. */
#include "store/hdfs/internal.h"

#define SMALL_FILE (512 * SILT_KIB)
#define MAX_RANGE (16 * SILT_MIB)
#define ERROR_ROOM (64 * SILT_KIB)

typedef struct {
    silt_input input;
    silt_hdfs *store;
    char *path;
    silt_buf whole; /* if it is small */
} hdfs_input;

static silt_status fetch(silt_hdfs *store, const char *path, int64_t offset, size_t size,
                         silt_buf *out, silt_error *err) {
    SILT_AUTO_FREE char *full = silt_hdfs_path(store, path);
    SILT_AUTO_FREE char *range = silt_sprintf("&offset=%ld&length=%zu", offset, size);
    silt_webhdfs_call call = {.method = "GET",
                              .op = "OPEN",
                              .path = full,
                              .parameters = range,
                              .moves_data = true,
                              .max_response = size + ERROR_ROOM};
    return silt_hdfs_outcome(store, silt_webhdfs_send(store->client, &call, out, err), "read", path,
                             err);
}

static silt_status input_read(silt_input *input, int64_t offset, void *bytes, size_t size,
                              silt_error *err) {
    hdfs_input *self = (hdfs_input *)input;
    if (offset < 0 || offset > input->size || size > (size_t)(input->size - offset)) {
        return silt_fail(err, SILT_ECORRUPT, "%s is cut short", input->location);
    }
    if (self->whole.size) {
        memcpy(bytes, self->whole.data + offset, size);
        return SILT_OK;
    }
    for (size_t done = 0; done < size;) {
        SILT_LOCAL(silt_buf) range = {0};
        size_t wanted = SILT_MIN(size - done, MAX_RANGE);
        SILT_TRY(fetch(self->store, self->path, offset + (int64_t)done, wanted, &range, err));
        if (range.size != wanted) {
            return silt_fail(err, SILT_ECORRUPT, "%s gave %zu bytes for a range of %zu",
                             input->location, range.size, wanted);
        }
        memcpy((char *)bytes + done, range.data, wanted);
        done += wanted;
    }
    return SILT_OK;
}

static void input_destroy(silt_input *input) {
    hdfs_input *self = (hdfs_input *)input;
    silt_buf_clear(&self->whole);
    free(self->path);
    free(input->location);
    free(self);
}

silt_status silt_hdfs_open(silt_store *store, const char *path, silt_input **out, silt_error *err) {
    silt_hdfs *hdfs = (silt_hdfs *)store;
    SILT_LOCAL(silt_buf) start = {0};
    SILT_TRY(fetch(hdfs, path, 0, SMALL_FILE, &start, err));
    silt_file_info info = {.size = (int64_t)start.size};
    if (start.size >= SMALL_FILE) {
        silt_buf_clear(&start);
        SILT_TRY(store->ops->stat(store, path, &info, err));
    }
    hdfs_input *self = SILT_NEW(hdfs_input);
    *self = (hdfs_input){.input = {.read = input_read,
                                   .destroy = input_destroy,
                                   .size = info.size,
                                   .location = silt_store_location(store, path)},
                         .store = hdfs,
                         .path = silt_strdup(path)};
    SILT_SWAP(self->whole, start);
    *out = &self->input;
    return SILT_OK;
}
